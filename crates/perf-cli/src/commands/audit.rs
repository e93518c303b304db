//! `performative audit`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// Check a deployed forecast against its log: is it right, and were the decisions good?
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`audit` is not written yet")
}
