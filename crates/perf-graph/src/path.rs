//! Open paths: finding a shortest one, and saying why it is open.

use std::fmt;

use serde::Serialize;

use crate::graph::as_set;
use crate::names::abridge;
use crate::{Graph, Node, Result};

/// A path that the given nodes do not block: the witness that two sets are not separated.
///
/// No node occurs on it twice. It displays as `Forecast → Treatment ↔ Death`.
#[derive(Clone, Debug)]
pub struct OpenPath<'g> {
    graph: &'g Graph,
    nodes: Vec<Node>,
    arrows: Vec<Arrow>,
    colliders: Vec<Collider>,
}

/// An edge of a path, read from the path's start to its end. It serialises as in dagitty text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Arrow {
    /// `→`, from a cause to its effect.
    #[serde(rename = "->")]
    Forward,
    /// `←`, from an effect to its cause.
    #[serde(rename = "<-")]
    Backward,
    /// `↔`, through a hidden common cause.
    #[serde(rename = "<->")]
    Bidirected,
}

/// A node at which two arrowheads of a path meet. It would block the path but for `opened_by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collider {
    /// The node on the path.
    pub node: Node,
    /// The node itself if it is given, and otherwise its nearest given effect.
    pub opened_by: Node,
}

impl Graph {
    /// A shortest path from `x` to `y` that `given` leaves open, or `None` if they are separated.
    /// It takes linear time.
    ///
    /// ```
    /// use perf_graph::Graph;
    ///
    /// let graph: Graph = "A -> B <-> C; B -> D".parse()?;
    /// let (a, c, d) = (graph.node("A")?, graph.node("C")?, graph.node("D")?);
    /// let path = graph.open_path(&[a], &[c], &[d])?.expect("D opens the collider");
    /// assert_eq!(path.explain(), "conditioning on D (an effect of B) opens A → B ↔ C");
    /// # Ok::<(), perf_graph::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Graph::is_separated`].
    pub fn open_path(
        &self,
        x: &[Node],
        y: &[Node],
        given: &[Node],
    ) -> Result<Option<OpenPath<'_>>> {
        self.check_sets(x, y, given)?;
        Ok(shortest(self, x, Entry::Tail, y, given))
    }
}

impl<'g> OpenPath<'g> {
    /// The nodes, from start to end.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Their names.
    pub fn names(&self) -> Vec<&'g str> {
        self.graph.names(&self.nodes)
    }

    /// The edge after each node but the last.
    pub fn arrows(&self) -> &[Arrow] {
        &self.arrows
    }

    /// The colliders, from start to end. In the witness of a [`Question`](crate::Question) the
    /// forecast is one if the path leaves it against an arrowhead, which meets the arrowhead from
    /// the rule that computes it.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// The path as it displays, but without the middle of one of more than 20 nodes.
    pub fn abridged(&self) -> String {
        abridge(&self.pieces(), " ")
    }

    /// Why the path is open, as a clause that holds the [abridged](Self::abridged) path.
    pub fn explain(&self) -> String {
        let path = self.abridged();
        if self.colliders.is_empty() {
            return format!("nothing given blocks {path}");
        }
        // A given node is named once: as itself if it is on the path, or else for its first collider.
        let openers: Vec<Node> = self.colliders.iter().map(|at| at.opened_by).collect();
        let openers = as_set(&openers);
        let mut reasons: Vec<Option<(usize, Collider)>> = vec![None; openers.len()];
        for (order, &collider) in self.colliders.iter().enumerate() {
            let reason = &mut reasons[openers.partition_point(|&node| node < collider.opened_by)];
            if reason.is_none() || collider.node == collider.opened_by {
                *reason = Some((order, collider));
            }
        }
        reasons.sort_unstable_by_key(|reason| reason.map(|(order, _)| order));
        let mut words: Vec<String> = (reasons.into_iter().flatten())
            .map(|(_, Collider { node, opened_by })| {
                let (given, cause) = (self.graph.name(opened_by), self.graph.name(node));
                if node == opened_by {
                    given.into()
                } else {
                    format!("{given} (an effect of {cause})")
                }
            })
            .collect();
        let last = words.pop().unwrap_or_default();
        let and = if words.is_empty() { "" } else { " and " };
        format!(
            "conditioning on {}{and}{last} opens {path}",
            abridge(&words, ", ")
        )
    }

    /// Each node's name with the arrow that follows it.
    fn pieces(&self) -> Vec<String> {
        let piece = |(at, name)| match self.arrows.get(at) {
            Some(arrow) => format!("{name} {arrow}"),
            None => String::from(name),
        };
        self.names().into_iter().enumerate().map(piece).collect()
    }
}

