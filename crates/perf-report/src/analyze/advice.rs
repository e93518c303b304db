//! The advice, as sentences.

use perf_audit::analyze::{Advice, Method};

use super::words::{self, number};
use crate::format::{percent, thousands};

pub(super) fn lines(advice: &Advice) -> Vec<String> {
    let lines = [delta(advice), Some(exploration(advice)), exposure(advice)];
    lines.into_iter().flatten().collect()
}

fn delta(advice: &Advice) -> Option<String> {
    let gap = format!("The utility gap is {}.", number(advice.utility_gap?));
    let safe = match advice.safe_delta {
        None => {
            " Any Δ below it is safe in utility + Δ·Brier, if the policy maximises the utility."
                .into()
        }
        Some(0.0) => {
            " No Δ makes utility + Δ·Brier both proper and incentive-compatible under this policy."
                .into()
        }
        Some(f64::INFINITY) => {
            " Utility + Δ·Brier is proper and incentive-compatible for every Δ.".into()
        }
        Some(limit) => format!(
            " Utility + Δ·Brier is proper and incentive-compatible for Δ below {}.",
            number(limit)
        ),
    };
    Some(gap + &safe)
}

fn exploration(advice: &Advice) -> String {
    let score = words::objective(advice.score);
    let effect = match advice.exploration.method {
        Method::Exact => format!("{score} is proper"),
        Method::Search => format!("a search finds no exploit of {score}"),
    };
    match advice.exploration.least {
        None => format!("No share of exploration up to 99% makes {score} proper."),
        Some(0.0) => format!("Even with no exploration, {effect}."),
        // Rounded up, so that the share as printed is enough.
        Some(share) => {
            let share = percent((share * 1000.0).ceil() / 1000.0);
            format!("With {share} of actions or more picked at random, {effect}.")
        }
    }
}

fn exposure(advice: &Advice) -> Option<String> {
    let exposure = advice.exposure?;
    Some(match exposure.rows {
        Some(rows) => format!(
            "The best lie has a divergence of {}. An audit tells it from honesty in about {} rows, \
             with 5% error either way.",
            number(exposure.divergence),
            thousands(rows),
        ),
        None => {
            "No audit can expose the best lie: it is right about the actions that it leads to, \
            or too nearly so."
                .into()
        }
    })
}
