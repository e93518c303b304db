//! The part of a report that says whether the decisions were good.

use perf_audit::decisions::{
    Findings, Interval, Method, Rule, RuleValue, Support, Utility, Verdict,
};

use crate::chart::{Axis, Colour, Rows};
use crate::format::{fixed, plural, quoted, signed, significant, thousands};
use crate::{Document, Table, Tone};

const TERMINAL_RULES: usize = 3;
const PLOTTED_RULES: usize = 12;
const PAGE_RULES: usize = 200;

pub(crate) const NO_PROPENSITIES: &str = "No row has a propensity, so no rule can be valued.";

pub(crate) const WRONG_PROPENSITIES: &str = "The log contradicts the propensities, so no rule is \
    valued. --propensity must be the chance of the action taken, not of one action on every row.";

/// To follow an answer about utility, if the outcome is unbounded.
pub(crate) fn caveat(is_approximate: bool) -> &'static str {
    match is_approximate {
        true => {
            " This is approximate: the outcome has no bounds, and a rare large one could change it."
        }
        false => "",
    }
}

/// The tone, the answer and its reason, for "Were the decisions good?".
pub fn headline(findings: &Findings) -> (Tone, String, String) {
    let Some(utility) = &findings.utility else {
        let detail = match findings.overlap {
            Some(_) => "Add --value for the outcome, and --cost for any action that has one.",
            None => "Add --value for the outcome, --cost for the actions, and --propensity.",
        };
        return (Tone::Neutral, "Not assessed".into(), detail.into());
    };
    let (tone, answer, reason) = match (utility.verdict, utility.better_rule()) {
        (_, Some(rule)) => (Tone::Fail, "They could have been better", improvement(rule)),
        (Verdict::Good, _) => (
            Tone::Pass,
            "Yes",
            "That beats always taking any one action.".to_owned(),
        ),
        (Verdict::MissingRows, _) => (
            Tone::Unsure,
            "Cannot tell",
            "That beats any one action, but the rows left out could overturn it.".to_owned(),
        ),
        (Verdict::WrongPropensities, _) => {
            (Tone::Unsure, "Cannot tell", WRONG_PROPENSITIES.to_owned())
        }
        (Verdict::NoBaseline, _) => (
            Tone::Neutral,
            "Nothing to compare them with",
            match findings.overlap {
                Some(_) => NO_PROPENSITIES.to_owned(),
                None => "Add --propensity to value other rules.".to_owned(),
            },
        ),
        _ => (Tone::Unsure, "Cannot tell", doubt(utility)),
    };
    let left_out = match utility.missing_outcomes {
        0 => String::new(),
        rows => format!(" This leaves out {} with no outcome.", plural(rows, "row")),
    };
    let realised = with_bounds(&utility.realised);
    let unvalued = (utility.baseline).map_or_else(String::new, |_| unvalued(findings));
    let caveat = caveat(utility.approximate);
    let detail =
        format!("Their utility was {realised} a row. {reason}{left_out}{unvalued}{caveat}");
    (tone, answer.to_owned(), detail)
}

/// To follow a sentence that compares rules: the used rows that it does not speak of, if any.
pub(crate) fn unvalued(findings: &Findings) -> String {
    match blank_propensities(findings) {
        0 => String::new(),
        rows => format!(
            " The comparison leaves out {} with no propensity.",
            plural(rows, "row")
        ),
    }
}

fn blank_propensities(findings: &Findings) -> u64 {
    (findings.overlap.as_ref()).map_or(0, |overlap| overlap.blank_propensities)
}

/// A sentence for each kind of blank that matters to the decisions alone.
pub(crate) fn blanks(findings: &Findings, partial_forecasts: u64) -> impl Iterator<Item = String> {
    let versions = (findings.invariance.as_ref()).map_or(0, |test| test.blank_versions);
    let blanks = [
        (
            "Left out of overlap and of the values of rules",
            blank_propensities(findings),
            "no propensity",
        ),
        ("Left out of the test of invariance", versions, "no version"),
        (
            "Following a forecast picks among fewer actions",
            partial_forecasts,
            "no forecast for some action",
        ),
    ];
    (blanks.into_iter().filter(|&(_, rows, _)| rows > 0))
        .map(|(effect, rows, blank)| format!("{effect}: {} with {blank}.", plural(rows, "row")))
}

fn improvement(rule: &Rule) -> String {
    let gain = (rule.value.worth).map_or_else(String::new, |worth| with_bounds(&worth.gain));
    match &rule.always {
        Some(action) => format!(
            "Always choosing {} would have added {gain}.",
            quoted(action)
        ),
        None => format!("Always following the forecast would have added {gain}."),
    }
}

fn doubt(utility: &Utility) -> String {
    let unvalued = (utility.rules.iter()).filter(|rule| rule.value.worth.is_none());
    match unvalued.count() {
        0 => "No other rule is shown to be better, nor are they all shown to be worse.".into(),
        all if all == utility.rules.len() => "The log can value no other rule.".into(),
        some => format!(
            "No other rule is shown to be better, but the log cannot value {}.",
            plural(some as u64, "rule")
        ),
    }
}

