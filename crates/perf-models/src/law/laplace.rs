//! The Laplace law.

use std::f64::consts::{LN_2, SQRT_2};

use perf_math::Real;
use rand::Rng;
use rand_distr::Exp1;

use super::Sample;
use super::family::family;
use super::formula::{Domain, Family, rescale_ln_density, standardise};
use super::shape::{Shape, line_or_point, symmetric_tails};

family! {
    /// The Laplace law, with density exp(−|y − loc| / scale) / (2 scale).
    ///
    /// ```
    /// use perf_models::law::{Laplace, Univariate};
    ///
    /// assert_eq!(Laplace::new(1.0, 2.0)?.mean_distance(1.0), 2.0);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Laplace {
        /// The mean.
        loc,
        /// The mean distance from `loc`. 0 is a point mass.
        scale,
    }
}

impl Family<2> for Laplace {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("loc", Domain::Finite), ("scale", Domain::NonNegative)];

    #[inline(always)]
    fn cramer<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        let distance = (y - loc).abs();
        scale.mul_add((-standardise(distance, scale)).exp() - 0.75, distance)
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([loc, scale]: [R; 2], y: R) -> R {
        rescale_ln_density(-(y - loc).abs() / scale - LN_2, y - loc, scale)
    }
}

impl Shape for Laplace {
    fn tails(&self, y: f64) -> (f64, f64) {
        symmetric_tails(self.loc, self.scale, y, |z| 0.5 * (-z).exp())
    }

    fn moments(&self) -> (f64, f64) {
        (self.loc, self.scale * SQRT_2)
    }

    fn half_spread(&self) -> f64 {
        0.75 * self.scale
    }

    fn support(&self) -> (f64, f64) {
        line_or_point(self.loc, self.scale)
    }

    fn recentred(&self, origin: f64) -> Option<Self> {
        Self::new(self.loc - origin, self.scale).ok()
    }
}

impl Sample for Laplace {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let distance = self.scale * rng.sample::<f64, _>(Exp1);
        self.loc + if rng.random() { distance } else { -distance }
    }
}
