//! The report of an audit: three answers, and then the evidence for them.

mod answers;
mod plots;
mod tables;
mod units;

use perf_audit::audit::{Findings, Status, Verdict};

pub(crate) use plots::losses;
pub(crate) use units::Units;

use crate::format::{file_name, in_words, percent, plural, significant, thousands};
use crate::{Document, Tone, decisions};

/// The whole report. The terminal gets one screen of it.
pub fn document(findings: &Findings) -> Document {
    let units = Units(findings.kind);
    let sources = in_words(
        findings.sources.iter().map(|path| file_name(path)),
        "and",
        2,
    );
    let mut report = Document::new(if findings.sources.is_empty() {
        "Audit".into()
    } else {
        format!("Audit of {sources}")
    });
    report.subtitle(subtitle(findings));

    let (answer, detail) = answers::is_it_right(findings);
    report.verdict(
        tone(findings),
        "Is the forecast right for the actions taken?",
        answer,
        detail,
    );
    let (tone, answer, detail) = decisions::headline(&findings.decisions);
    report.verdict(tone, "Were the decisions good?", answer, detail);
    let (tone, answer, detail) = answers::what_is_unknown(findings);
    report.verdict(tone, "What can this log not tell?", answer, detail);

    if findings.rows.used > 0 {
        report.section("By action").table(tables::actions(findings));
        report.paragraph(loss(findings));
        report.page_only(|page| {
            page.figure(
                &plots::calibration(findings),
                plots::calibration_caption(findings),
            );
            let caption = format!(
                "Each action's {}, split into the forecast's error and the outcome's difficulty",
                units.loss()
            );
            page.figure(&plots::error_and_difficulty(findings), caption);
        });
    }
    add_coordinates(&mut report, findings);
    decisions::section(&mut report, &findings.decisions);
    add_groups(&mut report, findings);
    add_ladder(&mut report, findings);

    report.page_only(|page| {
        page.section("Assumptions")
            .table(tables::assumptions(findings));
    });
    report.section("Rows");
    report.list(row_notes(findings));
    report.terminal_only(|terminal| {
        terminal.section("Assumptions").list(
            [Status::Checked, Status::Failed, Status::NotCheckable]
                .into_iter()
                .filter_map(|status| {
                    let topics = findings
                        .assumptions
                        .iter()
                        .filter(|assumption| assumption.status == status);
                    let names: Vec<&str> = topics
                        .map(|assumption| answers::topic_name(assumption.topic))
                        .collect();
                    (!names.is_empty()).then(|| {
                        format!(
                            "{}: {}.",
                            answers::status_name(status),
                            names.join(", ").to_lowercase()
                        )
                    })
                }),
        );
    });
    report
}

/// The verdict on the forecast, which `--gate` turns into an exit code.
pub fn tone(findings: &Findings) -> Tone {
    verdict(findings.verdict).1
}

/// A verdict in a word, with its tone.
pub(crate) fn verdict(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Pass => ("pass", Tone::Pass),
        Verdict::Fail => ("fail", Tone::Fail),
        Verdict::Inconclusive => ("inconclusive", Tone::Unsure),
    }
}

fn subtitle(findings: &Findings) -> String {
    let mut facts = vec![
        format!(
            "{} of {} used",
            thousands(findings.rows.used),
            plural(findings.rows.read, "row")
        ),
        plural(findings.action_count as u64, "action"),
    ];
    if !findings.by.is_empty() {
        facts.push(format!(
            "{} by {}",
            plural(findings.group_count as u64, "group"),
            findings.by.join(" × ")
        ));
    }
    let effective = findings.effective_units.round() as u64;
    if findings.clustered {
        facts.push(plural(effective, "effective cluster"));
    } else if effective != findings.rows.used {
        facts.push(plural(effective, "effective row"));
    }
    facts.join(", ")
}

fn loss(findings: &Findings) -> String {
    let found = findings.divergence;
    let [loss, difficulty] =
        [findings.classical.loss, findings.classical.difficulty].map(|x| significant(x, 4));
    let [error, lower, upper] =
        [found.estimate, found.lower, found.upper].map(|x| significant(x, 2));
    let chance = if found.estimate < 0.0 {
        " Chance can put the estimate of a small error below 0."
    } else {
        ""
    };
    format!(
        "The {} is {loss}: {error} is the forecast's error (the divergence, {lower} to {upper}) and {difficulty} is the outcome's difficulty.{chance}",
        Units(findings.kind).loss()
    )
}

fn add_coordinates(report: &mut Document, findings: &Findings) {
    if findings.coordinates.is_empty() {
        return;
    }
    report
        .section("By outcome")
        .table(tables::coordinates(findings));
    report.paragraph(format!(
        "In the other tables, Forecast and Observed are the sum of these over √{}.",
        findings.coordinates.len()
    ));
}

fn add_groups(report: &mut Document, findings: &Findings) {
    if findings.groups.is_empty() {
        return;
    }
    let wrong = findings
        .groups
        .iter()
        .filter(|group| tables::is_significant(&group.part))
        .count();
    report.section(format!(
        "Worst groups ({} of {} clearly off)",
        thousands(wrong as u64),
        thousands(findings.group_count as u64)
    ));
    report.table(tables::groups(findings));
    report.page_only(|page| {
        page.note("The p-values have Holm's correction over all groups. The intervals have none.");
        page.figure(
            &plots::worst_groups(findings),
            "The forecast's error in the groups with the strongest evidence of one",
        );
    });
}

fn add_ladder(report: &mut Document, findings: &Findings) {
    if findings.ladder.len() < 2 {
        return;
    }
    let units = Units(findings.kind);
    report.terminal_only(|terminal| {
        let rungs = (findings.ladder.iter()).map(|rung| {
            format!(
                "{} by {}",
                units.error(rung.divergence.estimate),
                tables::rung_name(rung.by)
            )
        });
        terminal.paragraph(format!("The error is {}.", in_words(rungs, "and", 3)));
    });
    report.page_only(|page| {
        page.section("Ever finer cells").table(tables::ladder(findings));
        page.note("Errors of opposite sign cancel inside a cell, so finer cells show more. The verdict uses the last row.");
    });
}

fn row_notes(findings: &Findings) -> Vec<String> {
    let rows = &findings.rows;
    let mut notes = crate::accounting::left_out(rows);
    let utility = findings.decisions.utility.as_ref();
    let partial_forecasts = utility.map_or(0, |utility| utility.partial_forecasts);
    let blanks: Vec<_> = decisions::blanks(&findings.decisions, partial_forecasts).collect();
    if rows.left_out.is_empty() {
        let of_what = if blanks.is_empty() {
            ""
        } else {
            " of the verdict on the forecast"
        };
        notes.insert(0, format!("No row was left out{of_what}."));
    }
    notes.extend(blanks);
    if findings.lone_share > 0.0 {
        let unit = if findings.clustered { "cluster" } else { "row" };
        notes.push(format!(
            "{} of the rows are in cells of one {unit}, which can show no error.",
            percent(findings.lone_share)
        ));
    }
    notes
}
