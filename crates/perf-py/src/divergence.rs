//! The Brier divergence of plain arrays, whose actions may be labels of any kind.

use std::hash::Hash;

use foldhash::HashMap;
use ndarray::{ArrayView1, aview1};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use perf_scoring::estimate::brier_divergence;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::raise;
use crate::work::{self, Caller, without_panic};

/// Fewer rows than this take less time than waking a thread.
const BRIEF_ROWS: usize = 1 << 14;

/// The rows between two checks for Ctrl-C.
const CHECKED_ROWS: usize = 1 << 16;

/// Integers below this, or below the number of rows, serve as their own ids.
const SMALL_ID: usize = 1024;

#[derive(FromPyObject)]
pub enum Outcomes<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Bytes(PyReadonlyArray1<'py, u8>),
    Booleans(PyReadonlyArray1<'py, bool>),
}

#[derive(FromPyObject)]
pub enum Actions<'py> {
    Wide(PyReadonlyArray1<'py, i64>),
    Narrow(PyReadonlyArray1<'py, i32>),
    Bytes(PyReadonlyArray1<'py, u8>),
    /// The bytes of each row's label.
    Text(PyReadonlyArray2<'py, u8>),
    Objects(Bound<'py, PyList>),
}

#[pyfunction]
pub fn divergence(
    py: Python<'_>,
    obs: Outcomes<'_>,
    forecast: PyReadonlyArray1<'_, f64>,
    action: Actions<'_>,
) -> PyResult<f64> {
    let outcome = match &obs {
        Outcomes::Floats(values) => Outcome::Floats(values.as_array()),
        Outcomes::Integers(values) => Outcome::Integers(values.as_array()),
        Outcomes::Bytes(values) => Outcome::Bytes(values.as_array()),
        Outcomes::Booleans(values) => Outcome::Booleans(values.as_array()),
    };
    let rows = Rows {
        outcome,
        forecast: forecast.as_array(),
    };
    match &action {
        Actions::Wide(actions) => rows.by_integer(py, actions.as_array()),
        Actions::Narrow(actions) => rows.by_integer(py, actions.as_array()),
        Actions::Bytes(actions) => rows.by_integer(py, actions.as_array()),
        Actions::Text(actions) => {
            let (bytes, width) = (actions.as_slice()?, actions.as_array().ncols().max(1));
            rows.run(py, |caller| {
                rows.by_label(bytes.chunks_exact(width), caller)
            })
        }
        Actions::Objects(actions) => {
            let ids = number_objects(actions)?;
            rows.run(py, |_| rows.by_id(aview1(&ids)))
        }
    }
}

/// The same, or `None` unless the arrays have the usual types. On a small log, looking them over
/// in Python would take most of the time.
#[pyfunction]
pub fn plain_divergence<'py>(
    py: Python<'py>,
    obs: &Bound<'py, PyAny>,
    forecast: &Bound<'py, PyAny>,
    action: &Bound<'py, PyAny>,
) -> PyResult<Option<f64>> {
    let obs = (vector(obs).map(Outcomes::Floats))
        .or_else(|| vector(obs).map(Outcomes::Integers))
        .or_else(|| vector(obs).map(Outcomes::Booleans));
    let action =
        (vector(action).map(Actions::Wide)).or_else(|| vector(action).map(Actions::Narrow));
    match (obs, vector(forecast), action) {
        (Some(obs), Some(forecast), Some(action)) => {
            divergence(py, obs, forecast, action).map(Some)
        }
        _ => Ok(None),
    }
}

fn vector<'py, T: Element>(array: &Bound<'py, PyAny>) -> Option<PyReadonlyArray1<'py, T>> {
    let array = array.cast::<PyArray1<T>>().ok()?;
    array.is_aligned().then(|| array.try_readonly().ok())?
}

enum Outcome<'a> {
    Floats(ArrayView1<'a, f64>),
    Integers(ArrayView1<'a, i64>),
    Bytes(ArrayView1<'a, u8>),
    Booleans(ArrayView1<'a, bool>),
}

struct Rows<'a> {
    outcome: Outcome<'a>,
    forecast: ArrayView1<'a, f64>,
}

trait Id: num_traits::PrimInt + num_traits::AsPrimitive<i64> + Hash + Send + Sync {}

impl<T: num_traits::PrimInt + num_traits::AsPrimitive<i64> + Hash + Send + Sync> Id for T {}

impl Rows<'_> {
    fn run(
        &self,
        py: Python<'_>,
        job: impl FnOnce(Option<&Caller>) -> PyResult<f64> + Send,
    ) -> PyResult<f64> {
        if self.forecast.len() < BRIEF_ROWS {
            return without_panic(|| job(None));
        }
        work::run_to_a_stop(py, |caller| job(Some(caller)))
    }

    /// A sample says whether the integers look like ids. If one that it missed is not, the
    /// estimator refuses, and they are numbered after all.
    fn by_integer<A: Id>(&self, py: Python<'_>, actions: ArrayView1<'_, A>) -> PyResult<f64> {
        let ids = 0..actions.len().max(SMALL_ID) as i64;
        let sample = (0..actions.len()).step_by((actions.len() / SMALL_ID).max(1));
        let look_like_ids = sample
            .into_iter()
            .all(|row| ids.contains(&actions[row].as_()));
        self.run(py, |caller| {
            match look_like_ids.then(|| self.by_id(actions)) {
                Some(Ok(estimate)) => Ok(estimate),
                _ => self.by_label(actions.iter().copied(), caller),
            }
        })
    }

    fn by_label<L: Hash + Eq>(
        &self,
        labels: impl ExactSizeIterator<Item = L>,
        caller: Option<&Caller>,
    ) -> PyResult<f64> {
        let (mut known, mut ids) = (HashMap::default(), Vec::with_capacity(labels.len()));
        for label in labels {
            if ids.len() % CHECKED_ROWS == 0 {
                caller.map_or(Ok(()), Caller::check)?;
            }
            let next = known.len() as i32;
            ids.push(*known.entry(label).or_insert(next));
        }
        self.by_id(aview1(&ids))
    }

    fn by_id<A: Id>(&self, ids: ArrayView1<'_, A>) -> PyResult<f64> {
        let estimate = match self.outcome {
            Outcome::Floats(outcome) => brier_divergence(outcome, self.forecast, ids),
            Outcome::Integers(outcome) => brier_divergence(outcome, self.forecast, ids),
            Outcome::Bytes(outcome) => brier_divergence(outcome, self.forecast, ids),
            Outcome::Booleans(outcome) => brier_divergence(outcome, self.forecast, ids),
        };
        estimate.map_err(raise)
    }
}

/// Numbers objects as a dict tells them apart, which needs the GIL.
fn number_objects(labels: &Bound<'_, PyList>) -> PyResult<Vec<i32>> {
    let known = PyDict::new(labels.py());
    let number = |(row, label): (usize, Bound<'_, PyAny>)| {
        if row % CHECKED_ROWS == 0 {
            labels.py().check_signals()?;
        }
        if let Some(id) = known.get_item(&label)? {
            return id.extract();
        }
        // NaN differs from itself, and pandas's NA refuses to say.
        if label.is_none() || label.ne(&label).unwrap_or(true) {
            return Err(PyValueError::new_err(format!(
                "row {row}: the action is missing"
            )));
        }
        let id = known.len() as i32;
        known.set_item(label, id).map(|()| id)
    };
    labels.iter().enumerate().map(number).collect()
}
