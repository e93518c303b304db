//! The `[policy]` table of a model file.

use std::ops::Bound;

use perf_models::policy::{Fixed, Interval, Logistic, Region, Threshold};

use super::node::{Node, Result};
use crate::suggest;

/// A policy, before exploration.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Rule {
    Argmax,
    Argmin,
    Threshold(Threshold),
    Logistic(Logistic),
    Region(Region),
    Utility,
    Softmax { temperature: f64 },
    Fixed(Fixed),
}

/// Each rule's name, and the keys that it takes besides `rule` and `explore`.
const RULES: [(&str, &[&str]); 8] = [
    ("argmax", &[]),
    ("argmin", &[]),
    ("threshold", &["level", "watch"]),
    ("logistic", &["level", "temperature", "watch"]),
    ("region", &["when"]),
    ("utility", &[]),
    ("softmax", &["temperature"]),
    ("fixed", &["weights"]),
];

/// The rules that need only one probability.
const MARGINAL: [&str; 4] = ["threshold", "logistic", "region", "fixed"];

/// The rules that can read a forecast of several classes.
const CATEGORICAL: [&str; 3] = ["utility", "softmax", "fixed"];

const BOUNDS: [&str; 4] = ["above", "at_least", "below", "at_most"];

impl Rule {
    pub(super) fn read(
        policy: &Node,
        actions: &[String],
        marginal: bool,
        categorical: bool,
    ) -> Result<Self> {
        if !policy.is_table() {
            return Err(policy.invalid("a table, such as [policy] with rule = \"argmax\""));
        }
        let rule = policy.get("rule");
        let (name, keys) = RULES[rule.choice(&RULES.map(|(name, _)| name))?];
        policy.table(&[&["rule", "explore"], keys].concat())?;

        let only = |rules: &[&str], case: &str| {
            Err(rule.invalid(format!("one of {} {case}", suggest::list(rules))))
        };
        if marginal && !MARGINAL.contains(&name) {
            return only(&MARGINAL, "for a marginal forecast");
        }
        if categorical && !CATEGORICAL.contains(&name) {
            return only(&CATEGORICAL, "in a model with `classes`");
        }
        if ["threshold", "logistic", "region"].contains(&name) && actions.len() != 2 {
            let count = actions.len();
            return Err(rule.fault(
                format!("{name:?}, which picks one of 2 actions"),
                format!("a rule for the {count} in `actions`"),
            ));
        }

        let level = || policy.get("level").probability();
        let temperature = || policy.get("temperature").positive();
        let watched = policy.get("watch").optional(|node| node.choice(actions))?;
        let watched = watched.unwrap_or(0);
        Ok(match name {
            "argmax" => Self::Argmax,
            "argmin" => Self::Argmin,
            "threshold" => Self::Threshold(Threshold::new(level()?)?.watch(watched)),
            "logistic" => Self::Logistic(Logistic::new(level()?, temperature()?)?.watch(watched)),
            "region" => Self::Region(region(&policy.get("when"), actions, marginal)?),
            "utility" => Self::Utility,
            "softmax" => Self::Softmax {
                temperature: temperature()?,
            },
            _ => Self::Fixed(Fixed::new(policy.get("weights").distribution(actions)?)?),
        })
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Argmax => "argmax",
            Self::Argmin => "argmin",
            Self::Threshold(_) => "threshold",
            Self::Logistic(_) => "logistic",
            Self::Region(_) => "region",
            Self::Utility => "utility",
            Self::Softmax { .. } => "softmax",
            Self::Fixed(_) => "fixed",
        }
    }

    pub(super) fn needs_utility(&self) -> bool {
        matches!(self, Self::Utility | Self::Softmax { .. })
    }

    /// The utility of no event and of the event, where the rule shows which is wanted.
    pub(super) fn implied_utility(&self) -> Option<[f64; 2]> {
        match self {
            Self::Argmax | Self::Softmax { .. } => Some([0.0, 1.0]),
            Self::Argmin => Some([1.0, 0.0]),
            _ => None,
        }
    }
}

/// A marginal forecast has its bounds in `when` itself, and a conditional one under each action.
fn region(when: &Node, actions: &[String], marginal: bool) -> Result<Region> {
    if marginal {
        return Ok(Region::new().with(0, bounds(when)?)?);
    }
    when.table(actions)?;
    let mut region = Region::new();
    for (action, name) in actions.iter().enumerate() {
        if let Some(range) = when.get(name).optional(bounds)? {
            region = region.with(action, range)?;
        }
    }
    Ok(region)
}

fn bounds(side: &Node) -> Result<(Bound<f64>, Bound<f64>)> {
    side.table(&BOUNDS)?;
    let end = |open: &str, closed: &str| {
        let read = |key| side.get(key).optional(Node::probability);
        match (read(open)?, read(closed)?) {
            (Some(_), Some(_)) => {
                Err((side.get(closed)).fault("given", format!("left out beside `{open}`")))
            }
            (Some(end), None) => Ok(Bound::Excluded(end)),
            (None, Some(end)) => Ok(Bound::Included(end)),
            (None, None) => Ok(Bound::Unbounded),
        }
    };
    let range = (end("above", "at_least")?, end("below", "at_most")?);
    let interval = Interval::new(range);
    if interval.is_empty() {
        return Err(side.fault(interval.to_string(), "a range that holds some forecast"));
    }
    Ok(range)
}
