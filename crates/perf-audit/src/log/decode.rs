//! A chunk of the table as valid rows: every role decoded, then the incomplete rows set aside.

use std::borrow::Cow;

use super::actions::Actions;
use super::groups::{Groups, WithBlank};
use super::outcome::Outcomes;
use super::plan::Plan;
use super::rows::Feature;
use super::values::{Range, find};
use super::{Accounting, Error, MAX_ROWS, Names, Reason, Rows};
use crate::codes;
use crate::table::{BLANK, Chunk, Totals};

pub(super) struct Decoder<'p> {
    plan: &'p Plan,
    actions: Actions<'p>,
    outcomes: Outcomes<'p>,
    groups: Groups<'p>,
    versions: Groups<'p>,
    clusters: WithBlank,
    names: Names,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    accounting: Accounting,
    /// The used rows of each action. Apart from the rest, it stays in the cache with many actions.
    used: Vec<u64>,
    /// For each action, whether a row that was not used had a forecast.
    has_forecast: Vec<bool>,
}

impl<'p> Decoder<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let names = Names {
            actions: plan.declared.clone(),
            groups: if plan.by.is_empty() {
                vec![Vec::new()]
            } else {
                Vec::new()
            },
            classes: plan.shape.classes.clone(),
            versions: Vec::new(),
            features: vec![Vec::new(); plan.features.len()],
        };
        Self {
            plan,
            actions: Actions::new(plan),
            outcomes: Outcomes::new(plan),
            groups: Groups::new(plan, &plan.by, "groups"),
            versions: Groups::new(plan, plan.version.as_slice(), "versions"),
            clusters: WithBlank::default(),
            names,
            tally: Tally::default(),
        }
    }

    pub fn decode<'a>(&'a mut self, chunk: &'a Chunk<'a>) -> Result<Rows<'a>, Error> {
        let (plan, names) = (self.plan, &mut self.names);
        let read = |range: Range, column: Option<usize>| {
            column
                .map(|column| range.read(chunk, &plan.columns, column).map(Cow::Borrowed))
                .transpose()
        };
        let outcomes = self.outcomes.decode(chunk, &mut names.classes)?;
        let actions = self.actions.decode(chunk, &mut names.actions)?;
        let groups = self.groups.decode(chunk, names.groups.len(), |labels| {
            names.groups.push(labels)
        })?;
        let versions = (plan.version)
            .map(|_| {
                self.versions.decode(chunk, names.versions.len(), |label| {
                    names.versions.extend(label)
                })
            })
            .transpose()?;
        let mut features = Vec::new();
        for (&column, labels) in plan.features.iter().zip(&mut names.features) {
            labels.extend_from_slice(&chunk.labels(column)[labels.len()..]);
            let numbers = Range::Real.read(chunk, &plan.columns, column)?;
            features.push(Feature {
                numbers: numbers.into(),
                ids: chunk.ids(column).into(),
            });
        }
        let forecasts = plan
            .forecasters
            .iter()
            .map(|forecaster| forecaster.decode(chunk, &plan.columns, &actions));
        let rows = Rows {
            chunk,
            names,
            positions: None,
            dimensions: plan.shape.dimensions,
            forecasts: forecasts.collect::<Result<_, _>>()?,
            counts: read(Range::Count, plan.count)?
                .map(|counts| counts.iter().map(|&count| count as u64).collect()),
            weights: read(Range::Weight, plan.weight)?,
            propensities: read(Range::Propensity, plan.propensity)?,
            clusters: plan
                .cluster
                .map(|column| self.clusters.decode(chunk, column)),
            actions,
            groups,
            outcomes,
            versions,
            features,
            missing_outcomes: None,
        };
        let reasons = reasons(&rows, plan);
        self.tally.sort(rows, reasons)
    }

    pub fn cluster_labels(&self, totals: &Totals) -> Vec<String> {
        let labels = (self.plan.cluster).map_or(&[][..], |column| &totals.labels[column]);
        let label = |id| self.clusters.label(labels, id as u32).to_owned();
        (0..self.clusters.len(labels)).map(label).collect()
    }

    pub fn finish(mut self, totals: &Totals) -> Accounting {
        self.tally.make_room(self.names.actions.len());
        let Tally {
            mut accounting,
            used,
            has_forecast,
        } = self.tally;
        accounting
            .actions
            .iter_mut()
            .zip(&used)
            .for_each(|(action, &used)| action.used = used);
        let is_declared = |action| {
            self.plan
                .forecasters
                .iter()
                .any(|forecaster| forecaster.declares(action))
        };
        let untested = (0..used.len())
            .filter(|&action| used[action] == 0 && (has_forecast[action] || is_declared(action)));
        let mut untested_actions: Vec<String> = untested
            .map(|action| self.names.actions[action].clone())
            .collect();
        untested_actions.sort_unstable();
        Accounting {
            used: used.iter().sum(),
            repeated_headers: totals.repeated_headers,
            untested_actions,
            names: self.names,
            ..accounting
        }
    }
}

