//! What to read: CSV files (plain, gzipped or on standard input), Parquet files or Arrow batches.
//!
//! The sources of an [`Input`] have the same columns. Only those in use are decoded, on several
//! threads, and one consumer gets them in chunks, in file order. Where a chunk ends depends on the
//! input alone, so the number of threads never changes a result.

mod arrow;
mod chunk;
mod coded;
mod csv;
mod error;
mod header;
mod input;
mod jobs;
mod labels;
mod number;
mod ordered;
mod origin;
mod parquet;
mod part;
mod read;
mod sequence;
mod shared;
mod spellings;
mod write;

pub use error::{Error, Place};
pub use input::{Decimal, Input, Position, Progress, Source};

pub(crate) use chunk::{Chunk, Column, ColumnKind};
pub(crate) use header::same_text;
pub(crate) use labels::BLANK;
pub(crate) use number::{is_missing, plain_number};
pub(crate) use read::Totals;

use part::Part;

/// The most bytes in one row of a CSV file, and so in one field.
pub const MAX_ROW_BYTES: usize = 8 << 20;

/// The most bytes in a label.
pub const MAX_LABEL_BYTES: usize = 4096;

/// The most distinct labels in one column.
pub const MAX_LABELS: usize = 20_000_000;

/// The header of a CSV file must end within this many bytes of its start.
pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// The header must be among so many rows at the start of a CSV file.
const MAX_TITLE_ROWS: usize = 200;

/// One or more sources whose headers have been read.
pub(crate) struct Table {
    parts: Vec<Part>,
    columns: Vec<String>,
    decimal: Option<Decimal>,
    progress: Option<Progress>,
}

impl Table {
    /// Opens every source and reads its header.
    ///
    /// `expected` holds names that the header should have. They tell it from a title or notes
    /// above it; that one is absent is an error only once it is read.
    pub fn open(input: &Input, expected: &[&str]) -> Result<Self, Error> {
        if input.sources.is_empty() {
            return Err(Error::NoSources);
        }
        origin::refuse_repeats(&input.sources)?;
        let parts = (input.sources.iter())
            .map(|source| Part::open(source, input.delimiter, expected))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            columns: header::union(parts.iter().map(Part::header)),
            parts,
            decimal: input.decimal,
            progress: input.progress.clone(),
        })
    }

    /// Opens another source, with the decimal mark that was given for this table.
    pub fn open_beside(&self, source: &Source, expected: &[&str]) -> Result<Self, Error> {
        let input = Input {
            decimal: self.decimal,
            ..source.clone().into()
        };
        Self::open(&input, expected)
    }

    /// The names of the columns: the first source's, then any that only later ones have.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Whether a column holds numbers or labels.
    ///
    /// Parquet and Arrow columns have a type. A CSV column holds numbers when every value in the
    /// first [`MAX_HEADER_BYTES`] of each file is blank or a number without a leading zero.
    pub fn column_kind(&self, name: &str) -> Result<ColumnKind, Error> {
        for part in &self.parts {
            if part.column_kind(part.position(name)?)? == ColumnKind::Label {
                return Ok(ColumnKind::Label);
            }
        }
        Ok(ColumnKind::Number)
    }

    /// Up to `most` labels from the start of a column, without using up a stream.
    pub fn first_labels(&self, name: &str, most: usize) -> Result<Vec<String>, Error> {
        let (part, mut labels) = (&self.parts[0], Vec::new());
        if let part::Format::Csv(file) = &part.format {
            return file.first_labels(&part.name, part.position(name)?, most);
        }
        let read = self.read(&[Column::label(name)], |chunk| {
            labels.extend(chunk.labels(0).iter().take(most).cloned());
            Err(Error::Cancelled)
        });
        match read {
            Ok(_) | Err(Error::Cancelled) => Ok(labels),
            Err(error) => Err(error),
        }
    }

    /// Copies standard input and pipes to temporary files, so that the table can be read again.
    pub fn spool(&mut self) -> Result<(), Error> {
        self.parts.iter_mut().try_for_each(Part::spool)
    }

    /// Where the column that `name` stands for is among [`columns`](Self::columns).
    pub(crate) fn position(&self, name: &str) -> Result<usize, Error> {
        header::find(self.name(), &self.columns, &labels::clean(name))
    }

    /// The name of the first source, for a message about the columns.
    pub(crate) fn name(&self) -> &str {
        &self.parts[0].name
    }

    /// The name of each source.
    pub(crate) fn source_names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part.name.as_str())
    }
}
