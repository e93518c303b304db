//! Scoring rules, performative objectives and unbiased divergence estimators.

pub mod analysis;
pub mod batch;
pub mod monitor;
