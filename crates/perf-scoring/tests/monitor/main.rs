//! The monitor against its definition, and its level and power by simulation.

use perf_scoring::monitor::{Bin, Direction, Monitor, Observation};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each positive tilt with its share. The negative ones have the same.
const TILTS: [(f64, f64); 8] = [
    (0.0025, 1.0 / 32.0),
    (0.006, 1.0 / 32.0),
    (0.015, 1.0 / 32.0),
    (0.04, 1.0 / 32.0),
    (0.1, 3.0 / 32.0),
    (0.25, 3.0 / 32.0),
    (0.5, 3.0 / 32.0),
    (1.0, 3.0 / 32.0),
];

fn row(action: u32, forecast: f64, event: bool) -> Observation {
    Observation {
        action,
        group: None,
        forecast,
        event,
    }
}

fn after(rows: &[Observation]) -> Monitor {
    let mut monitor = Monitor::new(0.05).unwrap();
    rows.iter().for_each(|&row| monitor.observe(row).unwrap());
    monitor
}

fn random_rows(count: usize, bias: f64) -> Vec<Observation> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut draw = || {
        let forecast = rng.random_range(0.05..0.7);
        let (action, group) = (rng.random_range(0..3), Some(rng.random_range(0..2)));
        Observation {
            action,
            group,
            forecast,
            event: rng.random_bool(forecast + bias),
        }
    };
    (0..count).map(|_| draw()).collect()
}

/// The mixture as the documentation states it, with one product for each cell, start and tilt.
fn by_definition(rows: &[Observation]) -> f64 {
    let share = |k: usize| {
        let j = (k as f64).log2().floor();
        3.0 / ((j + 3.0) * (j + 4.0) * j.exp2())
    };
    let bin = |row: &Observation| (row.forecast / (1.0 - row.forecast)).log2().floor() as i64;
    let mut e_value = 1.0;
    for [by_action, by_bin, by_group] in [
        [0, 0, 0],
        [0, 1, 0],
        [1, 0, 0],
        [1, 1, 0],
        [0, 0, 1],
        [1, 1, 1],
    ] {
        let key = |row: &Observation| {
            (
                by_action * i64::from(row.action),
                by_bin * bin(row),
                by_group * i64::from(row.group.unwrap()),
            )
        };
        let mut cells = Vec::new();
        for row in rows {
            if !cells.contains(&key(row)) {
                cells.push(key(row));
            }
        }
        for (position, cell) in cells.iter().enumerate() {
            let members: Vec<&Observation> = rows.iter().filter(|row| key(row) == *cell).collect();
            for start in 0..members.len() {
                for (tilt, part) in TILTS.iter().flat_map(|&(t, part)| [(t, part), (-t, part)]) {
                    let factor = |row: &&Observation| {
                        (tilt * f64::from(row.event)).exp() / (1.0 + row.forecast * tilt.exp_m1())
                    };
                    let product: f64 = members[start..].iter().map(factor).product();
                    e_value +=
                        share(position + 1) * share(start + 1) * part * (product - 1.0) / 6.0;
                }
            }
        }
    }
    e_value
}

#[test]
fn the_e_value_is_the_stated_mixture_and_the_alarm_its_first_crossing() {
    let rows = random_rows(150, 0.25);
    let monitor = after(&rows);
    assert!((monitor.e_value() / by_definition(&rows) - 1.0).abs() < 1e-12);
    let first = (1..=rows.len())
        .find(|&length| by_definition(&rows[..length]) >= 20.0)
        .unwrap();
    let alarm = monitor.alarm().unwrap();
    assert_eq!(
        (alarm.row, alarm.evidence.direction),
        (first as u64, Direction::TooLow)
    );
}

