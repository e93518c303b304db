"""The forms that a batch of forecasts can take."""

from dataclasses import dataclass
from typing import ClassVar

from numpy.typing import ArrayLike


class Forecast:
    """The forecasts for n rows, as one array for each parameter.

    Rows are on the first axis. A parameter without that axis, such as a single number, applies to
    every row. Nothing else is broadcast. The arrays are not copied, and are checked when scored.
    """

    _family: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if Forecast in cls.__bases__:
            cls._family = cls.__name__


@dataclass(frozen=True, eq=False)
class Bernoulli(Forecast):
    """An event with probability `p`. The outcomes are 0 or 1."""

    p: ArrayLike


@dataclass(frozen=True, eq=False)
class Categorical(Forecast):
    """One of K classes, with n × K `probs` whose rows sum to 1. The outcomes are 0 to K − 1."""

    probs: ArrayLike


@dataclass(frozen=True, eq=False)
class Normal(Forecast):
    """A normal law with mean `loc` and standard deviation `scale`."""

    loc: ArrayLike
    scale: ArrayLike


@dataclass(frozen=True, eq=False)
class Logistic(Forecast):
    """A logistic law with centre `loc`."""

    loc: ArrayLike
    scale: ArrayLike


@dataclass(frozen=True, eq=False)
class Laplace(Forecast):
    """A Laplace law with centre `loc`."""

    loc: ArrayLike
    scale: ArrayLike


@dataclass(frozen=True, eq=False)
class StudentT(Forecast):
    """Student's t law with centre `loc` and `df` degrees of freedom, which may be infinite."""

    loc: ArrayLike
    scale: ArrayLike
    df: ArrayLike


@dataclass(frozen=True, eq=False)
class LogNormal(Forecast):
    """A law whose logarithm is normal, with mean `meanlog` and standard deviation `sdlog`."""

    meanlog: ArrayLike
    sdlog: ArrayLike


@dataclass(frozen=True, eq=False)
class Exponential(Forecast):
    """An exponential law with mean 1 / `rate`."""

    rate: ArrayLike


@dataclass(frozen=True, eq=False)
class Gamma(Forecast):
    """A gamma law with mean `shape` / `rate`."""

    shape: ArrayLike
    rate: ArrayLike


@dataclass(frozen=True, eq=False)
class Beta(Forecast):
    """A beta law with mean `a` / (`a` + `b`)."""

    a: ArrayLike
    b: ArrayLike


@dataclass(frozen=True, eq=False)
class Uniform(Forecast):
    """A uniform law from `lower` to `upper`."""

    lower: ArrayLike
    upper: ArrayLike


@dataclass(frozen=True, eq=False)
class NormalMixture(Forecast):
    """A mixture of K normal laws. Each parameter is n × K, and each row of `weights` sums to 1."""

    weights: ArrayLike
    locs: ArrayLike
    scales: ArrayLike


@dataclass(frozen=True, eq=False)
class Poisson(Forecast):
    """A Poisson law of counts."""

    mean: ArrayLike


@dataclass(frozen=True, eq=False)
class NegativeBinomial(Forecast):
    """The failures before `size` successes, each of probability `prob`."""

    size: ArrayLike
    prob: ArrayLike


@dataclass(frozen=True, eq=False)
class Binomial(Forecast):
    """The successes in `size` trials, each of probability `prob`."""

    size: ArrayLike
    prob: ArrayLike


@dataclass(frozen=True, eq=False)
class Ensemble(Forecast):
    """n × m `members`, or n × m × d against n × d outcomes, with optional n × m `weights`."""

    members: ArrayLike
    weights: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Quantiles(Forecast):
    """n × K `values` at K `levels`, which are the same for every row."""

    levels: ArrayLike
    values: ArrayLike


@dataclass(frozen=True, eq=False)
class Quantile(Forecast):
    """One quantile's `value`, at a `level` from 0 to 1."""

    value: ArrayLike
    level: ArrayLike


@dataclass(frozen=True, eq=False)
class Interval(Forecast):
    """A central interval that claims to leave out the probability `alpha`."""

    lower: ArrayLike
    upper: ArrayLike
    alpha: ArrayLike


@dataclass(frozen=True, eq=False)
class Moments(Forecast):
    """A mean and a standard deviation."""

    mean: ArrayLike
    sd: ArrayLike
