//! Inputs of the kinds that have broken other packages.

use ndarray::{Array1, Array2, array};
use perf_models::Error as Input;
use perf_models::law::*;
use perf_scoring::batch::{self, Forecasts, Losses};
use perf_scoring::rule::*;
use perf_scoring::{Error, Result, Rule};

use crate::assert_close;

fn message(losses: Result<Losses>) -> String {
    let by_rows = losses
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|losses| losses.per_row())
        .unwrap_err();
    assert_eq!(
        losses
            .and_then(|losses| losses.mean())
            .unwrap_err()
            .to_string(),
        by_rows.to_string()
    );
    by_rows.to_string()
}

fn ensemble<'a>(members: impl Into<batch::Values<'a>>) -> Forecasts<'a> {
    Forecasts::Ensemble {
        members: members.into(),
        weights: None,
    }
}

#[test]
fn counts_do_not_overflow() -> Result<()> {
    assert_close(
        Energy.loss(&Poisson::new(400.0)?, &1000.0)?,
        588.7179718350415,
        1e-13,
    );
    let whole = batch::crps(
        &[30_i64],
        Forecasts::Poisson {
            mean: (&[30_i32]).into(),
        },
        false,
    )?;
    assert_close(whole.mean()?, 1.274, 4e-4);
    // At this size each count law is normal to about one part in its variance.
    let limit = |variance: f64| Energy.loss(&Normal::new(0.0, variance.sqrt())?, &0.0);
    assert_close(
        Energy.loss(&Poisson::new(1e15)?, &1e15)?,
        limit(1e15)?,
        1e-12,
    );
    assert_close(
        Energy.loss(&Binomial::new(4e15, 0.5)?, &2e15)?,
        limit(1e15)?,
        1e-12,
    );
    assert_close(
        Energy.loss(&NegativeBinomial::new(1e15, 0.5)?, &1e15)?,
        limit(2e15)?,
        1e-12,
    );
    Ok(())
}

#[test]
fn an_overflow_is_an_error_and_never_nan() -> Result<()> {
    // With size 1 the law is geometric, and its CRPS at 0 is (1 − p)² / (p (2 − p)).
    assert_close(
        Energy.loss(&NegativeBinomial::new(1.0, 1e-100)?, &0.0)?,
        5e99,
        1e-13,
    );
    assert!(
        Energy
            .loss(&NegativeBinomial::new(1.0, 1e-160)?, &0.0)
            .is_err()
    );
    let forecast = Forecasts::NegativeBinomial {
        size: 1.0.into(),
        prob: 1e-160.into(),
    };
    assert!(message(batch::crps(0.0, forecast, false)).starts_with("row 0: the loss is NaN"));
    Ok(())
}

#[test]
fn half_whole_sizes_of_the_negative_binomial_work() -> Result<()> {
    assert_close(
        Energy.loss(&NegativeBinomial::new(0.5, 0.2)?, &0.0)?,
        0.6037505743551583,
        1e-13,
    );
    Ok(())
}

#[test]
fn limits_of_parameters_are_valid() -> Result<()> {
    let t = StudentT::new(0.0, 2.0, f64::INFINITY)?;
    assert_close(Energy.loss(&t, &0.5)?, 0.516999625798808, 1e-13);
    assert_eq!(
        Log.loss(&t, &1e80)?,
        Log.loss(&Normal::new(0.0, 2.0)?, &1e80)?
    );
    assert_eq!(
        Energy.loss(&StudentT::new(0.0, 1.0, 0.5)?, &0.0)?,
        f64::INFINITY
    );

    let (one, zero) = (|| 1.0.into(), || 0.0.into());
    let point_masses = [
        Forecasts::Normal {
            loc: one(),
            scale: zero(),
        },
        Forecasts::Logistic {
            loc: one(),
            scale: zero(),
        },
        Forecasts::Laplace {
            loc: one(),
            scale: zero(),
        },
        Forecasts::StudentT {
            loc: one(),
            scale: zero(),
            df: 0.3.into(),
        },
        Forecasts::LogNormal {
            meanlog: zero(),
            sdlog: zero(),
        },
        Forecasts::Uniform {
            lower: one(),
            upper: one(),
        },
        Forecasts::NormalMixture {
            weights: (&[0.5, 0.5]).into(),
            locs: (&[1, 1]).into(),
            scales: (&[0, 0]).into(),
        },
    ];
    for forecast in point_masses {
        let obs = &[1.0, 3.5, -2.0, 0.0, 1.25];
        let crps = batch::crps(obs, forecast.clone(), false)?.per_row()?;
        for (&got, want) in crps.iter().zip([0.0, 2.5, 3.0, 1.0, 0.25]) {
            assert_close(got, want, 1e-15);
        }
        let log = batch::log(obs, forecast.clone())?;
        assert_eq!(
            log.per_row()?,
            array![-1.0, 1.0, 1.0, 1.0, 1.0] * f64::INFINITY,
            "{forecast:?}"
        );
        assert!(matches!(log.mean(), Err(Error::Assumption { .. })));
    }
    Ok(())
}

