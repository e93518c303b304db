//! The check of overlap, in figures and in words.

use perf_scoring::decision::{Contradiction, Values};
use serde::Serialize;

use super::Support;
use super::findings::by_label;
use super::propensities::refutation;
use crate::log::{Accounting, Reason};
use crate::suggest::quote;

/// The effective rows below which an action is too thinly covered to rely on.
const LEAST_EFFECTIVE_ROWS: f64 = 30.0;

/// Whether every action had a real chance on every row, as valuing other rules needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overlap {
    /// Whether each action is supported and has at least 30 effective rows. `None` with one action,
    /// or if no row has a propensity.
    pub passed: Option<bool>,
    /// Whether the log shows that the propensities are not the chances of the actions taken. The
    /// check then fails, and no action is supported.
    pub contradicted: bool,
    /// The same in plain words.
    pub summary: String,
    /// Each action, the most thinly covered first.
    pub actions: Vec<ActionOverlap>,
    /// The used rows that have no propensity. This check and the values of rules leave them out.
    pub blank_propensities: u64,
}

/// How well the log covers one action.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ActionOverlap {
    /// Its label.
    pub action: String,
    /// Whether always taking it can be valued.
    pub support: Support,
    /// The rows on which it was taken.
    pub rows: u64,
    /// (Σw)² / Σw² over those rows, where w is the weight over the propensity.
    pub effective_rows: f64,
    /// The share of the log that those rows stand for, which should be near 1.
    pub mean_weight: f64,
}

impl Overlap {
    pub(super) fn new(
        values: Option<&Values>,
        contradiction: Option<Contradiction>,
        blank_propensities: u64,
        accounting: &Accounting,
    ) -> Self {
        let mut actions: Vec<ActionOverlap> = values
            .into_iter()
            .flat_map(|values| by_label(values, accounting))
            .map(|(label, rule)| ActionOverlap {
                action: label.clone(),
                support: match (rule.support, contradiction) {
                    (Support::Supported, Some(_)) => Support::Unsupported,
                    (support, _) => support,
                },
                rows: rule.rows,
                effective_rows: rule.effective_rows,
                mean_weight: rule.mean_weight,
            })
            .collect();
        actions.sort_by(|a, b| {
            (a.effective_rows.total_cmp(&b.effective_rows)).then(a.action.cmp(&b.action))
        });
        let faults = faults(
            &actions,
            accounting.left_out_for(Reason::MissingOutcome) > 0 || blank_propensities > 0,
        );
        let (passed, mut summary) = match (contradiction, actions.as_slice()) {
            (Some(found), _) => (Some(false), refutation(found, accounting)),
            (_, []) => (None, "No row has a propensity.".to_owned()),
            (_, [_]) => (None, "The log has only one action.".to_owned()),
            (_, [thinnest, ..]) if faults.is_empty() => (
                Some(true),
                format!(
                    "Every action is well covered; the thinnest is {}.",
                    thinnest.size()
                ),
            ),
            _ => (Some(false), faults.join(" ")),
        };
        if blank_propensities > 0 && passed.is_some() {
            summary += " This says nothing of the rows with no propensity.";
        }
        Self {
            passed,
            contradicted: contradiction.is_some(),
            summary,
            actions,
            blank_propensities,
        }
    }
}

impl ActionOverlap {
    fn size(&self) -> String {
        // Equal weights can round to just below the count.
        let (name, rows, effective) = (quote(&self.action), self.rows, self.effective_rows + 1e-6);
        format!(
            "{name}, with an effective {} of its {rows} rows",
            effective.floor()
        )
    }
}

/// A sentence for each way in which overlap fails, with its worst case.
fn faults(actions: &[ActionOverlap], has_blanks: bool) -> Vec<String> {
    let with = |support| {
        actions
            .iter()
            .filter(move |action| action.support == support)
    };
    let count = |number: usize| match number {
        1 => "1 action".to_owned(),
        number => format!("{number} actions"),
    };
    let mut faults = Vec::new();
    if let Some(first) = with(Support::Untested).next() {
        let (all, name) = (count(with(Support::Untested).count()), quote(&first.action));
        faults.push(format!("No usable row for {all}, such as {name}."));
    }
    let distance = |action: &ActionOverlap| (action.mean_weight - 1.0).abs();
    if let Some(worst) =
        with(Support::Unsupported).max_by(|a, b| distance(a).total_cmp(&distance(b)))
    {
        let cause = match (worst.mean_weight < 1.0, has_blanks) {
            (true, false) => "it had little or no chance on other rows, or they are wrong",
            (true, true) => {
                "it had little or no chance on other rows, it has more blanks, or they are wrong"
            }
            (false, false) => "they are wrong, or the log was filtered by action",
            (false, true) => "they are wrong, or other actions have more blanks",
        };
        faults.push(format!(
            "The propensities do not add up for {}. By them, the rows of {} stand for {:.0}% of \
             the log, not 100%: {cause}.",
            count(with(Support::Unsupported).count()),
            quote(&worst.action),
            100.0 * worst.mean_weight,
        ));
    }
    let is_thin = |action: &&ActionOverlap| action.effective_rows + 1e-6 < LEAST_EFFECTIVE_ROWS;
    let mut thin = with(Support::Supported).filter(is_thin);
    if let Some(thinnest) = thin.next() {
        faults.push(format!(
            "Under {LEAST_EFFECTIVE_ROWS} effective rows for {}; the thinnest is {}.",
            count(1 + thin.count()),
            thinnest.size(),
        ));
    }
    faults
}
