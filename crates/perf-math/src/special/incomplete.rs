//! The regularised incomplete gamma and beta functions, in bounded time for shapes of any size.
//!
//! Moderate shapes use a series or a continued fraction. Those slow down as the shapes grow, so large
//! shapes integrate the kernel, which is then nearly normal, with a fixed Gauss–Legendre rule.
//! A lane that does not take a branch gets harmless arguments there.

use super::{ln_beta_kernel, ln_gamma_kernel};
use crate::quadrature::GAUSS_LEGENDRE;
use crate::simd::{Mask, Real, polynomial};

const LARGE_SHAPE: f64 = 400.0;
/// A term this small, relative to the sum, no longer changes it.
const NEGLIGIBLE: f64 = f64::EPSILON / 4.0;
/// Valid arguments need a few hundred terms at most; this stops the others.
const MAX_TERMS: u32 = 2000;

/// The two sides of a law at a point. The side away from the centre keeps its relative accuracy.
#[derive(Clone, Copy, Debug)]
pub struct Tails<R> {
    /// The probability below the point.
    pub lower: R,
    /// The probability above the point.
    pub upper: R,
    /// The exponential of [`ln_gamma_kernel`] or [`ln_beta_kernel`] at the point.
    pub kernel: R,
}

impl<R: Real> Tails<R> {
    #[inline(always)]
    fn from_one_side(kernel: R, ratio: R, is_upper: R::Mask) -> Self {
        let side = (kernel * ratio).min(1.0).replace(kernel.equals(0.0), 0.0);
        Self {
            lower: side.replace(is_upper, side.complement()),
            upper: side.complement().replace(is_upper, side),
            kernel,
        }
    }
}

/// P(a, x) and Q(a, x): the tails at x ≥ 0 of the gamma law with shape a > 0 and rate 1.
///
/// ```
/// let tails = perf_math::special::gamma_tails(2.0_f64, 30.0);
/// assert!((tails.upper / (31.0 * (-30.0_f64).exp()) - 1.0).abs() < 1e-13);
/// ```
#[inline(always)]
pub fn gamma_tails<R: Real>(a: R, x: R) -> Tails<R> {
    a.outlined(
        #[inline(always)]
        || {
            let x = x.min(1e308);
            let large = a.greater(LARGE_SHAPE);
            let is_upper = x.greater((a + 1.0).max(6.0));
            let (by_series, by_fraction) = (!large & !is_upper, !large & is_upper);
            let mut ratio = a;
            if by_series.any() {
                ratio = gamma_series(a, x.replace(!by_series, 0.0));
            }
            if by_fraction.any() {
                let fraction =
                    gamma_fraction(a.replace(!by_fraction, 1.0), x.replace(!by_fraction, 9.0));
                ratio = ratio.replace(by_fraction, fraction);
            }
            if large.any() {
                let reach = reach((x - a).abs(), x);
                let signed = (-reach).replace(is_upper, reach);
                let mut sum = a.splat(0.0);
                for &(node, weight) in GAUSS_LEGENDRE.iter() {
                    let u = signed * node;
                    sum = ((a - x) * u - x * exp_remainder(u))
                        .exp()
                        .mul_add(weight, sum);
                }
                ratio = ratio.replace(large, sum * reach);
            }
            Tails::from_one_side(ln_gamma_kernel(a, x).exp(), ratio, is_upper)
        },
    )
}

/// Iₓ(a, b) and its complement: the tails at x of the beta law. The caller gives y = 1 − x.
///
/// ```
/// let tails = perf_math::special::beta_tails(1e12_f64, 1e12, 0.5, 0.5);
/// assert!((tails.lower - 0.5).abs() < 1e-14);
/// ```
#[inline(always)]
pub fn beta_tails<R: Real>(a: R, b: R, x: R, y: R) -> Tails<R> {
    a.outlined(
        #[inline(always)]
        || {
            let kernel = ln_beta_kernel(a, b, x, y).exp();
            // Reflect, so that the side to compute is the lower one.
            let is_upper = ((a + 1.0) * y).less((b + 1.0) * x);
            let (a, b) = (a.replace(is_upper, b), b.replace(is_upper, a));
            let (x, y) = (x.replace(is_upper, y), y.replace(is_upper, x));
            let gap = a * y - b * x;
            let large = a.min(b).greater(LARGE_SHAPE);
            let mut ratio = a;
            if !large.all() {
                ratio = beta_fraction(a, b, x.replace(large, 0.0), gap.replace(large, a));
            }
            if large.any() {
                let total = a + b;
                let reach = reach(gap.abs(), total * x * y).replace(!large, 0.0);
                let mut sum = a.splat(0.0);
                for &(node, weight) in GAUSS_LEGENDRE.iter() {
                    // The variable of integration is the fall in log odds.
                    let u = reach * node;
                    let bend = (y * exp_remainder(x * u) + x * exp_remainder(-y * u)).ln_1p();
                    sum = (-gap * u - total * bend).exp().mul_add(weight, sum);
                }
                ratio = ratio.replace(large, sum * reach);
            }
            Tails::from_one_side(kernel, ratio, is_upper)
        },
    )
}

