//! Ratios of gamma functions and powers, with no cancellation at large arguments.

use super::{FRAC_1_SQRT_PI, LN_SQRT_TAU};
use crate::simd::{Mask, Real, atanh_remainder, polynomial};

/// B₂ₖ / (2k (2k − 1)): Stirling's series, which reaches full precision from 8 upwards.
const STIRLING: [f64; 8] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360_360.0,
    1.0 / 156.0,
    -3617.0 / 122_400.0,
];

/// Taylor coefficients of [`half_step_change`] / x: (ψ⁽ᵏ⁻¹⁾(1) − ψ⁽ᵏ⁻¹⁾(½)) / k!.
const HALF_STEP: [f64; 16] = [
    1.3862943611198906,
    -1.6449340668482264,
    2.4041138063191885,
    -3.7881313179889835,
    6.22156653086022,
    -10.512544973839308,
    18.150286992874612,
    -31.87945605928473,
    56.780475593477995,
    -102.301645578063,
    186.0919190803662,
    -341.2506231957703,
    630.0773094089744,
    -1170.2145262106094,
    2184.466816943389,
    -4095.9375942242555,
];

/// ln(xᵃ e⁻ˣ / Γ(a)), for a > 0 and finite x ≥ 0.
///
/// ```
/// let kernel = perf_math::special::ln_gamma_kernel(3.0_f64, 2.0);
/// assert!((kernel - (4.0_f64.ln() - 2.0)).abs() < 1e-14);
/// ```
#[inline(always)]
pub fn ln_gamma_kernel<R: Real>(a: R, x: R) -> R {
    a.ln() * 0.5 - LN_SQRT_TAU - stirling_error(a) - deviance(a, x, a - x)
}

/// ln(xᵃ yᵇ / B(a, b)), for a, b > 0. The caller gives y = 1 − x, so that both keep their digits.
///
/// ```
/// let kernel = perf_math::special::ln_beta_kernel(2.0_f64, 1.0, 0.25, 0.75);
/// assert!((kernel.exp() - 3.0 / 32.0).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn ln_beta_kernel<R: Real>(a: R, b: R, x: R, y: R) -> R {
    let total = a + b;
    let gap = a * y - b * x;
    let errors = stirling_error(total) - stirling_error(a) - stirling_error(b);
    let harmonic = a.min(b) * (a.max(b) / total);
    harmonic.ln() * 0.5 - LN_SQRT_TAU + errors
        - deviance(a, total * x, gap)
        - deviance(b, total * y, -gap)
}

/// Γ(x + ½) / Γ(x), for x > 0.
///
/// ```
/// let ratio = perf_math::special::half_step_ratio(1.0_f64);
/// assert!((ratio - std::f64::consts::PI.sqrt() / 2.0).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn half_step_ratio<R: Real>(x: R) -> R {
    /// ln(Γ(z + ¾) / Γ(z + ¼)) − ½ ln z in powers of 1/z²: −E₂ₖ / (k 4^(2k+1)), with Euler's numbers.
    const SERIES: [f64; 8] = [
        0.0,
        1.0 / 64.0,
        -5.0 / 2048.0,
        61.0 / 49_152.0,
        -1385.0 / 1_048_576.0,
        50_521.0 / 20_971_520.0,
        -2_702_765.0 / 402_653_184.0,
        199_360_981.0 / 7_516_192_768.0,
    ];
    x.outlined(
        #[inline(always)]
        || {
            let small = x.less(10.0);
            let (mut above, mut below) = (x, x + 0.5);
            for step in 1..10 {
                above = above * (x + f64::from(step));
                below = below * (x + (f64::from(step) + 0.5));
            }
            let z = x.replace(small, x + 10.0) - 0.25;
            let shifted = z.sqrt() * polynomial(z.recip().squared(), &SERIES).exp();
            shifted.replace(small, shifted * above / below)
        },
    )
}

/// ln(√π Γ(1 + x) / Γ(½ + x)) for x > −½: how ln [`half_step_ratio`] changes from ½ to ½ + x.
/// It keeps its relative accuracy near x = 0.
///
/// ```
/// let change = perf_math::special::half_step_change(1e-20_f64);
/// assert!((change / 1e-20 - 4.0_f64.ln()).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn half_step_change<R: Real>(x: R) -> R {
    let direct = (half_step_ratio(x + 0.5) / FRAC_1_SQRT_PI).ln();
    direct.replace(x.abs().less(0.05), x * polynomial(x, &HALF_STEP))
}

/// ln Γ(a) − (a − ½) ln a + a − ½ ln 2π.
#[inline(always)]
fn stirling_error<R: Real>(a: R) -> R {
    a.outlined(
        #[inline(always)]
        || {
            let small = a.less(8.0);
            let shifted = a.replace(small, a + 8.0);
            let inverse = shifted.recip();
            let series = inverse * polynomial(inverse.squared(), &STIRLING);
            if !small.any() {
                return series;
            }
            let a = a.min(8.0);
            let mut product = (a + 1.0) * inverse;
            for step in 2..8 {
                product = product * ((a + f64::from(step)) * inverse);
            }
            let product = product.replace(!small, 1.0);
            series.replace(
                small,
                series + ((a + 0.5) * ln_ratio(shifted, a) - 8.0 - product.ln()),
            )
        },
    )
}

/// a ln(a / x) + x − a, given `gap` = a − x.
#[inline(always)]
fn deviance<R: Real>(a: R, x: R, gap: R) -> R {
    a.outlined(
        #[inline(always)]
        || {
            let s = gap / (a + x);
            let near = s * (a * 2.0).mul_add(atanh_remainder(s), gap);
            (a * ln_ratio(a, x) - gap).replace(s.abs().less(0.17), near)
        },
    )
}

/// ln(a / b), even where the quotient is out of range.
#[inline(always)]
fn ln_ratio<R: Real>(a: R, b: R) -> R {
    let direct = (a / b).ln();
    let in_range = direct.abs().less(700.0);
    if in_range.all() {
        direct
    } else {
        direct.replace(!in_range, a.ln() - b.ln())
    }
}
