//! The mean and its interval.

use perf_scoring::decision::{Interval, Mean, Relabel, Row};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{Binomial, Discrete};

use crate::{UNIT, assert_close, assert_same, covers, through_json, times};

fn of(rows: impl IntoIterator<Item = (f64, Row)>, range: Option<[f64; 2]>) -> Mean {
    let mut mean = Mean::default();
    for (value, row) in rows.into_iter().filter(|row| row.1.count > 0) {
        mean.observe(value, range, row).unwrap();
    }
    mean
}

fn rate(events: u64, rows: u64) -> Interval {
    of([(1.0, times(events)), (0.0, times(rows - events))], UNIT)
        .interval()
        .unwrap()
}

#[test]
fn each_bound_of_a_rate_holds_by_exact_enumeration() {
    for rows in [1, 2, 5, 20, 100, 1000] {
        let intervals: Vec<Interval> = (0..=rows).map(|events| rate(events, rows)).collect();
        for p in (1..200).map(|step| (f64::from(step) / 200.0).powi(3)) {
            let law = Binomial::new(p, rows).unwrap();
            let chance = |misses: &dyn Fn(&Interval) -> bool| -> f64 {
                (0..=rows)
                    .filter(|&k| misses(&intervals[k as usize]))
                    .map(|k| law.pmf(k))
                    .sum()
            };
            let (low, high) = (chance(&|i| i.upper < p), chance(&|i| i.lower > p));
            assert!(
                low.max(high) < 0.03 && low + high <= 0.05,
                "{rows} {p}: {low} {high}"
            );
        }
    }
}

#[test]
fn a_rate_is_as_narrow_as_clopper_and_pearson() {
    // scipy.stats.binomtest(46, 10000).proportion_ci()
    let found = rate(46, 10_000);
    assert_close(found.lower, 0.003_370, 1e-5);
    assert_close(found.upper, 0.006_131, 1e-5);
}

#[test]
fn counts_are_rows_and_weights_are_not() {
    let one_by_one = (0..40).map(|row| (f64::from(row < 10), Row::action(0)));
    assert_same(of(one_by_one, UNIT).interval().unwrap(), rate(10, 40));
    let heavy = |count| Row {
        weight: 7.0,
        ..times(count)
    };
    assert_same(
        of([(1.0, heavy(10)), (0.0, heavy(30))], UNIT)
            .interval()
            .unwrap(),
        rate(10, 40),
    );
}

#[test]
fn a_cluster_of_copies_is_one_row() {
    let rows = (0..400).map(|row| {
        let cluster = Some(row % 40);
        (
            f64::from(row % 40 < 10),
            Row {
                cluster,
                ..Row::action(0)
            },
        )
    });
    assert_same(of(rows, UNIT).interval().unwrap(), rate(10, 40));
}

#[test]
fn rare_events_among_heavy_weights_are_covered() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // One row in 50 carries half of the weight, and only those rows have events.
    let mut sample = || {
        let rows = (0..500).map(|_| match random.random_bool(0.02) {
            true => (
                f64::from(random.random_bool(0.2)),
                Row {
                    weight: 49.0,
                    ..Row::action(0)
                },
            ),
            false => (0.0, Row::action(0)),
        });
        of(rows, UNIT).interval().unwrap()
    };
    let covered = (0..1000).filter(|_| covers(sample(), 0.1)).count();
    assert!(covered >= 950, "{covered}");
}

#[test]
fn without_a_range_too_little_variety_gives_no_bounds() {
    for mean in [
        of([(3.0, times(500))], None),
        of([(1.0, times(1)), (2.0, times(1))], None),
    ] {
        let interval = mean.interval().unwrap();
        assert_eq!(
            (interval.lower, interval.upper),
            (f64::NEG_INFINITY, f64::INFINITY)
        );
    }
    assert_eq!(Mean::default().interval(), None);
}

#[test]
fn a_large_offset_moves_the_interval_and_nothing_else() {
    let rows = |offset: f64| (0..100).map(move |row| (offset + f64::from(row % 7), Row::action(0)));
    let [near, far] = [0.0, 1e9].map(|offset| of(rows(offset), None).interval().unwrap());
    assert_close(far.lower - 1e9, near.lower, 1e-6);
    assert_close(far.upper - 1e9, near.upper, 1e-6);
}

#[test]
fn merging_saved_parts_equals_one_pass() {
    let row = |row: u32, cluster: u32| {
        let (weight, cluster) = (
            f64::from(1 + row % 4),
            (!row.is_multiple_of(3)).then_some(cluster),
        );
        (
            f64::from(row * row % 11),
            Row {
                weight,
                count: 2,
                cluster,
                ..Row::action(0)
            },
        )
    };
    let whole = of((0..60).map(|i| row(i, i % 5)), None);
    let mut first = of((0..25).map(|i| row(i, i % 5)), None);
    let second = through_json(&of((25..60).map(|i| row(i, 4 - i % 5)), None));
    let ids = Relabel {
        clusters: &[4, 3, 2, 1, 0],
        ..Relabel::default()
    };
    first.merge(&second, &ids).unwrap();
    assert_same(first.interval().unwrap(), whole.interval().unwrap());
}

#[test]
fn bad_rows_are_refused() {
    let mut mean = Mean::default();
    assert!(mean.observe(f64::NAN, None, Row::action(0)).is_err());
    assert!(mean.observe(2.0, UNIT, Row::action(0)).is_err());
    assert!(mean.observe(1.0, UNIT, times(0)).is_err());
    assert!(
        mean.observe(
            1.0,
            UNIT,
            Row {
                weight: -1.0,
                ..Row::action(0)
            }
        )
        .is_err()
    );
    assert_eq!(mean.rows(), 0);
}
