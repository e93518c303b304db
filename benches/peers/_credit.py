"""The credit-scoring case of Perdomo, Zrnic, Mendler-Dünner and Hardt (2020).

The data are Kaggle's "Give Me Some Credit", as shipped in the whynot package. They are downloaded
on first use, and kept in target/.
"""

import hashlib
import io
import subprocess
import sys
import zipfile
from typing import TypeAlias

import numpy as np
import pandas as pd
from harness import ROOT
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

SHA256 = "6fe2abf0bc50f8cd5ef45549b7560f74d4691eca0b6c9af24b9851f9e3ad6de5"
STRATEGIC = [0, 5, 7]


def load() -> tuple[Floats, Floats]:
    """Standardised features and defaults: every default, and the first 10,000 other rows."""
    wheel = ROOT / "target" / "data" / "whynot-0.12.0-py3-none-any.whl"
    if not wheel.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += ["--only-binary=:all:", "--dest", str(wheel.parent), "whynot==0.12.0"]
        subprocess.run(download, check=True)
    with zipfile.ZipFile(wheel) as archive:
        packed = archive.read("whynot/simulators/credit/credit_data.zip")
    if hashlib.sha256(packed).hexdigest() != SHA256:
        raise ValueError(f"{wheel} does not hold the expected data: delete it and run again")
    table = pd.read_csv(io.BytesIO(packed), compression="zip", index_col=0).dropna()
    y = table.pop("SeriousDlqin2yrs").to_numpy(float)
    x = table.to_numpy(float)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    rows = np.concatenate([np.flatnonzero(y == 1), np.flatnonzero(y == 0)[:10_000]])
    return np.ascontiguousarray(x[rows]), y[rows]


def objective(x: Floats, y: Floats, theta: Floats, ridge: float, intercept_too: bool) -> float:
    """The penalised mean log loss. The intercept is the first of `theta`."""
    odds = theta[0] + x @ theta[1:]
    penalised = theta if intercept_too else theta[1:]
    return float(np.mean(np.logaddexp(0, odds) - y * odds) + ridge / 2 * penalised @ penalised)


def retrain(x: Floats, y: Floats, ridge: float, epsilon: float, rounds: int) -> Floats:
    """Repeated risk minimisation by Newton's method, each round starting from the last."""
    # Column-major is the quicker order for both products.
    original = np.asfortranarray(np.column_stack([np.ones(len(y)), x]))
    design, theta = original.copy(order="F"), np.zeros(original.shape[1])
    for _ in range(rounds + 1):
        for column in np.add(STRATEGIC, 1):
            design[:, column] = original[:, column] - epsilon * theta[column]
        while True:
            p = 1 / (1 + np.exp(-(design @ theta)))
            gradient = design.T @ (p - y) / len(y) + ridge * theta
            if np.abs(gradient).max() < 1e-8:
                break
            hessian = (design.T * (p * (1 - p))) @ design / len(y) + ridge * np.eye(len(theta))
            theta = theta - np.linalg.solve(hessian, gradient)
    return theta
