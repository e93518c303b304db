"""Audit, score and train forecasts that change what they predict.

Each command of ``performative`` is a function here, with the same option names. It takes a path
or a pandas, polars or Arrow table, and returns a `Result`. The classical scoring rules are in
`performative.loss`, and the audit on a cluster is in `performative.dask`.

>>> import performative as pf
>>> pf.divergence([1, 1, 0, 1], [0.5, 0.5, 0.25, 0.25], ["wait", "wait", "treat", "treat"])
0.03125
"""

from . import _native, loss
from . import dask as dask
from ._audit import audit, compare, monitor
from ._design import analyze, check
from ._divergence import divergence
from ._forecasts import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Ensemble,
    Exponential,
    Forecast,
    Gamma,
    Interval,
    Laplace,
    Logistic,
    LogNormal,
    Moments,
    NegativeBinomial,
    Normal,
    NormalMixture,
    Poisson,
    Quantile,
    Quantiles,
    StudentT,
    Uniform,
)
from ._model import Fit, Model
from ._partial import PartialAudit, partial_audit
from ._record import Record, Result
from ._results import Analysis, Audit, Check, Comparison, Monitoring, Retraining
from ._training import fit, retrain

__version__ = _native.VERSION

__all__ = [
    "Analysis",
    "Audit",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Check",
    "Comparison",
    "Ensemble",
    "Exponential",
    "Fit",
    "Forecast",
    "Gamma",
    "Interval",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Model",
    "Moments",
    "Monitoring",
    "NegativeBinomial",
    "Normal",
    "NormalMixture",
    "PartialAudit",
    "Poisson",
    "Quantile",
    "Quantiles",
    "Record",
    "Result",
    "Retraining",
    "StudentT",
    "Uniform",
    "analyze",
    "audit",
    "check",
    "compare",
    "divergence",
    "fit",
    "loss",
    "monitor",
    "partial_audit",
    "retrain",
]
