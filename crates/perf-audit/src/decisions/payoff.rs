//! What outcomes are worth and what actions cost.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use perf_scoring::decision::Decision;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::log::{self, EveryAction, Kind, MAX_MAGNITUDE, Rows, Shape, label_key};

/// The utility of a row: the value of its outcome less the cost of its action.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// What the outcome is worth. It is negative for a bad one.
    pub value: Option<Value>,
    /// What each action costs. Others cost 0.
    pub cost: Vec<(String, f64)>,
}

/// What an outcome is worth.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// What the event is worth, or one unit of a real outcome.
    Single(f64),
    /// What each class is worth, or one unit of each column of a vector. Others are worth 0.
    ByLabel(Vec<(String, f64)>),
}

/// A utility whose labels have been matched to a log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Payoff {
    terms: Terms,
    /// The numbers in a forecast.
    width: usize,
    /// The least and the greatest value of an outcome that has classes.
    range: Option<[f64; 2]>,
    /// The cost of each action seen so far, by id.
    #[serde(skip)]
    costs: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    kind: Kind,
    /// For each class, or each coordinate.
    values: Vec<f64>,
    /// Each label as given and its cost, by the form in which labels are matched.
    costs: BTreeMap<String, (String, f64)>,
    exact_labels: bool,
}

impl Payoff {
    /// `None` if no utility was given.
    pub fn new(
        options: &Options,
        log: &log::Options,
        shape: &Shape,
    ) -> Result<Option<Self>, Error> {
        let is_given = |value: &&Value| !matches!(value, Value::ByLabel(all) if all.is_empty());
        let Some(value) = options.value.as_ref().filter(is_given) else {
            return options
                .cost
                .is_empty()
                .then_some(None)
                .ok_or(Error::NoValue);
        };
        let mut terms = Terms {
            kind: shape.kind,
            values: values(value, log, shape)?,
            costs: BTreeMap::new(),
            exact_labels: log.exact_labels,
        };
        for (label, cost) in &options.cost {
            let entry = (label.clone(), checked("--cost", *cost)?);
            if terms.costs.insert(terms.key(label).into(), entry).is_some() {
                return Err(repeated("--cost", label));
            }
        }
        let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
        let range = match shape.kind {
            Kind::Binary => Some(widen([0.0; 2], &terms.values[0])),
            Kind::Categorical => Some(terms.values.iter().fold([terms.values[0]; 2], widen)),
            _ => None,
        };
        Ok(Some(Self {
            terms,
            width: shape.width,
            range,
            costs: Vec::new(),
        }))
    }

