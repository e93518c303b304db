//! The exact mean of a statistic, by summing over every sample that a model can give.

use anyhow::Result;
use num_traits::{One, Pow, Zero};
use perf_models::law::Finite;
use perf_models::{Conditional, Exact, Field, Forecast, Joint};
use perf_scoring::estimate::ActionCells;

/// Hands `visit` every way to put `rows` rows into categories with these masses, and its probability.
pub fn each_sample(
    masses: &[Exact],
    rows: usize,
    visit: &mut dyn FnMut(&[usize], Exact) -> Result<()>,
) -> Result<()> {
    fn fill(
        masses: &[Exact],
        left: usize,
        counts: &mut Vec<usize>,
        probability: Exact,
        visit: &mut dyn FnMut(&[usize], Exact) -> Result<()>,
    ) -> Result<()> {
        let Some(mass) = masses.get(counts.len()) else {
            return if left == 0 {
                visit(counts, probability)
            } else {
                Ok(())
            };
        };
        let is_last = counts.len() + 1 == masses.len();
        let mut ways = Exact::one();
        for count in 0..=if mass.is_zero() { 0 } else { left } {
            if !is_last || count == left {
                counts.push(count);
                fill(
                    masses,
                    left - count,
                    counts,
                    &probability * &ways * Pow::pow(mass, count),
                    visit,
                )?;
                counts.pop();
            }
            ways *= Exact::ratio((left - count) as i64, count as i64 + 1);
        }
        Ok(())
    }
    fill(masses, rows, &mut Vec::new(), Exact::one(), visit)
}

/// E of each statistic of the log, when `rows` independent rows follow `joint`.
pub fn expectations<L: Finite<Real = Exact>, const N: usize>(
    empty: &ActionCells<L>,
    joint: &Joint<L>,
    forecast: &Conditional<L>,
    rows: usize,
    statistics: impl Fn(&ActionCells<L>) -> perf_scoring::Result<[Exact; N]>,
) -> Result<[Exact; N]> {
    let mut categories = Vec::new();
    let mut masses = Vec::new();
    for branch in joint.branches() {
        for (class, mass) in branch.law.masses().enumerate() {
            categories.push((branch.action, L::outcome(class)));
            masses.push(&branch.weight * mass);
        }
    }
    let mut means = [(); N].map(|()| Exact::zero());
    each_sample(&masses, rows, &mut |counts, probability| {
        let mut cells = empty.clone();
        for ((action, outcome), &count) in categories
            .iter()
            .zip(counts)
            .filter(|&(_, &count)| count > 0)
        {
            cells.observe_many(*action, forecast.given(*action)?, outcome, count as u64)?;
        }
        for (mean, value) in means.iter_mut().zip(statistics(&cells)?) {
            *mean += &probability * value;
        }
        Ok(())
    })?;
    Ok(means)
}
