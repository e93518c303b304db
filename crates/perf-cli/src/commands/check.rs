//! `performative check`.

use anyhow::{Result, bail};

use crate::output::Output;
use crate::{Exit, Invocation};

/// Find out from a causal graph whether a correct forecast can exist
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, invocation: &Invocation) -> Result<Exit> {
    let _reporter = args.output.prepare(invocation, [""; 0], &[])?;
    bail!("`check` is not written yet")
}
