//! `performative compare`.

use std::path::PathBuf;

use anyhow::Result;
use perf_audit::table::{Input, Source};
use perf_audit::{audit, compare, log};

use super::audit::VerdictArgs;
use crate::decision_args::DecisionArgs;
use crate::log_args::LogArgs;
use crate::output::Output;
use crate::{Exit, Invocation};

const SECOND: &str = "The second forecaster";

/// Compare two forecasters, on one log or on separate logs
///
/// Says which is more accurate for the actions taken, which leads to better decisions, and why
/// the measures disagree if they do. Only a utility can say which is better: see --value.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Its column or pattern, as for --forecast
    #[arg(long, value_name = "COL", help_heading = SECOND)]
    versus: Option<String>,
    /// Its standard deviation, as for --scale
    #[arg(long, value_name = "COL", help_heading = SECOND)]
    versus_scale: Option<String>,
    /// Its table of forecasts, as for --forecasts
    #[arg(long, value_name = "FILE", help_heading = SECOND)]
    versus_forecasts: Option<PathBuf>,
    /// Its own log, if it was deployed apart; may be repeated
    ///
    /// The columns are those of the first log, unless the other --versus options name others.
    #[arg(long, value_name = "FILE", help_heading = SECOND)]
    versus_log: Vec<PathBuf>,

    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    decisions: DecisionArgs,
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let second = args.versus_log.iter().chain(&args.versus_forecasts);
    let inputs = args.log.paths().chain(second.map(PathBuf::as_path));
    let reporter = args.output.prepare(invocation, inputs, &[])?;
    let input = args.log.input.input();
    let options = compare::Options {
        audit: audit::Options {
            log: log::Options {
                versus: args.versus.clone(),
                versus_scale: args.versus_scale.clone(),
                versus_forecasts: args.versus_forecasts.as_ref().map(Source::path),
                ..args.log.options()
            },
            bins: args.verdict.bins,
            tolerance: args.verdict.tolerance,
            decisions: args.decisions.options()?,
            ..audit::Options::default()
        },
        versus_log: (!args.versus_log.is_empty()).then(|| Input {
            sources: args.versus_log.iter().map(Source::path).collect(),
            ..input.clone()
        }),
    };
    let findings = compare::compare(&input, &options)?;
    reporter.emit(&findings, || perf_report::compare::document(&findings))?;
    Ok(Exit::Ran)
}
