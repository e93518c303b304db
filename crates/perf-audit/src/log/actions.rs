//! The action of each row, as an id.

use std::borrow::Cow;

use super::plan::Plan;
use super::spelling::{Twins, first_place, fold, twins};
use super::{Error, MAX_LEVELS};
use crate::codes::look_up;
use crate::table::{BLANK, Chunk, is_missing};

/// What spreadsheets call the row that sums up a table.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// Turns the action column into ids.
///
/// Where the forecasts name the actions, those have the ids, and the log's labels are matched to
/// them. Otherwise every label is an action, even `NA` or `None`.
pub(super) struct Actions<'a> {
    plan: &'a Plan,
    twins: Twins,
    /// The declared action of each of the column's labels.
    by_label: Vec<u32>,
    is_matched: Vec<bool>,
}

impl<'a> Actions<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            twins: Twins::default(),
            by_label: Vec::new(),
            is_matched: vec![false; plan.declared.len()],
        }
    }

    /// The id of each row's action, or [`BLANK`]. Keeps `names` up to date.
    pub fn decode<'c>(
        &mut self,
        chunk: &Chunk<'c>,
        names: &mut Vec<String>,
    ) -> Result<Cow<'c, [u32]>, Error> {
        let (column, name) = (self.plan.action, &self.plan.options.action);
        let (ids, labels) = (chunk.ids(column), chunk.labels(column));
        if labels.len() > MAX_LEVELS {
            let place = first_place(chunk, column, MAX_LEVELS);
            return Err(Error::TooMany {
                place,
                column: name.clone(),
                what: "actions",
                limit: MAX_LEVELS,
            });
        }
        if self
            .plan
            .forecasters
            .iter()
            .all(|forecaster| forecaster.covers(usize::MAX))
        {
            if !self.plan.options.exact_labels {
                self.twins.check(chunk, column, name)?;
                refuse_totals(chunk, column, name, names.len())?;
            }
            names.extend_from_slice(&labels[names.len()..]);
            return Ok(Cow::Borrowed(ids));
        }
        for id in self.by_label.len()..labels.len() {
            let action = self.match_label(chunk, id, names)?;
            self.by_label.push(action);
        }
        let mut actions = Vec::new();
        look_up(&self.by_label, BLANK, ids, &mut actions);
        Ok(actions.into())
    }

    fn match_label(
        &mut self,
        chunk: &Chunk,
        id: usize,
        names: &mut [String],
    ) -> Result<u32, Error> {
        let Plan {
            action: column,
            declared,
            options,
            ..
        } = self.plan;
        let label = &chunk.labels(*column)[id];
        let action = self.plan.declared_index.find(declared, label);
        if action.is_none() && is_missing(label) {
            return Ok(BLANK);
        }
        // Two spellings that the user has called different cannot share one forecast.
        let action = action
            .filter(|&action| !(options.exact_labels && self.is_matched[action]))
            .unwrap_or(usize::MAX);
        if let Some(lacking) = self
            .plan
            .forecasters
            .iter()
            .find(|forecaster| !forecaster.covers(action))
        {
            let covered = declared
                .iter()
                .enumerate()
                .filter(|&(action, _)| lacking.covers(action));
            return Err(Error::UnknownAction {
                place: first_place(chunk, *column, id),
                column: options.action.as_str().into(),
                value: label.as_str().into(),
                layout: lacking.name.as_str().into(),
                actions: covered.map(|(_, name)| name.clone()).collect(),
            });
        }
        if std::mem::replace(&mut self.is_matched[action], true) {
            return Err(twins(chunk, *column, &options.action, id, &names[action]));
        }
        // Reports use the log's own spelling, since a header may have been through a change of case.
        names[action].clone_from(label);
        Ok(action as u32)
    }
}

/// Refuses a last row that sums up the others: its action is `Total`, and no earlier row's is.
fn refuse_totals(chunk: &Chunk, column: usize, name: &str, known: usize) -> Result<(), Error> {
    let Some((&last, earlier)) = chunk.ids(column).split_last() else {
        return Ok(());
    };
    match chunk.labels(column).get(last as usize) {
        Some(label)
            if TOTALS.contains(&&*fold(label))
                && last as usize >= known
                && !earlier.contains(&last) =>
        {
            Err(Error::Totals {
                place: chunk.place(earlier.len()),
                column: name.to_owned(),
                value: label.clone(),
            })
        }
        _ => Ok(()),
    }
}
