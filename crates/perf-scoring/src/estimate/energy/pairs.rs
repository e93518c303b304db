//! Each cell's term and its noise, under the energy score.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use perf_models::seeded;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{EnergyForecast, EnergySummary, Record, line};
use crate::Result;
use crate::estimate::clusters::Ratio;
use crate::estimate::ladder::Measure;
use crate::estimate::leaf::Leaf;
use crate::estimate::log::Log;
use crate::estimate::noise::PRIOR_ROWS;
use crate::estimate::tally::{Scales, Tally, Term};

/// The pairs worth forming in a small log.
const PAIRS: usize = 1 << 17;

/// In a large log, each row is paired with this many after it in a shuffled ring.
const MIN_LAGS: usize = 8;

pub(super) struct Pairs<'a, F, Y> {
    summary: &'a EnergySummary<F, Y>,
    log: &'a Log<'a>,
    lags: usize,
    /// ½ E‖Y − Y′‖ over the whole log.
    entropy: f64,
}

/// Two rows of a cell, with their term h.
struct Pair<'a> {
    rows: [&'a Leaf; 2],
    term: f64,
}

/// What a cell's pairs show, before it borrows from other cells.
#[derive(Default)]
struct Cell {
    estimate: f64,
    /// The variance of the estimate is about 2 · `sampling` · `mean_square`.
    sampling: f64,
    /// The variance of h about the estimate, with any dependence within clusters.
    mean_square: f64,
    units: f64,
    /// The share of all pairs that the estimate uses.
    coverage: f64,
    /// What each pair of clusters adds to weight × estimate.
    cluster_terms: BTreeMap<[Option<u32>; 2], f64>,
}

impl<'a, F: EnergyForecast<Y>, Y: Sync> Pairs<'a, F, Y> {
    pub fn new(summary: &'a EnergySummary<F, Y>, log: &'a Log<'a>) -> Self {
        let lags = (PAIRS / log.leaves.len().max(1)).max(MIN_LAGS);
        let mut pairs = Self {
            summary,
            log,
            lags,
            entropy: 0.0,
        };
        let all: Vec<u32> = (0..log.leaves.len() as u32).collect();
        let (ring, lags) = pairs.ring(&all);
        let [mut distance, mut weight] = [
            0.0,
            all.iter()
                .map(|&row| pairs.leaf(row).weight().powi(2))
                .sum(),
        ];
        let scale = 2.0 / coverage(ring.len(), lags);
        for [i, j] in (0..ring.len()).flat_map(|from| partners(&ring, lags, from)) {
            let product = scale * pairs.leaf(i).weight() * pairs.leaf(j).weight();
            distance += product * pairs.distance(i, j);
            weight += product;
        }
        pairs.entropy = if distance > 0.0 {
            0.5 * distance / weight
        } else {
            0.0
        };
        pairs
    }

