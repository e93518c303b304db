//! Labels as dense ids, in order of first appearance.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use perf_math::simd::prefetch;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::error::Flaw;
use super::spellings::{Key, Spellings};
use super::{MAX_LABEL_BYTES, MAX_LABELS};
use crate::codes::look_up;

/// The id of an empty or null label. It has no entry among the labels.
pub const BLANK: u32 = u32::MAX;

/// In a cache of ids, one that has not been looked up.
pub(super) const UNSEEN: u32 = u32::MAX - 1;

/// The first characters that make a spreadsheet take text for a formula.
pub(super) const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// The entries of so many labels stay in the cache.
const CACHED_LABELS: usize = 4096;

/// With more labels, so many entries are fetched at once.
const FETCHED: usize = 128;

/// The labels of one column so far. Each spelling is cleaned once, when it is first seen.
#[derive(Default)]
pub(super) struct Dictionary {
    /// Those that have not been handed on yet.
    pub new_labels: Vec<String>,
    count: u32,
    short: HashTable<(Key, u32)>,
    hasher: RandomState,
    long: HashMap<Box<[u8]>, u32>,
}

impl Dictionary {
    /// The id of a label as the file spells it.
    #[inline]
    pub fn id(&mut self, spelling: &[u8]) -> Result<u32, Flaw> {
        let known = match Key::pack(spelling) {
            Some(key) => self.find(key),
            None => self.find_long(spelling),
        };
        if known == UNSEEN {
            self.add(spelling)
        } else {
            Ok(known)
        }
    }

    /// Fills `ids` with the id of each of `spellings`, up to the first that is not a valid label.
    pub fn extend(
        &mut self,
        spellings: &Spellings,
        ids: &mut Vec<u32>,
    ) -> Result<(), (Vec<u8>, Flaw)> {
        let Some(codes) = spellings.codes() else {
            return self.extend_by_key(spellings, ids);
        };
        let mut by_code = Vec::new();
        let assigned = self.extend_by_key(spellings, &mut by_code);
        let is_valid = |&&code: &&u8| usize::from(code) < by_code.len();
        let rows = match assigned {
            Ok(()) => codes.len(),
            Err(_) => codes.iter().take_while(is_valid).count(),
        };
        look_up(&by_code, UNSEEN, &codes[..rows], ids);
        assigned
    }

    /// Fills `ids` where a spelling has been seen, and with [`UNSEEN`] elsewhere.
    pub fn extend_known(&self, spellings: &Spellings, ids: &mut Vec<u32>) {
        let Some(codes) = spellings.codes() else {
            return self.find_keys(spellings, ids);
        };
        let mut by_code = Vec::new();
        self.find_keys(spellings, &mut by_code);
        look_up(&by_code, UNSEEN, codes, ids);
    }

    fn extend_by_key(
        &mut self,
        spellings: &Spellings,
        ids: &mut Vec<u32>,
    ) -> Result<(), (Vec<u8>, Flaw)> {
        self.find_keys(spellings, ids);
        if !ids.contains(&UNSEEN) {
            return Ok(());
        }
        for (row, &key) in spellings.keys.iter().enumerate() {
            if ids[row] == UNSEEN {
                let bytes = key.bytes();
                let spelling = spellings.resolve(key, &bytes);
                let id = self.id(spelling).inspect_err(|_| ids.truncate(row));
                ids[row] = id.map_err(|flaw| (spelling.to_vec(), flaw))?;
            }
        }
        Ok(())
    }

    fn find_keys(&self, spellings: &Spellings, ids: &mut Vec<u32>) {
        let find = |key: Key| match key.length() {
            Key::ELSEWHERE => self.find_long(spellings.resolve_long(key)),
            _ => self.find(key),
        };
        if self.short.len() <= CACHED_LABELS {
            return ids.extend(spellings.keys.iter().map(|&key| find(key)));
        }
        // The first entry whose tag fits is nearly always the one, and finding it reads no entry.
        let mut candidates = [None; FETCHED];
        for keys in spellings.keys.chunks(FETCHED) {
            for (candidate, key) in candidates.iter_mut().zip(keys) {
                *candidate = self.short.find(key.hash(&self.hasher), |_| true);
                prefetch(candidate.map_or(&[], std::slice::from_ref), 0);
            }
            ids.extend(
                keys.iter()
                    .zip(candidates)
                    .map(|(&key, candidate)| match candidate {
                        Some(&(other, id)) if other == key => id,
                        _ => find(key),
                    }),
            );
        }
    }

