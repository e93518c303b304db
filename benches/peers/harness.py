"""What a suite uses to time us beside a peer. benches/README.md shows one."""

import functools
import importlib.metadata
import json
import math
import os
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
Method: TypeAlias = dict[str, float]
METHOD: Method = {"least_samples": 5, "least_seconds": 0.5, "sample_seconds": 0.002}
BRIEF = METHOD | {"least_samples": 2}


@dataclass(frozen=True)
class Timing:
    """The best time of one call, and what it returned."""

    seconds: float
    value: Any


@dataclass(frozen=True)
class Ours:
    """Our side of a case. A call inside this process has no one-thread time."""

    all_threads: Timing
    one_thread: Timing | None = None


@dataclass(frozen=True)
class Peer:
    """The other side of a case, named with its version."""

    name: str
    timing: Timing


@dataclass(frozen=True)
class Row:
    """One line of the page: a case on which we and a peer gave the same values."""

    case: str
    ours: Ours
    peer: Peer
    target: float | None

    @property
    def ratio(self) -> float:
        """How many times faster we are, with every thread allowed on both sides."""
        return self.peer.timing.seconds / self.ours.all_threads.seconds


@dataclass(frozen=True)
class Figure:
    """A result that is not one ratio, such as peak memory, beside its target."""

    case: str
    measured: str
    target: str
    met: bool


@dataclass(frozen=True)
class Growth:
    """One call's times at 100 rows, at its usual size and at ten times that."""

    case: str
    interface: str
    usual_rows: int
    small: Timing
    usual: Timing
    large: Timing
    megabytes: tuple[float, float] | None
    """The peak memory at the two larger sizes, where it can be told apart."""

    @property
    def factors(self) -> list[float]:
        """How many times the time grew, and then the memory."""
        memory = [self.megabytes[1] / self.megabytes[0]] if self.megabytes else []
        return [self.large.seconds / self.usual.seconds, *memory]

    @property
    def met(self) -> bool:
        """Whether it answers at once when small, and grows with the job."""
        return self.small.seconds < 0.02 and max(self.factors) < 15


