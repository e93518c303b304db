//! Arrow arrays of any type as numbers, labels or text.

use std::sync::Arc;

use arrow_array::builder::BinaryBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, BinaryArray, Float64Array, Int64Array, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use super::chunk::{Decoding, Piece, Values};
use super::error::{Fault, Flaw};

use super::number::Notation;
use super::spellings::Spellings;
use super::{Column, ColumnKind, Decimal, Error};

/// The values of a text column that its decimal mark is learnt from.
const SAMPLED_VALUES: usize = 200;

pub(super) fn column_kind(data_type: &DataType) -> ColumnKind {
    if data_type.is_numeric() || matches!(data_type, DataType::Boolean | DataType::Null) {
        ColumnKind::Number
    } else {
        ColumnKind::Label
    }
}

/// Decodes `columns`, which are at `positions` in the batch.
pub(super) fn decode(
    file: &str,
    batch: &RecordBatch,
    columns: &[Column],
    positions: &[Option<usize>],
    decimal: Option<Decimal>,
) -> Result<Piece, Error> {
    let mut piece = Piece {
        rows: batch.num_rows(),
        ..Piece::default()
    };
    for (index, (column, position)) in columns.iter().zip(positions).enumerate() {
        let Some(array) = position.map(|position| batch.column(position)) else {
            piece.columns.push(Values::Absent);
            continue;
        };
        let (values, wanted) = match &column.decoding {
            Decoding::Label => (labels(array), "labels"),
            Decoding::Verbatim(_) => (text(array).map(Values::Verbatim), "text"),
            Decoding::Number(missing) => {
                let values = numbers(array, missing, decimal).map(|(values, flawed)| {
                    if let Some((row, value, flaw)) = flawed.filter(|flawed| flawed.0 < piece.rows)
                    {
                        (piece.rows, piece.fault) = (row, Some(Fault::value(index, &value, flaw)));
                    }
                    Values::Numbers(values)
                });
                (values, "numbers")
            }
        };
        piece
            .columns
            .push(values.map_err(|_| wrong_type(file, &column.name, array, wanted))?);
    }
    piece.span = piece.rows as u64;
    Ok(piece)
}

fn wrong_type(file: &str, column: &str, array: &ArrayRef, wanted: &'static str) -> Error {
    let found = array.data_type().to_string();
    Error::ColumnType {
        file: file.to_owned(),
        column: column.to_owned(),
        found,
        wanted,
    }
}

/// The first value that is not a number: its row, its text and what is wrong.
type Flawed = Option<(usize, Vec<u8>, Flaw)>;

fn numbers(
    array: &ArrayRef,
    missing: &[String],
    decimal: Option<Decimal>,
) -> Result<(Float64Array, Flawed), ArrowError> {
    match array.data_type() {
        DataType::Dictionary(_, values) => numbers(&cast(array, values)?, missing, decimal),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => {
            Ok(parse(&text(array)?, missing, decimal))
        }
        other if column_kind(other) == ColumnKind::Number => {
            let mut values = cast(array, &DataType::Float64)?
                .as_primitive::<Float64Type>()
                .clone();
            if values.null_count() > 0 {
                values = Float64Array::from_iter_values(
                    values.iter().map(|value| value.unwrap_or(f64::NAN)),
                );
            }
            let slice = &values.values()[..];
            // The first pass has no early exit, so that it vectorises.
            let any_infinite = slice
                .iter()
                .fold(false, |any, value| any | value.is_infinite());
            let row = any_infinite
                .then(|| slice.iter().position(|value| value.is_infinite()))
                .flatten();
            let flawed =
                row.map(|row| (row, slice[row].to_string().into_bytes(), Flaw::NotANumber));
            Ok((values, flawed))
        }
        other => Err(ArrowError::CastError(other.to_string())),
    }
}

