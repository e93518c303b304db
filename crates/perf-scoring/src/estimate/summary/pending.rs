//! Sums of plain binary rows that have not been added to their leaves yet.
//!
//! Most logs are such rows: no weights, counts or clusters. A leaf is too large to visit for each
//! of them once there are many actions, so they are first summed in a table with a third of the
//! bytes and no index.

use serde::{Deserialize, Serialize};

use crate::estimate::leaf::{Key, Leaf, Row};
use crate::estimate::residuals::{Residuals, Vector};
use crate::estimate::{Kind, grid};

/// Groups from here up do not fit in a packed key.
pub(super) const GROUPS: u32 = 1 << 24;

/// The most rows in one call of [`Pending::add`].
pub(super) const BATCH: usize = 256;

const FEWEST_SLOTS: usize = 1 << 12;
const MOST_SLOTS: usize = 1 << 20;

/// An open-addressed table, at most half full.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Slot>", into = "Vec<Slot>")]
pub(super) struct Pending {
    slots: Vec<Slot>,
    filled: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Slot {
    /// The action, the group and one more than the bin, so that 0 means empty.
    key: u64,
    rows: f64,
    /// Σ r, Σ f, Σ r² and Σ f(1 − f).
    sums: [f64; 4],
}

impl Pending {
    /// Whether the table must be emptied before the next batch.
    pub fn is_full(&self) -> bool {
        2 * (self.filled + BATCH) > MOST_SLOTS
    }

    /// Adds valid rows, on the grid's `level`.
    pub fn add(
        &mut self,
        actions: &[u32],
        groups: &[u32],
        forecasts: &[f64],
        outcomes: &[f64],
        level: u32,
    ) {
        self.reserve(actions.len());
        let mut keys = [0; BATCH];
        for (key, ((&action, &group), &forecast)) in keys
            .iter_mut()
            .zip(actions.iter().zip(groups).zip(forecasts))
        {
            let edge = grid::edge(Kind::Binary, &[forecast], level) as u64;
            *key = u64::from(action) << 32 | u64::from(group) << 8 | (edge + 1);
        }
        let keys = &keys[..actions.len()];
        if self.slots.len() > FEWEST_SLOTS {
            // Reading each slot first, with nothing waiting on it, lets the cache misses overlap.
            let touch = |all, &key| {
                let home = self.home(key);
                all ^ self.slots[home].key ^ self.slots[(home + 1) & (self.slots.len() - 1)].key
            };
            std::hint::black_box(keys.iter().fold(0, touch));
        }
        for (&key, (&forecast, &outcome)) in keys.iter().zip(forecasts.iter().zip(outcomes)) {
            let residual = outcome - forecast;
            let sums = [
                residual,
                forecast,
                residual * residual,
                forecast * (1.0 - forecast),
            ];
            self.absorb(&Slot {
                key,
                rows: 1.0,
                sums,
            });
        }
    }

    /// A leaf for each slot.
    pub fn into_leaves(self) -> impl Iterator<Item = Leaf> {
        Vec::from(self).into_iter().map(|Slot { key, rows, sums }| {
            let row = Row {
                group: key as u32 >> 8,
                ..Row::action((key >> 32) as u32)
            };
            let [residual, forecast, loss, implied_variance] = sums;
            let one = |sum| Vector::from_buf([sum]);
            Leaf {
                key: Key::new(&row, i64::from(key as u8) - 1),
                rows,
                residuals: Residuals {
                    weight: rows,
                    weight_squares: rows,
                    sum: one(residual),
                    squares: loss,
                },
                forecast: one(forecast),
                twice_weighted: one(residual),
                loss,
                implied_variance,
                missing: 0.0,
                missing_reach: 0.0,
            }
        })
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        // Each half gets a multiplier of its own, so that actions and bins both spread evenly.
        let mixed = (key >> 32)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add((key & 0xffff_ffff).wrapping_mul(0x6a09_e667_f3bc_c909));
        (mixed >> (self.slots.len().leading_zeros() + 1)) as usize
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Slot) {
        let mut position = self.home(other.key);
        while self.slots[position].key != other.key {
            if self.slots[position].key == 0 {
                self.slots[position].key = other.key;
                self.filled += 1;
            } else {
                position = (position + 1) & (self.slots.len() - 1);
            }
        }
        let slot = &mut self.slots[position];
        slot.rows += other.rows;
        slot.sums = std::array::from_fn(|sum| slot.sums[sum] + other.sums[sum]);
    }

    fn reserve(&mut self, more: usize) {
        let needed = self.filled + more;
        // A small table is kept sparse, since a collision costs more than its memory.
        let wanted = (8 * needed)
            .min(MOST_SLOTS)
            .max(2 * needed)
            .max(FEWEST_SLOTS);
        if wanted > self.slots.len() {
            let slots = vec![Slot::default(); wanted.next_power_of_two()];
            let earlier = std::mem::replace(self, Self { slots, filled: 0 });
            earlier
                .slots
                .iter()
                .filter(|slot| slot.key != 0)
                .for_each(|slot| self.absorb(slot));
        }
    }
}

impl From<Pending> for Vec<Slot> {
    fn from(Pending { mut slots, .. }: Pending) -> Self {
        slots.retain(|slot| slot.key != 0);
        slots.shrink_to_fit();
        slots.sort_unstable_by_key(|slot| slot.key);
        slots
    }
}

impl From<Vec<Slot>> for Pending {
    fn from(slots: Vec<Slot>) -> Self {
        let mut pending = Self::default();
        pending.reserve(slots.len());
        slots
            .iter()
            .filter(|slot| slot.key != 0)
            .for_each(|slot| pending.absorb(slot));
        pending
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
