//! A few dozen rows at a time, with one row in each lane of a vector.

use std::ops::Range;

use perf_math::Real;
use perf_math::simd::{MAX_LANES, load_rows, prefetch};

use crate::Data;

/// The vectors in a column of a group: enough for their chains of arithmetic to overlap.
pub(super) const VECTORS: usize = 8;
/// The rows of a group on the widest vectors.
pub(super) const MAX_ROWS: usize = VECTORS * MAX_LANES;

/// A number for each row of a group.
pub(super) type Column<R> = [R; VECTORS];
/// An index for each row of a group.
pub(super) type Indices = [usize; MAX_ROWS];

/// A window on some rows of the data. Spare lanes repeat the last row, with weight 0.
pub(super) struct Group<'a, R> {
    pub zero: R,
    data: &'a Data<'a>,
    /// The ascending rows to read, or `None` for all of them.
    selection: Option<&'a [usize]>,
    /// The features, if they lie row after row, or column after column.
    by_row: Option<&'a [f64]>,
    by_column: Option<&'a [f64]>,
    count: usize,
    /// The first row, if the rows fill the lanes with no gap between them.
    run: Option<usize>,
    /// Otherwise, the row in each lane.
    rows: Indices,
    /// The features of one vector of rows after another, if they lie row after row.
    transposed: Vec<R>,
    /// Room to bring scattered rows together.
    copies: Vec<f64>,
}

impl<'a, R: Real> Group<'a, R> {
    pub const ROWS: usize = VECTORS * R::LANES;

    #[inline(always)]
    pub fn new(zero: R, data: &'a Data<'a>, selection: Option<&'a [usize]>) -> Self {
        let features = data.features();
        let by_column = features.reversed_axes().to_slice();
        let by_row = features.to_slice().filter(|_| by_column.is_none());
        let width = by_row.map_or(0, |_| features.ncols());
        Self {
            zero,
            data,
            selection,
            by_row,
            by_column,
            count: 0,
            run: None,
            rows: [0; MAX_ROWS],
            transposed: vec![zero; VECTORS * width],
            copies: vec![0.0; (Self::ROWS + MAX_LANES) * width],
        }
    }

    /// Moves to the first of these positions in the selection.
    #[inline(always)]
    pub fn seek(&mut self, positions: Range<usize>) {
        let count = positions.len().min(Self::ROWS);
        let selected = self.selection.map(|rows| &rows[positions.start..][..count]);
        let row = |lane: usize| selected.map_or(positions.start + lane, |rows| rows[lane]);
        let is_run = count == Self::ROWS && row(count - 1) - row(0) == count - 1;
        (self.count, self.run) = (count, is_run.then_some(row(0)));
        if !is_run {
            for lane in 0..Self::ROWS {
                self.rows[lane] = row(lane.min(count - 1));
            }
        }
        let Some(values) = self.by_row else {
            return;
        };
        let width = self.transposed.len() / VECTORS;
        let rows = match self.run {
            Some(first) => &values[first * width..],
            None => {
                for (lane, &row) in self.rows[..Self::ROWS].iter().enumerate() {
                    let (from, to) = (&values[row * width..], &mut self.copies[lane * width..]);
                    // A copy of a fixed length needs no call, and the next row covers its excess.
                    match from
                        .first_chunk::<MAX_LANES>()
                        .filter(|_| width <= MAX_LANES)
                    {
                        Some(line) => to[..MAX_LANES].copy_from_slice(line),
                        None => to[..width].copy_from_slice(&from[..width]),
                    }
                }
                &self.copies
            }
        };
        for (vector, columns) in self.transposed.chunks_exact_mut(width).enumerate() {
            load_rows(&rows[vector * R::LANES * width..], columns);
        }
    }

    #[inline(always)]
    pub fn feature(&self, feature: usize) -> Column<R> {
        if let Some(values) = self.by_column {
            return self.load(&values[feature * self.data.rows()..]);
        }
        if self.by_row.is_some() {
            let (mut column, width) = ([self.zero; VECTORS], self.transposed.len() / VECTORS);
            for (vector, slot) in column.iter_mut().enumerate() {
                *slot = self.transposed[vector * width + feature];
            }
            return column;
        }
        let features = self.data.features();
        let values = features.column(feature);
        self.gather(
            #[inline(always)]
            |row| values[row],
        )
    }

    #[inline(always)]
    pub fn actions(&self) -> Column<R> {
        self.gather(
            #[inline(always)]
            |row| self.data.action(row) as f64,
        )
    }

    #[inline(always)]
    pub fn outcomes(&self) -> Column<R> {
        self.load(self.data.outcomes())
    }

    #[inline(always)]
    pub fn weights(&self) -> Column<R> {
        let mut column = match self.data.weights() {
            Some(weights) => self.load(weights),
            None => [self.zero.splat(1.0); VECTORS],
        };
        if self.count < Self::ROWS {
            let mut lane = self.zero.load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
            for weights in &mut column {
                *weights = weights.replace(lane.at_least(self.count as f64), 0.0);
                lane = lane + R::LANES as f64;
            }
        }
        column
    }

    /// This group's part of a value for each row of the data.
    #[inline(always)]
    fn load(&self, values: &[f64]) -> Column<R> {
        match self.run {
            Some(first) => {
                // The CPU does not foresee so many short bursts.
                for line in (0..Self::ROWS).step_by(MAX_LANES) {
                    prefetch(values, first + 2 * Self::ROWS + line);
                }
                column(self.zero, &values[first..])
            }
            None => self.gather(
                #[inline(always)]
                |row| values[row],
            ),
        }
    }

    #[inline(always)]
    fn gather(&self, value: impl Fn(usize) -> f64) -> Column<R> {
        let mut values = [0.0; MAX_ROWS];
        for (lane, slot) in values[..Self::ROWS].iter_mut().enumerate() {
            *slot = value(self.run.map_or(self.rows[lane], |first| first + lane));
        }
        column(self.zero, &values)
    }
}

/// The first of `values`, one for each row of a group.
#[inline(always)]
pub(super) fn column<R: Real>(zero: R, values: &[f64]) -> Column<R> {
    let (mut column, values) = ([zero; VECTORS], &values[..VECTORS * R::LANES]);
    for (vector, slot) in column.iter_mut().enumerate() {
        *slot = zero.load(&values[vector * R::LANES..]);
    }
    column
}

/// Calls `visit` with the position of each row in its group, and its number.
#[inline(always)]
pub(super) fn each_row<R: Real>(column: &Column<R>, mut visit: impl FnMut(usize, f64)) {
    for (vector, values) in column.iter().enumerate() {
        for (lane, &value) in values.lanes().iter().enumerate() {
            visit(vector * R::LANES + lane, value);
        }
    }
}

#[inline(always)]
pub(super) fn product<R: Real>(a: &Column<R>, b: &Column<R>) -> Column<R> {
    let mut product = *a;
    for vector in 0..VECTORS {
        product[vector] = a[vector] * b[vector];
    }
    product
}

/// The sum of the lanes.
#[inline(always)]
pub(super) fn total<R: Real>(vector: R) -> f64 {
    match *vector.lanes() {
        [a, b, c, d, e, f, g, h] => ((a + e) + (c + g)) + ((b + f) + (d + h)),
        [a, b, c, d] => (a + c) + (b + d),
        ref lanes => lanes.iter().sum(),
    }
}
