//! A policy and a response together, and whether a forecast is correct in them.

use std::fmt;
use std::sync::Arc;

use crate::law::Finite;
use crate::policy::{Explore, Piece};
use crate::{Conditional, Error, Forecast, Joint, Law, Policy, RealOf, Response, Result};

/// A world that reacts to forecasts of type `F`: a [`Policy`] picks the action, and a
/// [`Response`] gives the outcome.
#[derive(Clone)]
pub struct Model<F: Forecast> {
    policy: Arc<dyn Policy<F>>,
    response: Arc<dyn Response<F>>,
}

impl<F: Forecast> Model<F> {
    /// The model with this policy and this response.
    pub fn new(policy: impl Policy<F> + 'static, response: impl Response<F> + 'static) -> Self {
        Self {
            policy: Arc::new(policy),
            response: Arc::new(response),
        }
    }

    /// The same model, but with the action picked uniformly for a share of the time.
    ///
    /// ```
    /// use perf_models::{examples, law::Bernoulli};
    ///
    /// let model = examples::covid()?.exploring(0.5)?;
    /// assert_eq!(model.induced_law(&Bernoulli::new(1.0)?)?.p(), 0.25);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    pub fn exploring(&self, share: RealOf<F>) -> Result<Self> {
        Ok(Self {
            policy: Arc::new(Explore::new(Shared(Arc::clone(&self.policy)), share)?),
            response: Arc::clone(&self.response),
        })
    }

    /// P(A | do F).
    pub fn policy(&self) -> &dyn Policy<F> {
        &*self.policy
    }

    /// The true law after each action, if the model is known to be forecast-invariant.
    pub fn truth(&self) -> Option<&Conditional<F::Law>> {
        self.response.invariant()
    }

    /// Deploys a forecast, and gives P(A, Y | do F).
    ///
    /// # Errors
    /// When the policy's weights are not probabilities, or the policy, the forecast and the
    /// response disagree on the number of actions.
    pub fn intervene(&self, forecast: &F) -> Result<Joint<F::Law>> {
        let weights = self.policy.weights(forecast)?;
        let actions = weights.len();
        if let Some(covered) = forecast.actions() {
            Error::unless_length("actions in the forecast", covered, actions)?;
        }
        if let Some(truth) = self.truth() {
            Error::unless_length("actions in the response", truth.laws().len(), actions)?;
        }
        let laws = (0..actions).map(|action| {
            (self.response.law(action, forecast)).map_err(|error| error.at("action", action))
        });
        Joint::new(weights, laws.collect::<Result<_>>()?)
    }
}

/// Another model's policy.
struct Shared<F: Forecast>(Arc<dyn Policy<F>>);

impl<F: Forecast> Policy<F> for Shared<F> {
    fn weights(&self, forecast: &F) -> Result<Vec<RealOf<F>>> {
        self.0.weights(forecast)
    }

    fn reaches(&self, action: usize, actions: usize) -> bool {
        self.0.reaches(action, actions)
    }

    fn pieces(&self, branches: usize) -> Option<Vec<Piece<RealOf<F>>>> {
        self.0.pieces(branches)
    }
}

/// In which senses a conditional forecast is right, once it is deployed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correctness {
    /// F_a = P_a for every action that the forecast leads to.
    pub observational: bool,
    /// F_a = P_a for every action that it avoids. An action that no forecast at all
    /// [reaches](Policy::reaches) has no law to be wrong about.
    pub counterfactual: bool,
}

impl Correctness {
    /// Whether the forecast is right in both senses.
    pub fn is_correct(self) -> bool {
        self.observational && self.counterfactual
    }
}

impl<L: Law> Model<Conditional<L>> {
    /// Compares a forecast with what it brings about.
    ///
    /// ```
    /// use perf_models::{Conditional, examples};
    ///
    /// // The truth is (0.5, 0.25), and the action with the larger forecast is taken.
    /// let model = examples::pathology_1()?;
    /// let correctness = model.correctness(&Conditional::bernoulli([0.2, 0.25])?)?;
    /// assert!(correctness.observational && !correctness.counterfactual);
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    pub fn correctness(&self, forecast: &Conditional<L>) -> Result<Correctness> {
        let joint = self.intervene(forecast)?;
        let actions = forecast.laws().len();
        let mut correctness = Correctness {
            observational: true,
            counterfactual: true,
        };
        for (branch, stated) in joint.branches().iter().zip(forecast.laws()) {
            if stated.agrees_with(&branch.law) {
                continue;
            }
            if branch.is_taken() {
                correctness.observational = false;
            } else if self.policy.reaches(branch.action, actions) {
                correctness.counterfactual = false;
            }
        }
        Ok(correctness)
    }
}

impl<L: Finite> Model<L> {
    /// P(Y | do F): what a marginal forecast brings about.
    pub fn induced_law(&self, forecast: &L) -> Result<L> {
        self.intervene(forecast)?.outcome_law()
    }

    /// Whether a marginal forecast is correct: F = P(Y | do F).
    pub fn is_fixed_point(&self, forecast: &L) -> Result<bool> {
        Ok(self.induced_law(forecast)?.agrees_with(forecast))
    }
}

impl<F: Forecast> fmt::Debug for Model<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter
            .debug_struct("Model")
            .field("truth", &self.truth()))
        .finish_non_exhaustive()
    }
}
