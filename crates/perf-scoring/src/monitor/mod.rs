//! An alarm for a live forecast of a binary outcome, which may be looked at after every row.
//!
//! A test at a fixed level, repeated as rows arrive, is sure to reject in the end. The [`Monitor`]
//! instead bets against the forecast. A row with forecast f and outcome y multiplies a bet with
//! tilt θ by
//!
//! ```text
//! exp(θ·y) / (1 + f·(exp(θ) − 1))
//! ```
//!
//! which has mean 1 if the forecast is correct given all earlier rows, whatever the policy and
//! however the model is retrained. One unit of capital is split among tilts, cells and start times
//! by shares that no outcome affects. What it has grown to is the *e-value*: a martingale that
//! starts at 1, and so ever reaches 1/α with probability at most α (Ville's inequality).
//!
//! ```
//! use perf_scoring::monitor::{Monitor, Observation};
//!
//! let mut monitor = Monitor::new(0.05)?;
//! let row = |event| Observation { action: 0, group: None, forecast: 0.25, event };
//!
//! // One event in four, as forecast.
//! for index in 0..2_000 {
//!     monitor.observe(row(index % 4 == 0))?;
//! }
//! assert!(monitor.alarm().is_none());
//!
//! // The rate doubles, and the forecast does not follow.
//! for index in 0..200 {
//!     monitor.observe(row(index % 2 == 0))?;
//! }
//! assert!(monitor.alarm().is_some_and(|alarm| alarm.row > 2_000));
//! # Ok::<(), perf_scoring::Error>(())
//! ```
//!
//! # How the capital is split
//!
//! | Among | Shares |
//! |---|---|
//! | Tilts | 3/32 each for θ = ±0.1, ±0.25, ±0.5, ±1, and 1/32 each for ±0.0025, ±0.006, ±0.015, ±0.04 |
//! | Kinds of cell | ⅙ each for all rows, a forecast bin, an action, and an action and bin; ⅙ each for a group, and an action, bin and group, which go to the fourth kind without groups |
//! | Cells of a kind | the k-th to appear gets s(k) |
//! | Start times | a bet that starts at a cell's k-th row gets s(k) |
//!
//! Here s(k) = 3 / ((j + 3)(j + 4)·2ʲ) with j = ⌊log₂ k⌋, which sums to 1 and falls so slowly that
//! a late change is still found soon. The odds of the forecast double from one bin to the next.
//!
//! A bet gains in the long run only if the forecast's log odds are off by more than about θ/2. So
//! an error under 0.00125 in the log odds is never found, however many rows there are.
//!
//! The guarantee needs rows in the order in which their outcomes came to be, each forecast correct
//! given the rows before it. It fails for rows that are clustered, weighted or sorted by outcome.
//! This monitor goes beyond the paper.

mod bets;
mod cell;
mod saved;

use foldhash::HashMap;
use perf_models::Error as Input;
use serde::{Deserialize, Serialize};

pub use cell::{Bin, Cell, Direction, Evidence};

use crate::Result;
use bets::{Bets, Factors, share};
use cell::KINDS;

/// The most cells that a monitor keeps, over all kinds.
pub const MAX_CELLS: usize = 500_000;

/// One decision and its outcome.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Observation {
    /// Any number that stands for the action taken.
    pub action: u32,
    /// Any number that stands for the row's group, in all rows or in none.
    pub group: Option<u32>,
    /// The probability that was given to the event, for this action.
    pub forecast: f64,
    /// Whether it happened.
    pub event: bool,
}

/// The moment at which the e-value first reached 1/α.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    /// The number of rows up to and including the one that raised it.
    pub row: u64,
    /// The e-value then.
    pub e_value: f64,
    /// The cell that held the most capital then.
    pub evidence: Evidence,
}

/// Bets against a forecast, row by row. See the [module](self).
///
/// It serialises, and one that is restored goes on exactly as the original would have.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "saved::Saved")]
pub struct Monitor {
    alpha: f64,
    is_counted: bool,
    rows: u64,
    /// The e-value as a running sum. Rounding would spoil it at values far above 1/α.
    running: f64,
    alarm: Option<Alarm>,
    bets: Vec<Bets>,
    #[serde(skip)]
    index: Index,
}

