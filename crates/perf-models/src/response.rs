//! How the outcome responds to the action, and perhaps to the forecast itself.

use crate::{Conditional, Forecast, Result};

/// The law of the outcome after an action: P(Y | A = a, do F).
///
/// A [`Conditional`] is a response that ignores the forecast, which makes the model
/// *forecast-invariant*. A closure of the action and the forecast may depend on both:
///
/// ```
/// use perf_models::{Model, law::Bernoulli};
///
/// // The more congestion is announced, the more drivers stay at home.
/// let roads = Model::new(
///     |_: &Bernoulli| vec![1.0],
///     |_action: usize, jam: &Bernoulli| Bernoulli::new(0.75 - 0.5 * jam.p()),
/// );
/// assert!(roads.is_fixed_point(&Bernoulli::new(0.5)?)?);
/// # Ok::<(), perf_models::Error>(())
/// ```
pub trait Response<F: Forecast>: Send + Sync {
    /// The law of the outcome when `forecast` is published and `action` is taken.
    fn law(&self, action: usize, forecast: &F) -> Result<F::Law>;

    /// The law after each action, if the response is known to ignore the forecast.
    fn invariant(&self) -> Option<&Conditional<F::Law>> {
        None
    }
}

impl<F: Forecast> Response<F> for Conditional<F::Law> {
    fn law(&self, action: usize, _forecast: &F) -> Result<F::Law> {
        self.given(action).cloned()
    }

    fn invariant(&self) -> Option<&Self> {
        Some(self)
    }
}

impl<F: Forecast, C: Fn(usize, &F) -> Result<F::Law> + Send + Sync> Response<F> for C {
    fn law(&self, action: usize, forecast: &F) -> Result<F::Law> {
        self(action, forecast)
    }
}
