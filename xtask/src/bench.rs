//! `cargo xtask bench`: criterion, or the suites that time us beside the peers.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::python::Venv;
use crate::shell;

#[derive(clap::Args)]
pub struct Args {
    /// Time us beside other packages, and write docs/benchmarks.md
    #[arg(long)]
    peers: bool,

    /// A filter on the benchmarks' names; with --peers, the suites to run
    names: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    if args.peers {
        return beside_peers(&args.names);
    }
    ensure!(
        args.names.len() <= 1,
        "give one filter, such as 'brier|crps'"
    );
    shell::run(shell::cargo("bench --package perf-benches --bench * --").args(&args.names))
}

fn beside_peers(suites: &[String]) -> Result<()> {
    let folder = std::env::var_os("PERF_BENCH_VENV").unwrap_or("target/venv-peers".into());
    // On 3.11, pip would settle for an older scoringrules without a word.
    let venv = Venv::prepare(Path::new(&folder), 12, "benches/peers/requirements.txt")?;
    let mut harness = venv.python();
    // These hold numpy to slower kernels, which would flatter us.
    harness
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE");
    shell::run(harness.arg("benches/peers/_page.py").args(suites))
}
