//! Theorem 6 and reweighting, through the shipped trainer and loop.

use anyhow::{Result, ensure};
use ndarray::{Array2, arr2};
use perf_models::law::{Bernoulli, Categorical, Normal};
use perf_models::policy::{Argmax, Argmin, Explore, Threshold};
use perf_models::{Conditional, Exact, Field, Joint, Law, Model, Policy, SeededRng, seeded};
use perf_scoring::Rule;
use perf_scoring::rule::{Brier, Energy, Log};
use perf_train::environment::{Population, Stratum};
use perf_train::family::{Gaussian, Logistic, Minimise, Multinomial, Rates, Slopes};
use perf_train::{
    Ending, Family, Member, Observable, Predictor, Retraining, Risk, Shape, Trainer, retrain_once,
};
use rand::Rng;

type Forecast = Conditional<Bernoulli<Exact>>;
type Table = Rates<Bernoulli<Exact>>;

/// A model with a binary outcome, and a forecast to start from.
struct Case {
    truth: Vec<Exact>,
    start: Vec<Exact>,
    rule: usize,
    explore: Exact,
    /// The share of each action's probability that copies the forecast for it.
    feedback: Exact,
}

const RULES: usize = 4;

impl Case {
    fn model(&self) -> Result<Model<Forecast>> {
        let (rule, actions) = (self.rule, self.truth.len());
        let threshold = Threshold::new(Exact::ratio(1, 2))?;
        let decide = move |forecast: &Forecast| {
            let mut weights = match rule {
                0 => Argmax.weights(forecast).unwrap_or_default(),
                1 => Argmin.weights(forecast).unwrap_or_default(),
                2 => threshold.weights(forecast).unwrap_or_default(),
                _ => proportional(forecast.probabilities()),
            };
            weights.resize(actions, Exact::integer(0));
            weights
        };
        let (truth, feedback) = (self.truth.clone(), self.feedback.clone());
        let respond = move |action: usize, forecast: &Forecast| {
            let pull = forecast.laws()[action].p() - &truth[action];
            Bernoulli::new(pull * &feedback + &truth[action])
        };
        Ok(Model::new(
            Explore::new(decide, self.explore.clone())?,
            respond,
        ))
    }

    fn member(&self, family: &Table, theta: &[Exact]) -> Result<Member<Table>> {
        let length = if family.is_marginal() { 1 } else { theta.len() };
        Ok(Member::new(
            family.clone(),
            Shape::actions(theta.len()),
            theta[..length].to_vec(),
        )?)
    }

    /// Whether one step gives a forecast that is correct, stable and optimal.
    fn conclusions(&self, family: Table) -> Result<[bool; 3]> {
        let (model, rng) = (self.model()?, &mut seeded(0));
        let (world, trainer) = (
            Population::of(model.clone()),
            Trainer::new(family.clone(), Brier),
        );
        let start = self.member(&family, &self.start)?;
        let next = retrain_once(&world, &trainer, &start, rng)?.predictor;
        let forecast = Conditional::new(next.forecast(Array2::zeros((1, 0)).view())?)?;
        let rivals = [start, self.member(&family, &self.truth)?];
        let risk = Risk::Divergence(Brier);
        Ok([
            model.correctness(&forecast)?.is_correct(),
            risk.stability(&world, &trainer, &next, rng)?.holds,
            risk.optimality(&world, &next, &rivals, rng)?.holds,
        ])
    }

