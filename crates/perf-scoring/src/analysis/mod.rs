//! Will this score make a forecaster lie, and which lie wins?
//!
//! An [`Analyzer`] finds the best response to any [`Objective`] in a model, and gives a
//! [`Verdict`] on each [`Property`]. A rule or a policy of your own needs only its formula:
//!
//! ```
//! use perf_scoring::perf_models::{Conditional, Model, law::Bernoulli};
//! use perf_scoring::analysis::{Analyzer, Method, Property};
//! use perf_scoring::objective::{Classical, Divergence};
//! use perf_scoring::{Result, Rule};
//!
//! struct Cubic;
//!
//! impl Rule<Bernoulli> for Cubic {
//!     fn score(&self, forecast: &Bernoulli, &event: &bool) -> Result<f64> {
//!         Ok(3.0 * forecast.p().powi(2) * f64::from(event) - 2.0 * forecast.p().powi(3))
//!     }
//! }
//!
//! // Treat when that is forecast to cut the risk by more than 10 points.
//! let treat_if_it_helps = |forecast: &Conditional<Bernoulli>| {
//!     let f = forecast.probabilities();
//!     if f[0] - f[1] > 0.1 { vec![0.0, 1.0] } else { vec![1.0, 0.0] }
//! };
//! let model = Model::new(treat_if_it_helps, Conditional::bernoulli([0.5, 0.25])?);
//! let analyzer = Analyzer::new(&model)?;
//!
//! // The rule is proper, yet it pays for having the treatment withheld: 0.5³ against 0.25³.
//! let paid = analyzer.analyze(&Classical(Cubic))?;
//! assert_eq!((paid.method, paid.best.action()), (Method::Search, 0));
//! assert!((paid.gain() - (0.125 - 0.015625)).abs() < 1e-9);
//! assert!(!analyzer.analyze(&Divergence(Cubic))?.fails(Property::Proper));
//! # Ok::<(), perf_scoring::Error>(())
//! ```
//!
//! # Exact or searched
//!
//! The answer is exact when the outcome is binary, the model is forecast-invariant, the policy
//! lists its [pieces](perf_models::Policy::pieces) and the objective gives its
//! [curvature](Objective::curvature). Each piece is then a projection onto a convex set, which
//! [`Analyzer::solve`] works out in any [`Field`]. Anything else goes to a seeded
//! [search](Analyzer::search), which can find an exploit but never prove that there is none.
//!
//! [`marginal`] does the same for one forecast whatever the action, and [`advice`] says what to change.

pub mod advice;
mod exact;
mod exposure;
mod findings;
pub mod marginal;
mod search;

use perf_models::law::Finite;
use perf_models::{Conditional, Field, Joint, Model, Utility};

pub use findings::{Analysis, Method, Optima, Property, Report, Verdict};
pub use search::MAX_SEARCHED;

use crate::{Error, Objective, Result};

/// Finds best responses in one model.
pub struct Analyzer<'a, L: Finite> {
    model: &'a Model<Conditional<L>>,
    truth: Conditional<L>,
    /// Whether some forecast leads to each action. Nobody can be wrong about one that none does.
    reached: Vec<bool>,
    utility: Option<&'a dyn Utility<L>>,
    seed: u64,
}

impl<'a, L: Finite> Analyzer<'a, L> {
    /// The analyzer of a forecast-invariant model.
    ///
    /// # Errors
    /// When the response may depend on the forecast: see [`with_truth`](Self::with_truth).
    pub fn new(model: &'a Model<Conditional<L>>) -> Result<Self> {
        let truth = model.truth().ok_or(Error::Assumption {
            method: "the analyzer",
            needs: "a forecast-invariant model, or a correct forecast to compare with",
        })?;
        Self::with_truth(model, truth.clone())
    }

    /// The analyzer of any model in which `truth` is a correct forecast.
    ///
    /// # Errors
    /// When it is not correct.
    pub fn with_truth(model: &'a Model<Conditional<L>>, truth: Conditional<L>) -> Result<Self> {
        if !model.correctness(&truth)?.is_correct() {
            return Err(Error::Assumption {
                method: "the analyzer",
                needs: "a forecast that is correct in the model to compare with",
            });
        }
        let actions = truth.laws().len();
        let reached = (0..actions).map(|action| model.policy().reaches(action, actions));
        Ok(Self {
            model,
            truth,
            reached: reached.collect(),
            utility: None,
            seed: 0,
        })
    }

