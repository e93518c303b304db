//! A file's rows as runs of equal outcomes, and how hard a stretch of them is to match by chance.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use perf_scoring::monitor::Observation;

/// The most runs that are kept, and so the longest stretch.
const MAX_RUNS: usize = 4096;

/// A stretch that repeats itself every so many runs, or fewer, is a pattern and not luck.
const MAX_PERIOD: usize = 64;

/// Hashes are polynomials in this odd number, so that a stretch's follows from those at its ends.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// The latest runs of one file.
#[derive(Default)]
pub(super) struct Runs {
    is_counted: bool,
    ended: VecDeque<Run>,
    open: Option<Run>,
    /// The hash of every run that has ended.
    hash: u64,
}

/// Consecutive rows with the same outcome. With counts, one row of the table.
struct Run {
    /// The hash of the runs before it.
    before: u64,
    hash: u64,
    event: bool,
    rows: u64,
    /// The probability that the forecasts gave its outcomes, or with counts one of them.
    chance: f64,
}

/// A number of runs, ready to hash stretches of.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Length {
    runs: usize,
    power: u64,
}

impl Length {
    pub fn new(runs: usize) -> Self {
        let power = BASE.wrapping_pow(runs as u32);
        Self { runs, power }
    }
}

impl Runs {
    pub fn new(is_counted: bool) -> Self {
        Self {
            is_counted,
            ..Self::default()
        }
    }

    /// Adds a row, and says whether it ended a run.
    ///
    /// The forecast is not hashed, since formats round it differently.
    #[inline]
    pub fn push(&mut self, row: Observation, count: u64) -> bool {
        let is_counted = self.is_counted;
        let ended = (self.open).take_if(|run| is_counted || run.event != row.event);
        let has_ended = ended.is_some();
        if let Some(run) = ended {
            self.hash = extend(self.hash, run.hash);
            if self.ended.len() == MAX_RUNS {
                self.ended.pop_front();
            }
            self.ended.push_back(run);
        }
        let run = self.open.get_or_insert(Run {
            before: self.hash,
            hash: 0,
            event: row.event,
            rows: 0,
            chance: 1.0,
        });
        let cell = u64::from(row.action) << 32 | u64::from(row.group.unwrap_or(0));
        run.hash = mix(mix(run.hash ^ cell) ^ (count << 1 | u64::from(row.event)));
        run.rows += count;
        let chance = [1.0 - row.forecast, row.forecast][usize::from(row.event)];
        // Subnormal numbers are slow.
        run.chance = (run.chance * chance).max(1e-30);
        has_ended
    }

    /// The hash of every row so far.
    pub fn digest(&self) -> u64 {
        extend(self.hash, self.open.as_ref().map_or(0, |run| run.hash))
    }

    /// The runs that have ended and are kept.
    pub fn len(&self) -> usize {
        self.ended.len()
    }

    /// The hash of the last runs to have ended, if there are so many.
    #[inline]
    pub fn hash(&self, length: Length) -> Option<u64> {
        let first = self.ended.get(self.len().checked_sub(length.runs)?)?;
        Some((self.hash).wrapping_sub(first.before.wrapping_mul(length.power)))
    }

    /// Other rows have the outcomes of the last `runs` with a chance of about 2^−bits, at most.
    ///
    /// Only outcomes count, since the same people may get the same actions and forecasts every day.
    pub fn bits(&self, runs: usize) -> f64 {
        let stretch = self.ended.range(self.len() - runs..);
        let has_period = |period| {
            let mut pairs = stretch.clone().zip(stretch.clone().skip(period));
            pairs.all(|(one, other)| one.hash == other.hash)
        };
        if (1..=MAX_PERIOD.min(runs / 2)).any(has_period) {
            return 0.0;
        }
        let sum = |bits: fn(&Run) -> f64| stretch.clone().map(bits).sum::<f64>();
        if self.is_counted {
            sum(Run::bits_of_count)
        } else {
            // Sharp forecasts make outcomes easy to repeat, and so does a rate that they miss.
            sum(|run| -run.chance.log2()).min(sum(Run::bits_of_length))
        }
    }

    /// The same for every row so far.
    pub fn all_bits(&self) -> f64 {
        let last = self.open.as_ref().filter(|_| self.is_counted);
        self.bits(self.len()) + last.map_or(0.0, Run::bits_of_count)
    }
}

impl Run {
    /// At any rate p, a run has n rows with probability pⁿ⁻¹(1 − p), which peaks at p = 1 − 1/n.
    fn bits_of_length(&self) -> f64 {
        let rows = self.rows as f64;
        rows.log2() + (rows - 1.0) * (rows / (rows - 1.0).max(1.0)).log2()
    }

    /// From the peak of a binomial law. Non-events may only make up a fixed total, so have none.
    fn bits_of_count(&self) -> f64 {
        let variance = f64::from(self.event) * self.rows as f64 * (1.0 - self.chance);
        (TAU * variance).max(1.0).log2() / 2.0
    }
}

#[inline]
fn extend(hash: u64, run: u64) -> u64 {
    hash.wrapping_mul(BASE).wrapping_add(run)
}

/// States keep these hashes, so they may not depend on the machine or on a library's version.
#[inline]
fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ BASE) * u128::from(BASE);
    (product >> 64) as u64 ^ product as u64
}
