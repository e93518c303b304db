//! The `performative` command: audit forecasts that change what they predict.
//!
//! It is a library so that the Python package can install the same command.

mod commands;
mod decision_args;
mod exit;
mod invocation;
mod log_args;
mod output;
mod process;
mod progress;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

use commands::Command;
use exit::Exit;
use invocation::Invocation;

/// Audit forecasts that change what they predict
#[derive(Parser)]
#[command(
    name = invocation::PROGRAM,
    bin_name = invocation::PROGRAM,
    version,
    after_help = "New here? `performative demo` needs no file.\n\n\
        Exit codes: 0 it ran, 2 an error, such as bad input; with --gate, 1 fail and 3 inconclusive."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Runs the command on this process's standard streams, and returns its exit code.
///
/// `args` starts with the program's name, as [`std::env::args_os`] does. The code is 0 if it ran
/// and 2 on an error; with `--gate`, 1 means fail and 3 inconclusive. It replaces the process's
/// panic hook, and on Unix an abort then exits with 2.
///
/// ```
/// assert_eq!(perf_cli::run(["performative", "--version"]), 0);
/// assert_eq!(perf_cli::run(["performative", "--no-such-option"]), 2);
/// ```
pub fn run(args: impl IntoIterator<Item: Into<OsString>>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let outcome = match Cli::try_parse_from(&args) {
        Ok(cli) => process::guarded(|| cli.command.run(&Invocation::new(&args))),
        Err(usage) if usage.use_stderr() => {
            terminal::print_usage_error(&usage);
            Ok(Exit::BadInput)
        }
        Err(help) => terminal::print(&help.to_string()).map(|()| Exit::Ran),
    };
    let exit = outcome.unwrap_or_else(|error| {
        terminal::print_error(&error);
        Exit::BadInput
    });
    exit as u8
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
