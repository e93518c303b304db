//! The law of an outcome with several classes.

use rand::Rng;

use super::{Finite, Law, Sample, draw_index, finite_expectation};
use crate::{Error, Field, Result};

/// One of K classes, numbered from 0.
///
/// ```
/// use perf_models::{Law, law::Categorical};
///
/// let severity = Categorical::new([0.5, 0.25, 0.25])?;
/// assert_eq!(severity.expect(|&class| class as f64), 0.75);
/// assert!(Categorical::new([0.2, 0.3]).is_err());
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Categorical<T = f64> {
    probs: Vec<T>,
}

impl<T: Field> Categorical<T> {
    /// The law with these probabilities, which must sum to 1.
    pub fn new(probs: impl Into<Vec<T>>) -> Result<Self> {
        let probs = probs.into();
        T::check_distribution(&probs, "probabilities")?;
        Ok(Self { probs })
    }

    /// The probability of each class.
    pub fn probs(&self) -> &[T] {
        &self.probs
    }
}

impl<T: Field> Law for Categorical<T> {
    type Real = T;
    type Outcome = usize;

    fn expect(&self, g: impl FnMut(&usize) -> T) -> T {
        finite_expectation(self, g)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.probs.len() == other.probs.len()
            && (self.probs.iter().zip(&other.probs)).all(|(p, q)| p.agrees_with(q))
    }
}

impl<T: Field> Finite for Categorical<T> {
    fn masses(&self) -> impl ExactSizeIterator<Item = T> {
        self.probs.iter().cloned()
    }

    fn outcome(class: usize) -> usize {
        class
    }

    fn class(&self, &outcome: &usize) -> Result<usize> {
        Error::unless_index("class", outcome, self.probs.len())?;
        Ok(outcome)
    }

    fn from_masses(masses: Vec<T>) -> Result<Self> {
        Self::new(masses)
    }
}

impl<T: Field> Sample for Categorical<T> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        draw_index(self.probs.iter().map(T::approximate), rng)
    }
}
