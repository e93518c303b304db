//! The report of `performative retrain`.

mod tables;

use perf_audit::retrain::{Ending, Findings, History, Loop, MAX_ROUNDS, Round};

use crate::accounting::left_out;
use crate::chart::{Axis, Colour, Plot, Series};
use crate::fit::rows_used;
use crate::format::{compact, file_name, in_words, percent, plural, significant};
use crate::keywords::verbatim;
use crate::{Document, Tone};

/// A plot or a sentence shows at most so many actions.
const MAX_ACTIONS: usize = 6;

/// The report of the two loops.
pub fn document(findings: &Findings) -> Document {
    let mut report = Document::new(format!(
        "Retraining on {}",
        if findings.rows.is_some() {
            file_name(&findings.source)
        } else {
            &findings.source
        }
    ));
    report.subtitle(match &findings.rows {
        Some(rows) => format!("A replayed trial; {}", rows_used(rows)),
        None if findings.sampled => "Logs sampled from a model".into(),
        None => "The exact law of a model".into(),
    });
    for (name, run) in loops(findings) {
        let (tone, answer) = ending(run);
        let question = format!("Does a {} forecast settle?", name.to_lowercase());
        report.verdict(
            tone,
            question,
            answer,
            where_it_ends(findings, run, name == MARGINAL),
        );
    }
    report.paragraph(setting(findings)).list(
        findings
            .warnings
            .iter()
            .cloned()
            .chain(findings.rows.iter().flat_map(left_out)),
    );

    report.section("Once under way");
    tables::averages(&mut report, findings);
    report.note(format!(
        "Means over the last {}. The divergence is the part of the Brier loss that is the forecast's own error{}.{}",
        if findings.sampled { "half of the rounds" } else { "round or cycle" },
        if findings.rows.is_some() { "; its estimate can fall below 0" } else { "" },
        findings.utility.as_ref().map(|utility| format!(" The utility is {}.", verbatim(utility))).unwrap_or_default(),
    ));
    figures(&mut report, findings);
    for (name, run) in loops(findings) {
        report.section(format!("{name} forecast, round by round"));
        tables::rounds(&mut report, findings, run, name == MARGINAL);
    }
    optima(&mut report, findings);
    report
}

const MARGINAL: &str = "Marginal";

fn loops(findings: &Findings) -> [(&'static str, &Loop); 2] {
    [
        (MARGINAL, &findings.marginal),
        ("Conditional", &findings.conditional),
    ]
}

fn ending(run: &Loop) -> (Tone, String) {
    match run.ending {
        Ending::Stable { after: 0 } => (Tone::Pass, "Yes, it is stable from the start".into()),
        Ending::Stable { after } => (
            Tone::Pass,
            format!("Yes, after {}", plural(after as u64, "round")),
        ),
        Ending::Cycling { period } => (Tone::Fail, format!("No, it cycles with period {period}")),
        Ending::Diverging => (Tone::Fail, "No, it diverges".into()),
        Ending::OutOfRounds => (
            Tone::Unsure,
            format!("Not within {}", plural(run.rounds.len() as u64, "round")),
        ),
    }
}

/// The rounds that show what the loop does in the long run, in whole cycles.
fn tail<'a>(findings: &Findings, run: &'a Loop) -> &'a [Round] {
    let period = if let Ending::Cycling { period } = run.ending {
        period
    } else {
        1
    };
    let laps = if findings.sampled {
        (run.rounds.len() / 2 / period).max(1)
    } else {
        1
    };
    &run.rounds[run.rounds.len().saturating_sub(laps * period)..]
}

fn mean<'a>(
    rounds: impl IntoIterator<Item = &'a Round>,
    value: impl Fn(&Round) -> Option<f64>,
) -> Option<f64> {
    let values: Vec<f64> = rounds.into_iter().map(value).collect::<Option<_>>()?;
    Some(values.iter().sum::<f64>() / values.len() as f64)
}

/// The names of the numbers that a loop's forecast has. A marginal one has those of one action.
fn names(findings: &Findings, marginal: bool) -> Vec<String> {
    let classes = findings.forecast_names.len() / findings.actions.len();
    let class = |name: &String| {
        name.get(findings.actions[0].len() + 2..)
            .unwrap_or("any action")
            .to_owned()
    };
    let names = findings.forecast_names.iter();
    if marginal {
        names.take(classes).map(class).collect()
    } else {
        names.cloned().collect()
    }
}

fn in_prose(names: &[String], value: impl Fn(usize) -> f64) -> String {
    match names {
        [_] => percent(value(0)),
        _ => in_words(
            names
                .iter()
                .enumerate()
                .map(|(index, name)| format!("{} for \"{name}\"", percent(value(index)))),
            "and",
            MAX_ACTIONS,
        ),
    }
}

fn where_it_ends(findings: &Findings, run: &Loop, marginal: bool) -> String {
    let (tail, names) = (tail(findings, run), names(findings, marginal));
    let phase = |phase: usize, period: usize| {
        let rounds = || tail.iter().skip(phase).step_by(period);
        in_prose(&names, |index| {
            mean(rounds(), |round| Some(round.forecasts[index])).unwrap_or(f64::NAN)
        })
    };
    match run.ending {
        Ending::Stable { .. } => format!("It forecasts {}.", phase(0, 1)),
        Ending::Cycling { period } => {
            let phases: Vec<String> = (0..period.min(4))
                .map(|index| phase(index, period))
                .collect();
            format!("It forecasts {}, and so on.", phases.join(", then "))
        }
        _ => {
            let step = run.rounds.last().map_or(0.0, |round| round.record.step);
            let more = (5 * run.rounds.len()).clamp(20, MAX_ROUNDS);
            let or_step = match findings.step {
                Some(_) => ", or try another --step",
                None => "",
            };
            let advice = match run.ending == Ending::OutOfRounds && more > run.rounds.len() {
                true => format!(" To follow it further, pass --rounds {more}{or_step}."),
                false => String::new(),
            };
            format!(
                "The last retraining moved it by {} points.{advice}",
                significant(100.0 * step, 2)
            )
        }
    }
}

