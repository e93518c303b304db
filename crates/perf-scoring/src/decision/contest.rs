//! The decisions of two forecasts, valued on one log.

use std::collections::BTreeSet;

use perf_models::Error;
use serde::{Deserialize, Serialize};

use super::tally::{Logged, Tally, opposed};
use super::valuation::{best_action, check_decision, merge_actions};
use super::{ALPHA, Decision, Interval, Mean, Relabel, RuleValue};
use crate::Result;

/// Which of two forecasts leads to the better decisions, from one log with propensities.
///
/// Each forecast's rule takes the action that it values most. Both rules are valued by the doubly
/// robust formula around the average of the two forecasts, so a row on which they agree adds
/// exactly 0 to their difference.
///
/// ```
/// use perf_scoring::decision::{Contest, Decision, Row};
///
/// let mut contest = Contest::default();
/// for (action, utility, count) in [(0, 1.0, 300), (0, 0.0, 700), (1, 1.0, 500), (1, 0.0, 500)] {
///     let row = Row { count, ..Row::action(action) };
///     let decision = Decision { row, utility, range: Some([0.0, 1.0]) };
///     contest.observe(&decision, 0.5, [&[0.1, 0.9], &[0.45, 0.4]])?;
/// }
/// let difference = contest.standing()?.difference.unwrap();
/// assert!((difference.estimate - 0.2).abs() < 1e-12 && difference.lower > 0.0);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    realised: Mean,
    rules: [Tally; 2],
    picked: [BTreeSet<usize>; 2],
    taken: BTreeSet<usize>,
    difference: Mean,
    differing_rows: u64,
}

/// What following each of two forecasts is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Following the first, and following the second.
    pub rules: [RuleValue; 2],
    /// The first's value less the second's, paired by row, if the log can value both.
    pub difference: Option<Interval>,
    /// The rows on which they pick different actions.
    pub differing_rows: u64,
}

impl Contest {
    /// Adds a decision, with each forecaster's utility for each action, or NaN where it has none.
    pub fn observe(
        &mut self,
        decision: &Decision,
        propensity: f64,
        forecasts: [&[f64]; 2],
    ) -> Result<()> {
        check_decision(decision, propensity)?;
        Error::unless_length("second forecasts", forecasts[1].len(), forecasts[0].len())?;
        let picks = [best_action(forecasts[0])?, best_action(forecasts[1])?];
        let [first, second] = [0, 1].map(|side| {
            let (a, b) = (forecasts[0][picks[side]], forecasts[1][picks[side]]);
            // `min` and `max` pass over a NaN, so a lone forecast stands for both.
            let average = a.min(b).midpoint(a.max(b));
            self.picked[side].insert(picks[side]);
            self.rules[side].pick(picks[side], average, decision, propensity)
        });
        let row = decision.row;
        self.difference.add(first - second, None, row);
        self.realised.add(decision.utility, decision.range, row);
        self.taken.insert(decision.action());
        if picks[0] != picks[1] {
            self.differing_rows = self.differing_rows.saturating_add(row.count);
        }
        Ok(())
    }

    /// Adds another summary's rows. After an error, this one holds only some of them.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        self.realised.merge(&other.realised, ids)?;
        self.difference.merge(&other.difference, ids)?;
        self.differing_rows = self.differing_rows.saturating_add(other.differing_rows);
        for side in 0..2 {
            self.rules[side].merge(&other.rules[side], ids)?;
            merge_actions(&mut self.picked[side], &other.picked[side], ids)?;
        }
        merge_actions(&mut self.taken, &other.taken, ids)
    }

    /// The value of each rule, and their difference.
    ///
    /// # Errors
    ///
    /// If there are no rows.
    pub fn standing(&self) -> Result<Standing> {
        let logged = Logged::new(&self.realised)?;
        let [(first, a), (second, b)] = [0, 1].map(|side| {
            self.rules[side].assess(&logged, 2, !self.picked[side].is_subset(&self.taken))
        });
        let difference = a
            .zip(b)
            .zip(self.difference.centred())
            .map(|((a, b), mean)| {
                let levels = [&a, &b].map(|rule| rule.followed.level(ALPHA));
                let wider = levels[usize::from(levels[1].quantile > levels[0].quantile)];
                (mean.interval_with(opposed(&a.followed, &b.followed), wider))
                    .widened(a.doubt + b.doubt)
            });
        Ok(Standing {
            rules: [first, second],
            difference,
            differing_rows: self.differing_rows,
        })
    }
}
