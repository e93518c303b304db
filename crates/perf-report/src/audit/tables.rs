//! The tables of an audit.

use perf_audit::audit::{
    ActionFindings, CoordinateFindings, Findings, GroupFindings, Part, RungKind, Status,
};

use super::{Units, answers};
use crate::format::{p_value, shortened, significant, thousands};
use crate::{Table, Tone};

const TERMINAL_ACTIONS: usize = 6;
const TERMINAL_GROUPS: usize = 3;
const PAGE_ACTIONS: usize = 200;
const PAGE_GROUPS: usize = 12;
const LABEL_WIDTH: usize = 28;

pub fn actions(findings: &Findings) -> Table {
    let any_missing = findings
        .actions
        .iter()
        .any(|action| action.missing_outcomes > 0);
    let mut table = part_table("Action", findings)
        .terminal_rows(TERMINAL_ACTIONS)
        .page_rows(PAGE_ACTIONS);
    if any_missing {
        table = table.right("No outcome");
    }
    for action in in_reading_order(findings) {
        let missing = any_missing.then(|| thousands(action.missing_outcomes));
        add_part(&mut table, findings, &action.action, &action.part, missing);
    }
    table
}

/// By label while all of them fit on the screen, and else the most significant first.
pub fn in_reading_order(findings: &Findings) -> Vec<&ActionFindings> {
    let mut actions: Vec<&ActionFindings> = findings.actions.iter().collect();
    if actions.len() <= TERMINAL_ACTIONS {
        actions.sort_by_key(|action| &action.action);
    }
    actions
}

pub fn groups(findings: &Findings) -> Table {
    let mut table = part_table(&shortened(&findings.by.join(", "), LABEL_WIDTH), findings)
        .terminal_rows(TERMINAL_GROUPS)
        .page_rows(PAGE_GROUPS);
    for group in &findings.groups {
        add_part(&mut table, findings, &group_name(group), &group.part, None);
    }
    table
}

pub fn group_name(group: &GroupFindings) -> String {
    let labels: Vec<&str> = (group.group.iter())
        .map(|label| if label.is_empty() { "(blank)" } else { label })
        .collect();
    labels.join(", ")
}

pub fn is_significant(part: &Part) -> bool {
    part.adjusted_p_value < 0.05
}

fn part_table(heading: &str, findings: &Findings) -> Table {
    let table = Table::new().left(heading).right("Rows");
    let table = if findings.classes.is_empty() {
        table
    } else {
        table.left("Worst class")
    };
    (table.right("Forecast").right("Observed"))
        .right(Units(findings.kind).error_heading())
        .right("Adjusted p")
}

fn add_part(
    table: &mut Table,
    findings: &Findings,
    label: &str,
    part: &Part,
    last: Option<String>,
) {
    let units = Units(findings.kind);
    let gap = |&class: &usize| (part.levels[class].forecast - part.levels[class].observed).abs();
    let Some(class) = (0..part.levels.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))) else {
        return;
    };
    let mut cells = vec![shortened(label, LABEL_WIDTH), thousands(part.rows)];
    cells.extend(
        findings
            .classes
            .get(class)
            .map(|class| shortened(class, LABEL_WIDTH)),
    );
    cells.extend(
        [part.levels[class].forecast, part.levels[class].observed].map(|level| units.level(level)),
    );
    cells.push(units.error_with_bounds(&part.divergence));
    let p_column = cells.len();
    cells.push(p_value(part.adjusted_p_value));
    table.row(cells.into_iter().chain(last));
    if is_significant(part) {
        table.tone(p_column, Tone::Fail);
    }
}

pub fn coordinates(findings: &Findings) -> Table {
    let units = Units(findings.kind);
    let mut table = (Table::new()
        .left("Outcome")
        .right("Forecast")
        .right("Observed"))
    .right("Error")
    .right("Tolerance")
    .left("Verdict")
    .terminal_rows(TERMINAL_ACTIONS)
    .page_rows(PAGE_ACTIONS);
    for CoordinateFindings {
        outcome,
        coordinate,
    } in &findings.coordinates
    {
        let (verdict, tone) = super::verdict(coordinate.verdict);
        table.row([
            shortened(outcome, LABEL_WIDTH),
            units.level(coordinate.level.forecast),
            units.level(coordinate.level.observed),
            units.error_with_bounds(&coordinate.divergence),
            units.tolerance(coordinate.tolerance),
            verdict.into(),
        ]);
        table.tone(5, tone);
    }
    table
}

pub fn ladder(findings: &Findings) -> Table {
    let units = Units(findings.kind);
    let mut table = (Table::new().left("Cells by").right("Cells"))
        .right("Divergence")
        .right(units.error_heading())
        .right("Test");
    for rung in &findings.ladder {
        table.row([
            rung_name(rung.by).to_owned(),
            thousands(rung.cells as u64),
            significant(rung.divergence.estimate, 2),
            units.error_with_bounds(&rung.divergence),
            p_value(rung.divergence.p_value),
        ]);
    }
    table
}

pub fn rung_name(by: RungKind) -> &'static str {
    match by {
        RungKind::Action => "action",
        RungKind::ActionBin => "action × bin",
        RungKind::ActionBinGroup => "action × bin × group",
    }
}

pub fn assumptions(findings: &Findings) -> Table {
    let mut table = Table::new().left("Status").sentences("Assumption");
    for assumption in &findings.assumptions {
        let name = answers::topic_name(assumption.topic);
        table.row([
            answers::status_name(assumption.status),
            &format!("{name}. {}", answers::summary(assumption)),
        ]);
        let tone = match assumption.status {
            Status::Checked => Tone::Pass,
            Status::Failed => Tone::Fail,
            Status::NotCheckable => Tone::Neutral,
        };
        table.tone(0, tone);
    }
    table
}
