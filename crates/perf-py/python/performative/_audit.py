"""The commands that judge a forecast on its log."""

from typing import Unpack

from . import _native
from ._graphs import graph_source
from ._options import CompareOptions, refuse_others
from ._results import Audit, Comparison, Monitoring
from ._tables import with_tables
from ._types import Amounts, Graph, Kind, Label, Labels, StrPath, Table, Tables


def audit(
    table: Tables,
    *,
    action: Label,
    outcome: Labels,
    forecast: Label | None = None,
    forecasts: Table | None = None,
    kind: Kind = "binary",
    scale: Label | None = None,
    event: Labels | None = None,
    missing: Labels | None = None,
    by: Labels | None = None,
    count: Label | None = None,
    weight: Label | None = None,
    cluster: Label | None = None,
    propensity: Label | None = None,
    version_column: Label | None = None,
    exact_labels: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
    value: float | Amounts | None = None,
    cost: Amounts | None = None,
    bins: int | None = None,
    tolerance: float | None = None,
    list: int | None = None,
    graph: Graph | None = None,
    graph_forecast: Label | None = None,
    graph_outcome: Labels | None = None,
    graph_given: Labels | None = None,
) -> Audit:
    """Audit a deployed forecast on its log.

    Is the forecast right for the actions taken, were the decisions good, and what can this log
    not tell?

    Args:
        table: A CSV or Parquet file, a pandas, polars or Arrow table, or a list of them.
        action: The column of the action taken.
        outcome: The column of the outcome, or one for each coordinate of a vector.
        forecast: The column of the forecast for the action taken, or a pattern such as
            ``"f_{action}"``, ``"p_{class}"`` or ``"m_{member}"``.
        forecasts: A table with one forecast for each action, in place of a column of the log.
        kind: What is forecast.
        scale: The column, or pattern, of a normal forecast's standard deviation.
        event: The outcome values that count as 1. By default 1, true and yes.
        missing: Codes for a missing outcome, beside null, NaN, NA and the empty string.
        by: Columns within whose groups the forecast is also judged.
        count: The column of how many identical rows each row stands for.
        weight: The column of sampling weights.
        cluster: The column that marks rows which may depend on each other.
        propensity: The column of the probability with which the action was taken.
        version_column: The column of model versions that were assigned at random.
        exact_labels: Take ``Treat`` and ``treat`` as different, instead of refusing them.
        delimiter: The separator in CSV files. By default it is detected.
        decimal: The decimal mark, "point" or "comma", where the numbers do not show it.
        value: What the event, or one unit of a real outcome, is worth; negative if it is bad.
            A mapping gives the worth of each class, or of each column of a vector.
        cost: What each action costs, in the units of `value`.
        bins: The most forecast bins for an action. With 1 the cells are action × groups.
        tolerance: The acceptable root-mean-square error. By default it follows from the outcomes.
        list: The most actions, and the most groups, to list. All are examined.
        graph: A causal graph, as for `check`, in which a correct forecast must exist.
        graph_forecast: The forecast's node. By default its column's name.
        graph_outcome: The outcome's nodes. By default its columns' names.
        graph_given: What the forecast conditions on. By default the action and the groups.

    Raises:
        ValueError: A column, a value or an option is not valid. The message says where.
        OSError: A file cannot be read.
    """
    graph = graph_source(graph)
    return Audit(_native.audit(with_tables(locals())))


def compare(
    table: Tables,
    *,
    versus: Label | None = None,
    versus_log: Tables | None = None,
    versus_forecasts: Table | None = None,
    versus_scale: Label | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Compare two forecasters, on one log or on separate logs.

    Says which is more accurate for the actions taken and, given a `value`, which leads to better
    decisions. The `options` are those of `audit`, but for `list` and the graph.

    Args:
        versus: The second forecast's column or pattern.
        versus_log: The second forecaster's own log, if it was deployed apart. Its columns are
            those of the first, unless the other ``versus`` arguments name others.
        versus_forecasts: Its table of forecasts, as for `forecasts`.
        versus_scale: Its standard deviation, as for `scale`.
    """
    keywords = {name: value for name, value in locals().items() if name != "options"}
    refuse_others("compare", options, CompareOptions)
    return Comparison(_native.compare(with_tables({**keywords, **options})))


def monitor(
    table: Tables,
    *,
    action: Label,
    outcome: Label,
    forecast: Label | None = None,
    forecasts: Table | None = None,
    state: StrPath | None = None,
    alpha: float | None = None,
    event: Labels | None = None,
    missing: Labels | None = None,
    by: Labels | None = None,
    count: Label | None = None,
    exact_labels: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Monitoring:
    """Watch a live log, and raise an alarm when its forecasts go wrong.

    Feed it each new piece of the log, with the rows in time order. However often you look, a
    correct forecast raises the alarm with probability at most `alpha`. The outcome must be
    binary. The other arguments are those of `audit`.

    Args:
        state: The file that keeps what has been seen, which the command can continue too. It is
            created if absent, and left as it was after an error.
        alpha: The chance of ever raising a false alarm. By default the state's, or 0.05.
    """
    return Monitoring(_native.monitor(with_tables(locals())))
