//! Whether a column can be the chances of the actions taken.

use std::collections::{BTreeMap, HashMap};

use foldhash::fast::FixedState;
use perf_models::Error;
use serde::{Deserialize, Serialize};

use super::row::relabelled;
use super::valuation::check_propensity;
use super::{MAX_ACTIONS, Relabel, Row};
use crate::Result;

/// The chance of a contradiction when the propensities are right, at most.
const FALSE_ALARM: f64 = 0.01;

/// Ranges of propensities. They mirror each other about ½, and no rounding ends on an edge.
const EDGES: [f64; 6] = [0.0, 0.21371, 0.49237, 0.50763, 0.78629, 1.0];
const RANGES: usize = EDGES.len() - 1;

/// Tests what true propensities p must obey, whatever the policy.
///
/// | Identity | Why |
/// |---|---|
/// | The mean of 1{A = a} / p is at most 1 | It is the share of rows on which a had a chance |
/// | The mean of 1{p > ½} / p is at most 1 | Only one action on a row can be that likely |
/// | With two actions, Σ (1 − p) over one's rows with p in a range is, on average, that over the other's rows with 1 − p in it | Both are Σ π (1 − π) over the same cases |
///
/// [`Valuation`](super::Valuation) and [`Contest`](super::Contest) take propensities on trust, so
/// test them first. Each may be rounded to its last decimal place, or to two if it has fewer.
///
/// ```
/// use perf_scoring::decision::{Propensities, Row};
///
/// // 70% were treated. The chance of the action taken is 0.3 on the other rows, and not 0.7.
/// for (untreated, is_contradicted) in [(0.3, false), (0.7, true)] {
///     let mut propensities = Propensities::default();
///     propensities.observe(Row { count: 700, ..Row::action(1) }, 0.7)?;
///     propensities.observe(Row { count: 300, ..Row::action(0) }, untreated)?;
///     assert_eq!(propensities.contradiction(0).is_some(), is_contradicted);
/// }
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Propensities {
    rows: u64,
    /// By packed [`Key`], for the rows in no cluster.
    independent: HashMap<u64, Powers, FixedState>,
    clustered: HashMap<u64, Terms, FixedState>,
}

/// An identity that a log breaks by more than chance and rounding allow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contradiction {
    /// One action's rows stand for more than the whole log.
    Action {
        /// Its id.
        action: u32,
        /// The share of the log that they stand for, at least.
        share: f64,
    },
    /// So do the rows with a propensity above ½.
    Likeliest {
        /// The share of the log that they stand for, at least.
        share: f64,
    },
    /// Of two actions, one was taken more often than a range of its propensities says.
    Range {
        /// The ends of the range.
        range: [f64; 2],
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    cluster: u32,
    action: u32,
    /// Twice the range that the propensity is in, or odd if rounding leaves it between two.
    place: usize,
}

/// Sums of w, of w / p at its least, and of w (1 − p) at its least and at its most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Terms {
    weight: f64,
    importance: f64,
    complement: [f64; 2],
}

/// The same, with the powers of each row's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Powers {
    sums: Terms,
    /// Its `importance` is the [`added_square`].
    squares: Terms,
    weight_cubes: f64,
}

impl Propensities {
    /// Adds a row whose action was taken with probability `propensity`. It needs no outcome.
    #[inline]
    pub fn observe(&mut self, row: Row, propensity: f64) -> Result<()> {
        check_propensity(&row, propensity)?;
        let error = rounding(propensity);
        let (least, most) = (propensity - error, (propensity + error).min(1.0));
        let range = |p: f64| EDGES[1..RANGES].iter().filter(|&&edge| p > edge).count();
        let key = Key {
            cluster: row.cluster.unwrap_or(0),
            action: row.action,
            place: range(least) + range(most),
        };
        let (weight, count) = (row.weight, row.count as f64);
        let terms = Terms {
            weight,
            importance: weight / most,
            complement: [weight * (1.0 - most), weight * (1.0 - least)],
        };
        self.rows = self.rows.saturating_add(row.count);
        match row.cluster {
            Some(_) => (self.clustered.entry(key.packed()).or_default()).add(&terms, count),
            None => (self.independent.entry(key.packed()).or_default()).add(&terms.powers(), count),
        }
        Ok(())
    }

