//! Sums of plain binary rows that have not been added to their leaves yet.
//!
//! Most logs are such rows: no weights, counts or clusters. With many actions the leaves do not fit
//! in the cache, so these rows are first summed in a table of 32 bytes a bin.

use perf_math::simd::prefetch;
use perf_math::{Kernel, Real, dispatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::estimate::leaf::{Key, Leaf, Row};
use crate::estimate::residuals::Residuals;
use crate::estimate::vector::Vector;
use crate::estimate::{GRAIN, Kind, grid};

/// The most rows in one call of [`Pending::add`].
pub(super) const BATCH: usize = 512;

/// A key has so many bits for the action and the group, and 8 for the bin.
const STRATUM_BITS: u32 = 24;

/// No forecast falls in bin 255.
const EMPTY: u32 = u32::MAX;

/// A table of up to so many lines stays in the cache, and is kept sparse.
const CACHED_LINES: usize = 1 << 13;

/// A line is fetched so many rows before it is used.
const AHEAD: usize = 48;

const MAX_SPILLED: usize = 1 << 16;

/// An open-addressed table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(super) struct Pending {
    lines: Vec<Line>,
    filled: usize,
    /// What slots held when their counts were about to overflow.
    spilled: Vec<Slot>,
    /// The bits of a key that the actions so far need, and those of the groups below them.
    widths: Widths,
    /// A bit for each combination of action and group that has a slot, and how many are set.
    is_seen: Vec<u64>,
    strata: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored(Widths, Vec<Slot>);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Widths {
    action: u8,
    group: u8,
}

/// One cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Line([Slot; 2]);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Slot {
    key: u32,
    /// The rows and their Σ |r|, for each outcome.
    rows: [u16; 2],
    misses: [f64; 2],
    /// Σ r².
    loss: f64,
}

impl Pending {
    /// The combinations of action and group.
    pub fn strata(&self) -> usize {
        self.strata
    }

    /// The bins beyond one for each of those.
    pub fn spare_bins(&self) -> usize {
        self.filled - self.strata
    }

    /// Whether it should be emptied, so that memory does not grow with the rows.
    pub fn is_full(&self) -> bool {
        self.spilled.len() > MAX_SPILLED
    }

    /// Adds rows on the grid's `level`, or else none: if one is not valid, or its ids are too large.
    pub fn add(&mut self, rows: Batch<'_>, level: u32) -> bool {
        dispatch(Add(self, rows, level))
    }

    /// Moves to a coarser level of the grid.
    pub fn coarsen(&mut self, level: u32) {
        self.rebuild(self.lines.len(), |key| key & (!0xff | bin_mask(level)));
    }

    /// A leaf for each slot, in order.
    pub fn into_leaves(self) -> Vec<Leaf> {
        let Stored(widths, mut slots) = self.into();
        slots.par_sort_unstable_by_key(|slot| slot.key);
        let slots = slots.par_iter().with_min_len(GRAIN);
        slots.map(|slot| slot.leaf(widths)).collect()
    }

    #[inline(always)]
    fn home(&self, key: u32) -> usize {
        // Each part gets a multiplier of its own, so that strata and bins both spread evenly.
        let mixed = (key >> 8)
            .wrapping_mul(0x9e37_79b9)
            .wrapping_add((key & 0xff).wrapping_mul(0x6a09_e667));
        (mixed >> (32 - self.lines.len().trailing_zeros())) as usize
    }

    /// Where the key's slot is, which is made if need be.
    #[inline]
    fn position(&mut self, key: u32) -> usize {
        let mut position = 2 * self.home(key);
        while ![key, EMPTY].contains(&self.lines[position / 2].0[position % 2].key) {
            position = (position + 1) & (2 * self.lines.len() - 1);
        }
        let slot = &mut self.lines[position / 2].0[position % 2];
        if slot.key == EMPTY {
            slot.key = key;
            self.filled += 1;
            let (word, bit) = (key as usize >> 14, 1 << (key >> 8 & 63));
            if word >= self.is_seen.len() {
                self.is_seen.resize(word + 1, 0);
            }
            self.strata += usize::from(self.is_seen[word] & bit == 0);
            self.is_seen[word] |= bit;
        }
        position
    }

