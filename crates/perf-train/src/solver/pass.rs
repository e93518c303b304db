//! One pass over the rows, which sums the loss, its gradient and, if asked, its curvature.

use std::marker::PhantomData;
use std::ops::Range;

use perf_math::{Kernel, Mask, Real, dispatch, sum};

use super::block::Block;
use super::design::Design;
use super::group::{Column, Group, VECTORS, product, total};
use super::loss::{Kind, RowLoss};
use super::newton::Evaluation;

/// The rows that share one Gram product take about this much memory, to stay in cache.
const BLOCK_BYTES: usize = 400_000;

/// Weighted sums over the rows. Parameters run output after output, column after column.
pub(super) fn sums<L: RowLoss>(design: &Design<'_>, theta: &[f64], curvature: bool) -> Evaluation {
    let pass = |positions| {
        dispatch(Pass::<L> {
            design,
            theta,
            positions,
            curvature,
            loss: PhantomData,
        })
    };
    let mut sums = sum::chunked(design.len(), design.chunk(), pass, |mut sums, later| {
        sums.value += later.value;
        let entries = sums.gradient.iter_mut().chain(&mut sums.curvature);
        entries
            .zip(later.gradient.iter().chain(&later.curvature))
            .for_each(|(sum, later)| *sum += later);
        sums
    });
    if curvature {
        symmetrise_blocks(&mut sums.curvature, theta.len(), design.width());
    }
    sums
}

struct Pass<'a, L> {
    design: &'a Design<'a>,
    theta: &'a [f64],
    positions: Range<usize>,
    curvature: bool,
    loss: PhantomData<L>,
}

impl<L: RowLoss> Kernel for Pass<'_, L> {
    type Output = Evaluation;

    #[inline(always)]
    fn run<R: Real>(self, zero: R) -> Evaluation {
        let (design, positions) = (self.design, self.positions.clone());
        let (width, dense, size) = (design.width(), &design.dense_columns, self.theta.len());
        let mut rows = Rows::<L, R>::new(zero, size / width, self.curvature);
        let capacity = match self.curvature {
            true => (BLOCK_BYTES / size_of::<Column<R>>() / (dense.len() + rows.bends.len()))
                .clamp(2, 8)
                .min(positions.len().div_ceil(Group::<R>::ROWS)),
            false => 1,
        };
        let (mut group, mut block) = (design.group(zero), Block::new(zero, design, capacity));
        let mut bends = vec![[zero; VECTORS]; rows.bends.len() * capacity];
        let mut dense_gradient = vec![zero; rows.count() * dense.len()];
        let (mut loss, mut gradient) = (zero, vec![0.0; size]);
        let mut curvature = vec![0.0; if self.curvature { size * size } else { 0 }];

        for first in positions.clone().step_by(Group::<R>::ROWS) {
            group.seek(first..positions.end);
            block.push(&group);
            for output in 0..rows.count() {
                rows.set_output(output, block.times(&self.theta[output * width..][..width]));
            }
            loss = loss + rows.score(design, &group, &mut bends[block.groups - 1..], capacity);
            for output in 0..rows.count() {
                block.add_sums(
                    rows.slopes(output),
                    &mut dense_gradient[output * dense.len()..],
                    &mut gradient[output * width..],
                );
            }
            if block.groups == capacity || first + Group::<R>::ROWS >= positions.end {
                if self.curvature {
                    self.add_curvature(&mut block, bends.chunks_exact(capacity), &mut curvature);
                }
                block.groups = 0;
            }
        }
        for (index, sum) in dense_gradient.into_iter().enumerate() {
            gradient[index / dense.len() * width + dense[index % dense.len()]] = total(sum);
        }
        Evaluation {
            value: total(loss + rows.product_less_1.ln_1p()),
            gradient,
            curvature,
        }
    }
}

impl<L: RowLoss> Pass<'_, L> {
    /// Adds a Gram product for each pair of outputs, weighted by its bends.
    #[inline(always)]
    fn add_curvature<'b, R: Real + 'b>(
        &self,
        block: &mut Block<R>,
        mut bends: impl Iterator<Item = &'b [Column<R>]>,
        curvature: &mut [f64],
    ) {
        let (width, size) = (self.design.width(), self.theta.len());
        for k in 0..size / width {
            for (l, bends) in (0..=k).zip(&mut bends) {
                // A log scale has intercepts only, and is orthogonal to the mean.
                let used = match L::KIND {
                    Kind::Number { .. } if k != l => continue,
                    Kind::Number { .. } if k == 1 => self.design.actions.len(),
                    _ => width,
                };
                block.add_gram(bends, used, &mut curvature[(k * size + l) * width..], size);
            }
        }
    }
}

