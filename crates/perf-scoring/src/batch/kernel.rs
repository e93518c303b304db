//! Runs the formula for one row over a block of rows, one row in each vector lane.
//!
//! A formula gives NaN for a row that is not valid, so the fast path never branches on the data.
//! Only then is the row checked alone, to say what is wrong with it.

use perf_math::simd::{MAX_LANES, dispatch_up_to, load_and_check_columns, load_and_check_rows};
use perf_math::{Kernel, Real, dispatch};

use super::input::Slab;
use crate::Result;

/// The losses of a block of rows. The first input is the outcome.
pub(super) trait BlockLoss: Send + Sync {
    fn fill(&self, inputs: &[Slab], out: &mut [f64]);
    /// Says why one row's loss is NaN.
    fn check(&self, row: &[&[f64]]) -> Result<()>;
    /// Roughly how many nanoseconds a row takes, which decides when threads pay.
    fn cost(&self) -> usize;
}

/// A loss of one number for the outcome and one for each of `N` parameters.
pub(super) trait NarrowLoss<const N: usize>: Send + Sync {
    fn loss<R: Real>(&self, parameters: [R; N], y: R) -> R;
    fn valid<R: Real>(&self, parameters: [R; N], y: R) -> R::Mask;
    fn check(&self, parameters: [f64; N], y: f64) -> Result<()>;
    fn cost(&self) -> usize;
}

/// A loss of `N` lists of numbers, the first of which is the outcome.
pub(super) trait WideLoss<const N: usize>: Send + Sync {
    /// May overwrite `row`. Lanes that hold a number which is not finite are refused by the caller.
    fn loss<R: Real>(&self, row: [&mut [R]; N], aids: Aids<R>) -> R;
    fn check(&self, row: [&[f64]; N]) -> Result<()>;
    fn cost(&self) -> usize;

    fn spare(&self) -> usize {
        0
    }

    /// The most rows that are worth scoring side by side.
    fn lanes(&self) -> usize {
        MAX_LANES
    }
}

/// What a [`WideLoss`] may use beside its row.
pub(super) struct Aids<'a, R> {
    /// As many places as [`WideLoss::spare`] asks for.
    pub spare: &'a mut [R],
    /// The second input's next rows, to prefetch.
    pub upcoming: &'a [f64],
}

pub(super) struct Narrow<L, const N: usize>(pub L);

pub(super) struct Wide<L, const N: usize>(pub L);

struct Block<'a, L> {
    loss: &'a L,
    inputs: &'a [Slab<'a>],
    out: &'a mut [f64],
}

impl<L: NarrowLoss<N>, const N: usize> BlockLoss for Narrow<L, N> {
    fn fill(&self, inputs: &[Slab], out: &mut [f64]) {
        let (whole, rest) = out.split_at_mut(out.len() / MAX_LANES * MAX_LANES);
        self.fill_whole_vectors(inputs, whole);
        if !rest.is_empty() {
            let pad = |input: &[f64]| -> [f64; MAX_LANES] {
                std::array::from_fn(|lane| input[whole.len() + lane.min(rest.len() - 1)])
            };
            let (outcomes, parameters) = (
                pad(inputs[0].flat()),
                std::array::from_fn::<_, N, _>(|index| pad(inputs[index + 1].flat())),
            );
            let padded: Vec<Slab> = [&outcomes]
                .into_iter()
                .chain(&parameters)
                .map(|lanes| Slab::Rows(lanes))
                .collect();
            let mut losses = [0.0; MAX_LANES];
            self.fill_whole_vectors(&padded, &mut losses);
            rest.copy_from_slice(&losses[..rest.len()]);
        }
    }

    fn check(&self, row: &[&[f64]]) -> Result<()> {
        self.0
            .check(std::array::from_fn(|index| row[index + 1][0]), row[0][0])
    }

    fn cost(&self) -> usize {
        self.0.cost()
    }
}

