//! `performative fit`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// Fit a forecast for each action to a log
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`fit` is not written yet")
}
