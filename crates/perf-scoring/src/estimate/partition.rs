//! Splitting a log's leaves into cells, and what those cells could hide.

use std::ops::Range;

use perf_math::sum;
use rayon::prelude::*;

use super::bins::{Bin, Joining};
use super::leaf::{Key, Leaf};
use super::log::Log;
use super::{GRAIN, Kind, grid};

/// Bins of real forecasts are at most this share of the forecasts' standard deviation wide.
const BIN_WIDTH: f64 = 0.125;

/// They are also cut at this many quantiles, so that a few far forecasts cannot widen them all.
const QUANTILES: f64 = 16.0;

/// Keeps round forecasts off the edges of those bins, where a change of units would move them.
const BIN_OFFSET: f64 = 0.381_966;

/// The leaves in an order in which each cell is a run, and each stratum too.
pub(super) struct Partition {
    order: Vec<u32>,
    /// Each cell's number of leaves, and its weight × the error that its unlike forecasts could hide.
    cells: Vec<(usize, f64)>,
    /// Each stratum's number of leaves.
    strata: Vec<usize>,
}

/// Where a leaf sorts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    stratum: (u32, u32),
    /// How wide a forecast law is, in doublings.
    lane: i32,
    bin: i64,
    leaf: u32,
}

impl Partition {
    /// The leaves of each cell.
    pub fn cells(&self) -> Vec<&[u32]> {
        self.runs(self.cells.iter().map(|&(len, _)| len))
    }

    /// The leaves of each stratum.
    pub fn strata(&self) -> Vec<&[u32]> {
        self.runs(self.strata.iter().copied())
    }

    /// Whether some stratum has more than one cell.
    pub fn is_binned(&self) -> bool {
        self.cells.len() > self.strata.len()
    }

    pub fn spread(&self, cell: usize) -> f64 {
        self.cells[cell].1
    }

    fn runs(&self, lengths: impl Iterator<Item = usize>) -> Vec<&[u32]> {
        let mut rest = self.order.as_slice();
        lengths
            .map(|len| rest.split_off(..len).unwrap_or_default())
            .collect()
    }
}

