//! The divergence estimators, on small and large logs.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use ndarray::Array1;
use perf_scoring::estimate::{Kind, Row, Settings, Summary, brier_divergence, energy_divergence};
use rand::Rng;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("divergence");
    let rng = &mut perf_models::seeded(0);
    for (rows, actions) in [(100, 4), (1_000_000, 4), (1_000_000, 10_000)] {
        let action = Array1::from_shape_simple_fn(rows, || rng.random_range(0..actions));
        let forecast = Array1::from_shape_simple_fn(rows, || rng.random::<f64>());
        let outcome = forecast.mapv(|p| f64::from(rng.random_bool(p)));
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(format!("brier/{rows} rows, {actions} actions"), |bencher| {
            bencher.iter(|| {
                brier_divergence(black_box(outcome.view()), forecast.view(), action.view())
            });
        });
        group.bench_function(
            format!("assessment/{rows} rows, {actions} actions"),
            |bencher| {
                bencher.iter(|| {
                    let mut summary = Summary::new(Kind::Binary)?;
                    for row in 0..rows {
                        summary.observe(
                            Row::action(action[row]),
                            &[forecast[row]],
                            outcome[row],
                        )?;
                    }
                    summary.assess(&Settings::default())
                });
            },
        );
        if actions == 4 {
            let members = forecast.mapv(|_| rng.random::<f64>());
            group.bench_function(format!("energy/{rows} + {rows}"), |bencher| {
                bencher
                    .iter(|| energy_divergence(black_box(forecast.view()), members.view(), false));
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
