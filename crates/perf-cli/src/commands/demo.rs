//! `performative demo`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// See on a simulated campaign why the usual score rewards the wrong forecaster
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`demo` is not written yet")
}
