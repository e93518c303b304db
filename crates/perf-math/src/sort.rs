//! A bitonic sorting network, which sorts every lane at once because it never branches on the data.

use crate::simd::Real;

/// Elements held in registers at a time: one pass over memory does three levels of the network.
const RADIX: usize = 8;

/// Sorts each lane of `values` upwards. A lane that holds NaN comes out in no particular state.
///
/// ```
/// let mut values = [3.0, -1.0, 2.0];
/// perf_math::sort::each_lane(&mut values);
/// assert_eq!(values, [-1.0, 2.0, 3.0]);
/// ```
#[inline(always)]
pub fn each_lane<R: Real>(values: &mut [R]) {
    let Some(&like) = values.first() else { return };
    if R::LANES == 1 {
        values.sort_unstable_by(|a, b| a.lanes()[0].total_cmp(&b.lanes()[0]));
    } else {
        like.outlined(
            #[inline(always)]
            || network(values, like.splat(f64::INFINITY)),
        );
    }
}

/// The length is padded to a power of two with imaginary infinities, which never move.
#[inline(always)]
fn network<R: Real>(values: &mut [R], padding: R) {
    let len = values.len();
    // Each run is merged as soon as it is complete, while it is still in cache.
    for start in (0..len).step_by(RADIX) {
        let mut held = [padding; RADIX];
        for (offset, slot) in held.iter_mut().enumerate() {
            if let Some(&value) = values.get(start + offset) {
                *slot = value;
            }
        }
        sort_eight(&mut held);
        for (offset, &value) in held.iter().enumerate() {
            if let Some(slot) = values.get_mut(start + offset) {
                *slot = value;
            }
        }
        let end = len.min(start + RADIX);
        let mut size = 2 * RADIX;
        while size / 2 < len && (end == len || end & (size - 1) == 0) {
            let run = &mut values[start & !(size - 1)..end];
            if run.len() > size / 2 {
                merge(run, size, padding);
            }
            size *= 2;
        }
    }
}

/// Merges the two sorted halves of a run whose padded length is `size`.
#[inline(always)]
fn merge<R: Real>(run: &mut [R], size: usize, padding: R) {
    let mut block = match size.ilog2() % 3 {
        1 => pass::<R, 2, true>(run, size, padding),
        2 => pass::<R, 4, true>(run, size, padding),
        _ => pass::<R, RADIX, true>(run, size, padding),
    };
    while block > 1 {
        block = pass::<R, RADIX, false>(run, block, padding);
    }
}

/// Splits each block into `N` parts, none with an element above one of the next, and returns their size.
///
/// A block is bitonic, or with `MIRROR` is two sorted halves, of which the second is read backwards.
#[inline(always)]
fn pass<R: Real, const N: usize, const MIRROR: bool>(
    run: &mut [R],
    block: usize,
    padding: R,
) -> usize {
    let stride = block / N;
    let mut rest = run;
    while !rest.is_empty() {
        let (values, later) = rest.split_at_mut(block.min(rest.len()));
        rest = later;
        for offset in 0..stride {
            let mut places = [0; N];
            let mut held = [padding; N];
            for part in 0..N {
                let backwards = MIRROR && part >= N / 2;
                places[part] = part * stride
                    + if backwards {
                        stride - 1 - offset
                    } else {
                        offset
                    };
                if let Some(&value) = values.get(places[part]) {
                    held[part] = value;
                }
            }
            for low in 0..N / 2 {
                order(
                    &mut held,
                    low,
                    if MIRROR { N - 1 - low } else { low + N / 2 },
                );
            }
            for gap in [N / 4, N / 8] {
                for low in 0..N {
                    if gap > 0 && low & gap == 0 {
                        order(&mut held, low, low + gap);
                    }
                }
            }
            for part in 0..N {
                if let Some(slot) = values.get_mut(places[part]) {
                    *slot = held[part];
                }
            }
        }
    }
    stride
}

/// Batcher's odd-even merge sort, whose 19 comparisons are the fewest possible for eight.
#[inline(always)]
fn sort_eight<R: Real>(held: &mut [R; RADIX]) {
    macro_rules! compare {
        ($($low:literal $high:literal),*) => { $(order(held, $low, $high);)* };
    }
    compare!(0 1, 2 3, 4 5, 6 7);
    compare!(0 2, 1 3, 4 6, 5 7, 1 2, 5 6);
    compare!(0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
}

#[inline(always)]
fn order<R: Real, const N: usize>(held: &mut [R; N], low: usize, high: usize) {
    (held[low], held[high]) = (held[low].min(held[high]), held[low].max(held[high]));
}
