//! The test of whether a column can be the chances of the actions taken.

use perf_scoring::decision::{Contradiction, Propensities, Relabel, Row};

use crate::through_json;

/// From actions, propensities and counts.
fn summary(rows: &[(u32, f64, u64)]) -> Propensities {
    let mut summary = Propensities::default();
    for &(action, propensity, count) in rows {
        let row = Row {
            count,
            ..Row::action(action)
        };
        summary.observe(row, propensity).unwrap();
    }
    summary
}

/// Equally likely contexts, each with its chance of action 1, in exact proportion.
fn two_actions(chances: &[f64], rows: f64, logged: impl Fn(u32, f64) -> f64) -> Propensities {
    let cases = chances.iter().flat_map(|&p| [(1, p), (0, 1.0 - p)]);
    let rows = cases.map(|(action, p)| (action, logged(action, p), (rows * p).round() as u64));
    summary(&rows.filter(|row| row.2 > 0).collect::<Vec<_>>())
}

fn score(action: u32, propensity: f64) -> f64 {
    if action == 1 {
        propensity
    } else {
        1.0 - propensity
    }
}

#[test]
fn a_propensity_score_is_told_from_the_chance_of_the_action_taken() {
    // With 0.7, no action's rows stand for more than the log.
    for chances in [
        &[0.55, 0.45][..],
        &[0.3],
        &[0.7],
        &[0.6, 0.9],
        &[0.1, 0.5, 0.9],
    ] {
        let [right, wrong] = [|_, p| p, score].map(|logged| two_actions(chances, 5e3, logged));
        assert_eq!(right.contradiction(0), None, "{chances:?}");
        assert!(wrong.contradiction(0).is_some(), "{chances:?}");
    }
}

#[test]
fn no_number_of_rows_contradicts_rounding_or_a_lack_of_overlap() {
    let roundings: [fn(u32, f64) -> f64; 4] = [
        |_, p| (100.0 * p).round() / 100.0,
        |_, p| (1000.0 * p).round() / 1000.0,
        |_, p| f64::from((1000.0 * p).round() as f32 / 1000.0),
        |_, p| format!("{p:.1e}").parse().unwrap(),
    ];
    for step in 12..1988 {
        for rounded in roundings {
            let found = two_actions(&[f64::from(step) / 2000.0, 1.0], 1e11, rounded);
            assert_eq!(found.contradiction(0), None, "{step}");
        }
    }
}

#[test]
fn with_more_actions_no_rows_may_stand_for_more_than_the_log() {
    let found = summary(&[(0, 0.25, 2500), (1, 0.25, 2500), (2, 0.25, 5000)]).contradiction(0);
    let share = 0.5 / 0.255;
    assert!(matches!(
        found,
        Some(Contradiction::Action { action: 2, share: found }) if (found - share).abs() < 1e-12
    ));
    let found = summary(&[(0, 0.7, 3000), (1, 0.7, 3000), (2, 0.7, 3000)]).contradiction(0);
    assert!(matches!(found, Some(Contradiction::Likeliest { .. })));
}

#[test]
fn unseen_rows_excuse_only_what_they_could_explain() {
    let found = summary(&[(0, 0.5, 10_000), (1, 0.5, 6000)]);
    assert_eq!(found.contradiction(4000), None);
    assert!(found.contradiction(2000).is_some());
}

#[test]
fn merging_by_label_equals_one_pass() {
    for has_clusters in [false, true] {
        let [mut whole, mut first, mut second] = [(); 3].map(|()| Propensities::default());
        for index in 0..4000 {
            let row = |action, cluster: u32| Row {
                cluster: has_clusters.then_some(cluster),
                ..Row::action(action)
            };
            let (action, cluster) = (u32::from(index % 4 == 0), index % 1000);
            whole.observe(row(action, cluster), 0.5).unwrap();
            match index % 3 {
                0 => first.observe(row(action, cluster), 0.5).unwrap(),
                _ => second.observe(row(1 - action, 999 - cluster), 0.5).unwrap(),
            }
        }
        let ids = Relabel {
            actions: &[1, 0],
            clusters: &(0..1000).rev().collect::<Vec<_>>(),
            ..Relabel::default()
        };
        first.merge(&through_json(&second), &ids).unwrap();
        // The most unseen rows that leave a contradiction measure its strength.
        let [merged, whole] = [first, whole].map(|summary| {
            (0..4000)
                .collect::<Vec<_>>()
                .partition_point(|&n| summary.contradiction(n).is_some())
        });
        assert!(merged == whole && whole > 0, "{merged} {whole}");
    }
}
