//! The log score.

use perf_math::Real;
use perf_models::law::{self, Bernoulli, Categorical, Density, Finite};

use super::{Rule, check_outcome, for_parametric_laws, in_range};
use crate::Result;

/// The log score, ln f(y), which is strictly proper and unbounded. Nothing is clipped.
///
/// f is the mass of a class or count, or the density. The score is −∞ outside the support, and at a
/// finite end of the support it is the limit from inside. A continuous law of scale 0 scores +∞ at its point.
///
/// ```
/// use perf_scoring::perf_models::law::{Bernoulli, Normal};
/// use perf_scoring::{Rule, rule::Log};
///
/// assert_eq!(Log.loss(&Bernoulli::new(0.0)?, &true)?, f64::INFINITY);
/// // The density has long underflowed here, but its logarithm has not.
/// assert!((Log.loss(&Normal::new(0.0, 1.0)?, &39.0)? - 761.4189385332047).abs() < 1e-12);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Log;

impl Rule<Bernoulli> for Log {
    fn score(&self, forecast: &Bernoulli, &outcome: &bool) -> Result<f64> {
        Ok(binary_score(forecast.p(), outcome))
    }
}

impl Rule<Categorical> for Log {
    fn score(&self, forecast: &Categorical, outcome: &usize) -> Result<f64> {
        Ok(forecast.mass(outcome)?.ln())
    }
}

macro_rules! by_density {
    ($($law:ident),*) => {$(
        impl Rule<law::$law> for Log {
            fn score(&self, forecast: &law::$law, &outcome: &f64) -> Result<f64> {
                check_outcome(outcome)?;
                in_range(forecast.ln_density(outcome))
            }

            fn expected_score(&self, forecast: &law::$law, truth: &law::$law) -> Result<f64> {
                in_range(forecast.mean_ln_density(truth))
            }

            fn divergence(&self, forecast: &law::$law, truth: &law::$law) -> Result<f64> {
                let (best, ours) = (truth.mean_ln_density(truth), forecast.mean_ln_density(truth));
                // A point mass expects +∞ of itself.
                in_range(if best == ours { 0.0 } else { best - ours })
            }
        }
    )*};
}

for_parametric_laws!(by_density);

/// ln p if the event happened, and otherwise ln(1 − p), with one logarithm.
#[inline(always)]
pub(crate) fn binary_score<R: Real>(p: R, happened: R::Mask) -> R {
    let rest = p.complement();
    let rounding = rest.complement() - p;
    rest.replace(happened, p)
        .ln_plus(rounding.replace(happened, 0.0))
}
