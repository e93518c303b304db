//! The evidence about one decision rule, and what it is worth.

use serde::{Deserialize, Serialize};

use super::mean::Centred;
use super::moments::{Level, Spread};
use super::{ALPHA, Decision, Interval, Mean, Relabel, Row};
use crate::Result;

/// A rule is not valued when its mean importance weight is surely this far from 1.
const MAX_UNACCOUNTED: f64 = 0.1;

/// The chance of doubting some rule's importance weights when all are sound.
const FALSE_DOUBT: f64 = 0.01;

/// What a log says about one decision rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleValue {
    /// Whether the log can value it.
    pub support: Support,
    /// The rows on which the logged action was the rule's.
    pub rows: u64,
    /// (Σw)² / Σw² over those rows, where w is the weight over the propensity.
    pub effective_rows: f64,
    /// The mean importance weight. It is near 1 if the propensities are right and the rule's
    /// action had a chance on every row.
    pub mean_weight: f64,
    /// What it is worth, if it is [`Support::Supported`].
    pub worth: Option<Worth>,
}

/// Whether a log can value a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Support {
    /// It can. If the mean importance weight is surely not 1, the intervals allow for any utility
    /// on the share of rows that it leaves unaccounted for.
    Supported,
    /// The log never follows the rule, or the rule picks an action that was never taken.
    Untested,
    /// The mean importance weight is surely below 0.9 or above 1.1: the rule's action had no
    /// chance on many rows, the propensities are wrong, or rows are missing unevenly.
    Unsupported,
}

/// The mean utility of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worth {
    /// How it was estimated.
    pub method: Method,
    /// The mean utility, had the rule chosen every action.
    pub value: Interval,
    /// That less the realised utility, paired by row. The intervals of all the rules that were
    /// valued together hold at once with 95% confidence (Bonferroni).
    pub gain: Interval,
}

/// How a rule d was valued, from utilities u, propensities π and forecast utilities m.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The mean of m(d) + 1{a = d} (u − m(a)) / π. It is unbiased if either π or m is right.
    DoublyRobust,
    /// The mean of u over the rows with a = d, weighted by 1 / π.
    Weighting,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The utility where the log followed the rule, weighted by w / π.
    followed: Mean,
    /// The same, of rows in no cluster, weighted by w² / π: its covariance with the realised mean.
    shared: Spread,
    /// The doubly robust terms, and those less the realised utility.
    robust: Option<Box<[Mean; 2]>>,
}

impl Tally {
    /// Adds a row on which the log followed the rule.
    #[inline]
    pub fn follow(&mut self, decision: &Decision, propensity: f64) {
        let row = decision.row;
        let weight = row.weight / propensity;
        (self.followed).add(decision.utility, decision.range, Row { weight, ..row });
        if row.cluster.is_none() {
            let product = row.count as f64 * row.weight * weight;
            self.shared.add(decision.utility, product);
        }
    }

    /// Adds any row, on which the rule picks `action`, and returns its doubly robust term.
    #[inline]
    pub fn pick(&mut self, action: usize, forecast: f64, taken: &Decision, propensity: f64) -> f64 {
        let mut term = forecast;
        if action == taken.action() {
            term += (taken.utility - forecast) / propensity;
            self.follow(taken, propensity);
        }
        let [value, gain] = &mut **self.robust.get_or_insert_default();
        value.add(term, None, taken.row);
        gain.add(term - taken.utility, None, taken.row);
        term
    }

    pub fn merge(&mut self, other: &Self, ids: &Relabel) -> Result<()> {
        self.followed.merge(&other.followed, ids)?;
        self.shared.merge(&other.shared);
        if let Some(theirs) = &other.robust {
            let ours = self.robust.get_or_insert_default();
            ours[0].merge(&theirs[0], ids)?;
            ours[1].merge(&theirs[1], ids)?;
        }
        Ok(())
    }

    pub fn rows(&self) -> u64 {
        self.followed.rows()
    }

    /// `rules` is how many are valued together.
    pub fn assess(&self, logged: &Logged, rules: usize, picks_untested: bool) -> Assessed {
        let mut rule = RuleValue {
            support: Support::Untested,
            rows: self.rows(),
            effective_rows: 0.0,
            mean_weight: 0.0,
            worth: None,
        };
        let Some(evidence) = self.evidence(logged, rules) else {
            return (rule, None);
        };
        let weight = evidence.mean_weight;
        (rule.effective_rows, rule.mean_weight) =
            (evidence.followed.effective_rows, weight.estimate);
        if picks_untested {
            return (rule, None);
        }
        if weight.upper < 1.0 - MAX_UNACCOUNTED || weight.lower > 1.0 + MAX_UNACCOUNTED {
            rule.support = Support::Unsupported;
            return (rule, None);
        }
        rule.support = Support::Supported;
        rule.worth = Some(self.worth(&evidence, logged, ALPHA / rules as f64));
        (rule, Some(evidence))
    }

