"""From scores to the chance of a fix within the horizon."""

from pathlib import Path

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL, DEFAULT_TOP
from bugrank.common.weights import read_weights
from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import distinct
from bugrank.extractors.timeline import Timeline
from bugrank.learn.logistic import fit_logistic
from bugrank.ranking.labels import BUGGY
from bugrank.ranking.models import RiskModel
from bugrank.ranking.pulled import sigmoid
from bugrank.ranking.training import Samples

RECENT_DATES = 3
# Assumed where nothing is known: the share of units fixed in 180 days, and how many samples that belief is worth.
USUAL_SHARE, USUAL_SHARE_WEIGHT = {"file": 0.15, "class": 0.07, "function": 0.03}, 5
MIN_SLOPE = 0.05
# The many quiet functions set the slope, and it is too steep for the few above a chance of 25%.
_BEND, _SLOPE_ABOVE_BEND = np.log(0.25 / 0.75), 0.6
CORRECTION = Path(__file__).with_name("calibration.tsv")  # for files
# No project is taken to be asleep after a shorter pause, nor after one that it has made in the years before.
_USUAL_PAUSE, _PAUSES_WITHIN = 90 * DAY, 730 * DAY


def probabilities(scores: np.ndarray, model: RiskModel, samples: Samples, horizon: int, level: str) -> np.ndarray:
    logits = own_logits(scores, model, samples, horizon, level)
    if level == "function":
        flattened = logits - (1 - _SLOPE_ABOVE_BEND) * np.maximum(logits - _BEND, 0)
        return sigmoid(_with_mean(flattened, _recent_share(samples, horizon, USUAL_SHARE[level])))
    if level == "class" or model.name == BUILT_IN_MODEL or not len(logits):
        return sigmoid(logits)
    weights = read_weights(CORRECTION)
    return sigmoid(np.sum([weights[name] * values for name, values in correction_terms(logits).items()], axis=0))


def own_logits(scores: np.ndarray, model: RiskModel, samples: Samples, horizon: int, level: str) -> np.ndarray:
    """The slope comes from the training samples; the mean is the buggy share at the newest finished dates."""
    slope = 1.0
    if model.name != BUILT_IN_MODEL:
        trained = model.scores(samples.features)[:, None]
        slope = max(MIN_SLOPE, float(fit_logistic(trained, samples.label, samples.weight, alpha=1e-4)[0][0]))
    return _with_mean(slope * scores, _recent_share(samples, horizon, USUAL_SHARE[level]))


def correction_terms(logits: np.ndarray) -> dict[str, np.ndarray]:
    """A model is too sure of the periods after those that it was fitted to. The weights of these terms correct that.

    Its chances move closer together, and where a project's riskiest files stand unusually high or low, to the middle.
    """
    ones = np.ones(len(logits))
    return {
        "logit": logits,
        "level_of_top": ones * np.sort(logits)[-DEFAULT_TOP:].mean(),
        "constant": ones,
    }


def wakefulness(timeline: Timeline) -> float:
    """Give the factor for all chances: 1 for an active project, and less the longer its code has lain unchanged."""
    times = timeline.changes.time
    if not len(times):
        return 1
    pause = np.diff(times[times > times[-1] - _PAUSES_WITHIN]).max(initial=_USUAL_PAUSE)
    return float(pause / max(timeline.now - times[-1], pause))


def _recent_share(samples: Samples, horizon: int, usual_share: float) -> float:
    recent = np.isin(samples.date, distinct(samples.date)[-RECENT_DATES:])
    weight = samples.weight[recent]
    usual = min(0.9, 1 - (1 - usual_share) ** (horizon / (180 * DAY)))
    buggy = weight @ (samples.label[recent] == BUGGY)
    return float((buggy + usual * USUAL_SHARE_WEIGHT) / (weight.sum() + USUAL_SHARE_WEIGHT))


def _with_mean(logits: np.ndarray, mean: float) -> np.ndarray:
    """Shift the logits so that their chances have this mean."""
    if not len(logits):
        return logits
    low, high = -40 - logits.max(), 40 - logits.min()
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if sigmoid(logits + middle).mean() < mean else (low, middle)
    return logits + middle
