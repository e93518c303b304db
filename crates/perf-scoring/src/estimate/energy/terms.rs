//! The term h(i, j) of rows that meet in the ring.

use std::any::Any;

use perf_math::simd::{MAX_LANES, prefetch};
use perf_math::special::FRAC_1_SQRT_PI;
use perf_math::{Kernel, Real, dispatch};
use perf_models::law::formula::Family;
use perf_models::law::{Ensemble, Normal};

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
        rows.iter()
            .for_each(|&row| prefetch(&summary.records, row as usize));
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

/// The root of each distance, which is on the scale of √D.
impl Terms for Distances {
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()> {
        for (row, term) in terms.iter_mut().enumerate() {
            *term = self.between(row, row + lag).sqrt();
        }
        Ok(())
    }
}

/// Up to here, all pairs of members on vectors are quicker than a merge of two ensembles.
const MAX_MEMBERS_ON_VECTORS: usize = 64;

/// h(i, j), written in losses so that it is finite wherever they are.
pub(super) struct Kernels<'a, F, Y> {
    rows: Vec<(&'a Record<Y>, &'a F)>,
    distances: Distances,
    columns: Option<Columns>,
}

/// Forecasts of one number, laid out so that a whole vector can be loaded from any row.
struct Columns {
    outcomes: Vec<f64>,
    /// The members of ensembles of one size, or else the location and the scale of normal laws.
    parameters: Vec<Vec<f64>>,
    are_members: bool,
}

impl<'a, F: EnergyForecast<Y>, Y> Kernels<'a, F, Y> {
    pub fn new(summary: &'a EnergySummary<F, Y>, rows: &[u32]) -> Self {
        let distances = Distances::new(summary, rows);
        let records = rows.iter().map(|&row| &summary.records[row as usize]);
        let rows: Vec<_> = records
            .map(|record| (record, &summary.forecasts[record.forecast]))
            .collect();
        // Rows that share a forecast need no more than their own losses.
        let differ = matches!(rows[..], [(a, _), (b, _), ..] if a.forecast != b.forecast);
        Self {
            columns: differ
                .then(|| Columns::new(&rows, &distances.points))
                .flatten(),
            rows,
            distances,
        }
    }
}

impl Columns {
    fn new<F: Any, R>(rows: &[(R, &F)], outcomes: &[f64]) -> Option<Self> {
        fn padded(values: impl Iterator<Item = f64>) -> Vec<f64> {
            values.chain([1.0; MAX_LANES]).collect()
        }
        fn all<'a, L: Any, F: Any, R>(rows: &[(R, &'a F)]) -> Option<Vec<&'a L>> {
            rows.iter()
                .map(|&(_, law)| (law as &dyn Any).downcast_ref())
                .collect()
        }
        let normals = all::<Normal, _, _>(rows);
        let parameters = if let Some(laws) = &normals {
            let column =
                |parameter: fn(&Normal) -> f64| padded(laws.iter().copied().map(parameter));
            vec![column(Normal::loc), column(Normal::scale)]
        } else {
            let laws = all::<Ensemble, _, _>(rows)?;
            let size = laws[0].members().len();
            if size > MAX_MEMBERS_ON_VECTORS || laws.iter().any(|law| law.members().len() != size) {
                return None;
            }
            laws.iter().for_each(|law| prefetch(law.members(), 0));
            let column = |member| padded(laws.iter().map(|law| law.members()[member]));
            (0..size).map(column).collect()
        };
        Some(Self {
            outcomes: padded(outcomes.iter().copied()),
            parameters,
            are_members: normals.is_none(),
        })
    }
}

impl<F: EnergyForecast<Y>, Y> Terms for Kernels<'_, F, Y> {
    fn at_lag(&self, lag: usize, terms: &mut [f64]) -> Result<()> {
        if let Some(columns) = &self.columns {
            dispatch(OnVectors(columns, lag, terms));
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

struct OnVectors<'a>(&'a Columns, usize, &'a mut [f64]);

impl Kernel for OnVectors<'_> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let Self(columns, lag, terms) = self;
        let size = columns.parameters.len();
        let (mut f, mut g) = (vec![zero; size], vec![zero; size]);
        for (index, terms) in terms.chunks_mut(R::LANES).enumerate() {
            let (i, j) = (index * R::LANES, index * R::LANES + lag);
            for ((f, g), column) in f.iter_mut().zip(&mut g).zip(&columns.parameters) {
                (*f, *g) = (zero.load(&column[i..]), zero.load(&column[j..]));
            }
            let (a, b) = (
                zero.load(&columns.outcomes[i..]),
                zero.load(&columns.outcomes[j..]),
            );
            let crossed = match columns.are_members {
                true => of_ensembles(zero, [&f, &g], [a, b]),
                false => of_normals(zero, [[f[0], f[1]], [g[0], g[1]]], [a, b]),
            };
            let values = (crossed - (a - b).abs()) * 0.5;
            terms.copy_from_slice(&values.lanes()[..terms.len()]);
        }
    }
}

/// E|X − b| + E|Z − a| − E|X − Z|, where X follows `f` and Z follows `g`.
#[inline(always)]
fn of_ensembles<R: Real>(zero: R, [f, g]: [&[R]; 2], [a, b]: [R; 2]) -> R {
    let (share, mut total) = (1.0 / f.len() as f64, zero);
    for (&x, &z) in f.iter().zip(g) {
        let mut between = zero;
        for &other in g {
            between = between + (x - other).abs();
        }
        total = total + between.mul_add(-share, (x - b).abs() + (z - a).abs());
    }
    total * share
}

/// The same for normal laws.
#[inline(always)]
fn of_normals<R: Real>(zero: R, [f, g]: [[R; 2]; 2], [a, b]: [R; 2]) -> R {
    // X − Z is normal too, and its loss at 0 is E|X − Z| less its own half spread.
    let scale = (f[1].squared() + g[1].squared()).sqrt();
    let at_zero = Normal::cramer([f[0] - g[0], scale], zero);
    let divergence = (scale - f[1] - g[1]).mul_add(FRAC_1_SQRT_PI, at_zero);
    Normal::cramer(f, b) + Normal::cramer(g, a) - divergence
}
