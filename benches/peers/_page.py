"""Runs suites and writes their sections of docs/benchmarks.md."""

import datetime
import importlib
import inspect
import os
import platform
import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import threadpoolctl
from harness import METHOD, ROOT, Bench, Figure, Growth, Row, Timing, times

PAGE = ROOT / "docs" / "benchmarks.md"
SECTION = re.compile(r"<!-- suite: (\w+) -->\n(.*?)(?=<!-- suite: |\Z)", re.DOTALL)
HEADERS = {
    Row: (
        "| Case | Peer | Peer, ms | One thread, ms | All threads, ms | Ratio | Target | |",
        "|---|---|--:|--:|--:|--:|--:|---|",
    ),
    Growth: (
        "| Case | Through | Usual rows | 100, ms | Usual, ms | 10×, ms | Peak MB | Growth | |",
        "|---|---|--:|--:|--:|--:|--:|--:|---|",
    ),
    Figure: ("| Case | Measured | Target | |", "|---|--:|--:|---|"),
}
INTRODUCTION = f"""\
# Benchmarks

`cargo xtask bench --peers` writes this page, against the newest release of each peer.
[benches/README.md](../benches/README.md) says how to run one suite or add one.

## Method

- Both sides get the same data in one run. A row appears only if their values agree.
- A time is the best of at least {METHOD["least_samples"]} samples over at least \
{METHOD["least_seconds"]} s, after a warm-up call.
  So compilation on first use is not counted, and files are in the cache.
  Very short calls are timed in batches.
- A library call is timed with its input in memory. The `performative` command is timed from start
  to exit, while a Python peer's start and imports are not counted.
- Peers may use every core. The ratio is the peer's time over ours on all threads, rounded down.
  Where several peers were timed, the row shows the fastest.
"""


def main(names: list[str]) -> None:
    """Runs the suites named, or all of them. One that fails keeps its earlier section."""
    files = Path(__file__).parent.glob("[!_]*.py")
    suites = sorted(file.stem for file in files if file.stem != "harness")
    if unknown := [name for name in names if name not in suites]:
        sys.exit(f"error: no suite is called {unknown[0]}; choose from {', '.join(suites)}")
    failed = []
    for name in names or suites:
        try:
            replace_section(name, run_suite(name), suites)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    if failed:
        sys.exit(f"error: these suites failed: {', '.join(failed)}")


def run_suite(name: str) -> str:
    """The suite's section, headed by its docstring."""
    suite = importlib.import_module(name)
    title, _, notes = (inspect.getdoc(suite) or name).partition("\n")
    print(title, flush=True)
    tables: dict[type, list[str]] = {kind: [] for kind in HEADERS}
    with tempfile.TemporaryDirectory() as folder:
        for result in suite.run(Bench(name, Path(folder))):
            line = "| " + " | ".join(cell.replace("|", r"\|") for cell in cells(result)) + " |"
            tables[type(result)].append(line)
            print(line, flush=True)
    parts = [f"## {title.rstrip('.')}", notes.strip()]
    parts += ["\n".join([*HEADERS[kind], *lines]) for kind, lines in tables.items() if lines]
    parts.append(f"Measured by `cargo xtask bench --peers {name}` on {conditions()}.")
    return "\n\n".join(filter(None, parts))


def cells(result: Row | Growth | Figure) -> list[str]:
    """A result as a line of its table."""
    verdicts = {True: "met", False: "**missed**"}
    if isinstance(result, Figure):
        return [result.case, result.measured, result.target, verdicts[bool(result.met)]]
    if isinstance(result, Growth):
        rows = f"1e{len(str(result.usual_rows)) - 1}"
        spent = map(milliseconds, (result.small, result.usual, result.large))
        memory = "; ".join(f"{peak:.0f}" for peak in result.megabytes or ())
        growth = "; ".join(f"{factor:.1f}×" for factor in result.factors)
        return [result.case, result.interface, rows, *spent, memory, growth, verdicts[result.met]]
    timings = result.peer.timing, result.ours.one_thread, result.ours.all_threads
    target = result.target
    judged = ["", ""] if target is None else [f"{target:g}×", verdicts[result.ratio >= target]]
    measured = [*map(milliseconds, timings), times(result.ratio)]
    return [result.case, result.peer.name, *measured, *judged]


def milliseconds(timing: Timing | None) -> str:
    """About three significant digits."""
    if timing is None:
        return ""
    value = 1e3 * timing.seconds
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}"


def conditions() -> str:
    """The date, hardware and toolchain, which may differ from one section to the next."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    rustc = subprocess.run(["rustc", "--version"], check=True, capture_output=True, text=True)
    kernels = {pool.get("architecture") for pool in threadpoolctl.threadpool_info()}
    facts = [
        f"{model[1] if model else platform.machine()}, {cores} threads",
        platform.system(),
        f"Rust {rustc.stdout.split()[1]}",
        f"Python {platform.python_version()}",
        *(f"BLAS kernels for {kernel}" for kernel in sorted(filter(None, kernels))),
    ]
    return f"{datetime.date.today()}: {', '.join(facts)}"


def replace_section(name: str, section: str, suites: list[str]) -> None:
    """Rewrites the page with this section, keeping those of the other suites."""
    sections = dict(SECTION.findall(PAGE.read_text("utf-8") if PAGE.exists() else ""))
    sections[name] = section
    kept = (
        f"<!-- suite: {key} -->\n{sections[key].strip()}\n" for key in suites if key in sections
    )
    PAGE.parent.mkdir(exist_ok=True)
    draft = PAGE.with_suffix(".draft")
    draft.write_text("\n".join([INTRODUCTION, *kept]), "utf-8")
    draft.replace(PAGE)


if __name__ == "__main__":
    main(sys.argv[1:])
