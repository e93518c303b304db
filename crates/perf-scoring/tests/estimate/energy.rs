//! The energy estimates against their definitions.

use ndarray::{Array1, Array2};
use perf_models::law::{Ensemble, Exponential, Normal, VectorEnsemble};
use perf_models::seeded;
use perf_scoring::decision::Relabel;
use perf_scoring::estimate::{Doubt, EnergySummary, Row, Settings, Verdict, energy_divergence};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::{UNBINNED, assert_close, by_definition, random_row};

fn mean_distance(a: &[f64], b: &[f64], dimensions: usize) -> f64 {
    let distance = |x: &[f64], y: &[f64]| {
        x.iter()
            .zip(y)
            .map(|(x, y)| (x - y).powi(2))
            .sum::<f64>()
            .sqrt()
    };
    let all = a
        .chunks(dimensions)
        .flat_map(|x| b.chunks(dimensions).map(move |y| distance(x, y)));
    all.sum::<f64>() / (a.len() * b.len() / dimensions.pow(2)) as f64
}

/// The members and the outcome, less the members' mean.
fn centred(members: &[f64], outcome: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let dimensions = outcome.len();
    let sum = |axis: usize| {
        members[axis % dimensions..]
            .iter()
            .step_by(dimensions)
            .sum::<f64>()
    };
    let moved = |(axis, x): (usize, &f64)| x - sum(axis) / (members.len() / dimensions) as f64;
    let all = |points: &[f64]| points.iter().enumerate().map(moved).collect();
    (all(members), all(outcome))
}

/// Random rows of ensembles with four members, and the estimate that the definition gives.
#[allow(clippy::type_complexity)]
fn ensembles(
    rows: usize,
    dimensions: usize,
    seed: u64,
    one_cell: bool,
) -> (Vec<(Row, Vec<f64>, Vec<f64>)>, f64) {
    let rng = &mut seeded(seed);
    let entry = |_| {
        let row = random_row(rng, seed);
        let mut points = |count: usize| {
            (0..count * dimensions)
                .map(|_| rng.random_range(0.0..4.0))
                .collect::<Vec<f64>>()
        };
        (
            if one_cell {
                Row {
                    action: 0,
                    group: 0,
                    ..row
                }
            } else {
                row
            },
            points(4),
            points(1),
        )
    };
    let log: Vec<_> = (0..rows).map(entry).collect();
    let wanted = by_definition(
        &log.iter().map(|entry| entry.0).collect::<Vec<_>>(),
        |i, j| {
            let [(f, y), (g, z)] = &[i, j].map(|row| centred(&log[row].1, &log[row].2));
            let between = |a, b| mean_distance(a, b, dimensions);
            0.5 * (between(f, z) + between(g, y) - between(y, z) - between(f, g))
        },
    );
    (log, wanted)
}

#[test]
fn vector_ensembles_give_the_mean_over_pairs_with_weights_counts_and_clusters() {
    for seed in 0..16 {
        let (log, wanted) = ensembles(30, 3, seed, false);
        let mut halves = [EnergySummary::new(), EnergySummary::new()];
        for (index, (row, members, outcome)) in log.into_iter().enumerate() {
            let mut forecast =
                VectorEnsemble::new(Array2::from_shape_vec((4, 3), members).unwrap()).unwrap();
            // Members with weights are summed one pair of rows at a time.
            if seed >= 8 {
                forecast = forecast.weighted([0.25; 4]).unwrap();
            }
            halves[index % 2].observe(row, forecast, outcome).unwrap();
        }
        let [mut merged, other] = halves;
        merged.merge(other, &Relabel::default()).unwrap();
        assert_close(
            merged.assess(&UNBINNED).unwrap().divergence.estimate,
            wanted,
        );
    }
}

