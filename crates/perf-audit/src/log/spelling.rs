//! Labels that may be one label spelt in two ways.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Error;
use crate::table::{Chunk, Place};

/// What to do about two such labels, to end a message.
pub(crate) const TWINS_ADVICE: &str = "spell them alike, or pass --exact-labels if they differ";

/// The form in which labels are matched.
pub(crate) fn label_key(label: &str, exact_labels: bool) -> Cow<'_, str> {
    if exact_labels {
        label.into()
    } else {
        fold(label)
    }
}

/// A label in lower case, and without the `.0` that a whole number gains in a column of floats.
pub(crate) fn fold(label: &str) -> Cow<'_, str> {
    if let Some((whole, zeros)) = label.split_once(['.', ','])
        && !zeros.is_empty()
        && zeros.bytes().all(|byte| byte == b'0')
        && whole.parse::<i64>().is_ok()
    {
        return Cow::Borrowed(whole);
    }
    if label
        .bytes()
        .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    {
        Cow::Borrowed(label)
    } else {
        Cow::Owned(label.to_lowercase())
    }
}

/// Finds labels by their folded form. The labels themselves are kept by the caller.
#[derive(Clone, Default)]
pub(super) struct Index {
    /// Positions in the labels, each with its hash so that growing needs no label.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Index {
    /// The label spelt as `label` is, or else the first that folds as it does.
    pub fn find(&self, labels: &[String], label: &str) -> Option<usize> {
        self.find_hashed(labels, label, self.hash(label))
    }

    /// Adds the next of `labels`, and returns an earlier one that folds as it does.
    pub fn push(&mut self, labels: &[String]) -> Option<usize> {
        let position = self.table.len();
        let hash = self.hash(&labels[position]);
        let twin = self.find_hashed(labels, &labels[position], hash);
        self.table
            .insert_unique(widen(hash), (position as u32, hash), |&(_, hash)| {
                widen(hash)
            });
        twin
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    fn hash(&self, label: &str) -> u32 {
        self.hasher.hash_one(fold(label)) as u32
    }

    fn find_hashed(&self, labels: &[String], label: &str, hash: u32) -> Option<usize> {
        (self.table.iter_hash(widen(hash)))
            .filter(|&&(position, other)| {
                other == hash && fold(&labels[position as usize]) == fold(label)
            })
            .map(|&(position, _)| position as usize)
            .min_by_key(|&position| (labels[position] != label, position))
    }
}

/// The table takes bits from both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Watches a column of labels for two that fold alike.
#[derive(Default)]
pub(super) struct Twins(Index);

impl Twins {
    pub fn check(&mut self, chunk: &Chunk, column: usize, name: &str) -> Result<(), Error> {
        let labels = chunk.labels(column);
        for id in self.0.len()..labels.len() {
            if let Some(earlier) = self.0.push(labels) {
                return Err(twins(chunk, column, name, id, &labels[earlier]));
            }
        }
        Ok(())
    }
}

pub(super) fn twins(chunk: &Chunk, column: usize, name: &str, id: usize, earlier: &str) -> Error {
    Error::Twins {
        place: first_place(chunk, column, id),
        column: name.to_owned(),
        value: chunk.labels(column)[id].clone(),
        earlier: earlier.into(),
    }
}

/// Where a label that is new in this chunk first stands.
pub(super) fn first_place(chunk: &Chunk, column: usize, id: usize) -> Place {
    chunk.place(
        chunk
            .ids(column)
            .iter()
            .position(|&other| other as usize == id)
            .unwrap_or(0),
    )
}
