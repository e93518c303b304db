//! Formulas applied in place to every element of a slice.

use crate::simd::{Kernel, MAX_LANES, Real, dispatch};

/// A function of one number, written for any vector width.
pub trait Formula {
    /// The value at `x`. Mark it `#[inline(always)]`.
    fn at<R: Real>(&self, x: R) -> R;
}

/// Replaces each element by the value of `formula` there.
pub fn apply(formula: &impl Formula, values: &mut [f64]) {
    dispatch(Apply { formula, values });
}

struct Apply<'a, F> {
    formula: &'a F,
    values: &'a mut [f64],
}

impl<F: Formula> Kernel for Apply<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, zero: R) {
        let mut chunks = self.values.chunks_exact_mut(R::LANES);
        for chunk in &mut chunks {
            let result = self.formula.at(zero.load(chunk));
            chunk.copy_from_slice(result.lanes());
        }
        let rest = chunks.into_remainder();
        if let Some(&first) = rest.first() {
            let mut padded = [first; MAX_LANES];
            padded[..rest.len()].copy_from_slice(rest);
            let result = self.formula.at(zero.load(&padded));
            rest.copy_from_slice(&result.lanes()[..rest.len()]);
        }
    }
}
