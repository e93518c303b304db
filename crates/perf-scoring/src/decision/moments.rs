//! Moments of independent units, and the margins of error that follow from them.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Sums over units (rows or clusters), each with a weight W and a weighted total X.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Moments {
    /// ΣW, ΣX.
    pub first: [f64; 2],
    /// ΣW², ΣWX, ΣX².
    pub second: [f64; 3],
    /// ΣW³, ΣW²X, ΣWX², ΣX³.
    pub third: [f64; 4],
}

impl Moments {
    #[inline]
    pub fn add(&mut self, w: f64, x: f64, count: f64) {
        let (cw, cx) = (count * w, count * x);
        let (cww, cxx) = (cw * w, cx * x);
        self.merge(&Self {
            first: [cw, cx],
            second: [cww, cw * x, cxx],
            third: [cww * w, cww * x, cxx * w, cxx * x],
        });
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        let add = |sums: &mut [f64], more: &[f64]| {
            (sums.iter_mut().zip(more)).for_each(|(sum, more)| *sum += more);
        };
        add(&mut self.first, &other.first);
        add(&mut self.second, &other.second);
        add(&mut self.third, &other.third);
    }

    /// The moments when `d` is added to every row's value, so that X becomes X + dW.
    pub fn shifted(&self, d: f64) -> Self {
        let ([w, x], [ww, wx, xx], [www, wwx, wxx, xxx]) = (self.first, self.second, self.third);
        Self {
            first: [w, x + d * w],
            second: [ww, wx + d * ww, xx + d * (2.0 * wx + d * ww)],
            third: [
                www,
                wwx + d * www,
                wxx + d * (2.0 * wwx + d * www),
                xxx + d * (3.0 * wxx + d * (3.0 * wwx + d * www)),
            ],
        }
    }

    pub fn weight(&self) -> f64 {
        self.first[0]
    }

    /// (ΣW)² / ΣW².
    pub fn effective_units(&self) -> f64 {
        self.first[0] * self.first[0] / self.second[0]
    }

    /// ΣW³ / ΣW²: the weight of the units that the variance comes from.
    pub fn heavy_weight(&self) -> f64 {
        self.third[0] / self.second[0]
    }

    /// How far the truth may lie below and above the mean, which these moments are centred on.
    ///
    /// Each side imagines one more unit, of a heavy weight, that pulls that way by its `surprise`.
    /// The margin is then a quantile of the mean under the Bayesian bootstrap, from three moments.
    pub fn margins(&self, surprise: [f64; 2], level: Level) -> [f64; 2] {
        let extra = self.heavy_weight();
        let total = self.weight() + extra;
        let margin = |sign: f64, surprise: f64| {
            let mut more = *self;
            more.add(extra, sign * surprise, 1.0);
            let shift = surprise / total;
            let centred = more.shifted(-sign * shift);
            let spread = centred.second[2].max(0.0).sqrt();
            if spread == 0.0 {
                return if level.is_bounded {
                    shift
                } else {
                    f64::INFINITY
                };
            }
            let skewness = 2.0 * sign * centred.third[3] / spread.powi(3);
            let margin = shift + level.deviations(skewness) * spread / total;
            if margin.is_nan() {
                f64::INFINITY
            } else {
                margin
            }
        };
        [margin(-1.0, surprise[0]), margin(1.0, surprise[1])]
    }
}

/// How many standard errors a bound lies from its estimate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub quantile: f64,
    is_bounded: bool,
}

impl Level {
    /// For values with a known range, where the imagined unit allows for a small sample.
    pub fn bounded(alpha: f64) -> Self {
        Self {
            quantile: -Normal::standard().inverse_cdf(alpha / 2.0),
            is_bounded: true,
        }
    }

    /// Student's t takes that job over where the range is not known.
    pub fn new(alpha: f64, is_bounded: bool, units: f64) -> Self {
        let normal = Self::bounded(alpha);
        let quantile = match StudentsT::new(0.0, 1.0, units - 1.0) {
            // statrs loses accuracy beyond this, where the two laws agree anyway.
            _ if is_bounded || units > 1e4 => normal.quantile,
            Ok(t) if units >= 3.0 => -t.inverse_cdf(alpha / 2.0) * units / (units - 1.0),
            _ => f64::INFINITY,
        };
        Self {
            quantile,
            is_bounded,
        }
    }

    /// The quantile of a standardised gamma law, in Wilson and Hilferty's approximation.
    pub fn deviations(self, skewness: f64) -> f64 {
        let (z, g) = (self.quantile, skewness.clamp(-2.0, 2.0));
        // With only an observed range, skewness is too poorly known to narrow an interval.
        if g.abs() < 1e-6 || (g < 0.0 && !self.is_bounded) {
            return z;
        }
        2.0 / g * ((1.0 + g * z / 6.0 - g * g / 36.0).max(0.0).powi(3) - 1.0)
    }
}

/// A weighted mean and the sum of squares around it, by Welford's update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    pub weight: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Spread {
    #[inline]
    pub fn add(&mut self, mean: f64, weight: f64) {
        self.merge(&Self {
            weight,
            mean,
            squares: 0.0,
        });
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.weight > 0.0 {
            let gap = other.mean - self.mean;
            let share = other.weight / (self.weight + other.weight);
            self.squares += other.squares + gap * gap * self.weight * share;
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }
}
