//! The classical scores: batches of several sizes, and single calls.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ndarray::{Array, Axis, Dimension, ShapeBuilder};
use perf_models::law::{Gamma, Normal};
use perf_models::seeded;
use perf_scoring::batch::{self, Forecasts, Losses};
use perf_scoring::rule::Energy;
use perf_scoring::{Result, Rule};
use rand::Rng;

fn uniform<D: Dimension>(
    shape: impl ShapeBuilder<Dim = D>,
    seed: u64,
    low: f64,
    high: f64,
) -> Array<f64, D> {
    let mut rng = seeded(seed);
    Array::from_shape_simple_fn(shape, || rng.random_range(low..high))
}

fn time<'a>(criterion: &mut Criterion, name: &str, losses: impl Fn() -> Result<Losses<'a>>) {
    let rows = losses().unwrap().rows();
    let mut group = criterion.benchmark_group(format!("scores/{name}"));
    group.throughput(Throughput::Elements(rows as u64));
    group.bench_function(format!("{rows} rows"), |bencher| {
        bencher.iter(|| losses().unwrap().mean().unwrap())
    });
}

fn classes(criterion: &mut Criterion) {
    for rows in [10, 1003, 1_000_000] {
        let p = uniform(rows, 1, 0.01, 0.99);
        let obs = uniform(rows, 2, 0.0, 1.0).mapv(|u| i64::from(u < 0.3));
        time(criterion, "brier", || {
            batch::brier(&obs, Forecasts::Bernoulli { p: (&p).into() })
        });
        time(criterion, "log", || {
            batch::log(&obs, Forecasts::Bernoulli { p: (&p).into() })
        });
    }
    for (name, by_columns) in [("rps", false), ("rps by columns", true)] {
        let mut probs = uniform((100_000, 10).set_f(by_columns), 3, 0.0, 1.0);
        probs /= &probs.sum_axis(Axis(1)).insert_axis(Axis(1));
        time(criterion, name, || {
            batch::rps(
                3.0,
                Forecasts::Categorical {
                    probs: (&probs).into(),
                },
            )
        });
    }
}

fn parametric(criterion: &mut Criterion) {
    let (shapes, shares) = (uniform(10_001, 1, 1.0, 20.0), uniform(10_001, 2, 0.1, 0.9));
    let counts = uniform(10_001, 3, 0.0, 20.0).floor();
    let (shape, share) = (|| (&shapes).into(), || (&shares).into());
    let families = [
        (
            "normal",
            Forecasts::Normal {
                loc: shape(),
                scale: share(),
            },
        ),
        (
            "logistic",
            Forecasts::Logistic {
                loc: shape(),
                scale: share(),
            },
        ),
        (
            "student t",
            Forecasts::StudentT {
                loc: shape(),
                scale: 3.0.into(),
                df: shape(),
            },
        ),
        (
            "lognormal",
            Forecasts::LogNormal {
                meanlog: share(),
                sdlog: share(),
            },
        ),
        (
            "gamma",
            Forecasts::Gamma {
                shape: shape(),
                rate: share(),
            },
        ),
        ("poisson", Forecasts::Poisson { mean: shape() }),
        (
            "negative binomial",
            Forecasts::NegativeBinomial {
                size: shape(),
                prob: share(),
            },
        ),
        (
            "binomial",
            Forecasts::Binomial {
                size: 20.0.into(),
                prob: share(),
            },
        ),
    ];
    for (name, forecasts) in families {
        time(criterion, &format!("crps {name}"), || {
            batch::crps(&counts, forecasts.clone(), false)
        });
        time(criterion, &format!("log {name}"), || {
            batch::log(&counts, forecasts.clone())
        });
    }
}

fn ensembles(criterion: &mut Criterion) {
    for size in [11, 32, 33, 51, 64, 1000, 1025] {
        let members = uniform((1001, size), 1, -1.0, 1.0);
        let forecasts = || Forecasts::Ensemble {
            members: (&members).into(),
            weights: None,
        };
        time(criterion, &format!("crps of {size} members"), || {
            batch::crps(0.1, forecasts(), false)
        });
    }
    for (rows, size, dimension) in [(1001, 51, 3), (1000, 48, 8), (1001, 51, 9), (1, 1000, 32)] {
        let (members, obs) = (
            uniform((rows, size, dimension), 1, -1.0, 1.0),
            uniform((rows, dimension), 2, -1.0, 1.0),
        );
        let forecasts = || Forecasts::Ensemble {
            members: (&members).into(),
            weights: None,
        };
        time(
            criterion,
            &format!("energy of {size} by {dimension}"),
            || batch::energy(&obs, forecasts(), false),
        );
        time(
            criterion,
            &format!("variogram of {size} by {dimension}"),
            || batch::variogram(&obs, forecasts(), 0.5),
        );
    }
}

fn single(criterion: &mut Criterion) {
    let (normal, gamma) = (
        Normal::new(0.0, 1.0).unwrap(),
        Gamma::new(3.0, 1.0).unwrap(),
    );
    criterion.bench_function("scores/one normal", |bencher| {
        bencher.iter(|| Energy.loss(black_box(&normal), &0.5))
    });
    criterion.bench_function("scores/one gamma", |bencher| {
        bencher.iter(|| Energy.loss(black_box(&gamma), &2.5))
    });
}

criterion_group!(scores, classes, parametric, ensembles, single);
criterion_main!(scores);
