//! The sums behind one cell's term of the estimate.

use perf_models::Field;
use serde::{Deserialize, Serialize};

use super::vector::{Vector, add};

/// Sums over the independent units of a cell, which are rows or clusters. Unit g has the weight
/// W_g and the weighted residual R_g.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Residuals<T = f64> {
    /// Σ W_g.
    pub weight: T,
    /// Σ W_g².
    pub weight_squares: T,
    /// Σ R_g.
    pub sum: Vector<T>,
    /// Σ ‖R_g‖².
    pub squares: T,
}

impl<T: Field> Residuals<T> {
    pub fn new(dimensions: usize) -> Self {
        Self {
            weight: T::zero(),
            weight_squares: T::zero(),
            sum: Vector::zeros(dimensions),
            squares: T::zero(),
        }
    }

    /// Adds `count` units, each with this weight and this unweighted residual. Returns its ‖r‖².
    #[inline(always)]
    pub fn observe(&mut self, count: T, weight: T, residual: impl Iterator<Item = T>) -> T {
        let mass = count * weight.clone();
        let mut norm = T::zero();
        for (sum, residual) in self.sum.iter_mut().zip(residual) {
            add(sum, mass.clone() * residual.clone());
            add(&mut norm, residual.squared());
        }
        add(&mut self.weight, mass.clone());
        add(&mut self.weight_squares, mass.clone() * weight.clone());
        add(&mut self.squares, mass * weight * norm.clone());
        norm
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        add(&mut self.weight, other.weight.clone());
        add(&mut self.weight_squares, other.weight_squares.clone());
        add(&mut self.squares, other.squares.clone());
        self.sum.add(&other.sum);
    }

    /// ‖Σ R_g‖².
    pub fn norm(&self) -> T {
        self.sum.iter().cloned().map(T::squared).sum()
    }

    /// Σ_{g≠h} ⟨R_g, R_h⟩.
    pub fn pair_sum(&self) -> T {
        self.norm() - self.squares.clone()
    }

    /// Σ_{g≠h} W_g W_h.
    pub fn pair_weight(&self) -> T {
        self.weight.clone().squared() - self.weight_squares.clone()
    }

    /// The unbiased estimate of ‖E r‖², or `None` with fewer than two units.
    pub fn squared_mean(&self) -> Option<T> {
        let lone = (self.weight.clone().squared()).agrees_with(&self.weight_squares);
        (!lone).then(|| self.pair_sum() / self.pair_weight())
    }
}

/// D̂: the cells' terms, averaged by weight. `None` with no rows.
pub(super) fn divergence<T: Field>(
    cells: impl Iterator<Item = impl std::borrow::Borrow<Residuals<T>>>,
) -> Option<T> {
    let (mut total, mut weight) = (T::zero(), T::zero());
    for cell in cells {
        let cell = cell.borrow();
        add(
            &mut total,
            cell.weight.clone() * cell.squared_mean().unwrap_or_else(T::zero),
        );
        add(&mut weight, cell.weight.clone());
    }
    (!weight.is_zero()).then(|| total / weight)
}
