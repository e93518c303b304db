//! The undirected graph in which separators are vertex cuts.
//!
//! Minimal separators lie among the ancestors of x, y and the required nodes. There, separation is
//! a plain cut in the moral graph, which joins all the members and parents of each district (a set
//! connected by bidirected edges). One *hub* vertex a district stands for that clique, and keeps
//! the size linear.

use super::SeparatorSearch;
use crate::Node;
use crate::rows::Rows;

/// What a vertex may do in a cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    /// It may be in the cut.
    Cuttable,
    /// It may not: a hub, a hidden node, a node that is not allowed or that has no bearing.
    Fixed,
    /// It is in y.
    Sink,
}

/// Vertices are the graph's nodes by index, and then the hubs.
#[derive(Clone, Debug)]
pub(super) struct Moral {
    pub links: Rows<u32>,
    pub parts: Vec<Part>,
    pub sources: Vec<u32>,
    pub sinks: Vec<u32>,
}

impl Moral {
    pub fn new(search: &SeparatorSearch<'_>) -> Self {
        let SeparatorSearch {
            graph,
            x,
            y,
            required,
            ..
        } = search;
        // A forecast's rule has no ancestors, and reaches the rest only if the forecast is one.
        let own: &[Node] = if search.from_rule { &[] } else { x };
        let effects = graph.nearest_effects(own.iter().chain(y).chain(required));
        let matters = |node: &Node| effects[node.index()].is_some();
        let is_required = graph.flags(required);

        let mut parts = vec![Part::Fixed; graph.node_count()];
        let mut placed = vec![false; graph.node_count()];
        let (mut links, mut district) = (Vec::new(), Vec::new());
        for first in graph.nodes().filter(matters) {
            let allowed = (search.allowed.as_ref()).is_none_or(|allowed| allowed[first.index()]);
            if allowed && !graph.is_hidden(first) && !is_required[first.index()] {
                parts[first.index()] = Part::Cuttable;
            }
            if std::mem::replace(&mut placed[first.index()], true) {
                continue;
            }
            let hub = parts.len() as u32;
            parts.push(Part::Fixed);
            district.push(first);
            while let Some(member) = district.pop() {
                // The required nodes are cut already, so they get no links.
                let linked = graph.parents(member).iter().chain([&member]);
                links.extend(
                    linked
                        .filter(|node| !is_required[node.index()])
                        .map(|node| (node.0, hub)),
                );
                for &spouse in graph.spouses(member).iter().filter(|node| matters(node)) {
                    if !std::mem::replace(&mut placed[spouse.index()], true) {
                        district.push(spouse);
                    }
                }
            }
        }
        x.iter().for_each(|node| parts[node.index()] = Part::Fixed);
        y.iter().for_each(|node| parts[node.index()] = Part::Sink);
        let both_ways = |&(node, hub): &(u32, u32)| [(node as usize, hub), (hub as usize, node)];
        Self {
            links: Rows::group(parts.len(), links.iter().flat_map(both_ways)),
            parts,
            sources: x.iter().map(|node| node.0).collect(),
            sinks: y.iter().map(|node| node.0).collect(),
        }
    }

    /// The nodes that a cut may hold.
    pub fn cuttable(&self) -> impl Iterator<Item = Node> {
        (0..self.parts.len())
            .filter(|&vertex| self.parts[vertex] == Part::Cuttable)
            .map(Node::at)
    }

    /// The minimal cut nearest to the sources, if there is any cut.
    pub fn nearest_cut(&self) -> Option<Vec<u32>> {
        let near = self.frontier(&self.sources, |vertex| self.parts[vertex] != Part::Fixed);
        let mut is_near = vec![false; self.parts.len()];
        for &vertex in &near {
            if self.parts[vertex as usize] == Part::Sink {
                return None;
            }
            is_near[vertex as usize] = true;
        }
        // Of the first cuttable vertices on each path, only those that the sinks reach are needed.
        Some(self.frontier(&self.sinks, |vertex| is_near[vertex]))
    }

    /// The vertices at which a search from `starts` is stopped.
    pub fn frontier(&self, starts: &[u32], stops: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut seen = vec![false; self.parts.len()];
        starts.iter().for_each(|&start| seen[start as usize] = true);
        let (mut pending, mut frontier) = (starts.to_vec(), Vec::new());
        while let Some(vertex) = pending.pop() {
            for &next in self.links.row(vertex as usize) {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    if stops(next as usize) {
                        &mut frontier
                    } else {
                        &mut pending
                    }
                    .push(next);
                }
            }
        }
        frontier
    }
}
