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
    /// That of any other rule. It also counts the rows with no propensity.
    pub rule: f64,
    /// That of a rule's gain over the logged decisions, likewise.
    pub gain: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Unseen {
    used: Totals,
    /// Of the rows with no outcome.
    missing: Totals,
}

/// In a log without propensities, π is 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Totals {
    /// Σw over the rows whose π is known.
    known: f64,
    /// Σ w/π over those.
    importance: f64,
    /// Σw over the others.
    unknown: f64,
}

impl Unseen {
    pub fn observe(&mut self, rows: &Rows) {
        self.merge(&Self {
            used: Totals::of(rows),
            missing: rows.missing_outcomes().map(Totals::of).unwrap_or_default(),
        });
    }

    pub fn merge(&mut self, other: &Self) {
        self.used.add(other.used);
        self.missing.add(other.missing);
    }

    /// `span` is the greatest utility less the least.
    pub fn shift(&self, span: f64, accounting: &Accounting) -> Shift {
        let Self { used, mut missing } = *self;
        // Rows with any other blank are only counted, so they get the mean weight.
        missing.unknown += used.weight() * accounting.unseen() as f64 / accounting.used as f64;
        // Likewise, a row whose π is unknown gets the mean of 1/π.
        let mean_importance = match used.known {
            0.0 => 1.0,
            known => used.importance / known,
        };
        let shift = |weight: f64| match weight / (used.weight() + missing.weight()) {
            0.0 => 0.0,
            share => share.min(1.0) * span,
        };
        let rule = shift(missing.importance + mean_importance * (missing.unknown + used.unknown));
        Shift {
            realised: shift(missing.weight()),
            rule,
            gain: rule + shift(missing.weight() + used.unknown),
        }
    }
}

impl Totals {
    fn of(rows: &Rows) -> Self {
        let mut totals = Self::default();
        for row in 0..rows.len() {
            let Row { count, weight, .. } = rows.row(row);
            let weight = count as f64 * weight;
            let propensity = rows.propensities().map_or(1.0, |all| all[row]);
            if propensity.is_nan() {
                totals.unknown += weight;
            } else {
                totals.known += weight;
                totals.importance += weight / propensity;
            }
        }
        totals
    }

    fn add(&mut self, other: Self) {
        self.known += other.known;
        self.importance += other.importance;
        self.unknown += other.unknown;
    }

    fn weight(&self) -> f64 {
        self.known + self.unknown
    }
}
