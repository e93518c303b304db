//! Theorem 1: a correct forecast exists in every model of a graph if and only if it is separated.

mod counter;
mod graphs;
mod network;

use anyhow::{Context, Result, bail, ensure};
use perf_graph::{GraphBuilder, Node, Question};
use perf_models::seeded;

use super::Claim;
use graphs::Case;
use network::Network;

const RANDOM_GRAPHS: usize = 3_000;

pub const CLAIMS: &[Claim] = &[
    Claim {
        topic: "Theorem 1",
        statement: "separated, in every mixed graph on F, Y, A₁, A₂: invariant, with a correct forecast",
        check: || where_separated(graphs::every_small()),
    },
    Claim {
        topic: "Theorem 1",
        statement: "not separated, in every such graph: the counter-model defeats each forecast",
        check: || where_connected(graphs::every_small()),
    },
    Claim {
        topic: "Theorem 1",
        statement: "separated, in random graphs of 5 to 8 nodes: invariant, with a correct forecast",
        check: || where_separated(graphs::random(RANDOM_GRAPHS)),
    },
    Claim {
        topic: "Theorem 1",
        statement: "not separated, in such graphs: the counter-model defeats each forecast",
        check: || where_connected(graphs::random(RANDOM_GRAPHS)),
    },
    Claim {
        topic: "Theorem 1 control",
        statement: "separated only if hidden common causes are ignored: some model is not invariant",
        check: ignoring_hidden_causes,
    },
    Claim {
        topic: "Theorem 1 control",
        statement: "separated only if the forecast's inputs are ignored: some model is not invariant",
        check: ignoring_inputs,
    },
];

fn where_separated(cases: impl Iterator<Item = Result<Case>>) -> Result<u64> {
    let (mut rng, mut models) = (seeded(1), 0);
    for case in cases {
        let case = case?;
        let question = case.question()?;
        if question.is_well_posed() {
            // One model with every probability positive, and one in which some actions never occur.
            for certainties in [false, true] {
                let network = Network::random(&question, certainties, &mut rng);
                ensure!(network.is_invariant(), "not invariant: {case:?}");
                ensure!(
                    network.has_correct_forecast()?,
                    "no correct forecast: {case:?}"
                );
                models += 1;
            }
        }
    }
    Ok(models)
}

fn where_connected(cases: impl Iterator<Item = Result<Case>>) -> Result<u64> {
    let (mut rng, mut models) = (seeded(2), 0);
    for case in cases {
        let case = case?;
        let refuted =
            counter::refutes(&case.question()?, &mut rng).with_context(|| format!("{case:?}"))?;
        models += u64::from(refuted);
    }
    Ok(models)
}

fn ignoring_hidden_causes() -> Result<u64> {
    find_a_dependence(|_, _| true, false)
}

fn ignoring_inputs() -> Result<u64> {
    find_a_dependence(|question, effect| effect != question.forecast(), true)
}

/// Judges each random graph by only some of its edges, until a model of the whole graph shows that
/// verdict wrong. `keeps` is asked about the effect of each directed edge.
fn find_a_dependence(
    keeps: fn(&Question<'_>, Node) -> bool,
    keeps_bidirected: bool,
) -> Result<u64> {
    let (mut rng, mut models) = (seeded(3), 0);
    for case in graphs::random(RANDOM_GRAPHS) {
        let case = case?;
        let (question, graph) = (case.question()?, &case.graph);
        let mut builder = GraphBuilder::new();
        for node in graph.nodes() {
            builder.node(graph.name(node))?;
        }
        for (cause, effect) in graph
            .directed_edges()
            .filter(|&(_, effect)| keeps(&question, effect))
        {
            builder.directed(cause, effect)?;
        }
        for (one, other) in graph.bidirected_edges().filter(|_| keeps_bidirected) {
            builder.bidirected(one, other)?;
        }
        let simplified = Case {
            graph: builder.build()?,
            ..case.clone()
        };
        if simplified.question()?.is_well_posed() {
            models += 1;
            if !Network::random(&question, false, &mut rng).is_invariant() {
                return Ok(models);
            }
        }
    }
    bail!("all {models} models were invariant")
}
