//! A comparison in plain words.

use perf_audit::compare::{Disagreement, Findings, LogFindings, Measure, NoUtility, Side};
use perf_audit::decisions::{self, Interval, Support};
use perf_audit::log::Reason;

use crate::audit::Units;
use crate::decisions::{
    NO_PROPENSITIES, WRONG_PROPENSITIES, blanks, caveat, unvalued, with_bounds,
};
use crate::format::{in_words, plural, shortened, significant};
use crate::keywords::verbatim;
use crate::{Tone, accounting};

const LONGEST_NAME: usize = 32;

/// With fewer events, or fewer rows without one, a rate is known only to within a fifth.
const FEW_EVENTS: f64 = 100.0;

pub(super) struct Words<'a> {
    findings: &'a Findings,
    pub names: [String; 2],
}

impl<'a> Words<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        let full = findings.forecasters.each_ref().map(|own| own.name.clone());
        let short = full.each_ref().map(|name| shortened(name, LONGEST_NAME));
        let names = if short[0] == short[1] { full } else { short };
        let names = names.map(verbatim);
        Self { findings, names }
    }

    fn name(&self, side: Side) -> &str {
        &self.names[side as usize]
    }

    fn first_log(&self) -> &decisions::Findings {
        &self.findings.logs[0].decisions
    }

    /// The rows of one log that are left out of both audits because either lacks a forecast.
    pub fn unshared_rows(&self) -> u64 {
        match self.findings.paired {
            true => self.findings.logs[0]
                .rows
                .left_out_for(Reason::BlankForecast),
            false => 0,
        }
    }

    pub fn decisions(&self) -> (Tone, String, String) {
        let Some(utility) = &self.findings.utility else {
            return self.no_utility();
        };
        let following = self.findings.following;
        // Separate logs are compared by their realised utilities, which need no propensity.
        let unvalued = following.map_or_else(String::new, |_| unvalued(self.first_log()));
        if following.is_some_and(|standing| standing.differing_rows == 0) {
            let detail = format!("They pick the same action on every row.{unvalued}");
            return (Tone::Neutral, "Neither".into(), detail);
        }
        let (tone, answer, lead) = self.answer(utility, "gains");
        if self.findings.missing_could_overturn {
            let detail = format!(
                "In utility a row, {lead} The rows left out could overturn that.{unvalued}"
            );
            return (Tone::Unsure, "Cannot tell".into(), detail);
        }
        let basis = match following {
            Some(standing) => format!(
                " They pick different actions on {}.{unvalued}",
                plural(standing.differing_rows, "row")
            ),
            None => " That is the forecaster's doing only if cases were split at random.".into(),
        };
        let caveat = caveat(self.findings.approximate);
        (
            tone,
            answer,
            format!("In utility a row, {lead}{basis}{caveat}"),
        )
    }

    fn no_utility(&self) -> (Tone, String, String) {
        let advice = match self.findings.no_utility {
            Some(NoUtility::NoOverlap) => {
                return (Tone::Unsure, "Cannot tell".into(), self.uncovered());
            }
            Some(NoUtility::WrongPropensities) => {
                return (
                    Tone::Unsure,
                    "Cannot tell".into(),
                    WRONG_PROPENSITIES.into(),
                );
            }
            Some(NoUtility::NoRows) => return no_rows(),
            Some(NoUtility::NoPropensity) if self.first_log().overlap.is_some() => NO_PROPENSITIES,
            Some(NoUtility::NoPropensity) => "Add --propensity to value following each forecast.",
            Some(NoUtility::TakenActionOnly) => {
                "Each needs a forecast for every action, such as 'f_{action}'."
            }
            _ if self.findings.paired => "Add --value, --cost and --propensity.",
            _ => "Add --value for the outcome, and --cost for any action that has one.",
        };
        let detail = format!("{advice} Accuracy alone does not say which to deploy.");
        (Tone::Neutral, "Not assessed".into(), detail)
    }

    fn uncovered(&self) -> String {
        let rules = self
            .findings
            .following
            .iter()
            .flat_map(|standing| standing.rules);
        let reasons = self
            .names
            .iter()
            .zip(rules)
            .filter_map(|(name, rule)| match rule.support {
                Support::Supported => None,
                Support::Untested => Some(format!("The log never tries what {name} picks.")),
                Support::Unsupported => Some(format!(
                    "The propensities do not add up for the actions that {name} picks."
                )),
            });
        reasons.collect::<Vec<_>>().join(" ")
    }

    pub fn accuracy(&self) -> (Tone, String, String) {
        let divergence = &self.findings.divergence;
        match divergence.difference {
            None => return no_rows(),
            Some(found) if found.lower == 0.0 && found.upper == 0.0 => {
                let detail = "They give the same forecast on every row.";
                return (Tone::Neutral, "Neither".into(), detail.into());
            }
            Some(_) => {}
        }
        let sharpness = (self.findings.sharpness).filter(|found| found.outweighs_divergence);
        if let Some(sharper) = sharpness.and_then(|found| found.favours) {
            let [sharper, other] =
                [sharper as usize, 1 - sharper as usize].map(|side| &self.names[side]);
            let detail = format!(
                "{sharper} tells apart more of the outcomes within an action and group. Errors that \
                 cancel in the cells of {other} could outweigh its lower divergence. To tell, put \
                 both forecasts on one log."
            );
            return (Tone::Unsure, "Cannot tell".into(), detail);
        }
        let (tone, answer, lead) = self.answer(divergence, "is lower by");
        let detail = if self.findings.paired {
            format!(
                "In {} on the same rows, {lead}",
                Units(self.findings.kind).loss()
            )
        } else {
            format!("In divergence, each on its own log, {lead}")
        };
        // Being the more accurate is not in itself good news.
        (
            if tone == Tone::Pass {
                Tone::Neutral
            } else {
                tone
            },
            answer,
            detail,
        )
    }

    /// The tone, the winner, and the end of a sentence that gives the lead of whoever is ahead.
    fn answer(&self, measure: &Measure, verb: &str) -> (Tone, String, String) {
        let lead = match measure.leans.zip(measure.difference) {
            Some((side, found)) => {
                format!("{} {verb} {}", self.name(side), with_bounds(&size(found)))
            }
            None => "they are level".to_owned(),
        };
        match measure.favours {
            Some(side) => (Tone::Pass, self.name(side).into(), format!("{lead}.")),
            None => (
                Tone::Unsure,
                "Cannot tell".into(),
                format!("{lead}, which may be chance."),
            ),
        }
    }

    /// Whom a measure favours, to follow its name.
    fn stance(&self, measure: &Measure) -> String {
        match (measure.favours, measure.leans) {
            (Some(side), _) => format!("favours {}", self.name(side)),
            (None, Some(side)) => format!("leans to {}, perhaps by chance", self.name(side)),
            (None, None) => "favours neither".to_owned(),
        }
    }

    pub fn explain(&self, disagreement: Disagreement) -> String {
        let findings = self.findings;
        let loss = format!(
            "The {} {}",
            Units(findings.kind).loss(),
            self.stance(&findings.loss)
        );
        let divergence = match findings.divergence.favours {
            Some(_) => self.stance(&findings.divergence),
            None => "cannot tell them apart".to_owned(),
        };
        let utility = (findings.utility.as_ref()).map_or_else(String::new, |own| self.stance(own));
        match disagreement {
            Disagreement::LossAndDivergence => {
                let difficulty = (findings.sharpness).map_or([f64::NAN; 2], |own| own.difficulty);
                let [first, second] = difficulty.map(|value| significant(value, 3));
                format!(
                    "{loss}, but the divergence {divergence}. The loss also counts how hard each \
                     log's outcomes are to predict: {first} against {second}."
                )
            }
            Disagreement::SharpnessAndDivergence => format!(
                "{loss}, but the divergence {divergence}. The loss also rewards sharpness: telling \
                 apart the outcomes within an action and group."
            ),
            Disagreement::LossAndUtility => format!(
                "{loss}, but the utility {utility}. A loss falls when decisions make the outcome \
                 more predictable, whether or not they make it better."
            ),
            Disagreement::DivergenceAndUtility => format!(
                "Accuracy {divergence}, but the utility {utility}. A forecast can be close for \
                 the actions taken and still rank the actions wrongly. Choose by utility."
            ),
        }
    }

    pub fn limits(&self) -> Vec<String> {
        let findings = self.findings;
        let mut limits = Vec::new();
        if !findings.paired && findings.disagreements.is_empty() {
            limits.push(
                "Losses on separate logs do not compare: each has its own difficulty.".into(),
            );
        }
        if !findings.unshared_actions.is_empty() {
            let actions = a_few(&findings.unshared_actions);
            limits.push(format!("Actions in only one of the logs: {actions}."));
        }
        for (name, log) in self.names.iter().zip(&findings.logs) {
            let own = log_limits(log, findings.partial_forecasts);
            match findings.paired {
                true => limits.extend(own),
                false if own.is_empty() => {}
                false => limits.push(format!("{name}: {}", own.join(" "))),
            }
        }
        if self.unshared_rows() > 0 {
            limits.push(
                "A row that lacks either forecast is left out of both audits, and can keep both \
                 from passing. Audit each forecaster alone for its own verdict."
                    .into(),
            );
        }
        if findings.approximate {
            limits.push("The outcome has no bounds, so the intervals are approximate.".into());
        }
        limits
    }
}

