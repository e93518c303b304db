//! Reading a table: jobs on many threads, and their pieces given a place and handed on in order.

use super::jobs::{self, Job};
use super::part::{Format, Part};
use super::sequence::{Sequenced, Sequencer};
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
            |(source, (part, positions))| {
                jobs::of_part(source, part, columns, positions, self.decimal)
            },
        );
        let (mut sequencer, mut reader) = (Sequencer::new(columns), Reader::new(self, columns));
        ordered::run(
            jobs,
            |job| jobs::or_error(job.and_then(Job::run)),
            |output| output.map(|output| sequencer.take(output)),
            |sequenced| reader.take(sequenced?, consume),
        )?;
        reader.report(Some(1.0), true)?;
        Ok(reader.totals)
    }
}

struct Reader<'a> {
    table: &'a Table,
    columns: &'a [Column],
    /// For each source, the number of its next line or row.
    next: Vec<u64>,
    /// The bytes before each source and after the last, if all are known.
    boundaries: Option<Vec<u64>>,
    totals: Totals,
}

impl<'a> Reader<'a> {
    fn new(table: &'a Table, columns: &'a [Column]) -> Self {
        let boundaries = table.parts.iter().try_fold(vec![0], |mut ends, part| {
            ends.push(ends.last()? + part.size()?);
            Some(ends)
        });
        let totals = Totals {
            rows: 0,
            repeated_headers: 0,
            labels: vec![Vec::new(); columns.len()],
        };
        Self {
            table,
            columns,
            next: table.parts.iter().map(Part::start).collect(),
            boundaries,
            totals,
        }
    }

    fn take(
        &mut self,
        sequenced: Sequenced,
        consume: &mut dyn FnMut(&Chunk) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Sequenced {
            source,
            piece,
            new_labels,
            position,
        } = sequenced;
        self.totals
            .labels
            .iter_mut()
            .zip(new_labels)
            .for_each(|(labels, new)| labels.extend(new));
        let (part, start) = (&self.table.parts[source], self.next[source]);
        if piece.rows > 0 {
            consume(&Chunk {
                part,
                source,
                piece: &piece,
                start,
                labels: &self.totals.labels,
            })?;
        }
        if let Some(fault) = piece.fault {
            return Err(fault.at(part.place(start + piece.span), |column| {
                self.columns[column].name.clone()
            }));
        }
        self.next[source] += piece.span;
        self.totals.rows += piece.rows as u64;
        self.totals.repeated_headers += piece.repeated_headers;
        self.report(self.share(source, position), false)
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
            rows: self.totals.rows,
            share,
            finished,
        };
        match &self.table.progress {
            Some(progress) if progress.report(position).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}
