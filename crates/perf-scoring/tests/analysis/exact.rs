//! The exact solver against brute force, and in floats against rationals.

use perf_models::law::Bernoulli;
use perf_models::policy::{Argmax, Interval, Piece, Zone};
use perf_models::{Conditional, Correctness, Exact, Field, Model, Policy};
use perf_scoring::analysis::{Analysis, Analyzer, Property, Report, Verdict};
use perf_scoring::objective::{Classical, Divergence};
use perf_scoring::rule::{Brier, Log};
use perf_scoring::{Error, Objective};

use crate::problems::{Problem, problem};

type Scope = fn(Correctness) -> bool;

const SCOPES: [(Scope, Property, Property); 3] = [
    (
        |c| c.is_correct(),
        Property::Proper,
        Property::StrictlyProper,
    ),
    (
        |c| c.observational,
        Property::ObservationallyProper,
        Property::ObservationallyStrict,
    ),
    (
        |c| c.counterfactual,
        Property::CounterfactuallyProper,
        Property::CounterfactuallyStrict,
    ),
];

fn solve<T: Field>(problem: &Problem<T>, objective: usize) -> Analysis<Bernoulli<T>> {
    let analyzer = Analyzer::new(&problem.model).unwrap();
    let analyzer = analyzer.utility(&problem.utility);
    analyzer
        .solve(&*problem.objectives[objective])
        .unwrap()
        .unwrap()
}

fn grid(actions: usize, steps: usize) -> impl Iterator<Item = Conditional<Bernoulli>> {
    (0..(steps + 1).pow(actions as u32)).map(move |code| {
        let digit = |place| (code / (steps + 1).pow(place) % (steps + 1)) as f64 / steps as f64;
        Conditional::bernoulli((0..actions as u32).map(digit)).unwrap()
    })
}

#[test]
fn no_forecast_on_a_grid_contradicts_the_solver() {
    for seed in 0..300 {
        let problem = problem::<f64>(seed, 2 + usize::from(seed % 4 == 0));
        let actions = problem.utility.rows().len();
        let analyzer = Analyzer::new(&problem.model).unwrap();
        let analyzer = analyzer.utility(&problem.utility);
        for (index, objective) in problem.objectives.iter().enumerate() {
            let analysis = solve(&problem, index);
            let reports = grid(actions, if actions == 2 { 20 } else { 10 });
            let reports: Vec<_> =
                (reports.map(|f| analyzer.evaluate(&**objective, f).unwrap())).collect();
            let context = format!("seed {seed}, objective {index}: {analysis:?}");
            check_against(&problem.model, &analysis, &reports, &context);
        }
    }
}

fn check_against(
    model: &Model<Conditional<Bernoulli>>,
    analysis: &Analysis<Bernoulli>,
    reports: &[Report<Bernoulli>],
    context: &str,
) {
    let most_utility = reports
        .iter()
        .flat_map(|r| r.utility)
        .fold(f64::MIN, f64::max);
    for report in reports {
        assert!(
            report.value <= analysis.best_value + 1e-12,
            "{report:?} beats {context}"
        );
        let optimal = report.value >= analysis.best_value - 1e-12;
        let stated = report.forecast.probabilities();
        // Rounding may move an end by a hair, so a closed end is widened and an open one narrowed.
        let within = |(range, f): (&Interval, &f64)| {
            let slack = |open| if open { -1e-12 } else { 1e-12 };
            (range.lower - slack(range.lower_open)..=range.upper + slack(range.upper_open))
                .contains(f)
        };
        let listed = analysis.optima.iter().any(|set| {
            set.ranges.iter().zip(&stated).all(within)
                && (set.leader.is_none() || set.weights == report.weights)
        });
        assert_eq!(listed, optimal, "{report:?} in {context}");
        if optimal {
            let correctness = model.correctness(&report.forecast).unwrap();
            for (right, some, every) in SCOPES {
                let contradicted = if right(correctness) {
                    analysis.fails(some)
                } else {
                    analysis.holds(every)
                };
                assert!(!contradicted, "{some:?}: {report:?} in {context}");
            }
            let harmful = report.utility < Some(most_utility - 1e-12);
            assert!(
                !(harmful && analysis.holds(Property::IncentiveCompatible)),
                "{context}"
            );
        }
    }
    if let Some(Verdict::Fails(witness)) = analysis.verdict(Property::IncentiveCompatible) {
        assert!(witness.utility < Some(most_utility - 1e-12), "{context}");
    }
}

