//! The examples of Boeken, Zoeter and Mooij, as models.
//!
//! Each has a binary outcome and at most two actions, and is built in `f64` or in
//! [`Exact`](crate::Exact) rationals as the caller's types ask.

use crate::law::Bernoulli;
use crate::policy::{Argmax, Argmin, Explore, Fixed, MaxUtility, Region, Threshold};
use crate::{Conditional, Field, Model, Payoffs, Result};

/// A model that reacts to one probability.
pub type MarginalModel<T = f64> = Model<Bernoulli<T>>;

/// A model that reacts to one probability for each action.
pub type ConditionalModel<T = f64> = Model<Conditional<Bernoulli<T>>>;

/// No reaction at all: the event has probability ¼.
pub fn classical<T: Field>() -> Result<MarginalModel<T>> {
    Ok(Model::new(Fixed::new([T::one()])?, percent([25])?))
}

/// The self-defeating prophecy: a forecast above ½ prompts an intervention, which cuts the risk
/// from 0.8 to 0.25. No forecast is correct.
pub fn self_defeating<T: Field>() -> Result<MarginalModel<T>> {
    Ok(Model::new(
        Threshold::new(T::ratio(1, 2))?,
        percent([80, 25])?,
    ))
}

/// An epidemic wave comes unless a forecast above ½ brings a lockdown. No forecast is correct.
pub fn covid<T: Field>() -> Result<MarginalModel<T>> {
    Ok(Model::new(
        Threshold::new(T::ratio(1, 2))?,
        percent([100, 0])?,
    ))
}

/// [`covid`] with a forecast for each choice, of which the safer is taken. (1, 0) is correct.
pub fn covid_conditional<T: Field>() -> Result<ConditionalModel<T>> {
    Ok(Model::new(Argmin, percent([100, 0])?))
}

/// The truth is (½, ¼) and the larger forecast is acted on. The Brier score pays for
/// understating action 0, whose outcome is harder to predict.
pub fn pathology_1<T: Field>() -> Result<ConditionalModel<T>> {
    Ok(Model::new(Argmax, percent([50, 25])?))
}

/// The truth is (½, ¼), and action 1 is taken when f₀ ≤ 0.4 and f₁ ≥ 0.4. The Brier score pays
/// for being wrong about both actions.
///
/// The rule is our reconstruction. It gives every number that the authors print.
pub fn pathology_2<T: Field>() -> Result<ConditionalModel<T>> {
    Ok(Model::new(pathology_2_rule()?, percent([50, 25])?))
}

/// [`pathology_2`] with a uniform action a third of the time. Full support does not mend the score.
pub fn pathology_2_exploring<T: Field>() -> Result<ConditionalModel<T>> {
    Ok(Model::new(
        Explore::new(pathology_2_rule()?, T::ratio(1, 3))?,
        percent([50, 25])?,
    ))
}

/// The authors' poster: the truth is (0.25, 0.8), and action 1 is taken when f₀ ≥ ½ and f₁ ≤ 0.775.
pub fn poster<T: Field>() -> Result<ConditionalModel<T>> {
    let rule = Region::new()
        .with(0, T::ratio(1, 2)..)?
        .with(1, ..=T::ratio(775, 1000))?;
    Ok(Model::new(rule, percent([25, 80])?))
}

/// [`pathology_1`] read as a decision: the event is worth 1, and both actions are free.
pub fn decision<T: Field>() -> Result<(ConditionalModel<T>, Payoffs<T>)> {
    let utility = Payoffs::event(T::one(), [T::zero(), T::zero()])?;
    Ok((
        Model::new(MaxUtility(utility.clone()), percent([50, 25])?),
        utility,
    ))
}

fn pathology_2_rule<T: Field>() -> Result<Region<T>> {
    let edge = T::ratio(2, 5);
    Region::new().with(0, ..=edge.clone())?.with(1, edge..)
}

fn percent<T: Field, const N: usize>(rates: [i64; N]) -> Result<Conditional<Bernoulli<T>>> {
    Conditional::bernoulli(rates.map(|rate| T::ratio(rate, 100)))
}
