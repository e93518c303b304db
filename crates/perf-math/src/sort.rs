//! A bitonic sorting network, which sorts every lane at once because it never branches on the data.

use crate::simd::{Real, prefetch};

/// Elements held in registers at a time: one pass over memory does three levels of the network.
const RADIX: usize = 8;

/// Sorts each lane of `values` upwards by the first number of each element; the others travel with it.
/// A lane whose keys are not all finite comes out in no particular state.
///
/// ```
/// let mut values = [[3.0, 0.5], [-1.0, 0.2], [2.0, 0.3]];
/// perf_math::sort::each_lane(&mut values);
/// assert_eq!(values, [[-1.0, 0.2], [2.0, 0.3], [3.0, 0.5]]);
/// ```
#[inline(always)]
pub fn each_lane<R: Real, const K: usize>(values: &mut [[R; K]]) {
    each_lane_fetching(values, &[]);
}

/// Like [`each_lane`], and meanwhile brings into cache as many numbers as it sorts, from the start of
/// `upcoming` on. That hides the time to read the next rows, even if they lie past the slice's end.
#[inline(always)]
pub fn each_lane_fetching<R: Real, const K: usize>(values: &mut [[R; K]], upcoming: &[f64]) {
    let Some(&like) = values.as_flattened().first() else {
        return;
    };
    if R::LANES == 1 {
        values.sort_unstable_by(|a, b| a[0].lanes()[0].total_cmp(&b[0].lanes()[0]));
    } else {
        like.outlined(
            #[inline(always)]
            || network(values, [like.splat(f64::INFINITY); K], upcoming),
        );
    }
}

/// The length is padded to a power of two with imaginary infinities, which never move.
#[inline(always)]
fn network<R: Real, const K: usize>(values: &mut [[R; K]], padding: [R; K], upcoming: &[f64]) {
    let len = values.len();
    // Each run is merged as soon as it is complete, while it is still in cache.
    for start in (0..len).step_by(RADIX) {
        let mut held = [padding; RADIX];
        for (offset, slot) in held.iter_mut().enumerate() {
            prefetch(upcoming, (start + offset) * R::LANES);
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
fn merge<R: Real, const K: usize>(run: &mut [[R; K]], size: usize, padding: [R; K]) {
    let mut block = match size.ilog2() % 3 {
        1 => pass::<R, K, 2, true>(run, size, padding),
        2 => pass::<R, K, 4, true>(run, size, padding),
        _ => pass::<R, K, RADIX, true>(run, size, padding),
    };
    while block > RADIX {
        block = pass::<R, K, RADIX, false>(run, block, padding);
    }
    // With a constant block, the last pass is straight-line code.
    pass::<R, K, RADIX, false>(run, RADIX, padding);
}

/// Splits each block into `N` parts, none with an element above one of the next, and returns their size.
///
/// A block is bitonic, or with `MIRROR` is two sorted halves, of which the second is read backwards.
#[inline(always)]
fn pass<R: Real, const K: usize, const N: usize, const MIRROR: bool>(
    run: &mut [[R; K]],
    block: usize,
    padding: [R; K],
) -> usize {
    let stride = block / N;
    let mut rest = run;
    while !rest.is_empty() {
        let (values, later) = rest.split_at_mut(block.min(rest.len()));
        rest = later;
        if values.len() == block {
            let mut parts: [&mut [[R; K]]; N] = std::array::from_fn(|_| &mut [][..]);
            let mut unsplit = values;
            for part in &mut parts {
                (*part, unsplit) = unsplit.split_at_mut(stride);
            }
            // The same as below, but the compiler can see that every index is in bounds.
            for offset in 0..stride {
                let mut held = [padding; N];
                for part in 0..N {
                    held[part] = parts[part][place::<N, MIRROR>(part, offset, stride)];
                }
                split::<R, K, N, MIRROR>(&mut held);
                for part in 0..N {
                    parts[part][place::<N, MIRROR>(part, offset, stride)] = held[part];
                }
            }
            continue;
        }
        for offset in 0..stride {
            let mut held = [padding; N];
            for (part, slot) in held.iter_mut().enumerate() {
                if let Some(&value) =
                    values.get(part * stride + place::<N, MIRROR>(part, offset, stride))
                {
                    *slot = value;
                }
            }
            split::<R, K, N, MIRROR>(&mut held);
            for (part, &value) in held.iter().enumerate() {
                if let Some(slot) =
                    values.get_mut(part * stride + place::<N, MIRROR>(part, offset, stride))
                {
                    *slot = value;
                }
            }
        }
    }
    stride
}

#[inline(always)]
fn place<const N: usize, const MIRROR: bool>(part: usize, offset: usize, stride: usize) -> usize {
    if MIRROR && part >= N / 2 {
        stride - 1 - offset
    } else {
        offset
    }
}

/// The levels of one pass, on one element from each part.
#[inline(always)]
fn split<R: Real, const K: usize, const N: usize, const MIRROR: bool>(held: &mut [[R; K]; N]) {
    for low in 0..N / 2 {
        order(held, low, if MIRROR { N - 1 - low } else { low + N / 2 });
    }
    if N >= 4 {
        for pair in 0..N / 2 {
            let low = pair / (N / 4) * (N / 2) + pair % (N / 4);
            order(held, low, low + N / 4);
        }
    }
    if N == 8 {
        for pair in 0..4 {
            order(held, 2 * pair, 2 * pair + 1);
        }
    }
}

/// Batcher's odd-even merge sort, whose 19 comparisons are the fewest possible for eight.
#[inline(always)]
fn sort_eight<R: Real, const K: usize>(held: &mut [[R; K]; RADIX]) {
    macro_rules! compare {
        ($($low:literal $high:literal),*) => { $(order(held, $low, $high);)* };
    }
    compare!(0 1, 2 3, 4 5, 6 7);
    compare!(0 2, 1 3, 4 6, 5 7, 1 2, 5 6);
    compare!(0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
}

#[inline(always)]
fn order<R: Real, const K: usize, const N: usize>(held: &mut [[R; K]; N], low: usize, high: usize) {
    let (first, second) = (held[low], held[high]);
    (held[low][0], held[high][0]) = first[0].ordered(second[0]);
    let swapped = second[0].less(first[0]);
    for part in 1..K {
        held[low][part] = first[part].replace(swapped, second[part]);
        held[high][part] = second[part].replace(swapped, first[part]);
    }
}
