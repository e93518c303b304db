//! The test of a log's propensities, for every command that relies on them.

use perf_scoring::decision::{Contradiction, Propensities};

use crate::log::{self, Accounting, Reason, Rows};
use crate::suggest::quote;

pub(crate) fn observe(propensities: &mut Propensities, rows: &Rows) -> Result<(), log::Error> {
    // A row with no outcome still shows which action was taken.
    for rows in std::iter::once(rows).chain(rows.missing_outcomes()) {
        for (row, propensity) in rows.with_propensity() {
            (propensities.observe(rows.row(row), propensity))
                .map_err(|error| rows.refuse(row, error))?;
        }
    }
    Ok(())
}

/// What the log contradicts, whatever the rows that were not observed may hold.
pub(crate) fn contradiction(
    propensities: &Propensities,
    accounting: &Accounting,
) -> Option<Contradiction> {
    let weighted = accounting.read - accounting.left_out_for(Reason::ZeroWeight);
    let unseen = weighted.saturating_sub(propensities.rows());
    (propensities.rows() > 0).then(|| propensities.contradiction(unseen))?
}

/// What the log shows, the likely cause, and the remedy.
pub(crate) fn refutation(found: Contradiction, accounting: &Accounting) -> String {
    let stand_for = |rows: &str, share: f64| {
        format!(
            "by them, the rows {rows} stand for at least {:.1}% of it",
            100.0 * share
        )
    };
    let evidence = match found {
        Contradiction::Action { action, share } => {
            let label = quote(&accounting.names.actions[action as usize]);
            stand_for(&format!("of {label}"), share)
        }
        Contradiction::Likeliest { share } => stand_for("with one above 0.5", share),
        Contradiction::Range {
            range: [least, most],
        } => format!(
            "an action given a chance of {least:.2} to {most:.2} was taken more often than that says"
        ),
    };
    format!(
        "The log contradicts the propensities: {evidence}. Most likely the column is one action's \
         chance on every row, such as a propensity score, or else rows were dropped or weighted by \
         action. --propensity must be the chance of the action taken: with two actions, 1 − score \
         on the untreated rows."
    )
}
