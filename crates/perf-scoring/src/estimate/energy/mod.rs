//! A log of full predictive laws, under the energy score.

mod forecast;
mod line;
mod pairs;
mod ring;
mod terms;

use foldhash::HashMap;
use perf_models::Error as Input;

pub use forecast::EnergyForecast;
pub use line::energy_divergence;

use super::leaf::{Key, Leaf, check_size};
use super::log::Log;
use super::{Assessment, Kind, Row, Settings, ladder};
use crate::Result;
use crate::decision::Relabel;

/// The rows of a log whose forecasts are laws of a number or a vector. It observes rows, and merges.
///
/// Each pair of rows in a cell has the unbiased term
///
/// ```text
/// h(i, j) = ½ (E‖X_i − y_j‖ + E‖X_j − y_i‖ − ‖y_i − y_j‖ − E‖X_i − X_j‖)
/// ```
///
/// A sort sums all the pairs of a cell whose outcome is one number, when it has one forecast or
/// only ensembles, and no clusters. Otherwise, past about 500 rows, each row meets a fixed
/// pseudo-random set of at least 16 others: still unbiased, and linear in time.
///
/// Memory grows with the rows: about 250 bytes each at its peak, and the forecast unless it repeats the last
/// one for its action.
///
/// ```
/// use perf_scoring::perf_models::law::Ensemble;
/// use perf_scoring::estimate::{EnergySummary, Row, Settings};
///
/// let mut summary = EnergySummary::new();
/// for outcome in [2.0, 4.0] {
///     summary.observe(Row::action(0), Ensemble::new([0.0, 1.0])?, outcome)?;
/// }
/// // h = ½ (3.5 + 1.5 − 2 − 0.5)
/// assert_eq!(summary.assess(&Settings::default())?.divergence.estimate, 1.25);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EnergySummary<F, Y = f64> {
    /// One for each row, as if its forecast were its centre.
    leaves: Vec<Leaf>,
    records: Vec<Record<Y>>,
    forecasts: Vec<F>,
    latest: HashMap<u32, usize>,
    incomplete: f64,
}

#[derive(Clone, Debug)]
struct Record<Y> {
    forecast: usize,
    outcome: Y,
    loss: f64,
}

impl<F, Y> Default for EnergySummary<F, Y> {
    fn default() -> Self {
        Self {
            leaves: Vec::new(),
            records: Vec::new(),
            forecasts: Vec::new(),
            latest: HashMap::default(),
            incomplete: 0.0,
        }
    }
}

impl<F: EnergyForecast<Y>, Y: Sync> EnergySummary<F, Y> {
    /// The most rows, not summing counts.
    pub const MAX_ROWS: usize = 100_000_000;

    /// No rows yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a row, with the forecast for the action taken.
    pub fn observe(&mut self, row: Row, forecast: F, outcome: Y) -> Result<()> {
        row.check()?;
        let point = F::coordinates(&outcome);
        self.check_room(1, point.len())?;
        point
            .iter()
            .try_for_each(|&y| check_size("the outcome", y))?;
        let (centre, loss) = (forecast.centre(), forecast.loss(&outcome)?);
        check_size("the centre of the forecast", centre)?;
        check_size("the energy loss", loss)?;

        let mut leaf = Leaf::new(Key::new(&row, super::grid::ordered(centre)), 1);
        leaf.observe(Kind::Mean, &row, &[centre], forecast::project(point));
        leaf.implied_variance = leaf.residuals.weight_squares * forecast.width()?.powi(2);
        self.leaves.push(leaf);
        let latest = self.latest.entry(row.action).or_insert(usize::MAX);
        if self.forecasts.get(*latest) != Some(&forecast) {
            *latest = self.forecasts.len();
            self.forecasts.push(forecast);
        }
        self.records.push(Record {
            forecast: *latest,
            outcome,
            loss,
        });
        Ok(())
    }

    /// Adds the total weight of rows that have no outcome or no forecast. The outcome is unbounded,
    /// so any such row could overturn a pass.
    pub fn observe_incomplete(&mut self, weight: f64) -> Result<()> {
        super::leaf::check_total_weight(weight)?;
        self.incomplete += weight;
        Ok(())
    }

    /// Adds all the rows of another summary after these, with its ids mapped by `ids`.
    pub fn merge(&mut self, other: Self, ids: &Relabel) -> Result<()> {
        if let Some(first) = other.records.first() {
            self.check_room(other.records.len(), F::coordinates(&first.outcome).len())?;
        }
        let leaves = other.leaves.into_iter().map(|leaf| leaf.relabelled(ids));
        let leaves: Vec<Leaf> = leaves.collect::<Result<_>>()?;
        let offset = self.forecasts.len();
        self.forecasts.extend(other.forecasts);
        let moved = |record: Record<Y>| Record {
            forecast: record.forecast + offset,
            ..record
        };
        self.records.extend(other.records.into_iter().map(moved));
        self.leaves.extend(leaves);
        self.incomplete += other.incomplete;
        Ok(())
    }

    /// Forms the cells, and judges the forecast on them. A log with no rows is inconclusive.
    pub fn assess(&self, settings: &Settings) -> Result<Assessment> {
        let log = Log::new(Kind::Mean, &self.leaves, 0, self.incomplete)?;
        ladder::assess(&log, &pairs::Pairs::new(self, &log)?, settings)
    }

    fn check_room(&self, rows: usize, dimensions: usize) -> Result<(), Input> {
        let found = self.records.len() + rows;
        Input::unless_at_most("rows under the energy score", found, Self::MAX_ROWS)?;
        let expected = self.records.first().map_or(dimensions.max(1), |first| {
            F::coordinates(&first.outcome).len()
        });
        Input::unless_length("coordinates in the outcome", dimensions, expected)
    }
}
