//! The divergence estimators against their definitions, and the verdict against those who would game it.

mod definitions;
mod energy;
mod merging;
mod verdicts;

use perf_scoring::estimate::{Assessment, Kind, Row, Settings, Summary};

const UNBINNED: Settings = Settings {
    bins: Some(1),
    tolerance: None,
    list: 1000,
};

/// A row, its forecast and its outcome.
type Entry = (Row, Vec<f64>, f64);

fn summarise(kind: Kind, log: &[Entry]) -> Summary {
    let mut summary = Summary::new(kind).unwrap();
    for (row, forecast, outcome) in log {
        summary.observe(*row, forecast, *outcome).unwrap();
    }
    summary
}

fn assess(kind: Kind, log: &[Entry]) -> Assessment {
    summarise(kind, log).assess(&Settings::default()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, wanted: f64) {
    assert!(
        (found - wanted).abs() <= 1e-9 * wanted.abs() + 1e-14,
        "{found} is not {wanted}"
    );
}

/// Σ_cells W_c · (Σ w_i w_j h(i, j) / Σ w_i w_j) / W, over pairs from different clusters.
fn by_definition(rows: &[Row], term: impl Fn(usize, usize) -> f64) -> f64 {
    let expanded = rows
        .iter()
        .enumerate()
        .flat_map(|(index, row)| vec![index; row.count as usize]);
    let expanded: Vec<usize> = expanded.collect();
    let cell = |index: usize| (rows[index].action, rows[index].group);
    let cells: std::collections::BTreeSet<_> = (0..rows.len()).map(cell).collect();
    let mut total = 0.0;
    for key in cells {
        let members: Vec<usize> = expanded
            .iter()
            .copied()
            .filter(|&index| cell(index) == key)
            .collect();
        let (mut sum, mut pairs) = (0.0, 0.0);
        for (position, &i) in members.iter().enumerate() {
            for &j in &members[..position] {
                if rows[i].cluster.is_none() || rows[i].cluster != rows[j].cluster {
                    sum += rows[i].weight * rows[j].weight * term(i, j);
                    pairs += rows[i].weight * rows[j].weight;
                }
            }
        }
        if pairs > 0.0 {
            total += members.iter().map(|&index| rows[index].weight).sum::<f64>() * sum / pairs;
        }
    }
    total
        / expanded
            .iter()
            .map(|&index| rows[index].weight)
            .sum::<f64>()
}

/// The seed's bits choose whether there are weights, counts and clusters.
fn random_row(rng: &mut impl rand::Rng, seed: u64) -> Row {
    Row {
        action: rng.random_range(0..3),
        group: rng.random_range(0..3),
        weight: if seed & 1 == 0 {
            1.0
        } else {
            rng.random_range(0.1..5.0)
        },
        count: if seed & 2 == 0 {
            1
        } else {
            rng.random_range(1..4)
        },
        cluster: (seed & 4 != 0).then(|| rng.random_range(0..5)),
    }
}
