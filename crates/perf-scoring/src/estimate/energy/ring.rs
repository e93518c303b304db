//! Which rows of a cell meet, and the sums over those pairs.
//!
//! The rows stand in a shuffled ring, and each meets the next few. In a small cell all pairs meet.

use perf_math::sum;
use perf_models::seeded;
use rand::seq::SliceRandom;

use crate::Result;
use crate::estimate::leaf::Leaf;

/// The pairs that are worth a thread, and whose rows stay in the cache.
const PAIRS_IN_STRETCH: usize = 4096;

pub(super) struct Ring {
    /// In an order that has nothing to do with their outcomes.
    rows: Vec<u32>,
    /// How many later rows each row meets.
    lags: usize,
    is_whole: bool,
}

/// The terms of a stretch of the ring.
pub(super) trait Terms {
    /// Fills `terms` with the term of each row and the one `lag` places after it.
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()>;
}

/// Sums over pairs of rows i and j, of different clusters where those count.
#[derive(Default)]
pub(super) struct Sums {
    /// Of wᵢ wⱼ, times 1 and times the term.
    pub weight: [f64; 2],
    /// Of (Σ w²)ᵢ (Σ w²)ⱼ, times 1, the term and its square.
    pub of_all_pairs: [f64; 3],
    /// Of (wᵢ wⱼ)², likewise.
    pub of_sampling: [f64; 3],
    /// `weight` for each pair of clusters, in order.
    pub by_clusters: Vec<(u64, [f64; 2])>,
}

impl Ring {
    pub fn new(members: &[u32], lags: usize) -> Self {
        let mut rows = members.to_vec();
        rows.sort_unstable();
        let is_whole = rows.len() <= 2 * lags + 1;
        if !is_whole {
            rows.shuffle(&mut seeded(0));
        }
        Self {
            lags: if is_whole { rows.len() } else { lags },
            rows,
            is_whole,
        }
    }

    /// The share of all pairs that meet.
    pub fn coverage(&self) -> f64 {
        match self.is_whole {
            true => 1.0,
            false => 2.0 * self.lags as f64 / (self.rows.len() - 1) as f64,
        }
    }

    /// `terms` gets the rows of each stretch. No pair comes twice.
    pub fn sum<T: Terms>(
        &self,
        leaves: &[Leaf],
        clustered: bool,
        terms: impl Fn(&[u32]) -> T + Sync,
    ) -> Result<Sums> {
        let stretch = |places: std::ops::Range<usize>| {
            let wrapped = if self.is_whole { &[][..] } else { &self.rows };
            let rows = self.rows[places.start..].iter().chain(wrapped);
            let rows: Vec<u32> = rows.take(places.len() + self.lags).copied().collect();
            rows.iter().for_each(|&row| Leaf::prefetch(leaves, row));
            let unit = |&row: &u32| {
                let leaf = &leaves[row as usize];
                let cluster = leaf.key.cluster.unwrap_or(0);
                (leaf.weight(), leaf.residuals.weight_squares, cluster)
            };
            let (units, terms): (Vec<_>, _) = (rows.iter().map(unit).collect(), terms(&rows));
            let (mut sums, mut values) = (Sums::default(), vec![0.0; places.len()]);
            for lag in 1..rows.len().min(self.lags + 1) {
                values.truncate(rows.len() - lag);
                terms.at_lag(lag, &mut values)?;
                for ((a, b), &term) in units.iter().zip(&units[lag..]).zip(&values) {
                    if clustered && a.2 == b.2 {
                        continue;
                    }
                    let weight = a.0 * b.0;
                    add_powers(&mut sums.weight, weight, term);
                    add_powers(&mut sums.of_all_pairs, a.1 * b.1, term);
                    add_powers(&mut sums.of_sampling, weight * weight, term);
                    if clustered {
                        let pair = u64::from(a.2.min(b.2)) << 32 | u64::from(a.2.max(b.2));
                        sums.by_clusters.push((pair, [weight, weight * term]));
                    }
                }
            }
            sums.by_clusters.sort_unstable_by_key(|&(pair, _)| pair);
            join_equal(&mut sums.by_clusters);
            Ok(sums)
        };
        let length = (PAIRS_IN_STRETCH / self.lags.max(1)).max(64);
        let merge = |earlier: Result<Sums>, later: Result<Sums>| Ok(earlier?.merge(later?));
        sum::chunked(self.rows.len(), length, stretch, merge)
    }
}

impl Sums {
    fn merge(mut self, later: Self) -> Self {
        add(&mut self.weight, later.weight);
        add(&mut self.of_all_pairs, later.of_all_pairs);
        add(&mut self.of_sampling, later.of_sampling);
        self.by_clusters = merge_pairs(self.by_clusters, later.by_clusters);
        self
    }
}

/// The sums of two sorted lists.
pub(super) fn merge_pairs<const N: usize>(
    mut earlier: Vec<(u64, [f64; N])>,
    later: Vec<(u64, [f64; N])>,
) -> Vec<(u64, [f64; N])> {
    earlier.extend(later);
    // The stable sort finds the two runs, and only merges them.
    earlier.sort_by_key(|&(pair, _)| pair);
    join_equal(&mut earlier);
    earlier
}

fn join_equal<const N: usize>(pairs: &mut Vec<(u64, [f64; N])>) {
    pairs.dedup_by(|later, earlier| {
        let same = later.0 == earlier.0;
        if same {
            add(&mut earlier.1, later.1);
        }
        same
    });
}

fn add<const N: usize>(sums: &mut [f64; N], terms: [f64; N]) {
    sums.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += term);
}

#[inline(always)]
fn add_powers<const N: usize>(sums: &mut [f64; N], mut size: f64, term: f64) {
    for sum in sums {
        *sum += size;
        size *= term;
    }
}
