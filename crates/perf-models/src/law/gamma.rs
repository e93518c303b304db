//! The gamma law.

use perf_math::special::{
    FRAC_1_SQRT_PI, beta_tails, gamma_tails, half_step_change, half_step_ratio, ln_gamma_kernel,
};
use perf_math::{Mask, Real};
use rand::Rng;
use statrs::function::gamma::digamma;

use super::family::family;
use super::formula::{Domain, Family, times_ln};
use super::shape::{Shape, draw, expectation_from_zero};
use super::{Density, Sample};

family! {
    /// The gamma law, with density proportional to y^(shape − 1) exp(−rate · y) from 0 up.
    ///
    /// ```
    /// use perf_models::law::{Cdf, Gamma};
    ///
    /// assert!((Gamma::new(2.0, 1.0)?.cdf(1.0) - (1.0 - 2.0 / 1.0_f64.exp())).abs() < 1e-14);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Gamma {
        /// The square of the mean over the variance.
        shape,
        /// The mean over the variance: one over the scale.
        rate,
    }
}

impl Family<2> for Gamma {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("shape", Domain::Positive), ("rate", Domain::Positive)];

    #[inline(always)]
    fn cramer<R: Real>([shape, rate]: [R; 2], y: R) -> R {
        let x = rate * y.max(0.0);
        let tails = gamma_tails(shape, x);
        let balance = tails.lower - tails.upper;
        let mean = shape / rate;
        let value = (y - mean) * balance
            + half_step_ratio(shape).mul_add(-FRAC_1_SQRT_PI, tails.kernel * 2.0) / rate;

        // A small shape has nearly all its mean in the spread, so take E min(X, X′) directly.
        let skewed = shape.less(0.05);
        if !skewed.any() {
            return value;
        }
        let least = -(-half_step_change(shape)).exp_m1();
        let below = gamma_tails(shape + 1.0, x).lower;
        value.replace(skewed, y * balance + mean * below.mul_add(-2.0, least))
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([shape, rate]: [R; 2], y: R) -> R {
        let x = rate * y;
        let ln_y = y.ln();
        let mut value = ln_gamma_kernel(shape, x) - ln_y;
        // Near 0 the product may underflow, and the kernel cancels against ln y.
        let tiny = x.less(1e-8);
        if tiny.any() {
            let ln_rate = rate.ln();
            let constant = ln_gamma_kernel(shape, shape.splat(1.0)) + 1.0 + ln_rate;
            value = value.replace(tiny, times_ln(shape - 1.0, ln_y + ln_rate) - x + constant);
        }
        value.replace(y.less(0.0) | x.equals(f64::INFINITY), f64::NEG_INFINITY)
    }
}

impl Shape for Gamma {
    fn tails(&self, y: f64) -> (f64, f64) {
        let tails = gamma_tails(self.shape, self.rate * y.max(0.0));
        (tails.lower, tails.upper)
    }

    fn moments(&self) -> (f64, f64) {
        (self.shape / self.rate, self.shape.sqrt() / self.rate)
    }

    fn half_spread(&self) -> f64 {
        half_step_ratio(self.shape) * FRAC_1_SQRT_PI / self.rate
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn bulk(&self) -> (f64, f64) {
        (
            self.shape / self.rate,
            self.shape.max(1.0).sqrt() / self.rate,
        )
    }

    fn expectation(&self, _kinks: &[f64], g: &mut dyn FnMut(f64) -> f64) -> f64 {
        expectation_from_zero(self.shape, self.landmarks(), |y| self.ln_density(y), g)
    }

    fn closed_mean_distance(&self, other: &Self) -> Option<f64> {
        let total = self.rate + other.rate;
        let race = beta_tails(
            self.shape,
            other.shape,
            self.rate / total,
            other.rate / total,
        );
        let lead = self.moments().0 - other.moments().0;
        Some(
            lead * (race.upper - race.lower)
                + 2.0 * race.kernel * (self.rate.recip() + other.rate.recip()),
        )
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        // The log density is linear in y and ln y, so only the mean of ln y needs a correction.
        Some(
            self.ln_density(truth.moments().0)
                + (self.shape - 1.0) * mean_ln_shortfall(truth.shape),
        )
    }
}

/// ψ(a) − ln a: by how much E ln X falls short of ln E X under a gamma law of shape a.
pub(super) fn mean_ln_shortfall(shape: f64) -> f64 {
    if shape < 100.0 {
        return digamma(shape + 1.0) - shape.recip() - shape.ln();
    }
    let series = [0.0, -0.5, -1.0 / 12.0, 0.0, 1.0 / 120.0, 0.0, -1.0 / 252.0];
    perf_math::simd::polynomial(shape.recip(), &series)
}

impl Sample for Gamma {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        draw(
            self,
            rand_distr::Gamma::new(self.shape, self.rate.recip()),
            rng,
        )
    }
}
