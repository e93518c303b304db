//! The logistic, multinomial and Gaussian families.

use perf_math::{Real, slice};
use perf_models::law::{Bernoulli, Categorical, Normal};
use perf_scoring::rule::{Brier, Energy, Log};

use super::{Differentiate, Encoded, Linear, Minimise, Problem, Slopes, Solution};
use crate::solver::{self, loss};
use crate::{Observable, Result};

/// The probability of an event. Its one output is the log odds.
///
/// ```text
/// P(Y = 1 | x, a) = 1 / (1 + exp(−αₐ − βₐ·x))
/// ```
///
/// [`Trainer`](crate::Trainer) has an example.
pub type Logistic = Linear<Logit>;

/// The probabilities of K classes. Output k − 1 is the log odds of class k against class 0.
///
/// ```text
/// P(Y = k | x, a) ∝ exp(αₐₖ + βₐₖ·x),  with αₐ₀ = 0 and βₐ₀ = 0
/// ```
///
/// The ridge penalty is on each class's slopes less their mean over all K classes, as in
/// scikit-learn, so it does not matter which class comes first.
///
/// ```
/// use perf_scoring::rule::Log;
/// use perf_train::{Data, Trainer, family::{Multinomial, Slopes}};
///
/// let log = Data::new(&[0.0, 1.0, 2.0])?.with_counts(&[10.0, 20.0, 70.0])?;
/// let fit = Trainer::new(Multinomial::new(3, Slopes::Separate), Log).fit(&log)?;
/// assert!((fit.member.coefficients(0, 1)?.intercept - 7.0_f64.ln()).abs() < 1e-9);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub type Multinomial = Linear<Softmax>;

/// A normal law. Output 0 is the mean, and output 1 is the logarithm of the scale, which is fitted
/// for each action and has no slopes.
///
/// ```text
/// Y | x, a  ~  N(αₐ + βₐ·x, σₐ²)
/// ```
///
/// ```
/// use perf_scoring::rule::Log;
/// use perf_train::{Data, Trainer, family::{Gaussian, Slopes}};
///
/// let log = Data::new(&[7.0, 13.0])?.with_counts(&[10.0, 10.0])?;
/// let fit = Trainer::new(Gaussian::new(Slopes::Separate), Log).fit(&log)?;
/// assert!((fit.member.coefficients(0, 0)?.intercept - 10.0).abs() < 1e-9);
/// assert!((fit.member.coefficients(0, 1)?.intercept.exp() - 3.0).abs() < 1e-9);
/// # Ok::<(), perf_train::Error>(())
/// ```
pub type Gaussian = Linear<LocationScale>;

/// Turns the outputs of a [`Linear`] family into a law.
pub trait Link: Copy + Send + Sync {
    /// The kind of law.
    type Law: Observable<Real = f64>;

    /// How many outputs make one law.
    fn outputs(&self) -> usize;

    /// How many of them, from the first, depend on the features.
    fn sloped_outputs(&self) -> usize {
        self.outputs()
    }

    /// A law for each run of [`outputs`](Link::outputs) numbers, which may be overwritten.
    fn laws(&self, outputs: &mut [f64]) -> Result<Vec<Self::Law>>;
}

/// The link of [`Logistic`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logit;

/// The link of [`Multinomial`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Softmax {
    classes: usize,
}

/// The link of [`Gaussian`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocationScale;

impl Logistic {
    /// The logistic family.
    pub fn new(slopes: Slopes) -> Self {
        Self {
            link: Logit,
            slopes,
        }
    }
}

impl Multinomial {
    /// The multinomial family, for at least two classes.
    pub fn new(classes: usize, slopes: Slopes) -> Self {
        Self {
            link: Softmax { classes },
            slopes,
        }
    }
}

impl Gaussian {
    /// The Gaussian family.
    pub fn new(slopes: Slopes) -> Self {
        Self {
            link: LocationScale,
            slopes,
        }
    }
}

impl Link for Logit {
    type Law = Bernoulli;

    fn outputs(&self) -> usize {
        1
    }

    fn laws(&self, outputs: &mut [f64]) -> Result<Vec<Bernoulli>> {
        struct Sigmoid;
        impl slice::Formula for Sigmoid {
            #[inline(always)]
            fn at<R: Real>(&self, log_odds: R) -> R {
                ((-log_odds).exp() + 1.0).recip()
            }
        }
        slice::apply(&Sigmoid, outputs);
        let mut laws = Vec::with_capacity(outputs.len());
        for &p in &*outputs {
            laws.push(Bernoulli::new(p)?);
        }
        Ok(laws)
    }
}

impl Link for Softmax {
    type Law = Categorical;

    fn outputs(&self) -> usize {
        self.classes.saturating_sub(1)
    }

    fn laws(&self, outputs: &mut [f64]) -> Result<Vec<Categorical>> {
        let law = |log_odds: &[f64]| {
            let largest = log_odds.iter().copied().fold(0.0, f64::max);
            let mut odds: Vec<f64> = [0.0]
                .iter()
                .chain(log_odds)
                .map(|value| (value - largest).exp())
                .collect();
            let total: f64 = odds.iter().sum();
            odds.iter_mut().for_each(|odds| *odds /= total);
            Ok(Categorical::new(odds)?)
        };
        outputs
            .chunks_exact(self.outputs().max(1))
            .map(law)
            .collect()
    }
}

impl Link for LocationScale {
    type Law = Normal;

    fn outputs(&self) -> usize {
        2
    }

    fn sloped_outputs(&self) -> usize {
        1
    }

    fn laws(&self, outputs: &mut [f64]) -> Result<Vec<Normal>> {
        let (pairs, _) = outputs.as_chunks::<2>();
        pairs
            .iter()
            .map(|&[loc, ln_scale]| Ok(Normal::new(loc, ln_scale.exp())?))
            .collect()
    }
}

impl<K: Link> Linear<K> {
    fn on_quantities(self, problem: &Problem<'_>) -> Encoded<K> {
        self.with_levels(vec![0; problem.data.shape().features])
    }
}

macro_rules! fitted_by {
    ($($link:ident, $rule:ident => $loss:ident;)*) => {$(
        impl Minimise<$rule> for Linear<$link> {
            fn minimise(&self, rule: &$rule, problem: &Problem<'_>) -> Result<Solution> {
                self.on_quantities(problem).minimise(rule, problem)
            }
        }

        impl Differentiate<$rule> for Linear<$link> {
            fn gradient(&self, rule: &$rule, problem: &Problem<'_>, theta: &[f64]) -> Result<Vec<f64>> {
                self.on_quantities(problem).gradient(rule, problem, theta)
            }
        }

        impl Minimise<$rule> for Encoded<$link> {
            fn minimise(&self, _rule: &$rule, problem: &Problem<'_>) -> Result<Solution> {
                let start = super::Family::start(self, problem.data.shape())?;
                solver::minimise::<loss::$loss>(self.layout(problem.data)?, &self.levels, problem, start)
            }
        }

        impl Differentiate<$rule> for Encoded<$link> {
            fn gradient(&self, _rule: &$rule, problem: &Problem<'_>, theta: &[f64]) -> Result<Vec<f64>> {
                solver::gradient::<loss::$loss>(self.layout(problem.data)?, &self.levels, problem, theta)
            }
        }
    )*};
}

fitted_by! {
    Logit, Log => BinaryLog;
    Logit, Brier => BinaryBrier;
    Softmax, Log => ClassLog;
    Softmax, Brier => ClassBrier;
    LocationScale, Log => NormalLog;
    LocationScale, Energy => NormalCrps;
}
