//! A graph as plain lists of names, which is also its serde form.

use serde::{Deserialize, Serialize};

use crate::{Error, Graph, GraphBuilder, Node, Result};

/// A graph as plain lists of names, not yet validated.
///
/// Every name in `hidden` and in the edges must be in `nodes`, so a misspelt one is an error and
/// never a new node.
///
/// ```
/// use perf_graph::{Graph, GraphLists};
///
/// let lists = GraphLists {
///     nodes: vec!["F".into(), "Y".into()],
///     directed: vec![("F".into(), "Y".into())],
///     ..GraphLists::default()
/// };
/// let graph = Graph::try_from(&lists)?;
/// assert_eq!(graph, "F -> Y".parse()?);
/// assert_eq!(GraphLists::from(&graph), lists);
/// # Ok::<(), perf_graph::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphLists {
    /// Every node, hidden ones included.
    pub nodes: Vec<String>,
    /// The nodes that are hidden.
    pub hidden: Vec<String>,
    /// The directed edges, as (cause, effect).
    pub directed: Vec<(String, String)>,
    /// The bidirected edges.
    pub bidirected: Vec<(String, String)>,
}

impl TryFrom<&GraphLists> for Graph {
    type Error = Error;

    fn try_from(lists: &GraphLists) -> Result<Self> {
        let mut builder = GraphBuilder::new();
        for name in &lists.nodes {
            builder.node(name)?;
        }
        let listed = builder.clone().build()?;
        for name in &lists.hidden {
            builder.set_hidden(listed.node(name)?, true)?;
        }
        for (cause, effect) in &lists.directed {
            builder.directed(listed.node(cause)?, listed.node(effect)?)?;
        }
        for (one, other) in &lists.bidirected {
            builder.bidirected(listed.node(one)?, listed.node(other)?)?;
        }
        builder.build()
    }
}

impl From<&Graph> for GraphLists {
    fn from(graph: &Graph) -> Self {
        let name = |node: Node| graph.name(node).to_owned();
        let pair = |(one, other)| (name(one), name(other));
        let hidden = graph.nodes().filter(|&node| graph.is_hidden(node));
        Self {
            nodes: graph.nodes().map(name).collect(),
            hidden: hidden.map(name).collect(),
            directed: graph.directed_edges().map(pair).collect(),
            bidirected: graph.bidirected_edges().map(pair).collect(),
        }
    }
}

const VERSION: u32 = 1;

/// The fields are spelt out because `#[serde(flatten)]` works only in self-describing formats.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    version: u32,
    nodes: Vec<String>,
    hidden: Vec<String>,
    directed: Vec<(String, String)>,
    bidirected: Vec<(String, String)>,
}

impl From<Graph> for Stored {
    fn from(graph: Graph) -> Self {
        let GraphLists {
            nodes,
            hidden,
            directed,
            bidirected,
        } = GraphLists::from(&graph);
        Self {
            version: VERSION,
            nodes,
            hidden,
            directed,
            bidirected,
        }
    }
}

impl TryFrom<Stored> for Graph {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let Stored {
            version,
            nodes,
            hidden,
            directed,
            bidirected,
        } = stored;
        if version != VERSION {
            return Err(Error::Version {
                found: version,
                known: VERSION,
            });
        }
        Self::try_from(&GraphLists {
            nodes,
            hidden,
            directed,
            bidirected,
        })
    }
}