impl Tally {
    fn make_room(&mut self, actions: usize) {
        self.accounting.actions.resize(actions, Default::default());
        self.used.resize(actions, 0);
        self.has_forecast.resize(actions, false);
    }

    /// Counts all of a chunk's rows, and returns those that can be used.
    fn sort<'a>(
        &mut self,
        all: Rows<'a>,
        reasons: Option<Vec<Option<Reason>>>,
    ) -> Result<Rows<'a>, Error> {
        self.make_room(all.names.actions.len());
        self.accounting.read += all
            .counts()
            .map_or(all.len() as u64, |counts| counts.iter().sum());
        if self.accounting.read > MAX_ROWS {
            return Err(Error::TooManyRows {
                place: all.place(all.len() - 1),
            });
        }
        let has_empty_count = all.counts().is_some_and(|counts| counts.contains(&0));
        let rows = if reasons.is_some() || has_empty_count {
            self.set_aside(&all, &reasons.unwrap_or_else(|| vec![None; all.len()]))
        } else {
            all
        };
        match rows.counts() {
            None => codes::count(&mut self.used, rows.actions()),
            Some(counts) => rows
                .actions()
                .iter()
                .zip(counts)
                .for_each(|(&action, count)| self.used[action as usize] += count),
        }
        Ok(rows)
    }

    fn set_aside<'a>(&mut self, all: &Rows<'a>, reasons: &[Option<Reason>]) -> Rows<'a> {
        let (mut used, mut missing) = (Vec::with_capacity(all.len()), Vec::new());
        for (row, (&reason, &action)) in reasons.iter().zip(all.actions()).enumerate() {
            let count = all.count(row);
            if reason.is_none() && count > 0 {
                used.push(row as u32);
                continue;
            }
            if let Some(has_forecast) = self.has_forecast.get_mut(action as usize) {
                *has_forecast |= all
                    .forecasts
                    .first()
                    .is_none_or(|first| !first.taken[row * first.width].is_nan());
            }
            if let Some(reason) = reason.filter(|_| count > 0) {
                self.accounting
                    .leave_out(reason, action, count, || all.place(row));
                missing.extend((reason == Reason::MissingOutcome).then_some(row as u32));
            }
        }
        Rows {
            missing_outcomes: (!missing.is_empty()).then(|| Box::new(all.select(missing))),
            ..all.select(used)
        }
    }
}

/// Why each row is left out, or `None` if none is.
fn reasons(rows: &Rows, plan: &Plan) -> Option<Vec<Option<Reason>>> {
    let mut marks = Marks {
        rows: rows.len(),
        reasons: None,
    };
    marks.add(Reason::BlankAction, rows.actions(), |action| {
        action == BLANK
    });
    marks.add(
        Reason::ZeroWeight,
        rows.weights().unwrap_or_default(),
        |weight| weight == 0.0,
    );
    for forecasts in &rows.forecasts {
        marks.add(Reason::BlankForecast, &forecasts.taken, f64::is_nan);
    }
    marks.add(
        Reason::BlankWeight,
        rows.weights().unwrap_or_default(),
        f64::is_nan,
    );
    if !plan.keeps_blank_propensities {
        let propensities = rows.propensities().unwrap_or_default();
        marks.add(Reason::BlankPropensity, propensities, f64::is_nan);
    }
    for feature in &rows.features {
        marks.add(Reason::BlankFeature, &feature.numbers, f64::is_nan);
    }
    marks.add(Reason::MissingOutcome, rows.outcomes(), f64::is_nan);
    marks.reasons
}

struct Marks {
    rows: usize,
    reasons: Option<Vec<Option<Reason>>>,
}

impl Marks {
    /// Gives `reason` to each row that has none yet and whose first value `applies`.
    fn add<T: Copy>(&mut self, reason: Reason, values: &[T], applies: impl Fn(T) -> bool) {
        if find(values, &applies).is_some() {
            let reasons = self.reasons.get_or_insert_with(|| vec![None; self.rows]);
            for (mark, &value) in reasons
                .iter_mut()
                .zip(values.iter().step_by(values.len() / self.rows))
            {
                if applies(value) {
                    mark.get_or_insert(reason);
                }
            }
        }
    }
}
