"""The chance that a project would take a commit onto a branch, learned from what it took and passed over.

A backport is a clean positive. An older commit that was not taken is a noisy negative, since maintainers overlook
fixes. A recent one is unlabeled.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bugrank.backporting.branches import Branch
from bugrank.backporting.features import Features
from bugrank.common.weights import read_weights
from bugrank.documents.backtest import ModelSummary
from bugrank.extractors.days import DAY
from bugrank.ranking.labels import BUGGY, FIXED, UNLABELED
from bugrank.ranking.pulled import Prior, WeakSamples, fit_pulled, sigmoid

WEIGHTS = Path(__file__).with_name("weights.tsv")
# A commit is passed over once the branch has taken others that landed this much later.
TIME_TO_DECIDE = 14 * DAY
# The pull towards the built-in weights, as a number of backports. Tokens are pulled towards zero.
PULL = 5
_LEAST_USES = 3


class Labelled(NamedTuple):
    """What one branch did with upstream's commits."""

    rows: np.ndarray  # into the features' commits
    label: np.ndarray
    table: np.ndarray


class BackportRanking(NamedTuple):
    summary: ModelSummary
    chances: np.ndarray  # for each of the features' commits


def decided_until(branch: Branch) -> int:
    """Give the time up to which the branch's maintainers have seen upstream's commits."""
    history = branch.history
    newest = max(
        (min(pick.time, int(history.clock[row]) + TIME_TO_DECIDE) for row, pick in branch.ever_taken.items()), default=0
    )
    return max(newest - TIME_TO_DECIDE, int(history.clock[branch.fork]))


def labelled(features: Features, branch: Branch, with_recent: bool) -> Labelled:
    commits = features.commits
    is_taken = np.isin(commits, list(branch.ever_taken))
    is_decided = branch.history.clock[commits] <= decided_until(branch)
    rows = np.flatnonzero(~branch.inherited[commits] & (is_taken | is_decided | with_recent))
    label = np.select([is_taken, is_decided], [BUGGY, FIXED], UNLABELED)
    return Labelled(rows, label[rows], _matrix(features.table(branch, branch.holds.astype(float)))[rows])


class Ranker:
    """Learns from a branch, and from older ones."""

    def __init__(
        self, features: Features, branch: Branch, older: Sequence[Branch], weights: dict[str, float] | None = None
    ) -> None:
        self._features, self._branch = features, branch
        parts = [labelled(features, branch, True), *(labelled(features, each, False) for each in older)]
        self._tokens = _Tokens(features.tokens, parts)
        label = np.concatenate([part.label for part in parts])
        is_own = np.arange(len(label)) < len(parts[0].rows)
        table = self._tokens.beside(
            np.vstack([part.table for part in parts]), np.concatenate([part.rows for part in parts]), is_own
        )
        self._samples = WeakSamples(table, label, label == BUGGY, label != UNLABELED, np.ones(len(label)))
        weights = weights or read_weights(WEIGHTS)
        usual = np.zeros(table.shape[1])
        usual[: len(weights) - 1] = [weight for name, weight in weights.items() if name != "constant"]
        self._prior = Prior(usual, weights["constant"], PULL)

    def rank(self, name: str = "liisp") -> BackportRanking:
        features, branch = self._features, self._branch
        summary, weights, intercept = fit_pulled(self._samples, self._prior, name)
        everything, held = np.arange(len(features.commits)), branch.holds.astype(float)
        is_open = ~branch.holds[features.commits] & (branch.history.clock[features.commits] > decided_until(branch))
        # A commit that rests on one which is likely to be taken is likelier itself, so the chances go round once more.
        for _ in range(2):
            table = self._tokens.beside(
                _matrix(features.table(branch, held)), everything, np.ones(len(everything), bool)
            )
            chances = sigmoid(table @ weights + intercept)
            held[features.commits[is_open]] = chances[is_open]
        return BackportRanking(summary, chances)


class _Tokens:
    """Columns for the tokens that several labelled commits have."""

    def __init__(self, tokens: list[set[str]], parts: Sequence[Labelled]) -> None:
        from scipy.sparse import csr_array

        known = np.unique(np.concatenate([part.rows[part.label != UNLABELED] for part in parts]))
        uses = Counter(token for row in known.tolist() for token in tokens[row])
        names = sorted(token for token, count in uses.items() if count >= _LEAST_USES)
        column_of = {token: column for column, token in enumerate(names)}
        columns = [sorted(column_of[token] for token in own if token in column_of) for own in tokens]
        starts = np.cumsum([0, *map(len, columns)])
        flat = np.array([column for own in columns for column in own], int)
        self._all = csr_array((np.ones(len(flat)), flat, starts), shape=(len(tokens), len(names)))
        # A path with a number in it, such as that of a version's notes, means something else to each branch.
        self._is_shared = np.array(
            [name.startswith("author") or not any(map(str.isdigit, name)) for name in names], bool
        )

    def beside(self, table: np.ndarray, rows: np.ndarray, is_own: np.ndarray) -> Any:
        """Add to a table whether each row is of the branch itself, and then its tokens."""
        from scipy.sparse import csr_array, hstack

        tokens = self._all[rows]
        tokens.data = tokens.data * (self._is_shared[tokens.indices] | np.repeat(is_own, np.diff(tokens.indptr)))
        return hstack([csr_array(np.column_stack([table, is_own])), tokens], format="csr")


def _matrix(table: dict[str, np.ndarray]) -> np.ndarray:
    return np.column_stack(list(table.values())).astype(float)
