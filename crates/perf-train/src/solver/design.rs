//! The rows of one regression, read in place and standardised on the fly.

use perf_math::{Real, sum};

use super::group::{Column, Group, Indices, MAX_ROWS, VECTORS, each_row};
use super::survey;
use crate::data::check_features;
use crate::family::terms_of;
use crate::{Data, Result};

/// The centre of a column is the median of this many evenly spaced rows.
const MEDIAN_ROWS: usize = 63;
/// With more indicators than this, it is quicker to look up the one that is 1.
const MAX_DENSE_INDICATORS: usize = 16;
/// The column of a level that has no indicator.
pub(super) const NO_COLUMN: usize = usize::MAX;

/// A design matrix that is never stored: indicators of the actions, then the terms, each less its
/// centre and times its scale.
///
/// Most columns are *dense*, and are written out for a [`Group`] of rows at a time. A variable with
/// many levels is *sparse*, and gives only the column in which each row has its 1.
#[derive(Clone)]
pub(super) struct Design<'a> {
    data: &'a Data<'a>,
    /// `None` for all of them.
    rows: Option<&'a [usize]>,
    /// The action of each intercept. A lone intercept serves every row.
    pub actions: &'a [usize],
    dense: Vec<Dense>,
    /// Where the dense columns lie among all, in ascending order.
    pub dense_columns: Vec<usize>,
    /// Each with the column of each code.
    sparse: Vec<(Codes, Vec<usize>)>,
    pub centres: Vec<f64>,
    /// These take every value into [−1, 1], and are 0 for a column that is all centre. Such a column
    /// keeps a coefficient of 0, so indicators can be read as they are.
    pub scales: Vec<f64>,
    pub constant: Vec<bool>,
    /// Subtracted from every outcome.
    pub outcome_centre: f64,
    pub weight: f64,
}

/// What makes one or more dense columns.
#[derive(Clone)]
enum Dense {
    Ones,
    Quantity {
        feature: usize,
        term: usize,
    },
    /// A column for each of these codes.
    Indicators(Codes, Vec<usize>),
}

#[derive(Clone, Copy)]
enum Codes {
    Actions,
    Feature(usize),
}

impl<'a> Design<'a> {
    /// Surveys the features of these rows, of which there is at least one. `levels` are as in
    /// [`Encoded`](crate::family::Encoded).
    pub fn new(
        data: &'a Data<'a>,
        levels: &[usize],
        rows: Option<&'a [usize]>,
        actions: &'a [usize],
        centred: bool,
    ) -> Result<Self> {
        let terms = levels.iter().copied().map(terms_of).sum();
        let mut design = Self {
            data,
            rows,
            actions,
            dense: Vec::new(),
            dense_columns: Vec::new(),
            sparse: Vec::new(),
            centres: vec![0.0; terms],
            scales: Vec::new(),
            constant: Vec::new(),
            outcome_centre: 0.0,
            weight: 0.0,
        };
        design.weight = design.total_weight();
        design.lay_out(levels);
        let ranges = survey::ranges(&design, levels);
        if ranges.is_none() {
            check_features(data.features())?;
        }
        design.standardise(&ranges.unwrap_or_default(), centred);
        Ok(design)
    }

    fn lay_out(&mut self, levels: &[usize]) {
        if self.actions.len() == 1 {
            self.dense.push(Dense::Ones);
            self.dense_columns.push(0);
        } else {
            self.add_indicators(Codes::Actions, self.actions.to_vec(), 0);
        }
        let mut term = 0;
        for (feature, &levels) in levels.iter().enumerate() {
            let column = self.actions.len() + term;
            if levels == 0 {
                self.dense.push(Dense::Quantity { feature, term });
                self.dense_columns.push(column);
            } else {
                self.add_indicators(Codes::Feature(feature), (1..levels).collect(), column);
            }
            term += terms_of(levels);
        }
    }

    /// Gives each of the ascending `values` a column, from `first` on.
    fn add_indicators(&mut self, codes: Codes, values: Vec<usize>, first: usize) {
        if values.len() <= MAX_DENSE_INDICATORS {
            self.dense_columns.extend(first..first + values.len());
            self.dense.push(Dense::Indicators(codes, values));
            return;
        }
        let mut columns = vec![NO_COLUMN; values[values.len() - 1] + 1];
        for (value, column) in values.into_iter().zip(first..) {
            columns[value] = column;
        }
        self.sparse.push((codes, columns));
    }

