//! The leaves of a log, with what is true of it as a whole.

use foldhash::HashMap;

use super::bins::{Bin, Joining};
use super::leaf::{Key, Leaf, Row};
use super::{Kind, grid};
use crate::{Error, Result};

/// Bins of real forecasts are this share of the forecasts' standard deviation wide.
const BIN_WIDTH: f64 = 0.125;

/// Keeps round forecasts off the edges of those bins, where a change of units would move them.
const BIN_OFFSET: f64 = 0.381_966;

pub(super) struct Log<'a> {
    pub kind: Kind,
    pub leaves: &'a [Leaf],
    /// The union of all leaves.
    pub total: Leaf,
    /// The effective number of clusters, if there are any.
    pub clusters: Option<f64>,
    level: u32,
    unforecast: f64,
    forecast_deviation: f64,
}

/// The leaves in an order in which each cell is a run.
pub(super) struct Partition {
    order: Vec<u32>,
    /// Each cell's number of leaves.
    lengths: Vec<usize>,
    /// Each cell's Σ w ‖f − f̄‖².
    pub spreads: Vec<f64>,
}

impl Partition {
    pub fn cells(&self) -> Vec<&[u32]> {
        let mut rest = self.order.as_slice();
        self.lengths
            .iter()
            .filter_map(|&len| rest.split_off(..len))
            .collect()
    }
}

impl<'a> Log<'a> {
    pub fn new(kind: Kind, leaves: &'a [Leaf], level: u32, unforecast: f64) -> Result<Self> {
        let mut total = Leaf::new(Key::new(&Row::action(0), 0), kind.width());
        let mut sizes: HashMap<u32, f64> = HashMap::default();
        let mut unclustered = false;
        for leaf in leaves {
            total.merge(leaf);
            match leaf.key.cluster {
                _ if leaf.rows == 0.0 => {}
                Some(cluster) => *sizes.entry(cluster).or_default() += leaf.weight(),
                None => unclustered = true,
            }
        }
        if unclustered && !sizes.is_empty() {
            return Err(Error::Assumption {
                method: "an assessment",
                needs: "a cluster for every row, or for none",
            });
        }
        // Sorted, since the order of a hash map would leave the last digits to chance.
        let mut sizes: Vec<f64> = sizes.into_values().collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let clusters = (!sizes.is_empty())
            .then(|| total.weight().powi(2) / sizes.iter().map(|w| w * w).sum::<f64>());
        let mut log = Self {
            kind,
            leaves,
            total,
            clusters,
            level,
            unforecast,
            forecast_deviation: 0.0,
        };
        if kind == Kind::Mean {
            let mean = log.total.mean_forecast()[0];
            let deviation = log
                .average(|leaf| (leaf.mean_forecast()[0] - mean).powi(2))
                .sqrt();
            // Below this, the leaves differ only by the rounding of their sums.
            log.forecast_deviation = if deviation > 1e-13 * mean.abs() {
                deviation
            } else {
                0.0
            };
        }
        Ok(log)
    }

    pub fn effective_rows(&self) -> f64 {
        if self.total.rows > 0.0 {
            self.total.weight().powi(2) / self.total.residuals.weight_squares
        } else {
            0.0
        }
    }

    pub fn is_weighted(&self) -> bool {
        self.effective_rows() < self.total.rows * (1.0 - 1e-9)
    }

    pub fn cluster_size(&self) -> f64 {
        self.clusters
            .map_or(1.0, |clusters| self.effective_rows() / clusters)
    }

    /// The effective units from which the noise is estimated, unless probabilities give it.
    pub fn noise_units(&self) -> Option<f64> {
        self.clusters
            .or((self.kind == Kind::Mean).then(|| self.effective_rows()))
    }

    /// The variance of a real outcome: within the leaves, whose forecasts are all but equal, and between.
    pub fn outcome_variance(&self) -> f64 {
        let mean = self.total.mean_outcome()[0];
        let variance = self.average(|leaf| {
            let within = (leaf.loss - leaf.residuals.norm() / leaf.weight()) / leaf.weight();
            within.max(0.0) + (leaf.mean_outcome()[0] - mean).powi(2)
        });
        let rounding = 1e-26 * mean * mean + 1e-13 * self.total.loss / self.total.weight();
        if variance > rounding { variance } else { 0.0 }
    }

