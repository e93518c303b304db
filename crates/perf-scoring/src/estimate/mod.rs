//! Estimating the divergence from a log.
