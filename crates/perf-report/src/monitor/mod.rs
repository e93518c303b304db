//! The report of `performative monitor`.

use perf_audit::monitor::{CellEvidence, Direction, Findings};

use crate::chart::{Axis, Plot, Series};
use crate::format::{compact, fixed, percent, plural, shortened, significant, thousands};
use crate::keywords::verbatim;
use crate::{Document, Table, Tone, accounting};

const QUESTION: &str = "Has the forecast gone wrong?";

/// The longest label that is shown in full.
const LABEL_WIDTH: usize = 30;

/// The tone of the verdict, which is also what `--gate` goes by.
pub fn tone(findings: &Findings) -> Tone {
    if findings.alarm {
        Tone::Fail
    } else if findings.total.used == 0 || has_only_unusable_rows(findings) {
        Tone::Unsure
    } else {
        Tone::Pass
    }
}

/// A model that has stopped forecasting raises no alarm, and must not pass on its earlier rows.
fn has_only_unusable_rows(findings: &Findings) -> bool {
    findings.rows.read > 0 && findings.rows.used == 0
}

/// The monitor's findings as a report.
pub fn document(findings: &Findings) -> Document {
    let total = &findings.total;
    let mut report = Document::new(
        findings
            .state
            .as_ref()
            .map_or("Monitor".to_owned(), |state| format!("Monitor {state}")),
    );
    report.subtitle(format!(
        "{} from {}, with {} where {} were forecast",
        plural(total.used, "row"),
        plural(total.files as u64, "file"),
        plural(total.events, "event"),
        fixed(total.expected, 1),
    ));
    let (answer, detail) = verdict(findings);
    report.verdict(tone(findings), QUESTION, answer, detail);
    if total.used > 0 {
        report.figure(
            &history(findings),
            "The evidence against the forecast as rows arrived",
        );
    }
    // Short of an alarm, the leading cells are mostly noise, so the terminal spares them.
    if findings.alarm {
        add_cells(&mut report, findings);
    } else {
        report.page_only(|page| add_cells(page, findings));
    }
    add_rows(&mut report, findings);
    report
        .section("What this rests on")
        .list(assumptions(findings));
    report
}

fn verdict(findings: &Findings) -> (&'static str, String) {
    let (now, threshold) = (evidence(findings.e_value), compact(findings.threshold, 4));
    let Some(raised) = &findings.raised else {
        if has_only_unusable_rows(findings) {
            return ("Nothing to go on", why_unusable(findings));
        }
        if findings.total.used == 0 {
            return ("Nothing to go on", "No row has been used yet.".to_owned());
        }
        let detail = format!(
            "The evidence against it (the e-value) is {now}, and the alarm goes off at {threshold}. \
             That does not show the forecast to be right: audit bounds its error."
        );
        return ("No alarm", detail);
    };
    let place = raised
        .place
        .as_ref()
        .map_or(String::new(), |place| format!(" ({})", verbatim(place)));
    let detail = format!(
        "The alarm went off after {}{place}, with the forecast {} for {}. \
         The evidence (the e-value) passed {threshold} then, and is now {now}. \
         A correct forecast raises it at most {}% of the time, however long it is watched.",
        plural(raised.row, "row"),
        direction(&raised.cell),
        describe(&raised.cell, &findings.by),
        compact(100.0 * findings.alpha, 3),
    );
    ("Yes: alarm", detail)
}

fn why_unusable(findings: &Findings) -> String {
    let reasons: Vec<String> = (findings.rows.left_out.iter())
        .map(|left_out| {
            let rows = plural(left_out.rows, "row");
            format!("{rows} with {}", left_out.reason.describe())
        })
        .collect();
    format!(
        "This run could use none of its rows, so it says nothing of the forecast now. It read {}.",
        reasons.join(" and ")
    )
}

