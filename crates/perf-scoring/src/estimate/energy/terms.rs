//! The term h(i, j) of rows that meet in the ring.

use perf_math::simd::prefetch;

use super::columns::Columns;
use super::ring::Terms;
use super::{EnergyForecast, Record, Records};
use crate::Result;

/// The distances between the outcomes of some rows.
pub(super) struct Distances {
    /// One outcome after another.
    points: Vec<f64>,
    dimensions: usize,
}

impl Distances {
    pub fn new<F: EnergyForecast<Y>, Y>(records: &Records<F, Y>, rows: &[u32]) -> Self {
        let point = |&row: &u32| F::coordinates(&records.rows[row as usize].outcome);
        let dimensions = rows.first().map_or(1, |row| point(row).len());
        rows.iter()
            .for_each(|&row| prefetch(&records.rows, row as usize));
        let mut points = Vec::with_capacity(rows.len() * dimensions);
        rows.iter().for_each(|row| points.extend(point(row)));
        Self { points, dimensions }
    }

    #[inline]
    fn between(&self, i: usize, j: usize) -> f64 {
        let point = |row: usize| &self.points[row * self.dimensions..][..self.dimensions];
        match (point(i), point(j)) {
            ([a], [b]) => (a - b).abs(),
            (a, b) => (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).sqrt(),
        }
    }
}

impl Terms for Distances {
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()> {
        for (row, term) in terms.iter_mut().enumerate() {
            *term = self.between(row, row + lag);
        }
        Ok(())
    }
}

/// h(i, j), written in losses so that it is finite wherever they are.
pub(super) struct Kernels<'a, F, Y> {
    rows: Vec<(&'a Record<Y>, &'a F)>,
    distances: Distances,
    columns: Option<Columns>,
}

impl<'a, F: EnergyForecast<Y>, Y> Kernels<'a, F, Y> {
    pub fn new(records: &'a Records<F, Y>, rows: &[u32]) -> Self {
        let distances = Distances::new(records, rows);
        let with_forecast = |&row: &u32| {
            let record = &records.rows[row as usize];
            prefetch(&records.forecasts, record.forecast);
            (record, &records.forecasts[record.forecast])
        };
        let rows: Vec<_> = rows.iter().map(with_forecast).collect();
        // Rows that share a forecast need no more than their own losses.
        let differ = rows.iter().any(|row| row.0.forecast != rows[0].0.forecast);
        let laws = rows.iter().map(|&(_, law)| law);
        Self {
            columns: differ
                .then(|| Columns::new(laws, &distances.points, distances.dimensions))
                .flatten(),
            rows,
            distances,
        }
    }
}

impl<F: EnergyForecast<Y>, Y> Terms for Kernels<'_, F, Y> {
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()> {
        if let Some(columns) = &self.columns {
            columns.at_lag(lag, terms);
            return Ok(());
        }
        for (row, term) in terms.iter_mut().enumerate() {
            let ((a, f), (b, g)) = (self.rows[row], self.rows[row + lag]);
            let losses = match a.forecast == b.forecast {
                true => a.loss + b.loss,
                false => f.loss(&b.outcome)? + g.loss(&a.outcome)? - f.divergence(g)?,
            };
            *term = 0.5 * (losses - self.distances.between(row, row + lag));
        }
        Ok(())
    }
}
