//! Policies: how a forecast becomes an action.
//!
//! Wherever actions are ranked, a tie goes to the first of them.

mod explore;
mod ranked;
mod region;
mod softmax;
mod threshold;

pub use explore::Explore;
pub use ranked::{Argmax, Argmin, MaxUtility};
pub use region::Region;
pub use softmax::Softmax;
pub use threshold::Threshold;

use crate::{Field, Forecast, RealOf, Result};

/// P(A | do F). A closure from a forecast to a vector of probabilities is a policy.
///
/// ```
/// use perf_models::{Policy, law::Bernoulli};
///
/// let in_proportion = |risk: &Bernoulli| vec![1.0 - risk.p(), risk.p()];
/// assert_eq!(in_proportion.weights(&Bernoulli::new(0.25)?)?, [0.75, 0.25]);
/// # Ok::<(), perf_models::Error>(())
/// ```
pub trait Policy<F: Forecast>: Send + Sync {
    /// The probability of each action when `forecast` is published.
    fn weights(&self, forecast: &F) -> Result<Vec<RealOf<F>>>;

    /// Whether some forecast leads to `action`, out of `actions` in all. True unless known not to be.
    fn reaches(&self, _action: usize, _actions: usize) -> bool {
        true
    }
}

impl<F: Forecast, C: Fn(&F) -> Vec<RealOf<F>> + Send + Sync> Policy<F> for C {
    fn weights(&self, forecast: &F) -> Result<Vec<RealOf<F>>> {
        Ok(self(forecast))
    }
}

/// The weights that take one action for sure.
fn certain<T: Field>(action: usize, actions: usize) -> Vec<T> {
    (0..actions)
        .map(|other| T::count(usize::from(other == action)))
        .collect()
}
