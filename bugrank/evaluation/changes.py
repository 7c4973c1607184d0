"""The changes of one horizon, judged by a model from before it, beside the fixes later traced to them."""

from dataclasses import dataclass

import numpy as np

from bugrank.common.wording import iso_time
from bugrank.documents import plain_number
from bugrank.documents.review import ReviewCheck
from bugrank.evaluation.measures import Order
from bugrank.extractors.days import DAY
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.changes import ChangedCode
from bugrank.ranking.changes import ChangeModel, change_samples, first_fixes, fit_changes, recent_code

CHANGE_BASELINES = ("lines added", "chance")
RISKIEST_SHARE = 0.1
_LEAST_CHECKED = 50


@dataclass(frozen=True)
class ChangeReplay:
    """Arrays have a row for each landing that changed code."""

    cutoff: int
    model: ChangeModel
    landings: np.ndarray
    scores: dict[str, np.ndarray]  # by ranker; bugrank's are chances
    buggy: np.ndarray
    lines: np.ndarray

    def orders(self) -> dict[str, Order]:
        return {
            name: (Order.at_worst if name == "bugrank" else Order.on_average)(scores, self.buggy, self.lines)
            for name, scores in self.scores.items()
        }


def replay_changes(
    today: Causes, then: Causes, end: int | None = None, model: str = "liisp", with_logistic: bool = True
) -> ChangeReplay:
    """Learn from the causes as they were known at a cut-off. Judge the landings up to `end`, or of one horizon."""
    authorship, history = today.authorship, today.authorship.history
    horizon, cutoff = history.settings.horizon * DAY, len(then.authorship.history.log) - 1
    samples = change_samples(recent_code(then), then)
    fitted = fit_changes(samples, horizon, model)
    if end is None:
        end = history.row_at(min(int(history.clock[cutoff]) + horizon, history.now - horizon)) or 0
    code = ChangedCode(authorship.until(max(end, cutoff)), cutoff + 1)
    grouping = code.each_landing(code.commits)
    facts = code.facts(grouping)
    everywhere = grouping._replace(
        change_of=np.pad(grouping.change_of, (0, len(history.log) - len(code.history.log)), constant_values=-1)
    )
    scores = {"bugrank": fitted.chances(facts)}
    if with_logistic:
        scores["logistic"] = fit_changes(samples, horizon, "logistic").chances(facts)
    scores |= {"lines added": code.all_lines_added(grouping), "chance": np.zeros(len(grouping.judged_at))}
    lines = facts["added"] + facts["removed"]
    changed = lines > 0
    buggy = first_fixes(today, everywhere) <= horizon
    scores = {name: values[changed] for name, values in scores.items()}
    return ChangeReplay(cutoff, fitted, grouping.judged_at[changed], scores, buggy[changed], lines[changed])


def last_review_check(today: Causes) -> ReviewCheck | None:
    """Replay the newest changes that have had a horizon in which to be fixed."""
    history = today.authorship.history
    cutoff, end = history.horizons_ago(2), history.horizons_ago(1)
    if cutoff is None or end is None:
        return None
    # A quiet project's last horizon may hold few changes or none, so reach back, but leave half to learn from.
    landings = np.unique(history.landing[: end + 1][history.spread[: end + 1] > 0])
    if older := landings[: -min(_LEAST_CHECKED, len(landings) // 2) or None].tolist():
        cutoff = max(min(cutoff, older[-1]), today.authorship.last_unread)
    replayed = replay_changes(today, Causes.of(today.authorship.until(cutoff)), end, with_logistic=False)
    if not len(replayed.landings):
        return None
    riskiest = max(1, round(RISKIEST_SHARE * len(replayed.landings)))
    hits = {name: plain_number(order.hits_at_k()[riskiest - 1], 1) for name, order in replayed.orders().items()}
    return {
        "cutoff": iso_time(history.clock[cutoff]),
        "until": iso_time(history.clock[replayed.landings[-1]]),
        "changes": len(replayed.landings),
        "buggy": int(replayed.buggy.sum()),
        "expected": plain_number(replayed.scores["bugrank"].sum(), 1),
        "k": riskiest,
        "hits": hits["bugrank"],
        "baselines": {name: hits[name] for name in CHANGE_BASELINES},
    }
