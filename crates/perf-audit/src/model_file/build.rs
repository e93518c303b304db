//! From a model file to the library's models.

use perf_models::law::{Bernoulli, Categorical, Finite};
use perf_models::policy::{Argmax, Argmin, Explore, MaxUtility, Softmax};
use perf_models::{Conditional, Forecast, Law, Model, Policy, Response};

use super::node::Result;
use super::rule::Rule;
use super::{Error, ModelFile, Truth};

impl ModelFile {
    /// The model as it reacts to one probability, whichever kind of forecast the file asks for.
    ///
    /// # Errors
    /// When the outcome is not binary, or the policy compares the forecasts for several actions.
    pub(crate) fn marginal(&self) -> Result<Model<Bernoulli>> {
        self.watching().unwrap_or(Err(Error::Kind {
            wanted: "a marginal forecast",
            needs: "the rule \"threshold\", \"logistic\", \"region\" or \"fixed\"",
        }))
    }

    /// The model as it reacts to one probability for each action, whichever kind of forecast the
    /// file asks for.
    ///
    /// # Errors
    /// When the outcome is not binary.
    pub(crate) fn conditional(&self) -> Result<Model<Conditional<Bernoulli>>> {
        match (&self.rule, &self.utility) {
            (Rule::Argmax, _) => self.binary(Argmax),
            (Rule::Argmin, _) => self.binary(Argmin),
            (Rule::Utility, Some(utility)) => self.binary(MaxUtility(utility.clone())),
            (Rule::Softmax { temperature }, Some(utility)) => {
                self.binary(Softmax::new(utility.clone(), *temperature)?)
            }
            _ => self.watching().unwrap_or(Err(NEEDS_UTILITY)),
        }
    }

    /// The model as it reacts to a law over the `classes` for each action.
    ///
    /// # Errors
    /// When the file names no `classes`.
    pub(crate) fn categorical(&self) -> Result<Model<Conditional<Categorical>>> {
        let truth = self.class_laws()?;
        match (&self.rule, &self.utility) {
            (Rule::Fixed(fixed), _) => self.model(fixed.clone(), truth),
            (Rule::Softmax { temperature }, Some(utility)) => {
                self.model(Softmax::new(utility.clone(), *temperature)?, truth)
            }
            (_, Some(utility)) => self.model(MaxUtility(utility.clone()), truth),
            (_, None) => Err(NEEDS_UTILITY),
        }
    }

    /// The true law over the `classes` after each action.
    pub(crate) fn class_laws(&self) -> Result<Conditional<Categorical>> {
        let Truth::Categorical { masses, .. } = &self.truth else {
            return Err(Error::Kind {
                wanted: "a forecast of several classes",
                needs: "a model with `classes`",
            });
        };
        let laws = masses.iter().cloned().map(Categorical::from_masses);
        Ok(Conditional::new(
            laws.collect::<perf_models::Result<Vec<_>>>()?,
        )?)
    }

    /// A correct forecast of the event for each action: `truth` itself, unless the response has a
    /// slope, when it solves f = truth + slope · f.
    ///
    /// # Errors
    /// When the outcome is not binary.
    pub(crate) fn correct_forecast(&self) -> Result<Conditional<Bernoulli>> {
        let (rates, slopes) = self.lines()?;
        // A slope of 1 goes with a rate of 0, and makes every forecast correct.
        let solve = |(rate, slope): (&f64, &f64)| match 1.0 - slope {
            0.0 => *rate,
            rest => (rate / rest).min(1.0),
        };
        Ok(Conditional::bernoulli(rates.iter().zip(slopes).map(solve))?)
    }

    /// The model, if its rule reads marginal and conditional forecasts alike.
    fn watching<F: Forecast<Law = Bernoulli>>(&self) -> Option<Result<Model<F>>> {
        match &self.rule {
            Rule::Threshold(policy) => Some(self.binary(policy.clone())),
            Rule::Logistic(policy) => Some(self.binary(policy.clone())),
            Rule::Region(policy) => Some(self.binary(policy.clone())),
            Rule::Fixed(policy) => Some(self.binary(policy.clone())),
            _ => None,
        }
    }

    fn binary<F: Forecast<Law = Bernoulli>>(
        &self,
        policy: impl Policy<F> + 'static,
    ) -> Result<Model<F>> {
        let (rates, slopes) = self.lines()?;
        let truth = Conditional::bernoulli(rates.iter().copied())?;
        if slopes.iter().all(|&slope| slope == 0.0) {
            return self.model(policy, truth);
        }
        let slopes = slopes.to_vec();
        self.model(policy, move |action: usize, forecast: &F| {
            let rate = truth.given(action)?.p();
            Bernoulli::new(rate + slopes[action] * forecast.given(action)?.p())
        })
    }

    fn model<F: Forecast<Law: Law<Real = f64>>>(
        &self,
        policy: impl Policy<F> + 'static,
        response: impl Response<F> + 'static,
    ) -> Result<Model<F>> {
        Ok(if self.explore == 0.0 {
            Model::new(policy, response)
        } else {
            Model::new(Explore::new(policy, self.explore)?, response)
        })
    }

    fn lines(&self) -> Result<(&[f64], &[f64])> {
        match &self.truth {
            Truth::Binary { rates, slopes } => Ok((rates, slopes)),
            Truth::Categorical { .. } => Err(Error::Kind {
                wanted: "a forecast of an event",
                needs: "a model without `classes`",
            }),
        }
    }
}

const NEEDS_UTILITY: Error = Error::Kind {
    wanted: "this policy",
    needs: "a [utility] table",
};