#[test]
fn laws_of_one_number_give_the_mean_over_pairs() {
    for seed in 0..16 {
        let (log, wanted) = ensembles(60, 1, seed, false);
        let (mut of_ensembles, mut of_normals) = (EnergySummary::new(), EnergySummary::new());
        for (row, members, outcome) in &log {
            let (ensemble, normal) = (
                Ensemble::new(&members[..]),
                Normal::new(members[0], members[1]),
            );
            of_ensembles
                .observe(*row, ensemble.unwrap(), outcome[0])
                .unwrap();
            of_normals
                .observe(*row, normal.unwrap(), outcome[0])
                .unwrap();
        }
        assert_close(
            of_ensembles.assess(&UNBINNED).unwrap().divergence.estimate,
            wanted,
        );

        let folded_mean = |loc: f64, scale: f64| {
            let z = loc / scale / 2.0_f64.sqrt();
            scale * (2.0 / std::f64::consts::PI).sqrt() * (-z * z).exp() + loc * libm::erf(z)
        };
        let rows: Vec<Row> = log.iter().map(|entry| entry.0).collect();
        let wanted = by_definition(&rows, |i, j| {
            let ((_, f, y), (_, g, z)) = (&log[i], &log[j]);
            let (r, s) = (y[0] - f[0], z[0] - g[0]);
            let crossed = folded_mean(s, f[1]) + folded_mean(r, g[1]);
            0.5 * (crossed - (r - s).abs() - folded_mean(0.0, f[1].hypot(g[1])))
        });
        assert_close(
            of_normals.assess(&UNBINNED).unwrap().divergence.estimate,
            wanted,
        );
    }
}

#[test]
fn normal_vectors_give_the_mean_over_pairs() {
    // The mean of a noncentral χ with three degrees of freedom.
    let mean_norm = |centre: &[f64], scale: f64| {
        let z = mean_distance(centre, &[0.0; 3], 3) / scale;
        let bell = (2.0 / std::f64::consts::PI).sqrt() * (-0.5 * z * z).exp();
        scale * (bell + (z + 1.0 / z) * libm::erf(z / 2.0_f64.sqrt()))
    };
    for seed in [0, 1, 4] {
        let (log, _) = ensembles(60, 3, seed, false);
        let mut summary = EnergySummary::new();
        for (row, f, outcome) in log.clone() {
            let law = |&loc: &f64| Normal::new(loc, f[3]).unwrap();
            let forecast: Vec<Normal> = f[..3].iter().map(law).collect();
            summary.observe(row, forecast, outcome).unwrap();
        }
        let rows: Vec<Row> = log.iter().map(|entry| entry.0).collect();
        let wanted = by_definition(&rows, |i, j| {
            let ((_, f, y), (_, g, z)) = (&log[i], &log[j]);
            let (r, s) = (&centred(&f[..3], y).1, &centred(&g[..3], z).1);
            let between = f[3].hypot(g[3]) * (8.0 / std::f64::consts::PI).sqrt();
            0.5 * (mean_norm(s, f[3]) + mean_norm(r, g[3]) - mean_distance(r, s, 3) - between)
        });
        // The quadrature is good to about 1e-8 of distances that are near 5.
        let found = summary.assess(&UNBINNED).unwrap().divergence.estimate;
        assert!((found - wanted).abs() < 1e-7, "{found} is not {wanted}");
    }
}

#[test]
fn the_pooled_sort_sums_every_pair_of_a_large_cell() {
    for seed in [0, 3] {
        let (log, wanted) = ensembles(600, 1, seed, true);
        let mut summary = EnergySummary::new();
        for (row, members, outcome) in log {
            summary
                .observe(row, Ensemble::new(members).unwrap(), outcome[0])
                .unwrap();
        }
        assert_close(
            summary.assess(&UNBINNED).unwrap().divergence.estimate,
            wanted,
        );
    }
}

