//! The graphs that Theorem 1 is checked on.

use anyhow::Result;
use perf_graph::{Error, Graph, GraphBuilder, Node, Question};
use perf_models::{SeededRng, seeded};
use rand::prelude::*;

/// A graph and what is asked of it.
#[derive(Clone, Debug)]
pub struct Case {
    pub graph: Graph,
    pub forecast: Node,
    pub outcomes: Vec<Node>,
    pub given: Vec<Node>,
}

impl Case {
    pub fn question(&self) -> Result<Question<'_>> {
        Ok(Question::new(
            &self.graph,
            self.forecast,
            &self.outcomes,
            &self.given,
        )?)
    }
}

const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// Each of the 543 acyclic graphs on F, Y, A₁ and A₂, with each of the 64 sets of bidirected edges.
pub fn every_small() -> impl Iterator<Item = Result<Case>> {
    (0..6usize.pow(6))
        .map(small)
        .filter(|case| !matches!(case, Err(Error::Cycle { .. })))
        .map(|case| Ok(case?))
}

/// Each base-6 digit of `code` gives one pair of nodes its edges.
fn small(mut code: usize) -> perf_graph::Result<Case> {
    let mut builder = GraphBuilder::new();
    let nodes = [
        builder.node("F")?,
        builder.node("Y")?,
        builder.node("A1")?,
        builder.node("A2")?,
    ];
    for (one, other) in PAIRS.map(|(one, other)| (nodes[one], nodes[other])) {
        match code % 3 {
            1 => builder.directed(one, other)?,
            2 => builder.directed(other, one)?,
            _ => &mut builder,
        };
        if code % 6 >= 3 {
            builder.bidirected(one, other)?;
        }
        code /= 6;
    }
    Ok(Case {
        graph: builder.build()?,
        forecast: nodes[0],
        outcomes: vec![nodes[1]],
        given: nodes[2..].to_vec(),
    })
}

/// Graphs with one or two outcomes, up to three given nodes, and others that are projected out.
pub fn random(count: usize) -> impl Iterator<Item = Result<Case>> {
    let mut rng = seeded(0);
    (0..count).map(move |_| draw(&mut rng))
}

fn draw(rng: &mut SeededRng) -> Result<Case> {
    let mut builder = GraphBuilder::new();
    let names = (0..rng.random_range(5..=8)).map(|number| format!("V{number}"));
    let mut nodes = names
        .map(|name| builder.node(&name))
        .collect::<Result<Vec<_>, _>>()?;
    let density = rng.random_range(0.2..0.6);
    for (at, &effect) in nodes.iter().enumerate() {
        for &cause in nodes[..at].iter().filter(|_| rng.random_bool(density)) {
            builder.directed(cause, effect)?;
        }
    }
    for _ in 0..rng.random_range(0..=3) {
        let ends: Vec<Node> = nodes.choose_multiple(rng, 2).copied().collect();
        builder.bidirected(ends[0], ends[1])?;
    }
    // An early forecast has effects, and so something to test.
    let forecast = nodes.remove(rng.random_range(0..3));
    nodes.shuffle(rng);
    let outcomes = nodes.split_off(nodes.len() - rng.random_range(1..=2));
    nodes.truncate(rng.random_range(0..=3));
    Ok(Case {
        graph: builder.build()?,
        forecast,
        outcomes,
        given: nodes,
    })
}

#[test]
fn no_small_graph_is_missed() {
    assert_eq!(every_small().count(), 543 * 64);
}
