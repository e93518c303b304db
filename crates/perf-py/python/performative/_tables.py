"""Paths and tables of every library, as the sources that Rust reads."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from ._native import Table

_ONE_TABLE = ("forecasts", "versus_forecasts")
_LOGS = ("table", "versus_log")
_COLUMNS = (
    *("action", "outcome", "forecast", "scale", "versus", "versus_scale", "by", "count"),
    *("weight", "cluster", "propensity", "version_column", "features", "categorical"),
)


def with_tables(keywords: Mapping[str, Any], *, every_column: bool = False) -> dict[str, Any]:
    """The keywords of a call, with each path and table among them made ready for Rust."""
    ready = {name: _listed(name, value) for name, value in keywords.items()}
    is_read = _any_column if every_column else column_filter(ready)
    for name in _ONE_TABLE:
        if ready.get(name) is not None:
            ready[name] = _source(name, ready[name], _any_column)
    for name in _LOGS:
        if ready.get(name) is not None:
            ready[name] = [_source(name, table, is_read) for table in as_list(ready[name])]
    return ready


def column_filter(keywords: Mapping[str, Any]) -> Callable[[object], bool]:
    """A test that passes every column that the keywords could mean.

    Rust decides which they do mean. This only spares converting the others, which takes time and
    fails for columns of arbitrary objects.
    """
    names = [name for option in _COLUMNS for name in _names(keywords.get(option))]
    plain = {_letters(name) for name in names}
    patterns = [".*".join(map(_letters, re.split(r"\{.*?\}", n))) for n in names if "{" in n]

    def is_read(column: object) -> bool:
        letters = _letters(str(column))
        return letters in plain or any(re.fullmatch(pattern, letters) for pattern in patterns)

    return is_read


def as_list(tables: Any) -> list[Any]:
    """One table or several, as a list."""
    return list(tables) if isinstance(tables, list | tuple) else [tables]


def is_path(value: object) -> bool:
    """Whether a value names a file."""
    return isinstance(value, str | os.PathLike)


def comes_from(value: object, library: str) -> bool:
    """Whether a value's class, or one of its bases, is a library's. Imports nothing."""
    return any(kind.__module__.partition(".")[0] == library for kind in type(value).__mro__)


def _listed(name: str, value: Any) -> Any:
    """A list where the command would split at commas, or where an iterator would be read twice."""
    if name in ("event", "missing") and isinstance(value, str):
        return value.split(",")
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if name in _COLUMNS and is_several else value


def _names(value: Any) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(name) for name in value]
    return [] if value is None else [str(value)]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _any_column(_: object) -> bool:
    return True


def _source(name: str, table: Any, is_read: Callable[[object], bool]) -> Table:
    if is_path(table):
        return Table.file(table)
    if hasattr(type(table), "__dask_graph__"):
        raise TypeError(
            f"{name} is a Dask collection. Only the audit merges over partitions: use"
            " performative.dask.audit for it, and call .compute() first for anything else"
        )
    if comes_from(table, "pandas") and hasattr(type(table), "columns"):
        return _from_pandas(table, is_read)
    if comes_from(table, "polars") and hasattr(table, "collect_schema"):
        return _from_polars(table, is_read)
    if hasattr(table, "__arrow_c_stream__"):
        return Table.stream(table.__arrow_c_stream__(), [])
    raise TypeError(
        f"{name} is of type {type(table).__name__},"
        " but must be a path, or a pandas, polars or Arrow table"
    )


def _from_polars(frame: Any, is_read: Callable[[object], bool]) -> Table:
    import polars.selectors

    names = frame.collect_schema().names()
    unread = [name for name in names if not is_read(name)]
    read = frame.select(polars.selectors.by_name([name for name in names if is_read(name)]))
    if isinstance(read, polars.LazyFrame):
        read = read.collect()
    for name, kind in read.schema.items():
        if kind == polars.Object:
            # Arrow would get their addresses.
            raise TypeError(f"column {name!r} holds Python objects; convert it to text or numbers")
    # polars exports a column of nothing but nulls with a buffer that Arrow does not allow.
    read = read.cast({polars.Null: polars.String})
    return Table.stream(read.__arrow_c_stream__(), unread)


def _from_pandas(frame: Any, is_read: Callable[[object], bool]) -> Table:
    columns = [(str(name), column) for name, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            columns.append((str(name), frame.index.get_level_values(level)))
    if find_spec("pyarrow") is None:
        copies = [(name, _to_numpy(column) if is_read(name) else None) for name, column in columns]
        return Table.columns(copies, len(frame))

    import pyarrow

    read = [(name, column) for name, column in columns if is_read(name)]
    arrays = [_to_arrow(column) for _, column in read]
    table = pyarrow.Table.from_arrays(arrays, [name for name, _ in read])
    unread = [name for name, _ in columns if not is_read(name)]
    return Table.stream(table.__arrow_c_stream__(), unread)


def _to_arrow(column: Any) -> Any:
    import pyarrow

    if column.dtype == np.float64:
        # Rust reads NaN as a blank, so nothing needs to look for it here.
        return pyarrow.array(column.to_numpy())
    try:
        array = pyarrow.array(column, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pyarrow.ExtensionType):
            return array
    except (pyarrow.ArrowException, TypeError, OverflowError):
        pass
    # Mixed types, intervals and periods are read as they print, as they would be from a CSV file.
    codes, labels = _factorised(column)
    return pyarrow.DictionaryArray.from_arrays(
        codes, pyarrow.array(labels, pyarrow.string()), mask=codes < 0
    )


def _to_numpy(column: Any) -> Any:
    kind = column.dtype.kind
    if kind == "f":
        return np.require(column.to_numpy(np.float64, na_value=np.nan), requirements="A")
    if kind in "bi":
        values = column.to_numpy(np.bool_ if kind == "b" else np.int64, na_value=0)
        return np.require(values, requirements="A"), np.asarray(column.isna())
    return _factorised(column)


def _factorised(column: Any) -> tuple[Any, list[str]]:
    try:
        codes, labels = column.factorize()
    except TypeError:
        codes, labels = column.map(str, na_action="ignore").factorize()
    return codes.astype(np.int32), [str(label) for label in labels]
