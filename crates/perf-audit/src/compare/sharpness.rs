//! How much two forecasters tell apart within an action and group, each on its own log.
//!
//! A forecast that is the same for unlike rows has errors that cancel in its own cells, so it can
//! have the lower divergence by saying less.

use serde::Serialize;

use super::Side;
use crate::audit;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.96;

/// What a loss holds beside the divergence: loss = difficulty − sharpness + divergence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sharpness {
    /// The least loss of a forecast that knows only the action and the group, on each log.
    pub difficulty: [f64; 2],
    /// How much of that each forecaster removes by telling their rows apart.
    pub values: [f64; 2],
    /// The one that clearly removes more.
    pub favours: Option<Side>,
    /// Whether that outweighs the other's lower divergence, so that the divergence favours neither.
    pub outweighs_divergence: bool,
}

impl Sharpness {
    pub(super) fn new(audits: &[audit::Findings; 2], difficulty: [f64; 2]) -> Self {
        let values = [0, 1].map(|side| difficulty[side] - audits[side].classical.difficulty);
        let [first, second] = [0, 1].map(|side| {
            let (audit, found) = (&audits[side], audits[side].divergence);
            // A row adds (q − m)(2y − q − m), with q its cell's mean and m its action and group's.
            let variance = 4.0 * (values[side] * difficulty[side]).abs() / audit.effective_units;
            (Z * variance.sqrt()).hypot(found.upper - found.estimate.max(found.lower))
        });
        let gap = values[0] - values[1];
        let sharper = if gap > 0.0 { Side::First } else { Side::Second };
        Self {
            difficulty,
            values,
            favours: (gap.abs() > first.hypot(second)).then_some(sharper),
            outweighs_divergence: false,
        }
    }
}
