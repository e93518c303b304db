//! One set of cells, measured by a scoring rule.

use perf_math::sum;

use super::log::Log;
use super::partition::Partition;
use super::tally::Tally;
use super::uncertainty::Uncertainty;
use super::{Estimate, GRAIN};
use crate::Result;

/// What a scoring rule supplies.
pub(super) trait Measure: Sync {
    fn cells<'a>(&'a self, cells: &'a [&'a [u32]]) -> Result<Tallies<'a>>;

    fn default_tolerance(&self) -> f64;

    /// Whether the log shows anything of how far chance reaches.
    fn sees_noise(&self) -> bool {
        true
    }

    /// How skewed a unit's residual is assumed to be, where the noise has to be estimated.
    fn skewness(&self) -> f64 {
        1.0
    }

    /// The divergence that a squared error of 1 in the forecast's centre amounts to.
    fn divergence_per_spread(&self) -> f64 {
        1.0
    }
}

/// What some cells add.
pub(super) struct Tallies<'a> {
    /// A tally is quicker to make again than to keep for each of a million cells.
    pub of_cell: Box<dyn Fn(usize) -> Tally + Sync + Send + 'a>,
    /// See [`Uncertainty::dependence`].
    pub dependence: f64,
}

pub(super) struct Measured<'a> {
    pub cells: &'a [&'a [u32]],
    pub whole: Tally,
    pub uncertainty: Uncertainty,
    of_cell: Box<dyn Fn(usize) -> Tally + Sync + Send + 'a>,
    /// Where the cells are from, unless they are whole strata, which hide nothing by design.
    partition: Option<&'a Partition>,
    divergence_per_spread: f64,
}

impl<'a> Measured<'a> {
    pub fn new(
        log: &Log<'_>,
        rule: &'a dyn Measure,
        partition: Option<&'a Partition>,
        cells: &'a [&'a [u32]],
        tolerance: f64,
    ) -> Result<Self> {
        let Tallies {
            of_cell,
            dependence,
        } = rule.cells(cells)?;
        let mut measured = Self {
            cells,
            whole: Tally::default(),
            uncertainty: Uncertainty {
                dependence,
                units: log.noise_units(),
                skewness: rule.skewness(),
                noise_is_seen: rule.sees_noise(),
                ceiling: log.kind.ceiling().unwrap_or(f64::INFINITY),
                allowance: (0.5 * tolerance).powi(2),
            },
            of_cell,
            partition,
            divergence_per_spread: rule.divergence_per_spread(),
        };
        let join = |mut earlier: Tally, later| {
            earlier.add(&later);
            earlier
        };
        measured.whole = sum::chunked(cells.len(), GRAIN, |cells| measured.sum(cells), join);
        Ok(measured)
    }

    /// The tally of the cells at these positions.
    pub fn sum(&self, cells: impl Iterator<Item = usize>) -> Tally {
        let mut sum = Tally::default();
        for cell in cells {
            sum.add(&(self.of_cell)(cell));
            let spread = self
                .partition
                .map_or(0.0, |partition| partition.spread(cell));
            sum.spread += spread * self.divergence_per_spread;
        }
        sum
    }

    pub fn estimate(&self) -> Estimate {
        self.uncertainty.estimate(&self.whole)
    }
}
