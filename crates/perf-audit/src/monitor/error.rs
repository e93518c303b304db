//! Why the monitor could not be fed.

use std::io;

use super::state::VERSION;
use crate::log::{self, TWINS_ADVICE};
use crate::suggest::list;
use crate::table::{self, Place};

/// Why the monitor could not be fed. Its state file is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Log(#[from] log::Error),
    #[error(transparent)]
    Scoring(#[from] perf_scoring::Error),
    #[error(
        "the monitor does not take {option}, since {reason}; use audit on a fixed window instead"
    )]
    Unsupported {
        option: &'static str,
        reason: &'static str,
    },
    #[error(
        "{place}: {cause}; use fewer --by columns or coarser ones, and check that --action is the right column"
    )]
    Cells {
        place: Place,
        cause: perf_scoring::Error,
    },
    #[error("cannot read the state {file}: {cause}")]
    ReadState { file: String, cause: io::Error },
    #[error("cannot write the state {file}, which is unchanged: {cause}")]
    WriteState { file: String, cause: io::Error },
    #[error(
        "{file} is not a monitor's state, or is damaged ({cause}); to start afresh, name a file that does not exist yet"
    )]
    NotAState { file: String, cause: String },
    #[error("the state {file} has version {found}, and this program reads version {VERSION}")]
    Version { file: String, found: u32 },
    #[error(
        "the state {file} was started with {started}, but this run has {given}; keep to that, or start another state"
    )]
    Changed {
        file: String,
        started: String,
        given: String,
    },
    #[error(
        "another run changed the state {file} while this one was reading; feed these rows again"
    )]
    Raced { file: String },
    #[error(
        "{file} has rows that were fed already{}, and they would count twice; feed only the new rows, \
         those that came after the last run's, and not a log that has grown or a window that overlaps",
        if file == earlier { String::new() } else { format!(", in {earlier}") }
    )]
    AlreadyFed { file: String, earlier: String },
    #[error(
        "{place}: {} may or may not be the same as the earlier {}; {TWINS_ADVICE}",
        list(labels),
        list(earlier)
    )]
    Twins {
        place: Place,
        labels: Vec<String>,
        earlier: Vec<String>,
    },
}

impl From<table::Error> for Error {
    fn from(error: table::Error) -> Self {
        Self::Log(error.into())
    }
}
