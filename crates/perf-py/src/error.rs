//! Our errors as Python's: `OSError` where the system refused, and otherwise `ValueError`.

use std::io;

use perf_audit::{analyze, audit, check, compare, fit, log, model_file, monitor, retrain, table};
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

/// Spells each of the command's options as its keyword: `--exact-labels` as `` `exact_labels` ``.
/// What stands in quotes or backticks is the user's text or a whole command, and stays. So do
/// the lines after the first, which show a place in the user's file.
fn with_keywords(message: &str) -> String {
    let (mut spelt, mut rest, mut quote) = (String::new(), message, None);
    while let Some(next) = rest.chars().next().filter(|&next| next != '\n') {
        let starts_word = quote.is_none() && (spelt.is_empty() || spelt.ends_with([' ', '(']));
        let option = rest
            .strip_prefix("--")
            .filter(|_| starts_word)
            .unwrap_or("");
        let after = option.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '-');
        let name = &option[..option.len() - after.len()];
        if !name.is_empty() {
            let name = if name == "feature" { "features" } else { name };
            spelt += &format!("`{}`", name.replace('-', "_"));
            rest = after;
            continue;
        }
        let mut taken = next.len_utf8();
        match (quote, next) {
            (None, '"' | '`') => quote = Some(next),
            (Some('"'), '\\') if rest[1..].starts_with(['"', '\\']) => taken = 2,
            (Some(open), _) if open == next => quote = None,
            _ => {}
        }
        spelt += &rest[..taken];
        rest = &rest[taken..];
    }
    spelt + rest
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
    compare::Error: Log.0, Audit.0;
    monitor::Error: Log.0, ReadState.cause, WriteState.cause;
    analyze::Error: File.0;
    fit::Error: Log.0, File.reason;
    retrain::Error: Input.0, Model.0;
}
