//! The classical losses over many rows at once, on every core and in the CPU's widest vectors.
//!
//! Each function takes the outcomes and the [`Forecasts`], checks their shapes, and returns
//! [`Losses`], which give a mean or one loss for each row. The formulas are those of [`rule`](crate::rule).
//!
//! ```
//! use perf_scoring::ndarray::array;
//! use perf_scoring::batch::{self, Forecasts};
//!
//! let observed = array![1.0, 2.5, 4.0];
//! let predicted = array![1.0, 2.0, 6.0];
//! let forecasts = Forecasts::Laplace { loc: predicted.view().into(), scale: 0.0.into() };
//!
//! // With no spread, the CRPS is the absolute error.
//! let losses = batch::crps(&observed, forecasts, false)?;
//! assert_eq!(losses.per_row()?, array![0.0, 0.5, 2.0]);
//! assert_eq!(losses.mean()?, 2.5 / 3.0);
//!
//! let forecasts = Forecasts::Normal { loc: 0.0.into(), scale: (&[1.0, -2.0, 1.0]).into() };
//! let error = batch::log(&observed, forecasts)?.mean().unwrap_err();
//! assert_eq!(error.to_string(), "row 1: scale is -2, but must be finite and at least 0");
//! # Ok::<(), perf_scoring::Error>(())
//! ```

mod classes;
mod ensemble;
mod forecasts;
mod input;
mod kernel;
mod losses;
mod parametric;
mod profile;
mod summaries;
mod values;

pub use forecasts::Forecasts;
pub use losses::Losses;
pub use values::{Element, Values};

use crate::rule::dawid_sebastiani::SAMPLE;
use crate::rule::{Variogram, energy::FAIR};
use crate::{Error, Result};
use classes::ClassRule;
use ensemble::EnsembleRule;
use parametric::LawRule;

/// The [`Brier`](crate::rule::Brier) loss of Bernoulli or categorical forecasts.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Bernoulli { p: (&[0.5, 0.25]).into() };
/// assert_eq!(batch::brier(&[true, false], forecasts)?.mean()?, 0.15625);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn brier<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    classes::losses(ClassRule::Brier, obs.into(), forecast)
}

/// The [`Log`](crate::rule::Log) loss of Bernoulli, categorical or parametric forecasts.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Exponential { rate: 1.0.into() };
/// assert_eq!(batch::log(&[1.0, 4.0], forecasts)?.mean()?, 2.5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn log<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Bernoulli { .. } | Forecasts::Categorical { .. } => {
            classes::losses(ClassRule::Log, obs.into(), forecast)
        }
        _ => parametric::losses(LawRule::Log, obs.into(), forecast),
    }
}

/// The [`Spherical`](crate::rule::Spherical) loss of Bernoulli or categorical forecasts.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Categorical { probs: (&[0.25; 4]).into() };
/// assert_eq!(batch::spherical(&[0, 3], forecasts)?.mean()?, 0.5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn spherical<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    classes::losses(ClassRule::Spherical, obs.into(), forecast)
}

/// The [`RankedProbability`](crate::rule::RankedProbability) loss of Bernoulli or categorical forecasts.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Categorical { probs: (&[1.0, 0.0, 0.0]).into() };
/// assert_eq!(batch::rps(&[1, 2], forecasts)?.mean()?, 1.5);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn rps<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    classes::losses(ClassRule::Ranked, obs.into(), forecast)
}

/// The CRPS of parametric forecasts or of ensembles of numbers: their [`Energy`](crate::rule::Energy) loss.
/// With `fair`, it is the [`FairEnergy`](crate::rule::FairEnergy) loss of ensembles without weights.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Ensemble { members: (&[0.0, 4.0]).into(), weights: None };
/// assert_eq!(batch::crps(&[2.0], forecasts, false)?.mean()?, 1.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn crps<'a>(
    obs: impl Into<Values<'a>>,
    forecast: Forecasts<'a>,
    fair: bool,
) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Ensemble { members, weights } => ensemble::losses(
            EnsembleRule::Energy { fair },
            false,
            obs.into(),
            members,
            weights,
        ),
        _ if fair => needs(FAIR, "an ensemble"),
        _ => parametric::losses(LawRule::Crps, obs.into(), forecast),
    }
}

/// The [`Energy`](crate::rule::Energy) loss of ensembles of vectors, or with `fair` their
/// [`FairEnergy`](crate::rule::FairEnergy) loss. For outcomes that are single numbers it is [`crps`].
///
/// ```
/// # use perf_scoring::ndarray::array;
/// # use perf_scoring::batch::{self, Forecasts};
/// let members = array![[[0.0, 0.0], [3.0, 4.0]]];
/// let forecasts = Forecasts::Ensemble { members: (&members).into(), weights: None };
/// assert_eq!(batch::energy(&array![[0.0, 0.0]], forecasts, false)?.mean()?, 1.25);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn energy<'a>(
    obs: impl Into<Values<'a>>,
    forecast: Forecasts<'a>,
    fair: bool,
) -> Result<Losses<'a>> {
    let obs = obs.into();
    match forecast {
        Forecasts::Ensemble { members, weights } if holds_vectors(&obs, &members) => {
            ensemble::losses(EnsembleRule::Energy { fair }, true, obs, members, weights)
        }
        _ => crps(obs, forecast, fair),
    }
}

