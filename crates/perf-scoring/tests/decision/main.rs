//! Means, values of decision rules and the invariance test, against definitions and references.

mod invariance;
mod mean;
mod propensities;
mod valuation;

use perf_scoring::decision::{Interval, Row};

const UNIT: Option<[f64; 2]> = Some([0.0, 1.0]);

fn times(count: u64) -> Row {
    Row {
        count,
        ..Row::action(0)
    }
}

fn covers(interval: Interval, truth: f64) -> bool {
    interval.lower <= truth && truth <= interval.upper
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

#[track_caller]
fn assert_same(found: Interval, expected: Interval) {
    assert_close(found.estimate, expected.estimate, 1e-9);
    assert_close(found.lower, expected.lower, 1e-9);
    assert_close(found.upper, expected.upper, 1e-9);
}

fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(summary: &T) -> T {
    serde_json::from_str(&serde_json::to_string(summary).unwrap()).unwrap()
}
