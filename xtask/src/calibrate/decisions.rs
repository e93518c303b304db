//! Simulations of the values of decision rules, the invariance test and comparisons.

use anyhow::Result;
use perf_models::SeededRng;
use perf_scoring::decision::{
    Contest, Decision, Interval, Invariance, Mean, Observed, Valuation, Worth,
};
use perf_scoring::estimate::{Kind, Row, Settings, Summary};
use rand::Rng;
use rand_distr::StandardNormal;

use super::{Line, Section, percent, replicate, share, within_level};

pub fn sections(quick: bool) -> Result<Vec<Section>> {
    let runs = if quick { 100 } else { 2000 };
    let values = Section {
        title: "Values of decision rules",
        method: "Each row has one of two equally likely contexts. The forecast overrates action 0 \
            and is otherwise wrong by half. Action 0 is the rule shown, valued by the doubly robust \
            formula (DR) or by weighting alone. In a cluster, all rows share their context and \
            their luck. The columns give how often a 95% interval missed the truth, over 2,000 \
            runs: for the gains, how often any one missed. \"Two rules\" is the paired difference \
            of following the forecast and always taking action 0. A run in which the rule is not \
            valued counts as no miss, and has no width. Each rate must be at most 5%.",
        columns: &[
            "Setting",
            "Realised",
            "DR",
            "DR gains",
            "Weighting",
            "Its gains",
            "Two rules",
            "Valued",
            "Median DR width",
        ],
        lines: worlds()
            .iter()
            .map(|world| world.line(runs))
            .collect::<Result<_>>()?,
    };
    let invariance = Section {
        title: "The invariance test",
        method: "Versions are assigned at random and choose among the actions differently. The \
            false alarms are the share of 2,000 runs with p < 0.05 when the outcome depends on the \
            action alone. For the power, the first version also raises the rate, or the mean, by \
            half.",
        columns: &["Setting", "Testable", "False alarms", "Power"],
        lines: TRIALS
            .iter()
            .map(|trial| trial.line(runs))
            .collect::<Result<_>>()?,
    };
    let comparisons = Section {
        title: "Two forecasters",
        method: "A binary outcome has the same rate under every action: 0.3, or where it varies \
            between rows, uniform on 0.1 to 0.9. Each forecaster is off by a fixed amount, or \
            gives 1 less the rate. The difference of their divergences is estimated on one log by \
            paired losses, and on separate logs by MOVER. The columns give how often the 95% \
            interval missed the truth over 2,000 runs, and how often it left out 0.",
        columns: &[
            "Setting",
            "One log: missed",
            "Left out 0",
            "Separate: missed",
            "Left out 0",
        ],
        lines: RIVALS
            .iter()
            .map(|rivals| rivals.line(runs))
            .collect::<Result<_>>()?,
    };
    let propensities = super::propensities::section(runs)?;
    Ok(vec![values, propensities, invariance, comparisons])
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Binary,
    Classes,
    Normal,
    /// With a logarithm of deviation 1.
    LogNormal,
}

/// The chance from which an outcome is made. The rows of a cluster share it.
#[derive(Clone, Copy)]
struct Luck {
    uniform: f64,
    normal: f64,
}

impl Luck {
    fn draw(random: &mut SeededRng) -> Self {
        let (uniform, normal) = (random.random(), random.sample(StandardNormal));
        Self { uniform, normal }
    }
}

impl Outcome {
    fn with_mean(self, mean: f64, luck: Luck) -> f64 {
        match self {
            Self::Binary => f64::from(luck.uniform < mean),
            Self::Classes => f64::from(luck.uniform < mean) + f64::from(luck.uniform < mean / 2.0),
            Self::Normal => mean + 0.5 * luck.normal,
            Self::LogNormal => mean * (luck.normal - 0.5).exp(),
        }
    }
}

#[derive(Clone, Copy)]
struct World {
    name: &'static str,
    rows: u32,
    actions: usize,
    outcome: Outcome,
    /// The greatest mean outcome.
    rate: f64,
    /// The propensity of action 0 in the context where it is best. In the other it is uniform.
    propensity: f64,
    cluster_size: u32,
    /// The deviation of the logarithm of the sampling weights.
    weights: f64,
}

