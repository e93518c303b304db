//! Looking up and counting small integers, such as the ids of labels.
//!
//! Most columns have a handful of labels. Comparing with each in turn then runs on vectors, and is
//! quicker than indexing.

use perf_math::{Kernel, Real, dispatch};

const HANDFUL: usize = 8;

/// Appends the entry of `table` for each code, or `absent` where there is none.
pub(crate) fn look_up<Code: Copy + Into<i64>, T: Copy>(
    table: &[T],
    absent: T,
    codes: &[Code],
    found: &mut Vec<T>,
) {
    if table.len() > HANDFUL {
        let entry = |code: i64| {
            *table
                .get(usize::try_from(code).unwrap_or(usize::MAX))
                .unwrap_or(&absent)
        };
        return found.extend(codes.iter().map(|&code| entry(code.into())));
    }
    let start = found.len();
    found.resize(start + codes.len(), absent);
    dispatch(LookUp(table, codes, &mut found[start..]));
}

/// Adds 1 to `counts` for each of `ids`, which are all positions in it.
pub(crate) fn count(counts: &mut [u64], ids: &[u32]) {
    match counts.len() {
        ..=HANDFUL => dispatch(Count(counts, ids)),
        _ => ids.iter().for_each(|&id| counts[id as usize] += 1),
    }
}

/// So many values stay in the first cache while they are compared again and again.
const RUN: usize = 1024;

struct LookUp<'a, Code, T>(&'a [T], &'a [Code], &'a mut [T]);

impl<Code: Copy + Into<i64>, T: Copy> Kernel for LookUp<'_, Code, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, _: R) {
        let Self(table, codes, found) = self;
        for (codes, found) in codes.chunks(RUN).zip(found.chunks_mut(RUN)) {
            for (index, &entry) in table.iter().enumerate() {
                for (&code, found) in codes.iter().zip(found.iter_mut()) {
                    *found =
                        std::hint::select_unpredictable(code.into() == index as i64, entry, *found);
                }
            }
        }
    }
}

struct Count<'a>(&'a mut [u64], &'a [u32]);

impl Kernel for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, _: R) {
        let Self(counts, ids) = self;
        for ids in ids.chunks(RUN) {
            for (wanted, count) in (0..).zip(counts.iter_mut()) {
                let mut matches = 0;
                for &id in ids {
                    matches += u32::from(id == wanted);
                }
                *count += u64::from(matches);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_of_any_size_give_what_indexing_does() {
        for size in 1..2 * HANDFUL {
            let table: Vec<usize> = (100..100 + size).collect();
            let codes: Vec<i64> = (0..2500)
                .map(|row| row * 7 % 23 - 2)
                .chain([1 << 32])
                .collect();
            let mut found = Vec::new();
            look_up(&table, 0, &codes, &mut found);
            let entry = |&code: &i64| {
                if (0..size as i64).contains(&code) {
                    100 + code as usize
                } else {
                    0
                }
            };
            assert!(found.into_iter().eq(codes.iter().map(entry)));

            let mut counts = vec![1; size];
            count(
                &mut counts,
                &Vec::from_iter((0..size as u32).cycle().take(700 * size)),
            );
            assert_eq!(counts, vec![701; size]);
        }
    }
}