impl<L: NarrowLoss<N>, const N: usize> Narrow<L, N> {
    #[inline(never)]
    fn fill_whole_vectors(&self, inputs: &[Slab], out: &mut [f64]) {
        dispatch(Block {
            loss: self,
            inputs,
            out,
        });
    }
}

impl<L: NarrowLoss<N>, const N: usize> Kernel for Block<'_, Narrow<L, N>> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let outcomes = &self.inputs[0].flat()[..self.out.len()];
        let columns: [&[f64]; N] = std::array::from_fn(|index| self.inputs[index + 1].flat());
        for (group, (out, y)) in self
            .out
            .chunks_exact_mut(R::LANES)
            .zip(outcomes.chunks_exact(R::LANES))
            .enumerate()
        {
            let y = zero.load(y);
            let mut parameters = [zero; N];
            for (parameter, column) in parameters.iter_mut().zip(columns) {
                *parameter = zero.load(&column[group * R::LANES..]);
            }
            let loss = self.loss.0.loss(parameters, y);
            out.copy_from_slice(unless_invalid(loss, self.loss.0.valid(parameters, y)).lanes());
        }
    }
}

impl<L: WideLoss<N>, const N: usize> BlockLoss for Wide<L, N> {
    fn fill(&self, inputs: &[Slab], out: &mut [f64]) {
        // Empty lanes cost memory and time, so a few rows take narrower vectors.
        let lanes = if out.len() == 1 {
            1
        } else {
            out.len().next_multiple_of(4)
        };
        dispatch_up_to(
            lanes.min(self.0.lanes()),
            Block {
                loss: self,
                inputs,
                out,
            },
        );
    }

    fn check(&self, row: &[&[f64]]) -> Result<()> {
        self.0.check(std::array::from_fn(|index| row[index]))
    }

    fn cost(&self) -> usize {
        self.0.cost()
    }
}

impl<L: WideLoss<N>, const N: usize> Kernel for Block<'_, Wide<L, N>> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let widths: [usize; N] = std::array::from_fn(|index| match self.inputs[index] {
            Slab::Rows(rows) => rows.len() / self.out.len(),
            Slab::Columns(columns, _) => columns.len(),
        });
        let mut room = vec![zero; widths.iter().sum::<usize>() + self.loss.0.spare()];
        for (group, out) in self.out.chunks_mut(R::LANES).enumerate() {
            let (first, mut rest) = (group * R::LANES, &mut room[..]);
            let mut row: [&mut [R]; N] = std::array::from_fn(|_| &mut [][..]);
            let mut valid = zero.finite();
            for index in 0..N {
                (row[index], rest) = rest.split_at_mut(widths[index]);
                let finite = match self.inputs[index] {
                    Slab::Rows(rows) => {
                        load_and_check_rows(&rows[first * widths[index]..], row[index])
                    }
                    Slab::Columns(columns, start) => {
                        load_and_check_columns(columns, start + first, row[index])
                    }
                };
                valid = valid & finite;
            }
            let upcoming = match self.inputs[1] {
                Slab::Rows(rows) => &rows[(first + out.len()) * widths[1]..],
                // Columns prefetch as they load, so any numbers that are in cache will do.
                columns => columns.flat(),
            };
            let losses = unless_invalid(
                self.loss.0.loss(
                    row,
                    Aids {
                        spare: rest,
                        upcoming,
                    },
                ),
                valid,
            );
            match out.get_mut(..R::LANES) {
                Some(whole) => whole.copy_from_slice(losses.lanes()),
                None => out.copy_from_slice(&{ losses }.lanes()[..out.len()]),
            }
        }
    }
}

/// NaN where not `valid`. Adding 0 turns a loss of −0 into 0.
#[inline(always)]
pub(super) fn unless_invalid<R: Real>(loss: R, valid: R::Mask) -> R {
    loss.splat(f64::NAN).replace(valid, loss + 0.0)
}
