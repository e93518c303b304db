//! Loops, replays and tests on samples.

use ndarray::Array2;
use perf_models::law::{Bernoulli, Categorical, Normal, Sample};
use perf_models::policy::{Explore, Threshold};
use perf_models::{Conditional, Model, examples, seeded};
use perf_scoring::rule::{Brier, Log};
use perf_train::environment::{Population, Replay};
use perf_train::family::{Gaussian, Rates, Slopes};
use perf_train::{
    Data, Ending, Environment, Error, History, Member, Observable, Retraining, Risk, Shape, Trainer,
};

use crate::assert_close;

type Table = Rates<Bernoulli>;

fn clinic(explore: f64) -> Population<'static, Member<Table>> {
    let policy = Explore::new(Threshold::new(0.5).unwrap(), explore).unwrap();
    Population::of(Model::<Conditional<Bernoulli>>::new(
        policy,
        Conditional::bernoulli([0.8, 0.25]).unwrap(),
    ))
}

fn member(family: &Table, theta: &[f64]) -> Member<Table> {
    Member::new(family.clone(), Shape::actions(2), theta.to_vec()).unwrap()
}

/// In how many of 100 seeds the loop ends so.
fn endings(world: &Population<Member<Table>>, start: &Member<Table>, wanted: Ending) -> usize {
    let trainer = Trainer::new(start.family().clone(), Brier);
    let ending = |seed| {
        Retraining::new(Brier)
            .seed(seed)
            .run(world, &trainer, start.clone())
            .unwrap()
            .ending
    };
    (0..100).filter(|&seed| ending(seed) == wanted).count()
}

#[test]
fn sampling_noise_hides_neither_a_cycle_nor_a_stable_point() {
    let world = clinic(0.3).sampled(300);
    let stable = endings(
        &world,
        &member(&Rates::binary(), &[0.1, 0.9]),
        Ending::Stable { after: 1 },
    );
    let cycling = endings(
        &world,
        &member(&Rates::binary().marginal(), &[0.5]),
        Ending::Cycling { period: 2 },
    );
    assert!(
        stable >= 95 && cycling >= 95,
        "{stable} stable, {cycling} cycling"
    );
}

#[test]
fn a_cycle_of_three_is_found_with_and_without_noise() {
    let next = |risk: &Bernoulli| {
        (0..3)
            .map(|action| f64::from(action == (risk.p() * 3.0) as usize))
            .collect()
    };
    let model = Model::new(next, Conditional::bernoulli([0.5, 0.85, 0.15]).unwrap());
    let start = Member::start(Rates::binary().marginal(), Shape::actions(3)).unwrap();
    let three = Ending::Cycling { period: 3 };
    assert_eq!(endings(&Population::of(model.clone()), &start, three), 100);
    assert!(endings(&Population::of(model).sampled(300), &start, three) >= 95);
}

#[test]
fn on_samples_a_drift_is_not_stable_and_growth_diverges() {
    let ending = |shift: f64, rate: f64| {
        let respond =
            move |_: usize, forecast: &Normal| Normal::new(shift + rate * forecast.loc(), 1.0);
        let world = Population::of(Model::new(|_: &Normal| vec![1.0], respond)).sampled(400);
        let family = Gaussian::new(Slopes::Marginal);
        let start = Member::start(family, Shape::actions(1)).unwrap();
        Retraining::new(Log)
            .rounds(40)
            .run(&world, &Trainer::new(family, Log), start)
            .unwrap()
            .ending
    };
    assert!(matches!(ending(1.0, 0.5), Ending::Stable { .. }));
    assert_eq!(ending(0.15, 1.0), Ending::OutOfRounds);
    assert_eq!(ending(1.0, 1.2), Ending::Diverging);
}

#[test]
fn a_round_records_what_its_forecast_brought_about() {
    let (family, looping) = (
        Rates::binary(),
        Retraining::new(Brier).utility(|action, y| -y - 0.1 * action as f64),
    );
    let run = looping
        .run(
            &clinic(0.2),
            &Trainer::new(family.clone(), Brier),
            member(&family, &[0.5, 0.5]),
        )
        .unwrap();
    let [first, second] = &run.rounds[..] else {
        panic!("{run:?}")
    };
    assert_close(&first.shares, &[0.9, 0.1], 1e-15);
    let divergence = 0.9 * 0.3 * 0.3 + 0.1 * 0.25 * 0.25;
    assert_close(
        &[
            first.loss,
            first.divergence.unwrap(),
            first.utility.unwrap(),
        ],
        &[0.25, divergence, -0.755],
        1e-15,
    );
    assert_close(&second.parameters, &[0.8, 0.25], 1e-15);
    assert_close(
        &[second.loss, second.divergence.unwrap()],
        &[0.1 * 0.16 + 0.9 * 0.1875, 0.0],
        1e-15,
    );
}

