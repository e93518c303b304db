//! What a fit does with data that cannot answer the question.

use ndarray::{Array2, Axis, concatenate};
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::family::{
    Differentiate, Gaussian, Logistic, Minimise, Multinomial, Note, Slopes, Stop,
};
use perf_train::{Data, Error, Fit, Predictor, Shape, Trainer};
use rand::Rng;

use crate::{assert_close, random_member, simulate};

fn ordinary(rows: usize) -> Data<'static> {
    simulate(
        &random_member(
            Logistic::new(Slopes::Marginal),
            Shape {
                actions: 1,
                features: 3,
            },
            1,
        ),
        rows,
        2,
    )
}

fn logistic(data: &Data) -> Fit<Logistic> {
    Trainer::new(Logistic::new(Slopes::Marginal), Log)
        .fit(data)
        .unwrap()
}

fn probabilities(fit: &Fit<Logistic>, data: &Data) -> Vec<f64> {
    fit.member
        .forecast(data.features())
        .unwrap()
        .iter()
        .map(|law| law.p())
        .collect()
}

fn with_column(data: &Data<'static>, value: impl Fn(usize) -> f64) -> Data<'static> {
    let column = Array2::from_shape_fn((data.rows(), 1), |(row, _)| value(row));
    data.clone()
        .with_features(concatenate![Axis(1), data.features(), column])
        .unwrap()
}

#[test]
fn a_seldom_taken_action_gets_no_forecast() {
    let actions: Vec<usize> = (0..300).map(|row| usize::from(row < 5)).collect();
    let data = ordinary(300).with_actions(actions, 3).unwrap();
    for slopes in [Slopes::Separate, Slopes::Shared] {
        let fit = Trainer::new(Logistic::new(slopes), Log).fit(&data).unwrap();
        assert!(fit.converged());
        assert_eq!(
            (&fit.unidentified[..], &fit.effective_rows[..]),
            (&[1, 2][..], &[295.0, 5.0, 0.0][..])
        );
        let known = fit
            .forecast(data.features())
            .unwrap()
            .row(0)
            .map(Option::is_some);
        assert_eq!(known.to_vec(), [true, false, false]);
    }
    assert!(logistic(&data).unidentified.is_empty());
    let few = Trainer::new(Logistic::new(Slopes::Separate), Log).fit(&ordinary(12));
    assert!(matches!(
        few,
        Err(Error::TooFewRows {
            found: 12.0,
            needed: 13.0
        })
    ));
}

#[test]
fn one_heavy_row_is_not_many_rows() {
    let actions: Vec<usize> = (0..300).map(|row| row % 2).collect();
    let weights: Vec<f64> = (0..300)
        .map(|row| if row == 1 { 1e4 } else { 1.0 })
        .collect();
    let data = ordinary(300)
        .with_actions(actions, 2)
        .unwrap()
        .with_weights(weights)
        .unwrap();
    assert_eq!(
        Trainer::new(Logistic::new(Slopes::Shared), Log)
            .fit(&data)
            .unwrap()
            .unidentified,
        [1]
    );
}

#[test]
fn constant_and_collinear_columns_are_named_and_change_no_forecast() {
    for rows in [300, 40_000] {
        let plain = ordinary(rows);
        let x = plain.features();
        let padded = with_column(&with_column(&plain, |_| 0.1), |row| {
            3.0 * x[[row, 0]] - x[[row, 2]] / 7.0 + 5.0
        });
        let fit = logistic(&padded);
        assert!(fit.converged());
        assert_eq!(
            fit.notes,
            [
                Note::Constant {
                    action: None,
                    feature: 3
                },
                Note::Collinear {
                    action: None,
                    feature: 4
                }
            ]
        );
        assert_close(
            &probabilities(&fit, &padded),
            &probabilities(&logistic(&plain), &plain),
            1e-8,
        );
    }
}

#[test]
fn the_units_of_features_change_no_forecast() {
    let plain = ordinary(500);
    let mut x = plain.features().to_owned();
    for (column, (factor, offset)) in [(1e-200, 0.0), (1e200, 0.0), (100.0, 1.7e9)]
        .into_iter()
        .enumerate()
    {
        x.column_mut(column)
            .mapv_inplace(|value| value * factor + offset);
    }
    let wild = plain.clone().with_features(x).unwrap();
    let fit = logistic(&wild);
    assert!(fit.converged() && fit.notes.is_empty());
    assert_close(
        &probabilities(&fit, &wild),
        &probabilities(&logistic(&plain), &plain),
        1e-7,
    );
}

#[test]
fn an_outlier_is_not_separation() {
    let plain = ordinary(500);
    let wanted = logistic(&plain.select(&(1..500).collect::<Vec<_>>()).unwrap());
    // Far out on the side that the other rows already favour, so it tells nothing new.
    let mut x = plain.features().to_owned();
    x[[0, 0]] = 1e9 * wanted.member.theta()[1].signum() * (2.0 * plain.outcomes()[0] - 1.0);
    let fit = logistic(&plain.with_features(x).unwrap());
    assert_eq!(fit.stop, Stop::Converged);
    assert_close(fit.member.theta(), wanted.member.theta(), 1e-6);
}

#[test]
fn the_units_of_a_real_outcome_only_rescale_the_fit() {
    let family = Gaussian::new(Slopes::Marginal);
    let plain = simulate(
        &random_member(
            family,
            Shape {
                actions: 1,
                features: 2,
            },
            3,
        ),
        400,
        4,
    );
    let wanted = Trainer::new(family, Energy)
        .fit(&plain)
        .unwrap()
        .member
        .theta()
        .to_vec();
    for (factor, offset) in [(1e-12, 0.0), (1e12, 0.0), (1.0, 1e8)] {
        let outcomes: Vec<f64> = plain
            .outcomes()
            .iter()
            .map(|y| y * factor + offset)
            .collect();
        let fit = Trainer::new(family, Energy)
            .fit(
                &Data::new(outcomes)
                    .unwrap()
                    .with_features(plain.features())
                    .unwrap(),
            )
            .unwrap();
        let &[intercept, ln_scale, first, second] = fit.member.theta() else {
            panic!()
        };
        assert!(fit.converged());
        assert_close(
            &[
                (intercept - offset) / factor,
                ln_scale - factor.ln(),
                first / factor,
                second / factor,
            ],
            &wanted,
            1e-6,
        );
    }
}

#[test]
fn complete_separation_is_named_and_gives_no_certain_forecast() {
    let plain = ordinary(200);
    let data = with_column(&plain, |row| plain.outcomes()[row]);
    let by_brier = Trainer::new(Logistic::new(Slopes::Marginal), Brier)
        .fit(&data)
        .unwrap();
    for fit in [logistic(&data), by_brier] {
        assert_eq!(fit.stop, Stop::Separated);
        assert!(
            fit.notes.contains(&Note::Separating {
                action: None,
                feature: Some(3)
            }),
            "{:?}",
            fit.notes
        );
        for (p, y) in probabilities(&fit, &data).into_iter().zip(data.outcomes()) {
            assert!((1e-5..0.2).contains(&(p - y).abs()), "{p} for {y}");
        }
    }
    assert!(
        Trainer::new(Logistic::new(Slopes::Marginal), Log)
            .ridge(1e-4)
            .fit(&data)
            .unwrap()
            .converged()
    );
}

#[test]
fn a_small_group_without_events_is_named_and_leaves_the_rest_alone() {
    for rows in [400, 40_000] {
        let plain = ordinary(rows);
        let group: Vec<usize> = (0..rows)
            .filter(|&row| plain.outcomes()[row] == 0.0)
            .take(4)
            .collect();
        let fit = logistic(&with_column(&plain, |row| f64::from(group.contains(&row))));
        assert_eq!(
            (fit.stop, &fit.notes[..]),
            (
                Stop::Separated,
                &[Note::Separating {
                    action: None,
                    feature: Some(3)
                }][..]
            )
        );
        assert!(
            (-6.0..-1.0).contains(&fit.member.theta()[4]),
            "{:?}",
            fit.member.theta()
        );
        let rest: Vec<usize> = (0..rows).filter(|row| !group.contains(row)).collect();
        assert_close(
            &fit.member.theta()[..4],
            logistic(&plain.select(&rest).unwrap()).member.theta(),
            0.01,
        );
    }
}

#[test]
fn an_outcome_that_never_varies_is_named() {
    let fit = logistic(&Data::new(vec![0.0; 50]).unwrap());
    assert_eq!(
        (fit.stop, &fit.notes[..]),
        (
            Stop::Separated,
            &[Note::Separating {
                action: None,
                feature: None
            }][..]
        )
    );
    let absent_class = Trainer::new(Multinomial::new(3, Slopes::Marginal), Log)
        .fit(&ordinary(100))
        .unwrap();
    assert_eq!(absent_class.stop, Stop::Separated);

    let x = ordinary(50).features().to_owned();
    for outcomes in [
        vec![7.0; 50],
        x.column(1).iter().map(|x| 2.0 * x + 1.0).collect(),
    ] {
        let data = Data::new(outcomes)
            .unwrap()
            .with_features(x.view())
            .unwrap();
        let family = Gaussian::new(Slopes::Marginal);
        for fit in [
            Trainer::new(family, Log).fit(&data).unwrap(),
            Trainer::new(family, Energy).fit(&data).unwrap(),
        ] {
            assert_eq!(fit.stop, Stop::NoSpread);
            let means: Vec<f64> = fit
                .member
                .forecast(x.view())
                .unwrap()
                .iter()
                .map(|law| law.loc())
                .collect();
            assert_close(&means, data.outcomes(), 1e-9);
        }
    }
}

#[test]
fn running_out_of_steps_is_said() {
    let fit = Trainer::new(Logistic::new(Slopes::Marginal), Log)
        .max_iterations(1)
        .fit(&ordinary(100))
        .unwrap();
    assert_eq!((fit.stop, fit.iterations), (Stop::OutOfIterations, 1));
}

#[test]
fn bad_input_is_named_with_its_place() {
    let trainer = Trainer::new(Logistic::new(Slopes::Marginal), Log);
    let message = |data: &Data| trainer.fit(data).unwrap_err().to_string();
    let holed = with_column(&ordinary(100), |row| if row == 99 { f64::NAN } else { 1.0 });
    assert_eq!(
        message(&holed),
        "row 99: feature 3: the value is NaN, but must be finite"
    );
    assert_eq!(
        message(&Data::new([0.0, 2.0].repeat(10)).unwrap()),
        "row 1: the outcome is 2, but must be 0 or 1"
    );
    assert!(trainer.clone().ridge(-1.0).fit(&ordinary(100)).is_err());
    assert!(matches!(
        trainer.clone().reweight_to([1.0]).fit(&ordinary(100)),
        Err(Error::Missing { .. })
    ));
    assert!(ordinary(2).with_weights(&[0.0, 0.0]).is_err());
    assert!(ordinary(2).with_actions(&[0, 2], 2).is_err());
    assert!(ordinary(2).with_propensities(&[0.5, 0.0]).is_err());
    assert!(Data::new(Vec::new()).is_err());
}

/// Few rows, heavy tails, rare indicators and strong effects.
fn awkward(seed: u64, classes: usize) -> Data<'static> {
    let mut rng = perf_models::seeded(seed);
    let (rows, width) = (rng.random_range(16..80), rng.random_range(1..6));
    let x = Array2::from_shape_fn((rows, width), |(_, column)| {
        match (seed as usize + column) % 3 {
            0 => f64::from(rng.random_bool(0.15)),
            1 => rng.random_range(-1.5_f64..1.5).tan(),
            _ => rng.random_range(-1.0..1.0),
        }
    });
    let strength = rng.random_range(0.0..3.0);
    let outcome = |row: usize| {
        let value: f64 = strength * x.row(row).sum() + rng.random_range(-1.5_f64..1.5).tan();
        if classes == 0 {
            value
        } else {
            (value + 1.0).floor().clamp(0.0, (classes - 1) as f64)
        }
    };
    Data::new((0..rows).map(outcome).collect::<Vec<_>>())
        .unwrap()
        .with_features(x)
        .unwrap()
}

