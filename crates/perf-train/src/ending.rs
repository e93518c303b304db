//! Telling how a retraining loop ends, from the path of its forecasts.

use serde::Serialize;

use crate::retraining::distance;

/// Distances up to so many times the sampling noise count as none.
const NOISE_MULTIPLE: f64 = 3.0;
/// The fewest rounds on which a noisy loop is judged.
const FEWEST_NOISY_ROUNDS: usize = 6;
/// So many steps in a row must lead outwards, none shorter than the last, to be divergence.
const OUTWARD_STEPS: usize = 5;
/// A diverging loop is stopped once it is this many times as far out as it started.
const ESCAPE: f64 = 1e6;

/// How a retraining loop ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    /// Retraining no longer changes the forecast, beyond sampling noise.
    Stable {
        /// How many retraining steps it took to get there.
        after: usize,
    },
    /// The forecasts repeat without settling.
    Cycling {
        /// The length of the shortest cycle, which is at least 2.
        period: usize,
    },
    /// The forecasts move away, in steps that do not shrink.
    Diverging,
    /// None of those could be seen in the rounds allowed.
    OutOfRounds,
}

/// The forecasts of each round, as points.
pub(crate) struct Path {
    points: Vec<Vec<f64>>,
    /// For each point, its distance from a twin that was trained on another draw.
    noise: Vec<f64>,
    tolerance: f64,
}

impl Path {
    pub fn new(start: Vec<f64>, tolerance: f64) -> Self {
        Self {
            points: vec![start],
            noise: vec![0.0],
            tolerance,
        }
    }

    /// Adds a point, and returns the length of the step to it.
    pub fn push(&mut self, point: Vec<f64>, noise: f64) -> f64 {
        self.points.push(point);
        self.noise.push(noise);
        self.gap(self.last(), 1)
    }

    /// The ending of a loop without noise, if it is already certain. A repeat proves a cycle only
    /// when the next point depends on nothing but the last.
    pub fn certain_ending(&self, memoryless: bool) -> Option<Ending> {
        let (last, tolerance) = (self.last(), self.absolute_tolerance());
        let mut shortest = self.gap(last, 1);
        if shortest <= tolerance {
            return Some(Ending::Stable { after: last - 1 });
        }
        for period in (2..=last).filter(|_| memoryless) {
            // An oscillation that dies away slowly also comes back close to where it was.
            let gap = self.gap(last, period);
            if gap <= tolerance && gap <= 1e-6 * shortest {
                return Some(Ending::Cycling { period });
            }
            shortest = shortest.min(gap);
        }
        None
    }

    /// Whether the path is so far out that more rounds would only overflow.
    pub fn has_escaped(&self) -> bool {
        let early = self
            .points
            .iter()
            .take(2)
            .map(|point| size(point))
            .fold(1.0, f64::max);
        let reached = size(&self.points[self.last()]);
        reached > 1e100 || (reached > ESCAPE * early && self.leads_outwards(0.0))
    }

    /// The ending, once the rounds have run out.
    pub fn ending(&self, random: bool) -> Ending {
        let last = self.last();
        // The first half is left for the loop to forget its start.
        let first = last / 2;
        let noise = root_mean_square(self.noise[first + 1..].iter().copied());
        let allowed = NOISE_MULTIPLE * noise + self.absolute_tolerance();
        if self.leads_outwards(allowed) {
            return Ending::Diverging;
        }
        if !random || last < FEWEST_NOISY_ROUNDS {
            return Ending::OutOfRounds;
        }
        let typical_gap =
            |lag: usize| root_mean_square((first + lag..=last).map(|round| self.gap(round, lag)));
        let repeats = |&period: &usize| {
            // Steps within the noise must not add up to more than a random walk would.
            let laps = (last - first) / period;
            typical_gap(period) <= allowed
                && self.gap(last, laps * period) <= allowed * (laps as f64).sqrt()
        };
        match (1..=(last - first).div_ceil(2)).find(repeats) {
            Some(1) => {
                let allowed = allowed.max(NOISE_MULTIPLE * typical_gap(1));
                let has_arrived = |&round: &usize| {
                    let gaps = (first..=last)
                        .map(|later| distance(&self.points[round], &self.points[later]));
                    root_mean_square(gaps) <= allowed.max(NOISE_MULTIPLE * self.noise[round])
                };
                Ending::Stable {
                    after: (0..first)
                        .rev()
                        .take_while(has_arrived)
                        .last()
                        .unwrap_or(first),
                }
            }
            // A swing that is barely above the noise may be chance.
            Some(period) if typical_gap(1) > 2.0 * typical_gap(period) => {
                Ending::Cycling { period }
            }
            _ => Ending::OutOfRounds,
        }
    }

    fn leads_outwards(&self, least_step: f64) -> bool {
        let last = self.last();
        let reach = |round: usize| self.gap(round, round);
        let outwards = |round: usize| {
            let step = self.gap(round, 1);
            step > least_step
                && step >= (1.0 - 1e-9) * self.gap(round - 1, 1)
                && reach(round) > reach(round - 2) + least_step
        };
        last > OUTWARD_STEPS && (last + 1 - OUTWARD_STEPS..=last).all(outwards)
    }

    fn last(&self) -> usize {
        self.points.len() - 1
    }

    fn gap(&self, round: usize, lag: usize) -> f64 {
        distance(&self.points[round], &self.points[round - lag])
    }

    fn absolute_tolerance(&self) -> f64 {
        self.tolerance
            * self
                .points
                .iter()
                .take(2)
                .chain(self.points.last())
                .map(|point| size(point))
                .fold(0.0, f64::max)
    }
}

fn size(point: &[f64]) -> f64 {
    crate::solver::dot(point, point).sqrt()
}

fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let (count, squares) = values.fold((0, 0.0), |(count, squares), value| {
        (count + 1, squares + value * value)
    });
    (squares / f64::from(count.max(1))).sqrt()
}
