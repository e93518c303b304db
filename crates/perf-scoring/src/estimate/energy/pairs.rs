//! Each cell's term and its noise, under the energy score.

use std::any::Any;
use std::f64::consts::TAU;

use perf_math::sum;
use perf_models::law::Ensemble;
use rayon::prelude::*;

use super::ring::{Ring, merge_pairs};
use super::terms::{Distances, Kernels};
use super::{EnergyForecast, Record, Records, line};
use crate::Result;
use crate::estimate::clusters::{Clusters, Ratio};
use crate::estimate::kind::real_tolerance;
use crate::estimate::leaf::Leaf;
use crate::estimate::log::Log;
use crate::estimate::noise::PRIOR_ROWS;
use crate::estimate::rung::{Measure, Tallies};
use crate::estimate::tally::{Scales, Tally, Term};

/// The pairs worth forming in a small log.
const PAIRS: usize = 1 << 17;

/// In a large log, each row is paired with this many after it in a shuffled ring.
const MIN_LAGS: usize = 8;

/// A row is far when its loss is so many times the usual one: over 5 deviations, for a normal law.
const FAR: f64 = 10.0;

pub(super) struct Pairs<'a, F, Y> {
    records: &'a Records<F, Y>,
    log: &'a Log<'a>,
    /// See [`pooled_entropy`].
    entropy: f64,
    /// The square of the mean root of the loss, to which a few far rows add little.
    usual_loss: f64,
}

/// What a cell's pairs show, before it borrows from other cells.
#[derive(Default)]
struct Cell {
    estimate: f64,
    /// The variance of the estimate is about 2 · `sampling` · `mean_square`.
    sampling: f64,
    /// The variance of h about the estimate, with any dependence within clusters.
    mean_square: f64,
    /// The least Σ w² of the noise, given the far rows that came, and given those that were forecast.
    far_squares: f64,
    forecast_squares: f64,
    units: f64,
    /// The share of all pairs that the estimate uses.
    coverage: f64,
    /// What each pair of clusters adds to weight × estimate.
    cluster_terms: Vec<(u64, [f64; 1])>,
}

impl<'a, F: EnergyForecast<Y>, Y: Sync> Pairs<'a, F, Y> {
    pub fn new(records: &'a Records<F, Y>, log: &'a Log<'a>, entropy: f64) -> Self {
        let rows = log.leaves.iter().zip(&records.rows);
        let root =
            |(leaf, record): (&Leaf, &Record<Y>)| leaf.weight() * record.loss.max(0.0).sqrt();
        let usual_loss = (rows.map(root).sum::<f64>() / log.total.weight()).powi(2);
        Self {
            records,
            log,
            entropy,
            usual_loss,
        }
    }

