//! One pass over the rows, which sums the loss, its gradient and, if asked, its curvature.

use std::marker::PhantomData;
use std::ops::Range;

use perf_math::simd::MAX_LANES;
use perf_math::{Kernel, Real, dispatch, sum};

use super::design::Design;
use super::loss::{Kind, RowLoss};

/// The Gram product works on squares of so many columns, which fit in registers.
const TILE: usize = 4;
/// The rows that share one Gram product take about this much memory, to stay in cache.
const BLOCK_BYTES: usize = 400_000;
/// The rows that go through each stage together take this much, to stay in the first cache.
const GROUP_BYTES: usize = 16_000;

/// Weighted sums over rows. Parameters run output after output, column after column.
pub(super) struct Sums {
    pub loss: f64,
    pub gradient: Vec<f64>,
    /// Row-major, with only the lower triangle meaningful. Empty unless asked for.
    pub curvature: Vec<f64>,
}

pub(super) fn sums<L: RowLoss>(design: &Design<'_>, theta: &[f64], curvature: bool) -> Sums {
    let pass = |positions| {
        dispatch(Pass::<L> {
            design,
            theta,
            positions,
            curvature,
            loss: PhantomData,
        })
    };
    sum::chunked(design.len(), design.chunk(), pass, |mut sums, later| {
        sums.loss += later.loss;
        let entries = sums.gradient.iter_mut().chain(&mut sums.curvature);
        entries
            .zip(later.gradient.iter().chain(&later.curvature))
            .for_each(|(sum, later)| *sum += later);
        sums
    })
}

struct Pass<'a, L> {
    design: &'a Design<'a>,
    theta: &'a [f64],
    positions: Range<usize>,
    curvature: bool,
    loss: PhantomData<L>,
}

impl<L: RowLoss> Kernel for Pass<'_, L> {
    type Output = Sums;

    #[inline(always)]
    fn run<R: Real>(self, zero: R) -> Sums {
        let Self {
            design,
            theta,
            positions,
            ..
        } = self;
        let (width, size) = (design.width(), theta.len());
        let count = if L::KIND == Kind::Event {
            1
        } else {
            size / width
        };
        let pairs = count * (count + 1) / 2;
        let padded = width.next_multiple_of(TILE);
        let batch_bytes = padded * size_of::<R>();
        let group = (GROUP_BYTES / batch_bytes).clamp(1, 16);
        let batches = match self.curvature {
            true => (BLOCK_BYTES / batch_bytes)
                .clamp(16, 64)
                .next_multiple_of(group),
            false => group,
        };

        let (mut block, mut rows) = (vec![zero; padded * batches], vec![(zero, zero); group]);
        let (mut outputs, mut slopes) = (vec![zero; count * group], vec![zero; count * group]);
        let (mut bends, mut block_bends) = (vec![zero; pairs], vec![zero; pairs * batches]);
        let (mut loss, mut gradient) = (zero, vec![zero; count * padded]);
        let mut curvature = vec![0.0; if self.curvature { size * size } else { 0 }];
        let mut scratch = design.scratch(zero);

        // Each stage runs over a group of batches, so that their long chains of arithmetic overlap.
        let mut filled = 0;
        for first in positions.clone().step_by(R::LANES * group) {
            let taken = group.min((positions.end - first).div_ceil(R::LANES));
            let columns = &mut block[filled * padded..][..taken * padded];
            for (batch, columns) in columns.chunks_exact_mut(padded).enumerate() {
                let (start, columns) = (first + batch * R::LANES, &mut columns[..width]);
                rows[batch] = design.load(zero, start..positions.end, columns, &mut scratch);
                for output in 0..count {
                    outputs[batch * count + output] =
                        combine(zero, columns, &theta[output * width..][..width]);
                }
            }

            let mut product_less_1 = zero;
            for (batch, &(y, weight)) in rows[..taken].iter().enumerate() {
                let (outputs, slopes) = (
                    &mut outputs[batch * count..][..count],
                    &mut slopes[batch * count..][..count],
                );
                loss = L::at(outputs, y, slopes, &mut bends).mul_add(weight, loss);
                if L::LEAVES_LOGARITHM && design.is_weighted() {
                    loss = outputs[0].ln_1p().mul_add(weight, loss);
                } else if L::LEAVES_LOGARITHM {
                    // One logarithm of a product serves the whole group.
                    product_less_1 =
                        (outputs[0] * weight).mul_add(product_less_1 + 1.0, product_less_1);
                }
                for slope in slopes {
                    *slope = *slope * weight;
                }
                for pair in 0..pairs {
                    block_bends[pair * batches + filled + batch] = bends[pair] * weight;
                }
            }
            if L::LEAVES_LOGARITHM {
                loss = loss + product_less_1.ln_1p();
            }

            for (output, gradient) in gradient.chunks_exact_mut(padded).enumerate() {
                for (tile, sums) in gradient.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                    let mut held = *sums;
                    for (batch, columns) in columns.chunks_exact(padded).enumerate() {
                        let (columns, slope) = (
                            &columns[tile * TILE..][..TILE],
                            slopes[batch * count + output],
                        );
                        for column in 0..TILE {
                            held[column] = columns[column].mul_add(slope, held[column]);
                        }
                    }
                    *sums = held;
                }
            }

            filled += if self.curvature { taken } else { 0 };
            if filled == batches || (filled > 0 && first + R::LANES * group >= positions.end) {
                let mut bends = block_bends.chunks_exact(batches);
                for k in 0..count {
                    for (l, bends) in (0..=k).zip(&mut bends) {
                        // A log scale has intercepts only, and is orthogonal to the mean.
                        let width_used = match L::KIND {
                            Kind::Number { .. } if k != l => continue,
                            Kind::Number { .. } if k == 1 => design.actions.len(),
                            _ => width,
                        };
                        let corner = &mut curvature[(k * size + l) * width..];
                        add_gram(
                            zero,
                            &block,
                            padded,
                            &bends[..filled],
                            width_used,
                            corner,
                            size,
                        );
                    }
                }
                filled = 0;
            }
        }
        if self.curvature {
            mirror_off_diagonal_blocks(&mut curvature, count, width);
        }
        Sums {
            loss: total(loss),
            gradient: gradient
                .chunks(padded)
                .flat_map(|sums| &sums[..width])
                .copied()
                .map(total)
                .collect(),
            curvature,
        }
    }
}

