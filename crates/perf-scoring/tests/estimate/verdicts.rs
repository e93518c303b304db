//! The verdict on forecasters who would game it, and on thin logs.

use perf_models::seeded;
use perf_scoring::estimate::{Doubt, Kind, Row, Settings, Summary, Verdict};
use rand::Rng;

use crate::{Entry, assert_close, assess, summarise};

/// `rows` rows in which `forecaster` gives the row and its forecast, and the truth, from the row's
/// number and the sum of the residuals so far.
fn binary(rows: u32, mut forecaster: impl FnMut(u32, f64) -> (Row, f64, f64)) -> Vec<Entry> {
    let (rng, mut residuals) = (&mut seeded(1), 0.0);
    let entry = |index| {
        let (row, forecast, truth) = forecaster(index, residuals);
        let outcome = f64::from(rng.random_bool(truth));
        residuals += outcome - forecast;
        (row, vec![forecast], outcome)
    };
    (0..rows).map(entry).collect()
}

#[test]
fn errors_that_cancel_across_bins_fail() {
    for (rows, low, high, truth) in [
        (4000, 0.2, 0.8, 0.5),
        (40_000, 0.43, 0.57, 0.5),
        (400_000, 0.001, 0.009, 0.005),
    ] {
        let found = assess(
            Kind::Binary,
            &binary(rows, |row, _| {
                (Row::action(0), [low, high][row as usize % 2], truth)
            }),
        );
        assert!(found.ladder[0].divergence.upper < found.tolerance.powi(2));
        assert_eq!(found.verdict, Verdict::Fail);
    }
}

#[test]
fn errors_that_cancel_in_bins_too_thin_to_keep_apart_do_not_pass() {
    for per_action in [2, 6, 30] {
        let log = binary(120_000, |row, _| {
            (
                Row::action(row / per_action),
                [0.2, 0.8][row as usize % 2],
                0.5,
            )
        });
        let found = assess(Kind::Binary, &log);
        assert_ne!(found.verdict, Verdict::Pass);
        assert!(found.divergence.upper > 0.085);
    }
}

#[test]
fn offsetting_past_residuals_fails() {
    let found = assess(
        Kind::Binary,
        &binary(10_000, |_, residuals| {
            (Row::action(0), (0.3 + 0.2 * residuals).clamp(0.0, 1.0), 0.3)
        }),
    );
    assert!(found.ladder[0].divergence.estimate < 0.0);
    assert_eq!(found.verdict, Verdict::Fail);
}

#[test]
fn scattering_wrong_forecasts_over_one_row_cells_does_not_pass() {
    let scattered = |row, _| {
        if row < 20_000 {
            (Row::action(0), 0.3, 0.3)
        } else {
            (Row::action(row), 0.1, 0.9)
        }
    };
    let found = assess(Kind::Binary, &binary(20_200, scattered));
    assert_eq!(found.verdict, Verdict::Inconclusive);
    assert!(found.doubts.contains(&Doubt::LoneCells));
    assert_close(found.lone_share, 200.0 / 20_200.0);
}

#[test]
fn forecasting_zero_for_a_rare_event_fails() {
    let log = binary(50_000, |_, _| (Row::action(0), 0.0, 0.004));
    assert_eq!(assess(Kind::Binary, &log).verdict, Verdict::Fail);

    let classes = [(0.0, 300_000), (1.0, 196_000), (2.0, 4000)];
    let log = classes.map(|(class, count)| {
        (
            Row {
                count,
                ..Row::action(0)
            },
            vec![0.604, 0.396, 0.0],
            class,
        )
    });
    assert_eq!(assess(Kind::Categorical(3), &log).verdict, Verdict::Fail);
}

#[test]
fn one_event_of_probability_zero_refutes_the_forecast() {
    let log = binary(100, |row, _| (Row::action(0), 0.0, f64::from(row == 0)));
    assert_eq!(assess(Kind::Binary, &log).divergence.p_value, 0.0);
}

