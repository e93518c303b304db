"""Anything array-like as an array that Rust can borrow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BORROWED = frozenset(map(np.dtype, "?bBhHiIlLqQfd"))
_MAX_AXES = 3


def numbers(name: str, values: Any) -> NDArray[Any]:
    """`values` as an array of real numbers. It is copied only if Rust cannot read it in place."""
    array = np.asarray(values)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} has the type {array.dtype}, but must hold real numbers")
    if array.ndim > _MAX_AXES:
        raise ValueError(f"{name} has the shape {array.shape}, but may have at most three axes")
    if array.dtype not in _BORROWED or not array.flags.aligned:
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise TypeError(f"{name} must hold real numbers: {error}") from None
    # What lies under a mask is not data. As NaN, it is refused with its row.
    return np.where(values.mask, np.nan, array) if is_masked(values) else array


def is_masked(values: Any) -> bool:
    """Whether `values` is a masked array with something masked."""
    is_subclass = isinstance(values, np.ndarray) and type(values) is not np.ndarray
    return is_subclass and bool(np.ma.is_masked(values))
