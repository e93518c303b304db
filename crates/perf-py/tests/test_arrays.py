"""The losses and the divergence of plain arrays."""

import itertools
import json
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import performative as pf

FAMILIES = {name.lower(): getattr(pf, name) for name in pf.__all__}


def test_every_reference_value(root):
    """The values that the Rust crate is held to, computed from definitions with mpmath."""
    lines = (root / "crates/perf-scoring/tests/rules/data/seed-1.jsonl").read_text().splitlines()
    rules = set()
    for case in map(json.loads, lines):
        rule, parameters = case["score"], case["params"]
        options = {"fair": True} if "fair" in rule else {}
        rule = rule.replace("fair", "").strip("_")
        options |= {
            name: parameters.pop(name) for name in SETTINGS.get(rule, ()) if name in parameters
        }
        rows = {
            name: np.array(values if name == "levels" else [values], dtype=float)
            for name, values in parameters.items()
        }
        forecast = FAMILIES[case["family"].removeprefix("mv_").replace("_", "")](**rows)
        [loss] = getattr(pf.loss, rule)(np.array([case["obs"]], dtype=float), forecast, **options)
        assert loss == pytest.approx(float(case["loss"]), rel=1e-9, abs=case["atol"]), case["id"]
        rules.add(rule)
    assert rules == set(pf.loss.__all__)


SETTINGS = {"variogram": ["p"], "dawid_sebastiani": ["ddof"]}


def unaligned(values):
    packed = np.zeros(values.shape, dtype=[("flag", "u1"), ("value", "f8")])
    packed["value"] = values
    return packed["value"]


LAYOUTS = [
    np.asfortranarray,
    lambda values: values[::-1].copy()[::-1],
    lambda values: values.repeat(2, axis=0)[::2],
    unaligned,
    np.ndarray.tolist,
    np.ma.array,
    *(
        lambda values, kind=kind: values.astype(kind)
        for kind in [*"?bBhHiIlLqQefdgO", ">f8", ">i4"]
    ),
]


@pytest.mark.parametrize("form", LAYOUTS)
def test_any_type_and_layout(form):
    rng = np.random.default_rng(0)
    obs, members = rng.integers(2, size=5000) * 1.0, rng.integers(2, size=(5000, 3)) * 1.0
    spread = np.abs(members[:, :, None] - members[:, None, :]).mean(axis=(1, 2))
    expected = np.abs(members - obs[:, None]).mean(axis=1) - spread / 2
    forecast = pf.Ensemble(form(members))
    np.testing.assert_allclose(pf.loss.crps(form(obs), forecast), expected, atol=1e-14)
    assert pf.loss.crps(form(obs), forecast, mean=True) == pytest.approx(expected.mean())
    found = pf.divergence(form(obs), form(members[:, 0]), form(members[:, 1]))
    assert found == pytest.approx(by_definition(obs - members[:, 0], members[:, 1]))


