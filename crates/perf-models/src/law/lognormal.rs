//! The lognormal law.

use std::f64::consts::FRAC_1_SQRT_2;

use perf_math::simd::polynomial;
use perf_math::special::{FRAC_1_SQRT_PI, FRAC_1_SQRT_TAU, erfcx, normal_tail};
use perf_math::{Mask, Real};
use rand::Rng;

use super::family::family;
use super::formula::{Domain, Family, standardise};
use super::shape::{Shape, mean_ln_density};
use super::{Normal, Sample};

/// Below this `sdlog` the usual formulas cancel, and series take over.
const NARROW: f64 = 0.02;

family! {
    /// The law of exp(X) for a normal X.
    ///
    /// ```
    /// use perf_models::law::{LogNormal, Univariate};
    ///
    /// assert_eq!(LogNormal::new(0.5, 1.0)?.mean(), 1.0_f64.exp());
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    LogNormal {
        /// The mean of the logarithm.
        meanlog,
        /// The standard deviation of the logarithm. 0 is a point mass.
        sdlog,
    }
}

impl Family<2> for LogNormal {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("meanlog", Domain::Finite), ("sdlog", Domain::NonNegative)];

    #[inline(always)]
    fn cramer<R: Real>([meanlog, sdlog]: [R; 2], y: R) -> R {
        let positive = y.max(0.0);
        let offset = positive.ln() - meanlog;
        let z = standardise(offset, sdlog);
        let balance = normal_tail(z).mul_add(-2.0, 1.0);
        let half_variance = sdlog * sdlog * 0.5;
        let mean = (meanlog + half_variance).exp();

        // The mean may overflow where the result does not, so erfcx absorbs it: these are
        // 2 E[X; X ≤ y] and E min(X, X′).
        let side = positive * (z * z * -0.5).exp() * erfcx((z - sdlog).abs() * FRAC_1_SQRT_2);
        let below = side.replace(z.greater(sdlog), mean * 2.0 - side);
        let least = half_variance.mul_add(0.5, meanlog).exp() * erfcx(sdlog * 0.5);
        let value = y * balance - below + least;

        let narrow = sdlog.less(NARROW);
        if !narrow.any() {
            return value;
        }
        let relative = offset - half_variance;
        let from_mean = (y - mean).replace(relative.abs().less(1.0), mean * relative.exp_m1());
        let band = narrow_band(z - sdlog * 0.5, sdlog) * 2.0 - narrow_gini(sdlog);
        value.replace(narrow, from_mean * balance + mean * band)
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([meanlog, sdlog]: [R; 2], y: R) -> R {
        let ln_y = y.ln();
        // A point mass lies at the rounded exponential, whose logarithm need not be `meanlog`.
        let mut at = ln_y;
        if sdlog.equals(0.0).any() {
            at = at.replace(sdlog.equals(0.0) & y.equals(meanlog.exp()), meanlog);
        }
        (Normal::ln_density_at([meanlog, sdlog], at) - ln_y)
            .replace(y.at_most(0.0), f64::NEG_INFINITY)
    }
}

/// The standard normal probability of an interval of a narrow `width`, by Taylor's series about its centre.
#[inline(always)]
fn narrow_band<R: Real>(centre: R, width: R) -> R {
    let square = centre.squared().min(900.0);
    let step = width * width;
    let fourth = polynomial(square, &[3.0, -6.0, 1.0]) / 1920.0;
    let sixth = polynomial(square, &[-15.0, 45.0, -15.0, 1.0]) / 322_560.0;
    let series = sixth
        .mul_add(step, fourth)
        .mul_add(step, (square - 1.0) / 24.0)
        .mul_add(step, 1.0);
    width * (square * -0.5).exp() * series * FRAC_1_SQRT_TAU
}

/// erf(sdlog / 2), the Gini coefficient, for a narrow law.
#[inline(always)]
fn narrow_gini<R: Real>(sdlog: R) -> R {
    sdlog
        * polynomial(
            sdlog * sdlog,
            &[1.0, -1.0 / 12.0, 1.0 / 160.0, -1.0 / 2688.0],
        )
        * FRAC_1_SQRT_PI
}

impl LogNormal {
    fn of_logarithm(&self) -> Normal {
        Normal::unchecked(self.meanlog, self.sdlog)
    }
}

impl Shape for LogNormal {
    fn tails(&self, y: f64) -> (f64, f64) {
        if self.sdlog == 0.0 {
            let reached = f64::from(y >= self.meanlog.exp());
            return (reached, 1.0 - reached);
        }
        self.of_logarithm().tails(y.max(0.0).ln())
    }

    fn moments(&self) -> (f64, f64) {
        let variance = self.sdlog.squared();
        let sd = (self.meanlog + variance).exp() * (-(-variance).exp_m1()).sqrt();
        ((self.meanlog + 0.5 * variance).exp(), sd)
    }

    fn half_spread(&self) -> f64 {
        let gini = if self.sdlog < NARROW {
            narrow_gini(self.sdlog)
        } else {
            libm::erf(0.5 * self.sdlog)
        };
        self.moments().0 * gini
    }

    fn support(&self) -> (f64, f64) {
        let (lower, upper) = self.of_logarithm().support();
        (lower.exp(), upper.exp())
    }

    fn landmarks(&self) -> Vec<f64> {
        // Weighting by x moves the bulk up by `sdlog` standard deviations, and by x² twice that.
        let reach = (2.0 * self.sdlog).min(40.0) as i32 + 9;
        let (lower, upper) = self.support();
        let marks = (-8..=reach)
            .step_by(2)
            .map(|z| (self.meanlog + f64::from(z) * self.sdlog).exp());
        marks.chain([lower, upper]).collect()
    }

    fn expectation(&self, _kinks: &[f64], g: &mut dyn FnMut(f64) -> f64) -> f64 {
        let heavy = [1.0, 2.0].map(|power| self.meanlog + power * self.sdlog.squared());
        self.of_logarithm().expectation(&heavy, &mut |x| {
            g(x.exp().clamp(f64::MIN_POSITIVE, f64::MAX))
        })
    }

    fn closed_mean_distance(&self, other: &Self) -> Option<f64> {
        let scale = self.sdlog.hypot(other.sdlog);
        let part = |a: &Self, b: &Self| {
            let lead = (a.meanlog - b.meanlog + a.sdlog.squared()) / scale;
            a.moments().0 * libm::erf(lead * FRAC_1_SQRT_2)
        };
        (scale > 0.0).then(|| part(self, other) + part(other, self))
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        Some(mean_ln_density(&self.of_logarithm(), &truth.of_logarithm()) - truth.meanlog)
    }
}

impl Sample for LogNormal {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.of_logarithm().sample(rng).exp()
    }
}
