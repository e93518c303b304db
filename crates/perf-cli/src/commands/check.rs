//! `performative check`.

use std::path::PathBuf;

use anyhow::Result;
use perf_audit::check::{GraphSource, Options, check};

use crate::exit::Gate;
use crate::output::Output;
use crate::{Exit, Invocation, decision_args};

/// Find out from a causal graph whether a correct forecast can exist
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  \
    performative check clinic.dagitty --forecast Risk --outcome Death --given Treatment")]
pub struct Args {
    /// The graph, as dagitty text or Graphviz DOT
    graph: PathBuf,

    /// The node that is the forecast
    #[arg(long, value_name = "NODE")]
    forecast: String,

    /// A node that it predicts (repeatable)
    #[arg(long, value_name = "NODE", required = true)]
    outcome: Vec<String>,

    /// A node that it conditions on, such as the action or an input (repeatable)
    #[arg(long, value_name = "NODE")]
    given: Vec<String>,

    /// Suggest only sets that hold this node (repeatable)
    #[arg(long, value_name = "NODE", help_heading = "Remedies")]
    require: Vec<String>,

    /// Suggest only sets without this node (repeatable)
    #[arg(long, value_name = "NODE", help_heading = "Remedies")]
    exclude: Vec<String>,

    /// What it costs to start conditioning on a node, if not 1 (repeatable)
    #[arg(long, value_name = "NODE=X", value_parser = node_and_cost, help_heading = "Remedies")]
    cost: Vec<(String, f64)>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    gate: Gate,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let reporter = args.output.prepare(invocation, [&args.graph], &[])?;
    let options = Options {
        forecast: args.forecast.clone(),
        outcome: args.outcome.clone(),
        given: args.given.clone(),
        require: args.require.clone(),
        exclude: args.exclude.clone(),
        cost: args.cost.clone(),
    };
    let findings = check(&GraphSource::File(args.graph.clone()), &options)?;
    reporter.emit(&findings, || perf_report::check::document(&findings))?;
    Ok(args.gate.exit(perf_report::check::tone(&findings)))
}

fn node_and_cost(text: &str) -> Result<(String, f64), &'static str> {
    decision_args::cost(text).or(Err("write a node, `=` and a number, as in Frailty=2.5"))
}
