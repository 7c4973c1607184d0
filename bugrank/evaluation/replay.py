"""A ranking made at an earlier commit, beside what happened in the horizon after it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bugrank.common.wording import iso_time
from bugrank.documents import plain_number
from bugrank.documents.scan import Check
from bugrank.evaluation.baselines import baselines
from bugrank.evaluation.measures import Order
from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import distinct
from bugrank.ranking.levels import Level
from bugrank.ranking.ranker import Ranking, rank


@dataclass(frozen=True)
class Replay:
    ranking: Ranking
    rows: np.ndarray  # those of the ranking that lie in the studied folder
    buggy: np.ndarray  # for each of those

    @property
    def lines(self) -> np.ndarray:
        return np.maximum(self.ranking.lines[self.rows], 1)

    def orders(self, by: str, with_logistic: bool = False) -> dict[str, Order]:
        return _orders(_scores(self.ranking, self.rows, by, with_logistic), self.buggy, self.lines)


def _scores(ranking: Ranking, rows: np.ndarray, by: str, with_logistic: bool = False) -> dict[str, np.ndarray]:
    others = {"logistic": ranking.refit("logistic").priority(by)} if with_logistic else {}
    by_ranker = {"bugrank": ranking.priority(by)} | others | baselines(ranking, by)
    return {name: scores[rows] for name, scores in by_ranker.items()}


def _orders(scores: dict[str, np.ndarray], buggy: np.ndarray, lines: np.ndarray) -> dict[str, Order]:
    return {
        name: (Order.at_worst if name == "bugrank" else Order.on_average)(values, buggy, lines)
        for name, values in scores.items()
    }


def fixed_after(level: Level, commit: int, time: int) -> np.ndarray:
    """Find the units changed by a fix that the commit lacks, and that was made or landed within a horizon of `time`."""
    changes, end = level.changes_after(commit), time + level.history.settings.horizon * DAY
    made_in_time = (time < changes.time) & (changes.time <= end)
    within = (changes.commit > commit) & (made_in_time | (level.history.clock[changes.commit] <= end))
    return distinct(changes.unit[within & (changes.fix >= 0)])


def replay(level: Level, commit: int, ranking: Ranking | None = None) -> Replay:
    """The ranking sees nothing after `commit`; only the answer key comes from `level`. Pass it if it has been made."""
    ranking = ranking or rank(level.until(commit))
    rows = ranking.rows_in(level.history.repository.folder)
    return Replay(ranking, rows, np.isin(ranking.today.units[rows], fixed_after(level, commit, ranking.today.date)))


def last_horizon_check(level: Level, by: str, k: int, ranking_at: Callable[[int], Ranking]) -> Check | None:
    """Count the hits among the top k of one horizon ago, beside the baselines'."""
    commit = level.history.horizons_ago(1)
    if commit is None:
        return None
    ranking = ranking_at(commit)
    if not len(rows := ranking.rows_in(level.history.repository.folder)):
        return None
    scores, units, date = _scores(ranking, rows, by), ranking.today.units[rows], ranking.today.date
    del ranking  # the answer key may need as much memory
    buggy, k = np.isin(units, fixed_after(level, commit, date)), min(k, len(rows))
    orders = _orders(scores, buggy, lines=np.ones(len(rows)))
    hits = {name: plain_number(order.hits_at_k()[k - 1], 1) for name, order in orders.items()}
    return {
        "cutoff": iso_time(date),
        "revision": level.history.sha(commit),
        "k": k,
        "buggy": int(buggy.sum()),
        "hits": hits.pop("bugrank"),
        "baselines": hits,
    }