    fn absorb(&mut self, other: Slot) {
        let position = self.position(other.key);
        let slot = &mut self.lines[position / 2].0[position % 2];
        let rows = [0, 1].map(|y| slot.rows[y].saturating_add(other.rows[y]));
        if rows.contains(&u16::MAX) {
            return self.spilled.push(other);
        }
        slot.rows = rows;
        slot.misses = [0, 1].map(|y| slot.misses[y] + other.misses[y]);
        slot.loss += other.loss;
    }

    /// Makes room for so many more slots.
    fn reserve(&mut self, more: usize) {
        let needed = self.filled + more;
        let lines = (2 * needed).min(CACHED_LINES).max(needed * 7 / 10).max(2);
        if lines > self.lines.len() {
            self.rebuild(lines.next_power_of_two(), |key| key);
        }
    }

    #[cold]
    fn rebuild(&mut self, lines: usize, new_key: impl Fn(u32) -> u32) {
        let empty = Self {
            lines: vec![Line([Slot::empty(EMPTY); 2]); lines],
            widths: self.widths,
            ..Self::default()
        };
        std::mem::replace(self, empty)
            .into_slots()
            .for_each(|slot| {
                let key = new_key(slot.key);
                self.absorb(Slot { key, ..slot });
            });
    }

    /// Makes keys fit ids of these widths, if they can.
    fn widen(&mut self, actions: u32, groups: u32) -> bool {
        let width = |ids: u32| (u32::BITS - ids.leading_zeros()) as u8;
        let before = self.widths;
        let after = Widths {
            action: before.action.max(width(actions)),
            group: before.group.max(width(groups)),
        };
        if u32::from(after.action + after.group) > STRATUM_BITS {
            return false;
        }
        self.widths = after;
        if after.group > before.group {
            self.rebuild(self.lines.len(), |key| {
                let (action, group, bin) = before.unpack(key);
                after.pack(action, group, bin)
            });
        }
        true
    }

    fn into_slots(self) -> impl Iterator<Item = Slot> {
        let slots = self.lines.into_iter().flat_map(|line| line.0);
        (slots.filter(|slot| slot.key != EMPTY)).chain(self.spilled)
    }
}

/// Up to [`BATCH`] rows, as columns of one length.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub actions: &'a [u32],
    pub groups: &'a [u32],
    pub forecasts: &'a [f64],
    pub outcomes: &'a [f64],
}

struct Add<'a>(&'a mut Pending, Batch<'a>, u32);

