//! The report of `performative fit`.

use perf_audit::fit::{Findings, Loss, Model, Predictions, Slopes, Stop};
use perf_audit::log::{Accounting, Kind};

use crate::accounting::left_out;
use crate::chart::{Axis, Colour, Rows};
use crate::format::{compact, file_name, fixed, in_words, percent, plural, significant, thousands};
use crate::keywords::verbatim;
use crate::{Document, Table, Tone};

/// With more actions than this, coefficients run down the page.
const MAX_COLUMNS: usize = 6;
const MAX_WARNINGS: usize = 8;
const ENOUGH: &str = "Are there enough rows for every action?";

/// The report of a fit.
pub fn document(findings: &Findings) -> Document {
    let model = &findings.model;
    let mut report = Document::new(format!("Fit to {}", file_name(&findings.source)));
    report.subtitle(format!("{}; {}", family(model), rows_used(&findings.rows)));
    let (tone, answer) = match findings.stop {
        Stop::Converged => (Tone::Pass, "Yes"),
        Stop::Separated => (Tone::Unsure, "No, the data are separated"),
        Stop::NoSpread => (Tone::Unsure, "No, the outcome has no noise"),
        Stop::Overconfident => (
            Tone::Unsure,
            "No, this loss favours certain forecasts that are sometimes wrong",
        ),
        Stop::OutOfIterations => (Tone::Fail, "No, it ran out of steps"),
        _ => (Tone::Fail, "No, it stalled"),
    };
    report.verdict(tone, "Did the fit converge?", answer, losses(findings));
    if findings.unidentified_actions.is_empty() {
        report.verdict(
            Tone::Pass,
            ENOUGH,
            "Yes",
            format!(
                "A forecast needs {} effective rows.",
                compact(findings.needed_rows, 4)
            ),
        );
    } else {
        let unidentified = model
            .actions
            .iter()
            .zip(&findings.actions)
            .filter(|(action, _)| action.outputs.is_none());
        let unfitted = match unidentified.map(|(_, summary)| summary.rows).sum() {
            0 => String::new(),
            rows => format!(" That leaves {} out of the fit.", plural(rows, "row")),
        };
        let detail = format!(
            "No forecast for {}: an action needs {} effective rows.{unfitted}",
            in_words(&findings.unidentified_actions, "or", 5),
            compact(findings.needed_rows, 4),
        );
        report.verdict(Tone::Unsure, ENOUGH, "No", detail);
    }
    let more = findings.warnings.len().saturating_sub(MAX_WARNINGS);
    report.list(
        findings
            .warnings
            .iter()
            .take(MAX_WARNINGS)
            .cloned()
            .chain((more > 0).then(|| format!("--json lists {more} more."))),
    );

    report.list(left_out(&findings.rows));
    by_action(&mut report, findings);
    coefficients(&mut report, model);
    if let Some(path) = &findings.saved {
        report.paragraph(format!(
            "The model is saved in {}.",
            verbatim(path.display())
        ));
    }
    if let Some(predictions) = &findings.predictions {
        report.section("Forecasts");
        written(&mut report, predictions);
        report.note(match findings.cross_fit {
            Some(_) => "Each row's forecasts come from a model that was not fitted to it.",
            None => "An audit on the training rows flatters a model. With --cross-fit 5, each row is forecast by a model that has not seen it.",
        });
    }
    report
}

/// The report of applying a saved model.
pub fn predictions_document(model: &Model, predictions: &Predictions) -> Document {
    let mut report = Document::new(format!("Forecasts of {}", model.outcome));
    report.subtitle(family(model));
    written(&mut report, predictions);
    report
}

fn family(model: &Model) -> String {
    let family = match model.kind {
        Kind::Binary => "Logistic",
        Kind::Categorical => "Multinomial",
        _ => "Gaussian",
    };
    let slopes = match model.slopes {
        Slopes::Marginal => "ignoring the action",
        Slopes::Shared if !model.features.is_empty() => "by action with shared slopes",
        _ => "for each action",
    };
    let ridge = if model.ridge > 0.0 {
        format!(", ridge {}", compact(model.ridge, 4))
    } else {
        String::new()
    };
    format!("{family} model of {} {slopes}{ridge}", model.outcome)
}

pub(crate) fn rows_used(rows: &Accounting) -> String {
    format!(
        "{} of {} usable",
        thousands(rows.used),
        plural(rows.read, "row")
    )
}

fn losses(findings: &Findings) -> String {
    let name = match findings.model.loss {
        Loss::Log => "log loss",
        Loss::Brier => "Brier loss",
        Loss::Crps => "CRPS",
    };
    let held_out = findings.cross_fit.as_ref().map(|cross_fit| {
        let Some(loss) = cross_fit.loss else {
            return ". No held-out row got a forecast: the other folds never had its level, or too few of its action".into();
        };
        let caveat = if cross_fit.converged {
            ""
        } else {
            ", not all of which converged"
        };
        let (loss, rows) = (
            significant(loss, 5),
            plural(cross_fit.rows, "row"),
        );
        format!(
            ", and {loss} on {rows} held out in {} folds{caveat}",
            cross_fit.folds
        )
    });
    format!(
        "The mean {name} is {} on the training rows{}.",
        significant(findings.loss, 5),
        held_out.unwrap_or_default()
    )
}

