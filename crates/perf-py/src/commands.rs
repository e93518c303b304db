//! The commands that are one call to perf-audit.

use std::path::PathBuf;

use perf_audit::model_file::Source;
use perf_audit::table::Input;
use pyo3::prelude::*;

use crate::error::raise;
use crate::keywords::Keywords;
use crate::options::{Graph, sources};
use crate::report::Report;
use crate::work;

#[pyfunction]
pub fn audit(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let (input, options) = (keywords.input()?, keywords.audit()?);
    keywords.finish("audit without a graph")?;
    work::run(py, move |caller| {
        let findings = perf_audit::audit::audit(&caller.watch(input), &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::audit::document))
    })
}

#[pyfunction]
pub fn compare(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let (input, audit) = (keywords.input()?, keywords.audit()?);
    let second = keywords.get("versus_log")?.map(sources);
    keywords.finish("compare")?;
    work::run(py, move |caller| {
        let input = caller.watch(input);
        let versus_log = second.map(|sources| Input {
            sources,
            ..input.clone()
        });
        let options = perf_audit::compare::Options { audit, versus_log };
        let findings = perf_audit::compare::compare(&input, &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::compare::document))
    })
}

#[pyfunction]
pub fn monitor(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let input = keywords.input()?;
    let options = perf_audit::monitor::Options {
        log: keywords.log()?,
        state: keywords.get("state")?,
        alpha: keywords.get("alpha")?,
    };
    keywords.finish("monitor")?;
    work::run(py, move |caller| {
        let findings =
            perf_audit::monitor::monitor(&caller.watch(input), &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::monitor::document))
    })
}

#[pyfunction]
pub fn check(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let graph: Graph = keywords.required("graph")?;
    let options = perf_audit::check::Options {
        forecast: keywords.label("forecast")?.unwrap_or_default(),
        outcome: keywords.labels("outcome")?,
        given: keywords.labels("given")?,
        require: keywords.labels("require")?,
        exclude: keywords.labels("exclude")?,
        cost: keywords.amounts("cost")?,
    };
    keywords.finish("check")?;
    work::run(py, move |_| {
        let findings = perf_audit::check::check(&graph.into(), &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::check::document))
    })
}

#[pyfunction]
pub fn analyze(py: Python<'_>, model: ModelSource, keywords: Keywords<'_>) -> PyResult<Report> {
    use perf_audit::analyze::{Objective, Options};

    let objective = keywords
        .get::<String>("objective")?
        .map(|name| name.parse::<Objective>());
    let options = Options {
        objective: objective.transpose().map_err(raise)?,
        delta: keywords.get("delta")?,
        explore: keywords.get("explore")?,
        seed: keywords.required("seed")?,
        pictures: keywords.required("pictures")?,
    };
    keywords.finish("analyze")?;
    work::run(py, move |_| {
        let findings = perf_audit::analyze::analyze(&model.into(), &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::analyze::document))
    })
}

/// A model file's text, or its path.
#[derive(FromPyObject)]
pub enum ModelSource {
    Text(String),
    File(PathBuf),
}

impl From<ModelSource> for Source {
    fn from(model: ModelSource) -> Self {
        match model {
            ModelSource::Text(text) => Self::Text(text),
            ModelSource::File(path) => Self::File(path),
        }
    }
}
