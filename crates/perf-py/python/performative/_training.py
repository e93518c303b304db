"""The commands that fit models."""

import os
from collections.abc import Iterable
from typing import Any, Literal

from . import _native
from ._callbacks import Decision, Learner, decider, fitter
from ._graphs import model_source
from ._model import Fit
from ._results import Retraining
from ._tables import as_list, is_path, with_tables
from ._types import Amounts, Label, Labels, StrPath, Tables

_TABLE_SUFFIXES = (".csv", ".tsv", ".gz", ".parquet")


def fit(
    table: Tables,
    *,
    action: Label,
    outcome: Label,
    features: Labels | None = None,
    categorical: Labels | None = None,
    ridge: float = 0.0,
    kind: Literal["binary", "categorical", "normal", "mean"] = "binary",
    slopes: Literal["separate", "shared", "marginal"] = "separate",
    loss: Literal["log", "brier", "crps"] = "log",
    reweight: bool = False,
    min_rows: float | None = None,
    cross_fit: int | None = None,
    seed: int = 0,
    predict: StrPath | None = None,
    prefix: str = "f_",
    save: StrPath | None = None,
    event: Labels | None = None,
    missing: Labels | None = None,
    count: Label | None = None,
    weight: Label | None = None,
    cluster: Label | None = None,
    propensity: Label | None = None,
    exact_labels: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Fit:
    """Fit a forecast for each action to a log.

    The result's `model` forecasts other tables. The other arguments are those of `audit`.

    Args:
        features: The columns to condition on. One that holds text is categorical.
        categorical: More such columns, which are categorical even if they hold numbers.
        ridge: λ in the penalty λ‖slopes‖²/2, which is added to the mean loss.
        kind: The outcome, which picks a logistic, multinomial or Gaussian model.
        slopes: Slopes for each action, one set for all, or a model that ignores the action.
        loss: The loss to minimise.
        reweight: Weight rows by one over `propensity`, as if all actions were equally likely.
        min_rows: The rows that an action needs for a forecast. By default 10.
        cross_fit: Forecast and score each row with a model of the other folds, of so many.
        seed: The seed that deals rows into folds. A `cluster` stays in one.
        predict: A CSV file to write, with the table's rows and a forecast for each action.
        prefix: What the names of the forecast columns start with. It gets a number, as in
            ``f2_``, if the table has such columns.
        save: A JSON file to write the model to.
    """
    keywords = dict(locals())
    if save is not None:
        _refuse_overwriting(save, [*as_list(table), predict])
    return Fit(_native.fit(with_tables(keywords, every_column=predict is not None)))


def retrain(
    table: Tables,
    *,
    action: Label | None = None,
    outcome: Label | None = None,
    features: Labels | None = None,
    categorical: Labels | None = None,
    learner: Learner | None = None,
    decision: Decision | None = None,
    threshold: float | None = None,
    treat: Label | None = None,
    otherwise: Label | None = None,
    choose: Literal["lowest", "highest", "utility"] | None = None,
    value: float | None = None,
    cost: Amounts | None = None,
    explore: float | None = None,
    rounds: int | None = None,
    history: Literal["last", "all"] = "last",
    step: float | None = None,
    reweight: bool = False,
    start: float | Iterable[float] | None = None,
    rows: int | None = None,
    optimum: bool | None = None,
    seed: int = 0,
    ridge: float | None = None,
    slopes: Literal["separate", "shared"] | None = None,
    cross_fit: int | None = None,
    event: Labels | None = None,
    missing: Labels | None = None,
    count: Label | None = None,
    weight: Label | None = None,
    cluster: Label | None = None,
    propensity: Label | None = None,
    exact_labels: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Retraining:
    """See what retraining on a forecast's own consequences does to it.

    Replays a randomised trial under a decision rule, which is one of `decision`, `threshold` and
    `choose`. Without `action`, it runs in a model instead. The other arguments are those of `fit`.

    Args:
        table: A randomised trial with a binary outcome; or a model, as for `analyze`.
        learner: A scikit-learn-style model to retrain, in place of the built-in logistic one.
            It is copied for each fit, and never changed. It gets a matrix with a column for each
            numeric feature, and an indicator for each level but the commonest of the others.
        decision: Your own rule, called as ``decision(forecasts, features)``: a dict from each
            action to its forecast for every row, and that matrix. It returns each row's action,
            or a dict from actions to their probabilities in each row.
        threshold: Treat when the forecast without treatment is above this probability.
        treat: The action that is the treatment. By default 1 or yes.
        otherwise: The action at or below the threshold. By default the other of two.
        choose: Take the action with the lowest or highest forecast, or the best utility.
        value: What an event is worth.
        cost: What each action costs.
        explore: The share of actions picked at random. By default 0.1, or the model's.
        rounds: The most rounds. By default 20.
        history: Train on the last log, or on all logs so far.
        step: Take one gradient step of this size each round, in place of a full fit.
        reweight: Weight each log's rows as if every action had been equally likely.
        start: The first forecast, for all actions or for each. By default 0.5.
        rows: In a model, train on samples of so many rows in place of the exact law.
        optimum: In a trial, also search for the performative optimum.
        seed: The seed of all sampling.
        slopes: Give the built-in conditional model slopes for each action, or one set for all.
        cross_fit: Forecast each row with models of the other folds. By default 5 with features.

    >>> len(retrain("self-defeating", explore=0.1).conditional.rounds) > 0
    True
    """
    keywords = dict(locals())
    if start is not None:
        keywords["start"] = list(start) if isinstance(start, Iterable) else [start]
    if action is None:
        if not is_path(table) or str(table).lower().endswith(_TABLE_SUFFIXES):
            raise TypeError("a trial needs action, outcome, and threshold, choose or decision")
        return Retraining(_native.retrain_model(model_source(keywords.pop("table")), keywords))
    keywords["learner"] = None if learner is None else fitter(learner)
    keywords["decision"] = None if decision is None else decider(decision)
    return Retraining(_native.retrain_trial(with_tables(keywords)))


def _refuse_overwriting(save: StrPath, others: list[Any]) -> None:
    for other in filter(is_path, others):
        if os.path.realpath(save) == os.path.realpath(other) or (
            os.path.exists(save) and os.path.exists(other) and os.path.samefile(save, other)
        ):
            raise ValueError(f"save would overwrite {other}; name another file")
