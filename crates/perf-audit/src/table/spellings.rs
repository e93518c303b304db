//! A column of labels as a decoding thread hands it over: ready to look up, but without ids, which
//! only the thread that sees the rows in order can give.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

/// The tags of spellings that are not one byte. As many again are kept for those that are.
const HASHES: usize = 1024;

pub(super) struct Spellings {
    /// One for each row, or with `few`, for each distinct spelling in order of first appearance.
    pub keys: Vec<Key>,
    long: Vec<u8>,
    /// Most columns have few labels, which are then looked up once and not once a row.
    few: Option<Few>,
}

struct Few {
    /// Each row's position among the keys.
    codes: Vec<u8>,
    /// One more than the position of the spelling with each tag.
    by_tag: Box<[u8; 2 * HASHES]>,
    spellings: Vec<Box<[u8]>>,
}

impl Spellings {
    pub fn with_capacity(rows: usize) -> Self {
        let few = Few {
            codes: Vec::with_capacity(rows),
            by_tag: Box::new([0; 2 * HASHES]),
            spellings: Vec::new(),
        };
        Self {
            keys: Vec::new(),
            long: Vec::new(),
            few: Some(few),
        }
    }

    /// Each row's position among the keys, unless each has a key of its own.
    pub fn codes(&self) -> Option<&[u8]> {
        self.few.as_ref().map(|few| &few.codes[..])
    }

    #[inline(always)]
    pub fn push(&mut self, spelling: &[u8]) {
        let Some(few) = &mut self.few else {
            return self.push_key(spelling);
        };
        let code = few.by_tag[tag(spelling)].wrapping_sub(1);
        match few.spellings.get(usize::from(code)) {
            Some(known) if spelling.len() == 1 || **known == *spelling => few.codes.push(code),
            _ => self.push_new(spelling),
        }
    }

    /// Gives up on codes once two spellings share a tag.
    #[cold]
    fn push_new(&mut self, spelling: &[u8]) {
        if let Some(mut few) = self.few.take() {
            let (slot, code) = (&mut few.by_tag[tag(spelling)], few.spellings.len() as u8);
            if *slot == 0 && code < u8::MAX {
                *slot = code + 1;
                few.spellings.push(spelling.into());
                few.codes.push(code);
                self.few = Some(few);
            } else {
                let distinct =
                    std::mem::replace(&mut self.keys, Vec::with_capacity(few.codes.capacity()));
                self.keys
                    .extend(few.codes.iter().map(|&code| distinct[usize::from(code)]));
            }
        }
        self.push_key(spelling);
    }

    #[inline(always)]
    fn push_key(&mut self, spelling: &[u8]) {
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

    /// The spelling of a key, whose `bytes` the caller holds.
    pub fn resolve<'a>(&'a self, key: Key, bytes: &'a [u8; 16]) -> &'a [u8] {
        match key.length() {
            Key::ELSEWHERE => self.resolve_long(key),
            length => &bytes[..usize::from(length)],
        }
    }

    pub fn resolve_long(&self, key: Key) -> &[u8] {
        &self.long[key.low as usize..][..(key.high << 8 >> 8) as usize]
    }
}

/// A single byte is its own tag, which nothing else shares. Any other spelling gets a hash of its
/// length and four bytes, which takes no branch on that length.
#[inline(always)]
fn tag(spelling: &[u8]) -> usize {
    let last = match spelling {
        [] => return HASHES,
        &[byte] => return byte.into(),
        _ => spelling.len() - 1,
    };
    let byte = |at: usize, shift: u32| u64::from(spelling[at]) << shift;
    let mixed =
        byte(0, 16) | byte(last / 2, 24) | byte(last - 1, 32) | byte(last, 40) | last as u64;
    HASHES + (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASHES.ilog2())) as usize
}

/// Up to 15 bytes, with their number in the last, so that most labels hash and compare as integers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub(super) struct Key {
    low: u64,
    high: u64,
}

impl Key {
    /// In place of the length: the key holds the offset and length of a longer spelling.
    pub const ELSEWHERE: u8 = u8::MAX;

    /// Uses overlapping loads, because a copy of unknown length costs more than the lookup.
    #[inline(always)]
    pub fn pack(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        let (low, high) = if length < 4 {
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
    pub fn hash(self, hasher: &RandomState) -> u64 {
        hasher.hash_one(u128::from_le_bytes(self.bytes()))
    }

    pub fn length(self) -> u8 {
        (self.high >> 56) as u8
    }

    pub fn bytes(self) -> [u8; 16] {
        (u128::from(self.high) << 64 | u128::from(self.low)).to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_differ_in_one_byte_are_kept_apart() {
        for (length, at) in (1..40).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let (one, mut other) = (vec![b'a'; length], vec![b'a'; length]);
            other[at] = b'b';

            let (rows, mut spellings) = ([&one, &other, &one, &other], Spellings::with_capacity(4));
            rows.iter().for_each(|row| spellings.push(row));
            for (row, &wanted) in rows.iter().enumerate() {
                let key = spellings.keys[spellings.codes().map_or(row, |codes| codes[row].into())];
                assert_eq!(spellings.resolve(key, &key.bytes()), wanted);
            }
        }
    }
}
