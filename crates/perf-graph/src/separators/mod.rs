//! Sets that separate: one, all of them, or the cheapest.

mod all;
mod flow;
mod moral;

use std::fmt;

pub use all::MinimalSeparators;
use moral::{Moral, Part};

use crate::graph::as_set;
use crate::path::{Entry, shortest};
use crate::question::check_roles;
use crate::{Error, Graph, Node, OpenPath, Result};

/// The search for sets of observed nodes that separate two sets, or that make a forecast
/// well-posed. It starts from [`Graph::separators`] or
/// [`Question::separators`](crate::Question::separators).
///
/// Every answer is *minimal*: no smaller subset that holds the required nodes also separates.
/// That is weaker than being the smallest. `None` means that no separator exists, which is not the
/// same as the empty [`Separator`].
///
/// ```
/// use perf_graph::Graph;
///
/// let graph: Graph = "A -> X; A -> B -> X; B <- C -> Y".parse()?;
/// let search = graph.separators(&[graph.node("X")?], &[graph.node("Y")?])?;
///
/// let all: Vec<String> = search.all().map(|set| set.to_string()).collect();
/// assert_eq!(all, ["{A, B}", "{C}"]);
/// assert_eq!(search.smallest().unwrap().names(), ["C"]);
///
/// // C is dear to measure.
/// let cost = |node| if graph.name(node) == "C" { 5.0 } else { 1.0 };
/// assert_eq!(search.cheapest(cost)?.unwrap().names(), ["A", "B"]);
///
/// // B alone will not do.
/// assert!(search.among(&graph.select(&["B"])?)?.minimal().is_none());
/// # Ok::<(), perf_graph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SeparatorSearch<'g> {
    graph: &'g Graph,
    x: Vec<Node>,
    y: Vec<Node>,
    /// Whether x is a forecast, so that what must be separated is a new parent of it.
    from_rule: bool,
    required: Vec<Node>,
    /// One flag a node; without it, every observed node may be used.
    allowed: Option<Vec<bool>>,
}

/// A set of nodes that separates. It may be empty. It displays as `{A, B}`.
#[derive(Clone, Debug)]
pub struct Separator<'g> {
    graph: &'g Graph,
    nodes: Vec<Node>,
}

impl Graph {
    /// The search for sets of observed nodes that separate `x` from `y`.
    ///
    /// # Errors
    ///
    /// As for [`Graph::is_separated`].
    pub fn separators(&self, x: &[Node], y: &[Node]) -> Result<SeparatorSearch<'_>> {
        self.check_sets(x, y, &[])?;
        Ok(SeparatorSearch::new(self, x, y, false))
    }
}

impl<'g> SeparatorSearch<'g> {
    pub(crate) fn for_forecast(graph: &'g Graph, forecast: Node, outcomes: &[Node]) -> Self {
        Self::new(graph, &[forecast], outcomes, true)
    }

    fn new(graph: &'g Graph, x: &[Node], y: &[Node], from_rule: bool) -> Self {
        let (x, y) = (as_set(x), as_set(y));
        Self {
            graph,
            x,
            y,
            from_rule,
            required: Vec::new(),
            allowed: None,
        }
    }

    /// Requires every separator to hold `nodes`, whatever [`among`](Self::among) allows.
    ///
    /// # Errors
    ///
    /// [`Error::HiddenGiven`]; [`Error::Overlap`] if one of them is to be separated;
    /// [`Error::ForeignNode`].
    pub fn including(mut self, nodes: &[Node]) -> Result<Self> {
        let check = if self.from_rule {
            check_roles
        } else {
            Graph::check_sets
        };
        check(self.graph, &self.x, &self.y, nodes)?;
        self.graph.check_observed(nodes)?;
        self.required = as_set(&[&self.required, nodes].concat());
        Ok(self)
    }

    /// Lets separators use only `nodes`, beside the required ones. Hidden nodes, and those to be
    /// separated, are never used even if listed.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignNode`].
    pub fn among(mut self, nodes: &[Node]) -> Result<Self> {
        nodes
            .iter()
            .try_for_each(|&node| self.graph.names.admit(node))?;
        self.allowed = Some(self.graph.flags(nodes));
        Ok(self)
    }

