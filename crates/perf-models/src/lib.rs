//! Laws, forecasts, policies and models for forecasts that change what they predict.

pub mod counter;
