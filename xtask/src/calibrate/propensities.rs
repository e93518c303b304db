//! Simulations of the test of propensities.

use anyhow::Result;
use perf_models::SeededRng;
use perf_scoring::decision::{Propensities, Row};
use rand::Rng;
use rand_distr::StandardNormal;

use super::{Line, Section, percent, replicate, share, within_level};

pub fn section(runs: u64) -> Result<Section> {
    Ok(Section {
        title: "The test of propensities",
        method: "Each row has one of two equally likely contexts, in which action 0 has a chance \
            of 0.7 or 0.4 unless stated. The other actions share the rest. A log has 5,000 rows. \
            In a cluster, all rows share their context and their action. The false alarms are the \
            share of 2,000 runs that contradict the true propensities, and must be at most 1%. For \
            the power, every row holds the chance of action 0 instead.",
        columns: &["Setting", "False alarms", "Power"],
        lines: (policies().iter().map(|policy| policy.line(runs))).collect::<Result<_>>()?,
    })
}

#[derive(Clone, Copy)]
struct Policy {
    name: &'static str,
    rows: u32,
    actions: u32,
    /// The chance of action 0 in each context.
    chances: [f64; 2],
    cluster_size: u32,
    /// The deviation of the logarithm of the sampling weights.
    weights: f64,
    decimals: i32,
    /// Whether like rows are given once, with their count.
    is_counted: bool,
}

fn policies() -> Vec<Policy> {
    let plain = Policy {
        name: "Two actions",
        rows: 5000,
        actions: 2,
        chances: [0.7, 0.4],
        cluster_size: 1,
        weights: 0.0,
        decimals: 15,
        is_counted: false,
    };
    let but = |name, change: fn(&mut Policy)| {
        let mut policy = Policy { name, ..plain };
        change(&mut policy);
        policy
    };
    vec![
        plain,
        but("30 rows", |p| p.rows = 30),
        but("1,000 rows", |p| p.rows = 1000),
        but("Chances 0.55 and 0.45", |p| p.chances = [0.55, 0.45]),
        but("The same, 1,000 rows", |p| {
            (p.chances, p.rows) = ([0.55, 0.45], 1000)
        }),
        but("Chances 0.999 and 0.998", |p| p.chances = [0.9991, 0.9981]),
        but("Chances 1 and 0.3", |p| p.chances = [1.0, 0.3]),
        but("Log-normal weights", |p| p.weights = 1.5),
        but("500 clusters", |p| p.cluster_size = 10),
        but("20 clusters", |p| p.cluster_size = 250),
        but("Counts", |p| p.is_counted = true),
        but("0.125 and 0.014, to two decimals", |p| {
            (p.chances, p.decimals) = ([0.125, 0.014], 2)
        }),
        but("3 actions", |p| p.actions = 3),
        but("3,000 actions", |p| p.actions = 3000),
        but("The same, to four decimals", |p| {
            (p.actions, p.decimals) = (3000, 4)
        }),
    ]
}

impl Policy {
    /// Whether the true propensities are contradicted, and whether the chance of action 0 is.
    fn run(&self, random: &mut SeededRng) -> Result<[bool; 2]> {
        let mut rows = Vec::new();
        for cluster in 0..self.rows / self.cluster_size {
            let context = random.random_range(0..2);
            let action = match random.random_bool(self.chances[context]) {
                true => 0,
                false => random.random_range(1..self.actions),
            };
            let cluster = (self.cluster_size > 1).then_some(cluster);
            rows.extend((0..self.cluster_size).map(|_| (context, action, cluster)));
        }
        rows.sort_unstable();
        let mut columns: [Propensities; 2] = Default::default();
        for alike in rows.chunk_by(|a, b| self.is_counted && a == b) {
            let (context, action, cluster) = alike[0];
            let row = Row {
                weight: (self.weights * random.sample::<f64, _>(StandardNormal)).exp(),
                count: alike.len() as u64,
                cluster,
                ..Row::action(action)
            };
            let first = self.chances[context];
            let other = (1.0 - first) / f64::from(self.actions - 1);
            let taken = if action == 0 { first } else { other };
            let scale = 10_f64.powi(self.decimals);
            for (column, propensity) in columns.iter_mut().zip([taken, first]) {
                column.observe(row, (propensity * scale).round() / scale)?;
            }
        }
        Ok(columns.map(|column| column.contradiction(0).is_some()))
    }

    fn line(&self, runs: u64) -> Result<Line> {
        let runs = replicate(runs, |random| self.run(random))?;
        let [alarms, power] = [0, 1].map(|column| share(&runs, |run| run[column]));
        Ok(Line {
            cells: vec![self.name.to_owned(), percent(alarms), percent(power)],
            holds: within_level(alarms, runs.len(), 0.01),
        })
    }
}
