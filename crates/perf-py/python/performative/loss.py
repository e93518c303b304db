"""The classical scoring rules, as losses: lower is better.

Each takes the outcomes and a `Forecast`, and returns one loss a row. With ``mean=True`` it returns
their mean, and stores nothing for each row. Arrays may have any numeric type and layout. Shapes
that do not match raise ``ValueError``, as does the first row that is not valid, counted from 0.
"""

from typing import Literal, overload

from numpy.typing import ArrayLike

from . import _native
from ._arrays import numbers
from ._forecasts import (
    Bernoulli,
    Categorical,
    Ensemble,
    Forecast,
    Interval,
    Moments,
    Normal,
    Quantile,
    Quantiles,
)
from ._types import Floats

__all__ = [
    "brier",
    "crps",
    "dawid_sebastiani",
    "energy",
    "interval",
    "log",
    "pinball",
    "rps",
    "spherical",
    "variogram",
    "wis",
]


@overload
def brier(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[False] = False
) -> Floats: ...
@overload
def brier(obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[True]) -> float: ...
@overload
def brier(obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool) -> Floats | float: ...
def brier(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool = False
) -> Floats | float:
    """The Brier loss: (p − y)² for an event, and the sum of such terms over classes.

    >>> brier([1, 0], Bernoulli([0.5, 0.25]), mean=True)
    0.15625
    """
    return _score("brier", obs, forecast, mean)


@overload
def log(obs: ArrayLike, forecast: Forecast, *, mean: Literal[False] = False) -> Floats: ...
@overload
def log(obs: ArrayLike, forecast: Forecast, *, mean: Literal[True]) -> float: ...
@overload
def log(obs: ArrayLike, forecast: Forecast, *, mean: bool) -> Floats | float: ...
def log(obs: ArrayLike, forecast: Forecast, *, mean: bool = False) -> Floats | float:
    """Minus the natural logarithm of the outcome's probability or density.

    It takes `Bernoulli`, `Categorical` and the parametric laws.

    >>> round(log(1, Bernoulli(0.5), mean=True), 4)
    0.6931
    """
    return _score("log", obs, forecast, mean)


@overload
def spherical(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[False] = False
) -> Floats: ...
@overload
def spherical(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[True]
) -> float: ...
@overload
def spherical(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool
) -> Floats | float: ...
def spherical(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool = False
) -> Floats | float:
    """One minus the outcome's probability over the Euclidean norm of all the probabilities.

    >>> round(spherical(1, Bernoulli(0.5), mean=True), 4)
    0.2929
    """
    return _score("spherical", obs, forecast, mean)


@overload
def rps(
    obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[False] = False
) -> Floats: ...
@overload
def rps(obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: Literal[True]) -> float: ...
@overload
def rps(obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool) -> Floats | float: ...
def rps(obs: ArrayLike, forecast: Bernoulli | Categorical, *, mean: bool = False) -> Floats | float:
    """The ranked probability score: the sum of squared errors of the cumulative probabilities.

    >>> rps([2], Categorical([[0.25, 0.25, 0.5]]), mean=True)
    0.3125
    """
    return _score("rps", obs, forecast, mean)


@overload
def crps(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: Literal[False] = False
) -> Floats: ...
@overload
def crps(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: Literal[True]
) -> float: ...
@overload
def crps(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: bool
) -> Floats | float: ...
def crps(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: bool = False
) -> Floats | float:
    """The continuous ranked probability score, E|X − y| − E|X − X′| / 2.

    It takes the parametric laws, and ensembles of numbers. With `fair`, an ensemble is scored
    without bias as a sample from its law.

    >>> crps([0.0], Ensemble([[-1.0, 1.0]]), mean=True)
    0.5
    """
    return _score("crps", obs, forecast, mean, fair)


@overload
def energy(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: Literal[False] = False
) -> Floats: ...
@overload
def energy(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: Literal[True]
) -> float: ...
@overload
def energy(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: bool
) -> Floats | float: ...
def energy(
    obs: ArrayLike, forecast: Forecast, *, fair: bool = False, mean: bool = False
) -> Floats | float:
    """The energy score, E‖X − y‖ − E‖X − X′‖ / 2, of n × m × d members. For numbers it is `crps`.

    With `fair`, an ensemble is scored without bias as a sample from its law.

    >>> energy([[0, 0]], Ensemble([[[0, 0], [3, 4]]]), mean=True)
    1.25
    """
    return _score("energy", obs, forecast, mean, fair)


