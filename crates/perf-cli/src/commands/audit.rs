//! `performative audit`.

use std::path::PathBuf;

use anyhow::Result;
use perf_audit::audit::{self, GraphOptions};
use perf_audit::check::GraphSource;

use crate::decision_args::DecisionArgs;
use crate::exit::Gate;
use crate::log_args::LogArgs;
use crate::output::Output;
use crate::{Exit, Invocation};

const VERDICT: &str = "Verdict";
const GRAPH: &str = "Causal graph";

/// Audit a deployed forecast on its log
///
/// Answers three questions: is the forecast right for the actions taken, were the decisions good,
/// and what can this log not tell?
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    verdict: VerdictArgs,

    /// The most actions, and the most groups, to list; all are examined [default: 1000]
    #[arg(long, value_name = "N", help_heading = VERDICT)]
    list: Option<usize>,

    #[command(flatten)]
    decisions: DecisionArgs,

    /// A dagitty or DOT file, in which to check that a correct forecast exists
    #[arg(long, value_name = "FILE", help_heading = GRAPH)]
    graph: Option<PathBuf>,
    /// The forecast's node [default: its column's name]
    #[arg(long, value_name = "NODE", requires = "graph", help_heading = GRAPH)]
    graph_forecast: Option<String>,
    /// The outcome's node (repeatable) [default: its column's name]
    #[arg(long, value_name = "NODE", requires = "graph", help_heading = GRAPH)]
    graph_outcome: Vec<String>,
    /// A node that the forecast conditions on (repeatable) [default: the action and the groups]
    #[arg(long, value_name = "NODE", requires = "graph", help_heading = GRAPH)]
    graph_given: Vec<String>,

    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output,
}

// Flattened into the commands that judge a forecast.
#[derive(clap::Args, Debug)]
pub struct VerdictArgs {
    /// The most forecast bins for an action; with 1 the cells are action × groups
    #[arg(long, value_name = "N", help_heading = VERDICT)]
    pub bins: Option<usize>,

    /// The acceptable root-mean-square error, such as 0.02 for two points [default: from the outcomes]
    #[arg(long, value_name = "X", allow_negative_numbers = true, help_heading = VERDICT)]
    pub tolerance: Option<f64>,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let inputs = args.log.paths().chain(args.graph.as_deref());
    let reporter = args.output.prepare(invocation, inputs, &[])?;
    let options = audit::Options {
        log: args.log.options(),
        bins: args.verdict.bins,
        tolerance: args.verdict.tolerance,
        list: args.list,
        decisions: args.decisions.options()?,
        graph: args.graph.clone().map(|path| GraphOptions {
            source: GraphSource::File(path),
            forecast: args.graph_forecast.clone(),
            outcome: args.graph_outcome.clone(),
            given: args.graph_given.clone(),
        }),
    };
    let findings = audit::audit(&args.log.input.input(), &options)?;
    reporter.emit(&findings, || perf_report::audit::document(&findings))?;
    Ok(args.gate.exit(perf_report::audit::tone(&findings)))
}
