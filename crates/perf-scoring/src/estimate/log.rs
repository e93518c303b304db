//! The leaves of a log, with what is true of it as a whole.

use foldhash::HashMap;
use rayon::prelude::*;

use super::leaf::{Key, Leaf, Row};
use super::{GRAIN, Kind};
use crate::{Error, Result};

pub(super) struct Log<'a> {
    pub kind: Kind,
    pub leaves: &'a [Leaf],
    /// The union of all leaves.
    pub total: Leaf,
    /// The effective number of clusters, if there are any.
    pub clusters: Option<f64>,
    /// The level of the grid that the leaves are on.
    pub level: u32,
    /// The standard deviation of real forecasts.
    pub forecast_deviation: f64,
    /// Whether rows are in more than one group.
    pub is_grouped: bool,
    /// One event that was given probability 0 disproves a forecast, though no pair of rows shows it.
    pub refutes_a_certainty: bool,
    unforecast: f64,
}

impl<'a> Log<'a> {
    pub fn new(kind: Kind, leaves: &'a [Leaf], level: u32, unforecast: f64) -> Result<Self> {
        let mut total = Leaf::new(Key::new(&Row::action(0), 0), kind.width());
        let mut sizes: HashMap<u32, f64> = HashMap::default();
        let (mut unclustered, mut certain_miss, mut groups) = (false, false, None);
        for leaf in leaves {
            total.merge(leaf);
            if leaf.rows == 0.0 {
                continue;
            }
            certain_miss |= leaf.implied_variance == 0.0 && leaf.loss > 0.0;
            let (first, is_grouped) = groups.get_or_insert((leaf.key.group, false));
            *is_grouped |= leaf.key.group != *first;
            match leaf.key.cluster {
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
            is_grouped: groups.is_some_and(|(_, is_grouped)| is_grouped),
            refutes_a_certainty: certain_miss && kind != Kind::Mean,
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

    /// The leaves that have a row with an outcome, each with its position.
    pub fn used(&self) -> impl Iterator<Item = (u32, &'a Leaf)> + use<'a> {
        (0..).zip(self.leaves).filter(|(_, leaf)| leaf.rows > 0.0)
    }

    /// How many of `parts` that share the leaves are worth a thread.
    pub fn grain(&self, parts: usize) -> usize {
        (GRAIN * parts).div_ceil(self.leaves.len().max(1)).max(1)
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

    /// The distance between the first and the last decile of real forecasts.
    pub fn forecast_range(&self) -> f64 {
        let point = |(_, leaf): (u32, &Leaf)| (leaf.mean_forecast()[0], leaf.weight());
        let mut points: Vec<(f64, f64)> = self.used().map(point).collect();
        points.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let decile = |points: &mut dyn Iterator<Item = &(f64, f64)>| {
            let mut left = 0.1 * self.total.weight();
            let mut inner = points.skip_while(|(_, weight)| {
                left -= weight;
                left >= 0.0
            });
            inner.next().map_or(0.0, |&(forecast, _)| forecast)
        };
        decile(&mut points.iter().rev()) - decile(&mut points.iter())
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

    pub fn average(&self, value: impl Fn(&Leaf) -> f64) -> f64 {
        self.used()
            .map(|(_, leaf)| leaf.weight() / self.total.weight() * value(leaf))
            .sum()
    }
}
