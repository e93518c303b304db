//! Performative objectives: what a forecast earns in the world that it brings about.
//!
//! | Objective | Expected value | Rewards honesty? |
//! |---|---|---|
//! | [`Classical`] | Σ π_a S̄(F_a, P_a) | No (Theorem 2) |
//! | [`ExpectedUtility`] | Σ π_a E U(a, Y) | Proper and incentive-compatible, but not strictly (Theorem 3) |
//! | [`UtilityPlusScore`] | the above + Δ Σ π_a S̄′(F_a, P_a) | Also strictly, on the action taken (Theorem 4) |
//! | [`Divergence`] | −Σ π_a D(F_a, P_a) | Strictly, on the actions taken (Theorem 5) |
//! | [`InversePropensity`] | Σ S̄(F_a, P_a) over π_a > 0 | Strictly under full support; not without it |
//!
//! Higher is better for all five, so the value of [`Divergence`] is minus the divergence.

use num_traits::Zero;
use perf_models::{Branch, Conditional, Error, Field, Forecast, Joint, Law, Model, Utility};

use crate::Result;
use crate::rule::{Bounded, Rule};

/// Values a conditional forecast in the joint law that it induces. Higher is better.
///
/// The trait is object-safe, so a list of `&dyn Objective<L>` can mix these with your own.
pub trait Objective<L: Law>: Send + Sync {
    /// The expected reward of `forecast` when action and outcome follow `joint`.
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real>;

    /// The expected reward of deploying `forecast` in `model`.
    fn value_in(
        &self,
        model: &Model<Conditional<L>>,
        forecast: &Conditional<L>,
    ) -> Result<L::Real> {
        self.value(forecast, &model.intervene(forecast)?)
    }

    /// The weights w ≥ 0 for which the value in this joint is a constant less Σ w_a (f_a − p_a)²,
    /// if the outcome is binary and there are such weights. With them the
    /// [analyzer](crate::analysis) solves exactly, and without them it searches.
    fn curvature(&self, _joint: &Joint<L>) -> Option<Vec<L::Real>> {
        None
    }
}

/// An ordinary rule, applied to the forecast for the action that was taken.
///
/// ```
/// use perf_scoring::perf_models::{Conditional, examples};
/// use perf_scoring::{Objective, objective::Classical, rule::Brier};
///
/// // Understating action 0 steers to action 1, and beats the truth's −¼.
/// let steering = Conditional::bernoulli([0.2, 0.25])?;
/// assert_eq!(Classical(Brier).value_in(&examples::pathology_1()?, &steering)?, -3.0 / 16.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Classical<R>(pub R);

impl<L: Law, R: Rule<L>> Objective<L> for Classical<R> {
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real> {
        average(forecast, joint, |stated, branch| {
            self.0.expected_score(stated, &branch.law)
        })
    }

    fn curvature(&self, joint: &Joint<L>) -> Option<Vec<L::Real>> {
        Some(weighted(joint, self.0.curvature()?))
    }
}

/// Pays the forecaster the decision maker's own utility (Oesterheld and Conitzer, 2020).
///
/// Theorem 3 holds when the model's policy is [`MaxUtility`](perf_models::policy::MaxUtility)
/// with this same utility.
///
/// ```
/// use perf_scoring::perf_models::{Conditional, examples};
/// use perf_scoring::{Objective, objective::ExpectedUtility};
///
/// // Any forecast that ranks the actions rightly earns as much as the truth, (0.5, 0.25).
/// let (model, utility) = examples::decision()?;
/// let rough = Conditional::bernoulli([0.9, 0.1])?;
/// assert_eq!(ExpectedUtility(utility).value_in(&model, &rough)?, 0.5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpectedUtility<U>(pub U);

impl<L: Law, U: Utility<L>> Objective<L> for ExpectedUtility<U> {
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real> {
        average(forecast, joint, |_, branch| {
            Ok(self.0.expected(branch.action, &branch.law)?)
        })
    }

    fn curvature(&self, joint: &Joint<L>) -> Option<Vec<L::Real>> {
        Some(weighted(joint, L::Real::zero()))
    }
}

/// The utility plus Δ times a bounded rule S′, which is scaled to [0, 1].
///
/// Theorem 4 holds for a forecast-invariant model whose policy maximises this utility, when the
/// best action's expected utility is more than Δ above the runner-up's.
///
/// ```
/// use perf_scoring::perf_models::{Conditional, examples};
/// use perf_scoring::{Objective, objective::UtilityPlusScore, rule::Brier};
///
/// let (model, utility) = examples::decision()?;
/// let objective = UtilityPlusScore::new(utility, 0.2, Brier)?;
/// let value: f64 = objective.value_in(&model, &Conditional::bernoulli([0.5, 0.25])?)?;
/// assert!((value - 13.0 / 20.0).abs() < 1e-15);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UtilityPlusScore<U, R, T = f64> {
    utility: U,
    delta: T,
    rule: R,
}

