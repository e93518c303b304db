//! How often the monitor raises a false alarm, and how soon a true one.

use anyhow::Result;
use perf_models::SeededRng;
use perf_scoring::monitor::{Monitor, Observation};
use rand::Rng;

use super::{Line, Section, percent, replicate, share, within_level};

const ALPHA: f64 = 0.05;

/// What a forecaster or the world can know before a row.
#[derive(Default)]
struct Past {
    /// The sum of outcome minus forecast.
    residual: f64,
    /// The rows and the events of each of two actions.
    counts: [(f64, f64); 2],
}

impl Past {
    /// The rate of an action, as a model retrained after every row has it.
    fn learnt(&self, action: usize) -> f64 {
        let (rows, events) = self.counts[action];
        (events + 1.0) / (rows + 2.0)
    }

    /// The action that looks safer, and one time in ten a random one.
    fn choose(&self, rng: &mut SeededRng) -> usize {
        if rng.random_bool(0.1) {
            rng.random_range(0..2)
        } else {
            usize::from(self.learnt(1) < self.learnt(0))
        }
    }
}

/// Gives a row's action, its forecast, and its true probability once the forecast has gone wrong.
type World = fn(&mut SeededRng, &Past) -> (usize, f64, f64);

struct Setting {
    name: &'static str,
    world: World,
    /// The rows before the forecast goes wrong. Until then it is the truth.
    correct_rows: u64,
    wrong_rows: u64,
}

const fn correct(name: &'static str, correct_rows: u64, world: World) -> Setting {
    Setting {
        name,
        world,
        correct_rows,
        wrong_rows: 0,
    }
}

const fn wrong(name: &'static str, correct_rows: u64, wrong_rows: u64, world: World) -> Setting {
    Setting {
        name,
        world,
        correct_rows,
        wrong_rows,
    }
}

const CORRECT: [Setting; 7] = [
    correct("2 actions, 20 rows", 20, shifted),
    correct("2 actions", 10_000, shifted),
    correct("A forecast for each row", 10_000, overconfident),
    correct("Rare events, 0.1%", 10_000, rare),
    correct("200 actions", 10_000, one_of_200),
    correct(
        "The policy and the truth follow a retrained model",
        10_000,
        retrained,
    ),
    correct("The truth follows past residuals", 10_000, offsetting),
];

const WRONG: [Setting; 11] = [
    wrong("20% forecast, 25% true", 0, 20_000, shifted),
    wrong(
        "The same, after 20,000 correct rows",
        20_000,
        20_000,
        shifted,
    ),
    wrong(
        "Twice too far from 50%, so that errors cancel",
        0,
        20_000,
        overconfident,
    ),
    wrong(
        "Offsets its past residuals: 25% or 35%, 30% true",
        0,
        20_000,
        offsetting,
    ),
    wrong(
        "Retrained after each row on all rows, then 10 points low",
        5_000,
        20_000,
        retrained,
    ),
    wrong(
        "Blind to the action: 25% forecast, 20% or 30% true",
        0,
        20_000,
        |rng, _| {
            let action = rng.random_range(0..2);
            (action, 0.25, [0.2, 0.3][action])
        },
    ),
    wrong("50% forecast, 51% true", 0, 200_000, |_, _| (0, 0.5, 0.51)),
    wrong("Rare events: 0.1% forecast, 0.3% true", 0, 50_000, rare),
    wrong("Rare events: 0 forecast, 0.1% true", 0, 50_000, |_, _| {
        (0, 0.0, 0.001)
    }),
    wrong(
        "200 actions, all 20% forecast and 25% true",
        0,
        20_000,
        |rng, _| (rng.random_range(0..200), 0.2, 0.25),
    ),
    wrong(
        "200 actions, one 20% forecast and 50% true",
        0,
        50_000,
        one_of_200,
    ),
];

fn shifted(rng: &mut SeededRng, _: &Past) -> (usize, f64, f64) {
    (rng.random_range(0..2), 0.2, 0.25)
}

fn overconfident(rng: &mut SeededRng, _: &Past) -> (usize, f64, f64) {
    let offset = rng.random_range(-0.15..0.15);
    (rng.random_range(0..2), 0.5 + 2.0 * offset, 0.5 + offset)
}

