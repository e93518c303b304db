//! Judging a log on ever finer cells: actions, then forecast bins, then groups.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::leaf::Key;
use super::log::Log;
use super::partition::Partition;
use super::tally::Tally;
use super::uncertainty::Uncertainty;
use super::verdict::Grounds;
use super::{Assessment, Estimate, Kind, Level, Part, Rung, RungKind, Settings, noise};
use crate::Result;

/// The actions whose forecast bins are reported, for a plot.
const BINNED_ACTIONS: usize = 12;

/// What a scoring rule supplies.
pub(super) trait Measure {
    /// Hands each cell's tally to `found`, in order, and returns the cells' dependence.
    fn cells(&self, cells: &[&[u32]], found: &mut dyn FnMut(usize, Tally)) -> Result<f64>;

    fn default_tolerance(&self) -> f64;

    /// Whether the log shows anything of how far chance reaches.
    fn sees_noise(&self) -> bool {
        true
    }

    /// How skewed a unit's residual is assumed to be, where the noise has to be estimated.
    fn skewness(&self) -> f64 {
        1.0
    }

    /// The divergence that a squared error of 1 in the forecast's centre amounts to.
    fn divergence_per_spread(&self) -> f64 {
        1.0
    }
}

/// One rung, measured.
struct Measured {
    whole: Tally,
    /// By action and by group, on the finest rung only.
    parts: [BTreeMap<u32, Tally>; 2],
    uncertainty: Uncertainty,
}

impl Measured {
    fn estimate(&self) -> Estimate {
        self.uncertainty.estimate(&self.whole)
    }
}

pub(super) fn assess(log: &Log<'_>, rule: &dyn Measure, settings: &Settings) -> Result<Assessment> {
    settings.check()?;
    let tolerance = settings
        .tolerance
        .unwrap_or_else(|| rule.default_tolerance());
    let mut groups = log
        .leaves
        .iter()
        .filter(|leaf| leaf.rows > 0.0)
        .map(|leaf| leaf.key.group);
    let grouped = groups
        .next()
        .is_some_and(|first| groups.any(|group| group != first));

    let by_action = |key: &Key| (key.action, 0);
    let by_group = |key: &Key| (key.action, key.group);
    let measure =
        |partition: &Partition, parts: [bool; 2]| measure(log, rule, partition, tolerance, parts);
    let actions = log.partition(by_action, Some(1));
    let bins = log.partition(by_action, settings.bins);
    let binned = bins.spreads.len() > actions.spreads.len();
    let finest = match grouped {
        true => measure(&log.partition(by_group, settings.bins), [true; 2])?,
        false => measure(&bins, [true, false])?,
    };
    let rung = |by, measured: &Measured| Rung {
        by,
        cells: measured.whole.cells,
        divergence: measured.estimate(),
    };
    let mut ladder = Vec::new();
    if binned || grouped {
        ladder.push(rung(RungKind::Action, &measure(&actions, [false; 2])?));
    }
    if binned && grouped {
        ladder.push(rung(RungKind::ActionBin, &measure(&bins, [false; 2])?));
    }
    let mut last = match (binned, grouped) {
        (_, true) => rung(RungKind::ActionBinGroup, &finest),
        (true, false) => rung(RungKind::ActionBin, &finest),
        (false, false) => rung(RungKind::Action, &finest),
    };
    if refutes_a_certainty(log) {
        last.divergence.p_value = 0.0;
    }
    ladder.push(last);
    let unbinned = match grouped {
        true => measure(&log.partition(by_group, Some(1)), [false; 2])?.estimate(),
        false => ladder[0].divergence,
    };

    let (whole, divergence) = (&finest.whole, last.divergence);
    let worst_case_upper = log.worst_case(divergence.upper);
    let grounds = Grounds {
        divergence,
        tolerance,
        comparable: whole.units > 0.0,
        lone_error: whole.mean(whole.lone_error),
        joined_error: whole.mean(whole.spread) - finest.uncertainty.allowance,
        worst_case_upper,
        unbounded_rows: (log.kind == Kind::Mean).then(|| log.effective_rows()),
    };
    let (verdict, doubts) = grounds.verdict();

    let [of_actions, of_groups] = &finest.parts;
    let mut action_parts = parts(
        log,
        of_actions,
        &finest.uncertainty,
        settings.parts,
        |key| key.action,
    );
    add_bins(log, &bins, &mut action_parts);
    Ok(Assessment {
        rows: whole.rows,
        effective_units: log.clusters.unwrap_or_else(|| log.effective_rows()),
        loss: whole.mean(whole.loss),
        divergence,
        tolerance,
        verdict,
        doubts,
        worst_case_upper,
        approximate: log.kind == Kind::Mean,
        lone_share: whole.mean(whole.lone_weight),
        ladder,
        unbinned,
        overall: levels(log, |_| Some(0)).remove(&0).unwrap_or_default(),
        action_count: of_actions.len(),
        group_count: of_groups.len().max(usize::from(whole.rows > 0.0)),
        actions: action_parts,
        groups: parts(log, of_groups, &finest.uncertainty, settings.parts, |key| {
            key.group
        }),
    })
}