    fn describe(&self) -> String {
        let list = |values: &[Exact]| {
            values
                .iter()
                .map(Exact::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (truth, start) = (list(&self.truth), list(&self.start));
        format!(
            "truth ({truth}), start ({start}), rule {}, exploring {}",
            self.rule, self.explore
        )
    }
}

fn proportional(values: Vec<Exact>) -> Vec<Exact> {
    let total = values.iter().sum::<Exact>() + Exact::count(values.len());
    values
        .into_iter()
        .map(|value| (value + Exact::integer(1)) / &total)
        .collect()
}

/// Every pair of quarters as the truth, from every pair of halves, under every rule.
fn small_cases() -> impl Iterator<Item = Case> {
    let pair = |code: usize, parts: usize| {
        [code / (parts + 1), code % (parts + 1)]
            .map(|part| Exact::count(part) / Exact::count(parts))
            .to_vec()
    };
    (0..25 * 9 * RULES).map(move |code| Case {
        truth: pair(code % 25, 4),
        start: pair(code / 25 % 9, 2),
        rule: code / 225,
        explore: Exact::ratio(1, 4),
        feedback: Exact::integer(0),
    })
}

fn random_cases(count: usize) -> impl Iterator<Item = Case> {
    let mut rng = seeded(6);
    (0..count).map(move |_| {
        let actions = rng.random_range(2..=5);
        let mut percentages = || {
            (0..actions)
                .map(|_| Exact::ratio(rng.random_range(0..=100), 100))
                .collect()
        };
        Case {
            truth: percentages(),
            start: percentages(),
            rule: rng.random_range(0..RULES),
            explore: Exact::ratio(1, rng.random_range(1..=1000)),
            feedback: Exact::integer(0),
        }
    })
}

pub fn one_step_suffices() -> Result<u64> {
    let mut tried = 0;
    for case in small_cases().chain(random_cases(200)) {
        let conclusions = case.conclusions(Rates::binary())?;
        ensure!(
            conclusions == [true; 3],
            "correct, stable, optimal: {conclusions:?} for {}",
            case.describe()
        );
        tried += 1;
    }
    Ok(tried)
}

/// Tries altered cases until each of the three conclusions has failed.
fn all_can_fail(family: &Table, alter: impl Fn(Case) -> Case) -> Result<u64> {
    let (mut held, mut tried) = ([true; 3], 0);
    for case in random_cases(200).map(alter) {
        let conclusions = case.conclusions(family.clone())?;
        held = std::array::from_fn(|index| held[index] && conclusions[index]);
        tried += 1;
        if held == [false; 3] {
            return Ok(tried);
        }
    }
    anyhow::bail!("correct, stable, optimal: always {held:?}, so a counter-example is missing")
}

pub fn fails_without_invariance() -> Result<u64> {
    all_can_fail(&Rates::binary(), |case| Case {
        feedback: Exact::ratio(1, 2),
        ..case
    })
}

pub fn fails_without_full_support() -> Result<u64> {
    all_can_fail(&Rates::binary(), |case| Case {
        explore: Exact::integer(0),
        ..case
    })
}

pub fn fails_without_the_truth_in_the_family() -> Result<u64> {
    all_can_fail(&Rates::binary().marginal(), |case| case)
}

/// Runs the reweighted loop of one shared probability, which must stop at Σ referenceₐ pₐ.
fn reweighted_point(case: &Case, rng: &mut SeededRng) -> Result<Member<Table>> {
    let reference = proportional(
        case.truth
            .iter()
            .map(|_| Exact::integer(rng.random_range(0..5)))
            .collect(),
    );
    let mixture: Exact = reference
        .iter()
        .zip(&case.truth)
        .map(|(share, p)| share * p)
        .sum();
    let family = Rates::binary().marginal();
    let trainer = Trainer::new(family.clone(), Brier).reweight_to(reference);
    let start = case.member(&family, &case.start)?;
    let run = Retraining::new(Brier).tolerance(0.0).run(
        &Population::of(case.model()?),
        &trainer,
        start,
    )?;
    let settled =
        matches!(run.ending, Ending::Stable { after: 0 | 1 }) && run.last.theta() == [mixture];
    ensure!(
        settled,
        "{:?} at {} for {}",
        run.ending,
        run.last.theta()[0],
        case.describe()
    );
    Ok(run.last)
}

pub fn reweighting_settles() -> Result<u64> {
    let rng = &mut seeded(7);
    small_cases()
        .chain(random_cases(100))
        .try_fold(0, |tried, case| {
            reweighted_point(&case, rng).map(|_| tried + 1)
        })
}

pub fn reweighted_point_can_be_unstable() -> Result<u64> {
    let (rng, unweighted) = (
        &mut seeded(8),
        Trainer::new(Rates::binary().marginal(), Brier),
    );
    for (tried, case) in (1..).zip(random_cases(100)) {
        let point = reweighted_point(&case, rng)?;
        if !Risk::Loss(Brier)
            .stability(&Population::of(case.model()?), &unweighted, &point, rng)?
            .holds
        {
            return Ok(tried);
        }
    }
    anyhow::bail!("every reweighted point was stable")
}

/// A population in which `truth` is the response at each of some values of one covariate. The
/// action depends on the deployed forecast there, and action 1 has a chance of ⅕ or ⅘.
fn population<'a, F: Family + 'a>(
    truth: Member<F>,
    covariates: &'a [f64],
) -> Population<'a, Member<F>> {
    Population::new(move |deployed: &Member<F>| {
        let stratum = |&x: &f64| {
            let stated = deployed.forecast(arr2(&[[x]]).view())?;
            let fifths = if stated[[0, 0]]
                .coordinates()
                .lt(stated[[0, 1]].coordinates())
            {
                [1, 4]
            } else {
                [4, 1]
            };
            let laws = truth.forecast(arr2(&[[x]]).view())?.into_iter().collect();
            let joint = Joint::new(fifths.map(|fifths| Field::ratio(fifths, 5)).to_vec(), laws)?;
            Ok(Stratum {
                features: vec![x],
                mass: Field::ratio(1, covariates.len() as i64),
                joint,
            })
        };
        covariates.iter().map(stratum).collect()
    })
}

const WITH_COVARIATE: Shape = Shape {
    actions: 2,
    features: 1,
};

pub fn one_step_suffices_with_a_covariate() -> Result<u64> {
    const MODELS: u64 = 60;
    let (family, rng) = (
        Rates::<Categorical<Exact>>::classes(3).by([3]),
        &mut seeded(9),
    );
    for _ in 0..MODELS {
        let mut draw = || {
            let theta = (0..12)
                .map(|_| Exact::ratio(rng.random_range(0..=6), 12))
                .collect();
            Member::new(family.clone(), WITH_COVARIATE, theta)
        };
        let (truth, start) = (draw()?, draw()?);
        let (world, trainer) = (
            population(truth.clone(), &[0.0, 1.0, 2.0]),
            Trainer::new(family.clone(), Brier),
        );
        let next = retrain_once(&world, &trainer, &start, rng)?.predictor;
        ensure!(
            next == truth,
            "{:?} is not {:?}",
            next.parameters(),
            truth.parameters()
        );
        let risk = Risk::Divergence(Brier);
        let holds = risk.stability(&world, &trainer, &next, rng)?.holds
            && risk.optimality(&world, &next, &[start], rng)?.holds;
        ensure!(holds, "{:?} is not stable and optimal", truth.parameters());
    }
    Ok(MODELS)
}

pub fn one_step_suffices_for_linear_families() -> Result<u64> {
    let (mut tried, rng) = (0, &mut seeded(10));
    for slopes in [Slopes::Separate, Slopes::Shared] {
        for _ in 0..10 {
            recovers::<Bernoulli, _, _>(Logistic::new(slopes), Log, rng)?;
            recovers::<Bernoulli, _, _>(Logistic::new(slopes), Brier, rng)?;
            recovers::<Categorical, _, _>(Multinomial::new(3, slopes), Log, rng)?;
            recovers::<Categorical, _, _>(Multinomial::new(3, slopes), Brier, rng)?;
            recovers::<Normal, _, _>(Gaussian::new(slopes), Log, rng)?;
            recovers::<Normal, _, _>(Gaussian::new(slopes), Energy, rng)?;
            tried += 6;
        }
    }
    Ok(tried)
}

fn recovers<L: Law<Real = f64>, F: Minimise<R, Law = L>, R: Rule<L>>(
    family: F,
    rule: R,
    rng: &mut SeededRng,
) -> Result<()> {
    let blank = Member::start(family.clone(), WITH_COVARIATE)?;
    let mut draw = || {
        blank.with_theta(
            blank
                .theta()
                .iter()
                .map(|_| rng.random_range(-1.0..1.0))
                .collect(),
        )
    };
    let (truth, start) = (draw()?, draw()?);
    let world = population(truth.clone(), &[-1.5, -0.25, 0.5, 2.0]);
    let next = retrain_once(&world, &Trainer::new(family, rule), &start, rng)?.predictor;
    let close = next
        .theta()
        .iter()
        .zip(truth.theta())
        .all(|(found, wanted)| (found - wanted).abs() < 1e-7);
    ensure!(close, "{:?} is not {:?}", next.theta(), truth.theta());
    Ok(())
}
