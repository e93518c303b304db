//! An alarm for a live log, which is fed piece by piece and may be looked at at any time.
//!
//! The statistics are [`perf_scoring::monitor`]'s. This module feeds it a log, and keeps it in a
//! state file between runs.
//!
//! ```
//! use perf_audit::{log, monitor, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("monday.csv");
//! # let state = folder.path().join("state.json");
//! std::fs::write(&path, format!("arm,y,f\n{}", "treat,1,0.1\n".repeat(20)))?;
//! let options = monitor::Options {
//!     log: log::Options {
//!         action: "arm".into(),
//!         outcome: vec!["y".into()],
//!         forecast: Some("f".into()),
//!         ..log::Options::default()
//!     },
//!     state: Some(state),
//!     alpha: None,
//! };
//! assert!(monitor::monitor(&Input::files([&path]), &options)?.alarm);
//! assert!(monitor::monitor(&Input::files([&path]), &options).is_err(), "it has seen that file");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod feed;
mod findings;
mod repeats;
mod state;

use std::path::PathBuf;

pub use error::Error;
pub use findings::{CellEvidence, Findings, Point, Raised, Totals};
pub use perf_scoring::monitor::Direction;

use crate::log::{self, Kind, Log};
use crate::table::Input;
use state::{Replacement, State};

/// The chance of ever raising a false alarm, unless another is given.
pub const DEFAULT_ALPHA: f64 = 0.05;

/// What to watch, and where to keep what has been seen.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The log's columns. The outcome must be binary, without weights or clusters.
    pub log: log::Options,
    /// The state file, which is created if it is absent. Without one, nothing is kept.
    pub state: Option<PathBuf>,
    /// The chance of ever raising a false alarm. By default the state's, or [`DEFAULT_ALPHA`].
    pub alpha: Option<f64>,
}

/// Feeds `input` to the monitor, in order, and saves its state.
///
/// On any error the state file is left as it was, so the same input can be mended and fed again.
pub fn monitor(input: &Input, options: &Options) -> Result<Findings, Error> {
    prepare(input, options)?.commit()
}

/// Does all that [`monitor`] does but replace the state file, so that the findings can be delivered
/// first. If that fails, the same input can be fed again.
pub fn prepare(input: &Input, options: &Options) -> Result<Pending, Error> {
    refuse_unsupported(&options.log)?;
    let saved = options
        .state
        .as_deref()
        .map(state::read)
        .transpose()?
        .flatten();
    let mut state = match (&options.state, &saved) {
        (Some(path), Some(text)) => State::restore(path, text, options)?,
        _ => State::new(options)?,
    };
    let mut log = Log::open(input, &options.log)?;
    let rows = feed::feed(&mut state, &mut log, input, options)?;
    let draft = |path| state.draft(path, saved.as_deref());
    Ok(Pending {
        replacement: options.state.as_deref().map(draft).transpose()?,
        findings: Findings::new(&state, rows, options),
    })
}

/// A run whose new state is not yet in place. Other runs with a state in that folder wait for it.
#[derive(Debug)]
#[must_use = "the rows are forgotten unless it is committed"]
pub struct Pending {
    findings: Findings,
    replacement: Option<Replacement>,
}

impl Pending {
    /// What the monitor has found.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Replaces the state file.
    pub fn commit(self) -> Result<Findings, Error> {
        self.replacement.map_or(Ok(()), Replacement::commit)?;
        Ok(self.findings)
    }
}

fn refuse_unsupported(options: &log::Options) -> Result<(), Error> {
    let unsupported = [
        (
            options.weight.is_some(),
            "--weight",
            "weighted rows would raise false alarms",
        ),
        (
            options.cluster.is_some(),
            "--cluster",
            "rows that depend on each other would raise false alarms",
        ),
        (
            options.kind != Kind::Binary,
            "--kind",
            "it bets on binary outcomes only",
        ),
        (options.has_versus(), "--versus", "it watches one forecast"),
    ];
    if let Some(&(_, option, reason)) = unsupported.iter().find(|(is_given, ..)| *is_given) {
        return Err(Error::Unsupported { option, reason });
    }
    if !options.has_forecast() {
        return Err(log::Error::Needs {
            given: "the monitor",
            needed: "--forecast",
        }
        .into());
    }
    Ok(())
}
