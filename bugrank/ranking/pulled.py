"""A linear model that starts from built-in weights, and moves as far as a repository's own samples justify."""

from typing import Any, NamedTuple

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.documents.backtest import ModelSummary
from bugrank.learn.linear import Design, LinearLearner
from bugrank.learn.methods import OneSided
from bugrank.learn.risks import Target
from bugrank.ranking.labels import BUGGY, FIXED, UNLABELED
from bugrank.ranking.models import ALPHA, GAMMA, MIN_SAMPLES

# The built-in scale counts as this many of the repository's own samples.
CALIBRATION_PULL = 100
_SLOPE_PENALTY = 25
_MIN_SLOPE = 0.3


class WeakSamples(NamedTuple):
    features: Any  # dense or CSR
    label: np.ndarray  # BUGGY for a clean positive, FIXED for a noisy negative, or UNLABELED
    happened: np.ndarray  # the outcome whose chance is wanted
    finished: np.ndarray  # whether that outcome is known
    weight: np.ndarray


class Prior(NamedTuple):
    weights: np.ndarray
    intercept: float
    pull: float  # towards the weights, as a number of positive samples


def fit_pulled(samples: WeakSamples, prior: Prior, name: str = "liisp") -> tuple[ModelSummary, np.ndarray, float]:
    """Fit LIISP(os), or with any other name logistic regression. Give calibrated weights and an intercept."""
    counts = [int((samples.label == label).sum()) for label in (BUGGY, FIXED, UNLABELED)]
    if min(counts[:2]) < MIN_SAMPLES:
        name, weights = BUILT_IN_MODEL, prior.weights
    else:
        weights = _own_weights(samples, prior, name)
    slope, intercept = _calibrate(samples, weights, prior.weights, prior.intercept)
    gamma = GAMMA if name == "liisp" else None
    summary = ModelSummary(name=name, gamma=gamma, buggy=counts[0], fixed=counts[1], unlabeled=counts[2])
    return summary, (slope * weights).round(6), round(float(intercept), 6)


def _own_weights(samples: WeakSamples, prior: Prior, name: str) -> np.ndarray:
    usual = prior.weights
    buggy = samples.weight * (samples.label == BUGGY)
    design, pull = Design(samples.features), prior.pull / buggy.sum()
    if name != "liisp":
        others = samples.weight - buggy
        return design.logistic(buggy / buggy.sum() / 2, others / others.sum() / 2, pull, usual)[:-1]
    share = float(buggy.sum() / samples.weight.sum())
    learner = LinearLearner(design, start_alpha=pull, alpha=ALPHA, shrink_towards=usual)
    method = OneSided(Target(share, 0.5 / share, 0.5 / (1 - share)), start="all", seed=0)
    return method.fit(learner, samples.label, samples.weight, [GAMMA]).models[0][:-1]


def _calibrate(samples: WeakSamples, weights: np.ndarray, usual: np.ndarray, intercept: float) -> tuple[float, float]:
    """Fit a slope and an intercept to the finished samples, with the built-in chances as further evidence."""
    features, weight = samples.features[samples.finished], samples.weight[samples.finished]
    if not len(weight):
        return float(np.linalg.norm(usual) / np.linalg.norm(weights)), intercept
    belief = np.full(len(weight), CALIBRATION_PULL / len(weight))
    buggy = weight * samples.happened[samples.finished] + belief * sigmoid(features @ usual + intercept)
    total, scores = weight + belief, features @ weights
    penalty, mean = _SLOPE_PENALTY / total.sum(), np.average(scores, weights=total)
    slope, at_mean = Design((scores - mean)[:, None]).logistic(
        buggy / total.sum(), (total - buggy) / total.sum(), penalty, np.ones(1)
    )
    slope = max(slope, _MIN_SLOPE)
    return slope, at_mean - slope * mean


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
