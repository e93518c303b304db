//! The rows of a log, given to the monitor.

use std::mem::take;

use foldhash::HashMap;
use perf_scoring::monitor::Observation;

use super::repeats::{Fed, Memory, Reading};
use super::state::State;
use super::{Error, Options, Point};
use crate::log::{Accounting, Log, Rows, label_key};
use crate::table::{Input, Place};

/// The history keeps between half this many points and this many.
const MAX_POINTS: u64 = 128;

pub(super) fn feed(
    state: &mut State,
    log: &mut Log,
    input: &Input,
    options: &Options,
) -> Result<Accounting, Error> {
    if state
        .monitor
        .cells()
        .next()
        .is_some_and(|all| all.events > 0)
    {
        log.allow_no_events();
    }
    let mut feeder = Feeder {
        actions: Ids::new(&state.actions, options.log.exact_labels),
        groups: Ids::new(&state.groups, options.log.exact_labels),
        memory: Memory::new(take(&mut state.files)),
        unread: (log.table().source_names().zip(&input.sources))
            .map(|(name, source)| Fed::new(name, source.file()))
            .collect(),
        reading: None,
        source: 0,
        last_place: None,
        state,
    };
    let accounting = log.read(|rows| feeder.take(rows))?;
    feeder.end_file()?;
    state.files = feeder.memory.into_files();
    state.left_out = state
        .left_out
        .saturating_add(accounting.read - accounting.used);
    Ok(accounting)
}

struct Feeder<'a> {
    state: &'a mut State,
    actions: Ids,
    groups: Ids,
    memory: Memory,
    unread: Vec<Fed>,
    /// The source being read, once it has had a row, used or not.
    reading: Option<Reading>,
    source: usize,
    /// With counts, the last row so far of the file being read.
    last_place: Option<Place>,
}

impl Feeder<'_> {
    fn take(&mut self, rows: &Rows) -> Result<(), Error> {
        if rows.source() != self.source {
            self.end_file()?;
            self.source = rows.source();
        }
        let (state, names, counts) = (&mut *self.state, rows.names(), rows.counts());
        let has_groups = !state.settings.by.is_empty();
        let reading = self.reading.get_or_insert_with(|| {
            let file = take(&mut self.unread[self.source]);
            self.memory.start(file, counts.is_some())
        });
        let (actions, groups, forecasts, outcomes) = (
            rows.actions(),
            rows.groups(),
            rows.forecasts(),
            rows.outcomes(),
        );
        for index in 0..rows.len() {
            let place = || rows.place(index);
            let (action, group) = (actions[index] as usize, groups[index] as usize);
            let row = Observation {
                action: self.actions.get(
                    action,
                    || &names.actions[action..=action],
                    &mut state.actions,
                    place,
                )?,
                group: has_groups
                    .then(|| {
                        self.groups
                            .get(group, || &names.groups[group], &mut state.groups, place)
                    })
                    .transpose()?,
                forecast: forecasts[index],
                event: outcomes[index] == 1.0,
            };
            self.memory.check(reading, row, rows.count(index))?;
            state
                .monitor
                .observe_count(row, rows.count(index))
                .map_err(|cause| Error::Cells {
                    place: place(),
                    cause,
                })?;
            if state.alarm_place.is_none() && state.monitor.alarm().is_some() {
                state.alarm_place = Some(place());
            }
            if counts.is_none() && state.monitor.rows() & (spacing(state.monitor.rows()) - 1) == 0 {
                note_point(state);
            }
        }
        if counts.is_some() && !rows.is_empty() {
            self.last_place = Some(rows.place(rows.len() - 1));
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result<(), Error> {
        if let Some(reading) = self.reading.take() {
            self.memory.finish(reading)?;
        }
        // Counts are in no order within a file, so they can be judged only at its end.
        if let Some(place) = self.last_place.take() {
            if self.state.monitor.check().is_some() {
                self.state.alarm_place.get_or_insert(place);
            }
            note_point(self.state);
        }
        Ok(())
    }
}

/// The rows between points of the history. It depends on the rows alone, not on how they came.
fn spacing(rows: u64) -> u64 {
    rows.div_ceil(MAX_POINTS).next_power_of_two()
}

/// Adds the present e-value to the history, which keeps the last point of each stretch of rows.
fn note_point(state: &mut State) {
    let rows = state.monitor.rows();
    state.history.push(Point {
        rows,
        e_value: state.monitor.e_value(),
    });
    state.history.dedup_by(|later, earlier| {
        let is_same_stretch =
            later.rows.div_ceil(spacing(rows)) == earlier.rows.div_ceil(spacing(rows));
        if is_same_stretch {
            *earlier = *later;
        }
        is_same_stretch
    });
}

/// From the ids of this log to those of the state, which are in order of first use over all logs.
struct Ids {
    known: Vec<Option<u32>>,
    by_key: HashMap<Vec<String>, u32>,
    is_exact: bool,
}

impl Ids {
    fn new(saved: &[Vec<String>], is_exact: bool) -> Self {
        let mut ids = Self {
            known: Vec::new(),
            by_key: HashMap::default(),
            is_exact,
        };
        ids.by_key = saved
            .iter()
            .map(|labels| ids.key(labels))
            .zip(0..)
            .collect();
        ids
    }

    #[inline]
    fn get<'l>(
        &mut self,
        id: usize,
        labels: impl FnOnce() -> &'l [String],
        saved: &mut Vec<Vec<String>>,
        place: impl FnOnce() -> Place,
    ) -> Result<u32, Error> {
        if let Some(&Some(known)) = self.known.get(id) {
            return Ok(known);
        }
        let labels = labels();
        let known = self.find_or_add(labels, saved);
        if saved[known as usize] != labels {
            return Err(Error::Twins {
                place: place(),
                labels: labels.to_vec(),
                earlier: saved[known as usize].clone(),
            });
        }
        self.known.resize(self.known.len().max(id + 1), None);
        self.known[id] = Some(known);
        Ok(known)
    }

    #[cold]
    fn find_or_add(&mut self, labels: &[String], saved: &mut Vec<Vec<String>>) -> u32 {
        *self.by_key.entry(self.key(labels)).or_insert_with(|| {
            saved.push(labels.to_vec());
            saved.len() as u32 - 1
        })
    }

    fn key(&self, labels: &[String]) -> Vec<String> {
        let key = |label: &String| label_key(label, self.is_exact).into_owned();
        labels.iter().map(key).collect()
    }
}