/// Σ θ_j x_j, in several chains so that the additions overlap.
#[inline(always)]
fn combine<R: Real>(zero: R, columns: &[R], theta: &[f64]) -> R {
    let ((columns, last_columns), (theta, last_theta)) =
        (columns.as_chunks::<4>(), theta.as_chunks::<4>());
    let mut sums = [zero; 4];
    for (columns, theta) in columns.iter().zip(theta) {
        for chain in 0..4 {
            sums[chain] = columns[chain].mul_add(theta[chain], sums[chain]);
        }
    }
    for (column, &theta) in last_columns.iter().zip(last_theta) {
        sums[0] = column.mul_add(theta, sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Adds the lower triangle of Xᵀ diag(weights) X to `out`, whose rows are `stride` apart. X is the
/// first `width` columns of `block`, which holds one batch of `padded` columns for each weight.
#[inline(always)]
fn add_gram<R: Real>(
    zero: R,
    block: &[R],
    padded: usize,
    weights: &[R],
    width: usize,
    out: &mut [f64],
    stride: usize,
) {
    let mut weighted = vec![[zero; TILE]; weights.len()];
    for top in (0..width).step_by(TILE) {
        for ((scaled, &weight), columns) in weighted
            .iter_mut()
            .zip(weights)
            .zip(block.chunks_exact(padded))
        {
            for (scaled, &column) in scaled.iter_mut().zip(&columns[top..top + TILE]) {
                *scaled = column * weight;
            }
        }
        // Sixteen sums need the 32 registers that come with the widest vectors.
        let columns = if R::LANES == MAX_LANES {
            TILE
        } else {
            TILE / 2
        };
        for left in (0..top + TILE).step_by(columns) {
            let mut sums = [[zero; TILE]; TILE];
            for (scaled, batch) in weighted.iter().zip(block.chunks_exact(padded)) {
                let batch = &batch[left..left + columns];
                for column in 0..columns {
                    for row in 0..TILE {
                        sums[column][row] = scaled[row].mul_add(batch[column], sums[column][row]);
                    }
                }
            }
            for (column, sums) in (left..).zip(&sums[..columns]) {
                for (row, &sum) in (top..width).zip(sums) {
                    if column <= row {
                        out[row * stride + column] += total(sum);
                    }
                }
            }
        }
    }
}

/// The block of two outputs is itself symmetric, and only its lower triangle was summed.
fn mirror_off_diagonal_blocks(matrix: &mut [f64], outputs: usize, width: usize) {
    let size = outputs * width;
    for (k, l) in (0..outputs).flat_map(|k| (0..k).map(move |l| (k, l))) {
        let corner = &mut matrix[(k * size + l) * width..];
        for (row, column) in (0..width).flat_map(|row| (0..row).map(move |column| (row, column))) {
            corner[column * size + row] = corner[row * size + column];
        }
    }
}

#[inline(always)]
fn total<R: Real>(vector: R) -> f64 {
    match *vector.lanes() {
        [a, b, c, d, e, f, g, h] => ((a + e) + (c + g)) + ((b + f) + (d + h)),
        [a, b, c, d] => (a + c) + (b + d),
        ref lanes => lanes.iter().sum(),
    }
}
