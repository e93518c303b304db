"""The audit on a Dask cluster. It needs the extra: ``pip install 'performative[dask]'``.

Only the audit of a binary, categorical or mean forecast merges over partitions. The audit of a
normal or ensemble forecast, `compare`, `monitor`, `fit` and `retrain` do not.
"""

import os
from collections import Counter
from functools import partial
from typing import Any, NoReturn, Unpack

from ._options import AuditOptions, LogOptions, VerdictOptions
from ._partial import PartialAudit
from ._partial import partial_audit as _partial_audit
from ._results import Audit
from ._tables import as_list, column_filter, is_path

__all__ = ["audit", "partial_audit"]

# How many partial audits one task merges.
_FAN_IN = 8

_UNMERGEABLE = {
    "compare": "keeps nothing that merges",
    "monitor": "bets on each row from the rows before it",
    "fit": "passes over all the rows many times",
    "retrain": "passes over all the rows many times",
}


def audit(table: Any, **options: Unpack[AuditOptions]) -> Audit:
    """Audit a log partition by partition, on the current Dask scheduler.

    The result is that of `performative.audit` on the whole log, but for rounding.

    Args:
        table: A Dask DataFrame; or a list of files that the workers can open, which is faster.
        **options: Those of `performative.audit`.
    """
    reading: Any = dict(options)
    judging = {
        name: reading.pop(name) for name in VerdictOptions.__annotations__ if name in reading
    }
    merged: PartialAudit = partial_audit(table, **reading).compute()
    return merged.finish(**judging)


def partial_audit(table: Any, **options: Unpack[LogOptions]) -> Any:
    """The log's `PartialAudit` as a ``dask.delayed`` value, to compute along with other work."""
    try:
        from dask.delayed import delayed
    except ImportError as error:
        raise ImportError("performative.dask needs: pip install 'performative[dask]'") from error

    read = delayed(partial(_read, options))
    merge = delayed(PartialAudit.merge)
    parts = [read(*numbered) for numbered in enumerate(_partitions(table, options))]
    while len(parts) > 1:
        starts = range(0, len(parts), _FAN_IN)
        parts = [merge(*parts[start : start + _FAN_IN]) for start in starts]
    return parts[0]


def __getattr__(name: str) -> NoReturn:
    if name in _UNMERGEABLE:
        raise AttributeError(
            f"{name} does not merge over partitions, since it {_UNMERGEABLE[name]};"
            f" run performative.{name} in one process"
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _partitions(table: Any, options: LogOptions) -> list[Any]:
    if hasattr(table, "to_delayed") and hasattr(table, "columns"):
        # An empty frame shows a wrong column or option before any work starts.
        _partial_audit(table._meta, **options)
        return list(table[list(filter(column_filter(options), table.columns))].to_delayed())
    files = as_list(table)
    if not files or not all(map(is_path, files)):
        raise TypeError("table must be a Dask DataFrame, or a list of one or more files")
    [(file, times)] = Counter(map(os.path.realpath, files)).most_common(1)
    if times > 1:
        raise ValueError(f"{file} is given {times} times, so its rows would count more than once")
    return files


def _read(options: LogOptions, number: int, partition: Any) -> PartialAudit:
    try:
        return _partial_audit(partition, **options)
    except ValueError as error:
        if not is_path(partition):
            error.add_note(f"The table is partition {number}, counted from 0.")
        raise
