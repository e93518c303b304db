//! Each cell's term and its noise, under the Brier score or squared error.

use rayon::prelude::*;

use super::clusters::{self, Clusters};
use super::covariance::Covariance;
use super::kind::real_tolerance;
use super::leaf::Leaf;
use super::log::Log;
use super::residuals::Residuals;
use super::rung::{Measure, Tallies};
use super::tally::{Scales, Tally, Term};
use super::uncertainty::{Z, widening};
use super::vector::Vector;
use super::{Kind, Level};
use crate::Result;

/// The rows' worth of prior belief that keeps a small cell's noise from being taken as 0.
pub(super) const PRIOR_ROWS: f64 = 4.0;

/// Measures cells from the sums in their leaves.
pub(super) struct SquaredError<'a> {
    pub log: &'a Log<'a>,
    /// Σ w |r|, if the outcome is real.
    pub absolute_loss: f64,
}

impl Measure for SquaredError<'_> {
    fn cells<'a>(&'a self, cells: &'a [&'a [u32]]) -> Result<Tallies<'a>> {
        let (log, cells) = (self.log, Cells::new(self.log, cells));
        let (pooled, dependence) = (
            Pooled::new(&cells),
            clusters::dependence(&cells.clusters, log.kind.width()),
        );
        let of_cell = move |index| {
            let cell = cells.get(index);
            let (rows, term) = (&cell.rows, cell.term(log, &pooled));
            Tally::cell(rows.rows, rows.weight(), rows.loss, term)
        };
        Ok(Tallies {
            of_cell: Box::new(of_cell),
            dependence,
        })
    }

    /// Only the raw residual of a real outcome has the outcome's own long tail.
    fn skewness(&self) -> f64 {
        if self.log.kind == Kind::Mean {
            4.0
        } else {
            1.0
        }
    }

    /// A run of equal outcomes says nothing of a rare large one, which a mean forecast must count.
    fn sees_noise(&self) -> bool {
        self.log.kind != Kind::Mean || self.log.outcome_variance() > 0.0
    }

    fn default_tolerance(&self) -> f64 {
        let log = self.log;
        if log.kind != Kind::Mean {
            return log.kind.tolerance(&log.total.mean_outcome());
        }
        // A mean says nothing of the noise, so an error that is small beside the forecasts' range is small.
        let usual = self.absolute_loss / log.total.weight() + 0.25 * log.forecast_range();
        real_tolerance(log.outcome_variance(), usual)
    }
}

/// Mean forecast against mean outcome in each cell, for each class.
pub(super) fn levels(log: &Log<'_>, cells: &[&[u32]]) -> Vec<Vec<Level>> {
    let cells = Cells::new(log, cells);
    let pooled = Pooled::new(&cells);
    let reach = Z * widening(log.noise_units().map(|units| units - 1.0)).sqrt();
    let (floor, ceiling) = if log.kind == Kind::Mean {
        (f64::NEG_INFINITY, f64::INFINITY)
    } else {
        (0.0, 1.0)
    };
    let of_cell = |cell: Cell| {
        let (variances, trace) = (
            cell.variances(log, &pooled),
            cell.covariance(log, &pooled).trace,
        );
        let total: f64 = variances.iter().sum();
        let (forecasts, outcomes) = (cell.rows.mean_forecast(), cell.rows.mean_outcome());
        let level = |class: usize| {
            let (forecast, observed, variance) =
                (forecasts[class], outcomes[class], variances[class]);
            let share = if total > 0.0 { variance / total } else { 1.0 };
            let margin = reach * (trace * share).sqrt() / cell.rows.weight();
            let [lower, observed, upper] =
                [-margin, 0.0, margin].map(|step| (observed + step).clamp(floor, ceiling));
            Level {
                rows: cell.rows.rows as u64,
                forecast,
                observed,
                lower,
                upper,
            }
        };
        (0..variances.len()).map(level).collect()
    };
    cells.iter().map(of_cell).collect()
}

