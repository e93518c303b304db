//! From a tally of cells to an interval and a p-value.
//!
//! D̂ is degenerate at a correct forecast, so a Wald interval or a bootstrap would fail there.
//! With W the total weight, W D̂ / s + ν is taken as noncentral χ², with ν = Σw² / s² degrees of
//! freedom and noncentrality W D / s. The scale s is that of the cells where the error lies.

use perf_math::special::{beta_tails, gamma_tails, normal_tail};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Estimate;
use super::tally::Tally;

/// How far each bound may be wrong.
const TAIL: f64 = 0.025;

/// The normal quantile that leaves that tail.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// What the uncertainty of every part of a log shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Uncertainty {
    /// The variance of the sum over cells, against that of independent cells. At least 1.
    pub dependence: f64,
    /// The effective units from which the noise was estimated, or `None` if the laws give it.
    pub units: Option<f64>,
    /// The skewness of those units that is allowed for, since a sample can hardly show its own.
    pub skewness: f64,
    /// Without that, there is no interval and no test.
    pub noise_is_seen: bool,
    /// The greatest possible divergence.
    pub ceiling: f64,
    /// The mean spread of joined bins that adds nothing to an upper bound.
    pub allowance: f64,
}

impl Uncertainty {
    pub fn estimate(&self, tally: &Tally) -> Estimate {
        let estimate = tally.mean(tally.error);
        if tally.units == 0.0 || !self.noise_is_seen {
            return Estimate {
                estimate,
                lower: 0.0,
                upper: self.ceiling,
                p_value: 1.0,
            };
        }
        let widening = widening(self.freedom(tally)) * self.skew_widening(tally);
        let squares = tally.noise.squares * self.dependence;
        // Weyl's inequality bounds what dependence between cells adds to the largest scale.
        let shared = (squares - tally.noise.squares).sqrt();
        // The cells' shares are drawn too, which matters where a large error is confined to few rows.
        let uneven =
            (0.25 * (tally.excess_squares / tally.excess - tally.excess / tally.units)).max(0.0);
        let bound = |scale: f64, error: f64, below: f64| {
            let scale = (scale + shared).min(squares.sqrt()) + uneven;
            if scale <= 0.0 {
                return error.max(0.0);
            }
            let freedom = (squares / (scale * scale)).max(1.0);
            widening * scale * noncentrality(error / (widening * scale) + freedom, freedom, below)
        };
        let typical = tally.noise.squares / tally.scale_sum;
        let at_the_error = typical.max(tally.scaled_excess / tally.excess).max(0.0);
        let lower = bound(at_the_error, tally.error - tally.bias.max(0.0), 1.0 - TAIL);
        // An error that did not show could lie in the noisiest cell.
        let error = tally.error - tally.bias.min(0.0);
        let upper = bound(tally.noise.largest, error.max(0.0), TAIL);
        let hidden = tally.lone_error + self.joined_error(tally);
        Estimate {
            estimate,
            lower: tally.mean(lower).min(self.ceiling),
            upper: tally.mean(upper + hidden).min(self.ceiling),
            p_value: self.p_value(tally),
        }
    }

    /// Weight × the error that joined bins could hide, which is part of the loss and so no more.
    pub fn joined_error(&self, tally: &Tally) -> f64 {
        let beyond = tally.spread - self.allowance * tally.weight;
        beyond.min(tally.loss).max(0.0)
    }

    /// Matches three cumulants of the estimate under a correct forecast to a scaled χ², or to an
    /// F law where the noise is estimated.
    pub fn p_value(&self, tally: &Tally) -> f64 {
        if tally.null_squares <= 0.0 || !self.noise_is_seen {
            return if tally.error > 0.0 && self.noise_is_seen {
                0.0
            } else {
                1.0
            };
        }
        let squares = tally.null_squares * self.dependence;
        let scale =
            tally.null_third / (8.0 * tally.null_squares) + (squares - tally.null_squares).sqrt();
        let freedom = squares / (scale * scale);
        // Half a step: with few events the estimate moves in jumps.
        let continuity = 0.5 * tally.null_jumps / tally.null_squares;
        let x = (tally.error - continuity) / (scale * self.skew_widening(tally)) + freedom;
        match self.freedom(tally) {
            _ if x <= 0.0 => 1.0,
            Some(noise) => {
                // The variance of a sum over many cells is known well enough on its own scale.
                let noise = noise * freedom.max(1.0);
                beta_tails(
                    0.5 * freedom,
                    0.5 * noise,
                    x / (x + noise),
                    noise / (x + noise),
                )
                .upper
            }
            None => gamma_tails(0.5 * freedom, 0.5 * x).upper,
        }
    }

    /// What a variance is multiplied by so that a bound moves out by the first Edgeworth term of a
    /// studentised mean, γ (2z² + 1) / 6√n.
    fn skew_widening(&self, tally: &Tally) -> f64 {
        self.freedom(tally).map_or(1.0, |freedom| {
            let shift = self.skewness * (2.0 * Z * Z + 1.0) / (6.0 * (freedom + 1.0).sqrt());
            (1.0 + shift / Z).powi(2)
        })
    }

