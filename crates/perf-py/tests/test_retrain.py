"""Retraining with the user's own learner and decision rule."""

import threading

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import performative as pf

TRIAL = {"action": "arm", "outcome": "died", "features": "age", "rounds": 3, "cross_fit": 2}


def forecasts(found):
    return np.array([each.forecasts for each in found.conditional.rounds])


@pytest.mark.parametrize("reweight", [False, True])
def test_scikit_learn_agrees_with_the_built_in_model(log, reweight):
    learner = make_pipeline(StandardScaler(), LogisticRegression(C=1e12, tol=1e-10))
    options = {**TRIAL, "choose": "lowest", "explore": 0.5, "reweight": reweight}
    theirs, ours = pf.retrain(log, **options, learner=learner), pf.retrain(log, **options)
    np.testing.assert_allclose(forecasts(theirs), forecasts(ours), atol=1e-5)
    assert not hasattr(learner[-1], "coef_")


@pytest.mark.parametrize(
    "rule",
    [
        lambda f, x: np.where(f["wait"] > 0.45, "treat", "wait"),
        lambda f, x: {"treat": f["wait"] > 0.45, "wait": f["wait"] <= 0.45},
    ],
)
def test_a_rule_agrees_with_the_threshold(log, rule):
    ours = pf.retrain(log, **TRIAL, threshold=0.45, treat="treat")
    np.testing.assert_allclose(forecasts(pf.retrain(log, **TRIAL, decision=rule)), forecasts(ours))


def test_a_rule_sees_the_features_on_the_callers_thread(log):
    trial = log.dropna(subset=["arm", "died"])
    trial = trial.assign(arm=(trial.arm == "treat").astype(int))
    threads = set()

    def rule(forecasts, features):
        threads.add(threading.current_thread())
        assert np.isin(features[:, 0], trial.age).all()
        assert pf.audit(log, action="arm", outcome="died", forecast="risk").rows.read == len(log)
        return features[:, 0] > 0

    pf.retrain(trial, **TRIAL, decision=rule)
    assert threads == {threading.current_thread()}


class Constant:
    def __init__(self, forecast):
        self.forecast = forecast

    def fit(self, features, outcomes):
        pass

    def predict(self, features):
        return self.forecast(len(features))


def test_any_object_with_fit_and_predict_will_do(log):
    learner = Constant(lambda rows: [0.25] * rows)
    found = pf.retrain(log, **TRIAL, choose="lowest", explore=0.5, learner=learner)
    assert found.conditional.rounds[-1].forecasts == [0.25, 0.25]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"decision": lambda f, x: 1 / 0}, ZeroDivisionError, None),
        ({"decision": lambda f, x: ["cut"] * len(x)}, ValueError, "'cut'.*treat, wait"),
        ({"decision": lambda f, x: ["wait"] * 2}, ValueError, "shape"),
        ({"decision": lambda f, x: {"wait": 0.2}}, ValueError, None),
        ({"decision": lambda f, x: "wait", "threshold": 0.5}, TypeError, "exactly one"),
        ({}, TypeError, "exactly one"),
        ({"choose": "best"}, ValueError, "lowest"),
        ({"choose": "lowest", "treat": "treat"}, TypeError, "treat"),
        ({"choose": "lowest", "learner": LogisticRegression}, TypeError, "learner"),
        ({"choose": "lowest", "learner": LinearSVC()}, TypeError, "probabilities"),
        ({"choose": "lowest", "learner": Constant(lambda n: [2] * n)}, ValueError, "2"),
        ({"choose": "lowest", "learner": Constant(lambda n: [0.5])}, ValueError, "shape"),
    ],
)
def test_faults_are_raised(log, options, error, message):
    with pytest.raises(error, match=message):
        pf.retrain(log, **TRIAL, **options)


def test_a_model_takes_no_trial_options(log):
    with pytest.raises(TypeError, match="threshold"):
        pf.retrain("self-defeating", threshold=0.5)
    with pytest.raises(TypeError, match="a trial needs action"):
        pf.retrain(log)
