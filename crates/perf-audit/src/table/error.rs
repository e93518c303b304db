//! Why a table could not be read, and where.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::{MAX_HEADER_BYTES, MAX_LABEL_BYTES, MAX_LABELS, MAX_ROW_BYTES, MAX_TITLE_ROWS};
use crate::suggest::{list, nearest, quote};

/// Where a row is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Place {
    /// In a CSV file.
    Line {
        /// The file's name.
        file: String,
        /// The line on which the row starts; the file's first is 1.
        line: u64,
    },
    /// In a Parquet file or an Arrow table.
    Row {
        /// The file's name.
        file: String,
        /// The row's number; the first is 1.
        row: u64,
    },
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { file, line } => write!(formatter, "{file}, line {line}"),
            Self::Row { file, row } => write!(formatter, "{file}, row {row}"),
        }
    }
}

/// Why a table could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("no file to read: name at least one, or - for standard input")]
    NoSources,
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: io::Error },
    #[error("cannot write {file}: {cause}")]
    Write { file: String, cause: io::Error },
    #[error("{file} is one of the files being read; write to another")]
    WriteOverInput { file: String },
    #[error("{file} is a folder; name the files in it")]
    Folder { file: String },
    #[error("{file} is empty; it needs a header that names the columns")]
    Empty { file: String },
    #[error("{file} is {format}; save it as CSV, gzipped CSV or Parquet")]
    Format { file: String, format: &'static str },
    #[error("{file} is damaged or cut short, and cannot be read as {format}: {cause}")]
    Damaged {
        file: String,
        format: &'static str,
        cause: String,
    },
    #[error("{second} is the same as {first}, so its rows would count twice; give each file once")]
    Repeated { first: String, second: String },
    #[error("{file} can be read only once; save it to a file first")]
    AlreadyRead { file: String },
    #[error("{file} has no header within its first {} MiB, which is the limit", MAX_HEADER_BYTES >> 20)]
    NoHeader { file: String },
    #[error("{file} has no column {}{}", quote(column), offer(column, columns))]
    UnknownColumn {
        file: String,
        column: String,
        columns: Vec<String>,
    },
    #[error(
        "{file} has more than one column that {} could mean: {}; rename all but one",
        quote(column),
        list(matches)
    )]
    AmbiguousColumn {
        file: String,
        column: String,
        matches: Vec<String>,
    },
    #[error(
        "{file}: column {} has the type {found}, which cannot be read as {wanted}",
        quote(column)
    )]
    ColumnType {
        file: String,
        column: String,
        found: String,
        wanted: &'static str,
    },
    #[error(
        "{place}: the row has {found} field{} where the header has {expected}; {}",
        if *found == 1 { "" } else { "s" },
        field_advice(found < expected, char::from(*delimiter))
    )]
    FieldCount {
        place: Place,
        found: usize,
        expected: usize,
        delimiter: u8,
    },
    #[error(
        "{place}: a field opens a double quote and does not close it; inside quotes, write \" as \"\""
    )]
    OpenQuote { place: Place },
    #[error("{place}: the row is longer than the limit of {} MiB; is a double quote left open?", MAX_ROW_BYTES >> 20)]
    LongRow { place: Place },
    #[error(
        "{place}, column {}: {} is not a finite number; write one like 0.25, 0,25 or 25%, or leave it blank",
        quote(column),
        quote(value)
    )]
    NotANumber {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "{place}, column {}: the mark in {} could be a decimal mark or separate thousands; \
         say which is the decimal mark with --decimal point or --decimal comma",
        quote(column),
        quote(value)
    )]
    AmbiguousNumber {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "{place}, column {}: {} is not valid text; save the file as UTF-8",
        quote(column),
        quote(value)
    )]
    NotText {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "{place}, column {}: {} is longer than the limit of {MAX_LABEL_BYTES} bytes for a label",
        quote(column),
        quote(value)
    )]
    LongLabel {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "{place}, column {}: more than the limit of {MAX_LABELS} distinct labels",
        quote(column)
    )]
    TooManyLabels { place: Place, column: String },
    #[error("the read was cancelled")]
    Cancelled,
}

fn field_advice(are_too_few: bool, separator: char) -> String {
    match are_too_few {
        true => format!(
            "even a blank field needs its separator {separator:?}. If this is the last row, the file may be cut short"
        ),
        false => format!("a field that holds the separator {separator:?} must be in double quotes"),
    }
}

fn offer(wanted: &str, columns: &[String]) -> String {
    let listed = list(columns);
    match nearest(wanted, columns.iter().map(String::as_str)) {
        Some(near) if columns.len() > 1 => {
            format!("; did you mean {}? Its columns are {listed}", quote(near))
        }
        _ if columns.len() == 1 => format!(
            "; its only column is {listed}. In a CSV file the header must be within the first \
             {MAX_TITLE_ROWS} rows, and --delimiter sets the separator"
        ),
        _ => format!("; its columns are {listed}"),
    }
}

/// What is wrong with a value, as far as a decoder knows that cannot see where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    NotANumber,
    AmbiguousNumber,
    NotText,
    LongLabel,
    TooManyLabels,
}

/// What is wrong with a row.
#[derive(Debug)]
pub(super) enum Fault {
    /// `column` counts the columns that were asked for.
    Value {
        column: usize,
        value: String,
        flaw: Flaw,
    },
    FieldCount {
        found: usize,
        expected: usize,
        delimiter: u8,
    },
    OpenQuote,
    LongRow,
}

impl Fault {
    pub fn value(column: usize, value: &[u8], flaw: Flaw) -> Self {
        let start = &value[..value.len().min(MAX_LABEL_BYTES)];
        Self::Value {
            column,
            value: String::from_utf8_lossy(start).into_owned(),
            flaw,
        }
    }

    pub fn at(self, place: Place, name_of: impl Fn(usize) -> String) -> Error {
        match self {
            Self::FieldCount {
                found,
                expected,
                delimiter,
            } => Error::FieldCount {
                place,
                found,
                expected,
                delimiter,
            },
            Self::OpenQuote => Error::OpenQuote { place },
            Self::LongRow => Error::LongRow { place },
            Self::Value {
                column,
                value,
                flaw,
            } => {
                let column = name_of(column);
                match flaw {
                    Flaw::NotANumber => Error::NotANumber {
                        place,
                        column,
                        value,
                    },
                    Flaw::AmbiguousNumber => Error::AmbiguousNumber {
                        place,
                        column,
                        value,
                    },
                    Flaw::NotText => Error::NotText {
                        place,
                        column,
                        value,
                    },
                    Flaw::LongLabel => Error::LongLabel {
                        place,
                        column,
                        value,
                    },
                    Flaw::TooManyLabels => Error::TooManyLabels { place, column },
                }
            }
        }
    }
}
