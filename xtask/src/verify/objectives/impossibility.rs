//! Theorem 2: wherever a rule has an easy law and a hard one, the construction pays for a lie.

use anyhow::{Result, ensure};
use num_traits::Zero;
use perf_models::law::{Bernoulli, Categorical, Ensemble, Finite, Normal};
use perf_models::{Conditional, Exact, Field, Law, Model, seeded};
use perf_scoring::impossibility::Trap;
use perf_scoring::objective::Classical;
use perf_scoring::rule::{Bregman, Brier, Energy, Log};
use perf_scoring::{Objective, Rule};
use rand::Rng;

use super::cases::{grid, random_law};

pub fn brier() -> Result<u64> {
    Ok(traps(Brier, &laws::<Bernoulli<Exact>>(2, 8)?)?
        + traps(Brier, &laws::<Categorical<Exact>>(3, 3)?)?)
}

pub fn bregman() -> Result<u64> {
    let power = |n: i32| {
        Bregman::new(
            move |t: Exact| t.pow(n),
            move |t: Exact| t.pow(n - 1) * Exact::integer(n.into()),
        )
    };
    Ok(traps(power(4), &laws::<Bernoulli<Exact>>(2, 4)?)?
        + traps(power(3), &laws::<Categorical<Exact>>(3, 2)?)?)
}

pub fn log() -> Result<u64> {
    Ok(traps(Log, &laws::<Bernoulli>(2, 16)?)? + traps(Log, &laws::<Categorical>(4, 3)?)?)
}

pub fn energy() -> Result<u64> {
    let mut rng = seeded(2);
    let (mut normals, mut ensembles) = (Vec::new(), Vec::new());
    for size in 1..=12 {
        let spread: f64 = rng.random_range(0.1..3.0);
        normals.push(Normal::new(rng.random_range(-1.0..1.0), spread)?);
        let members = (0..size).map(|_| rng.random_range(-spread..spread));
        ensembles.push(Ensemble::new(members.collect::<Vec<_>>())?);
    }
    Ok(traps(Energy, &normals)? + traps(Energy, &ensembles)?)
}

/// p and 1 − p are equally hard, so the construction is refused, and its model pays for no lie.
pub fn no_entropy_gap() -> Result<u64> {
    let laws = grid::<Bernoulli<Exact>>(2, 8)?;
    let mut tried = 0;
    for (first, second) in laws.iter().zip(laws.iter().rev()) {
        for wrong in laws.iter().filter(|&wrong| wrong != second) {
            ensure!(Trap::new(&Brier, first.clone(), second.clone(), wrong.clone()).is_err());
            let gain = gain([first, second, wrong], Exact::zero())?;
            ensure!(gain < Exact::zero(), "{wrong:?} gains {gain}");
            tried += 1;
        }
    }
    Ok(tried)
}

pub fn too_much_exploration() -> Result<u64> {
    let laws = laws::<Bernoulli<Exact>>(2, 8)?;
    let mut tried = 0;
    for triple @ [hard, easy, wrong] in triples(&laws) {
        if let Ok(trap) = Trap::new(&Brier, hard.clone(), easy.clone(), wrong.clone()) {
            let limit = trap.exploration_limit();
            let at_limit = gain(triple, limit.clone())?;
            ensure!(at_limit.is_zero(), "the lie gains {at_limit} at {limit}");
            ensure!(gain(triple, limit + Exact::ratio(1, 100))? < Exact::zero());
            tried += 1;
        }
    }
    Ok(tried)
}

/// A grid of laws, and a few seeded ones.
fn laws<L: Finite>(classes: usize, parts: i64) -> Result<Vec<L>> {
    let mut laws = grid(classes, parts)?;
    let rng = &mut seeded(classes as u64);
    for _ in 0..3 {
        laws.push(random_law(classes, rng)?);
    }
    Ok(laws)
}

fn triples<L>(laws: &[L]) -> impl Iterator<Item = [&L; 3]> {
    let n = laws.len();
    (0..n * n * n).map(move |code| [code / (n * n), code / n % n, code % n].map(|at| &laws[at]))
}

/// Springs the trap of every triple that meets the theorem's inequalities, with and without full support.
fn traps<L: Law, R: Rule<L>>(rule: R, laws: &[L]) -> Result<u64> {
    let score = Classical(rule);
    let mut tried = 0;
    for [hard, easy, wrong] in triples(laws) {
        let expected = |forecast, truth| score.0.expected_score(forecast, truth);
        let chain = [
            expected(hard, hard)?,
            expected(wrong, easy)?,
            expected(easy, easy)?,
        ];
        // In floats, two scores that are equal by symmetry may differ by rounding.
        if !chain
            .windows(2)
            .all(|pair| pair[0] < pair[1] && !pair[0].agrees_with(&pair[1]))
        {
            continue;
        }
        let trap = Trap::new(&score.0, hard.clone(), easy.clone(), wrong.clone())?;
        for hundredths in [0, 99] {
            let model = trap.model(trap.exploration_limit() * L::Real::ratio(hundredths, 100))?;
            let lie = score.value_in(&model, trap.lie())?;
            ensure!(
                !model.correctness(trap.lie())?.observational,
                "the lie is right in {trap:?}"
            );
            ensure!(
                model.correctness(trap.truth())?.is_correct(),
                "the truth is wrong in {trap:?}"
            );
            // The policy and the score tell no other laws apart on a branch that is not taken.
            for pair in [
                [hard, easy],
                [hard, hard],
                [wrong, easy],
                [easy, easy],
                [easy, wrong],
            ] {
                let report = Conditional::new(pair.map(Clone::clone))?;
                let beaten = !model.correctness(&report)?.observational
                    || score.value_in(&model, &report)? < lie;
                ensure!(beaten, "{report:?} is not beaten in {trap:?}");
            }
            tried += 1;
        }
    }
    ensure!(tried > 0, "no triple meets the inequalities");
    Ok(tried)
}

/// What the Brier score pays for (P₀, G) over the truth, in the construction without its assumptions.
fn gain([first, second, wrong]: [&Bernoulli<Exact>; 3], unfavoured: Exact) -> Result<Exact> {
    let truth = Conditional::new([first.clone(), second.clone()])?;
    let lie = Conditional::new([first.clone(), wrong.clone()])?;
    let bait = lie.clone();
    let policy = move |forecast: &Conditional<Bernoulli<Exact>>| {
        let mut weights = vec![Exact::integer(1) - &unfavoured, unfavoured.clone()];
        weights.rotate_left(usize::from(*forecast == bait));
        weights
    };
    let model = Model::new(policy, truth.clone());
    Ok(Classical(Brier).value_in(&model, &lie)? - Classical(Brier).value_in(&model, &truth)?)
}
