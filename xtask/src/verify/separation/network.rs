//! A random model of a graph, solved exactly by summing over all its states.

use anyhow::Result;
use perf_graph::{Node, Question};
use perf_models::law::Categorical;
use perf_models::{Conditional, Exact, Field, Model, SeededRng};
use rand::Rng;

/// Every probability is a whole number of these parts, so that the sums stay in integers.
const PARTS: i64 = 7;
/// How many rules θ the forecast's node can be computed by.
const RULES: usize = 3;

type Forecast = Conditional<Categorical<Exact>>;

/// P(A, Y | do θ) in a model with binary nodes and a hidden bit on each bidirected edge.
pub struct Network {
    /// Unnormalised masses, by rule, then by the value of A, then by the value of Y.
    masses: Vec<Vec<Vec<i64>>>,
}

/// A variable, which is one bit of a state.
struct Mechanism {
    bit: usize,
    inputs: Vec<usize>,
    /// The chance of a 1, in parts, for each value of the inputs.
    chances: Vec<i64>,
}

impl Network {
    /// With `certainties`, many probabilities are 0 or 1.
    pub fn random(question: &Question<'_>, certainties: bool, rng: &mut SeededRng) -> Self {
        let graph = question.graph();
        let mut mechanism = |bit, inputs: Vec<usize>| {
            let chance = |_| match certainties && rng.random_bool(0.5) {
                true => PARTS * rng.random_range(0..=1),
                false => rng.random_range(1..PARTS),
            };
            Mechanism {
                bit,
                chances: (0..1 << inputs.len()).map(chance).collect(),
                inputs,
            }
        };
        let hidden: Vec<(usize, (Node, Node))> = (graph.node_count()..)
            .zip(graph.bidirected_edges())
            .collect();
        let inputs = |node: Node| {
            let shared = hidden
                .iter()
                .filter(|(_, ends)| ends.0 == node || ends.1 == node);
            [
                bits(graph.parents(node)),
                shared.map(|(bit, _)| *bit).collect(),
            ]
            .concat()
        };
        let mut mechanisms: Vec<Mechanism> = hidden
            .iter()
            .map(|&(bit, _)| mechanism(bit, Vec::new()))
            .collect();
        mechanisms.extend(
            graph
                .causal_order()
                .into_iter()
                .map(|node| mechanism(node.index(), inputs(node))),
        );

        let (forecast, given, outcomes) = (
            question.forecast(),
            bits(question.given()),
            bits(question.outcomes()),
        );
        let deploy = |_| {
            // A new rule changes how the forecast's node is computed, and nothing else.
            for old in mechanisms
                .iter_mut()
                .filter(|old| old.bit == forecast.index())
            {
                *old = mechanism(old.bit, inputs(forecast));
            }
            let mut masses = vec![vec![0; 1 << outcomes.len()]; 1 << given.len()];
            for (state, mass) in states(&mechanisms) {
                masses[value(state, &given)][value(state, &outcomes)] += mass;
            }
            masses
        };
        Self {
            masses: (0..RULES).map(deploy).collect(),
        }
    }

    /// Whether P(Y | A = a) is the same under all the rules that lead to a.
    pub fn is_invariant(&self) -> bool {
        let agree = |one: &Vec<i64>, other: &Vec<i64>| {
            let scaled = |mass: i64, by: &[i64]| i128::from(mass) * i128::from(total(by));
            one.iter()
                .zip(other)
                .all(|(&p, &q)| scaled(p, other) == scaled(q, one))
        };
        let pairs = (0..RULES).flat_map(|late| (0..late).map(move |early| (early, late)));
        pairs
            .flat_map(|(early, late)| self.masses[early].iter().zip(&self.masses[late]))
            .all(|(one, other)| agree(one, other))
    }

    /// Whether the forecast learnt under the first rule stays correct when deploying it switches
    /// the world to the last.
    pub fn has_correct_forecast(self) -> Result<bool> {
        let deployed = RULES - 1;
        let totals: Vec<i64> = self.masses[deployed]
            .iter()
            .map(|masses| total(masses))
            .collect();
        let learnt = (0..totals.len()).map(|action| self.law(0, action));
        let learnt = Conditional::new(learnt.collect::<Result<Vec<_>, _>>()?)?;
        let model = Model::new(
            move |_: &Forecast| shares(&totals),
            move |action: usize, _: &Forecast| self.law(deployed, action),
        );
        Ok(model.correctness(&learnt)?.is_correct())
    }

    /// P(Y | A = action) under `rule`, or under the next rule that leads to the action. If none
    /// does, any law will do.
    fn law(&self, rule: usize, action: usize) -> perf_models::Result<Categorical<Exact>> {
        let mut candidates = (rule..rule + RULES).map(|rule| &self.masses[rule % RULES][action]);
        let uniform = vec![1; self.masses[rule][action].len()];
        Categorical::new(shares(
            candidates
                .find(|masses| total(masses) > 0)
                .unwrap_or(&uniform),
        ))
    }
}

/// Every state of positive mass. The mechanisms are in causal order.
fn states(mechanisms: &[Mechanism]) -> Vec<(usize, i64)> {
    let mut states = vec![(0, 1)];
    for Mechanism {
        bit,
        inputs,
        chances,
    } in mechanisms
    {
        let branch = |(state, mass): (usize, i64)| {
            let chance = chances[value(state, inputs)];
            [
                (state, mass * (PARTS - chance)),
                (state | 1 << bit, mass * chance),
            ]
        };
        states = states
            .into_iter()
            .flat_map(branch)
            .filter(|&(_, mass)| mass > 0)
            .collect();
    }
    states
}

pub fn bits(nodes: &[Node]) -> Vec<usize> {
    nodes.iter().map(|node| node.index()).collect()
}

/// These bits of `state`, packed into a number with the first as its lowest.
pub fn value(state: usize, bits: &[usize]) -> usize {
    bits.iter()
        .rev()
        .fold(0, |packed, bit| packed << 1 | (state >> bit & 1))
}

fn total(masses: &[i64]) -> i64 {
    masses.iter().sum()
}

fn shares(masses: &[i64]) -> Vec<Exact> {
    masses
        .iter()
        .map(|&mass| Exact::ratio(mass, total(masses)))
        .collect()
}
