//! The ranked probability score.

use num_traits::Zero;
use perf_models::Field;
use perf_models::law::Finite;

use super::brier::squared_error;
use super::{Ring, Rule};
use crate::Result;

/// The ranked probability score (RPS) for ordered classes, which is strictly proper.
///
/// ```text
/// S = −Σ_{k < K−1} (f_0 + … + f_k − [y ≤ k])²      not divided by K − 1
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Categorical;
/// use perf_scoring::{Rule, rule::RankedProbability};
///
/// let sure = Categorical::new([1.0, 0.0, 0.0, 0.0])?;
/// assert_eq!(RankedProbability.loss(&sure, &1)?, 1.0);
/// assert_eq!(RankedProbability.loss(&sure, &3)?, 3.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RankedProbability;

impl<L: Finite> Rule<L> for RankedProbability {
    fn score(&self, forecast: &L, outcome: &L::Outcome) -> Result<L::Real> {
        let observed = forecast.class(outcome)?;
        let probs: Vec<_> = forecast.masses().collect();
        let hit = |class| L::Real::count(usize::from(class == observed));
        Ok(-loss(L::Real::zero(), &probs, hit))
    }
}

/// `hit` is 1 for the observed class and 0 for the others.
#[inline(always)]
pub(crate) fn loss<T: Ring>(zero: T, probs: &[T], hit: impl Fn(usize) -> T) -> T {
    // Summing from the top, P(Y > k) against [y > k], makes two classes exactly the Brier score.
    let (mut total, mut forecast, mut outcome) = (zero.clone(), zero.clone(), zero);
    for (class, prob) in probs.iter().enumerate().skip(1).rev() {
        forecast = forecast + prob.clone();
        outcome = outcome + hit(class);
        total = total + squared_error(forecast.clone(), outcome.clone());
    }
    total
}
