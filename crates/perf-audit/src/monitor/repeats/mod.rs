//! Knowing rows again, in any file or format, so that they never count twice.
//!
//! Each file leaves a few marks: hashes of stretches of its used rows, each with the bits of luck
//! that new rows would need to match it. A match is a repeat if its bits exceed those of the number
//! of tries by [`PROOF_BITS`].

mod runs;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use perf_scoring::monitor::Observation;
use serde::{Deserialize, Serialize};

use super::Error;
use runs::{Length, Runs};

/// New rows are taken for old about once in 2^this files.
const PROOF_BITS: f64 = 20.0;

/// Enough for a proof after 10¹³ tries.
const AMPLE_BITS: f64 = 64.0;

/// The most marks that are spread over a file, beside those at its end.
const MAX_SPREAD: usize = 16;

/// The files before the latest so many keep one mark each.
const RECENT_FILES: usize = 16;

/// A file that has been fed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Fed {
    name: String,
    /// When it was last written, in nanoseconds.
    written: Option<u64>,
    /// Its used rows, not summing counts, and their hash.
    rows: u64,
    digest: u64,
    /// The luck that the next file needs to start with all these rows. If this one started with
    /// all of the one before, that luck is included, so a short file cannot keep coming back.
    bits: f64,
    marks: Vec<Mark>,
}

/// The runs in a stretch, its bits and its hash.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mark(u16, u8, u64);

impl Fed {
    /// A source that has yet to be read, with its path if it has one.
    pub fn new(name: &str, path: Option<&Path>) -> Self {
        let written = || {
            let file = fs::metadata(path?).ok().filter(fs::Metadata::is_file)?;
            let age = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(age.as_nanos() as u64)
        };
        Self {
            name: name.to_owned(),
            written: written(),
            ..Self::default()
        }
    }
}

/// The files that have been fed, with their marks ready to look up.
#[derive(Default)]
pub(super) struct Memory {
    files: Vec<Fed>,
    /// From a mark's hash to its bits and its file.
    marks: HashMap<u64, (u8, usize)>,
    lengths: Vec<Length>,
}

/// A file that is being read.
pub(super) struct Reading {
    file: Fed,
    runs: Runs,
    /// The runs that have ended, and how many lie between marks, which is a power of two.
    ended: u64,
    spacing: u64,
    spread: Vec<Option<Mark>>,
    /// The latest file that had a used row, and how many.
    previous: Option<(usize, u64)>,
}

impl Memory {
    pub fn new(files: Vec<Fed>) -> Self {
        let mut memory = Self::default();
        files.into_iter().for_each(|file| memory.add(file));
        memory
    }

    pub fn start(&self, file: Fed, is_counted: bool) -> Reading {
        let previous = self.files.iter().rposition(|file| file.rows > 0);
        Reading {
            file,
            runs: Runs::new(is_counted),
            ended: 0,
            spacing: 8,
            spread: Vec::new(),
            previous: previous.map(|position| (position, self.files[position].rows)),
        }
    }

    /// Takes the next used row, and refuses it if it completes a repeat.
    #[inline]
    pub fn check(&self, reading: &mut Reading, row: Observation, count: u64) -> Result<(), Error> {
        reading.file.rows += 1;
        if reading.runs.push(row, count) {
            reading.end_run();
            self.check_marks(reading)?;
        }
        if let Some((position, rows)) = reading.previous
            && rows == reading.file.rows
            && self.files[position].digest == reading.runs.digest()
        {
            reading.file.bits = self.files[position].bits;
            if reading.file.bits >= PROOF_BITS {
                return Err(repeated(&reading.file, &self.files[position]));
            }
        }
        Ok(())
    }

    #[inline]
    fn check_marks(&self, reading: &Reading) -> Result<(), Error> {
        for &length in &self.lengths {
            let hash = reading.runs.hash(length);
            if let Some(&(bits, position)) = hash.and_then(|hash| self.marks.get(&hash)) {
                let tries = reading.ended as f64 * self.marks.len() as f64;
                if f64::from(bits) >= PROOF_BITS + tries.log2() {
                    return Err(repeated(&reading.file, &self.files[position]));
                }
            }
        }
        Ok(())
    }

    /// Remembers a file that has been read to its end.
    pub fn finish(&mut self, reading: Reading) -> Result<(), Error> {
        let Reading {
            mut file,
            runs,
            spread,
            ..
        } = reading;
        file.digest = runs.digest();
        file.bits += runs.all_bits();
        // However few its rows, they are not new if nothing has written to it since.
        let is_untouched = |earlier: &&Fed| {
            file.written.is_some()
                && (earlier.written, earlier.digest, &earlier.name)
                    == (file.written, file.digest, &file.name)
        };
        if let Some(earlier) = self.files.iter().find(is_untouched) {
            return Err(repeated(&file, earlier));
        }
        // A window that rolls on may share little more than the end, so that gets short marks too.
        file.marks = spread.into_iter().flatten().chain(marks(&runs)).collect();
        self.add(file);
        Ok(())
    }

    /// What the state keeps.
    pub fn into_files(mut self) -> Vec<Fed> {
        for file in self.files.iter_mut().rev().skip(RECENT_FILES) {
            file.marks = Vec::from_iter(file.marks.pop());
        }
        self.files
    }

    fn add(&mut self, file: Fed) {
        for &Mark(runs, bits, hash) in &file.marks {
            self.marks.insert(hash, (bits, self.files.len()));
            let length = Length::new(runs.into());
            if !self.lengths.contains(&length) {
                self.lengths.push(length);
            }
        }
        self.files.push(file);
    }
}

impl Reading {
    #[inline]
    fn end_run(&mut self) {
        self.ended += 1;
        if self.ended & (self.spacing - 1) == 0 {
            self.spread.push(marks(&self.runs).pop());
            if self.spread.len() == MAX_SPREAD {
                self.spread = self.spread.iter().copied().skip(1).step_by(2).collect();
                self.spacing *= 2;
            }
        }
    }
}

/// Ever longer stretches that end with the latest run, up to the first that has ample bits.
fn marks(runs: &Runs) -> Vec<Mark> {
    // Each length in use costs a look-up for each run, so long ones come four to a doubling.
    let is_round = |length: &usize| *length < 16 || length.ilog2() - length.trailing_zeros() < 3;
    let mut marks = Vec::new();
    for length in (1..=runs.len()).filter(is_round) {
        let bits = runs.bits(length);
        if let Some(hash) = runs.hash(Length::new(length))
            && bits >= PROOF_BITS
        {
            marks.push(Mark(length as u16, bits as u8, hash));
        }
        if bits >= AMPLE_BITS {
            break;
        }
    }
    marks
}

#[cold]
fn repeated(file: &Fed, earlier: &Fed) -> Error {
    Error::AlreadyFed {
        file: file.name.clone(),
        earlier: earlier.name.clone(),
    }
}
