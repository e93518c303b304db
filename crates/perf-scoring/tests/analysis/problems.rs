//! Seeded binary problems on a decimal grid, where ties and boundaries are common.

use perf_models::examples::ConditionalModel;
use perf_models::law::Bernoulli;
use perf_models::policy::{Argmax, Argmin, Fixed, MaxUtility, Region, Threshold};
use perf_models::{Conditional, Field, Model, Payoffs, seeded};
use perf_scoring::Objective;
use perf_scoring::objective::{
    Classical, Divergence, ExpectedUtility, InversePropensity, UtilityPlusScore,
};
use perf_scoring::rule::Brier;
use rand::Rng;
use std::ops::Bound::{Excluded, Included, Unbounded};

pub struct Problem<T: Field> {
    pub model: ConditionalModel<T>,
    pub utility: Payoffs<T>,
    pub objectives: Vec<Box<dyn Objective<Bernoulli<T>>>>,
}

/// The same problem for the same seed, in any field. Ranking policies get `actions` actions.
pub fn problem<T: Field>(seed: u64, actions: usize) -> Problem<T> {
    let mut rng = seeded(seed);
    let kind = rng.random_range(0..8);
    let actions = if kind < 3 { 2 } else { actions };
    let mut draw = |most: i64| rng.random_range(0..=most);
    let truth = Conditional::bernoulli((0..actions).map(|_| T::ratio(draw(10), 10))).unwrap();
    let rows = (0..actions).map(|_| [(); 2].map(|()| T::ratio(draw(6) - 3, 10)).to_vec());
    let utility = Payoffs::new(rows.collect()).unwrap();
    let mut bound = || match (draw(3), T::ratio(draw(10), 10)) {
        (0, end) => Included(end),
        (1, end) => Excluded(end),
        _ => Unbounded,
    };
    let model = match kind {
        0 => {
            let policy = Threshold::new(T::ratio(draw(10), 10)).unwrap();
            Model::new(policy.watch(draw(1) as usize), truth)
        }
        1 | 2 => {
            let region = Region::new().with(0, (bound(), bound())).unwrap();
            Model::new(region.with(1, (bound(), bound())).unwrap(), truth)
        }
        3 => Model::new(Argmax, truth),
        4 if seed.is_multiple_of(5) => {
            let weights: Vec<T> = (0..actions)
                .map(|a| T::count(usize::from(a == 1)))
                .collect();
            Model::new(Fixed::new(weights).unwrap(), truth)
        }
        4 => Model::new(Argmin, truth),
        _ => Model::new(MaxUtility(utility.clone()), truth),
    };
    let share = T::ratio(draw(1) * draw(9), 10);
    let delta = T::ratio(1 + draw(30), 10);
    Problem {
        model: model.exploring(share).unwrap(),
        objectives: vec![
            Box::new(Classical(Brier)),
            Box::new(ExpectedUtility(utility.clone())),
            Box::new(UtilityPlusScore::new(utility.clone(), delta, Brier).unwrap()),
            Box::new(Divergence(Brier)),
            Box::new(InversePropensity(Brier)),
        ],
        utility,
    }
}