fn parse(
    cells: &BinaryArray,
    missing: &[String],
    decimal: Option<Decimal>,
) -> (Float64Array, Flawed) {
    let mut notation = Notation::default();
    cells
        .iter()
        .flatten()
        .take(SAMPLED_VALUES)
        .for_each(|cell| notation.learn(cell));
    let notation = decimal.map_or(notation, Notation::from);
    let mut values = Vec::with_capacity(cells.len());
    for cell in cells.iter().flatten() {
        match notation.parse(cell, missing) {
            Ok(value) => values.push(value),
            Err(flaw) => {
                let flawed = (values.len(), cell.to_vec(), flaw);
                return (values.into(), Some(flawed));
            }
        }
    }
    (values.into(), None)
}

fn labels(array: &ArrayRef) -> Result<Values, ArrowError> {
    let mut spellings = Spellings::with_capacity(array.len());
    let mut push = |cell: Option<&str>| spellings.push(cell.unwrap_or_default().as_bytes());
    match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().iter().for_each(push),
        DataType::LargeUtf8 => array.as_string::<i64>().iter().for_each(push),
        DataType::Utf8View => array.as_string_view().iter().for_each(push),
        DataType::Boolean => return Ok(Values::Coded(array.clone())),
        DataType::Dictionary(_, values) if values.is_string() => {
            let keyed = DataType::Dictionary(Box::new(DataType::Int32), values.clone());
            return Ok(Values::Coded(cast(array, &keyed)?));
        }
        DataType::Dictionary(_, values) => return labels(&cast(array, values)?),
        other if other.is_nested() => return Err(ArrowError::CastError(other.to_string())),
        _ => match integers(array)? {
            Some(integers) => return Ok(Values::Coded(integers)),
            None => {
                // A column of whole numbers turns into floats as soon as pandas meets a blank in it.
                let is_float = array.data_type().is_floating();
                for cell in text(array)?.iter().flatten() {
                    match (is_float, cell) {
                        (true, b"NaN") => push(None),
                        (true, [whole @ .., b'.', b'0']) => push(str::from_utf8(whole).ok()),
                        _ => push(Some(&String::from_utf8_lossy(cell))),
                    }
                }
            }
        },
    }
    Ok(Values::Spellings(spellings))
}

/// The array as 64-bit integers, if it holds only whole numbers that fit, and blanks.
fn integers(array: &ArrayRef) -> Result<Option<ArrayRef>, ArrowError> {
    if array.data_type().is_integer() {
        let integers = cast(array, &DataType::Int64)?;
        return Ok((integers.null_count() == array.null_count()).then_some(integers));
    }
    if !array.data_type().is_floating() {
        return Ok(None);
    }
    let floats = cast(array, &DataType::Float64)?;
    let floats = floats.as_primitive::<Float64Type>();
    let is_whole = |value: f64| f64::from(value as i32) == value;
    let integers: Int64Array = if floats
        .values()
        .iter()
        .fold(true, |all, &value| all & is_whole(value))
    {
        floats.unary::<_, Int64Type>(|value| value as i64)
    } else if floats
        .iter()
        .flatten()
        .all(|value| is_whole(value) || value.is_nan())
    {
        floats.unary_opt(|value| (!value.is_nan()).then_some(value as i64))
    } else {
        return Ok(None);
    };
    Ok(Some(Arc::new(integers)))
}

/// Each value as text, with an empty one for a null.
fn text(array: &ArrayRef) -> Result<BinaryArray, ArrowError> {
    let array = match array.data_type() {
        // The same instants, without the need for a database of time zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(array, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        _ => array.clone(),
    };
    let formatter = ArrayFormatter::try_new(&array, &FormatOptions::new())?;
    let (mut cells, mut cell) = (BinaryBuilder::with_capacity(array.len(), 0), String::new());
    for row in 0..array.len() {
        cell.clear();
        formatter.value(row).write(&mut cell)?;
        cells.append_value(&cell);
    }
    Ok(cells.finish())
}