impl Log<'_> {
    /// Cells by `stratum` and forecast bin, with at most `cap` bins to a stratum.
    pub fn partition(&self, stratum: impl Fn(&Key) -> (u32, u32), cap: Option<usize>) -> Partition {
        let places = self.places(stratum, cap != Some(1));
        let order: Vec<u32> = places.iter().map(|place| place.leaf).collect();
        let same_stratum = |a: &Place, b: &Place| a.stratum == b.stratum;
        let strata = places.chunk_by(same_stratum).map(<[_]>::len).collect();
        // A chunk takes the strata that start in it.
        let next_stratum = |from: usize| match from.checked_sub(1) {
            Some(last) => from + places[from..].partition_point(|p| same_stratum(p, &places[last])),
            None => 0,
        };
        let cells = |chunk: Range<usize>| {
            let chunk = next_stratum(chunk.start)..next_stratum(chunk.end);
            vec![self.cells_of(&places[chunk.clone()], &order[chunk], cap)]
        };
        let chunks = sum::chunked(places.len(), GRAIN, cells, |mut earlier, later| {
            earlier.extend(later);
            earlier
        });
        Partition {
            cells: chunks.concat(),
            order,
            strata,
        }
    }

    /// The length and the spread of each cell of some whole strata, whose leaves are `rest`.
    fn cells_of(
        &self,
        places: &[Place],
        mut rest: &[u32],
        cap: Option<usize>,
    ) -> Vec<(usize, f64)> {
        let mut joining = Joining::new(self.kind, self.allowance(), cap);
        let (mut cells, mut bins) = (Vec::new(), Vec::new());
        for places in places.chunk_by(|a, b| a.stratum == b.stratum) {
            let mut unjoined = rest;
            let runs = places.chunk_by(|a, b| (a.lane, a.bin) == (b.lane, b.bin));
            let runs = runs.filter_map(|run| rest.split_off(..run.len()));
            bins.extend(runs.map(|members| Bin::new(self.kind, self.leaves, members)));
            joining.join(&mut bins);
            for bin in bins.drain(..) {
                let members = unjoined.split_off(..bin.len).unwrap_or_default();
                // A user who caps the bins has chosen the cells, and answers for them.
                let spread = match cap {
                    Some(_) => 0.0,
                    None => (bin.spread + self.grid_spread(members)).max(self.trend(members)),
                };
                cells.push((bin.len, spread));
            }
        }
        cells
    }

    fn places(&self, stratum: impl Fn(&Key) -> (u32, u32), binned: bool) -> Vec<Place> {
        let is_real = binned && self.kind == Kind::Mean;
        let doublings =
            |leaf: &Leaf| 0.5 * (leaf.implied_variance / leaf.residuals.weight_squares).log2();
        let finite = |leaf: &Leaf| {
            Some(doublings(leaf))
                .filter(|x| x.is_finite())
                .unwrap_or(0.0)
        };
        let usual = (is_real && self.total.implied_variance > 0.0).then(|| self.average(finite));
        let place = |(index, leaf): (u32, &Leaf)| Place {
            stratum: stratum(&leaf.key),
            lane: usual.map_or(0, |usual| {
                (doublings(leaf) - usual + BIN_OFFSET).floor() as i32
            }),
            bin: if binned { leaf.key.edge } else { 0 },
            leaf: index,
        };
        let mut places = Vec::with_capacity(self.leaves.len());
        places.extend(self.used().map(place));
        if !places.is_sorted() {
            places.par_sort_unstable();
        }
        if is_real {
            let lanes = places.chunk_by_mut(|a, b| (a.stratum, a.lane) == (b.stratum, b.lane));
            lanes.for_each(|places| self.bin_real_forecasts(places));
        }
        places
    }

    /// Replaces places on the summary's grid by bins that do not depend on the units.
    fn bin_real_forecasts(&self, places: &mut [Place]) {
        let leaf = |place: &Place| &self.leaves[place.leaf as usize];
        let weight =
            |places: &[Place]| places.iter().map(|place| leaf(place).weight()).sum::<f64>();
        let (mean, width) = (
            self.total.mean_forecast()[0],
            BIN_WIDTH * self.forecast_deviation,
        );
        let (total, mut below) = (weight(places), 0.0);
        for alike in places.chunk_by_mut(|a, b| a.bin == b.bin) {
            let steps = (leaf(&alike[0]).mean_forecast()[0] - mean) / width;
            let quantile = QUANTILES * below / total + 1e-6;
            // Both rise with the forecast, so their sum changes whenever either does.
            let bin = if width > 0.0 {
                (steps + BIN_OFFSET).floor() + quantile.floor()
            } else {
                0.0
            };
            below += weight(alike);
            alike.iter_mut().for_each(|place| place.bin = bin as i64);
        }
    }

    /// The spread of the forecasts within leaves, once the grid has had to widen.
    fn grid_spread(&self, members: &[u32]) -> f64 {
        if self.level == 0 {
            return 0.0;
        }
        let leaves = members.iter().map(|&leaf| &self.leaves[leaf as usize]);
        let spread = |leaf: &Leaf| match self.kind {
            Kind::Mean => 0.25 * grid::width(self.level).powi(2) * leaf.weight(),
            _ => self.probability_spread(leaf),
        };
        leaves.filter(|leaf| leaf.rows > 1.0).map(spread).sum()
    }

    /// Σ w ‖f − f̄‖², which is how much more the mean forecast varies than the rows' own do.
    fn probability_spread(&self, rows: &Leaf) -> f64 {
        let own = rows.implied_variance / rows.residuals.weight_squares;
        rows.weight() * (self.kind.implied_variance(&rows.mean_forecast()) - own).max(0.0)
    }

    /// Weight × the error that clearly goes with the differences among a cell's forecasts.
    ///
    /// Bins see only the two likeliest classes. The regression of r on f − f̄ sees the others, and
    /// needs no further sums, since 2 ⟨r, f⟩ = (1 − ‖f‖²) − ‖r‖².
    fn trend(&self, members: &[u32]) -> f64 {
        if self.kind.width() < 3 {
            return 0.0;
        }
        let rows = Leaf::union(self.leaves, members);
        let (spread, row_weight) = (
            self.probability_spread(&rows),
            rows.residuals.weight_squares / rows.weight(),
        );
        if spread < 1e-5 * rows.weight() {
            return 0.0;
        }
        let at_mean = (rows.residuals.sum).sum_with(&rows.mean_forecast(), |r, f| r * f);
        let covariance = 0.5 * (rows.implied_variance / row_weight - rows.loss) - at_mean;
        // No direction of a residual has a variance above ½.
        let chance = 2.5 * (0.5 * row_weight).sqrt();
        (covariance.abs() / spread.sqrt() - chance).max(0.0).powi(2)
    }

    /// The square of half the tolerance that the forecasts themselves suggest.
    fn allowance(&self) -> f64 {
        let tolerance = match self.kind {
            Kind::Mean => 0.1 * self.forecast_deviation,
            kind => kind.tolerance(&self.total.mean_forecast()),
        };
        (0.5 * tolerance).powi(2)
    }
}