    /// Adds another summary's rows. After an error, this one holds only some of them.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        let ours = |mut key: Key, clusters: &[u32]| -> Result<u64> {
            key.cluster = relabelled("cluster", clusters, key.cluster)?;
            key.action = relabelled("action", ids.actions, key.action)?;
            Error::unless_at_most("actions to value", key.action as usize + 1, MAX_ACTIONS)?;
            Ok(key.packed())
        };
        self.rows = self.rows.saturating_add(other.rows);
        for (key, powers) in sorted(&other.independent) {
            (self.independent.entry(ours(key, &[])?).or_default()).add(powers, 1.0);
        }
        for (key, terms) in sorted(&other.clustered) {
            (self.clustered.entry(ours(key, ids.clusters)?).or_default()).add(terms, 1.0);
        }
        Ok(())
    }

    /// The number of rows, summing counts.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The identity that is most clearly broken, if any is. That happens to true propensities in
    /// under 1% of logs.
    ///
    /// The log has `unseen` more rows, which are taken to have the mean weight and whichever action
    /// and propensity would excuse the others.
    pub fn contradiction(&self, unseen: u64) -> Option<Contradiction> {
        let Totals {
            weight: [weight, weight_squares, weight_cubes],
            actions,
            likeliest,
            ranges,
        } = self.totals();
        let against_all = |own: Excess| Excess {
            sum: own.sum - weight,
            squares: own.squares + weight_squares,
        };
        let of_action = |(action, own): (u32, Excess)| {
            let share = own.sum / weight;
            (against_all(own), Contradiction::Action { action, share })
        };
        let share = likeliest.sum / weight;
        let mut claims: Vec<_> = actions.into_iter().map(of_action).collect();
        claims.push((against_all(likeliest), Contradiction::Likeliest { share }));
        claims.extend(ranges.into_iter().map(|(Claim { range, .. }, excess)| {
            let range = [EDGES[range], EDGES[range + 1]];
            (excess, Contradiction::Range { range })
        }));

        // Bernstein's bound. Its second term allows for heavy units that pull down and are unseen.
        let level = (claims.len() as f64 / FALSE_ALARM).ln();
        let excused = weight * unseen as f64 / self.rows as f64;
        let strength = |Excess { sum, squares }| {
            let spread = (2.0 * level * f64::max(squares, 0.0)).sqrt();
            (sum - excused) / (spread + level * weight_cubes / weight_squares)
        };
        (claims.into_iter())
            .map(|(excess, found)| (strength(excess), found))
            .filter(|&(strength, _)| strength > 1.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, found)| found)
    }

    fn totals(&self) -> Totals {
        let (independent, clustered) = (sorted(&self.independent), sorted(&self.clustered));
        let keys = (independent.iter().map(|cell| cell.0)).chain(clustered.iter().map(|c| c.0));
        let mut totals = Totals::new(keys.map(|key| key.action));
        for (key, powers) in independent {
            totals.add_rows(key, powers);
        }
        for cluster in clustered.chunk_by(|a, b| a.0.cluster == b.0.cluster) {
            totals.add_cluster(cluster);
        }
        totals
    }
}

/// How far rounding could have moved a propensity: half its last decimal place.
#[inline]
fn rounding(propensity: f64) -> f64 {
    let mut scale = 100.0;
    loop {
        let digits = propensity * scale;
        // The slack is for numbers that were stored in 32 bits.
        if digits >= 1e3 || (digits - f64::from((digits + 0.5) as u32)).abs() < 2e-7 * digits {
            return 0.5 / scale;
        }
        scale *= 10.0;
    }
}

/// (importance − weight)² less weight², which every unit has whatever its actions.
#[inline]
fn added_square(importance: f64, weight: f64) -> f64 {
    importance * (importance - 2.0 * weight)
}

/// In a fixed order, so that rounding does not depend on how the table grew.
fn sorted<T>(cells: &HashMap<u64, T, FixedState>) -> Vec<(Key, &T)> {
    let mut cells: Vec<_> = (cells.iter())
        .map(|(&key, sums)| (Key::unpacked(key), sums))
        .collect();
    cells.sort_unstable_by_key(|cell| cell.0);
    cells
}

impl Key {
    #[inline]
    fn packed(self) -> u64 {
        u64::from(self.cluster) << 32 | u64::from(self.action) << 8 | self.place as u64
    }

    fn unpacked(key: u64) -> Self {
        Self {
            cluster: (key >> 32) as u32,
            action: key as u32 >> 8,
            place: usize::from(key as u8),
        }
    }

    /// Whether it is surely in a range above the middle one.
    fn is_likeliest(self) -> bool {
        self.place > RANGES
    }
}

