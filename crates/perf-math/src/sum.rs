//! Sums and folds whose value does not depend on the number of threads.

use std::ops::Range;

/// The sum of `values`, added pairwise so that the error grows only as the logarithm of their number.
///
/// ```
/// let tenths = vec![0.1; 1_000_000];
/// assert!((perf_math::sum::pairwise(&tenths) - 1e5).abs() < 1e-9);
/// ```
pub fn pairwise(values: &[f64]) -> f64 {
    const WAYS: usize = 16;
    if values.len() > 32 * WAYS {
        let (left, right) = values.split_at((values.len() / 2).next_multiple_of(WAYS));
        return pairwise(left) + pairwise(right);
    }
    let (chunks, rest) = values.as_chunks::<WAYS>();
    let mut partial = [0.0; WAYS];
    for chunk in chunks {
        for (sum, value) in partial.iter_mut().zip(chunk) {
            *sum += value;
        }
    }
    partial
        .iter()
        .chain(rest)
        .fold(0.0, |sum, value| sum + value)
}

/// Cuts `0..len` into chunks of `chunk` items, maps each, and merges neighbours in a fixed tree.
///
/// The chunks run on rayon's threads, but one chunk alone runs on the caller's and starts no pool.
/// `merge` always gets the earlier part first. With `len` 0, `map` gets the empty range.
///
/// ```
/// let sum = perf_math::sum::chunked(1000, 64, |rows| rows.sum::<usize>(), |a, b| a + b);
/// assert_eq!(sum, 499_500);
/// ```
pub fn chunked<T: Send>(
    len: usize,
    chunk: usize,
    map: impl Fn(Range<usize>) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> T {
    tree(0..len, chunk.max(1), &map, &merge)
}

fn tree<T: Send>(
    items: Range<usize>,
    chunk: usize,
    map: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if items.len() <= chunk {
        return map(items);
    }
    let middle = items.start + items.len().div_ceil(chunk) / 2 * chunk;
    let (left, right) = rayon::join(
        || tree(items.start..middle, chunk, map, merge),
        || tree(middle..items.end, chunk, map, merge),
    );
    merge(left, right)
}
