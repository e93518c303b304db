//! The correct marginal forecasts of an event: the fixed points of f ↦ P(Y = 1 | do f).
//!
//! There may be none, one or several. A bank run has two, since either answer comes true:
//!
//! ```
//! use perf_models::fixed_point::{self, Stability};
//! use perf_models::{Conditional, Model, examples, policy::Threshold};
//!
//! let bank = Model::new(Threshold::new(0.5)?, Conditional::bernoulli([0.1, 0.9])?);
//! let found = fixed_point::find(&bank)?;
//! assert!(found.exact);
//! assert_eq!(found.points.iter().map(|point| point.at).collect::<Vec<_>>(), [0.1, 0.9]);
//! assert_eq!(found.points[0].stability, Stability::Attracting);
//!
//! assert!(fixed_point::find(&examples::self_defeating()?)?.points.is_empty());
//! # Ok::<(), perf_models::Error>(())
//! ```

mod scan;
mod steps;

use serde::Serialize;

pub use scan::scan;
pub use steps::{Step, solve, steps};

use crate::law::Bernoulli;
use crate::{Model, Result};

/// The fixed points of a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FixedPoints<T = f64> {
    /// In ascending order.
    pub points: Vec<FixedPoint<T>>,
    /// Whether they were [solved](solve) for, so that there is no other. A [scan] can miss some.
    pub exact: bool,
}

/// A forecast that comes true.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FixedPoint<T = f64> {
    /// The probability.
    pub at: T,
    /// The far end, if every forecast from `at` up to there comes true.
    pub up_to: Option<T>,
    /// What retraining does nearby.
    pub stability: Stability,
}

/// Where retraining goes from a forecast near a fixed point, if each round forecasts the rate
/// that the last one brought about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stability {
    /// Back to the point, from both sides.
    Attracting,
    /// Back to the point from one side only.
    OneSided,
    /// Neither nearer nor farther.
    Neutral,
    /// Away from the point.
    Repelling,
}

/// Every fixed point that can be found: by [`solve`] where it applies, and else by [`scan`].
pub fn find(model: &Model<Bernoulli>) -> Result<FixedPoints> {
    solve(model)?.map_or_else(|| scan(model), Ok)
}

impl Stability {
    /// The stability of a point, from that of each side that it has.
    fn of_sides(sides: &[Self]) -> Self {
        if sides.iter().all(|&side| side == Self::Attracting) {
            Self::Attracting
        } else if sides.contains(&Self::Attracting) {
            Self::OneSided
        } else if sides.contains(&Self::Repelling) {
            Self::Repelling
        } else {
            Self::Neutral
        }
    }
}
