//! Why a model could not be fitted, read or applied.

use std::io;

use crate::suggest::quote;
use crate::table::Place;
use crate::{log, table};

/// Why a model could not be fitted, read or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Log(Box<log::Error>),
    #[error(transparent)]
    Train(#[from] perf_train::Error),
    #[error("{option} is {}, but must be {valid}", format!("{value:?}").trim_end_matches(".0"))]
    Setting {
        option: &'static str,
        value: f64,
        valid: &'static str,
    },
    #[error("{file} has no usable rows: {why}")]
    NoRows { file: String, why: String },
    #[error("{file}: {why}")]
    WrongPropensities { file: String, why: String },
    #[error(
        "{place}, column {}: {} is not a number, though most of the column's values are; \
         correct it, or pass the column with --categorical",
        quote(column),
        quote(value)
    )]
    StrayText {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "the outcome is always {}, and a categorical one needs two classes",
        quote(class)
    )]
    OneClass { class: String },
    #[error(
        "too few rows to fit: an action needs {needed} effective rows, and the commonest has {found:.0}. {}",
        if *slopes > 0.0 {
            format!(
                "That is --min-rows and one for each of {slopes} slopes; use fewer features or levels, or add --ridge"
            )
        } else {
            "--min-rows sets that number".into()
        }
    )]
    TooFewRows {
        found: f64,
        needed: f64,
        slopes: f64,
    },
    #[error("{folds} folds need at least {folds} {units}, and there are {found}")]
    TooFewForFolds {
        folds: usize,
        found: usize,
        units: &'static str,
    },
    #[error("fold {fold} of the cross-fit: {error}")]
    InFold { fold: usize, error: Box<Error> },
    #[error(
        "two forecast columns would both be called {}; rename an action or a class",
        quote(column)
    )]
    SameColumn { column: String },
    #[error(
        "the forecasts would take {found} columns, and the limit is {}; is --action the right column?",
        super::MAX_FORECAST_COLUMNS
    )]
    TooManyColumns { found: usize },
    /// The forecasts would be CSV under the name of another format.
    #[error("--predict writes plain CSV, so {0} would have the wrong ending; use .csv")]
    NotCsv(String),
    #[error(
        "{option} names the file to write, and {file} may hold something other than {what}; \
         choose another name, or remove it"
    )]
    Occupied {
        option: &'static str,
        file: String,
        what: &'static str,
    },
    #[error("cannot {verb} {file}: {reason}")]
    File {
        verb: &'static str,
        file: String,
        reason: io::Error,
    },
    #[error("{file} is not a model saved by `fit --save`: {reason}")]
    NotAModel { file: String, reason: String },
    #[error(
        "{file} is a model of version {found}, and this program reads version {}",
        super::VERSION
    )]
    Version { file: String, found: u64 },
}

impl From<table::Error> for Error {
    fn from(error: table::Error) -> Self {
        log::Error::from(error).into()
    }
}

impl From<log::Error> for Error {
    fn from(error: log::Error) -> Self {
        Self::Log(Box::new(error))
    }
}

impl Error {
    /// Fails on the first (is unmet, what was given, what it needs).
    pub(crate) fn first_unmet<const N: usize>(
        needs: [(bool, &'static str, &'static str); N],
    ) -> Result<(), Self> {
        match needs.into_iter().find(|(is_unmet, ..)| *is_unmet) {
            Some((_, given, needed)) => Err(log::Error::Needs { given, needed }.into()),
            None => Ok(()),
        }
    }

    pub(crate) fn unless(
        holds: bool,
        option: &'static str,
        value: f64,
        valid: &'static str,
    ) -> Result<(), Self> {
        if holds {
            Ok(())
        } else {
            Err(Self::Setting {
                option,
                value,
                valid,
            })
        }
    }

    pub(crate) fn unless_at_least_0(option: &'static str, value: f64) -> Result<(), Self> {
        Self::unless(
            value >= 0.0 && value.is_finite(),
            option,
            value,
            "finite and at least 0",
        )
    }
}
