//! Our side of the divergence suite.

use ndarray::Array1;
use perf_benches::Case;
use perf_scoring::estimate::{brier_divergence, energy_divergence};

fn main() -> anyhow::Result<()> {
    let case = Case::from_args()?;
    match case.name() {
        "brier" => {
            let outcome: Array1<f64> = case.array("outcome")?;
            let forecast: Array1<f64> = case.array("forecast")?;
            let action: Array1<i64> = case.array("action")?;
            case.time(|| brier_divergence(outcome.view(), forecast.view(), action.view()))
        }
        "energy" => {
            let outcomes: Array1<f64> = case.array("outcomes")?;
            let members: Array1<f64> = case.array("members")?;
            case.time(|| energy_divergence(outcomes.view(), members.view(), false))
        }
        other => anyhow::bail!("no case is called {other}"),
    }
}
