//! The columns that a reader asks for, and the rows that it gets.

use arrow_array::{ArrayRef, BinaryArray, Float64Array};

use super::Place;
use super::error::Fault;

use super::part::Part;
use super::spellings::Spellings;

/// A column to read, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub(super) name: String,
    pub(super) decoding: Decoding,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Decoding {
    /// With the words, beyond the usual ones, that mean a missing value.
    Number(Vec<String>),
    Label,
    /// Untouched, to be written out again. The number tells apart columns of the same name.
    Verbatim(usize),
}

impl Column {
    /// Finite numbers, with NaN for a blank.
    pub fn number(name: impl Into<String>) -> Self {
        Self::number_or(name, Vec::new())
    }

    /// Numbers, among which each word of `missing` is a blank too.
    pub(crate) fn number_or(name: impl Into<String>, missing: Vec<String>) -> Self {
        Self {
            name: name.into(),
            decoding: Decoding::Number(missing),
        }
    }

    /// Text without the spaces around it, as ids.
    pub fn label(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            decoding: Decoding::Label,
        }
    }

    /// The name as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it is read.
    pub fn kind(&self) -> ColumnKind {
        match self.decoding {
            Decoding::Number(_) => ColumnKind::Number,
            Decoding::Label | Decoding::Verbatim(_) => ColumnKind::Label,
        }
    }
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    /// Quantities.
    Number,
    /// Names or codes.
    Label,
}

/// Consecutive rows of one source. Columns are numbered as they were asked for.
pub struct Chunk<'a> {
    pub(super) part: &'a Part,
    pub(super) source: usize,
    pub(super) piece: &'a Piece,
    /// The number of the piece's first line or row.
    pub(super) start: u64,
    pub(super) labels: &'a [Vec<String>],
}

impl<'a> Chunk<'a> {
    /// The number of rows, which is at least 1.
    pub fn len(&self) -> usize {
        self.piece.rows
    }

    /// The values of a [`Column::number`], with NaN for a blank. Empty for a column of labels.
    pub fn numbers(&self, column: usize) -> &'a [f64] {
        match &self.piece.columns[column] {
            Values::Numbers(numbers) => &numbers.values()[..self.len()],
            _ => &[],
        }
    }

    /// The values of a [`Column::label`]: positions in [`labels`](Self::labels), or
    /// [`BLANK`](super::BLANK). Empty for a column of numbers.
    pub fn ids(&self, column: usize) -> &'a [u32] {
        match &self.piece.columns[column] {
            Values::Ids(ids) => &ids[..self.len()],
            _ => &[],
        }
    }

    /// The labels of a column so far, in order of first appearance. The list only grows.
    pub fn labels(&self, column: usize) -> &'a [String] {
        &self.labels[column]
    }

    /// Where a row is in its source.
    pub fn place(&self, row: usize) -> Place {
        self.part.place(self.start + self.piece.offset(row))
    }

    /// Which of the input's sources the rows are from.
    pub fn source(&self) -> usize {
        self.source
    }

    pub(super) fn verbatim(&self, column: usize, row: usize) -> &'a [u8] {
        match &self.piece.columns[column] {
            Values::Verbatim(cells) => cells.value(row),
            _ => &[],
        }
    }
}

/// A chunk as a decoding thread makes it, before it has a place in the file.
#[derive(Default)]
pub(super) struct Piece {
    pub rows: usize,
    /// Each holds at least `rows` values.
    pub columns: Vec<Values>,
    /// For each row, the lines before it in this piece. Empty when each row is one line.
    pub offsets: Vec<u32>,
    /// The lines, or rows, that the piece covers. With a fault, those before it.
    pub span: u64,
    pub repeated_headers: u64,
    /// What stopped the decoding, after `rows` good rows.
    pub fault: Option<Fault>,
}

impl Piece {
    pub fn offset(&self, row: usize) -> u64 {
        self.offsets
            .get(row)
            .map_or(row as u64, |&offset| offset.into())
    }
}

pub(super) enum Values {
    Numbers(Float64Array),
    Spellings(Spellings),
    /// Labels that are quicker to look up as they are: integers, or keys into a dictionary.
    Coded(ArrayRef),
    /// What either kind of label becomes once it is in sequence.
    Ids(Vec<u32>),
    Verbatim(BinaryArray),
    /// A verbatim column that this source lacks.
    Absent,
}