fn worlds() -> Vec<World> {
    let plain = World {
        name: "1,000 rows",
        rows: 1000,
        actions: 2,
        outcome: Outcome::Binary,
        rate: 0.6,
        propensity: 0.5,
        cluster_size: 1,
        weights: 0.0,
    };
    let but = |name, change: fn(&mut World)| {
        let mut world = World { name, ..plain };
        change(&mut world);
        world
    };
    vec![
        plain,
        but("20 rows", |w| w.rows = 20),
        but("Rare events: about 5", |w| w.rate = 0.01),
        but("Mostly no events", |w| w.rate = 0.001),
        but("Propensity 0.02", |w| w.propensity = 0.02),
        but("Propensity 0.002", |w| w.propensity = 0.002),
        but("Rare events, propensity 0.02", |w| {
            (w.rate, w.propensity) = (0.05, 0.02)
        }),
        but("20 actions", |w| (w.actions, w.propensity) = (20, 0.05)),
        but("Log-normal weights", |w| w.weights = 1.5),
        but("50 clusters", |w| w.cluster_size = 20),
        but("5 clusters", |w| w.cluster_size = 200),
        but("Normal outcome", |w| w.outcome = Outcome::Normal),
        but("Normal, 20 rows", |w| {
            (w.outcome, w.rows) = (Outcome::Normal, 20)
        }),
        but("Normal, 10 clusters", |w| {
            (w.outcome, w.cluster_size) = (Outcome::Normal, 100)
        }),
        but("Normal, propensity 0.02", |w| {
            (w.outcome, w.propensity) = (Outcome::Normal, 0.02)
        }),
        but("Log-normal outcome", |w| w.outcome = Outcome::LogNormal),
        but("Log-normal, 50 rows", |w| {
            (w.outcome, w.rows) = (Outcome::LogNormal, 50)
        }),
    ]
}

struct Run {
    misses: [bool; 6],
    width: Option<f64>,
}

impl World {
    /// Action 0 is the best in context 0, and the worst in context 1.
    fn mean(&self, context: usize, action: usize) -> f64 {
        self.rate * [[1.0, 0.5], [0.2, 0.4]][context][action.min(1)]
    }

    fn forecast(&self, context: usize, action: usize) -> f64 {
        self.mean(context, action) * if context + action == 0 { 1.5 } else { 0.5 }
    }

    fn propensity(&self, context: usize, action: usize) -> f64 {
        let first = [self.propensity, 1.0 / self.actions as f64][context];
        if action == 0 {
            first
        } else {
            (1.0 - first) / (self.actions - 1) as f64
        }
    }

    fn value(&self, rule: impl Fn(usize) -> usize) -> f64 {
        self.mean(0, rule(0)).midpoint(self.mean(1, rule(1)))
    }

    fn realised(&self) -> f64 {
        let term = |x, action| self.propensity(x, action) * self.mean(x, action);
        (0..self.actions)
            .map(|action| term(0, action).midpoint(term(1, action)))
            .sum()
    }

    fn simulate(&self, random: &mut SeededRng) -> Result<(Valuation, Valuation, Contest)> {
        let (mut robust, mut weighted, mut contest): (Valuation, Valuation, Contest) =
            Default::default();
        let forecasts: [Vec<f64>; 2] = [0, 1].map(|x| {
            (0..self.actions)
                .map(|action| self.forecast(x, action))
                .collect()
        });
        let mut only_first = vec![0.0; self.actions];
        only_first[0] = self.rate;
        for cluster in 0..self.rows / self.cluster_size {
            let (x, luck) = (random.random_range(0..2), Luck::draw(random));
            for _ in 0..self.cluster_size {
                let is_first = random.random_bool(self.propensity(x, 0));
                let action = if is_first {
                    0
                } else {
                    random.random_range(1..self.actions)
                };
                let taken = Decision {
                    utility: self.outcome.with_mean(self.mean(x, action), luck),
                    range: (self.outcome == Outcome::Binary).then_some([0.0, 1.0]),
                    row: Row {
                        action: action as u32,
                        group: 0,
                        weight: (self.weights * Luck::draw(random).normal).exp(),
                        count: 1,
                        cluster: (self.cluster_size > 1).then_some(cluster),
                    },
                };
                let propensity = self.propensity(x, action);
                robust.observe(&taken, propensity, Some(&forecasts[x]))?;
                weighted.observe(&taken, propensity, None)?;
                contest.observe(&taken, propensity, [&forecasts[x], &only_first])?;
            }
        }
        Ok((robust, weighted, contest))
    }

