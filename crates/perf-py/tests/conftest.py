"""Logs and helpers that the tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture
def log():
    """A randomised log with every kind of column, and some blanks."""
    rng, rows = np.random.default_rng(7), 3000
    age = rng.normal(size=rows)
    arm = rng.choice(["wait", "treat"], rows)
    wait, treat = 1 / (1 + np.exp(-age)), 1 / (1 + np.exp(1 - age / 2))
    risk = np.where(arm == "wait", wait, treat)
    frame = pd.DataFrame(
        {
            "arm": arm,
            "died": (rng.random(rows) < risk).astype(float),
            "risk": risk,
            "f_wait": wait,
            "f_treat": treat,
            "old": np.clip(risk + 0.1, 0, 1),
            "age": age,
            "site": rng.choice(["north", "south", "east"], rows),
            "patient": rng.integers(400, size=rows),
            "w": rng.uniform(0.5, 2, rows),
            "n": rng.integers(1, 4, rows),
            "p": 0.5,
            "version": rng.choice(["v1", "v2"], rows),
        }
    )
    frame.loc[5::97, "died"] = np.nan
    frame.loc[700::611, "risk"] = np.nan
    frame.loc[1200::801, "arm"] = None
    frame.loc[900::53, "site"] = None
    frame.loc[3::41, "p"] = np.nan
    frame.loc[800::29, "version"] = None
    return frame


@pytest.fixture
def log_file(log, tmp_path):
    log.to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


@pytest.fixture(scope="session")
def command():
    """Runs the command, and returns its JSON."""

    def run(name, *arguments):
        words = [word for text in arguments for word in _words(text)]
        line = [sys.executable, "-m", "performative", name, *words, "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)

    return run


def _words(text):
    return text.split() if isinstance(text, str) else [str(text)]


@pytest.fixture(scope="session")
def assert_same():
    """Compares two results field by field, with floats equal but for rounding."""

    def compare(found, expected, ignore=(), path=""):
        if isinstance(expected, dict):
            assert found.keys() == expected.keys(), path
            for name in expected.keys() - set(ignore):
                compare(found[name], expected[name], ignore, f"{path}.{name}")
        elif isinstance(expected, list):
            assert len(found) == len(expected), path
            for position, pair in enumerate(zip(found, expected, strict=True)):
                compare(*pair, ignore, f"{path}[{position}]")
        elif isinstance(expected, float):
            assert found == pytest.approx(expected, rel=1e-8, abs=1e-12), path
        else:
            assert found == expected, path

    return lambda found, expected, **options: compare(
        found.to_dict(), expected.to_dict(), **options
    )
