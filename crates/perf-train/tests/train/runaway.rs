//! When coefficients run away, the reason given must be true of the data.

use ndarray::Array2;
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::family::{Gaussian, Logistic, Multinomial, Note, Slopes, Stop};
use perf_train::{Data, Trainer};
use rand::Rng;

use crate::assert_close;

const SLOPES: Slopes = Slopes::Marginal;

fn log_of(x: &[f64], y: &[f64]) -> Data<'static> {
    let features = Array2::from_shape_vec((x.len(), 1), x.to_vec()).unwrap();
    let data = Data::new(y.to_vec()).unwrap();
    data.with_features(features).unwrap()
}

/// Classes in the order of x, blurred by `noise`.
fn ordered(seed: u64, classes: usize, noise: f64) -> (Vec<f64>, Vec<f64>) {
    let (mut rng, classes) = (perf_models::seeded(seed), classes as f64);
    let mut row = |_| {
        let x: f64 = rng.random_range(0.0..classes);
        let blurred = x + noise * rng.random_range(-1.5_f64..1.5).tan();
        (x, blurred.floor().clamp(0.0, classes - 1.0))
    };
    (0..60).map(&mut row).unzip()
}

/// Whether no threshold on x divides two classes.
fn overlap(x: &[f64], y: &[f64], a: f64, b: f64) -> bool {
    let of = |class| (0..x.len()).filter(move |&row| y[row] == class);
    let some_above = |a, b| of(a).any(|high| of(b).any(|low| x[high] > x[low]));
    some_above(a, b) && some_above(b, a)
}

#[test]
fn events_are_called_separated_only_if_a_threshold_divides_them() {
    let (mut separated, mut overconfident) = (0, 0);
    for seed in 0..600 {
        let (mut x, mut y) = ordered(seed, 2, 0.05);
        match seed % 6 {
            0 => y[0] = 1.0 - y[0],
            1 => x[0] = 1e4,
            2 => x[0] = 1e15,
            3 => x[0] = -3.4e38,
            _ => {}
        }
        let (data, family) = (log_of(&x, &y), Logistic::new(SLOPES));
        let by_log = Trainer::new(family, Log).fit(&data).unwrap();
        let by_brier = Trainer::new(family, Brier).fit(&data).unwrap();
        let is_separated = !overlap(&x, &y, 0.0, 1.0);
        for stop in [by_log.stop, by_brier.stop] {
            assert_eq!(
                stop == Stop::Separated,
                is_separated,
                "seed {seed}: {stop:?}"
            );
        }
        separated += usize::from(is_separated);
        if by_brier.stop == Stop::Overconfident {
            overconfident += 1;
            assert_close(by_brier.member.theta(), by_log.member.theta(), 1e-5);
            assert!(
                by_brier
                    .notes
                    .contains(&Note::Overconfident { action: None })
            );
            // A step from 0 to 1 loses 1 on each row that it gets wrong.
            let wrong = |&step: &f64| {
                (0..60)
                    .filter(|&row| f64::from(x[row] > step) != y[row])
                    .count()
            };
            let fewest = x.iter().map(wrong).min().unwrap();
            assert!(
                fewest > 0 && fewest as f64 / 60.0 < by_brier.loss,
                "seed {seed}"
            );
        }
    }
    assert!(
        separated > 10 && overconfident > 10,
        "{separated}, {overconfident}"
    );
}

#[test]
fn classes_that_overlap_are_not_called_separated() {
    let mut overconfident = 0;
    for seed in 0..300 {
        let (x, y) = ordered(seed, 3, 0.05);
        let trainer = Trainer::new(Multinomial::new(3, SLOPES), Brier);
        let stop = trainer.fit(&log_of(&x, &y)).unwrap().stop;
        if overlap(&x, &y, 0.0, 1.0) && overlap(&x, &y, 1.0, 2.0) {
            assert!(
                matches!(stop, Stop::Converged | Stop::Overconfident),
                "seed {seed}: {stop:?}"
            );
            overconfident += usize::from(stop == Stop::Overconfident);
        }
    }
    assert!(overconfident > 10, "{overconfident}");
}

