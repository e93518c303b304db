//! What an audit finds. These types are the JSON of `performative audit`.

use perf_scoring::estimate::Assessment;
use serde::Serialize;

use super::{Assumption, Coordinate, Doubt, Estimate, Level, Options, Part, Rung, Verdict};
use crate::decisions;
use crate::log::{Accounting, Kind, Reason, Shape};

/// What an audit finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// Whether the forecast's root-mean-square error is within the tolerance.
    pub verdict: Verdict,
    /// Why the verdict is inconclusive, if it is.
    pub doubts: Vec<Doubt>,
    /// The divergence over the finest cells. Its square root is that error.
    pub divergence: Estimate,
    /// The tolerance on that error.
    pub tolerance: f64,
    /// Whether that is the default, which follows from the log.
    pub tolerance_is_default: bool,
    /// The upper bound on the divergence if all the rows left out went against the forecast.
    pub worst_case_upper: f64,
    /// Whether the outcome is unbounded, so that no interval can be guaranteed.
    pub approximate: bool,
    /// The ordinary loss.
    pub classical: Classical,
    /// The kind of outcome and forecast.
    pub kind: Kind,
    /// The classes of a categorical outcome, in the order of each list of levels.
    pub classes: Vec<String>,
    /// What became of every row.
    pub rows: Accounting,
    /// (Σw)² / Σw² over rows, or over clusters where there are any.
    pub effective_units: f64,
    /// Whether the units are clusters.
    pub clustered: bool,
    /// The share of the rows in cells of one row or one cluster.
    pub lone_share: f64,
    /// The divergence on ever finer cells. The last is the verdict's.
    pub ladder: Vec<Rung>,
    /// The divergence on action × group, which are the same cells whatever the forecaster.
    pub unbinned: Estimate,
    /// Mean forecast against mean outcome over the whole log, for each class.
    pub overall: Vec<Level>,
    /// How many actions have a used row.
    pub action_count: usize,
    /// The actions, the most significant error first, up to [`Options::list`].
    pub actions: Vec<ActionFindings>,
    /// The actions that have a forecast but no used row, sorted.
    pub untested_actions: Vec<String>,
    /// The columns whose combinations are the groups.
    pub by: Vec<String>,
    /// How many groups have a used row.
    pub group_count: usize,
    /// The groups, likewise. Empty with only one.
    pub groups: Vec<GroupFindings>,
    /// Each column of a vector outcome, judged alone. Empty for other outcomes.
    pub coordinates: Vec<CoordinateFindings>,
    /// Whether the decisions were good.
    #[serde(flatten)]
    pub decisions: decisions::Findings,
    /// What the answers rest on.
    pub assumptions: Vec<Assumption>,
    /// What was read, for a title.
    #[serde(skip)]
    pub sources: Vec<String>,
}

/// The ordinary loss: Brier, squared error or energy, as the kind of forecast has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Classical {
    /// Its mean. With no row it is NaN, as the estimates of the divergence are: null in JSON.
    pub loss: f64,
    /// The mean less the divergence: what no forecast on these cells could avoid.
    pub difficulty: f64,
}

/// One action's rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ActionFindings {
    /// Its label.
    pub action: String,
    /// Its own error.
    #[serde(flatten)]
    pub part: Part,
    /// Its rows that have no outcome.
    pub missing_outcomes: u64,
}

/// One group's rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupFindings {
    /// Its label in each of the `by` columns.
    pub group: Vec<String>,
    /// Its own error.
    #[serde(flatten)]
    pub part: Part,
}

/// One column of a vector outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CoordinateFindings {
    /// Its name.
    pub outcome: String,
    /// Its own error and verdict.
    #[serde(flatten)]
    pub coordinate: Coordinate,
}

impl Findings {
    pub(super) fn new(
        mut found: Assessment,
        rows: Accounting,
        decisions: decisions::Findings,
        options: &Options,
        shape: &Shape,
    ) -> Self {
        if rows.used == 0 {
            // A mean of no rows is unknown, and 0 would pass for a perfect forecast.
            let rungs = found.ladder.iter_mut().map(|rung| &mut rung.divergence);
            for divergence in rungs.chain([&mut found.divergence, &mut found.unbinned]) {
                divergence.estimate = f64::NAN;
            }
            found.loss = f64::NAN;
        }
        let action = |part: Part| ActionFindings {
            action: rows.names.actions[part.id as usize].clone(),
            missing_outcomes: rows.actions[part.id as usize].missing_outcome,
            part,
        };
        let group = |part: Part| GroupFindings {
            group: rows.names.groups[part.id as usize].clone(),
            part,
        };
        let coordinate = |(outcome, coordinate): (&String, _)| CoordinateFindings {
            outcome: outcome.clone(),
            coordinate,
        };
        let coordinates = options.log.outcome.iter().zip(found.coordinates);
        Self {
            verdict: found.verdict,
            doubts: found.doubts,
            divergence: found.divergence,
            tolerance: found.tolerance,
            tolerance_is_default: options.tolerance.is_none(),
            worst_case_upper: found.worst_case_upper,
            approximate: found.approximate,
            classical: Classical {
                loss: found.loss,
                difficulty: found.loss - found.divergence.estimate,
            },
            kind: shape.kind,
            classes: shape.classes.clone(),
            effective_units: found.effective_units,
            clustered: options.log.cluster.is_some(),
            lone_share: found.lone_share,
            ladder: found.ladder,
            unbinned: found.unbinned,
            overall: found.overall,
            action_count: found.action_count,
            actions: found.actions.into_iter().map(action).collect(),
            untested_actions: rows.untested_actions.clone(),
            by: options.log.by.clone(),
            group_count: found.group_count,
            groups: found.groups.into_iter().map(group).collect(),
            coordinates: coordinates.map(coordinate).collect(),
            decisions,
            assumptions: Vec::new(),
            sources: Vec::new(),
            rows,
        }
    }

    /// The rows left out that could have hidden an error: all but those of weight 0.
    pub fn incomplete_rows(&self) -> u64 {
        self.rows.unseen() + self.rows.left_out_for(Reason::MissingOutcome)
    }
}
