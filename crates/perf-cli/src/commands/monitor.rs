//! `performative monitor`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// Watch a live log, and raise an alarm when its forecasts go wrong
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`monitor` is not written yet")
}