    #[inline(always)]
    fn find(&self, key: Key) -> u32 {
        let entry = (self.short).find(key.hash(&self.hasher), |&(other, _)| other == key);
        entry.map_or(UNSEEN, |&(_, id)| id)
    }

    fn find_long(&self, spelling: &[u8]) -> u32 {
        self.long.get(spelling).map_or(UNSEEN, |&id| id)
    }

    #[cold]
    fn add(&mut self, spelling: &[u8]) -> Result<u32, Flaw> {
        if spelling.len() > MAX_LABEL_BYTES {
            return Err(Flaw::LongLabel);
        }
        let text = str::from_utf8(spelling).map_err(|_| Flaw::NotText)?;
        let label = clean(text);
        let id = if label.is_empty() {
            BLANK
        } else if label != text {
            self.id(label.as_bytes())?
        } else if self.count as usize == MAX_LABELS {
            return Err(Flaw::TooManyLabels);
        } else {
            self.new_labels.push(label.into_owned());
            self.count += 1;
            self.count - 1
        };
        match Key::pack(spelling) {
            Some(key) => {
                let hash = |&(key, _): &(Key, u32)| key.hash(&self.hasher);
                self.short.insert_unique(hash(&(key, id)), (key, id), hash);
            }
            None => drop(self.long.insert(spelling.into(), id)),
        }
        Ok(id)
    }
}

/// Text without what surrounds it: spaces, and quotes that a space hid from the CSV reader.
pub(super) fn trim(text: &str) -> &str {
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}');
    let trimmed = text.trim_matches(is_padding);
    match trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if trimmed.len() < text.len() => inner.trim_matches(is_padding),
        _ => trimmed,
    }
}

/// The one form of spellings that look the same on a screen.
pub(super) fn clean(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    // A leading apostrophe is how spreadsheets, and our own tables, keep such text from running.
    let text = text
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_STARTS))
        .unwrap_or(text);
    if text.is_ascii() || (is_nfc(text) && !text.contains('\u{a0}')) {
        return Cow::Borrowed(text);
    }
    text.nfc()
        .map(|letter| if letter == '\u{a0}' { ' ' } else { letter })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_every_length_come_back_as_they_went_in() {
        let alphabet = "abcdefghijklmnopqrstuvwxyz";
        let labels: Vec<&str> = (1..=26).map(|length| &alphabet[..length]).collect();
        let mut spellings = Spellings::with_capacity(0);
        labels
            .iter()
            .chain(&labels)
            .for_each(|label| spellings.push(label.as_bytes()));
        let (mut dictionary, mut ids) = (Dictionary::default(), Vec::new());
        dictionary.extend(&spellings, &mut ids).unwrap();
        assert_eq!(dictionary.new_labels, labels);
        assert!(ids.into_iter().eq((0..26).chain(0..26)));
    }

    #[test]
    fn ids_stop_at_the_first_bad_label_among_few() {
        let mut spellings = Spellings::with_capacity(0);
        for label in [&b"a"[..], b"", b"a", b"\xff", b"b", b"a"] {
            spellings.push(label);
        }
        let mut ids = Vec::new();
        let assigned = Dictionary::default().extend(&spellings, &mut ids);
        assert_eq!(
            (assigned, ids),
            (Err((vec![0xff], Flaw::NotText)), vec![0, BLANK, 0])
        );
    }

    #[test]
    fn many_labels_keep_their_ids() {
        let count = 3 * CACHED_LABELS as u32;
        let mut spellings = Spellings::with_capacity(0);
        for label in 0..count {
            spellings.push(format!("{label:x>width$}", width = label as usize % 20).as_bytes());
        }
        let mut dictionary = Dictionary::default();
        for _ in 0..2 {
            let mut ids = Vec::new();
            dictionary.extend(&spellings, &mut ids).unwrap();
            assert!(ids.into_iter().eq(0..count));
        }
    }

    #[test]
    fn spellings_that_look_the_same_share_an_id() {
        let mut dictionary = Dictionary::default();
        let ids = [
            "café x",
            " cafe\u{301} x ",
            "café\u{a0}x",
            " \"café x\"",
            " ",
            "06",
            "6",
        ]
        .map(|text| dictionary.id(text.as_bytes()).unwrap());
        assert_eq!(ids, [0, 0, 0, 0, BLANK, 1, 2]);
    }
}
