//! The exponential and the logarithm on vectors, by range reduction and a polynomial.
//!
//! Both polynomials interpolate at Chebyshev nodes (mpmath's `chebyfit`), with error below 2e-18.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::Simd;

use super::lanes::Lanes;
use super::real::{MAX_LANES, Mask, Real};

/// The leading 32 bits of ln 2, so that a product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0x1f_ffff);
/// ln 2 − `LN_2_HIGH`.
const LN_2_LOW: f64 = 1.9082149292705877e-10;

/// (eʳ − 1 − r) / r² for |r| ≤ ½ ln 2.
const EXP_REMAINDER: [f64; 11] = [
    0.5,
    0.1666666666666667,
    0.04166666666666667,
    0.00833333333332612,
    0.0013888888888883737,
    0.00019841269874874005,
    2.4801587325588095e-05,
    2.7557255332516614e-06,
    2.7557273592379943e-07,
    2.5105245169622977e-08,
    2.0914707965459997e-09,
];

/// (atanh s − s) / s³ as a polynomial in s², for |s| ≤ 3 − 2√2.
const ATANH_REMAINDER: [f64; 8] = [
    0.3333333333333333,
    0.2000000000000044,
    0.14285714285400977,
    0.11111111196044504,
    0.09090897800030397,
    0.07693120940969297,
    0.06634357396174048,
    0.0654361809832981,
];

/// The polynomial with the given coefficients, constant term first. There must be at least two.
#[inline(always)]
pub fn polynomial<R: Real, const N: usize>(x: R, coefficients: &[f64; N]) -> R {
    // Odd and even powers form two chains, which halves the latency of Horner's rule.
    let square = x * x;
    let mut top = x.splat(coefficients[N - 1]);
    let mut next = x.splat(coefficients[N - 2]);
    for step in 1..N / 2 {
        top = top.mul_add(square, coefficients[N - 1 - 2 * step]);
        next = next.mul_add(square, coefficients[N - 2 - 2 * step]);
    }
    if N.is_multiple_of(2) {
        top.mul_add(x, next)
    } else {
        next.mul_add(x, top.mul_add(square, coefficients[0]))
    }
}

/// atanh(s) / s − 1, for |s| ≤ 0.1716.
#[inline(always)]
pub(crate) fn atanh_remainder<R: Real>(s: R) -> R {
    let square = s * s;
    square * polynomial(square, &ATANH_REMAINDER)
}

#[inline(always)]
fn nearest_whole<R: Real>(x: R, factor: f64) -> R {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    x.mul_add(factor, ROUNDER) - ROUNDER
}

/// Returns n and p with eˣ = 2ⁿ (1 + p), after holding x between `lowest` and where eˣ overflows.
#[inline(always)]
fn reduce<R: Real>(x: R, lowest: f64) -> (R, R) {
    let x = x
        .replace(x.less(lowest), lowest)
        .replace(x.greater(710.0), 710.0);
    let n = nearest_whole(x, LOG2_E);
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x));
    (n, (r * r).mul_add(polynomial(r, &EXP_REMAINDER), r))
}

#[inline(always)]
pub(super) fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (n, p) = reduce(x, -746.0);
    // Two factors reach the subnormal numbers and infinity, which one cannot.
    let half = nearest_whole(n, 0.5);
    let first = half.power_of_two();
    p.mul_add(first, first) * (n - half).power_of_two()
}

#[inline(always)]
pub(super) fn exp_m1<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (n, p) = reduce(x, -50.0);
    let half_scale = (n - 1.0).power_of_two();
    let halved = p.mul_add(half_scale, half_scale - 0.5);
    (halved * 2.0).replace(n.equals(0.0), p)
}

#[inline(always)]
pub(super) fn ln<S: Simd>(x: Lanes<S>, low: Option<Lanes<S>>) -> Lanes<S> {
    let (mantissa, exponent) = x.mantissa_and_exponent();
    let mut f = mantissa - 1.0;
    if let Some(low) = low {
        f = low.mul_add((-exponent.min(1022.0)).power_of_two(), f);
    }
    // ln(1 + f) = 2 atanh s, and 2s = f − s f keeps the leading term exact.
    let s = f / (f + 2.0);
    let small = s.mul_add(atanh_remainder(s).mul_add(2.0, -f), exponent * LN_2_LOW);
    let result = exponent.mul_add(LN_2_HIGH, f + small);

    let normal = x.at_least(f64::MIN_POSITIVE) & x.less(f64::INFINITY);
    if normal.all() {
        result
    } else {
        let copy = x;
        result.replace(!normal, x.load(&ln_of_each(copy.lanes())))
    }
}

#[cold]
fn ln_of_each(lanes: &[f64]) -> [f64; MAX_LANES] {
    std::array::from_fn(|lane| lanes.get(lane).map_or(0.0, |x| f64::ln(*x)))
}
