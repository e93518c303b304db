"""The options of `audit`, in the groups that other functions take."""

from collections.abc import Mapping
from typing import Required, TypedDict

from ._types import Amounts, Graph, Kind, Label, Labels, Table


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
    decimal: str | None
    value: float | Amounts | None
    cost: Amounts | None


class _CellOptions(TypedDict, total=False):
    bins: int | None
    tolerance: float | None


class CompareOptions(LogOptions, _CellOptions):
    """The options of `audit` that `compare` takes too."""


class VerdictOptions(_CellOptions, total=False):
    """The options of `audit` that matter only once the whole log has been read."""

    list: int | None
    graph: Graph | None
    graph_forecast: Label | None
    graph_outcome: Labels | None
    graph_given: Labels | None


class AuditOptions(LogOptions, VerdictOptions):
    """All the options of `audit`."""


def refuse_others(function: str, options: Mapping[str, object], valid: type) -> None:
    """Refuse a keyword that the typed dict `valid` lacks, as a signature would."""
    for name in options:
        if name not in valid.__annotations__:
            names = ", ".join(valid.__annotations__)
            raise TypeError(f"{function} does not take {name}; it takes {names}")
