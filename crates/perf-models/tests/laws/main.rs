//! One set of checks applied to every law on the line: each summary against another route to it.

use perf_math::quadrature::integrate;
use perf_models::law::*;
use perf_models::{Result, seeded};

#[track_caller]
fn assert_close(what: &str, law: &impl Law, got: f64, want: f64, tolerance: f64) {
    assert!(
        got == want || (got - want).abs() <= tolerance,
        "{what} of {law:?}: {got:e}, not {want:e}"
    );
}

/// Moments, spread and quantiles against expectations, and draws against the distribution function.
fn check<L: Univariate>(law: Result<L>, tolerance: f64) {
    let law = &law.unwrap();
    let (mean, sd) = (law.mean(), law.sd());
    assert_close("mass", law, law.expect(|_| 1.0), 1.0, tolerance);
    assert_close("mean", law, law.expect(|y| y - mean), 0.0, tolerance * sd);
    assert_close(
        "sd",
        law,
        law.expect(|y| (y - mean).powi(2)).sqrt(),
        sd,
        tolerance * sd,
    );
    assert_close(
        "spread",
        law,
        law.expect(|&y| law.mean_distance(y)),
        law.spread(),
        tolerance * sd,
    );
    assert_eq!(
        [f64::NEG_INFINITY, f64::INFINITY].map(|y| law.cdf(y)),
        [0.0, 1.0],
        "{law:?}"
    );

    let rng = &mut seeded(1);
    let draws: Vec<f64> = (0..4000).map(|_| law.sample(rng)).collect();
    for level in [0.03, 0.31, 0.5, 0.77, 0.99] {
        let value = law.quantile(level);
        assert!(
            law.cdf(value) >= level - 1e-15 && law.cdf(value.next_down()) <= level + 1e-15,
            "{law:?} at {level}"
        );
        // By the Dvoretzky–Kiefer–Wolfowitz bound, a right sampler misses this once in 10,000 seeds.
        let share = draws.iter().filter(|&&y| y <= value).count() as f64 / 4000.0;
        assert_close("draws", law, share, law.cdf(value), 0.036);
    }
}

#[test]
fn summaries_agree_with_expectations_and_draws() {
    check(Normal::new(-3.0, 2.0), 1e-12);
    check(Normal::new(0.0, 1e-100), 1e-12);
    check(Normal::new(2.0, 0.0), 0.0);
    check(Logistic::new(1.0, 0.5), 1e-12);
    check(Laplace::new(1.0, 3.0), 1e-12);
    check(StudentT::new(1.0, 2.0, 2.5), 1e-11);
    check(StudentT::new(1.0, 2.0, f64::INFINITY), 1e-12);
    check(LogNormal::new(1.0, 0.01), 1e-12);
    check(LogNormal::new(-1.0, 3.0), 1e-12);
    check(Exponential::new(0.2), 1e-12);
    check(Gamma::new(0.02, 3.0), 1e-12);
    check(Gamma::new(1e6, 3.0), 1e-11);
    check(Beta::new(0.05, 0.3), 1e-12);
    check(Beta::new(2000.0, 3.0), 1e-11);
    check(Uniform::new(-1.0, 4.0), 1e-12);
    check(
        NormalMixture::new([0.2, 0.0, 0.8], [-30.0, 0.0, 1.0], [1.0, 1.0, 0.01]),
        1e-12,
    );
    check(Poisson::new(0.0), 0.0);
    check(Poisson::new(0.001), 1e-12);
    check(Poisson::new(900.0), 1e-12);
    check(Poisson::new(1e12), 1e-5);
    check(NegativeBinomial::new(0.4, 0.05), 1e-12);
    check(NegativeBinomial::new(3.0, 1.0), 0.0);
    check(Binomial::new(1.0, 0.5), 1e-12);
    check(Binomial::new(40.0, 0.93), 1e-12);
    check(Binomial::new(0.0, 0.5), 0.0);
    check(Ensemble::new([3.0, -1.0, 3.0, 7.5]), 1e-14);
    check(
        WeightedEnsemble::new([3.0, -1.0, 3.0, 7.5], [1.0, 5.0, 2.0, 0.0]),
        1e-14,
    );
}

/// ∫ (F − G)² straight from the distribution functions, cut at many quantiles.
fn check_pair<L: Univariate>(first: Result<L>, second: Result<L>) {
    let (first, second) = (&first.unwrap(), &second.unwrap());
    let levels = (0..=40).map(|step| f64::from(step) / 40.0);
    let mut cuts: Vec<f64> = levels
        .flat_map(|level| [first.quantile(level), second.quantile(level)])
        .collect();
    if cuts[2..10].iter().all(|cut| cut.fract() == 0.0) {
        cuts = (0..400).map(f64::from).collect();
    }
    cuts.sort_by(f64::total_cmp);
    let want = integrate(|y| (first.cdf(y) - second.cdf(y)).powi(2), &cuts);
    assert_close(
        "distance",
        first,
        first.cramer_distance(second),
        want,
        1e-10 * want,
    );
    assert_close(
        "distance",
        second,
        second.cramer_distance(first),
        want,
        1e-10 * want,
    );
    let between = want + 0.5 * (first.spread() + second.spread());
    assert_close(
        "E|X − Y|",
        first,
        first.mean_distance_between(second),
        between,
        1e-11 * between,
    );
}