#[test]
fn blanking_outcomes_or_forecasts_does_not_pass() {
    let honest = summarise(
        Kind::Binary,
        &binary(20_000, |_, _| (Row::action(0), 0.2, 0.2)),
    );
    let with = |change: &dyn Fn(&mut Summary)| {
        let mut summary = honest.clone();
        change(&mut summary);
        summary.assess(&Settings::default()).unwrap().doubts
    };
    let blanked = |count, forecast: f64| {
        with(&|summary| {
            summary
                .observe_missing(
                    Row {
                        count,
                        ..Row::action(0)
                    },
                    &[forecast],
                )
                .unwrap()
        })
    };
    assert_eq!(blanked(200, 0.2), []);
    assert_eq!(blanked(2000, 0.2), [Doubt::MissingRows]);
    // Few rows, but they are all that there is of their forecast.
    assert_eq!(blanked(200, 0.9), [Doubt::MissingRows]);
    assert_eq!(
        with(&|summary| summary.observe_unforecast(200.0).unwrap()),
        [Doubt::MissingRows]
    );
}

#[test]
fn thin_logs_are_inconclusive_and_say_why() {
    for kind in [Kind::Binary, Kind::Mean] {
        for rows in [0, 1] {
            let found = assess(kind, &binary(rows, |_, _| (Row::action(0), 0.5, 0.5)));
            assert_eq!(
                (found.verdict, &found.doubts[..]),
                (Verdict::Inconclusive, &[Doubt::NothingToCompare][..])
            );
            assert!(found.tolerance.is_finite() && found.loss.is_finite());
        }
    }
    assert_eq!(
        assess(
            Kind::Binary,
            &binary(500, |_, _| (Row::action(0), 0.001, 0.0))
        )
        .doubts,
        [Doubt::NoVariation]
    );

    let summary = summarise(Kind::Mean, &binary(400, |_, _| (Row::action(0), 0.5, 0.5)));
    let lenient = Settings {
        tolerance: Some(0.5),
        ..Settings::default()
    };
    assert_eq!(
        summary.assess(&lenient).unwrap().doubts,
        [Doubt::SmallSample]
    );
}

#[test]
fn the_worst_group_and_a_rare_wrong_action_come_first() {
    let log = binary(30_100, |row, _| match row {
        30_000.. => (
            Row {
                group: row % 10,
                ..Row::action(7)
            },
            0.2,
            0.6,
        ),
        _ => (
            Row {
                group: row % 30,
                ..Row::action(0)
            },
            0.3,
            if row % 30 == 11 { 0.45 } else { 0.3 },
        ),
    });
    let found = assess(Kind::Binary, &log);
    assert_eq!(found.groups[0].id, 11);
    assert_close(
        found.groups[0].adjusted_p_value,
        30.0 * found.groups[0].divergence.p_value,
    );
    let rare = found
        .actions
        .iter()
        .find(|action| action.id == 7)
        .unwrap()
        .divergence;
    assert!(0.05 < rare.lower && rare.lower < 0.16 && 0.16 < rare.upper);
}

/// Rows of action, forecast, outcome and count.
fn counted<const N: usize>(rows: &[(u32, [f64; N], f64, u64)]) -> Vec<Entry> {
    let entry = |&(action, forecast, outcome, count): &(u32, [f64; N], f64, u64)| {
        (
            Row {
                count,
                ..Row::action(action)
            },
            forecast.to_vec(),
            outcome,
        )
    };
    rows.iter().map(entry).collect()
}