@overload
def variogram(
    obs: ArrayLike, forecast: Ensemble, *, p: float = 0.5, mean: Literal[False] = False
) -> Floats: ...
@overload
def variogram(
    obs: ArrayLike, forecast: Ensemble, *, p: float = 0.5, mean: Literal[True]
) -> float: ...
@overload
def variogram(
    obs: ArrayLike, forecast: Ensemble, *, p: float = 0.5, mean: bool
) -> Floats | float: ...
def variogram(
    obs: ArrayLike, forecast: Ensemble, *, p: float = 0.5, mean: bool = False
) -> Floats | float:
    """The variogram score of order `p`, of n × m × d members.

    It sums (|yᵢ − yⱼ|ᵖ − E|Xᵢ − Xⱼ|ᵖ)² over all ordered pairs of coordinates.

    >>> variogram([[0, 1]], Ensemble([[[0, 2], [0, 4]]]), p=1, mean=True)
    8.0
    """
    return _score("variogram", obs, forecast, mean, p)


@overload
def wis(obs: ArrayLike, forecast: Quantiles, *, mean: Literal[False] = False) -> Floats: ...
@overload
def wis(obs: ArrayLike, forecast: Quantiles, *, mean: Literal[True]) -> float: ...
@overload
def wis(obs: ArrayLike, forecast: Quantiles, *, mean: bool) -> Floats | float: ...
def wis(obs: ArrayLike, forecast: Quantiles, *, mean: bool = False) -> Floats | float:
    """The weighted interval score: twice the mean pinball loss of the quantiles.

    >>> wis([3], Quantiles([0.25, 0.75], [[1, 2]]), mean=True)
    1.25
    """
    return _score("wis", obs, forecast, mean)


@overload
def pinball(obs: ArrayLike, forecast: Quantile, *, mean: Literal[False] = False) -> Floats: ...
@overload
def pinball(obs: ArrayLike, forecast: Quantile, *, mean: Literal[True]) -> float: ...
@overload
def pinball(obs: ArrayLike, forecast: Quantile, *, mean: bool) -> Floats | float: ...
def pinball(obs: ArrayLike, forecast: Quantile, *, mean: bool = False) -> Floats | float:
    """The pinball loss of a quantile q at level τ: τ (y − q) above it, (1 − τ) (q − y) below.

    >>> pinball([3], Quantile(value=1, level=0.25), mean=True)
    0.5
    """
    return _score("pinball", obs, forecast, mean)


@overload
def interval(obs: ArrayLike, forecast: Interval, *, mean: Literal[False] = False) -> Floats: ...
@overload
def interval(obs: ArrayLike, forecast: Interval, *, mean: Literal[True]) -> float: ...
@overload
def interval(obs: ArrayLike, forecast: Interval, *, mean: bool) -> Floats | float: ...
def interval(obs: ArrayLike, forecast: Interval, *, mean: bool = False) -> Floats | float:
    """The interval score: the width, plus 2 / alpha times the outcome's distance outside.

    >>> interval([3], Interval(lower=0, upper=2, alpha=0.5), mean=True)
    6.0
    """
    return _score("interval", obs, forecast, mean)


@overload
def dawid_sebastiani(
    obs: ArrayLike,
    forecast: Moments | Normal | Ensemble,
    *,
    ddof: Literal[0, 1] = 0,
    mean: Literal[False] = False,
) -> Floats: ...
@overload
def dawid_sebastiani(
    obs: ArrayLike,
    forecast: Moments | Normal | Ensemble,
    *,
    ddof: Literal[0, 1] = 0,
    mean: Literal[True],
) -> float: ...
@overload
def dawid_sebastiani(
    obs: ArrayLike, forecast: Moments | Normal | Ensemble, *, ddof: Literal[0, 1] = 0, mean: bool
) -> Floats | float: ...
def dawid_sebastiani(
    obs: ArrayLike,
    forecast: Moments | Normal | Ensemble,
    *,
    ddof: Literal[0, 1] = 0,
    mean: bool = False,
) -> Floats | float:
    """The Dawid–Sebastiani score, ((y − μ) / σ)² + ln σ², or its analogue for vectors.

    The covariance of m members has the divisor m − `ddof`.

    >>> dawid_sebastiani([2], Moments(mean=0, sd=1), mean=True)
    4.0
    """
    if ddof not in (0, 1):
        raise ValueError(f"ddof is {ddof!r}, but must be 0 or 1")
    return _score("dawid_sebastiani", obs, forecast, mean, ddof)


def _score(
    rule: str, obs: ArrayLike, forecast: Forecast, mean: bool, setting: float = 0
) -> Floats | float:
    if not isinstance(forecast, Forecast):
        raise TypeError(
            f"forecast is of type {type(forecast).__name__}, but must say what its numbers are,"
            " as performative.Bernoulli(p) and performative.Ensemble(members) do"
        )
    given = vars(forecast).items()
    parameters = [numbers(name, values) for name, values in given if values is not None]
    outcomes, family = numbers("obs", obs), forecast._family
    return _native.loss(rule, float(setting), outcomes, family, parameters, bool(mean))
