//! A call's keyword arguments, read by name, with errors that name them.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping, PyString};
use serde::de::DeserializeOwned;

use crate::options::Graph;
use crate::tables::Table;

/// The keywords that have not been read yet. One that is `None` counts as absent.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(keywords: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(keywords.cast::<PyDict>()?.copy()?))
    }
}

/// A type that a keyword can have.
pub trait Keyword: for<'py> FromPyObjectOwned<'py> {
    /// What would be valid, to follow "must be".
    const VALID: &str;
}

macro_rules! keywords {
    ($($kind:ty => $valid:literal,)*) => {$(
        impl Keyword for $kind {
            const VALID: &str = $valid;
        }
    )*};
}

keywords! {
    bool => "True or False",
    char => "one character",
    f64 => "a number",
    u64 => "a whole number, at least 0",
    usize => "a whole number, at least 0",
    PathBuf => "a path",
    String => "a string",
    Vec<f64> => "a list of numbers",
    Graph => "a path, a graph's text or a networkx graph",
    Table => "a path or a table",
    Vec<Table> => "a path or a table, or a list of them",
}

impl<'py> Keywords<'py> {
    pub fn object(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = self.0.get_item(name)?;
        if value.is_some() {
            self.0.del_item(name)?;
        }
        Ok(value.filter(|value| !value.is_none()))
    }

    pub fn get<T: Keyword>(&self, name: &str) -> PyResult<Option<T>> {
        self.object(name)?
            .map(|value| typed(name, &value))
            .transpose()
    }

    pub fn or<T: Keyword>(&self, name: &str, default: T) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or(default))
    }

    pub fn required<T: Keyword>(&self, name: &str) -> PyResult<T> {
        let absent = || PyTypeError::new_err(format!("{name} must be {}", T::VALID));
        self.get(name)?.ok_or_else(absent)
    }

    /// The name of a column, a node or an action, which need not be a string in Python.
    pub fn label(&self, name: &str) -> PyResult<Option<String>> {
        self.object(name)?
            .map(|value| label(name, &value))
            .transpose()
    }

    /// One label, or any number of them.
    pub fn labels(&self, name: &str) -> PyResult<Vec<String>> {
        let Some(value) = self.object(name)? else {
            return Ok(Vec::new());
        };
        match value.try_iter() {
            Ok(items) if !is_text(&value) => items.map(|item| label(name, &item?)).collect(),
            _ => Ok(vec![label(name, &value)?]),
        }
    }

    /// A mapping from labels to numbers.
    pub fn amounts(&self, name: &str) -> PyResult<Vec<(String, f64)>> {
        self.object(name)?
            .map_or(Ok(Vec::new()), |value| amounts(name, &value))
    }

    /// One of an enum's names, as it spells them in JSON.
    pub fn choice<T: DeserializeOwned>(&self, name: &str, default: T) -> PyResult<T> {
        self.get::<String>(name)?.map_or(Ok(default), |text| {
            serde_json::from_value(text.to_lowercase().into())
                .map_err(|error| PyValueError::new_err(format!("{name}: {error}")))
        })
    }

    /// Refuses a keyword that nothing has read. `job` is what does not take it.
    pub fn finish(self, job: &str) -> PyResult<()> {
        match self.0.iter().find(|(_, value)| !value.is_none()) {
            Some((name, _)) => Err(PyTypeError::new_err(format!("{job} does not take {name}"))),
            None => Ok(()),
        }
    }
}

pub fn typed<T: Keyword>(name: &str, value: &Bound<'_, PyAny>) -> PyResult<T> {
    value.extract().map_err(|_| invalid(name, value, T::VALID))
}

fn label(name: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    if !value.is_instance_of::<PyString>() && value.try_iter().is_ok() {
        return Err(invalid(name, value, "a name"));
    }
    value.str()?.extract()
}

pub fn amounts(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<(String, f64)>> {
    let mapping = (value.cast::<PyMapping>())
        .map_err(|_| invalid(name, value, "a mapping from names to numbers"))?;
    let amount = |item: Bound<'_, PyAny>| {
        Ok((
            label(name, &item.get_item(0)?)?,
            typed(name, &item.get_item(1)?)?,
        ))
    };
    mapping.items()?.iter().map(amount).collect()
}

fn is_text(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>()
}

fn invalid(name: &str, value: &Bound<'_, PyAny>, valid: &str) -> PyErr {
    let shown = perf_report::format::shortened(&format!("{value:?}"), 60);
    PyTypeError::new_err(format!("{name} is {shown}, but must be {valid}"))
}
