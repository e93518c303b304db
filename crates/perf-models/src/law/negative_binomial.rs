//! The negative binomial law.

use perf_math::Real;
use perf_math::special::{beta_tails, ln_beta_kernel};
use rand::Rng;
use rand_distr::Open01;

use super::count::{PowerSpectrum, Spectrum, Step, on_counts};
use super::family::family;
use super::formula::{Domain, Family};
use super::shape::{Shape, quantile};
use super::{Gamma, Poisson, Sample};

family! {
    /// The number of failures before success number `size`. Its mean is size (1 − prob) / prob.
    ///
    /// ```
    /// use perf_models::law::{Cdf, NegativeBinomial};
    ///
    /// assert!((NegativeBinomial::new(2.0, 0.5)?.cdf(1.0) - 0.5).abs() < 1e-14);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    NegativeBinomial {
        /// The number of successes: any positive number.
        size,
        /// The probability of success, above 0. 1 is a point mass at 0.
        prob,
    }
}

impl Family<2> for NegativeBinomial {
    const PARAMETERS: [(&'static str, Domain); 2] = [
        ("size", Domain::Positive),
        ("prob", Domain::PositiveProbability),
    ];

    #[inline(always)]
    fn cramer<R: Real>([size, prob]: [R; 2], y: R) -> R {
        spectrum(size, prob).cramer(size * prob.complement() / prob, y, step(size, prob, y))
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([size, prob]: [R; 2], y: R) -> R {
        let count = y.max(1.0);
        let ln_mass = ln_beta_kernel(size, count, prob, prob.complement()) - count.ln();
        on_counts(ln_mass.replace(y.equals(0.0), size * prob.ln()), y)
    }
}

#[inline(always)]
fn spectrum<R: Real>(size: R, prob: R) -> PowerSpectrum<R> {
    PowerSpectrum {
        w: prob.complement() * 4.0 / prob.squared(),
        r: size,
    }
}

#[inline(always)]
fn step<R: Real>(size: R, prob: R, y: R) -> Step<R> {
    let tails = beta_tails(
        size,
        y.max(0.0).min(1e305).floor() + 1.0,
        prob,
        prob.complement(),
    );
    Step {
        below: tails.lower,
        above: tails.upper,
        edge: tails.kernel / prob,
    }
    .outside(y.less(0.0), 0.0)
}

impl Shape for NegativeBinomial {
    const COUNTS: bool = true;

    fn tails(&self, y: f64) -> (f64, f64) {
        let step = step(self.size, self.prob, y);
        (step.below, step.above)
    }

    fn moments(&self) -> (f64, f64) {
        let failures = self.size * (1.0 - self.prob);
        (failures / self.prob, failures.sqrt() / self.prob)
    }

    fn half_spread(&self) -> f64 {
        spectrum(self.size, self.prob).half_spread()
    }

    fn support(&self) -> (f64, f64) {
        (0.0, if self.prob == 1.0 { 0.0 } else { f64::INFINITY })
    }
}

impl Sample for NegativeBinomial {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        Gamma::new(self.size, self.prob / (1.0 - self.prob))
            .and_then(|means| Poisson::new(means.sample(rng)))
            .map(|counts| counts.sample(rng))
            .unwrap_or_else(|_| quantile(self, rng.sample(Open01)))
    }
}
