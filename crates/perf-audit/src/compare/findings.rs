//! What a comparison finds. These types are the JSON of `performative compare`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Sharpness, Standing};
use crate::audit::{self, Classical, Doubt, Estimate, Verdict};
use crate::decisions::{self, Interval};
use crate::log::{Accounting, Kind};

/// What a comparison finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The forecaster whose decisions are shown to be better. Only the utility can say.
    pub better: Option<Side>,
    /// Whether the utility favours one, but rows left out for a blank could overturn that.
    pub missing_could_overturn: bool,
    /// Whether both were judged on the same rows.
    pub paired: bool,
    /// The kind of outcome and forecast.
    pub kind: Kind,
    /// The classical loss. On separate logs it includes the difficulty of each log's outcomes.
    pub loss: Measure,
    /// The divergence of each audit, on its own finest cells. On one log the difference is that of
    /// the losses, which also counts errors inside a cell.
    pub divergence: Measure,
    /// On separate logs, how much each tells apart within an action and group.
    pub sharpness: Option<Sharpness>,
    /// On one log the value of following each forecast, and on separate logs the realised utility.
    pub utility: Option<Measure>,
    /// Why there is no utility.
    pub no_utility: Option<NoUtility>,
    /// On one log, the evidence about following each forecast.
    pub following: Option<Standing>,
    /// The rows there on which either picks among only some actions, because its forecasts for
    /// the others are blank.
    pub partial_forecasts: u64,
    /// The measures that point different ways.
    pub disagreements: Vec<Disagreement>,
    /// Whether the outcome is unbounded, so that no interval can be guaranteed.
    pub approximate: bool,
    /// The first forecaster and the second.
    pub forecasters: [Forecaster; 2],
    /// The one log, or the first's and the second's.
    pub logs: Vec<LogFindings>,
    /// The actions that only one of two logs has a used row for, sorted.
    pub unshared_actions: Vec<String>,
}

/// One of the two forecasters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// That of `--forecast`.
    First,
    /// That of `--versus` or `--versus-log`.
    Second,
}

/// The two forecasters by one yardstick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measure {
    /// The first's and the second's.
    pub values: [f64; 2],
    /// The first's less the second's, unless a log has no rows.
    pub difference: Option<Interval>,
    /// The one that the whole interval favours, unless [`Sharpness::outweighs_divergence`].
    pub favours: Option<Side>,
    /// The one that the estimate favours, which may be by chance.
    pub leans: Option<Side>,
}

/// Why decisions cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoUtility {
    /// The outcome was given no value.
    NoValue,
    /// A log has no usable row.
    NoRows,
    /// No row of the one log has a propensity.
    NoPropensity,
    /// The one log contradicts its propensities.
    WrongPropensities,
    /// A forecaster gives only the forecast for the action taken.
    TakenActionOnly,
    /// A forecast picks actions that the one log does not cover.
    NoOverlap,
}

/// Two measures that lean different ways, at least one of them beyond chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Disagreement {
    /// Because the logs differ in difficulty. Also when the divergence favours neither.
    LossAndDivergence,
    /// The same two measures, because the loss rewards the sharper forecaster.
    SharpnessAndDivergence,
    /// Only on separate logs, since on one the loss and the divergence are the same test.
    LossAndUtility,
    /// The forecaster that is shown to be more accurate leads to the worse decisions.
    DivergenceAndUtility,
}

/// One forecaster's audit, in short. On one log, a row that lacks either forecast is left out of both.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecaster {
    /// Its column or its file.
    pub name: String,
    /// Whether its root-mean-square error is within the tolerance.
    pub verdict: Verdict,
    /// Why the verdict is inconclusive, if it is.
    pub doubts: Vec<Doubt>,
    /// The tolerance.
    pub tolerance: f64,
    /// The divergence over its own finest cells.
    pub divergence: Estimate,
    /// Its ordinary loss.
    pub classical: Classical,
}