#[test]
fn a_wild_feature_is_named_and_leaves_the_slope_of_the_other_rows() {
    // The odds are 1:3 at x = −1, even at 0 and 3:1 at 1, so either loss finds the slope ln 3.
    let mut x = [-1.0, -1.0, -1.0, -1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0].repeat(5);
    let mut y = [0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0].repeat(5);
    x.push(1e20);
    y.push(1.0);
    let (family, wanted) = (Logistic::new(SLOPES), [0.0, 3.0_f64.ln()]);
    let both = |y: &[f64]| {
        let data = log_of(&x, y);
        [
            Trainer::new(family, Log).fit(&data).unwrap(),
            Trainer::new(family, Brier).fit(&data).unwrap(),
        ]
    };
    let (action, feature) = (None, 0);
    for fit in both(&y) {
        assert_eq!(fit.stop, Stop::Converged);
        assert_eq!(fit.notes, [Note::Outlier { action, feature }]);
        assert_close(fit.member.theta(), &wanted, 1e-7);
    }
    // The Brier loss can afford to be wrong about that row, and the log loss cannot.
    y[50] = 0.0;
    let [by_log, by_brier] = both(&y);
    assert_eq!(
        (by_log.stop, by_brier.stop),
        (Stop::Stalled, Stop::Converged)
    );
    assert_close(by_log.member.theta(), &[0.0, 0.0], 1e-7);
    assert_close(by_brier.member.theta(), &wanted, 1e-7);
}

#[test]
fn the_crps_of_mostly_zeros_is_not_taken_for_an_outcome_without_noise() {
    // At a scale of 0, the CRPS has the slope (q√2 − 1)/√π, where q of the rows lie on the mean.
    let fit = |zeros: f64| {
        let counts = [(100.0 - zeros) / 2.0, zeros, (100.0 - zeros) / 2.0];
        let data = Data::new(&[-1.0, 0.0, 1.0]).unwrap();
        let trainer = Trainer::new(Gaussian::new(SLOPES), Energy);
        trainer.fit(&data.with_counts(&counts).unwrap()).unwrap()
    };
    assert_eq!(fit(70.0).stop, Stop::Converged);
    assert_eq!(fit(72.0).stop, Stop::Overconfident);
    assert_close(fit(72.0).member.theta(), &[0.0, 0.28_f64.sqrt().ln()], 1e-7);
    let constant = fit(100.0);
    assert_eq!(constant.stop, Stop::NoSpread);
    assert_eq!(constant.notes, [Note::NoSpread { action: None }]);
}

#[test]
fn the_crps_does_not_mind_how_far_out_an_outcome_is() {
    let (x, mut y) = ordered(0, 5, 0.5);
    let mut fit = |wild: f64| {
        y[0] = wild;
        let trainer = Trainer::new(Gaussian::new(SLOPES), Energy);
        trainer.fit(&log_of(&x, &y)).unwrap()
    };
    // Past a few standard deviations, the gradient of a row's CRPS is constant.
    let wanted = fit(100.0);
    for wild in [1e15, 1e30] {
        let found = fit(wild);
        assert_eq!(found.stop, Stop::Converged);
        assert_close(found.member.theta(), wanted.member.theta(), 1e-5);
    }
}

#[test]
fn a_certain_outcome_in_an_exact_law_has_no_loss() {
    let data = Data::new(&[1.0]).unwrap().exact();
    let fit = Trainer::new(Logistic::new(SLOPES), Log).fit(&data).unwrap();
    assert_eq!(fit.stop, Stop::Separated);
    assert_close(&[fit.loss], &[0.0], 1e-12);
}

#[test]
fn a_wild_outcome_is_not_taken_for_a_lack_of_spread() {
    for seed in 0..200 {
        let (x, mut y) = ordered(seed, 5, 0.1);
        y[0] = 1e30;
        y.iter_mut()
            .zip(x.iter().rev())
            .for_each(|(y, noise)| *y += 0.1 * noise);
        let trainer = Trainer::new(Gaussian::new(SLOPES), Energy);
        let stop = trainer.fit(&log_of(&x, &y)).unwrap().stop;
        assert!(
            !matches!(stop, Stop::NoSpread | Stop::Overconfident),
            "seed {seed}"
        );
    }
}
