//! The Brier and squared-error estimates against their definitions.

use ndarray::{Array1, array, s};
use perf_models::seeded;
use perf_scoring::estimate::{Kind, Row, Settings, Summary, brier_divergence};
use rand::Rng;

use crate::{Entry, UNBINNED, assert_close, assess, by_definition, random_row, summarise};

pub fn random_log(kind: Kind, rows: usize, seed: u64) -> Vec<Entry> {
    let rng = &mut seeded(seed);
    let entry = |_| {
        let (row, p) = (random_row(rng, seed), rng.random::<f64>());
        match kind {
            Kind::Binary => (row, vec![p], f64::from(rng.random_bool(0.4))),
            Kind::Categorical(_) => (
                row,
                vec![p / 2.0, 1.0 - p, p / 2.0],
                f64::from(rng.random_range(0..3)),
            ),
            Kind::Mean => (row, vec![10.0 * p], rng.random_range(-5.0..20.0)),
        }
    };
    (0..rows).map(entry).collect()
}

pub const KINDS: [Kind; 3] = [Kind::Binary, Kind::Categorical(3), Kind::Mean];

#[test]
fn the_estimate_is_the_mean_over_pairs_with_weights_counts_and_clusters() {
    for (kind, seed) in KINDS
        .into_iter()
        .flat_map(|kind| (0..32).map(move |seed| (kind, seed)))
    {
        let log = random_log(kind, 30, seed);
        let residual = |row: usize, class: usize| match kind {
            Kind::Categorical(_) => f64::from(log[row].2 == class as f64) - log[row].1[class],
            _ => log[row].2 - log[row].1[0],
        };
        let rows: Vec<Row> = log.iter().map(|entry| entry.0).collect();
        let wanted = by_definition(&rows, |i, j| {
            (0..kind.width())
                .map(|k| residual(i, k) * residual(j, k))
                .sum()
        });
        assert_close(
            summarise(kind, &log)
                .assess(&UNBINNED)
                .unwrap()
                .divergence
                .estimate,
            wanted,
        );
        assert_close(assess(kind, &log).unbinned.estimate, wanted);
    }
}

#[test]
fn counts_are_rows_and_the_scale_of_weights_is_nothing() {
    for kind in KINDS {
        let log = random_log(kind, 300, 2);
        let copies = |(row, f, y): &Entry| {
            vec![(Row { count: 1, ..*row }, f.clone(), *y); row.count as usize]
        };
        let heavy = |(row, f, y): &Entry| {
            (
                Row {
                    weight: 250.0,
                    ..*row
                },
                f.clone(),
                *y,
            )
        };
        let wanted = assess(kind, &log).divergence;
        for same in [
            log.iter().flat_map(copies).collect::<Vec<_>>(),
            log.iter().map(heavy).collect(),
        ] {
            let found = assess(kind, &same).divergence;
            assert_close(found.estimate, wanted.estimate);
            assert_close(found.upper, wanted.upper);
            assert_close(found.p_value, wanted.p_value);
        }
    }
}

#[test]
fn two_classes_agree_with_binary() {
    for seed in 0..8 {
        let log = random_log(Kind::Binary, 400, seed);
        let classes: Vec<Entry> = log
            .iter()
            .map(|(row, f, y)| (*row, vec![1.0 - f[0], f[0]], *y))
            .collect();
        let (binary, categorical) = (
            assess(Kind::Binary, &log),
            assess(Kind::Categorical(2), &classes),
        );
        assert_close(
            categorical.divergence.estimate,
            2.0 * binary.divergence.estimate,
        );
        assert_close(categorical.divergence.lower, 2.0 * binary.divergence.lower);
        assert_close(categorical.divergence.upper, 2.0 * binary.divergence.upper);
        assert_close(
            categorical.tolerance.powi(2),
            2.0 * binary.tolerance.powi(2),
        );
        assert_close(categorical.divergence.p_value, binary.divergence.p_value);
    }
}

#[test]
fn a_change_of_units_changes_no_verdict() {
    let celsius = random_log(Kind::Mean, 3000, 0);
    let scaled: Vec<Entry> = celsius
        .iter()
        .map(|(row, f, y)| (*row, vec![1.8 * f[0] + 459.67], 1.8 * y + 459.67))
        .collect();
    let (before, after) = (assess(Kind::Mean, &celsius), assess(Kind::Mean, &scaled));
    assert_close(after.divergence.estimate, 3.24 * before.divergence.estimate);
    assert_close(after.divergence.upper, 3.24 * before.divergence.upper);
    assert_close(after.tolerance, 1.8 * before.tolerance);
    let mean = celsius.iter().map(|entry| entry.2).sum::<f64>() / 3000.0;
    let variance = celsius
        .iter()
        .map(|entry| (entry.2 - mean).powi(2))
        .sum::<f64>()
        / 3000.0;
    assert_close(before.tolerance, 0.1 * variance.sqrt());
}

#[test]
fn the_p_value_is_close_to_that_of_redrawing_the_outcomes() {
    let forecasts: Vec<f64> = (0..300).map(|row| [0.1, 0.3, 0.6][row % 3]).collect();
    let draw = |seed| {
        let rng = &mut seeded(seed);
        let entry =
            |(row, &f): (u32, &f64)| (Row::action(row % 6), vec![f], f64::from(rng.random_bool(f)));
        let log: Vec<Entry> = (0..).zip(&forecasts).map(entry).collect();
        summarise(Kind::Binary, &log)
            .assess(&Settings {
                list: 0,
                ..UNBINNED
            })
            .unwrap()
            .divergence
    };
    let mut redrawn: Vec<_> = (0..4000).map(draw).collect();
    redrawn.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
    for rank in [40, 200, 800] {
        let ratio = redrawn[rank].p_value / (rank as f64 / 4000.0);
        assert!((0.7..1.4).contains(&ratio), "{ratio} at rank {rank}");
    }
}