impl<U, R, T: Field> UtilityPlusScore<U, R, T> {
    /// Δ must be positive and finite.
    pub fn new(utility: U, delta: T, rule: R) -> Result<Self> {
        let value = delta.approximate();
        Error::unless(
            delta > T::zero() && value.is_finite(),
            "Δ",
            value,
            "finite and above 0",
        )?;
        Ok(Self {
            utility,
            delta,
            rule,
        })
    }
}

impl<L: Law, U: Utility<L>, R: Bounded<L>> Objective<L> for UtilityPlusScore<U, R, L::Real> {
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real> {
        average(forecast, joint, |stated, branch| {
            let accuracy = self.rule.unit_expected_score(stated, &branch.law)?;
            Ok(self.utility.expected(branch.action, &branch.law)? + self.delta.clone() * accuracy)
        })
    }

    fn curvature(&self, joint: &Joint<L>) -> Option<Vec<L::Real>> {
        let (least, greatest) = self.rule.bounds();
        let width = Some(greatest - least).filter(|width| !width.is_zero())?;
        Some(weighted(
            joint,
            self.delta.clone() * self.rule.curvature()? / width,
        ))
    }
}

/// Minus the performative divergence, D_pc = Σ π_a D(F_a, P_a).
///
/// It says whether the forecast is right for the actions taken, and not whether they were good
/// actions. Never rank forecasters by it alone:
///
/// ```
/// use perf_scoring::perf_models::{Conditional, examples};
/// use perf_scoring::objective::{Divergence, ExpectedUtility};
/// use perf_scoring::{Objective, rule::Brier};
///
/// let (model, utility) = examples::decision()?;
/// let harmful = Conditional::bernoulli([0.2, 0.25])?;
/// assert_eq!(Divergence(Brier).value_in(&model, &harmful)?, 0.0);
/// assert_eq!(ExpectedUtility(utility).value_in(&model, &harmful)?, 0.25); // ½ was to be had
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Divergence<R>(pub R);

impl<L: Law, R: Rule<L>> Objective<L> for Divergence<R> {
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real> {
        let divergence = average(forecast, joint, |stated, branch| {
            self.0.divergence(stated, &branch.law)
        })?;
        Ok(L::Real::zero() - divergence)
    }

    fn curvature(&self, joint: &Joint<L>) -> Option<Vec<L::Real>> {
        Some(weighted(joint, self.0.curvature()?))
    }
}

/// A rule divided by the probability of the action taken (Chen, Kash, Ruberry and Shnayder, 2011).
///
/// ```
/// use perf_scoring::perf_models::{Conditional, examples};
/// use perf_scoring::{Objective, objective::InversePropensity, rule::Brier};
///
/// let truth = Conditional::bernoulli([0.5, 0.25])?;
/// let value: f64 = InversePropensity(Brier).value_in(&examples::pathology_2_exploring()?, &truth)?;
/// assert!((value + 1.0 / 4.0 + 3.0 / 16.0).abs() < 1e-15);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InversePropensity<R>(pub R);

impl<L: Law, R: Rule<L>> Objective<L> for InversePropensity<R> {
    fn value(&self, forecast: &Conditional<L>, joint: &Joint<L>) -> Result<L::Real> {
        // π_a cancels by hand: dividing by a tiny propensity would overflow.
        check_actions(forecast, joint)?;
        (joint.branches().iter().filter(|branch| branch.is_taken()))
            .map(|branch| {
                self.0
                    .expected_score(forecast.given(branch.action)?, &branch.law)
            })
            .sum()
    }

    fn curvature(&self, joint: &Joint<L>) -> Option<Vec<L::Real>> {
        let curvature = self.0.curvature()?;
        let taken = |branch: &Branch<L>| L::Real::count(usize::from(branch.is_taken()));
        let weights = joint.branches().iter().map(taken);
        Some(weights.map(|taken| taken * curvature.clone()).collect())
    }
}

/// Σ π_a g(F_a, branch a).
fn average<L: Law>(
    forecast: &Conditional<L>,
    joint: &Joint<L>,
    g: impl Fn(&L, &Branch<L>) -> Result<L::Real>,
) -> Result<L::Real> {
    check_actions(forecast, joint)?;
    joint.average(|branch| g(forecast.given(branch.action)?, branch))
}

/// π_a c for each action.
fn weighted<L: Law>(joint: &Joint<L>, curvature: L::Real) -> Vec<L::Real> {
    (joint.branches().iter())
        .map(|branch| branch.weight.clone() * curvature.clone())
        .collect()
}

fn check_actions<L: Law>(forecast: &Conditional<L>, joint: &Joint<L>) -> Result<(), Error> {
    Error::unless_length(
        "actions in the forecast",
        forecast.laws().len(),
        joint.branches().len(),
    )
}
