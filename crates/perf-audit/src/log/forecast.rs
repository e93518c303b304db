//! Each row's forecast, from wherever the log keeps it.

use std::borrow::Cow;

use super::layout::Layout;
use super::rows::Forecasts;
use super::{Error, Kind, Options, values};
use crate::table::{BLANK, Chunk, Column, Table};

/// One of a log's two forecasts.
pub(super) struct Forecaster {
    pub kind: Kind,
    pub width: usize,
    pub storage: Storage,
    /// The pattern or the file, for a message.
    pub name: String,
}

/// Where a forecast is. Columns are numbered as in the plan, and actions by id.
pub(super) enum Storage {
    /// The log has the forecast for the action taken.
    Taken(Vec<usize>),
    /// The log has columns for each action.
    Wide(Vec<Option<Vec<usize>>>),
    /// A separate table has one forecast for each action.
    Fixed {
        values: Vec<f64>,
        is_listed: Vec<bool>,
    },
}

impl Forecaster {
    /// Whether there is a place for the forecast of `action`, even if it is blank.
    pub fn covers(&self, action: usize) -> bool {
        match &self.storage {
            Storage::Taken(_) => true,
            Storage::Wide(columns) => columns.get(action).is_some_and(Option::is_some),
            Storage::Fixed { is_listed, .. } => is_listed.get(action) == Some(&true),
        }
    }

    /// Whether `action` has a forecast even if it is never taken.
    pub fn declares(&self, action: usize) -> bool {
        match &self.storage {
            Storage::Taken(_) => false,
            Storage::Wide(_) => self.covers(action),
            Storage::Fixed { values, .. } => values
                .get(action * self.width)
                .is_some_and(|value| !value.is_nan()),
        }
    }

    /// Makes room for actions that only the other forecast has.
    pub fn pad(&mut self, actions: usize) {
        match &mut self.storage {
            Storage::Taken(_) => {}
            Storage::Wide(columns) => columns.resize(actions, None),
            Storage::Fixed { values, .. } => values.resize(actions * self.width, f64::NAN),
        }
    }

    /// The forecasts of a chunk. Those of a row without an action are NaN, unless it is `Taken`.
    pub fn decode<'a>(
        &'a self,
        chunk: &Chunk<'a>,
        columns: &[Column],
        actions: &[u32],
    ) -> Result<Forecasts<'a>, Error> {
        let width = self.width;
        let (every, stride) = match &self.storage {
            Storage::Taken(wanted) => {
                let taken = values::forecasts(chunk, columns, wanted, self.kind)?;
                return Ok(Forecasts {
                    width,
                    taken,
                    every: None,
                });
            }
            Storage::Fixed { values, .. } => (Cow::Borrowed(&values[..]), 0),
            Storage::Wide(by_action) => {
                let stride = by_action.len() * width;
                let mut every = vec![f64::NAN; chunk.len() * stride];
                for (action, wanted) in by_action.iter().enumerate() {
                    let Some(wanted) = wanted else { continue };
                    let forecasts = values::forecasts(chunk, columns, wanted, self.kind)?;
                    for position in 0..width {
                        let column = forecasts[position..].iter().step_by(width);
                        let slots = every[action * width + position..]
                            .iter_mut()
                            .step_by(stride);
                        slots.zip(column).for_each(|(slot, &value)| *slot = value);
                    }
                }
                (Cow::Owned(every), stride)
            }
        };
        let mut taken = vec![f64::NAN; actions.len() * width];
        for (row, &action) in actions
            .iter()
            .enumerate()
            .filter(|&(_, &action)| action != BLANK)
        {
            let start = row * stride + action as usize * width;
            match width {
                1 => taken[row] = every[start],
                _ => taken[row * width..][..width].copy_from_slice(&every[start..][..width]),
            }
        }
        Ok(Forecasts {
            width,
            taken: Cow::Owned(taken),
            every: Some((every, stride)),
        })
    }
}

/// The actions in a separate table of forecasts, and the forecast of each.
pub(super) fn read_table(
    table: &Table,
    layout: &Layout,
    options: &Options,
) -> Result<(Vec<String>, Vec<f64>), Error> {
    let mut columns: Vec<Column> = layout.columns("").into_iter().map(Column::number).collect();
    let (width, wanted) = (columns.len(), Vec::from_iter(0..columns.len()));
    columns.push(Column::label(&options.action));
    let mut by_action = Vec::new();
    let mut totals = table.read(&columns, |chunk| {
        let forecasts = values::forecasts(chunk, &columns, &wanted, options.kind)?;
        for (row, (&id, forecast)) in chunk
            .ids(width)
            .iter()
            .zip(forecasts.chunks_exact(width))
            .enumerate()
        {
            if id == BLANK {
                let (column, value) = (options.action.clone(), "a blank".to_owned());
                return Err(Error::Value {
                    place: chunk.place(row),
                    column,
                    value,
                    valid: "an action, which each forecast needs",
                });
            }
            match by_action.get(id as usize * width..(id as usize + 1) * width) {
                None => by_action.extend_from_slice(forecast),
                Some(earlier) if earlier == forecast => {}
                Some(_) => {
                    let action = chunk.labels(width)[id as usize].clone();
                    return Err(Error::RepeatedAction {
                        place: chunk.place(row),
                        action,
                    });
                }
            }
        }
        Ok(())
    })?;
    Ok((totals.labels.swap_remove(width), by_action))
}
