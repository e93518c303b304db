//! The report of `performative check`.

mod drawing;
mod layout;

use perf_audit::check::{Findings, GraphSize, Picture, PictureNode, Scope};

use crate::format::{compact, file_name, in_words, plural, thousands};
use crate::keywords::verbatim;
use crate::{Document, Table, Tone};

/// How many names a sentence or a table cell lists.
const MAX_NAMES: usize = 12;

/// The report on a forecast in a causal graph. Its page also draws the graph.
pub fn document(findings: &Findings) -> Document {
    let name = findings
        .source
        .as_deref()
        .map_or("a causal graph", file_name);
    let mut report = Document::new(format!("Check of {name}"));
    report.subtitle(size(&findings.graph));
    verdict(&mut report, findings);
    remedy(&mut report, findings);
    report
        .section("Warnings")
        .list(findings.warnings.iter().map(verbatim));
    report.page_only(|page| figure(page, findings));
    separators(&mut report, findings);
    report
        .section("What this rests on")
        .paragraph(verbatim(scope(&findings.scope)));
    report
}

/// Whether the forecast is well-posed, which `--gate` turns into an exit code.
pub fn tone(findings: &Findings) -> Tone {
    match findings.well_posed {
        true => Tone::Pass,
        false => Tone::Fail,
    }
}

fn size(graph: &GraphSize) -> String {
    let count = |count: usize, noun| plural(count as u64, noun);
    let mut text = count(graph.nodes, "node");
    if graph.hidden_nodes > 0 {
        text += &format!(" ({} hidden)", thousands(graph.hidden_nodes as u64));
    }
    text += &format!(", {}", count(graph.directed_edges, "directed edge"));
    if graph.bidirected_edges > 0 {
        text += &format!(", {}", count(graph.bidirected_edges, "bidirected edge"));
    }
    text
}

fn all_of(names: &[String]) -> String {
    in_words(names, "and", MAX_NAMES)
}

fn verdict(report: &mut Document, findings: &Findings) {
    let Findings {
        forecast,
        outcome,
        given,
        ..
    } = findings;
    let mut target = all_of(outcome);
    if !given.is_empty() {
        target += &format!(" given {}", all_of(given));
    }
    let forecast = verbatim(forecast);
    let question = "Is a correct forecast sure to exist?";
    match findings.reason.as_ref().map(verbatim) {
        None => {
            let why =
                format!("How {forecast} is computed cannot change the distribution of {target}.");
            report.verdict(Tone::Pass, question, "Yes, it is well-posed", why)
        }
        Some(reason) => {
            let why = format!("{forecast} can move its own target, {target}: {reason}.");
            report.verdict(Tone::Fail, question, "No, it is ill-posed", why)
        }
    };
}

fn remedy(report: &mut Document, findings: &Findings) {
    let question = "What would make it well-posed?";
    if let Some(remedy) = &findings.remedy {
        let (add, drop) = (briefly(&remedy.add), briefly(&remedy.drop));
        let answer = match (remedy.add.is_empty(), remedy.drop.is_empty()) {
            (true, _) => format!("Stop conditioning on {drop}"),
            (false, true) if findings.given.is_empty() => format!("Condition on {add}"),
            (false, true) => format!("Also condition on {add}"),
            (false, false) => format!("Condition on {add}, and not on {drop}"),
        };
        let given = match &remedy.given[..] {
            [] => "nothing".into(),
            given => all_of(given),
        };
        let mut detail = format!(
            "Given {given}, {} cannot move its target.",
            verbatim(&findings.forecast)
        );
        if remedy.cost != remedy.add.len() as f64 {
            detail += &format!(" The change costs {}.", compact(remedy.cost, 6));
        }
        if !remedy.is_cheapest {
            detail += " The search stopped early, so a cheaper change may exist.";
        }
        report.verdict(Tone::Neutral, question, answer, detail);
    } else if let (Some(obstacle), false) = (&findings.obstacle, findings.well_posed) {
        let (answer, advice) = match &findings.measure[..] {
            [] => (
                "Conditioning alone cannot".into(),
                "If that path skips a step or a common cause that you could measure, draw it in."
                    .into(),
            ),
            hidden => (
                format!("Measure {}", briefly(hidden)),
                format!(
                    "Some set would do if {} could be given too.",
                    all_of(hidden)
                ),
            ),
        };
        let detail = format!(
            "No set of observed nodes{} will do: even given all that could help, {} is open. {advice}",
            constraints(findings),
            verbatim(obstacle),
        );
        report.verdict(Tone::Unsure, question, answer, detail);
    }
}

