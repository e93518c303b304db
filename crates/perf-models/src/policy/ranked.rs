//! Taking the action that ranks first.

use super::lead::{self, compare};
use super::{Piece, Policy, certain};
use crate::law::Bernoulli;
use crate::{Conditional, Field, Law, Result, Utility};

/// Takes the action under which the event is forecast to be likeliest; of several, the first.
///
/// ```
/// use perf_models::{Conditional, Policy, policy::Argmax};
///
/// assert_eq!(Argmax.weights(&Conditional::bernoulli([0.2, 0.7, 0.7])?)?, [0.0, 1.0, 0.0]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Argmax;

/// Takes the action under which the event is forecast to be least likely; of several, the first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Argmin;

/// Takes the action with the highest forecast utility, a_F; of several, the first.
///
/// In `f64`, utilities that differ only by rounding are tied, as 0.3 − 0.1 and 0.2 are.
///
/// ```
/// use perf_models::{Conditional, Payoffs, Policy, policy::MaxUtility};
///
/// // The offer raises retention by 5 points, which is worth 5 and costs 10.
/// let manager = MaxUtility(Payoffs::event(100.0, [0.0, 10.0])?);
/// assert_eq!(manager.weights(&Conditional::bernoulli([0.70, 0.75])?)?, [1.0, 0.0]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MaxUtility<U>(pub U);

impl<T: Field> Policy<Conditional<Bernoulli<T>>> for Argmax {
    fn weights(&self, forecast: &Conditional<Bernoulli<T>>) -> Result<Vec<T>> {
        Ok(first_best(&forecast.probabilities(), &T::zero()))
    }

    fn reaches(&self, _action: usize, _actions: usize) -> bool {
        true
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        let rising = vec![[T::zero(), T::one()]; branches];
        Some(lead::pieces(rising, T::zero()))
    }
}

impl<T: Field> Policy<Conditional<Bernoulli<T>>> for Argmin {
    fn weights(&self, forecast: &Conditional<Bernoulli<T>>) -> Result<Vec<T>> {
        let levels: Vec<T> = forecast.laws().iter().map(|law| -law.p()).collect();
        Ok(first_best(&levels, &T::zero()))
    }

    fn reaches(&self, _action: usize, _actions: usize) -> bool {
        true
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        let falling = vec![[T::zero(), -T::one()]; branches];
        Some(lead::pieces(falling, T::zero()))
    }
}

impl<L: Law, U: Utility<L>> Policy<Conditional<L>> for MaxUtility<U> {
    fn weights(&self, forecast: &Conditional<L>) -> Result<Vec<L::Real>> {
        let utilities = forecast_utilities(&self.0, forecast)?;
        Ok(first_best(&utilities, &self.0.scale(utilities.len())))
    }

    fn reaches(&self, action: usize, actions: usize) -> bool {
        let Some((_, best_case)) = self.0.range(action) else {
            return true;
        };
        let scale = self.0.scale(actions);
        (0..actions).all(|rival| {
            self.0.range(rival).is_none_or(|(worst_case, _)| {
                let order = compare(&best_case, &worst_case, &scale);
                order.is_gt() || (order.is_eq() && action <= rival)
            })
        })
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<L::Real>>> {
        let ends: Option<_> = (0..branches).map(|action| self.0.binary(action)).collect();
        Some(lead::pieces(ends?, self.0.scale(branches)))
    }
}

/// The utility that the forecast promises for each action.
pub(super) fn forecast_utilities<L: Law>(
    utility: &impl Utility<L>,
    forecast: &Conditional<L>,
) -> Result<Vec<L::Real>> {
    (forecast.laws().iter().enumerate())
        .map(|(action, law)| utility.expected(action, law))
        .collect()
}

fn first_best<T: Field>(levels: &[T], scale: &T) -> Vec<T> {
    let better = |best: usize, next: usize| {
        if compare(&levels[next], &levels[best], scale).is_gt() {
            next
        } else {
            best
        }
    };
    certain((0..levels.len()).fold(0, better), levels.len())
}
