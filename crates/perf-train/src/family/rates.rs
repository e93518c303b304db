//! A table of rates.

use std::marker::PhantomData;

use num_traits::{One, Zero};
use perf_models::law::{Bernoulli, Categorical, Finite};
use perf_models::{Error as Input, Field};
use perf_scoring::Rule;

use super::encoded::check_level;
use super::{Family, Minimise, Note, Problem, Solution, Stop};
use crate::observable::class_of;
use crate::{Observable, Result, Shape};

/// The most numbers that a table may hold.
const MAX_ENTRIES: usize = 1 << 26;

/// A free law for each action, and for each level of any discrete features.
///
/// Every proper rule is minimised by the weighted frequencies, so the fit is exact, and runs in
/// [`Exact`](perf_models::Exact) rationals too. θ lists the probabilities of every class but the
/// first, cell after cell and action after action. There are no slopes for a ridge to act on.
///
/// ```
/// use perf_scoring::rule::Brier;
/// use perf_train::{Data, Trainer, family::Rates};
///
/// let log = Data::new(&[0.0, 1.0, 0.0, 1.0])?
///     .with_actions(&[0, 0, 1, 1], 2)?
///     .with_counts(&[20.0, 80.0, 75.0, 25.0])?;
/// assert_eq!(Trainer::new(Rates::binary(), Brier).fit(&log)?.member.theta(), [0.8, 0.25]);
/// assert_eq!(Trainer::new(Rates::binary().marginal(), Brier).fit(&log)?.member.theta(), [0.525]);
/// # Ok::<(), perf_train::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rates<L> {
    classes: usize,
    marginal: bool,
    levels: Vec<usize>,
    law: PhantomData<L>,
}

impl<T: Field> Rates<Bernoulli<T>> {
    /// The probability of an event.
    pub fn binary() -> Self {
        Self::of(2)
    }
}

impl<T: Field> Rates<Categorical<T>> {
    /// The probabilities of so many classes.
    pub fn classes(classes: usize) -> Self {
        Self::of(classes)
    }
}

impl<L> Rates<L> {
    fn of(classes: usize) -> Self {
        Self {
            classes,
            marginal: false,
            levels: Vec::new(),
            law: PhantomData,
        }
    }

    /// The twin that ignores the action.
    pub fn marginal(self) -> Self {
        Self {
            marginal: true,
            ..self
        }
    }

    /// Splits the table by the first features: feature j is a whole number below `levels[j]`.
    /// Other features are ignored.
    pub fn by(self, levels: impl Into<Vec<usize>>) -> Self {
        Self {
            levels: levels.into(),
            ..self
        }
    }

    fn cells(&self) -> usize {
        self.levels
            .iter()
            .fold(1, |cells, &levels| cells.saturating_mul(levels))
    }

    fn cell(&self, action: usize, features: impl IntoIterator<Item = f64>) -> Result<usize, Input> {
        let mut cell = if self.marginal { 0 } else { action };
        for (feature, (&levels, value)) in self.levels.iter().zip(features).enumerate() {
            check_level(value, levels).map_err(|error| error.at("feature", feature))?;
            cell = cell * levels + value as usize;
        }
        Ok(cell)
    }
}

impl<L: Finite + Observable> Family for Rates<L> {
    type Law = L;

    fn start(&self, shape: Shape) -> Result<Vec<L::Real>> {
        Input::unless_at_least("classes", self.classes, 2)?;
        Input::unless_at_least("cells", self.cells(), 1)?;
        Input::unless_at_least("features", shape.features, self.levels.len())?;
        let tables = if self.marginal { 1 } else { shape.actions };
        let found = tables
            .saturating_mul(self.cells())
            .saturating_mul(self.classes - 1);
        Input::unless_at_most("rates in the table", found, MAX_ENTRIES)?;
        Ok(vec![L::Real::one() / L::Real::count(self.classes); found])
    }

    fn law(&self, theta: &[L::Real], _shape: Shape, features: &[f64], action: usize) -> Result<L> {
        let free = self.classes - 1;
        let rest = &theta[self.cell(action, features.iter().copied())? * free..][..free];
        let total: L::Real = rest.iter().cloned().sum();
        // Rounding may take the sum just past 1; anything more fails in `from_masses`.
        let first = if total > L::Real::one() {
            L::Real::zero()
        } else {
            L::Real::one() - total
        };
        Ok(L::from_masses(
            std::iter::once(first).chain(rest.iter().cloned()).collect(),
        )?)
    }

    fn is_marginal(&self) -> bool {
        self.marginal
    }
}

impl<L: Finite + Observable, R: Rule<L>> Minimise<R> for Rates<L> {
    fn minimise(&self, rule: &R, problem: &Problem<'_, L::Real>) -> Result<Solution<L::Real>> {
        let (data, classes, cells) = (problem.data, self.classes, self.cells());
        let start = self.start(data.shape())?;
        let mut theta = problem.start.map_or(start, <[_]>::to_vec);
        let mut masses = vec![L::Real::zero(); theta.len() / (classes - 1) * classes];
        let features = data.features();
        for row in problem.rows() {
            let entry = (self.cell(data.action(row), features.row(row).iter().copied()))
                .and_then(|cell| Ok(cell * classes + class_of(data.outcomes()[row], classes)?))
                .map_err(|error| error.at("row", row))?;
            masses[entry] = masses[entry].clone() + data.weight(row);
        }

        let (mut loss, mut weight, mut notes) = (0.0, 0.0, Vec::new());
        let tables = masses
            .chunks(cells * classes)
            .zip(theta.chunks_mut(cells * (classes - 1)));
        for (action, (table, rates)) in tables
            .enumerate()
            .filter(|(action, _)| problem.identified[*action])
        {
            let pooled: Vec<L::Real> = (0..classes)
                .map(|class| table[class..].iter().step_by(classes).cloned().sum())
                .collect();
            for (cell, (own, rates)) in table
                .chunks(classes)
                .zip(rates.chunks_mut(classes - 1))
                .enumerate()
            {
                let empty = own.iter().all(Zero::is_zero);
                let masses = if empty { &pooled } else { own };
                let total: L::Real = masses.iter().cloned().sum();
                let frequencies: Vec<L::Real> = masses
                    .iter()
                    .map(|mass| mass.clone() / total.clone())
                    .collect();
                rates.clone_from_slice(&frequencies[1..]);
                if empty {
                    notes.push(Note::EmptyCell {
                        action: (!self.marginal).then_some(action),
                        cell,
                    });
                } else {
                    loss += total.approximate()
                        * rule.entropy(&L::from_masses(frequencies)?)?.approximate();
                    weight += total.approximate();
                }
            }
        }
        Ok(Solution {
            theta,
            loss: loss / weight,
            stop: Stop::Converged,
            iterations: 1,
            notes,
        })
    }
}
