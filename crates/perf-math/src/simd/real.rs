//! The number type that formulas are written against.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// The most lanes that any [`Real`] has.
pub const MAX_LANES: usize = 8;

/// An `f64`, or a vector of them on which every operation acts lane by lane.
///
/// A constant goes on the right of an operator (`x * 2.0`). Instead of branching, compute both
/// sides and [`replace`](Real::replace); skip a costly side when no lane needs it ([`Mask::any`]).
pub trait Real:
    Copy
    + Operand<Self>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// How many numbers one value holds.
    const LANES: usize;
    /// The result of a comparison.
    type Mask: Mask;

    /// `value` in every lane. `self` only proves that the CPU supports the type.
    fn splat(self, value: f64) -> Self;
    /// The first [`LANES`](Real::LANES) of `values`, which must hold that many.
    fn load(self, values: &[f64]) -> Self;
    /// The columns of a square of [`LANES`](Real::LANES) rows that start `stride` apart in `values`.
    fn load_square(self, values: &[f64], stride: usize) -> [Self; MAX_LANES];
    /// The numbers held.
    fn lanes(&self) -> &[f64];
    /// Runs `body` with this type's instructions enabled, without forcing it inline. Large formulas
    /// use it to be compiled once; mark the closure `#[inline(always)]`.
    fn outlined<T>(self, body: impl FnOnce() -> T) -> T;

    /// `self < other`; false for NaN, like every comparison here.
    fn less(self, other: impl Operand<Self>) -> Self::Mask;
    /// `self <= other`.
    fn at_most(self, other: impl Operand<Self>) -> Self::Mask;
    /// `self == other`.
    fn equals(self, other: impl Operand<Self>) -> Self::Mask;
    /// `with` where `mask` holds, and `self` elsewhere.
    fn replace(self, mask: Self::Mask, with: impl Operand<Self>) -> Self;

    /// `self * factor + term`, rounded once where the CPU can.
    fn mul_add(self, factor: impl Operand<Self>, term: impl Operand<Self>) -> Self;
    /// The smaller number; either one if one is NaN.
    fn min(self, other: impl Operand<Self>) -> Self;
    /// The larger number; either one if one is NaN.
    fn max(self, other: impl Operand<Self>) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The largest whole number that is not above `self`.
    fn floor(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// eˣ.
    fn exp(self) -> Self;
    /// eˣ − 1, accurate near 0.
    fn exp_m1(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// ln(`self` + `low`), where `low` is what was lost in rounding `self`.
    fn ln_plus(self, low: Self) -> Self;

    /// The square root of 0 or a finite number above 1e-290, to within one unit in the last place. Faster than
    /// [`sqrt`](Real::sqrt) where the CPU can estimate a reciprocal root.
    #[inline(always)]
    fn quick_sqrt(self) -> Self {
        self.sqrt()
    }

    /// The smaller and the larger number, if neither is NaN.
    #[inline(always)]
    fn ordered(self, other: Self) -> (Self, Self) {
        (self.min(other), self.max(other))
    }

    /// ln(1 + x), accurate near 0.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        let sum = self + 1.0;
        sum.ln_plus(self - (sum - 1.0))
    }

    /// `self > other`.
    #[inline(always)]
    fn greater(self, other: impl Operand<Self>) -> Self::Mask {
        other.widen(self).less(self)
    }

    /// `self >= other`.
    #[inline(always)]
    fn at_least(self, other: impl Operand<Self>) -> Self::Mask {
        other.widen(self).at_most(self)
    }

    /// Neither infinite nor NaN.
    #[inline(always)]
    fn finite(self) -> Self::Mask {
        self.abs().less(f64::INFINITY)
    }

    /// 1 / x.
    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }

    /// 1 − x.
    #[inline(always)]
    fn complement(self) -> Self {
        self.splat(1.0) - self
    }

    /// x².
    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }
}

/// The right-hand side of an operation on `R`: another `R`, or a constant for every lane.
pub trait Operand<R>: Copy {
    /// This value as the type of `like`.
    fn widen(self, like: R) -> R;
}

impl<R: Real> Operand<R> for f64 {
    #[inline(always)]
    fn widen(self, like: R) -> R {
        like.splat(self)
    }
}

/// One truth value for each lane of a [`Real`].
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Whether some lane is true.
    fn any(self) -> bool;
    /// Whether every lane is true.
    fn all(self) -> bool;
}

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }

    #[inline(always)]
    fn all(self) -> bool {
        self
    }
}

macro_rules! from_std {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> f64 {
            f64::$name(self)
        }
    )*};
}

impl Real for f64 {
    const LANES: usize = 1;
    type Mask = bool;

    from_std!(abs, floor, sqrt, exp, exp_m1, ln, ln_1p);

    #[inline(always)]
    fn splat(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn load(self, values: &[f64]) -> f64 {
        values[0]
    }

    #[inline(always)]
    fn load_square(self, values: &[f64], _stride: usize) -> [f64; MAX_LANES] {
        [values[0]; MAX_LANES]
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline]
    fn outlined<T>(self, body: impl FnOnce() -> T) -> T {
        body()
    }

    #[inline(always)]
    fn less(self, other: impl Operand<f64>) -> bool {
        self < other.widen(self)
    }

    #[inline(always)]
    fn at_most(self, other: impl Operand<f64>) -> bool {
        self <= other.widen(self)
    }

    #[inline(always)]
    fn equals(self, other: impl Operand<f64>) -> bool {
        self == other.widen(self)
    }

    #[inline(always)]
    fn replace(self, mask: bool, with: impl Operand<f64>) -> f64 {
        if mask { with.widen(self) } else { self }
    }

    // `f64::mul_add` is a slow library call unless the whole build targets FMA.
    #[inline(always)]
    fn mul_add(self, factor: impl Operand<f64>, term: impl Operand<f64>) -> f64 {
        self * factor.widen(self) + term.widen(self)
    }

    #[inline(always)]
    fn min(self, other: impl Operand<f64>) -> f64 {
        self.replace(self.greater(other), other)
    }

    #[inline(always)]
    fn max(self, other: impl Operand<f64>) -> f64 {
        self.replace(self.less(other), other)
    }

    #[inline(always)]
    fn ln_plus(self, low: f64) -> f64 {
        let correction = if self.is_normal() { low / self } else { 0.0 };
        f64::ln(self) + correction
    }
}
