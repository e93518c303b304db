//! Classical scoring rules: a reward for one forecast law and one outcome.
//!
//! | Forecast | Rules |
//! |---|---|
//! | binary or categorical | [`Brier`], [`Log`], [`Spherical`], [`RankedProbability`], [`Bregman`] |
//! | any law on the line | [`Energy`] (minus the CRPS), [`DawidSebastiani`], [`Pinball`], [`Interval`], [`WeightedInterval`] |
//! | a law with a density or mass function | [`Log`] |
//! | an ensemble of vectors | [`Energy`], [`Variogram`], [`DawidSebastiani`] |
//! | an ensemble of independent draws | [`FairEnergy`], [`SampleDawidSebastiani`] |
//!
//! To score many rows at once, use [`batch`](crate::batch), which runs the same formulas on vectors.

mod bregman;
pub(crate) mod brier;
pub(crate) mod cloud;
pub(crate) mod dawid_sebastiani;
pub(crate) mod energy;
pub(crate) mod log;
pub(crate) mod quantile;
pub(crate) mod ranked;
pub(crate) mod spherical;
pub(crate) mod variogram;

use std::ops::{Add, Mul, Sub};

use num_traits::{One, Zero};
use perf_models::Law;

pub use bregman::Bregman;
pub use brier::Brier;
pub use dawid_sebastiani::{DawidSebastiani, SampleDawidSebastiani};
pub use energy::{Energy, FairEnergy};
pub use log::Log;
pub use quantile::{Interval, Pinball, WeightedInterval};
pub use ranked::RankedProbability;
pub use spherical::Spherical;
pub use variogram::Variogram;

use crate::{Error, Result};

/// A scoring rule S(F, y), where higher is better.
///
/// Only [`score`](Rule::score) must be written. The rest follows, and a rule with closed forms
/// may replace it.
///
/// ```
/// use perf_scoring::perf_models::law::Bernoulli;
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

    /// c, if the outcome is binary and D(f, p) = c (f − p)². The analyzer then solves exactly where
    /// it would otherwise search.
    fn curvature(&self) -> Option<L::Real> {
        None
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

/// What the polynomial rules need of a number. Exact rationals and vectors of `f64` both have it.
pub(crate) trait Ring:
    Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
}

impl<T: Clone + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Ring for T {}

fn check_outcome(outcome: f64) -> Result<()> {
    Ok(perf_models::law::formula::Domain::Finite.check("the outcome", outcome)?)
}

/// A score of valid inputs is NaN only if some intermediate value overflowed.
fn in_range(score: f64) -> Result<f64> {
    if score.is_nan() {
        Err(out_of_range())
    } else {
        Ok(score)
    }
}

pub(crate) fn out_of_range() -> Error {
    Error::Input(perf_models::Error::Parameter {
        name: "the loss",
        value: f64::NAN,
        expected: "a number: the inputs are too extreme for 64-bit floats",
    })
}

/// Applies a macro to each parametric law. A blanket impl would shut out the other laws.
macro_rules! for_parametric_laws {
    ($apply:ident) => {
        $apply!(
            Normal,
            Logistic,
            Laplace,
            StudentT,
            LogNormal,
            Exponential,
            Gamma,
            Beta,
            Uniform
        );
        $apply!(NormalMixture, Poisson, NegativeBinomial, Binomial);
    };
}
use for_parametric_laws;
