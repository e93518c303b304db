//! Each cell's term and its noise, under the Brier score or squared error.

use super::ladder::Measure;
use super::leaf::Leaf;
use super::log::Log;
use super::residuals::{Residuals, Vector};
use super::tally::{Scales, Tally, Term};
use super::uncertainty::{Z, widening};
use super::{Kind, Level, clusters};
use crate::Result;

/// The rows' worth of prior belief that keeps a small cell's noise from being taken as 0.
pub(super) const PRIOR_ROWS: f64 = 4.0;

/// Measures cells from the sums in their leaves.
pub(super) struct SquaredError<'a>(pub &'a Log<'a>);

impl Measure for SquaredError<'_> {
    fn cells(&self, cells: &[&[u32]], found: &mut dyn FnMut(usize, Tally)) -> Result<f64> {
        let log = self.0;
        let pooled = Pooled::new(log, cells);
        for (index, members) in cells.iter().enumerate() {
            let cell = Cell::new(log, members);
            found(
                index,
                Tally::cell(
                    cell.rows.rows,
                    cell.rows.weight(),
                    cell.rows.loss,
                    cell.term(log, &pooled),
                ),
            );
        }
        Ok(clusters::dependence(log, cells))
    }

    /// Only the raw residual of a real outcome has the outcome's own long tail.
    fn skewness(&self) -> f64 {
        if self.0.kind == Kind::Mean { 4.0 } else { 1.0 }
    }

    /// A run of equal outcomes says nothing of a rare large one, which a mean forecast must count.
    fn sees_noise(&self) -> bool {
        self.0.kind != Kind::Mean || self.0.outcome_variance() > 0.0
    }

    fn default_tolerance(&self) -> f64 {
        let log = self.0;
        match log.kind {
            Kind::Mean => 0.1 * log.outcome_variance().sqrt(),
            kind => kind.tolerance(&log.total.mean_outcome()),
        }
    }
}