#[test]
fn an_action_that_is_never_taken_keeps_its_forecast_and_is_named() {
    let family = Rates::binary();
    let run = Retraining::new(Brier)
        .run(
            &clinic(0.0),
            &Trainer::new(family.clone(), Brier),
            member(&family, &[0.99, 0.5]),
        )
        .unwrap();
    assert_eq!(run.last.theta(), [0.99, 0.25]);
    assert!(run.rounds.iter().all(|round| round.unidentified == [0]));
}

#[test]
fn training_on_all_logs_averages_them() {
    let family = Rates::binary().marginal();
    let looping = Retraining::new(Brier).history(History::All).rounds(4);
    let run = looping
        .run(
            &clinic(0.0),
            &Trainer::new(family.clone(), Brier),
            member(&family, &[0.5]),
        )
        .unwrap();
    let forecasts: Vec<f64> = run.rounds.iter().map(|round| round.parameters[0]).collect();
    assert_close(&forecasts, &[0.5, 0.8, 1.05 / 2.0, 1.3 / 3.0], 1e-15);
    assert_eq!(run.ending, Ending::OutOfRounds);
}

#[test]
fn a_replay_has_the_policys_shares_whatever_the_trials() {
    // Group 0 got action 1 a tenth of the time, and group 1 half of the time.
    let rows = 40_000;
    let groups = Array2::from_shape_fn((rows, 1), |(row, _)| (row % 2) as f64);
    let actions: Vec<usize> = (0..rows)
        .map(|row| usize::from(row / 2 % 10 < [1, 5][row % 2]))
        .collect();
    let propensities: Vec<f64> = (0..rows)
        .map(|row| [[0.9, 0.1], [0.5, 0.5]][row % 2][actions[row]])
        .collect();
    let trial = Data::new(vec![0.0; rows])
        .unwrap()
        .with_actions(actions, 2)
        .unwrap()
        .with_features(groups)
        .unwrap();
    let trial = trial.with_propensities(propensities).unwrap();
    let start = Member::start(Rates::binary(), trial.shape()).unwrap();
    let world = Replay::new(trial.clone(), |_: &Conditional<Bernoulli>| vec![0.3, 0.7]);
    let deployment = world.deploy(&start, &mut seeded(1)).unwrap();
    assert_close(&deployment.data().shares(), &[0.3, 0.7], 0.02);
    assert_close(
        &[deployment.data().features().mean().unwrap()],
        &[0.5],
        0.02,
    );

    let untreated = trial.with_actions(vec![0; rows], 2).unwrap();
    let world = Replay::new(untreated, |_: &Conditional<Bernoulli>| vec![0.0, 1.0]);
    assert!(matches!(
        world.deploy(&start, &mut seeded(1)),
        Err(Error::NoOverlap)
    ));
}

#[test]
fn tests_on_samples_keep_the_truth_and_reject_an_error() {
    let (world, family) = (clinic(0.5).sampled(1000), Rates::binary());
    let (truth, wrong) = (member(&family, &[0.8, 0.25]), member(&family, &[0.8, 0.5]));
    let (trainer, risk, rng) = (
        Trainer::new(family, Brier),
        Risk::Loss(Brier),
        &mut seeded(2),
    );
    let mut held = [0; 4];
    for _ in 0..200 {
        held[0] += usize::from(risk.stability(&world, &trainer, &truth, rng).unwrap().holds);
        held[1] += usize::from(
            risk.optimality(&world, &truth, &[truth.clone(), wrong.clone()], rng)
                .unwrap()
                .holds,
        );
        held[2] += usize::from(risk.stability(&world, &trainer, &wrong, rng).unwrap().holds);
        held[3] += usize::from(
            risk.optimality(&world, &wrong, std::slice::from_ref(&truth), rng)
                .unwrap()
                .holds,
        );
    }
    assert!(
        held[0] >= 194 && held[1] >= 194 && held[2] <= 10 && held[3] <= 10,
        "{held:?}"
    );
}

