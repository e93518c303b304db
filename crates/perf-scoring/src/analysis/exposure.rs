//! How long a log the unbiased divergence needs to tell honesty from a lie.

use perf_models::law::{Categorical, Finite};
use perf_models::{Conditional, Joint, SeededRng, seeded};
use rand::Rng;
use rand_distr::Binomial;

use super::Analyzer;
use crate::Result;
use crate::estimate::ActionCells;

/// How often a cut-off may err, either way.
const ERROR_RATE: f64 = 0.05;

const MAX_ROWS: f64 = 1e15;

impl<L: Finite<Real = f64>> Analyzer<'_, L> {
    /// The rows at which some cut-off on the [estimated Brier divergence](ActionCells) passes 95%
    /// of honest logs, and catches 95% of those made under `lie`.
    ///
    /// It comes from seeded logs, 4,000 of each kind at each size (fewer when many actions are
    /// taken), and is rounded up to two digits. It is `None` when no log up to 10¹⁵ rows will do,
    /// as for a lie that is right about every action that it leads to.
    ///
    /// ```
    /// use perf_scoring::perf_models::{Conditional, examples};
    /// use perf_scoring::analysis::Analyzer;
    ///
    /// let model = examples::pathology_2()?;
    /// let rows = Analyzer::new(&model)?.rows_to_expose(&Conditional::bernoulli([0.4, 0.4])?)?;
    /// assert!(rows.is_some_and(|rows| (110..=150).contains(&rows)));
    ///
    /// let model = examples::pathology_1()?;
    /// let rows = Analyzer::new(&model)?.rows_to_expose(&Conditional::bernoulli([0.2, 0.25])?)?;
    /// assert_eq!(rows, None);
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn rows_to_expose(&self, lie: &Conditional<L>) -> Result<Option<u64>> {
        if self.model.correctness(lie)?.observational {
            return Ok(None);
        }
        let honest = Logs::new(&self.truth, &self.model.intervene(&self.truth)?)?;
        let lying = Logs::new(lie, &self.model.intervene(lie)?)?;
        let logs = (100_000 / honest.kinds.len().max(lying.kinds.len())).clamp(200, 4000);
        let rng = &mut seeded(self.seed);
        let mut enough = |rows: f64| -> Result<bool> {
            let cut_off = honest.quantile(rows as u64, logs, 1.0 - ERROR_RATE, rng)?;
            Ok(lying.quantile(rows as u64, logs, ERROR_RATE, rng)? > cut_off)
        };

        let (mut short, mut long) = (1.0, 8.0);
        while !enough(long)? {
            (short, long) = (long, long * 8.0);
            if short > MAX_ROWS {
                return Ok(None);
            }
        }
        for _ in 0..7 {
            let middle = f64::sqrt(short * long).ceil();
            *(if enough(middle)? {
                &mut long
            } else {
                &mut short
            }) = middle;
        }
        let unit = 10_u64.pow((long as u64).ilog10().saturating_sub(1));
        Ok(Some((long as u64).next_multiple_of(unit)))
    }
}

/// The logs that one forecast makes. A log is its count of each kind of row, so its length is free.
struct Logs {
    /// An event is taken as two classes, which doubles every estimate and so moves no comparison.
    stated: Vec<Categorical>,
    /// Each possible action and class, with its probability given that a row is of no earlier kind.
    kinds: Vec<(usize, usize, f64)>,
}

impl Logs {
    fn new<L: Finite<Real = f64>>(forecast: &Conditional<L>, joint: &Joint<L>) -> Result<Self> {
        let stated =
            (forecast.laws().iter()).map(|law| Categorical::from_masses(law.masses().collect()));
        let mut kinds = Vec::new();
        for branch in joint.branches() {
            let masses = branch.law.masses().enumerate();
            kinds.extend(masses.map(|(class, mass)| (branch.action, class, branch.weight * mass)));
        }
        kinds.retain(|&(_, _, mass)| mass > 0.0);
        let mut remaining = 0.0;
        for (_, _, mass) in kinds.iter_mut().rev() {
            remaining += *mass;
            *mass /= remaining;
        }
        Ok(Self {
            stated: stated.collect::<Result<_, _>>()?,
            kinds,
        })
    }

    fn quantile(&self, rows: u64, logs: usize, level: f64, rng: &mut SeededRng) -> Result<f64> {
        let estimates = (0..logs).map(|_| self.estimate(rows, rng));
        let mut estimates: Vec<f64> = estimates.collect::<Result<_>>()?;
        let rank = (level * logs as f64) as usize;
        Ok(*estimates.select_nth_unstable_by(rank, f64::total_cmp).1)
    }

    fn estimate(&self, mut rows: u64, rng: &mut SeededRng) -> Result<f64> {
        let mut cells = ActionCells::categorical(self.stated[0].probs().len());
        for &(action, class, chance) in &self.kinds {
            let count = Binomial::new(rows, chance).map_or(rows, |law| rng.sample(law));
            if count > 0 {
                cells.observe_many(action, &self.stated[action], &class, count)?;
                rows -= count;
            }
        }
        cells.divergence()
    }
}
