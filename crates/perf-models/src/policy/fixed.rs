//! Ignoring the forecast.

use super::{Interval, Piece, Policy, Zone};
use crate::{Field, Forecast, Law, Result};

/// Takes each action with a fixed probability, as in a randomised trial.
///
/// ```
/// use perf_models::{Policy, law::Bernoulli, policy::Fixed};
///
/// assert_eq!(Fixed::new([0.25, 0.75])?.weights(&Bernoulli::new(0.9)?)?, [0.25, 0.75]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fixed<T = f64> {
    weights: Vec<T>,
}

impl<T: Field> Fixed<T> {
    /// The probabilities must sum to 1.
    pub fn new(weights: impl Into<Vec<T>>) -> Result<Self> {
        let weights = weights.into();
        T::check_distribution(&weights, "action probabilities")?;
        Ok(Self { weights })
    }
}

impl<T: Field, F: Forecast<Law: Law<Real = T>>> Policy<F> for Fixed<T> {
    fn weights(&self, _forecast: &F) -> Result<Vec<T>> {
        Ok(self.weights.clone())
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        Some(vec![Piece {
            zone: Zone::new(vec![Interval::new(..); branches]),
            weights: self.weights.clone(),
        }])
    }
}
