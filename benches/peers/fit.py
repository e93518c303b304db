"""Fitting and retraining.

Logistic regression with a ridge penalty, to a gradient of 1e-8. The peers are scikit-learn's L-BFGS
and Newton solvers and glum. The credit data and their published figures are from Perdomo, Zrnic,
Mendler-Dünner and Hardt (2020); the suite downloads the data. In the timed rounds the intercept is
penalised too, so that every round has work to do, and both sides start each fit from the last.
Both rewrite only the three columns that applicants change, ours through `Strategic`.
"""

from collections.abc import Iterator
from typing import Any

import _credit
import numpy as np
import pandas as pd
from _credit import Floats
from glum import GeneralizedLinearRegressor
from harness import Bench, Figure, Row, compare, peer
from sklearn.linear_model import LogisticRegression


def run(bench: Bench) -> Iterator[Row | Figure]:
    x, y = _credit.load()
    ridge = 1000 / len(y)
    yield from published_figures(bench, x, y, ridge)
    yield from fits(bench, "credit data, 18,357 × 10", x, y, ridge)

    ours = bench.rust(
        "rounds", x=x, y=y, ridge=ridge, penalise_intercept=True, epsilon=100.0, rounds=25
    )
    newton = peer("numpy", lambda: _credit.retrain(x, y, ridge, 100.0, 25), "Newton")
    yield compare("25 retraining rounds on the credit data", ours, newton, target=4, atol=1e-6)

    yield from fits(bench, "1e6 × 20", *simulate(bench, 10**6, 20, 0.0), 1e-6)
    yield from fits(bench, "1e5 × 200, correlated", *simulate(bench, 10**5, 200, 0.9), 1e-5)
    yield from (memory(bench, rows) for rows in (10**6, 3 * 10**6))


def simulate(bench: Bench, rows: int, columns: int, correlation: float) -> tuple[Floats, Floats]:
    """Standard normal features, each so correlated with the one before, and a logistic outcome."""
    x = bench.rng.normal(size=(columns, rows))
    for column in range(1, columns):
        x[column] = correlation * x[column - 1] + np.sqrt(1 - correlation**2) * x[column]
    odds = bench.rng.normal(size=columns) @ x
    p = 1 / (1 + np.exp(0.5 - 1.5 * odds / odds.std()))
    return np.ascontiguousarray(x.T), (bench.rng.random(rows) < p).astype(float)


def fits(bench: Bench, name: str, x: Floats, y: Floats, ridge: float) -> Iterator[Row | Figure]:
    def fitted(model: Any) -> Floats:
        model.fit(x, y)
        return np.append(model.intercept_, model.coef_)

    def scikit(solver: str) -> Floats:
        alpha = ridge * len(y)
        return fitted(LogisticRegression(alpha=alpha, solver=solver, tol=1e-8, max_iter=10_000))

    def glum() -> Floats:
        options = {"alpha": ridge, "l1_ratio": 0, "gradient_tol": 1e-8}
        return fitted(GeneralizedLinearRegressor(family="binomial", **options))

    ours = bench.rust("fit", x=x, y=y, ridge=ridge, penalise_intercept=False)
    newton = peer("scikit-learn", lambda: scikit("newton-cholesky"), "Newton")
    others = peer("scikit-learn", lambda: scikit("lbfgs"), "L-BFGS"), peer("glum", glum)
    # L-BFGS also stops when the loss does, which leaves it short of the others' accuracy.
    yield compare(f"Logistic fit, {name}", ours, newton, *others, target=4, atol=1e-5)
    gap = np.abs(ours.all_threads.value - newton.timing.value).max()
    case = f"Largest difference from scikit-learn's coefficients, {name}"
    yield Figure(case, f"{gap:.0e}", "1e-06", gap <= 1e-6)


def published_figures(bench: Bench, x: Floats, y: Floats, ridge: float) -> Iterator[Figure]:
    def loop(intercept_too: bool, epsilon: float) -> tuple[Floats, Floats, int | None]:
        options = {"ridge": ridge, "penalise_intercept": intercept_too, "epsilon": epsilon}
        first, last, after = bench.rust("loop", x=x, y=y, rounds=100, **options).all_threads.value
        return np.array(first), np.array(last), after

    def figure(case: str, found: Any, wanted: str) -> Figure:
        measured = f"{found:.{len(wanted.partition('.')[2])}f}"
        return Figure(f"Credit: {case}", measured, wanted, measured == wanted)

    first, last, after = loop(False, 100.0)
    yield figure("loss", _credit.objective(x, y, first, ridge, False), "0.65044051345515")
    yield figure("accuracy", np.mean((first[0] + x @ first[1:] > 0) == y), "0.66426976")
    yield figure("distance to the stable point, ε = 100", np.linalg.norm(last - first), "0.241572")
    yield Figure("Credit: rounds until stable, ε = 100", str(after), "1", after == 1)

    first, last, after = loop(True, 100.0)
    loss = _credit.objective(x, y, first, ridge, True)
    yield figure("loss, intercept penalised", loss, "0.65236876324039")
    distance = np.linalg.norm(last - first) if after is not None else np.inf
    yield figure("distance to the stable point, intercept penalised", distance, "0.23579215")
    after = loop(True, 1000.0)[2]
    case = "Credit: stable within 100 rounds, intercept penalised, ε = 1000"
    yield Figure(case, "no" if after is None else "yes", "no", after is None)


def memory(bench: Bench, rows: int) -> Figure:
    x, y = simulate(bench, rows, 20, 0.0)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y, arm=bench.rng.integers(2, size=len(y)))
    path = bench.folder / "log.parquet"
    table.to_parquet(path, row_group_size=2**16)
    features = [f"--feature=x{column}" for column in range(x.shape[1])]
    peak = bench.peak_megabytes("fit", path, "--action=arm", "--outcome=y", *features)
    size = table.memory_usage().sum() / 1e6
    case = f"Peak memory of `performative fit` on {size:.0f} MB of numbers"
    return Figure(case, f"{peak:.0f} MB", "1.5× the data", peak <= 1.5 * size)
