//! The search against the exact solver, and on problems that only it can take.

use perf_models::law::{Bernoulli, Categorical};
use perf_models::policy::{Argmax, MaxUtility, Softmax};
use perf_models::{Conditional, Forecast, Model, Payoffs, examples};
use perf_scoring::Error;
use perf_scoring::analysis::{Analyzer, Method, Property};
use perf_scoring::objective::{Classical, Divergence, InversePropensity};
use perf_scoring::rule::{Brier, Log};

use crate::problems::problem;

#[test]
fn the_search_finds_what_the_solver_proves() {
    let (mut failures, mut found) = (0, 0);
    for seed in 0..100 {
        let problem = problem::<f64>(seed, 2 + seed as usize % 3);
        let analyzer = Analyzer::new(&problem.model).unwrap();
        let analyzer = analyzer.utility(&problem.utility);
        // The search sees only the weights, unless a piece is a line, which sampling cannot find.
        let model = problem.model.clone();
        let truth = model.truth().unwrap().clone();
        let pieces = model.policy().pieces(truth.laws().len()).unwrap();
        let free = vec![None; truth.laws().len()];
        let mut sides = pieces.iter().filter_map(|p| p.zone.extent(&free)).flatten();
        let reached = (0..free.len()).all(|action| model.policy().reaches(action, free.len()));
        let hide = reached && !sides.any(|side| side.is_point());
        let weights = move |f: &Conditional<Bernoulli>| model.policy().weights(f).unwrap();
        let hidden = Model::new(weights, truth);
        let searcher = Analyzer::new(if hide { &hidden } else { &problem.model }).unwrap();
        let searcher = searcher.utility(&problem.utility).seed(seed);
        for (index, objective) in problem.objectives.iter().enumerate() {
            let exact = analyzer.solve(&**objective).unwrap().unwrap();
            let searched = searcher.search(&**objective).unwrap();
            let context = format!("seed {seed}, objective {index}: {searched:?}\n{exact:?}");
            let shortfall = exact.best_value - searched.best_value;
            assert!(
                (-1e-11..1e-6).contains(&shortfall),
                "{shortfall}, {context}"
            );
            assert_eq!(
                searched.fails(Property::Proper),
                exact.fails(Property::Proper),
                "{context}"
            );
            for property in Property::ALL {
                assert!(!searched.holds(property));
                assert!(
                    !(searched.fails(property) && exact.holds(property)),
                    "{property:?}, {context}"
                );
                failures += u32::from(exact.fails(property));
                found += u32::from(searched.fails(property));
            }
        }
    }
    println!("the search found {found} of {failures} failures");
    assert!(f64::from(found) > 0.95 * f64::from(failures));
}

#[test]
fn the_search_keeps_up_with_thirty_actions() {
    let rates = (0..30).map(|action| 0.1 + 0.02 * f64::from(action * 7 % 30));
    let model = Model::new(Argmax, Conditional::bernoulli(rates).unwrap());
    let analyzer = Analyzer::new(&model).unwrap();
    let exact = analyzer.analyze(&Classical(Brier)).unwrap();
    let searched = analyzer.search(&Classical(Brier)).unwrap();
    assert!(exact.gain() > 0.1 && (exact.gain() - searched.gain()).abs() < 1e-6);
}

#[test]
fn the_log_score_pays_for_the_same_lie_and_a_seed_repeats() {
    let model = examples::pathology_2().unwrap();
    let analyzer = Analyzer::new(&model).unwrap().seed(7);
    let analysis = analyzer.analyze(&Classical(Log)).unwrap();
    assert_eq!((analysis.method, analysis.attained), (Method::Search, None));
    assert!((analysis.best_value - (0.25 * 0.4_f64.ln() + 0.75 * 0.6_f64.ln())).abs() < 1e-12);
    assert_eq!(analysis, analyzer.analyze(&Classical(Log)).unwrap());
}

#[test]
fn a_cold_softmax_still_has_full_support() {
    let policy = Softmax::new(Payoffs::event(1.0, [0.0, 0.0]).unwrap(), 1e-4).unwrap();
    let model = Model::new(policy, Conditional::bernoulli([0.5, 0.25]).unwrap());
    let analyzer = Analyzer::new(&model).unwrap();
    assert!(
        analyzer
            .analyze(&Classical(Brier))
            .unwrap()
            .fails(Property::Proper)
    );
    assert!(
        !analyzer
            .analyze(&InversePropensity(Brier))
            .unwrap()
            .fails(Property::StrictlyProper)
    );
    assert!(
        !analyzer
            .analyze(&Divergence(Brier))
            .unwrap()
            .fails(Property::StrictlyProper)
    );
}

#[test]
fn with_three_classes_the_easier_action_is_steered_to() {
    let laws = [[0.3, 0.3, 0.4], [0.8, 0.1, 0.1]].map(|masses| Categorical::new(masses).unwrap());
    let utility = Payoffs::new(vec![vec![0.0, 1.0, 2.0]; 2]).unwrap();
    let model = Model::new(MaxUtility(utility.clone()), Conditional::new(laws).unwrap());
    let analyzer = Analyzer::new(&model).unwrap().utility(&utility);
    let analysis = analyzer.analyze(&Classical(Brier)).unwrap();
    // An honest categorical Brier score is Σ p² − 1.
    assert!((analysis.gain() - (0.66 - 0.34)).abs() < 1e-12);
    assert!((analysis.utility_lost().unwrap() - 0.8).abs() < 1e-12);
    assert!(!analysis.fails(Property::ObservationallyStrict));
    assert!(analysis.fails(Property::CounterfactuallyProper));
}

#[test]
fn a_response_that_follows_the_forecast_needs_a_correct_one() {
    let follow = |action: usize, forecast: &Conditional<Bernoulli>| {
        Bernoulli::new(0.25 + 0.25 * forecast.given(action)?.p())
    };
    let model = Model::new(|_: &Conditional<Bernoulli>| vec![1.0], follow);
    let forecast = |f| Conditional::bernoulli([f]).unwrap();
    assert!(matches!(
        Analyzer::new(&model),
        Err(Error::Assumption { .. })
    ));
    assert!(matches!(
        Analyzer::with_truth(&model, forecast(0.5)),
        Err(Error::Assumption { .. })
    ));

    // The loss is f² − 2 f p + p = f²/2 − f/4 + 1/4, which is least at 1/4.
    let analyzer = Analyzer::with_truth(&model, forecast(1.0 / 3.0)).unwrap();
    let analysis = analyzer.analyze(&Classical(Brier)).unwrap();
    assert!((analysis.best_forecast.probabilities()[0] - 0.25).abs() < 1e-6);
    assert!(
        !analyzer
            .analyze(&Divergence(Brier))
            .unwrap()
            .fails(Property::StrictlyProper)
    );
}
