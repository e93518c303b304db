"""The divergence, in memory.

The Brier divergence on action cells, with each row's own forecast, and the energy divergence of an
ensemble from a sample. The peers compute the same formula: polars by a group-by, numpy by
`bincount`. scipy's `energy_distance` is a plug-in, so its bias is taken off outside the timing.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from harness import Bench, Row, compare, peer
from numpy.typing import NDArray
from scipy.stats import energy_distance

Floats = NDArray[np.float64]


def with_polars(table: pl.DataFrame) -> float:
    residual = pl.col("y") - pl.col("f")
    cells = table.lazy().group_by("a").agg(n=pl.len(), s=residual.sum(), q=(residual**2).sum())
    terms = (pl.col("s") ** 2 - pl.col("q")) / (pl.col("n") - 1)
    return float(cells.filter(pl.col("n") > 1).select(terms.sum()).collect().item() / table.height)


def with_bincount(y: Floats, f: Floats, a: NDArray[np.int64]) -> float:
    residual = y - f
    n, s, q = np.bincount(a), np.bincount(a, residual), np.bincount(a, residual * residual)
    return float(np.sum((s * s - q)[n > 1] / (n[n > 1] - 1)) / len(y))


def brier(bench: Bench, name: str, rows: int, actions: int) -> Iterator[Row]:
    a = bench.rng.integers(actions, size=rows)
    f = bench.rng.uniform(0.1, 0.8, size=rows)
    y = (bench.rng.random(rows) < f + 0.1).astype(np.float64)
    table = pl.DataFrame({"a": a, "f": f, "y": y})
    ours = bench.rust("brier", outcome=y, forecast=f, action=a)
    yield compare(name, ours, peer("polars", lambda: with_polars(table)), target=5)
    by_hand = peer("numpy", lambda: with_bincount(y, f, a), how="bincount")
    yield compare(name, ours, by_hand, target=2)


def energy(bench: Bench, name: str, size: int) -> Row:
    members, outcomes = bench.rng.normal(size=size), bench.rng.normal(0.3, size=size)
    below = np.arange(1, size) / size
    bias = float(np.sum(np.diff(np.sort(outcomes)) * below * (1 - below))) / (size - 1)
    ours = bench.rust("energy", outcomes=outcomes, members=members)
    scipy = peer("scipy", lambda: energy_distance(members, outcomes) ** 2 / 2 - bias)
    return compare(name, ours, scipy, target=10)


def run(bench: Bench) -> Iterator[Row]:
    yield from brier(bench, "Brier, 1e7 rows, 4 actions", 10**7, 4)
    yield from brier(bench, "Brier, 1e7 rows, 1e5 actions", 10**7, 10**5)
    yield energy(bench, "Energy, 1e5 + 1e5", 10**5)
