//! Rehearsing a retraining loop, with a marginal forecast beside a conditional one.
//!
//! [`trial`] replays a randomised trial under a [`Decision`] rule, with the built-in logistic
//! model or your own [`Learner`]. [`model`] runs the loop in a model file.
//!
//! ```
//! use perf_audit::model_file::{ModelFile, Source};
//! use perf_audit::retrain::{Ending, ModelOptions, model};
//!
//! let file = ModelFile::load(&Source::File("self-defeating".into()))?.with_explore(0.1)?;
//! let findings = model(&file, &ModelOptions::default())?;
//! assert_eq!(findings.marginal.ending, Ending::Cycling { period: 2 });
//! assert_eq!(findings.conditional.ending, Ending::Stable { after: 1 });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cross_fit;
mod decision;
mod draws;
mod error;
mod findings;
mod forecasts;
mod learner;
mod model;
#[cfg(test)]
mod tests;
mod trial;

use perf_scoring::rule::Brier;
use perf_train::Retraining;

pub use decision::{Decide, Decision};
pub use error::{Error, Failure};
pub use findings::{Findings, Loop, Optimum, Round};
pub use learner::{Learner, Training};
pub use model::{ModelOptions, model};
pub use perf_train::{Ending, History};
pub use trial::{MAX_TRIAL_FORECASTS, MAX_TRIAL_ROWS, TrialOptions, trial};

use crate::fit;

/// The most rounds of a loop.
pub const MAX_ROUNDS: usize = 10_000;

/// How the loop runs. Each field is the command's option of the same name.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// The most rounds.
    pub rounds: usize,
    /// Which logs each round trains on.
    pub history: History,
    /// The size of one gradient step on the log loss, to take each round in place of a full fit.
    pub step: Option<f64>,
    /// Weight rows by one over their propensity, as if every action had been equally likely.
    pub reweight: bool,
    /// The first forecast: none for ½, one for every action, or one for each in their order.
    /// The marginal loop starts from their mean.
    pub start: Vec<f64>,
    /// The seed of all sampling.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rounds: 20,
            history: History::Last,
            step: None,
            reweight: false,
            start: Vec::new(),
            seed: 0,
        }
    }
}

impl Options {
    fn check(&self) -> Result<(), fit::Error> {
        fit::Error::unless(
            (1..=MAX_ROUNDS).contains(&self.rounds),
            "--rounds",
            self.rounds as f64,
            "from 1 to 10000",
        )?;
        let step = self.step.unwrap_or(1.0);
        fit::Error::unless(
            step > 0.0 && step.is_finite(),
            "--step",
            step,
            "finite and above 0",
        )?;
        (self.start.iter()).try_for_each(|&p| {
            fit::Error::unless(p > 0.0 && p < 1.0, "--start", p, "above 0 and below 1")
        })
    }

    /// The first forecast for each action, or the one forecast of a marginal loop.
    fn first_forecast(&self, actions: &[String], marginal: bool) -> Result<Vec<f64>, Error> {
        let each = match self.start[..] {
            [] => vec![0.5; actions.len()],
            [all] => vec![all; actions.len()],
            _ if self.start.len() == actions.len() => self.start.clone(),
            _ => {
                return Err(Error::Start {
                    found: self.start.len(),
                    actions: actions.to_vec(),
                });
            }
        };
        let mean = each[0] + each.iter().map(|p| p - each[0]).sum::<f64>() / each.len() as f64;
        Ok(if marginal { vec![mean] } else { each })
    }

    /// The loop, which records the Brier loss: unlike the log loss, it is always finite.
    fn looping<'a>(&self) -> Retraining<'a, Brier> {
        Retraining::new(Brier)
            .rounds(self.rounds)
            .history(self.history)
            .seed(self.seed)
    }

    /// The policy to reweight to, if any.
    fn reference(&self, actions: usize) -> Option<Vec<f64>> {
        self.reweight.then(|| vec![1.0 / actions as f64; actions])
    }
}

fn log_odds(p: f64) -> f64 {
    (p / (1.0 - p)).ln()
}
