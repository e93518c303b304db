//! The Dawid–Sebastiani score.

use perf_math::Real;
use perf_models::law::formula::Domain;
use perf_models::law::{self, Ensemble, Univariate, VectorEnsemble, WeightedEnsemble};

use super::cloud::{Cloud, check_draws, evaluate};
use super::{Rule, check_outcome, for_parametric_laws};
use crate::{Error, Result};

pub(crate) const SAMPLE: &str = "a sample covariance";
/// A coordinate of which the earlier ones leave less than this share unexplained has only rounding left.
const SINGULAR: f64 = 1e-13;

/// The Dawid–Sebastiani score, which sees only the forecast's mean μ and covariance C. It is proper
/// but not strictly. C must be finite and invertible.
///
/// ```text
/// S = −ln det C − (y − μ)′ C⁻¹ (y − μ)
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Poisson;
/// use perf_scoring::{Rule, rule::DawidSebastiani};
///
/// assert_eq!(DawidSebastiani.loss(&Poisson::new(1.0)?, &4.0)?, 9.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DawidSebastiani;

/// [`DawidSebastiani`] with the sample covariance of m independent draws, whose divisor is m − 1.
///
/// ```
/// use perf_scoring::perf_models::law::Ensemble;
/// use perf_scoring::{Rule, rule::SampleDawidSebastiani};
///
/// let loss = SampleDawidSebastiani.loss(&Ensemble::new([0.0, 1.0, 2.0])?, &4.0)?;
/// assert!((loss - 9.0).abs() < 1e-14);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleDawidSebastiani;

macro_rules! by_moments {
    ($($law:ident),*) => {$(
        impl Rule<law::$law> for DawidSebastiani {
            fn score(&self, forecast: &law::$law, &outcome: &f64) -> Result<f64> {
                check_outcome(outcome)?;
                score_against(forecast, outcome, 0.0)
            }

            fn expected_score(&self, forecast: &law::$law, truth: &law::$law) -> Result<f64> {
                score_against(forecast, truth.mean(), truth.sd())
            }
        }
    )*};
}

for_parametric_laws!(by_moments);

/// The expected score when the outcome has this mean and standard deviation.
fn score_against(forecast: &impl Univariate, mean: f64, sd: f64) -> Result<f64> {
    let claimed = forecast.sd();
    Domain::Positive.check("the forecast's standard deviation", claimed)?;
    // An outcome with no mean has an infinite spread, and `hypot` lets that win over NaN.
    Ok(-moments_loss((mean - forecast.mean()).hypot(sd), claimed))
}

impl Rule<Ensemble> for DawidSebastiani {
    fn score(&self, forecast: &Ensemble, &outcome: &f64) -> Result<f64> {
        score_on_line(forecast.members().to_vec(), None, outcome, false)
    }
}

impl Rule<Ensemble> for SampleDawidSebastiani {
    fn score(&self, forecast: &Ensemble, &outcome: &f64) -> Result<f64> {
        check_draws(SAMPLE, forecast.members().len(), false)?;
        score_on_line(forecast.members().to_vec(), None, outcome, true)
    }
}

impl Rule<WeightedEnsemble> for DawidSebastiani {
    fn score(&self, forecast: &WeightedEnsemble, &outcome: &f64) -> Result<f64> {
        let total: f64 = forecast.members().iter().map(|[_, weight]| weight).sum();
        let (members, weights): (_, Vec<_>) = forecast
            .members()
            .iter()
            .map(|&[x, weight]| (x, weight / total))
            .unzip();
        score_on_line(members, Some(&weights), outcome, false)
    }
}

impl Rule<VectorEnsemble> for DawidSebastiani {
    fn score(&self, forecast: &VectorEnsemble, outcome: &Vec<f64>) -> Result<f64> {
        unless_singular(evaluate(forecast, outcome, |cloud| {
            -cloud_loss(cloud, false)
        })?)
    }
}

impl Rule<VectorEnsemble> for SampleDawidSebastiani {
    fn score(&self, forecast: &VectorEnsemble, outcome: &Vec<f64>) -> Result<f64> {
        check_draws(
            SAMPLE,
            forecast.members().nrows(),
            forecast.weights().is_some(),
        )?;
        unless_singular(evaluate(forecast, outcome, |cloud| {
            -cloud_loss(cloud, true)
        })?)
    }
}

