//! Propriety, expectations and invariances, on random laws.

use ndarray::{Array2, Axis, array};
use perf_models::law::*;
use perf_models::{Exact, Field};
use perf_scoring::Rule;
use perf_scoring::rule::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_close;

/// The truth does at least as well as the forecast, and the three summaries fit together.
/// The expected score is also the mean of the score, to `tolerance`.
#[track_caller]
fn assert_proper<L: Law<Real = f64>>(rule: &impl Rule<L>, forecast: &L, truth: &L, tolerance: f64) {
    let expected = rule.expected_score(forecast, truth).unwrap();
    let (entropy, divergence) = (
        rule.entropy(truth).unwrap(),
        rule.divergence(forecast, truth).unwrap(),
    );
    let context = format!("{forecast:?} against {truth:?}: {expected}, {entropy}, {divergence}");
    assert!(
        divergence >= -1e-12 && rule.divergence(truth, truth).unwrap() == 0.0,
        "{context}"
    );
    let mean = truth.expect(|y| rule.score(forecast, y).unwrap());
    if expected == f64::NEG_INFINITY {
        return assert_eq!((mean, divergence), (expected, f64::INFINITY), "{context}");
    }
    assert!(
        (entropy + divergence + expected).abs() <= 1e-10 * (1.0 + expected.abs()),
        "{context}"
    );
    assert!(
        (mean - expected).abs() <= tolerance * (1.0 + expected.abs()),
        "{context}, mean {mean}"
    );
}

fn assert_proper_on_line<L: Univariate>(forecast: &L, truth: &L, tolerance: f64)
where
    Energy: Rule<L>,
{
    assert_proper(&Energy, forecast, truth, tolerance);
    assert!(Energy.divergence(forecast, truth).unwrap() > 0.0 || forecast.agrees_with(truth));
    // The mean of a kinked score is the rough side of these comparisons.
    let pinball = Pinball::new(0.3).unwrap();
    let value = forecast.quantile(0.3);
    let mean = truth.expect(|y| (0.3 * (y - value)).max(0.7 * (value - y)));
    assert_close(
        -pinball.expected_score(forecast, truth).unwrap(),
        mean,
        1e-4,
    );
    assert!(pinball.divergence(forecast, truth).unwrap() >= -1e-12);
    assert!(
        Interval::new(0.2)
            .unwrap()
            .divergence(forecast, truth)
            .unwrap()
            >= -1e-12
    );
    assert!(
        WeightedInterval::new([0.1, 0.5, 0.8])
            .unwrap()
            .divergence(forecast, truth)
            .unwrap()
            >= -1e-12
    );
}

fn categorical(weights: &[f64]) -> Categorical {
    let total: f64 = weights.iter().sum();
    Categorical::new(
        weights
            .iter()
            .map(|weight| weight / total)
            .collect::<Vec<_>>(),
    )
    .unwrap()
}

