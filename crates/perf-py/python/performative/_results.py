"""The fields of each command's findings, for editors and type checkers.

The values come from Rust, and the manual's page on each command says what they mean.
"""

from typing import Any, Literal, TypeAlias

from ._record import Record, Result

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive"]
Side: TypeAlias = Literal["first", "second"]


class Estimate(Record):
    """A divergence, its 95% interval, and the p-value of its being 0."""

    estimate: float
    lower: float
    upper: float
    p_value: float


class Rows(Record):
    """What became of every row."""

    read: int
    used: int
    left_out: list[Record]


class Classical(Record):
    """The mean ordinary loss, and the part of it that no forecast could avoid."""

    loss: float
    difficulty: float


class Audit(Result):
    """Whether a forecast is right for the actions taken, and whether the decisions were good."""

    verdict: Verdict
    doubts: list[Any]
    divergence: Estimate
    unbinned: Estimate
    tolerance: float
    tolerance_is_default: bool
    worst_case_upper: float
    approximate: bool
    classical: Classical
    kind: str
    classes: list[str]
    rows: Rows
    effective_units: float
    ladder: list[Record]
    overall: list[Record]
    actions: list[Record]
    untested_actions: list[str]
    groups: list[Record]
    coordinates: list[Record]
    utility: Record | None
    overlap: Record | None
    invariance: Record | None
    assumptions: list[Record]


class Measure(Record):
    """One measure of two forecasters, and which of them it favours."""

    values: list[float]
    difference: Record | None
    favours: Side | None
    leans: Side | None


class Comparison(Result):
    """Which of two forecasters is more accurate, and which leads to better decisions."""

    better: Side | None
    paired: bool
    loss: Measure
    divergence: Measure
    sharpness: Record | None
    utility: Measure | None
    disagreements: list[Any]
    forecasters: list[Record]
    logs: list[Record]


class Monitoring(Result):
    """The evidence so far against a live forecast."""

    alarm: bool
    e_value: float
    alpha: float
    threshold: float
    raised: Record | None
    rows: Rows
    total: Record
    cells: list[Record]
    history: list[Record]


class GraphSize(Record):
    """The size of a graph."""

    nodes: int
    hidden_nodes: int
    directed_edges: int
    bidirected_edges: int


class Check(Result):
    """Whether a correct forecast can exist in a causal graph, and if not what would help."""

    well_posed: bool
    summary: str
    graph: GraphSize
    open_path: list[str] | None
    separators: list[list[str]]
    remedy: Record | None
    warnings: list[str]


class Analysis(Result):
    """Whether a score would make a forecaster lie, and which lie wins."""

    actions: list[str]
    objective: str
    honest_value: float | None
    best_value: float
    best_forecast: list[Any]
    proper: bool | None
    method: Literal["exact", "search"]
    objectives: list[Record]
    fixed_points: Record | None
    advice: Record | None


class Loop(Record):
    """The rounds of one retraining loop, and how it ended."""

    ending: Record
    rounds: list[Record]
    optimum: Record | None


class Retraining(Result):
    """What retraining does to a marginal forecast, and to a conditional one."""

    actions: list[str]
    rows: Rows | None
    marginal: Loop
    conditional: Loop
    warnings: list[str]