/// What one log says whoever forecasts it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LogFindings {
    /// What became of every row. On one log, a row needs both forecasts.
    pub rows: Accounting,
    /// The actions that have a forecast but no used row, sorted.
    pub untested_actions: Vec<String>,
    /// The mean of a binary outcome.
    pub event_rate: Option<f64>,
    /// Its own decisions. Following the forecast means the first forecast in that log.
    #[serde(flatten)]
    pub decisions: decisions::Findings,
}

impl Findings {
    pub(super) fn of_one_log(
        names: [String; 2],
        audits: [audit::Findings; 2],
        loss: Option<Interval>,
        standing: Result<Standing, NoUtility>,
    ) -> Self {
        let divergence = Measure::of_cost(audits.each_ref().map(|a| a.divergence.estimate), loss);
        let loss = Measure::of_loss(&audits, loss);
        let utility = standing.and_then(|standing| match standing.rules.map(|rule| rule.worth) {
            [Some(a), Some(b)] => Ok(Measure::of_gain(
                [a.value.estimate, b.value.estimate],
                standing.difference,
            )),
            _ => Err(NoUtility::NoOverlap),
        });
        let mut findings = Self::new(names, audits, loss, divergence, None, utility);
        findings.following = standing.ok();
        findings.logs.truncate(1);
        findings
    }

    pub(super) fn of_separate_logs(
        names: [String; 2],
        audits: [audit::Findings; 2],
        loss: Option<Interval>,
        difficulty: [f64; 2],
    ) -> Self {
        let [a, b] = audits.each_ref().map(|audit| audit.divergence);
        let difference = loss.map(|_| Interval::between_divergences(&a, &b));
        let mut divergence = Measure::of_cost([a.estimate, b.estimate], difference);
        let loss = Measure::of_loss(&audits, loss);
        let mut sharpness = Sharpness::new(&audits, difficulty);
        let gap = sharpness.values[0] - sharpness.values[1];
        // Sharpness also depends on the policy, so it only withholds a lead that the loss does not back.
        if (sharpness.favours.zip(divergence.leans))
            .is_some_and(|(sharper, closer)| sharper != closer && loss.favours != Some(closer))
            && gap.abs() > (a.estimate - b.estimate).abs()
        {
            (divergence.favours, divergence.leans) = (None, None);
            sharpness.outweighs_divergence = true;
        }
        let utility = match audits.each_ref().map(|audit| &audit.decisions.utility) {
            [Some(a), Some(b)] => Ok(Measure::of_gain(
                [a.realised.estimate, b.realised.estimate],
                Some(a.realised.minus(&b.realised)),
            )),
            _ if loss.difference.is_none() => Err(NoUtility::NoRows),
            _ => Err(NoUtility::NoValue),
        };
        Self::new(names, audits, loss, divergence, Some(sharpness), utility)
    }