fn score_on_line(
    mut members: Vec<f64>,
    weights: Option<&[f64]>,
    outcome: f64,
    sample: bool,
) -> Result<f64> {
    check_outcome(outcome)?;
    unless_singular(-cloud_loss(
        Cloud {
            members: &mut members,
            weights,
            outcome: &mut [outcome],
        },
        sample,
    ))
}

fn unless_singular(score: f64) -> Result<f64> {
    if score.is_nan() {
        Err(singular())
    } else {
        Ok(score)
    }
}

pub(crate) fn singular() -> Error {
    Error::Input(perf_models::Error::Parameter {
        name: "the determinant of the members' covariance",
        value: 0.0,
        expected: "above 0: the members must vary in every direction",
    })
}

#[inline(always)]
pub(crate) fn moments_loss<R: Real>(error: R, sd: R) -> R {
    sd.ln().mul_add(2.0, (error / sd).squared())
}

/// NaN if the covariance is singular.
///
/// Gram–Schmidt makes the coordinates uncorrelated, and then each is scored alone. Forming the
/// covariance would square the condition number.
#[inline(always)]
pub(crate) fn cloud_loss<R: Real>(mut cloud: Cloud<R>, sample: bool) -> R {
    let (zero, dimension) = (cloud.outcome[0].splat(0.0), cloud.outcome.len());
    let size = cloud.size() as f64;
    let divisor = if cloud.weights.is_some() {
        1.0
    } else {
        size - f64::from(sample)
    };
    let mut total = zero;
    for axis in 0..dimension {
        total = standardise_axis(&mut cloud, axis).ln().mul_add(2.0, total);
    }
    for axis in 0..dimension {
        let square = dot(&cloud, axis, axis);
        let sd = (square / divisor).sqrt();
        total = (total + moments_loss(cloud.outcome[axis], sd))
            .replace(square.less(SINGULAR * SINGULAR * size), f64::NAN);
        for later in axis + 1..dimension {
            let slope = -dot(&cloud, axis, later) / square;
            for member in cloud.members.chunks_exact_mut(dimension) {
                member[later] = member[axis].mul_add(slope, member[later]);
            }
            cloud.outcome[later] = cloud.outcome[axis].mul_add(slope, cloud.outcome[later]);
        }
    }
    total
}

/// Centres a coordinate, folds the root of each weight into it, and divides it by its largest size,
/// which is returned.
#[inline(always)]
fn standardise_axis<R: Real>(cloud: &mut Cloud<R>, axis: usize) -> R {
    let (zero, dimension) = (cloud.outcome[0].splat(0.0), cloud.outcome.len());
    // Measuring from the heaviest member keeps the digits of a small spread far from 0.
    let (mut origin, mut heaviest) = (cloud.members[axis], zero);
    for (member, &weight) in cloud
        .members
        .chunks_exact(dimension)
        .zip(cloud.weights.unwrap_or(&[]))
    {
        origin = origin.replace(weight.greater(heaviest), member[axis]);
        heaviest = heaviest.max(weight);
    }
    let equal = zero.splat(1.0 / cloud.size() as f64);
    let mut mean = zero;
    for (index, member) in cloud.members.chunks_exact(dimension).enumerate() {
        let weight = if let Some(weights) = cloud.weights {
            weights[index]
        } else {
            equal
        };
        mean = (member[axis] - origin).mul_add(weight, mean);
    }
    let mut largest = zero;
    for (index, member) in cloud.members.chunks_exact_mut(dimension).enumerate() {
        member[axis] = member[axis] - origin - mean;
        if let Some(weights) = cloud.weights {
            member[axis] = member[axis] * weights[index].sqrt();
        }
        largest = largest.max(member[axis].abs());
    }
    let shrink = largest.recip();
    for member in cloud.members.chunks_exact_mut(dimension) {
        member[axis] = member[axis] * shrink;
    }
    cloud.outcome[axis] = (cloud.outcome[axis] - origin - mean) * shrink;
    largest
}

#[inline(always)]
fn dot<R: Real>(cloud: &Cloud<R>, first: usize, second: usize) -> R {
    let mut total = cloud.outcome[0].splat(0.0);
    for member in cloud.members.chunks_exact(cloud.outcome.len()) {
        total = member[first].mul_add(member[second], total);
    }
    total
}
