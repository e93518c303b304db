"""The commands that need no log."""

from . import _native
from ._graphs import graph_source, model_source
from ._results import Analysis, Check
from ._types import Amounts, Graph, Label, Labels, StrPath


def check(
    graph: Graph,
    *,
    forecast: Label,
    outcome: Labels,
    given: Labels | None = None,
    require: Labels | None = None,
    exclude: Labels | None = None,
    cost: Amounts | None = None,
) -> Check:
    """Find out from a causal graph whether a correct forecast can exist.

    Args:
        graph: A dagitty or DOT file, such text itself, or a directed networkx graph. In that, a
            node with ``hidden=True``, ``latent=True`` or ``observed=False`` is hidden, and an
            edge with ``bidirected=True`` or ``dir="both"`` stands for a hidden common cause.
        forecast: The node that is the forecast.
        outcome: The nodes that it predicts.
        given: The nodes that it conditions on, such as the action and its inputs.
        require: Suggest only sets that hold these nodes.
        exclude: Suggest only sets without these nodes.
        cost: What it costs to start conditioning on a node, if not 1.

    >>> check("dag { F -> A -> Y }", forecast="F", outcome="Y").open_path
    ['F', 'A', 'Y']
    """
    graph = graph_source(graph)
    return Check(_native.check(locals()))


def analyze(
    model: StrPath,
    *,
    objective: str | None = None,
    delta: float | None = None,
    explore: float | None = None,
    seed: int = 0,
    pictures: bool = True,
) -> Analysis:
    """Find out whether a score would make a forecaster lie, and which lie wins.

    Args:
        model: A model file, its TOML text, or the name of a built-in model.
        objective: What the forecaster is paid, such as ``"brier"``. By default each in turn.
        delta: The weight of the score in ``"utility-brier"``.
        explore: The share of actions picked uniformly, in place of the file's.
        seed: Seeds searches and simulations.
        pictures: Whether to compute the figures of the notebook view and the page.

    >>> analyze("pathology-2", objective="brier").proper
    False
    """
    keywords = {name: value for name, value in locals().items() if name != "model"}
    return Analysis(_native.analyze(model_source(model), keywords))
