//! How far the rows left out for a blank could move a utility.

use perf_scoring::decision::Row;
use serde::{Deserialize, Serialize};

use crate::log::{Accounting, Rows};

/// The most that the rows left out for a blank could move a mean utility, either way.
/// It is infinite if there are such rows and the outcome is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Shift {
    /// That of the logged decisions.
    pub realised: f64,
    /// That of any other rule.
    pub rule: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Unseen {
    /// Σw and Σ w/π over the rows that are used.
    used: [f64; 2],
    /// The same over those with no outcome.
    missing: [f64; 2],
}

impl Unseen {
    pub fn observe(&mut self, rows: &Rows) {
        self.merge(&Self {
            used: totals(rows),
            missing: rows.missing_outcomes().map_or([0.0; 2], totals),
        });
    }

    pub fn merge(&mut self, other: &Self) {
        self.used = [0, 1].map(|sum| self.used[sum] + other.used[sum]);
        self.missing = [0, 1].map(|sum| self.missing[sum] + other.missing[sum]);
    }

    /// `span` is the greatest utility less the least.
    pub fn shift(&self, span: f64, accounting: &Accounting) -> Shift {
        // Rows with any other blank are only counted, so they get the mean weights.
        let blank = accounting.unseen() as f64 / accounting.used as f64;
        let unseen = [0, 1].map(|sum| self.missing[sum] + blank * self.used[sum]);
        let [realised, rule] = unseen.map(|weight| match weight / (self.used[0] + unseen[0]) {
            0.0 => 0.0,
            share => share.min(1.0) * span,
        });
        Shift { realised, rule }
    }
}

fn totals(rows: &Rows) -> [f64; 2] {
    (0..rows.len()).fold([0.0; 2], |[weights, importance], row| {
        let Row { count, weight, .. } = rows.row(row);
        let weight = count as f64 * weight;
        let propensity = rows.propensities().map_or(1.0, |all| all[row]);
        [weights + weight, importance + weight / propensity]
    })
}
