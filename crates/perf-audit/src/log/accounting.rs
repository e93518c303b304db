//! What became of every row.

use serde::{Deserialize, Serialize};

use super::Names;
use crate::table::Place;

/// The places kept for each reason.
const EXAMPLES: usize = 3;

/// What became of every row of a log. All figures sum the counts, where there are any.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Accounting {
    /// The rows in the log.
    pub read: u64,
    /// Those that were used. The rest are in `left_out`.
    pub used: u64,
    /// Each reason for which rows were left out. A row counts under the first that applies.
    pub left_out: Vec<LeftOut>,
    /// Lines that repeat the header. They are not rows.
    pub repeated_headers: u64,
    /// The values of `event` that never occur.
    pub absent_events: Vec<String>,
    /// The values that counted as 0 because `event` does not list them, sorted.
    pub non_events: Vec<String>,
    /// The actions that have a forecast but no used row, sorted.
    #[serde(skip)]
    pub untested_actions: Vec<String>,
    /// The rows of each action, by id.
    #[serde(skip)]
    pub actions: Vec<ActionRows>,
    /// The labels behind the ids.
    #[serde(skip)]
    pub names: Names,
}

/// What is known of a piece of a log, before the checks that need all of it.
pub(crate) struct Piece {
    /// It says nothing yet of absent events and non-events.
    pub accounting: Accounting,
    /// The table's rows, whatever their counts.
    pub rows: u64,
    /// The label of each cluster id.
    pub clusters: Vec<String>,
    /// The values of a binary or categorical outcome.
    pub outcomes: Vec<String>,
}

/// The rows left out for one reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Why.
    pub reason: Reason,
    /// How many.
    pub rows: u64,
    /// Where the first few are.
    pub examples: Vec<Place>,
}

impl LeftOut {
    /// Adds `rows` to a list that is sorted by reason. It takes only the `places` that it keeps.
    pub(crate) fn add_to(
        all: &mut Vec<Self>,
        reason: Reason,
        rows: u64,
        places: impl IntoIterator<Item = Place>,
    ) {
        let found = all.binary_search_by_key(&reason, |left_out| left_out.reason);
        let position = found.unwrap_or_else(|position| {
            let examples = Vec::new();
            all.insert(
                position,
                Self {
                    reason,
                    rows: 0,
                    examples,
                },
            );
            position
        });
        let left_out = &mut all[position];
        left_out.rows += rows;
        let room = EXAMPLES.saturating_sub(left_out.examples.len());
        left_out.examples.extend(places.into_iter().take(room));
    }
}

/// Why a row was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It has no action.
    BlankAction,
    /// Its weight is 0.
    ZeroWeight,
    /// It has no forecast for its action, or only part of one.
    BlankForecast,
    /// It has no weight.
    BlankWeight,
    /// It has no propensity, and the command can do nothing with such a row.
    BlankPropensity,
    /// It has no value for a numeric feature.
    BlankFeature,
    /// It has all else, but no outcome.
    MissingOutcome,
}

impl Reason {
    /// What such a row has, to follow "rows with".
    pub fn describe(self) -> &'static str {
        match self {
            Self::BlankAction => "no action",
            Self::ZeroWeight => "a weight of 0",
            Self::BlankForecast => "no forecast",
            Self::BlankWeight => "no weight",
            Self::BlankPropensity => "no propensity",
            Self::BlankFeature => "a blank feature",
            Self::MissingOutcome => "no outcome",
        }
    }
}

/// What became of the rows of one action.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionRows {
    /// Used.
    pub used: u64,
    /// Left out for [`Reason::MissingOutcome`].
    pub missing_outcome: u64,
    /// Left out for any other reason.
    pub other: u64,
}

impl Accounting {
    /// The rows left out for `reason`.
    pub fn left_out_for(&self, reason: Reason) -> u64 {
        self.left_out
            .iter()
            .find(|left_out| left_out.reason == reason)
            .map_or(0, |left_out| left_out.rows)
    }

    /// The rows left out for a blank other than the outcome. They could have changed a result, and
    /// only their number is known.
    pub(crate) fn unseen(&self) -> u64 {
        self.read
            - self.used
            - self.left_out_for(Reason::MissingOutcome)
            - self.left_out_for(Reason::ZeroWeight)
    }

    pub(super) fn leave_out(
        &mut self,
        reason: Reason,
        action: u32,
        rows: u64,
        place: impl FnOnce() -> Place,
    ) {
        LeftOut::add_to(
            &mut self.left_out,
            reason,
            rows,
            std::iter::once_with(place),
        );
        if let Some(action) = self.actions.get_mut(action as usize) {
            *match reason {
                Reason::MissingOutcome => &mut action.missing_outcome,
                _ => &mut action.other,
            } += rows;
        }
    }
}
