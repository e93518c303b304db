//! Logs of binary and categorical outcomes.

use anyhow::Result;
use perf_models::SeededRng;
use perf_models::law::{Categorical, Sample};
use perf_scoring::estimate::{Kind, Row, Summary};
use rand::Rng;
use rand_distr::{Binomial, LogNormal};

use super::{SETTINGS, Setting};

/// `copies` actions, each with this many rows (on average, if they are drawn), forecast and truth.
#[derive(Clone, Copy)]
struct Cells {
    copies: u32,
    rows: f64,
    forecast: f64,
    truth: f64,
}

fn cells(copies: u32, rows: u32, forecast: f64, truth: f64) -> Cells {
    Cells {
        copies,
        rows: rows.into(),
        forecast,
        truth,
    }
}

pub fn binary() -> Vec<Setting> {
    let drawn = |name: &str, all: &[Cells]| by_action(name, all, true);
    let fixed = |name: &str, all: &[Cells]| by_action(name, all, false);
    let narrow = |setting| Setting {
        width: Some(0.025),
        ..setting
    };
    vec![
        narrow(drawn("2 actions, n = 5,000", &[cells(2, 2500, 0.5, 0.5)])),
        drawn("2 actions, n = 5,000", &[cells(2, 2500, 0.5, 0.47)]),
        drawn("2 actions, n = 5,000", &[cells(2, 2500, 0.5, 0.45)]),
        drawn("2 actions, n = 5,000", &[cells(2, 2500, 0.5, 0.42)]),
        narrow(drawn(
            "200 actions, n = 20,000",
            &[cells(200, 100, 0.5, 0.5)],
        )),
        drawn("200 actions, n = 20,000", &[cells(200, 100, 0.5, 0.47)]),
        drawn("200 actions, n = 20,000", &[cells(200, 100, 0.3, 0.38)]),
        drawn("2 actions, n = 20", &[cells(2, 10, 0.5, 0.5)]),
        drawn("2 actions, n = 20", &[cells(2, 10, 0.1, 0.1)]),
        drawn("2 actions, n = 20", &[cells(2, 10, 0.5, 0.25)]),
        drawn("2 actions, n = 20", &[cells(2, 10, 0.1, 0.8)]),
        drawn("Rate 0.5%, n = 50,000", &[cells(2, 25_000, 0.005, 0.005)]),
        drawn(
            "Rate 0.5%, forecast 0, n = 50,000",
            &[cells(2, 25_000, 0.0, 0.005)],
        ),
        drawn(
            "Rate 0.5%, 34 actions, n = 10,200",
            &[cells(34, 300, 0.005, 0.005)],
        ),
        drawn(
            "Rate 1.5%, forecast 0.5%, 34 actions",
            &[cells(34, 300, 0.005, 0.015)],
        ),
        drawn("Rate 0.1%, n = 1,000", &[cells(2, 500, 0.001, 0.001)]),
        drawn(
            "Rate 0.01%, mostly no events",
            &[cells(2, 500, 0.0001, 0.0001)],
        ),
        drawn("No events, forecast 2%", &[cells(2, 500, 0.02, 0.0)]),
        drawn(
            "1,000 actions, n = 1,000: many one-row cells",
            &[cells(1000, 1, 0.3, 0.3)],
        ),
        drawn(
            "1,000 actions, n = 1,000: many one-row cells",
            &[cells(1000, 1, 0.3, 0.7)],
        ),
        fixed(
            "All error in 100 one-row cells, beside 2,000 rows",
            &[cells(1, 2000, 0.3, 0.3), cells(100, 1, 0.05, 0.95)],
        ),
        fixed("500 cells of 2 rows", &[cells(500, 2, 0.1, 0.1)]),
        fixed("500 cells of 2 rows", &[cells(500, 2, 0.1, 0.4)]),
        fixed(
            "All error in a cell of 2 rows, beside 2 of 500",
            &[cells(2, 500, 0.05, 0.05), cells(1, 2, 0.05, 0.8)],
        ),
        fixed(
            "All error in a cell of 4 rows, beside 2 of 500",
            &[cells(2, 500, 0.05, 0.05), cells(1, 4, 0.05, 0.7)],
        ),
        fixed(
            "All error in a cell of 4 rows, beside 50 of 400",
            &[cells(50, 400, 0.01, 0.01), cells(1, 4, 0.0, 0.9)],
        ),
        drawn(
            "All error in 1 of 20 actions, n = 2,000",
            &[cells(19, 100, 0.1, 0.1), cells(1, 100, 0.1, 0.9)],
        ),
        drawn(
            "All error in 1 of 200 rare-event actions",
            &[cells(199, 100, 0.02, 0.02), cells(1, 100, 0.02, 0.3)],
        ),
        per_row("Own forecast a row, n = 5,000", 5000, 1, 0.0, Design::Plain),
        per_row(
            "Own forecast a row, n = 5,000",
            5000,
            1,
            0.08,
            Design::Plain,
        ),
        per_row("Own forecast a row, n = 20", 20, 1, 0.0, Design::Plain),
        per_row(
            "Own forecast a row, 40 groups, n = 2,000",
            2000,
            40,
            0.0,
            Design::Plain,
        ),
        per_row(
            "Own forecast a row, 40 groups, n = 2,000",
            2000,
            40,
            0.1,
            Design::Plain,
        ),
    ]
}