    fn leaf(&self, row: u32) -> &'a Leaf {
        &self.log.leaves[row as usize]
    }

    fn record(&self, row: u32) -> &'a Record<Y> {
        &self.summary.records[row as usize]
    }

    fn forecast(&self, row: u32) -> &'a F {
        &self.summary.forecasts[self.record(row).forecast]
    }

    fn point(&self, row: u32) -> &'a [f64] {
        F::coordinates(&self.record(row).outcome)
    }

    fn distance(&self, i: u32, j: u32) -> f64 {
        self.point(i)
            .iter()
            .zip(self.point(j))
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
            .sqrt()
    }

    /// h(i, j), written in losses so that it is finite wherever they are.
    fn term(&self, i: u32, j: u32) -> Result<f64> {
        let (a, b) = (self.record(i), self.record(j));
        let (f, g) = (self.forecast(i), self.forecast(j));
        let losses = match a.forecast == b.forecast {
            true => a.loss + b.loss,
            false => f.loss(&b.outcome)? + g.loss(&a.outcome)? - f.divergence(g)?,
        };
        Ok(0.5 * (losses - self.distance(i, j)))
    }

    /// The rows in an order that has nothing to do with their outcomes, and how far apart pairs reach.
    fn ring(&self, members: &[u32]) -> (Vec<u32>, usize) {
        let mut ring = members.to_vec();
        ring.sort_unstable();
        if 2 * self.lags + 1 < ring.len() {
            ring.shuffle(&mut seeded(0));
        }
        (ring, self.lags)
    }

    /// `None` for a cell of one unit.
    fn cell(&self, members: &[u32]) -> Result<Option<Cell>> {
        let (ring, lags) = self.ring(members);
        let clustered = self.log.clusters.is_some();
        let apart =
            |&[i, j]: &[u32; 2]| !clustered || self.leaf(i).key.cluster != self.leaf(j).key.cluster;
        let pair = |[i, j]: [u32; 2]| {
            Ok(Pair {
                rows: [self.leaf(i), self.leaf(j)],
                term: self.term(i, j)?,
            })
        };
        let pairs = (0..ring.len()).into_par_iter().with_min_len(64);
        let pairs = pairs.flat_map_iter(|from| partners(&ring, lags, from).filter(apart).map(pair));
        let pairs: Vec<Pair<'_>> = pairs.collect::<Result<_>>()?;

        // A row with a count also pairs with its own copies. Ordered pairs are counted throughout.
        let repeated = (ring.iter()).filter(|&&row| !clustered && self.leaf(row).rows > 1.0);
        let copies: Vec<_> = repeated
            .map(|&row| (self.leaf(row), self.record(row).loss))
            .collect();
        let seen = coverage(ring.len(), lags);
        let weighted = (pairs
            .iter()
            .map(|pair| (2.0 / seen * pair.weight(), pair.term)))
        .chain(
            copies
                .iter()
                .map(|(leaf, loss)| (leaf.residuals.pair_weight(), *loss)),
        );
        let total: f64 = weighted.clone().map(|(weight, _)| weight).sum();
        if total <= 0.0 {
            return Ok(None);
        }
        let sampled = weighted.map(|(weight, term)| weight * term).sum::<f64>() / total;
        let exact = (seen < 1.0 && !clustered)
            .then(|| self.all_pairs(&ring))
            .flatten();
        let all = Leaf::union(self.log.leaves, members).residuals;
        let mut cell = Cell {
            estimate: exact.map_or(sampled, |sum| sum / all.pair_weight()),
            coverage: if exact.is_some() { 1.0 } else { seen },
            units: all.weight.powi(2) / all.weight_squares,
            ..Cell::default()
        };

        let mut scatter = 0.0;
        let mut add = |size: f64, term: f64| {
            cell.sampling += size / (total * total);
            scatter += size / (total * total) * (term - sampled).powi(2);
        };
        for pair in &pairs {
            let of_all_pairs: f64 = pair
                .rows
                .iter()
                .map(|row| row.residuals.weight_squares)
                .product();
            let of_sampling = (1.0 / cell.coverage - 1.0) * pair.weight().powi(2);
            add(2.0 / seen * (of_all_pairs + of_sampling), pair.term);
        }
        for (leaf, loss) in copies {
            add(
                leaf.residuals.weight_squares.powi(2) * (1.0 - 1.0 / leaf.rows),
                loss,
            );
        }
        if clustered {
            for pair in &pairs {
                let mut clusters = pair.rows.map(|row| row.key.cluster);
                clusters.sort_unstable();
                let share = pair.weight() / (seen * total);
                *cell.cluster_terms.entry(clusters).or_default() +=
                    all.weight * share * (pair.term - sampled);
            }
            let sizes = crate::estimate::clusters::split(self.log.leaves, members);
            cell.units = all.weight.powi(2)
                / sizes
                    .iter()
                    .map(|cluster| cluster.weight().powi(2))
                    .sum::<f64>();
            let by_cluster: f64 = cell
                .cluster_terms
                .values()
                .map(|term| (term / all.weight).powi(2))
                .sum();
            scatter = f64::max(scatter, 2.0 * by_cluster);
        }
        cell.mean_square = scatter / cell.sampling;
        Ok(Some(cell))
    }

    /// Σ_{i≠j} w_i w_j h(i, j) by a sort, where that can be done.
    fn all_pairs(&self, rows: &[u32]) -> Option<f64> {
        let &[_] = self.point(rows[0]) else {
            return None;
        };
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
        let mut weights: BTreeMap<usize, f64> = BTreeMap::new();
        for &row in rows {
            *weights.entry(self.record(row).forecast).or_default() += self.leaf(row).weight();
        }
        let forecasts = &self.summary.forecasts;
        if weights
            .keys()
            .all(|&forecast| forecasts[forecast] == *self.forecast(rows[0]))
        {
            let total: f64 = weights.values().sum();
            let distances = line::integrate(masses, |below| below * (total - below));
            return Some(total * sum(&Leaf::weight) - distances - with_themselves);
        }
        for (forecast, weight) in weights {
            let members = forecasts[forecast].members()?;
            masses.extend(
                members
                    .iter()
                    .map(|&member| [member, -weight / members.len() as f64]),
            );
        }
        Some(line::integrate(masses, |gap| gap * gap) - with_themselves)
    }
}

