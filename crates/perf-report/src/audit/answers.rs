//! The audit's own two answers, in plain words.

use perf_audit::audit::{Assumption, Doubt, Findings, Part, Status, Topic, Verdict};
use perf_audit::log::Kind;

use super::{Units, tables};
use crate::Tone;
use crate::format::{in_words, p_value, plural, quoted};
use crate::keywords::verbatim;

/// The answer and its reason.
pub fn is_it_right(findings: &Findings) -> (&'static str, String) {
    let (units, found) = (Units(findings.kind), &findings.divergence);
    let answer = match findings.verdict {
        Verdict::Pass => "Pass: yes, on the cells examined",
        Verdict::Fail => "Fail: no",
        Verdict::Inconclusive => "Inconclusive",
    };
    let mut sentences = Vec::new();
    if !findings.doubts.contains(&Doubt::NothingToCompare) {
        sentences.push(format!(
            "Its {} is {}{} ({}95% interval {}), and the tolerance is {}. The test of no error at all gives {}.",
            if findings.kind.is_real_law() { "error, the root of its energy divergence," } else { "root-mean-square error" },
            units.error(found.estimate),
            units.suffix(),
            if findings.approximate { "approximate " } else { "" },
            units.bounds(found),
            units.tolerance(findings.tolerance),
            p_value(found.p_value),
        ));
    }
    if findings.verdict == Verdict::Pass && found.p_value < 0.05 {
        sentences.push("So there is some error, but less than the tolerance.".into());
    }
    if let Some(failed) = coordinates(findings, Verdict::Fail) {
        sentences.push(format!("Judged alone, the forecast of {failed} fails."));
    }
    sentences.extend(
        findings
            .doubts
            .iter()
            .map(|&doubt| explain(doubt, findings)),
    );
    if findings.verdict == Verdict::Fail && findings.tolerance == 0.0 {
        sentences.push(
            "The outcome never varies, so any error fails unless you give --tolerance.".into(),
        );
    }
    sentences.extend(
        tolerance_source(findings).map(|source| format!("The default tolerance follows {source}.")),
    );
    // A rarely taken action hardly moves the divergence, however wrong it is.
    let is_off = |part: &Part| {
        tables::is_significant(part) && part.divergence.lower > findings.tolerance.powi(2)
    };
    let off = findings
        .actions
        .iter()
        .filter(|action| is_off(&action.part));
    let off: Vec<String> = off.map(|action| quoted(&action.action)).collect();
    if findings.verdict != Verdict::Fail && !off.is_empty() {
        sentences.push(format!(
            "But for {} alone, the error is above the tolerance.",
            in_words(off, "and", 3)
        ));
    }
    (answer, sentences.join(" "))
}

/// What a default tolerance came from, unless it is 0 or the usual five points.
fn tolerance_source(findings: &Findings) -> Option<String> {
    if !findings.tolerance_is_default || findings.tolerance == 0.0 {
        return None;
    }
    let shares = findings.overall.iter().map(|level| level.observed);
    let seen = shares.enumerate().filter(|&(_, share)| share > 1e-12);
    let (rarest, share) = seen.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    match findings.kind {
        Kind::Binary => {
            (share.min(1.0 - share) < 0.1).then(|| "the rate of the rarer outcome".into())
        }
        Kind::Categorical => (share < 0.1)
            .then(|| format!("the rarest class, {}", quoted(&findings.classes[rarest]))),
        Kind::Mean => Some("the spread of the outcomes".into()),
        Kind::Normal | Kind::Ensemble => {
            Some("the spread of the outcomes and of the errors".into())
        }
    }
}

/// The columns of a vector that have this verdict, if any.
fn coordinates(findings: &Findings, verdict: Verdict) -> Option<String> {
    let all = findings.coordinates.iter();
    let with = all.filter(|one| one.coordinate.verdict == verdict);
    let names: Vec<String> = with.map(|one| quoted(&one.outcome)).collect();
    (!names.is_empty()).then(|| in_words(names, "and", 3))
}

