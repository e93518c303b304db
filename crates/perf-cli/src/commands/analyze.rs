//! `performative analyze`.

use std::path::PathBuf;

use anyhow::Result;
use perf_audit::analyze::{Objective, Options, analyze};
use perf_audit::model_file::{EXAMPLES, Source};

use crate::exit::Gate;
use crate::output::Output;
use crate::{Exit, Invocation};

/// Find out whether a score would make a forecaster lie, and which lie wins
#[derive(clap::Args, Debug)]
#[command(after_help = after_help())]
pub struct Args {
    /// A model file, or the name of a built-in model
    #[arg(value_name = "MODEL.toml")]
    model: PathBuf,

    /// What the forecaster is paid [default: each objective in turn]
    #[arg(long, value_name = "NAME")]
    objective: Option<Objective>,

    /// The weight of the score in utility-brier [default: the file's, or half the utility gap]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    delta: Option<f64>,

    /// The share of actions picked uniformly, in place of the file's
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    explore: Option<f64>,

    /// Seeds searches and simulations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    gate: Gate,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let reporter = args.output.prepare(invocation, [&args.model], &[])?;
    let options = Options {
        objective: args.objective,
        delta: args.delta,
        explore: args.explore,
        seed: args.seed,
        pictures: reporter.wants_page(),
    };
    let findings = analyze(&Source::File(args.model.clone()), &options)?;
    reporter.emit(&findings, || perf_report::analyze::document(&findings))?;
    Ok(args.gate.exit(perf_report::analyze::tone(&findings)))
}

fn after_help() -> String {
    let models: Vec<&str> = EXAMPLES.iter().map(|(name, _)| *name).collect();
    format!(
        "Objectives:\n  {}\n\nBuilt-in models:\n  {}\n\nExample:\n  performative analyze pathology-2 --objective brier",
        Objective::ALL.map(Objective::name).join(", "),
        models.join(", "),
    )
}
