//! Fitting and retraining forecasts that change what they predict.