class Bench:
    """One suite's access to our binaries, a seeded `rng` and a temporary `folder`."""

    def __init__(self, suite: str, folder: Path) -> None:
        self.suite = suite
        self.folder = folder
        self.rng = np.random.default_rng(0)

    def rust(self, case: str, /, **arguments: Any) -> Ours:
        """Times `case` of src/bin/<suite>.rs, which gets arrays raw and other arguments as JSON."""
        command = self._case(case, arguments)
        one, every = (Timing(**json.loads(_output(command, n))) for n in (1, None))
        return Ours(every, one)

    def rust_briefly(self, case: str, /, **arguments: Any) -> Timing:
        """Like `rust`, on all threads only, and with two samples."""
        return Timing(**json.loads(_output(self._case(case, arguments, BRIEF))))

    def rust_peer(self, crate: str, case: str, /, **arguments: Any) -> Peer:
        """Like `rust`, for a case of the binary that calls another crate."""
        packages = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
        version = next(package["version"] for package in packages if package["name"] == crate)
        timing = Timing(**json.loads(_output(self._case(case, arguments))))
        return Peer(f"{crate} {version}", timing)

    def command(self, *args: object, value: Callable[[Any], Any]) -> Ours:
        """Times `performative ARGS --json` from start to exit. `value` picks from its JSON."""
        command = _performative(args)
        runs = (measure(functools.partial(_output, command, n)) for n in (1, None))
        one, every = (Timing(run.seconds, value(json.loads(run.value))) for run in runs)
        return Ours(every, one)

    def command_briefly(self, *args: object, value: Callable[[Any], Any]) -> Timing:
        """Like `command`, on all threads only, and with two samples."""
        run = measure(functools.partial(_output, _performative(args)), BRIEF)
        return Timing(run.seconds, value(json.loads(run.value)))

    def peak_megabytes(self, *args: object) -> float:
        """The peak resident memory of `performative ARGS --json`, or a bare Python's if more."""
        # A child's peak starts at its parent's, so a small process must be the parent.
        launcher = (
            "import resource, subprocess, sys\n"
            "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        peak = int(_output([sys.executable, "-S", "-c", launcher, *_performative(args)]))
        return peak * (1 if sys.platform == "darwin" else 1024) / 1e6

    def _case(self, name: str, arguments: dict[str, Any], method: Method = METHOD) -> list[str]:
        arrays, settings = {}, {}
        for key, value in arguments.items():
            if isinstance(value, np.ndarray):
                path = self.folder / f"{key}.raw"
                value.tofile(path)
                arrays[key] = {"path": path, "dtype": value.dtype.name, "shape": value.shape}
            else:
                settings[key] = value.item() if isinstance(value, np.generic) else value
        case = {"name": name, "arrays": arrays, "settings": settings, "method": method}
        path = self.folder / "case.json"
        path.write_text(json.dumps(case, default=os.fspath))
        return [_built("perf-benches", self.suite), str(path)]


def peer(package: str, call: Callable[[], Any], how: str = "") -> Peer:
    """Times `call`, which uses the installed `package`. `how` says which way, as in "bincount"."""
    name = f"{package} {importlib.metadata.version(package)}"
    return Peer(f"{name}, {how}" if how else name, measure(call))


def compare(
    case: str,
    ours: Ours,
    *peers: Peer,
    target: float | None,
    rtol: float = 1e-9,
    atol: float = 0.0,
) -> Row:
    """The row against the fastest of `peers`. Raises unless every value agrees with ours."""
    for other in peers:
        theirs = np.asarray(other.timing.value, dtype=float).ravel()
        for timing in filter(None, (ours.all_threads, ours.one_thread)):
            np.testing.assert_allclose(
                np.asarray(timing.value, dtype=float).ravel(),
                theirs,
                rtol=rtol,
                atol=atol,
                equal_nan=False,
                strict=True,
                err_msg=f"{case}: our values differ from those of {other.name}",
            )
    return Row(case, ours, min(peers, key=lambda other: other.timing.seconds), target)


def geometric_mean(case: str, rows: Iterable[Row], target: float) -> Figure:
    """The geometric mean of the rows' ratios."""
    mean = statistics.geometric_mean(row.ratio for row in rows)
    return Figure(case, times(mean), f"{target:g}×", mean >= target)


def times(ratio: float) -> str:
    """A ratio rounded down, so that a miss never reads as its target."""
    decimals = 2 if ratio < 10 else 1
    return f"{math.floor(ratio * 10**decimals) / 10**decimals:,.{decimals}f}×"


def measure(call: Callable[[], Any], method: Method = METHOD) -> Timing:
    """The best time of `call` after one warm-up. `Case::time` in src/lib.rs does the same."""
    value = call()
    started, calls = time.perf_counter(), 1
    samples: list[float] = []
    while (
        len(samples) < method["least_samples"]
        or time.perf_counter() - started < method["least_seconds"]
    ):
        sample = time.perf_counter()
        for _ in range(calls):
            call()
        seconds = time.perf_counter() - sample
        if seconds < method["sample_seconds"]:
            calls *= 2
        else:
            samples.append(seconds / calls)
    return Timing(min(samples), value)


def _performative(args: Iterable[object]) -> list[str]:
    return [_built("perf-cli", "performative"), *map(str, args), "--json"]


@functools.cache
def _built(package: str, binary: str) -> str:
    build = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    build += ["--manifest-path", str(ROOT / "Cargo.toml"), "--package", package, "--bin", binary]
    messages = map(json.loads, _output(build).splitlines())
    return str(next(message["executable"] for message in messages if message.get("executable")))


def _output(command: list[str], threads: int | None = None) -> str:
    # To rayon, 0 means every core.
    env = os.environ | {"RAYON_NUM_THREADS": str(threads or 0)}
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
