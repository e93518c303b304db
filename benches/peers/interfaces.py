"""Each feature through each interface.

The command reads a CSV file. Python gets the same rows as a pandas frame, and Rust gets arrays, for
a core crate alone. All must give the same value. "Growth" is from the usual size to ten times that,
in time and in the command's peak memory. It must stay under 15×, which leaves room for the caches
that a job outgrows, and 100 rows must take under 20 ms. A slow call gets only two samples.

`analyze` and `check` read no log. The size of their input is in the case's name.

The rows beside peers are calls from Python, most of them so small that only the overhead counts.
"""

import functools
import importlib
import subprocess
import sys
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scoringrules
from _workloads import WORKLOADS, Workload, make_log
from audit import formula
from divergence import with_bincount
from graph import write_graph
from harness import BRIEF, ROOT, Bench, Figure, Growth, Ours, Row, Timing, compare, measure, peer


def run(bench: Bench) -> Iterator[Row | Growth | Figure]:
    pf = install(bench.folder / "packages")
    yield from beside_peers(bench, pf)
    for workload in WORKLOADS:
        yield from through_each_interface(bench, pf, workload)
    yield from without_a_log(bench, pf)


def install(folder: Path) -> Any:
    """Builds the Python package as a user would, and imports it."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, str(folder), str(ROOT / "crates" / "perf-py")], check=True)
    sys.path.insert(0, str(folder))
    return importlib.import_module("performative")


def through_each_interface(bench: Bench, pf: Any, workload: Workload) -> Iterator[Growth]:
    sizes = (100, workload.usual_rows, 10 * workload.usual_rows)
    timings: dict[str, list[Timing]] = {}
    megabytes = []
    for rows in sizes:
        log = make_log(bench.rng, rows, workload.columns)
        path = bench.folder / f"log.{workload.suffix}"
        log.write_csv(path, compression="gzip" if path.suffix == ".gz" else "uncompressed")
        args = (workload.function, path, *options(workload.keywords, bench.folder))
        found = {
            "command": bench.command_briefly(*args, value=workload.figure),
            "Python": measure(functools.partial(call, pf, workload, log.to_pandas()), BRIEF),
        }
        if workload.rust:
            found["Rust"] = bench.rust_briefly(workload.rust, **arrays(log))
        values = np.array([timing.value for timing in found.values()], dtype=float)
        np.testing.assert_allclose(values, values[0], rtol=1e-6, atol=1e-12, err_msg=workload.name)
        for interface, timing in found.items():
            timings.setdefault(interface, []).append(timing)
        megabytes.append(bench.peak_megabytes(*args))
    for interface, (small, usual, large) in timings.items():
        memory = (megabytes[1], megabytes[2]) if interface == "command" else None
        yield Growth(workload.name, interface, workload.usual_rows, small, usual, large, memory)


def without_a_log(bench: Bench, pf: Any) -> Iterator[Figure]:
    def figure(case: str, function: str, paths: list[Path], key: str, **keywords: Any) -> Figure:
        seconds = []
        for path in paths:
            args = (function, path, *options(keywords, bench.folder))
            command = bench.command_briefly(*args, value=itemgetter(key))
            extra = {"pictures": False} if function == "analyze" else {}
            called = functools.partial(getattr(pf, function), path, **keywords, **extra)
            python = measure(called, BRIEF)
            if command.value != python.value[key]:
                raise ValueError(f"{case}: the command and Python differ")
            seconds.append((command.seconds, python.seconds))
        pairs = list(zip(*seconds, strict=True))
        measured = "; ".join(
            f"{interface} {1e3 * small:,.1f} and {1e3 * large:,.1f} ms"
            for interface, (small, large) in zip(("command", "Python"), pairs, strict=True)
        )
        met = all(large < 15 * small for small, large in pairs)
        return Figure(case, measured, "growth under 15×", met)

    models = [write_model(bench, actions) for actions in (5, 50)]
    case = "analyze: a search over 5 and 50 actions"
    yield figure(case, "analyze", models, "best_value", objective="brier")
    graphs = [write_graph(bench, nodes) for nodes in (10**3, 10**4)]
    case = "check: 1e3 and 1e4 nodes"
    yield figure(case, "check", graphs, "open_path", forecast="F", outcome="Y")


def write_model(bench: Bench, actions: int) -> Path:
    """A model whose policy is smooth, so that no exact method applies."""
    path = bench.folder / f"{actions}.toml"
    path.write_text(
        f"actions = {[f'a{at}' for at in range(actions)]}\n"
        f"truth = {bench.rng.uniform(0.1, 0.9, actions).tolist()}\n"
        "policy = { rule = 'softmax', temperature = 0.1 }\n"
    )
    return path


def options(keywords: dict[str, Any], folder: Path) -> Iterator[str]:
    """Python's keywords as the command's options."""
    for name, value in keywords.items():
        option = "--feature" if name == "features" else "--" + name.replace("_", "-")
        values = [folder / "page.html"] if name == "html" else np.atleast_1d(value)
        yield from (f"{option}={each}" for each in values)


def call(pf: Any, workload: Workload, frame: Any) -> Any:
    keywords = dict(workload.keywords)
    wants_page = keywords.pop("html", False)
    result = getattr(pf, workload.function)(frame, **keywords)
    if wants_page:
        result.to_html()
    return workload.figure(result)


def arrays(log: pl.DataFrame) -> dict[str, Any]:
    """The columns as numbers, with the actions numbered in order of first appearance."""
    labels = log["action"].unique(maintain_order=True)
    numbers = {name: log[name].cast(pl.Float64).to_numpy() for name in log.columns[1:]}
    actions = log["action"].cast(pl.Enum(labels)).to_physical().cast(pl.UInt32)
    return numbers | {"action": actions.to_numpy()}


def beside_peers(bench: Bench, pf: Any) -> Iterator[Row]:
    def row(case: str, ours: Callable[[], Any], *theirs: Any, target: float) -> Row:
        return compare(case, Ours(measure(ours)), peer(*theirs), target=target)

    def at_size(rows: int, size: str) -> Iterator[Row]:
        log = make_log(bench.rng, rows, ("event", "risk", "amount", "centre", "spread", "m_"))
        column = arrays(log)
        y, f, a = column["event"], column["risk"], column["action"].astype(np.int64)
        amount, centre, spread = column["amount"], column["centre"], column["spread"]
        members = log.select("^m_.*$").to_numpy()
        yield row(
            f"Brier, {size}",
            lambda: pf.loss.brier(y, pf.Bernoulli(f), mean=True),
            "scoringrules",
            lambda: scoringrules.brier_score(y, f).mean(),
            target=2,
        )
        yield row(
            f"CRPS normal, one loss a row, {size}",
            lambda: pf.loss.crps(amount, pf.Normal(centre, spread)),
            "scoringrules",
            lambda: scoringrules.crps_normal(amount, centre, spread),
            target=2,
        )
        yield row(
            f"CRPS ensemble, column-major, {size} × 10",
            lambda: pf.loss.crps(amount, pf.Ensemble(members), mean=True),
            "scoringrules",
            lambda: scoringrules.crps_ensemble(amount, members, backend="numba").mean(),
            "numba",
            target=2,
        )
        yield row(
            f"Brier divergence, {size}",
            lambda: pf.divergence(y, f, a),
            "numpy",
            lambda: with_bincount(y, f, a),
            "bincount",
            target=2,
        )
        frame = log.select("action", outcome="event", forecast="risk")
        roles = {name: name for name in frame.columns}
        yield row(
            f"The whole audit of a polars frame, {size}",
            lambda: pf.audit(frame, **roles).classical.loss,
            "polars",
            lambda: formula(frame.lazy(), "in-memory", 1),
            "the bare formula",
            target=1,
        )

    yield from at_size(100, "100")
    yield from at_size(10**6, "1e6")