fn cloud(values: &[f64]) -> Array2<f64> {
    Array2::from_shape_vec((values.len() / 2, 2), values.to_vec()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn finite_rules_are_proper(f in vec(0.01..1.0, 4), p in vec(0.01..1.0, 4)) {
        let (forecast, truth) = (categorical(&f), categorical(&p));
        assert_proper(&Brier, &forecast, &truth, 1e-14);
        assert_proper(&Log, &forecast, &truth, 1e-14);
        assert_proper(&Spherical, &forecast, &truth, 1e-14);
        assert_proper(&RankedProbability, &forecast, &truth, 1e-14);
    }

    #[test]
    fn rules_on_parametric_laws_are_proper(f in vec(0.3..6.0_f64, 3), p in vec(0.3..6.0_f64, 3)) {
        macro_rules! check {
            ($tolerance:expr, |$v:ident| $law:expr) => {{
                let [forecast, truth] = [&f, &p].map(|$v| $law.unwrap());
                assert_proper_on_line(&forecast, &truth, $tolerance);
                assert_proper(&Log, &forecast, &truth, $tolerance);
                assert_proper(&DawidSebastiani, &forecast, &truth, $tolerance);
            }};
        }
        check!(1e-10, |v| Normal::new(v[0], v[1]));
        check!(1e-10, |v| Logistic::new(v[0], v[1]));
        check!(1e-10, |v| StudentT::new(v[0], v[1], v[2] + 2.5));
        check!(1e-10, |v| LogNormal::new(v[0] / 3.0, v[1] / 3.0));
        check!(1e-10, |v| Exponential::new(v[0]));
        check!(1e-10, |v| Gamma::new(v[0], v[1]));
        check!(1e-10, |v| Beta::new(v[0], v[1] + 0.7));
        check!(1e-10, |v| NormalMixture::new([0.25, 0.75], [v[0], -v[1]], [v[2], 1.0]));
        check!(1e-10, |v| Poisson::new(v[0] * v[1]));
        check!(1e-10, |v| NegativeBinomial::new(v[0], v[1] / 6.5));
        check!(1e-10, |v| Binomial::new((3.0 * v[0]).ceil(), v[1] / 6.5));
        // These scores bend inside the truth's support.
        check!(1e-4, |v| Laplace::new(v[0], v[1]));
        check!(1e-4, |v| Uniform::new(v[0], v[0] + v[1]));
    }

    #[test]
    fn rules_on_ensembles_are_proper(f in vec(-5.0..5.0, 12), p in vec(-5.0..5.0, 8), w in vec(0.1..2.0, 8)) {
        assert_proper_on_line(&Ensemble::new(&f[..])?, &Ensemble::new(&p[..])?, 1e-13);
        let (forecast, truth) = (WeightedEnsemble::new(&f[..8], &w)?, WeightedEnsemble::new(&p, &w)?);
        assert_proper_on_line(&forecast, &truth, 1e-13);
        assert_proper(&DawidSebastiani, &forecast, &truth, 1e-13);
        let (forecast, truth) = (VectorEnsemble::new(cloud(&f))?, VectorEnsemble::new(cloud(&p))?.weighted(&w[..4])?);
        assert_proper(&Energy, &forecast, &truth, 1e-13);
        assert_proper(&Variogram::new(0.5)?, &forecast, &truth, 1e-13);
        assert_proper(&DawidSebastiani, &forecast, &truth, 1e-13);
    }

    #[test]
    fn the_crps_and_log_loss_follow_a_change_of_units(v in vec(0.3..6.0_f64, 4), shift in -9.0..9.0, power in -200..200) {
        let unit = 2.0_f64.powi(power);
        macro_rules! check {
            (|$shift:ident, $unit:ident| $law:expr) => {{
                let [(before, y), (after, moved)] = [(0.0, 1.0), (shift, unit)].map(|($shift, $unit): (f64, f64)| ($law.unwrap(), (v[3] + $shift) * $unit));
                assert_close(Energy.loss(&after, &moved)?, unit * Energy.loss(&before, &y)?, 1e-12);
                assert_close((Log.loss(&after, &moved)? - unit.ln()).exp(), Log.loss(&before, &y)?.exp(), 1e-11);
            }};
        }
        check!(|shift, unit| Normal::new((v[0] + shift) * unit, v[1] * unit));
        check!(|shift, unit| Logistic::new((v[0] + shift) * unit, v[1] * unit));
        check!(|shift, unit| Laplace::new((v[0] + shift) * unit, v[1] * unit));
        check!(|shift, unit| StudentT::new((v[0] + shift) * unit, v[1] * unit, v[2] + 0.3));
        check!(|shift, unit| Uniform::new((v[0] + shift) * unit, (v[0] + v[1] + shift) * unit));
    }

    #[test]
    fn vector_rules_have_their_invariances(x in vec(-5.0..5.0, 14), angle in 0.0..6.0_f64, shift in -9.0..9.0_f64) {
        // The first point is the outcome, and the others are the members.
        let loss = |rule: &dyn Rule<VectorEnsemble>, points: &Array2<f64>| {
            let members = VectorEnsemble::new(points.select(Axis(0), &[1, 2, 3, 4, 5, 6])).unwrap();
            rule.loss(&members, &points.row(0).to_vec()).unwrap()
        };
        let (points, variogram) = (cloud(&x), Variogram::new(0.5)?);
        let turned = points.dot(&array![[angle.cos(), angle.sin()], [-angle.sin(), angle.cos()]]) + shift;
        assert_close(loss(&Energy, &(&turned * 3.0)), 3.0 * loss(&Energy, &points), 1e-12);
        let sheared = turned.dot(&array![[1.0, shift], [0.0, 1.0]]);
        assert_close(loss(&DawidSebastiani, &sheared), loss(&DawidSebastiani, &points), 1e-10);
        let each_shifted = &points + &points.column(0).insert_axis(Axis(1));
        assert_close(loss(&variogram, &each_shifted), loss(&variogram, &points), 1e-10);
        let shuffled = points.select(Axis(0), &[0, 4, 2, 6, 1, 5, 3]).select(Axis(1), &[1, 0]);
        for rule in [&Energy as &dyn Rule<_>, &FairEnergy, &variogram, &DawidSebastiani] {
            assert_close(loss(rule, &shuffled), loss(rule, &points), 1e-10);
        }
    }

    #[test]
    fn the_energy_score_on_a_line_is_minus_the_crps(x in vec(-5.0..5.0, 2..30), y in -6.0..6.0) {
        let vectors = VectorEnsemble::new(Array2::from_shape_vec((x.len(), 1), x.clone())?)?;
        assert_close(Energy.score(&vectors, &vec![y])?, Energy.score(&Ensemble::new(x)?, &y)?, 1e-13);
    }

    #[test]
    fn the_rps_is_the_crps_of_the_class_numbers(weights in vec(0.01..1.0, 5), class in 0..5_usize) {
        let numbers = WeightedEnsemble::new([0.0, 1.0, 2.0, 3.0, 4.0], &weights)?;
        assert_close(RankedProbability.loss(&categorical(&weights), &class)?, Energy.loss(&numbers, &(class as f64))?, 1e-13);
    }
}

#[test]
fn the_fair_score_is_unbiased_over_every_possible_ensemble() -> perf_scoring::Result<()> {
    let values = [-1.0, 0.5, 4.0];
    let mut total = 0.0;
    for draw in 0..27 {
        let members = [draw % 3, draw / 3 % 3, draw / 9].map(|index| values[index]);
        total += FairEnergy.loss(&Ensemble::new(members)?, &1.0)?;
    }
    assert_close(
        total / 27.0,
        Energy.loss(&Ensemble::new(values)?, &1.0)?,
        1e-14,
    );
    Ok(())
}

#[test]
fn the_rps_runs_in_exact_rationals() -> perf_scoring::Result<()> {
    let thirds = Categorical::new(vec![Exact::ratio(1, 3); 3])?;
    assert_eq!(RankedProbability.loss(&thirds, &0)?, Exact::ratio(5, 9));
    Ok(())
}
