//! The part of a graph that a report draws, with the findings marked on it.

use perf_graph::{Arrow, Graph, Node, OpenPath, Question};

/// More than this cannot be read on a page.
const MAX_NODES: usize = 40;
const MAX_EDGES: usize = 120;

/// A graph small enough to draw: all of it, or else only the nodes that the findings name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The nodes, with causes before their effects.
    pub nodes: Vec<PictureNode>,
    /// The edges among them.
    pub edges: Vec<PictureEdge>,
}

/// A node to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PictureNode {
    /// Its name.
    pub name: String,
    /// Its part in the question.
    pub role: Role,
    /// Whether it is hidden.
    pub hidden: bool,
    /// Whether it is in the marked separator: the remedy, or what is given if that separates.
    pub separates: bool,
}

/// A node's part in the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is the forecast.
    Forecast,
    /// It is an outcome.
    Outcome,
    /// It is given.
    Given,
    /// None of those.
    Other,
}

/// An edge to draw, between two places in [`Picture::nodes`]. `from` is always the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PictureEdge {
    /// The cause, or one end of a bidirected edge.
    pub from: usize,
    /// The effect, or the other end.
    pub to: usize,
    /// Whether it has an arrowhead at both ends.
    pub bidirected: bool,
    /// Whether it is on the open path.
    pub open: bool,
}

impl Picture {
    pub(super) fn new(
        question: &Question<'_>,
        path: Option<&OpenPath<'_>>,
        remedy: &[Node],
    ) -> Option<Self> {
        let graph = question.graph();
        let separator = if path.is_some() {
            remedy
        } else {
            question.given()
        };
        let on_path = path.map_or(&[][..], OpenPath::nodes);
        let mut named = [
            &[question.forecast()],
            question.outcomes(),
            question.given(),
            separator,
            on_path,
        ]
        .concat();
        named.sort_unstable();
        named.dedup();
        let whole: Vec<Node> = graph.nodes().take(MAX_NODES + 1).collect();
        let (shown, mut edges) = part(graph, &whole).or_else(|| part(graph, &named))?;

        for (ends, &arrow) in on_path
            .windows(2)
            .zip(path.map_or(&[][..], OpenPath::arrows))
        {
            for edge in edges
                .iter_mut()
                .filter(|edge| edge.bidirected == (arrow == Arrow::Bidirected))
            {
                edge.open |= ends.contains(&shown[edge.from]) && ends.contains(&shown[edge.to]);
            }
        }
        let describe = |&node: &Node| PictureNode {
            name: graph.name(node).into(),
            role: match node {
                _ if node == question.forecast() => Role::Forecast,
                _ if question.outcomes().contains(&node) => Role::Outcome,
                _ if question.given().contains(&node) => Role::Given,
                _ => Role::Other,
            },
            hidden: graph.is_hidden(node),
            separates: separator.contains(&node),
        };
        Some(Self {
            nodes: shown.iter().map(describe).collect(),
            edges,
        })
    }
}

/// These nodes in causal order and the edges among them, if they are few enough.
fn part(graph: &Graph, sorted: &[Node]) -> Option<(Vec<Node>, Vec<PictureEdge>)> {
    if sorted.len() > MAX_NODES {
        return None;
    }
    let mut shown = graph.causal_order();
    shown.retain(|node| sorted.binary_search(node).is_ok());
    let mut edges = Vec::new();
    for (to, &late) in shown.iter().enumerate() {
        for (from, early) in shown[..to].iter().enumerate() {
            for (bidirected, others) in [(false, graph.parents(late)), (true, graph.spouses(late))]
            {
                if others.binary_search(early).is_ok() {
                    edges.push(PictureEdge {
                        from,
                        to,
                        bidirected,
                        open: false,
                    });
                }
            }
        }
    }
    (edges.len() <= MAX_EDGES).then_some((shown, edges))
}