#[test]
fn distances_between_laws_match_their_definition() {
    check_pair(Normal::new(0.0, 1.0), Normal::new(2.0, 3.0));
    check_pair(Normal::new(0.0, 1.0), Normal::new(1e-4, 1.0));
    check_pair(Logistic::new(0.0, 1.0), Logistic::new(500.0, 0.01));
    check_pair(Laplace::new(0.0, 1.0), Laplace::new(0.5, 0.0));
    check_pair(StudentT::new(0.0, 1.0, 1.5), StudentT::new(1.0, 2.0, 30.0));
    check_pair(LogNormal::new(0.0, 1.0), LogNormal::new(1.0, 0.3));
    check_pair(Exponential::new(1.0), Exponential::new(7.0));
    check_pair(Gamma::new(0.3, 1.0), Gamma::new(9.0, 2.0));
    check_pair(Beta::new(0.5, 0.5), Beta::new(30.0, 2.0));
    check_pair(Uniform::new(0.0, 2.0), Uniform::new(1.0, 7.0));
    check_pair(
        NormalMixture::new([0.5, 0.5], [-2.0, 2.0], [1.0, 0.5]),
        NormalMixture::new([1.0], [0.3], [2.0]),
    );
    check_pair(Poisson::new(2.0), Poisson::new(150.0));
    check_pair(
        NegativeBinomial::new(0.5, 0.2),
        NegativeBinomial::new(9.0, 0.4),
    );
    check_pair(Binomial::new(5.0, 0.5), Binomial::new(60.0, 0.9));
    check_pair(Ensemble::new([0.5, 1.5, 1.5]), Ensemble::new([1.5, -2.5]));
    check_pair(
        WeightedEnsemble::new([0.5, 1.5], [1.0, 3.0]),
        WeightedEnsemble::new([2.5, 0.25], [2.0, 1.0]),
    );
}

#[test]
fn a_large_offset_costs_a_distance_no_digits() -> Result<()> {
    let near = Logistic::new(0.0, 1.0)?.cramer_distance(&Logistic::new(0.5, 2.0)?);
    let far = Logistic::new(1e12, 1.0)?;
    assert_close(
        "distance",
        &far,
        far.cramer_distance(&Logistic::new(1e12 + 0.5, 2.0)?),
        near,
        1e-14,
    );
    Ok(())
}

#[test]
fn laws_agree_however_they_are_written() -> Result<()> {
    assert!(Ensemble::new([1.0, 2.0])?.agrees_with(&Ensemble::new([2.0, 1.0, 1.0, 2.0])?));
    assert!(Binomial::new(3.0, 0.0)?.agrees_with(&Binomial::new(0.0, 0.5)?));
    assert!(!Binomial::new(3.0, 0.5)?.agrees_with(&Binomial::new(4.0, 0.5)?));
    let mixture = NormalMixture::new([0.3, 0.7], [0.0, 1.0], [1.0, 2.0])?;
    assert!(mixture.agrees_with(&NormalMixture::new(
        [0.7, 0.1, 0.2],
        [1.0, 0.0, 0.0],
        [2.0, 1.0, 1.0]
    )?));
    assert!(!mixture.agrees_with(&NormalMixture::new(
        [0.3, 0.7],
        [0.0, 1.000001],
        [1.0, 2.0]
    )?));
    let points = VectorEnsemble::new(ndarray::array![[0.0, 1.0], [2.0, 3.0]])?;
    let repeated = VectorEnsemble::new(ndarray::array![[2.0, 3.0], [0.0, 1.0], [2.0, 3.0]])?;
    assert!(!points.agrees_with(&repeated) && points.weighted([1.0, 2.0])?.agrees_with(&repeated));
    Ok(())
}

#[test]
fn a_bad_parameter_is_named() {
    let errors = [
        (
            StudentT::new(0.0, 1.0, 0.0).err(),
            "df is 0, but must be above 0",
        ),
        (
            Gamma::new(1.0, f64::NAN).err(),
            "rate is NaN, but must be finite and above 0",
        ),
        (
            Uniform::new(2.0, 1.0).err(),
            "upper − lower is -1, but must be finite and at least 0",
        ),
        (
            Binomial::new(2.5, 0.5).err(),
            "size is 2.5, but must be a whole number, at least 0",
        ),
        (
            NegativeBinomial::new(1.0, 0.0).err(),
            "prob is 0, but must be above 0 and at most 1",
        ),
        (
            Ensemble::new([0.0, f64::INFINITY]).err(),
            "member 1: the value is inf, but must be finite",
        ),
        (
            WeightedEnsemble::new([1.0], [0.0]).err(),
            "the sum of the weights is 0, but must be finite and above 0",
        ),
    ];
    for (error, message) in errors {
        assert_eq!(error.unwrap().to_string(), message);
    }
}
