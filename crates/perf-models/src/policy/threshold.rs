//! Acting when a probability passes a level.

use super::region::box_pieces;
use super::{Interval, Piece, Policy, certain};
use crate::law::Bernoulli;
use crate::{Field, Forecast, Result};

/// Takes action 1 when the forecast probability is above a level, and action 0 at or below it.
///
/// ```
/// use perf_models::{Policy, law::Bernoulli, policy::Threshold};
///
/// assert_eq!(Threshold::new(0.5)?.weights(&Bernoulli::new(0.5)?)?, [1.0, 0.0]);
/// assert_eq!(Threshold::new(0.5)?.weights(&Bernoulli::new(0.6)?)?, [0.0, 1.0]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold<T = f64> {
    level: T,
    watched: usize,
}

impl<T: Field> Threshold<T> {
    /// The level must lie in [0, 1]. Of a conditional forecast, it watches action 0's branch.
    pub fn new(level: T) -> Result<Self> {
        level.check_probability("the threshold")?;
        Ok(Self { level, watched: 0 })
    }

    /// Watches the forecast for this action.
    pub fn watch(self, watched: usize) -> Self {
        Self { watched, ..self }
    }
}

impl<T: Field, F: Forecast<Law = Bernoulli<T>>> Policy<F> for Threshold<T> {
    fn weights(&self, forecast: &F) -> Result<Vec<T>> {
        let above = forecast.given(self.watched)?.p() > self.level;
        Ok(certain(usize::from(above), 2))
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        let above = Interval {
            lower_open: true,
            ..Interval::new(self.level.clone()..)
        };
        box_pieces(&[(self.watched, above)], branches)
    }
}
