//! Files, Arrow streams and numpy columns as the sources that perf-audit reads.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int32Array, Int64Array, NullArray,
    RecordBatch, RecordBatchOptions, RecordBatchReader, StringArray,
};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use numpy::PyReadonlyArray1;
use perf_audit::table::Source;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::work::without_panic;

/// A file, or a table in memory.
#[pyclass(frozen, from_py_object, module = "performative._native")]
#[derive(Clone)]
pub struct Table(pub Source);

#[pymethods]
impl Table {
    #[staticmethod]
    fn file(path: PathBuf) -> Self {
        Self(Source::File(path))
    }

    /// Takes the batches of an Arrow stream, without copying them.
    ///
    /// `unread` names columns that were left behind, so that a message can still suggest them.
    #[staticmethod]
    fn stream(capsule: &Bound<'_, PyCapsule>, unread: Vec<String>) -> PyResult<Self> {
        let py = capsule.py();
        let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        without_panic(|| {
            // SAFETY: by the Arrow PyCapsule interface, a capsule of this name holds a valid
            // stream. `from_raw` moves it out, and leaves a released one for the capsule to drop.
            #[allow(unsafe_code, reason = "the Arrow C interface is a raw pointer")]
            let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) };
            let mut reader = reader.map_err(unreadable)?;
            let schema = reader.schema();
            let blank = |name| Arc::new(Field::new(name, DataType::Null, true));
            let fields = (schema.fields().iter().cloned()).chain(unread.iter().map(blank));
            let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
            let mut batches = Vec::new();
            while let Some(batch) = py.detach(|| reader.next()) {
                py.check_signals()?;
                let (_, mut columns, rows) = batch.map_err(unreadable)?.into_parts();
                columns.resize(schema.fields().len(), Arc::new(NullArray::new(rows)));
                batches.push(batch_of(&schema, columns, rows)?);
            }
            Ok(Self(Source::Batches(schema, batches)))
        })
    }

    /// Copies numpy columns, for pandas without pyarrow. A column that is `None` was left behind.
    #[staticmethod]
    fn columns(columns: Vec<(String, Option<Column<'_>>)>, rows: usize) -> PyResult<Self> {
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for (name, column) in columns {
            let array = match column {
                Some(column) => column.into_arrow().map_err(unreadable)?,
                None => Arc::new(NullArray::new(rows)),
            };
            fields.push(Field::new(name, array.data_type().clone(), true));
            arrays.push(array);
        }
        let schema = Arc::new(Schema::new(fields));
        let batch = batch_of(&schema, arrays, rows)?;
        Ok(Self(Source::Batches(schema, vec![batch])))
    }
}

/// Values, and for the integers and booleans which of them are blank.
#[derive(FromPyObject)]
enum Column<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, bool>),
    Booleans(PyReadonlyArray1<'py, bool>, PyReadonlyArray1<'py, bool>),
    /// Positions in the labels, negative for a blank.
    Coded(PyReadonlyArray1<'py, i32>, Vec<String>),
}

impl Column<'_> {
    fn into_arrow(self) -> Result<ArrayRef, ArrowError> {
        fn with_blanks<T: numpy::Element + Copy, A: FromIterator<Option<T>>>(
            values: PyReadonlyArray1<'_, T>,
            blanks: PyReadonlyArray1<'_, bool>,
        ) -> A {
            let cells = values.as_array().into_iter().zip(blanks.as_array());
            cells
                .map(|(&value, &is_blank)| (!is_blank).then_some(value))
                .collect()
        }
        Ok(match self {
            Self::Floats(values) => Arc::new(Float64Array::from(values.as_array().to_vec())),
            Self::Integers(values, blanks) => {
                Arc::new(with_blanks::<_, Int64Array>(values, blanks))
            }
            Self::Booleans(values, blanks) => {
                Arc::new(with_blanks::<_, BooleanArray>(values, blanks))
            }
            Self::Coded(codes, labels) => {
                let keys = codes
                    .as_array()
                    .into_iter()
                    .map(|&code| (code >= 0).then_some(code));
                let keys: Int32Array = keys.collect();
                Arc::new(DictionaryArray::try_new(
                    keys,
                    Arc::new(StringArray::from(labels)),
                )?)
            }
        })
    }
}

fn batch_of(schema: &Arc<Schema>, columns: Vec<ArrayRef>, rows: usize) -> PyResult<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema.clone(), columns, &options).map_err(unreadable)
}

fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("cannot read the table: {error}"))
}
