"""A user's learner and decision rule, as the functions of arrays that Rust calls."""

import copy
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._types import Floats


class Learner(Protocol):
    """A model with ``fit``, and with ``predict_proba`` or else a ``predict`` of probabilities."""

    def fit(self, features: Any, outcomes: Any, /) -> Any: ...


Decision: TypeAlias = Callable[[dict[str, Floats], Floats], ArrayLike | Mapping[Any, ArrayLike]]


def fitter(learner: Any) -> Callable[[Floats, Floats, Floats | None, Floats], Floats]:
    """A function that fits a fresh copy of `learner`, and forecasts some rows with it."""
    can_forecast = hasattr(learner, "predict_proba") or hasattr(learner, "predict")
    if isinstance(learner, type) or not (hasattr(learner, "fit") and can_forecast):
        raise TypeError("learner must be an object with fit, and predict_proba or predict")

    def fit_and_forecast(
        features: Floats, outcomes: Floats, weights: Floats | None, rows: Floats
    ) -> Floats:
        model = _fresh(learner)
        weighting = {} if weights is None else {_weight_keyword(model): weights}
        model.fit(features, outcomes.astype(np.int64), **weighting)
        forecasts = np.array(_probabilities(model, rows), dtype=np.float64)
        if forecasts.shape not in ((len(rows),), (len(rows), 1)):
            raise ValueError(
                f"the learner's forecasts have the shape {forecasts.shape}, for {len(rows)} rows"
            )
        return forecasts.reshape(-1)

    return fit_and_forecast


def decider(decision: Decision) -> Callable[[list[str], Floats, Floats], Floats]:
    """A function that gives the probability of each action in each row under `decision`."""
    if not callable(decision):
        raise TypeError("decision must be a function of the forecasts and the features")

    def decide(actions: list[str], forecasts: Floats, features: Floats) -> Floats:
        decided = decision(dict(zip(actions, forecasts.T, strict=True)), features)
        if not isinstance(decided, Mapping):
            chosen = np.asarray(decided)
            decided = {label: chosen == label for label in set(chosen.ravel().tolist())}
        chances = np.zeros(forecasts.shape)
        for label, chance in decided.items():
            if np.shape(chance) not in ((), (len(chances),)):
                raise ValueError(
                    f"the rule's decisions have the shape {np.shape(chance)}, but must be one"
                    f" for each of {len(chances)} rows"
                )
            chances[:, _position(label, actions)] += np.asarray(chance, dtype=np.float64)
        return chances

    return decide


def _fresh(learner: Any) -> Any:
    if hasattr(learner, "get_params") and find_spec("sklearn"):
        from sklearn.base import clone

        return clone(learner)
    return copy.deepcopy(learner)


def _weight_keyword(model: Any) -> str:
    """A pipeline takes the weights under the name of its last step."""
    if not isinstance(getattr(model, "steps", None), list):
        return "sample_weight"
    name, last = model.steps[-1]
    return f"{name}__{_weight_keyword(last)}"


def _probabilities(model: Any, rows: Floats) -> Any:
    if hasattr(model, "predict_proba"):
        table = np.asarray(model.predict_proba(rows))
        if table.ndim != 2 or table.shape[1] != 2:
            return table
        return table[:, list(getattr(model, "classes_", (0, 1))).index(1)]
    if hasattr(model, "classes_"):
        raise TypeError(
            f"{type(model).__name__} predicts classes, but retraining needs probabilities;"
            " give it predict_proba, as CalibratedClassifierCV does"
        )
    return model.predict(rows)


def _position(label: Any, actions: list[str]) -> int:
    spellings = [str(label)]
    if isinstance(label, bool | np.bool_):
        spellings += ["1", "true", "yes"] if label else ["0", "false", "no"]
    elif isinstance(label, float) and label.is_integer():
        spellings.append(str(int(label)))
    for names in (actions, [action.lower() for action in actions]):
        for spelling in spellings:
            if spelling in names:
                return names.index(spelling)
    raise ValueError(f"the rule chose {label!r}, but the actions are {', '.join(actions)}")
