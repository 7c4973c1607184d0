"""The model of changes: the chance that a fix within the horizon will be traced to one."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.common.weights import read_weights
from bugrank.documents.backtest import ModelSummary
from bugrank.extractors.days import DAY
from bugrank.learn.linear import Design, LinearLearner
from bugrank.learn.methods import OneSided
from bugrank.learn.risks import Target
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.changes import ChangedCode, Grouping
from bugrank.ranking.labels import BUGGY, FIXED, UNLABELED
from bugrank.ranking.models import ALPHA, GAMMA, MIN_SAMPLES
from bugrank.ranking.training import WEIGHT_HALF_LIFE

WEIGHTS = Path(__file__).with_name("change_weights.tsv")
FEATURES = ("added", "conditions", "reworded", "removed", "removed_from_fixes", "places", "files", "file_fixes")
BUILT_IN_HORIZON = 180 * DAY
TRAINING_SPAN = 6 * 365 * DAY
# The pull towards the built-in weights, as a number of buggy changes. A repository's own model alone ranks worse.
PULL = 50
# The built-in scale counts as this many of the repository's own changes.
CALIBRATION_PULL = 100
_SLOPE_PENALTY = 25
_MIN_SLOPE = 0.3

Facts = Mapping[str, np.ndarray]


class ChangeSamples(NamedTuple):
    features: np.ndarray
    label: np.ndarray  # BUGGY if a later fix was traced to it; else FIXED, the noisy negative, once a horizon is over
    within_horizon: np.ndarray  # whether such a fix came within the horizon
    finished: np.ndarray  # whether that horizon is over
    weight: np.ndarray


class ChangeModel(NamedTuple):
    summary: ModelSummary
    weights: list[float]
    intercept: float

    def chances(self, facts: Facts) -> np.ndarray:
        """A change that leaves no code changed has no chance."""
        logits = np.einsum("ij,j->i", features_of(facts), self.weights) + self.intercept
        return _sigmoid(logits) * (facts["added"] + facts["removed"] > 0)


def built_in_weights() -> np.ndarray:
    return np.array([read_weights(WEIGHTS)[feature] for feature in FEATURES])


def features_of(facts: Facts) -> np.ndarray:
    return np.log1p(np.column_stack([facts[name] for name in FEATURES]).astype(float))


def first_fixes(causes: Causes, grouping: Grouping) -> np.ndarray:
    """For each change, the time from its judging to the first later fix that is traced to it, or infinity."""
    cause, clock = causes.best[0], causes.authorship.history.clock
    fixes = np.flatnonzero(cause >= 0)
    fixes = fixes[grouping.change_of[cause[fixes]] >= 0]
    change = grouping.change_of[cause[fixes]]
    later = fixes > grouping.judged_at[change]
    waits = np.full(len(grouping.judged_at), np.inf)
    np.minimum.at(waits, change[later], (clock[fixes] - clock[grouping.judged_at[change]])[later])
    return waits


def recent_code(causes: Causes) -> ChangedCode:
    history = causes.authorship.history
    return ChangedCode(causes.authorship, int(np.searchsorted(history.clock, history.now - TRAINING_SPAN)))


def change_samples(code: ChangedCode, causes: Causes) -> ChangeSamples:
    """Take each landing, and where it has several commits each of those too, as it landed."""
    history, commits = code.history, code.commits
    horizon, landings = history.settings.horizon * DAY, history.landing[commits]
    has_several = np.bincount(landings, minlength=len(history.log)) > 1
    in_several = has_several[landings]
    groupings = [code.each_landing(commits), code.each_commit(commits[in_several], landings[in_several])]
    facts = [code.facts(grouping) for grouping in groupings]
    changed = np.concatenate([each["added"] + each["removed"] > 0 for each in facts])
    waits = np.concatenate([first_fixes(causes, grouping) for grouping in groupings])[changed]
    landed = np.concatenate([grouping.judged_at for grouping in groupings])[changed]
    ages = history.now - history.clock[landed]
    label = np.select([np.isfinite(waits), ages >= horizon], [BUGGY, FIXED], UNLABELED)
    # The code of a landing with several commits is in it twice.
    weight = np.where(has_several[landed], 0.5, 1) * 0.5 ** (ages / WEIGHT_HALF_LIFE)
    return ChangeSamples(
        np.vstack(list(map(features_of, facts)))[changed], label, waits <= horizon, ages >= horizon, weight
    )


def fit_changes(samples: ChangeSamples, horizon: int, name: str = "liisp") -> ChangeModel:
    """Fit LIISP(os), or with any other name logistic regression, and calibrate it. `horizon` is in seconds."""
    weights = usual = built_in_weights()
    counts = [int((samples.label == label).sum()) for label in (BUGGY, FIXED, UNLABELED)]
    if min(counts[:2]) < MIN_SAMPLES:
        name = BUILT_IN_MODEL
    else:
        weights = _own_weights(samples, usual, name)
    # Half of all bugs are found late, so their number grows more slowly than the horizon.
    intercept = read_weights(WEIGHTS)["constant"] + 0.6 * np.log(horizon / BUILT_IN_HORIZON)
    slope, intercept = _calibrate(samples, weights, usual, intercept)
    gamma = GAMMA if name == "liisp" else None
    summary = ModelSummary(name=name, gamma=gamma, buggy=counts[0], fixed=counts[1], unlabeled=counts[2])
    return ChangeModel(summary, (slope * weights).round(6).tolist(), round(float(intercept), 6))


def _own_weights(samples: ChangeSamples, usual: np.ndarray, name: str) -> np.ndarray:
    buggy = samples.weight * (samples.label == BUGGY)
    design, pull = Design(samples.features), PULL / buggy.sum()
    if name != "liisp":
        others = samples.weight - buggy
        return design.logistic(buggy / buggy.sum() / 2, others / others.sum() / 2, pull, usual)[:-1]
    prior = float(buggy.sum() / samples.weight.sum())
    learner = LinearLearner(design, start_alpha=pull, alpha=ALPHA, shrink_towards=usual)
    method = OneSided(Target(prior, 0.5 / prior, 0.5 / (1 - prior)), start="all", seed=0)
    return method.fit(learner, samples.label, samples.weight, [GAMMA]).models[0][:-1]


def _calibrate(samples: ChangeSamples, weights: np.ndarray, usual: np.ndarray, intercept: float) -> tuple[float, float]:
    """Fit a slope and an intercept to the finished changes, with the built-in chances as further evidence."""
    features, weight = samples.features[samples.finished], samples.weight[samples.finished]
    if not len(weight):
        return float(np.linalg.norm(usual) / np.linalg.norm(weights)), intercept
    belief = np.full(len(weight), CALIBRATION_PULL / len(weight))
    buggy = weight * samples.within_horizon[samples.finished] + belief * _sigmoid(features @ usual + intercept)
    total, scores = weight + belief, features @ weights
    penalty, mean = _SLOPE_PENALTY / total.sum(), np.average(scores, weights=total)
    slope, at_mean = Design((scores - mean)[:, None]).logistic(
        buggy / total.sum(), (total - buggy) / total.sum(), penalty, np.ones(1)
    )
    slope = max(slope, _MIN_SLOPE)
    return slope, at_mean - slope * mean


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
