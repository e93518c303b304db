//! Sums of Euclidean distances between points, in memory that does not grow with the number of pairs.
//!
//! Points lie end to end in a slice, each with `dimension` coordinates, and every lane is a separate
//! cloud. Squares must stay in range: scale coordinates beyond about 1e±150 first.

use crate::simd::Real;

/// Points on each side of a tile of pairs whose sums stay in registers.
const TILE: usize = 4;
/// Coordinates of the points that are kept in cache while the others stream past.
const CACHED: usize = 512;

/// The sum of ‖xᵢ − xⱼ‖ over the pairs i < j. `zero` is 0 in every lane, and `dimension` is at least 1.
///
/// ```
/// let triangle = [0.0, 0.0, 3.0, 0.0, 0.0, 4.0];
/// assert_eq!(perf_math::distance::within(0.0, &triangle, 2), 12.0);
/// ```
#[inline(always)]
pub fn within<R: Real>(zero: R, points: &[R], dimension: usize) -> R {
    let mut total = zero;
    let mut rest = points;
    while !rest.is_empty() {
        let (panel, later) = rest.split_at(panel_len(dimension).min(rest.len()));
        total = total + between(zero, panel, later, dimension);
        let mut inside = panel;
        while !inside.is_empty() {
            let (group, others) = inside.split_at((TILE * dimension).min(inside.len()));
            total = total
                + between(zero, group, others, dimension)
                + within_group(zero, group, dimension);
            inside = others;
        }
        rest = later;
    }
    total
}

/// The sum of ‖x − y‖ over every x in `left` and y in `right`.
///
/// ```
/// let corners = [3.0, 4.0, -5.0, 12.0];
/// assert_eq!(perf_math::distance::between(0.0, &corners, &[0.0, 0.0], 2), 18.0);
/// ```
#[inline(always)]
pub fn between<R: Real>(zero: R, left: &[R], right: &[R], dimension: usize) -> R {
    zero.outlined(
        #[inline(always)]
        || {
            let mut total = zero;
            for panel in left.chunks(panel_len(dimension)) {
                let mut subtotal = zero;
                let mut rest = right;
                while let Some((group, later)) = rest.split_at_checked(TILE * dimension) {
                    subtotal = subtotal + strip::<R, TILE>(zero, panel, group, dimension);
                    rest = later;
                }
                while let Some((point, later)) = rest.split_at_checked(dimension) {
                    subtotal = subtotal + strip::<R, 1>(zero, panel, point, dimension);
                    rest = later;
                }
                total = total + subtotal;
            }
            total
        },
    )
}

/// The sum of wᵢ ‖xᵢ − y‖ over `points` xᵢ with `weights` wᵢ.
///
/// ```
/// let corners = [3.0, 4.0, -5.0, 12.0];
/// assert_eq!(perf_math::distance::weighted(0.0, &corners, &[2.0, 1.0], &[0.0, 0.0]), 23.0);
/// ```
#[inline(always)]
pub fn weighted<R: Real>(zero: R, points: &[R], weights: &[R], y: &[R]) -> R {
    let mut total = zero;
    for (index, &weight) in weights.iter().enumerate() {
        let distance = tile::<R, 1, 1>(zero, &points[index * y.len()..], y, y.len());
        total = distance.mul_add(weight, total);
    }
    total
}

#[inline(always)]
fn panel_len(dimension: usize) -> usize {
    (CACHED / (TILE * dimension)).max(1) * TILE * dimension
}

#[inline(always)]
fn within_group<R: Real>(zero: R, group: &[R], dimension: usize) -> R {
    let mut total = zero;
    let mut rest = group;
    while let Some((point, later)) = rest.split_at_checked(dimension) {
        total = total + strip::<R, 1>(zero, later, point, dimension);
        rest = later;
    }
    total
}

/// All of `points` against the `B` points of `group`.
#[inline(always)]
fn strip<R: Real, const B: usize>(zero: R, points: &[R], group: &[R], dimension: usize) -> R {
    let mut total = zero;
    let mut rest = points;
    while let Some((some, later)) = rest.split_at_checked(TILE * dimension) {
        total = total + tile::<R, TILE, B>(zero, some, group, dimension);
        rest = later;
    }
    while let Some((one, later)) = rest.split_at_checked(dimension) {
        total = total + tile::<R, 1, B>(zero, one, group, dimension);
        rest = later;
    }
    total
}

#[inline(always)]
fn tile<R: Real, const A: usize, const B: usize>(
    zero: R,
    left: &[R],
    right: &[R],
    dimension: usize,
) -> R {
    let (left, right) = (
        split::<R, A>(left, dimension),
        split::<R, B>(right, dimension),
    );
    let mut squares = [[zero; B]; A];
    for axis in 0..dimension {
        for (row, x) in squares.iter_mut().zip(&left) {
            for (square, y) in row.iter_mut().zip(&right) {
                let gap = x[axis] - y[axis];
                *square = gap.mul_add(gap, *square);
            }
        }
    }
    let mut total = zero;
    for row in squares {
        for square in row {
            total = total + square.sqrt();
        }
    }
    total
}

#[inline(always)]
fn split<R, const N: usize>(points: &[R], dimension: usize) -> [&[R]; N] {
    let mut each = [&points[..dimension]; N];
    for (index, point) in each.iter_mut().enumerate() {
        *point = &points[index * dimension..][..dimension];
    }
    each
}
