//! The sets of rows that the monitor bets on.

use serde::{Deserialize, Serialize};

/// The kinds of cell.
pub(super) const KINDS: usize = 6;

/// The rows with some action, forecast bin or group. What is `None` may be anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The action taken.
    pub action: Option<u32>,
    /// The bin of the forecast.
    pub bin: Option<Bin>,
    /// The group.
    pub group: Option<u32>,
}

impl Cell {
    /// The cells that a row is in, each with the share of the capital that its kind has.
    ///
    /// The coarse ones find a small error that many actions share, and the fine ones find errors
    /// that cancel.
    pub(super) fn all_of(action: u32, bin: Bin, group: Option<u32>) -> Vec<(Self, f64)> {
        let (action, bin, part) = (Some(action), Some(bin), 1.0 / KINDS as f64);
        let cell = |action, bin, group| Self { action, bin, group };
        let mut cells = vec![
            (cell(None, None, None), part),
            (cell(None, bin, None), part),
            (cell(action, None, None), part),
        ];
        match group {
            None => cells.push((cell(action, bin, None), 3.0 * part)),
            Some(_) => cells.extend(
                [
                    cell(action, bin, None),
                    cell(None, None, group),
                    cell(action, bin, group),
                ]
                .map(|cell| (cell, part)),
            ),
        }
        cells
    }

    pub(super) fn kind(self) -> usize {
        match (
            self.action.is_some(),
            self.bin.is_some(),
            self.group.is_some(),
        ) {
            (action, bin, false) => 2 * usize::from(action) + usize::from(bin),
            (action, _, true) => 4 + usize::from(action),
        }
    }
}

/// The forecasts whose odds are from 2ᵏ up to 2ᵏ⁺¹. The lowest and highest bins are open-ended.
///
/// ```
/// use perf_scoring::monitor::Bin;
///
/// assert_eq!(Bin::of(0.25).range(), (0.2, 1.0 / 3.0));
/// assert_eq!(Bin::of(1.0).range().1, 1.0);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bin(i8);

impl Bin {
    const LOWEST: i8 = -17;
    const HIGHEST: i8 = 16;

    /// The bin of a probability.
    #[inline]
    pub fn of(forecast: f64) -> Self {
        let odds = (forecast / (1.0 - forecast)).abs();
        // The exponent of a float is the floor of its logarithm, exactly and on every machine.
        let exponent = (odds.to_bits() >> 52) as i32 - 1023;
        Self(exponent.clamp(Self::LOWEST.into(), Self::HIGHEST.into()) as i8)
    }

    /// The least forecast in it, and the least in the next.
    pub fn range(self) -> (f64, f64) {
        let edge = |exponent: i32| 2f64.powi(exponent) / (1.0 + 2f64.powi(exponent));
        let low = if self.0 <= Self::LOWEST {
            0.0
        } else {
            edge(self.0.into())
        };
        let high = if self.0 >= Self::HIGHEST {
            1.0
        } else {
            edge(i32::from(self.0) + 1)
        };
        (low, high)
    }
}

/// Which way a forecast errs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// There are more events than it says.
    TooLow,
    /// There are fewer.
    TooHigh,
}

/// What the bets on one cell have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Which rows.
    pub cell: Cell,
    /// How many.
    pub rows: u64,
    /// The events among them.
    pub events: u64,
    /// The sum of their forecasts.
    pub expected: f64,
    /// What the cell adds to the e-value. It is negative where the bets have lost.
    pub gain: f64,
    /// The side whose bets hold more. After a recent change it need not be the side that `events`
    /// and `expected` point to, since they cover all rows.
    pub direction: Direction,
}
