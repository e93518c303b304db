//! Retraining, with a learner and a decision rule that may be Python's.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use perf_audit::model_file::ModelFile;
use perf_audit::retrain::{
    self, Decide, Decision, Error, Failure, Learner, ModelOptions, Options, Training, TrialOptions,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::commands::ModelSource;
use crate::error::raise;
use crate::keywords::Keywords;
use crate::report::Report;
use crate::work::{self, Caller};

#[pyfunction]
pub fn retrain_trial(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
    let (input, default) = (keywords.input()?, TrialOptions::default());
    let function =
        |name| Ok::<_, PyErr>(keywords.object(name)?.map(|code| Arc::new(code.unbind())));
    let (learner, rule) = (function("learner")?, function("decision")?);
    let mut options = TrialOptions {
        log: keywords.log()?,
        features: keywords.labels("features")?,
        categorical: keywords.labels("categorical")?,
        decision: built_in_rule(&keywords, rule.is_some())?,
        explore: keywords.or("explore", default.explore)?,
        value: keywords.get("value")?,
        cost: keywords.amounts("cost")?,
        learner: None,
        slopes: keywords.choice("slopes", default.slopes)?,
        ridge: keywords.or("ridge", default.ridge)?,
        cross_fit: keywords.get("cross_fit")?,
        optimum: keywords.or("optimum", default.optimum)?,
        retraining: looping(&keywords)?,
    };
    keywords.finish("retrain in a trial with this decision rule")?;
    work::run_with_callbacks(py, move |caller| {
        let callback = |function| {
            Arc::new(Callback {
                function,
                caller: caller.clone(),
            })
        };
        if let Some(learner) = learner {
            options.learner = Some(callback(learner));
        }
        if let Some(rule) = rule {
            options.decision = Decision::Custom(callback(rule));
        }
        let findings = retrain::trial(&caller.watch(input), &options).map_err(own_or_ours)?;
        Ok(Report::new(findings, perf_report::retrain::document))
    })
}

#[pyfunction]
pub fn retrain_model(
    py: Python<'_>,
    model: ModelSource,
    keywords: Keywords<'_>,
) -> PyResult<Report> {
    let explore = keywords.get::<f64>("explore")?;
    let options = ModelOptions {
        retraining: looping(&keywords)?,
        rows: keywords.get("rows")?,
    };
    keywords.finish("retrain in a model file, which is what it runs without action=,")?;
    work::run(py, move |_| {
        let mut file = ModelFile::load(&model.into()).map_err(raise)?;
        if let Some(explore) = explore {
            file = file.with_explore(explore).map_err(raise)?;
        }
        let findings = retrain::model(&file, &options).map_err(raise)?;
        Ok(Report::new(findings, perf_report::retrain::document))
    })
}

fn looping(keywords: &Keywords<'_>) -> PyResult<Options> {
    let default = Options::default();
    Ok(Options {
        rounds: keywords.or("rounds", default.rounds)?,
        history: keywords.choice("history", default.history)?,
        step: keywords.get("step")?,
        reweight: keywords.or("reweight", default.reweight)?,
        start: keywords.or("start", default.start)?,
        seed: keywords.or("seed", default.seed)?,
    })
}

fn built_in_rule(keywords: &Keywords<'_>, has_own: bool) -> PyResult<Decision> {
    let choose = keywords
        .get::<String>("choose")?
        .map(|by| by.to_lowercase());
    match (keywords.get("threshold")?, choose.as_deref(), has_own) {
        (Some(level), None, false) => Ok(Decision::Threshold {
            level,
            treat: keywords.label("treat")?,
            otherwise: keywords.label("otherwise")?,
        }),
        (None, Some("lowest"), false) => Ok(Decision::Lowest),
        (None, Some("highest"), false) => Ok(Decision::Highest),
        (None, Some("utility"), false) => Ok(Decision::Utility),
        (None, Some(other), false) => Err(PyValueError::new_err(format!(
            "choose is {other:?}, but must be \"lowest\", \"highest\" or \"utility\""
        ))),
        (None, None, true) => Ok(Decision::default()),
        _ => Err(PyTypeError::new_err(
            "a trial needs exactly one decision rule: threshold, choose or decision",
        )),
    }
}

/// An exception from the user's code comes back as it was raised.
fn own_or_ours(error: Error) -> PyErr {
    match error {
        Error::External(failure) => match failure.downcast::<PyErr>() {
            Ok(exception) => *exception,
            Err(failure) => raise(Error::External(failure)),
        },
        error => raise(error),
    }
}

/// One of the adapters in `_callbacks.py`. It gets copies, which it may keep or change.
struct Callback {
    function: Arc<Py<PyAny>>,
    caller: Caller,
}

impl Learner for Callback {
    fn fit_and_forecast(
        &self,
        training: &Training<'_>,
        features: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Failure> {
        let (function, new) = (self.function.clone(), features.to_owned());
        let (known, outcomes) = (training.features.to_owned(), training.outcomes.to_vec());
        let weights = training.weights.map(<[f64]>::to_vec);
        Ok(self.caller.call(move |py| {
            let weights = weights.map(|weights| weights.into_pyarray(py));
            let arguments = (
                known.into_pyarray(py),
                outcomes.into_pyarray(py),
                weights,
                new.into_pyarray(py),
            );
            let forecasts: PyReadonlyArray1<'_, f64> =
                function.bind(py).call1(arguments)?.extract()?;
            Ok(forecasts.as_array().to_vec())
        })?)
    }
}

impl Decide for Callback {
    fn decide(
        &self,
        actions: &[String],
        forecasts: ArrayView2<'_, f64>,
        features: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>, Failure> {
        let (function, actions) = (self.function.clone(), actions.to_vec());
        let (forecasts, features) = (forecasts.to_owned(), features.to_owned());
        Ok(self.caller.call(move |py| {
            let arguments = (
                actions,
                forecasts.into_pyarray(py),
                features.into_pyarray(py),
            );
            let chances: PyReadonlyArray2<'_, f64> =
                function.bind(py).call1(arguments)?.extract()?;
            Ok(chances.as_array().as_standard_layout().into_owned())
        })?)
    }
}
