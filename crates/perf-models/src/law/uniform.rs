//! The uniform law on an interval.

use perf_math::Real;
use rand::Rng;

use super::Sample;
use super::family::family;
use super::formula::{Domain, Family, standardise};
use super::shape::Shape;

family! {
    /// The uniform law on a closed interval.
    ///
    /// ```
    /// use perf_models::law::{Cdf, Uniform};
    ///
    /// assert_eq!(Uniform::new(-1.0, 3.0)?.cdf(0.0), 0.25);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Uniform {
        /// The least outcome.
        lower,
        /// The greatest outcome. If it equals `lower`, the law is a point mass.
        upper,
    }
}

impl Family<2> for Uniform {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("lower", Domain::Finite), ("upper", Domain::Finite)];

    #[inline(always)]
    fn cramer<R: Real>([lower, upper]: [R; 2], y: R) -> R {
        let inside = y.max(lower).min(upper);
        let share = standardise(inside - lower, upper - lower);
        (upper - lower).mul_add(share.mul_add(share - 1.0, 1.0 / 3.0), (y - inside).abs())
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([lower, upper]: [R; 2], y: R) -> R {
        (-(upper - lower).ln()).replace(y.less(lower) | y.greater(upper), f64::NEG_INFINITY)
    }

    #[inline(always)]
    fn joint_condition<R: Real>([lower, upper]: [R; 2]) -> Option<(R, &'static str, Domain)> {
        Some((upper - lower, "upper − lower", Domain::NonNegative))
    }
}

impl Shape for Uniform {
    fn tails(&self, y: f64) -> (f64, f64) {
        if y >= self.upper {
            return (1.0, 0.0);
        }
        let share = |length: f64| (length / (self.upper - self.lower)).clamp(0.0, 1.0);
        (share(y - self.lower), share(self.upper - y))
    }

    fn moments(&self) -> (f64, f64) {
        (
            self.lower.midpoint(self.upper),
            (self.upper - self.lower) / 12.0_f64.sqrt(),
        )
    }

    fn half_spread(&self) -> f64 {
        (self.upper - self.lower) / 6.0
    }

    fn support(&self) -> (f64, f64) {
        (self.lower, self.upper)
    }

    fn landmarks(&self) -> Vec<f64> {
        vec![self.lower, self.upper]
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        Self::new(self.lower - origin, self.upper - origin).ok()
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        Some(Self::ln_density_at([self.lower, self.upper], truth.lower))
    }
}

impl Sample for Uniform {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        (self.lower + (self.upper - self.lower) * rng.random::<f64>()).min(self.upper)
    }
}
