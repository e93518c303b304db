//! The keywords that several functions share, as perf-audit's options.

use std::path::PathBuf;

use perf_audit::check::{GraphLists, GraphSource};
use perf_audit::table::{Input, Source};
use perf_audit::{audit, decisions, log};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::error::raise;
use crate::keywords::{Keywords, amounts, typed};
use crate::tables::Table;

impl Keywords<'_> {
    /// The keywords `table`, `delimiter` and `decimal`.
    pub fn input(&self) -> PyResult<Input> {
        let delimiter = self.get::<char>("delimiter")?.map(|mark| {
            let is_valid = mark.is_ascii() && !"\"\r\n".contains(mark);
            let message = "delimiter must be one ASCII character other than a quote or a newline";
            is_valid
                .then_some(mark as u8)
                .ok_or_else(|| PyValueError::new_err(message))
        });
        let decimal = self.get::<String>("decimal")?.map(|mark| mark.parse());
        Ok(Input {
            sources: sources(self.required("table")?),
            delimiter: delimiter.transpose()?,
            decimal: decimal.transpose().map_err(PyValueError::new_err)?,
            progress: None,
        })
    }

    /// The roles of a log's columns.
    pub fn log(&self) -> PyResult<log::Options> {
        let kind = self.get::<String>("kind")?.map(|kind| kind.parse());
        let table = |name| Ok::<_, PyErr>(self.get::<Table>(name)?.map(|table| table.0));
        Ok(log::Options {
            action: self.label("action")?.unwrap_or_default(),
            outcome: self.labels("outcome")?,
            kind: kind
                .transpose()
                .map_err(|error: log::Error| raise(error))?
                .unwrap_or_default(),
            forecast: self.label("forecast")?,
            scale: self.label("scale")?,
            forecasts: table("forecasts")?,
            versus: self.label("versus")?,
            versus_scale: self.label("versus_scale")?,
            versus_forecasts: table("versus_forecasts")?,
            event: self.labels("event")?,
            missing: self.labels("missing")?,
            by: self.labels("by")?,
            count: self.label("count")?,
            weight: self.label("weight")?,
            cluster: self.label("cluster")?,
            propensity: self.label("propensity")?,
            version_column: self.label("version_column")?,
            exact_labels: self.or("exact_labels", false)?,
        })
    }

    /// The options of an audit.
    pub fn audit(&self) -> PyResult<audit::Options> {
        let decisions = decisions::Options {
            cost: self.amounts("cost")?,
            value: match self.object("value")? {
                None => None,
                Some(value) if value.cast::<PyMapping>().is_ok() => {
                    Some(decisions::Value::ByLabel(amounts("value", &value)?))
                }
                Some(value) => Some(decisions::Value::Single(typed("value", &value)?)),
            },
        };
        let graph = self.get::<Graph>("graph")?.map(|graph| -> PyResult<_> {
            Ok(audit::GraphOptions {
                source: graph.into(),
                forecast: self.label("graph_forecast")?,
                outcome: self.labels("graph_outcome")?,
                given: self.labels("graph_given")?,
            })
        });
        Ok(audit::Options {
            log: self.log()?,
            bins: self.get("bins")?,
            tolerance: self.get("tolerance")?,
            list: self.get("list")?,
            decisions,
            graph: graph.transpose()?,
        })
    }
}

pub fn sources(tables: Vec<Table>) -> Vec<Source> {
    tables.into_iter().map(|table| table.0).collect()
}

/// A graph as `_graphs.py` hands it over.
#[derive(FromPyObject)]
pub enum Graph {
    Text(String),
    File(PathBuf),
    Lists(
        Vec<String>,
        Vec<String>,
        Vec<(String, String)>,
        Vec<(String, String)>,
    ),
}

impl From<Graph> for GraphSource {
    fn from(graph: Graph) -> Self {
        match graph {
            Graph::Text(text) => Self::Text(text),
            Graph::File(path) => Self::File(path),
            Graph::Lists(nodes, hidden, directed, bidirected) => Self::Lists(GraphLists {
                nodes,
                hidden,
                directed,
                bidirected,
            }),
        }
    }
}
