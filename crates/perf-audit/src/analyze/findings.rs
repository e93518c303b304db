//! What `analyze` reports. Values are scores, so higher is better.

use serde::Serialize;

use super::{FixedPoints, Method, Objective, Picture, Property};

/// The analysis of one model. The fields from `objective` to `method` repeat the first of `objectives`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// The model's title, or else its file's name.
    pub title: String,
    /// The names of the actions.
    pub actions: Vec<String>,
    /// The names of the classes, unless the outcome is an event.
    pub classes: Option<Vec<String>>,
    /// Whether the forecast is one probability whatever the action.
    pub marginal: bool,
    /// The policy's rule.
    pub rule: &'static str,
    /// The share of uniform actions.
    pub explore: f64,
    /// The seed of every search and simulation.
    pub seed: u64,
    /// The objective asked for, or else the Brier score.
    pub objective: Objective,
    /// The value of a correct forecast, if there is one.
    pub honest_value: Option<f64>,
    /// The supremum, or the most that a search found.
    pub best_value: f64,
    /// A forecast that attains it, or its limit point.
    pub best_forecast: Forecast,
    /// Whether the truth is an optimum, or `None` when a search found no exploit.
    pub proper: Option<bool>,
    /// Whether that is a proof.
    pub method: Method,
    /// Each objective in full.
    pub objectives: Vec<Response>,
    /// The objectives that do not apply.
    pub skipped: Vec<Skipped>,
    /// The correct forecasts of a marginal model.
    pub fixed_points: Option<FixedPoints>,
    /// What to change, for a conditional model.
    pub advice: Option<Advice>,
}

/// A forecast, in the order of the actions. A marginal one has a single entry.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Forecast {
    /// The probability of the event.
    Event(Vec<f64>),
    /// The probability of each class.
    Classes(Vec<Vec<f64>>),
}

/// How a forecaster does best under one objective.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Response {
    /// The objective.
    pub objective: Objective,
    /// Its Δ, if it has one.
    pub delta: Option<f64>,
    /// Whether this is a proof.
    pub method: Method,
    /// Whether the truth is an optimum, or `None` when a search found no exploit.
    pub proper: Option<bool>,
    /// The correct forecast; of several, the best paid.
    pub honest: Option<Report>,
    /// A best response, or one very near the supremum if that is not attained.
    pub best: Report,
    /// The supremum, or the most that a search found.
    pub best_value: f64,
    /// A forecast that attains it, or its limit point.
    pub best_forecast: Forecast,
    /// Whether some forecast attains the supremum. A search cannot tell.
    pub attained: Option<bool>,
    /// The supremum less the honest value.
    pub gain: Option<f64>,
    /// The honest forecast's utility less the best response's.
    pub utility_lost: Option<f64>,
    /// Every optimum, when a conditional model is solved exactly.
    pub optima: Vec<Optima>,
    /// The verdict on each property that applies to a conditional forecast.
    pub properties: Vec<Judgement>,
    /// What to draw, if it was asked for and the model can be drawn.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// A forecast, and what comes of deploying it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The forecast.
    pub forecast: Forecast,
    /// Its value under the objective.
    pub value: f64,
    /// The likeliest action.
    pub action: String,
    /// The probability of each action.
    pub weights: Vec<f64>,
    /// The probability of the event, for a marginal forecast.
    pub rate: Option<f64>,
    /// The expected utility, if the model has one.
    pub utility: Option<f64>,
}

/// A convex set of optimal forecasts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Optima {
    /// The values that the forecast for each action takes in it.
    pub ranges: Vec<Range>,
    /// If given, it has only those forecasts in the ranges that rank this action first.
    pub ranked_first: Option<String>,
}

/// A range of probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range {
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// Whether the lower end is left out.
    pub lower_open: bool,
    /// Whether the upper end is left out.
    pub upper_open: bool,
}

/// The verdict on one property.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Judgement {
    /// The property.
    pub property: Property,
    /// Whether it holds.
    pub verdict: Answer,
    /// A forecast that shows it failing.
    pub witness: Option<Report>,
}

/// Whether a property holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// It is proved.
    Holds,
    /// There is a witness against it.
    Fails,
    /// A search found nothing against it, which proves nothing.
    NoExploitFound,
}

/// An objective that does not apply to the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Skipped {
    /// The objective.
    pub objective: Objective,
    /// What the model would have to have.
    pub needs: String,
}

/// What would make honesty pay.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Advice {
    /// The classical score that `exploration` and `exposure` speak of: the one asked for, or Brier.
    pub score: Objective,
    /// The best action's expected utility less the runner-up's, in a forecast-invariant model.
    pub utility_gap: Option<f64>,
    /// The Δ below which `utility-brier` is proper and incentive-compatible, where it can be solved
    /// for. It is 0 if none is safe, and infinite if all are.
    pub safe_delta: Option<f64>,
    /// The exploration that makes the score proper.
    pub exploration: Exploration,
    /// The log that exposes the score's best lie, if it has one.
    pub exposure: Option<Exposure>,
}

/// The least exploration that makes a classical score proper.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Exploration {
    /// The share of uniform actions, in place of the model's own. `None` if 99% is not enough.
    pub least: Option<f64>,
    /// After a search, the true share may be larger.
    pub method: Method,
}

/// How long a log the unbiased divergence needs to tell honesty from a lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Exposure {
    /// The lie's performative Brier divergence.
    pub divergence: f64,
    /// The rows at which a cut-off errs at most 5% of the time either way. `None` if no log is
    /// long enough, as when the lie is right about every action that it leads to.
    pub rows: Option<u64>,
}