impl Kernel for Add<'_> {
    type Output = bool;

    /// The loops that check rows and make keys have no early exit, so that they vectorise.
    #[inline(always)]
    fn run<R: Real>(self, _: R) -> bool {
        let Self(table, batch, level) = self;
        let values = || batch.forecasts.iter().zip(batch.outcomes);
        let mut is_valid = true;
        for (&f, &y) in values() {
            is_valid &= (0.0..=1.0).contains(&f) & (y * (1.0 - y) == 0.0);
        }
        let (mut actions, mut groups) = (0, 0);
        for (action, group) in batch.actions.iter().zip(batch.groups) {
            (actions, groups) = (actions | action, groups | group);
        }
        if !is_valid || !table.widen(actions, groups) {
            return false;
        }
        let rows = batch.outcomes.len();
        table.reserve(rows);

        let (mut keys, mut homes, mask) = ([0; BATCH], [0; BATCH], bin_mask(level));
        for row in 0..rows.min(BATCH) {
            let bin = grid::edge(Kind::Binary, &[batch.forecasts[row]], 0) as u32 & mask;
            keys[row] = (table.widths).pack(batch.actions[row], batch.groups[row], bin);
            homes[row] = table.home(keys[row]) as u32;
        }
        let homes = &homes[..rows];
        (homes.iter().take(AHEAD)).for_each(|&home| prefetch(&table.lines, home as usize));
        // A row that is not in its line waits, so that the next line can be fetched meanwhile.
        let (mut strays, mut stray_count) = ([0; BATCH], 0);
        for (row, ((&key, &home), (&f, &y))) in keys.iter().zip(homes).zip(values()).enumerate() {
            if let Some(&later) = homes.get(row + AHEAD) {
                prefetch(&table.lines, later as usize);
            }
            let Line(line) = &mut table.lines[home as usize];
            let slot = &mut line[usize::from(line[1].key == key)];
            if slot.key == key {
                slot.observe(f, y, &mut table.spilled);
            } else {
                prefetch(&table.lines, home as usize + 1);
                strays[stray_count] = row as u16;
                stray_count += 1;
            }
        }
        for row in strays[..stray_count].iter().map(|&row| usize::from(row)) {
            let position = table.position(keys[row]);
            let slot = &mut table.lines[position / 2].0[position % 2];
            slot.observe(
                batch.forecasts[row],
                batch.outcomes[row],
                &mut table.spilled,
            );
        }
        true
    }
}

/// The bits of a bin that a level of the grid keeps.
fn bin_mask(level: u32) -> u32 {
    grid::coarsen(Kind::Binary, 0xff, level) as u32
}

impl Widths {
    #[inline(always)]
    fn pack(self, action: u32, group: u32, bin: u32) -> u32 {
        (action << self.group | group) << 8 | bin
    }

    fn unpack(self, key: u32) -> (u32, u32, u32) {
        let action = key >> 8 >> self.group;
        (action, (key >> 8) - (action << self.group), key & 0xff)
    }
}

impl Slot {
    fn empty(key: u32) -> Self {
        Self {
            key,
            rows: [0; 2],
            misses: [0.0; 2],
            loss: 0.0,
        }
    }

    #[inline(always)]
    fn observe(&mut self, forecast: f64, outcome: f64, spilled: &mut Vec<Self>) {
        let (side, miss) = (usize::from(outcome != 0.0), (outcome - forecast).abs());
        let rows = self.rows[side] + 1;
        self.rows[side] = rows;
        self.misses[side] += miss;
        self.loss += miss * miss;
        if rows == u16::MAX {
            spilled.push(std::mem::replace(self, Self::empty(self.key)));
        }
    }

    fn leaf(&self, widths: Widths) -> Leaf {
        let (action, group, bin) = widths.unpack(self.key);
        let row = Row {
            group,
            ..Row::action(action)
        };
        let ([others, events], [over, under]) = (self.rows.map(f64::from), self.misses);
        let (rows, residual) = (others + events, under - over);
        Leaf {
            key: Key::new(&row, bin.into()),
            rows,
            residuals: Residuals {
                weight: rows,
                weight_squares: rows,
                sum: Vector::One(residual),
                squares: self.loss,
            },
            forecast: Vector::One(over + (events - under)),
            twice_weighted: Vector::One(residual),
            loss: self.loss,
            // f (1 − f) = |r| (1 − |r|), whatever the outcome.
            implied_variance: (over + under - self.loss).max(0.0),
            missing: 0.0,
            missing_reach: 0.0,
        }
    }
}

impl From<Pending> for Stored {
    fn from(pending: Pending) -> Self {
        let mut slots = Vec::with_capacity(pending.filled + pending.spilled.len());
        let widths = pending.widths;
        pending.into_slots().for_each(|slot| slots.push(slot));
        Self(widths, slots)
    }
}

impl TryFrom<Stored> for Pending {
    type Error = &'static str;

