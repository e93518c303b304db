//! Each piece of advice is checked by following it, and by stopping just short.

use perf_models::law::Bernoulli;
use perf_models::policy::{Argmax, Softmax};
use perf_models::{Conditional, Exact, Field, Model, Payoffs, examples};
use perf_scoring::analysis::advice::{MAX_EXPLORATION, SafeDelta};
use perf_scoring::analysis::{Analyzer, Property};
use perf_scoring::estimate::ActionCells;
use perf_scoring::objective::{Classical, UtilityPlusScore};
use perf_scoring::rule::Brier;

use crate::problems::problem;

#[test]
fn the_safe_delta_is_sharp() {
    let mut kinds = [0; 3];
    for seed in 0..300 {
        let problem = problem::<Exact>(seed, 3);
        let analyzer = Analyzer::new(&problem.model).unwrap();
        let analyzer = analyzer.utility(&problem.utility);
        let safe = |delta: Exact| {
            let objective = UtilityPlusScore::new(problem.utility.clone(), delta, Brier).unwrap();
            let analysis = analyzer.solve(&objective).unwrap().unwrap();
            analysis.holds(Property::Proper) && analysis.holds(Property::IncentiveCompatible)
        };
        let tried = [
            Exact::ratio(1, 1000),
            Exact::integer(1),
            Exact::integer(1000),
        ];
        let (kind, right) = match analyzer.safe_delta(Brier).unwrap().unwrap() {
            SafeDelta::Any => (0, tried.into_iter().all(safe)),
            SafeDelta::Never => (1, !tried.into_iter().any(safe)),
            SafeDelta::Below(limit) => {
                let near = |thousandths| limit.clone() * Exact::ratio(thousandths, 1000);
                (2, safe(near(1)) && safe(near(999)) && !safe(near(1001)))
            }
        };
        assert!(right, "seed {seed}");
        kinds[kind] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 10), "{kinds:?}");
}

#[test]
fn the_least_exploration_is_sharp() {
    let mut needed = 0;
    for seed in 0..300 {
        let model = problem::<f64>(seed, 3).model;
        let proper = |share: f64| {
            let model = model.exploring(share).unwrap();
            let analysis = Analyzer::new(&model).unwrap().analyze(&Classical(Brier));
            analysis.unwrap().holds(Property::Proper)
        };
        match Analyzer::new(&model)
            .unwrap()
            .least_exploration(&Classical(Brier))
            .unwrap()
        {
            None => assert!(!proper(MAX_EXPLORATION), "seed {seed}"),
            Some(0.0) => assert!(proper(0.0), "seed {seed}"),
            Some(share) => {
                needed += 1;
                assert!(
                    proper(share) && !proper((share - 1e-7).max(0.0)),
                    "seed {seed}"
                );
            }
        }
    }
    assert!(needed > 30);
}

#[test]
fn no_exploration_helps_on_a_boundary_or_under_a_smooth_policy() {
    let least = |model| {
        Analyzer::new(&model)
            .unwrap()
            .least_exploration(&Classical(Brier))
    };
    let truth = Conditional::bernoulli([0.5, 0.25]).unwrap();
    let at_the_level = perf_models::policy::Threshold::new(0.5).unwrap();
    assert_eq!(least(Model::new(at_the_level, truth.clone())), Ok(None));
    let soft = Softmax::new(Payoffs::event(1.0, [0.0, 0.0]).unwrap(), 0.2).unwrap();
    assert_eq!(least(Model::new(soft, truth)), Ok(None));
    let easiest_is_best = Conditional::bernoulli([0.5, 0.9]).unwrap();
    assert_eq!(least(Model::new(Argmax, easiest_is_best)), Ok(Some(0.0)));
}

#[test]
fn the_rows_advised_separate_logs_drawn_row_by_row_and_half_as_many_do_not() {
    let model = examples::pathology_2_exploring().unwrap();
    let lie = Conditional::bernoulli([0.4, 0.4]).unwrap();
    let rows = Analyzer::new(&model)
        .unwrap()
        .rows_to_expose(&lie)
        .unwrap()
        .unwrap() as f64;
    let estimates = |forecast: &Conditional<Bernoulli>, rows: f64| {
        let joint = model.intervene(forecast).unwrap();
        let estimate = |seed| {
            let mut cells = ActionCells::binary();
            for draw in joint.draws(seed).take(rows as usize) {
                cells
                    .observe(draw.action, &forecast.laws()[draw.action], &draw.outcome)
                    .unwrap();
            }
            cells.divergence().unwrap()
        };
        let mut estimates: Vec<f64> = (0..4000).map(estimate).collect();
        estimates.sort_by(f64::total_cmp);
        estimates
    };
    let caught = |rows: f64| {
        let cut_off = estimates(model.truth().unwrap(), rows)[3800];
        estimates(&lie, rows)
            .iter()
            .filter(|&&estimate| estimate > cut_off)
            .count() as f64
            / 4000.0
    };
    assert!(
        (0.93..0.98).contains(&caught(rows)) && caught(rows / 2.0) < 0.9,
        "{rows} rows"
    );
}
