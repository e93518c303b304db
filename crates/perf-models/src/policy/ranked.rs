//! Taking the action that ranks first.

use super::{Policy, certain};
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
        Ok(first_best(forecast.probabilities()))
    }
}

impl<T: Field> Policy<Conditional<Bernoulli<T>>> for Argmin {
    fn weights(&self, forecast: &Conditional<Bernoulli<T>>) -> Result<Vec<T>> {
        Ok(first_best(
            forecast.laws().iter().map(|law| -law.p()).collect(),
        ))
    }
}

impl<L: Law, U: Utility<L>> Policy<Conditional<L>> for MaxUtility<U> {
    fn weights(&self, forecast: &Conditional<L>) -> Result<Vec<L::Real>> {
        Ok(first_best(forecast_utilities(&self.0, forecast)?))
    }

    fn reaches(&self, action: usize, actions: usize) -> bool {
        let Some((_, best_case)) = self.0.range(action) else {
            return true;
        };
        (0..actions).all(|rival| match self.0.range(rival) {
            Some((worst_case, _)) if rival < action => best_case > worst_case,
            Some((worst_case, _)) => best_case >= worst_case,
            None => true,
        })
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

fn first_best<T: Field>(values: Vec<T>) -> Vec<T> {
    let better = |best: usize, next: usize| {
        if values[next] > values[best] {
            next
        } else {
            best
        }
    };
    certain((0..values.len()).fold(0, better), values.len())
}
