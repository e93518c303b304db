//! Losses over arrays of forecasts.
