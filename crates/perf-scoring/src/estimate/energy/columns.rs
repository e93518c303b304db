//! The terms of normal laws and of ensembles, with one pair of rows in each vector lane.

use std::any::Any;

use perf_math::simd::{MAX_LANES, prefetch};
use perf_math::special::FRAC_1_SQRT_PI;
use perf_math::{Kernel, Real, dispatch, distance, sort};
use perf_models::law::formula::Family;
use perf_models::law::{Ensemble, Normal, VectorEnsemble};

use super::normal_vector::mean_norm;

/// Larger ensembles would take too much room to copy.
const MAX_COORDINATES: usize = 4096;

/// Some rows, laid out so that a whole vector can be loaded from any of them.
pub(super) struct Columns {
    form: Form,
    /// One for each coordinate.
    outcomes: Vec<Vec<f64>>,
    parameters: Vec<Vec<f64>>,
}

/// What the parameters are.
#[derive(Clone, Copy)]
enum Form {
    /// The location and the scale of each coordinate in turn.
    Normal,
    /// The members of an ensemble of numbers.
    Ascending,
    /// The coordinates of each member in turn.
    Points,
}

impl Columns {
    /// `None` unless the laws are all of one such form and size. `outcomes` lie end to end.
    pub fn new<'a, F: Any>(
        laws: impl Iterator<Item = &'a F> + Clone,
        outcomes: &[f64],
        dimensions: usize,
    ) -> Option<Self> {
        let laws = laws.map(|law| law as &dyn Any);
        let normals: Option<Vec<_>> = laws.clone().map(normals).collect();
        let (form, parameters) = if let Some(laws) = normals {
            let columns = (0..dimensions).flat_map(|axis| {
                [Normal::loc, Normal::scale].map(|of| padded(laws.iter().map(|law| of(&law[axis]))))
            });
            (Form::Normal, columns.collect())
        } else {
            let (form, size) =
                members(laws.clone().next()?).map(|(form, law)| (form, law.len()))?;
            let laws: Vec<&[f64]> = laws
                .map(|law| Some(members(law)?.1))
                .collect::<Option<_>>()?;
            if size > MAX_COORDINATES || laws.iter().any(|law| law.len() != size) {
                return None;
            }
            laws.iter().for_each(|law| prefetch(law, 0));
            let column = |index| padded(laws.iter().map(|law| law[index]));
            (form, (0..size).map(column).collect())
        };
        let coordinate = |axis| padded(outcomes[axis..].iter().step_by(dimensions).copied());
        Some(Self {
            form,
            outcomes: (0..dimensions).map(coordinate).collect(),
            parameters,
        })
    }

    /// See [`Terms::at_lag`](super::ring::Terms::at_lag).
    pub fn at_lag(&self, lag: usize, terms: &mut [f64]) {
        dispatch(AtLag(self, lag, terms));
    }
}

fn padded(values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.chain([1.0; MAX_LANES]).collect()
}

fn normals(law: &dyn Any) -> Option<&[Normal]> {
    let vector = || law.downcast_ref::<Vec<Normal>>().map(Vec::as_slice);
    law.downcast_ref().map(std::slice::from_ref).or_else(vector)
}

fn members(law: &dyn Any) -> Option<(Form, &[f64])> {
    if let Some(law) = law.downcast_ref::<Ensemble>() {
        return Some((Form::Ascending, law.members()));
    }
    let law = law.downcast_ref::<VectorEnsemble>()?;
    let coordinates = law.members().to_slice()?;
    law.weights()
        .is_none()
        .then_some((Form::Points, coordinates))
}

struct AtLag<'a>(&'a Columns, usize, &'a mut [f64]);

