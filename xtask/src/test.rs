//! `cargo xtask test`: the Rust tests, and then the Python package's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::python::Venv;
use crate::shell;

const PACKAGE: &str = "crates/perf-py";

/// pytest's exit code when no test's name matches.
const NONE_MATCHED: i32 = 5;

/// Runs the tests whose names contain `filter`. A failure in one language does not stop the other.
pub fn run(filter: Option<&str>, python_only: bool) -> Result<()> {
    if python_only {
        return python(filter, "build --package perf-py");
    }
    let rust = rust(filter);
    // With these targets the features are those of the tests, so only perf-py itself is new.
    rust.and(python(filter, "build --workspace --lib --tests"))
}

fn rust(filter: Option<&str>) -> Result<()> {
    let mut tests = shell::cargo("test --workspace --no-fail-fast");
    if std::env::var_os("CI").is_some() {
        // A changed snapshot must fail, whatever the machine's own settings say.
        tests.env("INSTA_UPDATE", "no").env("INSTA_FORCE_PASS", "0");
        tests.env_remove("INSTA_FORCE_UPDATE");
    }
    shell::run(tests.args(filter))
}

fn python(filter: Option<&str>, build: &str) -> Result<()> {
    let requirements = format!("{PACKAGE}/tests/requirements.txt");
    let venv = Venv::prepare(Path::new("target/venv-test"), 11, &requirements)?;
    let source = shell::root().join(PACKAGE).join("python");
    let module = source.join(if cfg!(windows) {
        "performative/_native.pyd"
    } else {
        "performative/_native.abi3.so"
    });
    // A new file, since a running Python may have the old one mapped.
    let staged = module.with_file_name("_staged.so");
    fs::copy(extension(build)?, &staged)?;
    fs::rename(staged, module)?;

    let mut pytest = venv.python();
    pytest
        .env("PYTHONPATH", source)
        .args(["-m", "pytest", PACKAGE]);
    let status = pytest
        .args(filter.iter().flat_map(|name| ["-k", name]))
        .status()?;
    let is_filtered_out = filter.is_some() && status.code() == Some(NONE_MATCHED);
    ensure!(
        status.success() || is_filtered_out,
        "pytest failed ({status})"
    );
    Ok(())
}

/// Builds the extension module with cargo. maturin would compile the dependencies a second time.
fn extension(build: &str) -> Result<PathBuf> {
    let messages =
        shell::output(shell::cargo(build).arg("--message-format=json-render-diagnostics"))?;
    let library = (messages.lines())
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "_native")
        .find_map(|message| message["filenames"][0].as_str().map(PathBuf::from));
    library.context("cargo built no library for perf-py")
}
