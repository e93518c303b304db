//! Building a graph, and refusing one with a cycle.

use std::fmt;

use crate::names::Names;
use crate::rows::Rows;
use crate::{Error, Graph, Node, Result};

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 10_000_000;

/// The most edges that may be added to a graph. Repeats count, and an edge between two groups
/// counts once for each pair of their nodes.
pub const MAX_EDGES: usize = 20_000_000;

/// Collects nodes and edges for a [`Graph`]. An edge added twice counts once.
///
/// ```
/// use perf_graph::GraphBuilder;
///
/// let mut builder = GraphBuilder::new();
/// let (forecast, action, outcome) = (builder.node("F")?, builder.node("A")?, builder.node("Y")?);
/// builder.directed(forecast, action)?.directed(action, outcome)?.bidirected(action, outcome)?;
/// assert_eq!(builder.build()?, "F -> A -> Y; A <-> Y".parse()?);
/// # Ok::<(), perf_graph::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct GraphBuilder {
    names: Names,
    hidden: Vec<bool>,
    directed: Vec<(Node, Node)>,
    bidirected: Vec<(Node, Node)>,
}

/// A cycle, and the number of the directed edge that closed it, in the order of adding.
pub(crate) struct Cycle {
    pub error: Error,
    pub closed_by: usize,
}

impl GraphBuilder {
    /// A builder with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The node of this name, added as an observed node if it is new. The handle stays valid in
    /// the finished graph.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidName`] or [`Error::TooManyNodes`].
    pub fn node(&mut self, name: &str) -> Result<Node> {
        let node = self.names.intern(name)?;
        self.hidden.resize(self.names.len(), false);
        Ok(node)
    }

    /// Marks a node as hidden, or as observed again.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignNode`].
    pub fn set_hidden(&mut self, node: Node, hidden: bool) -> Result<&mut Self> {
        self.names.admit(node)?;
        self.hidden[node.index()] = hidden;
        Ok(self)
    }

    /// Adds `cause -> effect`.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignNode`] or [`Error::TooManyEdges`].
    pub fn directed(&mut self, cause: Node, effect: Node) -> Result<&mut Self> {
        self.names.admit(cause.max(effect))?;
        self.check_room(1)?;
        self.directed.push((cause, effect));
        Ok(self)
    }

    /// Adds `one <-> other`, a hidden common cause. From a node to itself that says nothing, so
    /// the graph will have no such edge.
    ///
    /// # Errors
    ///
    /// As for [`GraphBuilder::directed`].
    pub fn bidirected(&mut self, one: Node, other: Node) -> Result<&mut Self> {
        self.names.admit(one.max(other))?;
        self.check_room(1)?;
        self.bidirected.push((one, other));
        Ok(self)
    }

    /// The finished graph.
    ///
    /// # Errors
    ///
    /// [`Error::Cycle`], which lists one cycle.
    pub fn build(self) -> Result<Graph> {
        self.finish().map_err(|cycle| cycle.error)
    }

    pub(crate) fn finish(self) -> Result<Graph, Cycle> {
        let len = self.names.len();
        let forward = |&(from, to): &(Node, Node)| (from.index(), to);
        let backward = |&(from, to): &(Node, Node)| (to.index(), from);
        let pairs = self.bidirected.iter().filter(|(one, other)| one != other);
        let spouses = pairs.clone().map(forward).chain(pairs.map(backward));
        let graph = Graph {
            parents: Rows::group(len, self.directed.iter().map(backward)).into_sets(),
            children: Rows::group(len, self.directed.iter().map(forward)).into_sets(),
            spouses: Rows::group(len, spouses).into_sets(),
            names: self.names,
            hidden: self.hidden,
        };
        match find_cycle(&graph, &self.directed) {
            Some(cycle) => Err(cycle),
            None => Ok(graph),
        }
    }

    pub(crate) fn check_room(&self, edges: usize) -> Result<()> {
        if edges > MAX_EDGES - self.directed.len() - self.bidirected.len() {
            return Err(Error::TooManyEdges);
        }
        Ok(())
    }

    pub(crate) fn has_edges(&self) -> bool {
        !(self.directed.is_empty() && self.bidirected.is_empty())
    }

    pub(crate) fn node_count(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn name(&self, node: Node) -> &str {
        self.names.get(node)
    }
}

impl From<&Graph> for GraphBuilder {
    /// A builder that starts from a copy of `graph`, whose nodes keep their handles.
    fn from(graph: &Graph) -> Self {
        Self {
            names: graph.names.clone(),
            hidden: graph.hidden.clone(),
            directed: graph.directed_edges().collect(),
            bidirected: graph.bidirected_edges().collect(),
        }
    }
}

impl fmt::Debug for GraphBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("GraphBuilder")
            .field("nodes", &self.node_count()))
        .finish_non_exhaustive()
    }
}

fn find_cycle(graph: &Graph, edges: &[(Node, Node)]) -> Option<Cycle> {
    // A node that cannot be ordered has a parent that cannot, so a walk up such parents loops.
    let ordered = graph.flags(&graph.causal_order());
    let stuck = |node: &Node| !ordered[node.index()];
    let mut node = graph.nodes().find(stuck)?;
    let mut came_from: Vec<Option<Node>> = vec![None; graph.node_count()];
    loop {
        let parent = graph.parents(node).iter().copied().find(stuck)?;
        let seen = came_from[parent.index()].replace(node).is_some();
        node = parent;
        if seen {
            break;
        }
    }
    let around = |start: Node| {
        let next = |at: &Node| came_from[at.index()].filter(|&next| next != start);
        std::iter::successors(Some(start), next).collect::<Vec<Node>>()
    };
    let on_cycle = graph.flags(&around(node));
    let closed_by = (edges.iter())
        .rposition(|&(from, to)| on_cycle[from.index()] && came_from[from.index()] == Some(to))?;
    let nodes = around(edges[closed_by].1);
    let nodes = nodes.iter().map(|&node| graph.name(node).into()).collect();
    Some(Cycle {
        error: Error::Cycle { nodes },
        closed_by,
    })
}
