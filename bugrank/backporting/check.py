"""How the ranking would have done on this repository's own past backports."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bugrank.backporting.branches import Branch
from bugrank.backporting.features import Features
from bugrank.backporting.ranker import Ranker, decided_until
from bugrank.common.wording import iso_time, valid_text
from bugrank.documents import plain_number
from bugrank.documents.backports import BackportsCheck, RankerScore
from bugrank.evaluation.measures import Order

SMALL_FIXES = "fixes, small ones first"
# A branch is rewound to when it had this share of its backports, and must have had so many since.
_SHARE_KNOWN, _LEAST_LATER = 2 / 3, 5
_K = 20


class Rewound(NamedTuple):
    """Arrays have a row for each commit that landed upstream after the cut-off, and has been decided since."""

    cutoff: int
    rows: np.ndarray  # into the features' commits
    taken: np.ndarray
    scores: dict[str, np.ndarray]

    def orders(self) -> dict[str, Order]:
        lines = np.ones(len(self.taken))
        return {
            name: (Order.at_worst if name == "bugrank" else Order.on_average)(scores, self.taken, lines)
            for name, scores in self.scores.items()
        }


def rewind(
    features: Features,
    branch: Branch,
    older: Sequence[Branch],
    share_known: float = _SHARE_KNOWN,
    weights: dict[str, float] | None = None,
) -> Rewound | None:
    """Rank by models that know nothing of what any branch did after the cut-off."""
    times = sorted(pick.time for pick in branch.ever_taken.values())
    if not times:
        return None
    cutoff, clock = times[int(share_known * len(times))], branch.history.clock[features.commits]
    then = branch.until(cutoff)
    rows = np.flatnonzero((clock > cutoff) & (clock <= decided_until(branch)) & ~then.holds[features.commits])
    rows = rows[~branch.inherited[features.commits[rows]]]
    taken = np.isin(features.commits[rows], list(branch.ever_taken))
    if taken.sum() < _LEAST_LATER:
        return None
    ranker = Ranker(features, then, [each.until(cutoff) for each in older], weights)
    scores = {
        "bugrank": ranker.rank().chances[rows],
        "logistic": ranker.rank("logistic").chances[rows],
        SMALL_FIXES: (features.is_fix + 1 / (2 + features.added))[rows],
        "chance": np.zeros(len(rows)),
    }
    return Rewound(cutoff, rows, taken, scores)


def check(features: Features, branch: Branch, older: Sequence[Branch]) -> BackportsCheck | None:
    """Rewind the branch, or if it has too few backports the newest older one that has enough."""
    branches = [branch, *older]
    for at, each in enumerate(branches):
        if found := rewind(features, each, branches[at + 1 :]):
            k = min(_K, int(found.taken.sum()))
            scores = {
                name: RankerScore(
                    hits=plain_number(order.hits_at_k()[k - 1], 1),
                    average_precision=plain_number(order.average_precision(), 3),
                )
                for name, order in found.orders().items()
            }
            return {
                "branch": valid_text(each.name),
                "cutoff": iso_time(found.cutoff),
                "commits": len(found.rows),
                "taken": int(found.taken.sum()),
                "k": k,
                **scores.pop("bugrank"),
                "baselines": scores,
            }
    return None
