//! The logged decisions beside following the forecast and each always-one-action rule.

use std::collections::BTreeSet;

use perf_models::Error;
use serde::{Deserialize, Serialize};

use super::row::{check_value, relabelled};
use super::tally::{Logged, Tally};
use super::{ALPHA, Decision, Interval, Mean, Relabel, Row, RuleValue};
use super::{MAX_ACTIONS, MAX_CLUSTER_ACTIONS, MAX_FORECAST_ACTIONS};
use crate::Result;

/// What other decision rules would have been worth, from a log with propensities.
///
/// With a forecast utility for every action, rules are valued by the doubly robust formula, and
/// one of them is to follow the forecast: take the action that it values most, the first of
/// equals. Without, the always-one-action rules are valued by weighting alone. See
/// [`Method`](super::Method).
///
/// ```
/// use perf_scoring::decision::{Decision, Row, Support, Valuation};
///
/// // The forecast prefers action 1, and overrates it. Action 2 is never taken.
/// let forecasts = [0.3, 0.9, 0.1];
/// let mut valuation = Valuation::default();
/// for (action, utility, count) in [(0, 1.0, 30), (0, 0.0, 70), (1, 1.0, 50), (1, 0.0, 50)] {
///     let row = Row { count, ..Row::action(action) };
///     let decision = Decision { row, utility, range: Some([0.0, 1.0]) };
///     valuation.observe(&decision, 0.5, Some(&forecasts))?;
/// }
/// let values = valuation.values(3)?;
/// assert!((values.forecast.unwrap().worth.unwrap().value.estimate - 0.5).abs() < 1e-12);
/// assert_eq!(values.always[2].support, Support::Untested);
/// # Ok::<(), perf_scoring::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Valuation {
    realised: Mean,
    always: Vec<Tally>,
    forecast: Tally,
    /// The actions that following the forecast picks on some row.
    picked: BTreeSet<usize>,
}

/// What the logged decisions and the other rules are worth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Values {
    /// The mean utility of the logged decisions.
    pub realised: Interval,
    /// Following the forecast, if every row had forecasts.
    pub forecast: Option<RuleValue>,
    /// Always taking one action, by its id.
    pub always: Vec<RuleValue>,
}

impl Valuation {
    /// Adds a decision that was taken with probability `propensity`.
    ///
    /// `forecasts` is the forecast utility of each action, or NaN where there is none. Give it on
    /// every row or on none. It must not have been fitted to this row's outcome.
    #[inline]
    pub fn observe(
        &mut self,
        decision: &Decision,
        propensity: f64,
        forecasts: Option<&[f64]>,
    ) -> Result<()> {
        check_decision(decision, propensity)?;
        let has_forecasts = !self.picked.is_empty();
        check_alike(self.realised.rows() == 0 || has_forecasts == forecasts.is_some())?;
        if let Some(forecasts) = forecasts {
            let clusters = decision.row.cluster.map_or(0, |id| id as usize + 1);
            let pairs = clusters.saturating_mul(forecasts.len());
            Error::unless_at_most("clusters times actions", pairs, MAX_CLUSTER_ACTIONS)?;
            let best = best_action(forecasts)?;
            self.picked.insert(best);
            (self.forecast).pick(best, forecasts[best], decision, propensity);
            self.make_room(forecasts.len().max(decision.action() + 1));
            for (action, (tally, &own)) in self.always.iter_mut().zip(forecasts).enumerate() {
                // Any stand-in that ignores the logged action keeps the estimate unbiased.
                let forecast = if own.is_nan() { forecasts[best] } else { own };
                tally.pick(action, forecast, decision, propensity);
            }
        }
        if forecasts.is_none_or(|forecasts| decision.action() >= forecasts.len()) {
            self.make_room(decision.action() + 1);
            self.always[decision.action()].follow(decision, propensity);
        }
        (self.realised).add(decision.utility, decision.range, decision.row);
        Ok(())
    }

