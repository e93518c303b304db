"""Graphs and models as Rust takes them: a `Path` is a file, and a `str` is its text."""

import os
from pathlib import Path
from typing import Any


def graph_source(graph: Any) -> Any:
    """A path, a graph's text, or a networkx graph's lists of nodes and edges."""
    if graph is None:
        return None
    if isinstance(graph, str) and any(mark in graph for mark in ("{", "->", "<-", "\n")):
        return Path(graph) if os.path.isfile(graph) else graph
    if isinstance(graph, str | os.PathLike):
        return Path(graph)
    if not hasattr(graph, "is_directed"):
        raise TypeError(
            f"graph is of type {type(graph).__name__},"
            " but must be a path, dagitty or DOT text, or a networkx graph"
        )
    if not graph.is_directed():
        raise TypeError("graph is undirected, but must be a DiGraph or a MultiDiGraph")
    return _lists(graph)


def model_source(model: Any) -> str | Path:
    """A model file's text, or else its path or the name of a built-in model."""
    if isinstance(model, str) and "\n" in model:
        return model
    if isinstance(model, str | os.PathLike):
        return Path(model)
    raise TypeError(
        f"the model is of type {type(model).__name__},"
        " but must be a path, TOML text or the name of a built-in model"
    )


def _lists(graph: Any) -> Any:
    names = {node: str(node) for node in graph.nodes}
    if len(set(names.values())) < len(names):
        raise ValueError("two of the graph's nodes print alike, as 1 and '1' do; rename one")
    hidden = [
        names[node]
        for node, marks in graph.nodes(data=True)
        if marks.get("hidden") or marks.get("latent") or marks.get("observed") in (False, "no")
    ]
    directed: list[tuple[str, str]] = []
    bidirected: list[tuple[str, str]] = []
    for cause, effect, marks in graph.edges(data=True):
        is_bidirected = marks.get("bidirected") or marks.get("dir") == "both"
        (bidirected if is_bidirected else directed).append((names[cause], names[effect]))
    return list(names.values()), hidden, directed, bidirected
