//! The unbiased estimators and their corollary, each summed over every possible sample.

mod samples;

use anyhow::{Result, ensure};
use num_traits::{One, Pow, Zero};
use perf_models::law::{Bernoulli, Categorical, Ensemble, Finite};
use perf_models::policy::{Argmax, Explore, Region};
use perf_models::{Conditional, Exact, Field, Joint, Model, SeededRng, examples, seeded};
use perf_scoring::Objective;
use perf_scoring::estimate::{ActionCells, EnergySummary, Row, Settings};
use perf_scoring::objective::Divergence;
use perf_scoring::rule::Brier;
use rand::Rng;

use super::Claim;
use samples::{each_sample, expectations};

pub const CLAIMS: &[Claim] = &[
    Claim {
        topic: "Estimators",
        statement: "binary Brier: E D̂ = Σ π (1 − (1 − π)^(n−1)) D, and D_pc itself given π",
        check: binary_is_unbiased,
    },
    Claim {
        topic: "Estimators",
        statement: "the same for the categorical Brier score",
        check: categorical_is_unbiased,
    },
    Claim {
        topic: "Estimators",
        statement: "the same for the energy score on ensembles, to 1e-12",
        check: energy_is_unbiased,
    },
    Claim {
        topic: "Estimators",
        statement: "the worked means of D̂ and of the plug-in at n = 2, 5, 10 and 46",
        check: worked_means,
    },
    Claim {
        topic: "Corollary",
        statement: "E D̂ is least exactly at the observationally correct forecasts, for n = 2 and 3",
        check: unbiased_is_proper,
    },
    Claim {
        topic: "Corollary control",
        statement: "the plug-in estimate pays for a lie",
        check: || pays_for_a_lie(ActionCells::plug_in_divergence),
    },
    Claim {
        topic: "Corollary control",
        statement: "so does D̂ clipped at 0",
        check: || pays_for_a_lie(|cells| Ok(cells.divergence()?.max(Exact::zero()))),
    },
];

type Binary = Bernoulli<Exact>;

fn grid(steps: i64) -> Vec<Exact> {
    (0..=steps).map(|step| Exact::ratio(step, steps)).collect()
}

fn pairs(steps: i64) -> Result<Vec<Conditional<Binary>>> {
    let pairs = grid(steps)
        .into_iter()
        .flat_map(|a| grid(steps).into_iter().map(move |b| [a.clone(), b]));
    Ok(pairs
        .map(Conditional::bernoulli)
        .collect::<Result<_, _>>()?)
}

fn random_masses(rng: &mut SeededRng, classes: usize) -> Vec<Exact> {
    let mut parts = vec![0; classes];
    (0..7).for_each(|_| parts[rng.random_range(0..classes)] += 1);
    parts
        .into_iter()
        .map(|part| Exact::ratio(part, 7))
        .collect()
}

/// The chance that a row of this action has another beside it.
fn accompanied(weight: &Exact, rows: usize) -> Exact {
    Exact::one() - Pow::pow(Exact::one() - weight, rows - 1)
}

/// Compares with the definition: D is the squared distance between the masses of the scored classes.
fn check_unbiased<L: Finite<Real = Exact>>(
    empty: &ActionCells<L>,
    first_scored: usize,
    joint: &Joint<L>,
    forecast: &Conditional<L>,
    rows: usize,
) -> Result<()> {
    let weights: Vec<Exact> = joint
        .branches()
        .iter()
        .map(|branch| branch.weight.clone())
        .collect();
    let found = expectations(empty, joint, forecast, rows, |cells| {
        Ok([cells.divergence()?, cells.divergence_given(&weights)?])
    })?;
    let mut wanted = [Exact::zero(), Exact::zero()];
    for (branch, stated) in joint.branches().iter().zip(forecast.laws()) {
        let gaps = stated.masses().zip(branch.law.masses()).skip(first_scored);
        let term = &branch.weight * gaps.map(|(f, p)| (f - p).squared()).sum::<Exact>();
        wanted[0] += &term * accompanied(&branch.weight, rows);
        wanted[1] += term;
    }
    ensure!(
        found == wanted,
        "{} and {} at n = {rows} for {forecast:?} in {joint:?}",
        found[0],
        found[1]
    );
    Ok(())
}

fn binary_is_unbiased() -> Result<u64> {
    let mut models = 0;
    for truth in pairs(2)? {
        for forecast in pairs(2)? {
            for (share, rows) in grid(3)
                .into_iter()
                .flat_map(|share| [(share.clone(), 2), (share, 3)])
            {
                let joint = Joint::new(vec![Exact::one() - &share, share], truth.laws().to_vec())?;
                check_unbiased(&ActionCells::binary(), 1, &joint, &forecast, rows)?;
                models += 1;
            }
        }
    }
    Ok(models + random_models(&ActionCells::binary(), 1, 2, 3)?)
}

fn categorical_is_unbiased() -> Result<u64> {
    Ok(
        random_models(&ActionCells::<Categorical<Exact>>::categorical(3), 0, 3, 2)?
            + random_models(&ActionCells::<Categorical<Exact>>::categorical(2), 0, 2, 2)?,
    )
}

fn random_models<L: Finite<Real = Exact>>(
    empty: &ActionCells<L>,
    first_scored: usize,
    classes: usize,
    actions: usize,
) -> Result<u64> {
    const MODELS: u64 = 40;
    for seed in 0..MODELS {
        let rng = &mut seeded(seed);
        let mut laws = || {
            (0..actions)
                .map(|_| L::from_masses(random_masses(rng, classes)))
                .collect::<Result<Vec<_>, _>>()
        };
        let (truth, forecast) = (laws()?, Conditional::new(laws()?)?);
        let joint = Joint::new(random_masses(rng, actions), truth)?;
        check_unbiased(
            empty,
            first_scored,
            &joint,
            &forecast,
            rng.random_range(2..=4),
        )?;
    }
    Ok(MODELS)
}