    fn evidence(&self, logged: &Logged, rules: usize) -> Option<Evidence> {
        let (mut followed, all) = (self.followed.centred()?, &logged.centred);
        if !followed.is_bounded {
            // What other actions brought is the best guide to what a few rows have not shown.
            followed.range = all.range;
        }
        let clustered = (self.followed).cluster_products(logged.mean, [followed.mean, all.mean]);
        let Spread {
            weight,
            mean,
            squares,
        } = self.shared;
        let products = clustered[1] + squares + weight * (mean - followed.mean) * (mean - all.mean);
        let level = Level::bounded(FALSE_DOUBT / rules as f64);
        let mean_weight = mean_weight(&followed, all, clustered[0] + weight, level);
        // The margin for rounding keeps a log with one sure action free of doubt.
        let is_doubted = mean_weight.upper < 1.0 - 1e-9 || mean_weight.lower > 1.0 + 1e-9;
        let unaccounted = (1.0 - mean_weight.lower).max(mean_weight.upper - 1.0);
        let span = followed.range[1] - followed.range[0];
        Some(Evidence {
            followed,
            covariance: products / (followed.moments.weight() * all.moments.weight()),
            mean_weight,
            doubt: if is_doubted { unaccounted * span } else { 0.0 },
        })
    }

    fn worth(&self, evidence: &Evidence, logged: &Logged, alpha: f64) -> Worth {
        let (followed, all) = (&evidence.followed, &logged.centred);
        let robust = (self.robust.as_deref())
            .filter(|[value, _]| value.rows() == logged.mean.rows())
            .and_then(|[value, gain]| value.centred().zip(gain.centred()));
        let (method, value, gain) = match robust {
            Some((value, gain)) => (
                Method::DoublyRobust,
                value.interval_with(followed.surprise(), followed.level(ALPHA)),
                gain.interval_with(opposed(followed, all), followed.level(alpha)),
            ),
            None => (
                Method::Weighting,
                followed.interval(ALPHA),
                correlated_difference(followed, all, evidence.covariance, alpha),
            ),
        };
        let range = followed.known_range();
        let gains = range.map(|[least, most]| [least - all.range[1], most - all.range[0]]);
        Worth {
            method,
            value: value.widened(evidence.doubt).within(range),
            gain: gain.widened(evidence.doubt).within(gains),
        }
    }
}

/// A rule's value, with the evidence behind it if it is supported.
pub(super) type Assessed = (RuleValue, Option<Evidence>);

/// The realised utility, finished once for all rules.
pub(super) struct Logged<'a> {
    pub mean: &'a Mean,
    pub centred: Centred,
}

impl<'a> Logged<'a> {
    pub fn new(mean: &'a Mean) -> Result<Self> {
        let too_few = perf_models::Error::TooFew {
            what: "rows",
            found: 0,
            needed: 1,
        };
        let centred = mean.centred().ok_or(too_few)?;
        Ok(Self { mean, centred })
    }
}

pub(super) struct Evidence {
    pub followed: Centred,
    /// How far the value could be off for the rows that the weights leave unaccounted for.
    pub doubt: f64,
    covariance: f64,
    mean_weight: Interval,
}

/// The surprises of a difference: either the first mean moves one way, or the second the other.
pub(super) fn opposed(first: &Centred, second: &Centred) -> [f64; 2] {
    let ([down, up], [second_down, second_up]) = (first.surprise(), second.surprise());
    [down.max(second_up), up.max(second_down)]
}

/// ΣB / ΣW, where a unit has importance weight B and weight W, and `products` is ΣBW.
fn mean_weight(followed: &Centred, all: &Centred, products: f64, level: Level) -> Interval {
    let (b, w) = (&followed.moments, &all.moments);
    let ratio = b.weight() / w.weight();
    let squares = (b.second[0] - 2.0 * ratio * products + ratio * ratio * w.second[0]).max(0.0);
    // As for any mean: one more heavy unit, which follows the rule or does not.
    let margin = |surprise: f64, cubes: f64| {
        let spread = (squares + surprise * surprise).sqrt();
        let skewness = 2.0 * (cubes + surprise.powi(3)) / spread.powi(3);
        (surprise + level.deviations(skewness) * spread) / w.weight()
    };
    let down = margin(ratio * w.heavy_weight(), 0.0);
    Interval::around(ratio, [down, margin(b.heavy_weight(), b.third[0])])
}

/// MOVER for correlated estimates. Only the part of each margin that the observed variance
/// explains may cancel: the allowance for what has not been seen stays.
fn correlated_difference(a: &Centred, b: &Centred, covariance: f64, alpha: f64) -> Interval {
    let errors = [a.standard_error(), b.standard_error()];
    let correlation = match errors[0] * errors[1] {
        0.0 => 0.0,
        product => (covariance / product).clamp(-1.0, 1.0),
    };
    let z = Level::bounded(alpha).quantile;
    let combine = |first: f64, second: f64| {
        let shared = correlation * first.min(z * errors[0]) * second.min(z * errors[1]);
        (first * first + second * second - 2.0 * shared)
            .max(0.0)
            .sqrt()
    };
    let ([down, up], [b_down, b_up]) = (a.interval(alpha).margins(), b.interval(alpha).margins());
    Interval::around(a.mean - b.mean, [combine(down, b_up), combine(up, b_down)])
}
