"""Classical scores.

The mean loss over all rows, through `perf_scoring::batch`. Our time includes checking every
input. Each case has a row against the fastest package, and, where a few lines of numpy can
compute the score, a row against those.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scoringrules as sr
from harness import Bench, Figure, Ours, Peer, Row, compare, geometric_mean, peer
from model_diagnostics.scoring import LogLoss, SquaredError
from scipy.special import ndtr
from sklearn.metrics import brier_score_loss

# A name, our times, the packages' times, and the same score in plain numpy if it is short.
Case = tuple[str, Ours, list[Peer], Callable[[], Any] | None]


def run(bench: Bench) -> Iterator[Row | Figure]:
    against_packages = []
    for cases in (binary, categorical, parametric, ensembles, quantiles):
        for name, ours, packages, by_hand in cases(bench):
            against_packages.append(compare(name, ours, *packages, target=2))
            yield against_packages[-1]
            if by_hand:
                yield compare(name, ours, peer("numpy", by_hand, "by hand"), target=1)
    yield geometric_mean("Geometric mean against the packages", against_packages, 5)


def scoringrules(losses: Callable[[], Any], *numba: bool) -> list[Peer]:
    """The package's time with numba on or off, or as it chooses if neither is asked for."""
    peers = []
    for choice in numba or (None,):
        with sr.config_context(numba=choice):
            peers.append(peer("scoringrules", lambda: losses().mean(), "numba" if choice else ""))
    return peers


def binary(bench: Bench) -> Iterator[Case]:
    p = bench.rng.uniform(0.01, 0.99, 10**7)
    y = (bench.rng.random(p.size) < p).astype(float)
    packages = scoringrules(lambda: sr.brier_score(y, p))
    packages.append(peer("model-diagnostics", lambda: SquaredError()(y, p)))
    ours = bench.rust("brier", obs=y, p=p)
    yield "Brier, 1e7", ours, packages, lambda: (error := p - y) @ error / y.size

    packages = scoringrules(lambda: sr.log_score(y, p))
    packages.append(peer("model-diagnostics", lambda: LogLoss()(y, p)))
    ours = bench.rust("log", obs=y, p=p)
    yield "Log, 1e7", ours, packages, lambda: -np.log(np.abs(1 - y - p)).mean()


def categorical(bench: Bench) -> Iterator[Case]:
    probs = bench.rng.dirichlet(np.ones(10), 10**6)
    y = bench.rng.integers(0, 10, len(probs))
    rows, classes = np.arange(len(y)), np.arange(10)
    yield (
        "Categorical Brier, 1e6 × 10",
        bench.rust("categorical brier", obs=y.astype(float), probs=probs),
        [peer("scikit-learn", lambda: brier_score_loss(y, probs, labels=classes))],
        lambda: np.vdot(probs, probs) / len(y) - 2 * probs[rows, y].mean() + 1,
    )
    one_hot = np.eye(10)[y]
    packages = scoringrules(lambda: sr.rps_score(y + 1, probs))
    packages += scoringrules(lambda: sr.rps_score(one_hot, probs, onehot=True))
    yield (
        "RPS, 1e6 × 10",
        bench.rust("rps", obs=y.astype(float), probs=probs),
        packages,
        lambda: np.vdot(error := probs.cumsum(1) - (y[:, None] <= classes), error) / len(y),
    )


def parametric(bench: Bench) -> Iterator[Case]:
    loc, scale = bench.rng.normal(size=10**7), bench.rng.uniform(0.5, 2, 10**7)
    y = bench.rng.normal(loc, scale)

    def normal_by_hand() -> Any:
        z = (y - loc) / scale
        density = np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)
        return (scale * (z * (2 * ndtr(z) - 1) + 2 * density - 1 / np.sqrt(np.pi))).mean()

    ours = bench.rust("normal", obs=y, loc=loc, scale=scale)
    packages = scoringrules(lambda: sr.crps_normal(y, loc, scale))
    yield "CRPS normal, 1e7", ours, packages, normal_by_hand

    shape, rate = bench.rng.uniform(0.5, 20, 10**6), bench.rng.uniform(0.5, 2, 10**6)
    amounts = bench.rng.gamma(shape, 1 / rate)
    ours = bench.rust("gamma", obs=amounts, shape=shape, rate=rate)
    yield "CRPS gamma, 1e6", ours, scoringrules(lambda: sr.crps_gamma(amounts, shape, rate)), None

    size, prob = bench.rng.uniform(1, 20, 10**6), bench.rng.uniform(0.2, 0.8, 10**6)
    counts = bench.rng.negative_binomial(size, prob).astype(float)
    ours = bench.rust("negative binomial", obs=counts, size=size, prob=prob)
    packages = scoringrules(lambda: sr.crps_negbinom(counts, size, prob))
    yield "CRPS negative binomial, 1e6", ours, packages, None


def ensembles(bench: Bench) -> Iterator[Case]:
    yield of_numbers(bench, "1e5 × 50", 10**5, 50)
    yield of_numbers(bench, "1e4 × 1,000", 10**4, 1000)
    yield from of_vectors(bench, "1e4 × 50 × 8", 10**4, 50, 8)
    yield from of_vectors(bench, "100 × 1,000 × 32", 100, 1000, 32)


def of_numbers(bench: Bench, label: str, rows: int, size: int) -> Case:
    members, y = bench.rng.normal(size=(rows, size)), bench.rng.normal(size=rows)
    ranks = (2 * np.arange(size) + 1 - size) / size**2
    return (
        f"CRPS ensemble, {label}",
        bench.rust("ensemble", obs=y, members=members),
        scoringrules(lambda: sr.crps_ensemble(y, members), True, False),
        lambda: np.abs(members - y[:, None]).mean() - (np.sort(members) @ ranks).mean(),
    )


def of_vectors(bench: Bench, label: str, rows: int, size: int, dimension: int) -> Iterator[Case]:
    members = bench.rng.normal(size=(rows, size, dimension))
    y = bench.rng.normal(size=(rows, dimension))

    def energy_by_hand() -> Any:
        spread = 0.0
        for cloud in members:
            gram = cloud @ cloud.T
            norms = gram.diagonal()
            spread += np.sqrt(np.abs(norms[:, None] + norms - 2 * gram)).mean()
        return np.linalg.norm(members - y[:, None], axis=2).mean() - spread / (2 * rows)

    # Without numba the package builds every pair at once, which does not fit in memory.
    ours = bench.rust("energy", obs=y, members=members)
    packages = scoringrules(lambda: sr.es_ensemble(y, members), True)
    yield f"Energy, {label}", ours, packages, energy_by_hand
    ours = bench.rust("variogram", obs=y, members=members)
    packages = scoringrules(lambda: sr.vs_ensemble(y, members, p=0.5), True)
    yield f"Variogram, {label}", ours, packages, None


def quantiles(bench: Bench) -> Iterator[Case]:
    levels = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
    values, y = np.sort(bench.rng.normal(size=(10**6, 23))), bench.rng.normal(size=10**6)
    packages = scoringrules(lambda: sr.crps_quantile(y, values, levels), True, False)
    intervals = (values[:, 11], values[:, :11], values[:, :11:-1], 2 * levels[:11])
    # Without numba this function returns wrong values.
    packages += scoringrules(lambda: sr.weighted_interval_score(y, *intervals), True)

    def by_hand() -> Any:
        error = y[:, None] - values
        return 2 * ((error @ levels).mean() / 23 - np.minimum(error, 0).mean())

    yield "WIS, 1e6 × 23", bench.rust("wis", obs=y, levels=levels, values=values), packages, by_hand
