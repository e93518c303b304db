//! A table cut into jobs that any thread can decode.

use std::iter::once;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::chunk::Piece;
use super::csv::{Block, Decoded, Decoder};
use super::parquet::Projection;
use super::part::{Format, Part};
use super::{Column, Decimal, Error, arrow};

/// The values in a piece of an Arrow or Parquet table, over all its columns.
const VALUES_IN_PIECE: usize = 48 << 10;

/// Pieces of a wide table have at least this many rows, so that each column's overhead stays small.
const FEWEST_ROWS: usize = 64;

type Boxed<'a, T> = Box<dyn Iterator<Item = Result<T, Error>> + Send + 'a>;

pub(super) struct Job<'a> {
    source: usize,
    name: &'a str,
    columns: &'a [Column],
    decimal: Option<Decimal>,
    work: Work<'a>,
}

enum Work<'a> {
    Block(Arc<Decoder<'a>>, Block),
    /// With the positions of the columns in each batch.
    RowGroup(Arc<(Projection<'a>, Vec<Option<usize>>)>, usize),
    Batch(RecordBatch, Arc<Vec<Option<usize>>>),
}

/// A piece of the source with this number.
pub(super) type Output<'a> = (usize, Finished<'a>);

pub(super) enum Finished<'a> {
    /// With what it takes to decode it again, should it turn out to start inside a row.
    Block(Arc<Decoder<'a>>, Block, Decoded),
    Piece(Piece),
}

/// The jobs of one source, whose `columns` are at `positions`.
pub(super) fn of_part<'a>(
    source: usize,
    part: &'a Part,
    columns: &'a [Column],
    positions: Vec<Option<usize>>,
    decimal: Option<Decimal>,
) -> Boxed<'a, Job<'a>> {
    let name = &part.name[..];
    let work = or_error(work_in(part, columns, positions, decimal));
    Box::new(work.map(move |work| {
        Ok(Job {
            source,
            name,
            columns,
            decimal,
            work: work?,
        })
    }))
}

/// The items, or the error that kept them from starting as the only item.
pub(super) fn or_error<'a, T: Send + 'a>(items: Result<Boxed<'a, T>, Error>) -> Boxed<'a, T> {
    items.unwrap_or_else(|error| Box::new(once(Err(error))))
}

fn work_in<'a>(
    part: &'a Part,
    columns: &'a [Column],
    positions: Vec<Option<usize>>,
    decimal: Option<Decimal>,
) -> Result<Boxed<'a, Work<'a>>, Error> {
    Ok(match &part.format {
        Format::Csv(file) => {
            let decoder = Arc::new(Decoder::new(
                file,
                &part.name,
                part.header(),
                columns,
                positions,
                decimal,
            )?);
            Box::new(
                file.blocks(&part.name)?
                    .map(move |block| Ok(Work::Block(decoder.clone(), block?))),
            )
        }
        Format::Parquet(file) => {
            let projection =
                file.project(&part.name, positions.iter().flatten().copied().collect())?;
            let in_batch = |position: &Option<usize>| {
                projection.positions.binary_search(position.as_ref()?).ok()
            };
            let positions = positions.iter().map(in_batch).collect();
            let shared = Arc::new((projection, positions));
            Box::new(
                (0..file.row_groups()).map(move |group| Ok(Work::RowGroup(shared.clone(), group))),
            )
        }
        Format::Batches(_, batches) => {
            let (positions, step) = (Arc::new(positions), rows_in_piece(columns));
            let slices = batches.iter().flat_map(move |batch| {
                let rows = batch.num_rows();
                (0..rows)
                    .step_by(step)
                    .map(move |start| batch.slice(start, step.min(rows - start)))
            });
            Box::new(slices.map(move |batch| Ok(Work::Batch(batch, positions.clone()))))
        }
    })
}

fn rows_in_piece(columns: &[Column]) -> usize {
    (VALUES_IN_PIECE / columns.len().max(1)).max(FEWEST_ROWS)
}

impl<'a> Job<'a> {
    pub fn run(self) -> Result<Boxed<'a, Output<'a>>, Error> {
        let Self {
            source,
            name,
            columns,
            decimal,
            work,
        } = self;
        let decode = move |batch: &RecordBatch, positions: &[Option<usize>]| {
            Ok((
                source,
                Finished::Piece(arrow::decode(name, batch, columns, positions, decimal)?),
            ))
        };
        Ok(match work {
            Work::Block(decoder, block) => {
                let decoded = decoder.decode(&block);
                Box::new(once(Ok((source, Finished::Block(decoder, block, decoded)))))
            }
            Work::RowGroup(shared, group) => {
                let batches = shared.0.read(group, rows_in_piece(columns))?;
                Box::new(batches.map(move |batch| decode(&batch?, &shared.1)))
            }
            Work::Batch(batch, positions) => Box::new(once(decode(&batch, &positions))),
        })
    }
}
