"""The causes of each fix: traced through the code, with a confidence, and as its message names them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.weights import read_weights
from bugrank.extractors.pairs import rows_with
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.named import Named, named_causes, saved_named_causes
from bugrank.miners.lines.suspects import Suspects, find_suspects

WEIGHTS = Path(__file__).with_name("cause_weights.tsv")
# Each part goes over the whole ledger a few times.
_PLACES_IN_A_PART, _MOST_PARTS = 50_000, 10
# The commits that were not read have their evidence added up, so they would beat a recent one too often. With this
# factor, as many recent changes are found buggy as when all is read.
_ODDS_OF_UNREAD = 0.15


class Origin(NamedTuple):
    """The commit that brought in what another mends."""

    commit: int
    source: str  # how the message names it, or "traced"
    confidence: float


@dataclass(frozen=True)
class Fixes:
    """The commits that have a cause to find."""

    history: History
    asked: tuple[int, ...] = ()  # commits to take for fixes, whatever their messages say
    all_after: int | None = None  # take each commit after this one for a fix of its own, and no other commit
    cache: Cache | None = None
    first: int = 0  # earlier messages are not searched for the causes that they name

    @cached_property
    def named(self) -> dict[int, list[Named]]:
        log = self.history.log
        return saved_named_causes(log, self.cache) if self.cache else named_causes(log, range(self.first, len(log)))

    @cached_property
    def fix_of(self) -> np.ndarray:
        """As History.fix_of, but to name a cause makes a commit a fix, unless more than its message says no."""
        history, commits = self.history, self.history.log.commits
        if self.all_after is not None:
            rows = np.arange(len(history.log))
            return np.where((rows > self.all_after) & ~commits.is_merge, rows, -1)
        naming = np.array(list(self.named), int)
        naming = naming[~(history.verdicts.is_settled | commits.is_merge)[naming]]
        fix_of = history.fix_of.copy()
        fix_of[naming] = naming
        for fix in self.asked:
            fix_of[fix - commits.brought[fix] : fix + 1] = fix
        return fix_of

    @cached_property
    def of_product(self) -> np.ndarray:
        """The fixes that changed or deleted product source in the studied folder, oldest first."""
        history, edits = self.history, self.history.log.edits
        deletions = (edits.new_path < 0) & (history.roles[edits.old_path] == Role.PRODUCT)
        changes = np.union1d(history.product_work, np.flatnonzero(deletions))
        inside = np.array([path.startswith(history.repository.folder) for path in history.log.paths], bool)
        fixes = np.unique(self.fix_of[edits.commit[changes[inside[edits.path[changes]]]]])
        return fixes[fixes >= 0]


@dataclass(frozen=True)
class Causes:
    authorship: Authorship
    fixes: Fixes

    @classmethod
    def of(cls, authorship: Authorship) -> Causes:
        return cls(authorship, Fixes(authorship.history, first=authorship.last_unread + 1))

    @property
    def suspects(self) -> Suspects:
        """Without their features, which are dropped once they are weighed."""
        return self._weighed[0]

    @property
    def confidence(self) -> np.ndarray:
        """For each suspect, the chance that it is the cause. What a fix's suspects leave is the chance of another."""
        return self._weighed[1]

    @cached_property
    def _weighed(self) -> tuple[Suspects, np.ndarray]:
        """A long history's fixes are taken in parts, as their features would take more memory than the ledger."""
        fix_of = self.fixes.fix_of
        places = int(np.count_nonzero(fix_of[self.authorship.commit_of_place] >= 0))
        parts = min(1 + places // _PLACES_IN_A_PART, _MOST_PARTS)
        part_of = fix_of.astype(np.int64) * parts // len(fix_of)
        weighed = [self._weigh(np.where(part_of == part, fix_of, -1)) for part in range(parts)]
        fix, commit, lines, strength, confidence = map(np.concatenate, zip(*weighed, strict=True))
        return Suspects(fix, commit, lines, strength, {}), confidence

    def _weigh(self, fix_of: np.ndarray) -> tuple[np.ndarray, ...]:
        history, suspects = self.authorship.history, find_suspects(self.authorship, fix_of)
        weights = read_weights(WEIGHTS)
        scores = weights["constant"] + sum(weights[name] * values for name, values in suspects.features.items())
        # A commit cannot have caused a bug that was reported before it was made.
        made = np.minimum(history.log.commits.authored, history.worked)[suspects.commit]
        odds = np.exp(scores) * (made <= history.verdicts.reported[suspects.fix])
        odds[suspects.commit == self.authorship.last_unread] *= _ODDS_OF_UNREAD
        confidence = odds / (1 + np.bincount(suspects.fix, odds)[suspects.fix])
        return suspects.fix, suspects.commit, suspects.lines, suspects.strength.astype(np.float32), confidence

    @cached_property
    def likeliest_first(self) -> np.ndarray:
        """The suspects that can be a cause, by fix, and within a fix the likeliest first."""
        order = np.lexsort((-self.suspects.commit, -self.confidence.round(9), self.suspects.fix))
        return order[self.confidence[order] > 0]

    @cached_property
    def best_traced(self) -> tuple[np.ndarray, np.ndarray]:
        """For each commit that is a fix, its likeliest cause by the code alone, and the confidence in that."""
        commits = len(self.fixes.fix_of)
        cause, confidence = np.full(commits, NONE), np.zeros(commits)
        first = self.likeliest_first[np.unique(self.suspects.fix[self.likeliest_first], return_index=True)[1]]
        cause[self.suspects.fix[first]] = self.suspects.commit[first]
        confidence[self.suspects.fix[first]] = self.confidence[first]
        return cause, confidence

    @cached_property
    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """The same, but a named cause beats a traced one."""
        cause, confidence = (values.copy() for values in self.best_traced)
        for fix in np.intersect1d(self.fixes.of_product, list(self.fixes.named)).astype(int).tolist():
            cause[fix], confidence[fix] = self._likeliest_of(self.fixes.named[fix][0], fix), 1
        return cause, confidence

    def _likeliest_of(self, named: Named, fix: int) -> int:
        """Choose among the commits of a merge that is named: by the tracing, or else the widest."""
        history = self.authorship.history
        if len(commits := named.commits(history.log)) == 1:
            return commits[0]
        own = rows_with(self.suspects.fix, fix)
        traced = dict(zip(self.suspects.commit[own].tolist(), self.confidence[own].tolist(), strict=True))
        return max(commits, key=lambda commit: (traced.get(commit, 0), history.spread[commit]))
