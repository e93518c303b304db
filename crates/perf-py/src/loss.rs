//! The classical losses of a batch.

use numpy::{PyArray1, PyArrayMethods};
use perf_scoring::batch::{self, Forecasts, Losses};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::error::raise;
use crate::work::{self, without_panic};

/// The loss of each row under `rule`, or their mean.
///
/// `parameters` are those of the forecast's `family`, in order. `setting` is the one number that
/// the rule takes, if it takes any.
#[pyfunction]
pub fn loss<'py>(
    py: Python<'py>,
    rule: &str,
    setting: f64,
    obs: Array<'py>,
    family: &str,
    parameters: Vec<Array<'py>>,
    mean: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let forecasts = forecasts(family, &parameters)?;
    let losses = without_panic(|| prepare(rule, setting, &obs, forecasts))?;
    if mean {
        return compute(py, losses, |losses| losses.mean())?.into_bound_py_any(py);
    }
    // numpy's own allocation asks for huge pages, and raises `MemoryError` where Rust would abort.
    let array = py
        .import("numpy")?
        .call_method1("empty", (losses.rows(),))?;
    let mut writable = array.cast::<PyArray1<f64>>()?.try_readwrite()?;
    let out = writable.as_slice_mut()?;
    compute(py, losses, |losses| losses.write_to(out))?;
    Ok(array)
}

fn compute<T: Send>(
    py: Python<'_>,
    losses: Losses<'_>,
    job: impl FnOnce(&Losses<'_>) -> perf_scoring::Result<T> + Send,
) -> PyResult<T> {
    if losses.is_brief() {
        return without_panic(|| job(&losses).map_err(raise));
    }
    work::run_to_a_stop(py, |caller| {
        job(&losses.until(caller.interrupted())).map_err(raise)
    })
}

fn prepare<'a>(
    rule: &str,
    setting: f64,
    obs: &'a Array<'_>,
    forecasts: Forecasts<'a>,
) -> PyResult<Losses<'a>> {
    let obs = obs.values();
    let losses = match rule {
        "brier" => batch::brier(obs, forecasts),
        "log" => batch::log(obs, forecasts),
        "spherical" => batch::spherical(obs, forecasts),
        "rps" => batch::rps(obs, forecasts),
        "crps" => batch::crps(obs, forecasts, setting != 0.0),
        "energy" => batch::energy(obs, forecasts, setting != 0.0),
        "variogram" => batch::variogram(obs, forecasts, setting),
        "dawid_sebastiani" => batch::dawid_sebastiani(obs, forecasts, setting as usize),
        "pinball" => batch::pinball(obs, forecasts),
        "interval" => batch::interval(obs, forecasts),
        "wis" => batch::wis(obs, forecasts),
        _ => return Err(PyValueError::new_err(format!("there is no rule {rule}"))),
    };
    losses.map_err(raise)
}

fn forecasts<'a>(family: &str, parameters: &'a [Array<'_>]) -> PyResult<Forecasts<'a>> {
    macro_rules! families {
        ($($family:ident($($field:ident),+))*) => {
            match (family, parameters) {
                $((stringify!($family), [$($field),+]) => {
                    Ok(Forecasts::$family { $($field: $field.values()),+ })
                })*
                ("Ensemble", [members, weights @ ..]) => Ok(Forecasts::Ensemble {
                    members: members.values(),
                    weights: weights.first().map(Array::values),
                }),
                _ => Err(PyValueError::new_err(format!("{family} lacks a parameter"))),
            }
        };
    }
    families! {
        Bernoulli(p)
        Categorical(probs)
        Normal(loc, scale)
        Logistic(loc, scale)
        Laplace(loc, scale)
        StudentT(loc, scale, df)
        LogNormal(meanlog, sdlog)
        Exponential(rate)
        Gamma(shape, rate)
        Beta(a, b)
        Uniform(lower, upper)
        NormalMixture(weights, locs, scales)
        Poisson(mean)
        NegativeBinomial(size, prob)
        Binomial(size, prob)
        Quantiles(levels, values)
        Quantile(value, level)
        Interval(lower, upper, alpha)
        Moments(mean, sd)
    }
}
