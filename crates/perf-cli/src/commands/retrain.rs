//! `performative retrain`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// See what retraining on a forecast's own consequences does to it
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`retrain` is not written yet")
}
