//! The check of forecast invariance, in figures and in words.

use perf_scoring::decision::{self, Association, Untestable};
use serde::Serialize;

/// The p-value below which invariance fails.
const LEVEL: f64 = 0.05;

/// Whether the model's version leaves the outcome alone, given the action and the groups.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Invariance {
    /// Whether the test found no dependence at the 5% level. `None` if it could not be made.
    pub passed: Option<bool>,
    /// The same in plain words.
    pub summary: String,
    /// The Cochran–Mantel–Haenszel test. For a vector it is that of the coordinate with the most
    /// evidence, with its p-value multiplied by the number tested.
    pub test: Option<Association>,
    /// Why there is no test.
    pub untestable: Option<Untestable>,
    /// The used rows that the test leaves out, because they have no version.
    pub blank_versions: u64,
}

impl Invariance {
    pub(super) fn new(coordinates: &[decision::Invariance], blank_versions: u64) -> Self {
        let results: Vec<_> = coordinates.iter().map(decision::Invariance::test).collect();
        let tests = || results.iter().flatten();
        let test =
            (tests().min_by(|a, b| a.p_value.total_cmp(&b.p_value))).map(|test| Association {
                p_value: (test.p_value * tests().count() as f64).min(1.0),
                ..*test
            });
        let untestable =
            (results.iter().find_map(|result| result.err())).filter(|_| test.is_none());
        let summary = test.map_or_else(|| obstacle(untestable), |test| conclusion(test.p_value));
        Self {
            passed: test.map(|test| test.p_value >= LEVEL),
            summary: summary + caveat(blank_versions),
            test,
            untestable,
            blank_versions,
        }
    }
}

fn caveat(blank_versions: u64) -> &'static str {
    match blank_versions {
        0 => "",
        _ => " This says nothing of the rows with no version.",
    }
}

fn conclusion(p: f64) -> String {
    let evidence = match p {
        ..0.001 => "p < 0.001".to_owned(),
        _ => format!("p = {p:.3}"),
    };
    if p >= LEVEL {
        return format!(
            "No sign that the outcome depends on the model version, given the action and the \
             groups ({evidence})."
        );
    }
    format!(
        "The outcome depends on the model version, given the action and the groups ({evidence}). \
         Either the forecast acts by another route, or actions depend on something that --by \
         leaves out."
    )
}

fn obstacle(untestable: Option<Untestable>) -> String {
    match untestable {
        Some(Untestable::OneVersion) => "The log does not have two model versions.".to_owned(),
        Some(Untestable::WeightsOrClusters) => {
            "The test needs independent rows of equal weight.".to_owned()
        }
        Some(Untestable::TooManyContrasts) => format!(
            "The test takes at most {} model versions times outcome classes.",
            decision::Invariance::MAX_CONTRASTS
        ),
        Some(Untestable::TooLittleData) | None => {
            "Too few rows or events share an action and a group across model versions.".to_owned()
        }
    }
}