pub fn designs() -> Vec<Setting> {
    let designs = [
        ("Lognormal weights, n = 20", 20, Design::Lognormal),
        ("Lognormal weights, n = 3,000", 3000, Design::Lognormal),
        (
            "Non-events sampled, n = 5,000 before",
            5000,
            Design::CaseControl,
        ),
        ("5 clusters of 200", 1000, Design::Clusters(200)),
        ("20 clusters of 100", 2000, Design::Clusters(100)),
        ("200 clusters of 10", 2000, Design::Clusters(10)),
    ];
    let both = |(name, rows, design)| [0.0, 0.1].map(|error| per_row(name, rows, 1, error, design));
    designs.into_iter().flat_map(both).collect()
}

fn by_action(name: &str, all: &[Cells], drawn: bool) -> Setting {
    let all: Vec<Cells> = all
        .iter()
        .flat_map(|cells| vec![*cells; cells.copies as usize])
        .collect();
    let total: f64 = all.iter().map(|cell| cell.rows).sum();
    Setting {
        name: name.into(),
        divergence: all
            .iter()
            .map(|cell| cell.rows / total * (cell.forecast - cell.truth).powi(2))
            .sum(),
        runs: 4000,
        width: None,
        simulate: Box::new(move |rng| {
            let mut summary = Summary::new(Kind::Binary)?;
            let (mut rows_left, mut share_left) = (total as u64, total);
            for (action, cell) in (0..).zip(&all) {
                let rows = if drawn {
                    binomial(rng, rows_left, cell.rows / share_left)?
                } else {
                    cell.rows as u64
                };
                (rows_left, share_left) = (rows_left - rows, share_left - cell.rows);
                let events = binomial(rng, rows, cell.truth)?;
                for (outcome, count) in [(1.0, events), (0.0, rows - events)]
                    .into_iter()
                    .filter(|&(_, count)| count > 0)
                {
                    summary.observe(
                        Row {
                            count,
                            ..Row::action(action)
                        },
                        &[cell.forecast],
                        outcome,
                    )?;
                }
            }
            Ok(summary.assess(&SETTINGS)?)
        }),
    }
}

fn binomial(rng: &mut SeededRng, trials: u64, p: f64) -> Result<u64> {
    Ok(rng.sample(Binomial::new(trials, p.min(1.0))?))
}

#[derive(Clone, Copy, PartialEq)]
enum Design {
    Plain,
    Lognormal,
    CaseControl,
    /// Of this many rows.
    Clusters(u32),
}

/// Two actions, forecasts spread over 0.2 to 0.7, and a truth that is `error` above each.
fn per_row(name: &str, rows: u32, groups: u32, error: f64, design: Design) -> Setting {
    let simulate = move |rng: &mut SeededRng| {
        let mut summary = Summary::new(Kind::Binary)?;
        let mut luck = 0.0;
        for index in 0..rows {
            let mut row = Row {
                group: rng.random_range(0..groups),
                ..Row::action(rng.random_range(0..2))
            };
            if let Design::Clusters(size) = design {
                row.cluster = Some(index / size);
                if index % size == 0 {
                    luck = if rng.random() { 0.15 } else { -0.15 };
                }
            }
            let forecast = rng.random_range(0.2..0.7);
            let event = rng.random_bool(forecast + error + luck);
            match design {
                Design::Lognormal => row.weight = rng.sample(LogNormal::new(0.0, 1.0)?),
                Design::CaseControl if !event && rng.random_bool(0.8) => continue,
                Design::CaseControl if !event => row.weight = 5.0,
                _ => {}
            }
            summary.observe(row, &[forecast], event.into())?;
        }
        Ok(summary.assess(&SETTINGS)?)
    };
    Setting {
        name: name.into(),
        divergence: error * error,
        runs: 2000,
        width: None,
        simulate: Box::new(simulate),
    }
}

pub fn categorical() -> Vec<Setting> {
    let populations: [(&str, &[f64], u32, u32); 5] = [
        ("3 classes, 2 actions, n = 20", &[0.5, 0.3, 0.2], 2, 20),
        ("3 classes, 2 actions, n = 5,000", &[0.5, 0.3, 0.2], 2, 5000),
        (
            "3 classes, one of 0.5%, n = 2,000",
            &[0.6, 0.395, 0.005],
            2,
            2000,
        ),
        ("10 classes, 2 actions, n = 2,000", &[0.1; 10], 2, 2000),
        (
            "4 classes, 200 actions, n = 2,000",
            &[0.7, 0.1, 0.1, 0.1],
            200,
            2000,
        ),
    ];
    let setting = |(name, forecast, actions, rows): (&str, &'static [f64], u32, u32),
                   error: f64| Setting {
        name: name.into(),
        divergence: 2.0 * error * error,
        runs: 10_000,
        width: None,
        simulate: Box::new(move |rng| {
            let mut truth = forecast.to_vec();
            truth[0] -= error;
            truth[forecast.len() - 1] += error;
            let truth = Categorical::new(truth)?;
            let mut summary = Summary::new(Kind::Categorical(forecast.len()))?;
            for _ in 0..rows {
                summary.observe(
                    Row::action(rng.random_range(0..actions)),
                    forecast,
                    truth.sample(rng) as f64,
                )?;
            }
            Ok(summary.assess(&SETTINGS)?)
        }),
    };
    populations
        .into_iter()
        .flat_map(|population| [0.0, 0.08].map(|error| setting(population, error)))
        .collect()
}