    /// The minimal separator nearest to `x` or to the forecast, in linear time.
    pub fn minimal(&self) -> Option<Separator<'g>> {
        self.nearest_in(&Moral::new(self))
    }

    /// Why no separator exists: a path that stays open even when every allowed ancestor of the two
    /// sets and of the required nodes is given. It is `None` exactly when a separator exists.
    ///
    /// ```
    /// use perf_graph::{Graph, Question};
    ///
    /// let graph: Graph = "F -> A -> Y; A <-> Y".parse()?;
    /// let search = Question::named(&graph, "F", &["Y"], &[])?.separators();
    /// assert!(search.minimal().is_none());
    /// assert_eq!(search.obstacle().unwrap().to_string(), "F → A ↔ Y");
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    pub fn obstacle(&self) -> Option<OpenPath<'g>> {
        let moral = Moral::new(self);
        let given: Vec<Node> = moral
            .cuttable()
            .map(|(_, node)| node)
            .chain(self.required.clone())
            .collect();
        let entry = if self.from_rule {
            Entry::Head
        } else {
            Entry::Tail
        };
        shortest(self.graph, &self.x, entry, &self.y, &given)
    }

    /// Every minimal separator once, lazily, starting with [`minimal`](Self::minimal).
    pub fn all(&self) -> MinimalSeparators<'g> {
        MinimalSeparators::new(self.clone())
    }

    /// A separator with the fewest nodes.
    pub fn smallest(&self) -> Option<Separator<'g>> {
        // Unit costs are valid and the search has no limit, so there is no error to lose.
        self.cheapest(|_| 1.0).ok().flatten()
    }

    /// A minimal separator of the least total cost, found as a minimum cut. `cost` is asked only
    /// about nodes that could be chosen.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCost`]. To rule a node out, use [`among`](Self::among).
    pub fn cheapest(&self, cost: impl FnMut(Node) -> f64) -> Result<Option<Separator<'g>>> {
        self.cheapest_within(usize::MAX, cost)
    }

    /// The same, with a bound on the work for a huge graph: at most `rounds` rounds of the flow,
    /// each of which searches the graph twice.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCost`], or [`Error::Unfinished`] if the rounds run out.
    pub fn cheapest_within(
        &self,
        rounds: usize,
        mut cost: impl FnMut(Node) -> f64,
    ) -> Result<Option<Separator<'g>>> {
        let mut moral = Moral::new(self);
        let (mut costs, mut total) = (vec![0.0; moral.nodes.len()], 0.0);
        for (vertex, node) in moral.cuttable() {
            let cost = cost(node);
            total += cost;
            if cost < 0.0 || !total.is_finite() {
                let name = self.graph.name(node).into();
                return Err(Error::InvalidCost { name, cost });
            }
            costs[vertex] = cost;
        }
        // With no cut at all, the flow would be infinite.
        if moral.nearest_cut().is_none() {
            return Ok(None);
        }
        let in_cut =
            flow::minimum_cut(&moral, &costs, rounds).ok_or(Error::Unfinished { rounds })?;
        // A minimum cut may hold free nodes that it does not need, so take a minimal part of it.
        for (part, in_cut) in moral.parts.iter_mut().zip(in_cut) {
            if *part == Part::Cuttable && !in_cut {
                *part = Part::Fixed;
            }
        }
        Ok(self.nearest_in(&moral))
    }

    fn nearest_in(&self, moral: &Moral) -> Option<Separator<'g>> {
        Some(self.complete(moral, &moral.nearest_cut()?))
    }

    fn complete(&self, moral: &Moral, cut: &[u32]) -> Separator<'g> {
        let mut nodes = self.required.clone();
        nodes.extend(cut.iter().map(|&vertex| moral.nodes[vertex as usize]));
        nodes.sort_unstable();
        Separator {
            graph: self.graph,
            nodes,
        }
    }
}

impl<'g> Separator<'g> {
    /// The nodes, in the graph's order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Their names.
    pub fn names(&self) -> Vec<&'g str> {
        self.graph.names(&self.nodes)
    }
}

impl fmt::Display for Separator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.names().join(", "))
    }
}