#[derive(Debug, Clone, Default)]
struct Index {
    positions: HashMap<Cell, u32>,
    /// The cells so far of each kind.
    of_kind: [u64; KINDS],
    /// The capital of the latest cell of each kind.
    last_share: [f64; KINDS],
    /// From the finest cell of a row to the positions of all its cells.
    routes: HashMap<(u64, Bin, bool), Route>,
}

type Route = ([u32; KINDS], u8);

impl Monitor {
    /// A monitor that raises a false alarm, however long it runs, with probability at most `alpha`.
    ///
    /// # Errors
    /// If `alpha` is not at least 1e-12 and below 1.
    pub fn new(alpha: f64) -> Result<Self> {
        Input::unless(
            (1e-12..1.0).contains(&alpha),
            "alpha",
            alpha,
            "at least 1e-12 and below 1",
        )?;
        Ok(Self {
            alpha,
            is_counted: false,
            rows: 0,
            running: 1.0,
            alarm: None,
            bets: Vec::new(),
            index: Index::default(),
        })
    }

    /// A monitor for [counts](Self::observe_count) of identical rows.
    ///
    /// Counting sorts rows by their outcome, and a run of events would look like a change. So all
    /// its bets start with a cell's first row, and cells of a kind have equal shares. That makes
    /// the order irrelevant and a late change slower to show. It raises an alarm only on a
    /// [`check`](Self::check).
    ///
    /// ```
    /// use perf_scoring::monitor::{Monitor, Observation};
    ///
    /// let mut monitor = Monitor::for_counts(0.05)?;
    /// let row = |event| Observation { action: 0, group: None, forecast: 0.25, event };
    /// monitor.observe_count(row(true), 500)?;
    /// monitor.observe_count(row(false), 1_500)?;
    /// assert!(monitor.check().is_none());
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn for_counts(alpha: f64) -> Result<Self> {
        Ok(Self {
            is_counted: true,
            ..Self::new(alpha)?
        })
    }

    /// Settles the bets on one row, and raises the alarm if the e-value has reached 1/α.
    ///
    /// # Errors
    /// If the forecast is not a probability, only some rows have a group, or there would be more
    /// than [`MAX_CELLS`] cells. The monitor is then unchanged.
    #[inline]
    pub fn observe(&mut self, row: Observation) -> Result<()> {
        self.observe_count(row, 1)
    }

    /// Observes `count` identical rows.
    ///
    /// # Errors
    /// As for [`observe`](Self::observe), and if `count` is not 1 in a monitor that was not made
    /// [`for_counts`](Self::for_counts).
    pub fn observe_count(&mut self, row: Observation, count: u64) -> Result<()> {
        Input::unless(
            (0.0..=1.0).contains(&row.forecast),
            "the forecast",
            row.forecast,
            "from 0 to 1",
        )?;
        Input::unless(
            count == 1 || self.is_counted,
            "the count",
            count as f64,
            "1, unless the monitor is for counts",
        )?;
        if count == 0 {
            return Ok(());
        }
        let (positions, length) = self.route(row)?;
        let positions = &positions[..usize::from(length)];
        let factors = Factors::of(row);
        self.rows = self.rows.saturating_add(count);
        if self.is_counted {
            let logs = factors.ln();
            positions
                .iter()
                .for_each(|&position| self.bets[position as usize].settle_count(row, &logs, count));
            return Ok(());
        }
        let gain: f64 = positions
            .iter()
            .map(|&position| self.bets[position as usize].settle(row, &factors))
            .sum();
        if self.alarm.is_none() {
            self.running += gain;
            if self.running >= self.threshold() {
                self.check();
            }
        }
        Ok(())
    }

    /// Raises the alarm if the e-value is at least 1/α, and returns any that has been raised.
    ///
    /// With counts, call it only when the rows so far are all those of some period.
    pub fn check(&mut self) -> Option<&Alarm> {
        if self.alarm.is_none() {
            let e_value = self.e_value();
            if e_value >= self.threshold() {
                self.alarm = self.evidence(1).pop().map(|evidence| Alarm {
                    row: self.rows,
                    e_value,
                    evidence,
                });
            }
        }
        self.alarm()
    }

    /// The alarm, if it has ever been raised.
    pub fn alarm(&self) -> Option<&Alarm> {
        self.alarm.as_ref()
    }

