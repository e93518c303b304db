//! The term h(i, j) of rows that meet in the ring.

use std::any::Any;

use perf_math::simd::MAX_LANES;
use perf_math::special::FRAC_1_SQRT_PI;
use perf_math::{Kernel, Real, dispatch};
use perf_models::law::Normal;
use perf_models::law::formula::Family;

use super::ring::Terms;
use super::{EnergyForecast, EnergySummary, Record};
use crate::Result;

/// The distances between the outcomes of some rows.
pub(super) struct Distances {
    /// One outcome after another.
    points: Vec<f64>,
    dimensions: usize,
}

impl Distances {
    pub fn new<F: EnergyForecast<Y>, Y>(summary: &EnergySummary<F, Y>, rows: &[u32]) -> Self {
        let point = |&row: &u32| F::coordinates(&summary.records[row as usize].outcome);
        let dimensions = rows.first().map_or(1, |row| point(row).len());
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
    /// The locations, scales and outcomes, if the forecasts are normal laws of one number. They
    /// are padded so that a whole vector can be loaded from any row.
    normals: Option<[Vec<f64>; 3]>,
}

impl<'a, F: EnergyForecast<Y>, Y> Kernels<'a, F, Y> {
    pub fn new(summary: &'a EnergySummary<F, Y>, rows: &[u32]) -> Self {
        let distances = Distances::new(summary, rows);
        let records = rows.iter().map(|&row| &summary.records[row as usize]);
        let rows: Vec<_> = records
            .map(|record| (record, &summary.forecasts[record.forecast]))
            .collect();
        let column = |parameter: fn(&Normal) -> f64| {
            let laws = rows
                .iter()
                .map(|&(_, law)| (law as &dyn Any).downcast_ref());
            let padding = [Some(1.0); MAX_LANES];
            laws.map(|law| law.map(parameter)).chain(padding).collect()
        };
        let padded = |locs, scales| {
            [
                locs,
                scales,
                [&distances.points[..], &[0.0; MAX_LANES]].concat(),
            ]
        };
        let normals = Option::zip(column(Normal::loc), column(Normal::scale));
        Self {
            normals: normals.map(|(locs, scales)| padded(locs, scales)),
            rows,
            distances,
        }
    }
}

impl<F: EnergyForecast<Y>, Y> Terms for Kernels<'_, F, Y> {
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()> {
        if let Some(columns) = &self.normals {
            dispatch(NormalTerms(columns, lag, terms));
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

struct NormalTerms<'a>(&'a [Vec<f64>; 3], usize, &'a mut [f64]);

impl Kernel for NormalTerms<'_> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let Self([locs, scales, outcomes], lag, terms) = self;
        for (index, terms) in terms.chunks_mut(R::LANES).enumerate() {
            let (i, j) = (index * R::LANES, index * R::LANES + lag);
            let f = [zero.load(&locs[i..]), zero.load(&scales[i..])];
            let g = [zero.load(&locs[j..]), zero.load(&scales[j..])];
            let (a, b) = (zero.load(&outcomes[i..]), zero.load(&outcomes[j..]));
            // X − Z is normal too, and its loss at 0 is E|X − Z| less its own half spread.
            let scale = (f[1].squared() + g[1].squared()).sqrt();
            let divergence = (scale - f[1] - g[1])
                .mul_add(FRAC_1_SQRT_PI, Normal::cramer([f[0] - g[0], scale], zero));
            let losses = Normal::cramer(f, b) + Normal::cramer(g, a) - divergence;
            let values = (losses - (a - b).abs()) * 0.5;
            terms.copy_from_slice(&values.lanes()[..terms.len()]);
        }
    }
}
