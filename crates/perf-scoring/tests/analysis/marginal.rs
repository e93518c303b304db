//! The best marginal report.

use perf_models::law::Bernoulli;
use perf_models::policy::{Logistic, Threshold};
use perf_models::{Conditional, Model, seeded};
use perf_scoring::analysis::{Method, marginal};
use perf_scoring::rule::Brier;
use rand::Rng;

#[test]
fn the_solver_agrees_with_the_search() {
    let mut rng = seeded(1);
    for _ in 0..200 {
        let [level, p0, p1, share] = [(); 4].map(|()| f64::from(rng.random_range(0..=10)) / 10.0);
        let truth = Conditional::bernoulli([p0, p1]).unwrap();
        let model: Model<Bernoulli> = Model::new(Threshold::new(level).unwrap(), truth);
        let model = model.exploring(share).unwrap();
        let exact = marginal::solve(&model, &Brier).unwrap().unwrap();
        let searched = marginal::search(&model, &Brier).unwrap();
        assert!(
            (exact.best_value - searched.best_value).abs() < 1e-9,
            "{exact:?}\n{searched:?}"
        );
        assert!(
            (exact.best_value - exact.best.value).abs() < 1e-6,
            "{exact:?}"
        );
        assert_eq!(
            exact.proper == Some(true),
            searched.proper.is_none(),
            "{exact:?}\n{searched:?}"
        );
    }
}

#[test]
fn of_two_correct_forecasts_the_surer_pays_more() {
    let truth = Conditional::bernoulli([0.3, 0.9]).unwrap();
    let analysis =
        marginal::analyze(&Model::new(Threshold::new(0.5).unwrap(), truth), &Brier).unwrap();
    assert_eq!(analysis.fixed_points.points.len(), 2);
    assert_eq!((analysis.best_forecast, analysis.proper), (0.9, Some(true)));
}

#[test]
fn under_a_smooth_response_the_best_report_is_not_the_correct_one() {
    let truth = Conditional::bernoulli([0.4, 0.1]).unwrap();
    let model = Model::new(Logistic::new(0.25, 0.1).unwrap(), truth);
    let analysis = marginal::analyze(&model, &Brier).unwrap();
    assert_eq!(
        (analysis.method, analysis.proper),
        (Method::Search, Some(false))
    );
    assert!((analysis.honest.unwrap().forecast - 0.25).abs() < 1e-12);
    assert!(analysis.best_forecast > 0.26 && analysis.best_value > -0.1875);
}
