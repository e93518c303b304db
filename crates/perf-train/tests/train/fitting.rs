//! Fits against the rules' own definitions, and against scikit-learn.

use ndarray::{Array2, ShapeBuilder, s};
use perf_models::seeded;
use perf_scoring::Rule;
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::environment::Deployment;
use perf_train::family::{
    Differentiate, Encoded, Gaussian, Linear, Link, Logistic, Minimise, Multinomial, Note, Numeric,
    Rates, Slopes,
};
use perf_train::{Data, Member, Observable, Predictor, Risk, Shape, Trainer};
use rand::Rng;

use crate::{assert_close, random_member, simulate};

const SHAPE: Shape = Shape {
    actions: 3,
    features: 5,
};

/// Central differences of the loss that `perf-scoring` defines.
fn differences<F: Differentiate<R>, R: Rule<F::Law> + Copy>(
    at: &Member<F>,
    rule: R,
    data: &Data<'static>,
) -> Vec<f64> {
    let deployment = Deployment::new(data.clone());
    let loss = |index: usize, offset: f64| {
        let mut theta = at.theta().to_vec();
        theta[index] += offset;
        Risk::Loss(rule)
            .on(&at.with_theta(theta).unwrap(), &deployment)
            .unwrap()
            .value
    };
    (0..at.theta().len())
        .map(|index| (loss(index, 1e-5) - loss(index, -1e-5)) / 2e-5)
        .collect()
}

fn agrees_with_the_rule<F: Differentiate<R> + Minimise<R>, R: Rule<F::Law> + Copy>(
    family: F,
    rule: R,
) {
    let mut rng = seeded(1);
    let weights: Vec<f64> = (0..1203).map(|_| rng.random_range(0.0..2.0)).collect();
    let data = simulate(&random_member(family.clone(), SHAPE, 2), 1203, 3)
        .with_weights(weights)
        .unwrap();
    let (trainer, elsewhere) = (
        Trainer::new(family.clone(), rule),
        random_member(family, SHAPE, 4),
    );
    assert_close(
        &trainer.gradient(&elsewhere, &data).unwrap(),
        &differences(&elsewhere, rule, &data),
        1e-7,
    );

    let fit = trainer.fit(&data).unwrap();
    assert!(
        fit.converged() && fit.notes.is_empty(),
        "{:?} {:?}",
        fit.stop,
        fit.notes
    );
    assert_close(
        &differences(&fit.member, rule, &data),
        &vec![0.0; elsewhere.theta().len()],
        1e-8,
    );
    let loss = Risk::Loss(rule)
        .on(&fit.member, &Deployment::new(data.clone()))
        .unwrap()
        .value;
    assert_close(&[fit.loss], &[loss], 1e-13);
    assert_close(
        trainer.fit_from(&elsewhere, &data).unwrap().member.theta(),
        fit.member.theta(),
        1e-6,
    );

    let penalised = trainer.ridge(0.05);
    let gradient = penalised
        .gradient(&penalised.fit(&data).unwrap().member, &data)
        .unwrap();
    assert_close(&gradient, &vec![0.0; gradient.len()], 1e-8);
}

#[test]
fn every_family_and_rule_has_the_gradient_of_its_finite_differences_and_finds_its_zero() {
    for slopes in [Slopes::Separate, Slopes::Shared, Slopes::Marginal] {
        agrees_with_the_rule(Logistic::new(slopes), Log);
        agrees_with_the_rule(Logistic::new(slopes), Brier);
        agrees_with_the_rule(Multinomial::new(4, slopes), Log);
        agrees_with_the_rule(Multinomial::new(4, slopes), Brier);
        agrees_with_the_rule(Gaussian::new(slopes), Log);
        agrees_with_the_rule(Gaussian::new(slopes), Energy);
    }
}

/// Rows that are easy to rebuild in Python.
fn formula_rows(classes: usize) -> Data<'static> {
    let x = Array2::from_shape_fn((200, 3), |(i, j)| {
        (((i + 1) * (j + 2)) as f64).sin() * 10_f64.powi(j as i32 - 1)
    });
    let y: Vec<f64> = (0..200)
        .map(|i| ((i * i / 7 % 5 / 3 + usize::from(x[[i, 1]] > 0.3) * (i % 3)) % classes) as f64)
        .collect();
    let weights: Vec<f64> = (0..200).map(|i| (1 + i % 4) as f64).collect();
    Data::new(y)
        .unwrap()
        .with_features(x)
        .unwrap()
        .with_weights(weights)
        .unwrap()
}

