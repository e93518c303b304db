//! The binomial law.

use perf_math::Real;
use perf_math::special::{beta_tails, ln_beta_kernel};
use rand::Rng;
use rand_distr::Distribution;

use super::Sample;
use super::count::{PowerSpectrum, Spectrum, Step, on_counts};
use super::family::family;
use super::formula::{Domain, Family, times_ln};
use super::shape::{Shape, draw};

family! {
    /// The number of successes in `size` independent trials.
    ///
    /// ```
    /// use perf_models::law::{Binomial, Cdf};
    ///
    /// assert!((Binomial::new(3.0, 0.5)?.cdf(0.0) - 0.125).abs() < 1e-14);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    Binomial {
        /// The number of trials, a whole number.
        size,
        /// The probability of success in one trial.
        prob,
    }
}

impl Family<2> for Binomial {
    const PARAMETERS: [(&'static str, Domain); 2] =
        [("size", Domain::Count), ("prob", Domain::Probability)];

    #[inline(always)]
    fn cramer<R: Real>([size, prob]: [R; 2], y: R) -> R {
        // Count the rarer result, so that a nearly certain law sits at 0, where it keeps its digits.
        let mirrored = prob.greater(0.5);
        let (prob, y) = (
            prob.replace(mirrored, prob.complement()),
            y.replace(mirrored, size - y),
        );
        spectrum(size, prob).cramer(size * prob, y, step(size, prob, y))
    }

    #[inline(always)]
    fn ln_density_at<R: Real>([size, prob]: [R; 2], y: R) -> R {
        let (successes, failures) = (y.max(1.0), (size - y).max(1.0));
        let kernel = ln_beta_kernel(successes, failures, prob, prob.complement());
        let ln_mass = (kernel + (successes.recip() + failures.recip()).ln())
            .replace(y.equals(0.0), times_ln(size, (-prob).ln_1p()))
            .replace(y.equals(size), times_ln(size, prob.ln()))
            .replace(y.greater(size), f64::NEG_INFINITY);
        on_counts(ln_mass, y)
    }
}

#[inline(always)]
fn spectrum<R: Real>(size: R, prob: R) -> PowerSpectrum<R> {
    // At prob = ½, the floor on w keeps ln(1 + w) finite.
    let w = (prob * prob.complement() * -4.0).max((-1.0_f64).next_up());
    PowerSpectrum {
        w: w.replace(size.equals(0.0), 0.0),
        r: -size,
    }
}

#[inline(always)]
fn step<R: Real>(size: R, prob: R, y: R) -> Step<R> {
    let count = y.max(0.0).min(size).floor();
    let tails = beta_tails(
        (size - count).max(1.0),
        count + 1.0,
        prob.complement(),
        prob,
    );
    let step = Step {
        below: tails.lower,
        above: tails.upper,
        edge: tails.kernel,
    };
    step.outside(y.less(0.0), 0.0)
        .outside(y.at_least(size), 1.0)
}

impl Shape for Binomial {
    const COUNTS: bool = true;

    fn tails(&self, y: f64) -> (f64, f64) {
        let step = step(self.size, self.prob, y);
        (step.below, step.above)
    }

    fn moments(&self) -> (f64, f64) {
        let mean = self.size * self.prob;
        (mean, (mean * (1.0 - self.prob)).sqrt())
    }

    fn half_spread(&self) -> f64 {
        spectrum(self.size, self.prob).half_spread()
    }

    fn support(&self) -> (f64, f64) {
        (self.size * self.prob.floor(), self.size * self.prob.ceil())
    }
}

impl Sample for Binomial {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        // The library's sampler counts in signed 64-bit integers.
        let trials = (self.size < 1e18).then_some(self.size as u64);
        let sampler = trials.and_then(|trials| rand_distr::Binomial::new(trials, self.prob).ok());
        draw(
            self,
            sampler
                .map(|sampler| sampler.map(|count| count as f64))
                .ok_or(()),
            rng,
        )
    }
}