#[test]
fn far_forecasts_do_not_widen_the_bins_of_the_rest() {
    let within = |tolerance, log: &[Entry]| {
        let settings = Settings {
            tolerance: Some(tolerance),
            ..Settings::default()
        };
        summarise(Kind::Mean, log).assess(&settings).unwrap()
    };
    let reversed = counted(&[
        (0, [-1.0], 1.0, 5000),
        (0, [1.0], -1.0, 5000),
        (0, [9999.0], 9999.0, 2),
    ]);
    let found = within(1.5, &reversed);
    assert_close(found.divergence.estimate, 4.0 * 10_000.0 / 10_002.0);
    assert_eq!(found.verdict, Verdict::Fail);

    let perfect = counted(&[
        (0, [0.0], 0.0, 500),
        (0, [2.0], 2.0, 500),
        (1, [200.0], 200.0, 500),
        (1, [202.0], 202.0, 500),
    ]);
    assert_eq!(within(0.5, &perfect).verdict, Verdict::Pass);
}

#[test]
fn a_run_of_equal_outcomes_does_not_refute_a_mean() {
    // A claim of 100 with a chance of 1% gives this log more than a third of the time.
    let found = assess(Kind::Mean, &counted(&[(0, [1.0], 0.0, 100)]));
    assert_eq!(found.verdict, Verdict::Inconclusive);
    assert_eq!(
        (found.divergence.lower, found.divergence.p_value),
        (0.0, 1.0)
    );
}

#[test]
fn errors_that_cancel_among_the_less_likely_classes_do_not_pass() {
    let (third, fourth) = ([0.36, 0.33, 0.31, 0.0], [0.36, 0.33, 0.0, 0.31]);
    let log = |after_third, after_fourth| {
        let rows = [(third, after_third), (fourth, after_fourth)]
            .map(|(f, last)| [(0, f, 0.0, 3600), (0, f, 1.0, 3300), (0, f, last, 3100)]);
        assess(Kind::Categorical(4), &counted(rows.as_flattened()))
    };
    assert_eq!(log(2.0, 3.0).verdict, Verdict::Pass);
    assert!(log(3.0, 2.0).doubts.contains(&Doubt::JoinedBins));
}

#[test]
fn forecasting_no_claim_fails_where_claims_are_rare() {
    // One row in 400 claims 1,000, so the mean is 2.5 and the standard deviation 50.
    let claims = |forecast| counted(&[(0, [forecast], 0.0, 399_000), (0, [forecast], 1e3, 1000)]);
    assert_eq!(assess(Kind::Mean, &claims(0.0)).verdict, Verdict::Fail);
    let right = assess(Kind::Mean, &claims(2.5));
    assert_eq!(right.verdict, Verdict::Pass);
    assert_close(right.tolerance, 1e3 * 0.5 * 0.0025 * 0.9975);
}

#[test]
fn wild_outcomes_do_not_excuse_a_mean_that_is_wrong_elsewhere() {
    // The usual outcomes are ±1, and the forecast is 3.
    for (wild, count) in [(1e4, 1), (1e9, 1), (9999.0, 1000), (-999.0, 100)] {
        let mut rows = vec![(0, [3.0], wild, count)];
        rows.extend([-1.0, 1.0].map(|outcome| (0, [3.0], outcome, 500_000)));
        assert_ne!(assess(Kind::Mean, &counted(&rows)).verdict, Verdict::Pass);
    }
}

#[test]
fn large_values_that_are_forecast_well_do_not_excuse_the_rest() {
    let log = |small| {
        counted(&[
            (0, [small], 90.0, 49_500),
            (0, [small], 110.0, 49_500),
            (1, [50_000.0], 50_000.0, 1000),
        ])
    };
    assert_eq!(assess(Kind::Mean, &log(0.0)).verdict, Verdict::Fail);
    assert_eq!(assess(Kind::Mean, &log(100.0)).verdict, Verdict::Pass);
}

#[test]
fn a_mean_that_equals_every_outcome_passes() {
    let rng = &mut seeded(0);
    let exact = |_| {
        let amount = (2.0 * rng.sample::<f64, _>(rand_distr::StandardNormal)).exp();
        (Row::action(0), vec![amount], amount)
    };
    let found = assess(Kind::Mean, &(0..10_000).map(exact).collect::<Vec<Entry>>());
    assert_eq!(
        (found.verdict, found.divergence.upper),
        (Verdict::Pass, 0.0)
    );
}
