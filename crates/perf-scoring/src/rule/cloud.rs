//! The members of an ensemble of vectors, in the form that the multivariate rules work on.

use perf_math::Real;
use perf_models::Error;
use perf_models::law::VectorEnsemble;
use perf_models::law::formula::Domain;

use crate::Result;

/// An ensemble and its outcome, which a rule may overwrite as it works.
pub(crate) struct Cloud<'a, R> {
    /// At least one member, end to end.
    pub members: &'a mut [R],
    /// The probability of each member, unless all are equal.
    pub weights: Option<&'a [R]>,
    /// At least one coordinate.
    pub outcome: &'a mut [R],
}

impl<R: Real> Cloud<'_, R> {
    /// The number of members.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.members.len() / self.outcome.len()
    }
}

/// Applies a formula to a copy of the law's members, once the outcome is known to fit them.
pub(super) fn evaluate(
    law: &VectorEnsemble,
    outcome: &[f64],
    formula: impl FnOnce(Cloud<f64>) -> f64,
) -> Result<f64> {
    Error::unless_length(
        "coordinates of the outcome",
        outcome.len(),
        law.members().ncols(),
    )?;
    Domain::Finite.check_each("the outcome", "coordinate", outcome)?;
    let mut members: Vec<f64> = law.members().iter().copied().collect();
    Ok(formula(Cloud {
        members: &mut members,
        weights: law.weights(),
        outcome: &mut outcome.to_vec(),
    }))
}

/// Refuses what a method for independent draws cannot take: weights, or a single member.
pub(crate) fn check_draws(method: &'static str, members: usize, weighted: bool) -> Result<()> {
    if weighted {
        return Err(crate::Error::Assumption {
            method,
            needs: "members without weights",
        });
    }
    Ok(Error::unless_at_least("members", members, 2)?)
}