    /// Also values each report by this utility, and judges incentive compatibility.
    #[must_use]
    pub fn utility(self, utility: &'a dyn Utility<L>) -> Self {
        let utility = Some(utility);
        Self { utility, ..self }
    }

    /// Seeds the search. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The best response and the verdicts, exactly, or `None` where only a search will do.
    ///
    /// It takes time in proportion to n² log n for n ranked actions.
    ///
    /// ```
    /// use perf_scoring::perf_models::{Exact, Field, examples};
    /// use perf_scoring::{analysis::Analyzer, objective::Classical, rule::Brier};
    ///
    /// let model = examples::pathology_1::<Exact>()?;
    /// let analysis = Analyzer::new(&model)?.solve(&Classical(Brier))?.expect("Brier and argmax");
    /// assert_eq!(analysis.best_value, Exact::ratio(-3, 16));
    /// let ranges = &analysis.optima[0].ranges;
    /// assert_eq!([ranges[0].to_string(), ranges[1].to_string()], ["[0, 1/4)", "1/4"]);
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    ///
    /// # Errors
    /// When the model or the objective gives one, or a policy's pieces contradict its weights.
    pub fn solve(&self, objective: &dyn Objective<L>) -> Result<Option<Analysis<L>>> {
        exact::solve(self, objective)
    }

    /// Deploys one forecast and values it. This is how to check a witness.
    pub fn evaluate(
        &self,
        objective: &dyn Objective<L>,
        forecast: Conditional<L>,
    ) -> Result<Report<L>> {
        let joint = self.model.intervene(&forecast)?;
        Ok(Report {
            value: objective.value(&forecast, &joint)?,
            utility: self.utility_in(&joint)?,
            weights: joint.branches().iter().map(|b| b.weight.clone()).collect(),
            forecast,
        })
    }

    fn utility_in(&self, joint: &Joint<L>) -> Result<Option<L::Real>> {
        let expected = |utility: &dyn Utility<L>| {
            joint.average(|branch| utility.expected(branch.action, &branch.law))
        };
        Ok(self.utility.map(expected).transpose()?)
    }

    /// Whether `scope` asks a forecast to be right about an action that has this weight.
    fn covers(&self, scope: Scope, action: usize, weight: &impl Field) -> bool {
        if weight.is_zero() {
            scope != Scope::Taken && self.reached[action]
        } else {
            scope != Scope::Avoided
        }
    }
}

impl<L: Finite<Real = f64>> Analyzer<'_, L> {
    /// The best response and the verdicts: by [`solve`](Self::solve) where it applies, and else
    /// by [`search`](Self::search).
    pub fn analyze(&self, objective: &dyn Objective<L>) -> Result<Analysis<L>> {
        (self.solve(objective)?).map_or_else(|| self.search(objective), Ok)
    }

    /// The best response that a global search finds, the same for the same seed.
    ///
    /// It samples forecasts, and evolves a population for each of the most promising actions.
    /// A gain counts from 10⁻⁹ of the objective's size. A report that only ties with the best
    /// counts against strictness when it is off by 0.02 in a probability.
    ///
    /// # Errors
    /// When the model or the objective gives one, or a forecast has more than [`MAX_SEARCHED`]
    /// free probabilities.
    pub fn search(&self, objective: &dyn Objective<L>) -> Result<Analysis<L>> {
        search::search(self, objective)
    }
}

/// The actions that a forecast is to be right about.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    All,
    Taken,
    Avoided,
}

impl Scope {
    /// Each scope, with the property that some optimum is right in it, and that every one is.
    const PROPERTIES: [(Self, Property, Property); 3] = [
        (Self::All, Property::Proper, Property::StrictlyProper),
        (
            Self::Taken,
            Property::ObservationallyProper,
            Property::ObservationallyStrict,
        ),
        (
            Self::Avoided,
            Property::CounterfactuallyProper,
            Property::CounterfactuallyStrict,
        ),
    ];
}

/// Whether `a` is above `b` by more than the rounding of numbers of size `scale`.
fn exceeds<T: Field>(a: &T, b: &T, scale: &T) -> bool {
    a > b && !(scale.clone() + (a.clone() - b.clone())).agrees_with(scale)
}

/// The first item with the greatest key.
fn greatest<I, T: PartialOrd>(
    items: impl IntoIterator<Item = I>,
    key: impl Fn(&I) -> T,
) -> Option<I> {
    (items.into_iter()).reduce(|best, next| if key(&next) > key(&best) { next } else { best })
}
