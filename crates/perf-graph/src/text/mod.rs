//! Reading and writing dagitty text and DOT, which share one grammar.

mod attributes;
mod place;
mod reader;
mod tokens;
mod write;

use std::fmt;
use std::str::FromStr;

pub use place::Place;

use crate::{Error, Graph, Node, Result};

/// How deep groups and subgraphs may be nested.
pub const MAX_NESTING: usize = 100;

/// Reads a graph from dagitty text or DOT, with any warnings about it.
///
/// Text whose first word after comments is `digraph` or `strict` is DOT. Layout, labels and other
/// attributes that do not change the graph are dropped.
///
/// | | dagitty | DOT |
/// |---|---|---|
/// | Directed edge | `a -> b`, `b <- a` | `a -> b`, `b -> a [dir=back]` |
/// | Hidden common cause | `a <-> b` | `a -> b [dir=both]` |
/// | Hidden node | `u [latent]`, `u [unobserved]` | `u [observed="no"]` |
/// | Group | `a -> {b c}` | `a -> {b, c}` |
///
/// ```
/// let parsed = perf_graph::parse("dag { U [uobserved]; U -> {F Y} }")?;
/// assert_eq!(parsed.graph.directed_count(), 2);
/// assert!(parsed.warnings[0].to_string().contains("`unobserved`"));
///
/// let dot = perf_graph::parse(r#"digraph { U [observed="no"]; F -> U [dir=back] }"#)?;
/// assert_eq!(dot.graph, "U [latent] U -> F".parse()?);
/// # Ok::<(), perf_graph::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::InText`], with the place and one of: a fault of syntax, a cycle, an edge or a
/// selection node that is not modelled, or a graph past [`MAX_NESTING`],
/// [`MAX_NODES`](crate::MAX_NODES) or [`MAX_EDGES`](crate::MAX_EDGES).
pub fn parse(text: &str) -> Result<Parsed> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    reader::read(text).map_err(|fault| Error::InText {
        place: Box::new(Place::find(text, fault.offset)),
        fault: fault.error,
    })
}

/// A graph, and what else its text had to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The graph.
    pub graph: Graph,
    /// The nodes that the text tags as `adjusted`. The tag does not change the graph.
    pub adjusted: Vec<Node>,
    /// Places where the text may not mean what its author did. After the first 20, one last
    /// warning counts the rest.
    pub warnings: Vec<Warning>,
}

/// Something in a graph's text that is valid but probably not meant, such as a misspelt `latent`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Where it is.
    pub place: Place,
    /// What was read, and how to say the other thing.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

impl FromStr for Graph {
    type Err = Error;

    /// [`parse`] without the warnings. Use that for text which other people wrote.
    fn from_str(text: &str) -> Result<Self> {
        Ok(parse(text)?.graph)
    }
}

/// An error at a byte offset.
struct Fault {
    offset: usize,
    error: Box<Error>,
}

impl Error {
    fn at(self, offset: usize) -> Fault {
        Fault {
            offset,
            error: Box::new(self),
        }
    }
}
