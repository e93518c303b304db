//! The rows of one regression, read in place and standardised on the fly.

use std::ops::Range;

use ndarray::{ArrayBase, Ix2, ViewRepr};
use perf_math::simd::{MAX_LANES, load_rows};
use perf_math::{Kernel, Mask, Real, dispatch, sum};

use crate::data::check_features;
use crate::family::terms_of;
use crate::{Data, Result};

/// The centre of a column is the median of this many evenly spaced rows.
const MEDIAN_ROWS: usize = 63;

/// A design matrix that is never stored: indicators of the actions, then the features, each less
/// its centre and times its scale.
#[derive(Clone)]
pub(super) struct Design<'a> {
    data: &'a Data<'a>,
    /// An `ArrayView2`, spelt out because the alias would make `'a` invariant.
    features: ArrayBase<ViewRepr<&'a f64>, Ix2, f64>,
    /// The same numbers, if they lie row after row, or column after column.
    by_row: Option<&'a [f64]>,
    by_column: Option<&'a [f64]>,
    /// Of each feature, if any is categorical: see [`Encoded`](crate::family::Encoded).
    levels: &'a [usize],
    /// `None` for all of them.
    rows: Option<&'a [usize]>,
    /// The action of each intercept. A lone intercept serves every row.
    pub actions: &'a [usize],
    pub centres: Vec<f64>,
    /// These take every value into [−1, 1], and are 0 for a column that is all centre.
    pub scales: Vec<f64>,
    pub constant: Vec<bool>,
    /// Subtracted from every outcome.
    pub outcome_centre: f64,
    pub weight: f64,
}

