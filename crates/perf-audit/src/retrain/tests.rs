//! A replay with the user's own learner and rule.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::*;
use crate::log;
use crate::table::Input;

/// Forecasts the outcome of a training row with the same features, and else the rate.
struct Memory;

impl Learner for Memory {
    fn fit_and_forecast(
        &self,
        training: &Training<'_>,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Failure> {
        let rate = training.outcomes.iter().sum::<f64>() / training.outcomes.len() as f64;
        let recall = |row| {
            training
                .features
                .rows()
                .into_iter()
                .position(|known| known == row)
        };
        Ok(features
            .rows()
            .into_iter()
            .map(|row| recall(row).map_or(rate, |known| training.outcomes[known]))
            .collect())
    }
}

struct Broken;

impl Learner for Broken {
    fn fit_and_forecast(
        &self,
        _: &Training<'_>,
        _: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Failure> {
        Err(std::fmt::Error.into())
    }
}

/// Gives every row these chances.
struct Always([f64; 2]);

impl Decide for Always {
    fn decide(
        &self,
        actions: &[String],
        forecasts: ArrayView2<'_, f64>,
        _: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>, Failure> {
        assert_eq!(actions, ["0", "1"]);
        Ok(Array2::from_shape_fn(forecasts.dim(), |(_, action)| {
            self.0[action]
        }))
    }
}

/// Each of 200 rows has an id of its own, and each action has as many events as not.
fn replay(
    learner: impl Learner + 'static,
    chances: [f64; 2],
    cross_fit: Option<usize>,
) -> Result<Findings, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trial.csv");
    let rows: String = (0..200)
        .map(|id| format!("{id},{},{}\n", id % 2, id / 2 % 2))
        .collect();
    std::fs::write(&path, format!("id,arm,y\n{rows}")).unwrap();
    let options = TrialOptions {
        log: log::Options {
            action: "arm".into(),
            outcome: vec!["y".into()],
            ..log::Options::default()
        },
        features: vec!["id".into()],
        learner: Some(Arc::new(learner)),
        decision: Decision::Custom(Arc::new(Always(chances))),
        cross_fit,
        retraining: Options {
            rounds: 2,
            ..Options::default()
        },
        ..TrialOptions::default()
    };
    trial(&Input::files([&path]), &options)
}

#[test]
fn a_learner_gains_nothing_from_remembering_rows() {
    let loss = |folds| {
        replay(Memory, [0.5, 0.5], folds)
            .unwrap()
            .conditional
            .rounds[1]
            .record
            .loss
    };
    assert_eq!(loss(Some(1)), 0.0);
    assert!((0.25..0.27).contains(&loss(None)), "{}", loss(None));
}

#[test]
fn a_failure_comes_back_as_it_was_and_bad_chances_are_refused() {
    let Err(Error::External(failure)) = replay(Broken, [0.5, 0.5], None) else {
        panic!()
    };
    assert!(failure.is::<std::fmt::Error>());
    for chances in [[0.5, 0.6], [-0.01, 1.01], [f64::NAN, 1.0]] {
        assert!(matches!(
            replay(Memory, chances, None),
            Err(Error::Train(_))
        ));
    }
}
