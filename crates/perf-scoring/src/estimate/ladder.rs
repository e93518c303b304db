//! Judging a log on ever finer cells: actions, then forecast bins, then groups.

use super::leaf::Key;
use super::log::Log;
use super::partition::Partition;
use super::rung::{Measure, Measured};
use super::verdict::Grounds;
use super::{Assessment, GRAIN, Kind, Rung, RungKind, Settings, parts};
use crate::Result;

pub(super) fn assess(log: &Log<'_>, rule: &dyn Measure, settings: &Settings) -> Result<Assessment> {
    settings.check()?;
    let tolerance = settings
        .tolerance
        .unwrap_or_else(|| rule.default_tolerance());
    let by_action = |key: &Key| (key.action, 0);
    let by_group = |key: &Key| (key.action, key.group);
    let rung = |by, cells: Vec<&[u32]>, partition: Option<&Partition>| -> Result<Rung> {
        Ok(Rung {
            by,
            cells: cells.len(),
            divergence: Measured::new(log, rule, partition, &cells, tolerance)?.estimate(),
        })
    };

    let (bins, groups) = both(
        log,
        || log.partition(by_action, settings.bins),
        || (log.is_grouped).then(|| log.partition(by_group, settings.bins)),
    );
    let binned = bins.is_binned();
    let coarser = || -> Result<_> {
        let mut ladder = Vec::new();
        if binned || log.is_grouped {
            ladder.push(rung(RungKind::Action, bins.strata(), None)?);
        }
        if binned && log.is_grouped {
            ladder.push(rung(RungKind::ActionBin, bins.cells(), Some(&bins))?);
        }
        let unbinned = (groups.as_ref())
            .map(|groups| rung(RungKind::ActionBinGroup, groups.strata(), None))
            .transpose()?;
        Ok((ladder, unbinned, parts::overall(log)))
    };
    let finest = || -> Result<_> {
        let partition = groups.as_ref().unwrap_or(&bins);
        let cells = partition.cells();
        let finest = Measured::new(log, rule, Some(partition), &cells, tolerance)?;
        let mut actions = parts::ranked(log, &finest, settings.list, |key| key.action);
        let groups = match log.is_grouped {
            true => {
                parts::add_bins(log, &bins.cells(), &mut actions.1);
                parts::ranked(log, &finest, settings.list, |key| key.group)
            }
            false => {
                parts::add_bins(log, &cells, &mut actions.1);
                (usize::from(!cells.is_empty()), Vec::new())
            }
        };
        Ok((finest.whole, finest.uncertainty, actions, groups))
    };
    let (finest, coarser) = both(log, finest, coarser);
    let (whole, uncertainty, (action_count, actions), (group_count, groups)) = finest?;
    let (mut ladder, unbinned, overall) = coarser?;

    let mut divergence = uncertainty.estimate(&whole);
    if log.refutes_a_certainty {
        divergence.p_value = 0.0;
    }
    ladder.push(Rung {
        by: match (binned, log.is_grouped) {
            (_, true) => RungKind::ActionBinGroup,
            (true, false) => RungKind::ActionBin,
            (false, false) => RungKind::Action,
        },
        cells: whole.cells,
        divergence,
    });
    let worst_case_upper = log.worst_case(divergence.upper);
    let grounds = Grounds {
        divergence,
        tolerance,
        comparable: whole.units > 0.0,
        lone_error: whole.mean(whole.lone_error),
        joined_error: whole.mean(uncertainty.joined_error(&whole)),
        worst_case_upper,
        unbounded_rows: (log.kind == Kind::Mean).then(|| log.effective_rows()),
    };
    let (verdict, doubts) = grounds.verdict();
    Ok(Assessment {
        rows: whole.rows as u64,
        effective_units: log.clusters.unwrap_or_else(|| log.effective_rows()),
        loss: whole.mean(whole.loss),
        divergence,
        tolerance,
        verdict,
        doubts,
        worst_case_upper,
        approximate: log.kind == Kind::Mean,
        lone_share: whole.mean(whole.lone_weight),
        unbinned: unbinned.unwrap_or(ladder[0]).divergence,
        ladder,
        overall,
        action_count,
        group_count,
        actions,
        groups,
        coordinates: Vec::new(),
    })
}

/// Does two things, side by side if the log is large.
fn both<A: Send, B: Send>(
    log: &Log<'_>,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    match log.leaves.len() > GRAIN {
        true => rayon::join(one, other),
        false => (one(), other()),
    }
}