fn explain(doubt: Doubt, findings: &Findings) -> String {
    let (units, unit) = (
        Units(findings.kind),
        if findings.clustered { "cluster" } else { "row" },
    );
    let incomplete = plural(findings.incomplete_rows(), "row");
    match doubt {
        Doubt::NothingToCompare if findings.rows.used == 0 => "No row could be used.".into(),
        Doubt::NothingToCompare => {
            format!("No cell has two {unit}s, so error cannot be told from chance.")
        }
        Doubt::NoVariation | Doubt::WideInterval if findings.divergence.upper.is_infinite() => {
            "The outcome never varies, so a rare large value cannot be ruled out.".into()
        }
        Doubt::NoVariation => {
            "The outcome never varies, so no tolerance follows from it: give --tolerance.".into()
        }
        Doubt::LoneCells => {
            format!("Cells of one {unit} could hide an error that large: use fewer groups.")
        }
        Doubt::JoinedBins => {
            "Unlike forecasts share cells, where their errors could cancel; --bins accepts such cells.".into()
        }
        Doubt::MissingRows if findings.approximate => {
            format!(
                "It would pass, but the outcome has no bounds, so the {incomplete} left out could hide any error."
            )
        }
        Doubt::MissingRows => format!(
            "It would pass, but the {incomplete} left out could bring the error to {}{}.",
            units.error(findings.worst_case_upper),
            units.suffix()
        ),
        Doubt::Coordinates => format!(
            "It would pass, but judged alone, the forecast of {} is inconclusive.",
            coordinates(findings, Verdict::Inconclusive).unwrap_or_default()
        ),
        Doubt::SmallSample => format!(
            "An unbounded outcome needs {} effective rows for a pass.",
            Verdict::MIN_UNBOUNDED_ROWS
        ),
        _ => format!("The interval is too wide for that tolerance: it needs more {unit}s, or a --tolerance of your own."),
    }
}

/// The tone, the answer and its reason.
pub fn what_is_unknown(findings: &Findings) -> (Tone, String, String) {
    let with = |status| {
        findings
            .assumptions
            .iter()
            .filter(move |assumption| assumption.status == status)
    };
    let unchecked = with(Status::NotCheckable).count();
    let (tone, answer) = match with(Status::Failed).count() as u64 {
        0 => (
            Tone::Neutral,
            format!(
                "{} cannot be checked",
                plural(unchecked as u64, "assumption")
            ),
        ),
        failed => (
            Tone::Unsure,
            format!(
                "{} failed, {unchecked} cannot be checked",
                plural(failed, "assumption")
            ),
        ),
    };
    let blind_spot = findings
        .assumptions
        .iter()
        .filter(|assumption| assumption.topic == Topic::Visibility);
    let sentences: Vec<String> = with(Status::Failed)
        .chain(blind_spot)
        .map(summary)
        .collect();
    (tone, answer, sentences.join(" "))
}

/// The verdict on a graph is made of its nodes' names, unquoted.
pub fn summary(assumption: &Assumption) -> String {
    match (assumption.topic, assumption.status) {
        (Topic::WellPosed, Status::Checked | Status::Failed) => verbatim(&assumption.summary),
        _ => assumption.summary.clone(),
    }
}

pub fn topic_name(topic: Topic) -> &'static str {
    match topic {
        Topic::Coverage => "Every action tried",
        Topic::Events => "Enough events",
        Topic::Completeness => "Missing rows harmless",
        Topic::Overlap => "Overlap",
        Topic::Invariance => "Forecast invariance",
        Topic::WellPosed => "Well-posed",
        Topic::Independence => "Independence",
        Topic::Visibility => "Nothing hidden",
    }
}

pub fn status_name(status: Status) -> &'static str {
    match status {
        Status::Checked => "Checked",
        Status::Failed => "Failed",
        Status::NotCheckable => "Not checkable",
    }
}
