//! Fixed points of any response, found on a grid and then refined.

use super::{FixedPoint, FixedPoints, Stability};
use crate::law::Bernoulli;
use crate::{Model, Result};

const CELLS: usize = 4096;

/// The largest miss that counts as none. A jump across the diagonal misses by far more.
const MISS: f64 = 1e-12;

/// Points nearer than this are one: a curve that touches the diagonal is within `MISS` of it
/// over about √`MISS`.
const APART: f64 = 1e-5;

/// Looks for fixed points in each of 4,096 equal cells.
///
/// It finds crossings of the diagonal, touches and whole stretches, and takes no jump for a
/// crossing. Of several points in one cell it may find only one.
///
/// ```
/// use perf_models::fixed_point::{self, Stability};
/// use perf_models::{Conditional, Model, policy::Logistic};
///
/// // Softening the threshold brings back a correct forecast, but retraining runs from it.
/// let soft = Model::new(Logistic::new(0.5, 0.05)?, Conditional::bernoulli([0.75, 0.25])?);
/// let point = &fixed_point::scan(&soft)?.points[0];
/// assert_eq!((point.at, point.stability), (0.5, Stability::Repelling));
/// # Ok::<(), perf_models::Error>(())
/// ```
pub fn scan(model: &Model<Bernoulli>) -> Result<FixedPoints> {
    let map = Map(model);
    let node = |index: usize| index as f64 / CELLS as f64;
    let misses = (0..=CELLS).map(|index| map.miss(node(index)));
    let misses: Vec<f64> = misses.collect::<Result<_>>()?;
    let hit = |index: usize| misses.get(index).is_some_and(|miss| miss.abs() <= MISS);

    let mut points = Vec::new();
    let mut candidates = Vec::new();
    let mut index = 0;
    while index <= CELLS {
        let (here, miss) = (node(index), misses[index]);
        if hit(index) && hit(index + 1) {
            let last = (index..).take_while(|&next| hit(next)).last();
            let last = last.unwrap_or(index);
            let on_diagonal = |f| Ok(map.miss(f)?.abs() <= MISS);
            points.push(FixedPoint {
                at: bisect(here, node(index.saturating_sub(1)), on_diagonal)?[0],
                up_to: Some(bisect(node(last), node(CELLS.min(last + 1)), on_diagonal)?[0]),
                stability: Stability::Neutral,
            });
            index = last + 1;
            continue;
        }
        let (before, after) = (index.saturating_sub(1), CELLS.min(index + 1));
        // Where the map is flat, its value is the only candidate, however narrow the step.
        candidates.extend([here, map.rate(here)?]);
        if miss * misses[after] < 0.0 {
            let same_side = |f| Ok(map.miss(f)? * miss > 0.0);
            candidates.extend(bisect(here, node(after), same_side)?);
        }
        let least = |other: usize| miss.abs() < misses[other].abs() || other == index;
        if least(before) && miss.abs() <= misses[after].abs() {
            candidates.push(map.least_miss(node(before), node(after))?);
        }
        index += 1;
    }

    let mut hits = Vec::new();
    for at in candidates {
        let miss = map.miss(at)?.abs();
        // Just short of a jump that starts on the diagonal, the next round falls over the edge.
        if miss <= MISS && map.miss(map.rate(at)?)?.abs() <= APART {
            hits.push((miss, at));
        }
    }
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, at) in hits {
        let covers = |point: &FixedPoint| {
            (point.at - APART..point.up_to.unwrap_or(point.at) + APART).contains(&at)
        };
        if !points.iter().any(covers) {
            points.push(FixedPoint {
                at,
                up_to: None,
                stability: map.stability(at)?,
            });
        }
    }
    points.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(FixedPoints {
        points,
        exact: false,
    })
}

/// f ↦ P(Y = 1 | do f).
struct Map<'a>(&'a Model<Bernoulli>);

impl Map<'_> {
    fn rate(&self, forecast: f64) -> Result<f64> {
        Ok(self.0.induced_law(&Bernoulli::new(forecast)?)?.p())
    }

    fn miss(&self, forecast: f64) -> Result<f64> {
        Ok(self.rate(forecast)? - forecast)
    }

    /// The bottom of a dip in the size of the miss, by ternary search.
    fn least_miss(&self, mut low: f64, mut high: f64) -> Result<f64> {
        for _ in 0..80 {
            let third = (high - low) / 3.0;
            if self.miss(low + third)?.abs() <= self.miss(high - third)?.abs() {
                high -= third;
            } else {
                low += third;
            }
        }
        Ok(low)
    }

    /// Follows retraining from each side for a few rounds: one round may overshoot and the next return.
    fn stability(&self, point: f64) -> Result<Stability> {
        const NUDGE: f64 = 1e-5;
        const ROUNDS: usize = 16;
        let mut sides = Vec::new();
        for start in [point - NUDGE, point + NUDGE] {
            if (0.0..=1.0).contains(&start) {
                let end = (0..ROUNDS).try_fold(start, |forecast, _| self.rate(forecast))?;
                sides.push(match (end - point).abs() - NUDGE {
                    change if change.abs() <= 1e-14 => Stability::Neutral,
                    change if change < 0.0 => Stability::Attracting,
                    _ => Stability::Repelling,
                });
            }
        }
        Ok(Stability::of_sides(&sides))
    }
}

/// Two neighbouring numbers between which `holds` changes, given that it holds at `inside`.
fn bisect(
    mut inside: f64,
    mut outside: f64,
    holds: impl Fn(f64) -> Result<bool>,
) -> Result<[f64; 2]> {
    for _ in 0..100 {
        let middle = inside.midpoint(outside);
        if holds(middle)? {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    Ok([inside, outside])
}
