//! The estimators of the paper, whose cells are the actions.

use std::collections::BTreeMap;

use num_traits::{One, Zero};
use perf_models::law::Finite;
use perf_models::{Conditional, Draw, Error as Input, Field, Forecast};

use super::residuals::{self, Residuals};
use crate::rule::Log;
use crate::{Result, Rule};

/// The Brier divergence of a finite outcome, estimated with one cell for each action.
///
/// It observes rows and merges, in any [`Field`]. With S and Q the sums of a cell's residuals and
/// of their squares,
///
/// ```text
/// D̂ = (1/n) Σ_a (S² − Q) / (n_a − 1)
/// E D̂ = Σ_a π_a (1 − (1 − π_a)^(n−1)) D(F_a, P_a)
/// ```
///
/// So D̂ is a little low while some action may have only one row, yet its mean is 0 only for an
/// observationally correct forecast. The log score cannot be asked for here: it has no such
/// estimator.
///
/// ```
/// use perf_scoring::perf_models::law::Bernoulli;
/// use perf_scoring::estimate::ActionCells;
///
/// let mut cells = ActionCells::binary();
/// for outcome in [true, true, true, false] {
///     cells.observe(0, &Bernoulli::new(0.25)?, &outcome)?;
/// }
/// assert_eq!(cells.plug_in_divergence()?, 0.25); // (¾ − ¼)², part of which is noise
/// assert_eq!(cells.divergence()?, 0.1875);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ActionCells<L: Finite> {
    cells: BTreeMap<usize, Residuals<L::Real>>,
    classes: usize,
    /// The binary score has one residual, that of class 1. The categorical score has all of them.
    first_scored: usize,
}

impl<T: Field> ActionCells<perf_models::law::Bernoulli<T>> {
    /// No rows yet, of a binary outcome.
    pub fn binary() -> Self {
        Self {
            cells: BTreeMap::new(),
            classes: 2,
            first_scored: 1,
        }
    }
}

impl<T: Field> ActionCells<perf_models::law::Categorical<T>> {
    /// No rows yet, of an outcome with this many classes.
    pub fn categorical(classes: usize) -> Self {
        Self {
            cells: BTreeMap::new(),
            classes,
            first_scored: 0,
        }
    }
}

impl<L: Finite> ActionCells<L> {
    /// Adds a row: the action taken, the forecast for that action, and the outcome.
    pub fn observe(&mut self, action: usize, forecast: &L, outcome: &L::Outcome) -> Result<()> {
        self.observe_many(action, forecast, outcome, 1)
    }

    /// Adds `count` identical rows, of which there must be at least one.
    pub fn observe_many(
        &mut self,
        action: usize,
        forecast: &L,
        outcome: &L::Outcome,
        count: u64,
    ) -> Result<()> {
        Input::unless_at_least("rows", count as usize, 1)?;
        Input::unless_length("classes", forecast.masses().len(), self.classes)?;
        let observed = forecast.class(outcome)?;
        let residual = (forecast.masses().enumerate().skip(self.first_scored))
            .map(|(class, mass)| L::Real::count(usize::from(class == observed)) - mass);
        self.cell(action)
            .observe(L::Real::count(count as usize), L::Real::one(), residual);
        Ok(())
    }

    /// Adds all the rows of another summary.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        Input::unless_length("classes", other.classes, self.classes)?;
        for (&action, cell) in &other.cells {
            self.cell(action).merge(cell);
        }
        Ok(())
    }

    /// D̂, which needs at least one row.
    pub fn divergence(&self) -> Result<L::Real> {
        self.rows(1)?;
        Ok(residuals::divergence(self.cells.values()).unwrap_or_else(Zero::zero))
    }

    /// Σ_a (S² − Q) / (π_a n (n − 1)), which is exactly unbiased from two rows on, given the true
    /// probability of each action.
    ///
    /// ```
    /// use perf_scoring::perf_models::law::Bernoulli;
    /// use perf_scoring::estimate::ActionCells;
    ///
    /// let mut cells = ActionCells::binary();
    /// cells.observe(1, &Bernoulli::new(0.5)?, &true)?;
    /// cells.observe(1, &Bernoulli::new(0.5)?, &true)?;
    /// assert_eq!(cells.divergence_given(&[0.5, 0.5])?, 0.5);
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn divergence_given(&self, propensities: &[L::Real]) -> Result<L::Real> {
        L::Real::check_distribution(propensities, "propensities")?;
        let rows = self.rows(2)?;
        let pairs = rows.clone() * (rows - L::Real::one());
        let terms = self.cells.iter().map(|(&action, cell)| {
            Input::unless_index("action", action, propensities.len())?;
            let propensity = propensities[action].clone();
            Input::unless(
                !propensity.is_zero(),
                "the propensity",
                0.0,
                "above 0 for an action taken",
            )
            .map_err(|error| error.at("action", action))?;
            Ok(cell.pair_sum() / (propensity * pairs.clone()))
        });
        terms.sum()
    }

    /// Σ_a (n_a / n) ‖mean residual‖². It is biased upwards by the noise of the outcomes, and so
    /// rewards steering towards quiet ones. It is here for comparison.
    pub fn plug_in_divergence(&self) -> Result<L::Real> {
        let total: L::Real = self
            .cells
            .values()
            .map(|cell| cell.norm() / cell.weight.clone())
            .sum();
        Ok(total / self.rows(1)?)
    }

    fn cell(&mut self, action: usize) -> &mut Residuals<L::Real> {
        let dimensions = self.classes - self.first_scored;
        self.cells
            .entry(action)
            .or_insert_with(|| Residuals::new(dimensions))
    }

    fn rows(&self, needed: usize) -> Result<L::Real> {
        let rows: L::Real = self.cells.values().map(|cell| cell.weight.clone()).sum();
        Input::unless_at_least("rows", rows.approximate() as usize, needed)?;
        Ok(rows)
    }
}

/// The log score's divergence from the observed frequencies, Σ_a (n_a / n) KL(P̂_a ‖ F_a).
///
/// This is a plug-in estimate: it is biased upwards, and not proper. No unbiased one exists
/// (Kimpara, Frongillo and Waggoner, 2023).
///
/// ```
/// use perf_scoring::perf_models::{Conditional, Draw};
/// use perf_scoring::estimate::log_divergence_plug_in;
///
/// let log = [Draw { action: 0, outcome: true }; 3];
/// assert_eq!(log_divergence_plug_in(&Conditional::bernoulli([0.5])?, log)?, 2.0_f64.ln());
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn log_divergence_plug_in<L: Finite<Real = f64>>(
    forecast: &Conditional<L>,
    log: impl IntoIterator<Item = Draw<L::Outcome>>,
) -> Result<f64>
where
    Log: Rule<L>,
{
    let mut counts: Vec<Vec<f64>> = (forecast.laws().iter())
        .map(|law| vec![0.0; law.masses().len()])
        .collect();
    let mut rows = 0;
    for draw in log {
        let class = forecast
            .given(draw.action)
            .and_then(|law| law.class(&draw.outcome));
        let class = class.map_err(|error| error.at("row", rows))?;
        counts[draw.action][class] += 1.0;
        rows += 1;
    }
    Input::unless_at_least("rows", rows, 1)?;
    let mut divergence = 0.0;
    for (stated, counts) in forecast.laws().iter().zip(counts) {
        let total: f64 = counts.iter().sum();
        if total > 0.0 {
            let observed = L::from_masses(counts.iter().map(|count| count / total).collect())?;
            divergence += total / rows as f64 * Log.divergence(stated, &observed)?;
        }
    }
    Ok(divergence)
}