    fn run(&self, random: &mut SeededRng) -> Result<Run> {
        let (robust, weighted, contest) = self.simulate(random)?;
        let (robust, weighted) = (robust.values(self.actions)?, weighted.values(self.actions)?);
        let (first, follow, realised) = (self.value(|_| 0), self.value(|x| x), self.realised());
        let gain_misses = |worth: Option<Worth>, value: f64| {
            worth.is_some_and(|w| misses(w.gain, value - realised))
        };
        let [[dr, dr_gains], [weighting, weighting_gains]] = [&robust, &weighted].map(|values| {
            let mut always = values.always.iter().enumerate();
            [
                (values.always[0].worth).is_some_and(|worth| misses(worth.value, first)),
                always.any(|(action, rule)| gain_misses(rule.worth, self.value(|_| action)))
                    || gain_misses(values.forecast.and_then(|rule| rule.worth), follow),
            ]
        });
        let paired = (contest.standing()?.difference).is_some_and(|d| misses(d, follow - first));
        let logged = misses(robust.realised, realised);
        Ok(Run {
            misses: [logged, dr, dr_gains, weighting, weighting_gains, paired],
            width: (robust.always[0].worth).map(|worth| worth.value.upper - worth.value.lower),
        })
    }

    fn line(&self, runs: u64) -> Result<Line> {
        let runs = replicate(runs, |random| self.run(random))?;
        let rates: [f64; 6] = std::array::from_fn(|kind| share(&runs, |run| run.misses[kind]));
        let mut widths: Vec<f64> = runs.iter().filter_map(|run| run.width).collect();
        widths.sort_by(f64::total_cmp);
        let median = widths.get(widths.len() / 2).copied().unwrap_or(f64::NAN);
        let mut cells = vec![self.name.to_owned()];
        cells.extend(rates.map(percent));
        cells.extend([
            percent(share(&runs, |run| run.width.is_some())),
            format!("{median:.3}"),
        ]);
        let holds = rates
            .iter()
            .all(|&rate| within_level(rate, runs.len(), 0.05));
        Ok(Line { cells, holds })
    }
}