impl fmt::Display for OpenPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pieces().join(" "))
    }
}

impl fmt::Display for Arrow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Forward => "→",
            Self::Backward => "←",
            Self::Bidirected => "↔",
        })
    }
}

/// The end of an edge by which a walk enters a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Tail,
    Head,
}

impl Arrow {
    fn entry(self) -> Entry {
        if self == Self::Backward {
            Entry::Tail
        } else {
            Entry::Head
        }
    }
}

struct Visit {
    node: Node,
    entry: Entry,
    /// The visit before this one and the edge from it, except at a start.
    after: Option<(u32, Arrow)>,
}

/// Breadth-first search over (node, entry). A start entered by its head has an unseen parent.
///
/// The walk that it finds is a simple path: because a collider passes whenever it has a given
/// effect, cutting a loop out of an open walk would leave a shorter open walk.
pub(crate) fn shortest<'g>(
    graph: &'g Graph,
    starts: &[Node],
    entry: Entry,
    ends: &[Node],
    given: &[Node],
) -> Option<OpenPath<'g>> {
    let (is_end, opener) = (graph.flags(ends), graph.nearest_effects(given));
    let mut seen = vec![[false; 2]; graph.node_count()];
    let mut visits = Vec::new();
    for &node in starts {
        seen[node.index()] = [true; 2];
        visits.push(Visit {
            node,
            entry,
            after: None,
        });
    }
    let mut next = 0;
    while let Some(&Visit { node, entry, .. }) = visits.get(next) {
        if is_end[node.index()] {
            return Some(trace(graph, &visits, next, &opener));
        }
        let by_tail = opener[node.index()] != Some(node);
        let by_head = match entry {
            Entry::Tail => by_tail,
            Entry::Head => opener[node.index()].is_some(),
        };
        for (passes, arrow, neighbours) in [
            (by_tail, Arrow::Forward, graph.children(node)),
            (by_head, Arrow::Bidirected, graph.spouses(node)),
            (by_head, Arrow::Backward, graph.parents(node)),
        ] {
            let (entry, after) = (arrow.entry(), Some((next as u32, arrow)));
            for &node in if passes { neighbours } else { &[] } {
                if !std::mem::replace(&mut seen[node.index()][entry as usize], true) {
                    visits.push(Visit { node, entry, after });
                }
            }
        }
        next += 1;
    }
    None
}

fn trace<'g>(
    graph: &'g Graph,
    visits: &[Visit],
    end: usize,
    opener: &[Option<Node>],
) -> OpenPath<'g> {
    let mut visit = &visits[end];
    let (mut nodes, mut arrows, mut colliders) = (vec![visit.node], Vec::new(), Vec::new());
    while let Some((before, arrow)) = visit.after {
        visit = &visits[before as usize];
        let node = visit.node;
        nodes.push(node);
        arrows.push(arrow);
        if visit.entry == Entry::Head && arrow != Arrow::Forward {
            colliders.extend(opener[node.index()].map(|opened_by| Collider { node, opened_by }));
        }
    }
    nodes.reverse();
    arrows.reverse();
    colliders.reverse();
    OpenPath {
        graph,
        nodes,
        arrows,
        colliders,
    }
}
