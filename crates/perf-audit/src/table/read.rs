//! The one thread that sees every piece in order, and gives it ids and a place.

use super::chunk::{Piece, Values};
use super::coded::Codes;
use super::error::Fault;
use super::jobs::{self, Finished, Job};
use super::labels::Dictionary;
use super::part::{Format, Part};
use super::{Chunk, Column, Error, Position, Table, ordered};

/// What is known once a table has been read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Totals {
    /// The rows of data. Empty rows and repeats of the header are not rows.
    pub rows: u64,
    /// The lines that repeat the header, as where files were joined.
    pub repeated_headers: u64,
    /// The labels of each column that was asked for, in order of first appearance.
    pub labels: Vec<Vec<String>>,
}

impl Table {
    /// Gives every row of `columns` to `consume`, in order, and stops at the first error.
    ///
    /// Memory does not grow with the rows, only with the distinct labels. Decoding uses as many
    /// threads as rayon's current pool has, up to 8, and `consume` runs on the calling thread.
    pub fn read<E: From<Error>>(
        &self,
        columns: &[Column],
        mut consume: impl FnMut(&Chunk) -> Result<(), E>,
    ) -> Result<Totals, E> {
        // Keeps the reader out of every caller's generic code.
        let mut failure = None;
        let totals = self.read_until(columns, &mut |chunk| {
            consume(chunk).map_err(|error| {
                failure = Some(error);
                Error::Cancelled
            })
        });
        totals.map_err(|error| failure.unwrap_or_else(|| error.into()))
    }

    fn read_until(
        &self,
        columns: &[Column],
        consume: &mut dyn FnMut(&Chunk) -> Result<(), Error>,
    ) -> Result<Totals, Error> {
        let positions = self
            .parts
            .iter()
            .map(|part| part.positions(columns))
            .collect::<Result<Vec<_>, _>>()?;
        let jobs = (self.parts.iter().zip(positions).enumerate()).flat_map(
            |(source, (part, positions))| jobs::of_part(source, part, columns, positions),
        );
        let mut reader = Reader::new(self, columns);
        ordered::run(
            jobs,
            |job| jobs::or_error(job.and_then(Job::run)),
            |output| {
                let (source, finished) = output?;
                reader.take(source, finished, consume)
            },
        )?;
        reader.report(Some(1.0), true)?;
        Ok(Totals {
            rows: reader.rows,
            repeated_headers: reader.repeated_headers,
            labels: reader
                .dictionaries
                .into_iter()
                .map(|dictionary| dictionary.labels)
                .collect(),
        })
    }
}

struct Reader<'a> {
    table: &'a Table,
    columns: &'a [Column],
    dictionaries: Vec<Dictionary>,
    codes: Vec<Codes>,
    ids: Vec<Vec<u32>>,
    /// For each source, the number of its next line or row.
    next: Vec<u64>,
    /// The start of a CSV row that the last block left open.
    open_row: Vec<u8>,
    /// The bytes before each source and after the last, if all are known.
    boundaries: Option<Vec<u64>>,
    rows: u64,
    repeated_headers: u64,
}

impl<'a> Reader<'a> {
    fn new(table: &'a Table, columns: &'a [Column]) -> Self {
        let boundaries = table.parts.iter().try_fold(vec![0], |mut ends, part| {
            ends.push(ends.last()? + part.size()?);
            Some(ends)
        });
        Self {
            table,
            columns,
            dictionaries: columns.iter().map(|_| Dictionary::default()).collect(),
            codes: columns.iter().map(|_| Codes::default()).collect(),
            ids: vec![Vec::new(); columns.len()],
            next: table.parts.iter().map(Part::start).collect(),
            open_row: Vec::new(),
            boundaries,
            rows: 0,
            repeated_headers: 0,
        }
    }

    fn take(
        &mut self,
        source: usize,
        finished: Finished,
        consume: &mut dyn FnMut(&Chunk) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut piece, position) = match finished {
            Finished::Piece(piece) => (piece, None),
            Finished::Block(decoder, mut block, mut decoded) => {
                if !self.open_row.is_empty() {
                    block.text = [&self.open_row[..], &block.text].concat();
                    decoded = decoder.decode(&block);
                }
                self.open_row = block.text[decoded.used..].to_vec();
                (decoded.piece, Some(block.position))
            }
        };
        self.assign_ids(&mut piece);
        let (part, start) = (&self.table.parts[source], self.next[source]);
        if piece.rows > 0 {
            consume(&Chunk {
                part,
                source,
                piece: &piece,
                start,
                ids: &self.ids,
                dictionaries: &self.dictionaries,
            })?;
        }
        if let Some(fault) = piece.fault {
            return Err(fault.at(part.place(start + piece.span), |column| {
                self.columns[column].name.clone()
            }));
        }
        self.next[source] += piece.span;
        self.rows += piece.rows as u64;
        self.repeated_headers += piece.repeated_headers;
        self.report(self.share(source, position), false)
    }

    /// Fills `ids`, and cuts the piece short at a value that is not a valid label.
    fn assign_ids(&mut self, piece: &mut Piece) {
        for column in 0..self.columns.len() {
            let (dictionary, ids) = (&mut self.dictionaries[column], &mut self.ids[column]);
            ids.clear();
            let assigned = match &piece.columns[column] {
                Values::Spellings(spellings) => dictionary.extend(spellings, ids),
                Values::Coded(array) => self.codes[column].extend(array, dictionary, ids),
                _ => Ok(()),
            };
            if let Err((value, flaw)) = assigned
                && ids.len() < piece.rows
            {
                (piece.rows, piece.span) = (ids.len(), piece.offset(ids.len()));
                piece.fault = Some(Fault::value(column, &value, flaw));
            }
        }
        self.ids.iter_mut().for_each(|ids| ids.truncate(piece.rows));
    }

    fn share(&self, source: usize, position: Option<u64>) -> Option<f64> {
        self.table.progress.as_ref()?;
        let boundaries = self.boundaries.as_ref()?;
        let size = (boundaries[source + 1] - boundaries[source]) as f64;
        let of_rows = |rows: u64| size * (self.next[source] - 1) as f64 / rows.max(1) as f64;
        let within = match &self.table.parts[source].format {
            Format::Csv(_) => position? as f64,
            Format::Parquet(file) => of_rows(file.rows()),
            Format::Batches(_, batches) => {
                of_rows(batches.iter().map(|batch| batch.num_rows() as u64).sum())
            }
        };
        Some(((boundaries[source] as f64 + within) / *boundaries.last()? as f64).min(1.0))
    }

    fn report(&self, share: Option<f64>, finished: bool) -> Result<(), Error> {
        let position = Position {
            rows: self.rows,
            share,
            finished,
        };
        match &self.table.progress {
            Some(progress) if progress.report(position).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}
