//! Classical scoring rules: a reward for one forecast law and one outcome.

mod bregman;
mod brier;
mod energy;
mod log;

use num_traits::{One, Zero};
use perf_models::Law;

pub use bregman::Bregman;
pub use brier::Brier;
pub use energy::Energy;
pub use log::Log;

use crate::Result;

/// A scoring rule S(F, y), where higher is better.
///
/// Only [`score`](Rule::score) must be written. The rest follows, and a rule with closed forms
/// may replace it.
///
/// ```
/// use perf_models::law::Bernoulli;
/// use perf_scoring::{Result, Rule};
///
/// struct Absolute;
///
/// impl Rule<Bernoulli> for Absolute {
///     fn score(&self, forecast: &Bernoulli, &outcome: &bool) -> Result<f64> {
///         Ok(-(forecast.p() - f64::from(outcome)).abs())
///     }
/// }
///
/// // A negative divergence shows that the rule is not proper: claiming certainty pays.
/// let truth = Bernoulli::new(0.25)?;
/// assert_eq!(Absolute.entropy(&truth)?, 0.375);
/// assert_eq!(Absolute.divergence(&Bernoulli::new(0.0)?, &truth)?, -0.125);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub trait Rule<L: Law>: Send + Sync {
    /// S(F, y).
    fn score(&self, forecast: &L, outcome: &L::Outcome) -> Result<L::Real>;

    /// −S(F, y).
    fn loss(&self, forecast: &L, outcome: &L::Outcome) -> Result<L::Real> {
        Ok(L::Real::zero() - self.score(forecast, outcome)?)
    }

    /// S̄(F, P) = E S(F, Y), where Y follows `truth`.
    fn expected_score(&self, forecast: &L, truth: &L) -> Result<L::Real> {
        let mut failure = None;
        let mean = truth.expect(|outcome| {
            self.score(forecast, outcome).unwrap_or_else(|error| {
                failure = Some(error);
                L::Real::zero()
            })
        });
        failure.map_or(Ok(mean), Err)
    }

    /// H(P) = −S̄(P, P): the loss that even the true forecast suffers.
    fn entropy(&self, truth: &L) -> Result<L::Real> {
        Ok(L::Real::zero() - self.expected_score(truth, truth)?)
    }

    /// D(F, P) = S̄(P, P) − S̄(F, P): the loss that is the forecast's own fault.
    fn divergence(&self, forecast: &L, truth: &L) -> Result<L::Real> {
        Ok(self.expected_score(truth, truth)? - self.expected_score(forecast, truth)?)
    }
}

/// A rule whose scores lie between two finite bounds. The log score is not one.
pub trait Bounded<L: Law>: Rule<L> {
    /// The least and the greatest score.
    fn bounds(&self) -> (L::Real, L::Real);

    /// S̄(F, P), moved and scaled so that every score lies in [0, 1].
    fn unit_expected_score(&self, forecast: &L, truth: &L) -> Result<L::Real> {
        let (least, greatest) = self.bounds();
        let width = greatest - least.clone();
        if width.is_zero() {
            return Ok(L::Real::one());
        }
        Ok((self.expected_score(forecast, truth)? - least) / width)
    }
}
