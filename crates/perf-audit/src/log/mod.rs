//! Rows of a log.
