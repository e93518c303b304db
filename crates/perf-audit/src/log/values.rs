//! What a number must be in each role.

use std::borrow::Cow;

use super::{Error, Kind, MAX_COUNT, MAX_MAGNITUDE};
use crate::table::{Chunk, Column, Place};

/// How far each class's probability may be from its true value: half a rounded percentage point.
const ROUNDING: f64 = 0.005;

/// However many classes there are, their probabilities add up to within this of 1.
const LARGEST_GAP: f64 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Range {
    Probability,
    Propensity,
    Real,
    Scale,
    Weight,
    Count,
}

impl Range {
    /// The least and greatest valid value.
    fn bounds(self) -> (f64, f64) {
        match self {
            Self::Probability => (0.0, 1.0),
            Self::Propensity => (1.0 / MAX_MAGNITUDE, 1.0),
            Self::Real => (-MAX_MAGNITUDE, MAX_MAGNITUDE),
            Self::Scale => (1.0 / MAX_MAGNITUDE, MAX_MAGNITUDE),
            Self::Weight => (0.0, MAX_MAGNITUDE),
            Self::Count => (0.0, MAX_COUNT),
        }
    }

    fn describe(self, value: f64) -> &'static str {
        let may_be_percentage = value > 1.0 && value <= 100.0;
        match self {
            Self::Probability if may_be_percentage => {
                "a probability, which is from 0 to 1; write a percentage with its sign, as in 47%, and for a real outcome name its --kind"
            }
            Self::Probability => "a probability, which is from 0 to 1",
            Self::Propensity => {
                "a propensity, which for an action that was taken is above 0 and at most 1"
            }
            Self::Real => "within the limits of -1e30 and 1e30",
            Self::Scale => "a standard deviation, which is from 1e-30 to 1e30",
            Self::Weight => "a weight, which is from 0 to 1e30",
            Self::Count => "a count, which is a whole number from 0 to 1e12",
        }
    }

    /// The values of a column, if each is in range or blank. A count may not be blank.
    pub fn read<'a>(
        self,
        chunk: &Chunk<'a>,
        columns: &[Column],
        column: usize,
    ) -> Result<&'a [f64], Error> {
        let (values, (least, greatest)) = (chunk.numbers(column), self.bounds());
        let is_outside = |value: f64| (value < least) | (value > greatest);
        let wrong = match self {
            Self::Count => find(values, |value| {
                is_outside(value) | ((value as u64) as f64 != value)
            }),
            _ => find(values, is_outside),
        };
        match wrong {
            None => Ok(values),
            Some(row) => Err(self.refuse(chunk.place(row), columns[column].name(), values[row])),
        }
    }

    fn refuse(self, place: Place, column: &str, number: f64) -> Error {
        let value = match number.abs() {
            size if size.is_nan() => "a blank".to_owned(),
            size if size == 0.0 || (1e-6..1e15).contains(&size) => number.to_string(),
            _ => format!("{number:e}"),
        };
        Error::Value {
            place,
            column: column.to_owned(),
            value,
            valid: self.describe(number),
        }
    }
}

/// The first value that is `wanted`, by a scan that vectorises when there is none.
pub(super) fn find<T: Copy>(values: &[T], wanted: impl Fn(T) -> bool) -> Option<usize> {
    let any = values.iter().fold(false, |any, &value| any | wanted(value));
    any.then(|| values.iter().position(|&value| wanted(value)))
        .flatten()
}

/// Columns as one row after another.
pub(super) fn interleave<'a>(columns: &[&'a [f64]]) -> Cow<'a, [f64]> {
    if let [only] = columns {
        return Cow::Borrowed(only);
    }
    let rows = columns.first().map_or(0, |column| column.len());
    let mut values = Vec::with_capacity(rows * columns.len());
    for row in 0..rows {
        values.extend(columns.iter().map(|column| column[row]));
    }
    Cow::Owned(values)
}

/// Makes every run of `width` values that has a blank in it all blank.
pub(super) fn spread_blanks(values: &mut Cow<[f64]>, width: usize) {
    if width > 1 && find(values, f64::is_nan).is_some() {
        let incomplete = values
            .to_mut()
            .chunks_exact_mut(width)
            .filter(|run| run.iter().any(|value| value.is_nan()));
        incomplete.for_each(|run| run.fill(f64::NAN));
    }
}

/// The valid forecasts in the columns numbered `wanted`, row after row. One that lacks a number is all NaN.
pub(super) fn forecasts<'a>(
    chunk: &Chunk<'a>,
    columns: &[Column],
    wanted: &[usize],
    kind: Kind,
) -> Result<Cow<'a, [f64]>, Error> {
    let width = wanted.len();
    let range = |position| match kind {
        Kind::Binary | Kind::Categorical => Range::Probability,
        Kind::Normal if position >= width / 2 => Range::Scale,
        _ => Range::Real,
    };
    let read = |(position, &column)| range(position).read(chunk, columns, column);
    let mut values = interleave(
        &wanted
            .iter()
            .enumerate()
            .map(read)
            .collect::<Result<Vec<_>, _>>()?,
    );
    spread_blanks(&mut values, width);
    if kind == Kind::Categorical {
        let allowed = (ROUNDING * width as f64).min(LARGEST_GAP) + 1e-12;
        for (row, probabilities) in values.to_mut().chunks_exact_mut(width).enumerate() {
            let sum: f64 = probabilities.iter().sum();
            if (sum - 1.0).abs() > allowed {
                let columns = wanted
                    .iter()
                    .map(|&column| columns[column].name().to_owned())
                    .collect();
                return Err(Error::Sum {
                    place: chunk.place(row),
                    columns,
                    sum: (sum * 1e9).round() / 1e9,
                });
            }
            if (sum - 1.0).abs() > 1e-12 {
                probabilities
                    .iter_mut()
                    .for_each(|probability| *probability /= sum);
            }
        }
    }
    Ok(values)
}
