//! The losses of a batch: how its rows are cut into blocks and shared among threads.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use ndarray::Array1;
use perf_math::simd::MAX_LANES;
use perf_math::sum::{chunked, pairwise};
use rayon::prelude::*;

use super::input::{Input, Slab};
use super::kernel::BlockLoss;
use crate::rule::out_of_range;
use crate::{Error, Result};

/// The outcome and three parameters.
const MAX_INPUTS: usize = 4;
/// A block is scored in one call, and its numbers should stay in cache meanwhile.
const BLOCK_ROWS: usize = 1024;
const BLOCK_NUMBERS: usize = 4096;
/// Less work than this, in nanoseconds, does not repay waking another thread.
const TASK_COST: usize = 150_000;

/// The losses of a batch, computed when they are asked for. Lower is better.
///
/// The shapes have been checked. The numbers are checked as they are read, and the first bad row is
/// an error that names it. No result depends on the number of threads.
pub struct Losses<'a> {
    inputs: Vec<Input<'a>>,
    kernel: Box<dyn BlockLoss>,
    rows: usize,
    block: usize,
    task: usize,
    stop: Option<&'a AtomicBool>,
}

impl<'a> Losses<'a> {
    pub(super) fn new(inputs: Vec<Input<'a>>, kernel: impl BlockLoss + 'static) -> Result<Self> {
        let rows = Input::common_rows(&inputs)?;
        let width: usize = inputs.iter().map(Input::width).sum();
        let task = (TASK_COST / kernel.cost().max(1)).max(1);
        let block = (BLOCK_NUMBERS / width)
            .clamp(1, BLOCK_ROWS.min(task))
            .next_multiple_of(MAX_LANES);
        Ok(Self {
            inputs,
            kernel: Box::new(kernel),
            rows,
            block,
            task: task.next_multiple_of(block),
            stop: None,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether the work is so little that it runs on the calling thread alone, in about a millisecond
    /// at most.
    pub fn is_brief(&self) -> bool {
        self.rows <= self.task && self.rows.saturating_mul(self.kernel.cost()) <= 4 * TASK_COST
    }

    /// Makes the computation give up with an error soon after `stop` is set, as on Ctrl-C.
    pub fn until(self, stop: &'a AtomicBool) -> Self {
        Self {
            stop: Some(stop),
            ..self
        }
    }

    /// The mean loss, with nothing stored for each row. There must be at least one row.
    pub fn mean(&self) -> Result<f64> {
        perf_models::Error::unless_at_least("rows", self.rows, 1)?;
        let sum = |rows: Range<usize>| {
            let mut buffer = vec![0.0; self.block.min(rows.len())];
            let mut fill = self.filler();
            rows.clone()
                .step_by(self.block)
                .try_fold(0.0, |sum, start| {
                    Ok(sum + fill(start, &mut buffer[..self.block.min(rows.end - start)])?)
                })
        };
        let total = chunked(self.rows, self.task, sum, |a: Result<f64>, b| Ok(a? + b?))?;
        if total.is_nan() {
            return Err(Error::Assumption {
                method: "a mean",
                needs: "losses that do not include both ∞ and −∞",
            });
        }
        Ok(total / self.rows as f64)
    }

    /// The loss of each row.
    pub fn per_row(&self) -> Result<Array1<f64>> {
        let mut losses = vec![0.0; self.rows];
        self.write_to(&mut losses)?;
        Ok(losses.into())
    }

    /// Writes the loss of each row into `out`, which must have one place for each.
    /// After an error its contents mean nothing.
    pub fn write_to(&self, out: &mut [f64]) -> Result<()> {
        perf_models::Error::unless_length("places for losses", out.len(), self.rows)?;
        let write = |(task, out): (usize, &mut [f64])| {
            let mut fill = self.filler();
            let mut blocks = (task * self.task..)
                .step_by(self.block)
                .zip(out.chunks_mut(self.block));
            blocks.find_map(|(start, out)| fill(start, out).err())
        };
        let failure = if self.rows <= self.task {
            write((0, out))
        } else {
            out.par_chunks_mut(self.task)
                .enumerate()
                .find_map_first(write)
        };
        failure.map_or(Ok(()), Err)
    }

    /// A function that fills a block with the losses from a given row on, and returns their sum.
    fn filler(&self) -> impl FnMut(usize, &mut [f64]) -> Result<f64> {
        let mut readers: Vec<_> = self.inputs.iter().map(Input::reader).collect();
        move |start, out| {
            if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(Error::Assumption {
                    method: "a batch",
                    needs: "to run to its end, but was stopped",
                });
            }
            let mut blocks = [Slab::Rows(&[]); MAX_INPUTS];
            for (block, reader) in blocks.iter_mut().zip(&mut readers) {
                *block = reader.read(start..start + out.len());
            }
            self.kernel.fill(&blocks[..self.inputs.len()], out);
            let sum = pairwise(out);
            if sum.is_nan()
                && let Some(bad) = out.iter().position(|loss| loss.is_nan())
            {
                let row: Vec<_> = self
                    .inputs
                    .iter()
                    .map(|input| input.row(start + bad))
                    .collect();
                let row: Vec<&[f64]> = row.iter().map(Vec::as_slice).collect();
                let error = self.kernel.check(&row).err().unwrap_or_else(out_of_range);
                return Err(error.at("row", start + bad));
            }
            Ok(sum)
        }
    }
}

impl fmt::Debug for Losses<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Losses of {} rows", self.rows)
    }
}
