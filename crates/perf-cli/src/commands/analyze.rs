//! `performative analyze`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// Find out whether a score would make a forecaster lie, and which lie wins
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`analyze` is not written yet")
}
