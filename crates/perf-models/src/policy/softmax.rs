//! Favouring better actions smoothly.

use super::Policy;
use super::ranked::forecast_utilities;
use crate::{Conditional, Error, Law, Result, Utility};

/// Takes each action with probability in proportion to exp(forecast utility / temperature).
///
/// ```
/// use perf_models::{Conditional, Payoffs, Policy, policy::Softmax};
///
/// let soft = Softmax::new(Payoffs::event(1.0, [0.0, 0.0])?, 0.5)?;
/// let weights = soft.weights(&Conditional::bernoulli([0.25, 0.75])?)?;
/// assert!((weights[1] / weights[0] - std::f64::consts::E).abs() < 1e-12);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Softmax<U> {
    utility: U,
    temperature: f64,
}

impl<U> Softmax<U> {
    /// The temperature must be positive. Near 0 this is [`MaxUtility`](super::MaxUtility).
    pub fn new(utility: U, temperature: f64) -> Result<Self> {
        Error::unless(temperature > 0.0, "the temperature", temperature, "above 0")?;
        Ok(Self {
            utility,
            temperature,
        })
    }
}

impl<L: Law<Real = f64>, U: Utility<L>> Policy<Conditional<L>> for Softmax<U> {
    fn weights(&self, forecast: &Conditional<L>) -> Result<Vec<f64>> {
        let utilities = forecast_utilities(&self.utility, forecast)?;
        Ok(softmax(utilities, self.temperature))
    }
}

/// No weight is rounded to 0, which would pass for an action that is never taken.
pub(super) fn softmax(mut values: Vec<f64>, temperature: f64) -> Vec<f64> {
    let best = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    for value in &mut values {
        *value = ((*value - best) / temperature).exp();
    }
    let total: f64 = values.iter().sum();
    for value in &mut values {
        *value = (*value / total).max(f64::MIN_POSITIVE);
    }
    values
}