    /// The degrees of freedom of the estimated noise. A part borrows a few from the whole.
    fn freedom(&self, tally: &Tally) -> Option<f64> {
        self.units
            .map(|units| (units.min(tally.units + 4.0) - 1.0).max(1.0))
    }
}

/// (t / z)²: what a variance is multiplied by for having been estimated.
pub(super) fn widening(freedom: Option<f64>) -> f64 {
    // statrs's quantile fails for very many degrees of freedom, where t is z anyway.
    let student =
        freedom.and_then(|freedom| StudentsT::new(0.0, 1.0, freedom.clamp(1.0, 1e4)).ok());
    student.map_or(1.0, |student| (student.inverse_cdf(1.0 - TAIL) / Z).powi(2))
}

/// The noncentrality at which P(χ² ≤ x) falls to `below`, or 0 if it starts lower.
fn noncentrality(x: f64, freedom: f64, below: f64) -> f64 {
    let excess = |noncentrality| noncentral_cdf(x, freedom, noncentrality) - below;
    let at_zero = if x > 0.0 { excess(0.0) } else { 0.0 };
    if at_zero <= 0.0 {
        return 0.0;
    }
    let far = (x - freedom).max(0.0) + 10.0 * x.sqrt() + 20.0;
    let (mut ends, mut last_moved) = ([(0.0, at_zero), (far, -below)], None);
    for _ in 0..200 {
        let [(low, above), (high, under)] = ends;
        // Halving finds where the curve is steep. Then false position takes over, with the
        // Illinois rule against an end that never moves.
        let is_steep = above - under < 0.1;
        let share = if is_steep {
            above / (above - under)
        } else {
            0.5
        };
        let middle = low + share * (high - low);
        let value = excess(middle);
        if value.abs() < 1e-14 || high - low < 1e-13 * far {
            return middle;
        }
        let moved = usize::from(value < 0.0);
        ends[moved] = (middle, value);
        if last_moved.replace(moved) == Some(moved) && is_steep {
            ends[1 - moved].1 *= 0.5;
        }
    }
    0.5 * (ends[0].0 + ends[1].0)
}

fn noncentral_cdf(x: f64, freedom: f64, noncentrality: f64) -> f64 {
    let (mean, half_variance) = (freedom + noncentrality, freedom + 2.0 * noncentrality);
    if mean > 200.0 {
        // Sankaran (1963): a power of the variable is close to normal.
        let h = 1.0 - 2.0 / 3.0 * mean * (mean + 2.0 * noncentrality) / half_variance.powi(2);
        let (p, m) = (half_variance / (mean * mean), (h - 1.0) * (1.0 - 3.0 * h));
        let centre = 1.0 + h * p * (h - 1.0 - 0.5 * (2.0 - h) * m * p);
        return normal_tail(
            (centre - (x / mean).powf(h)) / (h * (2.0 * p).sqrt() * (1.0 + 0.5 * m * p)),
        );
    }
    // A Poisson mixture of central laws, each of which follows from the last.
    let (shape, x, rate) = (0.5 * freedom, 0.5 * x, 0.5 * noncentrality);
    let mut central = gamma_tails(shape, x).lower;
    let mut step = (shape * x.ln() - x - libm::lgamma(shape + 1.0)).exp();
    let (mut poisson, mut total) = ((-rate).exp(), 0.0);
    for term in 1..(rate + 8.0 * rate.sqrt() + 20.0) as u32 {
        total += poisson * central;
        central -= step;
        step *= x / (shape + f64::from(term));
        poisson *= rate / f64::from(term);
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_degree_of_freedom_is_a_squared_normal() {
        for (x, shift) in [
            (0.3, 0.0),
            (4.0, 1.0),
            (90.0, 11.0),
            (150.0, 13.0),
            (380.0, 21.0),
            (1e6, 999.0),
        ] {
            let root: f64 = f64::sqrt(x);
            let exact = normal_tail(shift - root) - normal_tail(shift + root);
            let tolerance = if shift < 14.0 { 1e-12 } else { 2e-5 };
            assert!(
                (noncentral_cdf(x, 1.0, shift * shift) - exact).abs() < tolerance,
                "at {x}"
            );
        }
    }

    #[test]
    fn the_noncentrality_inverts_the_distribution_function() {
        for freedom in [1.0, 3.5, 150.0, 1e5] {
            for shift in [0.5, 9.0, 400.0, 1e9] {
                for deviations in [-0.6, 0.0, 2.0] {
                    let x: f64 =
                        freedom + shift + deviations * f64::sqrt(2.0 * freedom + 4.0 * shift);
                    let found = noncentrality(x, freedom, noncentral_cdf(x, freedom, shift));
                    assert!(
                        (found / shift - 1.0).abs() < 1e-7,
                        "{found} for {shift} at {x}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_approximation_meets_the_central_law() {
        for x in [170.0, 201.0, 245.0] {
            assert!(
                (noncentral_cdf(x, 201.0, 0.0) - gamma_tails(100.5, 0.5 * x).lower).abs() < 1e-4
            );
        }
    }
}
