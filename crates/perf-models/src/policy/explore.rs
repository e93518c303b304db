//! Sometimes acting at random.

use super::{Piece, Policy};
use crate::{Field, Forecast, Result};

/// Picks an action uniformly for a share of the time, and otherwise follows another policy.
///
/// ```
/// use perf_models::{Conditional, Policy, policy::{Argmax, Explore}};
///
/// let curious = Explore::new(Argmax, 0.5)?;
/// assert_eq!(curious.weights(&Conditional::bernoulli([0.2, 0.7])?)?, [0.25, 0.75]);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Explore<P, T = f64> {
    policy: P,
    share: T,
}

impl<P, T: Field> Explore<P, T> {
    /// The share must lie in [0, 1]. Any share above 0 gives full support.
    pub fn new(policy: P, share: T) -> Result<Self> {
        share.check_probability("the share of exploration")?;
        Ok(Self { policy, share })
    }

    fn mixed(&self, weights: Vec<T>) -> Vec<T> {
        let uniform = self.share.clone() / T::count(weights.len().max(1));
        let followed = T::one() - self.share.clone();
        (weights.into_iter())
            .map(|weight| followed.clone() * weight + uniform.clone())
            .collect()
    }
}

impl<T: Field, F: Forecast<Law: crate::Law<Real = T>>, P: Policy<F>> Policy<F> for Explore<P, T> {
    fn weights(&self, forecast: &F) -> Result<Vec<T>> {
        let weights = self.policy.weights(forecast)?;
        T::check_distribution(&weights, "action probabilities")?;
        Ok(self.mixed(weights))
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<T>>> {
        let mixed = |Piece { zone, weights }| Piece {
            zone,
            weights: self.mixed(weights),
        };
        Some(
            self.policy
                .pieces(branches)?
                .into_iter()
                .map(mixed)
                .collect(),
        )
    }

    fn reaches(&self, action: usize, actions: usize) -> bool {
        !self.share.is_zero() || self.policy.reaches(action, actions)
    }
}