/// Fits 400 awkward logs, and counts those that neither converged nor were found to run away.
fn unfinished<F: Differentiate<R> + Minimise<R>, R>(family: F, rule: R, classes: usize) -> usize {
    let trainer = Trainer::new(family, rule);
    let is_unfinished = |&seed: &u64| {
        let data = awkward(seed, classes);
        let fit = trainer.fit(&data).unwrap();
        assert!(fit.loss.is_finite());
        if fit.converged() {
            let gradient = trainer.gradient(&fit.member, &data).unwrap();
            assert_close(&gradient, &vec![0.0; gradient.len()], 1e-6);
        }
        assert!(
            fit.member.theta().iter().all(|value| value.abs() < 300.0),
            "seed {seed}"
        );
        !matches!(
            fit.stop,
            Stop::Converged | Stop::Separated | Stop::Overconfident
        )
    };
    (0..400).filter(is_unfinished).count()
}

#[test]
fn awkward_logs_converge_or_are_found_to_run_away() {
    let slopes = Slopes::Marginal;
    let counts = [
        unfinished(Logistic::new(slopes), Log, 2),
        unfinished(Multinomial::new(3, slopes), Log, 3),
        unfinished(Gaussian::new(slopes), Log, 0),
        unfinished(Gaussian::new(slopes), Energy, 0),
        unfinished(Logistic::new(slopes), Brier, 2),
        unfinished(Multinomial::new(3, slopes), Brier, 3),
    ];
    assert_eq!(counts, [0; 6]);
}