fn log_limits(log: &LogFindings, partial_forecasts: u64) -> Vec<String> {
    let mut limits = accounting::left_out(&log.rows);
    limits.extend(blanks(&log.decisions, partial_forecasts));
    if let Some(rate) = log.event_rate.filter(|_| log.rows.used > 0) {
        let rarer = rate.min(1.0 - rate) * log.rows.used as f64;
        let noun = if rate <= 0.5 { "event" } else { "non-event" };
        if rarer < FEW_EVENTS {
            limits.push(format!("Only {}.", plural(rarer.round() as u64, noun)));
        }
    }
    let (overlap, invariance) = (&log.decisions.overlap, &log.decisions.invariance);
    if !log.untested_actions.is_empty() && overlap.is_none() {
        let actions = a_few(&log.untested_actions);
        limits.push(format!("Never taken, so untested: {actions}."));
    }
    let checks = (overlap.iter().map(|check| (check.passed, &check.summary))).chain(
        invariance
            .iter()
            .map(|check| (check.passed, &check.summary)),
    );
    limits.extend(
        checks
            .filter(|check| check.0 == Some(false))
            .map(|check| check.1.clone()),
    );
    limits
}

fn a_few(actions: &[String]) -> String {
    in_words(actions.iter().map(|action| shortened(action, 40)), "and", 3)
}

fn no_rows() -> (Tone, String, String) {
    (
        Tone::Unsure,
        "Cannot tell".into(),
        "A log has no usable row.".into(),
    )
}

/// A difference from the side of whoever it makes the greater.
fn size(found: Interval) -> Interval {
    if found.estimate >= 0.0 {
        return found;
    }
    Interval {
        estimate: -found.estimate,
        lower: -found.upper,
        upper: -found.lower,
    }
}
