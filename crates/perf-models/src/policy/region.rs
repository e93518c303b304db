//! Acting when the forecast lies in a box.

use std::ops::RangeBounds;

use super::{Interval, Piece, Policy, Zone, certain};
use crate::law::Bernoulli;
use crate::{Field, Forecast, Result};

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
    sides: Vec<(usize, Interval<T>)>,
}

impl<T: Field> Region<T> {
    /// The box that holds every forecast.
    pub fn new() -> Self {
        Self { sides: Vec::new() }
    }

    /// Narrows the box to forecasts whose probability for `action` lies in `range`.
    pub fn with(mut self, action: usize, range: impl RangeBounds<T>) -> Result<Self> {
        let side = Interval::new(range);
        for end in [&side.lower, &side.upper] {
            (end.check_probability("the bound")).map_err(|error| error.at("action", action))?;
        }
        self.sides.push((action, side));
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

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        box_pieces(&self.sides, branches)
    }
}

/// The box, and its outside split by the first branch that leaves it.
pub(super) fn box_pieces<T: Field>(
    limits: &[(usize, Interval<T>)],
    branches: usize,
) -> Option<Vec<Piece<T>>> {
    let everything = vec![Interval::new(..); branches];
    let mut inside = everything.clone();
    for (action, limit) in limits {
        // A marginal forecast states its one probability for every action.
        let side = inside.get_mut(if branches == 1 { 0 } else { *action })?;
        *side = side.intersection(limit);
    }
    let piece = |sides: Vec<Interval<T>>, action| Piece {
        zone: Zone::new(sides),
        weights: certain(action, 2),
    };
    if inside.iter().any(Interval::is_empty) {
        return Some(vec![piece(everything, 0)]);
    }
    let mut pieces = Vec::new();
    let mut sides = everything;
    for (branch, side) in inside.iter().enumerate() {
        for beyond in side.outside().into_iter().filter(|part| !part.is_empty()) {
            sides[branch] = beyond;
            pieces.push(piece(sides.clone(), 0));
        }
        sides[branch] = side.clone();
    }
    pieces.push(piece(inside, 1));
    Some(pieces)
}