impl Terms {
    #[inline]
    fn add(&mut self, other: &Self, count: f64) {
        self.weight += count * other.weight;
        self.importance += count * other.importance;
        self.complement = [0, 1].map(|end| self.complement[end] + count * other.complement[end]);
    }

    #[inline]
    fn powers(self) -> Powers {
        Powers {
            sums: self,
            squares: Self {
                weight: self.weight.powi(2),
                importance: added_square(self.importance, self.weight),
                complement: self.complement.map(|term| term * term),
            },
            weight_cubes: self.weight.powi(3),
        }
    }
}

impl Powers {
    #[inline]
    fn add(&mut self, other: &Self, count: f64) {
        self.sums.add(&other.sums, count);
        self.squares.add(&other.squares, count);
        self.weight_cubes += count * other.weight_cubes;
    }
}

/// The sum over rows or clusters of a term, and of its square.
#[derive(Clone, Copy, Default)]
struct Excess {
    sum: f64,
    squares: f64,
}

impl Excess {
    fn add(&mut self, sum: f64, squares: f64) {
        self.sum += sum;
        self.squares += squares;
    }
}

/// That one of two actions, or the two together, are not taken too often in a range.
#[derive(Clone, Copy)]
struct Claim {
    action: Option<u32>,
    range: usize,
}

impl Claim {
    /// The sign with which some rows count, and which end of their complement does. Rounding
    /// always goes in the claim's favour.
    fn term(self, key: Key) -> Option<(f64, usize)> {
        let (place, mirrored) = (2 * self.range, 2 * (RANGES - 1 - self.range));
        if key.place == place && self.action.is_none_or(|action| action == key.action) {
            return Some((1.0, 0));
        }
        (key.place.abs_diff(mirrored) <= 1 && self.action != Some(key.action)).then_some((-1.0, 1))
    }
}

struct Totals {
    /// ΣW, ΣW² and ΣW³ over rows or clusters.
    weight: [f64; 3],
    /// Importance weights, and their [`added_square`]s.
    actions: BTreeMap<u32, Excess>,
    likeliest: Excess,
    ranges: Vec<(Claim, Excess)>,
}

impl Totals {
    fn new(taken: impl Iterator<Item = u32>) -> Self {
        let actions: BTreeMap<_, _> = taken.map(|action| (action, Excess::default())).collect();
        let mut ranges = Vec::new();
        for range in (0..RANGES).filter(|_| actions.len() == 2) {
            // Together, the middle range would be set against itself.
            let together = (range != RANGES / 2).then_some(None);
            let sides = actions.keys().copied().map(Some).chain(together);
            ranges.extend(sides.map(|action| (Claim { action, range }, Excess::default())));
        }
        Self {
            weight: [0.0; 3],
            actions,
            likeliest: Excess::default(),
            ranges,
        }
    }

    fn add_weight(&mut self, powers: [f64; 3]) {
        self.weight = [0, 1, 2].map(|power| self.weight[power] + powers[power]);
    }

    fn add_rows(&mut self, key: Key, powers: &Powers) {
        let Powers { sums, squares, .. } = powers;
        self.add_weight([sums.weight, squares.weight, powers.weight_cubes]);
        (self.actions.entry(key.action).or_default()).add(sums.importance, squares.importance);
        if key.is_likeliest() {
            self.likeliest.add(sums.importance, squares.importance);
        }
        for (claim, excess) in &mut self.ranges {
            if let Some((sign, end)) = claim.term(key) {
                excess.add(sign * sums.complement[end], squares.complement[end]);
            }
        }
    }

    fn add_cluster(&mut self, cells: &[(Key, &Terms)]) {
        let weight: f64 = cells.iter().map(|cell| cell.1.weight).sum();
        self.add_weight([weight, weight.powi(2), weight.powi(3)]);
        for own in cells.chunk_by(|a, b| a.0.action == b.0.action) {
            let sum = own.iter().map(|cell| cell.1.importance).sum();
            (self.actions.entry(own[0].0.action).or_default()).add(sum, added_square(sum, weight));
        }
        let likeliest = cells.iter().filter(|cell| cell.0.is_likeliest());
        let sum = likeliest.map(|cell| cell.1.importance).sum();
        self.likeliest.add(sum, added_square(sum, weight));
        for (claim, excess) in &mut self.ranges {
            let term = |&(key, terms): &(Key, &Terms)| {
                (claim.term(key)).map(|(sign, end)| sign * terms.complement[end])
            };
            let sum: f64 = cells.iter().filter_map(term).sum();
            excess.add(sum, sum * sum);
        }
    }
}
