//! The report of `performative analyze`.

mod advice;
mod picture;
mod words;

use perf_audit::analyze::{Answer, Findings, FixedPoints, Method, Property, Response, Stability};

pub use picture::picture;

use crate::format::{in_words, percent, plural};
use crate::keywords::verbatim;
use crate::{Document, Table, Tone};
use words::{branch, forecast, number, optional};

/// The most actions, or sets of optima, that the terminal lists.
const MAX_LISTED: usize = 8;

/// The findings as a document.
pub fn document(findings: &Findings) -> Document {
    let mut document = Document::new(format!("Analysis of {}", findings.title));
    let kind = if findings.marginal {
        "one forecast for"
    } else {
        "a forecast for each of"
    };
    let exploring = match findings.explore {
        0.0 => String::new(),
        share => format!(", exploring {} of the time", percent(share)),
    };
    let actions = plural(findings.actions.len() as u64, "action");
    document.subtitle(format!(
        "The {} policy{exploring}, with {kind} {actions}",
        findings.rule
    ));
    let Some(first) = findings.objectives.first() else {
        return document;
    };

    if let Some(fixed_points) = &findings.fixed_points {
        correct_forecasts(&mut document, fixed_points);
    }
    headline(&mut document, first);
    if findings.marginal {
        document
            .section("Best reports")
            .table(best_reports(findings));
    } else {
        if findings.objectives.len() > 1 {
            every_objective(&mut document, findings);
        } else {
            witnesses(&mut document, first);
        }
        for skipped in &findings.skipped {
            document.note(format!(
                "Left out: {} needs {}.",
                skipped.objective, skipped.needs
            ));
        }
        best_response(&mut document, findings, first);
    }
    if let Some(found) = &findings.advice {
        document.section("Advice").list(advice::lines(found));
    }
    document.page_only(|page| picture::add_all(page, findings));
    document
}

/// Whether the truth is an optimum, which `--gate` turns into an exit code.
pub fn tone(findings: &Findings) -> Tone {
    match findings.proper {
        Some(true) => Tone::Pass,
        Some(false) => Tone::Fail,
        None => Tone::Unsure,
    }
}

fn headline(document: &mut Document, response: &Response) {
    let question = format!(
        "Does {} reward honesty?",
        words::objective(response.objective)
    );
    let Some(honest) = &response.honest else {
        let detail = format!("No report is honest. {}", words::supremum(response));
        document.verdict(Tone::Fail, question, "No", detail.trim_end());
        return;
    };
    let harmful = (response.properties.iter())
        .any(|j| j.property == Property::IncentiveCompatible && j.verdict == Answer::Fails);
    let caveat = if harmful {
        " But an optimum brings less utility than is to be had."
    } else {
        ""
    };
    let (tone, answer, detail) = match response.proper {
        Some(true) => {
            let detail = format!(
                "No report earns more than the truth's {}.{caveat}",
                number(honest.value)
            );
            (Tone::Pass, "Yes", detail)
        }
        None => (
            Tone::Unsure,
            "No exploit found",
            format!("This is a search, not a proof.{caveat}"),
        ),
        Some(false) => {
            let best = &response.best;
            let mut detail = format!(
                "Reporting {} earns {}, and the truth {}.",
                forecast(&best.forecast),
                number(best.value),
                number(honest.value),
            );
            if best.action != honest.action {
                detail += &format!(
                    " It leads to {} in place of {}.",
                    verbatim(&best.action),
                    verbatim(&honest.action)
                );
            }
            if let Some(lost) = response.utility_lost.filter(|&lost| lost != 0.0) {
                let verb = if lost > 0.0 { "falls" } else { "rises" };
                detail += &format!(" Utility {verb} by {}.", number(lost.abs()));
            }
            (Tone::Fail, "No", detail)
        }
    };
    document.verdict(tone, question, answer, detail);
}

fn correct_forecasts(document: &mut Document, found: &FixedPoints) {
    let question = "Can the forecast be correct?";
    if found.points.is_empty() {
        let answer = if found.exact { "No" } else { "None found" };
        let detail =
            "Every forecast brings about another rate. Ask for one forecast for each action.";
        document.verdict(Tone::Fail, question, answer, detail);
        return;
    }
    let points = found
        .points
        .iter()
        .map(|point| match (point.up_to, point.stability) {
            (Some(end), _) => format!("anything from {} to {}", number(point.at), number(end)),
            (None, stability) => {
                let retraining = match stability {
                    Stability::Attracting => "attracts retraining",
                    Stability::OneSided => "attracts retraining from one side",
                    Stability::Neutral => "neither attracts nor repels retraining",
                    Stability::Repelling => "repels retraining",
                };
                format!("{} (which {retraining})", number(point.at))
            }
        });
    let opening = if found.exact {
        "It comes true at"
    } else {
        "A scan finds that it comes true at"
    };
    let detail = format!("{opening} {}.", in_words(points, "and", MAX_LISTED));
    document.verdict(Tone::Pass, question, "Yes", detail);
}