    fn try_from(Stored(widths, slots): Stored) -> Result<Self, Self::Error> {
        let is_sound = u32::from(widths.action) + u32::from(widths.group) <= STRATUM_BITS
            && slots.iter().all(|slot| slot.key != EMPTY);
        if !is_sound {
            return Err("a key is out of range");
        }
        let mut pending = Self {
            widths,
            ..Self::default()
        };
        pending.reserve(slots.len());
        slots.into_iter().for_each(|slot| pending.absorb(slot));
        Ok(pending)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use crate::decision::Relabel;
    use crate::estimate::{Kind, Row, Settings, Summary};

    #[test]
    fn columns_give_what_single_rows_do() {
        // The second has more bins than the table or the summary keeps.
        for (rows, actions) in [(1_000, 3), (700_000, 30_000)] {
            let mut rng = perf_models::seeded(5);
            let actions: Vec<u32> = (0..rows).map(|_| rng.random_range(0..actions)).collect();
            let groups: Vec<u32> = (0..rows)
                .map(|row| {
                    if row == 300 {
                        u32::MAX
                    } else {
                        rng.random_range(0..3)
                    }
                })
                .collect();
            let forecasts: Vec<f64> = (0..rows)
                .map(|_| rng.random_range(-0.01..1.01_f64).clamp(0.0, 1.0))
                .collect();
            let outcomes: Vec<f64> = (0..rows).map(|_| f64::from(rng.random_bool(0.4))).collect();
            let [mut single, mut columns, mut merged] =
                [(); 3].map(|()| Summary::new(Kind::Binary).unwrap());
            for row in 0..rows {
                let place = Row {
                    group: groups[row],
                    ..Row::action(actions[row])
                };
                single
                    .observe(place, &[forecasts[row]], outcomes[row])
                    .unwrap();
            }
            columns
                .observe_all(&actions, &groups, &forecasts, &outcomes)
                .unwrap();
            if rows == 1_000 {
                columns = serde_json::from_str(&serde_json::to_string(&columns).unwrap()).unwrap();
            }
            merged.merge(columns, &Relabel::default()).unwrap();
            let [single, merged] =
                [single, merged].map(|summary| summary.assess(&Settings::default()).unwrap());
            assert_eq!(single.rows, merged.rows);
            let figures = |found: &crate::estimate::Assessment| {
                [
                    found.loss,
                    found.divergence.estimate,
                    found.divergence.upper,
                ]
            };
            for (one, other) in figures(&single).into_iter().zip(figures(&merged)) {
                assert!((one / other - 1.0).abs() < 1e-9, "{one} and {other}");
            }
        }
    }

    #[test]
    fn a_bin_may_hold_more_rows_than_a_slot_counts() {
        // A group that comes late makes every key change.
        let rows = 400_000;
        let outcomes: Vec<f64> = (0..rows).map(|row| f64::from(row % 2 == 0)).collect();
        let groups: Vec<u32> = (0..rows).map(|row| 5 * u32::from(row >= 300_000)).collect();
        let mut summary = Summary::new(Kind::Binary).unwrap();
        summary
            .observe_all(&vec![1; rows], &groups, &vec![0.25; rows], &outcomes)
            .unwrap();
        let found = summary.assess(&Settings::default()).unwrap();
        let cell = |n: f64| n * (0.0625 - 0.25 / (n - 1.0));
        assert_eq!((found.rows, found.loss), (400_000, (0.5625 + 0.0625) / 2.0));
        assert_eq!((found.actions[0].id, found.group_count), (1, 2));
        assert!((found.divergence.estimate - (cell(3e5) + cell(1e5)) / 4e5).abs() < 1e-15);
    }

    #[test]
    fn a_bad_row_among_good_ones_is_refused() {
        for (forecast, outcome) in [(1.5, 1.0), (f64::NAN, 1.0), (0.5, 2.0)] {
            let mut summary = Summary::new(Kind::Binary).unwrap();
            assert!(
                summary
                    .observe_all(&[0, 0], &[0, 0], &[0.5, forecast], &[1.0, outcome])
                    .is_err()
            );
        }
    }
}
