"""Fitting a model to the samples. It leans on the built-in weights, and the more so the fewer fixes it has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.learn.linear import Design, LinearLearner
from bugrank.learn.logistic import fit_logistic
from bugrank.learn.methods import OneSided
from bugrank.learn.risks import Target
from bugrank.ranking.builtin import builtin_weights
from bugrank.ranking.labels import BUGGY, FIXED
from bugrank.ranking.training import Samples

GAMMA = 0.25
# With fewer samples of either kind, a repository's own labels are not used.
MIN_SAMPLES = 20
# The pull towards the built-in weights, as a number of samples.
PULL = 100
# A function's samples are many, but few of them are buggy.
MIN_START_ALPHA = {"file": 0.005, "class": 0.005, "function": 0.05}
# Holds LIISP(os) near its logistic start. A looser hold ranks worse: see docs/method.md.
ALPHA = 1.0
NETWORK_ROWS, MAX_EPOCHS = 10_000, 3


@dataclass(frozen=True)
class RiskModel:
    name: str
    gamma: float | None
    weights: np.ndarray  # for a neural model, those of its linear counterpart: they only choose the reasons
    network: Callable[[np.ndarray], np.ndarray] | None = None

    def scores(self, features: np.ndarray) -> np.ndarray:
        if self.network and len(features):
            return np.asarray(self.network(features), float)
        # Not a matrix product, whose rounding depends on a row's place: equal rows must tie.
        return np.einsum("ij,j->i", features, self.weights)


def fit_model(samples: Samples, name: str, level: str = "file") -> RiskModel:
    buggy = samples.label == BUGGY
    if min(buggy.sum(), (~buggy).sum()) < MIN_SAMPLES:
        return RiskModel(BUILT_IN_MODEL, None, builtin_weights(level))
    penalties = linear_penalties(samples, level)
    features, y, weight = samples.features, samples.label, samples.weight
    if name in ("logistic", "mlp"):
        weights, _ = fit_logistic(features, y, weight, penalties["start_alpha"], builtin_weights(level))
        return _fit_network(samples, weights) if name == "mlp" else RiskModel(name, None, weights)

    # What LIISPOneSided.fit and PUClassifier.fit run, without the second that importing scikit-learn takes.
    prior = estimator_settings(samples)["prior"]
    learner = LinearLearner(Design(features), **penalties)
    method = OneSided(Target(prior, 0.5 / prior, 0.5 / (1 - prior)), start="all", seed=0)
    if name == "pu" or not samples.count(FIXED):
        return RiskModel("pu", None, method.fit_unlabeled(learner, y, weight)[:-1])
    return RiskModel(name, GAMMA, method.fit(learner, y, weight, [GAMMA]).models[0][:-1])


def estimator_settings(samples: Samples) -> dict[str, Any]:
    """The arguments of bugrank.learn's estimators that every model shares."""
    return {
        "prior": float(np.average(samples.label == BUGGY, weights=samples.weight)),
        "class_weight": "balanced",
        "start": "all",
        "standardize": False,
        "random_state": 0,
    }


def linear_penalties(samples: Samples, level: str = "file") -> dict[str, Any]:
    start_alpha = max(MIN_START_ALPHA[level], PULL / float(samples.weight.sum()))
    return {"start_alpha": start_alpha, "alpha": ALPHA, "shrink_towards": builtin_weights(level)}


def _fit_network(samples: Samples, linear_weights: np.ndarray) -> RiskModel:
    from bugrank.learn import LIISPOneSided, PUClassifier

    gamma = GAMMA if samples.count(FIXED) else None
    # The same file recurs at every date, so a network that trains for long learns the files by heart.
    epochs = min(MAX_EPOCHS, -(-NETWORK_ROWS // len(samples.label)))
    settings: dict[str, Any] = estimator_settings(samples) | {"model": "mlp", "epochs": epochs}
    estimator = PUClassifier(**settings) if gamma is None else LIISPOneSided(gamma=gamma, **settings)
    estimator.fit(samples.features, samples.label, samples.weight)
    return RiskModel("mlp", gamma, linear_weights, estimator.decision_function)
