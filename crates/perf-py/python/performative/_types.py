"""The types of arguments, named without importing any table library."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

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
