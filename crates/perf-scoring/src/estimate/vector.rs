//! A residual or a forecast: one number, or one for each class.

use std::ops::{Deref, DerefMut};

use perf_models::Field;
use serde::{Deserialize, Serialize};

/// A log may have millions of these, nearly always of one number, which takes no loop and no heap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Vector<T = f64> {
    One(T),
    Many(Box<[T]>),
}

impl<T: Field> Vector<T> {
    #[inline]
    pub fn zeros(width: usize) -> Self {
        match width {
            1 => Self::One(T::zero()),
            _ => Self::Many(vec![T::zero(); width].into()),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        match (self, other) {
            (Self::One(sum), Self::One(term)) => add(sum, term.clone()),
            (sums, terms) => sums.add_each(terms.iter().cloned()),
        }
    }

    #[inline(always)]
    pub fn add_each(&mut self, terms: impl Iterator<Item = T>) {
        for (sum, term) in self.iter_mut().zip(terms) {
            add(sum, term);
        }
    }
}

impl Vector {
    #[inline(always)]
    pub fn map(&self, each: impl Fn(f64) -> f64) -> Self {
        self.zip_with(self, |own, _| each(own))
    }

    #[inline(always)]
    pub fn zip_with(&self, other: &Self, each: impl Fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (&Self::One(a), &Self::One(b)) => Self::One(each(a, b)),
            _ => Self::Many(self.pairs(other).map(|(a, b)| each(a, b)).collect()),
        }
    }

    /// Σ each(a, b) over the coordinates.
    #[inline(always)]
    pub fn sum_with(&self, other: &Self, each: impl Fn(f64, f64) -> f64) -> f64 {
        match (self, other) {
            (&Self::One(a), &Self::One(b)) => each(a, b),
            _ => self.pairs(other).map(|(a, b)| each(a, b)).sum(),
        }
    }

    fn pairs(&self, other: &Self) -> impl Iterator<Item = (f64, f64)> {
        self.iter().copied().zip(other.iter().copied())
    }
}

impl<T> Deref for Vector<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

impl<T> DerefMut for Vector<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::One(value) => std::slice::from_mut(value),
            Self::Many(values) => values,
        }
    }
}

#[inline(always)]
pub(super) fn add<T: Field>(sum: &mut T, term: T) {
    *sum = std::mem::replace(sum, T::zero()) + term;
}