#[test]
fn outcomes_outside_the_support_are_valid() -> Result<()> {
    assert_close(
        Energy.loss(&Uniform::new(-1.0, 1.0)?, &2.0)?,
        5.0 / 3.0,
        1e-15,
    );
    assert_eq!(Log.loss(&Uniform::new(-1.0, 1.0)?, &2.0)?, f64::INFINITY);
    Ok(())
}

#[test]
fn the_log_of_a_density_does_not_underflow() -> Result<()> {
    assert_close(
        Log.loss(&Normal::new(0.0, 1.0)?, &39.0)?,
        760.5 + 0.5 * std::f64::consts::TAU.ln(),
        1e-15,
    );
    // rate · y underflows here, and y / scale overflows there.
    let ln_ten = std::f64::consts::LN_10;
    assert_close(
        Log.loss(&Gamma::new(2.0, 1e-200)?, &1e-200)?,
        600.0 * ln_ten,
        1e-14,
    );
    let cauchy = StudentT::new(0.0, 1e-200, 1.0)?;
    assert_close(
        Log.loss(&cauchy, &1e200)?,
        600.0 * ln_ten + std::f64::consts::PI.ln(),
        1e-14,
    );
    Ok(())
}

#[test]
fn levels_may_be_0_and_1() -> Result<()> {
    let levels = [0.0, 0.25, 0.5, 0.75, 1.0];
    let forecast = Forecasts::Quantiles {
        levels: (&levels).into(),
        values: (&[1, 3, 5, 7, 9]).into(),
    };
    assert_eq!(batch::wis(5.0, forecast)?.mean()?, 0.4);
    assert_eq!(
        WeightedInterval::new([0.0, 1.0])?.loss(&Normal::new(0.0, 1.0)?, &50.0)?,
        0.0
    );
    Ok(())
}

#[test]
fn classes_are_not_guessed_from_the_data() -> Result<()> {
    assert_eq!(
        batch::brier(&[1], Forecasts::Bernoulli { p: (&[0.4]).into() })?.mean()?,
        0.36
    );
    Ok(())
}

#[test]
fn probabilities_are_never_renormalised() {
    let probs = array![[0.5, 0.5], [0.2, 0.3]];
    let losses = batch::brier(
        &[0, 0],
        Forecasts::Categorical {
            probs: (&probs).into(),
        },
    );
    assert_eq!(
        message(losses),
        "row 1: the probabilities sum to 0.5, but must sum to 1"
    );
    for excess in [-1.1e-6, -0.9e-6, 0.9e-6, 1.1e-6] {
        let probs = [0.5, 0.5 + excess];
        let losses = batch::log(
            0.0,
            Forecasts::Categorical {
                probs: (&probs).into(),
            },
        )
        .unwrap();
        assert_eq!(losses.mean().is_ok(), Categorical::new(probs).is_ok());
    }
}

#[test]
fn the_rps_is_not_divided_by_the_classes() -> Result<()> {
    assert_eq!(
        batch::rps(
            3.0,
            Forecasts::Categorical {
                probs: (&[1, 0, 0, 0]).into()
            }
        )?
        .mean()?,
        3.0
    );
    Ok(())
}

#[test]
fn a_huge_ensemble_needs_no_pair_matrix() -> Result<()> {
    let members = Array1::range(0.0, 1e5, 1.0);
    assert_close(
        Energy.loss(&Ensemble::new(members.to_vec())?, &0.0)?,
        33332.833335,
        1e-13,
    );
    assert_close(
        batch::crps(0.0, ensemble(&members), false)?.mean()?,
        33332.833335,
        1e-13,
    );
    let rows = members.broadcast((3, 100_000)).unwrap();
    assert_close(
        batch::crps(0.0, ensemble(rows), false)?.mean()?,
        33332.833335,
        1e-13,
    );
    Ok(())
}

