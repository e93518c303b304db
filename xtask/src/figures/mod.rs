//! `cargo xtask figures`: redraws the figures of the docs.
//!
//! The drawing is perf-report's, and runs as its example so that this crate stays quick to build.

use anyhow::Result;
use perf_models::{Conditional, examples};
use perf_scoring::Objective;
use perf_scoring::estimate::ActionCells;
use perf_scoring::objective::Divergence;
use perf_scoring::rule::Brier;
use serde_json::{Value, json};

use crate::shell;

const FOLDER: &str = "docs/figures";
const LENGTHS: [usize; 11] = [2, 3, 4, 5, 7, 10, 15, 22, 32, 46, 100];
const LOGS: usize = 50_000;

/// Draws every figure.
pub fn run() -> Result<()> {
    let trials = json!([trial("honest", [0.5, 0.25])?, trial("wrong", [0.7, 0.45])?]);
    std::fs::create_dir_all(shell::root().join(FOLDER))?;
    let mut draw = shell::cargo("run --quiet -p perf-report --example figures --");
    shell::run(draw.arg(FOLDER).arg(trials.to_string()))
}

/// The paper's experiment: the mean of each estimate over seeded logs, as they grow.
fn trial(name: &str, stated: [f64; 2]) -> Result<Value> {
    let model = examples::pathology_2_exploring()?;
    let forecast = Conditional::bernoulli(stated)?;
    let joint = model.intervene(&forecast)?;
    let mut draws = joint.draws(0);
    let mut plug_in = LENGTHS.map(|rows| (rows, 0.0));
    let mut unbiased = plug_in;
    for _ in 0..LOGS {
        let (mut cells, mut rows) = (ActionCells::binary(), 0);
        for (index, length) in LENGTHS.into_iter().enumerate() {
            for draw in draws.by_ref().take(length - rows) {
                cells.observe(draw.action, &forecast.laws()[draw.action], &draw.outcome)?;
            }
            rows = length;
            plug_in[index].1 += cells.plug_in_divergence()? / LOGS as f64;
            unbiased[index].1 += cells.divergence()? / LOGS as f64;
        }
    }
    let divergence = -Divergence(Brier).value(&forecast, &joint)?;
    Ok(json!({ "name": name, "divergence": divergence, "plug_in": plug_in, "unbiased": unbiased }))
}
