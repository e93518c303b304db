//! The rows that a command left out, in words.

use perf_audit::log::Accounting;

use crate::format::plural;

/// One sentence for each reason.
pub fn left_out(rows: &Accounting) -> Vec<String> {
    let sentences = rows.left_out.iter().map(|left_out| {
        let first = left_out
            .examples
            .first()
            .map_or(String::new(), |place| format!(", first at {place}"));
        format!(
            "Left out: {} with {}{first}.",
            plural(left_out.rows, "row"),
            left_out.reason.describe()
        )
    });
    sentences.collect()
}
