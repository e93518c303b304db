//! The audit of a partition of a log.

use perf_audit::audit;
use pyo3::prelude::*;

use crate::error::raise;
use crate::keywords::Keywords;
use crate::report::Report;
use crate::work;

/// An [`audit::PartialAudit`] that never changes, since a scheduler may use a result twice.
#[pyclass(frozen, module = "performative._native")]
pub struct PartialAudit(audit::PartialAudit);

#[pyfunction]
pub fn partial_audit(py: Python<'_>, keywords: Keywords<'_>) -> PyResult<PartialAudit> {
    let (input, options) = (keywords.input()?, keywords.audit()?);
    keywords.finish("partial_audit")?;
    work::run(py, move |caller| {
        let partial = audit::partial_audit(&caller.watch(input), &options.log, &options.decisions);
        partial.map(PartialAudit).map_err(raise)
    })
}

#[pymethods]
impl PartialAudit {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| audit::PartialAudit::from_bytes(bytes))
            .map(Self)
            .map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).map_err(raise)
    }

    fn rows(&self) -> u64 {
        self.0.rows()
    }

    fn merge(&self, py: Python<'_>, others: Vec<Py<Self>>) -> PyResult<Self> {
        work::run_to_a_stop(py, |caller| {
            let merge = |merged: audit::PartialAudit, other: &Py<Self>| {
                caller.check()?;
                merged.merge(other.get().0.clone()).map_err(raise)
            };
            others.iter().try_fold(self.0.clone(), merge).map(Self)
        })
    }

    fn finish(&self, py: Python<'_>, keywords: Keywords<'_>) -> PyResult<Report> {
        let (partial, options) = (self.0.clone(), keywords.audit()?);
        keywords.finish("audit without a graph")?;
        work::run(py, move |_| {
            let findings = partial.finish(&options).map_err(raise)?;
            Ok(Report::new(findings, perf_report::audit::document))
        })
    }
}
