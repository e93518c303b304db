//! The empirical law of a set of members.

use rand::Rng;

use super::{Cdf, Law, Sample};
use crate::{Error, Field, Result};

/// The law that gives each member the same probability.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    members: Vec<f64>,
}

impl Ensemble {
    /// There must be at least one member, and all must be finite.
    pub fn new(members: impl Into<Vec<f64>>) -> Result<Self> {
        let mut members = members.into();
        Error::unless_at_least("members", members.len(), 1)?;
        for &member in &members {
            Error::unless(member.is_finite(), "a member", member, "finite")?;
        }
        members.sort_unstable_by(f64::total_cmp);
        Ok(Self { members })
    }

    /// The members, in ascending order.
    pub fn members(&self) -> &[f64] {
        &self.members
    }
}

impl Law for Ensemble {
    type Real = f64;
    type Outcome = f64;

    fn expect(&self, g: impl FnMut(&f64) -> f64) -> f64 {
        self.members.iter().map(g).sum::<f64>() / self.members.len() as f64
    }

    fn agrees_with(&self, other: &Self) -> bool {
        (self.members.iter().chain(&other.members)).all(|&y| self.cdf(y).agrees_with(&other.cdf(y)))
    }
}

impl Sample for Ensemble {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.members[rng.random_range(0..self.members.len())]
    }
}

impl Cdf for Ensemble {
    fn cdf(&self, y: f64) -> f64 {
        self.members.partition_point(|&member| member <= y) as f64 / self.members.len() as f64
    }
}
