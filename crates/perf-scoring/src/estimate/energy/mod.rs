//! A log of full predictive laws, under the energy score.

mod columns;
mod coordinates;
mod forecast;
mod line;
mod normal_vector;
mod pairs;
mod ring;
mod terms;

use foldhash::HashMap;
use perf_models::Error as Input;
use rayon::prelude::*;

pub use forecast::EnergyForecast;
pub use line::energy_divergence;

use super::grid::ordered;
use super::leaf::{Key, Leaf, check_size, relabel};
use super::log::Log;
use super::{Assessment, GRAIN, Kind, Row, Settings, ladder};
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
/// where each row is first moved so that its forecast is centred on 0, if its law can be. That leaves
/// its own divergence as it is, and lets rows show a common error though their forecasts do not overlap.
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
    rows: Vec<Observed<Y>>,
    forecasts: Vec<F>,
    latest: HashMap<u32, usize>,
    incomplete: f64,
}

#[derive(Clone, Debug)]
struct Observed<Y> {
    row: Row,
    /// Those of its forecast.
    centre: f64,
    width: f64,
    record: Record<Y>,
}

impl<Y> Observed<Y> {
    fn key(&self) -> Key {
        Key::new(&self.row, ordered(self.centre))
    }
}

/// What a row's pairs need of it.
#[derive(Clone, Debug)]
struct Record<Y> {
    forecast: usize,
    outcome: Y,
    loss: f64,
}

/// A record for each leaf, and the forecasts that they name.
struct Records<F, Y> {
    rows: Vec<Record<Y>>,
    forecasts: Vec<F>,
}

impl<F: EnergyForecast<Y>, Y: Send> Records<F, Y> {
    /// Moves each forecast to 0, and its outcomes with it.
    fn centre(&mut self) -> Result<()> {
        let forecasts = self.forecasts.par_iter_mut().with_min_len(GRAIN);
        let centres: Vec<Option<Y>> = forecasts.map(F::take_centre).collect::<Result<_>>()?;
        for Record {
            forecast, outcome, ..
        } in &mut self.rows
        {
            let centre = centres[*forecast].iter().flat_map(F::coordinates);
            (F::coordinates_mut(outcome).iter_mut().zip(centre))
                .for_each(|(y, centre)| *y -= centre);
        }
        Ok(())
    }
}

impl<F, Y> Default for EnergySummary<F, Y> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            forecasts: Vec::new(),
            latest: HashMap::default(),
            incomplete: 0.0,
        }
    }
}

impl<F: EnergyForecast<Y>, Y: Send + Sync> EnergySummary<F, Y> {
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

        let width = forecast.width()?;
        let latest = self.latest.entry(row.action).or_insert(usize::MAX);
        if self.forecasts.get(*latest) != Some(&forecast) {
            *latest = self.forecasts.len();
            self.forecasts.push(forecast);
        }
        let record = Record {
            forecast: *latest,
            outcome,
            loss,
        };
        self.rows.push(Observed {
            row,
            centre,
            width,
            record,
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
    pub fn merge(&mut self, mut other: Self, ids: &Relabel) -> Result<()> {
        if let Some(dimensions) = other.dimensions() {
            self.check_room(other.rows.len(), dimensions)?;
        }
        for Observed { row, record, .. } in &mut other.rows {
            relabel(ids, &mut row.action, &mut row.group, &mut row.cluster)?;
            record.forecast += self.forecasts.len();
        }
        self.rows.extend(other.rows);
        self.forecasts.extend(other.forecasts);
        self.incomplete += other.incomplete;
        Ok(())
    }

    /// Forms the cells, and judges the forecast on them. A log with no rows is inconclusive.
    ///
    /// A [`VectorEnsemble`](perf_models::law::VectorEnsemble) or a `Vec<Normal>` is also judged on
    /// each of its [coordinates](Assessment::coordinates).
    pub fn assess(self, settings: &Settings) -> Result<Assessment> {
        let coordinates = self.coordinates(settings)?;
        Ok(self.assess_whole(settings)?.with_coordinates(coordinates))
    }

    fn assess_whole(mut self, settings: &Settings) -> Result<Assessment> {
        // Each cell is visited many times, so its rows should lie together in memory.
        self.rows.par_sort_unstable_by_key(|row| row.key().bin());
        let leaves: Vec<Leaf> = self
            .rows
            .par_iter()
            .with_min_len(GRAIN)
            .map(Self::leaf)
            .collect();
        let mut records = Records {
            rows: self.rows.into_iter().map(|row| row.record).collect(),
            forecasts: self.forecasts,
        };
        records.rows.shrink_to_fit();
        let log = Log::new(Kind::Mean, &leaves, 0, self.incomplete)?;
        let entropy = pairs::pooled_entropy(&records, &log)?;
        records.centre()?;
        ladder::assess(&log, &pairs::Pairs::new(&records, &log, entropy), settings)
    }

    /// One row, as if its forecast were its centre.
    fn leaf(observed: &Observed<Y>) -> Leaf {
        let Observed {
            row,
            centre,
            width,
            record,
        } = observed;
        let outcome = forecast::project(F::coordinates(&record.outcome));
        let mut leaf = Leaf::new(observed.key(), 1);
        leaf.observe(Kind::Mean, row, &[*centre], outcome);
        leaf.implied_variance = leaf.residuals.weight_squares * width * width;
        leaf
    }

    fn dimensions(&self) -> Option<usize> {
        let first = self.rows.first()?;
        Some(F::coordinates(&first.record.outcome).len())
    }

    fn check_room(&self, rows: usize, dimensions: usize) -> Result<(), Input> {
        let found = self.rows.len() + rows;
        Input::unless_at_most("rows under the energy score", found, Self::MAX_ROWS)?;
        let expected = self.dimensions().unwrap_or(dimensions.max(1));
        Input::unless_length("coordinates in the outcome", dimensions, expected)
    }
}
