//! Responses, and the three kinds of correctness.

use perf_models::law::Bernoulli;
use perf_models::policy::{Argmax, Region};
use perf_models::{Conditional, Error, Model, examples};

type Forecast = Conditional<Bernoulli>;

fn correctness(model: &Model<Forecast>, stated: [f64; 2]) -> (bool, bool) {
    let found = model
        .correctness(&Conditional::bernoulli(stated).unwrap())
        .unwrap();
    (found.observational, found.counterfactual)
}

#[test]
fn each_kind_of_correctness_can_fail_alone() {
    let model = examples::pathology_1().unwrap();
    assert_eq!(correctness(&model, [0.5, 0.25]), (true, true));
    assert_eq!(correctness(&model, [0.5, 0.1]), (true, false));
    assert_eq!(correctness(&model, [0.6, 0.25]), (false, true));
    assert_eq!(correctness(&model, [0.6, 0.1]), (false, false));
    assert_eq!(
        correctness(&model.exploring(0.1).unwrap(), [0.5, 0.1]),
        (false, true)
    );
}

#[test]
fn nobody_is_wrong_about_an_action_that_no_forecast_reaches() {
    let never = Region::new().with(0, 0.5..0.5).unwrap();
    let model = Model::new(never, Conditional::bernoulli([0.5, 0.25]).unwrap());
    assert_eq!(correctness(&model, [0.5, 0.9]), (true, true));
}

#[test]
fn a_response_that_reads_the_forecast_moves_the_target() {
    let contrary = |action: usize, f: &Forecast| Bernoulli::new(1.0 - f.probabilities()[action]);
    let model = Model::new(Argmax, contrary);
    assert!(model.truth().is_none());
    assert_eq!(correctness(&model, [0.5, 0.5]), (true, true));
    assert_eq!(correctness(&model, [0.75, 0.5]), (false, true));
}

#[test]
fn parts_that_do_not_fit_are_errors() {
    let truth = Conditional::bernoulli([0.5, 0.25]).unwrap();
    let three = Conditional::bernoulli([0.1; 3]).unwrap();
    assert!(matches!(
        Model::new(Argmax, truth.clone()).intervene(&three),
        Err(Error::Length { .. })
    ));
    let leaky = Model::new(|_: &Forecast| vec![0.5, 0.4], truth.clone());
    assert!(matches!(leaky.intervene(&truth), Err(Error::Total { .. })));
    let wild = Model::new(Argmax, |action: usize, _: &Forecast| {
        Bernoulli::new(2.0 * action as f64)
    });
    assert!(matches!(
        wild.intervene(&truth),
        Err(Error::At { index: 1, .. })
    ));
}
