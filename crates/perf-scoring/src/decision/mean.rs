//! A weighted mean whose interval survives few events, few clusters and heavy weights.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use serde::{Deserialize, Serialize};

use super::moments::{Level, Moments};
use super::row::{check_value, relabelled};
use super::{ALPHA, Interval, Relabel, Row};
use crate::Result;

/// The mean Σwx / Σw of rows that may be weighted, counted and clustered.
///
/// The usual interval shrinks to a point when no event has been seen. This one asks what the mean
/// would be with one more row or cluster, of a heavy weight, at the far end of the range. For an
/// unweighted binary value it is close to the Clopper–Pearson interval. Where no range is given,
/// the observed one and Student's t stand in, and the interval is approximate.
///
/// ```
/// use perf_scoring::decision::{Row, Mean};
///
/// let mut clicks = Mean::default();
/// clicks.observe(0.0, Some([0.0, 1.0]), Row { count: 1000, ..Row::action(0) })?;
/// let rate = clicks.interval().unwrap();
/// assert_eq!((rate.estimate, rate.lower), (0.0, 0.0));
/// assert!((rate.upper - (1.0 - 0.025_f64.powf(0.001))).abs() < 3e-5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
///
/// # Two forecasters on one log
///
/// The entropy of the outcome cancels from a paired difference of losses, so its mean estimates
/// the difference of the divergences. The range is what the difference could have been.
///
/// ```
/// use perf_scoring::decision::{Row, Mean};
///
/// let difference = |y: f64| (0.5 - y).powi(2) - (0.25 - y).powi(2);
/// let range = Some([difference(1.0), difference(0.0)]);
/// let mut paired = Mean::default();
/// for (y, count) in [(1.0, 250), (0.0, 750)] {
///     paired.observe(difference(y), range, Row { count, ..Row::action(0) })?;
/// }
/// assert_eq!(paired.interval().unwrap().estimate, 0.25 * 0.25);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    rows: u64,
    /// The first value. Totals are taken around it, so that a large offset costs no digits.
    origin: f64,
    range: [f64; 2],
    is_unbounded: bool,
    /// Of the rows that are in no cluster.
    independent: Moments,
    /// The weight and the weighted total of each cluster.
    clusters: HashMap<u32, [f64; 2], FixedState>,
    /// Σw² over the rows that are in clusters.
    clustered_squares: f64,
}

impl Mean {
    /// Adds a row. `range` is the least and the greatest that its value could have been. Its
    /// action and group are not read.
    #[inline]
    pub fn observe(&mut self, value: f64, range: Option<[f64; 2]>, row: Row) -> Result<()> {
        check_value(value, range)?;
        row.check()?;
        self.add(value, range, row);
        Ok(())
    }

    #[inline]
    pub(super) fn add(&mut self, value: f64, range: Option<[f64; 2]>, row: Row) {
        self.include(value, range.unwrap_or([value; 2]), range.is_none());
        self.rows = self.rows.saturating_add(row.count);
        let (weight, count) = (row.weight, row.count as f64);
        let total = weight * (value - self.origin);
        match row.cluster {
            None => self.independent.add(weight, total, count),
            Some(cluster) => {
                self.add_to_cluster(cluster, count * weight, count * total);
                self.clustered_squares += count * weight * weight;
            }
        }
    }

    #[inline]
    fn include(&mut self, origin: f64, range: [f64; 2], is_unbounded: bool) {
        if self.rows == 0 {
            (self.origin, self.range) = (origin, range);
        }
        self.range = [self.range[0].min(range[0]), self.range[1].max(range[1])];
        self.is_unbounded |= is_unbounded;
    }

    fn add_to_cluster(&mut self, cluster: u32, weight: f64, total: f64) {
        let sums = self.clusters.entry(cluster).or_default();
        *sums = [sums[0] + weight, sums[1] + total];
    }

    /// Adds another summary's rows. After an error, this one holds only some of them.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        if other.rows == 0 {
            return Ok(());
        }
        self.include(other.origin, other.range, other.is_unbounded);
        self.rows = self.rows.saturating_add(other.rows);
        let shift = other.origin - self.origin;
        self.independent.merge(&other.independent.shifted(shift));
        self.clustered_squares += other.clustered_squares;
        for (&cluster, &[weight, total]) in &other.clusters {
            let cluster = relabelled("cluster", ids.clusters, cluster)?;
            self.add_to_cluster(cluster, weight, total + shift * weight);
        }
        Ok(())
    }

    /// The number of rows, summing counts.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The mean and its 95% interval, unless there are no rows.
    pub fn interval(&self) -> Option<Interval> {
        Some(self.centred()?.interval(ALPHA))
    }

    pub(super) fn centred(&self) -> Option<Centred> {
        if self.rows == 0 {
            return None;
        }
        let mut moments = self.independent;
        for (_, [weight, total]) in self.sorted_clusters() {
            moments.add(weight, total, 1.0);
        }
        let offset = moments.first[1] / moments.weight();
        let squares = self.independent.second[0] + self.clustered_squares;
        Some(Centred {
            mean: (self.origin + offset).max(self.range[0]).min(self.range[1]),
            moments: moments.shifted(-offset),
            range: self.range,
            is_bounded: !self.is_unbounded,
            effective_rows: moments.weight().powi(2) / squares,
        })
    }

    /// In a fixed order, so that rounding does not depend on how the table grew.
    fn sorted_clusters(&self) -> Vec<(u32, [f64; 2])> {
        let mut clusters: Vec<_> = self
            .clusters
            .iter()
            .map(|(&id, &sums)| (id, sums))
            .collect();
        clusters.sort_unstable_by_key(|cluster| cluster.0);
        clusters
    }

    /// Over the clusters of both: the sum of products of weights, and of totals around `means`.
    pub(super) fn cluster_products(&self, other: &Self, means: [f64; 2]) -> [f64; 2] {
        let (offset, other_offset) = (means[0] - self.origin, means[1] - other.origin);
        let mut products = [0.0; 2];
        for (cluster, [weight, total]) in self.sorted_clusters() {
            if let Some([other_weight, other_total]) = other.clusters.get(&cluster) {
                products[0] += weight * other_weight;
                products[1] +=
                    (total - offset * weight) * (other_total - other_offset * other_weight);
            }
        }
        products
    }
}

/// A finished mean, with the moments of its units around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Centred {
    pub mean: f64,
    pub moments: Moments,
    pub range: [f64; 2],
    pub is_bounded: bool,
    pub effective_rows: f64,
}

impl Centred {
    pub fn interval(&self, alpha: f64) -> Interval {
        (self.interval_with(self.surprise(), self.level(alpha))).within(self.known_range())
    }

    pub fn interval_with(&self, surprise: [f64; 2], level: Level) -> Interval {
        Interval::around(self.mean, self.moments.margins(surprise, level))
    }

    /// How far a heavy unit at each end of the range would pull the weighted total.
    pub fn surprise(&self) -> [f64; 2] {
        let weight = self.moments.heavy_weight();
        [self.mean - self.range[0], self.range[1] - self.mean].map(|gap| weight * gap)
    }

    pub fn level(&self, alpha: f64) -> Level {
        Level::new(alpha, self.is_bounded, self.moments.effective_units())
    }

    pub fn known_range(&self) -> Option<[f64; 2]> {
        self.is_bounded.then_some(self.range)
    }

    pub fn standard_error(&self) -> f64 {
        self.moments.second[2].max(0.0).sqrt() / self.moments.weight()
    }
}
