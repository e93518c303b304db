//! The variogram score.

use perf_math::Real;
use perf_models::law::VectorEnsemble;
use perf_models::law::formula::Domain;

use super::cloud::{Cloud, evaluate};
use super::{Rule, in_range};
use crate::Result;

/// Members that share one pass over the running sums.
const GROUP: usize = 4;

/// The variogram score of order p (Scheuerer and Hamill 2015), which tests how coordinates move together.
/// It is proper but not strictly: it cannot see a shift of all coordinates.
///
/// ```text
/// S = −Σ_{i,j} (|y_i − y_j|^p − E|X_i − X_j|^p)²      over ordered pairs, with unit weights
/// ```
///
/// ```
/// use perf_scoring::ndarray::array;
/// use perf_scoring::perf_models::law::VectorEnsemble;
/// use perf_scoring::{Rule, rule::Variogram};
///
/// let runs = VectorEnsemble::new(array![[0.0, 1.0], [0.0, 9.0]])?;
/// assert_eq!(Variogram::new(0.5)?.loss(&runs, &vec![5.0, 5.0])?, 8.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variogram {
    p: f64,
}

impl Variogram {
    /// The score of order `p`, which must be above 0. The usual choice is ½.
    pub fn new(p: f64) -> Result<Self> {
        Domain::Positive.check("p", p)?;
        Ok(Self { p })
    }

    /// `sums` is room for one number for each coordinate.
    #[inline(always)]
    pub(crate) fn cloud_loss<R: Real>(&self, cloud: Cloud<R>, sums: &mut [R]) -> R {
        let p = self.p;
        match p {
            0.5 => loss(
                cloud,
                sums,
                #[inline(always)]
                |gap| gap.quick_sqrt(),
            ),
            1.0 => loss(
                cloud,
                sums,
                #[inline(always)]
                |gap| gap,
            ),
            2.0 => loss(
                cloud,
                sums,
                #[inline(always)]
                |gap| gap * gap,
            ),
            _ => loss(
                cloud,
                sums,
                #[inline(always)]
                |gap| (gap.ln() * p).exp(),
            ),
        }
    }
}

impl Rule<VectorEnsemble> for Variogram {
    fn score(&self, forecast: &VectorEnsemble, outcome: &Vec<f64>) -> Result<f64> {
        evaluate(forecast, outcome, |cloud| {
            -self.cloud_loss(cloud, &mut vec![0.0; outcome.len()])
        })
        .and_then(in_range)
    }
}

#[inline(always)]
fn loss<R: Real>(cloud: Cloud<R>, sums: &mut [R], power: impl Fn(R) -> R) -> R {
    let (zero, dimension) = (cloud.outcome[0].splat(0.0), cloud.outcome.len());
    let divisor = if cloud.weights.is_some() {
        1.0
    } else {
        cloud.size() as f64
    };
    let mut total = zero;
    for axis in 1..dimension {
        let sums = &mut sums[..axis];
        sums.fill(zero);
        let grouped = cloud.size() / GROUP * GROUP;
        for first in (0..grouped).step_by(GROUP) {
            add_members::<R, GROUP>(&cloud, first, sums, &power);
        }
        for first in grouped..cloud.size() {
            add_members::<R, 1>(&cloud, first, sums, &power);
        }
        for (&sum, &other) in sums.iter().zip(&*cloud.outcome) {
            let error = power((cloud.outcome[axis] - other).abs()) - sum / divisor;
            total = error.mul_add(error, total);
        }
    }
    total * 2.0
}

/// Adds the power of each gap between a coordinate and those before it, which `sums` has one place
/// each for, over `N` members.
#[inline(always)]
fn add_members<R: Real, const N: usize>(
    cloud: &Cloud<R>,
    first: usize,
    sums: &mut [R],
    power: &impl Fn(R) -> R,
) {
    let axis = sums.len();
    let one = cloud.outcome[0].splat(1.0);
    let mut members = [(&cloud.members[..axis], one, one); N];
    for (offset, slot) in members.iter_mut().enumerate() {
        let member = &cloud.members[(first + offset) * cloud.outcome.len()..];
        let weight = if let Some(weights) = cloud.weights {
            weights[first + offset]
        } else {
            one
        };
        *slot = (&member[..axis], member[axis], weight);
    }
    for (other, sum) in sums.iter_mut().enumerate() {
        for &(earlier, x, weight) in &members {
            *sum = power((x - earlier[other]).abs()).mul_add(weight, *sum);
        }
    }
}
