//! The project's own tasks, run as `cargo xtask <task>`.

mod bench;
mod calibrate;
mod figures;
mod lint;
mod package;
mod python;
mod shell;
mod test;
mod tidy;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// The project's own tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check every theorem and worked example against the shipped code
    Verify {
        /// Only the claims whose topic contains this, such as "theorem 2"
        topic: Option<String>,
    },
    /// Run all tests, doc tests and snapshots, and the Python package's tests
    Test {
        /// Only the tests whose names contain this
        filter: Option<String>,
        /// Only the Python package's tests
        #[arg(long)]
        python: bool,
    },
    /// Check formatting, clippy, rustdoc, the Python, the packages and the project's conventions
    Lint {
        /// Only these checks
        checks: Vec<lint::Check>,
    },
    /// Run the benchmarks, alone or beside the peers
    Bench(bench::Args),
    /// Show by simulation that the intervals, tests and alarms keep their levels
    Calibrate {
        /// Only the seeded subset that CI runs
        #[arg(long)]
        quick: bool,
    },
    /// Redraw the figures of the docs
    Figures,
    /// Package the last commit and install it as a user would, publishing nothing
    Package,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Verify { topic } => verify::run(topic.as_deref()),
        Task::Test { filter, python } => test::run(filter.as_deref(), python),
        Task::Lint { checks } => lint::run(&checks),
        Task::Bench(args) => bench::run(&args),
        Task::Calibrate { quick } => calibrate::run(quick),
        Task::Figures => figures::run(),
        Task::Package => package::run(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