/// The [`Variogram`] loss of order `p`, for ensembles of vectors.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// # use perf_scoring::ndarray::array;
/// let members = array![[[0.0, 1.0], [0.0, 9.0]]];
/// let forecasts = Forecasts::Ensemble { members: (&members).into(), weights: None };
/// assert_eq!(batch::variogram(&array![[5.0, 5.0]], forecasts, 0.5)?.mean()?, 8.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn variogram<'a>(
    obs: impl Into<Values<'a>>,
    forecast: Forecasts<'a>,
    p: f64,
) -> Result<Losses<'a>> {
    let obs = obs.into();
    match forecast {
        Forecasts::Ensemble { members, weights } if holds_vectors(&obs, &members) => {
            ensemble::losses(
                EnsembleRule::Variogram(Variogram::new(p)?),
                true,
                obs,
                members,
                weights,
            )
        }
        _ => needs(
            "the variogram score",
            "ensembles of vectors: n × m × d members and n × d outcomes",
        ),
    }
}

/// The [`DawidSebastiani`](crate::rule::DawidSebastiani) loss of moments, normal laws or ensembles.
///
/// The covariance of m members has the divisor m − `ddof`, where `ddof` is 0 or 1. It must be 0 for
/// weighted members and for the other forecasts.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Moments { mean: 1.0.into(), sd: 1.0.into() };
/// assert_eq!(batch::dawid_sebastiani(&[4.0], forecasts, 0)?.mean()?, 9.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn dawid_sebastiani<'a>(
    obs: impl Into<Values<'a>>,
    forecast: Forecasts<'a>,
    ddof: usize,
) -> Result<Losses<'a>> {
    perf_models::Error::unless(ddof <= 1, "ddof", ddof as f64, "0 or 1")?;
    let (obs, sample) = (obs.into(), ddof == 1);
    match forecast {
        Forecasts::Ensemble { members, weights } => {
            let vectors = holds_vectors(&obs, &members);
            ensemble::losses(
                EnsembleRule::DawidSebastiani { sample },
                vectors,
                obs,
                members,
                weights,
            )
        }
        _ if sample => needs(SAMPLE, "an ensemble"),
        Forecasts::Moments { mean, sd }
        | Forecasts::Normal {
            loc: mean,
            scale: sd,
        } => summaries::moments(obs, mean, sd),
        _ => needs(
            "the Dawid–Sebastiani score",
            "moments, a normal law or an ensemble",
        ),
    }
}

/// The [`Pinball`](crate::rule::Pinball) loss of one quantile in each row.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Quantile { value: 2.0.into(), level: 0.25.into() };
/// assert_eq!(batch::pinball(&[6.0, -2.0], forecasts)?.mean()?, 2.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn pinball<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Quantile { value, level } => summaries::pinball(obs.into(), value, level),
        _ => needs("the pinball score", "one quantile and its level"),
    }
}

/// The [`Interval`](crate::rule::Interval) loss of one central interval in each row.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Interval { lower: 2.0.into(), upper: 6.0.into(), alpha: 0.5.into() };
/// assert_eq!(batch::interval(&[7.0], forecasts)?.mean()?, 8.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn interval<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Interval {
            lower,
            upper,
            alpha,
        } => summaries::interval(obs.into(), [lower, upper, alpha]),
        _ => needs("the interval score", "an interval and its alpha"),
    }
}

/// The [`WeightedInterval`](crate::rule::WeightedInterval) loss of several quantiles in each row.
///
/// ```
/// # use perf_scoring::batch::{self, Forecasts};
/// let forecasts = Forecasts::Quantiles { levels: (&[0.25, 0.75]).into(), values: (&[3, 7]).into() };
/// assert_eq!(batch::wis(&[5.0], forecasts)?.mean()?, 1.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn wis<'a>(obs: impl Into<Values<'a>>, forecast: Forecasts<'a>) -> Result<Losses<'a>> {
    match forecast {
        Forecasts::Quantiles { levels, values } => summaries::quantiles(obs.into(), levels, values),
        _ => needs("the weighted interval score", "quantiles and their levels"),
    }
}

/// Rows come first, so n outcomes against n × m members are numbers, never one vector.
fn holds_vectors(obs: &Values, members: &Values) -> bool {
    obs.shape().len() > 1 || members.shape().len() > 2
}

fn needs<T>(method: &'static str, needs: &'static str) -> Result<T> {
    Err(Error::Assumption { method, needs })
}