    fn make_room(&mut self, actions: usize) {
        if self.always.len() < actions {
            self.always.resize_with(actions, Tally::default);
        }
    }

    /// Adds another summary's rows. After an error, this one holds only some of them.
    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        let is_one_empty = self.realised.rows() == 0 || other.realised.rows() == 0;
        check_alike(is_one_empty || self.picked.is_empty() == other.picked.is_empty())?;
        self.realised.merge(&other.realised, ids)?;
        self.forecast.merge(&other.forecast, ids)?;
        merge_actions(&mut self.picked, &other.picked, ids)?;
        for (action, tally) in other.always.iter().enumerate() {
            let action = relabelled("action", ids.actions, action as u32)? as usize;
            Error::unless_at_most("actions to value", action + 1, MAX_ACTIONS)?;
            self.make_room(action + 1);
            self.always[action].merge(tally, ids)?;
        }
        Ok(())
    }

    /// The value of each rule. At least `actions` actions are listed, whether seen or not.
    ///
    /// # Errors
    ///
    /// If there are no rows, or too many actions.
    pub fn values(&self, actions: usize) -> Result<Values> {
        Error::unless_at_most("actions to value", actions, MAX_ACTIONS)?;
        let logged = Logged::new(&self.realised)?;
        let has_forecasts = !self.picked.is_empty();
        let taken = self.always.iter().filter(|tally| tally.rows() > 0).count();
        let rules = taken + usize::from(has_forecasts);
        let unseen = Tally::default();
        let tally = |action: usize| self.always.get(action).unwrap_or(&unseen);
        let picks_untested = self.picked.iter().any(|&action| tally(action).rows() == 0);
        Ok(Values {
            realised: logged.centred.interval(ALPHA),
            forecast: has_forecasts.then(|| self.forecast.assess(&logged, rules, picks_untested).0),
            always: (0..actions.max(self.always.len()))
                .map(|action| tally(action).assess(&logged, rules, false).0)
                .collect(),
        })
    }
}

#[inline]
pub(super) fn check_decision(decision: &Decision, propensity: f64) -> Result<()> {
    check_value(decision.utility, decision.range)?;
    check_propensity(&decision.row, propensity)
}

#[inline]
pub(super) fn check_propensity(row: &Row, propensity: f64) -> Result<()> {
    row.check()?;
    // Below this, the cube of an importance weight could overflow.
    let is_valid = (1e-50..=1.0).contains(&propensity);
    Error::unless(is_valid, "the propensity", propensity, "from 1e-50 to 1")?;
    let found = (row.action as usize).saturating_add(1);
    Ok(Error::unless_at_most(
        "actions to value",
        found,
        MAX_ACTIONS,
    )?)
}

fn check_alike(is_alike: bool) -> Result<()> {
    is_alike.then_some(()).ok_or(crate::Error::Assumption {
        method: "valuing decision rules",
        needs: "forecasts on every row or on none",
    })
}

/// The action with the greatest forecast utility, the first of equals.
#[inline]
pub(super) fn best_action(forecasts: &[f64]) -> Result<usize> {
    Error::unless_at_most(
        "actions with forecasts to value",
        forecasts.len(),
        MAX_FORECAST_ACTIONS,
    )?;
    let (mut best, mut greatest) = (0, f64::NEG_INFINITY);
    for (action, &forecast) in forecasts.iter().enumerate() {
        Error::unless(
            !forecast.is_infinite(),
            "the forecast utility",
            forecast,
            "finite",
        )?;
        if forecast > greatest {
            (best, greatest) = (action, forecast);
        }
    }
    Error::unless_at_least("forecasts", usize::from(greatest.is_finite()), 1)?;
    Ok(best)
}

pub(super) fn merge_actions(
    ours: &mut BTreeSet<usize>,
    theirs: &BTreeSet<usize>,
    ids: &Relabel,
) -> Result<()> {
    for &action in theirs {
        ours.insert(relabelled("action", ids.actions, action as u32)? as usize);
    }
    Ok(())
}
