//! The project's conventions, as checks: which crate may know what, module docs and file length.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::shell;

const LONGEST_FILE: usize = 500;

/// A crate may depend only on those in earlier layers.
const LAYERS: &[&[&str]] = &[
    &["perf-math", "perf-graph"],
    &["perf-models"],
    &["perf-scoring"],
    &["perf-train"],
    // Beside perf-audit, so that `cargo xtask verify` never waits for the table readers to build.
    &["perf-audit", "xtask"],
    &["perf-report"],
    &["perf-cli"],
    &["perf-py", "perf-benches"],
];

/// The starts of some libraries' names, and the only crates that may use them.
const CONFINED: &[(&[&str], &[&str])] = &[
    (&["faer"], &["perf-train"]),
    (
        &["arrow", "parquet", "csv", "simd-csv", "polars"],
        &["perf-audit", "perf-py"],
    ),
    (&["askama", "plotters", "comfy-table"], &["perf-report"]),
    (
        &["clap", "indicatif", "anyhow"],
        &["perf-cli", "perf-benches", "xtask"],
    ),
    (&["pyo3", "numpy"], &["perf-py"]),
];

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

pub fn run() -> Result<()> {
    let metadata = shell::output(&mut shell::cargo("metadata --no-deps --format-version 1"))?;
    let mut faults = Vec::new();
    for Package { name, dependencies } in serde_json::from_str::<Workspace>(&metadata)?.packages {
        if layer(&name).is_none() {
            faults.push(format!("{name} has no layer in xtask/src/tidy.rs"));
        }
        for used in dependencies {
            if used.kind.as_deref() != Some("dev") && !may_use(&name, &used.name) {
                faults.push(format!("{name} must not depend on {}", used.name));
            }
        }
    }
    for path in shell::files(&["rs", "py"])? {
        let source = fs::read_to_string(shell::root().join(&path))?;
        faults
            .extend(file_fault(&path, &source).map(|fault| format!("{} {fault}", path.display())));
    }
    ensure!(faults.is_empty(), "\n  {}", faults.join("\n  "));
    Ok(())
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

fn may_use(user: &str, used: &str) -> bool {
    if layer(used).is_some() {
        return layer(used) < layer(user);
    }
    CONFINED.iter().all(|(libraries, users)| {
        users.contains(&user) || !libraries.iter().any(|start| used.starts_with(start))
    })
}

fn file_fault(path: &Path, source: &str) -> Option<String> {
    if !source.starts_with("//!") && !source.starts_with("#![doc") && !source.starts_with("\"\"\"")
    {
        return Some("does not open with a module doc".into());
    }
    let lines: Vec<&str> = source.lines().collect();
    let opens_tests = |pair: &[&str]| {
        pair[0] == "#[cfg(test)]" && pair[1].contains("mod ") && pair[1].ends_with('{')
    };
    let length = lines
        .windows(2)
        .position(opens_tests)
        .unwrap_or(lines.len());
    (length > LONGEST_FILE && !shell::is_test(path))
        .then(|| format!("has {length} lines before its tests; split it at {LONGEST_FILE}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crates_know_only_what_is_below_them() {
        assert!(may_use("perf-train", "perf-models") && may_use("perf-audit", "arrow-array"));
        assert!(!may_use("perf-graph", "perf-math") && !may_use("perf-models", "perf-scoring"));
        assert!(!may_use("xtask", "perf-audit") && !may_use("perf-scoring", "arrow-array"));
    }

    #[test]
    fn files_need_a_doc_and_a_bounded_length() {
        let fault = |source: &str| file_fault(Path::new("src/a.rs"), source);
        let filler = "//\n".repeat(LONGEST_FILE);
        assert!(fault("fn main() {}").is_some());
        assert!(fault(&format!("//! A.\n#[cfg(test)]\nmod tests;\n{filler}")).is_some());
        assert!(fault(&format!("//! A.\n#[cfg(test)]\nmod tests {{\n{filler}}}")).is_none());
    }
}