/// Names for a headline, or their number if they would not fit in one.
fn briefly(names: &[String]) -> String {
    match names.len() {
        0..=3 => all_of(names),
        count => plural(count as u64, "node"),
    }
}

/// Words to put after "set", such as " with Age and without Sex".
fn constraints(findings: &Findings) -> String {
    let parts = [("with", &findings.require), ("without", &findings.exclude)];
    let parts = parts.iter().filter(|(_, names)| !names.is_empty());
    let parts: Vec<String> = parts
        .map(|(word, names)| format!(" {word} {}", all_of(names)))
        .collect();
    parts.join(" and")
}

fn figure(page: &mut Document, findings: &Findings) {
    page.section("The graph");
    let Some(picture) = &findings.picture else {
        page.note("The graph is too large to draw, and so is the part that this report names.");
        return;
    };
    page.figure(picture, caption(picture, findings));
}

fn caption(picture: &Picture, findings: &Findings) -> String {
    let has = |test: fn(&PictureNode) -> bool| picture.nodes.iter().any(test);
    let sentences = [
        (!findings.well_posed, "The thick red path is open."),
        (
            findings.well_posed,
            "No open path lets the forecast move its target.",
        ),
        (
            has(|node| node.separates),
            "The green nodes are a separator: given them, the forecast is well-posed.",
        ),
        (has(|node| node.hidden), "A dashed node is hidden."),
        (
            picture.edges.iter().any(|edge| edge.bidirected),
            "A dashed, two-headed arrow is a hidden common cause.",
        ),
        (
            picture.nodes.len() < findings.graph.nodes,
            "The graph is large, so only the nodes named above are drawn.",
        ),
    ];
    let sentences: Vec<&str> = sentences
        .into_iter()
        .filter_map(|(applies, text)| applies.then_some(text))
        .collect();
    sentences.join(" ")
}

fn separators(report: &mut Document, findings: &Findings) {
    let sets = &findings.separators;
    report.section(format!(
        "Minimal sets to condition on{}",
        constraints(findings)
    ));
    if sets.first().is_some_and(Vec::is_empty) {
        report.paragraph("Nothing need be given.");
        return;
    }
    let mut table = Table::new().left("Nodes").right("Size").terminal_rows(10);
    for set in sets {
        table.row([all_of(set), thousands(set.len() as u64)]);
    }
    report.table(table);
    match findings.separator_count {
        Some(0) if findings.well_posed => report.paragraph("There is none."),
        Some(count) if count == sets.len() => report,
        Some(count) => report.note(format!(
            "These are the {} smallest of {}.",
            sets.len(),
            thousands(count as u64)
        )),
        None if findings.first_is_smallest => report.note(
            "The search stopped before it had seen every set. None is smaller than the first, \
             and the rest are the smallest that it saw.",
        ),
        None => report.note("The search stopped early, so a smaller set may exist."),
    };
}

fn scope(scope: &Scope) -> String {
    const THEOREM: &str = "Theorem 1 of Boeken, Zoeter and Mooij (2025)";
    let basis = match scope {
        Scope::Published => format!("{THEOREM}."),
        Scope::ForecastHasInputs => format!(
            "{THEOREM}. The forecast has inputs, so the theorem is applied to the rule that \
             computes it, as in their appendix E."
        ),
        Scope::OutcomeCausesGiven { outcome, given } => format!(
            "This graph lies outside {THEOREM}, because the outcome {outcome} causes {given}, \
             which is given. The verdict rests on our extension of it."
        ),
    };
    basis + " The graph is taken as true: a missing edge says that there is no such effect."
}
