//! Were the decisions good? Values of decision rules, paired comparisons and the invariance test.
//!
//! A divergence says whether a forecast is right for the actions taken, not whether those were
//! good actions. This module answers the second question. It goes beyond Boeken, Zoeter and
//! Mooij's paper. Each type is a summary that observes rows, merges and serialises.
//!
//! | Summary | Answers |
//! |---|---|
//! | [`Mean`] | What is the mean of a utility, or of a paired difference of losses? |
//! | [`Valuation`] | What would following the forecast, or always taking one action, have been worth? |
//! | [`Contest`] | Which of two forecasts leads to the better decisions? |
//! | [`Propensities`] | Can the propensities, on which those two rest, be right? |
//! | [`Invariance`] | Does the model's version change the outcome other than through the action? |
//!
//! # Worked task: would treating everyone have done better?
//!
//! A fair coin chose the action. Of those who waited 30% recovered, and of those treated 50%.
//!
//! ```
//! use perf_scoring::decision::{Decision, Row, Valuation};
//!
//! let mut valuation = Valuation::default();
//! for (action, utility, count) in [(0, 1.0, 300), (0, 0.0, 700), (1, 1.0, 500), (1, 0.0, 500)] {
//!     let row = Row { count, ..Row::action(action) };
//!     let decision = Decision { row, utility, range: Some([0.0, 1.0]) };
//!     valuation.observe(&decision, 0.5, None)?;
//! }
//! let values = valuation.values(2)?;
//! let treat = values.always[1].worth.unwrap();
//! assert!((values.realised.estimate - 0.4).abs() < 1e-12);
//! assert!((treat.value.estimate - 0.5).abs() < 1e-12);
//! assert!(treat.gain.lower > 0.0);
//! # Ok::<(), perf_scoring::Error>(())
//! ```

mod contest;
mod interval;
mod invariance;
mod mean;
mod moments;
mod propensities;
mod row;
mod tally;
mod valuation;

pub use crate::estimate::Row;
pub use contest::{Contest, Standing};
pub use interval::Interval;
pub use invariance::{Association, Invariance, Observed, Untestable};
pub use mean::Mean;
pub use propensities::{Contradiction, Propensities};
pub(crate) use row::relabelled;
pub use row::{Decision, Relabel};
pub use tally::{Method, RuleValue, Support, Worth};
pub use valuation::{Valuation, Values};

/// The most actions that can be valued.
pub const MAX_ACTIONS: usize = 100_000;

/// The most actions with a forecast on every row. Each costs time on every row.
pub const MAX_FORECAST_ACTIONS: usize = 1_000;

/// The most clusters times actions with a forecast on every row. Each pair takes memory.
pub const MAX_CLUSTER_ACTIONS: usize = 20_000_000;

/// The chance that an interval misses, half of it on each side.
const ALPHA: f64 = 0.05;