/// From scikit-learn's `LogisticRegression(C=1 / (0.01 * w.sum()), solver="newton-cholesky", tol=1e-14)`.
#[test]
fn coefficients_are_scikit_learns() {
    let binary = Trainer::new(Logistic::new(Slopes::Marginal), Log)
        .ridge(0.01)
        .fit(&formula_rows(2))
        .unwrap();
    assert_close(
        binary.member.theta(),
        &[-0.6848978018, 0.3273031968, 0.458050973, -0.0146847047],
        1e-8,
    );
    let three = Trainer::new(Multinomial::new(3, Slopes::Marginal), Log)
        .ridge(0.01)
        .fit(&formula_rows(3))
        .unwrap();
    assert_close(
        three.member.theta(),
        &[
            -0.7257253587,
            -2.3542867498,
            0.5781473992,
            0.45477448,
            -0.0370440429,
            0.3112897808,
            2.0808861606,
            -0.080559103,
        ],
        1e-8,
    );
}

#[test]
fn the_memory_order_and_the_thread_count_change_nothing() {
    let family = Logistic::new(Slopes::Separate);
    let data = simulate(&random_member(family, SHAPE, 5), 90_001, 6);
    let fit = |data: &Data| {
        Trainer::new(family, Log)
            .fit(data)
            .unwrap()
            .member
            .theta()
            .to_vec()
    };
    let wanted = fit(&data);

    let mut by_column = Array2::zeros(data.features().dim().f());
    by_column.assign(&data.features());
    assert_eq!(fit(&data.view().with_features(by_column).unwrap()), wanted);
    let mut wide = Array2::zeros((data.rows(), 10));
    wide.slice_mut(s![.., ..;2]).assign(&data.features());
    assert_eq!(
        fit(&data.view().with_features(wide.slice(s![.., ..;2])).unwrap()),
        wanted
    );
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        assert_eq!(pool.install(|| fit(&data)), wanted);
    }
}

#[test]
fn counts_are_repeated_rows() {
    let family = Logistic::new(Slopes::Shared);
    let data = simulate(&random_member(family, SHAPE, 7), 100, 8);
    let repeated: Vec<usize> = (0..100)
        .flat_map(|row| std::iter::repeat_n(row, row % 4))
        .collect();
    let trainer = Trainer::new(family, Log).ridge(0.1);
    let long = trainer.fit(&data.select(&repeated).unwrap()).unwrap();
    let counts: Vec<f64> = (0..100).map(|row| f64::from(row % 4)).collect();
    let short = trainer.fit(&data.with_counts(counts).unwrap()).unwrap();
    assert_close(short.member.theta(), long.member.theta(), 1e-9);
    assert_close(&short.effective_rows, &long.effective_rows, 1e-9);
}

#[test]
fn differences_find_what_the_solver_finds() {
    let (family, shape) = (
        Logistic::new(Slopes::Shared),
        Shape {
            actions: 2,
            features: 2,
        },
    );
    let data = simulate(&random_member(family, shape, 9), 200, 10);
    let own = Trainer::new(Numeric(family), Brier)
        .ridge(0.02)
        .fit(&data)
        .unwrap();
    let built_in = Trainer::new(family, Brier)
        .ridge(0.02)
        .penalise_intercepts()
        .fit(&data)
        .unwrap();
    assert!(own.converged());
    assert_close(own.member.theta(), built_in.member.theta(), 1e-7);
}

#[test]
fn an_empty_cell_of_a_table_gets_its_actions_rate() {
    let groups = ndarray::array![[0.0], [0.0], [2.0], [2.0]];
    let data = Data::new(&[0.0, 1.0, 0.0, 1.0])
        .unwrap()
        .with_features(groups.view())
        .unwrap();
    let data = data.with_counts(&[30.0, 10.0, 10.0, 30.0]).unwrap();
    let fit = Trainer::new(Rates::binary().by([3]), Brier)
        .fit(&data)
        .unwrap();
    assert_eq!(fit.member.parameters(), [0.25, 0.5, 0.75]);
    assert_eq!(
        fit.notes,
        [Note::EmptyCell {
            action: Some(0),
            cell: 1
        }]
    );
    assert_eq!(fit.loss, 3.0 / 16.0);
    assert!(
        Trainer::new(Rates::binary().by([2]), Brier)
            .fit(&data)
            .is_err()
    );
}