impl<'a> Design<'a> {
    /// Surveys the features of these rows, of which there is at least one.
    pub fn new(
        data: &'a Data<'a>,
        levels: &'a [usize],
        rows: Option<&'a [usize]>,
        actions: &'a [usize],
        centred: bool,
    ) -> Result<Self> {
        let features = data.features();
        let levels = if levels.iter().any(|&levels| levels > 0) {
            levels
        } else {
            &[]
        };
        // For each term, the column that it copies, unless it is an indicator.
        let sources: Vec<Option<usize>> = (0..features.ncols())
            .flat_map(|column| {
                let levels = levels.get(column).copied().unwrap_or(0);
                std::iter::repeat_n((levels == 0).then_some(column), terms_of(levels))
            })
            .collect();
        let mut design = Self {
            data,
            features,
            by_row: features.to_slice(),
            by_column: features.reversed_axes().to_slice(),
            levels,
            rows,
            actions,
            centres: vec![0.0; sources.len()],
            scales: Vec::new(),
            constant: Vec::new(),
            outcome_centre: 0.0,
            weight: 0.0,
        };
        design.weight = design.total_weight();
        let widest = |a: Option<Ranges>, b: Option<Ranges>| {
            Some(
                a?.into_iter()
                    .zip(b?)
                    .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))
                    .collect(),
            )
        };
        let ranges = sum::chunked(
            design.len(),
            design.chunk(),
            |positions| dispatch(Survey(&design, positions)),
            widest,
        );
        if ranges.is_none() {
            check_features(features)?;
        }
        for (term, (least, most)) in ranges.into_iter().flatten().enumerate() {
            // A median keeps 0 as the centre of a rare indicator, and ignores outliers.
            let centre = match sources[term] {
                _ if !centred => 0.0,
                Some(column) => design.median(|row| features[[row, column]]),
                None => least,
            };
            let scale = (most - centre).max(centre - least).recip();
            design.centres[term] = centre;
            design
                .scales
                .push(if scale.is_finite() { scale } else { 0.0 });
            design.constant.push(least == most);
        }
        Ok(design)
    }

    /// The same columns on some of the rows.
    pub fn on<'b>(&'b self, rows: &'b [usize]) -> Design<'b> {
        let mut design = Design {
            rows: Some(rows),
            ..self.clone()
        };
        design.weight = design.total_weight();
        design
    }

    pub fn len(&self) -> usize {
        self.rows.map_or(self.data.rows(), <[_]>::len)
    }

    pub fn is_weighted(&self) -> bool {
        self.data.weights().is_some()
    }

    pub fn width(&self) -> usize {
        self.actions.len() + self.centres.len()
    }

    /// How many rows one task takes: enough to be worth a thread, in equal parts.
    pub fn chunk(&self) -> usize {
        let least = (super::PARALLEL_VALUES / self.width()).max(4096);
        self.len()
            .div_ceil(self.len().div_ceil(least))
            .next_multiple_of(MAX_LANES)
    }

    #[inline(always)]
    pub fn row(&self, position: usize) -> usize {
        match self.rows {
            Some(rows) => rows[position],
            None => position,
        }
    }

    /// The intercept, the weight and the centred outcome of each row.
    pub fn outcomes(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let outcomes = self.data.outcomes();
        (0..self.len())
            .map(|position| self.row(position))
            .map(move |row| {
                let intercept = match self.actions {
                    [_] => 0,
                    actions => actions.partition_point(|&action| action < self.data.action(row)),
                };
                (
                    intercept,
                    self.data.weight(row),
                    outcomes[row] - self.outcome_centre,
                )
            })
    }

    pub fn median(&self, value: impl Fn(usize) -> f64) -> f64 {
        let positions = (0..self.len()).step_by(self.len().div_ceil(MEDIAN_ROWS));
        let mut values: Vec<f64> = positions
            .map(|position| value(self.row(position)))
            .collect();
        let middle = (values.len() - 1) / 2;
        *values.select_nth_unstable_by(middle, f64::total_cmp).1
    }

    fn total_weight(&self) -> f64 {
        match (self.data.weights(), self.rows) {
            (None, _) => self.len() as f64,
            (Some(weights), None) => sum::pairwise(weights),
            (Some(weights), Some(rows)) => rows.iter().map(|&row| weights[row]).sum(),
        }
    }

    /// Fills `columns` with the first rows of `positions`, one in each lane, and returns their
    /// outcomes and weights. Spare lanes repeat the last row, with weight 0.
    #[inline(always)]
    pub fn load<R: Real>(
        &self,
        zero: R,
        positions: Range<usize>,
        columns: &mut [R],
        scratch: &mut Scratch<R>,
    ) -> (R, R) {
        let batch = self.batch::<R>(&positions);
        let (intercepts, features) = columns.split_at_mut(self.actions.len());
        if let [intercept] = intercepts {
            *intercept = zero.splat(1.0);
        } else {
            let taken = batch.gather(
                zero,
                #[inline(always)]
                |row| self.data.action(row) as f64,
            );
            for (intercept, &action) in intercepts.iter_mut().zip(self.actions) {
                *intercept = zero.replace(taken.equals(action as f64), 1.0);
            }
        }
        let features = &mut features[..self.centres.len()];
        self.load_terms(zero, &batch, features, scratch);
        for ((feature, &centre), &scale) in features.iter_mut().zip(&self.centres).zip(&self.scales)
        {
            *feature = (*feature - centre) * scale;
        }
        let mut weights = match self.data.weights() {
            Some(weights) => batch.load(zero, weights),
            None => zero.splat(1.0),
        };
        if positions.len() < R::LANES {
            let lane = zero.load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
            weights = weights.replace(lane.at_least(positions.len() as f64), 0.0);
        }
        (
            batch.load(zero, self.data.outcomes()) - self.outcome_centre,
            weights,
        )
    }

    #[inline(always)]
    fn batch<R: Real>(&self, positions: &Range<usize>) -> Batch<'a> {
        let (first, count) = (self.row(positions.start), positions.len().min(R::LANES));
        let scattered = self.rows.map(|rows| &rows[positions.start..][..count]);
        let adjacent =
            count == R::LANES && scattered.is_none_or(|rows| rows[count - 1] - first == count - 1);
        Batch {
            first,
            count,
            scattered,
            adjacent,
        }
    }

    #[inline(always)]
    fn load_terms<R: Real>(
        &self,
        zero: R,
        batch: &Batch,
        terms: &mut [R],
        scratch: &mut Scratch<R>,
    ) {
        let Scratch { rows, codes } = scratch;
        self.load_features(
            zero,
            batch,
            if codes.is_empty() { terms } else { codes },
            rows,
        );
        let mut term = 0;
        for (&code, &levels) in codes.iter().zip(self.levels) {
            if levels == 0 {
                terms[term] = code;
            }
            for level in 1..levels {
                terms[term + level - 1] = zero.replace(code.equals(level as f64), 1.0);
            }
            term += terms_of(levels);
        }
    }

    #[inline(always)]
    fn load_features<R: Real>(
        &self,
        zero: R,
        batch: &Batch,
        columns: &mut [R],
        scratch: &mut [f64],
    ) {
        let width = columns.len();
        if let Some(values) = self.by_row {
            if batch.adjacent {
                return load_rows(&values[batch.first * width..], columns);
            }
            for lane in 0..R::LANES {
                let row = batch.row(lane);
                scratch[lane * width..][..width].copy_from_slice(&values[row * width..][..width]);
            }
            load_rows(scratch, columns);
        } else if let (Some(values), true) = (self.by_column, batch.adjacent) {
            let (mut start, rows) = (batch.first, self.features.nrows());
            for column in columns {
                *column = zero.load(&values[start..start + R::LANES]);
                start += rows;
            }
        } else if let Some(values) = self.by_column {
            for (index, column) in columns.iter_mut().enumerate() {
                *column = batch.load(zero, &values[index * self.features.nrows()..]);
            }
        } else {
            for (index, column) in columns.iter_mut().enumerate() {
                *column = batch.gather(
                    zero,
                    #[inline(always)]
                    |row| self.features[[row, index]],
                );
            }
        }
    }

    pub fn scratch<R: Real>(&self, zero: R) -> Scratch<R> {
        Scratch {
            // The spare row lets the last square be loaded whole.
            rows: vec![0.0; (MAX_LANES + 1) * self.features.ncols()],
            codes: vec![zero; self.levels.len()],
        }
    }
}