impl Pair<'_> {
    fn weight(&self) -> f64 {
        self.rows[0].weight() * self.rows[1].weight()
    }
}

impl<F: EnergyForecast<Y>, Y: Sync> Measure for Pairs<'_, F, Y> {
    fn cells(&self, cells: &[&[u32]], found: &mut dyn FnMut(usize, Tally)) -> Result<f64> {
        let measured: Vec<Option<Cell>> = cells
            .par_iter()
            .map(|members| self.cell(members))
            .collect::<Result<_>>()?;
        let loss = |&row: &u32| self.leaf(row).weight() * self.record(row).loss;
        let losses: Vec<f64> = cells
            .iter()
            .map(|members| members.iter().map(loss).sum())
            .collect();
        let mean_loss = losses.iter().sum::<f64>() / self.log.total.weight();

        // One pair has no scatter about its own mean, so the mean loss stands in where all cells are small.
        let freedom = |cell: &Cell| (cell.units - 2.0).max(0.0);
        let sum = |value: fn(&Cell) -> f64| {
            measured
                .iter()
                .flatten()
                .map(|cell| freedom(cell) * value(cell))
                .sum::<f64>()
        };
        let pooled = (sum(|cell| cell.mean_square) + PRIOR_ROWS * mean_loss.powi(2))
            / (sum(|_| 1.0) + PRIOR_ROWS);

        let mut together: BTreeMap<[Option<u32>; 2], f64> = BTreeMap::new();
        let mut ratio = Ratio::default();
        for (index, (cell, loss)) in measured.iter().zip(losses).enumerate() {
            let rows = Leaf::union(self.log.leaves, cells[index]);
            let weight = rows.weight();
            let term = cell.as_ref().map(|cell| {
                let shrunk = (freedom(cell) * cell.mean_square + PRIOR_ROWS * pooled)
                    / (freedom(cell) + PRIOR_ROWS);
                let squares = weight * weight * cell.sampling * shrunk.max(cell.mean_square);
                let share = if self.log.clusters.is_some() {
                    1.0
                } else {
                    cell.coverage
                };
                let noise = Scales {
                    squares,
                    largest: (squares * share).sqrt(),
                };
                Term {
                    estimate: cell.estimate,
                    bias: 0.0,
                    units: cell.units,
                    noise,
                    null: noise,
                    jump: 0.0,
                }
            });
            let bound = ((loss / weight).sqrt() + 2.0 * mean_loss.sqrt()).powi(2);
            found(
                index,
                Tally::cell(rows.rows, weight, loss, term.ok_or(bound)),
            );
            for (&clusters, term) in cell.iter().flat_map(|cell| &cell.cluster_terms) {
                *together.entry(clusters).or_default() += term;
                ratio.apart += term * term;
            }
        }
        ratio.together = together.values().map(|term| term * term).sum();
        Ok(ratio.value())
    }

    fn default_tolerance(&self) -> f64 {
        0.1 * self.entropy.sqrt()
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

/// The pairs that start at a place in the ring. Over all places, no pair comes twice.
fn partners(ring: &[u32], lags: usize, from: usize) -> impl Iterator<Item = [u32; 2]> {
    let reach = if 2 * lags + 1 < ring.len() {
        lags
    } else {
        ring.len() - 1 - from
    };
    (1..=reach).map(move |lag| [ring[from], ring[(from + lag) % ring.len()]])
}

/// The share of all pairs that [`partners`] gives.
fn coverage(rows: usize, lags: usize) -> f64 {
    (2.0 * lags as f64 / rows.saturating_sub(1) as f64).min(1.0)
}