#[test]
fn fair_and_plain_differ() -> Result<()> {
    let members = array![[0, 1, 2]];
    assert_close(
        batch::crps(4.0, ensemble(&members), false)?.mean()?,
        23.0 / 9.0,
        1e-15,
    );
    assert_close(
        batch::crps(4.0, ensemble(&members), true)?.mean()?,
        7.0 / 3.0,
        1e-15,
    );
    Ok(())
}

#[test]
fn nothing_cancels_far_from_zero() -> Result<()> {
    let members = array![[16_777_000_f32, 16_777_002.0]];
    assert_eq!(
        batch::crps(&[16_777_001_f32], ensemble(&members), false)?.mean()?,
        0.5
    );
    assert_eq!(
        batch::crps(16_777_001.0, ensemble(&members.mapv(f64::from)), false)?.mean()?,
        0.5
    );
    Ok(())
}

#[test]
fn shapes_are_never_broadcast_in_silence() {
    let (column, flat) = (Array2::<f64>::zeros((3, 1)), Array1::<f64>::zeros(3));
    let bernoulli = |p| Forecasts::Bernoulli { p };
    assert_eq!(
        message(batch::brier(&column, bernoulli((&flat).into()))),
        "the number of axes of obs is 2, but must be 1"
    );
    assert_eq!(
        message(batch::brier(&flat, bernoulli((&column).into()))),
        "the number of axes of p is 2, but must be 1"
    );
    assert_eq!(
        message(batch::brier(&flat, bernoulli((&[0.5]).into()))),
        "the number of rows of p is 1, but must be 3"
    );
    // Against n × 1 outcomes, n × m members could be misread as one ensemble of n vectors.
    let square = Array2::<f64>::zeros((3, 3));
    assert!(batch::crps(&column, ensemble(&square), false).is_err());
    assert!(batch::energy(&column, ensemble(&square), false).is_err());
    assert!(batch::energy(&square, ensemble(&square), false).is_err());
}

#[test]
fn invalid_parameters_are_errors_that_name_their_row() {
    let scale = (&[1.0, 1.0, -1.0]).into();
    let losses = batch::crps(
        0.0,
        Forecasts::Normal {
            loc: 0.0.into(),
            scale,
        },
        false,
    );
    assert_eq!(
        message(losses),
        "row 2: scale is -1, but must be finite and at least 0"
    );

    let halves = || Forecasts::Categorical {
        probs: (&[0.5, 0.5]).into(),
    };
    assert_eq!(
        message(batch::log(&[1, 2], halves())),
        "row 1: there is no class 2: it must be below 2"
    );
    assert_eq!(
        message(batch::rps(&[0.5], halves())),
        "row 0: the outcome is 0.5, but must be a whole number, at least 0"
    );

    let mixture = Forecasts::NormalMixture {
        weights: (&[0.5, 0.25]).into(),
        locs: (&[0, 1]).into(),
        scales: (&[1, 1]).into(),
    };
    assert_eq!(
        message(batch::log(0.0, mixture)),
        "row 0: the weights sum to 0.75, but must sum to 1"
    );

    let too_few = Input::TooFew {
        what: "members",
        found: 1,
        needed: 2,
    };
    assert_eq!(
        FairEnergy.loss(&Ensemble::new([1.0]).unwrap(), &0.0),
        Err(too_few.clone().into())
    );
    assert_eq!(
        message(batch::crps(0.0, ensemble(&[1.0]), true)),
        too_few.to_string()
    );

    let flat = array![[1.0, 2.0], [3.0, 3.0]];
    assert!(
        message(batch::dawid_sebastiani(&[0, 0], ensemble(&flat), 0))
            .starts_with("row 1: the determinant")
    );
    let on_a_line = array![[[0.1, 0.3], [0.2, 0.6], [0.7, 2.1]]];
    assert!(
        message(batch::dawid_sebastiani(
            &array![[0, 0]],
            ensemble(&on_a_line),
            1
        ))
        .starts_with("row 0: the determinant")
    );
    assert_eq!(
        message(batch::wis(0.0, halves())),
        "the weighted interval score needs quantiles and their levels"
    );
}