/// Room to gather scattered rows, and to hold features before they become terms.
pub(super) struct Scratch<R> {
    rows: Vec<f64>,
    codes: Vec<R>,
}

/// The ascending rows in the lanes of one vector.
struct Batch<'a> {
    first: usize,
    count: usize,
    scattered: Option<&'a [usize]>,
    /// Whether they fill the lanes with no gap between them.
    adjacent: bool,
}

impl Batch<'_> {
    #[inline(always)]
    fn row(&self, lane: usize) -> usize {
        let lane = lane.min(self.count - 1);
        match self.scattered {
            Some(rows) => rows[lane],
            None => self.first + lane,
        }
    }

    #[inline(always)]
    fn load<R: Real>(&self, zero: R, values: &[f64]) -> R {
        if self.adjacent {
            zero.load(&values[self.first..])
        } else {
            self.gather(
                zero,
                #[inline(always)]
                |row| values[row],
            )
        }
    }

    #[inline(always)]
    fn gather<R: Real>(&self, zero: R, value: impl Fn(usize) -> f64) -> R {
        let mut lanes = [0.0; MAX_LANES];
        for (lane, slot) in lanes[..R::LANES].iter_mut().enumerate() {
            *slot = value(self.row(lane));
        }
        zero.load(&lanes)
    }
}

/// The least and the greatest value of each feature.
type Ranges = Vec<(f64, f64)>;

/// Finds the ranges, or `None` if a value is not finite.
struct Survey<'a>(&'a Design<'a>, Range<usize>);

impl Kernel for Survey<'_> {
    type Output = Option<Ranges>;

    #[inline(always)]
    fn run<R: Real>(self, zero: R) -> Option<Ranges> {
        let Self(design, positions) = self;
        let (mut columns, mut scratch) = (vec![zero; design.centres.len()], design.scratch(zero));
        let mut ranges =
            vec![(zero.splat(f64::INFINITY), zero.splat(f64::NEG_INFINITY)); columns.len()];
        let mut finite = zero.finite();
        for start in positions.clone().step_by(R::LANES) {
            design.load_terms(
                zero,
                &design.batch::<R>(&(start..positions.end)),
                &mut columns,
                &mut scratch,
            );
            for ((least, most), &column) in ranges.iter_mut().zip(&columns) {
                (*least, *most, finite) = (
                    least.min(column),
                    most.max(column),
                    finite & column.finite(),
                );
            }
        }
        let across = |(least, most): &(R, R)| {
            let least = least.lanes().iter().copied().fold(f64::INFINITY, f64::min);
            (
                least,
                most.lanes()
                    .iter()
                    .copied()
                    .fold(f64::NEG_INFINITY, f64::max),
            )
        };
        finite.all().then(|| ranges.iter().map(across).collect())
    }
}
