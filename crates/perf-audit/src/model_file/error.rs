//! What can be wrong with a model file.

use std::{fmt, io};

/// What can be wrong with a model file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is neither a file nor an example.
    #[error("there is no file {name}, and the built-in models are {examples}")]
    NotFound {
        /// What was asked for, quoted.
        name: String,
        /// The examples, listed.
        examples: String,
    },
    /// The file cannot be read.
    #[error("cannot read {name}: {cause}")]
    Read {
        /// The file.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The file's bytes are not Unicode text.
    #[error("{name} is not Unicode text: save it as UTF-8")]
    NotText {
        /// The file.
        name: String,
    },
    /// The file is far larger than any model.
    #[error("{name} is too large for a model, which may have at most {} MiB", super::MAX_FILE_BYTES >> 20)]
    TooLarge {
        /// The file.
        name: String,
    },
    /// The text is not TOML.
    #[error("{place}: this is not TOML: {reason}. The line is {line}")]
    Syntax {
        /// Where the fault lies.
        place: Place,
        /// What the parser expected.
        reason: String,
        /// The line, quoted.
        line: String,
    },
    /// A key is missing, or its value is not valid.
    #[error("{place}: `{key}` is {found}, but must be {expected}")]
    Value {
        /// Where the value stands, or the table that lacks it.
        place: Place,
        /// The key, with its tables.
        key: String,
        /// The value, or "missing".
        found: String,
        /// What would be valid.
        expected: String,
    },
    /// A key means nothing where it stands.
    #[error("{place}: `{key}` is not a key here{}. The valid keys are {valid}",
        .nearest.as_ref().map(|key| format!(" (did you mean {key}?)")).unwrap_or_default())]
    UnknownKey {
        /// Where the key stands.
        place: Place,
        /// The key, with its tables.
        key: String,
        /// The valid key that it most resembles, quoted.
        nearest: Option<String>,
        /// The valid keys, listed.
        valid: String,
    },
    /// The file is valid, but is not the kind of model that was asked for.
    #[error("{wanted} needs {needs}")]
    Kind {
        /// What was asked for.
        wanted: &'static str,
        /// What the file would have to say.
        needs: &'static str,
    },
    /// A number that did not come from the file is not valid.
    #[error(transparent)]
    Model(#[from] perf_models::Error),
}

/// A place in a model file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The character in it, counted from 1.
    pub column: u32,
}

impl Place {
    pub(super) fn new(file: &str, text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            file: file.to_owned(),
            line: before.matches('\n').count() as u32 + 1,
            column: before[start..].chars().count() as u32 + 1,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column } = self;
        write!(formatter, "{file}, line {line}, column {column}")
    }
}
