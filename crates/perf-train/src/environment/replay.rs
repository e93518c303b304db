//! An environment made from a randomised trial.

use ndarray::{Array2, ArrayView2};
use perf_models::{Conditional, Error as Input, Field, Law, Policy, SeededRng};
use rand::Rng;

use super::{Deployment, Environment};
use crate::{Data, Error, Predictor, Result};

/// Replays a randomised trial under any policy, by rejection sampling.
///
/// ```text
/// keep row i with probability  π(aᵢ | xᵢ) / (M · propensityᵢ),  M the largest such ratio
/// ```
///
/// The rows kept are distributed as if the policy π had been in force. This assumes that the
/// outcome depends on the forecast only through the action, and that the trial could have given
/// every unit every action. Without logged propensities, each action's share of the trial is used.
///
/// Every deployment draws on the same rows, so a flexible model looks better on them than it is.
///
/// ```
/// use perf_models::{policy::Threshold, seeded};
/// use perf_train::environment::Replay;
/// use perf_train::{Data, Environment, Member, family::Rates};
///
/// let trial = Data::new(&[1.0, 1.0, 0.0, 1.0])?.with_actions(&[0, 0, 1, 1], 2)?;
/// let alarm = Member::new(Rates::binary().marginal(), trial.shape(), vec![0.9])?;
/// let world = Replay::new(trial, Threshold::new(0.5)?);
/// assert_eq!(world.deploy(&alarm, &mut seeded(0))?.data().outcomes(), [0.0, 1.0]);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub struct Replay<'a, P: Predictor> {
    trial: Data<'a>,
    shares: Vec<f64>,
    decide: Box<Decide<'a, P::Law>>,
}

type Decide<'a, L> = dyn Fn(ArrayView2<'_, L>, ArrayView2<'_, f64>) -> Result<Array2<f64>> + 'a;

impl<'a, P: Predictor<Law: Law<Real = f64>>> Replay<'a, P> {
    /// Applies `policy` to each row's forecast.
    pub fn new(trial: Data<'a>, policy: impl Policy<Conditional<P::Law>> + 'a) -> Self {
        Self::deciding(trial, move |forecasts, _| {
            let mut chances = Array2::zeros(forecasts.dim());
            for (mut chances, laws) in chances.rows_mut().into_iter().zip(forecasts.rows()) {
                let weights = policy.weights(&Conditional::new(laws.iter().cloned())?)?;
                Input::unless_length("actions of the policy", weights.len(), laws.len())?;
                chances
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(chance, weight)| *chance = weight);
            }
            Ok(chances)
        })
    }

    /// Decides for all rows at once: from the forecasts (rows × actions) and the features, to the
    /// probability of each action (rows × actions).
    pub fn deciding(
        trial: Data<'a>,
        decide: impl Fn(ArrayView2<'_, P::Law>, ArrayView2<'_, f64>) -> Result<Array2<f64>> + 'a,
    ) -> Self {
        Self {
            shares: trial.shares(),
            trial,
            decide: Box::new(decide),
        }
    }

    /// The probability that the policy gives each row's own action.
    fn chances(&self, predictor: &P) -> Result<Vec<f64>> {
        let (trial, actions) = (&self.trial, self.shares.len());
        let forecasts = predictor.forecast(trial.features())?;
        let chances = (self.decide)(forecasts.view(), trial.features())?;
        Input::unless_length("rows decided", chances.nrows(), trial.rows())?;
        Input::unless_length("actions of the policy", chances.ncols(), actions)?;
        let chances = chances.as_standard_layout();
        let own = |(row, chances): (usize, &[f64])| {
            f64::check_distribution(chances, "action probabilities")
                .map_err(|error| error.at("row", row))?;
            Ok(chances[trial.action(row)])
        };
        chances
            .as_slice()
            .unwrap_or_default()
            .chunks(actions)
            .enumerate()
            .map(own)
            .collect()
    }
}

impl<P: Predictor<Law: Law<Real = f64>>> Environment<P> for Replay<'_, P> {
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>> {
        let (trial, chances) = (&self.trial, self.chances(predictor)?);
        let ratio = |row: usize| match trial.propensities() {
            _ if trial.weight(row) == 0.0 => 0.0,
            Some(propensities) => chances[row] / propensities[row],
            None => chances[row] / self.shares[trial.action(row)],
        };
        let bound = (0..trial.rows()).map(ratio).fold(0.0, f64::max);
        let kept: Vec<usize> = (0..trial.rows())
            .filter(|&row| rng.random::<f64>() * bound < ratio(row))
            .collect();
        if kept.is_empty() {
            return Err(Error::NoOverlap);
        }
        let propensities: Vec<f64> = kept.iter().map(|&row| chances[row]).collect();
        Ok(Deployment::new(
            trial.select(&kept)?.with_propensities(propensities)?,
        ))
    }
}
