//! The bets on one cell.

use std::array::from_fn;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Cell, Direction, Evidence, Observation};

type ByTilt = [f64; 16];

/// Those that win on events come first, and on each side the four large ones.
const TILTS: ByTilt = [
    0.1, 0.25, 0.5, 1.0, 0.0025, 0.006, 0.015, 0.04, //
    -0.1, -0.25, -0.5, -1.0, -0.0025, -0.006, -0.015, -0.04,
];

/// A bet is held at this, which only lowers the e-value, so that it never overflows.
const MAX_WORTH: f64 = 1e100;

static GROWTH: LazyLock<ByTilt> = LazyLock::new(|| TILTS.map(libm::exp));

/// The share of the k-th of endlessly many: 3/((j + 3)(j + 4)) for the j-th doubling, spread evenly.
#[inline]
pub(super) fn share(k: u64) -> f64 {
    const SHARES: [f64; 64] = {
        let (mut shares, mut j) = ([0.0; 64], 0);
        while j < 64 {
            shares[j] = 3.0 / (((j + 3) * (j + 4)) as f64 * (1_u64 << j) as f64);
            j += 1;
        }
        shares
    };
    SHARES[k.max(1).ilog2() as usize]
}

/// What one row multiplies a bet by, for each tilt.
pub(super) struct Factors(ByTilt);

impl Factors {
    #[inline]
    pub fn of(row: Observation) -> Self {
        let (growth, event) = (&*GROWTH, f64::from(row.event));
        Self(
            growth.map(|growth| {
                (1.0 + event * (growth - 1.0)) / (1.0 + row.forecast * (growth - 1.0))
            }),
        )
    }

    pub fn ln(&self) -> ByTilt {
        self.0.map(libm::log)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Bets {
    pub cell: Cell,
    rows: u64,
    events: u64,
    expected: f64,
    /// The cell's share of the capital.
    pub capital: f64,
    /// The part of that which has been put into bets.
    staked: f64,
    /// For each tilt, what the stakes of all start times are now worth, were the whole capital on
    /// that tilt. In a monitor for counts, its logarithm.
    worth: ByTilt,
}

impl Bets {
    pub fn new(cell: Cell, capital: f64) -> Self {
        Self {
            cell,
            rows: 0,
            events: 0,
            expected: 0.0,
            capital,
            staked: 0.0,
            worth: [0.0; TILTS.len()],
        }
    }

    /// Starts a bet on this row, settles all, and returns what that adds to the e-value.
    #[inline]
    pub fn settle(&mut self, row: Observation, factors: &Factors) -> f64 {
        self.tally(row, 1);
        let stake = share(self.rows);
        self.staked += stake;
        let before = self.worth.map(|worth| worth + stake);
        self.worth = from_fn(|tilt| {
            let worth = before[tilt] * factors.0[tilt];
            if worth < MAX_WORTH { worth } else { MAX_WORTH }
        });
        self.capital * mean(from_fn(|tilt| self.worth[tilt] - before[tilt]))
    }

    pub fn settle_count(&mut self, row: Observation, log_factors: &ByTilt, count: u64) {
        self.tally(row, count);
        self.staked = 1.0;
        self.worth = from_fn(|tilt| self.worth[tilt] + count as f64 * log_factors[tilt]);
    }

    #[inline]
    fn tally(&mut self, row: Observation, count: u64) {
        self.rows = self.rows.saturating_add(count);
        self.events = self.events.saturating_add(count * u64::from(row.event));
        self.expected += count as f64 * row.forecast;
    }

    /// What the cell adds to the e-value, if only `working` of its capital is in its bets.
    pub fn gain(&self, is_counted: bool, working: f64) -> f64 {
        working * mean(self.worth(is_counted)) - self.capital * self.staked
    }

    pub fn evidence(&self, gain: f64) -> Evidence {
        let best = |tilts: &[f64]| tilts.iter().copied().fold(f64::MIN, f64::max);
        let (on_events, against) = self.worth.split_at(TILTS.len() / 2);
        let direction = if best(on_events) > best(against) {
            Direction::TooLow
        } else {
            Direction::TooHigh
        };
        let Self {
            cell,
            rows,
            events,
            expected,
            ..
        } = *self;
        Evidence {
            cell,
            rows,
            events,
            expected,
            gain,
            direction,
        }
    }

    fn worth(&self, is_counted: bool) -> ByTilt {
        if is_counted {
            self.worth.map(|log| libm::exp(log).min(MAX_WORTH))
        } else {
            self.worth
        }
    }

    /// Whether these could be the bets of a monitor.
    pub fn is_valid(&self, is_counted: bool) -> bool {
        let is_share = |value: f64| (0.0..=1.0 + 1e-9).contains(&value);
        is_share(self.capital)
            && is_share(self.staked)
            && self.events <= self.rows
            && is_share(self.expected / self.rows as f64)
            && self.worth.iter().all(|worth| worth.is_finite())
            && self
                .worth(is_counted)
                .iter()
                .all(|worth| (0.0..=MAX_WORTH).contains(worth))
    }
}

/// The mean by the tilts' shares. A small tilt has a third of a large one's, since an error that
/// needs it is less urgent. It sums in halves, which vectorises.
#[inline]
fn mean(values: ByTilt) -> f64 {
    let sizes: [f64; 8] = from_fn(|index| values[index] + values[index + 8]);
    let fours: [f64; 4] = from_fn(|index| 3.0 * sizes[index] + sizes[index + 4]);
    ((fours[0] + fours[2]) + (fours[1] + fours[3])) / 32.0
}
