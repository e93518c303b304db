//! Acting more often as a probability passes a level.

use super::Policy;
use super::softmax::softmax;
use crate::law::Bernoulli;
use crate::{Error, Field, Forecast, Result};

/// A soft [`Threshold`](super::Threshold): takes action 1 with probability
/// σ((f − level) / temperature).
///
/// ```
/// use perf_models::{Policy, law::Bernoulli, policy::Logistic};
///
/// let weights = Logistic::new(0.5, 0.25)?.weights(&Bernoulli::new(0.75)?)?;
/// assert!((weights[1] - 1.0 / (1.0 + (-1.0_f64).exp())).abs() < 1e-15);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Logistic {
    level: f64,
    temperature: f64,
    watched: usize,
}

impl Logistic {
    /// The level must lie in [0, 1], and the temperature must be positive. Of a conditional
    /// forecast, it watches action 0's branch.
    pub fn new(level: f64, temperature: f64) -> Result<Self> {
        level.check_probability("the threshold")?;
        Error::unless(temperature > 0.0, "the temperature", temperature, "above 0")?;
        Ok(Self {
            level,
            temperature,
            watched: 0,
        })
    }

    /// Watches the forecast for this action.
    pub fn watch(self, watched: usize) -> Self {
        Self { watched, ..self }
    }
}

impl<F: Forecast<Law = Bernoulli>> Policy<F> for Logistic {
    fn weights(&self, forecast: &F) -> Result<Vec<f64>> {
        let stated = forecast.given(self.watched)?.p();
        Ok(softmax(vec![self.level, stated], self.temperature))
    }
}
