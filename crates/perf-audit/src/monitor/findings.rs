//! What the monitor has found.

use perf_scoring::monitor::{Direction, Evidence};
use serde::{Deserialize, Serialize};

use super::Options;
use super::state::State;
use crate::log::Accounting;
use crate::table::Place;

/// The most cells that are reported.
const MAX_CELLS: usize = 20;

/// What the monitor has found, in this run's rows and all that its state had seen before.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Findings {
    /// Whether the alarm has ever been raised.
    pub alarm: bool,
    /// The evidence against the forecast now. It starts at 1, and can fall again after an alarm.
    pub e_value: f64,
    /// The chance of ever raising a false alarm.
    pub alpha: f64,
    /// The e-value that raises it: 1/α.
    pub threshold: f64,
    /// When and why it was raised.
    pub raised: Option<Raised>,
    /// The rows of this run.
    pub rows: Accounting,
    /// The rows of all runs.
    pub total: Totals,
    /// The cells whose bets have gained, most first. A row is in several cells.
    pub cells: Vec<CellEvidence>,
    /// The e-value at evenly spaced rows, or with counts at the ends of files.
    pub history: Vec<Point>,
    /// The columns that make the groups.
    pub by: Vec<String>,
    /// Whether the log has counts, which are judged only at the end of each file.
    pub counts: bool,
    /// The state file, if there is one.
    pub state: Option<String>,
}

/// The moment of the alarm.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Raised {
    /// The used rows up to then, over all runs.
    pub row: u64,
    /// Where the last of them is.
    pub place: Option<Place>,
    /// The e-value then.
    pub e_value: f64,
    /// The cell with the most evidence, as it stood then.
    pub cell: CellEvidence,
}

/// Everything that has been fed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Totals {
    /// The files with a row, used or not.
    pub files: usize,
    /// The used rows.
    pub used: u64,
    /// The rows left out.
    pub left_out: u64,
    /// The events among the used rows.
    pub events: u64,
    /// The sum of their forecasts.
    pub expected: f64,
}

/// The evidence in one cell. What is `None` may be anything in it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CellEvidence {
    /// The action.
    pub action: Option<String>,
    /// The range of forecasts.
    pub forecasts: Option<(f64, f64)>,
    /// The label in each of the `by` columns.
    pub group: Option<Vec<String>>,
    /// The rows in the cell.
    pub rows: u64,
    /// Their events.
    pub events: u64,
    /// The sum of their forecasts.
    pub expected: f64,
    /// What the cell adds to the e-value.
    pub gain: f64,
    /// Which way the forecast errs, going by the bets that have won.
    pub direction: Direction,
}

/// The e-value after some rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The used rows up to then.
    pub rows: u64,
    /// The e-value then.
    pub e_value: f64,
}

impl Findings {
    pub(super) fn new(state: &State, rows: Accounting, options: &Options) -> Self {
        let monitor = &state.monitor;
        let label = |evidence: Evidence| CellEvidence {
            action: evidence
                .cell
                .action
                .map(|action| state.actions[action as usize].concat()),
            forecasts: evidence.cell.bin.map(|bin| bin.range()),
            group: evidence
                .cell
                .group
                .map(|group| state.groups[group as usize].clone()),
            rows: evidence.rows,
            events: evidence.events,
            expected: evidence.expected,
            gain: evidence.gain,
            direction: evidence.direction,
        };
        let (events, expected) = monitor
            .cells()
            .next()
            .map_or((0, 0.0), |all| (all.events, all.expected));
        Self {
            alarm: monitor.alarm().is_some(),
            e_value: monitor.e_value(),
            alpha: monitor.alpha(),
            threshold: monitor.threshold(),
            raised: monitor.alarm().map(|alarm| Raised {
                row: alarm.row,
                place: state.alarm_place.clone(),
                e_value: alarm.e_value,
                cell: label(alarm.evidence),
            }),
            rows,
            total: Totals {
                files: state.files.len(),
                used: monitor.rows(),
                left_out: state.left_out,
                events,
                expected,
            },
            cells: monitor
                .evidence(MAX_CELLS)
                .into_iter()
                .filter(|evidence| evidence.gain > 0.0)
                .map(label)
                .collect(),
            history: state.history.clone(),
            by: state.settings.by.clone(),
            counts: monitor.is_for_counts(),
            state: options
                .state
                .as_ref()
                .map(|path| path.display().to_string()),
        }
    }
}
