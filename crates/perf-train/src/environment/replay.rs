//! An environment made from a randomised trial.

use std::cell::RefCell;
use std::sync::Arc;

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
    /// Each action's share of the trial.
    shares: Vec<f64>,
    chances: Box<Chances<'a, P>>,
    room: RefCell<Room>,
}

type Chances<'a, P> = dyn Fn(&P, &Data<'_>, &mut [f64]) -> Result<()> + 'a;

/// Memory that every deployment uses again, since fresh pages cost as much as the work on them.
struct Room {
    chances: Vec<f64>,
    kept: Vec<usize>,
    /// Copied only if an earlier deployment still holds it.
    log: Arc<Data<'static>>,
}

impl<'a, P: Predictor<Law: Law<Real = f64>>> Replay<'a, P> {
    /// Applies `policy` to each row's forecast.
    pub fn new(trial: Data<'a>, policy: impl Policy<Conditional<P::Law>> + 'a) -> Self {
        Self::with_chances(trial, move |predictor: &P, trial, of_rows| {
            let forecasts = predictor.forecast(trial.features())?;
            Input::unless_length("rows forecast", forecasts.nrows(), trial.rows())?;
            for (row, laws) in forecasts.rows().into_iter().enumerate() {
                let chances = policy.weights(&Conditional::new(laws.iter().cloned())?)?;
                Input::unless_length(
                    "actions of the policy",
                    chances.len(),
                    trial.shape().actions,
                )?;
                f64::check_distribution(&chances, "action probabilities")
                    .map_err(|error| error.at("row", row))?;
                of_rows[row] = chances[trial.action(row)];
            }
            Ok(())
        })
    }

    /// Decides for all rows at once. Given a predictor, the trial and a slot for each row, `chances`
    /// sets every slot to the probability that its row would get the action that it got in the trial.
    pub fn with_chances(
        trial: Data<'a>,
        chances: impl Fn(&P, &Data<'_>, &mut [f64]) -> Result<()> + 'a,
    ) -> Self {
        Self {
            shares: trial.shares(),
            room: RefCell::new(Room {
                chances: vec![f64::NAN; trial.rows()],
                kept: vec![0; trial.rows()],
                log: Arc::new(Data::empty()),
            }),
            trial,
            chances: Box::new(chances),
        }
    }

    /// The trial's propensity of a row, or infinity for a row without weight.
    #[inline]
    fn propensity(&self, row: usize) -> f64 {
        match self.trial.propensities() {
            _ if self.trial.weight(row) == 0.0 => f64::INFINITY,
            Some(propensities) => propensities[row],
            None => self.shares[self.trial.action(row)],
        }
    }
}

impl<P: Predictor<Law: Law<Real = f64>>> Environment<P> for Replay<'_, P> {
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>> {
        let Room { chances, kept, log } = &mut *self.room.borrow_mut();
        (self.chances)(predictor, &self.trial, chances)?;
        let is_probability = |chance: &f64| (*chance >= 0.0) & (*chance <= 1.0);
        check_each(
            chances,
            is_probability,
            "the chance of the action",
            "from 0 to 1",
        )?;
        let ratios = || (chances.iter().enumerate()).map(|(row, new)| new / self.propensity(row));
        let bound = ratios().fold(0.0, |most, ratio| if ratio > most { ratio } else { most });
        // No branch, since which rows are kept is a toss of a coin.
        let mut count = 0;
        for (row, ratio) in ratios().enumerate() {
            kept[count] = row;
            count += usize::from(rng.random::<f64>() * bound < ratio);
        }
        if count == 0 {
            return Err(Error::NoOverlap);
        }
        (self.trial).select_into(&kept[..count], Some(chances), Arc::make_mut(log))?;
        Ok(Deployment {
            data: Arc::clone(log),
            truths: None,
        })
    }
}
