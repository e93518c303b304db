//! The law of a yes-or-no outcome.

use rand::Rng;

use super::{Finite, Law, Sample, finite_expectation};
use crate::{Error, Field, Result};

/// An event that happens with probability p.
///
/// ```
/// use perf_models::{Law, law::Bernoulli};
///
/// let rain = Bernoulli::new(0.25)?;
/// assert_eq!(rain.expect(|&wet| if wet { 8.0 } else { 4.0 }), 5.0);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli<T = f64> {
    p: T,
}

impl<T: Field> Bernoulli<T> {
    /// The law with P(Y = 1) = p, which must lie in [0, 1].
    #[inline]
    pub fn new(p: T) -> Result<Self> {
        p.check_probability("p")?;
        Ok(Self { p })
    }

    /// P(Y = 1).
    #[inline]
    pub fn p(&self) -> T {
        self.p.clone()
    }
}

impl<T: Field> Law for Bernoulli<T> {
    type Real = T;
    type Outcome = bool;

    fn expect(&self, g: impl FnMut(&bool) -> T) -> T {
        finite_expectation(self, g)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.p.agrees_with(&other.p)
    }
}

impl<T: Field> Finite for Bernoulli<T> {
    fn masses(&self) -> impl ExactSizeIterator<Item = T> {
        [T::one() - self.p(), self.p()].into_iter()
    }

    fn outcome(class: usize) -> bool {
        class == 1
    }

    fn class(&self, outcome: &bool) -> Result<usize> {
        Ok(usize::from(*outcome))
    }

    fn from_masses(mut masses: Vec<T>) -> Result<Self> {
        Error::unless_length("classes", masses.len(), 2)?;
        T::check_distribution(&masses, "probabilities")?;
        Self::new(masses.swap_remove(1))
    }
}

impl<T: Field> Sample for Bernoulli<T> {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> bool {
        rng.random::<f64>() < self.p.approximate()
    }
}
