//! The native half of the `performative` Python package.
//!
//! It converts arguments, calls the other crates with the GIL released, and converts what they
//! return. The signatures and docstrings that users see are in `python/performative`.

mod arrays;
mod commands;
mod divergence;
mod error;
mod keywords;
mod loss;
mod model;
mod options;
mod partial;
mod report;
mod retrain;
mod tables;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        commands::{analyze, audit, check, compare, monitor},
        divergence::{divergence, plain_divergence},
        loss::loss,
        model::{fit, forecast, load_model, predict, save_model},
        partial::{PartialAudit, partial_audit},
        report::Report,
        retrain::{retrain_model, retrain_trial},
        tables::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `performative` command, and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| perf_cli::run(arguments))
    }
}
