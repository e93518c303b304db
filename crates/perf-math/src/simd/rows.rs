//! Reading the rows of a table into vector lanes.

use super::real::{MAX_LANES, Real};

/// Rows up to this wide interleave too finely for the CPU's own prefetcher to follow.
const NARROW: usize = 128;
/// How many numbers ahead to prefetch, at least.
const AHEAD: usize = 512;
/// The same in each of many columns, all of which must stay in cache meanwhile.
const COLUMN_AHEAD: usize = 32;

/// Puts one row in each lane, so that lane `i` of `columns[j]` is element `j` of row `i`.
///
/// `rows` holds rows of `columns.len()` numbers, end to end. Rows after the first [`Real::LANES`]
/// are ignored, and if there are fewer, the last one fills the spare lanes.
///
/// # Panics
/// If `rows` is shorter than one row.
#[inline(always)]
pub fn load_rows<R: Real>(rows: &[f64], columns: &mut [R]) {
    if !columns.is_empty() {
        load_and_check_rows(rows, columns);
    }
}

/// Like [`load_rows`] for at least one column, and says which rows are finite throughout.
#[inline(always)]
pub fn load_and_check_rows<R: Real>(rows: &[f64], columns: &mut [R]) -> R::Mask {
    let like = columns[0];
    if columns.len() == 1 && rows.len() >= R::LANES {
        prefetch(rows, AHEAD);
        columns[0] = like.load(rows);
        return columns[0].finite();
    }
    like.outlined(
        #[inline(always)]
        || {
            let width = columns.len();
            if width >= R::LANES && rows.len() >= R::LANES * width {
                return by_squares(rows, columns);
            }
            if rows.len() >= R::LANES * (width + 1) {
                // The square reaches into the following rows, whose numbers are dropped.
                let square = like.load_square(rows, width);
                for (index, column) in square.into_iter().enumerate() {
                    if let Some(slot) = columns.get_mut(index) {
                        prefetch(rows, AHEAD + index * R::LANES);
                        *slot = column;
                    }
                }
            } else {
                one_by_one(rows, columns);
            }
            all_finite(like.splat(0.0).finite(), columns)
        },
    )
}

/// Like [`load_and_check_rows`] for a table that is stored by columns, from row `start` on.
///
/// # Panics
/// If there is no column, or one has no row `start`.
#[inline(always)]
pub fn load_and_check_columns<R: Real>(
    stored: &[&[f64]],
    start: usize,
    columns: &mut [R],
) -> R::Mask {
    let like = columns[0];
    like.outlined(
        #[inline(always)]
        || {
            let mut finite = like.splat(0.0).finite();
            for (column, stored) in columns.iter_mut().zip(stored) {
                let rest = &stored[start..];
                if rest.len() >= R::LANES {
                    prefetch(rest, COLUMN_AHEAD);
                    *column = like.load(rest);
                } else {
                    one_by_one(rest, std::slice::from_mut(column));
                }
                finite = finite & column.finite();
            }
            finite
        },
    )
}

#[inline(always)]
fn by_squares<R: Real>(rows: &[f64], columns: &mut [R]) -> R::Mask {
    let (width, like) = (columns.len(), columns[0]);
    let ahead = AHEAD.max(R::LANES * width);
    let mut finite = like.splat(0.0).finite();
    for square in 0..width.div_ceil(R::LANES) {
        // The last square overlaps the one before, so that every square is whole.
        let start = (square * R::LANES).min(width - R::LANES);
        if width <= NARROW {
            for lane in 0..R::LANES {
                prefetch(rows, ahead + (start + lane) * R::LANES);
            }
        }
        let loaded = like.load_square(&rows[start..], width);
        finite = all_finite(finite, &loaded[..R::LANES]);
        columns[start..][..R::LANES].copy_from_slice(&loaded[..R::LANES]);
    }
    finite
}

#[inline(always)]
fn one_by_one<R: Real>(rows: &[f64], columns: &mut [R]) {
    let width = columns.len();
    let last_row = rows.len() / width - 1;
    for (index, column) in columns.iter_mut().enumerate() {
        let mut lanes = [0.0; MAX_LANES];
        for (lane, value) in lanes[..R::LANES].iter_mut().enumerate() {
            *value = rows[lane.min(last_row) * width + index];
        }
        *column = column.load(&lanes);
    }
}

#[inline(always)]
fn all_finite<R: Real>(mut finite: R::Mask, values: &[R]) -> R::Mask {
    for value in values {
        finite = finite & value.finite();
    }
    finite
}

/// Hints that the value at `index` will soon be read. The index may lie past the end.
#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables)]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, which reads nothing and never faults at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
}