/// P(a, x) over the kernel: the sum of xⁿ / (a (a + 1) … (a + n)).
#[inline(always)]
fn gamma_series<R: Real>(a: R, x: R) -> R {
    let (mut term, mut sum) = (a.splat(1.0), a.splat(1.0));
    // Two terms share one division.
    for n in (1..MAX_TERMS).step_by(2) {
        let second = a + f64::from(n + 1);
        let shared = term * (x / ((a + f64::from(n)) * second));
        term = shared * x;
        sum = shared.mul_add(second + x, sum);
        if !term.greater(sum * NEGLIGIBLE).any() {
            break;
        }
    }
    sum / a
}

/// Q(a, x) over the kernel, by Legendre's continued fraction.
#[inline(always)]
fn gamma_fraction<R: Real>(a: R, x: R) -> R {
    let first = x - a + 1.0;
    let mut fraction = Fraction::new(first, a - 1.0, first + 2.0);
    for n in 2..MAX_TERMS {
        let n = f64::from(n);
        if fraction.extend((a - n) * n, first + 2.0 * n) {
            break;
        }
    }
    fraction.value.recip()
}

/// Iₓ(a, b) over the kernel, by the continued fraction of DiDonato and Morris (1992).
/// `gap` is a − (a + b) x.
#[inline(always)]
fn beta_fraction<R: Real>(a: R, b: R, x: R, gap: R) -> R {
    let mut inverse = (a + 1.0).recip();
    let first = a * inverse * (gap + 1.0);
    let mut fraction = Fraction::new(first, first, first);
    for n in 1..MAX_TERMS {
        let m = f64::from(n);
        let next_inverse = (a + (2.0 * m + 1.0)).recip();
        let shared = (b - m) * x * inverse * m;
        let numerator = (a + (m - 1.0)) * inverse * ((a + b + (m - 1.0)) * x) * shared;
        let denominator = (a + m) * next_inverse * (gap + (2.0 * m + 1.0) - x * m) + shared + m;
        inverse = next_inverse;
        if n == 1 {
            fraction = Fraction::new(first, numerator, denominator);
        } else if fraction.extend(numerator, denominator) {
            break;
        }
    }
    fraction.value.recip()
}

/// b₀ + a₁ / (b₁ + a₂ / (b₂ + …)), summed forwards by Steed's method.
struct Fraction<R> {
    value: R,
    change: R,
    ratio: R,
}

impl<R: Real> Fraction<R> {
    #[inline(always)]
    fn new(first: R, numerator: R, denominator: R) -> Self {
        let ratio = denominator.recip();
        let change = numerator * ratio;
        Self {
            value: first + change,
            change,
            ratio,
        }
    }

    /// Adds one level, and says whether every lane has settled.
    #[inline(always)]
    fn extend(&mut self, numerator: R, denominator: R) -> bool {
        let carried = numerator * self.ratio;
        self.ratio = numerator.mul_add(self.ratio, denominator).recip();
        self.change = -carried * self.change * self.ratio;
        self.value = self.value + self.change;
        !self
            .change
            .abs()
            .greater(self.value.abs() * NEGLIGIBLE)
            .any()
    }
}

/// Where slope · u + curvature · u² / 2 reaches 55, so that the rest of a tail is negligible.
#[inline(always)]
fn reach<R: Real>(slope: R, curvature: R) -> R {
    slope.splat(110.0) / (slope + slope.mul_add(slope, curvature * 110.0).sqrt())
}

/// eᵘ − 1 − u, for |u| ≤ 0.8.
#[inline(always)]
fn exp_remainder<R: Real>(u: R) -> R {
    const INVERSE_FACTORIALS: [f64; 16] = {
        let mut terms = [0.5; 16];
        let mut index = 1;
        while index < 16 {
            terms[index] = terms[index - 1] / (index + 2) as f64;
            index += 1;
        }
        terms
    };
    u * u * polynomial(u, &INVERSE_FACTORIALS)
}