#[test]
fn the_mean_e_value_is_one_even_if_forecasts_and_actions_follow_past_outcomes() {
    fn mean(monitor: &Monitor, events: u32, left: u32) -> f64 {
        if left == 0 {
            return monitor.e_value();
        }
        let forecast = f64::from(1 + events) / f64::from(14 - left);
        let branch = |event| {
            let mut monitor = monitor.clone();
            monitor.observe(row(events % 3, forecast, event)).unwrap();
            mean(&monitor, events + u32::from(event), left - 1)
        };
        forecast * branch(true) + (1.0 - forecast) * branch(false)
    }
    assert!((mean(&Monitor::new(0.05).unwrap(), 0, 11) - 1.0).abs() < 1e-13);
    assert!(mean(&Monitor::for_counts(0.05).unwrap(), 0, 11) <= 1.0);
}

/// The row of the alarm in each of `runs` seeded runs. `step` gives action, forecast and truth,
/// from the number of the row and the sum of the residuals so far.
fn alarms(
    runs: u64,
    rows: u64,
    alpha: f64,
    step: impl Fn(&mut ChaCha8Rng, u64, f64) -> (u32, f64, f64),
) -> Vec<u64> {
    let run = |seed| {
        let (mut rng, mut monitor, mut residual) = (
            ChaCha8Rng::seed_from_u64(seed),
            Monitor::new(alpha).unwrap(),
            0.0,
        );
        (0..rows).find_map(|index| {
            let (action, forecast, truth) = step(&mut rng, index, residual);
            let event = rng.random_bool(truth);
            residual += f64::from(event) - forecast;
            monitor.observe(row(action, forecast, event)).unwrap();
            monitor.alarm().map(|alarm| alarm.row)
        })
    };
    (0..runs).filter_map(run).collect()
}

#[test]
fn false_alarms_stay_under_the_level_when_the_world_reacts_to_the_past() {
    let false_alarms = alarms(500, 2_000, 0.2, |rng, _, residual| {
        let action = u32::from(residual > 0.0) + rng.random_range(0..2);
        let truth = 0.1 + 0.2 * f64::from(action) + 0.05 * residual.sin();
        (action, truth, truth)
    });
    assert!(false_alarms.len() <= 100, "{} of 500", false_alarms.len());
}

#[test]
fn a_late_change_is_found_soon() {
    let found = alarms(40, 22_000, 0.01, |rng, index, _| {
        (
            rng.random_range(0..2),
            0.2,
            if index < 20_000 { 0.2 } else { 0.3 },
        )
    });
    assert!(
        found.iter().filter(|&&row| row > 20_000).count() >= 38,
        "{found:?}"
    );
}

#[test]
fn offsetting_past_residuals_does_not_hide_an_error() {
    let found = alarms(40, 2_000, 0.05, |_, _, residual| {
        (0, if residual > 0.0 { 0.45 } else { 0.15 }, 0.3)
    });
    assert_eq!(found.len(), 40);
}

#[test]
fn a_forecast_of_zero_for_a_rare_event_is_found() {
    assert_eq!(
        alarms(20, 30_000, 0.05, |_, _, _| (0, 0.0, 0.001)).len(),
        20
    );
}

#[test]
fn one_wrong_action_among_200_is_found() {
    let found = alarms(10, 60_000, 0.05, |rng, _, _| {
        let action = rng.random_range(0..200);
        (action, 0.2, if action == 7 { 0.5 } else { 0.2 })
    });
    assert_eq!(found.len(), 10);
}

#[test]
fn a_restored_monitor_goes_on_exactly_as_the_original() {
    let rows = random_rows(3_000, 0.05);
    let mut pieces = Monitor::new(0.05).unwrap();
    for piece in rows.chunks(170) {
        piece.iter().for_each(|&row| pieces.observe(row).unwrap());
        pieces = serde_json::from_str(&serde_json::to_string(&pieces).unwrap()).unwrap();
    }
    assert!(pieces.alarm().is_some());
    assert_eq!(
        serde_json::to_string(&pieces).unwrap(),
        serde_json::to_string(&after(&rows)).unwrap()
    );
}

