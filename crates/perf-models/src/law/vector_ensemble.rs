//! The empirical law of a set of vectors.

use ndarray::{Array2, ArrayView2};
use rand::Rng;

use super::formula::{Domain, check_weights};
use super::{Law, Sample, draw_index};
use crate::{Error, Field, Result};

/// The law that draws one of several vectors, each as likely as the others unless it is given weights.
///
/// ```
/// use perf_models::ndarray::array;
/// use perf_models::{Law, law::VectorEnsemble};
///
/// let winds = VectorEnsemble::new(array![[1.0, 2.0], [3.0, 4.0]])?;
/// assert_eq!(winds.expect(|wind| wind[0] * wind[1]), 7.0);
/// assert_eq!(winds.weighted([3.0, 1.0])?.expect(|wind| wind[0]), 1.5);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VectorEnsemble {
    members: Array2<f64>,
    weights: Option<Vec<f64>>,
}

impl VectorEnsemble {
    /// Each row of `members` is one member. There must be at least one, with finite coordinates.
    pub fn new(members: Array2<f64>) -> Result<Self> {
        Error::unless_at_least("members", members.nrows(), 1)?;
        Error::unless_at_least("coordinates", members.ncols(), 1)?;
        for ((member, axis), &value) in members.indexed_iter() {
            (Domain::Finite.check("the value", value))
                .map_err(|error| error.at("coordinate", axis).at("member", member))?;
        }
        Ok(Self {
            members,
            weights: None,
        })
    }

    /// The same members with these weights, which are divided by their sum. None may be negative.
    pub fn weighted(self, weights: impl Into<Vec<f64>>) -> Result<Self> {
        let mut weights = weights.into();
        check_weights(&weights, self.members.nrows())?;
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self {
            weights: Some(weights),
            ..self
        })
    }

    /// The members, one in each row.
    pub fn members(&self) -> ArrayView2<'_, f64> {
        self.members.view()
    }

    /// The probability of each member, if weights were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    fn masses(&self) -> impl Iterator<Item = f64> {
        let count = self.members.nrows();
        (0..count).map(move |index| {
            self.weights()
                .map_or(1.0 / count as f64, |weights| weights[index])
        })
    }

    /// The distinct possible members in lexical order, each with its probability.
    fn atoms(&self) -> Vec<(Vec<f64>, f64)> {
        let members = self.members.outer_iter().map(|member| member.to_vec());
        let mut atoms: Vec<_> = members
            .zip(self.masses())
            .filter(|(_, mass)| *mass > 0.0)
            .collect();
        atoms.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        atoms.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            kept.1 += if same { later.1 } else { 0.0 };
            same
        });
        atoms
    }
}

impl Law for VectorEnsemble {
    type Real = f64;
    type Outcome = Vec<f64>;

    fn expect(&self, mut g: impl FnMut(&Vec<f64>) -> f64) -> f64 {
        (self.members.outer_iter().zip(self.masses()))
            .filter(|(_, mass)| *mass > 0.0)
            .map(|(member, mass)| mass * g(&member.to_vec()))
            .sum()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.atoms(), other.atoms());
        ours.len() == theirs.len()
            && ours
                .iter()
                .zip(&theirs)
                .all(|(a, b)| a.0 == b.0 && a.1.agrees_with(&b.1))
    }
}

impl Sample for VectorEnsemble {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Vec<f64> {
        let index = match self.weights {
            Some(_) => draw_index(self.masses(), rng),
            None => rng.random_range(0..self.members.nrows()),
        };
        self.members.row(index).to_vec()
    }
}
