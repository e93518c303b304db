//! What a log says about its decisions.

use perf_scoring::decision::Values;
use serde::Serialize;

use super::{Interval, Invariance, Overlap, RuleValue, Shift};
use crate::log::{Accounting, Reason};

/// What a log says about its decisions. Each part is there if the options allow it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// With a value for the outcome.
    pub utility: Option<Utility>,
    /// With propensities.
    pub overlap: Option<Overlap>,
    /// With a column of randomised model versions.
    pub invariance: Option<Invariance>,
}

/// What the logged decisions were worth, beside other rules.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Utility {
    /// How the logged decisions compare.
    pub verdict: Verdict,
    /// The mean utility of a row.
    pub realised: Interval,
    /// The same on the rows that have a propensity. The rules are valued on those rows alone, and
    /// their gains are over this.
    pub baseline: Option<Interval>,
    /// With propensities: following the forecast, if it covers every action, and then each
    /// always-one-action rule, the most valuable first.
    pub rules: Vec<Rule>,
    /// Whether the outcome is unbounded, so that no interval can be guaranteed.
    pub approximate: bool,
    /// The rows that no figure here speaks of, because they have no outcome.
    pub missing_outcomes: u64,
    /// The rows on which following the forecast picks among only some actions, because the
    /// forecasts for the others are blank.
    pub partial_forecasts: u64,
    /// How far the rows left out for a blank could move the figures.
    pub missing_could_shift: Shift,
}

/// One way to decide, and its value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// The action that it always takes, or `None` if it follows the forecast.
    pub always: Option<String>,
    /// What the log says about it.
    #[serde(flatten)]
    pub value: RuleValue,
}

/// How the logged decisions compare with the other rules, allowing for how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// They beat every always-one-action rule, and following the forecast is not shown to beat them.
    Good,
    /// Some rule would have done better.
    Improvable,
    /// They would be good, but rows left out for a blank could overturn that.
    MissingRows,
    /// The log shows neither.
    Inconclusive,
    /// Without propensities there is nothing to compare them with.
    NoBaseline,
    /// The log contradicts its propensities, so no rule is valued.
    WrongPropensities,
}

impl Utility {
    pub(super) fn new(
        realised: Interval,
        values: Option<&Values>,
        approximate: bool,
        partial_forecasts: u64,
        shift: Shift,
        accounting: &Accounting,
    ) -> Self {
        let rules = values.map_or_else(Vec::new, |values| rules(values, accounting));
        let mut utility = Self {
            verdict: Verdict::Inconclusive,
            realised,
            baseline: values.map(|values| values.realised),
            rules,
            approximate,
            partial_forecasts,
            missing_outcomes: accounting.left_out_for(Reason::MissingOutcome),
            missing_could_shift: shift,
        };
        let leads_by = |margin: f64| {
            let mut always = utility.rules.iter().filter(|rule| rule.always.is_some());
            always.all(|rule| (rule.value.worth).is_some_and(|worth| worth.gain.upper < -margin))
        };
        utility.verdict = match values {
            None => Verdict::NoBaseline,
            _ if utility.better_rule().is_some() => Verdict::Improvable,
            _ if leads_by(shift.gain) => Verdict::Good,
            _ if leads_by(0.0) => Verdict::MissingRows,
            _ => Verdict::Inconclusive,
        };
        utility
    }

    /// Of the rules that are shown to beat the logged decisions, the one that surely gains most.
    pub fn better_rule(&self) -> Option<&Rule> {
        (self.rules.iter())
            .filter_map(|rule| Some((rule, rule.value.worth?.gain.lower)))
            .filter(|(_, gain)| *gain > 0.0)
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|(rule, _)| rule)
    }
}

fn rules(values: &Values, accounting: &Accounting) -> Vec<Rule> {
    let mut rules: Vec<Rule> = by_label(values, accounting)
        .map(|(label, value)| Rule {
            always: Some(label.clone()),
            value: *value,
        })
        .collect();
    let worth = |rule: &Rule| (rule.value.worth).map_or(f64::NEG_INFINITY, |w| w.value.estimate);
    rules.sort_by(|a, b| worth(b).total_cmp(&worth(a)).then(a.always.cmp(&b.always)));
    if let Some(value) = values.forecast {
        let always = None;
        rules.insert(0, Rule { always, value });
    }
    rules
}

pub(super) fn by_label<'a>(
    values: &'a Values,
    accounting: &'a Accounting,
) -> impl Iterator<Item = (&'a String, &'a RuleValue)> {
    accounting.names.actions.iter().zip(&values.always)
}
