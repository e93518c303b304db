//! `performative demo`.

use std::path::Path;

use anyhow::Result;

use crate::output::Output;
use crate::{Exit, Invocation};

/// See why ordinary scores mislead, on a simulated e-mail campaign
#[derive(clap::Args, Debug)]
pub struct Args {
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let reporter = args
        .output
        .prepare(invocation, std::iter::empty::<&Path>(), &[])?;
    let findings = perf_audit::demo::demo(args.seed)?;
    reporter.emit(&findings, || perf_report::demo::document(&findings))?;
    Ok(Exit::Ran)
}
