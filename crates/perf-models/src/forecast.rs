//! Marginal and conditional forecasts.

use std::fmt::Debug;

use crate::law::Bernoulli;
use crate::{Error, Field, Law, Result};

/// Says what outcome to expect after each action.
///
/// A bare [`Law`] is a *marginal* forecast: it says the same whatever is done.
pub trait Forecast: Clone + Debug + Send + Sync + 'static {
    /// The kind of law that it states.
    type Law: Law;

    /// The law that it states for an action.
    fn given(&self, action: usize) -> Result<&Self::Law>;

    /// How many actions it covers, or `None` for a marginal forecast.
    fn actions(&self) -> Option<usize>;
}

/// The numbers that a forecast computes in.
pub type RealOf<F> = <<F as Forecast>::Law as Law>::Real;

impl<L: Law> Forecast for L {
    type Law = L;

    fn given(&self, _action: usize) -> Result<&L> {
        Ok(self)
    }

    fn actions(&self) -> Option<usize> {
        None
    }
}

/// One law for each action: F(Y | A).
///
/// It is also a [`Response`](crate::Response): the one that ignores the forecast.
///
/// ```
/// use perf_models::{Conditional, Forecast, law::Normal};
///
/// let warming = Conditional::new([Normal::new(1.8, 0.4)?, Normal::new(3.6, 0.7)?])?;
/// assert_eq!(warming.given(1)?.loc(), 3.6);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Conditional<L> {
    laws: Vec<L>,
}

impl<L: Law> Conditional<L> {
    /// The forecast with these laws, in the order of the actions. There must be at least one.
    pub fn new(laws: impl IntoIterator<Item = L>) -> Result<Self> {
        let laws: Vec<L> = laws.into_iter().collect();
        Error::unless_at_least("actions", laws.len(), 1)?;
        Ok(Self { laws })
    }

    /// The law for each action.
    pub fn laws(&self) -> &[L] {
        &self.laws
    }
}

impl<T: Field> Conditional<Bernoulli<T>> {
    /// The forecast of an event with these probabilities, one for each action.
    pub fn bernoulli(probabilities: impl IntoIterator<Item = T>) -> Result<Self> {
        let laws = (probabilities.into_iter().enumerate())
            .map(|(action, p)| Bernoulli::new(p).map_err(|error| error.at("action", action)));
        Self::new(laws.collect::<Result<Vec<_>>>()?)
    }

    /// The probability of the event after each action.
    pub fn probabilities(&self) -> Vec<T> {
        self.laws.iter().map(Bernoulli::p).collect()
    }
}

impl<L: Law> Forecast for Conditional<L> {
    type Law = L;

    fn given(&self, action: usize) -> Result<&L> {
        Error::unless_index("action", action, self.laws.len())?;
        Ok(&self.laws[action])
    }

    fn actions(&self) -> Option<usize> {
        Some(self.laws.len())
    }
}
