//! Fitting a forecast to a log.