    fn leaf(&self, row: u32) -> &'a Leaf {
        &self.log.leaves[row as usize]
    }

    fn record(&self, row: u32) -> &'a Record<Y> {
        &self.records.rows[row as usize]
    }

    fn forecast(&self, row: u32) -> &'a F {
        &self.records.forecasts[self.record(row).forecast]
    }

    fn point(&self, row: u32) -> &'a [f64] {
        F::coordinates(&self.record(row).outcome)
    }

    /// `None` for a cell of one unit.
    fn cell(&self, members: &[u32], rows: &Leaf) -> Result<Option<Cell>> {
        let (ring, clustered) = (
            Ring::new(members, lags(self.log)),
            self.log.clusters.is_some(),
        );
        let sums = ring.sum(self.log.leaves, clustered, |rows| {
            Kernels::new(self.records, rows)
        })?;

        // A row with a count also pairs with its own copies. Ordered pairs are counted throughout.
        let has_copies = !clustered && rows.rows > members.len() as f64;
        let repeated = members
            .iter()
            .filter(|&&row| has_copies && self.leaf(row).rows > 1.0);
        let copies = repeated.map(|&row| (self.leaf(row), self.record(row).loss));
        let seen = ring.coverage();
        let [mut total, mut sampled] = sums.weight.map(|sum| 2.0 / seen * sum);
        for (leaf, loss) in copies.clone() {
            total += leaf.residuals.pair_weight();
            sampled += leaf.residuals.pair_weight() * loss;
        }
        if total <= 0.0 {
            return Ok(None);
        }
        sampled /= total;
        let exact = (seen < 1.0 && !clustered)
            .then(|| self.all_pairs(members))
            .flatten();
        let all = &rows.residuals;
        let mut cell = Cell {
            estimate: exact.map_or(sampled, |sum| sum / all.pair_weight()),
            coverage: if exact.is_some() { 1.0 } else { seen },
            units: all.weight.powi(2) / all.weight_squares,
            ..Cell::default()
        };

        let unseen = 1.0 / cell.coverage - 1.0;
        let [mut size, first, second] = [0, 1, 2].map(|power| {
            2.0 / seen * (sums.of_all_pairs[power] + unseen * sums.of_sampling[power])
        });
        let mut scatter = (second - sampled * (2.0 * first - sampled * size)).max(0.0);
        for (leaf, loss) in copies {
            let own = leaf.residuals.weight_squares.powi(2) * (1.0 - 1.0 / leaf.rows);
            size += own;
            scatter += own * (loss - sampled).powi(2);
        }
        (cell.sampling, scatter) = (size / (total * total), scatter / (total * total));
        [cell.far_squares, cell.forecast_squares] = self
            .far_losses(members)
            .map(|sum| (sum / all.weight).powi(2) / cell.coverage);
        if clustered {
            let centred = |(pair, [weight, term]): (u64, [f64; 2])| {
                (
                    pair,
                    [all.weight / (seen * total) * (term - weight * sampled)],
                )
            };
            cell.cluster_terms = sums.by_clusters.into_iter().map(centred).collect();
            let root = |row| [self.leaf(row).weight() * self.beyond(row).sqrt()];
            let clusters = Clusters::summing(self.log.leaves, members, root);
            cell.units = all.weight.powi(2) / clusters.units.weight_squares;
            cell.far_squares = (cell.far_squares).max((clusters.deviations() / all.weight).powi(2));
            scatter = scatter.max(2.0 * squares(&cell.cluster_terms) / all.weight.powi(2));
        }
        cell.mean_square = scatter / cell.sampling;
        Ok(Some(cell))
    }

    /// The part of a row's loss that makes it far.
    fn beyond(&self, row: u32) -> f64 {
        (self.record(row).loss - FAR * self.usual_loss).max(0.0)
    }

    /// Σ w² × that part, as it came and as it was forecast. The term of two far rows is about their
    /// loss, but there may be no such pair to show it.
    fn far_losses(&self, rows: &[u32]) -> [f64; 2] {
        let (mut came, mut forecast) = (0.0, 0.0_f64);
        for &row in rows {
            let (leaf, beyond) = (self.leaf(row), self.beyond(row));
            let (own, near) = (
                leaf.residuals.weight_squares,
                self.record(row).loss - beyond,
            );
            came += own * beyond;
            // A right forecast expects at least its width in loss. What is not near must be far.
            forecast += (own * leaf.implied_variance).sqrt() - own * near;
        }
        [came, forecast.max(0.0)]
    }

    /// Σ_{i≠j} w_i w_j h(i, j) by a sort, where that can be done.
    fn all_pairs(&self, rows: &[u32]) -> Option<f64> {
        let first = self.forecast(rows[0]);
        let is_shared = rows.iter().all(|&row| self.forecast(row) == first);
        let ensemble = |law: &'a F| (law as &dyn Any).downcast_ref::<Ensemble>();
        if self.point(rows[0]).len() > 1 || !(is_shared || ensemble(first).is_some()) {
            return None;
        }
        let mut masses: Vec<[f64; 2]> = rows
            .iter()
            .map(|&row| [self.point(row)[0], self.leaf(row).weight()])
            .collect();
        let sum = |value: &dyn Fn(&Leaf) -> f64| {
            rows.iter()
                .map(|&row| value(self.leaf(row)) * self.record(row).loss)
                .sum::<f64>()
        };
        let with_themselves = sum(&|leaf| leaf.residuals.weight_squares);
        if is_shared {
            let total: f64 = masses.iter().map(|[_, weight]| weight).sum();
            let distances = line::integrate(masses, |below| below * (total - below));
            return Some(total * sum(&Leaf::weight) - distances - with_themselves);
        }
        let weight = |&row: &u32| (self.record(row).forecast, self.leaf(row).weight());
        let mut weights: Vec<(usize, f64)> = rows.iter().map(weight).collect();
        weights.sort_by_key(|&(forecast, _)| forecast);
        for alike in weights.chunk_by(|a, b| a.0 == b.0) {
            let members = ensemble(&self.records.forecasts[alike[0].0])?.members();
            let mass = alike.iter().map(|(_, weight)| weight).sum::<f64>() / members.len() as f64;
            masses.extend(members.iter().map(|&member| [member, -mass]));
        }
        Some(line::integrate(masses, |gap| gap * gap) - with_themselves)
    }
}

