"""The logs and the calls of the interfaces suite."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

ACTIONS = ("wait", "call the patient's own doctor", "überweisen")
CLASSES = ("none", "mild", "moderate", "severe", "fatal")
BINARY = {"action": "action", "outcome": "event", "forecast": "risk"}
REAL = {"action": "action", "outcome": "amount"}
PAIR: dict[str, Any] = {"action": "action", "outcome": ["east", "north"]}
FEATURES = {"action": "action", "outcome": "event", "features": ["risk", "centre", "region"]}


@dataclass(frozen=True)
class Workload:
    """One call, which the command, Python and perhaps a core crate can all make."""

    name: str
    function: str
    keywords: dict[str, Any]
    columns: tuple[str, ...]
    """The starts of the names of the columns that its file has, beside the action."""
    usual_rows: int = 10**6
    suffix: str = "csv"
    rust: str | None = None
    """The case of src/bin/interfaces.rs."""
    figure: Callable[[Any], Any] = field(default=lambda found: found["divergence"]["estimate"])
    """What the interfaces must agree on."""


def audit(name: str, columns: str, usual: int = 10**6, rust: str = "", **keywords: Any) -> Workload:
    """An audit of a binary outcome, unless the keywords say otherwise."""
    names = tuple(columns.split())
    return Workload(f"audit: {name}", "audit", BINARY | keywords, names, usual, rust=rust or None)


def fit(name: str, outcome: str, **keywords: Any) -> Workload:
    """A fit to two numbers and 40 levels."""
    settings = FEATURES | {"outcome": outcome, "ridge": 0.01, "min_rows": 1} | keywords
    columns = (outcome, "risk", "centre", "region")
    return Workload(f"fit: {name}", "fit", settings, columns, 10**5, figure=itemgetter("loss"))


WORKLOADS = (
    audit("long text labels", "event risk", rust="plain"),
    Workload("audit: gzipped CSV", "audit", BINARY, ("event", "risk"), suffix="csv.gz"),
    audit("3 columns of 200", "event risk unused", 10**4),
    audit("with the HTML page", "event risk region", by="region", html=True),
    audit("weights", "event risk weight", rust="weights", weight="weight"),
    audit("a group for each 100 rows", "event risk site", by="site"),
    audit("300 clusters", "event risk village", cluster="village"),
    audit("a cluster for each 10 rows", "event risk user", 10**5, cluster="user"),
    audit(
        "values of policies, and invariance",
        "event f_ propensity version",
        forecast="f_{action}",
        propensity="propensity",
        version_column="version",
        value=1,
    ),
    audit("5 classes", "grade p_", outcome="grade", kind="categorical", forecast="p_{class}"),
    audit("mean", "amount centre", 10**6, "mean", **REAL, kind="mean", forecast="centre"),
    audit(
        "normal",
        "amount centre spread",
        10**5,
        "normal",
        **REAL,
        kind="normal",
        forecast="centre",
        scale="spread",
    ),
    audit("10 members", "amount m_", 10**5, **REAL, kind="ensemble", forecast="m_{member}"),
    audit(
        "normal, for two outcomes",
        "pair pair_mean pair_scale",
        10**4,
        **PAIR,
        kind="normal",
        forecast="{outcome}_mean",
        scale="{outcome}_scale",
    ),
    audit(
        "10 members, for two outcomes",
        "pair pair_members",
        10**4,
        **PAIR,
        kind="ensemble",
        forecast="{outcome}_{member}",
    ),
    Workload(
        "compare: one log",
        "compare",
        BINARY | {"versus": "rival"},
        ("event", "risk", "rival"),
        figure=lambda found: found["loss"]["difference"]["estimate"],
    ),
    Workload(
        "monitor: 40 groups",
        "monitor",
        BINARY | {"by": "region"},
        ("event", "risk", "region"),
        10**5,
        figure=lambda found: found["e_value"],
    ),
    fit("2 numbers and 40 levels", "event"),
    fit("5 folds", "event", cross_fit=5),
    fit("5 classes", "grade", kind="categorical"),
    fit("normal", "amount", kind="normal"),
    Workload(
        "retrain: 10 rounds",
        "retrain",
        {"action": "action", "outcome": "event", "choose": "lowest", "rounds": 10},
        ("event",),
        10**5,
        figure=lambda found: found["conditional"]["rounds"][0]["loss"],
    ),
)


def make_log(rng: np.random.Generator, rows: int, columns: tuple[str, ...]) -> pl.DataFrame:
    """A randomised log whose forecasts are right, with the columns whose names start so."""
    action, risk = rng.integers(len(ACTIONS), size=rows), rng.beta(2, 5, size=rows)
    centre, spread = rng.normal(action, 1), rng.lognormal(0, 0.2, size=rows)
    shares = rng.dirichlet([2] * len(CLASSES), size=rows if "grade" in columns else 1)

    def labels(prefix: str, count: int) -> pl.Series:
        return prefix + pl.Series(rng.integers(count, size=rows)).cast(pl.String)

    def grade() -> pl.Series:
        below = shares[:, :-1].cumsum(axis=1) < rng.random((rows, 1))
        return pl.Series(CLASSES).gather(below.sum(axis=1))

    makers: dict[str, Callable[[], dict[str, Any]]] = {
        "event": lambda: {"event": (rng.random(rows) < risk).astype(np.int64)},
        "risk": lambda: {"risk": risk},
        "rival": lambda: {"rival": risk.round(1)},
        "f_": lambda: {f"f_{name}": risk * (1 - 0.01 * at) for at, name in enumerate(ACTIONS)},
        "propensity": lambda: {"propensity": np.full(rows, 1 / len(ACTIONS))},
        "weight": lambda: {"weight": rng.uniform(0.5, 2, size=rows)},
        "version": lambda: {"version": labels("v", 2)},
        "region": lambda: {"region": labels("region ", 40)},
        "village": lambda: {"village": labels("village ", 300)},
        "site": lambda: {"site": labels("site ", rows // 100 + 1)},
        "user": lambda: {"user": labels("user ", rows // 10)},
        "unused": lambda: {f"note {at}": rng.random(rows).round(3) for at in range(197)},
        "grade": lambda: {"grade": grade()},
        "p_": lambda: {f"p_{name}": shares[:, at] for at, name in enumerate(CLASSES)},
        "amount": lambda: {"amount": rng.normal(centre, spread)},
        "centre": lambda: {"centre": centre},
        "spread": lambda: {"spread": spread},
        "m_": lambda: {f"m_{at}": rng.normal(centre, spread) for at in range(10)},
        "pair": lambda: {axis: rng.normal(centre, spread) for axis in PAIR["outcome"]},
        "pair_mean": lambda: {f"{axis}_mean": centre for axis in PAIR["outcome"]},
        "pair_scale": lambda: {f"{axis}_scale": spread for axis in PAIR["outcome"]},
        "pair_members": lambda: {
            f"{axis}_{at}": rng.normal(centre, spread)
            for axis in PAIR["outcome"]
            for at in range(10)
        },
    }
    log: dict[str, Any] = {"action": pl.Series(ACTIONS).gather(action)}
    for column in columns:
        log |= makers[column]()
    return pl.DataFrame(log)
