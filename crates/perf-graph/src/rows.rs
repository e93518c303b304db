//! Adjacency lists in two flat arrays.

/// One list of `T` for each of the numbers `0..len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rows<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Rows<T> {
    /// Groups `(row, item)` pairs by row, with a counting sort. There must be under 2³² pairs.
    pub fn group(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; len + 2];
        pairs.clone().for_each(|(row, _)| starts[row + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let first = pairs.clone().next();
        let mut items = first.map_or_else(Vec::new, |(_, any)| vec![any; starts[len + 1] as usize]);
        // Filling a row moves its cursor to where the next row starts.
        pairs.for_each(|(row, item)| {
            items[starts[row + 1] as usize] = item;
            starts[row + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Sorts each row and drops its repeats.
    pub fn into_sets(mut self) -> Self
    where
        T: Ord,
    {
        let (mut from, mut kept) = (0, 0);
        for end in &mut self.starts[1..] {
            let (to, row_start) = (*end as usize, kept);
            self.items[from..to].sort_unstable();
            for at in from..to {
                if kept == row_start || self.items[kept - 1] != self.items[at] {
                    self.items[kept] = self.items[at];
                    kept += 1;
                }
            }
            (from, *end) = (to, kept as u32);
        }
        self.items.truncate(kept);
        self
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.items[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }
}
