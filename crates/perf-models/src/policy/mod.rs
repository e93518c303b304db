//! Policies: how a forecast becomes an action.
//!
//! Wherever actions are ranked, a tie goes to the first of them.

mod explore;
mod fixed;
mod interval;
mod lead;
mod logistic;
mod ranked;
mod region;
mod softmax;
mod threshold;
mod zone;

pub use explore::Explore;
pub use fixed::Fixed;
pub use interval::Interval;
pub use logistic::Logistic;
pub use ranked::{Argmax, Argmin, MaxUtility};
pub use region::Region;
pub use softmax::Softmax;
pub use threshold::Threshold;
pub use zone::{Piece, Zone};

use num_traits::Zero;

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
    fn reaches(&self, action: usize, actions: usize) -> bool {
        let takes = |piece: &Piece<RealOf<F>>| {
            (piece.weights.get(action)).is_some_and(|weight| !weight.is_zero())
                && !piece.zone.is_empty()
        };
        (self.pieces(actions)).is_none_or(|pieces| pieces.iter().any(takes))
    }

    /// The policy as a list of cases, if the outcome is binary and the weights are constant on
    /// each of a few [zones](Zone). With it, fixed points and best responses are solved for
    /// exactly, and without it they are searched for.
    ///
    /// `branches` is how many probabilities a forecast states, so 1 for a marginal forecast. Each
    /// forecast must lie in exactly one piece.
    ///
    /// ```
    /// use perf_models::policy::{Interval, Piece, Zone};
    /// use perf_models::{Policy, Result, law::Bernoulli};
    ///
    /// /// Acts on half of the cases from a risk of 0.3 on.
    /// struct Rationed;
    ///
    /// impl Policy<Bernoulli> for Rationed {
    ///     fn weights(&self, risk: &Bernoulli) -> Result<Vec<f64>> {
    ///         Ok(if risk.p() < 0.3 { vec![1.0, 0.0] } else { vec![0.5, 0.5] })
    ///     }
    ///
    ///     fn pieces(&self, _branches: usize) -> Option<Vec<Piece>> {
    ///         Some(vec![
    ///             Piece { zone: Zone::new([Interval::new(..0.3)]), weights: vec![1.0, 0.0] },
    ///             Piece { zone: Zone::new([Interval::new(0.3..)]), weights: vec![0.5, 0.5] },
    ///         ])
    ///     }
    /// }
    /// # assert!(Rationed.reaches(1, 1));
    /// ```
    fn pieces(&self, _branches: usize) -> Option<Vec<Piece<RealOf<F>>>> {
        None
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