impl<F: EnergyForecast<Y>, Y: Sync> Measure for Pairs<'_, F, Y> {
    fn cells<'a>(&'a self, cells: &'a [&'a [u32]]) -> Result<Tallies<'a>> {
        let loss = |&row: &u32| self.leaf(row).weight() * self.record(row).loss;
        let measure = |members: &&[u32]| {
            let rows = Leaf::union(self.log.leaves, members);
            let sums = [rows.rows, rows.weight(), members.iter().map(loss).sum()];
            Ok((sums, self.cell(members, &rows)?))
        };
        let mut measured: Vec<([f64; 3], Option<Cell>)> =
            cells.par_iter().map(measure).collect::<Result<_>>()?;
        let total_loss: f64 = measured.iter().map(|([.., loss], _)| loss).sum();
        let mean_loss = total_loss / self.log.total.weight();

        // One pair has no scatter about its own mean, so the mean loss stands in where all cells are small.
        let freedom = |cell: &Cell| (cell.units - 2.0).max(0.0);
        let sum = |value: fn(&Cell) -> f64| {
            let cells = measured.iter().filter_map(|(_, cell)| cell.as_ref());
            cells.map(|cell| freedom(cell) * value(cell)).sum::<f64>()
        };
        let pooled = (sum(|cell| cell.mean_square) + PRIOR_ROWS * mean_loss.powi(2))
            / (sum(|_| 1.0) + PRIOR_ROWS);

        let terms = measured.iter_mut().filter_map(|(_, cell)| cell.as_mut());
        let terms = terms.map(|cell| std::mem::take(&mut cell.cluster_terms));
        let dependence = dependence(&terms.filter(|terms| !terms.is_empty()).collect::<Vec<_>>());
        let of_cell = move |index: usize| {
            let ([rows, weight, loss], ref cell) = measured[index];
            let term = cell.as_ref().map(|cell| {
                let shrunk = (freedom(cell) * cell.mean_square + PRIOR_ROWS * pooled)
                    / (freedom(cell) + PRIOR_ROWS);
                let squares = weight * weight * cell.sampling * shrunk.max(cell.mean_square);
                let squares = squares.max(cell.forecast_squares);
                let share = if self.log.clusters.is_some() {
                    1.0
                } else {
                    cell.coverage
                };
                let scales = |squares: f64| Scales {
                    squares,
                    largest: (squares * share).sqrt(),
                };
                Term {
                    estimate: cell.estimate,
                    bias: 0.0,
                    units: cell.units,
                    noise: scales(squares.max(cell.far_squares)),
                    null: scales(squares),
                    jump: 0.0,
                }
            });
            let bound = ((loss / weight).sqrt() + 2.0 * mean_loss.sqrt()).powi(2);
            Tally::cell(rows, weight, loss, term.ok_or(bound))
        };
        Ok(Tallies {
            of_cell: Box::new(of_cell),
            dependence,
        })
    }

    fn default_tolerance(&self) -> f64 {
        real_tolerance(self.entropy, self.usual_loss.sqrt())
    }

    /// As for a small shift of a normal law with the log's entropy.
    fn divergence_per_spread(&self) -> f64 {
        if self.entropy > 0.0 {
            1.0 / (TAU * self.entropy)
        } else {
            0.0
        }
    }
}

/// ½ E‖Y − Y′‖ over the whole log.
pub(super) fn pooled_entropy<F: EnergyForecast<Y>, Y: Sync>(
    records: &Records<F, Y>,
    log: &Log<'_>,
) -> Result<f64> {
    let ring = Ring::new(&Vec::from_iter(0..log.leaves.len() as u32), lags(log));
    let sums = ring.sum(log.leaves, false, |rows| Distances::new(records, rows))?;
    let [weight, distance] = sums.weight.map(|sum| 2.0 / ring.coverage() * sum);
    let with_themselves: f64 = log.leaves.iter().map(|leaf| leaf.weight().powi(2)).sum();
    Ok(match distance > 0.0 {
        true => 0.5 * distance / (weight + with_themselves),
        false => 0.0,
    })
}

fn lags(log: &Log<'_>) -> usize {
    (PAIRS / log.leaves.len().max(1)).max(MIN_LAGS)
}

/// The dependence between cells, from what each pair of clusters adds in each.
fn dependence(cells: &[Vec<(u64, [f64; 1])>]) -> f64 {
    let own = |cell: std::ops::Range<usize>| cells[cell].concat();
    let ratio = Ratio {
        together: squares(&sum::chunked(cells.len(), 1, own, merge_pairs)),
        apart: cells.iter().map(|terms| squares(terms)).sum(),
    };
    ratio.value()
}

fn squares(terms: &[(u64, [f64; 1])]) -> f64 {
    terms.iter().map(|(_, [term])| term * term).sum()
}
