//! Tests of perf-train through its public interface.

mod fitting;
mod looping;
mod runaway;
mod safeguards;

use ndarray::Array2;
use perf_models::law::Sample;
use perf_models::seeded;
use perf_train::{Data, Family, Member, Observable, Predictor, Shape};
use rand::Rng;

/// A member with parameters drawn from −1 to 1.
fn random_member<F: Family<Law: Observable<Real = f64>>>(
    family: F,
    shape: Shape,
    seed: u64,
) -> Member<F> {
    let (blank, mut rng) = (Member::start(family, shape).unwrap(), seeded(seed));
    blank
        .with_theta(
            blank
                .theta()
                .iter()
                .map(|_| rng.random_range(-1.0..1.0))
                .collect(),
        )
        .unwrap()
}

/// Uniform features and actions, with outcomes drawn from `truth`.
fn simulate<F: Family<Law: Observable<Real = f64>>>(
    truth: &Member<F>,
    rows: usize,
    seed: u64,
) -> Data<'static> {
    let (shape, mut rng) = (truth.shape(), seeded(seed));
    let features =
        Array2::from_shape_simple_fn((rows, shape.features), || rng.random_range(-1.0..1.5));
    let actions: Vec<usize> = (0..rows)
        .map(|_| rng.random_range(0..shape.actions))
        .collect();
    let laws = truth.forecast(features.view()).unwrap();
    let outcomes: Vec<f64> = (0..rows)
        .map(|row| F::Law::encode(&laws[[row, actions[row]]].sample(&mut rng)))
        .collect();
    Data::new(outcomes)
        .unwrap()
        .with_actions(actions, shape.actions)
        .unwrap()
        .with_features(features)
        .unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    let close = found
        .iter()
        .zip(wanted)
        .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{found:?} is not within {tolerance} of {wanted:?}");
}
