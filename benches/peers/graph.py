"""Graphs.

d-separation of random pairs, on random graphs whose arcs span at most 50 places of the causal
order. Each time is for all the queries of its row. "Random" queries give up to five random nodes.
"Separated" ones give the later node's parents, so that no search can stop early at an open path.
cifly's graph and sets are built before the clock starts. It finds every node that is connected to
the first, where we answer for one pair. Both sides use one thread.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Bench, Figure, Row, compare

SIZES = [(37, 46, 1000), (1_041, 1_397, 200), (100_000, 250_000, 10)]


def run(bench: Bench) -> Iterator[Row | Figure]:
    for nodes, arcs, queries in SIZES:
        for kind in ("random", "separated"):
            settings = {"nodes": nodes, "arcs": arcs, "queries": queries, "kind": kind}
            yield compare(
                f"{nodes:,} nodes, {queries:,} {kind} queries",
                bench.rust("ours", **settings),
                bench.rust_peer("cifly", "cifly", **settings),
                target=5,
            )

    (small_time, small_memory), (time, memory) = (whole_check(bench, 10**n) for n in (5, 6))
    case = "`check` on 1e6 nodes and 2.5e6 arcs"
    # Ten times the input; the rest of the allowance is for the caches that it outgrows.
    target = "under 15× that on 1e5 nodes"
    growth = time / small_time
    yield Figure(f"{case}: time", f"{time:.2f} s, {growth:.1f}×", target, growth < 15)
    growth = memory / small_memory
    yield Figure(f"{case}: memory", f"{memory:.0f} MB, {growth:.1f}×", target, growth < 15)


def whole_check(bench: Bench, nodes: int) -> tuple[float, float]:
    """Seconds and peak megabytes to read a graph, judge a forecast and list its separators."""
    path = write_graph(bench, nodes)
    args = ("check", path, "--forecast", "F", "--outcome", "Y")
    timing = bench.command(*args, value=lambda found: found["well_posed"]).all_threads
    if timing.value:
        raise ValueError("the graph has no open path, so the search was trivial")
    return timing.seconds, bench.peak_megabytes(*args)


def write_graph(bench: Bench, nodes: int) -> Path:
    """A random graph, with a forecast that affects its start and an outcome of its end."""
    effects = bench.rng.integers(1, nodes, size=nodes * 5 // 2)
    causes = bench.rng.integers(np.maximum(effects - 50, 0), effects)
    lines = [f"v{cause} -> v{effect}" for cause, effect in zip(causes, effects, strict=True)]
    lines += [f"F -> v{place} v{nodes - 1 - place} -> Y" for place in range(5)]
    path = bench.folder / f"{nodes}.dagitty"
    path.write_text("\n".join(lines))
    return path
