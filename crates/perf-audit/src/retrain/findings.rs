//! How the two loops went.

use serde::Serialize;

use super::{Ending, History};
use crate::log::Accounting;

/// Probabilities that typically move by more than this have not settled, however noisy the logs.
const MAX_SETTLED_STEP: f64 = 0.25;

/// How the two loops went.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The trial's first source, or the model's title.
    pub source: String,
    /// What became of every row of a trial.
    pub rows: Option<Accounting>,
    /// Whether each round's log is a sample. Otherwise it is the exact law.
    pub sampled: bool,
    /// The actions.
    pub actions: Vec<String>,
    /// What each of a round's `forecasts` is for: an action, or an action and a class.
    pub forecast_names: Vec<String>,
    /// The decision rule, in words.
    pub rule: String,
    /// The share of actions that are picked uniformly.
    pub explore: f64,
    /// What the utility is, in words, if there is one.
    pub utility: Option<String>,
    /// Which logs each round trained on.
    pub history: History,
    /// The size of each gradient step, or `None` for a full fit.
    pub step: Option<f64>,
    /// Whether rows were reweighted to a uniform policy.
    pub reweight: bool,
    /// The folds in which a trial's rows were forecast by models that had not seen them, or 1.
    pub cross_fit: usize,
    /// The loop of a forecast that ignores the action.
    pub marginal: Loop,
    /// The loop of a forecast for each action.
    pub conditional: Loop,
    /// What limits the conclusions, each as a sentence.
    pub warnings: Vec<String>,
}

/// One retraining loop.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Loop {
    /// How it ended.
    pub ending: Ending,
    /// Each deployment. Round 0 deploys the first forecast.
    pub rounds: Vec<Round>,
    /// The forecast with the least performative risk that a search found, if one was made.
    pub optimum: Option<Optimum>,
}

/// One deployment, and the retraining that followed it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// The forecasts deployed, averaged over a trial's rows.
    pub forecasts: Vec<f64>,
    /// Their parameters, and what they brought about. The loss is the Brier loss.
    #[serde(flatten)]
    pub record: perf_train::Round,
}

/// The best forecast for the performative risk, beside the one that the loop ended on.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Optimum {
    /// The forecasts, as in a [`Round`].
    pub forecasts: Vec<f64>,
    /// Their mean Brier loss once deployed.
    pub loss: f64,
    /// That of the loop's last forecast.
    pub last_loss: f64,
    /// Whether the difference is more than rounding, or than three standard errors.
    pub is_better: bool,
    /// The largest difference between its forecasts and the loop's last.
    pub distance: f64,
}

impl Optimum {
    pub(super) fn new<P>(
        found: &perf_train::Optimum<P>,
        forecasts: Vec<f64>,
        last: &[f64],
    ) -> Self {
        let noise = found
            .risk
            .standard_error
            .hypot(found.start_risk.standard_error);
        Self {
            loss: found.risk.value,
            last_loss: found.start_risk.value,
            is_better: found.start_risk.value - found.risk.value > 3.0 * noise + 1e-9,
            distance: forecasts
                .iter()
                .zip(last)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f64::max),
            forecasts,
        }
    }
}

impl Findings {
    /// Adds the warnings that follow from the rounds, and withdraws an ending that noise explains.
    pub(super) fn with_warnings(mut self) -> Self {
        for (name, run) in [
            ("marginal", &mut self.marginal),
            ("conditional", &mut self.conditional),
        ] {
            let tail = &run.rounds[run.rounds.len() / 2..];
            let squares: f64 = tail.iter().map(|round| round.record.step.powi(2)).sum();
            let step = (squares / tail.len() as f64).sqrt();
            if self.sampled
                && matches!(run.ending, Ending::Stable { .. })
                && step > MAX_SETTLED_STEP
            {
                run.ending = Ending::OutOfRounds;
                self.warnings.push(format!(
                    "Chance alone moves the {name} forecast by about {:.0} points a round, which is too much to call \
                     settled. Use more rows, or a smaller --step.",
                    100.0 * step
                ));
            }
        }
        let rounds = &self.conditional.rounds;
        let starved = |action: &usize| {
            rounds[rounds.len() / 2..]
                .iter()
                .all(|round| round.record.unidentified.binary_search(action).is_ok())
        };
        let starved: Vec<&String> = (0..self.actions.len())
            .filter(starved)
            .map(|action| &self.actions[action])
            .collect();
        if !starved.is_empty() {
            self.warnings.push(format!(
                "The conditional loop stopped learning about {}: too few rows got it, so it keeps an old forecast that \
                 no log can correct. Raise --explore.",
                crate::suggest::list(&starved)
            ));
        }
        let swings = |action: usize| {
            let shares = || {
                rounds[rounds.len() / 2..]
                    .iter()
                    .map(|round| round.record.shares[action])
            };
            shares().fold(0.0, f64::max) - shares().fold(1.0, f64::min) > 0.5
        };
        if self.sampled
            && matches!(self.conditional.ending, Ending::Stable { .. })
            && (0..self.actions.len()).any(swings)
        {
            self.warnings.push(
                "The conditional forecast is stable only up to sampling noise, which is enough to flip most \
                 decisions in some rounds. Raise --explore, or use --history all."
                    .into(),
            );
        }
        if rounds
            .iter()
            .chain(&self.marginal.rounds)
            .any(|round| !round.record.converged)
        {
            self.warnings.push(
                "In some rounds a fit did not converge, most often because a few rows were predicted perfectly. \
                 A weak prior then kept the forecasts away from 0 and 1."
                    .into(),
            );
        }
        self
    }
}
