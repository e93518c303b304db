//! A bitonic sorting network, which sorts every lane at once because it never branches on the data.

use crate::simd::Real;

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
    let Some(&like) = values.as_flattened().first() else {
        return;
    };
    if R::LANES == 1 {
        values.sort_unstable_by(|a, b| a[0].lanes()[0].total_cmp(&b[0].lanes()[0]));
    } else {
        like.outlined(
            #[inline(always)]
            || network(values, [like.splat(f64::INFINITY); K]),
        );
    }
}

/// The length is padded to a power of two with imaginary infinities, which never move.
#[inline(always)]
fn network<R: Real, const K: usize>(values: &mut [[R; K]], padding: [R; K]) {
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
fn merge<R: Real, const K: usize>(run: &mut [[R; K]], size: usize, padding: [R; K]) {
    let mut block = match size.ilog2() % 3 {
        1 => pass::<R, K, 2, true>(run, size, padding),
        2 => pass::<R, K, 4, true>(run, size, padding),
        _ => pass::<R, K, RADIX, true>(run, size, padding),
    };
    while block > 1 {
        block = pass::<R, K, RADIX, false>(run, block, padding);
    }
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
    (held[low][0], held[high][0]) = (first[0].min(second[0]), first[0].max(second[0]));
    let swapped = second[0].less(first[0]);
    for part in 1..K {
        held[low][part] = first[part].replace(swapped, second[part]);
        held[high][part] = second[part].replace(swapped, first[part]);
    }
}