    /// An upper bound on the divergence of all rows, from one on that of the complete rows.
    ///
    /// By Minkowski's inequality the roots add. Each leaf's missing rows are taken to err together,
    /// as far as they can.
    pub fn worst_case(&self, upper: f64) -> f64 {
        let incomplete = self.total.missing + self.unforecast;
        if incomplete == 0.0 {
            return upper;
        }
        let Some(ceiling) = self.kind.ceiling() else {
            return f64::INFINITY;
        };
        let reach = |leaf: &Leaf| leaf.missing_reach.powi(2) / (leaf.weight() + leaf.missing);
        let unclustered = |a: &Leaf, b: &Leaf| {
            Key {
                cluster: b.key.cluster,
                ..a.key
            } == b.key
        };
        let bins = self.leaves.chunk_by(unclustered).map(|clusters| {
            let mut bin = clusters[0].clone();
            clusters[1..].iter().for_each(|cluster| bin.merge(cluster));
            reach(&bin)
        });
        let complete = self.total.weight();
        let with_outcomes = ((complete * upper).sqrt() + bins.sum::<f64>().sqrt()).powi(2);
        ((with_outcomes + self.unforecast * ceiling) / (complete + incomplete))
            .clamp(upper.min(ceiling), ceiling)
    }

    /// Cells by `stratum` and forecast bin, with at most `cap` bins to a stratum.
    pub fn partition(&self, stratum: impl Fn(&Key) -> (u32, u32), cap: Option<usize>) -> Partition {
        let mean = self.total.mean_forecast()[0];
        let bin = |leaf: &Leaf| match self.kind {
            _ if cap == Some(1) => 0,
            Kind::Mean if self.forecast_deviation == 0.0 => 0,
            Kind::Mean => {
                let steps = (leaf.forecast[0] / leaf.weight() - mean)
                    / (BIN_WIDTH * self.forecast_deviation);
                (steps + BIN_OFFSET).floor() as i64
            }
            Kind::Binary | Kind::Categorical(_) => leaf.key.edge,
        };
        let used = (0..).zip(self.leaves).filter(|(_, leaf)| leaf.rows > 0.0);
        let mut places: Vec<_> = used
            .map(|(index, leaf)| (stratum(&leaf.key), bin(leaf), index))
            .collect();
        places.sort_unstable();
        let order: Vec<u32> = places.iter().map(|&(.., index)| index).collect();

        let joining = Joining {
            kind: self.kind,
            allowance: self.allowance(),
            cap,
        };
        let (mut lengths, mut spreads) = (Vec::new(), Vec::new());
        let (mut rest, mut bins) = (order.as_slice(), Vec::new());
        for places in places.chunk_by(|a, b| a.0 == b.0) {
            let runs = places
                .chunk_by(|a, b| a.1 == b.1)
                .filter_map(|run| rest.split_off(..run.len()));
            bins.extend(runs.map(|members| Bin::new(self.kind, self.leaves, members)));
            joining.join(&mut bins);
            for bin in bins.drain(..) {
                lengths.push(bin.len);
                // A user who caps the bins has chosen the cells, and answers for them.
                spreads.push(if cap.is_some() { 0.0 } else { bin.spread });
            }
        }
        let mut partition = Partition {
            order,
            lengths,
            spreads,
        };
        if self.level > 0 && cap.is_none() {
            let within =
                |members: &&[u32]| members.iter().map(|&leaf| self.leaf_spread(leaf)).sum();
            let within: Vec<f64> = partition.cells().iter().map(within).collect();
            partition
                .spreads
                .iter_mut()
                .zip(within)
                .for_each(|(spread, within)| *spread += within);
        }
        partition
    }

    /// The spread of the forecasts within a leaf, once the grid has had to widen.
    fn leaf_spread(&self, leaf: u32) -> f64 {
        let leaf = &self.leaves[leaf as usize];
        let variance = match self.kind {
            Kind::Mean => 0.25 * grid::width(self.level).powi(2),
            kind => {
                kind.implied_variance(&leaf.mean_forecast())
                    - leaf.implied_variance / leaf.residuals.weight_squares
            }
        };
        if leaf.rows > 1.0 {
            leaf.weight() * variance.max(0.0)
        } else {
            0.0
        }
    }

    /// The square of half the tolerance that the forecasts themselves suggest.
    fn allowance(&self) -> f64 {
        let tolerance = match self.kind {
            Kind::Mean => 0.1 * self.forecast_deviation,
            kind => kind.tolerance(&self.total.mean_forecast()),
        };
        (0.5 * tolerance).powi(2)
    }

    fn average(&self, value: impl Fn(&Leaf) -> f64) -> f64 {
        let used = self.leaves.iter().filter(|leaf| leaf.rows > 0.0);
        used.map(|leaf| leaf.weight() / self.total.weight() * value(leaf))
            .sum()
    }
}
