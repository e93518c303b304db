//! Fixed points of a marginal forecast.
