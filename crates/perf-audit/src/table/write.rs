//! A table's rows written out again, with more columns.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use super::chunk::Decoding;
use super::error::Flaw;
use super::labels::FORMULA_STARTS;
use super::number::Notation;
use super::{Chunk, Column, Error, Table, header};
use crate::atomic;

/// Tells a failure to write, which needs the file's name, from any other.
enum Failure<E> {
    Write(io::Error),
    Other(E),
}

impl<E> From<io::Error> for Failure<E> {
    fn from(cause: io::Error) -> Self {
        Self::Write(cause)
    }
}

impl<E> From<csv::Error> for Failure<E> {
    fn from(cause: csv::Error) -> Self {
        Self::Write(cause.into())
    }
}

impl<E: From<Error>> From<Error> for Failure<E> {
    fn from(error: Error) -> Self {
        Self::Other(error.into())
    }
}

impl Table {
    /// Writes every row to `path` as CSV, followed by the columns `added`, whole or not at all.
    /// Their names must be new. Returns the number of rows.
    ///
    /// `fill` gets chunks of `columns`, and sets the new values row after row. They start as NaN,
    /// which is written as a blank; the others read back exactly. The input's cells are copied as
    /// they are, so `06` stays `06`, but text that a spreadsheet would run as a formula gets a
    /// leading apostrophe, which [`Table::read`] drops again.
    pub fn write_csv<E: From<Error>>(
        &self,
        path: impl AsRef<Path>,
        columns: &[Column],
        added: &[String],
        mut fill: impl FnMut(&Chunk, &mut [f64]) -> Result<(), E>,
    ) -> Result<u64, E> {
        let (path, file) = (path.as_ref(), path.as_ref().display().to_string());
        if self.reads(path) {
            return Err(Error::WriteOverInput { file }.into());
        }
        let (kept, mut wanted) = (&self.columns, columns.to_vec());
        for (position, name) in kept.iter().enumerate() {
            let nth = kept[..position]
                .iter()
                .filter(|earlier| header::alike(earlier, name))
                .count();
            wanted.push(Column {
                name: name.clone(),
                decoding: Decoding::Verbatim(nth),
            });
        }
        let written = atomic::write_with(path, |out| {
            let mut writer = csv::Writer::from_writer(out);
            writer.write_record(kept.iter().chain(added).map(|name| inert(name.as_bytes())))?;
            let (mut values, mut digits) = (Vec::new(), ryu::Buffer::new());
            let totals = self.read(&wanted, |chunk| {
                values.clear();
                values.resize(chunk.len() * added.len(), f64::NAN);
                fill(chunk, &mut values).map_err(Failure::Other)?;
                for row in 0..chunk.len() {
                    for column in columns.len()..wanted.len() {
                        writer.write_field(inert(chunk.verbatim(column, row)))?;
                    }
                    for &value in &values[row * added.len()..][..added.len()] {
                        writer.write_field(if value.is_nan() {
                            ""
                        } else {
                            digits.format(value)
                        })?;
                    }
                    writer.write_record(None::<&[u8]>)?;
                }
                Ok::<(), Failure<E>>(())
            })?;
            writer.flush()?;
            Ok(totals.rows)
        });
        match written {
            Ok(rows) => Ok(rows),
            Err(Failure::Write(cause)) => Err(Error::Write { file, cause }.into()),
            Err(Failure::Other(error)) => Err(error),
        }
    }

    /// Whether the file at `path` is one of the sources.
    fn reads(&self, path: &Path) -> bool {
        let mut sources = self
            .parts
            .iter()
            .filter_map(|part| fs::canonicalize(part.origin()?.path()?).ok());
        fs::canonicalize(path).is_ok_and(|path| sources.any(|source| source == path))
    }
}

/// A cell that no spreadsheet takes for a formula.
fn inert(cell: &[u8]) -> Cow<'_, [u8]> {
    let text = cell.trim_ascii_start();
    let starts_formula = text.len() > 1 && FORMULA_STARTS.contains(&char::from(text[0]));
    if starts_formula && Notation::default().parse(text, &[]) == Err(Flaw::NotANumber) {
        Cow::Owned([b"'", text].concat())
    } else {
        Cow::Borrowed(cell)
    }
}
