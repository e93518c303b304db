//! The exponential law.

use perf_math::Real;
use rand::Rng;
use rand_distr::Exp1;

use super::Sample;
use super::family::family;
use super::formula::{Domain, Family};
use super::shape::Shape;

family! {
    /// The exponential law, with density rate · exp(−rate · y) from 0 up.
    ///
    /// ```
    /// use perf_models::law::{Exponential, Univariate};
    ///
    /// assert_eq!(Exponential::new(4.0)?.spread(), 0.25);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Exponential {
        /// One over the mean.
        rate,
    }
}

impl Family<1> for Exponential {
    const PARAMETERS: [(&'static str, Domain); 1] = [("rate", Domain::Positive)];

    #[inline(always)]
    fn cramer<R: Real>([rate]: [R; 1], y: R) -> R {
        y.abs() + (-rate * y.max(0.0)).exp().mul_add(2.0, -1.5) / rate
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([rate]: [R; 1], y: R) -> R {
        (rate.ln() - rate * y).replace(y.less(0.0), f64::NEG_INFINITY)
    }
}

impl Shape for Exponential {
    fn tails(&self, y: f64) -> (f64, f64) {
        let exponent = -self.rate * y.max(0.0);
        (-exponent.exp_m1(), exponent.exp())
    }

    fn moments(&self) -> (f64, f64) {
        (self.rate.recip(), self.rate.recip())
    }

    fn half_spread(&self) -> f64 {
        0.5 / self.rate
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn closed_mean_distance(&self, other: &Self) -> Option<f64> {
        Some(self.rate.recip() + other.rate.recip() - 2.0 / (self.rate + other.rate))
    }

    fn closed_mean_ln_density(&self, truth: &Self) -> Option<f64> {
        Some(self.rate.ln() - self.rate / truth.rate)
    }
}

impl Sample for Exponential {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        rng.sample::<f64, _>(Exp1) / self.rate
    }
}
