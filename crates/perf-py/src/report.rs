//! Findings, kept in Rust and rendered when Python asks.

use ciborium::Value as Tree;
use perf_report::Document;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::Serialize;

use crate::work::without_panic;

/// What a command found.
#[pyclass(frozen, module = "performative._native")]
pub struct Report(Box<dyn Render>);

impl Report {
    pub fn new<F: Serialize + Send + Sync + 'static>(
        findings: F,
        document: fn(&F) -> Document,
    ) -> Self {
        Self(Box::new(Found { findings, document }))
    }
}

#[pymethods]
impl Report {
    /// The findings as dicts and lists. Unlike in the JSON, an infinity is a float.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.tree()?)
    }

    fn json(&self) -> PyResult<String> {
        self.0.json()
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.render(py, Document::to_text)
    }

    fn page(&self, py: Python<'_>) -> PyResult<String> {
        self.render(py, Document::to_html)
    }

    fn fragment(&self, py: Python<'_>) -> PyResult<String> {
        self.render(py, Document::to_html_fragment)
    }
}

impl Report {
    fn render(&self, py: Python<'_>, form: fn(&Document) -> String) -> PyResult<String> {
        py.detach(|| without_panic(|| Ok(form(&self.0.document().with_keywords()))))
    }
}

trait Render: Send + Sync {
    fn tree(&self) -> PyResult<Tree>;
    fn json(&self) -> PyResult<String>;
    fn document(&self) -> Document;
}

struct Found<F> {
    findings: F,
    document: fn(&F) -> Document,
}

impl<F: Serialize + Send + Sync> Render for Found<F> {
    fn tree(&self) -> PyResult<Tree> {
        Tree::serialized(&self.findings).map_err(unwritable)
    }

    fn json(&self) -> PyResult<String> {
        let json = perf_audit::json::to_value(&self.findings).map_err(unwritable)?;
        Ok(json.to_string())
    }

    fn document(&self) -> Document {
        (self.document)(&self.findings)
    }
}

pub fn unwritable(error: impl std::fmt::Display) -> PyErr {
    PyRuntimeError::new_err(format!("cannot serialise the findings: {error}"))
}

fn to_python(py: Python<'_>, tree: Tree) -> PyResult<Bound<'_, PyAny>> {
    match tree {
        Tree::Bool(flag) => flag.into_bound_py_any(py),
        Tree::Integer(number) => i128::from(number).into_bound_py_any(py),
        Tree::Float(number) => number.into_bound_py_any(py),
        Tree::Text(text) => text.into_bound_py_any(py),
        Tree::Array(items) => {
            let items = items.into_iter().map(|item| to_python(py, item));
            Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Tree::Map(fields) => {
            let dict = PyDict::new(py);
            for (name, value) in fields {
                dict.set_item(to_python(py, name)?, to_python(py, value)?)?;
            }
            Ok(dict.into_any())
        }
        _ => Ok(py.None().into_bound(py)),
    }
}
