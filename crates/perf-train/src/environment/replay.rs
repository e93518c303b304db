//! An environment made from a randomised trial.

use ndarray::ArrayView1;
use perf_models::{Conditional, Error as Input, Field, Law, Policy, SeededRng};
use rand::Rng;

use super::{Deployment, Environment};
use crate::data::check_each;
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
pub struct Replay<'a, P> {
    trial: Data<'a>,
    /// The trial's propensity of each row, or infinity for a row without weight.
    propensities: Vec<f64>,
    chances: Box<Chances<'a, P>>,
}

type Chances<'a, P> = dyn Fn(&P, &Data<'_>) -> Result<Vec<f64>> + 'a;

impl<'a, P: Predictor<Law: Law<Real = f64>>> Replay<'a, P> {
    /// Applies `policy` to each row's forecast.
    pub fn new(trial: Data<'a>, policy: impl Policy<Conditional<P::Law>> + 'a) -> Self {
        Self::with_chances(trial, move |predictor: &P, trial| {
            let forecasts = predictor.forecast(trial.features())?;
            Input::unless_length("rows forecast", forecasts.nrows(), trial.rows())?;
            let chance = |(row, laws): (usize, ArrayView1<'_, P::Law>)| {
                let chances = policy.weights(&Conditional::new(laws.iter().cloned())?)?;
                Input::unless_length(
                    "actions of the policy",
                    chances.len(),
                    trial.shape().actions,
                )?;
                f64::check_distribution(&chances, "action probabilities")
                    .map_err(|error| error.at("row", row))?;
                Ok(chances[trial.action(row)])
            };
            forecasts
                .rows()
                .into_iter()
                .enumerate()
                .map(chance)
                .collect()
        })
    }

    /// Decides for all rows at once. Given a predictor and the trial, `chances` returns the
    /// probability that each row would get the action that it got in the trial.
    pub fn with_chances(
        trial: Data<'a>,
        chances: impl Fn(&P, &Data<'_>) -> Result<Vec<f64>> + 'a,
    ) -> Self {
        let shares = trial.shares();
        let propensity = |row: usize| match trial.propensities() {
            _ if trial.weight(row) == 0.0 => f64::INFINITY,
            Some(propensities) => propensities[row],
            None => shares[trial.action(row)],
        };
        Self {
            propensities: (0..trial.rows()).map(propensity).collect(),
            trial,
            chances: Box::new(chances),
        }
    }
}

impl<P: Predictor<Law: Law<Real = f64>>> Environment<P> for Replay<'_, P> {
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>> {
        let chances = (self.chances)(predictor, &self.trial)?;
        Input::unless_length("rows decided", chances.len(), self.trial.rows())?;
        let is_probability = |chance: &f64| (*chance >= 0.0) & (*chance <= 1.0);
        check_each(
            &chances,
            is_probability,
            "the chance of the action",
            "from 0 to 1",
        )?;
        let ratios = || (chances.iter().zip(&self.propensities)).map(|(new, old)| new / old);
        let bound = ratios().fold(0.0, |most, ratio| if ratio > most { ratio } else { most });
        // No branch, since which rows are kept is a toss of a coin.
        let (mut kept, mut count) = (vec![0; chances.len()], 0);
        for (row, ratio) in ratios().enumerate() {
            kept[count] = row;
            count += usize::from(rng.random::<f64>() * bound < ratio);
        }
        if count == 0 {
            return Err(Error::NoOverlap);
        }
        let propensities: Vec<f64> = kept[..count].iter().map(|&row| chances[row]).collect();
        let log = self.trial.select(&kept[..count])?;
        Ok(Deployment::new(log.with_propensities(propensities)?))
    }
}
