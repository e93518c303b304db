//! The counter-model: that it is a model of the graph, and that no forecast tried is correct in it.

use anyhow::{Result, ensure};
use perf_graph::{Node, Projection, Question};
use perf_models::counter::{CounterModel, Equation, Input};
use perf_models::{Conditional, Exact, Field, SeededRng};
use rand::Rng;

use super::network::{bits, value};

/// Checks the counter-model of an ill-posed question. A well-posed one must have none.
pub fn refutes(question: &Question<'_>, rng: &mut SeededRng) -> Result<bool> {
    let counter = CounterModel::new(question)?;
    ensure!(
        counter.is_none() == question.is_well_posed(),
        "the projection changes the verdict"
    );
    let Some(counter) = counter else {
        return Ok(false);
    };
    ensure!(
        follows_the_graph(&counter),
        "an equation has no edge:\n{counter}"
    );

    let model = counter.model::<Exact>()?;
    let actions = 1 << question.given().len();
    let guess = (0..actions).map(|_| Exact::ratio(rng.random_range(0..=4), 4));
    let mut forecast = Conditional::bernoulli(guess)?;
    // A guess, and then what retraining gives. The world has only two ways to respond, and the
    // second and third forecasts are those two, so they are the only ones that could be correct.
    for round in 0..3 {
        let correctness = model.correctness(&forecast)?;
        ensure!(
            !correctness.observational,
            "{forecast:?} is correct in\n{counter}"
        );
        if round == 2 {
            break;
        }
        let joint = model.intervene(&forecast)?;
        let counts = toss_every_way(&counter, forecast.laws()[0].p() <= Exact::ratio(1, 2));
        let tosses = Exact::integer(counts.iter().flatten().sum());
        for (branch, [zeros, ones]) in joint.branches().iter().zip(counts) {
            let expected = Exact::integer(zeros + ones);
            let solved = &branch.weight * &tosses == expected
                && branch.law.p() * expected == Exact::integer(ones);
            ensure!(solved, "{branch:?} does not solve\n{counter}");
        }
        forecast = Conditional::new(joint.branches().iter().map(|branch| branch.law.clone()))?;
    }
    Ok(true)
}

/// Whether each input comes along an edge of the projected graph.
fn follows_the_graph(counter: &CounterModel) -> bool {
    let Projection { graph, rule, .. } = counter.projection();
    let readers = |input: Input| {
        let reading = counter
            .equations()
            .iter()
            .filter(move |equation| equation.inputs.contains(&input));
        reading.map(|equation| equation.node)
    };
    let has_edge = |node: Node, input: Input| match input {
        Input::Signal => graph.parents(node).contains(rule),
        Input::Parent(parent) => graph.parents(node).contains(&parent),
        Input::Coin(_) => {
            readers(input).count() <= 2
                && readers(input).all(|other| other == node || graph.spouses(node).contains(&other))
        }
    };
    (counter.equations().iter())
        .all(|Equation { node, inputs }| inputs.iter().all(|&input| has_edge(*node, input)))
}

/// For each action, how many tosses of the coins give it with the outcome at 0, and at 1.
fn toss_every_way(counter: &CounterModel, signal: bool) -> Vec<[i64; 2]> {
    let given = bits(&counter.projection().given);
    let mut counts = vec![[0; 2]; 1 << given.len()];
    for coins in 0..1usize << counter.equations().len() {
        let mut state = 0;
        for Equation { node, inputs } in counter.equations() {
            let read = |&input: &Input| match input {
                Input::Signal => usize::from(signal),
                Input::Coin(number) => coins >> (number - 1) & 1,
                Input::Parent(parent) => state >> parent.index() & 1,
            };
            state |= (inputs.iter().map(read).sum::<usize>() % 2) << node.index();
        }
        counts[value(state, &given)][state >> counter.outcome().index() & 1] += 1;
    }
    counts
}
