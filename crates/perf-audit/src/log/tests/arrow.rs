//! Arrow batches and Parquet files.

use std::sync::Arc;

use crate::log::{Options, Reason};
use crate::table::Input;
use arrow_array::types::UInt8Type;
use arrow_array::*;
use arrow_cast::cast;
use arrow_schema::DataType;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::support::*;

fn batch(arm: ArrayRef, y: ArrayRef, f: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("F", f, true), ("y", y, true), ("arm", arm, true)])
        .unwrap()
}

fn in_memory(batches: Vec<RecordBatch>) -> Input {
    Input::batches(batches[0].schema(), batches)
}

fn parquet(batch: &RecordBatch, has_dictionary: bool) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(20_000))
        .set_dictionary_enabled(has_dictionary)
        .set_compression(if has_dictionary {
            Compression::SNAPPY
        } else {
            Compression::UNCOMPRESSED
        });
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_type_gives_the_same_rows() {
    use DataType::*;
    let keyed = |key, value| Dictionary(Box::new(key), Box::new(value));
    let arm: ArrayRef = Arc::new(Int64Array::from(vec![
        Some(7),
        Some(3),
        None,
        Some(7),
        Some(3),
        Some(7),
    ]));
    let y: ArrayRef = Arc::new(Int64Array::from(vec![
        Some(1),
        Some(0),
        Some(1),
        None,
        Some(1),
        Some(0),
    ]));
    let f: ArrayRef = Arc::new(Float64Array::from(vec![
        Some(0.25),
        Some(0.5),
        Some(0.5),
        Some(0.5),
        None,
        Some(0.75),
    ]));
    let common = [Float64, Float32, Float16, Utf8, LargeUtf8, Utf8View];
    let whole = [
        Int8,
        Int32,
        UInt64,
        keyed(Int8, Utf8),
        keyed(UInt32, LargeUtf8),
        keyed(Int16, Int64),
    ];
    let mut batches = Vec::new();
    let to = |array: &ArrayRef, data_type: &DataType| cast(array, data_type).unwrap();
    for data_type in common.iter().chain(&whole) {
        batches.push(batch(to(&arm, data_type), to(&y, data_type), f.clone()));
    }
    for data_type in common
        .iter()
        .chain(&[Decimal128(5, 2), keyed(Int32, Float64)])
    {
        batches.push(batch(arm.clone(), to(&y, &Boolean), to(&f, data_type)));
    }
    let views = Arc::new(StringViewArray::from(vec![
        Some("unused"),
        Some("3"),
        Some("7"),
        None,
    ]));
    let categories = DictionaryArray::<UInt8Type>::new(vec![2, 1, 3, 2, 1, 2].into(), views);
    batches.push(batch(Arc::new(categories), y.clone(), f.clone()));
    batches.push(batch(
        Arc::new(Float64Array::from(vec![7.0, 3.0, f64::NAN, 7.0, 3.0, 7.0])),
        y,
        f,
    ));

    for batch in batches {
        let pieces = read_input(
            &in_memory(vec![
                batch.slice(0, 1),
                batch.slice(1, 0),
                batch.slice(1, 5),
            ]),
            &usual(),
        );
        for read in [pieces, try_read(parquet(&batch, true), &usual())] {
            let schema = batch.schema();
            let Read {
                used, accounting, ..
            } = read.unwrap_or_else(|error| panic!("{schema}: {error}"));
            assert_eq!(used.actions, ["7", "3", "7"], "{schema}");
            assert_eq!(
                (used.outcomes, used.forecasts),
                (vec![1.0, 0.0, 0.0], vec![0.25, 0.5, 0.75]),
                "{schema}"
            );
            assert_eq!(accounting.names.actions, ["7", "3"], "{schema}");
            let reasons = [
                Reason::BlankAction,
                Reason::MissingOutcome,
                Reason::BlankForecast,
            ];
            assert_eq!(
                reasons.map(|reason| accounting.left_out_for(reason)),
                [1; 3],
                "{schema}"
            );
        }
    }
}

#[test]
fn dates_fractions_and_large_integers_are_labels_too() {
    let columns: [(ArrayRef, [&str; 2]); 5] = [
        (
            Arc::new(Date32Array::from(vec![0, 31])),
            ["1970-01-01", "1970-02-01"],
        ),
        (Arc::new(Float64Array::from(vec![0.5, 2.0])), ["0.5", "2"]),
        (
            Arc::new(Int64Array::from(vec![-1, 1 << 40])),
            ["-1", "1099511627776"],
        ),
        (
            Arc::new(UInt64Array::from(vec![u64::MAX, 1])),
            ["18446744073709551615", "1"],
        ),
        (
            Arc::new(TimestampSecondArray::from(vec![0, 60]).with_timezone("Europe/Oslo")),
            ["1970-01-01T00:00:00Z", "1970-01-01T00:01:00Z"],
        ),
    ];
    for (arm, labels) in columns {
        let ones: ArrayRef = Arc::new(Int8Array::from(vec![1, 1]));
        assert_eq!(
            read_input(&in_memory(vec![batch(arm, ones.clone(), ones)]), &usual())
                .unwrap()
                .used
                .actions,
            labels
        );
    }
}

fn long_batch(rows: usize, last_forecast: f64) -> RecordBatch {
    let forecast = |row| {
        if row + 1 == rows {
            last_forecast
        } else {
            (row % 10) as f64 / 10.0
        }
    };
    batch(
        Arc::new(StringArray::from_iter_values(
            (0..rows).map(|row| format!("a{}", row * 7 % 1001)),
        )),
        Arc::new(Int8Array::from_iter_values(
            (0..rows).map(|row| (row % 2) as i8),
        )),
        Arc::new(Float64Array::from_iter_values((0..rows).map(forecast))),
    )
}

#[test]
fn row_groups_keep_their_order_and_their_row_numbers() {
    for has_dictionary in [true, false] {
        let read = read(parquet(&long_batch(70_000, 0.9), has_dictionary), &usual());
        assert!(
            read.used
                .actions
                .into_iter()
                .eq((0..70_000).map(|row| format!("a{}", row * 7 % 1001)))
        );
        assert!(
            read.used
                .forecasts
                .into_iter()
                .eq((0..70_000).map(|row| f64::from(row % 10) / 10.0))
        );
        for (wrong, shown) in [(47.0, "47"), (f64::INFINITY, "inf")] {
            refuses(
                parquet(&long_batch(70_000, wrong), has_dictionary),
                &usual(),
                &["row 70000", "\"f\"", shown],
            );
        }
    }
}

#[test]
fn damaged_parquet_is_an_error_and_never_a_panic() {
    let whole = parquet(&long_batch(200, 0.5), true);
    refuses(
        &whole[..whole.len() / 2],
        &usual(),
        &["cut short", "Parquet"],
    );
    let mut refused = 0;
    for position in (4..whole.len()).step_by(5) {
        let mut damaged = whole.clone();
        damaged[position] ^= 0x55;
        match try_read(damaged, &usual()) {
            Ok(read) => assert_eq!(read.accounting.read, 200, "byte {position}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 20);
}

#[test]
fn a_column_of_another_type_is_named() {
    let dates: ArrayRef = Arc::new(Date32Array::from(vec![0]));
    let input = in_memory(vec![batch(dates.clone(), dates.clone(), dates)]);
    let message = read_input(
        &input,
        &Options {
            event: words("x"),
            ..usual()
        },
    )
    .unwrap_err()
    .to_string();
    assert!(message.contains("\"f\" has the type Date32"), "{message}");
}
