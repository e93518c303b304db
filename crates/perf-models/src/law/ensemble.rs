//! The empirical law of a set of members, with equal or unequal weights.

use perf_math::Real;
use rand::Rng;

use super::formula::{Domain, check_weights};
use super::{Cdf, Law, Sample, Univariate};
use crate::{Error, Field, Result};

/// The law that gives each member the same probability.
///
/// ```
/// use perf_models::law::{Ensemble, Univariate};
///
/// let runs = Ensemble::new([4.0, 1.0, 2.0, 9.0])?;
/// assert_eq!((runs.mean(), runs.quantile(0.5)), (4.0, 2.0));
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    members: Vec<f64>,
}

/// The law that gives each member a probability in proportion to its weight.
///
/// ```
/// use perf_models::law::{Cdf, WeightedEnsemble};
///
/// assert_eq!(WeightedEnsemble::new([5.0, 1.0], [3.0, 1.0])?.cdf(2.0), 0.25);
/// # Ok::<(), perf_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedEnsemble {
    members: Vec<[f64; 2]>,
    /// The total weight up to and including each member.
    cumulative: Vec<f64>,
}

impl Ensemble {
    /// There must be at least one member, and all must be finite.
    pub fn new(members: impl Into<Vec<f64>>) -> Result<Self> {
        let mut members = members.into();
        check_members(&members)?;
        members.sort_unstable_by(f64::total_cmp);
        Ok(Self { members })
    }

    /// The members, in ascending order.
    pub fn members(&self) -> &[f64] {
        &self.members
    }

    fn atoms_mut(&mut self) -> &mut [[f64; 1]] {
        self.members.as_chunks_mut().0
    }

    fn atoms(&self) -> &[[f64; 1]] {
        self.members.as_chunks().0
    }

    /// The probability of the first `count` members.
    fn share_of_first(&self, count: usize) -> f64 {
        count as f64 / self.members.len() as f64
    }
}

impl WeightedEnsemble {
    /// The weights are divided by their sum. None may be negative; members of weight 0 are dropped.
    pub fn new(members: impl AsRef<[f64]>, weights: impl AsRef<[f64]>) -> Result<Self> {
        let (values, weights) = (members.as_ref(), weights.as_ref());
        check_members(values)?;
        check_weights(weights, values.len())?;
        let pairs = values
            .iter()
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0);
        let mut members: Vec<_> = pairs.map(|(&value, &weight)| [value, weight]).collect();
        perf_math::sort::each_lane(&mut members);
        let cumulative = (members.iter())
            .scan(0.0, |total, [_, weight]| {
                *total += weight;
                Some(*total)
            })
            .collect();
        Ok(Self {
            members,
            cumulative,
        })
    }

    /// Each member with its weight as given, in ascending order of the members.
    pub fn members(&self) -> &[[f64; 2]] {
        &self.members
    }

    fn atoms_mut(&mut self) -> &mut [[f64; 2]] {
        &mut self.members
    }

    fn atoms(&self) -> &[[f64; 2]] {
        &self.members
    }

    fn share_of_first(&self, count: usize) -> f64 {
        let total = self.cumulative[self.cumulative.len() - 1];
        count
            .checked_sub(1)
            .map_or(0.0, |last| self.cumulative[last] / total)
    }
}

fn check_members(members: &[f64]) -> Result<()> {
    Error::unless_at_least("members", members.len(), 1)?;
    Domain::Finite.check_each("the value", "member", members)
}

/// ∫ (F(x) − [x ≥ y])² dx for ascending members, each alone or followed by its weight.
///
/// Each member adds its distance from y, times its weight, times the weight beyond it. No term is
/// negative, so nothing cancels. With `fair`, a member is not paired with itself; that needs equal
/// weights and two members.
#[inline(always)]
pub fn cramer_of_sorted<R: Real, const K: usize>(members: &[[R; K]], y: R, fair: bool) -> R {
    let zero = y.splat(0.0);
    let mut total = y.splat(members.len() as f64);
    if K > 1 {
        total = zero;
        for member in members {
            total = total + member[K - 1];
        }
    }
    let unit = total.recip();
    let own = if fair { 0.0 } else { 0.5 };
    let (mut sums, mut beyond) = ([zero; 2], [zero; 2]);
    for (low, high) in members.iter().zip(members.iter().rev()) {
        for (side, member, gap) in [(0, low, y - low[0]), (1, high, high[0] - y)] {
            let weight = if K > 1 { member[K - 1] } else { y.splat(1.0) };
            let share = weight * unit * (weight.mul_add(own, beyond[side]) * unit);
            sums[side] = gap.max(0.0).mul_add(share, sums[side]);
            beyond[side] = beyond[side] + weight;
        }
    }
    let plain = (sums[0] + sums[1]) * 2.0;
    if fair {
        plain * (total / (total - 1.0))
    } else {
        plain
    }
}

