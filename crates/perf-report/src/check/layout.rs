//! Places an acyclic graph in rows, with causes above their effects.
//!
//! Nodes go in the even rows. An edge takes a slot in every row that it passes, so it crosses no
//! node, and two edges between one pair of nodes stay apart.

use crate::chart::canvas::Point;

/// The height of a node's box.
pub(super) const NODE_HEIGHT: f64 = 38.0;
/// The least and greatest distance between rows. Wide graphs get more, so that no edge runs flat.
const ROW_STEP: (f64, f64) = (43.0, 75.0);
const MARGIN: f64 = 12.0;
/// The space that a node and a passing edge keep free on each side.
const NODE_PADDING: f64 = 9.0;
const EDGE_PADDING: f64 = 6.0;
const SWEEPS: usize = 24;

pub(super) struct Layout {
    pub size: Point,
    /// The centre of each node.
    pub centres: Vec<Point>,
    /// For each edge, points from the bottom of its upper node to the top of its lower one.
    pub routes: Vec<Vec<Point>>,
}

/// A node, or an edge's place in one row. The nodes come first.
struct Slot {
    row: usize,
    /// Half the width that it needs, padding included.
    reach: f64,
    x: f64,
    above: Vec<usize>,
    below: Vec<usize>,
}

/// Lays out nodes of these widths. Each edge leads from an earlier node to a later one.
pub(super) fn arrange(widths: &[f64], edges: &[(usize, usize)], least_width: f64) -> Layout {
    let slot = |row, reach| Slot {
        row,
        reach,
        x: 0.0,
        above: Vec::new(),
        below: Vec::new(),
    };
    let depths = depths(widths.len(), edges);
    let node = |(depth, width): (&usize, &f64)| slot(2 * depth, width / 2.0 + NODE_PADDING);
    let mut slots: Vec<Slot> = depths.iter().zip(widths).map(node).collect();
    let mut chains = Vec::new();
    for &(from, to) in edges {
        let mut chain = vec![from];
        for row in slots[from].row + 1..slots[to].row {
            chain.push(slots.len());
            slots.push(slot(row, EDGE_PADDING));
        }
        chain.push(to);
        for pair in chain.windows(2) {
            slots[pair[0]].below.push(pair[1]);
            slots[pair[1]].above.push(pair[0]);
        }
        chains.push(chain);
    }

    let rows = untangled_rows(&mut slots);
    for sweep in 0..2 * SWEEPS {
        for row in in_turn(rows.len(), sweep) {
            let pull = |&at: &usize| {
                mean_x(&slots, slots[at].above.iter().chain(&slots[at].below))
                    .unwrap_or(slots[at].x)
            };
            let wanted: Vec<f64> = rows[row].iter().map(pull).collect();
            spread(&mut slots, &rows[row], &wanted);
        }
    }

    let left = slots
        .iter()
        .map(|slot| slot.x - slot.reach)
        .fold(f64::INFINITY, f64::min);
    let right = slots
        .iter()
        .map(|slot| slot.x + slot.reach)
        .fold(left, f64::max);
    let width = (right - left + 2.0 * MARGIN).max(least_width);
    slots
        .iter_mut()
        .for_each(|slot| slot.x += (width - left - right) / 2.0);
    let step = (width / 16.0).clamp(ROW_STEP.0, ROW_STEP.1);
    let row_y = |row: usize| MARGIN + NODE_HEIGHT / 2.0 + step * row as f64;
    Layout {
        size: (
            width,
            row_y(rows.len().saturating_sub(1)) + NODE_HEIGHT / 2.0 + MARGIN,
        ),
        centres: slots[..widths.len()]
            .iter()
            .map(|slot| (slot.x, row_y(slot.row)))
            .collect(),
        routes: chains
            .iter()
            .map(|chain| route(&slots, chain, row_y))
            .collect(),
    }
}

/// Each node below all its causes, and then lowered wherever that shortens the edges in all.
fn depths(nodes: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let causes = |node| {
        edges
            .iter()
            .filter(move |edge| edge.1 == node)
            .map(|edge| edge.0)
    };
    let effects = |node| {
        edges
            .iter()
            .filter(move |edge| edge.0 == node)
            .map(|edge| edge.1)
    };
    let mut depths = vec![0; nodes];
    for node in 0..nodes {
        depths[node] = causes(node)
            .map(|cause| depths[cause] + 1)
            .max()
            .unwrap_or(0);
    }
    for node in (0..nodes)
        .rev()
        .filter(|&node| effects(node).count() >= causes(node).count())
    {
        depths[node] = effects(node)
            .map(|effect| depths[effect] - 1)
            .min()
            .unwrap_or(0);
    }
    depths
}

/// The rows from the top on even sweeps, and from the bottom on odd ones.
fn in_turn(rows: usize, sweep: usize) -> impl Iterator<Item = usize> {
    (0..rows).map(move |row| {
        if sweep.is_multiple_of(2) {
            row
        } else {
            rows - 1 - row
        }
    })
}

fn mean_x<'a>(slots: &[Slot], among: impl Iterator<Item = &'a usize>) -> Option<f64> {
    let (sum, count) = among.fold((0.0, 0.0), |(sum, count), &at| {
        (sum + slots[at].x, count + 1.0)
    });
    (count > 0.0).then(|| sum / count)
}

