//! The objectives that have names.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::Error;
use crate::suggest;

/// What a forecaster is paid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The Brier score of the forecast for the action taken.
    Brier,
    /// The log score of the same.
    Log,
    /// The spherical score of the same.
    Spherical,
    /// The decision maker's utility.
    Utility,
    /// The utility, plus Δ times the Brier score scaled to [0, 1].
    UtilityBrier,
    /// Minus the performative Brier divergence.
    Divergence,
    /// The Brier score divided by the probability of the action taken.
    InversePropensity,
}

impl Objective {
    /// Every objective, in the order of a report.
    pub const ALL: [Self; 7] = [
        Self::Brier,
        Self::Log,
        Self::Spherical,
        Self::Utility,
        Self::UtilityBrier,
        Self::Divergence,
        Self::InversePropensity,
    ];

    /// Its name in options and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Brier => "brier",
            Self::Log => "log",
            Self::Spherical => "spherical",
            Self::Utility => "utility",
            Self::UtilityBrier => "utility-brier",
            Self::Divergence => "divergence",
            Self::InversePropensity => "inverse-propensity",
        }
    }

    pub(super) fn needs(self, needs: impl Into<String>) -> Error {
        Error::Unavailable {
            objective: self,
            needs: needs.into(),
        }
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.trim().to_lowercase().replace(['_', '+', ' '], "-");
        let found = Self::ALL
            .into_iter()
            .find(|objective| objective.name() == wanted);
        found.ok_or_else(|| Error::UnknownObjective {
            name: suggest::quote(name),
            valid: suggest::list(&Self::ALL.map(Self::name)),
        })
    }
}
