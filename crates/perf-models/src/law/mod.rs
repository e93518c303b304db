//! Laws: distributions of an outcome.
//!
//! Every law can take an expectation. What else it can do, it says by the traits that it has.
//!
//! | Outcome | Laws | Traits |
//! |---|---|---|
//! | a class | [`Bernoulli`], [`Categorical`] | [`Finite`] |
//! | any number | [`Normal`], [`Logistic`], [`Laplace`], [`StudentT`], [`NormalMixture`] | [`Univariate`], [`Density`] |
//! | a positive number | [`LogNormal`], [`Exponential`], [`Gamma`] | the same |
//! | a bounded number | [`Beta`], [`Uniform`] | the same |
//! | a count, held as `f64` | [`Poisson`], [`NegativeBinomial`], [`Binomial`] | the same |
//! | one of given numbers | [`Ensemble`], [`WeightedEnsemble`] | [`Univariate`] |
//! | one of given vectors | [`VectorEnsemble`] | |
//!
//! All of them can be [sampled](Sample).

mod bernoulli;
mod beta;
mod binomial;
mod categorical;
mod count;
mod ensemble;
mod exponential;
mod family;
#[doc(hidden)]
pub mod formula;
mod gamma;
mod laplace;
mod logistic;
mod lognormal;
mod mixture;
mod negative_binomial;
mod normal;
mod poisson;
mod shape;
mod student_t;
mod uniform;
mod univariate;
mod vector_ensemble;

use std::fmt::Debug;

use ndarray::Array1;
use ndarray_rand::RandomExt;
use num_traits::Zero;
use rand::Rng;
use rand::distr::Distribution;

pub use bernoulli::Bernoulli;
pub use beta::Beta;
pub use binomial::Binomial;
pub use categorical::Categorical;
pub use ensemble::{Ensemble, WeightedEnsemble};
pub use exponential::Exponential;
pub use gamma::Gamma;
pub use laplace::Laplace;
pub use logistic::Logistic;
pub use lognormal::LogNormal;
pub use mixture::NormalMixture;
pub use negative_binomial::NegativeBinomial;
pub use normal::Normal;
pub use poisson::Poisson;
pub use student_t::StudentT;
pub use uniform::Uniform;
pub use univariate::Univariate;
pub use vector_ensemble::VectorEnsemble;

use crate::{Field, Result};

/// A distribution of an outcome.
pub trait Law: Clone + Debug + Send + Sync + 'static {
    /// The numbers that it computes in.
    type Real: Field;
    /// What is observed.
    type Outcome: Clone + Debug + Send + Sync;

    /// E g(Y): an exact sum for a discrete law, and a quadrature for a continuous one.
    ///
    /// The quadrature reaches about 1e-12 where g is smooth, and about 1e-5 across a kink. Stretches
    /// of more than 131,072 counts are integrated too, to about 1e-6.
    fn expect(&self, g: impl FnMut(&Self::Outcome) -> Self::Real) -> Self::Real;

    /// Whether the two are the same law, but for rounding.
    fn agrees_with(&self, other: &Self) -> bool;
}

/// A law with finitely many outcomes, which are numbered from 0 as its classes.
pub trait Finite: Law {
    /// The probability of each class, in order.
    fn masses(&self) -> impl ExactSizeIterator<Item = Self::Real>;

    /// The outcome that a class stands for.
    fn outcome(class: usize) -> Self::Outcome;

    /// The class of an outcome, or an error if the law has no such class.
    fn class(&self, outcome: &Self::Outcome) -> Result<usize>;

    /// The law with these probabilities of its classes.
    fn from_masses(masses: Vec<Self::Real>) -> Result<Self>;

    /// The probability of an outcome.
    fn mass(&self, outcome: &Self::Outcome) -> Result<Self::Real> {
        let class = self.class(outcome)?;
        Ok(self.masses().nth(class).unwrap_or_else(Zero::zero))
    }
}

/// A law that can be drawn from.
pub trait Sample: Law {
    /// One draw. [`seeded`](crate::seeded) makes a generator.
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Self::Outcome;

    /// An array of independent draws.
    ///
    /// ```
    /// use perf_models::law::{Normal, Sample};
    ///
    /// let draws = Normal::new(3.0, 1.0)?.samples(10_000, &mut perf_models::seeded(0));
    /// assert!((draws.sum() / 10_000.0 - 3.0).abs() < 0.04); // four standard errors
    /// # Ok::<(), perf_models::Error>(())
    /// ```
    fn samples<R: Rng + ?Sized>(&self, count: usize, rng: &mut R) -> Array1<Self::Outcome> {
        Array1::random_using(count, Draws(self), rng)
    }
}

/// A law as a distribution of the `rand` crate.
struct Draws<'a, L>(&'a L);

impl<L: Sample> Distribution<L::Outcome> for Draws<'_, L> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> L::Outcome {
        self.0.sample(rng)
    }
}

/// A law on the real line with a distribution function.
pub trait Cdf: Law<Real = f64, Outcome = f64> {
    /// P(Y ≤ y).
    fn cdf(&self, y: f64) -> f64;
}

/// A law on the real line with a density, or a mass function on the counts.
pub trait Density: Law<Real = f64, Outcome = f64> {
    /// The natural logarithm of the density or mass at `y`.
    fn ln_density(&self, y: f64) -> f64;

    /// The mean of [`ln_density`](Density::ln_density) when the outcome follows `truth`.
    fn mean_ln_density(&self, truth: &Self) -> f64 {
        truth.expect(|&y| self.ln_density(y))
    }
}

/// Σ P(y) g(y) over the possible outcomes only, so that g may be infinite on the others.
fn finite_expectation<L: Finite>(law: &L, mut g: impl FnMut(&L::Outcome) -> L::Real) -> L::Real {
    (law.masses().enumerate())
        .filter(|(_, mass)| !mass.is_zero())
        .map(|(class, mass)| mass * g(&L::outcome(class)))
        .sum()
}

/// Draws an index with the given probabilities. One of probability 0 is never drawn.
pub(crate) fn draw_index<R: Rng + ?Sized>(masses: impl Iterator<Item = f64>, rng: &mut R) -> usize {
    let mut remaining: f64 = rng.random();
    let mut drawn = 0;
    for (index, mass) in masses.enumerate().filter(|&(_, mass)| mass > 0.0) {
        drawn = index;
        remaining -= mass;
        if remaining < 0.0 {
            break;
        }
    }
    drawn
}
