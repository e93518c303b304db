//! Seeded feeds that repeat rows, and feeds that only look as if they did.

use perf_models::SeededRng;
use rand::{Rng, SeedableRng};

use super::*;

type Row = (Observation, u64);

fn row(forecast: f64, event: bool, count: u64) -> Row {
    let observation = Observation {
        action: 0,
        group: None,
        forecast,
        event,
    };
    (observation, count)
}

/// Rows with one action, whose forecast is right.
fn draw(seed: u64, rows: usize, forecast: impl Fn(usize) -> f64) -> Vec<Row> {
    let mut rng = SeededRng::seed_from_u64(seed);
    let one = |index| row(forecast(index), rng.random_bool(forecast(index)), 1);
    (0..rows).map(one).collect()
}

/// Feeds each file in a run of its own. The error is the position of the first to be refused.
fn feed<'a>(
    files: impl IntoIterator<Item = &'a [Row]>,
    is_counted: bool,
) -> Result<Vec<Fed>, usize> {
    (files.into_iter().enumerate()).try_fold(Vec::new(), |fed, (position, rows)| {
        let mut memory = Memory::new(fed);
        let mut reading = memory.start(Fed::new("today.csv", None), is_counted);
        rows.iter()
            .try_for_each(|&(row, count)| memory.check(&mut reading, row, count))
            .and_then(|()| memory.finish(reading))
            .map_err(|_| position)?;
        Ok(memory.into_files())
    })
}

fn refused<'a>(files: impl IntoIterator<Item = &'a [Row]>) -> Option<usize> {
    feed(files, false).err()
}

#[test]
fn an_overlap_is_refused_wherever_it_lies() {
    for seed in 0..20 {
        // The same number of events at each rate.
        for (rate, unit) in [(0.5, 100), (0.2, 200), (0.01, 2_000)] {
            let rows = draw(seed, 30 * unit, |_| rate);
            let first = &rows[5 * unit..25 * unit];
            for (start, end) in [(5, 25), (5, 30), (0, 25), (24, 30), (10, 15)] {
                let second = &rows[start * unit..end * unit];
                let case = format!("seed {seed}, rate {rate}, {start} to {end}");
                assert_eq!(refused([first, second]), Some(1), "{case}");
            }
        }
    }
}

#[test]
fn a_grown_log_is_refused_though_late_outcomes_have_been_filled_in() {
    let rows = draw(1, 6_000, |_| 0.2);
    let mut known = rows[..5_000].to_vec();
    for late in [4_990, 4_900, 2_500, 3] {
        known.remove(late);
    }
    assert_eq!(refused([&known[..], &rows]), Some(1));
}

#[test]
fn a_log_that_grows_by_a_row_at_a_time_is_soon_refused() {
    for seed in 0..50 {
        let rows = draw(seed, 30, |_| 0.5);
        assert!(refused((1..=30).map(|end| &rows[..end])).is_some());
    }
}

#[test]
fn the_first_of_many_files_is_still_known_and_the_memory_is_small() {
    let rows = draw(2, 365 * 500, |_| 0.2);
    let year = feed(rows.chunks(500), false).unwrap();
    assert!(serde_json::to_string(&year).unwrap().len() < 64 << 10);
    assert_eq!(refused(rows.chunks(500).chain([&rows[..500]])), Some(365));
}

#[test]
fn new_rows_are_accepted_however_short_or_alike_their_files() {
    for (seed, size) in (0..).zip([1, 2, 5, 20, 60, 300]) {
        for rate in [0.0, 0.001, 0.05, 0.5, 0.99] {
            let rows = draw(seed, 500 * size, |_| rate);
            assert_eq!(refused(rows.chunks(size)), None, "{size} rows at {rate}");
        }
    }
    // The same people every day, of whom nearly all do as was forecast.
    let people = draw(3, 200, |_| 0.5);
    let sharp = |index: usize| [0.001, 0.999][usize::from(people[index % 200].0.event)];
    assert_eq!(refused(draw(4, 200 * 200, sharp).chunks(200)), None);
    // A wrong forecast is for the alarm to find.
    for period in [1, 2, 7] {
        let rows = Vec::from_iter((0..700).map(|index| row(0.1, index % period == 0, 1)));
        assert_eq!(refused([&rows[..]; 5]), None, "period {period}");
    }
}

#[test]
fn counts_are_refused_when_they_return_and_not_when_they_are_new() {
    let days: Vec<Row> = (draw(5, 300 * 1_000, |_| 0.3).chunks(1_000))
        .map(|day| day.iter().filter(|(row, _)| row.event).count() as u64)
        .flat_map(|events| [row(0.3, true, events), row(0.3, false, 1_000 - events)])
        .collect();
    assert!(feed(days.chunks(2), true).is_ok());
    assert_eq!(feed([&days[..14], &days[2..16]], true).err(), Some(1));
    // One day's events have a standard deviation of 14.5, so a match is worth 5.2 bits.
    assert_eq!(feed([&days[..2]; 9], true).err(), Some(4));
}