impl Kernel for AtLag<'_> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let Self(columns, lag, terms) = self;
        let (size, dimensions) = (columns.parameters.len(), columns.outcomes.len());
        let (mut f, mut g) = (vec![zero; size], vec![zero; size]);
        let (mut a, mut b) = (vec![zero; dimensions], vec![zero; dimensions]);
        let (mut gaps, mut pooled) = (vec![[zero; 2]; dimensions], vec![zero; 2 * size]);
        for (index, terms) in terms.chunks_mut(R::LANES).enumerate() {
            let row = index * R::LANES;
            load(&columns.parameters, [row, row + lag], [&mut f, &mut g]);
            load(&columns.outcomes, [row, row + lag], [&mut a, &mut b]);
            let crossed = match columns.form {
                Form::Ascending => of_ensembles(zero, [&f, &g], [a[0], b[0]], &mut pooled),
                Form::Points => of_vector_ensembles(zero, [&f, &g], [&a, &b]),
                Form::Normal if dimensions == 1 => {
                    of_normals(zero, [[f[0], f[1]], [g[0], g[1]]], [a[0], b[0]])
                }
                Form::Normal => of_normal_vectors(zero, [&f, &g], [&a, &b], &mut gaps),
            };
            let apart = match dimensions {
                1 => (a[0] - b[0]).abs(),
                _ => distance::between(zero, &a, &b, dimensions),
            };
            let twice = crossed - apart;
            terms.copy_from_slice(&(twice * 0.5).lanes()[..terms.len()]);
        }
    }
}

#[inline(always)]
fn load<R: Real>(columns: &[Vec<f64>], [i, j]: [usize; 2], [first, second]: [&mut [R]; 2]) {
    for ((first, second), column) in first.iter_mut().zip(second).zip(columns) {
        (*first, *second) = (first.load(&column[i..]), second.load(&column[j..]));
    }
}

/// E|X − b| + E|Z − a| − E|X − Z|, where X follows `f` and Z follows `g`, whose members ascend.
/// `pooled` is room for the members of both.
#[inline(always)]
fn of_ensembles<R: Real>(zero: R, [f, g]: [&[R]; 2], [a, b]: [R; 2], pooled: &mut [R]) -> R {
    let (share, mut misses) = (1.0 / f.len() as f64, zero);
    for ((&x, &z), both) in f.iter().zip(g).zip(pooled.as_chunks_mut().0) {
        misses = misses + ((x - b).abs() + (z - a).abs());
        *both = [x, z];
    }
    sort::each_lane(pooled.as_chunks_mut::<1>().0);
    let between = within(zero, pooled) - within(zero, f) - within(zero, g);
    between.mul_add(-share, misses) * share
}

/// The sum of the distances among ascending points: each gap, times the pairs that span it.
#[inline(always)]
fn within<R: Real>(zero: R, points: &[R]) -> R {
    let (mut total, mut below, size) = (zero, 0.0, points.len() as f64);
    for pair in points.windows(2) {
        below += 1.0;
        total = (pair[1] - pair[0]).mul_add(below * (size - below), total);
    }
    total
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

/// The same for ensembles of vectors.
#[inline(always)]
fn of_vector_ensembles<R: Real>(zero: R, [f, g]: [&[R]; 2], [a, b]: [&[R]; 2]) -> R {
    let (dimensions, share) = (a.len(), a.len() as f64 / f.len() as f64);
    let misses =
        distance::between(zero, f, b, dimensions) + distance::between(zero, g, a, dimensions);
    distance::between(zero, f, g, dimensions).mul_add(-share, misses) * share
}

/// The same for normal vectors. `gaps` is room for each coordinate.
#[inline(always)]
fn of_normal_vectors<R: Real>(
    zero: R,
    [f, g]: [&[R]; 2],
    [a, b]: [&[R]; 2],
    gaps: &mut [[R; 2]],
) -> R {
    let (f, g, mut misses) = (f.as_chunks::<2>().0, g.as_chunks::<2>().0, zero);
    for (law, outcome) in [(f, b), (g, a)] {
        for ((gap, &[loc, scale]), &y) in gaps.iter_mut().zip(law).zip(outcome) {
            *gap = [loc - y, scale.squared()];
        }
        misses = misses + mean_norm(zero, gaps);
    }
    for ((gap, f), g) in gaps.iter_mut().zip(f).zip(g) {
        *gap = [f[0] - g[0], f[1].squared() + g[1].squared()];
    }
    misses - mean_norm(zero, gaps)
}
