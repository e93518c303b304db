//! Which columns of a log hold what.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;
use super::outcome::code;
use super::pattern::is_pattern;
use crate::table::Source;

/// The roles of a log's columns. Each field is the command's option of the same name.
///
/// `forecast`, `scale`, `versus` and `versus_scale` are a column's name or a pattern for several:
///
/// | In a pattern | Stands for | Needed for |
/// |---|---|---|
/// | `{action}` | each action | a log with the forecasts for every action |
/// | `{class}` | each class | [`Kind::Categorical`] |
/// | `{member}` | each member | [`Kind::Ensemble`] |
/// | `{outcome}` | each outcome column's name | more than one outcome column |
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The column of the action taken.
    pub action: String,
    /// The column of the outcome, or one for each coordinate of a vector.
    pub outcome: Vec<String>,
    /// What the outcome and the forecast are.
    pub kind: Kind,
    /// The forecast. Without it and `forecasts`, only outcomes are read.
    pub forecast: Option<String>,
    /// The standard deviation of a normal forecast.
    pub scale: Option<String>,
    /// A table with one row for each action, in which to find `action`, `forecast` and `scale`.
    /// If it has one column beside the action, `forecast` can be left out.
    pub forecasts: Option<Source>,
    /// A second forecast of the same kind, for the same rows.
    pub versus: Option<String>,
    /// Its standard deviation.
    pub versus_scale: Option<String>,
    /// Its table, if that is not where the first forecast is.
    pub versus_forecasts: Option<Source>,
    /// The values of a binary outcome that count as 1. Without any, it must be 0 or 1, or words for them.
    pub event: Vec<String>,
    /// Codes for a missing outcome, beyond the usual ones.
    pub missing: Vec<String>,
    /// The columns whose combinations are the groups.
    pub by: Vec<String>,
    /// The column of how many identical rows each row stands for.
    pub count: Option<String>,
    /// The column of sampling weights.
    pub weight: Option<String>,
    /// The column that marks rows which may depend on each other. Its blanks make one cluster.
    pub cluster: Option<String>,
    /// The column of the probability with which the action was taken.
    pub propensity: Option<String>,
    /// The column of randomised model versions. Its blanks make one version.
    pub version_column: Option<String>,
    /// Accept labels that differ only in case, or as `1` and `1.0` do, as different labels.
    pub exact_labels: bool,
}

impl Options {
    /// The columns of the log that are named outright.
    pub(super) fn plain_columns(&self) -> Vec<&str> {
        let optional = [
            &self.count,
            &self.weight,
            &self.cluster,
            &self.propensity,
            &self.version_column,
        ];
        let first_in_log = self.forecasts.is_none();
        let second_in_log = first_in_log && self.versus_forecasts.is_none();
        let forecasts = [
            (&self.forecast, first_in_log),
            (&self.scale, first_in_log),
            (&self.versus, second_in_log),
            (&self.versus_scale, second_in_log),
        ];
        let forecasts = forecasts
            .into_iter()
            .filter_map(|(name, in_log)| name.as_ref().filter(|name| in_log && !is_pattern(name)));
        (std::iter::once(&self.action)
            .chain(&self.outcome)
            .chain(&self.by))
        .chain(optional.into_iter().flatten())
        .chain(forecasts)
        .map(String::as_str)
        .collect()
    }

    pub(crate) fn has_forecast(&self) -> bool {
        self.forecast.is_some() || self.forecasts.is_some()
    }

    pub(crate) fn has_versus(&self) -> bool {
        self.versus.is_some() || self.versus_forecasts.is_some()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let is_normal = self.kind == Kind::Normal;
        let needs = [
            (self.action.trim().is_empty(), "a log", "--action"),
            (self.outcome.is_empty(), "a log", "--outcome"),
            (
                self.outcome.len() > 1 && !self.kind.is_real_law(),
                "more than one --outcome",
                "--kind normal or --kind ensemble",
            ),
            (
                !self.event.is_empty() && self.kind != Kind::Binary,
                "--event",
                "--kind binary",
            ),
            (
                self.scale.is_some() && !is_normal,
                "--scale",
                "--kind normal",
            ),
            (
                self.versus_scale.is_some() && !is_normal,
                "--versus-scale",
                "--kind normal",
            ),
            (
                self.scale.is_some() && !self.has_forecast(),
                "--scale",
                "--forecast",
            ),
            (
                self.versus_scale.is_some() && !self.has_versus(),
                "--versus-scale",
                "--versus",
            ),
            (
                self.has_versus() && !self.has_forecast(),
                "--versus",
                "--forecast",
            ),
            (
                is_normal && self.has_forecast() && self.scale.is_none(),
                "--kind normal",
                "--scale",
            ),
            (
                is_normal && self.has_versus() && self.versus_scale.is_none(),
                "--kind normal with --versus",
                "--versus-scale",
            ),
        ];
        if let Some(&(_, given, needed)) = needs.iter().find(|(is_unmet, ..)| *is_unmet) {
            return Err(Error::Needs { given, needed });
        }
        match self.event.iter().find(|event| {
            self.missing
                .iter()
                .any(|missing| code(missing) == code(event))
        }) {
            Some(value) => Err(Error::EventIsMissing {
                value: value.clone(),
            }),
            None => Ok(()),
        }
    }
}

/// What the outcome is, and what the forecast says of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An event, and its probability.
    #[default]
    Binary,
    /// One of several classes, and a probability for each.
    Categorical,
    /// A real number, and its expected value.
    Mean,
    /// A real number or vector, and an independent normal law for each coordinate.
    Normal,
    /// A real number or vector, and equally likely values of it.
    Ensemble,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 5] = [
        Self::Binary,
        Self::Categorical,
        Self::Mean,
        Self::Normal,
        Self::Ensemble,
    ];

    /// Whether the outcome is one of a few classes, and the forecast their probabilities.
    pub fn has_classes(self) -> bool {
        matches!(self, Self::Binary | Self::Categorical)
    }

    /// Whether the forecast is a whole law of a real outcome, and so has the energy score.
    pub fn is_real_law(self) -> bool {
        matches!(self, Self::Normal | Self::Ensemble)
    }

    /// The value of `--kind`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Categorical => "categorical",
            Self::Mean => "mean",
            Self::Normal => "normal",
            Self::Ensemble => "ensemble",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind = Self::ALL
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(name.trim()));
        kind.ok_or_else(|| Error::UnknownKind {
            name: name.to_owned(),
        })
    }
}

/// How a row's outcome and forecast are laid out in [`Rows`](super::Rows).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shape {
    /// What they are.
    pub kind: Kind,
    /// The numbers in an outcome: 1, unless it is a vector.
    pub dimensions: usize,
    /// The numbers in a forecast, or 0 without one.
    ///
    /// | Kind | A forecast is |
    /// |---|---|
    /// | binary, mean | one number |
    /// | categorical | a probability for each of `classes`, summing to 1 |
    /// | normal | a mean for each dimension, then a standard deviation for each |
    /// | ensemble | member after member, each with a number for each dimension |
    pub width: usize,
    /// The classes that have a forecast, as the header spells them.
    pub classes: Vec<String>,
    /// The `width` of the second forecast. It differs only between ensembles of different sizes.
    pub versus_width: usize,
}
