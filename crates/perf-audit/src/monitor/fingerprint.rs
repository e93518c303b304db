//! Knowing a file again, under any name, so that its rows never count twice.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::Error;
use crate::table::Table;

/// The bytes at the start of a file that show whether another has grown from it.
const START_BYTES: usize = 4096;

/// Files with fewer rows can be alike by chance, so they are the same only under the same name,
/// and only the last of that name is taken to have grown.
const FEWEST_ROWS: u64 = 30;

/// A file that has been fed.
#[derive(Serialize, Deserialize)]
pub(super) struct Fed {
    pub name: String,
    rows: u64,
    digest: String,
    /// The length and digest of its start.
    start: (usize, String),
}

/// A file that is about to be.
pub(super) struct Fingerprint {
    name: String,
    hasher: XxHash3_128,
    start: Vec<u8>,
}

impl Fingerprint {
    pub fn of_each(table: &Table) -> Result<Vec<Self>, Error> {
        let of = |(source, name): (usize, &str)| {
            let mut print = Self {
                name: name.to_owned(),
                hasher: XxHash3_128::new(),
                start: Vec::new(),
            };
            if !table.copy_content(source, &mut print)? {
                print.start.clear();
            }
            Ok(print)
        };
        table.source_names().enumerate().map(of).collect()
    }

    pub fn refuse_if_among(&self, fed: &[Fed]) -> Result<(), Error> {
        let digest = hex(self.hasher.finish_128());
        let namesake = fed.iter().rposition(|earlier| earlier.name == self.name);
        let candidates = (fed.iter().enumerate())
            .filter(|(_, earlier)| earlier.rows >= FEWEST_ROWS || earlier.name == self.name);
        for (position, earlier) in candidates {
            let (length, start) = &earlier.start;
            let has_same_start = *length > 0
                && (earlier.rows >= FEWEST_ROWS || earlier.rows > 0 && namesake == Some(position))
                && self
                    .start
                    .get(..*length)
                    .is_some_and(|own| hex(XxHash3_128::oneshot(own)) == *start);
            let (file, name) = (self.name.clone(), earlier.name.clone());
            if earlier.digest == digest {
                return Err(Error::AlreadyFed {
                    file,
                    earlier: name,
                });
            } else if has_same_start {
                return Err(Error::Overlap {
                    file,
                    earlier: name,
                });
            }
        }
        Ok(())
    }

    pub fn into_fed(self, rows: u64) -> Fed {
        let start = (self.start.len(), hex(XxHash3_128::oneshot(&self.start)));
        Fed {
            name: self.name,
            rows,
            digest: hex(self.hasher.finish_128()),
            start,
        }
    }
}

impl Write for Fingerprint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.start
            .extend(bytes.iter().take(START_BYTES - self.start.len()));
        self.hasher.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn hex(digest: u128) -> String {
    format!("{digest:032x}")
}
