//! A row's place in a log, and the smallest group of rows that a summary keeps apart.

use perf_math::simd::prefetch;
use perf_models::Error as Input;
use serde::{Deserialize, Serialize};

use super::Kind;
use super::residuals::Residuals;
use super::vector::Vector;
use crate::Result;
use crate::decision::{Relabel, relabelled};

/// Scattered leaves are fetched so many before they are used.
const AHEAD: usize = 16;

/// Where a row belongs and how much it counts. The ids are the caller's own numbering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// The action taken.
    pub action: u32,
    /// The group, such as a country.
    pub group: u32,
    /// Rows of one cluster may depend on each other. Give one to every row, or to none.
    pub cluster: Option<u32>,
    /// The sampling weight, from 1e-30 to 1e30.
    pub weight: f64,
    /// How many identical rows this stands for. Unlike a weight, a count adds evidence.
    pub count: u64,
}

impl Row {
    /// One independent row of weight 1 in group 0. Change the rest with `Row { group, ..row }`.
    pub fn action(action: u32) -> Self {
        Self {
            action,
            group: 0,
            cluster: None,
            weight: 1.0,
            count: 1,
        }
    }

    #[inline(always)]
    pub(crate) fn check(&self) -> Result<(), Input> {
        let valid = (1e-30..=1e30).contains(&self.weight);
        Input::unless(valid, "the weight", self.weight, "from 1e-30 to 1e30")?;
        Input::unless(self.count > 0, "the count", 0.0, "at least 1")
    }
}

/// High powers of weighted sums of such numbers must stay finite.
#[inline(always)]
pub(super) fn check_size(name: &'static str, value: f64) -> Result<(), Input> {
    Input::unless(value.abs() <= 1e30, name, value, "from -1e30 to 1e30")
}

pub(super) fn check_total_weight(weight: f64) -> Result<(), Input> {
    Input::unless(
        weight >= 0.0 && weight.is_finite(),
        "the weight",
        weight,
        "finite and at least 0",
    )
}

/// Maps the ids of a row or a leaf.
pub(super) fn relabel(
    ids: &Relabel,
    action: &mut u32,
    group: &mut u32,
    cluster: &mut Option<u32>,
) -> Result<()> {
    *action = relabelled("action", ids.actions, *action)?;
    *group = relabelled("group", ids.groups, *group)?;
    if let Some(cluster) = cluster {
        *cluster = relabelled("cluster", ids.clusters, *cluster)?;
    }
    Ok(())
}

/// What the rows of a leaf share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Key {
    pub action: u32,
    pub group: u32,
    /// The forecast's place on the [grid](super::grid).
    pub edge: i64,
    pub cluster: Option<u32>,
}

impl Key {
    #[inline(always)]
    pub fn new(row: &Row, edge: i64) -> Self {
        Self {
            action: row.action,
            group: row.group,
            edge,
            cluster: row.cluster,
        }
    }

    /// The action and group as one number, and the place on the grid.
    #[inline(always)]
    pub fn bin(&self) -> (u64, i64) {
        let stratum = u64::from(self.action) << 32 | u64::from(self.group);
        (stratum, self.edge)
    }

    /// Sorts as the key does, in fewer comparisons.
    pub fn rank(&self) -> ((u64, i64), u64) {
        let cluster = self.cluster.map_or(0, |cluster| u64::from(cluster) + 1);
        (self.bin(), cluster)
    }
}

/// Sums over rows, each taken as a unit of its own. Cells are unions of leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leaf {
    pub key: Key,
    pub rows: f64,
    pub residuals: Residuals,
    /// Σ w f.
    pub forecast: Vector,
    /// Σ w² r, which centres the squares where weights depend on the outcome.
    pub twice_weighted: Vector,
    /// Σ w ‖r‖².
    pub loss: f64,
    /// Σ w² E‖r‖², were the forecasts right. For a law of real numbers, only a multiple of that.
    pub implied_variance: f64,
    /// Σ w over the rows whose outcome is missing.
    pub missing: f64,
    /// Σ w max ‖r‖ over those rows, or 0 where ‖r‖ has no bound.
    pub missing_reach: f64,
}

impl Leaf {
    pub fn new(key: Key, width: usize) -> Self {
        Self {
            key,
            rows: 0.0,
            residuals: Residuals::new(width),
            forecast: Vector::zeros(width),
            twice_weighted: Vector::zeros(width),
            loss: 0.0,
            implied_variance: 0.0,
            missing: 0.0,
            missing_reach: 0.0,
        }
    }

    /// The union of the leaves at `members`, of which there is at least one.
    #[inline(always)]
    pub fn union(leaves: &[Self], members: &[u32]) -> Self {
        let mut union = leaves[members[0] as usize].clone();
        for (index, &member) in members.iter().enumerate().skip(1) {
            if let Some(&later) = members.get(index + AHEAD) {
                Self::prefetch(leaves, later);
            }
            union.merge(&leaves[member as usize]);
        }
        union
    }

    /// Hints that a leaf will soon be read, from its start to its end.
    #[inline(always)]
    pub fn prefetch(leaves: &[Self], position: u32) {
        prefetch(leaves, position as usize);
        prefetch(leaves, position as usize + 1);
    }

    #[inline(always)]
    pub fn observe(&mut self, kind: Kind, row: &Row, forecast: &[f64], outcome: f64) {
        let (count, weight) = (row.count as f64, row.weight);
        let residual = forecast.iter().enumerate().map(|(class, f)| match kind {
            Kind::Categorical(_) => f64::from(class == outcome as usize) - f,
            Kind::Binary | Kind::Mean => outcome - f,
        });
        let twice_weighted = residual.clone().map(|r| count * weight * weight * r);
        self.twice_weighted.add_each(twice_weighted);
        self.loss += count * weight * self.residuals.observe(count, weight, residual);
        self.rows += count;
        self.implied_variance += count * weight * weight * kind.implied_variance(forecast);
        self.forecast
            .add_each(forecast.iter().map(|f| count * weight * f));
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.residuals.merge(&other.residuals);
        self.loss += other.loss;
        self.implied_variance += other.implied_variance;
        self.missing += other.missing;
        self.missing_reach += other.missing_reach;
        self.forecast.add(&other.forecast);
        self.twice_weighted.add(&other.twice_weighted);
    }

    pub fn relabelled(mut self, ids: &Relabel) -> Result<Self> {
        let key = &mut self.key;
        relabel(ids, &mut key.action, &mut key.group, &mut key.cluster)?;
        Ok(self)
    }

    pub fn weight(&self) -> f64 {
        self.residuals.weight
    }

    pub fn mean_forecast(&self) -> Vector {
        self.forecast.map(|sum| sum / self.weight())
    }

    pub fn mean_outcome(&self) -> Vector {
        let mean = |forecast, residual| (forecast + residual) / self.weight();
        self.forecast.zip_with(&self.residuals.sum, mean)
    }
}