/// Sorts each row by where its neighbours in the row before are, and keeps the best order seen.
fn untangled_rows(slots: &mut [Slot]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
    (0..slots.len()).for_each(|at| rows[slots[at].row].push(at));
    let pack = |slots: &mut [Slot], row: &[usize]| spread(slots, row, &vec![0.0; row.len()]);
    rows.iter().for_each(|row| pack(slots, row));
    let mut best = (crossings(slots, &rows), rows.clone());
    for sweep in 0..SWEEPS {
        for row in in_turn(rows.len(), sweep) {
            let key = |at: usize| {
                let Slot {
                    above, below, x, ..
                } = &slots[at];
                let (before, after) = if sweep.is_multiple_of(2) {
                    (above, below)
                } else {
                    (below, above)
                };
                [before, after].map(|side| mean_x(slots, side.iter()).unwrap_or(*x))
            };
            rows[row].sort_by(|&one, &other| {
                let (one, other) = (key(one), key(other));
                one[0]
                    .total_cmp(&other[0])
                    .then(one[1].total_cmp(&other[1]))
            });
            pack(slots, &rows[row]);
        }
        let count = crossings(slots, &rows);
        if count < best.0 {
            best = (count, rows.clone());
        }
    }
    best.1.iter().for_each(|row| pack(slots, row));
    best.1
}

fn crossings(slots: &[Slot], rows: &[Vec<usize>]) -> usize {
    let in_row = |row: &Vec<usize>| {
        let links = row.iter().flat_map(|&at| {
            slots[at]
                .below
                .iter()
                .map(move |&next| (slots[at].x, slots[next].x))
        });
        let links: Vec<(f64, f64)> = links.collect();
        let crossed = |one: &(f64, f64)| {
            links
                .iter()
                .filter(|other| one.0 < other.0 && one.1 > other.1)
                .count()
        };
        links.iter().map(crossed).sum::<usize>()
    };
    rows.iter().map(in_row).sum()
}

/// Moves a row's slots as near to `wanted` as their order and widths allow, in least squares:
/// neighbours that would overlap are pooled into a block, which sits at their mean.
fn spread(slots: &mut [Slot], row: &[usize], wanted: &[f64]) {
    let (mut offsets, mut taken) = (Vec::new(), 0.0);
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    for (&at, wanted) in row.iter().zip(wanted) {
        let offset = taken + slots[at].reach;
        offsets.push(offset);
        taken = offset + slots[at].reach;
        let (mut shift, mut size) = (wanted - offset, 1);
        while let Some((other, count)) = blocks.pop_if(|block| block.0 > shift) {
            shift = (shift * size as f64 + other * count as f64) / (size + count) as f64;
            size += count;
        }
        blocks.push((shift, size));
    }
    let shifts = blocks
        .into_iter()
        .flat_map(|(shift, size)| std::iter::repeat_n(shift, size));
    for ((&at, offset), shift) in row.iter().zip(offsets).zip(shifts) {
        slots[at].x = offset + shift;
    }
}

fn route(slots: &[Slot], chain: &[usize], row_y: impl Fn(usize) -> f64) -> Vec<Point> {
    // The edges on one side of a node fan out along it, in the order of where they lead.
    let port = |node: &Slot, side: &[usize], next: usize| {
        let rank = side
            .iter()
            .filter(|&&other| slots[other].x < slots[next].x)
            .count();
        let gap = (2.0 * (node.reach - NODE_PADDING - 6.0) / side.len() as f64).min(18.0);
        node.x + gap * (rank as f64 - (side.len() - 1) as f64 / 2.0)
    };
    let (last, half) = (chain.len() - 1, NODE_HEIGHT / 2.0);
    let (from, to) = (&slots[chain[0]], &slots[chain[last]]);
    let mut points = vec![(port(from, &from.below, chain[1]), row_y(from.row) + half)];
    for slot in chain[1..last].iter().map(|&at| &slots[at]) {
        // Beside nodes, an edge runs straight down for their whole height.
        let heights: &[f64] = if slot.row.is_multiple_of(2) {
            &[-half, half]
        } else {
            &[0.0]
        };
        points.extend(
            heights
                .iter()
                .map(|height| (slot.x, row_y(slot.row) + height)),
        );
    }
    points.push((port(to, &to.above, chain[last - 1]), row_y(to.row) - half));
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overlaps_a_node_or_leaves_the_canvas() {
        let widths: Vec<f64> = (0..14)
            .map(|node| 50.0 + 13.0 * f64::from(node % 5))
            .collect();
        let pairs = (0..14).flat_map(|to| (0..to).map(move |from| (from, to)));
        let edges: Vec<(usize, usize)> = pairs
            .filter(|(from, to)| (from * 7 + to * to) % 5 == 0)
            .collect();
        let Layout {
            size,
            centres,
            routes,
        } = arrange(&widths, &edges, 100.0);
        for (node, &(x, y)) in centres.iter().enumerate() {
            let half = widths[node] / 2.0;
            assert!(x > half && x + half < size.0 && y + NODE_HEIGHT / 2.0 < size.1);
            for (other, &(other_x, other_y)) in centres[..node].iter().enumerate() {
                assert!(y != other_y || (x - other_x).abs() > half + widths[other] / 2.0);
            }
            for point in routes.iter().flat_map(|route| &route[1..route.len() - 1]) {
                assert!((point.0 - x).abs() > half || (point.1 - y).abs() > NODE_HEIGHT / 2.0);
            }
        }
        assert!(
            edges
                .iter()
                .all(|&(from, to)| centres[from].1 < centres[to].1)
        );
    }

    #[test]
    fn two_edges_of_one_pair_stay_apart_and_an_avoidable_crossing_is_undone() {
        let twins = arrange(&[60.0; 2], &[(0, 1), (0, 1)], 100.0).routes;
        assert!(
            twins[0]
                .iter()
                .zip(&twins[1])
                .all(|(one, other)| other.0 - one.0 > 10.0)
        );

        let x = arrange(&[60.0; 4], &[(0, 3), (1, 2)], 100.0).centres;
        assert_eq!(x[0].0 < x[1].0, x[3].0 < x[2].0);
    }
}
