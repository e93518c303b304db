//! Whether a score makes a forecaster lie.