/// Many levels and many actions take another path through the solver than written indicators do.
fn many_levels_fit_as_indicators<K: Link, R: Copy>(family: fn(Slopes) -> Linear<K>, rule: R)
where
    Linear<K>: Minimise<R, Law = K::Law>,
    Encoded<K>: Minimise<R, Law = K::Law>,
{
    let (rows, actions, mut rng) = (9_001, 20, seeded(14));
    let plain = family(Slopes::Shared);
    let data = simulate(
        &random_member(
            plain,
            Shape {
                actions,
                features: 0,
            },
            15,
        ),
        rows,
        16,
    );
    // Level 7 of the first feature never occurs.
    let codes = Array2::from_shape_fn((rows, 4), |(_, column)| {
        match (column, rng.random_range(0..[25, 9, 3, 19][column])) {
            (0, 7) => 0.0,
            (_, code) => f64::from(code),
        }
    });
    let indicators = Array2::from_shape_fn((rows, 45), |(row, term)| match term {
        0..24 => f64::from(codes[[row, 0]] == (term + 1) as f64),
        24 => codes[[row, 1]],
        25..27 => f64::from(codes[[row, 2]] == (term - 24) as f64),
        _ => f64::from(codes[[row, 3]] == (term - 26) as f64),
    });
    let weights: Vec<f64> = (0..rows).map(|row| (row % 4) as f64).collect();
    let data = data.with_weights(weights).unwrap();
    let short = Trainer::new(plain.with_levels([25, 0, 3, 19]), rule)
        .fit(&data.view().with_features(codes.view()).unwrap())
        .unwrap();
    let long = Trainer::new(plain, rule)
        .fit(&data.view().with_features(indicators.view()).unwrap())
        .unwrap();
    assert!(short.converged());
    assert_eq!(
        (short.iterations, &short.notes),
        (long.iterations, &long.notes)
    );
    assert_close(short.member.theta(), long.member.theta(), 1e-8);
    let numbers = |laws: Array2<K::Law>| -> Vec<f64> {
        laws.iter().flat_map(Observable::coordinates).collect()
    };
    assert_close(
        &numbers(short.member.forecast(codes.slice(s![..50, ..])).unwrap()),
        &numbers(
            long.member
                .forecast(indicators.slice(s![..50, ..]))
                .unwrap(),
        ),
        1e-8,
    );

    // Without features, shared slopes and separate ones are the same model.
    let [shared, separate] = [Slopes::Shared, Slopes::Separate].map(|slopes| {
        Trainer::new(family(slopes), rule)
            .fit(&data)
            .unwrap()
            .member
    });
    assert_close(shared.theta(), separate.theta(), 1e-6);
}

#[test]
fn many_levels_and_actions_fit_as_their_indicators_do() {
    many_levels_fit_as_indicators(Logistic::new, Log);
    many_levels_fit_as_indicators(|slopes| Multinomial::new(3, slopes), Log);
    many_levels_fit_as_indicators(Gaussian::new, Energy);
}

#[test]
fn codes_of_categories_fit_as_their_indicators_do() {
    let plain = Multinomial::new(3, Slopes::Separate);
    let (coded, mut rng) = (plain.with_levels([4, 0, 1, 2]), seeded(11));
    let codes = Array2::from_shape_fn((900, 4), |(_, column)| {
        f64::from(rng.random_range(0..[4, 9, 1, 2][column]))
    });
    let indicators = Array2::from_shape_fn((900, 5), |(row, term)| match term {
        0..3 => f64::from(codes[[row, 0]] == (term + 1) as f64),
        3 => codes[[row, 1]],
        _ => codes[[row, 3]],
    });
    let data = simulate(&random_member(plain, SHAPE, 12), 900, 13);
    let short = Trainer::new(coded, Log)
        .fit(&data.view().with_features(codes.view()).unwrap())
        .unwrap();
    let long = Trainer::new(plain, Log)
        .fit(&data.with_features(indicators.view()).unwrap())
        .unwrap();
    assert_close(short.member.theta(), long.member.theta(), 1e-8);
    let last = |laws: Array2<perf_models::law::Categorical>| laws[[899, 2]].probs().to_vec();
    assert_close(
        &last(short.member.forecast(codes.view()).unwrap()),
        &last(long.member.forecast(indicators.view()).unwrap()),
        1e-8,
    );
    assert!(
        short
            .member
            .forecast(ndarray::array![[4.0, 0.0, 0.0, 0.0]].view())
            .is_err()
    );
}
