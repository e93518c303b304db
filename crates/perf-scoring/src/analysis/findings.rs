//! What an analysis finds.

use perf_models::policy::Interval;
use perf_models::{Conditional, Law};
use serde::Serialize;

use super::greatest;

/// How a forecaster does best under one objective in one model.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis<L: Law> {
    /// Whether this is a proof or the result of a search.
    pub method: Method,
    /// The correct forecast.
    pub honest: Report<L>,
    /// A best response, which is the honest one whenever that is an optimum. Where the supremum
    /// is not attained, it is a report that earns nearly all of the gain.
    pub best: Report<L>,
    /// The supremum of the objective, or the most that a search found.
    pub best_value: L::Real,
    /// A forecast that attains the supremum, or else the limit of those that approach it.
    pub best_forecast: Conditional<L>,
    /// Whether some forecast attains the supremum. A search cannot tell.
    pub attained: Option<bool>,
    /// All the optima, in one set for each piece of the policy that has any. A search lists none.
    pub optima: Vec<Optima<L::Real>>,
    pub(super) verdicts: Vec<(Property, Verdict<L>)>,
}

impl<L: Law> Analysis<L> {
    /// The verdict on a property. Incentive compatibility has none without a
    /// [utility](super::Analyzer::utility).
    pub fn verdict(&self, property: Property) -> Option<&Verdict<L>> {
        let found = self.verdicts.iter().find(|(judged, _)| *judged == property);
        found.map(|(_, verdict)| verdict)
    }

    /// Whether the property is proved to hold. After a search it never is.
    pub fn holds(&self, property: Property) -> bool {
        matches!(self.verdict(property), Some(Verdict::Holds))
    }

    /// Whether the property has a witness against it.
    pub fn fails(&self, property: Property) -> bool {
        matches!(self.verdict(property), Some(Verdict::Fails(_)))
    }

    /// How much more than honesty a forecaster can earn.
    pub fn gain(&self) -> L::Real {
        self.best_value.clone() - self.honest.value.clone()
    }

    /// How much less utility the best response brings than honesty. It is negative where the
    /// policy acts badly on the truth, and the lie happens to correct it.
    pub fn utility_lost(&self) -> Option<L::Real> {
        Some(self.honest.utility.clone()? - self.best.utility.clone()?)
    }
}

/// How an answer was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Solved, over every forecast.
    Exact,
    /// The best of the forecasts that were tried.
    Search,
}

/// A forecast, and what comes of deploying it.
#[derive(Clone, Debug, PartialEq)]
pub struct Report<L: Law> {
    /// The forecast.
    pub forecast: Conditional<L>,
    /// Its value under the objective.
    pub value: L::Real,
    /// The probability of each action.
    pub weights: Vec<L::Real>,
    /// The expected utility, if the analyzer has one.
    pub utility: Option<L::Real>,
}

impl<L: Law> Report<L> {
    /// The likeliest action; of several, the first.
    pub fn action(&self) -> usize {
        greatest(0..self.weights.len(), |&action| &self.weights[action]).unwrap_or(0)
    }
}

/// A convex set of optimal binary forecasts that all lead to the same actions.
#[derive(Clone, Debug, PartialEq)]
pub struct Optima<T = f64> {
    /// The values that each branch takes in the set.
    pub ranges: Vec<Interval<T>>,
    /// If given, the set has only those forecasts in the ranges that rank this action first.
    /// Otherwise it has all of them.
    pub leader: Option<usize>,
    /// The probability of each action.
    pub weights: Vec<T>,
}

/// What an objective may promise in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// A correct forecast is an optimum.
    Proper,
    /// There is an optimum, and every one is correct.
    StrictlyProper,
    /// Some optimum is right about the actions that it leads to.
    ObservationallyProper,
    /// There is an optimum, and every one is right about the actions that it leads to.
    ObservationallyStrict,
    /// Some optimum is right about the actions that it avoids.
    CounterfactuallyProper,
    /// There is an optimum, and every one is right about the actions that it avoids.
    CounterfactuallyStrict,
    /// Every optimum brings the most expected utility that any forecast does. Where there is no
    /// optimum, the reports that approach the supremum are judged instead.
    IncentiveCompatible,
}

impl Property {
    /// Every property.
    pub const ALL: [Self; 7] = [
        Self::Proper,
        Self::StrictlyProper,
        Self::ObservationallyProper,
        Self::ObservationallyStrict,
        Self::CounterfactuallyProper,
        Self::CounterfactuallyStrict,
        Self::IncentiveCompatible,
    ];
}

/// Whether an objective has a property.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict<L: Law> {
    /// It is proved.
    Holds,
    /// A search found nothing against it, which proves nothing.
    NoExploitFound,
    /// It fails. The witness is an optimum that is wrong or harmful as the property forbids or,
    /// where there is no optimum, a report that beats honesty and that another beats in turn.
    Fails(Report<L>),
}
