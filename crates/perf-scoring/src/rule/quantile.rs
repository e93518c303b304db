//! Rules that see only some quantiles of the forecast. Each is proper but not strictly.

use perf_math::Real;
use perf_models::Error;
use perf_models::law::Univariate;
use perf_models::law::formula::Domain;

use super::{Rule, check_outcome};
use crate::Result;

/// The pinball (quantile) score of the forecast's quantile q at a level τ.
///
/// ```text
/// S = −τ (y − q) if y ≥ q, and otherwise −(1 − τ)(q − y)      with no factor 2
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Uniform;
/// use perf_scoring::{Rule, rule::Pinball};
///
/// assert_eq!(Pinball::new(0.25)?.loss(&Uniform::new(0.0, 8.0)?, &6.0)?, 1.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinball {
    level: f64,
}

/// The interval score of the forecast's central interval [l, u] of coverage 1 − α.
///
/// ```text
/// S = −(u − l) − (2 / α) (max(l − y, 0) + max(y − u, 0))
/// ```
///
/// ```
/// use perf_scoring::perf_models::law::Uniform;
/// use perf_scoring::{Rule, rule::Interval};
///
/// assert_eq!(Interval::new(0.5)?.loss(&Uniform::new(0.0, 8.0)?, &7.0)?, 8.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    alpha: f64,
}

/// The weighted interval score (WIS): twice the mean [`Pinball`] score over some levels.
///
/// For a median and K central intervals this is the usual form, with weight ½ on the absolute error of
/// the median, weight α/2 on each interval score, and divisor K + ½.
///
/// ```
/// use perf_scoring::perf_models::law::Uniform;
/// use perf_scoring::{Rule, rule::WeightedInterval};
///
/// let wis = WeightedInterval::new([0.0, 0.25, 0.5, 0.75, 1.0])?;
/// assert_eq!(wis.loss(&Uniform::new(1.0, 9.0)?, &5.0)?, 0.4);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedInterval {
    levels: Vec<f64>,
}

impl Pinball {
    /// The score at a level from 0 to 1.
    pub fn new(level: f64) -> Result<Self> {
        Domain::Probability.check("level", level)?;
        Ok(Self { level })
    }
}

impl Interval {
    /// The score of the interval that leaves out `alpha`, which must be above 0 and at most 1.
    pub fn new(alpha: f64) -> Result<Self> {
        Domain::PositiveProbability.check("alpha", alpha)?;
        Ok(Self { alpha })
    }

    fn levels(&self) -> [f64; 2] {
        [0.5 * self.alpha, 1.0 - 0.5 * self.alpha]
    }
}

impl WeightedInterval {
    /// The score at one or more levels from 0 to 1, in any order.
    pub fn new(levels: impl Into<Vec<f64>>) -> Result<Self> {
        let levels = levels.into();
        Error::unless_at_least("levels", levels.len(), 1)?;
        Domain::Probability.check_each("level", "entry", &levels)?;
        Ok(Self { levels })
    }

    /// `values` are the quantiles at this rule's levels.
    #[inline(always)]
    pub(crate) fn quantiles_loss<R: Real>(&self, values: &[R], y: R) -> R {
        let mut total = y.splat(0.0);
        for (&value, &level) in values.iter().zip(&self.levels) {
            total = total + pinball_loss(value, y.splat(level), y);
        }
        total / (0.5 * self.levels.len() as f64)
    }
}

impl<L: Univariate> Rule<L> for Pinball {
    fn score(&self, forecast: &L, &outcome: &f64) -> Result<f64> {
        check_outcome(outcome)?;
        Ok(-pinball_loss(
            finite_quantile(forecast, self.level),
            self.level,
            outcome,
        ))
    }

    fn expected_score(&self, forecast: &L, truth: &L) -> Result<f64> {
        Ok(-expected_pinball(forecast, truth, &[self.level]))
    }
}

impl<L: Univariate> Rule<L> for Interval {
    fn score(&self, forecast: &L, &outcome: &f64) -> Result<f64> {
        check_outcome(outcome)?;
        let [lower, upper] = self.levels().map(|level| forecast.quantile(level));
        Ok(-interval_loss(lower, upper, self.alpha, outcome))
    }

    fn expected_score(&self, forecast: &L, truth: &L) -> Result<f64> {
        Ok(-2.0 / self.alpha * expected_pinball(forecast, truth, &self.levels()))
    }
}

impl<L: Univariate> Rule<L> for WeightedInterval {
    fn score(&self, forecast: &L, &outcome: &f64) -> Result<f64> {
        check_outcome(outcome)?;
        let values: Vec<f64> = self
            .levels
            .iter()
            .map(|&level| finite_quantile(forecast, level))
            .collect();
        Ok(-self.quantiles_loss(&values, outcome))
    }

    fn expected_score(&self, forecast: &L, truth: &L) -> Result<f64> {
        Ok(-2.0 * expected_pinball(forecast, truth, &self.levels) / self.levels.len() as f64)
    }
}

/// An infinite end of the support has weight 0 in the loss, so any far value stands in for it.
fn finite_quantile(law: &impl Univariate, level: f64) -> f64 {
    law.quantile(level).clamp(0.5 * f64::MIN, 0.5 * f64::MAX)
}

/// The sum over levels of ½ E|Y − q| + (τ − ½)(E Y − q).
fn expected_pinball<L: Univariate>(forecast: &L, truth: &L, levels: &[f64]) -> f64 {
    let at = |&level: &f64| match (forecast.quantile(level), truth.mean()) {
        (value, _) if value.is_infinite() && (level == 0.0 || level == 1.0) => 0.0,
        (value, mean) if value.is_infinite() || !mean.is_finite() => f64::INFINITY,
        (value, mean) => 0.5 * truth.mean_distance(value) + (level - 0.5) * (mean - value),
    };
    levels.iter().map(at).sum()
}

#[inline(always)]
pub(crate) fn pinball_loss<R: Real>(value: R, level: R, y: R) -> R {
    let error = y - value;
    (error * level).max(error * (level - 1.0))
}

#[inline(always)]
pub(crate) fn interval_loss<R: Real>(lower: R, upper: R, alpha: R, y: R) -> R {
    upper - lower + (lower - y).max(y - upper).max(0.0) * 2.0 / alpha
}
