//! Whether the decisions in a log were good, and whether the log can tell.
//!
//! These are part of an audit and of a comparison. The statistics are in
//! [`perf_scoring::decision`].
//!
//! ```
//! use perf_audit::decisions::{Options, Value, Verdict};
//! use perf_audit::{audit, log, table::Input};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "offer,stayed,n,p,f
//! no,1,300,0.5,0.4
//! no,0,700,0.5,0.4
//! yes,1,500,0.5,0.4
//! yes,0,500,0.5,0.4")?;
//! let log = log::Options {
//!     action: "offer".into(),
//!     outcome: vec!["stayed".into()],
//!     forecast: Some("f".into()),
//!     count: Some("n".into()),
//!     propensity: Some("p".into()),
//!     ..log::Options::default()
//! };
//! let decisions = Options { value: Some(Value::Single(100.0)), cost: vec![("yes".into(), 4.0)] };
//!
//! let options = audit::Options { log, decisions, ..Default::default() };
//! let utility = audit::audit(&Input::files([&path]), &options)?.decisions.utility.unwrap();
//! assert!((utility.realised.estimate - 38.0).abs() < 1e-12);
//! assert_eq!(utility.verdict, Verdict::Improvable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collector;
mod error;
mod findings;
mod invariance;
mod overlap;
mod payoff;
pub(crate) mod propensities;
mod unseen;

pub use error::Error;
pub use findings::{Findings, Rule, Utility, Verdict};
pub use invariance::Invariance;
pub use overlap::{ActionOverlap, Overlap};
pub use payoff::{Options, Value};
pub use perf_scoring::decision::{
    Association, Interval, Method, RuleValue, Support, Untestable, Worth,
};
pub use unseen::Shift;

pub(crate) use collector::Collector;
pub(crate) use payoff::Payoff;
