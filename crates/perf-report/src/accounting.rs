//! The rows that a command left out, in words.

use perf_audit::log::Accounting;

use crate::format::{in_words, plural};
use crate::keywords::verbatim;

/// One sentence for each reason, and then for what else a reader may not have meant.
pub fn left_out(rows: &Accounting) -> Vec<String> {
    let sentences = rows.left_out.iter().map(|left_out| {
        let first = left_out.examples.first().map_or(String::new(), |place| {
            format!(", first at {}", verbatim(place))
        });
        format!(
            "Left out: {} with {}{first}.",
            plural(left_out.rows, "row"),
            left_out.reason.describe()
        )
    });
    let mut notes: Vec<String> = sentences.collect();
    if rows.repeated_headers > 0 {
        let headers = plural(rows.repeated_headers, "repeated header");
        notes.push(format!("Skipped: {headers}."));
    }
    if !rows.non_events.is_empty() {
        let values = in_words(&rows.non_events, "and", 8);
        notes.push(format!("Counted as no event: {values}."));
    }
    if !rows.absent_events.is_empty() {
        let values = in_words(&rows.absent_events, "or", 5);
        notes.push(format!(
            "No row that was read has the event value {values}."
        ));
    }
    notes
}
