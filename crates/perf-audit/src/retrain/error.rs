//! Why a loop could not be rehearsed.

use crate::suggest::{list, quote};
use crate::{fit, log, model_file};

/// Whatever goes wrong in your own [`Learner`](super::Learner) or [`Decide`](super::Decide).
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Why a loop could not be rehearsed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// The table or an option is not valid.
    #[error(transparent)]
    Input(#[from] fit::Error),
    #[error(transparent)]
    Model(#[from] model_file::Error),
    #[error(transparent)]
    Train(perf_train::Error),
    /// Your own learner or rule failed, with this very error.
    #[error(transparent)]
    External(Failure),
    #[error(
        "{option} names {}, but the actions are {}",
        quote(name),
        list(actions)
    )]
    UnknownAction {
        option: &'static str,
        name: String,
        actions: Vec<String>,
    },
    #[error(
        "say with {option} which action is taken {when}; the actions are {}",
        list(actions)
    )]
    WhichAction {
        option: &'static str,
        when: &'static str,
        actions: Vec<String>,
    },
    #[error(
        "--start has {found} probabilities, but needs one, or one for each of {}",
        list(actions)
    )]
    Start { found: usize, actions: Vec<String> },
    #[error(
        "every usable row has the action {}, and a trial needs two",
        quote(action)
    )]
    OneAction { action: String },
    #[error(
        "the counts add up to {found} rows, and a replay takes at most {}",
        super::MAX_TRIAL_ROWS
    )]
    TooManyRows { found: u64 },
    #[error(
        "{rows} rows and {actions} actions need more than the limit of {} forecasts in each round; \
         is --action the right column?",
        super::MAX_TRIAL_FORECASTS
    )]
    TooManyForecasts { rows: usize, actions: usize },
    #[error(
        "a round's log is too small to retrain on: an action needs {needed} rows, and the commonest has {found:.0}; \
         use more rows or fewer features. In a trial, a few tiny propensities make a replay keep few rows"
    )]
    SmallLog { found: f64, needed: f64 },
}

impl From<perf_train::Error> for Error {
    fn from(error: perf_train::Error) -> Self {
        match error {
            perf_train::Error::External(failure) => Self::External(failure),
            perf_train::Error::TooFewRows { found, needed } => Self::SmallLog { found, needed },
            other => Self::Train(other),
        }
    }
}

impl From<log::Error> for Error {
    fn from(error: log::Error) -> Self {
        Self::Input(error.into())
    }
}
