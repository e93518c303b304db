//! The undirected graph in which separators are vertex cuts.
//!
//! Minimal separators lie among the ancestors of x, y and the required nodes. There, separation is
//! a plain cut in the moral graph, which joins all the members and parents of each district (a set
//! connected by bidirected edges). One *hub* vertex a district stands for that clique, and keeps
//! the size linear.

use std::collections::VecDeque;

use super::SeparatorSearch;
use crate::rows::Rows;
use crate::{Graph, Node};

/// What a vertex may do in a cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    /// It may be in the cut.
    Cuttable,
    /// It may not: a hub, a source, or a node that is hidden, required or not allowed.
    Fixed,
    /// It is in y.
    Sink,
}

/// Vertices are the ancestors, in the order of `nodes`, and then the hubs.
#[derive(Clone, Debug)]
pub(super) struct Moral {
    /// In the order of a walk up the graph. That keeps neighbours close in memory whatever order
    /// the graph was written in, which is what the speed of every later search depends on.
    pub nodes: Vec<Node>,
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
            allowed,
            ..
        } = search;
        // A forecast's rule has no ancestors, and reaches the rest only if the forecast is one.
        let own: &[Node] = if search.from_rule { &[] } else { x };
        let (nodes, vertex_of) = ancestors(graph, [required, own, y].concat());
        let vertex = |node: &Node| Some(vertex_of[node.index()]).filter(|&vertex| vertex != ABSENT);
        // The required nodes are the first vertices. They are cut already, so they get no links.
        let is_uncut = |&vertex: &u32| vertex as usize >= required.len();

        let mut parts = vec![Part::Fixed; nodes.len()];
        let mut placed = vec![false; nodes.len()];
        let (mut links, mut district) = (Vec::new(), Vec::new());
        for (first, &node) in nodes.iter().enumerate() {
            let is_allowed = allowed.as_ref().is_none_or(|allowed| allowed[node.index()]);
            if is_allowed && !graph.is_hidden(node) && is_uncut(&(first as u32)) {
                parts[first] = Part::Cuttable;
            }
            if std::mem::replace(&mut placed[first], true) {
                continue;
            }
            let hub = parts.len() as u32;
            parts.push(Part::Fixed);
            district.push(node);
            while let Some(member) = district.pop() {
                let family = graph.parents(member).iter().chain([&member]);
                links.extend(
                    family
                        .filter_map(vertex)
                        .filter(is_uncut)
                        .map(|vertex| (vertex, hub)),
                );
                for spouse in graph.spouses(member).iter().filter_map(vertex) {
                    if !std::mem::replace(&mut placed[spouse as usize], true) {
                        district.push(nodes[spouse as usize]);
                    }
                }
            }
        }
        let [sources, sinks]: [Vec<u32>; 2] =
            [x, y].map(|set| set.iter().filter_map(vertex).collect());
        sources
            .iter()
            .for_each(|&source| parts[source as usize] = Part::Fixed);
        sinks
            .iter()
            .for_each(|&sink| parts[sink as usize] = Part::Sink);
        let both_ways =
            |&(vertex, hub): &(u32, u32)| [(vertex as usize, hub), (hub as usize, vertex)];
        let links = Rows::group(parts.len(), links.iter().flat_map(both_ways));
        Self {
            nodes,
            links,
            parts,
            sources,
            sinks,
        }
    }

    /// The nodes that a cut may hold, each after its vertex.
    pub fn cuttable(&self) -> impl Iterator<Item = (usize, Node)> {
        let all = self.nodes.iter().copied().enumerate();
        all.filter(|&(vertex, _)| self.parts[vertex] == Part::Cuttable)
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
        // Breadth first, which is close to the order of the vertices in memory.
        let (mut pending, mut frontier) = (VecDeque::from(starts.to_vec()), Vec::new());
        while let Some(vertex) = pending.pop_front() {
            for &next in self.links.row(vertex as usize) {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    match stops(next as usize) {
                        true => frontier.push(next),
                        false => pending.push_back(next),
                    }
                }
            }
        }
        frontier
    }
}

const ABSENT: u32 = u32::MAX;

/// Extends `nodes`, which has no repeats, by all their ancestors, and gives each node's place in it.
fn ancestors(graph: &Graph, mut nodes: Vec<Node>) -> (Vec<Node>, Vec<u32>) {
    let mut places = vec![ABSENT; graph.node_count()];
    for (place, node) in (0..).zip(&nodes) {
        places[node.index()] = place;
    }
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        next += 1;
        for &parent in graph.parents(node) {
            if places[parent.index()] == ABSENT {
                places[parent.index()] = nodes.len() as u32;
                nodes.push(parent);
            }
        }
    }
    (nodes, places)
}
