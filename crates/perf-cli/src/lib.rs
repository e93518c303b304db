//! The performative command: audit forecasts that change what they predict.
