//! The value of decision rules.

use perf_scoring::decision::{
    Contest, Decision, MAX_ACTIONS, MAX_FORECAST_ACTIONS, Method, Relabel, Row, RuleValue, Support,
    Valuation, Values,
};

use crate::{UNIT, assert_close, assert_same, covers, through_json};

/// For each of two equally likely contexts, a number for each action.
type Grid = [[f64; 2]; 2];

const TRUTH: Grid = [[0.2, 0.6], [0.7, 0.1]];
const POLICY: Grid = [[0.8, 0.2], [0.3, 0.7]];
/// Wrong, but with the truth's best actions.
const WRONG: Grid = [[0.4, 0.9], [0.3, 0.0]];
const UNIFORM: Grid = [[0.5; 2]; 2];

/// Every context, action and outcome, in exact proportion to its probability.
fn population(policy: Grid) -> impl Iterator<Item = (usize, Decision)> {
    (0..8).filter_map(move |case: usize| {
        let (context, action, event) = (case / 4, case / 2 % 2, case % 2 == 1);
        let p = TRUTH[context][action];
        let count =
            (1e4 * policy[context][action] * if event { p } else { 1.0 - p }).round() as u64;
        let taken = Decision {
            utility: f64::from(event),
            range: UNIT,
            row: Row {
                count,
                ..Row::action(action as u32)
            },
        };
        (count > 0).then_some((context, taken))
    })
}

fn values(policy: Grid, logged: Grid, forecasts: Option<Grid>) -> Values {
    let mut valuation = Valuation::default();
    for (context, taken) in population(policy) {
        let forecasts = forecasts.as_ref().map(|grid| &grid[context][..]);
        valuation
            .observe(
                &taken,
                logged[context][taken.row.action as usize],
                forecasts,
            )
            .unwrap();
    }
    valuation.values(2).unwrap()
}

fn estimate(rule: &RuleValue) -> f64 {
    rule.worth.unwrap().value.estimate
}

#[test]
fn either_right_propensities_or_a_right_forecast_give_the_true_value() {
    for (logged, forecasts) in [(POLICY, WRONG), (UNIFORM, TRUTH), (POLICY, TRUTH)] {
        let values = values(POLICY, logged, Some(forecasts));
        assert_close(estimate(&values.always[0]), 0.45, 1e-12);
        assert_close(estimate(&values.always[1]), 0.35, 1e-12);
        assert_close(values.realised.estimate, 0.28, 1e-12);
    }
    let follow = values(POLICY, POLICY, Some(WRONG))
        .forecast
        .unwrap()
        .worth
        .unwrap();
    assert_eq!(follow.method, Method::DoublyRobust);
    assert_close(follow.value.estimate, 0.65, 1e-12);
    assert_close(follow.gain.estimate, 0.37, 1e-12);
    // Wrong by different factors, whose weights still average 1.
    let logged = [[0.8, 1.0 / 6.0], [0.375, 0.7]];
    assert_close(
        estimate(&values(POLICY, logged, Some(TRUTH)).forecast.unwrap()),
        0.65,
        1e-12,
    );
}

#[test]
fn with_both_wrong_the_value_is_wrong() {
    let found = estimate(&values(POLICY, UNIFORM, Some(WRONG)).always[0]);
    // ½ (0.4 + 1.6 (0.2 − 0.4)) + ½ (0.3 + 0.6 (0.7 − 0.3))
    assert_close(found, 0.31, 1e-12);
}

#[test]
fn weighting_alone_values_the_single_actions() {
    let values = values(POLICY, POLICY, None);
    let first = values.always[0];
    assert_eq!(
        (values.forecast, first.worth.unwrap().method),
        (None, Method::Weighting)
    );
    assert_close(estimate(&first), 0.45, 1e-12);
    assert_close(first.worth.unwrap().gain.estimate, 0.17, 1e-12);
    assert_close(first.mean_weight, 1.0, 1e-12);
    assert_close(first.effective_rows, 4e8 / (1e4 / 0.8 + 1e4 / 0.3), 1e-6);
}

#[test]
fn the_gain_of_weighting_alone_is_paired() {
    // With a fair coin the gain is half the difference of two independent means.
    let gain = values(UNIFORM, UNIFORM, None).always[0].worth.unwrap().gain;
    let error = 0.5 * ((0.45 * 0.55 + 0.35 * 0.65) / 1e4_f64).sqrt();
    let z_for_two_rules = 2.2414;
    assert_close(
        (gain.upper - gain.lower) / (2.0 * z_for_two_rules * error),
        1.0,
        0.05,
    );
}

#[test]
fn an_action_never_taken_is_untested() {
    let only_first = [[1.0, 0.0]; 2];
    let values = values(only_first, only_first, Some(TRUTH));
    assert_eq!(values.always[0].support, Support::Supported);
    for rule in [values.always[1], values.forecast.unwrap()] {
        assert_eq!((rule.support, rule.worth), (Support::Untested, None));
    }
}

