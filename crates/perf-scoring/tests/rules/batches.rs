//! Batches against the rules, with unlike rows side by side, in every layout and on any number of threads.

use std::sync::atomic::{AtomicBool, Ordering};

use ndarray::{Array, Array1, Array2, Array3, Axis, ShapeBuilder, s};
use perf_models::law::*;
use perf_models::{SeededRng, seeded};
use perf_scoring::batch::{self, Forecasts, Losses};
use perf_scoring::rule::*;
use perf_scoring::{Result, Rule};
use rand::Rng;

use crate::assert_close;

fn log_uniform(rng: &mut SeededRng, lowest: f64, highest: f64) -> f64 {
    rng.random_range(lowest.ln()..highest.ln()).exp()
}

#[track_caller]
fn assert_rows(losses: Result<Losses>, tolerance: f64, expected: impl Fn(usize) -> Result<f64>) {
    for (row, &got) in losses.unwrap().per_row().unwrap().iter().enumerate() {
        assert_close(got, expected(row).unwrap(), tolerance);
    }
}

#[test]
fn parametric_batches_match_the_rules_over_wide_ranges() {
    let rng = &mut seeded(1);
    const ROWS: usize = 1501;
    macro_rules! check {
        ($law:ident { $($name:ident: $draw:expr),* }) => {{
            $(let $name: Vec<f64> = (0..ROWS).map(|_| $draw).collect();)*
            let laws: Vec<$law> = (0..ROWS).map(|row| $law::new($($name[row]),*).unwrap()).collect();
            // Every fourth outcome comes from another row's law, and every seventh is moved off the support.
            let obs: Vec<f64> = (0..ROWS)
                .map(|row| laws[if row % 4 == 0 { row / 2 } else { row }].sample(rng) - if row % 7 == 0 { 0.5 } else { 0.0 })
                .collect();
            let forecast = Forecasts::$law { $($name: (&$name).into()),* };
            let crps = batch::crps(&obs, forecast.clone(), false).unwrap().per_row().unwrap();
            let log = batch::log(&obs, forecast).unwrap().per_row().unwrap();
            for (row, (law, y)) in laws.iter().zip(&obs).enumerate() {
                for (got, want, floor) in [(crps[row], Energy.loss(law, y), 0.0), (log[row], Log.loss(law, y), 1.0)] {
                    let want = want.unwrap();
                    let close = want.is_finite() && (got - want).abs() <= 1e-10 * (want.abs() + floor);
                    assert!(got == want || close, "{law:?} at {y:e}: {got:e}, not {want:e}");
                }
                assert!(crps[row] >= 0.0, "{law:?} at {y:e}");
            }
        }};
    }
    check!(Normal {
        loc: rng.random_range(-9.0..9.0),
        scale: log_uniform(rng, 1e-9, 1e9)
    });
    check!(Logistic {
        loc: rng.random_range(-9.0..9.0),
        scale: log_uniform(rng, 1e-9, 1e9)
    });
    check!(Laplace {
        loc: rng.random_range(-9.0..9.0),
        scale: log_uniform(rng, 1e-9, 1e9)
    });
    check!(StudentT {
        loc: rng.random(),
        scale: log_uniform(rng, 1e-9, 1e9),
        df: log_uniform(rng, 0.3, 1e9)
    });
    check!(LogNormal {
        meanlog: rng.random_range(-9.0..9.0),
        sdlog: log_uniform(rng, 1e-3, 30.0)
    });
    check!(Exponential {
        rate: log_uniform(rng, 1e-9, 1e9)
    });
    check!(Gamma {
        shape: log_uniform(rng, 1e-9, 1e9),
        rate: log_uniform(rng, 1e-9, 1e9)
    });
    check!(Beta {
        a: log_uniform(rng, 1e-3, 1e7),
        b: log_uniform(rng, 1e-3, 1e7)
    });
    check!(Uniform {
        lower: rng.random_range(-9.0..0.0),
        upper: log_uniform(rng, 1e-9, 1e9)
    });
    check!(Poisson {
        mean: log_uniform(rng, 1e-9, 1e9)
    });
    check!(NegativeBinomial {
        size: log_uniform(rng, 1e-4, 1e7),
        prob: log_uniform(rng, 1e-5, 1.0)
    });
    check!(Binomial {
        size: log_uniform(rng, 0.5, 1e9).floor(),
        prob: (log_uniform(rng, 1e-9, 1.0) - f64::from(rng.random::<bool>())).abs()
    });
}