fn measure(
    log: &Log<'_>,
    rule: &dyn Measure,
    partition: &Partition,
    tolerance: f64,
    wanted: [bool; 2],
) -> Result<Measured> {
    let cells = partition.cells();
    let mut whole = Tally::default();
    let mut parts: [BTreeMap<u32, Tally>; 2] = Default::default();
    let dependence = rule.cells(&cells, &mut |index, mut cell| {
        cell.spread = partition.spreads[index] * rule.divergence_per_spread();
        whole.add(&cell);
        let key = log.leaves[cells[index][0] as usize].key;
        for ((parts, id), wanted) in parts.iter_mut().zip([key.action, key.group]).zip(wanted) {
            if wanted {
                parts.entry(id).or_default().add(&cell);
            }
        }
    })?;
    let uncertainty = Uncertainty {
        dependence,
        units: log.noise_units(),
        skewness: rule.skewness(),
        noise_is_seen: rule.sees_noise(),
        ceiling: log.kind.ceiling().unwrap_or(f64::INFINITY),
        allowance: (0.5 * tolerance).powi(2),
    };
    Ok(Measured {
        whole,
        parts,
        uncertainty,
    })
}

/// One event that was given probability 0 disproves a forecast, though no pair of rows shows it.
fn refutes_a_certainty(log: &Log<'_>) -> bool {
    log.kind != Kind::Mean
        && log
            .leaves
            .iter()
            .any(|leaf| leaf.implied_variance == 0.0 && leaf.loss > 0.0)
}

/// The `most` significant parts, with Holm's correction over all of them.
fn parts(
    log: &Log<'_>,
    tallies: &BTreeMap<u32, Tally>,
    uncertainty: &Uncertainty,
    most: usize,
    id_of: impl Fn(&Key) -> u32,
) -> Vec<Part> {
    if most == 0 {
        return Vec::new();
    }
    let mut ranked: Vec<_> = tallies
        .iter()
        .map(|(&id, tally)| (uncertainty.p_value(tally), id, tally))
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.2.error.total_cmp(&a.2.error)));
    ranked.truncate(most);
    let listed: HashSet<u32> = ranked.iter().map(|&(_, id, _)| id).collect();
    let mut levels = levels(log, |key| listed.get(&id_of(key)).copied());
    let mut adjusted_p_value: f64 = 0.0;
    let part = |(rank, (p_value, id, tally)): (usize, (f64, u32, &Tally))| {
        adjusted_p_value = adjusted_p_value
            .max((tallies.len() - rank) as f64 * p_value)
            .min(1.0);
        Part {
            id,
            rows: tally.rows,
            loss: tally.mean(tally.loss),
            divergence: uncertainty.estimate(tally),
            adjusted_p_value,
            levels: levels.remove(&id).unwrap_or_default(),
            bins: Vec::new(),
        }
    };
    ranked.into_iter().enumerate().map(part).collect()
}

/// The levels of the rows that `id_of` puts together.
fn levels(log: &Log<'_>, id_of: impl Fn(&Key) -> Option<u32>) -> BTreeMap<u32, Vec<Level>> {
    let mut members: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (index, leaf) in (0..).zip(log.leaves).filter(|(_, leaf)| leaf.rows > 0.0) {
        if let Some(id) = id_of(&leaf.key) {
            members.entry(id).or_default().push(index);
        }
    }
    let cells: Vec<&[u32]> = members.values().map(Vec::as_slice).collect();
    members
        .keys()
        .copied()
        .zip(noise::levels(log, &cells))
        .collect()
}

fn add_bins(log: &Log<'_>, bins: &Partition, actions: &mut [Part]) {
    let cells = bins.cells();
    let action = |members: &&[u32]| log.leaves[members[0] as usize].key.action;
    for part in actions.iter_mut().take(BINNED_ACTIONS) {
        let own = cells.partition_point(|cell| action(cell) < part.id)
            ..cells.partition_point(|cell| action(cell) <= part.id);
        part.bins = noise::levels(log, &cells[own]).concat();
    }
}
