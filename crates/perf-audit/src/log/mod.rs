//! A table as valid rows of action, outcome and forecast, with the rest accounted for.
//!
//! [`Options`] say which columns hold what, and an [`Accounting`] says what became of every row.
//! A blank value leaves its row out, and is counted. A wrong or ambiguous one is an [`Error`] that
//! says where it is.

mod accounting;
mod actions;
mod decode;
mod error;
mod forecast;
mod groups;
mod layout;
mod options;
mod outcome;
mod pattern;
mod plan;
mod rows;
mod spelling;
#[cfg(test)]
mod tests;
mod values;

pub use accounting::{Accounting, ActionRows, LeftOut, Reason};
pub use error::Error;
pub use options::{Kind, Options};
pub use rows::Names;

pub(crate) use accounting::Piece;
pub(crate) use options::Shape;
pub(crate) use outcome::{check_events, code as outcome_code, codes as outcome_codes};
pub(crate) use rows::{EveryAction, Rows};
pub(crate) use spelling::{TWINS_ADVICE, fold, label_key};

use crate::table::{Column, Input, Table, Totals};
use decode::Decoder;
use plan::Plan;

/// The most distinct actions in a log, and the most distinct groups.
const MAX_LEVELS: usize = 1_000_000;

/// The most distinct values of a binary or categorical outcome.
const MAX_OUTCOME_VALUES: usize = 10_000;

/// The most rows that one row's count can stand for.
const MAX_COUNT: f64 = 1e12;

/// The most rows in a log, summing counts. Up to here a float holds a count exactly.
pub const MAX_ROWS: u64 = 1 << 53;

/// The largest size of a real outcome, forecast, scale or weight, so that no moment overflows.
pub(crate) const MAX_MAGNITUDE: f64 = 1e30;

/// A table whose columns have been matched to their roles.
pub(crate) struct Log {
    table: Table,
    plan: Plan,
}

impl Log {
    /// Checks the options against each other and against the headers. Reads no row of the log.
    pub fn open(input: &Input, options: &Options) -> Result<Self, Error> {
        options.check()?;
        let table = Table::open(input, &options.plain_columns())?;
        let plan = Plan::new(&table, options)?;
        Ok(Self { table, plan })
    }

    /// Like [`open`](Self::open), for a reader that has a use for rows with no propensity.
    pub fn open_keeping_blank_propensities(
        input: &Input,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut log = Self::open(input, options)?;
        log.plan.keeps_blank_propensities = true;
        Ok(log)
    }

    /// How many numbers make an outcome and a forecast.
    pub fn shape(&self) -> &Shape {
        &self.plan.shape
    }

    /// The table underneath.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The table underneath, to [`spool`](Table::spool) it.
    pub fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    /// Reads more columns on the same rows: see [`Rows::feature_numbers`] and [`Rows::feature_ids`].
    pub fn add_features(&mut self, features: &[Column]) -> Result<(), Error> {
        features
            .iter()
            .try_for_each(|feature| self.plan.add_feature(&self.table, feature))
    }

    /// Allows a log in which no event value occurs, because it is a piece of a longer one.
    pub(crate) fn allow_no_events(&mut self) {
        self.plan.allows_no_events = true;
    }

    /// Gives the valid rows to `consume`, in order, and stops at the first error.
    ///
    /// Some errors show only at the end, such as an event value that never occurs, so act on what
    /// was consumed only once this returns `Ok`.
    pub fn read<E: From<Error>>(
        &self,
        consume: impl FnMut(&Rows) -> Result<(), E>,
    ) -> Result<Accounting, E> {
        let (decoder, totals) = self.decode(consume)?;
        let (absent_events, non_events) = check_events(
            &self.plan.options,
            self.table.name(),
            &totals.labels[self.plan.outcomes[0]],
            self.plan.allows_no_events,
        )?;
        Ok(Accounting {
            absent_events,
            non_events,
            ..decoder.finish(&totals)
        })
    }

    /// Like [`read`](Self::read), but leaves [`check_events`] to whoever has every piece.
    pub(crate) fn read_piece<E: From<Error>>(
        &self,
        consume: impl FnMut(&Rows) -> Result<(), E>,
    ) -> Result<Piece, E> {
        let (decoder, totals) = self.decode(consume)?;
        Ok(Piece {
            rows: totals.rows,
            clusters: decoder.cluster_labels(&totals),
            outcomes: totals.labels[self.plan.outcomes[0]].clone(),
            accounting: decoder.finish(&totals),
        })
    }

    fn decode<E: From<Error>>(
        &self,
        mut consume: impl FnMut(&Rows) -> Result<(), E>,
    ) -> Result<(Decoder<'_>, Totals), E> {
        let mut decoder = Decoder::new(&self.plan);
        let totals = self.table.read(&self.plan.columns, |chunk| {
            let rows = decoder
                .decode(chunk)
                .map_err(|error| Stopped(error.into()))?;
            consume(&rows).map_err(Stopped)
        });
        Ok((decoder, totals.map_err(|Stopped(error)| error)?))
    }
}

/// Lets a table's error become the consumer's by way of [`Error`].
struct Stopped<E>(E);

impl<E: From<Error>> From<crate::table::Error> for Stopped<E> {
    fn from(error: crate::table::Error) -> Self {
        Self(Error::from(error).into())
    }
}