/// What small cells borrow from the whole log.
struct Pooled {
    /// The variance of one row's residual about its cell's mean.
    variance: f64,
    /// The variance of the cells' sums, against that of independent rows. At least 1.
    design_effect: f64,
}

impl Pooled {
    fn new(cells: &Cells<'_>) -> Self {
        let log = cells.log;
        let [mut weight, mut clustered, mut independent] = [0.0; 3];
        if log.noise_units().is_some() {
            for cell in cells.iter() {
                if cell.units.squared_mean().is_some() {
                    let (rows, freedom) = (
                        &cell.rows.residuals,
                        cell.units.pair_weight() / cell.units.weight_squares,
                    );
                    weight += freedom;
                    clustered += freedom * cell.scatter / rows.weight_squares;
                    independent += freedom * row_scatter(&cell.rows) / rows.weight_squares;
                }
            }
        }
        Self {
            variance: if weight > 0.0 {
                independent / weight
            } else {
                log.total.loss / log.total.weight()
            },
            design_effect: if independent > 0.0 {
                (clustered / independent).max(1.0)
            } else {
                log.cluster_size()
            },
        }
    }
}

/// Some cells of a log.
struct Cells<'a> {
    log: &'a Log<'a>,
    members: &'a [&'a [u32]],
    /// For each cell, if the log has clusters.
    clusters: Vec<Clusters>,
}

