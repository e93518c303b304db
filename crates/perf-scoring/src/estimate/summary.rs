//! A log of binary, categorical or mean forecasts, reduced to sums.

mod pending;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::hash_table::{Entry, HashTable};
use perf_models::Error as Input;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::leaf::{Key, Leaf};
use super::log::Log;
use super::{Assessment, GRAIN, Kind, Row, Settings, grid, ladder, noise};
use crate::decision::Relabel;
use crate::{Error, Result};
use pending::{Batch, Pending};

/// All that an [`Assessment`] needs to know of a log. It observes rows, and merges.
///
/// Memory does not grow with the rows. It holds about 150 bytes for each combination of action
/// and group, and for at most 2¹⁸ further forecast bins; past that, the bins widen. With clusters
/// it holds as much for each cluster in each bin.
///
/// ```
/// use perf_scoring::estimate::{Kind, Row, Settings, Summary, Verdict};
///
/// // Half of both kinds of patient fall ill, so errors of +0.3 and −0.3 cancel within the action.
/// let mut summary = Summary::new(Kind::Binary)?;
/// for (risk, ill) in [(0.2, 0.0), (0.2, 1.0), (0.8, 0.0), (0.8, 1.0)] {
///     summary.observe(Row { count: 500, ..Row::action(0) }, &[risk], ill)?;
/// }
/// let found = summary.assess(&Settings::default())?;
/// assert!(found.ladder[0].divergence.estimate < 0.0);
/// assert!((found.divergence.estimate - (0.09 - 0.25 / 999.0)).abs() < 1e-12);
/// assert_eq!(found.verdict, Verdict::Fail);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    kind: Kind,
    level: u32,
    leaves: Vec<Leaf>,
    pending: Pending,
    /// Σ w over the rows that have no forecast.
    unforecast: f64,
    /// Σ w |r|, if the outcome is real.
    absolute_loss: f64,
    #[serde(skip)]
    index: HashTable<u32>,
    /// With this many leaves it is time to look at the grid again.
    #[serde(skip)]
    capacity: usize,
}

/// The forecast bins kept beyond one for each action and group.
const SPARE_BINS: usize = 1 << 18;

impl Summary {
    /// The most combinations of action and group.
    pub const MAX_STRATA: usize = 2_000_000;

    /// No rows yet.
    pub fn new(kind: Kind) -> Result<Self> {
        if let Kind::Categorical(found) = kind {
            Input::unless_at_least("classes", found, 2)?;
            Input::unless_at_most("classes", found, Kind::MAX_CLASSES)?;
        }
        Ok(Self {
            kind,
            level: 0,
            leaves: Vec::new(),
            pending: Pending::default(),
            unforecast: 0.0,
            absolute_loss: 0.0,
            index: HashTable::new(),
            capacity: 0,
        })
    }

    /// What it is given.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Adds a row, with the forecast for the action taken. See [`Kind`] for what the numbers are.
    #[inline(always)]
    pub fn observe(&mut self, row: Row, forecast: &[f64], outcome: f64) -> Result<()> {
        // Each arm is compiled for its own kind, which takes the loops over classes out of two.
        match (self.kind, forecast) {
            (Kind::Binary, &[f]) => self.observe_as(Kind::Binary, &row, &[f], outcome),
            (Kind::Mean, &[f]) => self.observe_as(Kind::Mean, &row, &[f], outcome),
            (kind, _) => self.observe_as(kind, &row, forecast, outcome),
        }
    }

    #[inline(always)]
    fn observe_as(&mut self, kind: Kind, row: &Row, forecast: &[f64], outcome: f64) -> Result<()> {
        kind.check_outcome(outcome)?;
        let key = self.key_for(kind, row, forecast)?;
        self.add(kind, key, row, forecast, outcome);
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, kind: Kind, key: Key, row: &Row, forecast: &[f64], outcome: f64) {
        self.leaf_at(key).observe(kind, row, forecast, outcome);
        if kind == Kind::Mean {
            self.absolute_loss += row.count as f64 * row.weight * (outcome - forecast[0]).abs();
        }
    }