fn rare(rng: &mut SeededRng, _: &Past) -> (usize, f64, f64) {
    (rng.random_range(0..2), 0.001, 0.003)
}

fn one_of_200(rng: &mut SeededRng, _: &Past) -> (usize, f64, f64) {
    let action = rng.random_range(0..200);
    (action, 0.2, if action == 0 { 0.5 } else { 0.2 })
}

fn retrained(rng: &mut SeededRng, past: &Past) -> (usize, f64, f64) {
    let action = past.choose(rng);
    (
        action,
        past.learnt(action),
        (past.learnt(action) + 0.1).min(1.0),
    )
}

fn offsetting(_: &mut SeededRng, past: &Past) -> (usize, f64, f64) {
    (0, if past.residual > 0.0 { 0.35 } else { 0.25 }, 0.3)
}

/// The row of the alarm, if there is one.
fn watch(setting: &Setting, rng: &mut SeededRng) -> Result<Option<u64>> {
    let (mut monitor, mut past) = (Monitor::new(ALPHA)?, Past::default());
    while monitor.rows() < setting.correct_rows + setting.wrong_rows && monitor.alarm().is_none() {
        let (action, forecast, truth) = (setting.world)(rng, &past);
        let event = rng.random_bool(if monitor.rows() < setting.correct_rows {
            forecast
        } else {
            truth
        });
        monitor.observe(Observation {
            action: action as u32,
            group: None,
            forecast,
            event,
        })?;
        past.residual += f64::from(event) - forecast;
        let (rows, events) = &mut past.counts[action % 2];
        (*rows, *events) = (*rows + 1.0, *events + f64::from(event));
    }
    Ok(monitor.alarm().map(|alarm| alarm.row))
}

fn level(setting: &Setting, runs: u64) -> Result<Line> {
    let alarms = replicate(runs, |rng| watch(setting, rng))?;
    let false_alarms = share(&alarms, Option::is_some);
    let cells = vec![
        setting.name.to_owned(),
        setting.correct_rows.to_string(),
        runs.to_string(),
        percent(false_alarms),
    ];
    Ok(Line {
        cells,
        holds: within_level(false_alarms, alarms.len(), ALPHA),
    })
}

fn delay(setting: &Setting, runs: u64) -> Result<Line> {
    let mut alarms = replicate(runs, |rng| watch(setting, rng))?;
    alarms.retain(|alarm| alarm.is_none_or(|row| row > setting.correct_rows));
    alarms.sort_by_key(|alarm| alarm.unwrap_or(u64::MAX));
    let found = share(&alarms, Option::is_some);
    let rows_until = |part: f64| match alarms.get((part * alarms.len() as f64) as usize) {
        Some(Some(row)) => (row - setting.correct_rows).to_string(),
        _ => format!("over {}", setting.wrong_rows),
    };
    let cells = vec![
        setting.name.to_owned(),
        setting.wrong_rows.to_string(),
        runs.to_string(),
        percent(found),
        rows_until(0.5),
        rows_until(0.9),
    ];
    Ok(Line {
        cells,
        holds: found >= 0.9,
    })
}

pub fn sections(quick: bool) -> Result<Vec<Section>> {
    let (level_runs, delay_runs) = if quick { (200, 40) } else { (2_000, 400) };
    Ok(vec![
        Section {
            title: "The monitor's false alarms",
            method: "Each outcome is drawn from its forecast, and the monitor is looked at after every row. \
                     At α = 0.05, at most 5% of the runs may ever raise the alarm.",
            columns: &["Setting", "Rows", "Runs", "False alarms"],
            lines: CORRECT
                .iter()
                .map(|setting| level(setting, level_runs))
                .collect::<Result<_>>()?,
        },
        Section {
            title: "The monitor's delay",
            method: "The rows from the first wrong forecast to the alarm, at α = 0.05, in the runs without an earlier \
                     false alarm. Each error must be found in at least 90% of them.",
            columns: &[
                "Error",
                "Wrong rows",
                "Runs",
                "Found",
                "Median delay",
                "90th percentile",
            ],
            lines: WRONG
                .iter()
                .map(|setting| delay(setting, delay_runs))
                .collect::<Result<_>>()?,
        },
    ])
}
