//! Fitting, and the fitted model, which Python holds as the JSON of a saved one.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray2};
use perf_audit::fit::{Model, Options};
use pyo3::prelude::*;

use crate::error::raise;
use crate::keywords::Keywords;
use crate::report::{Report, unwritable};
use crate::work;

#[pyfunction]
pub fn fit(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let (input, default) = (keywords.input()?, Options::default());
    let save = keywords.get::<PathBuf>("save")?;
    let options = Options {
        log: keywords.log()?,
        features: keywords.labels("features")?,
        categorical: keywords.labels("categorical")?,
        slopes: keywords.choice("slopes", default.slopes)?,
        loss: keywords.choice("loss", default.loss)?,
        ridge: keywords.or("ridge", default.ridge)?,
        reweight: keywords.or("reweight", default.reweight)?,
        min_rows: keywords.or("min_rows", default.min_rows)?,
        cross_fit: keywords.get("cross_fit")?,
        seed: keywords.or("seed", default.seed)?,
        predict: keywords.get("predict")?,
        prefix: keywords.or("prefix", default.prefix)?,
        save: None,
    };
    keywords.finish("fit")?;
    let mut findings = work::run(py, move |caller| {
        perf_audit::fit::fit(&caller.watch(input), &options).map_err(raise)
    })?;
    // Saved here, so that a fit which was interrupted replaces no file.
    if let Some(path) = &save {
        py.detach(|| findings.model.save(path)).map_err(raise)?;
    }
    findings.saved = save;
    Ok(Report::new(findings, perf_report::fit::document))
}

/// The names of the forecast's columns, and rows × columns.
#[pyfunction]
pub fn forecast<'py>(
    py: Python<'py>,
    model: &str,
    keywords: Keywords<'_>,
) -> PyResult<(Vec<String>, Bound<'py, PyArray2<f64>>)> {
    let (model, input) = (parse(model)?, keywords.input()?);
    let names = model.column_names(&keywords.required::<String>("prefix")?);
    let forecasts = work::run(py, move |caller| {
        model.forecast(&caller.watch(input)).map_err(raise)
    })?;
    Ok((names, forecasts.into_pyarray(py)))
}

#[pyfunction]
pub fn predict(py: Python<'_>, model: &str, keywords: Keywords<'_>) -> PyResult<Report> {
    let (model, input) = (parse(model)?, keywords.input()?);
    let (path, prefix): (PathBuf, String) =
        (keywords.required("path")?, keywords.required("prefix")?);
    work::run_to_a_stop(py, move |caller| {
        let written = perf_audit::fit::predict(&model, &caller.watch(input), &path, &prefix);
        let found = Predicted {
            written: written.map_err(raise)?,
            model,
        };
        Ok(Report::new(found, |found| {
            perf_report::fit::predictions_document(&found.model, &found.written)
        }))
    })
}

#[pyfunction]
pub fn load_model(py: Python<'_>, path: PathBuf) -> PyResult<String> {
    let model = py.detach(|| Model::load(path)).map_err(raise)?;
    serde_json::to_string(&model).map_err(unwritable)
}

#[pyfunction]
pub fn save_model(py: Python<'_>, model: &str, path: PathBuf) -> PyResult<()> {
    let model = parse(model)?;
    py.detach(|| model.save(path)).map_err(raise)
}

#[derive(serde::Serialize)]
struct Predicted {
    #[serde(flatten)]
    written: perf_audit::fit::Predictions,
    #[serde(skip)]
    model: Model,
}

fn parse(model: &str) -> PyResult<Model> {
    Model::from_json(model, "the model").map_err(raise)
}