#[test]
fn a_deterministic_policy_supports_only_itself() {
    let greedy = [[0.0, 1.0], [1.0, 0.0]];
    let values = values(greedy, greedy, Some(WRONG));
    assert_close(estimate(&values.forecast.unwrap()), 0.65, 1e-12);
    for rule in values.always {
        assert_eq!(
            (rule.support, rule.worth, rule.mean_weight),
            (Support::Unsupported, None, 0.5)
        );
    }
}

#[test]
fn a_small_share_without_overlap_widens_the_interval() {
    let mut valuation = Valuation::default();
    // Action 1 always fails where it is tried, and would succeed on the 4% where it never is.
    for (action, propensity, count) in [(0, 0.5, 480_000), (1, 0.5, 480_000), (0, 1.0, 40_000)] {
        let taken = Decision {
            utility: 0.0,
            range: UNIT,
            row: Row {
                count,
                ..Row::action(action as u32)
            },
        };
        valuation
            .observe(&taken, propensity, Some(&[0.0, 0.0]))
            .unwrap();
    }
    let value = valuation.values(2).unwrap().always[1].worth.unwrap().value;
    assert!(covers(value, 0.04) && value.upper < 0.05, "{value:?}");
}

#[test]
fn merging_by_label_equals_one_pass() {
    for (has_forecasts, has_clusters) in
        [(true, true), (true, false), (false, true), (false, false)]
    {
        let [mut whole, mut first, mut second] = [(); 3].map(|()| Valuation::default());
        for (row, (context, mut taken)) in population(POLICY).enumerate() {
            taken.row.cluster = has_clusters.then_some(row as u32 % 5);
            let (propensity, mut forecasts) =
                (POLICY[context][taken.row.action as usize], WRONG[context]);
            whole
                .observe(&taken, propensity, has_forecasts.then_some(&forecasts))
                .unwrap();
            let part = if row % 3 == 0 {
                &mut first
            } else {
                &mut second
            };
            if row % 3 > 0 {
                taken.row.action = 1 - taken.row.action;
                forecasts.reverse();
            }
            part.observe(&taken, propensity, has_forecasts.then_some(&forecasts))
                .unwrap();
        }
        let ids = Relabel {
            actions: &[1, 0],
            ..Relabel::default()
        };
        first.merge(&through_json(&second), &ids).unwrap();
        let [merged, whole] = [first, whole].map(|valuation| valuation.values(2).unwrap());
        let worths = |values: Values| values.always.into_iter().chain(values.forecast);
        for (found, expected) in worths(merged).zip(worths(whole)) {
            assert_same(found.worth.unwrap().value, expected.worth.unwrap().value);
            assert_same(found.worth.unwrap().gain, expected.worth.unwrap().gain);
        }
    }
}

#[test]
fn a_contest_finds_the_difference_and_none_where_the_rules_agree() {
    let contest = |second: Grid| {
        let mut parts = [Contest::default(), Contest::default()];
        for (x, taken) in population(POLICY) {
            parts[x]
                .observe(
                    &taken,
                    POLICY[x][taken.row.action as usize],
                    [&WRONG[x], &second[x]],
                )
                .unwrap();
        }
        let [mut whole, rest] = parts;
        whole
            .merge(&through_json(&rest), &Relabel::default())
            .unwrap();
        whole.standing().unwrap()
    };
    let against_first_action = contest([[1.0, f64::NAN]; 2]);
    assert_close(
        against_first_action.difference.unwrap().estimate,
        0.2,
        1e-12,
    );
    assert_eq!(against_first_action.differing_rows, 10_000);
    let alike = contest(TRUTH);
    assert_eq!(
        (alike.difference.unwrap().estimate, alike.differing_rows),
        (0.0, 0)
    );
}

#[test]
fn bad_rows_and_too_many_actions_are_refused() {
    let taken = |action: usize| Decision {
        utility: 1.0,
        range: None,
        row: Row::action(action as u32),
    };
    let mut valuation = Valuation::default();
    assert!(valuation.values(1).is_err());
    assert!(valuation.observe(&taken(0), 0.0, None).is_err());
    assert!(valuation.observe(&taken(MAX_ACTIONS), 0.5, None).is_err());
    assert!(
        valuation
            .observe(&taken(0), 0.5, Some(&[f64::NAN]))
            .is_err()
    );
    assert!(
        valuation
            .observe(&taken(0), 0.5, Some(&[0.0; MAX_FORECAST_ACTIONS + 1]))
            .is_err()
    );
    assert_eq!(valuation, Valuation::default());
    valuation.observe(&taken(0), 0.5, None).unwrap();
    assert!(valuation.observe(&taken(0), 0.5, Some(&[0.0])).is_err());
}
