//! Global maximisation of a function that jumps where the likeliest action changes.
//!
//! The best lie tends to lie against such a jump, where gradients and moves along one axis stall.
//! Differential evolution does not, since its steps line up with the edge. Each action gets its own
//! population, so that an easy summit does not draw the search away from a higher one.

use std::collections::BTreeMap;

use perf_models::law::Finite;
use perf_models::{SeededRng, seeded};
use rand::Rng;

use super::space::Space;
use crate::Result;

const SAMPLES: usize = 1024;
const MAX_POPULATIONS: usize = 6;
const POPULATION: usize = 32;
const MAX_GENERATIONS: usize = 300;
const MAX_POLISHING_STEPS: usize = 12_000;

/// The value at a point, and the action that it makes likeliest.
#[derive(Clone, Copy)]
pub(super) struct Height {
    pub value: f64,
    pub action: usize,
}

/// Measures a point, which it may first move.
type Measure<'a> = &'a dyn Fn(&mut [f64]) -> Result<Height>;

pub(super) struct Found {
    /// The best point for each of the most promising actions.
    pub points: Vec<Vec<f64>>,
    /// The greatest value.
    pub value: f64,
    /// The largest size of a finite value in the sample.
    pub size: f64,
}

#[derive(Clone)]
struct Member {
    point: Vec<f64>,
    height: Height,
}

pub(super) fn maximise<L: Finite<Real = f64>>(
    space: &Space<L>,
    starts: Vec<Vec<f64>>,
    seed: u64,
    measure: Measure,
) -> Result<Found> {
    let climber = Climber { space, measure };
    let rng = &mut seeded(seed);
    let steering = (0..space.actions()).flat_map(|action| space.steering(action));
    let random = (0..SAMPLES).map(|_| space.random(rng));

    let mut groups: BTreeMap<usize, Vec<Member>> = BTreeMap::new();
    let mut size: f64 = 0.0;
    for point in [space.truth().to_vec()]
        .into_iter()
        .chain(starts)
        .chain(steering)
        .chain(random)
    {
        let member = climber.member(point)?;
        if member.height.value.is_finite() {
            size = size.max(member.height.value.abs());
        }
        groups.entry(member.height.action).or_default().push(member);
    }
    let mut groups: Vec<Vec<Member>> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by(|a, b| b.height.value.total_cmp(&a.height.value));
        group.truncate(POPULATION);
        climber.approach_truth(&mut group[0])?;
    }
    groups.sort_by(|a, b| b[0].height.value.total_cmp(&a[0].height.value));

    let (mut points, mut value) = (Vec::new(), f64::NEG_INFINITY);
    for group in groups.into_iter().take(MAX_POPULATIONS) {
        let mut best = climber.evolve(group, size, rng)?;
        climber.polish(&mut best)?;
        climber.tidy(&mut best, size)?;
        value = value.max(best.height.value);
        points.push(best.point);
    }
    Ok(Found {
        points,
        value,
        size,
    })
}

struct Climber<'a, L> {
    space: &'a Space<'a, L>,
    measure: Measure<'a>,
}

impl<L: Finite<Real = f64>> Climber<'_, L> {
    fn member(&self, mut point: Vec<f64>) -> Result<Member> {
        self.space.confine(&mut point);
        let height = (self.measure)(&mut point)?;
        Ok(Member { point, height })
    }

    /// Moves to `point` if it keeps the action and gains more than `least`, which may be negative.
    fn try_move(&self, member: &mut Member, point: Vec<f64>, least: f64) -> Result<bool> {
        let next = self.member(point)?;
        let better = next.height.action == member.height.action
            && next.height.value > member.height.value + least;
        if better {
            *member = next;
        }
        Ok(better)
    }

    fn approach_truth(&self, member: &mut Member) -> Result<()> {
        for halvings in 1..12 {
            let point = blend(&member.point, self.space.truth(), 0.5_f64.powi(halvings));
            self.try_move(member, point, 0.0)?;
        }
        Ok(())
    }

    /// Evolves a group, of which the first is the best, and gives its best.
    fn evolve(&self, mut group: Vec<Member>, size: f64, rng: &mut SeededRng) -> Result<Member> {
        // An action that few samples reached is given company near them.
        while group.len() < POPULATION {
            let (mut member, far) = (group[0].clone(), self.space.random(rng));
            for share in [0.5, 0.1, 0.01, 0.001] {
                let near = self.member(blend(&member.point, &far, share))?;
                if near.height.action == member.height.action {
                    member = near;
                    break;
                }
            }
            group.push(member);
        }
        let mut best = 0;
        for _ in 0..MAX_GENERATIONS {
            for index in 0..POPULATION {
                let [a, b] = [(); 2].map(|()| &group[rng.random_range(0..POPULATION)].point);
                let (pull, stride): (f64, f64) = (rng.random(), rng.random_range(0.4..1.2));
                let mut trial = blend(&group[index].point, &group[best].point, pull);
                for (x, (a, b)) in trial.iter_mut().zip(a.iter().zip(b)) {
                    *x += stride * (a - b);
                }
                self.try_move(&mut group[index], trial, 0.0)?;
                if group[index].height.value > group[best].height.value {
                    best = index;
                }
            }
            let level = group[best].height.value - 1e-14 * size;
            if group.iter().all(|member| member.height.value >= level) {
                break;
            }
        }
        Ok(group.swap_remove(best))
    }

    /// Steps along each axis, which finishes the job where there are too many for a population.
    fn polish(&self, member: &mut Member) -> Result<()> {
        let (mut step, mut steps) = (0.25, 0);
        while step > 1e-10 && steps < MAX_POLISHING_STEPS {
            let mut moved = false;
            for axis in 0..self.space.dimensions() {
                for change in [step, -step] {
                    let mut point = member.point.clone();
                    point[axis] += change;
                    moved |= self.try_move(member, point, 0.0)?;
                    steps += 1;
                }
            }
            if !moved {
                step /= 4.0;
            }
        }
        Ok(())
    }

    /// Prefers true branches and short decimals where they cost nothing but rounding.
    fn tidy(&self, member: &mut Member, size: f64) -> Result<()> {
        let free = -1e-15 * size - f64::MIN_POSITIVE;
        for unit in [1e6, 1e4, 1e2] {
            for axis in 0..self.space.dimensions() {
                let mut point = member.point.clone();
                point[axis] = (point[axis] * unit).round() / unit;
                self.try_move(member, point, free)?;
            }
        }
        for action in 0..self.space.actions() {
            let mut point = member.point.clone();
            self.space.tell_truth(&mut point, action);
            self.try_move(member, point, free)?;
        }
        Ok(())
    }
}

/// The point a share of the way from one to another.
fn blend(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    let moved = |(from, to): (&f64, &f64)| from + share * (to - from);
    from.iter().zip(to).map(moved).collect()
}
