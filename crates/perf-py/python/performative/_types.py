"""The types of arguments, named without importing any table library."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, Required, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray


class ArrowTable(Protocol):
    """A pandas, polars or Arrow table, or anything else that exports an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class DirectedGraph(Protocol):
    """A networkx ``DiGraph`` or ``MultiDiGraph``."""

    @property
    def nodes(self) -> Any: ...
    @property
    def edges(self) -> Any: ...
    def is_directed(self) -> bool: ...


StrPath: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = StrPath | ArrowTable
Tables: TypeAlias = Table | Sequence[Table]
Graph: TypeAlias = StrPath | DirectedGraph
Label: TypeAlias = str | int | float | bool
Labels: TypeAlias = Label | Iterable[Label]
Amounts: TypeAlias = Mapping[Any, float]
Kind: TypeAlias = Literal["binary", "categorical", "mean", "normal", "ensemble"]
Floats: TypeAlias = NDArray[np.float64]


class LogOptions(TypedDict, total=False):
    """The options of `audit` that say how to read a log, and what its outcomes are worth."""

    action: Required[Label]
    outcome: Required[Labels]
    forecast: Label | None
    forecasts: Table | None
    kind: Kind
    scale: Label | None
    event: Labels | None
    missing: Labels | None
    by: Labels | None
    count: Label | None
    weight: Label | None
    cluster: Label | None
    propensity: Label | None
    version_column: Label | None
    exact_labels: bool
    delimiter: str | None
    value: float | Amounts | None
    cost: Amounts | None


class VerdictOptions(TypedDict, total=False):
    """The options of `audit` that matter only once the whole log has been read."""

    bins: int | None
    tolerance: float | None
    list: int | None
    graph: Graph | None
    graph_forecast: Label | None
    graph_outcome: Labels | None
    graph_given: Labels | None


class AuditOptions(LogOptions, VerdictOptions):
    """All the options of `audit`."""
