//! Everything that can go wrong in this crate.

use crate::names::abridge;
use crate::{MAX_EDGES, MAX_NESTING, MAX_NODES, Place};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A graph that cannot be read or built, or a question that cannot be asked of it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, with its place in a graph's text.
    #[error("{place}: {fault}\n{}", place.excerpt())]
    InText {
        /// Where the fault is.
        place: Box<Place>,
        /// What it is.
        fault: Box<Error>,
    },
    /// The text does not follow the grammar.
    #[error("expected {expected}, found {found}")]
    Syntax {
        /// What would be valid here.
        expected: &'static str,
        /// What the text has instead.
        found: String,
    },
    /// A name that would be misread without quotes, such as `income-gap` or `node`.
    #[error("`{name}` is not a name as it stands; put it in double quotes: \"{name}\"")]
    NeedsQuotes {
        /// The name as written.
        name: String,
    },
    /// An edge that is neither directed nor bidirected.
    #[error(
        "`{written}` makes {kind} edge, which is not modelled; \
         give it a direction (->), or mark a hidden common cause (<->, or dir=both in DOT)"
    )]
    UnsupportedEdge {
        /// The operator or attribute that makes it so.
        written: String,
        /// The kind of edge, with its article.
        kind: &'static str,
    },
    /// A node that the text marks as selected on.
    #[error(
        "`{tag}` makes a selection node, which is not modelled; \
         remove the tag, and list the node among the given ones if the forecast is only for the selected"
    )]
    SelectionNode {
        /// The tag as written.
        tag: String,
    },
    /// An attribute that changes the graph, with a value that it cannot have.
    #[error("`{key}` cannot be {value:?}; it takes {valid}")]
    AttributeValue {
        /// The attribute.
        key: String,
        /// Its value.
        value: String,
        /// The values that it may have.
        valid: &'static str,
    },
    /// Groups nested more than [`MAX_NESTING`] deep.
    #[error("groups are nested more than {MAX_NESTING} deep, which is the limit")]
    TooDeep,
    /// More than [`MAX_NODES`] nodes.
    #[error("the graph has more than {MAX_NODES} nodes, which is the limit")]
    TooManyNodes,
    /// More than [`MAX_EDGES`] edges.
    #[error("the graph has more than {MAX_EDGES} edges, repeats included, which is the limit")]
    TooManyEdges,
    /// A name that graph text cannot hold.
    #[error(
        "{name:?} cannot name a node: a name is not empty, holds no control character, \
         and has no backslash at its end or before a quote"
    )]
    InvalidName {
        /// The name.
        name: String,
    },
    /// Directed edges that lead from a node back to itself.
    #[error(
        "the graph has a cycle, {}; give each time step its own node, \
         or write <-> if you mean a hidden common cause",
        show_cycle(nodes)
    )]
    Cycle {
        /// The nodes in order; the last has an edge to the first.
        nodes: Vec<String>,
    },
    /// A name that no node has.
    #[error("the graph has no node {name:?}{}", suggest(nearest.as_deref()))]
    UnknownNode {
        /// The name asked for.
        name: String,
        /// The most similar name, unless the graph is empty.
        nearest: Option<String>,
    },
    /// A [`Node`](crate::Node) that came from another graph.
    #[error("node number {index} is from another graph: this one has {nodes} nodes")]
    ForeignNode {
        /// The node's index.
        index: usize,
        /// How many nodes this graph has.
        nodes: usize,
    },
    /// A node in two sets that must be disjoint.
    #[error("{name:?} is both {first} and {second}; it can be only one of them")]
    Overlap {
        /// The node.
        name: String,
        /// One of its roles.
        first: &'static str,
        /// The other.
        second: &'static str,
    },
    /// A hidden node among those to condition on.
    #[error("{name:?} is hidden in the graph, and only observed nodes can be given")]
    HiddenGiven {
        /// The node.
        name: String,
    },
    /// A forecast of nothing.
    #[error("a forecast needs at least one outcome")]
    NoOutcome,
    /// A cost that is negative or not a number, or that makes the total infinite.
    #[error("{name:?} costs {cost:?}; costs must be at least 0, and their sum finite")]
    InvalidCost {
        /// The node.
        name: String,
        /// Its cost.
        cost: f64,
    },
    /// A bounded search for the cheapest separator that reached its bound.
    #[error("the cheapest separator was not found in {rounds} rounds; allow more")]
    Unfinished {
        /// The bound.
        rounds: usize,
    },
    /// A stored graph in a format that this release does not know.
    #[error("the stored graph has format version {found}; this release reads version {known}")]
    Version {
        /// The version in the data.
        found: u32,
        /// The version that this release reads and writes.
        known: u32,
    },
}

fn show_cycle(nodes: &[String]) -> String {
    let closed: Vec<&str> = (nodes.iter().chain(nodes.first()).map(String::as_str)).collect();
    abridge(&closed, " → ")
}

fn suggest(nearest: Option<&str>) -> String {
    nearest.map_or_else(String::new, |name| format!("; the nearest is {name:?}"))
}
