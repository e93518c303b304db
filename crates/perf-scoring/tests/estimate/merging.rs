//! Merged summaries against one pass.

use perf_models::seeded;
use perf_scoring::decision::Relabel;
use perf_scoring::estimate::{Assessment, Kind, Row, Settings, Summary};
use rand::Rng;

use crate::definitions::{KINDS, random_log};
use crate::{Entry, assert_close, assess, summarise};

fn assert_same(found: &Assessment, wanted: &Assessment) {
    assert_eq!(
        found.ladder.last().unwrap().cells,
        wanted.ladder.last().unwrap().cells
    );
    assert_close(found.divergence.estimate, wanted.divergence.estimate);
    assert_close(found.divergence.upper, wanted.divergence.upper);
    assert_close(found.loss, wanted.loss);
    assert_close(found.tolerance, wanted.tolerance);
}

#[test]
fn relabelled_and_stored_parts_merge_into_one_pass() {
    for (kind, seed) in KINDS
        .into_iter()
        .flat_map(|kind| (0..8).map(move |seed| (kind, seed)))
    {
        let log = random_log(kind, 600, seed);
        let renumbered = |(row, f, y): &Entry| {
            (
                Row {
                    action: 2 - row.action,
                    ..*row
                },
                f.clone(),
                *y,
            )
        };
        let second = summarise(kind, &log[250..].iter().map(renumbered).collect::<Vec<_>>());
        let stored = serde_json::to_string(&summarise(kind, &log[..200])).unwrap();

        let mut merged: Summary = serde_json::from_str(&stored).unwrap();
        for (row, forecast, outcome) in &log[200..250] {
            merged.observe(*row, forecast, *outcome).unwrap();
        }
        merged
            .merge(
                second,
                &Relabel {
                    actions: &[2, 1, 0],
                    ..Relabel::default()
                },
            )
            .unwrap();
        assert_same(
            &merged.assess(&Settings::default()).unwrap(),
            &assess(kind, &log),
        );
    }
}

#[test]
fn a_grid_that_has_to_widen_does_so_whatever_the_order() {
    let rng = &mut seeded(0);
    let entry = |_| {
        let forecast = rng.random_range(-3.0..3.0);
        (
            Row::action(0),
            vec![forecast],
            forecast + rng.random_range(-1.0..1.2),
        )
    };
    let log: Vec<Entry> = (0..600_000).map(entry).collect();
    let mut merged = summarise(Kind::Mean, &log[100_000..]);
    merged
        .merge(summarise(Kind::Mean, &log[..100_000]), &Relabel::default())
        .unwrap();
    let whole = assess(Kind::Mean, &log);
    assert_same(&merged.assess(&Settings::default()).unwrap(), &whole);
    assert!(whole.divergence.lower < 0.01 && 0.01 < whole.divergence.upper);
}

#[test]
fn kinds_do_not_mix() {
    let mut binary = Summary::new(Kind::Binary).unwrap();
    assert!(
        binary
            .merge(Summary::new(Kind::Mean).unwrap(), &Relabel::default())
            .is_err()
    );
}

#[test]
fn the_tolerance_for_rare_claims_merges() {
    let part = |outcome, count| {
        let row = Row {
            count,
            ..Row::action(0)
        };
        summarise(Kind::Mean, &[(row, vec![1.0], outcome)])
    };
    let mut merged = part(0.0, 99);
    merged.merge(part(100.0, 1), &Relabel::default()).unwrap();
    let found = merged.assess(&Settings::default()).unwrap();
    assert_close(found.tolerance, 0.25 * (0.99 * 1.0 + 0.01 * 99.0));
}
