//! The outcome of each row, as numbers.

use std::borrow::Cow;

use super::plan::Plan;
use super::spelling::{first_place, fold, twins};
use super::values::{self, Range};
use super::{Error, Kind, MAX_OUTCOME_VALUES, Options};
use crate::codes::look_up;
use crate::table::{Chunk, is_missing, plain_number};

/// The most letters by which a slip of the pen differs from the value that was meant.
const SLIP: usize = 2;

/// What all spellings of an outcome's value have in common: `TRUE`, `yes` and `1.0` give `1`.
pub(crate) fn code(value: &str) -> String {
    let folded = fold(value.trim());
    match (&*folded, plain_number(&folded)) {
        ("true" | "yes", _) => "1".to_owned(),
        ("false" | "no", _) => "0".to_owned(),
        (_, Some(number)) => (number + 0.0).to_string(),
        _ => folded.into_owned(),
    }
}

/// The [`code`] of each value.
pub(crate) fn codes(values: &[String]) -> Vec<String> {
    values.iter().map(|value| code(value)).collect()
}

/// Turns the outcome columns into numbers, with NaN where the outcome is missing.
pub(super) struct Outcomes<'a> {
    plan: &'a Plan,
    events: Vec<String>,
    missing: Vec<String>,
    /// The code of each class.
    classes: Vec<String>,
    /// The number for each of the column's labels.
    by_label: Vec<f64>,
}

impl<'a> Outcomes<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let (events, missing) = (codes(&plan.options.event), codes(&plan.options.missing));
        Self {
            plan,
            events,
            missing,
            classes: codes(&plan.shape.classes),
            by_label: Vec::new(),
        }
    }

    /// Keeps `classes` up to date where there is no forecast to name them.
    pub fn decode<'c>(
        &mut self,
        chunk: &Chunk<'c>,
        classes: &mut Vec<String>,
    ) -> Result<Cow<'c, [f64]>, Error> {
        if !self.plan.shape.kind.has_classes() {
            return self.reals(chunk);
        }
        let column = self.plan.outcomes[0];
        for id in self.by_label.len()..chunk.labels(column).len() {
            let value = self.learn(chunk, id, classes)?;
            self.by_label.push(value);
        }
        let mut outcomes = Vec::new();
        look_up(&self.by_label, f64::NAN, chunk.ids(column), &mut outcomes);
        Ok(outcomes.into())
    }

    fn reals<'c>(&self, chunk: &Chunk<'c>) -> Result<Cow<'c, [f64]>, Error> {
        let read = |&column| Range::Real.read(chunk, &self.plan.columns, column);
        let mut outcomes = values::interleave(
            &self
                .plan
                .outcomes
                .iter()
                .map(read)
                .collect::<Result<Vec<_>, _>>()?,
        );
        for missing in self
            .plan
            .options
            .missing
            .iter()
            .filter_map(|code| code.trim().parse::<f64>().ok())
        {
            outcomes
                .to_mut()
                .iter_mut()
                .filter(|value| **value == missing)
                .for_each(|value| *value = f64::NAN);
        }
        values::spread_blanks(&mut outcomes, self.plan.shape.dimensions);
        Ok(outcomes)
    }

    fn learn(&mut self, chunk: &Chunk, id: usize, classes: &mut Vec<String>) -> Result<f64, Error> {
        let (position, column) = (self.plan.outcomes[0], self.plan.options.outcome[0].clone());
        let (value, place) = (chunk.labels(position)[id].clone(), || {
            first_place(chunk, position, id)
        });
        if id == MAX_OUTCOME_VALUES {
            return Err(Error::TooMany {
                place: place(),
                column,
                what: "outcomes",
                limit: MAX_OUTCOME_VALUES,
            });
        }
        let code = code(&value);
        let class = (classes.iter().position(|class| *class == value))
            .or_else(|| self.classes.iter().position(|class| *class == code));
        if self.events.contains(&code) {
            return Ok(1.0);
        }
        if self.missing.contains(&code) || (class.is_none() && is_missing(&value)) {
            return Ok(f64::NAN);
        }
        match (self.plan.shape.kind, class) {
            (Kind::Binary, _) if !self.events.is_empty() => Ok(0.0),
            (Kind::Binary, _) => match &code[..] {
                "1" | "y" | "t" => Ok(1.0),
                "0" | "n" | "f" => Ok(0.0),
                _ => Err(Error::NotBinary {
                    place: place(),
                    column,
                    value,
                }),
            },
            (_, Some(class)) if self.plan.shape.width > 0 => Ok(class as f64),
            (_, None) if self.plan.shape.width > 0 => Err(Error::UnknownClass {
                place: place(),
                column,
                value,
                classes: classes[..].into(),
            }),
            // With no forecast to say what the classes are, two spellings could be two classes.
            (_, Some(class)) if !self.plan.options.exact_labels => {
                Err(twins(chunk, position, &column, id, &classes[class]))
            }
            _ => {
                classes.push(value);
                self.classes.push(code);
                Ok(classes.len() as f64 - 1.0)
            }
        }
    }
}

/// The event values that never occurred, and the values that counted as 0 for not being events.
///
/// A slip in `--event` would turn events into non-events without a sign. So it is an error if
/// a value that never occurs is nearly one that does, or if none occurs though outcomes vary.
pub(crate) fn check_events(
    options: &Options,
    file: &str,
    labels: &[String],
    allows_no_events: bool,
) -> Result<(Vec<String>, Vec<String>), Error> {
    let (events, missing) = (codes(&options.event), codes(&options.missing));
    if events.is_empty() {
        return Ok(Default::default());
    }
    let codes = codes(labels);
    let absent: Vec<usize> = (0..events.len())
        .filter(|&event| !codes.contains(&events[event]))
        .collect();
    let others: Vec<usize> = (0..labels.len())
        .filter(|&label| !events.contains(&codes[label]) && !missing.contains(&codes[label]))
        .filter(|&label| !is_missing(&labels[label]))
        .collect();
    let outcomes_vary = others.iter().any(|&other| codes[other] != codes[others[0]]);
    let none_occurs = absent.len() == events.len() && outcomes_vary && !allows_no_events;
    let is_wrong = |&&event: &&usize| {
        none_occurs
            || others
                .iter()
                .any(|&other| is_slip(&events[event], &codes[other]))
    };
    let given = &options.event;
    if let Some(&event) = absent.iter().find(is_wrong) {
        return Err(Error::EventNeverOccurs {
            file: file.to_owned(),
            column: options.outcome[0].clone(),
            event: given[event].clone(),
            values: labels.to_vec(),
        });
    }
    let mut others: Vec<String> = others
        .into_iter()
        .map(|other| labels[other].clone())
        .collect();
    others.sort_unstable();
    Ok((
        absent
            .into_iter()
            .map(|event| given[event].clone())
            .collect(),
        others,
    ))
}

/// Whether `event` looks like a misspelling of `value`. Numbers and one-letter codes never do,
/// except for a lost leading zero.
fn is_slip(event: &str, value: &str) -> bool {
    if event.trim_start_matches('0') == value.trim_start_matches('0') {
        return true;
    }
    let digits = |text: &str| {
        text.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    let allowed = (event.chars().count() / 4).min(SLIP);
    // A prefix makes the opposite of a word, as in "paid" and "unpaid".
    let is_opposite = event.len().abs_diff(value.len()) == SLIP
        && (event.ends_with(value) || value.ends_with(event));
    digits(event) == digits(value) && !is_opposite && strsim::osa_distance(event, value) <= allowed
}
