//! Seeded graphs and d-separation queries, ready for both `perf-graph` and `cifly`.

use std::collections::HashMap;

use anyhow::{Result, bail};
use perf_graph::{Graph, GraphBuilder, Node};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// No arc spans more places of the causal order, so a query on a large graph must do linear work.
const SPAN: usize = 50;

/// d-connection as a `cifly` rule table. These graphs have no bidirected edges, so it has none.
const D_CONNECTION: &str = "
EDGES --> <--
SETS X, Z
START <-- AT X
OUTPUT ...

--> | <-- | current in Z
... | ... | current not in Z";

/// One graph with many queries, so that the branch predictor cannot learn them.
pub struct Workload {
    graph: Graph,
    queries: Vec<Query>,
    rules: cifly::Ruletable,
    cifly_graph: cifly::Graph,
}

struct Query {
    x: Node,
    y: Node,
    given: Vec<Node>,
    /// Built beforehand, so that `cifly` is timed on its search alone.
    cifly_sets: cifly::Sets,
}

impl Workload {
    /// Queries on random pairs. `kind` is "random" to give up to five random nodes, or "separated"
    /// to give the later node's parents, where no search can stop early at an open path.
    pub fn new(nodes: usize, arcs: usize, queries: usize, kind: &str) -> Result<Self> {
        let mut rng = ChaCha8Rng::seed_from_u64(nodes as u64);
        let graph = random_graph(nodes, arcs, &mut rng)?;
        let all: Vec<Node> = graph.nodes().collect();
        let rules = cifly::Ruletable::from_multiline_string(D_CONNECTION)?;
        let edges = graph
            .directed_edges()
            .map(|(from, to)| (from.index(), to.index()));
        let cifly_graph =
            cifly::Graph::new(&HashMap::from([("-->".into(), edges.collect())]), &rules)?;

        let mut drawn = Vec::new();
        while drawn.len() < queries {
            let count = rng.random_range(2..=7);
            let picks: Vec<Node> = all.choose_multiple(&mut rng, count).copied().collect();
            let (x, y) = (picks[0], picks[1]);
            let given = match kind {
                "random" => picks[2..].to_vec(),
                "separated" => graph.parents(x.max(y)).to_vec(),
                other => bail!("no kind of query is called {other}"),
            };
            if !given.contains(&x.min(y)) {
                let indices = given.iter().map(|node| node.index()).collect();
                let sets = HashMap::from([("X".into(), vec![x.index()]), ("Z".into(), indices)]);
                let cifly_sets = cifly::Sets::new(&sets, &rules)?;
                drawn.push(Query {
                    x,
                    y,
                    given,
                    cifly_sets,
                });
            }
        }
        Ok(Self {
            graph,
            queries: drawn,
            rules,
            cifly_graph,
        })
    }

    /// Whether each query is separated, by `perf-graph`.
    pub fn ours(&self) -> Result<Vec<bool>> {
        let answer = |query: &Query| {
            Ok(self
                .graph
                .is_separated(&[query.x], &[query.y], &query.given)?)
        };
        self.queries.iter().map(answer).collect()
    }

    /// The same, by `cifly`.
    pub fn cifly(&self) -> Result<Vec<bool>> {
        let settings = cifly::Settings::default();
        let answer = |query: &Query| {
            let reached =
                cifly::reach::reach(&self.cifly_graph, &query.cifly_sets, &self.rules, &settings);
            !reached.contains(&query.y.index())
        };
        Ok(self.queries.iter().map(answer).collect())
    }
}

/// A graph with about this many arcs, whose nodes `v0`, `v1` and so on are in causal order.
pub fn random_graph(nodes: usize, arcs: usize, rng: &mut impl Rng) -> Result<Graph> {
    let mut builder = GraphBuilder::new();
    let all = (0..nodes).map(|index| builder.node(&format!("v{index}")));
    let all = all.collect::<Result<Vec<Node>, _>>()?;
    for _ in 0..arcs {
        let to = rng.random_range(1..nodes);
        builder.directed(all[rng.random_range(to.saturating_sub(SPAN)..to)], all[to])?;
    }
    Ok(builder.build()?)
}
