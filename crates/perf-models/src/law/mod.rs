//! Laws: distributions of an outcome.
//!
//! Every law can take an expectation. What else it can do, it says by the traits that it has.

mod bernoulli;
mod categorical;
mod ensemble;
mod normal;

use std::fmt::Debug;

use num_traits::Zero;
use rand::Rng;

pub use bernoulli::Bernoulli;
pub use categorical::Categorical;
pub use ensemble::Ensemble;
pub use normal::Normal;

use crate::{Field, Result};

/// A distribution of an outcome.
pub trait Law: Clone + Debug + Send + Sync + 'static {
    /// The numbers that it computes in.
    type Real: Field;
    /// What is observed.
    type Outcome: Clone + Debug + Send + Sync;

    /// E g(Y): an exact sum for a discrete law, and a quadrature for a continuous one.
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
