//! The Brier score.

use perf_models::Field;
use perf_models::law::{Bernoulli, Categorical, Finite};

use super::{Bounded, Ring, Rule};
use crate::Result;

/// The Brier score, which is strictly proper.
///
/// ```text
/// binary:       S = −(f − y)²                 from −1 to 0
/// categorical:  S = −Σ_k (f_k − [y = k])²     from −2 to 0, also with two classes
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Bernoulli;
/// use perf_scoring::{Rule, rule::Brier};
///
/// let (forecast, truth) = (Bernoulli::new(0.5)?, Bernoulli::new(0.25)?);
/// assert_eq!(Brier.score(&truth, &true)?, -0.5625);
/// assert_eq!(Brier.entropy(&truth)?, 3.0 / 16.0);
/// assert_eq!(Brier.divergence(&forecast, &truth)?, 1.0 / 16.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Brier;

impl<T: Field> Rule<Bernoulli<T>> for Brier {
    fn score(&self, forecast: &Bernoulli<T>, &outcome: &bool) -> Result<T> {
        Ok(-squared_error(forecast.p(), T::count(usize::from(outcome))))
    }

    fn divergence(&self, forecast: &Bernoulli<T>, truth: &Bernoulli<T>) -> Result<T> {
        Ok(squared_error(forecast.p(), truth.p()))
    }

    fn curvature(&self) -> Option<T> {
        Some(T::one())
    }
}

impl<T: Field> Rule<Categorical<T>> for Brier {
    fn score(&self, forecast: &Categorical<T>, outcome: &usize) -> Result<T> {
        let observed = forecast.class(outcome)?;
        let hit = |class| T::count(usize::from(class == observed));
        Ok(-categorical_loss(T::zero(), forecast.probs(), hit))
    }
}

impl<T: Field> Bounded<Bernoulli<T>> for Brier {
    fn bounds(&self) -> (T, T) {
        (T::integer(-1), T::zero())
    }
}

impl<T: Field> Bounded<Categorical<T>> for Brier {
    fn bounds(&self) -> (T, T) {
        (T::integer(-2), T::zero())
    }
}

#[inline(always)]
pub(crate) fn squared_error<T: Ring>(forecast: T, outcome: T) -> T {
    let error = forecast - outcome;
    error.clone() * error
}

/// `hit` is 1 for the observed class and 0 for the others.
#[inline(always)]
pub(crate) fn categorical_loss<T: Ring>(zero: T, probs: &[T], hit: impl Fn(usize) -> T) -> T {
    let mut total = zero;
    for (class, prob) in probs.iter().enumerate() {
        total = total + squared_error(prob.clone(), hit(class));
    }
    total
}
