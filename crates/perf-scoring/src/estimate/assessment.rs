//! What is asked of a summary, and what it answers.

use perf_models::Error as Input;
use serde::Serialize;

use super::{Doubt, Verdict};
use crate::Result;

/// How a log is judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The most forecast bins for an action and group. With 1, the cells are action × group.
    pub bins: Option<usize>,
    /// The error that is acceptable, as a bound on √D. By default it follows from the outcomes:
    ///
    /// | Outcome | Default tolerance |
    /// |---|---|
    /// | binary | min(0.05, ½ min(ȳ, 1 − ȳ)) |
    /// | categorical | √2 min(0.05, ½ the share of the rarest class that occurs) |
    /// | real, with a mean | min(0.1 × their standard deviation, ¼ (mean absolute error + ¼ the forecasts' interdecile range)) |
    /// | real or vector, with a law | min(0.1 √(½ E‖y − y′‖), ¼ the mean root of the loss) |
    ///
    /// The second terms keep a few far outcomes from excusing errors elsewhere, and a good centre
    /// from excusing a wrong width. They are left out if they are 0.
    pub tolerance: Option<f64>,
    /// The most actions, and the most groups, to report one by one. All of them are examined.
    pub list: usize,
}

impl Settings {
    /// Checks the settings, as an assessment will, so that a long read need not come first.
    pub fn check(&self) -> Result<()> {
        Input::unless_at_least("bins", self.bins.unwrap_or(1), 1)?;
        let tolerance = self.tolerance.unwrap_or(1.0);
        let valid = tolerance > 0.0 && tolerance.is_finite();
        Ok(Input::unless(
            valid,
            "the tolerance",
            tolerance,
            "finite and above 0",
        )?)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bins: None,
            tolerance: None,
            list: 1000,
        }
    }
}

/// Whether a forecast is right for the actions taken, as far as a log can tell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// The rows with an outcome.
    pub rows: u64,
    /// (Σw)² / Σw² over rows, or over clusters where there are any.
    pub effective_units: f64,
    /// The mean loss. Less the divergence, it is the difficulty of the outcomes.
    pub loss: f64,
    /// The divergence on the finest cells.
    pub divergence: Estimate,
    /// The tolerance on √D.
    pub tolerance: f64,
    /// Pass when √upper is below the tolerance, fail when √lower is above it. A vector also fails
    /// if any of its `coordinates` does, and passes only if all do.
    pub verdict: Verdict,
    /// Why the verdict is inconclusive, if it is.
    pub doubts: Vec<Doubt>,
    /// The upper bound on the divergence if the rows with no outcome or no forecast all went
    /// against the forecast.
    pub worst_case_upper: f64,
    /// Whether the outcome is unbounded, so that no interval can be guaranteed.
    pub approximate: bool,
    /// The share of the weight in cells of one row or one cluster, which can show no error.
    pub lone_share: f64,
    /// The divergence on each set of cells, coarsest first. The last is the verdict's.
    pub ladder: Vec<Rung>,
    /// The divergence on action × group, which are the same cells whatever the forecaster.
    pub unbinned: Estimate,
    /// Mean forecast against mean outcome over the whole log, for each class.
    pub overall: Vec<Level>,
    /// How many actions have a row with an outcome.
    pub action_count: usize,
    /// How many groups have one.
    pub group_count: usize,
    /// Each action's own error, the most significant first.
    pub actions: Vec<Part>,
    /// Each group's own error, the most significant first. Empty with only one group.
    pub groups: Vec<Part>,
    /// Each coordinate of a vector, judged alone. Empty for other outcomes.
    pub coordinates: Vec<Coordinate>,
}

/// One coordinate of a vector, on cells and with a default tolerance of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coordinate {
    /// To fail, its p-value must also be below 0.05 after Bonferroni's correction.
    pub verdict: Verdict,
    /// Its divergence.
    pub divergence: Estimate,
    /// The tolerance on √D.
    pub tolerance: f64,
    /// Its mean forecast against its mean outcome.
    pub level: Level,
}

/// The divergence over some cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// D̂, which may be negative.
    pub estimate: f64,
    /// The lower end of a 95% interval.
    pub lower: f64,
    /// The upper end. It allows for cells of one unit, and for what joined bins could hide.
    pub upper: f64,
    /// For the hypothesis that the forecast is correct.
    pub p_value: f64,
}

/// One set of cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rung {
    /// What the cells are.
    pub by: RungKind,
    /// How many there are.
    pub cells: usize,
    /// The divergence over them.
    pub divergence: Estimate,
}

/// What tells the cells of a [`Rung`] apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RungKind {
    /// The action.
    Action,
    /// The action and the forecast bin.
    ActionBin,
    /// The action, the forecast bin and the group.
    ActionBinGroup,
}

/// The rows of one action, or of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The action or group.
    #[serde(skip)]
    pub id: u32,
    /// Its rows with an outcome.
    pub rows: u64,
    /// Their mean loss.
    pub loss: f64,
    /// The divergence over its finest cells. The interval is not corrected for multiplicity.
    pub divergence: Estimate,
    /// The p-value after Holm's correction over all actions, or over all groups.
    pub adjusted_p_value: f64,
    /// Mean forecast against mean outcome, for each class. A vector is reduced to Σy / √d.
    pub levels: Vec<Level>,
    /// The same in each forecast bin of an action, for the first twelve actions listed.
    #[serde(skip)]
    pub bins: Vec<Level>,
}

/// What was forecast and what was observed in some rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Level {
    /// The rows.
    pub rows: u64,
    /// Their mean forecast.
    pub forecast: f64,
    /// Their mean outcome.
    pub observed: f64,
    /// About two standard errors below it.
    pub lower: f64,
    /// About two standard errors above it.
    pub upper: f64,
}
