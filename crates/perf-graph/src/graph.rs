//! The graph itself, and walking up it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::lists::Stored;
use crate::names::Names;
use crate::rows::Rows;
use crate::{Error, Result};

/// An immutable, acyclic causal graph with hidden nodes and bidirected edges.
///
/// Nodes keep the order in which they were first named. Two graphs are equal when they have the
/// same nodes in the same order, the same hidden ones and the same edges.
///
/// ```
/// use perf_graph::Graph;
///
/// let graph: Graph = "dag { U [latent]; F -> A -> Y; A <- U -> Y; A <-> Y }".parse()?;
/// assert_eq!((graph.node_count(), graph.directed_count(), graph.bidirected_count()), (4, 4, 1));
/// assert_eq!(graph.names(graph.parents(graph.node("A")?)), ["U", "F"]);
/// assert!(graph.is_hidden(graph.node("U")?));
/// # Ok::<(), perf_graph::Error>(())
/// ```
///
/// With serde it is a [`GraphLists`](crate::GraphLists) plus `"version": 1`, validated on reading.
///
/// # Panics
///
/// The accessors that take a [`Node`] and return no `Result` index by it, so they panic on a node
/// of another, larger graph.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Graph {
    pub(crate) names: Names,
    pub(crate) hidden: Vec<bool>,
    pub(crate) parents: Rows<Node>,
    pub(crate) children: Rows<Node>,
    pub(crate) spouses: Rows<Node>,
}

/// A handle on one node of one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(crate) u32);

impl Node {
    /// The node's place in [`Graph::nodes`], for indexing your own arrays.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

impl Graph {
    /// The number of nodes, hidden ones included.
    pub fn node_count(&self) -> usize {
        self.hidden.len()
    }

    /// The number of directed edges.
    pub fn directed_count(&self) -> usize {
        self.parents.item_count()
    }

    /// The number of bidirected edges.
    pub fn bidirected_count(&self) -> usize {
        self.spouses.item_count() / 2
    }

    /// Every node.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node> + Clone + use<> {
        (0..self.node_count()).map(Node::at)
    }

    /// The node of this name. Letter case matters.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownNode`], which holds the nearest name.
    pub fn node(&self, name: &str) -> Result<Node> {
        self.names.find(name).ok_or_else(|| Error::UnknownNode {
            name: name.into(),
            nearest: self.names.nearest(name).map(String::from),
        })
    }

    /// The nodes of these names.
    ///
    /// # Errors
    ///
    /// As for [`Graph::node`].
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Vec<Node>> {
        names.iter().map(|name| self.node(name.as_ref())).collect()
    }

    /// The name of a node.
    pub fn name(&self, node: Node) -> &str {
        self.names.get(node)
    }

    /// The names of these nodes.
    pub fn names(&self, nodes: &[Node]) -> Vec<&str> {
        nodes.iter().map(|&node| self.name(node)).collect()
    }

    /// Whether the node is unobserved, so that a forecast cannot condition on it.
    pub fn is_hidden(&self, node: Node) -> bool {
        self.hidden[node.index()]
    }

    /// The nodes with an edge into `node`, in order.
    #[inline]
    pub fn parents(&self, node: Node) -> &[Node] {
        self.parents.row(node.index())
    }

    /// The nodes that `node` has an edge into, in order.
    #[inline]
    pub fn children(&self, node: Node) -> &[Node] {
        self.children.row(node.index())
    }

    /// The nodes that share a bidirected edge with `node`, in order.
    #[inline]
    pub fn spouses(&self, node: Node) -> &[Node] {
        self.spouses.row(node.index())
    }

    /// Every directed edge, as (cause, effect).
    pub fn directed_edges(&self) -> impl Iterator<Item = (Node, Node)> + Clone {
        (self.nodes()).flat_map(|from| self.children(from).iter().map(move |&to| (from, to)))
    }

    /// Every bidirected edge once, with the earlier node first.
    pub fn bidirected_edges(&self) -> impl Iterator<Item = (Node, Node)> + Clone {
        (self.nodes())
            .flat_map(|one| self.spouses(one).iter().map(move |&other| (one, other)))
            .filter(|(one, other)| one < other)
    }

    /// Every node, with causes before their effects.
    pub fn causal_order(&self) -> Vec<Node> {
        // While a graph is being built it may have a cycle, and this leaves out all that follows one.
        let mut waiting: Vec<usize> = self.nodes().map(|node| self.parents(node).len()).collect();
        let mut order: Vec<Node> =
            (self.nodes().filter(|node| waiting[node.index()] == 0)).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for &child in self.children(node) {
                waiting[child.index()] -= 1;
                if waiting[child.index()] == 0 {
                    order.push(child);
                }
            }
        }
        order
    }

    /// For each node, the nearest of `targets` that it is or causes; `None` if it is no ancestor.
    pub(crate) fn nearest_effects<'a>(
        &self,
        targets: impl IntoIterator<Item = &'a Node>,
    ) -> Vec<Option<Node>> {
        let mut effect = vec![None; self.node_count()];
        let mut queue: Vec<Node> = targets.into_iter().copied().collect();
        for &target in &queue {
            effect[target.index()] = Some(target);
        }
        let mut next = 0;
        while let Some(&node) = queue.get(next) {
            next += 1;
            for &parent in self.parents(node) {
                if effect[parent.index()].is_none() {
                    effect[parent.index()] = effect[node.index()];
                    queue.push(parent);
                }
            }
        }
        effect
    }

    /// Checks that the nodes are this graph's and that none is in two of the named sets.
    pub(crate) fn check_disjoint(&self, sets: [(&'static str, &[Node]); 3]) -> Result<()> {
        let mut owner: Vec<Option<u8>> = vec![None; self.node_count()];
        for (set, (role, nodes)) in (0..).zip(sets) {
            for &node in nodes {
                self.names.admit(node)?;
                if let Some(other) = owner[node.index()]
                    .replace(set)
                    .filter(|&other| other != set)
                {
                    return Err(Error::Overlap {
                        name: self.name(node).into(),
                        first: sets[usize::from(other)].0,
                        second: role,
                    });
                }
            }
        }
        Ok(())
    }

    /// Checks that none of `given` is hidden.
    pub(crate) fn check_observed(&self, given: &[Node]) -> Result<()> {
        match given.iter().find(|&&node| self.is_hidden(node)) {
            Some(&node) => Err(Error::HiddenGiven {
                name: self.name(node).into(),
            }),
            None => Ok(()),
        }
    }

    /// One flag a node, set for those in `nodes`.
    pub(crate) fn flags(&self, nodes: &[Node]) -> Vec<bool> {
        let mut flags = vec![false; self.node_count()];
        nodes.iter().for_each(|node| flags[node.index()] = true);
        flags
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_dagitty())
    }
}

/// `nodes` in the graph's order, each once.
pub(crate) fn as_set(nodes: &[Node]) -> Vec<Node> {
    let mut set = nodes.to_vec();
    set.sort_unstable();
    set.dedup();
    set
}