    /// Adds independent rows of weight 1, one for each of `outcomes`. This is up to
    /// several times quicker than [`observe`](Self::observe), and gives the same but for rounding.
    ///
    /// ```
    /// use perf_scoring::estimate::{Kind, Settings, Summary};
    ///
    /// let mut summary = Summary::new(Kind::Binary)?;
    /// summary.observe_all(&[0, 0], &[0, 0], &[0.25, 0.25], &[1.0, 0.0])?;
    /// assert_eq!(summary.assess(&Settings::default())?.divergence.estimate, 0.75 * -0.25);
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn observe_all(
        &mut self,
        actions: &[u32],
        groups: &[u32],
        forecasts: &[f64],
        outcomes: &[f64],
    ) -> Result<()> {
        let (rows, width) = (outcomes.len(), self.kind.width());
        Input::unless_length("actions", actions.len(), rows)?;
        Input::unless_length("groups", groups.len(), rows)?;
        Input::unless_length("numbers in the forecasts", forecasts.len(), rows * width)?;
        for start in (0..rows).step_by(pending::BATCH) {
            let batch = start..rows.min(start + pending::BATCH);
            let batch = Batch {
                forecasts: &forecasts[batch.start * width..batch.end * width],
                actions: &actions[batch.clone()],
                groups: &groups[batch.clone()],
                outcomes: &outcomes[batch],
            };
            if self.kind == Kind::Binary && self.pending.add(batch, self.level) {
                while self.pending.spare_bins() > SPARE_BINS {
                    self.level += 1;
                    self.pending.coarsen(self.level);
                }
                if self.pending.is_full() || self.pending.strata() > Self::MAX_STRATA {
                    self.tidy()?;
                }
                continue;
            }
            match self.kind {
                Kind::Mean => self.observe_batch(Kind::Mean, batch)?,
                kind => self.observe_batch(kind, batch)?,
            }
        }
        Ok(())
    }

    /// Finds where each row belongs before it visits any leaf, so that the cache misses overlap.
    #[inline(always)]
    fn observe_batch(&mut self, kind: Kind, batch: Batch<'_>) -> Result<()> {
        self.make_room()?;
        let forecasts = batch.forecasts.chunks_exact(kind.width());
        let row = |index: usize| Row {
            group: batch.groups[index],
            ..Row::action(batch.actions[index])
        };
        let mut keys = Vec::with_capacity(batch.outcomes.len());
        for (index, forecast) in forecasts.clone().enumerate() {
            kind.check_outcome(batch.outcomes[index])?;
            kind.check_forecast(forecast)?;
            keys.push(Key::new(
                &row(index),
                grid::edge(kind, forecast, self.level),
            ));
        }
        if self.leaves.len() > GRAIN {
            for key in &keys {
                let candidate = self.index.find(hash(key), |_| true);
                Leaf::prefetch(&self.leaves, candidate.map_or(0, |&leaf| leaf));
            }
        }
        for (index, (key, forecast)) in keys.into_iter().zip(forecasts).enumerate() {
            self.add(kind, key, &row(index), forecast, batch.outcomes[index]);
        }
        Ok(())
    }

    /// Adds a row whose outcome is missing. There is no pass if such rows could overturn it.
    pub fn observe_missing(&mut self, row: Row, forecast: &[f64]) -> Result<()> {
        let (kind, mass) = (self.kind, row.count as f64 * row.weight);
        let key = self.key_for(kind, &row, forecast)?;
        let leaf = self.leaf_at(key);
        leaf.missing += mass;
        if kind.ceiling().is_some() {
            leaf.missing_reach += mass * kind.worst_residual(forecast);
        }
        Ok(())
    }

    /// Adds the total weight of rows that have no forecast. They too can stand in the way of a
    /// pass, or a forecaster could pass by skipping the hard cases.
    pub fn observe_unforecast(&mut self, weight: f64) -> Result<()> {
        super::leaf::check_total_weight(weight)?;
        self.unforecast += weight;
        Ok(())
    }

    /// Adds all the rows of another summary of the same kind, whose ids are mapped by `ids`.
    /// The result is that of one pass over both logs, but for rounding.
    pub fn merge(&mut self, other: Self, ids: &Relabel) -> Result<()> {
        if other.kind != self.kind {
            return Err(Error::Assumption {
                method: "merging",
                needs: "summaries of one kind",
            });
        }
        let leaves = other
            .leaves
            .into_iter()
            .chain(other.pending.into_leaves())
            .map(|leaf| leaf.relabelled(ids));
        let leaves: Vec<Leaf> = leaves.collect::<Result<_>>()?;
        self.unforecast += other.unforecast;
        self.absolute_loss += other.absolute_loss;
        self.level = self.level.max(other.level);
        self.leaves.extend(leaves);
        self.tidy()
    }

    /// Forms the cells, and judges the forecast on them. A log with no rows is inconclusive.
    pub fn assess(mut self, settings: &Settings) -> Result<Assessment> {
        self.settle()?;
        self.sort();
        let Self {
            kind,
            level,
            leaves,
            unforecast,
            absolute_loss,
            ..
        } = self;
        let log = Log::new(kind, &leaves, level, unforecast)?;
        let rule = noise::SquaredError {
            log: &log,
            absolute_loss,
        };
        ladder::assess(&log, &rule, settings)
    }

    #[inline(always)]
    fn key_for(&mut self, kind: Kind, row: &Row, forecast: &[f64]) -> Result<Key> {
        row.check()?;
        kind.check_forecast(forecast)?;
        self.make_room()?;
        Ok(Key::new(row, grid::edge(kind, forecast, self.level)))
    }

