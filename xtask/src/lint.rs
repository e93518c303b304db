//! `cargo xtask lint`: every check of the source that runs none of it.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::python::Venv;
use crate::{package, shell, tidy};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Check {
    Tidy,
    Packages,
    Rustfmt,
    Ruff,
    Mypy,
    Clippy,
    Rustdoc,
}

/// Runs the checks named, or all of them. One that fails does not stop the others.
pub fn run(checks: &[Check]) -> Result<()> {
    let checks = if checks.is_empty() {
        Check::value_variants()
    } else {
        checks
    };
    let mut failed = Vec::new();
    for check in checks {
        let name = format!("{check:?}").to_lowercase();
        match check.run() {
            Ok(()) => println!("ok    {name}"),
            Err(why) => {
                println!("FAIL  {name}: {why:#}");
                failed.push(name);
            }
        }
    }
    ensure!(
        failed.is_empty(),
        "these checks failed: {}",
        failed.join(", ")
    );
    Ok(())
}

impl Check {
    fn run(self) -> Result<()> {
        match self {
            Self::Tidy => tidy::run(),
            Self::Packages => package::check_contents(),
            Self::Rustfmt => shell::run(&mut shell::cargo("fmt --all --check")),
            Self::Ruff => {
                let venv = linters()?;
                let checked = shell::run(venv.python().args(["-m", "ruff", "check"]));
                checked.and(shell::run(
                    venv.python().args(["-m", "ruff", "format", "--check"]),
                ))
            }
            Self::Mypy => {
                let mut source = shell::files(&["py", "pyi"])?;
                source.retain(|file| !shell::is_test(file));
                shell::run(linters()?.python().args(["-m", "mypy"]).args(source))
            }
            Self::Clippy => {
                let clippy = "clippy --workspace --all-targets --keep-going -- -D warnings";
                shell::run(&mut shell::cargo(clippy))
            }
            Self::Rustdoc => {
                let mut doc = shell::cargo("doc --workspace --no-deps --keep-going");
                shell::run(doc.env("RUSTDOCFLAGS", "-D warnings -D missing_docs"))
            }
        }
    }
}

fn linters() -> Result<Venv> {
    Venv::prepare(Path::new("target/venv-lint"), 11, "xtask/requirements.txt")
}
