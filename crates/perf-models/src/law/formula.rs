//! The formulas behind the laws, for any vector width. The laws and the batch scores both call them.
//!
//! It is public only for the crates of this workspace, and may change in any release. Nothing here
//! checks its arguments.

use perf_math::Real;

pub use super::ensemble::cramer_of_sorted;
pub use super::mixture::{mixture_cramer, mixture_ln_density};
use crate::{Error, Result};

/// A family of laws on the line with `N` parameters.
pub trait Family<const N: usize> {
    /// The name and range of each parameter, in the order of the constructor.
    const PARAMETERS: [(&'static str, Domain); N];

    /// ∫ (F(x) − [x ≥ y])² dx.
    fn cramer<R: Real>(parameters: [R; N], y: R) -> R;

    /// The logarithm of the density or mass at `y`.
    fn ln_density_at<R: Real>(parameters: [R; N], y: R) -> R;

    /// A number that the parameters determine together, with its name and range.
    #[inline(always)]
    fn joint_condition<R: Real>(_parameters: [R; N]) -> Option<(R, &'static str, Domain)> {
        None
    }

    /// Which lanes hold valid parameters.
    #[inline(always)]
    fn accepts<R: Real>(parameters: [R; N]) -> R::Mask {
        let mut valid = Self::PARAMETERS[0].1.contains(parameters[0]);
        for (index, &value) in parameters.iter().enumerate().skip(1) {
            valid = valid & Self::PARAMETERS[index].1.contains(value);
        }
        match Self::joint_condition(parameters) {
            Some((value, _, domain)) => valid & domain.contains(value),
            None => valid,
        }
    }

    /// Says why [`accepts`](Family::accepts) refuses these parameters, if it does.
    #[inline]
    fn check(parameters: [f64; N]) -> Result<()> {
        for ((name, domain), value) in Self::PARAMETERS.into_iter().zip(parameters) {
            domain.check(name, value)?;
        }
        Self::joint_condition(parameters)
            .map_or(Ok(()), |(value, name, domain)| domain.check(name, value))
    }
}

/// The values that a number may take. NaN is in none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// (−∞, ∞).
    Finite,
    /// [0, ∞).
    NonNegative,
    /// (0, ∞).
    Positive,
    /// (0, ∞].
    PositiveOrInfinite,
    /// From 0 to 1, both included.
    Probability,
    /// (0, 1].
    PositiveProbability,
    /// 0, 1, 2, …
    Count,
    /// 0 or 1.
    Binary,
}

impl Domain {
    /// Which lanes lie in the domain.
    #[inline(always)]
    pub fn contains<R: Real>(self, x: R) -> R::Mask {
        match self {
            Self::Finite => x.finite(),
            Self::NonNegative => x.at_least(0.0) & x.less(f64::INFINITY),
            Self::Positive => x.greater(0.0) & x.less(f64::INFINITY),
            Self::PositiveOrInfinite => x.greater(0.0),
            Self::Probability => x.at_least(0.0) & x.at_most(1.0),
            Self::PositiveProbability => x.greater(0.0) & x.at_most(1.0),
            Self::Count => x.at_least(0.0) & x.less(f64::INFINITY) & x.equals(x.floor()),
            Self::Binary => x.equals(0.0) | x.equals(1.0),
        }
    }

    /// Passes when `value` lies in the domain; `name` goes into the error.
    #[inline]
    pub fn check(self, name: &'static str, value: f64) -> Result<()> {
        let expected = match self {
            Self::Finite => "finite",
            Self::NonNegative => "finite and at least 0",
            Self::Positive => "finite and above 0",
            Self::PositiveOrInfinite => "above 0",
            Self::Probability => "from 0 to 1",
            Self::PositiveProbability => "above 0 and at most 1",
            Self::Count => "a whole number, at least 0",
            Self::Binary => "0 or 1",
        };
        Error::unless(self.contains(value), name, value, expected)
    }

    /// Checks every element of a list. The error gives the element's index as a `place`.
    pub fn check_each(self, name: &'static str, place: &'static str, values: &[f64]) -> Result<()> {
        (values.iter().enumerate()).try_for_each(|(index, &value)| {
            self.check(name, value)
                .map_err(|error| error.at(place, index))
        })
    }
}

/// Checks the weights of `members` members: none negative, and not all 0.
pub fn check_weights(weights: &[f64], members: usize) -> Result<()> {
    Error::unless_length("weights", weights.len(), members)?;
    Domain::NonNegative.check_each("the weight", "member", weights)?;
    Domain::Positive.check("the sum of the weights", weights.iter().sum())
}

/// The log density of a law with location and scale, from the standard one's. Scale 0 is a point mass.
#[inline(always)]
pub(super) fn rescale_ln_density<R: Real>(standard: R, distance: R, scale: R) -> R {
    let point = distance
        .splat(f64::NEG_INFINITY)
        .replace(distance.equals(0.0), f64::INFINITY);
    (standard - scale.ln()).replace(scale.equals(0.0), point)
}

/// distance / scale, with 0 / 0 taken as 0.
#[inline(always)]
pub(super) fn standardise<R: Real>(distance: R, scale: R) -> R {
    (distance / scale).replace(distance.equals(0.0), 0.0)
}

/// factor · logarithm, with 0 · ∞ taken as 0.
#[inline(always)]
pub(super) fn times_ln<R: Real>(factor: R, logarithm: R) -> R {
    (factor * logarithm).replace(factor.equals(0.0), 0.0)
}