fn energy_is_unbiased() -> Result<u64> {
    const MODELS: u64 = 60;
    let mean_distance = |a: &[f64; 3], b: &[f64; 3]| {
        a.iter().flat_map(|x| b.map(|y| (x - y).abs())).sum::<f64>() / 9.0
    };
    for seed in 0..MODELS {
        let rng = &mut seeded(seed);
        let [f0, f1, p0, p1] = [(); 4].map(|()| [(); 3].map(|()| rng.random_range(-3.0..3.0)));
        let (forecasts, truths, weights, rows) = (
            [f0, f1],
            [p0, p1],
            random_masses(rng, 2),
            rng.random_range(2..=4),
        );
        let masses: Vec<Exact> = weights
            .iter()
            .flat_map(|weight| vec![weight / Exact::integer(3); 3])
            .collect();
        let mut found = 0.0;
        each_sample(&masses, rows, &mut |counts, probability| {
            let mut summary = EnergySummary::new();
            for (category, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                let row = Row {
                    count: count as u64,
                    ..Row::action(category as u32 / 3)
                };
                summary.observe(
                    row,
                    Ensemble::new(forecasts[category / 3])?,
                    truths[category / 3][category % 3],
                )?;
            }
            let settings = Settings {
                list: 0,
                ..Settings::default()
            };
            found += probability.approximate() * summary.assess(&settings)?.divergence.estimate;
            Ok(())
        })?;
        let terms = forecasts
            .iter()
            .zip(&truths)
            .zip(&weights)
            .map(|((f, p), weight)| {
                let divergence =
                    mean_distance(f, p) - 0.5 * (mean_distance(f, f) + mean_distance(p, p));
                (weight * accompanied(weight, rows)).approximate() * divergence
            });
        let wanted: f64 = terms.sum();
        ensure!(
            (found - wanted).abs() < 1e-12,
            "{found}, not {wanted}, with seed {seed}"
        );
    }
    Ok(MODELS)
}

fn worked_means() -> Result<u64> {
    let model = examples::pathology_2_exploring::<Exact>()?;
    let truth = Conditional::bernoulli([Exact::ratio(1, 2), Exact::ratio(1, 4)])?;
    let wrong = Conditional::bernoulli([Exact::ratio(7, 10), Exact::ratio(9, 20)])?;
    ensure!(
        Divergence(Brier).value_in(&model, &wrong)? == Exact::ratio(-4, 100),
        "D_pc is not 0.04"
    );
    let empty = ActionCells::binary();
    for (rows, wanted) in [
        (2, [0.028889, 0.150174]),
        (5, [0.036759, 0.072423]),
        (10, [0.038708, 0.040722]),
        (46, [0.039998, 0.009510]),
    ] {
        let [unbiased] = expectations(&empty, &model.intervene(&wrong)?, &wrong, rows, |cells| {
            Ok([cells.divergence()?])
        })?;
        let [plug_in] = expectations(&empty, &model.intervene(&truth)?, &truth, rows, |cells| {
            Ok([cells.plug_in_divergence()?])
        })?;
        for (found, wanted) in [unbiased, plug_in]
            .iter()
            .map(Exact::approximate)
            .zip(wanted)
        {
            ensure!(
                (found - wanted).abs() <= 5e-7,
                "{found}, not {wanted}, at n = {rows}"
            );
        }
    }
    Ok(1)
}

type Estimator = fn(&ActionCells<Binary>) -> perf_scoring::Result<Exact>;

fn unbiased_is_proper() -> Result<u64> {
    let half = Exact::ratio(1, 2);
    let steerable = Region::new().with(0, ..half.clone())?.with(1, half..)?;
    let mut tried = 0;
    for truth in pairs(3)? {
        let models = [
            Model::new(Argmax, truth.clone()),
            Model::new(steerable.clone(), truth.clone()),
            Model::new(
                Explore::new(steerable.clone(), Exact::ratio(1, 3))?,
                truth.clone(),
            ),
        ];
        for (model, rows) in models.iter().flat_map(|model| [(model, 2), (model, 3)]) {
            let mut means = Vec::new();
            for forecast in pairs(3)? {
                let joint = model.intervene(&forecast)?;
                let [mean] =
                    expectations(&ActionCells::binary(), &joint, &forecast, rows, |cells| {
                        Ok([cells.divergence()?])
                    })?;
                means.push((mean, model.correctness(&forecast)?.observational));
            }
            let least = means.iter().map(|(mean, _)| mean).min();
            let proper = means
                .iter()
                .all(|(mean, correct)| (Some(mean) == least) == *correct);
            ensure!(proper, "not at n = {rows} in {model:?}");
            tried += 1;
        }
    }
    Ok(tried)
}

/// Looks for a forecast that is wrong about the action taken, yet beats the truth.
fn pays_for_a_lie(estimator: Estimator) -> Result<u64> {
    let model = examples::pathology_2::<Exact>()?;
    let mean = |forecast: &Conditional<Binary>| {
        let joint = model.intervene(forecast)?;
        expectations(&ActionCells::binary(), &joint, forecast, 2, |cells| {
            Ok([estimator(cells)?])
        })
    };
    let honest = mean(&Conditional::bernoulli([
        Exact::ratio(1, 2),
        Exact::ratio(1, 4),
    ])?)?;
    for forecast in pairs(10)? {
        if !model.correctness(&forecast)?.observational && mean(&forecast)? < honest {
            return Ok(1);
        }
    }
    anyhow::bail!("no lie beats the truth")
}