#[test]
fn the_alarm_stays_raised_and_the_e_value_finite() {
    let mut monitor = after(&[row(0, 0.1, true); 5_000]);
    assert!(monitor.e_value() > 1e90 && monitor.e_value().is_finite());
    (0..200_000).for_each(|index| monitor.observe(row(0, 0.1, index % 10 == 0)).unwrap());
    assert!(monitor.e_value() < 1e90 && monitor.alarm().is_some());
}

#[test]
fn counts_raise_an_alarm_only_when_their_totals_are_off() {
    for (events, is_off) in [(2_500, false), (2_800, true)] {
        let mut monitor = Monitor::for_counts(0.05).unwrap();
        monitor.observe_count(row(0, 0.25, true), events).unwrap();
        monitor
            .observe_count(row(0, 0.25, false), 10_000 - events)
            .unwrap();
        assert_eq!(monitor.check().is_some(), is_off);
    }
}

#[test]
fn a_small_error_is_found_down_to_half_the_smallest_tilt() {
    let is_found = |events: u64, rows: u64| {
        let mut monitor = Monitor::for_counts(0.05).unwrap();
        monitor.observe_count(row(0, 0.5, true), events).unwrap();
        monitor
            .observe_count(row(0, 0.5, false), rows - events)
            .unwrap();
        monitor.check().is_some()
    };
    // A standard deviation is 500 events.
    for (events, is_off) in [(512_000, true), (497_500, true), (501_000, false)] {
        assert_eq!(is_found(events, 1_000_000), is_off, "{events}");
    }
    // The log odds are off by 0.00128, and by 0.0012.
    assert!(is_found(5_003_200_000, 10_000_000_000));
    assert!(!is_found(5_003_000_000, 10_000_000_000));
}

#[test]
fn a_small_error_is_found_row_by_row() {
    assert_eq!(
        alarms(10, 150_000, 0.05, |_, _, _| (0, 0.5, 0.512)).len(),
        10
    );
}

#[test]
fn sorting_counts_by_outcome_changes_nothing() {
    let mut rows = random_rows(300, 0.15);
    let e_value = |rows: &[Observation]| {
        let mut monitor = Monitor::for_counts(0.05).unwrap();
        rows.iter().for_each(|&row| monitor.observe(row).unwrap());
        monitor.e_value()
    };
    let in_time_order = e_value(&rows);
    rows.sort_by_key(|row| (!row.event, row.action));
    assert!(in_time_order > 20.0 && (e_value(&rows) / in_time_order - 1.0).abs() < 1e-12);
}

#[test]
fn what_would_break_the_guarantee_is_refused() {
    assert!(
        [0.0, 1.0, f64::NAN]
            .iter()
            .all(|&alpha| Monitor::new(alpha).is_err())
    );
    let mut monitor = after(&[row(0, 0.5, true)]);
    assert!(monitor.observe(row(0, 1.5, true)).is_err());
    assert!(monitor.observe(row(0, f64::NAN, true)).is_err());
    assert!(monitor.observe_count(row(0, 0.5, true), 2).is_err());
    assert!(
        monitor
            .observe(Observation {
                group: Some(0),
                ..row(0, 0.5, true)
            })
            .is_err()
    );
    assert_eq!(monitor.rows(), 1);
    let mut saved = serde_json::to_value(&monitor).unwrap();
    saved["bets"][0]["capital"] = 7.into();
    assert!(serde_json::from_value::<Monitor>(saved).is_err());
}

#[test]
fn each_forecast_lies_in_its_bin() {
    for forecast in [0.0, -0.0, 1e-9, 0.001, 0.3, 0.5, 0.999, 1.0] {
        let (low, high) = Bin::of(forecast).range();
        assert!(
            low <= forecast && forecast <= high && high - low < 0.17,
            "{forecast}"
        );
    }
}
