//! The logistic law.

use std::f64::consts::PI;

use perf_math::Real;
use rand::Rng;
use rand_distr::Open01;

use super::Sample;
use super::family::family;
use super::formula::{Domain, Family, rescale_ln_density, standardise};
use super::shape::{Shape, line_or_point, symmetric_tails};

family! {
    /// The logistic law, with F(y) = 1 / (1 + exp(−(y − loc) / scale)).
    ///
    /// ```
    /// use perf_models::law::{Cdf, Logistic};
    ///
    /// assert!((Logistic::new(0.0, 1.0)?.cdf(3.0_f64.ln()) - 0.75).abs() < 1e-15);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Logistic {
        /// The mean.
        loc,
        /// The standard deviation times √3 / π. 0 is a point mass.
        scale,
    }
}

impl Family<2> for Logistic {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("loc", Domain::Finite), ("scale", Domain::NonNegative)];

    #[inline(always)]
    fn cramer<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        let distance = (y - loc).abs();
        let excess = (-standardise(distance, scale)).exp().ln_1p();
        scale.mul_add(excess.mul_add(2.0, -1.0), distance)
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        let z = (y - loc).abs() / scale;
        rescale_ln_density((-z).exp().ln_1p().mul_add(-2.0, -z), y - loc, scale)
    }
}

impl Shape for Logistic {
    fn tails(&self, y: f64) -> (f64, f64) {
        symmetric_tails(self.loc, self.scale, y, |z| 1.0 / (1.0 + z.exp()))
    }

    fn moments(&self) -> (f64, f64) {
        (self.loc, self.scale * PI / 3.0_f64.sqrt())
    }

    fn half_spread(&self) -> f64 {
        self.scale
    }

    fn support(&self) -> (f64, f64) {
        line_or_point(self.loc, self.scale)
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        Self::new(self.loc - origin, self.scale).ok()
    }
}

impl Sample for Logistic {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let level: f64 = rng.sample(Open01);
        self.loc + self.scale * (level / (1.0 - level)).ln()
    }
}
