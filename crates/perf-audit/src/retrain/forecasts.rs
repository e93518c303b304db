//! The forecasts for the rows of a trial, as one table.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use perf_models::law::Bernoulli;
use perf_train::family::{Encoded, Logit};
use perf_train::{Data, Member, Predictor};

use crate::fit::sample::select_rows;

/// The forecasts for every row of the trial. The one "feature" that it reads is a row's number.
#[derive(Clone)]
pub(super) struct Forecasts<'a> {
    pub cases: &'a Cases,
    /// Cases × actions.
    pub table: Arc<Array2<f64>>,
    /// The built-in model of each fold.
    pub members: Vec<Member<Encoded<Logit>>>,
}

/// The sets of rows that share their forecasts: each row alone, or else each fold.
pub(super) struct Cases {
    /// The case of each row.
    pub of_row: Vec<usize>,
    /// The rows in each case.
    sizes: Vec<f64>,
    /// The cases of each fold, and their features.
    pub folds: Vec<(Vec<usize>, Array2<f64>)>,
}

impl Cases {
    /// Rows without features differ only in their fold, but the user's code is shown `every_row`.
    pub fn new(
        features: ArrayView2<'_, f64>,
        folds: &[u8],
        fold_count: usize,
        every_row: bool,
    ) -> Self {
        let mut cases = vec![Vec::new(); fold_count];
        let of_row: Vec<usize> = if features.ncols() == 0 && !every_row {
            cases = (0..fold_count).map(|fold| vec![fold]).collect();
            folds.iter().map(|&fold| fold.into()).collect()
        } else {
            (folds.iter().zip(0..)).for_each(|(&fold, row)| cases[usize::from(fold)].push(row));
            (0..folds.len()).collect()
        };
        let mut sizes = vec![0.0; cases.iter().map(Vec::len).sum()];
        of_row.iter().for_each(|&case| sizes[case] += 1.0);
        let with_features = |cases: Vec<usize>| {
            let own = select_rows(features, &cases);
            (cases, own)
        };
        Self {
            of_row,
            sizes,
            folds: cases.into_iter().map(with_features).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }
}

impl Forecasts<'_> {
    /// Each action's forecast, averaged over the rows.
    pub fn means(&self) -> Vec<f64> {
        let (sizes, rows) = (ndarray::aview1(&self.cases.sizes), self.cases.of_row.len());
        let columns = self.table.columns().into_iter();
        columns
            .map(|column| column.dot(&sizes) / rows as f64)
            .collect()
    }

    /// The forecasts with each action's log odds moved, or all by the same.
    pub fn shifted(&self, shifts: &[f64]) -> Self {
        let mut table = (*self.table).clone();
        for (mut column, shift) in table.columns_mut().into_iter().zip(shifts.iter().cycle()) {
            let factor = shift.clamp(-30.0, 30.0).exp();
            column.mapv_inplace(|p| p * factor / (p * factor + (1.0 - p)));
        }
        Self {
            cases: self.cases,
            table: Arc::new(table),
            members: Vec::new(),
        }
    }

    /// The laws of these (row number, action) pairs.
    fn laws(
        &self,
        pairs: impl ExactSizeIterator<Item = (f64, usize)>,
    ) -> perf_train::Result<Vec<Bernoulli>> {
        let mut laws = Vec::with_capacity(pairs.len());
        for (row, action) in pairs {
            laws.push(Bernoulli::new(
                self.table[[self.cases.of_row[row as usize], action]],
            )?);
        }
        Ok(laws)
    }
}

impl Predictor for Forecasts<'_> {
    type Law = Bernoulli;

    fn forecast(&self, rows: ArrayView2<'_, f64>) -> perf_train::Result<Array2<Bernoulli>> {
        let (count, actions) = (rows.nrows(), self.table.ncols());
        let pairs = (0..count * actions).map(|cell| (rows[[cell / actions, 0]], cell % actions));
        let laws = Array2::from_shape_vec((count, actions), self.laws(pairs)?);
        Ok(laws.expect("a law for each row and action"))
    }

    fn forecast_taken(&self, log: &Data<'_>) -> perf_train::Result<Vec<Bernoulli>> {
        let rows = log.features();
        self.laws((0..log.rows()).map(|row| (rows[[row, 0]], log.action(row))))
    }

    /// The mean forecasts, and then the built-in model's θ, averaged over the folds.
    fn parameters(&self) -> Vec<f64> {
        let length = self
            .members
            .first()
            .map_or(0, |member| member.theta().len());
        let mean = |index| {
            let each = self.members.iter().map(|member| member.theta()[index]);
            each.sum::<f64>() / self.members.len() as f64
        };
        let means = self.means().into_iter();
        means.chain((0..length).map(mean)).collect()
    }
}
