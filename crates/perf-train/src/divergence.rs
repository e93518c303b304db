//! Estimating a round's divergence from its log, where the true laws are unknown.
//!
//! Rows are grouped by action and forecast, and each group gives the weighted mean of a kernel over
//! its pairs of distinct rows. Errors that cancel inside a group are missed, and a group of one row
//! adds 0, so this estimates a lower bound. It is never clipped at 0.

use std::collections::BTreeMap;

use perf_models::law::{Normal, Univariate};
use perf_models::{Field, seeded};
use rand::seq::SliceRandom;

use crate::{Data, Observable};

/// The width of a bin of forecasts, in log odds.
const BIN_WIDTH: f64 = 0.5;
/// Rows with a real outcome are paired within runs of so many, which keeps the cost linear.
const RUN_ROWS: usize = 16;

/// The kernel is the dot product of two residuals. The coordinates of each forecast are the
/// probabilities of the classes from `first_class` on, and it is binned by the first of them.
pub(crate) fn brier<L: Observable>(
    forecasts: &[L],
    data: &Data<'_, L::Real>,
    first_class: usize,
) -> f64 {
    let mut cells: BTreeMap<(usize, i32), (Pairs, Vec<f64>)> = BTreeMap::new();
    for (row, forecast) in forecasts.iter().enumerate() {
        let p = forecast.coordinates().next().unwrap_or(0.5);
        let bin = ((p / (1.0 - p)).ln() / BIN_WIDTH).floor() as i32;
        let (pairs, sums) = cells.entry((data.action(row), bin)).or_default();
        let weight = data.weight(row).approximate();
        // A row that stands for several also pairs with itself. In exact data it stands for endless ones.
        let own = if data.is_exact() || weight == 0.0 {
            0.0
        } else {
            weight * weight / data.count(row)
        };
        sums.resize(sums.len().max(forecast.coordinates().count()), 0.0);
        for ((class, p), sum) in (first_class..).zip(forecast.coordinates()).zip(sums) {
            let residual = f64::from(data.outcomes()[row] == class as f64) - p;
            pairs.kernel += residual * (2.0 * weight * *sum + (weight * weight - own) * residual);
            *sum += weight * residual;
        }
        pairs.mass += 2.0 * weight * pairs.weight + (weight * weight - own);
        pairs.weight += weight;
    }
    Pairs::average(cells.into_values().map(|(pairs, _)| pairs))
}

/// The kernel is ½ (E|Xᵢ − yⱼ| + E|Xⱼ − yᵢ| − |yᵢ − yⱼ| − E|Xᵢ − Xⱼ|). Runs need separate rows, so
/// there is no estimate from counted or exact ones.
pub(crate) fn energy(forecasts: &[Normal], data: &Data<'_>) -> Option<f64> {
    if data.is_exact() || (0..data.rows()).any(|row| data.count(row) != 1.0) {
        return None;
    }
    let mut rows: Vec<usize> = (0..data.rows()).collect();
    // The log's own order may follow the outcome, and the runs must not.
    rows.shuffle(&mut seeded(0));
    rows.sort_by(|&a, &b| {
        (data.action(a).cmp(&data.action(b)))
            .then(forecasts[a].loc().total_cmp(&forecasts[b].loc()))
    });
    let (y, mut runs) = (data.outcomes(), Vec::new());
    for run in rows
        .chunk_by(|&a, &b| data.action(a) == data.action(b))
        .flat_map(|rows| rows.chunks(RUN_ROWS))
    {
        let mut pairs = Pairs::default();
        for (position, &i) in run.iter().enumerate() {
            for &j in &run[..position] {
                let across = forecasts[i].mean_distance(y[j]) + forecasts[j].mean_distance(y[i]);
                let within =
                    (y[i] - y[j]).abs() + forecasts[i].mean_distance_between(&forecasts[j]);
                pairs.kernel += data.weight(i) * data.weight(j) * 0.5 * (across - within);
                pairs.mass += data.weight(i) * data.weight(j);
            }
            pairs.weight += data.weight(i);
        }
        runs.push(pairs);
    }
    Some(Pairs::average(runs))
}

/// Sums over one group.
#[derive(Default)]
struct Pairs {
    /// Σ wᵢ wⱼ h(i, j) over pairs.
    kernel: f64,
    /// Σ wᵢ wⱼ over pairs.
    mass: f64,
    /// Σ w over rows.
    weight: f64,
}

impl Pairs {
    fn average(groups: impl IntoIterator<Item = Self>) -> f64 {
        let (sum, weight) = groups.into_iter().fold((0.0, 0.0), |(sum, weight), group| {
            let mean = if group.mass > 0.0 {
                group.kernel / group.mass
            } else {
                0.0
            };
            (sum + group.weight * mean, weight + group.weight)
        });
        sum / weight
    }
}
