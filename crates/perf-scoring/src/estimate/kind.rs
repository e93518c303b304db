//! The outcomes whose residual is a few numbers, and what differs between them.

use perf_models::{Error as Input, Field};
use serde::{Deserialize, Serialize};

use super::leaf::check_size;

/// What a [`Summary`](super::Summary) is given, and how it is scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// An outcome of 0 or 1 and its probability, under the Brier score.
    Binary,
    /// The number of a class and the probabilities of this many classes, under the Brier score.
    Categorical(usize),
    /// A real outcome and its expected value, under squared error.
    Mean,
}

impl Kind {
    /// The most classes that an outcome may have.
    pub const MAX_CLASSES: usize = 10_000;

    /// The numbers in a forecast.
    pub fn width(self) -> usize {
        match self {
            Self::Categorical(classes) => classes,
            Self::Binary | Self::Mean => 1,
        }
    }

    /// The greatest divergence, if there is one. It is also the loss of a confident miss.
    pub(super) fn ceiling(self) -> Option<f64> {
        match self {
            Self::Binary => Some(1.0),
            Self::Categorical(_) => Some(2.0),
            Self::Mean => None,
        }
    }

    /// E‖r‖² if the forecast is right, or 0 if it does not say.
    #[inline(always)]
    pub(super) fn implied_variance(self, forecast: &[f64]) -> f64 {
        match self {
            Self::Binary | Self::Categorical(_) => forecast.iter().map(|f| f * (1.0 - f)).sum(),
            Self::Mean => 0.0,
        }
    }

    /// The largest ‖r‖ that any outcome could give.
    pub(super) fn worst_residual(self, forecast: &[f64]) -> f64 {
        let least = forecast.iter().copied().fold(1.0, f64::min);
        match self {
            Self::Binary => least.max(1.0 - least),
            Self::Categorical(_) => {
                (forecast.iter().map(|f| f * f).sum::<f64>() + 1.0 - 2.0 * least).sqrt()
            }
            Self::Mean => f64::INFINITY,
        }
    }

    /// The default tolerance on √D for these class frequencies. It shrinks with the rarest class,
    /// or a forecast of 0 for it would pass. Two classes get the binary verdict.
    pub(super) fn tolerance(self, frequencies: &[f64]) -> f64 {
        // A class that never occurred is left with the rounding error of its sums.
        let seen = frequencies.iter().filter(|&&share| share > 1e-12);
        let rarest = seen.map(|&share| share.min(1.0 - share)).reduce(f64::min);
        let rarest = rarest.filter(|&share| share > 1e-12).unwrap_or(0.0);
        (0.5 * rarest).min(0.05) * self.ceiling().unwrap_or(1.0).sqrt()
    }

    #[inline(always)]
    pub(super) fn check_forecast(self, forecast: &[f64]) -> Result<(), Input> {
        Input::unless_length("numbers in the forecast", forecast.len(), self.width())?;
        match self {
            Self::Binary => forecast[0].check_probability("the forecast"),
            Self::Categorical(_) => f64::check_distribution(forecast, "forecast probabilities"),
            Self::Mean => check_size("the forecast", forecast[0]),
        }
    }

    #[inline(always)]
    pub(super) fn check_outcome(self, outcome: f64) -> Result<(), Input> {
        match self {
            Self::Binary => Input::unless(
                outcome * (1.0 - outcome) == 0.0,
                "the outcome",
                outcome,
                "0 or 1",
            ),
            Self::Categorical(classes) => {
                let valid = outcome == (outcome as usize) as f64 && (outcome as usize) < classes;
                Input::unless(
                    valid,
                    "the outcome",
                    outcome,
                    "the number of a class, counted from 0",
                )
            }
            Self::Mean => check_size("the outcome", outcome),
        }
    }
}

/// The default tolerance on √D for real outcomes, from the entropy of them all.
///
/// A few far outcomes can make up nearly all of that, and would excuse any error elsewhere. They add
/// little to `usual`, the size of an ordinary row's error. For a rare claim, a quarter of that is
/// half the rate, as it is for a rare event.
pub(super) fn real_tolerance(entropy: f64, usual: f64) -> f64 {
    let cap = if usual > 0.0 {
        0.25 * usual
    } else {
        f64::INFINITY
    };
    (0.1 * entropy.sqrt()).min(cap)
}
