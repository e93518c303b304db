//! Draws the figures of the docs. `cargo xtask figures` runs it, with a folder to write to and the
//! results of the experiment on estimators.

use std::error::Error;
use std::path::PathBuf;

use perf_audit::analyze::{Objective, Options, analyze};
use perf_audit::atomic;
use perf_audit::model_file::Source;
use perf_report::analyze::picture;
use perf_report::chart::{Axis, Chart, Colour, Plot, Series};
use serde::Deserialize;

/// Each figure's name, model and objective.
const FIGURES: [(&str, &str, Objective); 8] = [
    ("brier-curve", "classical", Objective::Brier),
    ("self-defeating", "self-defeating", Objective::Brier),
    ("pathology-1", "pathology-1", Objective::Brier),
    ("pathology-2", "pathology-2", Objective::Brier),
    ("utility", "decision", Objective::Utility),
    ("utility-brier", "decision", Objective::UtilityBrier),
    ("divergence", "pathology-2", Objective::Divergence),
    (
        "divergence-exploring",
        "pathology-2-exploring",
        Objective::Divergence,
    ),
];

/// One forecast's divergence, and the mean of each estimate of it by the length of the log.
#[derive(Deserialize)]
struct Trial {
    name: String,
    divergence: f64,
    plug_in: Vec<(f64, f64)>,
    unbiased: Vec<(f64, f64)>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, trials] = arguments.as_slice() else {
        return Err("run this through `cargo xtask figures`".into());
    };
    let save = |name: &str, plot: Plot| {
        let path = PathBuf::from(folder).join(name).with_extension("svg");
        println!("{}", path.display());
        atomic::write(&path, plot.to_svg().as_bytes())
    };
    for (name, model, objective) in FIGURES {
        let options = Options {
            objective: Some(objective),
            pictures: true,
            ..Options::default()
        };
        let findings = analyze(&Source::File(model.into()), &options)?;
        save(
            name,
            picture(&findings, &findings.objectives[0]).ok_or("the model has no picture")?,
        )?;
    }
    save("estimators", estimators(serde_json::from_str(trials)?))?;
    Ok(())
}

fn estimators(trials: Vec<Trial>) -> Plot {
    let mut plot = Plot::new(
        Axis::new("Rows in the log").log(),
        Axis::new("Mean estimate"),
    );
    for (index, trial) in trials.into_iter().enumerate() {
        let (name, colour) = (trial.name, Colour::series(index));
        let target = Series::horizontal(trial.divergence);
        plot.add(if index == 0 {
            target.label("True divergences")
        } else {
            target
        });
        plot.add(
            Series::line(trial.plug_in)
                .dashed()
                .colour(colour)
                .label(format!("Plug-in, {name}")),
        );
        plot.add(
            Series::line(trial.unbiased)
                .colour(colour)
                .label(format!("Unbiased, {name}")),
        );
    }
    plot
}
