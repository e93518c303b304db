//! A few groups of a design's rows, written out, and the products that a pass takes with them.

use perf_math::Real;
use perf_math::simd::MAX_LANES;

use super::design::{Design, NO_COLUMN};
use super::group::{Column, Group, Indices, MAX_ROWS, VECTORS, column, each_row, product, total};

/// The Gram product works on squares of so many columns, which fit in registers.
const TILE: usize = 4;

/// Rows of the design matrix X. Its last group is the *newest*.
pub(super) struct Block<'a, R> {
    zero: R,
    design: &'a Design<'a>,
    /// Group after group, each padded to whole tiles.
    dense: Vec<Column<R>>,
    padded: usize,
    sparse: Vec<Indices>,
    /// Room for a tile of weighted columns in each group.
    weighted: Vec<[Column<R>; TILE]>,
    pub groups: usize,
}

impl<'a, R: Real> Block<'a, R> {
    #[inline(always)]
    pub fn new(zero: R, design: &'a Design<'a>, capacity: usize) -> Self {
        let padded = design.dense_columns.len().next_multiple_of(TILE);
        Self {
            zero,
            design,
            dense: vec![[zero; VECTORS]; padded * capacity],
            padded,
            sparse: vec![[NO_COLUMN; MAX_ROWS]; design.sparse_variables() * capacity],
            weighted: vec![[[zero; VECTORS]; TILE]; capacity],
            groups: 0,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, group: &Group<R>) {
        let dense = &mut self.dense[self.groups * self.padded..];
        let sparse = &mut self.sparse[self.groups * self.design.sparse_variables()..];
        self.zero.outlined(
            #[inline(always)]
            || self.design.load(group, dense, sparse),
        );
        self.groups += 1;
    }

    #[inline(always)]
    fn group(&self, group: usize) -> (&[Column<R>], &[Indices]) {
        let (dense, sparse) = (&self.design.dense_columns, self.design.sparse_variables());
        (
            &self.dense[group * self.padded..][..dense.len()],
            &self.sparse[group * sparse..][..sparse],
        )
    }

    /// X θ on the newest group.
    #[inline(always)]
    pub fn times(&self, theta: &[f64]) -> Column<R> {
        let (dense, sparse) = self.group(self.groups - 1);
        let mut sums = [self.zero; VECTORS];
        if !sparse.is_empty() {
            let mut values = [0.0; MAX_ROWS];
            for columns in sparse {
                for (value, &column) in values[..Group::<R>::ROWS].iter_mut().zip(columns) {
                    *value += theta.get(column).unwrap_or(&0.0);
                }
            }
            sums = column(self.zero, &values);
        }
        for (values, &column) in dense.iter().zip(&self.design.dense_columns) {
            let coefficient = self.zero.splat(theta[column]);
            for vector in 0..VECTORS {
                sums[vector] = values[vector].mul_add(coefficient, sums[vector]);
            }
        }
        sums
    }

    /// Adds Xᵀ `weights` on the newest group: to a vector for each dense column, and for the others
    /// to their places among all columns.
    #[inline(always)]
    pub fn add_sums(&self, weights: Column<R>, of_dense: &mut [R], of_all: &mut [f64]) {
        let (dense, sparse) = self.group(self.groups - 1);
        for (sum, values) in of_dense.iter_mut().zip(dense) {
            let mut halves = [*sum, self.zero];
            for vector in 0..VECTORS {
                halves[vector % 2] = values[vector].mul_add(weights[vector], halves[vector % 2]);
            }
            *sum = halves[0] + halves[1];
        }
        for columns in sparse {
            each_row(&weights, |row, weight| {
                if let Some(sum) = of_all.get_mut(columns[row]) {
                    *sum += weight;
                }
            });
        }
    }

    /// Adds Xᵀ diag(`weights`) X to `out`, whose rows are `stride` apart, leaving out the dense
    /// columns past `width`. Each pair of columns goes to only one side of the diagonal.
    #[inline(always)]
    pub fn add_gram(
        &mut self,
        weights: &[Column<R>],
        width: usize,
        out: &mut [f64],
        stride: usize,
    ) {
        let weights = &weights[..self.groups];
        self.zero.outlined(
            #[inline(always)]
            || {
                let dense = (self.design.dense_columns).partition_point(|&column| column < width);
                self.add_dense_gram(weights, dense, out, stride);
                self.add_sparse_gram(weights, dense, out, stride);
            },
        );
    }

    #[inline(always)]
    fn add_dense_gram(
        &mut self,
        weights: &[Column<R>],
        dense: usize,
        out: &mut [f64],
        stride: usize,
    ) {
        let places = &self.design.dense_columns[..dense];
        let weighted = &mut self.weighted[..weights.len()];
        // Sixteen sums need the 32 registers that come with the widest vectors.
        let across = if R::LANES == MAX_LANES {
            TILE
        } else {
            TILE / 2
        };
        for top in (0..dense).step_by(TILE) {
            for (group, (tile, weights)) in weighted.iter_mut().zip(weights).enumerate() {
                let columns = &self.dense[group * self.padded + top..][..TILE];
                for (slot, values) in tile.iter_mut().zip(columns) {
                    *slot = product(values, weights);
                }
            }
            for left in (0..dense.min(top + TILE)).step_by(across) {
                let columns = &self.dense[left..];
                let sums = match left == top {
                    true => tile::<R, true>(weighted, columns, self.padded, across),
                    false => tile::<R, false>(weighted, columns, self.padded, across),
                };
                for (column, sums) in (left..).zip(sums).take(across) {
                    for (row, sum) in (top..dense).zip(sums) {
                        if column <= row {
                            out[places[row] * stride + places[column]] += sum;
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_sparse_gram(&self, weights: &[Column<R>], dense: usize, out: &mut [f64], stride: usize) {
        let places = &self.design.dense_columns[..dense];
        let mut add = |row: usize, column: usize, value: f64| {
            if row != NO_COLUMN && column != NO_COLUMN {
                out[row * stride + column] += value;
            }
        };
        for (group, weights) in weights.iter().enumerate() {
            let (dense, sparse) = self.group(group);
            for (variable, own) in sparse.iter().enumerate() {
                for other in &sparse[..=variable] {
                    each_row(weights, |row, weight| add(own[row], other[row], weight));
                }
                for (values, &place) in dense.iter().zip(places) {
                    let weighted = product(values, weights);
                    each_row(&weighted, |row, value| add(own[row], place, value));
                }
            }
        }
    }
}

/// The product of each of the first `across` columns with each weighted one, over all groups. On
/// the diagonal, the upper triangle is left at 0.
#[inline(always)]
fn tile<R: Real, const DIAGONAL: bool>(
    weighted: &[[Column<R>; TILE]],
    columns: &[Column<R>],
    stride: usize,
    across: usize,
) -> [[f64; TILE]; TILE] {
    let mut sums = [[columns[0][0].splat(0.0); TILE]; TILE];
    for (group, weighted) in weighted.iter().enumerate() {
        let columns = &columns[group * stride..][..across];
        for vector in 0..VECTORS {
            for column in 0..across {
                for row in if DIAGONAL { column } else { 0 }..TILE {
                    sums[column][row] =
                        weighted[row][vector].mul_add(columns[column][vector], sums[column][row]);
                }
            }
        }
    }
    let mut totals = [[0.0; TILE]; TILE];
    for column in 0..across {
        let [a, b, c, d] = sums[column];
        totals[column] = [total(a), total(b), total(c), total(d)];
    }
    totals
}