/// A name, then the rows, the versions, the actions, the outcome and its greatest mean.
struct Trial(&'static str, u32, u32, u32, Outcome, f64);

const TRIALS: [Trial; 8] = [
    Trial("Binary, 1,000 rows", 1000, 2, 2, Outcome::Binary, 0.4),
    Trial("Binary, 60 rows", 60, 2, 2, Outcome::Binary, 0.4),
    Trial("Rare events: about 15", 1000, 2, 2, Outcome::Binary, 0.02),
    Trial("200 actions", 1000, 2, 200, Outcome::Binary, 0.4),
    Trial("10 versions", 1000, 10, 2, Outcome::Binary, 0.4),
    Trial("3 classes, 3 versions", 1000, 3, 2, Outcome::Classes, 0.4),
    Trial("Normal, 3 versions", 1000, 3, 2, Outcome::Normal, 0.4),
    Trial("Log-normal, 200 rows", 200, 2, 2, Outcome::LogNormal, 0.4),
];

impl Trial {
    /// Whether the test rejects, if it can be made.
    fn rejects(&self, effect: f64, random: &mut SeededRng) -> Result<Option<bool>> {
        let &Self(_, rows, versions, actions, outcome, rate) = self;
        let mut invariance = Invariance::default();
        for _ in 0..rows {
            let version = random.random_range(0..versions);
            let is_odd = random.random_bool(if version == 0 { 0.25 } else { 0.75 });
            let action = 2 * random.random_range(0..actions / 2) + u32::from(is_odd);
            let mean =
                rate * if is_odd { 0.5 } else { 1.0 } * if version == 0 { effect } else { 1.0 };
            let observed = match (outcome, outcome.with_mean(mean, Luck::draw(random))) {
                (Outcome::Binary | Outcome::Classes, class) => Observed::Class(class as u32),
                (_, value) => Observed::Real(value),
            };
            invariance.observe(Row::action(action), version, observed)?;
        }
        Ok(invariance.test().ok().map(|test| test.p_value < 0.05))
    }

    fn line(&self, runs: u64) -> Result<Line> {
        let null = replicate(runs, |random| self.rejects(1.0, random))?;
        let shifted = replicate(runs, |random| self.rejects(1.5, random))?;
        let [alarms, power] = [&null, &shifted].map(|runs| share(runs, |run| *run == Some(true)));
        let rates = [share(&null, Option::is_some), alarms, power].map(percent);
        Ok(Line {
            cells: [self.0.to_owned()].into_iter().chain(rates).collect(),
            holds: within_level(alarms, null.len(), 0.05),
        })
    }
}

/// A name, then the rows of a log, the actions, the mean rate and how far a row's lies from it at
/// most, and each forecaster's error: a constant, and a multiple of the row's rate less the mean.
struct Rivals(&'static str, u32, u32, [f64; 2], [[f64; 2]; 2]);

const FIXED: [f64; 2] = [0.3, 0.0];
const VARIED: [f64; 2] = [0.5, 0.4];
const RIGHT: [f64; 2] = [0.0; 2];
const HIGH: [f64; 2] = [0.1, 0.0];
const LOW: [f64; 2] = [-0.1, 0.0];
const BACKWARDS: [f64; 2] = [0.0, -2.0];

const RIVALS: [Rivals; 12] = [
    Rivals("Both right", 1000, 2, FIXED, [RIGHT, RIGHT]),
    Rivals("Equally wrong", 1000, 2, FIXED, [HIGH, LOW]),
    Rivals("One is 10 points off", 1000, 2, FIXED, [RIGHT, HIGH]),
    Rivals("The same, 50 actions", 1000, 50, FIXED, [RIGHT, HIGH]),
    Rivals("The same, 20 rows", 20, 2, FIXED, [RIGHT, HIGH]),
    Rivals(
        "Rare events: about 3",
        1000,
        2,
        [0.003, 0.0],
        [[-0.003, 0.0], [0.01, 0.0]],
    ),
    Rivals("Varied, both right", 1000, 2, VARIED, [RIGHT, RIGHT]),
    Rivals("Varied, equally wrong", 1000, 2, VARIED, [HIGH, LOW]),
    Rivals(
        "Varied, one is 10 points off",
        5000,
        2,
        VARIED,
        [RIGHT, HIGH],
    ),
    Rivals(
        "10 points off against backwards",
        1000,
        2,
        VARIED,
        [HIGH, BACKWARDS],
    ),
    Rivals("The same, 100 rows", 100, 2, VARIED, [HIGH, BACKWARDS]),
    Rivals("The same, 50 actions", 1000, 50, VARIED, [HIGH, BACKWARDS]),
];

impl Rivals {
    /// The paired interval, on the first's log, and the one across both logs.
    fn run(&self, random: &mut SeededRng) -> Result<[Option<Interval>; 2]> {
        let &Self(_, rows, actions, [mean, spread], errors) = self;
        let mut paired = Mean::default();
        let mut divergences = Vec::new();
        for side in 0..2 {
            let mut summary = Summary::new(Kind::Binary)?;
            for _ in 0..rows {
                let offset = spread * random.random_range(-1.0..1.0);
                let forecasts = errors.map(|[bias, slope]| mean + offset + bias + slope * offset);
                let difference = |y: f64| (forecasts[0] - y).powi(2) - (forecasts[1] - y).powi(2);
                let (zero, one) = (difference(0.0), difference(1.0));
                let y = f64::from(random.random_bool(mean + offset));
                summary.observe(
                    Row::action(random.random_range(0..actions)),
                    &[forecasts[side]],
                    y,
                )?;
                if side == 0 {
                    paired.observe(
                        difference(y),
                        Some([zero.min(one), zero.max(one)]),
                        Row::action(0),
                    )?;
                }
            }
            let settings = Settings {
                list: 0,
                ..Settings::default()
            };
            divergences.push(summary.assess(&settings)?.divergence);
        }
        let separate = Interval::between_divergences(&divergences[0], &divergences[1]);
        Ok([paired.interval(), Some(separate)])
    }

    fn line(&self, runs: u64) -> Result<Line> {
        let runs = replicate(runs, |random| self.run(random))?;
        let [first, second] =
            (self.4).map(|[bias, slope]| bias * bias + (slope * self.3[1]).powi(2) / 3.0);
        let rates = [0, 1].map(|design| {
            [first - second, 0.0].map(|value| {
                share(&runs, |run| {
                    run[design].is_some_and(|found| misses(found, value))
                })
            })
        });
        let cells = rates.into_iter().flatten().map(percent);
        Ok(Line {
            cells: [self.0.to_owned()].into_iter().chain(cells).collect(),
            holds: rates
                .iter()
                .all(|rates| within_level(rates[0], runs.len(), 0.05)),
        })
    }
}

fn misses(found: Interval, truth: f64) -> bool {
    !(found.lower <= truth && truth <= found.upper)
}