#[test]
fn bins_cap_the_cells() {
    let log = random_log(Kind::Binary, 5000, 0);
    for bins in [1, 2, 5] {
        let found = summarise(Kind::Binary, &log)
            .assess(&Settings {
                bins: Some(bins),
                ..UNBINNED
            })
            .unwrap();
        assert_eq!(found.ladder.last().unwrap().cells, 9 * bins);
    }
}

#[test]
fn arrays_give_the_same_estimate_on_any_number_of_threads() {
    let rng = &mut seeded(0);
    // The last action is first seen late, and has one row.
    let action: Array1<i64> = (0..200_001)
        .map(|row| {
            if row == 150_001 {
                900
            } else {
                rng.random_range(0..7)
            }
        })
        .collect();
    let forecast = action.mapv(|_| rng.random::<f64>());
    let outcome = action.mapv(|_| rng.random_bool(0.3));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| brier_divergence(outcome.view(), forecast.view(), action.view()).unwrap())
    };
    assert_eq!(on(1), on(3));

    let by_cell = |step: usize| {
        let term = |cell| {
            let rows = (0..action.len())
                .step_by(step)
                .filter(|&row| action[row] == cell);
            let residuals: Vec<f64> = rows
                .map(|row| f64::from(outcome[row]) - forecast[row])
                .collect();
            let squares: f64 = residuals.iter().map(|r| r * r).sum();
            (residuals.iter().sum::<f64>().powi(2) - squares) / (residuals.len() - 1) as f64
        };
        (0..7).map(term).sum::<f64>() / action.len().div_ceil(step) as f64
    };
    assert_close(on(2), by_cell(1));
    let strided = brier_divergence(
        outcome.slice(s![..;2]),
        forecast.slice(s![..;2]),
        action.slice(s![..;2]),
    );
    assert_close(strided.unwrap(), by_cell(2));
}

#[test]
fn bad_input_is_named() {
    let message = |y: [f64; 2], f: [f64; 2], a: [i32; 2]| {
        brier_divergence((&y).into(), (&f).into(), (&a).into())
            .unwrap_err()
            .to_string()
    };
    assert!(message([0.0, f64::NAN], [0.5; 2], [0, 1]).starts_with("row 1: the outcome is NaN"));
    assert!(
        message([0.0; 2], [f64::INFINITY, 0.5], [0, 0]).starts_with("row 0: the forecast is inf")
    );
    assert!(message([0.0; 2], [0.5; 2], [0, -1]).starts_with("row 1: the action is -1"));
    assert!(
        brier_divergence(
            array![1.0].view(),
            array![0.5, 0.5].view(),
            array![0].view()
        )
        .is_err()
    );

    let mut summary = Summary::new(Kind::Binary).unwrap();
    let row = Row::action(0);
    for (row, forecast, outcome, complaint) in [
        (
            row,
            &[47.0][..],
            1.0,
            "the forecast is 47, but must be from 0 to 1",
        ),
        (row, &[0.5], 2.0, "the outcome is 2, but must be 0 or 1"),
        (row, &[], 1.0, "numbers in the forecast is 0"),
        (
            Row {
                weight: -1.0,
                ..row
            },
            &[0.5],
            1.0,
            "the weight is -1",
        ),
        (Row { count: 0, ..row }, &[0.5], 1.0, "the count is 0"),
    ] {
        assert!(
            summary
                .observe(row, forecast, outcome)
                .unwrap_err()
                .to_string()
                .contains(complaint)
        );
    }
    summary.observe(row, &[0.5], 1.0).unwrap();
    summary
        .observe(
            Row {
                cluster: Some(0),
                ..row
            },
            &[0.5],
            1.0,
        )
        .unwrap();
    assert!(
        summary
            .assess(&UNBINNED)
            .unwrap_err()
            .to_string()
            .contains("a cluster for every row")
    );
}

#[test]
fn a_large_log_is_assessed_alike_on_any_number_of_threads() {
    let rng = &mut seeded(3);
    let mut entry = |clustered: bool| {
        let row = Row {
            group: rng.random_range(0..4),
            cluster: clustered.then(|| rng.random_range(0..3_000)),
            ..Row::action(rng.random_range(0..2_000))
        };
        (row, vec![rng.random()], f64::from(rng.random_bool(0.4)))
    };
    for clustered in [false, true] {
        let log: Vec<Entry> = (0..60_000).map(|_| entry(clustered)).collect();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(|| assess(Kind::Binary, &log))
        };
        let found = on(1);
        assert!(found == on(3));
        if !clustered {
            let column = |value: fn(&Entry) -> f64| Array1::from_iter(log.iter().map(value));
            let (outcomes, forecasts) = (column(|entry| entry.2), column(|entry| entry.1[0]));
            let cells = Array1::from_iter(log.iter().map(|(row, ..)| 4 * row.action + row.group));
            let wanted = brier_divergence(outcomes.view(), forecasts.view(), cells.view());
            assert_close(found.unbinned.estimate, wanted.unwrap());
        }
    }
}
