//! A Cholesky factor that skips columns which earlier ones already explain.

use super::dot;

/// A column is skipped when earlier ones leave less than this share of its variance.
const COLLINEAR: f64 = 1e-11;

/// L with L Lᵀ = H on the columns that were kept.
pub(crate) struct Cholesky {
    /// Row-major. The rows and columns that were skipped are 0.
    lower: Vec<f64>,
    skipped: Vec<bool>,
}

impl Cholesky {
    /// Factors the lower triangle of a row-major matrix, skipping the `fixed` columns too.
    pub fn new(matrix: &[f64], fixed: &[bool]) -> Self {
        let size = fixed.len();
        let mut factor = Self {
            lower: vec![0.0; size * size],
            skipped: fixed.to_vec(),
        };
        for row in (0..size).filter(|&row| !fixed[row]) {
            let mut entries = matrix[row * size..][..row].to_vec();
            factor.forward(&mut entries);
            let diagonal = matrix[row * size + row];
            let pivot = diagonal - dot(&entries, &entries);
            if pivot > 0.0 && pivot > COLLINEAR * diagonal {
                entries.push(pivot.sqrt());
                factor.lower[row * size..][..=row].copy_from_slice(&entries);
            } else {
                factor.skipped[row] = true;
            }
        }
        factor
    }

    pub fn skipped(&self) -> &[bool] {
        &self.skipped
    }

    /// Replaces b by H⁻¹ b, with 0 in the skipped places.
    pub fn solve(&self, vector: &mut [f64]) {
        let size = self.skipped.len();
        self.forward(vector);
        for row in (0..size).rev().filter(|&row| !self.skipped[row]) {
            let entries = &self.lower[row * size..][..=row];
            let solved = vector[row] / entries[row];
            vector[row] = solved;
            for (value, entry) in vector[..row].iter_mut().zip(entries) {
                *value -= entry * solved;
            }
        }
    }

    /// Replaces b by L⁻¹ b, using as many rows of L as b has.
    fn forward(&self, vector: &mut [f64]) {
        let size = self.skipped.len();
        for row in 0..vector.len() {
            let entries = &self.lower[row * size..][..=row];
            vector[row] = match self.skipped[row] {
                true => 0.0,
                false => (vector[row] - dot(&entries[..row], &vector[..row])) / entries[row],
            };
        }
    }
}
