//! The error function and the tail of the standard normal law.

use std::f64::consts::FRAC_1_SQRT_2;

use super::FRAC_1_SQRT_TAU;
use crate::simd::{Real, polynomial};

/// erfcx(x) / t as a polynomial in 2t − 1, where t = 4 / (4 + x). It interpolates at Chebyshev nodes
/// (mpmath's `chebyfit`), with error below 6e-18.
const ERFCX: [f64; 24] = [
    0.27399891525012277,
    0.2441371822702205,
    0.19330217556630763,
    0.13521345782830899,
    0.08271289696958106,
    0.04350273430997378,
    0.0190953787258951,
    0.00659251333528659,
    0.001528013927356252,
    7.023971404404158e-05,
    -0.00011376324412131492,
    -4.4203188956167584e-05,
    -9.085474539335757e-07,
    4.7151559674027695e-06,
    1.1730894595205797e-06,
    -3.5587254786028335e-07,
    -2.1090510064839595e-07,
    1.8585380713771983e-08,
    3.0626405137734736e-08,
    7.95530476854738e-11,
    -3.81638519172036e-09,
    -1.8056061492186102e-10,
    3.014031515746073e-10,
    1.986004621325711e-11,
];

/// The scaled complementary error function exp(x²) erfc(x), for x ≥ 0.
///
/// ```
/// assert!((perf_math::special::erfcx(1.0) - 0.427583576155807).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn erfcx<R: Real>(x: R) -> R {
    let t = x.splat(4.0) / (x + 4.0);
    t * polynomial(t.mul_add(2.0, -1.0), &ERFCX)
}

/// P(Z > z) for a standard normal Z, which is ½ erfc(z / √2).
///
/// ```
/// assert!((perf_math::special::normal_tail(1.959963984540054) - 0.025).abs() < 1e-16);
/// ```
#[inline(always)]
pub fn normal_tail<R: Real>(z: R) -> R {
    let far = (z * z * -0.5).exp() * erfcx(z.abs() * FRAC_1_SQRT_2) * 0.5;
    far.replace(z.less(0.0), far.complement())
}

/// E max(Z − z, 0) for a standard normal Z and z ≥ 0, with absolute error near 1e-16.
///
/// ```
/// assert!((perf_math::special::normal_excess(1.0) - 0.0833154705876863).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn normal_excess<R: Real>(z: R) -> R {
    // Beyond this the result is below 1e-199, and subnormal numbers would slow the CPU.
    let z = z.min(30.0);
    (z * z * -0.5).exp() * (z * -0.5).mul_add(erfcx(z * FRAC_1_SQRT_2), FRAC_1_SQRT_TAU)
}