#[test]
fn one_forecast_of_any_law_gives_the_papers_formula() {
    let rng = &mut seeded(0);
    let outcomes: Vec<f64> = (0..700).map(|_| rng.random_range(0.0..3.0)).collect();
    let spread = mean_distance(&outcomes, &outcomes, 1) * 700.0 / 699.0;

    let mut summary = EnergySummary::new();
    for &y in &outcomes {
        summary
            .observe(Row::action(0), Exponential::new(1.0).unwrap(), y)
            .unwrap();
    }
    // For the unit exponential law, E|X − y| = y − 1 + 2 exp(−y) and E|X − X′| = 1.
    let miss = outcomes
        .iter()
        .map(|y| y - 1.0 + 2.0 * (-y).exp())
        .sum::<f64>()
        / 700.0;
    assert_close(
        summary.assess(&UNBINNED).unwrap().divergence.estimate,
        miss - 0.5 - 0.5 * spread,
    );

    let members: Vec<f64> = (0..50)
        .map(|_| f64::from(rng.random_range(-2..5)))
        .collect();
    let (miss, own) = (
        mean_distance(&members, &outcomes, 1),
        mean_distance(&members, &members, 1),
    );
    let (outcomes, members) = (Array1::from(outcomes), Array1::from(members));
    for (fair, own) in [(false, own), (true, own * 50.0 / 49.0)] {
        assert_close(
            energy_divergence(outcomes.view(), members.view(), fair).unwrap(),
            miss - 0.5 * (own + spread),
        );
    }
    let bad = energy_divergence((&[1.0, f64::NAN]).into(), members.view(), false);
    assert!(
        bad.unwrap_err()
            .to_string()
            .starts_with("row 1: the outcome is NaN")
    );
}

#[test]
fn sampled_pairs_are_not_fooled_by_a_log_sorted_by_outcome() {
    let rng = &mut seeded(0);
    let mut noise: Vec<f64> = (0..4000).map(|_| rng.sample(StandardNormal)).collect();
    noise.sort_by(f64::total_cmp);
    let mut summary = EnergySummary::new();
    for noise in noise {
        let centre = rng.random_range(0.0..0.5);
        summary
            .observe(
                Row::action(0),
                Normal::new(centre, 1.0).unwrap(),
                centre + noise,
            )
            .unwrap();
    }
    let found = summary.clone().assess(&UNBINNED).unwrap();
    assert_eq!(
        (found.verdict, found.divergence.lower),
        (Verdict::Pass, 0.0)
    );

    summary.observe_incomplete(1.0).unwrap();
    assert_eq!(
        summary
            .assess(&Settings {
                list: 0,
                ..UNBINNED
            })
            .unwrap()
            .doubts,
        [Doubt::MissingRows]
    );
}

#[test]
fn laws_that_are_by_turns_too_wide_and_too_narrow_fail() {
    let rng = &mut seeded(0);
    let mut summary = EnergySummary::new();
    for (stated, actual) in [(1.0, 10.0), (10.0, 1.0)].repeat(1000) {
        let outcome = actual * rng.sample::<f64, _>(StandardNormal);
        summary
            .observe(Row::action(0), Normal::new(0.0, stated).unwrap(), outcome)
            .unwrap();
    }
    assert_eq!(
        summary.assess(&Settings::default()).unwrap().verdict,
        Verdict::Fail
    );
}

#[test]
fn forecasting_no_claim_fails_where_claims_are_rare() {
    let judge = |forecast: &Ensemble| {
        let mut summary = EnergySummary::new();
        for (claim, count) in [(0.0, 399_000), (100.0, 1000)] {
            let row = Row {
                count,
                ..Row::action(0)
            };
            summary.observe(row, forecast.clone(), claim).unwrap();
        }
        summary.assess(&Settings::default()).unwrap()
    };
    let mut members = [0.0; 400];
    assert_eq!(
        judge(&Ensemble::new(members).unwrap()).verdict,
        Verdict::Fail
    );
    members[0] = 100.0;
    let right = judge(&Ensemble::new(members).unwrap());
    assert_eq!(right.verdict, Verdict::Pass);
    // The loss is 100 p² with no claim, and 100 (1 − p)² with one.
    assert_close(right.tolerance, 10.0 * 0.5 * 0.0025 * 0.9975);
}

