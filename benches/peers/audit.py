"""The whole audit from a file.

Our time is that of `performative audit --json`, from the start of the process to its exit: it reads
and checks every row, and computes the intervals and the verdict. polars is already running, and
computes only the Brier loss and the divergence on action cells, with the faster of its two engines.
Each row has a text action, a binary outcome and a forecast of its own, and polars wrote the files.

With `--bins 1` both sides give the same loss and divergence. With the default bins our cells are
finer, so only the loss is compared.

On a shared machine either side's time can move by a third between runs, which is as much as our
lead. So one run may show a row as missed.
"""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from harness import Bench, Figure, Row, compare, peer

COLUMNS = ("--action", "action", "--outcome", "outcome", "--forecast", "forecast")
ENGINES: tuple[Literal["in-memory", "streaming"], ...] = ("in-memory", "streaming")
FORMATS = {"CSV": "csv", "Parquet": "parquet"}


def make_log(rng: np.random.Generator, rows: int, actions: int) -> pl.DataFrame:
    action = rng.integers(actions, size=rows)
    forecast = rng.uniform(0.1, 0.6, size=actions)[action] + rng.uniform(-0.05, 0.05, size=rows)
    outcome = (rng.random(rows) < forecast + 0.02).astype(np.int64)
    log = pl.DataFrame({"action": action, "outcome": outcome, "forecast": forecast})
    return log.with_columns(action=pl.format("arm_{}", "action"))


def write(log: pl.LazyFrame, path: Path) -> Path:
    if path.suffix == ".csv":
        log.sink_csv(path)
    else:
        log.sink_parquet(path)
    return path


def bare_formula(path: Path, engine: Literal["in-memory", "streaming"], values: int) -> list[float]:
    log = pl.scan_csv(path) if path.suffix == ".csv" else pl.scan_parquet(path)
    return formula(log, engine, values)


def formula(
    log: pl.LazyFrame, engine: Literal["in-memory", "streaming"], values: int
) -> list[float]:
    """The first `values` of the Brier loss and the divergence."""
    residual = pl.col("outcome") - pl.col("forecast")
    cells = log.group_by("action").agg(n=pl.len(), s=residual.sum(), q=(residual * residual).sum())
    n, s, q = pl.col("n"), pl.col("s"), pl.col("q")
    pairs = ((s * s - q) / (n - 1)).filter(n > 1)
    totals = cells.select(loss=q.sum() / n.sum(), divergence=pairs.sum() / n.sum())
    return list(totals.collect(engine=engine).row(0))[:values]


def reported(values: int, findings: Any) -> list[float]:
    return [findings["classical"]["loss"], findings["divergence"]["estimate"]][:values]


def side_by_side(bench: Bench, case: str, path: Path) -> Iterator[Row]:
    for bins, options, values in (("one bin", ("--bins", 1), 2), ("default bins", (), 1)):
        value = functools.partial(reported, values)
        ours = bench.command("audit", path, *COLUMNS, *options, value=value)
        peers = (
            peer("polars", functools.partial(bare_formula, path, engine, values), engine)
            for engine in ENGINES
        )
        yield compare(f"{case}, {bins}", ours, *peers, target=1)


def run(bench: Bench) -> Iterator[Row | Figure]:
    for actions, shown in ((4, "4"), (10**5, "1e5")):
        log = make_log(bench.rng, 10**7, actions).lazy()
        for name, suffix in FORMATS.items():
            path = write(log, bench.folder / f"log.{suffix}")
            yield from side_by_side(bench, f"{name}, 1e7 rows, {shown} actions", path)

    for name, suffix in FORMATS.items():
        path = write(pl.concat([log] * 10), bench.folder / f"log.{suffix}")
        peak = bench.peak_megabytes("audit", path, *COLUMNS)
        path.unlink()
        case = f"Peak memory: {name}, 1e8 rows, 1e5 actions"
        yield Figure(case, f"{peak:.0f} MB", "under 200 MB", peak < 200)

    path = write(make_log(bench.rng, 100, 4).lazy(), bench.folder / "small.csv")
    small = bench.command("audit", path, *COLUMNS, value=functools.partial(reported, 1))
    milliseconds = 1e3 * small.all_threads.seconds
    yield Figure("CSV, 100 rows", f"{milliseconds:.1f} ms", "under 20 ms", milliseconds < 20)
