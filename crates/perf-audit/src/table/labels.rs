//! Labels as dense ids, in order of first appearance.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use perf_math::simd::prefetch;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::error::Flaw;
use super::{MAX_LABEL_BYTES, MAX_LABELS};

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
pub(super) struct Dictionary {
    /// Those that have not been handed on yet.
    pub new_labels: Vec<String>,
    count: u32,
    by_byte: [u32; 256],
    short: HashTable<(Key, u32)>,
    hasher: RandomState,
    long: HashMap<Box<[u8]>, u32>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self {
            new_labels: Vec::new(),
            count: 0,
            by_byte: [UNSEEN; 256],
            short: HashTable::new(),
            hasher: RandomState::default(),
            long: HashMap::default(),
        }
    }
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
        self.extend_known(spellings, ids);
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

    /// Fills `ids` where a spelling has been seen, and with [`UNSEEN`] elsewhere.
    pub fn extend_known(&self, spellings: &Spellings, ids: &mut Vec<u32>) {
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
        if key.length() == 1 {
            return self.by_byte[usize::from(key.low as u8)];
        }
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
        match (spelling, Key::pack(spelling)) {
            (&[byte], _) => self.by_byte[usize::from(byte)] = id,
            (_, Some(key)) => {
                let hash = |&(key, _): &(Key, u32)| key.hash(&self.hasher);
                self.short.insert_unique(hash(&(key, id)), (key, id), hash);
            }
            (_, None) => drop(self.long.insert(spelling.into(), id)),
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

/// A column of labels as a decoding thread hands it over: ready to look up, but without ids,
/// which only the thread that sees the rows in order can give.
#[derive(Default)]
pub(super) struct Spellings {
    keys: Vec<Key>,
    long: Vec<u8>,
}

impl Spellings {
    pub fn with_capacity(rows: usize) -> Self {
        Self {
            keys: Vec::with_capacity(rows),
            long: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, spelling: &[u8]) {
        let key = Key::pack(spelling).unwrap_or_else(|| {
            let low = self.long.len() as u64;
            self.long.extend_from_slice(spelling);
            Key {
                low,
                high: u64::from(Key::ELSEWHERE) << 56 | spelling.len() as u64,
            }
        });
        self.keys.push(key);
    }

    fn resolve<'a>(&'a self, key: Key, bytes: &'a [u8; 16]) -> &'a [u8] {
        match key.length() {
            Key::ELSEWHERE => self.resolve_long(key),
            length => &bytes[..usize::from(length)],
        }
    }

    fn resolve_long(&self, key: Key) -> &[u8] {
        &self.long[key.low as usize..][..(key.high << 8 >> 8) as usize]
    }
}

/// Up to 15 bytes, with their number in the last, so that most labels hash and compare as integers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(Rust, packed(4))]
struct Key {
    low: u64,
    high: u64,
}

impl Key {
    /// In place of the length: the key holds the offset and length of a longer spelling.
    const ELSEWHERE: u8 = u8::MAX;

    /// Uses overlapping loads, because a copy of unknown length costs more than the lookup.
    #[inline(always)]
    fn pack(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        let (low, high) = if let [byte] = *bytes {
            (byte.into(), 0)
        } else if length < 4 {
            let byte = |at: usize| bytes.get(at).map_or(0, |&byte| u64::from(byte) << (8 * at));
            (byte(0) | byte(1) | byte(2), 0)
        } else if length < 8 {
            let (first, last) = (
                u32::from_le_bytes(*bytes.first_chunk()?),
                u32::from_le_bytes(*bytes.last_chunk()?),
            );
            (u64::from(first) | u64::from(last) << (8 * (length - 4)), 0)
        } else if length < 16 {
            let (first, last) = (
                u64::from_le_bytes(*bytes.first_chunk()?),
                u64::from_le_bytes(*bytes.last_chunk()?),
            );
            (first, last >> 8 >> (8 * (15 - length)))
        } else {
            return None;
        };
        Some(Self {
            low,
            high: high | (length as u64) << 56,
        })
    }

    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u64 {
        hasher.hash_one(u128::from_le_bytes(self.bytes()))
    }

    fn length(self) -> u8 {
        (self.high >> 56) as u8
    }

    fn bytes(self) -> [u8; 16] {
        (u128::from(self.high) << 64 | u128::from(self.low)).to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_every_length_come_back_as_they_went_in() {
        let alphabet = "abcdefghijklmnopqrstuvwxyz";
        let labels: Vec<&str> = (1..=26).map(|length| &alphabet[..length]).collect();
        let mut spellings = Spellings::default();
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
    fn many_labels_keep_their_ids() {
        let count = 3 * CACHED_LABELS as u32;
        let mut spellings = Spellings::default();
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
