//! Why a utility does not fit a log.

use crate::suggest::{list, nearest, quote};

/// Why a utility does not fit a log.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are costs, but nothing to set them against.
    #[error("--cost needs --value, which says what the outcome is worth")]
    NoValue,
    /// The values are not in the form that this kind of outcome needs.
    #[error("{outcome} needs {form}")]
    Form {
        /// The kind of outcome.
        outcome: &'static str,
        /// How to write its values.
        form: &'static str,
    },
    /// A value or a cost is not a usable number.
    #[error("{option} is {amount:?}, but must be a number between -1e30 and 1e30")]
    Amount {
        /// `--value` or `--cost`.
        option: &'static str,
        /// What was given.
        amount: f64,
    },
    /// One action, class or outcome is given two amounts.
    #[error("{option} names {} twice", quote(label))]
    Repeated {
        /// `--value` or `--cost`.
        option: &'static str,
        /// The label.
        label: String,
    },
    /// An amount is for an action, class or outcome that the log does not have.
    #[error(
        "{option} names {}, but the {what} are {}{}",
        quote(label),
        list(known),
        hint(label, known)
    )]
    Unknown {
        /// `--value` or `--cost`.
        option: &'static str,
        /// The label.
        label: String,
        /// What it should be one of.
        what: &'static str,
        /// Their labels.
        known: Vec<String>,
    },
}

fn hint(label: &str, known: &[String]) -> String {
    nearest(label, known.iter().map(String::as_str)).map_or_else(String::new, |name| {
        format!(". Did you mean {}?", quote(name))
    })
}
