//! Scoring rules for forecasts, including forecasts that change what they predict.
//!
//! A *score* is a reward, a *loss* is minus a score, and a *divergence* is at least 0 and is
//! minimised.
//!
//! # Worked task: does the Brier score reward honesty here?
//!
//! The event has probability ½ after action 0 and ¼ after action 1. Reporting (0.4, 0.4) steers
//! the decision to action 1, where the outcome is easier to predict, and so outscores the truth.
//! The divergence leaves the difficulty out, and ranks the two the right way round.
//!
//! ```
//! use perf_scoring::perf_models::{Conditional, examples};
//! use perf_scoring::objective::{Classical, Divergence};
//! use perf_scoring::{Objective, rule::Brier};
//!
//! let model = examples::pathology_2()?;
//! let truth = Conditional::bernoulli([0.5, 0.25])?;
//! let lie = Conditional::bernoulli([0.4, 0.4])?;
//!
//! let brier = Classical(Brier);
//! assert_eq!(brier.value_in(&model, &truth)?, -0.25);
//! assert!((brier.value_in(&model, &lie)? + 0.21_f64).abs() < 1e-15);
//!
//! let divergence = Divergence(Brier);
//! assert_eq!(divergence.value_in(&model, &truth)?, 0.0);
//! assert!((divergence.value_in(&model, &lie)? + 0.0225_f64).abs() < 1e-15);
//! # Ok::<(), perf_scoring::Error>(())
//! ```
//!
//! # Where things are
//!
//! | To | Use |
//! |---|---|
//! | score one forecast | a [`rule`] |
//! | score arrays of them | [`batch`] |
//! | value a forecast that changes the world | an [`objective`] |
//! | learn whether an objective pays for a lie | [`analysis`], [`impossibility`] |
//! | judge a deployed forecast on its log | [`estimate`] |
//! | judge the decisions in that log | [`decision`] |
//! | watch a live system | [`monitor`] |
//!
//! Laws, policies and models come from [`perf_models`], and arrays from [`ndarray`]. Both are
//! re-exported, so this crate can be your only dependency.

pub mod analysis;
pub mod batch;
pub mod decision;
mod error;
pub mod estimate;
pub mod impossibility;
pub mod monitor;
pub mod objective;
pub mod rule;

pub use error::{Error, Result};
pub use objective::Objective;
pub use rule::Rule;
pub use {ndarray, perf_models};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
