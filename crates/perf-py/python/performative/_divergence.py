"""The Brier divergence of plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import is_masked, numbers


def divergence(obs: ArrayLike, forecast: ArrayLike, action: ArrayLike) -> float:
    """The unbiased estimate of the Brier divergence, with one cell for each action.

    It is the part of the mean squared error that is the forecast's fault. Its expectation is 0
    for a forecast that is right for the actions taken, so the estimate can be negative. `audit`
    adds finer cells, an interval and a verdict.

    Args:
        obs: Each row's outcome: 0 or 1, or any real number if the forecast is a mean.
        forecast: Each row's forecast for the action taken.
        action: Each row's action: integers of any range, strings, booleans or categories.

    Raises:
        ValueError: The lengths differ, or a value is missing.

    >>> divergence([1, 1, 0, 1], [0.5, 0.5, 0.25, 0.25], [0, 0, 1, 1])
    0.03125
    """
    # A subclass may have a mask.
    if type(obs) is type(forecast) is type(action) is np.ndarray:
        estimate = _native.plain_divergence(obs, forecast, action)
        if estimate is not None:
            return estimate
    outcomes, forecasts = numbers("obs", obs), numbers("forecast", forecast)
    actions = _labels(action)
    for name, array in (("obs", outcomes), ("forecast", forecasts), ("action", actions)):
        if array.ndim != 1:
            raise ValueError(f"{name} has the shape {array.shape}, but must have one axis")
    if outcomes.dtype not in (np.bool_, np.uint8, np.int64):
        outcomes = outcomes.astype(np.float64, copy=False)
    return _native.divergence(outcomes, forecasts.astype(np.float64, copy=False), _keys(actions))


def _labels(action: Any) -> NDArray[Any]:
    if is_masked(action):
        _refuse_missing(action.mask)
    # A pandas categorical has numbered its labels already.
    categorical = getattr(action, "array", action)
    if hasattr(categorical, "categories"):
        _refuse_missing(categorical.codes < 0)
        return np.asarray(categorical.codes)
    # numpy would turn a NaN among strings into the label "nan".
    return np.asarray(action, dtype=object if isinstance(action, list | tuple) else None)


def _keys(actions: NDArray[Any]) -> NDArray[Any] | list[Any]:
    """Something of a type that Rust reads, and that is equal where the actions are."""
    kind, size = actions.dtype.kind, actions.dtype.itemsize
    if kind in "fmM":
        _refuse_missing(np.isnan(actions))
    if kind == "f":
        # Adding 0 makes −0 the same as 0.
        return (actions.astype(np.float64) + 0.0).view(np.int64)
    if kind in "biumM":
        views = {1: np.uint8, 4: np.int32, 8: np.int64}
        aligned = np.require(actions, requirements="A")
        return aligned.view(views[size]) if size in views else actions.astype(np.int32)
    if kind in "SU" and size > 0:
        return np.ascontiguousarray(actions).view(np.uint8).reshape(len(actions), size)
    return list(actions.tolist())


def _refuse_missing(is_missing: Any) -> None:
    if is_missing.any():
        raise ValueError(f"row {is_missing.argmax()}: the action is missing")
