//! What `check` found, as plain data.

use perf_graph::{Arrow, Graph, Question};
use serde::Serialize;

use super::Picture;

/// The verdict on a forecast, why, and what would mend it. Sets of names are sorted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// The graph's file, if it came from one.
    pub source: Option<String>,
    /// The size of the graph as written.
    pub graph: GraphSize,
    /// The forecast.
    pub forecast: String,
    /// What it predicts.
    pub outcome: Vec<String>,
    /// What it conditions on.
    pub given: Vec<String>,
    /// Whether every model of the graph has a correct forecast.
    pub well_posed: bool,
    /// The verdict in one sentence.
    pub summary: String,
    /// If not well-posed, a shortest open path from the forecast to an outcome.
    pub open_path: Option<Vec<String>>,
    /// The edge after each node of that path but the last.
    pub open_path_arrows: Option<Vec<Arrow>>,
    /// Why that path is open, as a clause.
    pub reason: Option<String>,
    /// What the verdict rests on.
    pub scope: Scope,
    /// What every separator had to hold.
    pub require: Vec<String>,
    /// What none could hold.
    pub exclude: Vec<String>,
    /// Minimal sets that would make the forecast well-posed if given instead, smallest first, and at
    /// most [`MAX_SEPARATORS`](super::MAX_SEPARATORS). No set means that there is none; one empty
    /// set means that nothing need be given.
    pub separators: Vec<Vec<String>>,
    /// How many minimal sets there are, or `None` if the search stopped before it had seen them
    /// all. Those listed are then the smallest seen.
    pub separator_count: Option<usize>,
    /// Whether it is certain that no separator is smaller than the first. Only on a huge graph can
    /// the search stop before it knows.
    pub first_is_smallest: bool,
    /// If not well-posed, the cheapest way to make it so, if there is one.
    pub remedy: Option<Remedy>,
    /// If there is no separator, a path that stays open even when all that could help is given.
    pub obstacle: Option<String>,
    /// If there is no remedy, hidden nodes whose measurement would allow one, if any would. They
    /// are the fewest, unless the graph is so huge that the search stopped first.
    pub measure: Vec<String>,
    /// Signs that the graph or the question may not be what was meant.
    pub warnings: Vec<String>,
    /// What to draw, unless even the part that matters is too large.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// Counts of a graph's parts. A repeated edge counts once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct GraphSize {
    /// Nodes, hidden ones included.
    pub nodes: usize,
    /// Hidden nodes.
    pub hidden_nodes: usize,
    /// Directed edges.
    pub directed_edges: usize,
    /// Bidirected edges.
    pub bidirected_edges: usize,
}

/// A set to condition on, and how it differs from what is given now. It keeps all that is given
/// now if some separator does, and otherwise each given node in turn that it can.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remedy {
    /// The whole set.
    pub given: Vec<String>,
    /// Its nodes that are not given now.
    pub add: Vec<String>,
    /// The nodes given now that it leaves out.
    pub drop: Vec<String>,
    /// The total cost of those added.
    pub cost: f64,
    /// Whether it is certain that none costs less, as for [`Findings::first_is_smallest`].
    pub is_cheapest: bool,
}

/// What a verdict rests on: [`perf_graph::Scope`] with names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scope {
    /// Theorem 1 as published.
    Published,
    /// Theorem 1 applied to the rule that computes the forecast from its inputs.
    ForecastHasInputs,
    /// Our extension of the theorem to graphs in which an outcome causes a given node.
    OutcomeCausesGiven {
        /// The outcome.
        outcome: String,
        /// The given node.
        given: String,
    },
}

impl GraphSize {
    pub(super) fn of(graph: &Graph) -> Self {
        Self {
            nodes: graph.node_count(),
            hidden_nodes: graph.nodes().filter(|&node| graph.is_hidden(node)).count(),
            directed_edges: graph.directed_count(),
            bidirected_edges: graph.bidirected_count(),
        }
    }
}

impl Scope {
    pub(super) fn of(question: &Question<'_>) -> Self {
        let name = |node| question.graph().name(node).to_owned();
        match question.scope() {
            perf_graph::Scope::Published => Self::Published,
            perf_graph::Scope::ForecastHasInputs => Self::ForecastHasInputs,
            perf_graph::Scope::OutcomeCausesGiven { outcome, given } => Self::OutcomeCausesGiven {
                outcome: name(outcome),
                given: name(given),
            },
        }
    }
}
