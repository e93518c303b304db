//! [`Real`] for the CPU's own vectors.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[cfg(target_arch = "x86")]
use std::arch::x86::_mm512_rsqrt14_pd;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::_mm512_rsqrt14_pd;

use fearless_simd::prelude::*;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
use fearless_simd::{Avx512, f64x8};

use super::elementary;
use super::real::{MAX_LANES, Mask, Operand, Real};

/// One register of `f64`.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd>(S::f64s);

/// One truth value for each lane of [`Lanes`].
#[derive(Clone, Copy)]
pub(super) struct LaneMask<S: Simd>(S::mask64s);

const FRACTION_BITS: u32 = 52;
/// Whole numbers added to this land in the lowest bits of the sum.
const TWO_TO_52: f64 = (1_u64 << FRACTION_BITS) as f64;
const EXPONENT_BIAS: f64 = 1023.0;

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self(S::f64s::splat(simd, 0.0))
    }

    /// 2ⁿ, for whole n from −1022 to 1023.
    #[inline(always)]
    pub(super) fn power_of_two(self) -> Self {
        let biased = self.0 + (TWO_TO_52 + EXPONENT_BIAS);
        Self(S::f64s::from_bits(biased.to_bits() << FRACTION_BITS))
    }

    /// Splits a positive normal number into m · 2ᵉ, with m from √½ to √2.
    #[inline(always)]
    pub(super) fn mantissa_and_exponent(self) -> (Self, Self) {
        const LOWEST: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
        let bits = self.0.to_bits() + (1.0_f64.to_bits() - LOWEST);
        let mantissa = S::f64s::from_bits((bits & ((1 << FRACTION_BITS) - 1)) + LOWEST);
        let biased = S::f64s::from_bits((bits >> FRACTION_BITS) | TWO_TO_52.to_bits());
        (Self(mantissa), Self(biased - (TWO_TO_52 + EXPONENT_BIAS)))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd, T: Operand<Self>> $operator<T> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.widen(self).0))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Operand<Self> for Lanes<S> {
    #[inline(always)]
    fn widen(self, _like: Self) -> Self {
        self
    }
}

macro_rules! from_register {
    (unary $($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            Self(self.0.$name())
        }
    )*};
    (binary $($name:ident = $inner:ident -> $wrapper:ident),*) => {$(
        #[inline(always)]
        fn $name(self, other: impl Operand<Self>) -> $wrapper<S> {
            $wrapper(self.0.$inner(other.widen(self).0))
        }
    )*};
}

impl<S: Simd> Real for Lanes<S> {
    const LANES: usize = S::f64s::LEN;
    type Mask = LaneMask<S>;

    from_register!(unary abs, floor, sqrt);
    from_register!(binary min = min -> Lanes, max = max -> Lanes, less = simd_lt -> LaneMask,
        at_most = simd_le -> LaneMask, equals = simd_eq -> LaneMask);

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self(S::f64s::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn load(self, values: &[f64]) -> Self {
        Self(S::f64s::from_slice(self.0.token(), &values[..Self::LANES]))
    }

    #[inline(always)]
    fn load_square(self, values: &[f64], stride: usize) -> [Self; MAX_LANES] {
        let mut square = [self; MAX_LANES];
        for (index, row) in square[..Self::LANES].iter_mut().enumerate() {
            *row = self.load(&values[index * stride..index * stride + Self::LANES]);
        }
        // Riffling the two halves log₂ LANES times transposes the square.
        let half = Self::LANES / 2;
        for _ in 0..Self::LANES.ilog2() {
            let before = square;
            for index in 0..half {
                let (low, high) = before[index].0.interleave(before[index + half].0);
                square[2 * index] = Self(low);
                square[2 * index + 1] = Self(high);
            }
        }
        square
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        self.0.as_slice()
    }

    #[inline(always)]
    fn outlined<T>(self, body: impl FnOnce() -> T) -> T {
        self.0.token().vectorize(body)
    }

    #[inline(always)]
    fn replace(self, mask: LaneMask<S>, with: impl Operand<Self>) -> Self {
        Self(mask.0.select(with.widen(self).0, self.0))
    }

    #[inline(always)]
    fn mul_add(self, factor: impl Operand<Self>, term: impl Operand<Self>) -> Self {
        Self(self.0.mul_add(factor.widen(self).0, term.widen(self).0))
    }

    #[inline(always)]
    fn quick_sqrt(self) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(simd) = self.0.token().level().as_avx512() {
            // Two Newton steps from 14 bits. The floor makes the root of 0 come out as 0.
            let floored = self.max(f64::from_bits(1));
            let inverse = self.load(
                estimate_inverse_root(simd, f64x8::from_slice(simd, floored.lanes())).as_slice(),
            );
            let (root, half_inverse) = (self * inverse, inverse * 0.5);
            let error = (-root).mul_add(half_inverse, 0.5);
            let (root, half_inverse) = (
                root.mul_add(error, root),
                half_inverse.mul_add(error, half_inverse),
            );
            return (-root).mul_add(root, self).mul_add(half_inverse, root);
        }
        self.sqrt()
    }

    #[inline(always)]
    fn ordered(self, other: Self) -> (Self, Self) {
        let low = self.min(other);
        // AVX-512 has a three-way exclusive or, which runs on ports that `max` cannot use.
        if Self::LANES == 8 {
            let high = self.0.to_bits() ^ other.0.to_bits() ^ low.0.to_bits();
            return (low, Self(S::f64s::from_bits(high)));
        }
        (low, self.max(other))
    }

    #[inline(always)]
    fn exp(self) -> Self {
        elementary::exp(self)
    }

    #[inline(always)]
    fn exp_m1(self) -> Self {
        elementary::exp_m1(self)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        elementary::ln(self, None)
    }

    #[inline(always)]
    fn ln_plus(self, low: Self) -> Self {
        elementary::ln(self, Some(low))
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fearless_simd::kernel!(
    #[inline(always)]
    fn estimate_inverse_root(simd: Avx512, x: f64x8<Avx512>) -> f64x8<Avx512> {
        _mm512_rsqrt14_pd(x.into()).simd_into(simd)
    }
);

impl<S: Simd> Mask for LaneMask<S> {
    #[inline(always)]
    fn any(self) -> bool {
        self.0.any_true()
    }

    #[inline(always)]
    fn all(self) -> bool {
        self.0.all_true()
    }
}

impl<S: Simd> BitAnd for LaneMask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for LaneMask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for LaneMask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