/// A group's outputs and the loss's derivatives in them, for one vector of rows after another.
struct Rows<L, R> {
    outputs: Vec<R>,
    slopes: Vec<R>,
    /// The second derivatives of one vector of rows, if they are wanted.
    bends: Vec<R>,
    /// ln(1 + this) is still to be added to the loss.
    product_less_1: R,
    loss: PhantomData<L>,
}

impl<L: RowLoss, R: Real> Rows<L, R> {
    #[inline(always)]
    fn new(zero: R, count: usize, curvature: bool) -> Self {
        Self {
            outputs: vec![zero; VECTORS * count],
            slopes: vec![zero; VECTORS * count],
            bends: vec![zero; usize::from(curvature) * count * (count + 1) / 2],
            product_less_1: zero,
            loss: PhantomData,
        }
    }

    /// The outputs of one row, as a constant where it can be.
    #[inline(always)]
    fn count(&self) -> usize {
        match L::KIND {
            Kind::Event => 1,
            Kind::Number { .. } => 2,
            Kind::Class => self.outputs.len() / VECTORS,
        }
    }

    #[inline(always)]
    fn set_output(&mut self, output: usize, values: Column<R>) {
        let count = self.count();
        for (slots, values) in self.outputs.chunks_exact_mut(count).zip(values) {
            slots[output] = values;
        }
    }

    #[inline(always)]
    fn slopes(&self, output: usize) -> Column<R> {
        let mut column = [self.slopes[0]; VECTORS];
        for (vector, slot) in column.iter_mut().enumerate() {
            *slot = self.slopes[vector * self.count() + output];
        }
        column
    }

    /// The weighted loss. Sets the weighted slopes, and writes the weighted bends `stride` apart.
    #[inline(always)]
    fn score(
        &mut self,
        design: &Design,
        group: &Group<R>,
        bends: &mut [Column<R>],
        stride: usize,
    ) -> R {
        let (count, outcomes, weights) = (self.count(), group.outcomes(), group.weights());
        let (mut loss, mut exponentials) = (group.zero, weights);
        for (slot, outputs) in exponentials
            .iter_mut()
            .zip(self.outputs.chunks_exact(count))
        {
            *slot = L::exponential(outputs);
        }
        if L::LEAVES_LOGARITHM {
            loss = self.logarithms(&exponentials, &weights, design.is_weighted());
        }
        for vector in 0..VECTORS {
            let (y, weight) = (outcomes[vector] - design.outcome_centre, weights[vector]);
            let outputs = &mut self.outputs[vector * count..][..count];
            let slopes = &mut self.slopes[vector * count..][..count];
            loss = L::at(outputs, exponentials[vector], y, slopes, &mut self.bends)
                .mul_add(weight, loss);
            for slope in slopes {
                *slope = *slope * weight;
            }
            for (pair, &bend) in self.bends.iter().enumerate() {
                bends[pair * stride][vector] = bend * weight;
            }
        }
        loss
    }

    /// Σ w ln(1 + x), less what is left in `product_less_1`. Where each weight is 0 or 1, one
    /// logarithm of a product serves many groups.
    #[inline(always)]
    fn logarithms(&mut self, values: &Column<R>, weights: &Column<R>, is_weighted: bool) -> R {
        let mut sum = values[0].splat(0.0);
        if is_weighted {
            for vector in 0..VECTORS {
                sum = values[vector].ln_1p().mul_add(weights[vector], sum);
            }
            return sum;
        }
        let mut terms = product(values, weights);
        for half in [VECTORS / 2, VECTORS / 4, VECTORS / 8] {
            for vector in 0..half {
                terms[vector] = compound(terms[vector], terms[vector + half]);
            }
        }
        self.product_less_1 = compound(self.product_less_1, terms[0]);
        if self.product_less_1.greater(1e100).any() {
            sum = std::mem::replace(&mut self.product_less_1, sum).ln_1p();
        }
        sum
    }
}

/// (1 + a)(1 + b) − 1.
#[inline(always)]
fn compound<R: Real>(a: R, b: R) -> R {
    a.mul_add(b, a + b)
}

/// The block of two outputs is symmetric, and each of its pairs was summed on one side only.
fn symmetrise_blocks(matrix: &mut [f64], size: usize, width: usize) {
    for (k, l) in (0..size / width).flat_map(|k| (0..=k).map(move |l| (k, l))) {
        let corner = &mut matrix[(k * size + l) * width..];
        for (row, column) in (0..width).flat_map(|row| (0..row).map(move |column| (row, column))) {
            corner[row * size + column] += corner[column * size + row];
            corner[column * size + row] = corner[row * size + column];
        }
    }
}
