//! numpy arrays of any numeric type, borrowed for the length of a call.

use numpy::{PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use perf_scoring::batch::Values;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

macro_rules! arrays {
    ($($variant:ident($number:ty)),*) => {
        /// An array as `_arrays.py` hands it over: aligned, and in the machine's byte order.
        pub enum Array<'py> {
            $($variant(PyReadonlyArrayDyn<'py, $number>),)*
        }

        impl<'py> FromPyObject<'_, 'py> for Array<'py> {
            type Error = PyErr;

            fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                $(if let Ok(array) = array.cast::<PyArrayDyn<$number>>() {
                    return Ok(Self::$variant(array.try_readonly()?));
                })*
                Err(PyTypeError::new_err("not an array of numbers"))
            }
        }

        impl Array<'_> {
            pub fn values(&self) -> Values<'_> {
                match self {
                    $(Self::$variant(array) => array.as_array().into(),)*
                }
            }
        }
    };
}

arrays!(
    F64(f64),
    I64(i64),
    Bool(bool),
    F32(f32),
    I32(i32),
    I16(i16),
    I8(i8),
    U64(u64),
    U32(u32),
    U16(u16),
    U8(u8)
);
