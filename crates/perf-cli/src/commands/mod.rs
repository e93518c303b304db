//! The subcommands. Each turns its arguments into options, runs its job and reports the findings.

mod analyze;
mod audit;
mod check;
mod compare;
mod demo;
mod fit;
mod monitor;
mod retrain;

use crate::{Exit, Invocation};

// Each help line is the doc comment of the command's `Args`.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a run makes only one")]
pub enum Command {
    Demo(demo::Args),
    Audit(audit::Args),
    Compare(compare::Args),
    Monitor(monitor::Args),
    Check(check::Args),
    Analyze(analyze::Args),
    Fit(fit::Args),
    Retrain(retrain::Args),
}

impl Command {
    pub fn run(&self, invocation: &Invocation) -> anyhow::Result<Exit> {
        match self {
            Self::Demo(args) => demo::run(args, invocation),
            Self::Audit(args) => audit::run(args, invocation),
            Self::Compare(args) => compare::run(args, invocation),
            Self::Monitor(args) => monitor::run(args, invocation),
            Self::Check(args) => check::run(args, invocation),
            Self::Analyze(args) => analyze::run(args, invocation),
            Self::Fit(args) => fit::run(args, invocation),
            Self::Retrain(args) => retrain::run(args, invocation),
        }
    }
}
