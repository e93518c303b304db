//! Acting when the forecast lies in a box.

use std::ops::{Bound, RangeBounds};

use super::{Policy, certain};
use crate::law::Bernoulli;
use crate::{Error, Field, Forecast, Result};

/// Takes action 1 when every listed branch of the forecast lies in its range, and else action 0.
///
/// ```
/// use perf_models::{Conditional, Policy, policy::Region};
///
/// let rule = Region::new().with(0, ..=0.4)?.with(1, 0.4..)?;
/// assert_eq!(rule.weights(&Conditional::bernoulli([0.4, 0.4])?)?, [0.0, 1.0]);
/// assert_eq!(rule.weights(&Conditional::bernoulli([0.5, 0.4])?)?, [1.0, 0.0]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region<T = f64> {
    sides: Vec<(usize, (Bound<T>, Bound<T>))>,
}

impl<T: Field> Region<T> {
    /// The box that holds every forecast.
    pub fn new() -> Self {
        Self { sides: Vec::new() }
    }

    /// Narrows the box to forecasts whose probability for `action` lies in `range`.
    pub fn with(mut self, action: usize, range: impl RangeBounds<T>) -> Result<Self> {
        let ends = (range.start_bound().cloned(), range.end_bound().cloned());
        for end in [&ends.0, &ends.1] {
            if let Bound::Included(end) | Bound::Excluded(end) = end {
                (end.check_probability("the bound")).map_err(|e: Error| e.at("action", action))?;
            }
        }
        self.sides.push((action, ends));
        Ok(self)
    }
}

impl<T: Field, F: Forecast<Law = Bernoulli<T>>> Policy<F> for Region<T> {
    fn weights(&self, forecast: &F) -> Result<Vec<T>> {
        let mut inside = true;
        for (action, range) in &self.sides {
            inside &= range.contains(&forecast.given(*action)?.p());
        }
        Ok(certain(usize::from(inside), 2))
    }
}