    fn new(
        [first_name, second_name]: [String; 2],
        audits: [audit::Findings; 2],
        loss: Measure,
        divergence: Measure,
        sharpness: Option<Sharpness>,
        utility: Result<Measure, NoUtility>,
    ) -> Self {
        let paired = sharpness.is_none();
        let loss_disagrees =
            loss.opposes(&divergence) || (loss.favours.is_some() && divergence.favours.is_none());
        // A cause is named only if it accounts for a good part of the gap in loss.
        let accounts_for_loss = |[first, second]: [f64; 2]| {
            (first - second) / (loss.values[0] - loss.values[1]) > 1.0 / 3.0
        };
        let cause = sharpness.filter(|_| loss_disagrees);
        let [first, second] = &audits;
        let is_against_utility = |other: &Measure| utility.is_ok_and(|own| own.opposes(other));
        let disagreements = [
            (
                Disagreement::LossAndDivergence,
                cause.is_some_and(|found| accounts_for_loss(found.difficulty)),
            ),
            (
                Disagreement::SharpnessAndDivergence,
                cause.is_some_and(|found| {
                    found.favours.is_some() && accounts_for_loss(found.values.map(|value| -value))
                }),
            ),
            (
                Disagreement::LossAndUtility,
                !paired && is_against_utility(&loss),
            ),
            (
                Disagreement::DivergenceAndUtility,
                divergence.favours.is_some() && is_against_utility(&divergence),
            ),
        ];
        let shifts = (audits.iter())
            .filter_map(|audit| Some(audit.decisions.utility.as_ref()?.missing_could_shift));
        // One log's shift counts once for each forecast's rule.
        let shift: f64 = shifts
            .map(|shift| {
                if paired {
                    2.0 * shift.rule
                } else {
                    shift.realised
                }
            })
            .sum();
        let favoured = utility.ok().and_then(|utility| utility.favours);
        let difference = utility.ok().and_then(|utility| utility.difference);
        let is_safe = difference.is_some_and(|found| found.lower > shift || found.upper < -shift);
        Self {
            better: favoured.filter(|_| is_safe),
            missing_could_overturn: favoured.is_some() && !is_safe,
            paired,
            kind: first.kind,
            loss,
            divergence,
            sharpness,
            utility: utility.ok(),
            no_utility: utility.err(),
            following: None,
            partial_forecasts: 0,
            disagreements: (disagreements.into_iter())
                .filter_map(|(disagreement, holds)| holds.then_some(disagreement))
                .collect(),
            approximate: first.approximate,
            forecasters: [
                Forecaster::new(first_name, first),
                Forecaster::new(second_name, second),
            ],
            unshared_actions: (taken(&first.rows).symmetric_difference(&taken(&second.rows)))
                .map(|&action| action.clone())
                .collect(),
            logs: audits.into_iter().map(LogFindings::new).collect(),
        }
    }
}

fn taken(rows: &Accounting) -> BTreeSet<&String> {
    let actions = rows.names.actions.iter().zip(&rows.actions);
    actions
        .filter_map(|(label, rows)| (rows.used > 0).then_some(label))
        .collect()
}

impl Measure {
    fn of_gain(values: [f64; 2], difference: Option<Interval>) -> Self {
        Self::new(values, difference, [Side::First, Side::Second])
    }

    fn of_cost(values: [f64; 2], difference: Option<Interval>) -> Self {
        Self::new(values, difference, [Side::Second, Side::First])
    }

    fn of_loss(audits: &[audit::Findings; 2], difference: Option<Interval>) -> Self {
        Self::of_cost(
            audits.each_ref().map(|audit| audit.classical.loss),
            difference,
        )
    }

    /// `sides` are those favoured by a difference above 0, and by one below.
    fn new(values: [f64; 2], difference: Option<Interval>, sides: [Side; 2]) -> Self {
        let side = |lower: f64, upper: f64| {
            ((lower > 0.0).then_some(sides[0])).or((upper < 0.0).then_some(sides[1]))
        };
        let favours = difference.and_then(|found| side(found.lower, found.upper));
        Self {
            values,
            difference,
            favours,
            leans: favours.or(difference.and_then(|found| side(found.estimate, found.estimate))),
        }
    }

    fn opposes(&self, other: &Self) -> bool {
        let lean_apart = self.leans.zip(other.leans).is_some_and(|(a, b)| a != b);
        lean_apart && self.favours.or(other.favours).is_some()
    }
}

impl Forecaster {
    fn new(name: String, audit: &audit::Findings) -> Self {
        Self {
            name,
            verdict: audit.verdict,
            doubts: audit.doubts.clone(),
            tolerance: audit.tolerance,
            divergence: audit.divergence,
            classical: audit.classical,
        }
    }
}

impl LogFindings {
    fn new(audit: audit::Findings) -> Self {
        let level = audit.overall.first().filter(|_| audit.kind == Kind::Binary);
        Self {
            event_rate: level.map(|level| level.observed),
            rows: audit.rows,
            untested_actions: audit.untested_actions,
            decisions: audit.decisions,
        }
    }
}
