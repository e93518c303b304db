//! What an audit's answers rest on, and how far the log bears each out.

use serde::Serialize;

use super::{Doubt, Findings, Part, Verdict};
use crate::log::Kind;
use crate::{check, suggest};

/// With fewer events, or fewer non-events, an action's rate is known only roughly.
const ENOUGH_EVENTS: f64 = 10.0;

/// The same for the rows of a real outcome.
const ENOUGH_ROWS: u64 = 30;

/// One thing that the answers rest on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assumption {
    /// Which.
    pub topic: Topic,
    /// Whether the log bears it out.
    pub status: Status,
    /// The same in plain words.
    pub summary: String,
}

/// What an [`Assumption`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// Every action with a forecast was taken.
    Coverage,
    /// Each action has enough events.
    Events,
    /// The rows left out could not change the verdict.
    Completeness,
    /// Every action had a fair chance in every row.
    Overlap,
    /// The forecast acts on the outcome only through the action.
    Invariance,
    /// A correct forecast exists.
    WellPosed,
    /// Rows or clusters are independent, and the forecaster did not learn from them.
    Independence,
    /// No error cancels inside a cell, and no row was deleted.
    Visibility,
}

/// Whether the log bears an [`Assumption`] out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was checked, and nothing speaks against it.
    Checked,
    /// It does not hold.
    Failed,
    /// This log cannot tell.
    NotCheckable,
}

type Finding = (Option<bool>, String);

pub(super) fn list(
    findings: &Findings,
    graph: Option<&check::Findings>,
    covers_every_action: bool,
) -> Vec<Assumption> {
    let unknown = |summary: &str| (None, summary.to_owned());
    let (overlap, invariance) = (&findings.decisions.overlap, &findings.decisions.invariance);
    let overlap = overlap
        .as_ref()
        .map(|found| (found.passed, found.summary.clone()));
    let invariance = invariance
        .as_ref()
        .map(|found| (found.passed, found.summary.clone()));
    let graph = graph.map(|found| {
        let sentences = std::iter::once(&found.summary).chain(&found.warnings);
        (
            Some(found.well_posed),
            sentences.cloned().collect::<Vec<_>>().join(" "),
        )
    });
    let independence = match findings.clustered {
        true => {
            "Clusters must be independent, and the forecaster must not have learnt from them. For a live model, use monitor."
        }
        false => {
            "Rows must be independent (else use --cluster), and the forecaster must not have learnt from them (else use monitor)."
        }
    };
    let all = [
        (Topic::Coverage, coverage(findings, covers_every_action)),
        (Topic::Events, events(findings)),
        (Topic::Completeness, completeness(findings)),
        (
            Topic::Overlap,
            overlap.unwrap_or_else(|| {
                unknown("This needs the probability of each action taken (--propensity).")
            }),
        ),
        (
            Topic::Invariance,
            invariance.unwrap_or_else(|| {
                unknown("This needs randomised model versions (--version-column).")
            }),
        ),
        (
            Topic::WellPosed,
            graph.unwrap_or_else(|| unknown("This needs a causal graph (--graph).")),
        ),
        (Topic::Independence, unknown(independence)),
        (
            Topic::Visibility,
            unknown(
                "Errors that cancel inside a cell, and rows deleted before the audit, cannot be seen.",
            ),
        ),
    ];
    let assumption = |(topic, (passed, summary)): (Topic, Finding)| {
        let status = passed.map_or(Status::NotCheckable, |ok| {
            if ok { Status::Checked } else { Status::Failed }
        });
        Assumption {
            topic,
            status,
            summary,
        }
    };
    all.into_iter().map(assumption).collect()
}

fn coverage(findings: &Findings, covers_every_action: bool) -> Finding {
    match findings.untested_actions.as_slice() {
        [] if covers_every_action => (Some(true), "Every action with a forecast was taken.".into()),
        [] => (
            None,
            "The log has forecasts only for the actions taken, so any other is untested.".into(),
        ),
        untested => (
            Some(false),
            format!(
                "No used row tests the forecast for {}.",
                suggest::list(untested)
            ),
        ),
    }
}

fn events(findings: &Findings) -> Finding {
    let is_thin = |part: &Part| match findings.kind.has_classes() {
        true => (part.levels.iter()).any(|level| {
            (part.rows as f64 * level.observed.min(1.0 - level.observed)).round() < ENOUGH_EVENTS
        }),
        false => part.rows < ENOUGH_ROWS,
    };
    let needed = match findings.kind {
        Kind::Binary => format!("{ENOUGH_EVENTS} rows with the event and as many without"),
        Kind::Categorical => format!("{ENOUGH_EVENTS} rows of each class"),
        _ => format!("{ENOUGH_ROWS} rows"),
    };
    let listed = findings.actions.len();
    let actions = if listed < findings.action_count {
        "listed actions"
    } else {
        "actions"
    };
    match findings
        .actions
        .iter()
        .filter(|action| is_thin(&action.part))
        .count()
    {
        _ if findings.rows.used == 0 => (Some(false), "No row could be used.".into()),
        0 if listed < findings.action_count => (
            None,
            format!("The listed actions have {needed}; --list shows the rest."),
        ),
        0 => (Some(true), format!("Every action has at least {needed}.")),
        _ if listed == 1 => (
            Some(false),
            format!("Too little data: the action should have {needed}."),
        ),
        thin => (
            Some(false),
            format!("Too little data for {thin} of {listed} {actions}: each should have {needed}."),
        ),
    }
}

fn completeness(findings: &Findings) -> Finding {
    let rows = "The rows left out";
    match findings.verdict {
        _ if findings.incomplete_rows() == 0 => (
            Some(true),
            "No row was left out of the verdict for a blank.".into(),
        ),
        Verdict::Pass => (
            Some(true),
            format!("{rows} could not overturn the pass, whatever happened in them."),
        ),
        _ if findings.doubts.contains(&Doubt::MissingRows) => {
            (Some(false), format!("{rows} could overturn a pass."))
        }
        _ => (
            None,
            format!("{rows} may differ from the rest. The verdict speaks of the rest."),
        ),
    }
}
