//! Findings of the `performative` command as text, HTML and SVG.
//!
//! Each command's module turns its findings into a [`Document`], which renders as terminal text
//! or as one self-contained page. Whatever goes into a document or a [`chart`] is text, never
//! markup, so labels from a user's file need no escaping.
//!
//! ```
//! use perf_report::chart::{Axis, Plot, Series};
//! use perf_report::format::{percent, plural};
//! use perf_report::{Document, Table, Tone};
//!
//! let mut table = Table::new().left("Action").right("Forecast").right("Observed");
//! table.row(["e-mail".into(), percent(0.18), percent(0.183)]);
//!
//! let mut plot = Plot::new(Axis::new("Forecast").percent(), Axis::new("Observed").percent());
//! plot.add(Series::diagonal());
//! plot.add(Series::points([(0.18, 0.183)]).label("e-mail"));
//!
//! let mut report = Document::new("Audit of campaign.csv");
//! report.subtitle(plural(64_000, "row"));
//! report.verdict(Tone::Pass, "Is the forecast right?", "Yes", "It is off by under 1 point.");
//! report.section("By action").table(table).figure(&plot, "Forecast against observed rate");
//!
//! assert!(report.to_text().contains("e-mail     18.0%     18.3%"));
//! assert!(report.to_html().contains("<svg"));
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
pub mod monitor;
pub mod retrain;

pub use document::{Document, Table, Tone};
