"""Ranking a level's units at its revision."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.common.wording import count, iso_time
from bugrank.documents.backtest import ModelSummary
from bugrank.extractors.days import DAY
from bugrank.extractors.history import Snapshot, relative
from bugrank.ranking.calibration import probabilities, wakefulness
from bugrank.ranking.labels import BUGGY, FIXED, UNLABELED
from bugrank.ranking.levels import Level, Place
from bugrank.ranking.models import MIN_SAMPLES, RiskModel, fit_model
from bugrank.ranking.training import Samples, build_samples

# Reading a unit costs something however short it is; without a floor, near-empty ones would lead by density.
MIN_LINES = {"file": 50, "class": 20, "function": 10}
_ASLEEP = 0.5


@dataclass(frozen=True)
class Ranking:
    """Arrays have a row for each unit in `today`, in no useful order: see `order`."""

    level: Level
    samples: Samples
    today: Snapshot
    model: RiskModel
    places: list[Place]

    @property
    def horizon(self) -> int:
        return self.level.history.settings.horizon * DAY

    @cached_property
    def features(self) -> np.ndarray:
        return relative(self.today.metrics)

    @cached_property
    def scores(self) -> np.ndarray:
        return self.model.scores(self.features)

    @cached_property
    def probability(self) -> np.ndarray:
        chances = probabilities(self.scores, self.model, self.samples, self.horizon, self.level.name)
        return chances * wakefulness(self.level.timeline)

    @cached_property
    def lines(self) -> np.ndarray:
        return np.array([place.lines for place in self.places], np.int64)

    @cached_property
    def effort(self) -> np.ndarray:
        """What it takes to read each unit, in lines."""
        # The size of a file that the clone lacks is unknown, not small.
        unknown = np.isnan(self.today.metrics[:, -1])
        lines = np.where(unknown, self.lines.max(initial=0), self.lines)
        return np.maximum(lines, MIN_LINES[self.level.name])

    def priority(self, by: str) -> np.ndarray:
        return self.scores if by == "risk" else self.probability / self.effort

    def rows_in(self, folder: str) -> np.ndarray:
        return np.flatnonzero([place.path.startswith(folder) for place in self.places])

    def order(self, by: str = "risk", folder: str = "") -> list[int]:
        """The rows under a folder, first to last; ties go by path."""
        priority, places = self.priority(by).tolist(), self.places
        return sorted(self.rows_in(folder).tolist(), key=lambda r: (-priority[r], places[r].path, places[r].line))

    def refit(self, model: str) -> Ranking:
        return replace(self, model=fit_model(self.samples, model, self.level.name))

    def chance(self, unit: int) -> float:
        """A unit's probability, rounded as documents give it."""
        return round(float(self.probability[unit]), 4)

    def model_summary(self) -> ModelSummary:
        return {
            "name": self.model.name,
            "gamma": self.model.gamma,
            "buggy": self.samples.count(BUGGY),
            "fixed": self.samples.count(FIXED),
            "unlabeled": self.samples.count(UNLABELED),
        }

    def warnings(self) -> list[str]:
        timeline = self.level.timeline
        if wakefulness(timeline) > _ASLEEP:
            return self._why_built_in()
        asleep = (
            f"no ranked {self.level.name} has changed since {iso_time(timeline.changes.time[-1])[:10]}, so every "
            "chance is low. If the work goes on in another branch, name it with --rev."
        )
        # Better messages would not help where there are no recent commits to learn from.
        return [asleep] if self.level.history.verdicts.is_fix.any() else [asleep, *self._why_built_in()]

    def _why_built_in(self) -> list[str]:
        """Say why the built-in weights were used, if they were."""
        history = self.level.history
        fallback = ", so the ranking comes from the built-in weights"
        if self.model.name != BUILT_IN_MODEL:
            return []
        if not history.verdicts.is_fix.any():
            cause = "no commit looks like a bug fix"
        elif not len(self.samples.label):
            return [f"the history is too short to learn from at a horizon of {self.horizon // DAY} days{fallback}."]
        elif (buggy := self.samples.count(BUGGY)) >= MIN_SAMPLES:
            return [f"too few past versions went without a fix to learn from{fallback}."]
        else:
            versions = f"only {count(buggy, 'past version')}" if buggy else "no past version"
            since = iso_time(int(self.samples.date.min()))[:10]
            cause = f"{versions} since {since} needed a fix, too few to learn from"
        return [
            f'{cause}{fallback}. Name fixes as in "fix: ..." or "Fixes #12", set fixes.pattern in .bugrank.toml, '
            "or pass --issues."
        ]


def rank(level: Level) -> Ranking:
    settings = level.history.settings
    samples, today = build_samples(level.timeline, settings.horizon * DAY)
    return Ranking(level, samples, today, fit_model(samples, settings.model, level.name), level.places(today.versions))
