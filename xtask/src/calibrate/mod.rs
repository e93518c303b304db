//! `cargo xtask calibrate`: shows by simulation that the intervals, tests and alarms keep their levels.

mod decisions;
mod divergence;
mod monitor;
mod propensities;

use std::fmt::Write;

use anyhow::{Result, ensure};
use rayon::prelude::*;

/// One table of the calibration page.
pub struct Section {
    pub title: &'static str,
    /// What was simulated, in Markdown.
    pub method: &'static str,
    pub columns: &'static [&'static str],
    pub lines: Vec<Line>,
}

/// One simulated setting.
pub struct Line {
    /// One for each column, starting with the setting's name.
    pub cells: Vec<String>,
    /// Whether it kept every level that it promises.
    pub holds: bool,
}

/// Runs every simulation and writes `docs/calibration.md`, or with `quick` only prints shorter ones.
pub fn run(quick: bool) -> Result<()> {
    let mut page = String::from(include_str!("preface.md"));
    let (mut passed, mut failed) = (0, 0);
    for simulate in [divergence::sections, decisions::sections, monitor::sections] {
        for section in simulate(quick)? {
            let table = section.table()?;
            println!("{}\n{table}", section.title);
            write!(
                page,
                "\n## {}\n\n{}\n\n{table}",
                section.title, section.method
            )?;
            let broken = section.lines.iter().filter(|line| !line.holds).count();
            (passed, failed) = (passed + section.lines.len() - broken, failed + broken);
        }
    }
    if !quick {
        std::fs::write(crate::shell::root().join("docs/calibration.md"), page)?;
    }
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0, "a level was not kept");
    Ok(())
}

/// The results of `runs` simulations, each with a generator seeded by its number.
pub fn replicate<T: Send>(
    runs: u64,
    run: impl Fn(&mut perf_models::SeededRng) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    (0..runs)
        .into_par_iter()
        .map(|seed| run(&mut perf_models::seeded(seed)))
        .collect()
}

/// The share of the runs in which something happened.
pub fn share<T>(runs: &[T], happened: impl Fn(&T) -> bool) -> f64 {
    runs.iter().filter(|run| happened(run)).count() as f64 / runs.len() as f64
}

/// Whether a share seen in `runs` simulations agrees with a true rate of at most `level`: that is,
/// it is no more than 2.5 standard errors above.
pub fn within_level(share: f64, runs: usize, level: f64) -> bool {
    share <= level + 2.5 * (level * (1.0 - level) / runs as f64).sqrt()
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

impl Section {
    fn table(&self) -> Result<String> {
        let mut table = format!(
            "| {} |\n|---|{}\n",
            self.columns.join(" | "),
            "--:|".repeat(self.columns.len() - 1)
        );
        for line in &self.lines {
            let flag = if line.holds { "" } else { "**FAILED** " };
            writeln!(table, "| {flag}{} |", line.cells.join(" | "))?;
        }
        Ok(table)
    }
}