#[test]
fn class_batches_match_the_rules_at_every_width() {
    let rng = &mut seeded(2);
    for classes in 1..20 {
        let rows = 20 + classes;
        let raw = Array2::from_shape_fn((rows, classes), |_| rng.random::<f64>());
        let probs = &raw / &raw.sum_axis(Axis(1)).insert_axis(Axis(1));
        let obs: Vec<usize> = (0..rows).map(|_| rng.random_range(0..classes)).collect();
        let forecast = || Forecasts::Categorical {
            probs: (&probs).into(),
        };
        let law = |row| Categorical::new(probs.row(row).to_vec());
        assert_rows(batch::brier(&obs, forecast()), 1e-14, |row| {
            Brier.loss(&law(row)?, &obs[row])
        });
        assert_rows(batch::log(&obs, forecast()), 1e-14, |row| {
            Log.loss(&law(row)?, &obs[row])
        });
        assert_rows(batch::spherical(&obs, forecast()), 1e-14, |row| {
            Spherical.loss(&law(row)?, &obs[row])
        });
        assert_rows(batch::rps(&obs, forecast()), 1e-14, |row| {
            RankedProbability.loss(&law(row)?, &obs[row])
        });
    }
}

#[test]
fn ensemble_batches_match_the_rules_at_every_size() {
    let rng = &mut seeded(3);
    for size in (2..70).chain([257, 1000]) {
        let members =
            Array2::from_shape_fn((13, size), |_| f64::from(rng.random_range(-30..30)) / 7.0);
        let weights = Array2::from_shape_fn((13, size), |(_, member)| {
            f64::from(rng.random_range(0..4) + u8::from(member == 0))
        });
        let obs = Array1::from_shape_fn(13, |_| f64::from(rng.random_range(-40..40)) / 7.0);
        for shared in [false, true] {
            let source = |row| if shared { 0 } else { row };
            let [member_values, weight_values] = [&members, &weights].map(|array| {
                if shared {
                    array.row(0).into()
                } else {
                    batch::Values::from(array)
                }
            });
            let plain = || Forecasts::Ensemble {
                members: member_values.clone(),
                weights: None,
            };
            let weighted = Forecasts::Ensemble {
                members: member_values.clone(),
                weights: Some(weight_values),
            };
            let law = |row| Ensemble::new(members.row(source(row)).to_vec());
            assert_rows(batch::crps(&obs, plain(), false), 1e-13, |row| {
                Energy.loss(&law(row)?, &obs[row])
            });
            assert_rows(batch::crps(&obs, plain(), true), 1e-13, |row| {
                FairEnergy.loss(&law(row)?, &obs[row])
            });
            assert_rows(batch::crps(&obs, weighted, false), 1e-13, |row| {
                let [members, weights] =
                    [&members, &weights].map(|array| array.row(source(row)).to_vec());
                Energy.loss(&WeightedEnsemble::new(members, weights)?, &obs[row])
            });
        }
    }
}

#[test]
fn whole_weights_on_vectors_are_repeated_members() -> Result<()> {
    let rng = &mut seeded(4);
    let members = Array3::from_shape_fn((11, 7, 3), |_| rng.random::<f64>());
    let obs = Array2::from_shape_fn((11, 3), |_| rng.random::<f64>());
    let weights = [0, 3, 1, 2, 1, 1, 2];
    let repeated = |row| {
        VectorEnsemble::new(
            members
                .index_axis(Axis(0), row)
                .select(Axis(0), &[1, 1, 1, 2, 3, 3, 4, 5, 6, 6]),
        )
    };
    let forecast = || Forecasts::Ensemble {
        members: (&members).into(),
        weights: Some((&weights).into()),
    };
    let y = |row| obs.row(row).to_vec();
    assert_rows(batch::energy(&obs, forecast(), false), 1e-13, |row| {
        Energy.loss(&repeated(row)?, &y(row))
    });
    assert_rows(batch::variogram(&obs, forecast(), 0.7), 1e-11, |row| {
        Variogram::new(0.7)?.loss(&repeated(row)?, &y(row))
    });
    assert_rows(batch::dawid_sebastiani(&obs, forecast(), 0), 1e-11, |row| {
        DawidSebastiani.loss(&repeated(row)?, &y(row))
    });
    assert!(batch::energy(&obs, forecast(), true).is_err());
    Ok(())
}

#[test]
fn layout_and_element_type_change_nothing() -> Result<()> {
    let rng = &mut seeded(5);
    let members = Array3::from_shape_fn((2500, 5, 3), |_| f64::from(rng.random_range(-99..99)));
    let obs = members.index_axis(Axis(1), 2).mapv(|x| x + 1.0);
    let losses = |obs: batch::Values, members: batch::Values| {
        batch::energy(
            obs.clone(),
            Forecasts::Ensemble {
                members: members.clone(),
                weights: None,
            },
            false,
        )?
        .per_row()
    };
    let expected = losses((&obs).into(), (&members).into())?;

    let mut by_columns = Array::zeros(members.raw_dim().f());
    by_columns.assign(&members);
    assert_eq!(losses((&obs).into(), (&by_columns).into())?, expected);
    assert_eq!(
        losses(
            (&obs.mapv(|x| x as i8)).into(),
            (&by_columns.mapv(|x| x as f32)).into()
        )?,
        expected
    );
    let backwards = losses(
        obs.slice(s![..;-2, ..]).into(),
        members.slice(s![..;-2, .., ..]).into(),
    )?;
    for (&got, &want) in backwards.iter().zip(expected.slice(s![..;-2])) {
        assert_close(got, want, 1e-14);
    }
    Ok(())
}