fn history(findings: &Findings) -> Plot {
    let mut points = vec![(0.0, 1.0), (findings.total.used as f64, findings.e_value)];
    points.extend(
        findings
            .history
            .iter()
            .map(|point| (point.rows as f64, point.e_value)),
    );
    let alarm = findings
        .raised
        .as_ref()
        .map(|raised| (raised.row as f64, raised.e_value));
    points.extend(alarm);
    points.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut plot = Plot::new(
        Axis::new("Rows").whole(),
        Axis::new("E-value").log().including(findings.threshold),
    );
    plot.add(Series::horizontal(findings.threshold).label("Threshold"));
    plot.add(Series::line(points).label("E-value"));
    if alarm.is_some() {
        plot.add(Series::points(alarm).colour(Tone::Fail).label("Alarm"));
    }
    plot
}

fn add_cells(report: &mut Document, findings: &Findings) {
    if findings.cells.is_empty() {
        return;
    }
    let mut table = (Table::new().left("Cell").left("Forecast is").right("Rows"))
        .right("Forecast")
        .right("Observed")
        .right("Evidence")
        .terminal_rows(5);
    for cell in &findings.cells {
        table.row([
            describe(cell, &findings.by),
            direction(cell).to_owned(),
            thousands(cell.rows),
            percent(cell.expected / cell.rows as f64),
            percent(cell.events as f64 / cell.rows as f64),
            evidence(cell.gain),
        ]);
    }
    report.section("Where the evidence is now").table(table);
    report.note(
        "Cells overlap. The rates cover all of a cell's rows, so they understate a recent change.",
    );
}

fn add_rows(report: &mut Document, findings: &Findings) {
    let rows = &findings.rows;
    report.section("Rows");
    report.paragraph(format!(
        "This run read {} and used {}.",
        plural(rows.read, "row"),
        thousands(rows.used)
    ));
    let mut notes = accounting::left_out(rows);
    if let earlier @ 1.. = findings
        .total
        .left_out
        .saturating_sub(rows.read - rows.used)
    {
        notes.push(format!("Earlier runs left out {}.", plural(earlier, "row")));
    }
    if findings.state.is_none() {
        notes.push("Nothing was saved. To go on with the next file, use --state.".to_owned());
    }
    report.list(notes);
}

fn assumptions(findings: &Findings) -> Vec<&'static str> {
    let mut assumptions = vec![if findings.counts {
        "Each file of counts holds all the rows of its period. Counts have no order, so a late change shows more slowly than in single rows."
    } else {
        "The rows are in the order of their decisions, not sorted or selected by outcome."
    }];
    assumptions.push("Each row is fed once. Only a long run of repeated rows is recognised.");
    assumptions.push("Rows do not come in clusters whose outcomes move together.");
    if findings.total.left_out > 0 {
        assumptions.push("Whether a row was left out does not depend on its outcome.");
    }
    assumptions
}

/// An e-value, whose order of size is what matters once it is large.
fn evidence(value: f64) -> String {
    if value < 1e6 {
        significant(value, 3)
    } else {
        format!("{value:.1e}")
    }
}

fn direction(cell: &CellEvidence) -> &'static str {
    match cell.direction {
        Direction::TooLow => "too low",
        Direction::TooHigh => "too high",
    }
}

fn describe(cell: &CellEvidence, by: &[String]) -> String {
    let label = |label: &str| {
        if label.is_empty() {
            "blank".to_owned()
        } else {
            shortened(label, LABEL_WIDTH)
        }
    };
    let action = cell
        .action
        .iter()
        .map(|action| format!("action {}", label(action)));
    let group = by
        .iter()
        .zip(cell.group.iter().flatten())
        .map(|(column, value)| format!("{column} {}", label(value)));
    let forecasts = cell
        .forecasts
        .map(|(low, high)| format!("forecasts {} to {}", percent(low), percent(high)));
    let parts: Vec<String> = action.chain(group).chain(forecasts).collect();
    if parts.is_empty() {
        "all rows".to_owned()
    } else {
        verbatim(parts.join(", "))
    }
}