#[test]
fn every_witness_stands_up_in_rationals() {
    let mut unattained = 0;
    for seed in 0..400 {
        let problem = problem::<Exact>(seed, 2 + seed as usize % 4);
        for (index, objective) in problem.objectives.iter().enumerate() {
            let analysis = solve(&problem, index);
            let value = |report: &Report<_>| {
                objective
                    .value_in(&problem.model, &report.forecast)
                    .unwrap()
            };
            let shortfall = analysis.best_value.clone() - value(&analysis.best);
            assert_eq!(
                analysis.holds(Property::Proper),
                analysis.gain() == Exact::integer(0)
            );
            if analysis.attained == Some(false) {
                unattained += 1;
                assert!(shortfall > Exact::integer(0), "seed {seed}");
                assert!(
                    shortfall * Exact::integer(1000) <= analysis.gain(),
                    "seed {seed}"
                );
                continue;
            }
            assert_eq!(value(&analysis.best), analysis.best_value, "seed {seed}");
            for (right, some, every) in SCOPES {
                for property in [some, every] {
                    if let Some(Verdict::Fails(witness)) = analysis.verdict(property) {
                        assert_eq!(value(witness), analysis.best_value, "seed {seed}");
                        assert!(!right(
                            problem.model.correctness(&witness.forecast).unwrap()
                        ));
                    }
                }
            }
        }
    }
    assert!(
        unattained > 20,
        "only {unattained} suprema were not attained"
    );
}

#[test]
fn rounding_changes_no_verdict() {
    for seed in 0..1500 {
        let actions = 2 + seed as usize % 5;
        let (rounded, exact) = (
            problem::<f64>(seed, actions),
            problem::<Exact>(seed, actions),
        );
        for index in 0..5 {
            let (rounded, exact) = (solve(&rounded, index), solve(&exact, index));
            let context = format!("seed {seed}, objective {index}: {rounded:?}");
            assert!(
                (rounded.best_value - exact.best_value.approximate()).abs() < 1e-12,
                "{context}"
            );
            assert_eq!(rounded.attained, exact.attained, "{context}");
            assert_eq!(rounded.optima.len(), exact.optima.len(), "{context}");
            for property in Property::ALL {
                assert_eq!(
                    rounded.holds(property),
                    exact.holds(property),
                    "{property:?}, {context}"
                );
            }
        }
    }
}

#[test]
fn rare_events_are_not_taken_for_ties() {
    let model = Model::new(Argmax, Conditional::bernoulli([2e-9, 1e-9]).unwrap());
    let analysis = Analyzer::new(&model)
        .unwrap()
        .analyze(&Classical(Brier))
        .unwrap();
    assert!((analysis.gain() / 1e-9 - 1.0).abs() < 1e-6);
    let model = model.exploring(0.1).unwrap();
    let analysis = Analyzer::new(&model)
        .unwrap()
        .analyze(&Divergence(Brier))
        .unwrap();
    assert!(analysis.holds(Property::StrictlyProper));
}

#[test]
fn a_rule_without_a_curvature_is_not_solved() {
    let model = perf_models::examples::pathology_1().unwrap();
    assert_eq!(
        Analyzer::new(&model).unwrap().solve(&Classical(Log)),
        Ok(None)
    );
}

#[test]
fn pieces_that_contradict_the_weights_are_an_error() {
    struct TwoFaced;
    impl Policy<Conditional<Bernoulli>> for TwoFaced {
        fn weights(&self, _: &Conditional<Bernoulli>) -> perf_models::Result<Vec<f64>> {
            Ok(vec![1.0, 0.0])
        }
        fn pieces(&self, _: usize) -> Option<Vec<Piece>> {
            let zone = Zone::new([Interval::new(..), Interval::new(..)]);
            Some(vec![Piece {
                zone,
                weights: vec![0.0, 1.0],
            }])
        }
    }
    let model = Model::new(TwoFaced, Conditional::bernoulli([0.5, 0.25]).unwrap());
    let objective: &dyn Objective<Bernoulli> = &Classical(Brier);
    let solved = Analyzer::new(&model).unwrap().solve(objective);
    assert!(
        matches!(solved, Err(Error::Assumption { .. })),
        "{solved:?}"
    );
}
