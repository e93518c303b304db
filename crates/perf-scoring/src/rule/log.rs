//! The log score.

use perf_models::law::{Bernoulli, Categorical, Density, Finite, Normal};

use super::Rule;
use crate::Result;

/// The log score, ln f(y), which is strictly proper and unbounded. Nothing is clipped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Log;

impl Rule<Bernoulli> for Log {
    fn score(&self, forecast: &Bernoulli, &outcome: &bool) -> Result<f64> {
        Ok(if outcome {
            forecast.p().ln()
        } else {
            (-forecast.p()).ln_1p()
        })
    }
}

impl Rule<Categorical> for Log {
    fn score(&self, forecast: &Categorical, outcome: &usize) -> Result<f64> {
        Ok(forecast.mass(outcome)?.ln())
    }
}

impl Rule<Normal> for Log {
    fn score(&self, forecast: &Normal, &outcome: &f64) -> Result<f64> {
        Ok(forecast.ln_density(outcome))
    }
}
