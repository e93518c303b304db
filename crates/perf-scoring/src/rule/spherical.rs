//! The spherical score.

use perf_math::Real;
use perf_models::law::Finite;

use super::{Bounded, Rule};
use crate::Result;

/// The spherical score, moved so that a sure and right forecast gets 0. It is strictly proper.
///
/// ```text
/// S = f_y / √(Σ_k f_k²) − 1      from −1 to 0
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Categorical;
/// use perf_scoring::{Rule, rule::Spherical};
///
/// assert_eq!(Spherical.loss(&Categorical::new([0.25; 4])?, &2)?, 0.5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spherical;

impl<L: Finite<Real = f64>> Rule<L> for Spherical {
    fn score(&self, forecast: &L, outcome: &L::Outcome) -> Result<f64> {
        let observed = forecast.class(outcome)? as f64;
        Ok(-loss(&forecast.masses().collect::<Vec<_>>(), observed))
    }
}

impl<L: Finite<Real = f64>> Bounded<L> for Spherical {
    fn bounds(&self) -> (f64, f64) {
        (-1.0, 0.0)
    }
}

#[inline(always)]
pub(crate) fn loss<R: Real>(probs: &[R], observed: R) -> R {
    let (mut hit, mut others) = (observed.splat(0.0), observed.splat(0.0));
    for (class, &prob) in probs.iter().enumerate() {
        let is_observed = observed.equals(class as f64);
        hit = hit.replace(is_observed, prob);
        others = prob.mul_add(prob, others).replace(is_observed, others);
    }
    // 1 − hit / norm, rearranged to keep the digits of a small loss.
    let norm_squared = hit.mul_add(hit, others);
    others / norm_squared.sqrt().mul_add(hit, norm_squared)
}
