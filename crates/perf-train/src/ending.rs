//! Telling how a retraining loop ends, from the path of its forecasts.

use serde::Serialize;

use crate::retraining::distance;

/// Distances up to so many times the sampling noise count as none.
const NOISE_MULTIPLE: f64 = 3.0;
/// No coordinate is taken to have less than this share of the typical one's noise.
const LEAST_NOISE_SHARE: f64 = 0.1;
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
    /// For each point, its difference from a twin that was trained on another draw, if there is one.
    twins: Vec<Vec<f64>>,
    tolerance: f64,
}

impl Path {
    pub fn new(start: Vec<f64>, tolerance: f64) -> Self {
        Self {
            points: vec![start],
            twins: vec![Vec::new()],
            tolerance,
        }
    }

    /// Adds a point, and returns its distances from the last and from its twin.
    pub fn push(&mut self, point: Vec<f64>, twin: Option<Vec<f64>>) -> (f64, f64) {
        self.twins.push(
            point
                .iter()
                .zip(twin.unwrap_or_default())
                .map(|(own, twin)| own - twin)
                .collect(),
        );
        self.points.push(point);
        (self.gap(self.last(), 1), size(&self.twins[self.last()]))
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
        if self.leads_outwards(self.allowed()) {
            return Ending::Diverging;
        }
        if !random || self.last() < FEWEST_NOISY_ROUNDS {
            return Ending::OutOfRounds;
        }
        let even = self.with_even_noise();
        match even.period() {
            Some(1) => Ending::Stable {
                after: self.arrival(),
            },
            // A swing that is barely above the noise may be chance.
            Some(period) if even.typical_gap(1) > 2.0 * even.typical_gap(period) => {
                Ending::Cycling { period }
            }
            _ => Ending::OutOfRounds,
        }
    }

    /// The path with each coordinate in units of its own noise, so that a seldom-taken action does
    /// not hide the movement of the others.
    fn with_even_noise(&self) -> Self {
        let (twins, size) = (&self.twins[self.first() + 1..], self.points[0].len());
        let least = LEAST_NOISE_SHARE * self.noise() / (size as f64).sqrt();
        let scale = |index: usize| match root_mean_square(
            twins.iter().filter_map(|twin| twin.get(index).copied()),
        ) {
            _ if least == 0.0 => 1.0,
            noise => least / noise.max(least),
        };
        let scales: Vec<f64> = (0..size).map(scale).collect();
        let scaled = |points: &[Vec<f64>]| {
            let one = |point: &Vec<f64>| {
                point
                    .iter()
                    .zip(&scales)
                    .map(|(value, scale)| value * scale)
                    .collect()
            };
            points.iter().map(one).collect()
        };
        Self {
            points: scaled(&self.points),
            twins: scaled(&self.twins),
            tolerance: self.tolerance,
        }
    }

    /// The least lag at which the path repeats within its noise.
    fn period(&self) -> Option<usize> {
        let (span, allowed) = (self.last() - self.first(), self.allowed());
        (1..=span.div_ceil(2)).find(|&period| {
            // Steps within the noise must not add up to more than a random walk would.
            let laps = span / period;
            self.typical_gap(period) <= allowed
                && self.gap(self.last(), laps * period) <= allowed * (laps as f64).sqrt()
        })
    }

    /// The first round from which a stable path stays where it ends up.
    fn arrival(&self) -> usize {
        let tail = &self.points[self.first()..];
        let mean = |index: usize| {
            tail.iter()
                .filter_map(|point| point.get(index))
                .sum::<f64>()
                / tail.len() as f64
        };
        let centre: Vec<f64> = (0..tail[0].len()).map(mean).collect();
        let spread = self.noise().max(self.typical_gap(1));
        let has_arrived = |&round: &usize| {
            // The start was not drawn from a sample, so it gets less of the benefit of the doubt.
            let allowed = match round {
                0 => spread / 2.0,
                _ => NOISE_MULTIPLE * spread.max(size(&self.twins[round])),
            };
            distance(&self.points[round], &centre) <= allowed + self.absolute_tolerance()
        };
        (0..self.first())
            .rev()
            .take_while(has_arrived)
            .last()
            .unwrap_or(self.first())
    }

    /// The first round that is judged. Those before are left for the loop to forget its start.
    fn first(&self) -> usize {
        self.last() / 2
    }

    fn noise(&self) -> f64 {
        root_mean_square(self.twins[self.first() + 1..].iter().map(|twin| size(twin)))
    }

    fn allowed(&self) -> f64 {
        NOISE_MULTIPLE * self.noise() + self.absolute_tolerance()
    }

    fn typical_gap(&self, lag: usize) -> f64 {
        root_mean_square((self.first() + lag..=self.last()).map(|round| self.gap(round, lag)))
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
