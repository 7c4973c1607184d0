"""The model of changes: the chance that a fix within the horizon will be traced to one."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugrank.common.weights import read_weights
from bugrank.documents.backtest import ModelSummary
from bugrank.extractors.days import DAY
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.changes import ChangedCode, Grouping
from bugrank.ranking.labels import BUGGY, FIXED, UNLABELED
from bugrank.ranking.pulled import Prior, WeakSamples, fit_pulled, sigmoid
from bugrank.ranking.training import WEIGHT_HALF_LIFE

WEIGHTS = Path(__file__).with_name("change_weights.tsv")
# None of them asks who wrote an older line, so a change's chance does not depend on which files' pasts were read.
FEATURES = ("added", "conditions", "reworded", "removed", "places", "files", "file_fixes")
BUILT_IN_HORIZON = 180 * DAY
TRAINING_SPAN = 6 * 365 * DAY
# The pull towards the built-in weights, as a number of buggy changes. A repository's own model alone ranks worse.
PULL = 50

Facts = Mapping[str, np.ndarray]


class ChangeModel(NamedTuple):
    summary: ModelSummary
    weights: list[float]
    intercept: float

    def chances(self, facts: Facts) -> np.ndarray:
        """A change that leaves no code changed has no chance."""
        logits = np.einsum("ij,j->i", features_of(facts), self.weights) + self.intercept
        return sigmoid(logits) * (facts["added"] + facts["removed"] > 0)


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
    first = int(np.searchsorted(history.clock, history.now - TRAINING_SPAN))
    return ChangedCode(causes.authorship, max(first, causes.authorship.last_unread + 1))


def change_samples(code: ChangedCode, causes: Causes) -> WeakSamples:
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
    # A change that has gone a horizon without a fix is a noisy negative.
    label = np.select([np.isfinite(waits), ages >= horizon], [BUGGY, FIXED], UNLABELED)
    # The code of a landing with several commits is in it twice.
    weight = np.where(has_several[landed], 0.5, 1) * 0.5 ** (ages / WEIGHT_HALF_LIFE)
    return WeakSamples(
        np.vstack(list(map(features_of, facts)))[changed], label, waits <= horizon, ages >= horizon, weight
    )


def fit_changes(samples: WeakSamples, horizon: int, name: str = "liisp") -> ChangeModel:
    """Fit LIISP(os), or with any other name logistic regression, and calibrate it. `horizon` is in seconds."""
    # Half of all bugs are found late, so their number grows more slowly than the horizon.
    intercept = read_weights(WEIGHTS)["constant"] + 0.6 * np.log(horizon / BUILT_IN_HORIZON)
    summary, weights, intercept = fit_pulled(samples, Prior(built_in_weights(), intercept, PULL), name)
    return ChangeModel(summary, weights.tolist(), intercept)