impl<'a> Cells<'a> {
    fn new(log: &'a Log<'a>, members: &'a [&'a [u32]]) -> Self {
        let clustered = members.par_iter().with_min_len(log.grain(members.len()));
        let clusters = (log.clusters)
            .map(|_| {
                clustered
                    .map(|members| Clusters::new(log.leaves, members))
                    .collect()
            })
            .unwrap_or_default();
        Self {
            log,
            members,
            clusters,
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Cell {
        let rows = Leaf::union(self.log.leaves, self.members[index]);
        let (units, scatter) = match self.clusters.get(index) {
            Some(clusters) => (
                clusters.units.clone(),
                unbiased(clusters.deviations(), &clusters.units),
            ),
            None => (rows.residuals.clone(), row_scatter(&rows)),
        };
        Cell {
            rows,
            units,
            scatter,
        }
    }

    fn iter(&self) -> impl Iterator<Item = Cell> {
        (0..self.members.len()).map(|index| self.get(index))
    }
}

struct Cell {
    rows: Leaf,
    /// Over clusters where there are any, and else over rows.
    units: Residuals,
    /// The units' estimate of the variance of the cell's sum.
    scatter: f64,
}

impl Cell {
    /// The term, or a bound on the error if the cell has only one unit.
    fn term(&self, log: &Log<'_>, pooled: &Pooled) -> Result<Term, f64> {
        let weight = self.rows.weight();
        let Some(estimate) = self.units.squared_mean() else {
            let shown = self.units.norm().sqrt() / weight;
            return Err(log
                .kind
                .ceiling()
                .unwrap_or((shown + 2.0 * pooled.variance.sqrt()).powi(2)));
        };
        let pairs = self.units.pair_weight();
        let per_pair = |scales: Scales| Scales {
            squares: scales.squares / pairs,
            largest: scales.largest / pairs.sqrt(),
        };
        let noise = self.covariance(log, pooled);
        let null = match log.kind {
            Kind::Mean => noise,
            _ if log.clusters.is_some() => {
                noise.at_least(self.implied(log.kind).trace * pooled.design_effect)
            }
            // Weights may depend on the outcomes, and then the forecasts do not give the variance.
            _ if log.is_weighted() => self.implied(log.kind).at_least(self.scatter),
            _ => self.implied(log.kind),
        };
        let row_weight = self.rows.residuals.weight_squares / weight;
        Ok(Term {
            estimate,
            bias: ratio_bias(&self.rows),
            units: weight * weight / self.units.weight_squares,
            noise: per_pair(noise.scales),
            null: per_pair(null.scales),
            jump: 2.0 * log.kind.ceiling().unwrap_or(0.0) * row_weight * row_weight * weight
                / pairs,
        })
    }

    /// The covariance that the outcomes show, kept away from 0.
    fn covariance(&self, log: &Log<'_>, pooled: &Pooled) -> Covariance {
        let size = self.rows.residuals.weight_squares * pooled.design_effect;
        let modelled = match log.kind {
            Kind::Categorical(_) => {
                Covariance::multinomial(&self.frequencies(log.kind, pooled), size)
            }
            _ => Covariance::scalar(self.variances(log, pooled)[0] * size),
        };
        // The frequencies are already drawn towards their noisiest, so Bessel's correction is undone.
        let smoothed = log.noise_units().is_none();
        let share = if smoothed {
            self.units.pair_weight() / self.units.weight.powi(2)
        } else {
            1.0
        };
        modelled.at_least(share * self.scatter)
    }

    /// The variance of one row, for each class.
    fn variances(&self, log: &Log<'_>, pooled: &Pooled) -> Vector {
        if log.kind != Kind::Mean {
            return self.frequencies(log.kind, pooled).map(|p| p * (1.0 - p));
        }
        let rows = &self.rows.residuals;
        let freedom = rows.pair_weight() / rows.weight_squares;
        let own = freedom * row_scatter(&self.rows) / rows.weight_squares;
        Vector::One((own + PRIOR_ROWS * pooled.variance) / (freedom + PRIOR_ROWS))
    }

    /// The observed frequencies, with [`PRIOR_ROWS`] spread evenly over the classes.
    fn frequencies(&self, kind: Kind, pooled: &Pooled) -> Vector {
        let rows =
            self.rows.weight().powi(2) / self.rows.residuals.weight_squares / pooled.design_effect;
        let prior = PRIOR_ROWS / kind.width().max(2) as f64;
        let smoothed = |share: f64| (share.clamp(0.0, 1.0) * rows + prior) / (rows + PRIOR_ROWS);
        self.rows.mean_outcome().map(smoothed)
    }

    /// The covariance if the forecasts are right.
    fn implied(&self, kind: Kind) -> Covariance {
        let trace = self.rows.implied_variance;
        if kind == Kind::Binary {
            return Covariance::scalar(trace);
        }
        // The mean forecast varies at least as much as the rows' own do.
        let Scales { squares, largest } = Covariance::multinomial(
            &self.rows.mean_forecast(),
            self.rows.residuals.weight_squares,
        )
        .at_least(trace)
        .scales;
        Covariance {
            trace,
            scales: Scales {
                squares: squares.min(trace * trace),
                largest: largest.min(trace),
            },
        }
    }
}

/// The variance of a sum of independent rows, from their scatter about their mean.
fn row_scatter(leaf: &Leaf) -> f64 {
    let rows = &leaf.residuals;
    let centring = rows.sum.sum_with(&leaf.twice_weighted, |sum, twice| {
        let mean = sum / rows.weight;
        mean * (mean * rows.weight_squares - 2.0 * twice)
    });
    unbiased(rows.squares + centring, rows)
}

/// The bias of a squared weighted mean, to first order. It is 0 unless weights go with outcomes.
fn ratio_bias(leaf: &Leaf) -> f64 {
    let rows = &leaf.residuals;
    let terms = rows.sum.sum_with(&leaf.twice_weighted, |sum, twice| {
        let mean = sum / rows.weight;
        2.0 * mean * (mean * rows.weight_squares - twice)
    });
    terms / rows.weight.powi(2)
}

/// Bessel's correction, for units of any weight.
fn unbiased(deviations: f64, units: &Residuals) -> f64 {
    match units.squared_mean() {
        Some(_) => deviations.max(0.0) * units.weight.powi(2) / units.pair_weight(),
        None => 0.0,
    }
}