    /// What one unit of capital has grown to. A single bet stops growing at 1e100.
    ///
    /// ```
    /// use perf_scoring::monitor::{Monitor, Observation};
    ///
    /// let mut monitor = Monitor::new(0.05)?;
    /// monitor.observe(Observation { action: 0, group: None, forecast: 0.0, event: true })?;
    ///
    /// // Each kind's first cell gets ¼, and bets ¼ of that on its first row. The factors are exp(θ).
    /// let sum = |tilts: [f64; 4]| tilts.map(f64::cosh).iter().sum::<f64>();
    /// let mean_factor = (3.0 * sum([0.1, 0.25, 0.5, 1.0]) + sum([0.0025, 0.006, 0.015, 0.04])) / 16.0;
    /// assert!((monitor.e_value() - (15.0 + mean_factor) / 16.0).abs() < 1e-15);
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn e_value(&self) -> f64 {
        1.0 + self.bets.iter().map(|bets| self.gain(bets)).sum::<f64>()
    }

    /// The cells whose bets have gained the most, in that order, and at most `most` of them.
    pub fn evidence(&self, most: usize) -> Vec<Evidence> {
        let mut gains: Vec<(f64, &Bets)> = self
            .bets
            .iter()
            .map(|bets| (self.gain(bets), bets))
            .collect();
        gains.sort_by(|one, other| other.0.total_cmp(&one.0));
        gains
            .iter()
            .take(most)
            .map(|(gain, bets)| bets.evidence(*gain))
            .collect()
    }

    /// The level α.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The e-value that raises the alarm: 1/α.
    pub fn threshold(&self) -> f64 {
        1.0 / self.alpha
    }

    /// The rows so far, summing counts.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Whether it was made [`for_counts`](Self::for_counts).
    pub fn is_for_counts(&self) -> bool {
        self.is_counted
    }

    /// Every cell so far, in order of first appearance. The first is that of all rows.
    pub fn cells(&self) -> impl Iterator<Item = Evidence> {
        self.bets.iter().map(|bets| bets.evidence(self.gain(bets)))
    }

    fn gain(&self, bets: &Bets) -> f64 {
        // With counts even the order of the cells can depend on outcomes. The last cell's share is
        // no more than any cell would have had in any order, so giving all that one is safe.
        let working = if self.is_counted {
            self.index.last_share[bets.cell.kind()]
        } else {
            bets.capital
        };
        bets.gain(self.is_counted, working)
    }

    #[inline]
    fn route(&mut self, row: Observation) -> Result<Route> {
        let bin = Bin::of(row.forecast);
        let key = (
            u64::from(row.action) << 32 | u64::from(row.group.unwrap_or(0)),
            bin,
            row.group.is_some(),
        );
        if let Some(&route) = self.index.routes.get(&key) {
            return Ok(route);
        }
        // Without groups their share has gone to other cells, so it cannot be given out again.
        let has_groups = if self.bets.is_empty() {
            row.group.is_some()
        } else {
            self.index.of_kind[KINDS - 1] > 0
        };
        Input::unless_length(
            "groups of a row",
            usize::from(row.group.is_some()),
            usize::from(has_groups),
        )?;
        let route = self.open_cells(&Cell::all_of(row.action, bin, row.group))?;
        self.index.routes.insert(key, route);
        Ok(route)
    }

    /// A cell's share depends on when it appears, which is known before its first outcome is.
    #[cold]
    fn open_cells(&mut self, cells: &[(Cell, f64)]) -> Result<Route> {
        let new = cells
            .iter()
            .filter(|(cell, _)| !self.index.positions.contains_key(cell))
            .count();
        Input::unless_at_most("cells", self.bets.len() + new, MAX_CELLS)?;
        let mut positions = [0; KINDS];
        for (position, &(cell, kind_share)) in positions.iter_mut().zip(cells) {
            *position = *self.index.positions.entry(cell).or_insert_with(|| {
                let seen = &mut self.index.of_kind[cell.kind()];
                *seen += 1;
                let capital = kind_share * share(*seen);
                self.index.last_share[cell.kind()] = capital;
                self.bets.push(Bets::new(cell, capital));
                self.bets.len() as u32 - 1
            });
        }
        Ok((positions, cells.len() as u8))
    }
}