#[test]
fn wild_outcomes_do_not_excuse_a_law_that_is_wrong_elsewhere() {
    // Rows with forecasts of their own meet only some others, and those of one cluster never meet.
    let plans = [(1, 0.0, false), (20, 1e-3, false), (200, 0.0, true)];
    for (wild_rows, jitter, clustered) in plans {
        for wild in [1e4, 1e6, 1e7, 1e9] {
            let (rng, mut summary) = (&mut seeded(0), EnergySummary::new());
            for index in 0..20_000 {
                let row = Row {
                    cluster: clustered.then_some(index / 200),
                    ..Row::action(0)
                };
                let shifted = Normal::new(1.0 + jitter * rng.random::<f64>(), 1.0).unwrap();
                let outcome = match index < wild_rows {
                    true => wild,
                    false => rng.sample(StandardNormal),
                };
                summary.observe(row, shifted, outcome).unwrap();
            }
            let found = summary.assess(&UNBINNED).unwrap();
            assert_ne!(found.verdict, Verdict::Pass, "{wild_rows} rows of {wild}");
            // Up to the wild value, the outcomes' distribution function falls short by their share.
            let least = (f64::from(wild_rows) / 20_000.0).powi(2) * (wild - 10.0);
            assert!(found.divergence.upper > least, "{wild_rows} rows of {wild}");
        }
    }
}

#[test]
fn good_centres_do_not_excuse_a_wrong_width() {
    let verdict = |range: f64, scale| {
        let (rng, mut summary) = (&mut seeded(0), EnergySummary::new());
        for _ in 0..10_000 {
            let [centre, noise] = [range, 1.0].map(|sd| sd * rng.sample::<f64, _>(StandardNormal));
            let forecast = Normal::new(centre, scale).unwrap();
            summary
                .observe(Row::action(0), forecast, centre + noise)
                .unwrap();
        }
        summary.assess(&Settings::default()).unwrap().verdict
    };
    assert_eq!(verdict(30.0, 1.0), Verdict::Pass);
    for (range, scale) in [(30.0, 0.01), (30.0, 3.0), (1000.0, 0.01), (1000.0, 3.0)] {
        assert_eq!(verdict(range, scale), Verdict::Fail, "{range}, {scale}");
    }
}

/// The verdicts of the whole and of each coordinate, with `stated` turning true means into forecast ones.
fn judge_pair(units: [f64; 2], stated: fn([f64; 2]) -> [f64; 2]) -> [[Verdict; 3]; 3] {
    let rng = &mut seeded(0);
    let (mut normals, mut ensembles) = (
        EnergySummary::new(),
        [EnergySummary::new(), EnergySummary::new()],
    );
    for index in 0..4000 {
        let means = [[-3.0, 3.0], [3.0, -3.0]][index % 2];
        let in_units = |point: [f64; 2]| vec![units[0] * point[0], units[1] * point[1]];
        let centre = in_units(stated(means));
        let laws = [0, 1].map(|axis| Normal::new(centre[axis], units[axis]).unwrap());
        let outcome = in_units(means.map(|mean| mean + rng.sample::<f64, _>(StandardNormal)));
        normals
            .observe(Row::action(0), laws.to_vec(), outcome)
            .unwrap();

        let step = [-1.0, 1.0][rng.random_range(0..2)];
        let member =
            |(member, axis): (usize, usize)| centre[axis] + [-1.0, 1.0][member] * units[axis];
        let law = VectorEnsemble::new(Array2::from_shape_fn((2, 2), member)).unwrap();
        for (summary, law) in ensembles
            .iter_mut()
            .zip([law.clone(), law.weighted([2.0; 2]).unwrap()])
        {
            summary
                .observe(Row::action(0), law, in_units(means.map(|mean| mean + step)))
                .unwrap();
        }
    }
    let settings = Settings::default();
    let [plain, weighted] = ensembles.map(|summary| summary.assess(&settings));
    [normals.assess(&settings), plain, weighted].map(|found| {
        let found = found.unwrap();
        [
            found.verdict,
            found.coordinates[0].verdict,
            found.coordinates[1].verdict,
        ]
    })
}

#[test]
fn a_vector_is_judged_on_each_coordinate_too() {
    use Verdict::{Fail, Pass};
    assert_eq!(judge_pair([1.0, 1e-4], |means| means), [[Pass; 3]; 3]);
    assert_eq!(judge_pair([1.0; 2], |[a, b]| [b, a]), [[Fail; 3]; 3]);
    assert_eq!(
        judge_pair([1.0, 1e-4], |[a, b]| [a, b + 5.0]),
        [[Fail, Pass, Fail]; 3]
    );
}
