//! The interfaces suite's audits, through `perf-scoring` alone.

use anyhow::{Result, bail};
use ndarray::Array1;
use perf_benches::Case;
use perf_models::law::Normal;
use perf_scoring::estimate::{EnergySummary, Kind, Row, Settings, Summary};

fn main() -> Result<()> {
    let case = Case::from_args()?;
    let column = |name| case.array(name).map(|values: Array1<f64>| values.to_vec());
    let actions = case.array::<u32, ndarray::Ix1>("action")?.to_vec();
    let rows = || actions.iter().copied().map(Row::action).enumerate();
    let settings = Settings::default();
    let estimate = |summary: Summary| anyhow::Ok(summary.assess(&settings)?.divergence.estimate);
    match case.name() {
        "plain" => {
            let (risks, events, groups) =
                (column("risk")?, column("event")?, vec![0; actions.len()]);
            case.time(|| {
                let mut summary = Summary::new(Kind::Binary)?;
                summary.observe_all(&actions, &groups, &risks, &events)?;
                estimate(summary)
            })
        }
        "weights" => {
            let (risks, events, weights) = (column("risk")?, column("event")?, column("weight")?);
            case.time(|| {
                let mut summary = Summary::new(Kind::Binary)?;
                for (at, row) in rows() {
                    let weight = weights[at];
                    summary.observe(Row { weight, ..row }, &[risks[at]], events[at])?;
                }
                estimate(summary)
            })
        }
        "mean" => {
            let (centres, amounts) = (column("centre")?, column("amount")?);
            case.time(|| {
                let mut summary = Summary::new(Kind::Mean)?;
                for (at, row) in rows() {
                    summary.observe(row, &[centres[at]], amounts[at])?;
                }
                estimate(summary)
            })
        }
        "normal" => {
            let (centres, spreads, amounts) =
                (column("centre")?, column("spread")?, column("amount")?);
            case.time(|| {
                let mut summary = EnergySummary::new();
                for (at, row) in rows() {
                    summary.observe(row, Normal::new(centres[at], spreads[at])?, amounts[at])?;
                }
                anyhow::Ok(summary.assess(&settings)?.divergence.estimate)
            })
        }
        other => bail!("no case is called {other}"),
    }
}