#[test]
fn the_search_crosses_a_jump_of_the_policy() {
    let truth = member(&Rates::binary(), &[0.5, 0.25]);
    let world = Population::of(examples::pathology_2().unwrap());
    for seed in 0..20 {
        let best = Risk::Loss(Brier)
            .search(
                &world,
                truth.theta(),
                |theta| truth.with_theta(theta.to_vec()),
                seed,
            )
            .unwrap();
        assert_close(&[best.risk.value, best.theta[1]], &[0.21, 0.4], 1e-6);
    }
}

#[test]
fn the_estimated_divergence_is_unbiased() {
    // Every sample of three rows, the first of which has twice the weight.
    let (truth, forecast) = (0.25_f64, Bernoulli::new(0.6).unwrap());
    let mean: f64 = (0..8)
        .map(|bits: i32| {
            let outcomes: Vec<f64> = (0..3).map(|row| f64::from(bits >> row & 1)).collect();
            let chance: f64 = outcomes
                .iter()
                .map(|y| y * truth + (1.0 - y) * (1.0 - truth))
                .product();
            let data = Data::new(outcomes)
                .unwrap()
                .with_weights(&[2.0, 1.0, 1.0])
                .unwrap();
            chance
                * Observable::estimate_divergence(&[forecast; 3], &data)
                    .unwrap()
                    .unwrap()
        })
        .sum();
    assert_close(&[mean], &[0.35 * 0.35], 1e-15);

    // Twice (p̂ − f)² − p̂(1 − p̂)/(n − 1), since both classes count.
    let counted = Data::new(&[0.0, 1.0])
        .unwrap()
        .with_counts(&[6.0, 4.0])
        .unwrap();
    let forecasts = vec![Categorical::new([0.3, 0.7]).unwrap(); 2];
    let estimate = Observable::estimate_divergence(&forecasts, &counted)
        .unwrap()
        .unwrap();
    assert_close(&[estimate], &[2.0 * (0.09 - 0.24 / 9.0)], 1e-15);

    let (truth, forecast) = (
        Normal::new(0.0, 1.0).unwrap(),
        Normal::new(0.5, 2.0).unwrap(),
    );
    let mut rng = seeded(3);
    let mut outcomes: Vec<f64> = (0..20_000).map(|_| truth.sample(&mut rng)).collect();
    outcomes.sort_by(f64::total_cmp);
    let estimate =
        Observable::estimate_divergence(&vec![forecast; 20_000], &Data::new(outcomes).unwrap())
            .unwrap()
            .unwrap();
    assert_close(&[estimate], &[forecast.divergence(&truth).unwrap()], 0.006);
}

#[test]
fn a_noisy_rare_action_does_not_hide_a_small_cycle_of_a_common_one() {
    let respond = |action: usize, forecast: &Conditional<Bernoulli>| {
        Bernoulli::new(
            [
                if forecast.laws()[0].p() > 0.5 {
                    0.45
                } else {
                    0.55
                },
                0.5,
            ][action],
        )
    };
    let world = Population::of(Model::new(
        |_: &Conditional<Bernoulli>| vec![0.995, 0.005],
        respond,
    ))
    .sampled(5000);
    let cycling = endings(
        &world,
        &member(&Rates::binary(), &[0.5, 0.5]),
        Ending::Cycling { period: 2 },
    );
    assert!(cycling >= 95, "{cycling}");
}

#[test]
fn a_replay_leaves_alone_a_log_that_is_still_held() {
    let trial = Data::new(&[1.0, 1.0, 0.0, 0.0, 0.0]).unwrap();
    let trial = trial.with_actions(&[0, 0, 1, 1, 1], 2).unwrap();
    let (shape, policy) = (
        trial.shape(),
        perf_models::policy::Threshold::new(0.5).unwrap(),
    );
    let world = perf_train::environment::Replay::new(trial, policy);
    let deploy = |p: f64| {
        let alarm = Member::new(Rates::binary().marginal(), shape, vec![p]).unwrap();
        perf_train::Environment::deploy(&world, &alarm, &mut perf_models::seeded(0)).unwrap()
    };
    let (treated, untreated) = (deploy(0.9), deploy(0.1));
    assert_eq!(treated.data().outcomes(), [0.0; 3]);
    assert_eq!(untreated.data().outcomes(), [1.0; 2]);
    drop((treated, untreated));
    for (p, rows) in [(0.9, 3), (0.1, 2)] {
        assert_eq!(deploy(p).data().propensities(), Some(&[1.0; 3][..rows]));
    }
}
