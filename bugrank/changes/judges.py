"""The model that judges a change, and the past changes that it is compared with. Kept in the cache."""

from __future__ import annotations

import dataclasses
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.common.weights import read_weights
from bugrank.common.wording import iso_time
from bugrank.documents.review import Judged, ReviewCheck
from bugrank.evaluation.changes import last_review_check
from bugrank.extractors.days import DAY
from bugrank.miners.history.history import History
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.recent import recent_causes
from bugrank.ranking.change_reasons import change_reasons
from bugrank.ranking.changes import (
    WEIGHTS,
    ChangeModel,
    Facts,
    built_in_weights,
    change_samples,
    fit_changes,
    recent_code,
)
from bugrank.study.study import Study

_RENEWED_EVERY = 180 * DAY
# A young history is also renewed whenever its length changes in its first three binary digits: by a fifth or so.
_DIGITS_OF_LENGTH = 3
_COMPARED_SPAN, _LEAST_COMPARED = 365 * DAY, 200
# With fewer changes of its own, a repository's are filled up with other repositories' typical ones.
_FEW_CHANGES = 20


class Judge(NamedTuple):
    model: ChangeModel
    past_chances: list[float]  # of recent landings, in rising order
    usual: dict[str, float]  # the median of each fact among those

    def percentile(self, chance: float) -> float:
        return round(100 * bisect_left(self.past_chances, round(chance, 6)) / len(self.past_chances), 1)

    def judge(self, facts: Facts, change: int) -> Judged:
        """Judge one of the changes that the facts describe."""
        chance = float(self.model.chances({name: values[change : change + 1] for name, values in facts.items()})[0])
        reasons = change_reasons(facts, change, self.usual)
        return {"probability": round(chance, 4), "percentile": self.percentile(chance), "reasons": reasons}

    def warnings(self) -> list[str]:
        found = []
        if self.model.summary["name"] == BUILT_IN_MODEL:
            found.append("too few bugs could be traced here to learn from, so the chances rest on other repositories'.")
        if not self.usual:
            found.append("there are too few past changes to compare with, so other repositories' stand in for them.")
        return found


class Judges:
    """Chooses each change's judge by its base alone, so that it has the same one in whatever range it is asked for."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._by_cutoff: dict[str, Judge] = {}
        self._causes: Causes | None = None  # the last that were traced

    def at(self, authorship: Authorship, base: int) -> Judge:
        """Give the judge of changes that start from a main-line commit. It knows nothing later than that."""
        cutoff = _cutoff(authorship.history, base)
        sha = authorship.history.sha(cutoff)
        if sha not in self._by_cutoff:
            model, *rest = self._cached("judge", authorship, cutoff, _make_judge)
            self._by_cutoff[sha] = Judge(ChangeModel(*model), *rest)
        return self._by_cutoff[sha]

    def track_record(self, authorship: Authorship, base: int) -> ReviewCheck | None:
        """Replay the newest changes whose bugs were known when the judge at this base was made."""
        return self._cached("track record", authorship, _cutoff(authorship.history, base), _track_record)[0]

    def _cached(self, kind: str, authorship: Authorship, cutoff: int, make: Callable[[Causes], Any]) -> Any:
        study, history, repository = self._study, authorship.history, self._study.repository
        clone = [repository.identity(), sorted(repository.shallow), repository.folder, history.incomplete_sources]
        key = [
            kind,
            clone,
            history.sha(cutoff),
            dataclasses.asdict(study.settings),
            study.issues and study.issues.digest,
        ]
        if (found := study.cache.read_json("history", key)) is None:
            study.progress(f"Learning from the changes up to {iso_time(history.clock[cutoff])[:10]}")
            if self._causes is None or self._causes.authorship.history.revision != history.sha(cutoff):
                self._causes = recent_causes(authorship, cutoff, study.progress)
            found = make(self._causes)
            study.cache.write_json("history", key, found)
        return found


def _cutoff(history: History, base: int) -> int:
    """Take the last renewal before a main-line commit."""
    by_calendar = history.row_at(int(history.clock[base]) // _RENEWED_EVERY * _RENEWED_EVERY - 1) or 0
    length = int(np.searchsorted(history.main_line, base)) + 1
    dropped_digits = max(length.bit_length() - _DIGITS_OF_LENGTH, 0)
    return max(by_calendar, int(history.main_line[(length >> dropped_digits << dropped_digits) - 1]))


def _track_record(causes: Causes) -> list[ReviewCheck | None]:
    """The list lets the cache tell that there is no record from there being no entry."""
    return [last_review_check(causes)]


def _make_judge(causes: Causes) -> Judge:
    history, code = causes.authorship.history, recent_code(causes)
    model = fit_changes(change_samples(code, causes), history.settings.horizon * DAY)
    grouping = code.each_landing(code.commits)
    facts = code.facts(grouping)
    changed = np.flatnonzero(facts["added"] + facts["removed"])
    recent = int((history.clock[grouping.judged_at[changed]] > history.now - _COMPARED_SPAN).sum())
    compared = changed[-max(recent, _LEAST_COMPARED) :]
    chances = model.chances(facts)[compared]
    usual = {
        name: float(np.median(values[compared])) for name, values in facts.items() if len(compared) >= _FEW_CHANGES
    }
    if not usual:
        chances = np.concatenate([chances, _typical_chances(model)])
    return Judge(model, sorted(round(chance, 6) for chance in chances.tolist()), usual)


def _typical_chances(model: ChangeModel) -> np.ndarray:
    """Give evenly spaced quantiles of the chances in the repositories that the built-in weights come from."""
    scores = np.array([score for name, score in read_weights(WEIGHTS).items() if name.startswith("typical_")])
    slope = np.linalg.norm(model.weights) / np.linalg.norm(built_in_weights())
    return 1 / (1 + np.exp(-slope * scores - model.intercept))
