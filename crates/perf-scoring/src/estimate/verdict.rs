//! From bounds to pass, fail or inconclusive.

use serde::Serialize;

use super::Estimate;

/// Whether the forecast's root-mean-square error, √D, is within the tolerance.
///
/// A pass speaks only of the cells examined. Errors that cancel inside a cell cannot be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The upper bound is below the tolerance.
    Pass,
    /// The lower bound is above it.
    Fail,
    /// Neither is shown.
    Inconclusive,
}

/// A reason for an inconclusive [`Verdict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// No cell has two independent rows.
    NothingToCompare,
    /// The outcome never varies, so the default tolerance is 0, and a mean has no interval.
    NoVariation,
    /// The interval reaches both sides of the tolerance.
    WideInterval,
    /// Cells of one row or one cluster could hide an error of the size of the tolerance.
    LoneCells,
    /// So could the cells that had to hold unlike forecasts.
    JoinedBins,
    /// Rows with no outcome or no forecast could overturn a pass.
    MissingRows,
    /// The outcome is unbounded, and there are fewer than [`Verdict::MIN_UNBOUNDED_ROWS`]
    /// effective rows.
    SmallSample,
    /// A vector passes as a whole, but not on each of its coordinates.
    Coordinates,
}

/// What a verdict rests on. All but the tolerance and the rows are on the scale of D.
pub(super) struct Grounds {
    pub divergence: Estimate,
    pub tolerance: f64,
    pub comparable: bool,
    pub lone_error: f64,
    pub joined_error: f64,
    pub worst_case_upper: f64,
    /// The effective rows, if the outcome is unbounded.
    pub unbounded_rows: Option<f64>,
}

impl Verdict {
    /// With fewer effective rows, an unbounded outcome gets no pass: a rare large value could
    /// have been missed.
    pub const MIN_UNBOUNDED_ROWS: f64 = 500.0;
}

impl Grounds {
    pub fn verdict(&self) -> (Verdict, Vec<Doubt>) {
        let (Estimate { lower, upper, .. }, limit) = (self.divergence, self.tolerance.powi(2));
        if !self.comparable {
            return (Verdict::Inconclusive, vec![Doubt::NothingToCompare]);
        }
        if lower > limit {
            return (Verdict::Fail, Vec::new());
        }
        let wide = upper >= limit && limit > 0.0;
        let decisive = |part: f64| wide && part > 0.0 && (part >= limit || upper - part < limit);
        let doubts = [
            (limit == 0.0, Doubt::NoVariation),
            (wide, Doubt::WideInterval),
            (decisive(self.lone_error), Doubt::LoneCells),
            (decisive(self.joined_error), Doubt::JoinedBins),
            (
                upper < limit && self.worst_case_upper >= limit,
                Doubt::MissingRows,
            ),
            (
                self.unbounded_rows
                    .is_some_and(|rows| rows < Verdict::MIN_UNBOUNDED_ROWS),
                Doubt::SmallSample,
            ),
        ];
        let doubts: Vec<Doubt> = doubts
            .into_iter()
            .filter_map(|(holds, doubt)| holds.then_some(doubt))
            .collect();
        // A bound that is not a number must not pass.
        (
            if doubts.is_empty() && upper < limit {
                Verdict::Pass
            } else {
                Verdict::Inconclusive
            },
            doubts,
        )
    }
}