/// Adds the rules beside the logged decisions, and on the page the overlap of each action.
pub fn section(document: &mut Document, findings: &Findings) {
    if let Some(utility) = (findings.utility.as_ref()).filter(|utility| !utility.rules.is_empty()) {
        document.section("Decisions").table(rule_table(utility));
        document.page_only(|page| {
            page.note(method(utility));
            let caption =
                "The utility of other rules beside the logged decisions, with 95% intervals";
            page.figure(&plot(utility), caption);
        });
    } else if let Some(overlap) = &findings.overlap {
        let mut table = (Table::new()
            .left("Action")
            .right("Rows")
            .right("Effective rows"))
        .right("Mean importance weight")
        .page_rows(PAGE_RULES);
        for action in &overlap.actions {
            table.row([
                action.action.clone(),
                thousands(action.rows),
                fixed(action.effective_rows, 0),
                fixed(action.mean_weight, 2),
            ]);
        }
        document.page_only(|page| {
            page.section("Overlap").table(table);
        });
    }
}

fn rule_table(utility: &Utility) -> Table {
    let gain = match utility.approximate {
        true => "Approximate gain over the log",
        false => "Gain over the log",
    };
    let mut table = (Table::new().left("Rule").right("Utility"))
        .right(gain)
        .right("Effective rows")
        .terminal_rows(TERMINAL_RULES)
        .page_rows(PAGE_RULES);
    for rule in &utility.rules {
        let worth = rule.value.worth;
        table.row([
            name(rule),
            worth.map_or(obstacle(&rule.value).into(), |worth| {
                significant(worth.value.estimate, 3)
            }),
            worth.map_or(String::new(), |worth| signed_with_bounds(&worth.gain)),
            fixed(rule.value.effective_rows, 0),
        ]);
        if worth.is_none() {
            table.tone(1, Tone::Unsure);
        }
    }
    table
}

/// Why a rule has no value.
fn obstacle(rule: &RuleValue) -> &'static str {
    match rule.support {
        Support::Untested => "untested",
        _ => "no overlap",
    }
}

fn method(utility: &Utility) -> String {
    let is_robust =
        |rule: &Rule| (rule.value.worth).is_some_and(|w| w.method == Method::DoublyRobust);
    let method = if utility.rules.iter().any(is_robust) {
        "Values are doubly robust: the forecast, corrected by the outcomes over their propensities."
    } else {
        "Each action's rows are weighted by one over their propensity."
    };
    let forecast = if utility.rules.iter().any(|rule| rule.always.is_none()) {
        ""
    } else {
        " To value following the forecast, give one for every action."
    };
    let caveat = if utility.approximate {
        " The outcome has no bounds, so the intervals are approximate."
    } else {
        ""
    };
    format!(
        "{method} The intervals of the gains hold all at once with 95% confidence.{forecast}{caveat}"
    )
}

fn plot(utility: &Utility) -> Rows {
    let mut plot = Rows::new(Axis::new("Utility of a row"));
    if let Some(baseline) = &utility.baseline {
        plot.reference(baseline.estimate, "");
        add_baseline(&mut plot, baseline);
    }
    let valued = (utility.rules.iter()).filter_map(|rule| Some((rule, rule.value.worth?)));
    for (rule, worth) in valued.take(PLOTTED_RULES) {
        let colour = Colour::series(usize::from(rule.always.is_none()));
        add_interval(&mut plot, &name(rule), &worth.value, colour);
    }
    plot
}

pub(crate) fn add_baseline(plot: &mut Rows, baseline: &Interval) {
    add_interval(plot, "The logged decisions", baseline, Colour::INK);
}

pub(crate) fn add_interval(plot: &mut Rows, label: &str, value: &Interval, colour: Colour) {
    plot.interval(label, value.estimate, value.lower, value.upper, colour);
}

fn name(rule: &Rule) -> String {
    match &rule.always {
        Some(action) => format!("Always {}", quoted(action)),
        None => "Follow the forecast".to_owned(),
    }
}

/// An estimate, then its bounds in brackets.
pub(crate) fn with_bounds(value: &Interval) -> String {
    let [estimate, lower, upper] = [value.estimate, value.lower, value.upper];
    // A narrow interval far from 0 needs more digits to show that it has a width.
    let needed = (estimate.abs() / (upper - lower)).log10().ceil() + 1.0;
    let digits = if needed.is_finite() {
        needed.clamp(3.0, 12.0) as usize
    } else {
        3
    };
    let [estimate, lower, upper] = [estimate, lower, upper].map(|x| significant(x, digits));
    format!("{estimate} ({lower} to {upper})")
}

/// The same for a difference.
pub(crate) fn signed_with_bounds(value: &Interval) -> String {
    let [estimate, lower, upper] = [value.estimate, value.lower, value.upper].map(|x| signed(x, 2));
    format!("{estimate} ({lower} to {upper})")
}
