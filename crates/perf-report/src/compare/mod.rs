//! The report of a comparison: which forecaster is the more accurate, and which decides better.

mod words;

use perf_audit::compare::{Findings, Measure};

use crate::audit::{self, Units};
use crate::chart::{Axis, Colour, Rows};
use crate::decisions::{add_baseline, add_interval, signed_with_bounds};
use crate::format::{plural, significant};
use crate::{Document, Table};
use words::Words;

/// The whole report. The terminal gets one screen of it.
pub fn document(findings: &Findings) -> Document {
    let words = Words::new(findings);
    let [first, second] = &words.names;
    let mut report = Document::new(format!("{first} against {second}"));
    let rows: Vec<String> = (findings.logs.iter())
        .map(|log| plural(log.rows.used, "row"))
        .collect();
    let design = if findings.paired {
        "One log"
    } else {
        "Separate logs"
    };
    report.subtitle(format!("{design} of {}", rows.join(" and ")));

    let (tone, answer, detail) = words.decisions();
    report.verdict(tone, "Which leads to better decisions?", answer, detail);
    let (tone, answer, detail) = words.accuracy();
    report.verdict(
        tone,
        "Which is more accurate for the actions taken?",
        answer,
        detail,
    );

    if findings.loss.difference.is_some() {
        report
            .section("Side by side")
            .table(table(findings, &words));
        add_figures(&mut report, findings, &words);
    }
    report.section("Why the measures disagree");
    report.list(
        findings
            .disagreements
            .iter()
            .map(|&pair| words.explain(pair)),
    );
    report.section("Limits").list(words.limits());
    report
}

fn table(findings: &Findings, words: &Words) -> Table {
    let units = Units(findings.kind);
    let [first, second] = &words.names;
    let difference = match findings.approximate {
        true => "Difference (approximate 95%)",
        false => "Difference (95%)",
    };
    let mut table = (Table::new().left("").right(first).right(second)).right(difference);
    let mut add = |label: &str, measure: &Measure, has_difference: bool| {
        let [first, second] = measure.values.map(|value| significant(value, 3));
        let difference = measure.difference.as_ref().filter(|_| has_difference);
        table.row([
            label.into(),
            first,
            second,
            difference.map(signed_with_bounds).unwrap_or_default(),
        ]);
    };
    if let Some(utility) = &findings.utility {
        add("Utility", utility, true);
    }
    add(units.loss_heading(), &findings.loss, true);
    // On one log the paired loss is the difference of divergences, and sees more than the cells do.
    add("Divergence", &findings.divergence, !findings.paired);
    if let Some(sharpness) = findings.sharpness.filter(|found| found.favours.is_some()) {
        let [first, second] = sharpness.values.map(|value| significant(value, 3));
        table.row(["Sharpness".into(), first, second]);
    }
    let [a, b] = &findings.forecasters;
    let [error_a, error_b] = [a, b].map(|own| units.error_with_bounds(&own.divergence));
    table.row([units.error_heading().into(), error_a, error_b]);
    let [(word_a, tone_a), (word_b, tone_b)] = [a, b].map(|own| audit::verdict(own.verdict));
    let audit = match words.unshared_rows() {
        0 => "Own audit",
        _ => "Audit of shared rows",
    };
    table
        .row([audit, word_a, word_b])
        .tone(1, tone_a)
        .tone(2, tone_b);
    table
}

fn add_figures(report: &mut Document, findings: &Findings, words: &Words) {
    let rows = (words.names.iter().zip(&findings.forecasters))
        .map(|(name, own)| (name, own.classical.loss, own.divergence.estimate));
    let losses = audit::losses(Units(findings.kind), rows);
    let caption = "Each loss, split into the forecast's error and the outcomes' difficulty";
    report.figure(&losses, caption);

    if findings.utility.is_none() {
        return;
    }
    let mut utilities = Rows::new(Axis::new("Utility of a row"));
    let logged = (findings.logs.iter()).filter_map(|log| log.decisions.utility.as_ref());
    if let Some(standing) = &findings.following {
        for baseline in logged.filter_map(|utility| utility.baseline) {
            add_baseline(&mut utilities, &baseline);
        }
        let worths = standing.rules.iter().filter_map(|rule| rule.worth);
        for (name, worth) in words.names.iter().zip(worths) {
            add_interval(
                &mut utilities,
                &format!("Follow {name}"),
                &worth.value,
                Colour::series(0),
            );
        }
    } else {
        for (name, utility) in words.names.iter().zip(logged) {
            add_interval(&mut utilities, name, &utility.realised, Colour::series(0));
        }
    }
    report.figure(
        &utilities,
        "The utility of each one's decisions, with 95% intervals",
    );
}
