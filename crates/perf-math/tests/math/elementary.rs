//! The vector exponential and logarithm against libm, over the whole range of `f64`.

use crate::{assert_matches, formula, grid};

const TWO_ULPS: f64 = 2.0 * f64::EPSILON;

fn arguments() -> Vec<f64> {
    let mut xs = vec![
        0.0,
        1.0,
        f64::INFINITY,
        f64::NAN,
        f64::MAX,
        f64::MIN_POSITIVE,
        5e-324,
        709.78,
        709.79,
    ];
    xs.extend(grid(-744.0, 709.0, 20_011).into_iter().map(f64::exp));
    xs.extend(grid(0.0, 3.0, 20_011));
    xs.extend(grid(0.0, 760.0, 20_011));
    xs.extend((1..53).flat_map(|bits| [1.0 + 0.5_f64.powi(bits), 1.0 - 0.5_f64.powi(bits)]));
    xs.iter().flat_map(|&x| [x, -x]).collect()
}

#[test]
fn exponentials_match_libm() {
    assert_matches(formula!(|x| x.exp()), &arguments(), TWO_ULPS, libm::exp);
    assert_matches(
        formula!(|x| x.exp_m1()),
        &arguments(),
        TWO_ULPS,
        libm::expm1,
    );
}

#[test]
fn logarithms_match_libm() {
    assert_matches(formula!(|x| x.ln()), &arguments(), TWO_ULPS, libm::log);
    assert_matches(formula!(|x| x.ln_1p()), &arguments(), TWO_ULPS, libm::log1p);
}

#[test]
fn the_quick_root_is_within_an_ulp_and_exact_on_squares() {
    let mut xs = arguments();
    xs.retain(|&x| x == 0.0 || (1e-290..f64::INFINITY).contains(&x));
    assert_matches(formula!(|x| x.quick_sqrt()), &xs, f64::EPSILON, f64::sqrt);
    assert_matches(
        formula!(|x| (x * x).quick_sqrt()),
        &grid(0.0, 8192.0, 65_536),
        0.0,
        |x| x,
    );
}

#[test]
fn slices_of_every_length_are_covered() {
    for len in 0..20 {
        let mut values: Vec<f64> = (0..len).map(f64::from).collect();
        perf_math::slice::apply(formula!(|x| x.exp()), &mut values);
        perf_math::slice::apply(formula!(|x| x.ln()), &mut values);
        assert!(
            values
                .iter()
                .zip(0..)
                .all(|(value, index)| (value - f64::from(index)).abs() < 1e-14)
        );
    }
}
