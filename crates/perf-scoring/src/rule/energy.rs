//! The energy score, which in one dimension is minus the CRPS.

use perf_math::{Mask, Real, distance};
use perf_models::Law;
use perf_models::law::formula::cramer_of_sorted;
use perf_models::law::{self, Ensemble, Univariate, VectorEnsemble};

use super::cloud::{Cloud, check_draws, evaluate};
use super::{Rule, check_outcome, for_parametric_laws, in_range};
use crate::Result;

pub(crate) const FAIR: &str = "a fair score";

/// The energy score, which is strictly proper among laws with a mean.
///
/// ```text
/// S = ½ E‖X − X′‖ − E‖X − y‖      for independent X and X′ from the forecast
/// ```
///
/// In one dimension its loss is the continuous ranked probability score (CRPS), ∫ (F(x) − [x ≥ y])² dx,
/// and its divergence is ∫ (F − P)² dx. An ensemble counts as its empirical law.
///
/// ```
/// use perf_scoring::ndarray::array;
/// use perf_scoring::perf_models::law::{Uniform, VectorEnsemble};
/// use perf_scoring::{Rule, rule::Energy};
///
/// assert!((Energy.loss(&Uniform::new(-1.0, 1.0)?, &2.0)? - 5.0 / 3.0).abs() < 1e-15);
///
/// let pair = VectorEnsemble::new(array![[0.0, 0.0], [3.0, 4.0]])?;
/// assert_eq!(Energy.loss(&pair, &vec![0.0, 0.0])?, 1.25);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy;

/// The fair energy score or CRPS, for two or more members known to be independent draws.
///
/// It leaves out the pairs of a member with itself, and so is unbiased for the score of the law that
/// the members came from. It is not proper for a forecaster who picks the members.
///
/// ```
/// use perf_scoring::perf_models::law::Ensemble;
/// use perf_scoring::{Rule, rule::{Energy, FairEnergy}};
///
/// let runs = Ensemble::new([0.0, 1.0, 2.0])?;
/// assert!((Energy.loss(&runs, &4.0)? - 23.0 / 9.0).abs() < 1e-15);
/// assert!((FairEnergy.loss(&runs, &4.0)? - 7.0 / 3.0).abs() < 1e-15);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FairEnergy;

macro_rules! by_cramer_distance {
    ($($law:ident),*) => {$(
        impl Rule<law::$law> for Energy {
            fn score(&self, forecast: &law::$law, &outcome: &f64) -> Result<f64> {
                check_outcome(outcome)?;
                in_range(-forecast.cramer_to(outcome))
            }

            fn expected_score(&self, forecast: &law::$law, truth: &law::$law) -> Result<f64> {
                in_range(-forecast.mean_cramer_to(truth))
            }

            fn entropy(&self, truth: &law::$law) -> Result<f64> {
                in_range(0.5 * truth.spread())
            }

            fn divergence(&self, forecast: &law::$law, truth: &law::$law) -> Result<f64> {
                in_range(forecast.cramer_distance(truth))
            }
        }
    )*};
}

for_parametric_laws!(by_cramer_distance);
by_cramer_distance!(Ensemble, WeightedEnsemble);

impl Rule<VectorEnsemble> for Energy {
    fn score(&self, forecast: &VectorEnsemble, outcome: &Vec<f64>) -> Result<f64> {
        evaluate(forecast, outcome, |cloud| -loss(cloud, false)).and_then(in_range)
    }

    fn expected_score(&self, forecast: &VectorEnsemble, truth: &VectorEnsemble) -> Result<f64> {
        expected_score(self, forecast, truth)
    }
}

impl Rule<Ensemble> for FairEnergy {
    fn score(&self, forecast: &Ensemble, &outcome: &f64) -> Result<f64> {
        check_draws(FAIR, forecast.members().len(), false)?;
        check_outcome(outcome)?;
        Ok(-cramer_of_sorted(
            forecast.members().as_chunks::<1>().0,
            outcome,
            true,
        ))
    }
}

impl Rule<VectorEnsemble> for FairEnergy {
    fn score(&self, forecast: &VectorEnsemble, outcome: &Vec<f64>) -> Result<f64> {
        check_draws(
            FAIR,
            forecast.members().nrows(),
            forecast.weights().is_some(),
        )?;
        evaluate(forecast, outcome, |cloud| -loss(cloud, true)).and_then(in_range)
    }

    fn expected_score(&self, forecast: &VectorEnsemble, truth: &VectorEnsemble) -> Result<f64> {
        expected_score(self, forecast, truth)
    }
}

/// Scores one outcome in full and the rest by their mean distance, so the pairs are summed only once.
fn expected_score(
    rule: &impl Rule<VectorEnsemble>,
    forecast: &VectorEnsemble,
    truth: &VectorEnsemble,
) -> Result<f64> {
    let miss = |outcome: &Vec<f64>| {
        let miss = evaluate(forecast, outcome, |mut cloud| {
            centre(&mut cloud) * mean_norm(&cloud)
        });
        miss.unwrap_or(f64::NAN)
    };
    let anchor = forecast.members().row(0).to_vec();
    let dimension = truth.members().ncols();
    perf_models::Error::unless_length("coordinates of the outcome", dimension, anchor.len())?;
    Ok(rule.score(forecast, &anchor)? + miss(&anchor) - truth.expect(miss))
}

#[inline(always)]
pub(crate) fn loss<R: Real>(mut cloud: Cloud<R>, fair: bool) -> R {
    let unit = centre(&mut cloud);
    let (zero, dimension) = (unit.splat(0.0), cloud.outcome.len());
    let half_spread = match cloud.weights {
        None => {
            let size = cloud.size() as f64;
            distance::within(zero, cloud.members, dimension) / (size * (size - f64::from(fair)))
        }
        Some(weights) => {
            let mut total = zero;
            for (index, member) in cloud.members.chunks_exact(dimension).enumerate() {
                let earlier = distance::weighted(zero, cloud.members, &weights[..index], member);
                total = earlier.mul_add(weights[index], total);
            }
            total
        }
    };
    (mean_norm(&cloud) - half_spread) * unit
}

/// Moves the outcome to the origin, and rescales if squares would leave the range of `f64`.
/// Returns the unit that the members are now measured in.
#[inline(always)]
fn centre<R: Real>(cloud: &mut Cloud<R>) -> R {
    let zero = cloud.outcome[0].splat(0.0);
    let mut largest = zero;
    for member in cloud.members.chunks_exact_mut(cloud.outcome.len()) {
        let mut own = zero;
        for (x, &y) in member.iter_mut().zip(&*cloud.outcome) {
            *x = *x - y;
            own = own.max(x.abs());
        }
        largest = largest.max(own);
    }
    cloud.outcome.fill(zero);
    let extreme = largest.greater(1e100) | (largest.less(1e-100) & largest.greater(0.0));
    let unit = zero.splat(1.0).replace(extreme, largest);
    if extreme.any() {
        for x in cloud.members.iter_mut() {
            *x = *x / unit;
        }
    }
    unit
}

/// E‖X − y‖.
#[inline(always)]
fn mean_norm<R: Real>(cloud: &Cloud<R>) -> R {
    let zero = cloud.outcome[0].splat(0.0);
    match cloud.weights {
        None => {
            distance::between(zero, cloud.members, cloud.outcome, cloud.outcome.len())
                / cloud.size() as f64
        }
        Some(weights) => distance::weighted(zero, cloud.members, weights, cloud.outcome),
    }
}
