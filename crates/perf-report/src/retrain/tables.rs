//! The tables of a loop, with a column for as many actions as there is room for.

use std::collections::HashSet;

use perf_audit::retrain::{Findings, Loop};
use textwrap::core::display_width;

use super::{loops, mean, names, tail};
use crate::format::{percent, shortened, significant, thousands, visible};
use crate::{Document, Table};

/// The columns of a terminal, less what the figures of a round take at most.
const TERMINAL_ROOM: usize = 46;
/// When headings do not all fit, they are cut to this length, if that keeps them distinct.
const SHORT_HEADING: usize = 18;
/// A page is wider, and can wrap a heading.
const PAGE_ROOM: usize = 200;

/// The means of each loop, once it is under way.
pub(super) fn averages(report: &mut Document, findings: &Findings) {
    let headings = findings.actions.iter().map(|name| format!("Share {name}"));
    let columns = headings.zip(popularity(findings)).collect();
    with_columns(report, columns, "shares", |shown| {
        let table = figure_columns(Table::new().left("Forecast"), findings);
        let mut table = (shown.iter()).fold(table, |table, (_, heading)| table.right(heading));
        for (name, run) in loops(findings) {
            let tail = tail(findings, run);
            let figures = [
                mean(tail, |round| round.record.divergence),
                mean(tail, |round| Some(round.record.loss)),
                mean(tail, |round| round.record.utility),
            ];
            let shares = (shown.iter())
                .filter_map(|&(action, _)| mean(tail, |round| Some(round.record.shares[action])));
            let cells = [name.to_owned()].into_iter().chain(figure_cells(figures));
            table.row(cells.chain(shares.map(percent)));
        }
        table
    });
}

/// A row for each round of one loop.
pub(super) fn rounds(report: &mut Document, findings: &Findings, run: &Loop, marginal: bool) {
    let (names, popularity) = (names(findings, marginal), popularity(findings));
    let classes = findings.forecast_names.len() / findings.actions.len();
    let column = |(index, name): (usize, &String)| match names.len() {
        1 => ("Forecast".into(), 1.0),
        _ => (format!("For {name}"), popularity[index / classes]),
    };
    let columns = names.iter().enumerate().map(column).collect();
    with_columns(report, columns, "forecasts", |shown| {
        let table = Table::new().right("Round").terminal_rows(4);
        let table = (shown.iter()).fold(table, |table, (_, heading)| table.right(heading));
        let mut table = figure_columns(table, findings);
        if findings.sampled {
            table = table.right("Rows");
        }
        for (number, round) in run.rounds.iter().enumerate() {
            let record = &round.record;
            let forecasts = (shown.iter()).map(|&(index, _)| percent(round.forecasts[index]));
            let figures = [record.divergence, Some(record.loss), record.utility];
            let rows = findings.sampled.then(|| thousands(record.rows as u64));
            let cells = [number.to_string()].into_iter().chain(forecasts);
            table.row(cells.chain(figure_cells(figures)).chain(rows));
        }
        table
    });
}

/// How much each action is taken once the two loops are under way.
fn popularity(findings: &Findings) -> Vec<f64> {
    let share = |run, action: usize| {
        mean(tail(findings, run), |round| {
            Some(round.record.shares[action])
        })
    };
    let in_both = |action| {
        loops(findings)
            .into_iter()
            .filter_map(|(_, run)| share(run, action))
            .sum()
    };
    (0..findings.actions.len()).map(in_both).collect()
}

/// Adds a table with the most popular of these headings that fit, and says if that is not all.
fn with_columns(
    report: &mut Document,
    columns: Vec<(String, f64)>,
    what: &str,
    table: impl Fn(&[(usize, String)]) -> Table,
) {
    let mut ranked: Vec<usize> = (0..columns.len()).collect();
    ranked.sort_by(|&a, &b| columns[b].1.total_cmp(&columns[a].1));
    let add = |report: &mut Document, room: usize| {
        let cut = |most| {
            let headings = columns.iter().map(|(heading, _)| visible(heading));
            Vec::from_iter(headings.map(|heading| shortened(&heading, most)))
        };
        let width = |heading: &String| 2 + display_width(heading).max("100.0%".len());
        let (long, short) = (cut(room - 2), cut(SHORT_HEADING));
        let is_crowded = long.iter().map(width).sum::<usize>() > room;
        let is_distinct = short.iter().collect::<HashSet<_>>().len() == short.len();
        let headings = if is_crowded && is_distinct {
            short
        } else {
            long
        };
        let (mut shown, mut used) = (Vec::new(), 0);
        for &index in &ranked {
            used += width(&headings[index]);
            if used > room && !shown.is_empty() {
                break;
            }
            shown.push((index, headings[index].clone()));
        }
        shown.sort();
        report.table(table(&shown));
        if shown.len() < columns.len() {
            report.note(format!(
                "This shows {} of {} {what}, those of the actions most taken. --json has them all.",
                shown.len(),
                thousands(columns.len() as u64),
            ));
        }
    };
    report.terminal_only(|report| add(report, TERMINAL_ROOM));
    report.page_only(|report| add(report, PAGE_ROOM));
}

fn figure_columns(table: Table, findings: &Findings) -> Table {
    let table = table.right("Divergence").right("Brier loss");
    match findings.utility {
        Some(_) => table.right("Utility"),
        None => table,
    }
}

fn figure_cells(figures: [Option<f64>; 3]) -> impl Iterator<Item = String> {
    // What is left of an exact 0 after rounding is not worth its digits.
    let cell = |value: f64| match value.abs() < 1e-15 {
        true => "0".into(),
        false => significant(value, 3),
    };
    figures.into_iter().flatten().map(cell)
}
