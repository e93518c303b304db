//! What each policy does, and that its pieces say the same.

use perf_models::law::{Bernoulli, Normal};
use perf_models::policy::{
    Argmax, Argmin, Explore, Fixed, Logistic, MaxUtility, Region, Softmax, Threshold,
};
use perf_models::{Conditional, Error, Exact, Field, Payoffs, Policy};

type Forecast<T = f64> = Conditional<Bernoulli<T>>;

fn weights<const N: usize>(policy: &impl Policy<Forecast>, stated: [f64; N]) -> Vec<f64> {
    policy
        .weights(&Conditional::bernoulli(stated).unwrap())
        .unwrap()
}

#[test]
fn a_tie_goes_to_the_first_action() {
    assert_eq!(weights(&Argmax, [0.1, 0.7, 0.7]), [0.0, 1.0, 0.0]);
    assert_eq!(weights(&Argmin, [0.7, 0.1, 0.1]), [0.0, 1.0, 0.0]);
    assert_eq!(weights(&Argmax, [1e-20, 2e-20]), [0.0, 1.0]);
    // 0.4 − 0.1 is above 0.3 in floats.
    let manager = MaxUtility(Payoffs::event(1.0, [0.0, 0.1]).unwrap());
    assert_eq!(weights(&manager, [0.3, 0.4]), [1.0, 0.0]);
    assert_eq!(weights(&manager, [0.3, 0.400_000_001]), [0.0, 1.0]);
}

#[test]
fn a_closure_is_a_utility_for_any_law() {
    let laws = [
        Normal::new(1.0, 3.0).unwrap(),
        Normal::new(2.0, 0.5).unwrap(),
    ];
    let near_zero = MaxUtility(|_: usize, y: &f64| -y * y);
    assert_eq!(
        near_zero.weights(&Conditional::new(laws).unwrap()),
        Ok(vec![0.0, 1.0])
    );
}

#[test]
fn soft_policies_neither_overflow_nor_reach_zero() {
    let cold = Softmax::new(Payoffs::event(1e6, [0.0, 0.0]).unwrap(), 1e-6).unwrap();
    assert_eq!(weights(&cold, [0.2, 0.9]), [f64::MIN_POSITIVE, 1.0]);
    let sharp = Logistic::new(0.5, 1e-9).unwrap().watch(1);
    assert_eq!(weights(&sharp, [0.9, 0.1]), [1.0, f64::MIN_POSITIVE]);
}

#[test]
fn bad_settings_are_refused() {
    let utility = || Payoffs::event(1.0, [0.0]).unwrap();
    for bad in [-0.1, f64::NAN] {
        assert!(matches!(Threshold::new(bad), Err(Error::Parameter { .. })));
        assert!(matches!(
            Explore::new(Argmax, bad),
            Err(Error::Parameter { .. })
        ));
        assert!(matches!(
            Softmax::new(utility(), bad),
            Err(Error::Parameter { .. })
        ));
        assert!(matches!(
            Logistic::new(0.5, bad),
            Err(Error::Parameter { .. })
        ));
        assert!(matches!(
            Region::new().with(1, ..bad),
            Err(Error::At { index: 1, .. })
        ));
    }
    assert!(matches!(Fixed::new([0.5, 0.4]), Err(Error::Total { .. })));
    let watching_nothing = Threshold::new(0.5).unwrap().watch(2);
    let forecast = Conditional::bernoulli([0.5, 0.5]).unwrap();
    assert!(matches!(
        watching_nothing.weights(&forecast),
        Err(Error::Index { .. })
    ));
}

#[test]
fn pieces_and_reach_agree_with_the_weights_on_a_grid() {
    let quarter = |count| Exact::ratio(count, 4);
    let mut policies: Vec<Box<dyn Policy<Forecast<Exact>>>> = vec![
        Box::new(Argmax),
        Box::new(Explore::new(Argmin, quarter(1)).unwrap()),
        Box::new(Fixed::new([quarter(0), quarter(4)]).unwrap()),
        Box::new(Region::<Exact>::new()),
    ];
    for (a, b) in (0..=4).flat_map(|a| (0..=4).map(move |b| (a, b))) {
        let region = Region::new().with(0, quarter(a)..quarter(b)).unwrap();
        policies.push(Box::new(region.with(1, ..=quarter(a)).unwrap()));
        policies.push(Box::new(
            Threshold::new(quarter(a)).unwrap().watch(b as usize % 2),
        ));
        let rows = vec![vec![quarter(a), quarter(b)], vec![quarter(3), quarter(1)]];
        policies.push(Box::new(MaxUtility(Payoffs::new(rows).unwrap())));
    }
    for policy in policies {
        let pieces = policy.pieces(2).unwrap();
        let mut reached = [false; 2];
        for stated in (0..81).map(|code| [code / 9, code % 9].map(|f| Exact::ratio(f, 8))) {
            let weights = policy
                .weights(&Conditional::bernoulli(stated.clone()).unwrap())
                .unwrap();
            let pins = stated.map(Some);
            let holding = pieces
                .iter()
                .filter(|piece| piece.zone.extent(&pins).is_some());
            assert_eq!(
                holding.map(|piece| &piece.weights).collect::<Vec<_>>(),
                [&weights]
            );
            (0..2).for_each(|action| reached[action] |= weights[action] > quarter(0));
        }
        assert_eq!([0, 1].map(|action| policy.reaches(action, 2)), reached);
    }
}