#[test]
fn threads_change_neither_the_mean_nor_the_first_error() -> Result<()> {
    let rng = &mut seeded(6);
    let mut p = Array1::from_shape_fn(700_001, |_| rng.random::<f64>());
    let obs = p.mapv(|p| rng.random_bool(p));
    let on = |threads, p: &Array1<f64>| {
        let losses = batch::log(&obs, Forecasts::Bernoulli { p: p.into() }).unwrap();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| (losses.mean(), losses.per_row()))
    };
    let (mean, rows) = on(1, &p);
    assert_eq!(on(3, &p), (mean.clone(), rows.clone()));
    assert_close(mean?, rows?.mean().unwrap(), 1e-12);

    (p[345_678], p[700_000]) = (1.5, -1.0);
    let (mean, rows) = on(3, &p);
    for error in [mean.unwrap_err(), rows.unwrap_err()] {
        assert_eq!(
            error.to_string(),
            "row 345678: p is 1.5, but must be from 0 to 1"
        );
    }
    Ok(())
}

#[test]
fn a_value_that_is_not_finite_is_found_wherever_it_lies() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for (row, column) in (0..11).flat_map(|row| (0..10).map(move |column| (row, column))) {
            let mut table = Array2::from_shape_fn((11, 10), |(_, column)| column as f64);
            table[[row, column]] = bad;
            let (obs, values) = (table.column(0), table.slice(s![.., 1..]));
            let members = || Forecasts::Ensemble {
                members: values.into(),
                weights: None,
            };
            let quantiles = Forecasts::Quantiles {
                levels: (&[0.5; 9]).into(),
                values: values.into(),
            };
            for losses in [
                batch::crps(obs, members(), false),
                batch::dawid_sebastiani(obs, members(), 0),
                batch::wis(obs, quantiles),
            ] {
                let message = losses.unwrap().mean().unwrap_err().to_string();
                assert!(
                    message.starts_with(&format!("row {row}: "))
                        && message.ends_with("must be finite"),
                    "{message}"
                );
            }
        }
    }
}

#[test]
fn an_empty_batch_has_no_losses_and_no_mean() -> Result<()> {
    let losses = batch::brier(&[0.0; 0], Forecasts::Bernoulli { p: 0.5.into() })?;
    assert!(losses.per_row()?.is_empty());
    assert_eq!(
        losses.mean().unwrap_err().to_string(),
        "the number of rows is 0, but must be at least 1"
    );
    Ok(())
}

#[test]
fn a_batch_can_be_stopped() -> Result<()> {
    let stop = AtomicBool::new(false);
    let losses = batch::brier(1.0, Forecasts::Bernoulli { p: 0.5.into() })?.until(&stop);
    assert!(losses.is_brief() && losses.mean() == Ok(0.25));
    stop.store(true, Ordering::Relaxed);
    assert!(losses.mean().is_err() && losses.per_row().is_err());
    Ok(())
}

#[test]
fn columns_give_the_losses_and_the_faults_of_rows() -> Result<()> {
    let rng = &mut seeded(6);
    for (rows, width) in [(1, 3), (2, 2), (7, 9), (8, 1), (1029, 5), (333, 70)] {
        // The last rows are cut off, so a column is followed by numbers that must not be read.
        let mut stored = Array::from_elem((rows + 3, width).f(), f64::NAN);
        let mut members = stored.slice_mut(s![..rows, ..]);
        members.mapv_inplace(|_| rng.random_range(0.5..9.0));
        let obs: Vec<f64> = (0..rows).map(|_| rng.random()).collect();
        let crps = |members: batch::Values| {
            let weights = Some(members.clone());
            batch::crps(&obs, Forecasts::Ensemble { members, weights }, false)?.per_row()
        };
        let by_rows = members.as_standard_layout().into_owned();
        assert_eq!(crps(members.view().into())?, crps((&by_rows).into())?);

        members[(rows - 1, width - 1)] = f64::INFINITY;
        let message = crps(members.view().into()).unwrap_err().to_string();
        let place = format!("row {}: member {}: ", rows - 1, width - 1);
        assert!(message.starts_with(&place), "{message}");
    }
    Ok(())
}
