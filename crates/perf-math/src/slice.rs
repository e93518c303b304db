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

/// Replaces each x by eˣ.
///
/// ```
/// let mut values = [0.0, -f64::INFINITY, 1000.0];
/// perf_math::slice::exp(&mut values);
/// assert_eq!(values, [1.0, 0.0, f64::INFINITY]);
/// ```
pub fn exp(values: &mut [f64]) {
    struct Exp;
    impl Formula for Exp {
        #[inline(always)]
        fn at<R: Real>(&self, x: R) -> R {
            x.exp()
        }
    }
    apply(&Exp, values);
}

/// Replaces each x by ln x.
///
/// ```
/// let mut values = [1.0, 2.0, 0.0];
/// perf_math::slice::ln(&mut values);
/// assert_eq!(values, [0.0, std::f64::consts::LN_2, -f64::INFINITY]);
/// ```
pub fn ln(values: &mut [f64]) {
    struct Ln;
    impl Formula for Ln {
        #[inline(always)]
        fn at<R: Real>(&self, x: R) -> R {
            x.ln()
        }
    }
    apply(&Ln, values);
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
