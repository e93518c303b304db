//! Fitting each linear family, and a retraining loop.

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use perf_models::law::Sample;
use perf_models::policy::{Argmin, Explore};
use perf_models::seeded;
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::environment::Replay;
use perf_train::family::{Gaussian, Logistic, Minimise, Multinomial, Slopes};
use perf_train::{Data, Family, Member, Observable, Predictor, Retraining, Shape, Trainer};
use rand::Rng;

/// A trial with two actions and 20 features, whose outcomes come from a member of `family`.
fn trial<F: Family<Law: Observable<Real = f64>>>(
    family: F,
    rows: usize,
) -> perf_train::Result<Data<'static>> {
    let (shape, mut rng) = (
        Shape {
            actions: 2,
            features: 20,
        },
        seeded(0),
    );
    let theta = family
        .start(shape)?
        .iter()
        .map(|_| rng.random_range(-0.5..0.5))
        .collect();
    let features =
        Array2::from_shape_simple_fn((rows, shape.features), || rng.random_range(-1.0..1.0));
    let actions: Vec<usize> = (0..rows)
        .map(|_| rng.random_range(0..shape.actions))
        .collect();
    let laws = Member::new(family, shape, theta)?.forecast(features.view())?;
    let outcomes: Vec<f64> = (0..rows)
        .map(|row| F::Law::encode(&laws[[row, actions[row]]].sample(&mut rng)))
        .collect();
    Data::new(outcomes)?
        .with_actions(actions, shape.actions)?
        .with_features(features)
}

fn fit<F: Minimise<R, Law: Observable<Real = f64>>, R>(
    criterion: &mut Criterion,
    name: &str,
    family: F,
    rule: R,
) {
    let trainer = Trainer::new(family.clone(), rule);
    for rows in [1000, 100_000] {
        let data = trial(family.clone(), rows).expect("a valid trial");
        criterion.bench_function(&format!("fit/{name}/{rows}"), |bencher| {
            bencher.iter(|| trainer.fit(&data).expect("a fit"))
        });
    }
}

fn fits(criterion: &mut Criterion) {
    fit(criterion, "logistic", Logistic::new(Slopes::Separate), Log);
    fit(
        criterion,
        "logistic, shared slopes",
        Logistic::new(Slopes::Shared),
        Log,
    );
    fit(
        criterion,
        "logistic, Brier",
        Logistic::new(Slopes::Separate),
        Brier,
    );
    fit(
        criterion,
        "multinomial",
        Multinomial::new(4, Slopes::Separate),
        Log,
    );
    fit(criterion, "Gaussian", Gaussian::new(Slopes::Separate), Log);
    fit(
        criterion,
        "Gaussian, CRPS",
        Gaussian::new(Slopes::Separate),
        Energy,
    );
}

fn replay(criterion: &mut Criterion) {
    let family = Logistic::new(Slopes::Separate);
    let data = trial(family, 20_000).expect("a valid trial");
    let start = Member::start(family, data.shape()).expect("a valid shape");
    let policy = Explore::new(Argmin, 0.2).expect("a valid share");
    let world: Replay<Member<Logistic>> = Replay::new(data, policy);
    let (trainer, looping) = (Trainer::new(family, Log), Retraining::new(Log));
    criterion.bench_function("fit/20 replayed rounds/20000", |bencher| {
        bencher.iter(|| looping.run(&world, &trainer, start.clone()).expect("a run"));
    });
}

criterion_group!(benches, fits, replay);
criterion_main!(benches);
