//! The Cochran–Mantel–Haenszel test of outcome against model version.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::FixedState;
use ndarray::{Array1, Array2};
use perf_math::special::gamma_tails;
use serde::{Deserialize, Serialize};

use super::moments::Spread;
use super::row::{check_value, relabelled};
use super::{Relabel, Row};
use crate::{Error, Result};

/// The least variance of a count for the χ² law to describe it.
const LEAST_VARIANCE: f64 = 2.0;

/// The same for a real outcome, in rows: two versions of 10 rows each have 5.
const LEAST_ROWS: f64 = 5.0;

/// Tests forecast invariance on a log whose model versions were assigned at random.
///
/// If a forecast reaches the outcome only through the action, then the version tells nothing
/// about the outcome within a stratum of one action and one group. The groups must be the
/// covariates that the forecast conditions on, and never bins of the forecast, which depend on
/// the version.
///
/// ```text
/// T = Σ_strata (each version's total of y − its rows × the stratum's mean of y)
/// Q = Tᵀ Cov(T)⁻ T, with the covariance under shuffling versions within strata
/// ```
///
/// Q is χ² with the rank of the covariance as its degrees of freedom. y is an indicator for each
/// class, or the real outcome itself, of which the test then sees only shifts in the mean.
/// Contrasts with too little data for the χ² law are left out. Opposite effects in different
/// strata can cancel.
///
/// ```
/// use perf_scoring::decision::{Row, Invariance, Observed};
///
/// let mut invariance = Invariance::default();
/// for (version, class, count) in [(0, 1, 30), (0, 0, 20), (1, 1, 20), (1, 0, 30)] {
///     invariance.observe(Row { count, ..Row::action(0) }, version, Observed::Class(class))?;
/// }
/// // In one stratum, Q is Pearson's statistic times (n − 1) / n.
/// assert!((invariance.test().unwrap().statistic - 4.0 * 0.99).abs() < 1e-12);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Invariance {
    cells: HashMap<Key, Spread, FixedState>,
    design: Seen,
}

/// Action, group, version and class. A real outcome has the one class 0.
type Key = [u32; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Seen {
    /// Whether outcomes are real, and the weight, of the first row.
    first: Option<(bool, f64)>,
    is_dependent: bool,
}

/// An outcome, as the test reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observed {
    /// The id of a class. A binary outcome has two.
    Class(u32),
    /// A real number.
    Real(f64),
}

/// The evidence that outcomes depend on the version.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Association {
    /// Q.
    pub statistic: f64,
    /// The contrasts of version and class that had enough data.
    pub degrees_of_freedom: usize,
    /// The chance of so large a Q under invariance.
    pub p_value: f64,
}

/// Why invariance cannot be tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Untestable {
    /// There are not two versions.
    OneVersion,
    /// Too few rows or events share a stratum with another version.
    TooLittleData,
    /// Rows have clusters or unequal weights, so shuffling versions does not describe chance.
    WeightsOrClusters,
    /// Versions times classes exceed [`Invariance::MAX_CONTRASTS`].
    TooManyContrasts,
}

impl Invariance {
    /// The most versions times classes that are tested.
    pub const MAX_CONTRASTS: usize = 1_000;

    /// Adds a row to the stratum of its action and group. Outcomes must be all classes or all real.
    #[inline]
    pub fn observe(&mut self, row: Row, version: u32, outcome: Observed) -> Result<()> {
        let (class, value, is_real) = match outcome {
            Observed::Class(class) => (class, 1.0, false),
            Observed::Real(value) => (0, value, true),
        };
        check_value(value, None)?;
        row.check()?;
        self.design.merge(Seen {
            first: Some((is_real, row.weight)),
            is_dependent: row.cluster.is_some(),
        })?;
        let cell = self.cells.entry([row.action, row.group, version, class]);
        cell.or_default().add(value, row.count as f64);
        Ok(())
    }

    /// Adds another summary's rows. After an error, this one holds only some of them.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        self.design.merge(other.design)?;
        for ([action, group, version, class], cell) in other.sorted_cells() {
            let key = [
                relabelled("action", ids.actions, action)?,
                relabelled("group", ids.groups, group)?,
                relabelled("version", ids.versions, version)?,
                class,
            ];
            self.cells.entry(key).or_default().merge(&cell);
        }
        Ok(())
    }

    /// The test, or why there is none.
    pub fn test(&self) -> Result<Association, Untestable> {
        let cells = self.sorted_cells();
        let [versions, classes] = [2, 3].map(|part| {
            let ids: BTreeSet<u32> = cells.iter().map(|cell| cell.0[part]).collect();
            Vec::from_iter(ids)
        });
        if versions.len() < 2 {
            return Err(Untestable::OneVersion);
        } else if self.design.is_dependent {
            return Err(Untestable::WeightsOrClusters);
        } else if versions.len() * classes.len() > Self::MAX_CONTRASTS {
            return Err(Untestable::TooManyContrasts);
        }
        let is_real = self.design.first.is_some_and(|first| first.0);
        let mut contrasts = Contrasts::new(versions, classes, is_real);
        for stratum in cells.chunk_by(|a, b| a.0[..2] == b.0[..2]) {
            contrasts.add(stratum);
        }
        contrasts.solve()
    }

    fn sorted_cells(&self) -> Vec<(Key, Spread)> {
        let mut cells: Vec<_> = self.cells.iter().map(|(&key, &cell)| (key, cell)).collect();
        cells.sort_unstable_by_key(|cell| cell.0);
        cells
    }
}

