//! The Poisson law.

use perf_math::Real;
use perf_math::special::{gamma_tails, ln_gamma_kernel};
use rand::Rng;

use super::Sample;
use super::count::{Spectrum, Step, on_counts};
use super::family::family;
use super::formula::{Domain, Family};
use super::shape::{Shape, draw};

family! {
    /// The Poisson law on 0, 1, 2, …
    ///
    /// ```
    /// use perf_models::law::{Density, Poisson};
    ///
    /// assert_eq!(Poisson::new(3.0)?.ln_density(0.0), -3.0);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Poisson {
        /// The mean. 0 is a point mass at 0.
        mean,
    }
}

impl Family<1> for Poisson {
    const PARAMETERS: [(&'static str, Domain); 1] = [("mean", Domain::NonNegative)];

    #[inline(always)]
    fn cramer<R: Real>([mean]: [R; 1], y: R) -> R {
        ExponentialSpectrum { mean }.cramer(mean, y, step(mean, y))
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([mean]: [R; 1], y: R) -> R {
        let count = y.max(1.0);
        on_counts(
            (ln_gamma_kernel(count, mean) - count.ln()).replace(y.equals(0.0), -mean),
            y,
        )
    }
}

#[inline(always)]
fn step<R: Real>(mean: R, y: R) -> Step<R> {
    let tails = gamma_tails(y.max(0.0).min(f64::MAX).floor() + 1.0, mean);
    Step {
        below: tails.upper,
        above: tails.lower,
        edge: tails.kernel,
    }
    .outside(y.less(0.0), 0.0)
}

/// |φ|² = exp(−4 · mean · s).
#[derive(Clone, Copy)]
struct ExponentialSpectrum<R> {
    mean: R,
}

impl<R: Real> Spectrum<R> for ExponentialSpectrum<R> {
    #[inline(always)]
    fn variance(self) -> R {
        self.mean
    }

    #[inline(always)]
    fn slope(self) -> R {
        self.mean * 4.0
    }

    #[inline(always)]
    fn ln_decay(self, s: R) -> R {
        -self.slope() * s
    }

    #[inline(always)]
    fn shortfall(self, s: R) -> R {
        -(-self.slope() * s).exp_m1()
    }
}

impl Shape for Poisson {
    const COUNTS: bool = true;

    fn tails(&self, y: f64) -> (f64, f64) {
        let step = step(self.mean, y);
        (step.below, step.above)
    }

    fn moments(&self) -> (f64, f64) {
        (self.mean, self.mean.sqrt())
    }

    fn half_spread(&self) -> f64 {
        ExponentialSpectrum { mean: self.mean }.half_spread()
    }

    fn support(&self) -> (f64, f64) {
        (0.0, if self.mean == 0.0 { 0.0 } else { f64::INFINITY })
    }
}

impl Sample for Poisson {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        draw(self, rand_distr::Poisson::new(self.mean), rng)
    }
}
