//! Findings of the `performative` command as text, HTML and SVG.
//!
//! Each command's module turns its findings into a [`Document`], which renders as terminal text
//! or as one self-contained page. Whatever goes into a document or a [`chart`] is text, never
//! markup, so labels from a user's file need no escaping.
//!
//! ```
//! use perf_audit::check::{GraphSource, Options, check};
//!
//! let graph = GraphSource::Text("Risk -> Treatment -> Death".into());
//! let (forecast, outcome) = ("Risk".into(), vec!["Death".into()]);
//! let findings = check(&graph, &Options { forecast, outcome, ..Options::default() })?;
//!
//! let report = perf_report::check::document(&findings);
//! assert!(report.to_text().contains("Condition on Treatment"));
//! assert!(report.to_html().contains("<svg"));
//! # Ok::<(), perf_audit::check::Error>(())
//! ```

mod accounting;
pub mod analyze;
pub mod audit;
pub mod chart;
pub mod check;
pub mod compare;
mod decisions;
pub mod demo;
mod document;
pub mod fit;
pub mod format;
mod keywords;
pub mod monitor;
pub mod retrain;

use document::Table;
pub use document::{Document, Tone};
pub use keywords::with_keywords;