def test_contiguous_floats_are_not_copied():
    obs, p = np.ones(10**6), np.full(10**6, 0.75)
    actions = np.zeros(10**6, dtype=np.int64)
    tracemalloc.start()
    found = pf.loss.brier(obs, pf.Bernoulli(p), mean=True), pf.divergence(obs, p, actions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == pytest.approx((0.0625, 0.0625)) and peak < 100_000


def test_a_scalar_applies_to_every_row():
    assert pf.loss.brier(pd.Series([0, 1]), pf.Bernoulli(p=0.25)).tolist() == [0.0625, 0.5625]
    assert pf.loss.brier([], pf.Bernoulli(0.25)).shape == (0,)


@pytest.mark.parametrize(
    ("obs", "forecast", "error", "message"),
    [
        (np.zeros(3), pf.Bernoulli(np.zeros((3, 1))), ValueError, "p"),
        (np.zeros((3, 1)), pf.Bernoulli(np.zeros(3)), ValueError, "obs|outcome"),
        (np.zeros(3), pf.Bernoulli(np.zeros(1)), ValueError, "3"),
        (np.zeros((1,) * 33), pf.Bernoulli(0.5), ValueError, None),
        ([0, 1], pf.Bernoulli([0.5, 1.5]), ValueError, "row 1.*1.5"),
        ([0, np.nan], pf.Bernoulli(0.5), ValueError, "row 1"),
        (np.ma.array([0, 1], mask=[0, 1]), pf.Bernoulli(0.5), ValueError, "row 1"),
        ([0], pf.Normal(0, 1), ValueError, "Bernoulli"),
        ([0], pf.Bernoulli(None), ValueError, "lacks"),
        (["a"], pf.Bernoulli(0.5), TypeError, "obs"),
        ([0], pf.Bernoulli([0.5j]), TypeError, "complex"),
        ([0], [0.5], TypeError, "Bernoulli"),
    ],
)
def test_bad_input_raises(obs, forecast, error, message):
    with pytest.raises(error, match=message):
        pf.loss.brier(obs, forecast)


def by_definition(residuals, actions):
    """Each action's mean product of two different rows' residuals, weighted by its share."""
    total = 0.0
    for action in set(actions):
        own = residuals[actions == action]
        products = np.outer(own, own)
        total += products[~np.eye(len(own), dtype=bool)].mean() * len(own)
    return total / len(residuals)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([0, 1, 2]),
        np.array([-(2**63), -1, 2**62]),
        np.array([2**64 - 1, 2**63, 0], dtype=np.uint64),
        np.array([-128, 127, 0], dtype=np.int8),
        np.array([0.5, 0.25, -0.0]),
        np.array(["a", "ab", "é"]),
        np.array([b"a", b"", b"b"]),
        np.array(["1", 1, 10**30], dtype=object),
        np.array(["2020-01-01", "2020-01-02", "2021-01-01"], dtype="datetime64[D]"),
    ],
    ids=str,
)
def test_actions_of_any_kind(labels):
    rng = np.random.default_rng(1)
    obs, forecast, ids = rng.integers(2, size=300), rng.random(300), rng.integers(3, size=300)
    expected = pytest.approx(by_definition(obs - forecast, ids))
    assert pf.divergence(obs, forecast, labels[ids]) == expected
    names = labels.astype(str)[ids].astype(object) + ids.astype(str).astype(object)
    for column in (pd.Series(names), pd.Categorical(names), pl.Series(list(names)), list(names)):
        assert pf.divergence(obs, forecast, column) == expected


def test_a_rare_action_out_of_range_is_numbered_too():
    actions = np.zeros(50_000, dtype=np.int64)
    actions[[1, 2]] = -7
    obs = actions != 0
    assert pf.divergence(obs, np.zeros(50_000), actions) == pytest.approx(2 / 50_000)


def test_the_divergence_is_unbiased():
    truth, mean = 0.3, 0.0
    for obs in itertools.product([0, 1], repeat=4):
        chance = np.prod([truth if y else 1 - truth for y in obs])
        mean += chance * pf.divergence(obs, [0.5] * 4, [True, True, False, False])
    assert mean == pytest.approx((0.5 - truth) ** 2)


@pytest.mark.parametrize(
    ("obs", "forecast", "action", "message"),
    [
        ([0, 1], [0.5], [0, 0], "forecasts"),
        ([0, 1], [0.5, 0.5], [0], "actions"),
        ([0, 1], [[0.5], [0.5]], [0, 0], "shape"),
        ([0, np.nan], [0.5, 0.5], [0, 0], "row 1"),
        ([0, 1], [0.5, 0.5], ["a", None], "row 1: the action is missing"),
        ([0, 1], [0.5, 0.5], ["a", np.nan], "row 1: the action is missing"),
        ([0, 1], [0.5, 0.5], np.array([0, np.nan]), "row 1: the action is missing"),
        ([0, 1], [0.5, 0.5], pd.Categorical(["a", None]), "row 1: the action is missing"),
        ([0, 1], [0.5, 0.5], pd.array(["a", None]), "row 1: the action is missing"),
        ([], [], [], "rows"),
    ],
)
def test_a_bad_log_raises(obs, forecast, action, message):
    with pytest.raises(ValueError, match=message):
        pf.divergence(obs, forecast, action)
