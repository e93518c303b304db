//! The five objectives, and Theorem 2's construction.

use perf_models::law::Bernoulli;
use perf_models::{Conditional, Exact, Field, Joint, Payoffs, examples};
use perf_scoring::impossibility::Trap;
use perf_scoring::objective::{Classical, Divergence, InversePropensity, UtilityPlusScore};
use perf_scoring::rule::{Brier, Log};
use perf_scoring::{Error, Objective};

use crate::problems::problem;

#[test]
fn each_curvature_gives_the_objectives_own_value() {
    for seed in 0..100 {
        let problem = problem::<Exact>(seed, 3);
        let truth = problem.model.truth().unwrap();
        let stated: Vec<Exact> = (0..truth.laws().len())
            .map(|a| Exact::ratio(2 * a as i64 + 1, 7))
            .collect();
        let forecast = Conditional::bernoulli(stated.clone()).unwrap();
        let joint = problem.model.intervene(&forecast).unwrap();
        for objective in &problem.objectives {
            let errors = (stated.iter().zip(truth.probabilities())).map(|(f, p)| (f - p).squared());
            let weights = objective.curvature(&joint).unwrap();
            let penalty: Exact = weights
                .into_iter()
                .zip(errors)
                .map(|(w, error)| w * error)
                .sum();
            let peak = objective.value(truth, &joint).unwrap();
            assert_eq!(objective.value(&forecast, &joint).unwrap(), peak - penalty);
        }
    }
}

#[test]
fn an_infinite_loss_counts_only_on_an_action_that_is_taken() {
    let model = examples::pathology_1().unwrap();
    let forecast = Conditional::bernoulli([0.5, 0.0]).unwrap();
    let objectives: [(&dyn Objective<Bernoulli>, f64); 3] = [
        (&Classical(Log), 0.5_f64.ln()),
        (&InversePropensity(Log), 0.5_f64.ln()),
        (&Divergence(Log), 0.0),
    ];
    for (objective, expected) in objectives {
        assert!((objective.value_in(&model, &forecast).unwrap() - expected).abs() < 1e-15);
        let exploring = model.exploring(0.1).unwrap();
        assert_eq!(
            objective.value_in(&exploring, &forecast),
            Ok(f64::NEG_INFINITY)
        );
    }
}

#[test]
fn a_forecast_for_other_actions_than_the_joints_is_refused() {
    let joint = Joint::new(vec![1.0], vec![Bernoulli::new(0.5).unwrap()]).unwrap();
    let forecast = Conditional::bernoulli([0.5, 0.5]).unwrap();
    for objective in problem::<f64>(0, 2).objectives {
        assert!(matches!(
            objective.value(&forecast, &joint),
            Err(Error::Input(_))
        ));
    }
}

#[test]
fn delta_must_be_positive_and_finite() {
    for delta in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let utility = Payoffs::event(1.0, [0.0]).unwrap();
        assert!(matches!(
            UtilityPlusScore::new(utility, delta, Brier),
            Err(Error::Input(_))
        ));
    }
}

#[test]
fn a_trap_needs_its_inequalities_and_little_exploration() {
    let trap = |laws: [f64; 3]| {
        let [hard, easy, wrong] = laws.map(|p| Bernoulli::new(p).unwrap());
        Trap::new(&Brier, hard, easy, wrong)
    };
    for laws in [[0.25, 0.5, 0.4], [0.5, 0.25, 0.25], [0.5, 0.25, 0.5]] {
        assert!(matches!(trap(laws), Err(Error::Assumption { .. })));
    }
    let trap = trap([0.5, 0.25, 0.375]).unwrap();
    assert!(trap.model(0.42).is_ok() && trap.model(0.43).is_err() && trap.model(-0.1).is_err());
}
