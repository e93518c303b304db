//! The `performative` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    perf_cli::run(std::env::args_os()).into()
}
