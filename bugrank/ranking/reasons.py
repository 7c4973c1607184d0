"""Why a unit ranks where it does, as facts that a reader can check with git log."""

import numpy as np

from bugrank.common.wording import count, iso_time, plural_of
from bugrank.documents.explain import Factor
from bugrank.extractors.days import DAY
from bugrank.extractors.history import METRICS
from bugrank.extractors.pairs import count_distinct
from bugrank.ranking.ranker import Ranking

HALF_YEAR, TWO_YEARS = 183 * DAY, 730 * DAY
_WINDOWS = {HALF_YEAR: " in 6 months", TWO_YEARS: " in 2 years", None: " in all"}
# A third reason is given only if it adds this much to the score.
_WORTH_SAYING = 0.1
_MOST = 50  # per cent of the units: a fact that does not exceed so many of them is no reason


def _percent_below(values: np.ndarray) -> np.ndarray:
    return 100 * np.searchsorted(np.sort(values), values) // max(len(values), 1)


def _topic(metric: str) -> str:
    if metric.startswith("group_"):
        return "neighbours"
    return {"bytes": "size", "age_days": "age"}.get(metric, "fixes" if "fix" in metric else "changes")


class Reasons:
    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking
        timeline, units = ranking.level.timeline, ranking.today.units
        changes, size = timeline.changes, timeline.unit_count
        # Classes and functions are followed through the last few years only.
        self._whole = timeline.start <= ranking.level.history.clock[0]
        self._windows = _WINDOWS | ({} if self._whole else {None: f" since {iso_time(timeline.start)[:10]}"})
        topics = np.array([_topic(metric) for metric in METRICS])
        pulls = ranking.features * ranking.model.weights
        self._effects = {str(topic): pulls[:, topics == topic].sum(axis=1) for topic in dict.fromkeys(topics)}
        self._fixes, self._commits, self._authors = {}, {}, {}
        for window in _WINDOWS:
            recent = changes.time > timeline.now - window if window else np.ones(len(changes.time), bool)
            self._fixes[window] = np.bincount(changes.unit[recent & (changes.fix >= 0)], minlength=size)[units]
            self._commits[window] = np.bincount(changes.unit[recent], minlength=size)[units]
            self._authors[window] = count_distinct(changes.author[recent], changes.unit[recent], size)[units]
        groups = timeline.versions.group[ranking.today.versions]
        fixed_lately = self._fixes[HALF_YEAR] > 0
        self._neighbours = np.bincount(groups)[groups] - 1
        self._fixed_neighbours = np.bincount(groups, fixed_lately)[groups].astype(int) - fixed_lately
        self._smaller = _percent_below(ranking.lines)
        self._quieter = {window: _percent_below(commits) for window, commits in self._commits.items()}
        self._older = _percent_below(-ranking.today.metrics[:, METRICS.index("days_since_change")])
        self._peers = plural_of(ranking.level.name)

    def of(self, unit: int) -> list[str]:
        """The two or three facts that raise it most."""
        topics = self._strongest_first(unit)
        # A fact that reads as reassurance is no reason, whatever its weight.
        telling = {
            "fixes": self._fixes[None][unit] > 0,
            "changes": self._unusual_changes(unit) is not None,
            "size": self._smaller[unit] >= _MOST,
            "neighbours": self._fixed_neighbours[unit] > 0,
            "age": self._days(unit, "age_days") * DAY < TWO_YEARS,
        }
        chosen = [topic for topic in topics if telling[topic] and self._effects[topic][unit] >= _WORTH_SAYING][:3]
        if self._fixes[HALF_YEAR][unit] and "fixes" not in chosen:
            chosen = [*chosen[:2], "fixes"]
        chosen += [topic for topic in ("fixes", "changes") if topic not in chosen][: max(0, 2 - len(chosen))]
        chosen.sort(key=lambda topic: (not telling[topic], topic != "fixes"))
        return [self._fact(unit, topic) for topic in chosen]

    def factors(self, unit: int) -> list[Factor]:
        """Every topic, from the one that raises the score most to the one that lowers it most."""
        # Adding 0.0 turns a rounded -0.0 into 0.0.
        return [
            Factor(topic=topic, fact=self._fact(unit, topic), effect=round(float(self._effects[topic][unit]), 2) + 0.0)
            for topic in self._strongest_first(unit)
        ]

    def _strongest_first(self, unit: int) -> list[str]:
        return sorted(self._effects, key=lambda topic: -self._effects[topic][unit])

    def _days(self, unit: int, metric: str) -> int:
        return int(self._ranking.today.metrics[unit, METRICS.index(metric)])

    def _ago(self, unit: int, metric: str) -> str:
        """Count back from the studied commit, which every report dates."""
        days = self._days(unit, metric)
        if days >= 730:
            return f"{days // 365} years ago"
        return f"{count(days, 'day')} ago" if days else "less than a day ago"

    def _commits_in(self, unit: int, window: int | None) -> str:
        commits, span = int(self._commits[window][unit]), self._windows[window]
        if commits == 1:
            return f"1 commit{span}, {self._ago(unit, 'days_since_change')}"
        return f"{commits:,} commits by {count(int(self._authors[window][unit]), 'author')}{span}"

    def _unusual_changes(self, unit: int) -> str | None:
        """Say how the unit changed more than most, or later. A small count means nothing without the comparison."""
        for window in self._windows:
            if (quieter := self._quieter[window][unit]) >= _MOST:
                if self._commits[window][unit] == 1:
                    return f"{self._commits_in(unit, window)}, while {quieter}% of {self._peers} had none"
                return f"{self._commits_in(unit, window)}, more than {quieter}% of {self._peers}"
        if self._commits[None][unit] and self._older[unit] >= _MOST:
            when = self._ago(unit, "days_since_change")
            return f"changed {when}, more recently than {self._older[unit]}% of {self._peers}"
        return None

    def _fact(self, unit: int, topic: str) -> str:
        level = self._ranking.level.name
        if topic == "fixes":
            for window, span in self._windows.items():
                if fixes := int(self._fixes[window][unit]):
                    last = "the latest " if fixes > 1 else ""
                    return f"{count(fixes, 'fix')}{span}, {last}{self._ago(unit, 'days_since_fix')}"
            return "no fix so far" if self._whole else f"no fix{self._windows[None]}"
        if topic == "changes":
            if self._effects[topic][unit] > 0 and (unusual := self._unusual_changes(unit)):
                return unusual
            for window in self._windows:
                if self._commits[window][unit]:
                    return self._commits_in(unit, window)
            return "no commit of its own in the history that was read"
        if topic == "size":
            size = count(int(self._ranking.lines[unit]), "line")
            return f"{size}, more than {self._smaller[unit]}% of {self._peers}" if self._smaller[unit] else size
        if topic == "age":
            return f"first seen {self._ago(unit, 'age_days')}"
        home = "folder" if level == "file" else "file"
        if not self._neighbours[unit]:
            return f"the only ranked {level} in its {home}"
        others = count(int(self._neighbours[unit]), f"other {level}")
        return f"{self._fixed_neighbours[unit]} of {others} in its {home} fixed in 6 months"
