//! The mean length of a normal vector, which has no closed form.

use std::f64::consts::PI;
use std::sync::LazyLock;

use perf_math::Real;

/// The step of the quadrature, in ln t.
const STEP: f64 = 0.5;

/// Each node's t, e^(−t) and 1 / √t.
static NODES: LazyLock<[[f64; 3]; 64]> = LazyLock::new(|| {
    std::array::from_fn(|node| {
        let t = (STEP * node as f64 - 12.0).exp();
        [t, (-t).exp(), t.sqrt().recip()]
    })
});

/// E‖Z‖ for independent normal coordinates, given as mean and variance, to about 1e-8.
///
/// √q = ∫ (1 − e^(−tq)) t^(−3/2) dt / 2√π, and E e^(−t‖Z‖²) has a closed form. Taking the
/// difference from √E‖Z‖² leaves an integrand that dies fast both ways in ln t.
#[inline(always)]
pub(super) fn mean_norm<R: Real>(zero: R, coordinates: &[[R; 2]]) -> R {
    let mut mean_square = zero;
    for &[mean, variance] in coordinates {
        mean_square = mean_square + mean.mul_add(mean, variance);
    }
    // The floor keeps t × this finite.
    let (per_square, mut integral) = (mean_square.max(1e-290).recip(), zero);
    for &[t, at_the_mean, weight] in &*NODES {
        let (rate, mut product, mut exponent) = (per_square * t, zero.splat(1.0), zero);
        for &[mean, variance] in coordinates {
            let shrink = (rate * variance).mul_add(2.0, 1.0).recip();
            product = product * shrink;
            exponent = exponent - rate * mean.squared() * shrink;
        }
        let transform = product.sqrt() * exponent.exp();
        integral = (transform - at_the_mean).mul_add(-weight, integral);
    }
    mean_square.sqrt() * integral.mul_add(STEP / (2.0 * PI.sqrt()), 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_norm_matches_the_chi_and_folded_normal_means() {
        let standard = |dimensions| mean_norm(0.0, &vec![[0.0, 1.0]; dimensions]);
        let folded = (2.0 / PI).sqrt() * (-2.0_f64).exp() + 2.0 * libm::erf(2.0_f64.sqrt());
        assert!((standard(1) - (2.0 / PI).sqrt()).abs() < 1e-8);
        assert!((standard(2) - (PI / 2.0).sqrt()).abs() < 1e-8);
        assert!((standard(3) - (8.0 / PI).sqrt()).abs() < 2e-8);
        assert!((mean_norm(0.0, &[[2.0, 1.0]]) - folded).abs() < 2e-8);
        assert!((mean_norm(0.0, &[[3.0, 0.0], [4.0, 0.0]]) - 5.0).abs() < 1e-12);
    }
}
