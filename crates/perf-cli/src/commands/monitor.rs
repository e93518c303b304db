//! `performative monitor`.

use std::path::PathBuf;

use anyhow::Result;
use perf_audit::{log, monitor};

use crate::exit::Gate;
use crate::log_args::{ForecastArgs, InputArgs, OutcomeArgs};
use crate::output::Output;
use crate::{Exit, Invocation};

/// Watch a live log, and raise an alarm when its forecasts go wrong
///
/// Feed it each new piece of the log, with the rows in time order. However often you look, and
/// however the model is retrained, a correct forecast raises the alarm with probability at most
/// --alpha. The outcome must be binary.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Where to keep what has been seen; created if absent
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,

    /// The chance of ever raising a false alarm [default: the state's, or 0.05]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha: Option<f64>,

    // Accepted so that the refusal can say why.
    #[arg(long, hide = true)]
    weight: Option<String>,
    #[arg(long, hide = true)]
    cluster: Option<String>,

    #[command(flatten)]
    outcome: OutcomeArgs,
    #[command(flatten)]
    forecast: ForecastArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let inputs = args.input.files.iter().chain(&args.forecast.forecasts);
    let reporter =
        args.output
            .prepare(invocation, inputs, &[("--state", args.state.as_deref())])?;
    let options = monitor::Options {
        log: log::Options {
            weight: args.weight.clone(),
            cluster: args.cluster.clone(),
            ..args.forecast.add_to(args.outcome.options())
        },
        state: args.state.clone(),
        alpha: args.alpha,
    };
    // The state moves on last, so that rows whose report was lost can be fed again.
    let pending = monitor::prepare(&args.input.input(), &options)?;
    let findings = pending.findings();
    reporter.emit(findings, || perf_report::monitor::document(findings))?;
    let findings = pending.commit()?;
    Ok(args.gate.exit(perf_report::monitor::tone(&findings)))
}
