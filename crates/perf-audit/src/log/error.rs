//! Why a log could not be read.

use super::{Kind, MAX_ROWS, TWINS_ADVICE};
use crate::suggest::{list, quote};
use crate::table::{self, Place};

/// Why a log could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Table(#[from] table::Error),
    #[error("{given} needs {needed}")]
    Needs {
        given: &'static str,
        needed: &'static str,
    },
    #[error("{} is not a kind of outcome; the kinds are {}", quote(name), Kind::ALL.map(Kind::name).join(", "))]
    UnknownKind { name: String },
    #[error(
        "{} is in both --event and --missing; take it out of one",
        quote(value)
    )]
    EventIsMissing { value: String },
    #[error(
        "column {} is given as both {first} and {second}; each needs a column of its own",
        quote(column)
    )]
    SharedColumn {
        column: String,
        first: &'static str,
        second: &'static str,
    },
    #[error("{option} {} {problem}", quote(pattern))]
    Pattern {
        option: &'static str,
        pattern: String,
        problem: &'static str,
    },
    #[error(
        "{file} has no columns that match {}; its columns are {}",
        quote(pattern),
        list(columns)
    )]
    NoMatch {
        file: String,
        pattern: String,
        columns: Vec<String>,
    },
    #[error(
        "{file}: {} matches numbered members and also {}; if that is not a member, rename its column",
        quote(pattern),
        quote(member)
    )]
    StrayMember {
        file: String,
        pattern: String,
        member: String,
    },
    #[error(
        "--forecast has the classes {} but --versus has {}; they must be the same",
        list(first),
        list(second)
    )]
    DifferentClasses {
        first: Vec<String>,
        second: Vec<String>,
    },
    #[error("{place}, column {}: {value} is not {valid}", quote(column))]
    Value {
        place: Place,
        column: String,
        value: String,
        valid: &'static str,
    },
    #[error("{place}: {cause}")]
    Row {
        place: Place,
        cause: perf_scoring::Error,
    },
    #[error(
        "{place}: the probabilities in {} add up to {sum}, and must add up to 1",
        list(columns)
    )]
    Sum {
        place: Place,
        columns: Vec<String>,
        sum: f64,
    },
    #[error(
        "{place}, column {}: {} is not a binary outcome (0 or 1, true or false, yes or no); \
         list the values that count as 1 with --event, or codes for no outcome with --missing, or name another --kind",
        quote(column),
        quote(value)
    )]
    NotBinary {
        place: Place,
        column: String,
        value: String,
    },
    #[error(
        "{file}: the --event value {} never occurs in column {}, whose values are {}",
        quote(event),
        quote(column),
        list(values)
    )]
    EventNeverOccurs {
        file: String,
        column: String,
        event: String,
        values: Vec<String>,
    },
    #[error(
        "{place}, column {}: the class {} has no forecast; those that have one are {}. If it means no outcome, add it to --missing",
        quote(column),
        quote(value),
        list(classes)
    )]
    UnknownClass {
        place: Place,
        column: String,
        value: String,
        classes: Box<[String]>,
    },
    #[error(
        "{place}, column {}: the action {} has no forecast in {}, which has the actions {}",
        quote(column),
        quote(value),
        quote(layout),
        list(actions)
    )]
    UnknownAction {
        place: Place,
        column: Box<str>,
        value: Box<str>,
        layout: Box<str>,
        actions: Box<[String]>,
    },
    #[error(
        "{place}: the action {} has another forecast on an earlier row; give each action one",
        quote(action)
    )]
    RepeatedAction { place: Place, action: String },
    #[error(
        "{place}, column {}: {} may or may not be the same as the earlier {}; {TWINS_ADVICE}",
        quote(column),
        quote(value),
        quote(earlier)
    )]
    Twins {
        place: Place,
        column: String,
        value: String,
        earlier: Box<str>,
    },
    #[error(
        "{place}, column {}: more than the limit of {limit} distinct {what}; is this the right column?",
        quote(column)
    )]
    TooMany {
        place: Place,
        column: String,
        what: &'static str,
        limit: usize,
    },
    #[error("{place}: the counts add up to more than the limit of {MAX_ROWS} rows")]
    TooManyRows { place: Place },
    #[error(
        "{place}, column {}: {} looks like a row of totals; delete it, or pass --exact-labels if it is an action",
        quote(column),
        quote(value)
    )]
    Totals {
        place: Place,
        column: String,
        value: String,
    },
}