impl Seen {
    #[inline]
    fn merge(&mut self, other: Self) -> Result<()> {
        if let Some((is_real, weight)) = other.first {
            let first = *self.first.get_or_insert((is_real, weight));
            if first.0 != is_real {
                return Err(Error::Assumption {
                    method: "the invariance test",
                    needs: "outcomes that are all classes or all real",
                });
            }
            self.is_dependent |= other.is_dependent || first.1 != weight;
        }
        Ok(())
    }
}

/// T and its covariance, with an entry for each version and class.
struct Contrasts {
    versions: Vec<u32>,
    classes: Vec<u32>,
    is_real: bool,
    excess: Array1<f64>,
    covariance: Array2<f64>,
    /// Σ n p (1 − p) for each version, over the strata in which a real outcome varies.
    rows: Vec<f64>,
}

impl Contrasts {
    fn new(versions: Vec<u32>, classes: Vec<u32>, is_real: bool) -> Self {
        let size = versions.len() * classes.len();
        Self {
            excess: Array1::zeros(size),
            covariance: Array2::zeros((size, size)),
            rows: vec![0.0; size],
            versions,
            classes,
            is_real,
        }
    }

    fn add(&mut self, stratum: &[(Key, Spread)]) {
        let mut all = Spread::default();
        stratum.iter().for_each(|cell| all.merge(&cell.1));
        let n = all.weight;
        let versions = shares(stratum, 2, &self.versions, n);
        let classes = shares(stratum, 3, &self.classes, n);
        if versions.len() < 2 {
            return;
        }
        let width = self.classes.len();
        for (key, cell) in stratum {
            let entry = position(&self.versions, key[2]) * width + position(&self.classes, key[3]);
            let centre = if self.is_real { all.mean } else { 0.0 };
            self.excess[entry] += cell.weight * (cell.mean - centre);
        }
        let multinomial = |(i, p): (usize, f64), (j, q): (usize, f64)| p * (f64::from(i == j) - q);
        let entries = || {
            versions
                .iter()
                .flat_map(|&v| classes.iter().map(move |&c| (v, c)))
        };
        for (v, c) in entries() {
            let entry = v.0 * width + c.0;
            if !self.is_real {
                self.excess[entry] -= n * v.1 * c.1;
            } else if all.squares > 0.0 {
                self.rows[entry] += n * multinomial(v, v);
            }
            for (w, d) in entries() {
                let squares = if self.is_real {
                    all.squares
                } else {
                    n * multinomial(c, d)
                };
                self.covariance[(entry, w.0 * width + d.0)] +=
                    n / (n - 1.0) * multinomial(v, w) * squares;
            }
        }
    }

    /// Takes out one contrast after another, the most variable first, while any has enough data.
    /// The choice depends only on the margins, which the shuffling keeps, so the level holds.
    fn solve(mut self) -> Result<Association, Untestable> {
        let least = |(&variance, &rows): (&f64, &f64)| match self.is_real {
            true if rows >= LEAST_ROWS => variance * 1e-6,
            true => f64::INFINITY,
            false => LEAST_VARIANCE.max(variance * 1e-9),
        };
        let least: Vec<f64> = self
            .covariance
            .diag()
            .iter()
            .zip(&self.rows)
            .map(least)
            .collect();
        let (mut statistic, mut degrees_of_freedom) = (0.0, 0);
        while let Some((pivot, &variance)) = (self.covariance.diag().into_iter().enumerate())
            .filter(|&(entry, &variance)| variance > least[entry])
            .max_by(|a, b| a.1.total_cmp(b.1))
        {
            let (excess, column) = (self.excess[pivot], self.covariance.row(pivot).to_owned());
            statistic += excess * excess / variance;
            degrees_of_freedom += 1;
            self.excess.scaled_add(-excess / variance, &column);
            for (mut row, shared) in self.covariance.rows_mut().into_iter().zip(&column) {
                row.scaled_add(-shared / variance, &column);
            }
        }
        if degrees_of_freedom == 0 {
            return Err(Untestable::TooLittleData);
        }
        Ok(Association {
            statistic,
            degrees_of_freedom,
            p_value: gamma_tails(degrees_of_freedom as f64 / 2.0, statistic / 2.0).upper,
        })
    }
}

fn position(ids: &[u32], id: u32) -> usize {
    ids.partition_point(|&other| other < id)
}

/// The position and the share of the rows of each version, or each class, in a stratum.
fn shares(stratum: &[(Key, Spread)], part: usize, ids: &[u32], rows: f64) -> Vec<(usize, f64)> {
    let mut totals = std::collections::BTreeMap::<usize, f64>::new();
    for (key, cell) in stratum {
        *totals.entry(position(ids, key[part])).or_default() += cell.weight;
    }
    totals
        .into_iter()
        .map(|(at, total)| (at, total / rows))
        .collect()
}

/// The cells as a list, since JSON has no compound keys.
#[derive(Serialize, Deserialize)]
struct Saved {
    cells: Vec<(Key, Spread)>,
    design: Seen,
}

impl From<Invariance> for Saved {
    fn from(invariance: Invariance) -> Self {
        Self {
            cells: invariance.sorted_cells(),
            design: invariance.design,
        }
    }
}

impl From<Saved> for Invariance {
    fn from(saved: Saved) -> Self {
        Self {
            cells: saved.cells.into_iter().collect(),
            design: saved.design,
        }
    }
}
