//! The law of action and outcome once a forecast is deployed.

use num_traits::{One, Zero};
use rand::Rng;

use crate::law::{Finite, Sample, draw_index};
use crate::{Error, Field, Law, Result, seeded};

/// P(A, Y | do F): how likely each action is, and the law of the outcome after it.
///
/// Actions of probability 0 are kept, for questions about what would have happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint<L: Law> {
    branches: Vec<Branch<L>>,
}

/// One action of a [`Joint`].
#[derive(Clone, Debug, PartialEq)]
pub struct Branch<L: Law> {
    /// The action.
    pub action: usize,
    /// Its probability, π_a.
    pub weight: L::Real,
    /// The law of the outcome after it, P_a.
    pub law: L,
}

/// One row of a simulated log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw<Y> {
    /// The action taken.
    pub action: usize,
    /// The outcome that followed.
    pub outcome: Y,
}

impl<L: Law> Joint<L> {
    /// The joint with these probabilities of the actions, and one law for each.
    pub fn new(weights: Vec<L::Real>, laws: Vec<L>) -> Result<Self> {
        L::Real::check_distribution(&weights, "action probabilities")?;
        Error::unless_length("laws", laws.len(), weights.len())?;
        let branches = (weights.into_iter().zip(laws).enumerate())
            .map(|(action, (weight, law))| Branch {
                action,
                weight,
                law,
            })
            .collect();
        Ok(Self { branches })
    }

    /// Every action, taken or not.
    pub fn branches(&self) -> &[Branch<L>] {
        &self.branches
    }

    /// Σ π_a g(a). An action that is never taken adds nothing, even where g would be infinite.
    ///
    /// ```
    /// use perf_models::{Error, Joint, law::Bernoulli};
    ///
    /// let joint = Joint::new(vec![1.0, 0.0], vec![Bernoulli::new(0.5)?, Bernoulli::new(0.0)?])?;
    /// assert_eq!(joint.average(|branch| Ok::<_, Error>(1.0 / branch.law.p()))?, 2.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn average<E>(
        &self,
        mut g: impl FnMut(&Branch<L>) -> Result<L::Real, E>,
    ) -> Result<L::Real, E> {
        (self.branches.iter().filter(|branch| branch.is_taken()))
            .map(|branch| Ok(branch.weight.clone() * g(branch)?))
            .sum()
    }
}

impl<L: Law> Branch<L> {
    /// Whether the action has a positive probability.
    pub fn is_taken(&self) -> bool {
        !self.weight.is_zero()
    }
}

impl<L: Finite> Joint<L> {
    /// P(Y | do F) = Σ π_a P_a, the law of the outcome whatever the action.
    pub fn outcome_law(&self) -> Result<L> {
        let classes = self.branches[0].law.masses().len();
        // Rounding must not push a certain outcome past 1.
        let total = self.average(|_| Ok::<_, Error>(L::Real::one()))?;
        let masses = (0..classes).map(|class| {
            let mass = self.average(|branch| {
                Error::unless_length("classes", branch.law.masses().len(), classes)?;
                branch.law.mass(&L::outcome(class))
            })?;
            Ok(mass / total.clone())
        });
        L::from_masses(masses.collect::<Result<_>>()?)
    }
}

impl<L: Sample> Joint<L> {
    /// Draws an action, and then its outcome.
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Draw<L::Outcome> {
        let weights = self
            .branches
            .iter()
            .map(|branch| branch.weight.approximate());
        let action = draw_index(weights, rng);
        let outcome = self.branches[action].law.sample(rng);
        Draw { action, outcome }
    }

    /// An endless log of independent rows, the same for the same seed.
    pub fn draws(&self, seed: u64) -> impl Iterator<Item = Draw<L::Outcome>> {
        let mut rng = seeded(seed);
        std::iter::repeat_with(move || self.sample(&mut rng))
    }
}
