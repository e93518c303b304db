//! Worlds that react to a deployed predictor.
//!
//! | Environment | You have | A deployment gives |
//! |---|---|---|
//! | [`Population`] | a model, with or without covariates | its exact law, or a sample of it |
//! | [`Simulator`] | code that writes a log | that log |
//! | [`Strategic`] | people who change their features to suit a predictor | their changed rows |
//! | [`Replay`] | a randomised trial | the rows that the policy could have produced |

mod population;
mod replay;
mod strategic;

use std::sync::Arc;

use perf_models::{Error as Input, SeededRng};

pub use population::{Population, Published, Stratum};
pub use replay::Replay;
pub use strategic::Strategic;

use crate::{Data, Observable, Predictor, RealOf, Result};

/// The map θ ↦ P(X, A, Y | do F_θ).
pub trait Environment<P: Predictor> {
    /// Deploys a predictor, and returns what it brings about.
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>>;

    /// Whether two deployments of one predictor can differ.
    fn is_random(&self) -> bool {
        true
    }
}

/// The data that one deployment brings about.
#[derive(Clone, Debug)]
pub struct Deployment<L: Observable> {
    data: Arc<Data<'static, L::Real>>,
    truths: Option<Vec<L>>,
}

impl<L: Observable> Deployment<L> {
    /// A deployment of which only the rows are known.
    pub fn new(data: Data<'static, L::Real>) -> Self {
        Self {
            data: Arc::new(data),
            truths: None,
        }
    }

    /// Adds the true law of each row's outcome, given its features and action.
    pub fn with_truths(self, truths: Vec<L>) -> Result<Self> {
        Input::unless_length("true laws", truths.len(), self.data.rows())?;
        Ok(Self {
            truths: Some(truths),
            ..self
        })
    }

    /// The rows.
    pub fn data(&self) -> &Data<'static, L::Real> {
        &self.data
    }

    /// The true law of each row's outcome, if it is known.
    pub fn truths(&self) -> Option<&[L]> {
        self.truths.as_deref()
    }
}

/// A closure that writes a log for any predictor.
///
/// ```
/// use perf_scoring::rule::Log;
/// use perf_train::environment::Simulator;
/// use perf_train::family::{Gaussian, Slopes};
/// use perf_train::{Data, Member, Retraining, Shape, Trainer};
///
/// // Demand is 10 ± 1, plus half of the demand that was announced.
/// let market = Simulator::deterministic(|deployed: &Member<Gaussian>| {
///     let mean = 10.0 + 0.5 * deployed.theta()[0];
///     Data::new([mean - 1.0, mean + 1.0].repeat(10))
/// });
/// let family = Gaussian::new(Slopes::Marginal);
/// let start = Member::start(family, Shape::actions(1))?;
/// let run = Retraining::new(Log).rounds(100).run(&market, &Trainer::new(family, Log), start)?;
/// assert!((run.last.theta()[0] - 20.0).abs() < 1e-6);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub struct Simulator<'a, P: Predictor> {
    simulate: Box<Simulate<'a, P>>,
    random: bool,
}

type Log<P> = Result<Data<'static, RealOf<P>>>;
type Simulate<'a, P> = dyn Fn(&P, &mut SeededRng) -> Log<P> + 'a;

impl<'a, P: Predictor> Simulator<'a, P> {
    /// A simulator that draws from the generator that it is given.
    pub fn new(simulate: impl Fn(&P, &mut SeededRng) -> Log<P> + 'a) -> Self {
        Self {
            simulate: Box::new(simulate),
            random: true,
        }
    }

    /// A simulator whose log is a function of the predictor.
    pub fn deterministic(simulate: impl Fn(&P) -> Log<P> + 'a) -> Self {
        Self {
            simulate: Box::new(move |predictor, _| simulate(predictor)),
            random: false,
        }
    }
}

impl<P: Predictor> Environment<P> for Simulator<'_, P> {
    fn deploy(&self, predictor: &P, rng: &mut SeededRng) -> Result<Deployment<P::Law>> {
        Ok(Deployment::new((self.simulate)(predictor, rng)?))
    }

    fn is_random(&self) -> bool {
        self.random
    }
}