/// The traits of a law with `atoms` in ascending order and `share_of_first`.
macro_rules! traits_from_atoms {
    ($law:ident) => {
        impl $law {
            /// Each member with its probability.
            fn masses(&self) -> impl Iterator<Item = (f64, f64)> {
                let weight = |atom: &[f64]| atom.get(1).copied().unwrap_or(1.0);
                let total: f64 = self.atoms().iter().map(|atom| weight(atom)).sum();
                self.atoms()
                    .iter()
                    .map(move |atom| (atom[0], weight(atom) / total))
            }
        }

        impl Law for $law {
            type Real = f64;
            type Outcome = f64;

            fn expect(&self, mut g: impl FnMut(&f64) -> f64) -> f64 {
                self.masses().map(|(member, mass)| mass * g(&member)).sum()
            }

            fn agrees_with(&self, other: &Self) -> bool {
                let mut steps = self.atoms().iter().chain(other.atoms());
                steps.all(|atom| self.cdf(atom[0]).agrees_with(&other.cdf(atom[0])))
            }
        }

        impl Cdf for $law {
            fn cdf(&self, y: f64) -> f64 {
                self.share_of_first(self.atoms().partition_point(|atom| atom[0] <= y))
            }
        }

        impl Univariate for $law {
            fn mean(&self) -> f64 {
                let median = self.quantile(0.5);
                median + self.expect(|member| member - median)
            }

            fn sd(&self) -> f64 {
                let median = self.quantile(0.5);
                let shift = self.expect(|member| member - median);
                let parts = self
                    .masses()
                    .map(|(member, mass)| mass.sqrt() * (member - median - shift));
                parts.fold(0.0, f64::hypot)
            }

            fn quantile(&self, level: f64) -> f64 {
                let (mut first, mut last) = (0, self.atoms().len() - 1);
                while first < last {
                    let middle = first.midpoint(last);
                    if level < 1.0 && self.share_of_first(middle + 1) >= level {
                        last = middle;
                    } else {
                        first = middle + 1;
                    }
                }
                if level.is_nan() {
                    level
                } else {
                    self.atoms()[first][0]
                }
            }

            fn spread(&self) -> f64 {
                let gaps = self.atoms().windows(2).enumerate().map(|(index, pair)| {
                    let below = self.share_of_first(index + 1);
                    (pair[1][0] - pair[0][0]) * below * (1.0 - below)
                });
                2.0 * gaps.fold(0.0, |sum, term| sum + term)
            }

            fn shifted(&self, by: f64) -> Option<Self> {
                let mut moved = self.clone();
                let atoms = moved.atoms_mut();
                atoms.iter_mut().for_each(|atom| atom[0] += by);
                let is_finite = atoms.iter().all(|atom| atom[0].is_finite());
                is_finite.then_some(moved)
            }

            fn cramer_to(&self, y: f64) -> f64 {
                cramer_of_sorted(self.atoms(), y, false)
            }

            fn cramer_distance(&self, other: &Self) -> f64 {
                let next = |law: &Self, passed: usize| {
                    law.atoms()
                        .get(passed)
                        .map_or(f64::INFINITY, |atom| atom[0])
                };
                let (mut ours, mut theirs, mut total) = (0, 0, 0.0);
                let mut from = next(self, 0).min(next(other, 0));
                loop {
                    if next(self, ours) <= next(other, theirs) {
                        ours += 1;
                    } else {
                        theirs += 1;
                    }
                    let to = next(self, ours).min(next(other, theirs));
                    if to == f64::INFINITY {
                        return total;
                    }
                    total += (to - from)
                        * (self.share_of_first(ours) - other.share_of_first(theirs)).powi(2);
                    from = to;
                }
            }
        }
    };
}

traits_from_atoms!(Ensemble);
traits_from_atoms!(WeightedEnsemble);

impl Sample for Ensemble {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.members[rng.random_range(0..self.members.len())]
    }
}

impl Sample for WeightedEnsemble {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.quantile(rng.random())
    }
}
