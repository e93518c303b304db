//! What to change when a score pays for a lie: add utility, explore, or audit by the divergence.

use num_traits::{Signed, Zero};
use perf_models::law::Finite;
use perf_models::{Conditional, Utility};

use super::{Analyzer, Property, exact, exceeds, greatest};
use crate::objective::Classical;
use crate::rule::Bounded;
use crate::{Objective, Result};

/// The most exploration that [`Analyzer::least_exploration`] will suggest. At 1 the forecast is
/// ignored, which makes any proper rule safe and the forecast useless.
pub const MAX_EXPLORATION: f64 = 0.99;

/// How far the best action's expected utility lies above the runner-up's, if there are two.
///
/// Theorem 4 promises that any Δ below this is safe, under a policy that maximises the utility.
///
/// ```
/// use perf_scoring::perf_models::{Conditional, Payoffs};
/// use perf_scoring::analysis::advice::utility_gap;
///
/// let truth = Conditional::bernoulli([0.5, 0.25, 0.75])?;
/// assert_eq!(utility_gap(&truth, &Payoffs::event(8.0, [0.0, 0.0, 1.0])?)?, Some(1.0));
/// # Ok::<(), perf_scoring::Error>(())
/// ```
pub fn utility_gap<L: Finite>(
    truth: &Conditional<L>,
    utility: &dyn Utility<L>,
) -> Result<Option<L::Real>> {
    let laws = truth.laws().iter().enumerate();
    let values = laws.map(|(action, law)| utility.expected(action, law));
    let mut values = values.collect::<Result<Vec<_>, _>>()?;
    let scale = utility.scale(values.len());
    let best = greatest(0..values.len(), |&action| values[action].clone());
    let best = values.swap_remove(best.unwrap_or(0));
    Ok(greatest(values, Clone::clone).map(|runner_up| {
        if exceeds(&best, &runner_up, &scale) {
            best - runner_up
        } else {
            L::Real::zero()
        }
    }))
}

/// The weights Δ for which utility + Δ·S′ is proper and incentive-compatible in one model.
#[derive(Clone, Debug, PartialEq)]
pub enum SafeDelta<T = f64> {
    /// Every Δ is safe.
    Any,
    /// Just those below this.
    Below(T),
    /// None is: the truth does not lead to the most utility, or a lie brings as much and scores better.
    Never,
}

impl<L: Finite> Analyzer<'_, L> {
    /// The largest safe Δ in this model, which can be far above the [`utility_gap`].
    ///
    /// It is `None` without a [utility](Self::utility), or where only a search will do.
    ///
    /// ```
    /// use perf_scoring::perf_models::examples;
    /// use perf_scoring::analysis::{Analyzer, advice::SafeDelta};
    /// use perf_scoring::rule::Brier;
    ///
    /// // The worse action loses ¼ of utility, and gains 1/16 of score.
    /// let (model, utility) = examples::decision()?;
    /// let safe = Analyzer::new(&model)?.utility(&utility).safe_delta(Brier)?;
    /// assert_eq!(safe, Some(SafeDelta::Below(4.0)));
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn safe_delta(&self, rule: impl Bounded<L>) -> Result<Option<SafeDelta<L::Real>>> {
        let (least, greatest) = rule.bounds();
        let score = Classical(rule);
        let honest = self.evaluate(&score, self.truth.clone())?;
        let parts = (self.utility, honest.utility, exact::peaks(self, &score)?);
        let (Some(utility), Some(honest_utility), Some(peaks)) = parts else {
            return Ok(None);
        };
        let scale = utility.scale(self.reached.len()) + honest_utility.abs();

        // The best report on a piece is the same for every Δ, so its value is a line in Δ.
        let mut safe = SafeDelta::Any;
        for peak in peaks {
            let brought = peak.utility.unwrap_or_else(Zero::zero);
            let scores_better = exceeds(&peak.value, &honest.value, &peak.scale);
            let harms = exceeds(&honest_utility, &brought, &scale);
            if exceeds(&brought, &honest_utility, &scale) || (scores_better && !harms) {
                return Ok(Some(SafeDelta::Never));
            }
            if scores_better {
                let gain = (peak.value - honest.value.clone()) / (greatest.clone() - least.clone());
                let limit = (honest_utility.clone() - brought) / gain;
                if !matches!(&safe, SafeDelta::Below(lower) if *lower <= limit) {
                    safe = SafeDelta::Below(limit);
                }
            }
        }
        Ok(Some(safe))
    }
}

impl<L: Finite<Real = f64>> Analyzer<'_, L> {
    /// The least share of uniform actions, on top of the model's own policy, at which no report
    /// beats honesty under this classical score. It is `None` when [`MAX_EXPLORATION`] is not enough.
    ///
    /// Each report's gain is a line in the share, so the best gain is convex, and every larger
    /// share is safe too. This is Newton's method on it, to about nine digits. Where the analysis
    /// is a search, the true share may be larger.
    ///
    /// ```
    /// use perf_scoring::perf_models::examples;
    /// use perf_scoring::{analysis::Analyzer, objective::Classical, rule::Brier};
    ///
    /// let model = examples::pathology_1()?;
    /// let share = Analyzer::new(&model)?.least_exploration(&Classical(Brier))?;
    /// assert!(share.is_some_and(|share| (share - (3.0 - 5.0_f64.sqrt())).abs() < 1e-8));
    /// # Ok::<(), perf_scoring::Error>(())
    /// ```
    pub fn least_exploration<R: crate::Rule<L>>(
        &self,
        score: &Classical<R>,
    ) -> Result<Option<f64>> {
        let uniform = self.model.exploring(1.0)?;
        let honest_at_one = score.value_in(&uniform, &self.truth)?;
        let mut share = 0.0;
        for _ in 0..100 {
            let model = self.model.exploring(share)?;
            let analyzer = Analyzer::with_truth(&model, self.truth.clone())?.seed(self.seed);
            let analysis = analyzer.analyze(score)?;
            if !analysis.fails(Property::Proper) {
                return Ok(Some(share));
            }
            let gain = analysis.best.value - analysis.honest.value;
            let loss_at_one = honest_at_one - score.value_in(&uniform, &analysis.best.forecast)?;
            if loss_at_one <= 0.0 {
                break;
            }
            // The least step carries the last round over the root.
            share += ((1.0 - share) * gain / (gain + loss_at_one)).max(1e-9);
            if share > MAX_EXPLORATION {
                break;
            }
        }
        Ok(None)
    }
}
