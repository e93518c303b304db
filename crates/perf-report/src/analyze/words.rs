//! Forecasts, sets and properties in words.

use perf_audit::analyze::{Answer, Forecast, Method, Objective, Optima, Property, Range, Response};

use super::MAX_LISTED;
use crate::Tone;
use crate::format::{compact, in_words};
use crate::keywords::verbatim;

pub(super) fn number(value: f64) -> String {
    compact(value, 6)
}

pub(super) fn optional(value: Option<f64>) -> String {
    value.map_or("–".into(), number)
}

pub(super) fn forecast(stated: &Forecast) -> String {
    match stated {
        Forecast::Event(probabilities) => tuple(probabilities.iter().copied().map(number)),
        Forecast::Classes(laws) => tuple((0..laws.len()).map(|action| branch(stated, action))),
    }
}

/// The forecast for one action.
pub(super) fn branch(stated: &Forecast, action: usize) -> String {
    match stated {
        Forecast::Event(probabilities) => number(probabilities[action]),
        Forecast::Classes(laws) => tuple(laws[action].iter().map(|&mass| compact(mass, 3))),
    }
}

fn tuple(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let shown: Vec<String> = items.take(MAX_LISTED).collect();
    match count {
        1 => shown.concat(),
        ..=MAX_LISTED => format!("({})", shown.join(", ")),
        _ => format!("({}, …)", shown.join(", ")),
    }
}

/// The best value, and whether it is reached.
pub(super) fn supremum(response: &Response) -> String {
    let (value, at) = (
        number(response.best_value),
        forecast(&response.best_forecast),
    );
    match response.attained {
        Some(true) => format!("The best, {at}, earns {value}."),
        Some(false) => format!("Reports near {at} approach {value}, but none attains it."),
        None => format!("The best that a search found, {at}, earns {value}."),
    }
}

pub(super) fn optima(set: &Optima, actions: &[String]) -> String {
    let sides = set
        .ranges
        .iter()
        .zip(actions)
        .map(|(range, action)| side(range, action));
    let sides = in_words(sides, "and", MAX_LISTED);
    match &set.ranked_first {
        Some(action) => format!("{sides}, with {} ranked first", verbatim(action)),
        None => sides,
    }
}

fn side(range: &Range, action: &str) -> String {
    let (lower, upper) = (number(range.lower), number(range.upper));
    let [above, below] =
        [range.lower_open, range.upper_open].map(|open| if open { '<' } else { '≤' });
    match (
        range.lower > 0.0 || range.lower_open,
        range.upper < 1.0 || range.upper_open,
    ) {
        _ if range.lower == range.upper => format!("{action} = {lower}"),
        (true, true) => format!("{lower} {above} {action} {below} {upper}"),
        (true, false) => format!(
            "{action} {} {lower}",
            if range.lower_open { '>' } else { '≥' }
        ),
        (false, true) => format!("{action} {below} {upper}"),
        (false, false) => format!("anything for {action}"),
    }
}

pub(super) fn objective(objective: Objective) -> &'static str {
    match objective {
        Objective::Brier => "the Brier score",
        Objective::Log => "the log score",
        Objective::Spherical => "the spherical score",
        Objective::Utility => "the utility score",
        Objective::UtilityBrier => "utility + Δ·Brier",
        Objective::Divergence => "the divergence",
        Objective::InversePropensity => "the inverse-propensity score",
    }
}

/// A property's heading, and its full name.
pub(super) fn property(property: Property) -> (&'static str, &'static str) {
    match property {
        Property::Proper => ("Proper", "proper"),
        Property::StrictlyProper => ("strict", "strictly proper"),
        Property::ObservationallyProper => ("Obs.", "observationally proper"),
        Property::ObservationallyStrict => ("strict", "observationally strict"),
        Property::CounterfactuallyProper => ("Cf.", "counterfactually proper"),
        Property::CounterfactuallyStrict => ("strict", "counterfactually strict"),
        Property::IncentiveCompatible => ("Incent.", "incentive-compatible"),
    }
}

/// An answer in short and in full, with its tone.
pub(super) fn answer(answer: Answer) -> (&'static str, &'static str, Tone) {
    match answer {
        Answer::Holds => ("yes", "yes", Tone::Pass),
        Answer::Fails => ("no", "no", Tone::Fail),
        Answer::NoExploitFound => ("?", "no exploit found", Tone::Unsure),
    }
}

pub(super) fn method(method: Method) -> &'static str {
    match method {
        Method::Exact => "exact",
        Method::Search => "search",
    }
}
