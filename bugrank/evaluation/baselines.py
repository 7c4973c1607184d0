"""The simple rankers that bugrank has to beat. They see the same fixes and the same units."""

import numpy as np

from bugrank.extractors.days import DAY
from bugrank.ranking.ranker import Ranking

BASELINES = ("size", "churn", "fix count", "bugspots", "hotspots", "chance")


def baselines(ranking: Ranking, by: str) -> dict[str, np.ndarray]:
    """By density each is divided by the size, as bugrank's chance is, and "size" takes the smallest first."""
    timeline, lines = ranking.level.timeline, ranking.lines
    changes = timeline.changes
    age, is_fix = timeline.now - changes.time, changes.fix >= 0

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(changes.unit, weights, timeline.unit_count)[ranking.today.units]

    churn = total(age < 365 * DAY)
    bugspots = total(is_fix / (1 + np.exp(12 * age / max(timeline.now - timeline.start, 1))))
    scores = [lines, churn, total(is_fix), bugspots, churn * lines, np.zeros(len(lines))]
    if by == "density":
        scores = [score / ranking.effort for score in (np.ones(len(lines)), *scores[1:])]
    return dict(zip(BASELINES, scores, strict=True))
