//! Fixed points, against closed forms.

use perf_models::fixed_point::Stability::{self, Attracting, Neutral, OneSided, Repelling};
use perf_models::fixed_point::{find, scan, solve};
use perf_models::law::Bernoulli;
use perf_models::policy::{Fixed, Region};
use perf_models::{Conditional, Model};

fn world(map: fn(f64) -> f64) -> Model<Bernoulli> {
    Model::new(
        Fixed::new([1.0]).unwrap(),
        move |_: usize, f: &Bernoulli| Bernoulli::new(map(f.p())),
    )
}

#[track_caller]
fn assert_points(map: fn(f64) -> f64, expected: &[(f64, Stability)]) {
    let found = find(&world(map)).unwrap();
    assert!(!found.exact);
    assert_eq!(found.points.len(), expected.len(), "{found:?}");
    for (point, (at, stability)) in found.points.iter().zip(expected) {
        assert!(
            (point.at - at).abs() < 1e-7 && point.stability == *stability,
            "{found:?}"
        );
    }
}

#[test]
fn crossings_touches_and_jumps_are_told_apart() {
    assert_points(|f| 0.6 - 0.4 * f, &[(3.0 / 7.0, Attracting)]);
    assert_points(
        |f| f * f * (3.0 - 2.0 * f),
        &[(0.0, Attracting), (0.5, Repelling), (1.0, Attracting)],
    );
    assert_points(
        |f| 3.5 * f * (1.0 - f),
        &[(0.0, Repelling), (5.0 / 7.0, Repelling)],
    );
    assert_points(
        |f| f - 0.5 * f * (f - 0.3).powi(2),
        &[(0.0, Attracting), (0.3, OneSided)],
    );
    assert_points(|f| 1.0 - f, &[(0.5, Neutral)]);
    assert_points(|f| if f > 0.3 { 0.299 } else { 0.301 }, &[]);
}

#[test]
fn a_stretch_of_fixed_points_is_one_entry() {
    let found = find(&world(|f| f.clamp(0.2, 0.7))).unwrap().points;
    assert_eq!(found.len(), 1);
    assert!((found[0].at - 0.2).abs() < 1e-9 && (found[0].up_to.unwrap() - 0.7).abs() < 1e-9);
}

#[test]
fn the_scan_agrees_with_the_solver_on_every_small_box() {
    for code in 0..6 * 6 * 15 {
        let ends = (0..6).flat_map(|high| (0..high).map(move |low| (low, high)));
        let (low, high) = ends.clone().nth(code / 36).unwrap();
        let [low, high, p0, p1] =
            [low, high, code % 6, code / 6 % 6].map(|fifths| fifths as f64 / 5.0);
        let region = Region::new().with(0, low..high).unwrap();
        let model: Model<Bernoulli> = Model::new(region, Conditional::bernoulli([p0, p1]).unwrap());
        let solved = solve(&model).unwrap().unwrap().points;
        assert_eq!(
            solved,
            scan(&model).unwrap().points,
            "[{low}, {high}), {p0}, {p1}"
        );
    }
}