    /// The same utility, for forecasts of `width` numbers.
    pub fn with_width(&self, width: usize) -> Self {
        Self {
            width,
            ..self.clone()
        }
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The greatest utility less the least, at most.
    pub fn span(&self) -> f64 {
        let costs = || self.terms.costs.values().map(|cost| cost.1);
        let costs = costs().fold(0.0, f64::max) - costs().fold(0.0, f64::min);
        (self.range).map_or(f64::INFINITY, |[least, most]| most - least + costs)
    }

    /// Finds the costs of the actions that are new.
    pub fn learn(&mut self, actions: &[String]) {
        for label in actions.iter().skip(self.costs.len()) {
            let cost = self.terms.costs.get(&*self.terms.key(label));
            self.costs.push(cost.map_or(0.0, |cost| cost.1));
        }
    }

    pub fn check_costs(&self, actions: &[String]) -> Result<(), Error> {
        let known: BTreeSet<_> = actions.iter().map(|label| self.terms.key(label)).collect();
        match (self.terms.costs.iter()).find(|(key, _)| !known.contains(key.as_str())) {
            Some((_, (label, _))) => Err(unknown("--cost", label, "actions", actions)),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn decision(&self, rows: &Rows, row: usize) -> Decision {
        let values = &self.terms.values;
        let value = match self.terms.kind {
            Kind::Categorical => values[rows.outcomes()[row] as usize],
            _ => dot(values, &rows.outcomes()[row * values.len()..]),
        };
        let action = rows.actions()[row] as usize;
        let cost = self.costs[action];
        Decision {
            utility: value - cost,
            range: self.range.map(|range| range.map(|value| value - cost)),
            row: rows.row(row),
        }
    }

    /// The forecast utility of each action on one row, or NaN where it has no forecast.
    #[inline]
    pub fn forecasts<'a>(
        &self,
        every: EveryAction,
        row: usize,
        out: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        let values = &self.terms.values;
        let expected = |forecast: &[f64]| match self.terms.kind {
            Kind::Ensemble => {
                let members = forecast.chunks_exact(values.len());
                let count = members.len() as f64;
                members.map(|member| dot(values, member)).sum::<f64>() / count
            }
            // A normal forecast starts with its means.
            _ => dot(values, forecast),
        };
        let forecasts = every.row(row).chunks_exact(self.width).zip(&self.costs);
        out.clear();
        out.extend(forecasts.map(|(forecast, cost)| expected(forecast) - cost));
        out
    }

    /// Whether a row's [`forecasts`](Self::forecasts) have a blank.
    pub fn lacks_an_action(forecasts: &[f64]) -> bool {
        forecasts.iter().any(|utility| utility.is_nan())
    }
}

impl Terms {
    fn key<'a>(&self, label: &'a str) -> Cow<'a, str> {
        label_key(label.trim(), self.exact_labels)
    }
}

/// The value of each class, or of a unit of each coordinate.
fn values(value: &Value, log: &log::Options, shape: &Shape) -> Result<Vec<f64>, Error> {
    let misfit = |outcome, form| Err(Error::Form { outcome, form });
    let (what, labels, amounts) = match (shape.kind, value) {
        (Kind::Categorical, Value::ByLabel(all)) => ("classes", &shape.classes, all),
        (Kind::Categorical, ..) => {
            return misfit(
                "a categorical outcome",
                "a --value for each class that matters, as CLASS=X",
            );
        }
        (_, Value::ByLabel(all)) if shape.dimensions > 1 => ("outcomes", &log.outcome, all),
        _ if shape.dimensions > 1 => {
            return misfit(
                "a vector outcome",
                "a --value for each column that matters, as COLUMN=X",
            );
        }
        (_, &Value::Single(value)) => return Ok(vec![checked("--value", value)?]),
        (Kind::Binary, ..) => return misfit("a binary outcome", "one --value, for the event"),
        _ => return misfit("a real outcome", "one --value, for a unit of it"),
    };
    let codes = log::outcome_codes(labels);
    let mut values = vec![None; labels.len()];
    for (label, value) in amounts {
        let code = log::outcome_code(label);
        let position = (labels.iter().position(|known| known == label.trim()))
            .or_else(|| codes.iter().position(|known| *known == code))
            .ok_or_else(|| unknown("--value", label, what, labels))?;
        if values[position]
            .replace(checked("--value", *value)?)
            .is_some()
        {
            return Err(repeated("--value", label));
        }
    }
    Ok(values.into_iter().map(Option::unwrap_or_default).collect())
}

#[inline]
fn dot(values: &[f64], numbers: &[f64]) -> f64 {
    values
        .iter()
        .zip(numbers)
        .map(|(value, number)| value * number)
        .sum()
}

fn checked(option: &'static str, amount: f64) -> Result<f64, Error> {
    (amount.abs() <= MAX_MAGNITUDE)
        .then_some(amount)
        .ok_or(Error::Amount { option, amount })
}

fn repeated(option: &'static str, label: &str) -> Error {
    let label = label.to_owned();
    Error::Repeated { option, label }
}

fn unknown(option: &'static str, label: &str, what: &'static str, known: &[String]) -> Error {
    Error::Unknown {
        option,
        label: label.to_owned(),
        what,
        known: known.to_vec(),
    }
}