fn by_action(report: &mut Document, findings: &Findings) {
    let kind = findings.model.kind;
    let mut table = Table::new()
        .left("Action")
        .right("Rows")
        .right("Effective")
        .terminal_rows(12);
    let mut chart = Rows::new(if kind == Kind::Binary {
        Axis::new("Event rate").percent()
    } else {
        Axis::new("Mean outcome")
    });
    if kind != Kind::Categorical {
        table = table.right(if kind == Kind::Binary {
            "Event rate"
        } else {
            "Mean outcome"
        });
    }
    for (index, action) in findings.actions.iter().enumerate() {
        let mean = action.observed.map(|mean| {
            if kind == Kind::Binary {
                percent(mean)
            } else {
                significant(mean, 4)
            }
        });
        table.row(
            [
                action.action.clone(),
                thousands(action.rows),
                fixed(action.effective_rows, 0),
            ]
            .into_iter()
            .chain(mean),
        );
        if let Some(mean) = action.observed.filter(|_| index < 30) {
            chart.bar(&action.action, mean, Colour::series(0));
        }
    }
    report.section("By action").table(table);
    if kind != Kind::Categorical {
        report.figure(
            &chart,
            "The observed outcome after each action, not adjusted for the features",
        );
    }
}

fn coefficients(report: &mut Document, model: &Model) {
    let mut fitted: Vec<_> = model
        .actions
        .iter()
        .filter_map(|action| {
            Some((
                action.name.as_str(),
                action.outputs.as_ref()?,
                &action.unseen_levels,
            ))
        })
        .collect();
    if model.slopes == Slopes::Marginal {
        fitted.truncate(1);
        fitted
            .iter_mut()
            .for_each(|(name, ..)| *name = "Any action");
    }
    let terms: Vec<String> = std::iter::once("(intercept)".to_owned())
        .chain(model.term_names())
        .collect();
    let mut first_terms = vec![1];
    for (index, feature) in model.features.iter().enumerate() {
        let own = feature.levels.as_ref().map_or(1, |levels| levels.len() - 1);
        first_terms.push(first_terms[index] + own);
    }
    for (index, output) in model.output_names().into_iter().enumerate() {
        let columns = fitted.iter().map(|(name, outputs, unseen)| {
            let output = &outputs[index];
            let values = [&output.intercept].into_iter().chain(&output.slopes);
            let mut cells: Vec<String> = values.map(|&value| significant(value, 4)).collect();
            // The model holds a 0 there, which is no estimate.
            for &(feature, level) in unseen.iter().filter(|(_, level)| *level > 0) {
                if let Some(cell) = cells.get_mut(first_terms[feature] + level - 1) {
                    *cell = "n/a".into();
                }
            }
            (*name, cells)
        });
        let (names, columns): (Vec<&str>, Vec<Vec<String>>) = columns.unzip();
        let mut table = Table::new().left("Term").terminal_rows(15);
        if names.len() <= MAX_COLUMNS {
            table = names.iter().fold(table, |table, name| table.right(name));
            for (row, term) in terms
                .iter()
                .enumerate()
                .take(columns.first().map_or(0, Vec::len))
            {
                table.row(std::iter::once(term).chain(columns.iter().map(|column| &column[row])));
            }
        } else {
            table = table.left("Action").right("Coefficient");
            for (name, column) in names.iter().zip(&columns) {
                for (term, value) in terms.iter().zip(column) {
                    table.row([term, *name, value]);
                }
            }
        }
        report
            .section(format!("Coefficients: {output}"))
            .table(table);
    }
    let references: Vec<String> = (model.features.iter())
        .filter_map(|feature| Some((&feature.name, feature.levels.as_ref()?.first()?)))
        .map(|(name, level)| {
            format!(
                "{name} = {}",
                if level.is_empty() { "(blank)" } else { level }
            )
        })
        .collect();
    if !references.is_empty() {
        report.note(format!(
            "Levels are compared with the commonest: {}.",
            in_words(references, "and", 6)
        ));
    }
}

fn written(report: &mut Document, predictions: &Predictions) {
    let (file, columns) = (
        verbatim(predictions.file.display()),
        in_words(&predictions.columns, "and", 6),
    );
    report.paragraph(format!(
        "Wrote {} to {file}, with {columns}.",
        plural(predictions.rows, "row")
    ));
    let example = predictions
        .first_unknown
        .as_ref()
        .map(|(place, column, value)| format!(" (first {column} = {value:?}, at {place})"));
    let blanks = [
        (
            predictions.blank_feature,
            "no forecast, because a feature is blank".to_owned(),
        ),
        (
            predictions.unknown_level,
            format!(
                "no forecast, because the model never saw a level{}",
                example.unwrap_or_default()
            ),
        ),
        (
            predictions.incomplete,
            "no forecast for an action that had too few such rows".to_owned(),
        ),
    ];
    let blanks = blanks
        .into_iter()
        .filter(|(rows, _)| *rows > 0)
        .map(|(rows, why)| format!("{} got {why}.", plural(rows, "row")));
    let kept = (!predictions.kept.is_empty()).then(|| {
        format!(
            "The output keeps the input's {}, so the new columns start with {}. \
             Name them yourself with --prefix TEXT.",
            in_words(&predictions.kept, "and", 6),
            predictions.prefix,
        )
    });
    report.list(kept.into_iter().chain(blanks));
}