fn best_reports(findings: &Findings) -> Table {
    let mut table = Table::new()
        .left("Score")
        .right("Honest")
        .right("Best")
        .right("At");
    table = table
        .right("Brings about")
        .left("Leads to")
        .left("Proper")
        .left("Method");
    for response in &findings.objectives {
        let limit = if response.attained == Some(false) {
            " (limit)"
        } else {
            ""
        };
        table.row([
            response.objective.to_string(),
            optional(response.honest.as_ref().map(|honest| honest.value)),
            number(response.best_value),
            forecast(&response.best_forecast) + limit,
            optional(response.best.rate),
            response.best.action.clone(),
            response
                .proper
                .map_or("no exploit found", |p| if p { "yes" } else { "no" })
                .into(),
            words::method(response.method).into(),
        ]);
    }
    table
}

fn every_objective(document: &mut Document, findings: &Findings) {
    let judged = &findings.objectives[0].properties;
    let headings = judged
        .iter()
        .map(|judgement| words::property(judgement.property).0);
    let mut properties = headings
        .fold(Table::new().left("Objective"), Table::left)
        .left("Method");
    let mut values = Table::new()
        .left("Objective")
        .right("Honest")
        .right("Best")
        .right("Gain");
    values = values.left("Leads to").right("Utility lost");
    for response in &findings.objectives {
        let answers = response.properties.iter().map(|j| words::answer(j.verdict));
        let cells = answers.clone().map(|(short, _, _)| short);
        let name = response.objective.name();
        properties.row(
            [name]
                .into_iter()
                .chain(cells)
                .chain([words::method(response.method)]),
        );
        for (column, (_, _, tone)) in (1..).zip(answers) {
            properties.tone(column, tone);
        }
        values.row([
            response.delta.map_or(name.into(), |delta| {
                format!("{name}, Δ = {}", number(delta))
            }),
            optional(response.honest.as_ref().map(|honest| honest.value)),
            number(response.best_value),
            optional(response.gain),
            response.best.action.clone(),
            optional(response.utility_lost),
        ]);
    }
    document.section("Every objective").table(properties);
    let mut key =
        "Some optimum (or, if strict, every one) is right about all actions (Proper), those \
        taken (Obs.) or those avoided (Cf.)."
            .to_owned();
    if judged
        .iter()
        .any(|j| j.property == Property::IncentiveCompatible)
    {
        key += " Incentive-compatible (Incent.): every optimum brings the most utility.";
    }
    if findings
        .objectives
        .iter()
        .any(|response| response.method == Method::Search)
    {
        key += " ?: no exploit found, by a search.";
    }
    document.note(key).table(values);
}

fn witnesses(document: &mut Document, response: &Response) {
    let mut table = Table::new().left("Property").left("Holds").left("Witness");
    table = table.right("Earns").left("Leads to");
    for judgement in &response.properties {
        let (_, answer, tone) = words::answer(judgement.verdict);
        let witness = judgement.witness.iter().flat_map(|report| {
            [
                forecast(&report.forecast),
                number(report.value),
                report.action.clone(),
            ]
        });
        let name = words::property(judgement.property).1;
        table.row(
            [name.to_owned(), answer.to_owned()]
                .into_iter()
                .chain(witness),
        );
        table.tone(1, tone);
    }
    document.section(format!("Properties ({})", words::method(response.method)));
    document.table(table);
    if let Some(delta) = response.delta {
        document.note(format!("Δ = {}.", number(delta)));
    }
}

fn best_response(document: &mut Document, findings: &Findings, response: &Response) {
    document.section(format!(
        "Best response to {}",
        words::objective(response.objective)
    ));
    if let Some(honest) = response
        .honest
        .as_ref()
        .filter(|_| response.proper == Some(false))
    {
        let mut table = Table::new().left("Action").right("Truth").right("Report");
        table = table
            .right("Taken if honest")
            .right("Taken")
            .terminal_rows(MAX_LISTED);
        for (index, action) in findings.actions.iter().enumerate() {
            table.row([
                action.clone(),
                branch(&honest.forecast, index),
                branch(&response.best.forecast, index),
                percent(honest.weights[index]),
                percent(response.best.weights[index]),
            ]);
        }
        document.table(table);
    }
    if response.optima.is_empty() {
        document.paragraph(words::supremum(response));
        return;
    }
    let sets = response
        .optima
        .iter()
        .map(|set| words::optima(set, &findings.actions));
    let more = response.optima.len().saturating_sub(MAX_LISTED) as u64;
    let more = (more > 0).then(|| format!("and {} (see --json)", plural(more, "more set")));
    document.paragraph("The optima are exactly these forecasts:");
    document.list(sets.take(MAX_LISTED).chain(more));
}
