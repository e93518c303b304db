//! Our errors as Python's: `OSError` where the system refused, and otherwise `ValueError`.

use std::io;

use perf_audit::{analyze, audit, check, compare, fit, log, model_file, monitor, retrain, table};
use perf_report::with_keywords;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// The exception for `error`, with its message.
pub fn raise(error: impl Fault) -> PyErr {
    let message = with_keywords(&error.to_string());
    match error.system_error() {
        // The kind picks the subclass, such as `FileNotFoundError`.
        Some(cause) => io::Error::new(cause.kind(), message).into(),
        None => PyValueError::new_err(message),
    }
}

/// An error that may come from the system. `Error::source` cannot tell, since the wrappers are
/// transparent.
pub trait Fault: std::error::Error {
    fn system_error(&self) -> Option<&io::Error>;
}

impl Fault for io::Error {
    fn system_error(&self) -> Option<&io::Error> {
        Some(self)
    }
}

impl Fault for perf_scoring::Error {
    fn system_error(&self) -> Option<&io::Error> {
        None
    }
}

/// Lists the variants of each error that hold a [`Fault`], each with its field.
macro_rules! faults {
    ($($error:ty: $($variant:ident.$field:tt),+;)*) => {$(
        impl Fault for $error {
            fn system_error(&self) -> Option<&io::Error> {
                match self {
                    $(Self::$variant { $field: inner, .. } => inner.system_error(),)+
                    _ => None,
                }
            }
        }
    )*};
}

faults! {
    table::Error: Read.cause, Write.cause;
    log::Error: Table.0;
    check::Error: Read.cause;
    model_file::Error: Read.cause;
    audit::Error: Log.0, Graph.0;
    compare::Error: Audit.0;
    monitor::Error: Log.0, ReadState.cause, WriteState.cause;
    analyze::Error: File.0;
    fit::Error: Log.0, File.reason;
    retrain::Error: Input.0, Model.0;
}
