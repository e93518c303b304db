//! The error of each action and of each group, ranked by significance.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::leaf::Key;
use super::log::Log;
use super::rung::Measured;
use super::{Level, Part, noise};

/// The actions whose forecast bins are reported, for a plot.
const BINNED_ACTIONS: usize = 12;

/// An interval costs as much as some fifty cells.
const PARTS_FOR_A_THREAD: usize = 64;

/// How many parts there are, and the `most` significant, with Holm's correction over all of them.
pub(super) fn ranked(
    log: &Log<'_>,
    rung: &Measured<'_>,
    most: usize,
    id_of: fn(&Key) -> u32,
) -> (usize, Vec<Part>) {
    let mut cells: Vec<(u32, u32)> = (rung.cells.iter().zip(0..))
        .map(|(members, cell)| (id_of(&log.leaves[members[0] as usize].key), cell))
        .collect();
    cells.par_sort_unstable();
    let parts: Vec<&[(u32, u32)]> = cells.chunk_by(|a, b| a.0 == b.0).collect();
    if most == 0 {
        return (parts.len(), Vec::new());
    }
    let tally = |part: usize| rung.sum(parts[part].iter().map(|&(_, cell)| cell as usize));

    let significance = |part| {
        let tally = tally(part);
        (rung.uncertainty.p_value(&tally), tally.error, part)
    };
    let all = (0..parts.len())
        .into_par_iter()
        .with_min_len(log.grain(parts.len()));
    let mut ranked: Vec<(f64, f64, usize)> = all.map(significance).collect();
    let order = |a: &(f64, f64, usize), b: &(f64, f64, usize)| {
        (a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1))).then(a.2.cmp(&b.2))
    };
    if most < ranked.len() {
        ranked.select_nth_unstable_by(most, order);
        ranked.truncate(most);
    }
    ranked.sort_unstable_by(order);

    let part = |&(p_value, _, part): &(f64, f64, usize)| {
        let tally = tally(part);
        Part {
            id: parts[part][0].0,
            rows: tally.rows as u64,
            loss: tally.mean(tally.loss),
            divergence: rung.uncertainty.estimate(&tally),
            adjusted_p_value: p_value,
            levels: Vec::new(),
            bins: Vec::new(),
        }
    };
    let listed = ranked.par_iter().with_min_len(PARTS_FOR_A_THREAD);
    let mut listed: Vec<Part> = listed.map(part).collect();
    let ids: HashSet<u32> = listed.iter().map(|part| part.id).collect();
    let mut levels = levels(log, |key| ids.get(&id_of(key)).copied());
    let mut highest: f64 = 0.0;
    for (rank, part) in listed.iter_mut().enumerate() {
        highest = highest.max((parts.len() - rank) as f64 * part.adjusted_p_value);
        part.adjusted_p_value = highest.min(1.0);
        part.levels = levels.remove(&part.id).unwrap_or_default();
    }
    (parts.len(), listed)
}

/// The levels of the whole log.
pub(super) fn overall(log: &Log<'_>) -> Vec<Level> {
    let all: Vec<u32> = log.used().map(|(index, _)| index).collect();
    match all.is_empty() {
        true => Vec::new(),
        false => noise::levels(log, &[&all]).concat(),
    }
}

/// The levels of the rows that `id_of` puts together.
fn levels(log: &Log<'_>, id_of: impl Fn(&Key) -> Option<u32>) -> BTreeMap<u32, Vec<Level>> {
    let mut members: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (index, leaf) in log.used() {
        if let Some(id) = id_of(&leaf.key) {
            members.entry(id).or_default().push(index);
        }
    }
    let cells: Vec<&[u32]> = members.values().map(Vec::as_slice).collect();
    (members.keys().copied())
        .zip(noise::levels(log, &cells))
        .collect()
}

/// Gives the first actions the levels of their `bins`, which are in order of action.
pub(super) fn add_bins(log: &Log<'_>, bins: &[&[u32]], actions: &mut [Part]) {
    let action = |members: &&[u32]| log.leaves[members[0] as usize].key.action;
    for part in actions.iter_mut().take(BINNED_ACTIONS) {
        let own = bins.partition_point(|cell| action(cell) < part.id)
            ..bins.partition_point(|cell| action(cell) <= part.id);
        part.bins = noise::levels(log, &bins[own]).concat();
    }
}
