//! The labels and the accounting of some partitions of a log, merged by label.

use std::hash::Hash;

use foldhash::HashMap;
use perf_scoring::decision::Relabel;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::log::{self, Accounting, ActionRows, LeftOut, MAX_ROWS, Names, Piece, fold};
use crate::table::Place;

/// An [`Accounting`] that is still open, with every label behind a summary's ids.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub read: u64,
    pub files: Vec<String>,
    /// The rows before counts, by which places in a later table in memory move on.
    table_rows: u64,
    left_out: Vec<LeftOut>,
    repeated_headers: u64,
    actions: Vec<String>,
    /// The rows of each action, and whether some partition had its forecast but did not use it.
    tallies: Vec<(ActionRows, bool)>,
    groups: Vec<Vec<String>>,
    versions: Vec<String>,
    clusters: Vec<String>,
    outcomes: Vec<String>,
}

/// A merged ledger's id for each id of the later one.
pub(super) struct Ids([Vec<u32>; 4]);

impl Ids {
    pub fn relabel(&self) -> Relabel<'_> {
        let [actions, groups, versions, clusters] = &self.0;
        Relabel {
            actions,
            groups,
            versions,
            clusters,
        }
    }
}

impl Ledger {
    pub fn new(piece: Piece, files: Vec<String>) -> Self {
        let Accounting {
            names,
            untested_actions,
            ..
        } = &piece.accounting;
        let is_untested = |action| untested_actions.binary_search(action).is_ok();
        let tallies = (piece.accounting.actions.iter().zip(&names.actions))
            .map(|(&rows, action)| (rows, is_untested(action)))
            .collect();
        let Accounting {
            read,
            left_out,
            repeated_headers,
            names,
            ..
        } = piece.accounting;
        Self {
            read,
            table_rows: if files.is_empty() { piece.rows } else { 0 },
            files,
            left_out,
            repeated_headers,
            actions: names.actions,
            tallies,
            groups: names.groups,
            versions: names.versions,
            clusters: piece.clusters,
            outcomes: piece.outcomes,
        }
    }

    pub fn merge(&mut self, mut later: Self) -> Result<Ids, Error> {
        self.read += later.read;
        if self.read > MAX_ROWS {
            return Err(Error::TooManyRows);
        }
        self.repeated_headers += later.repeated_headers;
        self.adopt_spellings(&mut later);
        let actions = unite(&mut self.actions, later.actions);
        self.tallies.resize(self.actions.len(), Default::default());
        for (&action, (rows, is_untested)) in actions.iter().zip(later.tallies) {
            let (sum, was_untested) = &mut self.tallies[action as usize];
            sum.used += rows.used;
            sum.missing_outcome += rows.missing_outcome;
            sum.other += rows.other;
            *was_untested |= is_untested;
        }
        for mut left_out in later.left_out {
            for place in &mut left_out.examples {
                if let Place::Row { file, row } = place
                    && !later.files.contains(file)
                {
                    *row += self.table_rows;
                }
            }
            let LeftOut {
                reason,
                rows,
                examples,
            } = left_out;
            LeftOut::add_to(&mut self.left_out, reason, rows, examples);
        }
        self.table_rows += later.table_rows;
        self.files.extend(later.files);
        unite(&mut self.outcomes, later.outcomes);
        Ok(Ids([
            actions,
            unite(&mut self.groups, later.groups),
            unite(&mut self.versions, later.versions),
            unite(&mut self.clusters, later.clusters),
        ]))
    }

    /// Makes the checks that need the whole log.
    pub fn close(self, columns: &log::Options, classes: Vec<String>) -> Result<Accounting, Error> {
        if !columns.exact_labels {
            let taken = (self.actions.iter().enumerate()).filter(|&(id, _)| self.has_rows(id));
            refuse_twins(&columns.action, taken.map(|(_, action)| action))?;
            for (position, column) in columns.by.iter().enumerate() {
                refuse_twins(column, self.groups.iter().map(|group| &group[position]))?;
            }
            if let Some(column) = &columns.version_column {
                refuse_twins(column, self.versions.iter())?;
            }
        }
        let (absent_events, non_events) =
            log::check_events(columns, "the log", &self.outcomes, false)?;
        let mut untested_actions: Vec<String> = (self.actions.iter().zip(&self.tallies))
            .filter(|(_, (rows, is_untested))| *is_untested && rows.used == 0)
            .map(|(action, _)| action.clone())
            .collect();
        untested_actions.sort_unstable();
        Ok(Accounting {
            read: self.read,
            used: self.tallies.iter().map(|(rows, _)| rows.used).sum(),
            left_out: self.left_out,
            repeated_headers: self.repeated_headers,
            absent_events,
            non_events,
            untested_actions,
            actions: self.tallies.into_iter().map(|(rows, _)| rows).collect(),
            names: Names {
                actions: self.actions,
                groups: self.groups,
                classes,
                versions: self.versions,
                features: Vec::new(),
            },
        })
    }

    /// An action that the forecasts name has their spelling until a row gives it the log's.
    fn adopt_spellings(&mut self, later: &mut Self) {
        for id in 0..self.actions.len().min(later.actions.len()) {
            let (ours, theirs) = (&self.actions[id], &later.actions[id]);
            if ours != theirs && fold(ours) == fold(theirs) {
                if !later.has_rows(id) {
                    later.actions[id].clone_from(ours);
                } else if !self.has_rows(id) {
                    self.actions[id].clone_from(theirs);
                }
            }
        }
    }

    fn has_rows(&self, action: usize) -> bool {
        self.tallies[action].0 != ActionRows::default()
    }
}

/// Appends the labels of `later` that are new, and returns the position of each of its labels.
fn unite<T: Hash + Eq>(labels: &mut Vec<T>, later: Vec<T>) -> Vec<u32> {
    let known: HashMap<&T, u32> = labels.iter().zip(0..).collect();
    let found: Vec<_> = later
        .iter()
        .map(|label| known.get(label).copied())
        .collect();
    let position = |(label, found): (T, Option<u32>)| {
        found.unwrap_or_else(|| {
            labels.push(label);
            labels.len() as u32 - 1
        })
    };
    later.into_iter().zip(found).map(position).collect()
}

fn refuse_twins<'a>(column: &str, labels: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let mut spellings = HashMap::default();
    for label in labels {
        let earlier = *spellings.entry(fold(label)).or_insert(label);
        if earlier != label {
            return Err(Error::Twins {
                column: column.to_owned(),
                labels: [earlier.clone(), label.clone()],
            });
        }
    }
    Ok(())
}