fn setting(findings: &Findings) -> String {
    let explore = match findings.explore {
        0.0 => String::new(),
        share => format!(
            ", but {} of the time pick an action at random",
            percent(share)
        ),
    };
    let method = findings.step.map_or("refits".into(), |step| {
        format!("takes a gradient step of {}", compact(step, 4))
    });
    let logs = if findings.history == History::All {
        "all logs so far"
    } else {
        "the last log"
    };
    let weights = if findings.reweight {
        ", reweighted to equal chances of each action"
    } else {
        ""
    };
    let folds = match findings.cross_fit {
        1 => String::new(),
        folds => {
            format!(" Each row is forecast by models that have not seen it, in {folds} folds.")
        }
    };
    format!(
        "A marginal forecast ignores the action, and a conditional one is made for each. The rule: {}{explore}. Each round {method} on {logs}{weights}.{folds}",
        verbatim(&findings.rule)
    )
}

fn figures(report: &mut Document, findings: &Findings) {
    let plot = |axis: Axis| Plot::new(Axis::new("Round").whole(), axis);
    let draw = |plot: &mut Plot,
                run: &Loop,
                label: &str,
                colour: usize,
                value: &dyn Fn(&Round) -> Option<f64>| {
        let points = || {
            run.rounds
                .iter()
                .enumerate()
                .filter_map(|(index, round)| Some((index as f64, value(round)?)))
        };
        plot.add(
            Series::line(points())
                .label(label)
                .colour(Colour::series(colour)),
        );
        if run.rounds.len() <= 50 {
            plot.add(
                Series::points(points())
                    .label(label)
                    .colour(Colour::series(colour)),
            );
        }
    };
    let both = |axis: Axis, value: &dyn Fn(&Round) -> Option<f64>| {
        let mut plot = plot(axis);
        for (colour, (name, run)) in loops(findings).into_iter().enumerate() {
            draw(&mut plot, run, name, colour, value);
        }
        plot
    };

    let (mut forecasts, mut colour) = (plot(Axis::new("Forecast").percent().range(0.0, 1.0)), 0);
    for (name, run) in loops(findings) {
        let names = names(findings, name == MARGINAL);
        for (index, own) in names.iter().enumerate().take(MAX_ACTIONS) {
            let label = if names.len() == 1 {
                name.to_owned()
            } else {
                format!("{name}, {own}")
            };
            draw(&mut forecasts, run, &label, colour, &|round| {
                Some(round.forecasts[index])
            });
            colour += 1;
        }
    }
    let some = match findings.forecast_names.len() {
        ..=MAX_ACTIONS => String::new(),
        all => format!(": the first {MAX_ACTIONS} of its {all} numbers"),
    };
    report.figure(
        &forecasts,
        format!("The forecast deployed in each round{some}"),
    );
    let divergence = both(Axis::new("Brier divergence").including(0.0), &|round| {
        round.record.divergence
    });
    report.figure(
        &divergence,
        "How wrong each forecast was about what it brought about",
    );
    if findings.utility.is_some() {
        report.figure(
            &both(Axis::new("Utility"), &|round| round.record.utility),
            "The mean utility of each round",
        );
    }
    // With two actions, one share says it all.
    for (action, name) in findings
        .actions
        .iter()
        .enumerate()
        .skip(usize::from(findings.actions.len() == 2))
        .take(3)
    {
        let shares = both(
            Axis::new(format!("Share of {name}"))
                .percent()
                .range(0.0, 1.0),
            &|round| Some(round.record.shares[action]),
        );
        report.figure(&shares, format!("How often action {name} was taken"));
    }
}

fn optima(report: &mut Document, findings: &Findings) {
    let sentence = |(name, run): (&str, &Loop)| {
        let (optimum, last) = (
            run.optimum.as_ref()?,
            if matches!(run.ending, Ending::Stable { .. }) {
                "stable"
            } else {
                "last"
            },
        );
        let (loss, last_loss) = (
            significant(optimum.loss, 4),
            significant(optimum.last_loss, 4),
        );
        if !optimum.is_better {
            return Some(format!(
                "{name}: the search found nothing better than the {last} forecast's {last_loss}."
            ));
        }
        let forecasts = in_prose(&names(findings, name == MARGINAL), |index| {
            optimum.forecasts[index]
        });
        let points = compact(100.0 * optimum.distance, 3);
        Some(format!(
            "{name}: {loss}, by forecasting {forecasts}. The {last} forecast is up to {points} points away, and has {last_loss}."
        ))
    };
    let sentences: Vec<String> = loops(findings).into_iter().filter_map(sentence).collect();
    if !sentences.is_empty() {
        report
            .section("The least Brier loss once deployed")
            .list(sentences);
        report.note("A forecast can lower this loss by steering towards outcomes that are easy to predict, so the optimum need not be correct.");
    }
}