    fn standardise(&mut self, ranges: &[(f64, f64)], centred: bool) {
        if centred {
            self.centres = ranges.iter().map(|range| range.0).collect();
            let features = self.data.features();
            for variable in &self.dense {
                // A median keeps 0 as the centre of a rare indicator, and ignores outliers.
                if let &Dense::Quantity { feature, term } = variable {
                    self.centres[term] = self.median(|row| features[[row, feature]]);
                }
            }
        }
        for (&(least, most), centre) in ranges.iter().zip(&self.centres) {
            let scale = (most - centre).max(centre - least).recip();
            let scale = if scale.is_finite() { scale } else { 0.0 };
            self.scales.push(scale);
            self.constant.push(least == most);
        }
    }

    /// Scales the quantities by their values within `limit` times their usual distance from the
    /// centre. Returns the rows that have no other, and each term that has one, with the factor by
    /// which its scale grew.
    pub fn ignore_outliers(&mut self, limit: f64) -> (Vec<usize>, Vec<(usize, f64)>) {
        let (features, mut terms) = (self.data.features(), Vec::new());
        let mut rows: Vec<usize> = (0..self.len()).map(|position| self.row(position)).collect();
        for variable in &self.dense {
            let &Dense::Quantity { feature, term } = variable else {
                continue;
            };
            let distance = |row: usize| (features[[row, feature]] - self.centres[term]).abs();
            let usual = self.median(distance);
            if usual > 0.0 && limit * usual * self.scales[term] < 1.0 {
                rows.retain(|&row| distance(row) <= limit * usual);
                let farthest = rows.iter().map(|&row| distance(row)).fold(usual, f64::max);
                terms.push((term, (farthest * self.scales[term]).recip()));
                self.scales[term] = farthest.recip();
            }
        }
        (rows, terms)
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

    pub fn sparse_variables(&self) -> usize {
        self.sparse.len()
    }

    /// How many rows one task takes: enough to be worth a thread and a Hessian of its own, in equal
    /// parts.
    pub fn chunk(&self) -> usize {
        let read = self.dense_columns.len() + self.sparse.len();
        let least = (super::PARALLEL_VALUES / read)
            .max(2 * (self.width() / read).pow(2))
            .max(4096);
        self.len()
            .div_ceil(self.len().div_ceil(least))
            .next_multiple_of(MAX_ROWS)
    }

    pub fn row(&self, position: usize) -> usize {
        self.rows.map_or(position, |rows| rows[position])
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

    #[inline(always)]
    pub fn group<R: Real>(&self, zero: R) -> Group<'a, R> {
        Group::new(zero, self.data, self.rows)
    }

    /// Writes out a group's dense columns, and the column of each row in each sparse variable.
    #[inline(always)]
    pub fn load<R: Real>(&self, group: &Group<R>, dense: &mut [Column<R>], sparse: &mut [Indices]) {
        let (zero, mut next) = (group.zero, 0);
        for variable in &self.dense {
            match variable {
                Dense::Ones => {
                    dense[next] = [zero.splat(1.0); VECTORS];
                    next += 1;
                }
                &Dense::Quantity { feature, term } => {
                    let (centre, scale) = (self.centres[term], self.scales[term]);
                    for (slot, values) in dense[next].iter_mut().zip(group.feature(feature)) {
                        *slot = (values - centre) * scale;
                    }
                    next += 1;
                }
                Dense::Indicators(codes, values) => {
                    let codes = codes.of(group);
                    for (column, &value) in dense[next..].iter_mut().zip(values) {
                        for (slot, codes) in column.iter_mut().zip(codes) {
                            *slot = zero.replace(codes.equals(value as f64), 1.0);
                        }
                    }
                    next += values.len();
                }
            }
        }
        for ((codes, columns), slots) in self.sparse.iter().zip(sparse) {
            each_row(&codes.of(group), |row, code| {
                slots[row] = columns[code as u32 as usize];
            });
        }
    }
}

impl Codes {
    #[inline(always)]
    fn of<R: Real>(self, group: &Group<R>) -> Column<R> {
        match self {
            Self::Actions => group.actions(),
            Self::Feature(feature) => group.feature(feature),
        }
    }
}
