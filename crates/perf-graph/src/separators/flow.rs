//! The cheapest vertex cut, by Dinic's maximum flow.

use super::moral::{Moral, Part};
use crate::rows::Rows;

const UNREACHED: u32 = u32::MAX;

/// Flags the vertices of a cut of least cost, unless `rounds` run out. Some cut must exist.
///
/// Each cuttable vertex is split into an entrance and an exit, joined by an arc whose capacity is
/// its cost; all other arcs are unbounded. Every augmentation leaves its narrowest arc at exactly
/// zero, so rounding cannot stop the search from ending.
pub(super) fn minimum_cut(moral: &Moral, costs: &[f64], mut rounds: usize) -> Option<Vec<bool>> {
    let vertices = moral.parts.len();
    let is_split = |vertex: usize| moral.parts[vertex] == Part::Cuttable;
    let exit = |vertex: usize| {
        if is_split(vertex) {
            vertices + vertex
        } else {
            vertex
        }
    };
    let (source, sink) = (vertices + costs.len(), vertices + costs.len() + 1);

    let (mut heads, mut room) = (Vec::new(), Vec::new());
    let mut add = |from: usize, to: usize, capacity: f64| {
        heads.extend([to as u32, from as u32]);
        room.extend([capacity, 0.0]);
    };
    for (vertex, &cost) in costs
        .iter()
        .enumerate()
        .filter(|&(vertex, _)| is_split(vertex))
    {
        add(vertex, exit(vertex), cost);
    }
    for vertex in 0..vertices {
        for &next in moral.links.row(vertex) {
            add(exit(vertex), next as usize, f64::INFINITY);
        }
    }
    (moral.sources.iter()).for_each(|&vertex| add(source, vertex as usize, f64::INFINITY));
    (moral.sinks.iter()).for_each(|&vertex| add(vertex as usize, sink, f64::INFINITY));

    let by_tail = (0..heads.len()).map(|arc| (heads[arc ^ 1] as usize, arc as u32));
    let arcs = Rows::group(sink + 1, by_tail);
    let mut network = Network {
        arcs,
        heads,
        room,
        source,
        sink,
    };
    loop {
        let levels = network.levels();
        if levels[sink] == UNREACHED {
            let is_cut = |vertex| levels[vertex] != UNREACHED && levels[exit(vertex)] == UNREACHED;
            return Some((0..costs.len()).map(is_cut).collect());
        }
        rounds = rounds.checked_sub(1)?;
        network.saturate(&levels);
    }
}

/// Arcs come in pairs: `arc ^ 1` is the reverse of `arc`.
struct Network {
    arcs: Rows<u32>,
    heads: Vec<u32>,
    room: Vec<f64>,
    source: usize,
    /// The last vertex.
    sink: usize,
}

impl Network {
    /// Each vertex's distance from the source along arcs with room, up to the sink's.
    fn levels(&self) -> Vec<u32> {
        let mut levels = vec![UNREACHED; self.sink + 1];
        levels[self.source] = 0;
        let (mut queue, mut next) = (vec![self.source as u32], 0);
        while next < queue.len() && levels[self.sink] == UNREACHED {
            let vertex = queue[next] as usize;
            next += 1;
            for &arc in self.arcs.row(vertex) {
                let head = self.heads[arc as usize];
                if levels[head as usize] == UNREACHED && self.room[arc as usize] > 0.0 {
                    levels[head as usize] = levels[vertex] + 1;
                    queue.push(head);
                }
            }
        }
        levels
    }

    /// Fills every shortest path from the source to the sink.
    fn saturate(&mut self, levels: &[u32]) {
        let mut tried = vec![0u32; levels.len()];
        let mut path: Vec<usize> = Vec::new();
        loop {
            let at = path
                .last()
                .map_or(self.source, |&arc| self.heads[arc] as usize);
            if at == self.sink {
                let flow = path
                    .iter()
                    .map(|&arc| self.room[arc])
                    .fold(f64::INFINITY, f64::min);
                for &arc in &path {
                    self.room[arc] -= flow;
                    self.room[arc ^ 1] += flow;
                }
                path.truncate(path.iter().take_while(|&&arc| self.room[arc] > 0.0).count());
            } else if let Some(&arc) = self.arcs.row(at).get(tried[at] as usize) {
                let arc = arc as usize;
                if levels[self.heads[arc] as usize] == levels[at] + 1 && self.room[arc] > 0.0 {
                    path.push(arc);
                } else {
                    tried[at] += 1;
                }
            } else if let Some(arc) = path.pop() {
                tried[self.heads[arc ^ 1] as usize] += 1;
            } else {
                return;
            }
        }
    }
}