    #[inline(always)]
    fn make_room(&mut self) -> Result<()> {
        match self.leaves.len() < self.capacity {
            true => Ok(()),
            false => self.tidy(),
        }
    }

    #[inline(always)]
    fn leaf_at(&mut self, key: Key) -> &mut Leaf {
        let found = self
            .index
            .find(hash(&key), |&leaf| self.leaves[leaf as usize].key == key);
        let position = match found {
            Some(&position) => position as usize,
            None => self.insert(key),
        };
        &mut self.leaves[position]
    }

    #[cold]
    fn insert(&mut self, key: Key) -> usize {
        let position = self.leaves.len();
        self.leaves.push(Leaf::new(key, self.kind.width()));
        let rehash = |&leaf: &u32| hash(&self.leaves[leaf as usize].key);
        self.index
            .insert_unique(hash(&key), position as u32, rehash);
        position
    }

    /// Settles on a level, and indexes the leaves anew, joining those that now share a key.
    #[cold]
    fn tidy(&mut self) -> Result<()> {
        self.settle()?;
        let spare = self.spare_bins();
        let (leaves, capacity) = (&mut self.leaves, |kept: usize| kept + (kept / 2).max(spare));
        // A log that has filled the table once will again, and growing it visits every leaf.
        self.index = match leaves.len() > GRAIN {
            true => HashTable::with_capacity(capacity(leaves.len()) + pending::BATCH),
            false => HashTable::new(),
        };
        let mut kept = 0;
        for position in 0..leaves.len() {
            let key = leaves[position].key;
            let is_same = |&leaf: &u32| leaves[leaf as usize].key == key;
            let rehash = |&leaf: &u32| hash(&leaves[leaf as usize].key);
            match self.index.entry(hash(&key), is_same, rehash) {
                Entry::Occupied(same) => {
                    let (earlier, later) = leaves.split_at_mut(position);
                    earlier[*same.get() as usize].merge(&later[0]);
                }
                Entry::Vacant(place) => {
                    place.insert(kept as u32);
                    if kept < position {
                        leaves.swap(kept, position);
                    }
                    kept += 1;
                }
            }
        }
        leaves.truncate(kept);
        self.capacity = capacity(kept);
        Ok(())
    }

    /// Moves every key to the finest level of the grid that has few enough bins.
    fn settle(&mut self) -> Result<()> {
        let (kind, pending) = (self.kind, std::mem::take(&mut self.pending).into_leaves());
        match self.leaves.is_empty() {
            // The table has kept to the level already.
            true => self.leaves = pending,
            false => {
                self.leaves.extend(pending);
                self.coarsen();
            }
        }
        let mut bins: Vec<(u64, i64)> = self.leaves.iter().map(|leaf| leaf.key.bin()).collect();
        bins.par_sort_unstable();
        bins.dedup();
        let strata = bins.chunk_by(|a, b| a.0 == b.0).count();
        let what = "combinations of action and group";
        Input::unless_at_most(what, strata, Self::MAX_STRATA)?;
        if bins.len() - strata <= self.spare_bins() {
            return Ok(());
        }
        let too_fine = |&level: &u32| {
            let coarse =
                |&(stratum, edge): &(u64, i64)| (stratum, grid::coarsen(kind, edge, level));
            let mut last = None;
            let distinct = bins
                .iter()
                .map(coarse)
                .filter(|&bin| last.replace(bin) != Some(bin));
            distinct.count() - strata > self.spare_bins()
        };
        // The next level nearly always does, and each try is a pass over the bins.
        let levels: Vec<u32> = (self.level + 1..=grid::COARSEST).collect();
        let skipped = match too_fine(&(self.level + 1)) {
            true => levels.partition_point(too_fine),
            false => 0,
        };
        self.level += 1 + skipped as u32;
        self.coarsen();
        Ok(())
    }

    fn coarsen(&mut self) {
        for leaf in &mut self.leaves {
            leaf.key.edge = grid::coarsen(self.kind, leaf.key.edge, self.level);
        }
    }

    /// Sorts the leaves, and joins those that share a key.
    fn sort(&mut self) {
        if !self.leaves.is_sorted_by_key(|leaf| leaf.key) {
            self.leaves.par_sort_by_cached_key(|leaf| leaf.key.rank());
        }
        self.leaves.dedup_by(|later, earlier| {
            let same = later.key == earlier.key;
            if same {
                earlier.merge(later);
            }
            same
        });
    }

    /// Wide forecasts get fewer bins, so that memory stays the same.
    fn spare_bins(&self) -> usize {
        SPARE_BINS / self.kind.width().div_ceil(8)
    }
}

#[inline(always)]
fn hash(key: &Key) -> u64 {
    let (labels, edge) = key.bin();
    let place = edge as u64 ^ u64::from(key.cluster.unwrap_or(0)) << 32;
    FixedState::default().hash_one(u128::from(labels) << 64 | u128::from(place))
}
