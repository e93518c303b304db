//! The normal law.

use perf_math::Real;
use perf_math::special::{FRAC_1_SQRT_PI, LN_SQRT_TAU, normal_excess, normal_tail};
use rand::Rng;
use rand_distr::StandardNormal;

use super::Sample;
use super::family::family;
use super::formula::{Domain, Family, rescale_ln_density, standardise};
use super::shape::{Shape, line_or_point, symmetric_tails};

family! {
    /// The normal law with mean `loc` and standard deviation `scale`.
    ///
    /// ```
    /// use perf_models::law::{Cdf, Normal};
    ///
    /// assert!((Normal::new(1.0, 2.0)?.cdf(3.0) - 0.8413447460685429).abs() < 1e-15);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Normal {
        /// The mean.
        loc,
        /// The standard deviation. 0 is a point mass.
        scale,
    }
}

impl Normal {
    /// For a law that has already checked the two numbers.
    pub(super) fn unchecked(loc: f64, scale: f64) -> Self {
        Self { loc, scale }
    }
}

impl Family<2> for Normal {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("loc", Domain::Finite), ("scale", Domain::NonNegative)];

    #[inline(always)]
    fn cramer<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        scale.mul_add(-FRAC_1_SQRT_PI, mean_absolute(y - loc, scale))
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        let z = (y - loc) / scale;
        rescale_ln_density((z * -0.5).mul_add(z, -LN_SQRT_TAU), y - loc, scale)
    }
}

/// E|Z| for a normal Z.
#[inline(always)]
pub(super) fn mean_absolute<R: Real>(loc: R, scale: R) -> R {
    let distance = loc.abs();
    scale.mul_add(normal_excess(standardise(distance, scale)) * 2.0, distance)
}

impl Shape for Normal {
    fn tails(&self, y: f64) -> (f64, f64) {
        symmetric_tails(self.loc, self.scale, y, normal_tail)
    }

    fn moments(&self) -> (f64, f64) {
        (self.loc, self.scale)
    }

    fn half_spread(&self) -> f64 {
        self.scale * FRAC_1_SQRT_PI
    }

    fn support(&self) -> (f64, f64) {
        line_or_point(self.loc, self.scale)
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        Self::new(self.loc - origin, self.scale).ok()
    }

    fn closed_mean_distance(&self, other: &Self) -> Option<f64> {
        Some(mean_absolute(
            self.loc - other.loc,
            self.scale.hypot(other.scale),
        ))
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        let at_mean = Self::ln_density_at([self.loc, self.scale], truth.loc);
        Some(at_mean - 0.5 * (truth.scale / self.scale).squared())
    }
}

impl Sample for Normal {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.loc + self.scale * rng.sample::<f64, _>(StandardNormal)
    }
}
