//! Special functions against libm, statrs and their defining integrals and sums.

use perf_math::quadrature::integrate;
use perf_math::special::*;
use statrs::function::{beta::beta_reg, gamma::gamma_lr};

use crate::{assert_matches, formula, grid};

#[test]
fn the_normal_tail_matches_libm() {
    let tail = |z: f64| 0.5 * libm::erfc(z / std::f64::consts::SQRT_2);
    assert_matches(
        formula!(|z| normal_tail(z)),
        &grid(-9.0, 2.0, 2001),
        2e-15,
        tail,
    );
    // Rounding z moves the tail by z² ulps, in libm's argument too.
    assert_matches(
        formula!(|z| normal_tail(z)),
        &grid(2.0, 37.0, 2001),
        4e-13,
        tail,
    );
}

#[test]
fn the_half_step_ratio_matches_libm() {
    // On this grid x + ½ is exact.
    let xs = grid(1.0 / 64.0, 40.0, 2559);
    let ratio = |x: f64| libm::tgamma(x + 0.5) / libm::tgamma(x);
    assert_matches(formula!(|x| half_step_ratio(x)), &xs, 3e-15, ratio);
}

#[test]
fn moderate_shapes_match_statrs() {
    let shapes: Vec<f64> = grid(-5.0, 7.0, 301).into_iter().map(f64::exp).collect();
    assert_matches(
        formula!(|a| gamma_tails(a, a * 0.9).lower),
        &shapes,
        1e-11,
        |a| gamma_lr(a, a * 0.9),
    );
    assert_matches(
        formula!(|a| gamma_tails(a, a + 9.0).lower),
        &shapes,
        1e-11,
        |a| gamma_lr(a, a + 9.0),
    );
    let lower = formula!(|a| beta_tails(a, a * 2.0, a.splat(0.3125), a.splat(0.6875)).lower);
    assert_matches(lower, &shapes, 1e-11, |a| beta_reg(a, a * 2.0, 0.3125));
    let upper = formula!(|a| beta_tails(a, a * 2.0, a.splat(0.375), a.splat(0.625)).upper);
    assert_matches(upper, &shapes, 1e-11, |a| beta_reg(a * 2.0, a, 0.625));
}

/// The weights of a count law from the ratio of neighbours, normalised: no gamma function is used.
fn masses(mode: usize, len: usize, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut masses = vec![1.0; len];
    for k in mode + 1..len {
        masses[k] = masses[k - 1] * ratio((k - 1) as f64);
    }
    for k in (0..mode).rev() {
        masses[k] = masses[k + 1] / ratio(k as f64);
    }
    let total: f64 = masses.iter().sum();
    masses.iter().map(|mass| mass / total).collect()
}

#[test]
fn large_shapes_match_poisson_and_binomial_sums() {
    for mean in [380_usize, 420, 1000, 100_000] {
        let rate = mean as f64;
        let poisson = masses(mean, 4 * mean, |k| rate / (k + 1.0));
        let binomial = masses(mean, 4 * mean + 1, |k| (4.0 * rate - k) / (3.0 * (k + 1.0)));
        for z in grid(-12.0, 12.0, 48) {
            let k = (rate + z * rate.sqrt()).round();
            let by_gamma = gamma_tails(k, rate);
            let by_beta = beta_tails(k, 4.0 * rate - k + 1.0, 0.25, 0.75);
            for (tails, masses) in [(by_gamma, &poisson), (by_beta, &binomial)] {
                let (below, from) = masses.split_at(k as usize);
                for (got, side) in [(tails.upper, below), (tails.lower, from)] {
                    let want: f64 = side.iter().sum();
                    assert!(
                        (got / want - 1.0).abs() < 1e-12,
                        "mean {mean}, k {k}: {got:e}, not {want:e}"
                    );
                }
            }
        }
    }
}

#[test]
fn quadrature_handles_singular_ends_heavy_tails_and_any_scale() {
    assert!((integrate(|x| x.powf(-0.9), &[0.0, 1.0]) - 10.0).abs() < 1e-11);
    assert!((integrate(|x| x.powf(-1.1), &[1.0, f64::INFINITY]) - 10.0).abs() < 1e-11);
    for scale in [1e-200, 1.0, 1e200] {
        let cuts = [-f64::INFINITY, 0.0, scale, f64::INFINITY];
        let area = integrate(|x| (-(x / scale).abs()).exp(), &cuts);
        assert!((area / scale - 2.0).abs() < 1e-13, "{area:e}");
    }
}