/// Mean forecast against mean outcome in each cell, for each class.
pub(super) fn levels(log: &Log<'_>, cells: &[&[u32]]) -> Vec<Vec<Level>> {
    let pooled = Pooled::new(log, cells);
    let reach = Z * widening(log.noise_units().map(|units| units - 1.0)).sqrt();
    let (floor, ceiling) = if log.kind == Kind::Mean {
        (f64::NEG_INFINITY, f64::INFINITY)
    } else {
        (0.0, 1.0)
    };
    let of_cell = |members: &&[u32]| {
        let cell = Cell::new(log, members);
        let (variances, trace) = (
            cell.variances(log, &pooled),
            cell.covariance(log, &pooled).trace,
        );
        let total: f64 = variances.iter().sum();
        let classes = (cell
            .rows
            .mean_forecast()
            .into_iter()
            .zip(cell.rows.mean_outcome()))
        .zip(variances);
        let level = |((forecast, observed), variance): ((f64, f64), f64)| {
            let share = if total > 0.0 { variance / total } else { 1.0 };
            let margin = reach * (trace * share).sqrt() / cell.rows.weight();
            let [lower, observed, upper] =
                [-margin, 0.0, margin].map(|step| (observed + step).clamp(floor, ceiling));
            Level {
                rows: cell.rows.rows,
                forecast,
                observed,
                lower,
                upper,
            }
        };
        classes.map(level).collect()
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
    fn new(log: &Log<'_>, cells: &[&[u32]]) -> Self {
        let [mut weight, mut clustered, mut independent] = [0.0; 3];
        if log.noise_units().is_some() {
            for cell in cells.iter().map(|members| Cell::new(log, members)) {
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

struct Cell {
    rows: Leaf,
    /// Over clusters where there are any, and else over rows.
    units: Residuals,
    /// The units' estimate of the variance of the cell's sum.
    scatter: f64,
}

/// The covariance of a cell's sum of residuals: its trace, and its eigenvalues as scales.
#[derive(Clone, Copy)]
struct Covariance {
    trace: f64,
    scales: Scales,
}

impl Cell {
    fn new(log: &Log<'_>, members: &[u32]) -> Self {
        let rows = Leaf::union(log.leaves, members);
        if log.clusters.is_none() {
            let units = rows.residuals.clone();
            return Self {
                scatter: row_scatter(&rows),
                rows,
                units,
            };
        }
        let mut units = Residuals::new(rows.forecast.len());
        let mut deviations = 0.0;
        for cluster in clusters::split(log.leaves, members) {
            let sums = &cluster.residuals;
            units.observe(
                1.0,
                sums.weight,
                sums.sum.iter().map(|sum| sum / sums.weight),
            );
            deviations += clusters::centred(sums, &rows.residuals)
                .map(|z| z * z)
                .sum::<f64>();
        }
        Self {
            scatter: unbiased(deviations, &units),
            rows,
            units,
        }
    }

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
            return self
                .frequencies(log.kind, pooled)
                .iter()
                .map(|p| p * (1.0 - p))
                .collect();
        }
        let rows = &self.rows.residuals;
        let freedom = rows.pair_weight() / rows.weight_squares;
        let own = freedom * row_scatter(&self.rows) / rows.weight_squares;
        [(own + PRIOR_ROWS * pooled.variance) / (freedom + PRIOR_ROWS)].into()
    }

    /// The observed frequencies, with [`PRIOR_ROWS`] spread evenly over the classes.
    fn frequencies(&self, kind: Kind, pooled: &Pooled) -> Vector {
        let rows =
            self.rows.weight().powi(2) / self.rows.residuals.weight_squares / pooled.design_effect;
        let prior = PRIOR_ROWS / kind.width().max(2) as f64;
        let smoothed = |share: f64| (share.clamp(0.0, 1.0) * rows + prior) / (rows + PRIOR_ROWS);
        self.rows.mean_outcome().into_iter().map(smoothed).collect()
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

impl Covariance {
    fn scalar(variance: f64) -> Self {
        Self {
            trace: variance,
            scales: Scales {
                squares: variance * variance,
                largest: variance,
            },
        }
    }

    /// size · (diag p − p pᵀ).
    fn multinomial(p: &[f64], size: f64) -> Self {
        let norm: f64 = p.iter().map(|p| p * p).sum();
        let squares: f64 = p
            .iter()
            .map(|p| p * p * ((1.0 - p).powi(2) + (norm - p * p)))
            .sum();
        let largest = p.iter().copied().fold(0.0, f64::max).min(squares.sqrt());
        let trace: f64 = p.iter().map(|p| p * (1.0 - p)).sum();
        Self {
            trace: size * trace,
            scales: Scales {
                squares: size * size * squares,
                largest: size * largest,
            },
        }
    }

    /// Grown to this trace, with all the growth in the noisiest direction: the worst case.
    fn at_least(self, trace: f64) -> Self {
        let growth = (trace - self.trace).max(0.0);
        let Scales { squares, largest } = self.scales;
        let scales = Scales {
            squares: squares + growth * (2.0 * largest + growth),
            largest: largest + growth,
        };
        Self {
            trace: self.trace + growth,
            scales,
        }
    }
}

/// The variance of a sum of independent rows, from their scatter about their mean.
fn row_scatter(leaf: &Leaf) -> f64 {
    let rows = &leaf.residuals;
    let centring = rows
        .sum
        .iter()
        .zip(&leaf.twice_weighted)
        .map(|(sum, twice)| {
            let mean = sum / rows.weight;
            mean * (mean * rows.weight_squares - 2.0 * twice)
        });
    unbiased(rows.squares + centring.sum::<f64>(), rows)
}

/// The bias of a squared weighted mean, to first order. It is 0 unless weights go with outcomes.
fn ratio_bias(leaf: &Leaf) -> f64 {
    let rows = &leaf.residuals;
    let terms = rows
        .sum
        .iter()
        .zip(&leaf.twice_weighted)
        .map(|(sum, twice)| {
            let mean = sum / rows.weight;
            2.0 * mean * (mean * rows.weight_squares - twice)
        });
    terms.sum::<f64>() / rows.weight.powi(2)
}

/// Bessel's correction, for units of any weight.
fn unbiased(deviations: f64, units: &Residuals) -> f64 {
    match units.squared_mean() {
        Some(_) => deviations.max(0.0) * units.weight.powi(2) / units.pair_weight(),
        None => 0.0,
    }
}
