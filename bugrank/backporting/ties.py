"""How upstream's commits rest on earlier ones: who wrote the lines that each changes, and what caused its bug."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.causes import Causes, Fixes
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import CONTEXT, NONE
from bugrank.miners.lines.named import Named, named_causes

_TELLING_LENGTH = 12
_EARLIER_FORMS = 3
# The rest goes to the lines alone, so that a commit which only reworded them cannot hide an older bug.
_SHARE_OF_TRACING = 0.75


class Tie(NamedTuple):
    """A row for each time that a commit rests on an earlier one."""

    commit: np.ndarray
    earlier: np.ndarray  # NONE where that lies beyond what the clone holds
    weight: np.ndarray

    def share_held(self, held: np.ndarray) -> np.ndarray:
        """For each commit, how much of what it rests on a branch holds. NaN where it rests on nothing."""
        total = np.bincount(self.commit, self.weight, len(held))
        on_branch = np.bincount(self.commit, self.weight * np.append(held, 1)[self.earlier], len(held))
        return np.divide(on_branch, total, out=np.full(len(held), np.nan), where=total > 0)


class Ties:
    """Of the commits after `first`. None of it depends on a branch, so several share it."""

    def __init__(self, authorship: Authorship, first: int) -> None:
        self.authorship, self.history = authorship, authorship.history
        self.code = ChangedCode(authorship, first + 1)
        self.causes = Causes(authorship, Fixes(self.history, all_after=first))
        self.first = first

    @cached_property
    def named(self) -> dict[int, list[Named]]:
        return named_causes(self.history.log, range(self.first + 1, len(self.history.log)))

    def telling(self, lines: np.ndarray) -> np.ndarray:
        """Weigh lines by how much code they have: a lone bracket says little."""
        return np.minimum(self.authorship.lines.length[lines] / _TELLING_LENGTH, 1) * (lines != NONE)

    @cached_property
    def old_lines(self) -> Tie:
        """The writers of the lines that a commit changed or removed."""
        code = self.code
        return Tie(code.removed_by, self.authorship.authors(code.removed), self.telling(code.removed))

    @cached_property
    def first_forms(self) -> Tie:
        """The same, but going back past those who only reworded a line."""
        authorship, lines = self.authorship, self.code.removed
        for _ in range(_EARLIER_FORMS):
            written = authorship.origins(lines)
            lines = np.where(
                (written != NONE) & authorship.is_reworded(written), authorship.lines.replaced[written], lines
            )
        return self.old_lines._replace(earlier=authorship.authors(lines))

    @cached_property
    def context_lines(self) -> tuple[np.ndarray, np.ndarray]:
        """The two lines on either side of each changed place, and that place."""
        places = np.union1d(self.code.added_at, self.code.removed_at)
        return self.authorship.context[places, CONTEXT - 2 : CONTEXT + 2].ravel(), np.repeat(places, 4)

    @cached_property
    def context(self) -> Tie:
        lines, places = self.context_lines
        return Tie(self.authorship.commit_of_place[places], self.authorship.authors(lines), self.telling(lines))

    @cached_property
    def traced(self) -> Tie:
        return Tie(self.causes.suspects.fix, self.causes.suspects.commit, self.causes.confidence)

    @cached_property
    def named_causes(self) -> Tie:
        """A pull request that is named stands for each of its commits."""
        brought = self.history.log.commits.brought
        pairs = [
            (commit, cause)
            for commit, causes in self.named.items()
            if commit > self.first
            for named in causes
            for cause in (range(named.cause - brought[named.cause], named.cause) or [named.cause])
        ]
        commits, causes = np.array(pairs, int).reshape(-1, 2).T
        return Tie(commits, causes, np.ones(len(pairs)))

    @cached_property
    def files(self) -> Tie:
        """The commits that made the product files that a commit changed."""
        history, edits = self.history, self.history.log.edits
        files, first_edits = np.unique(history.files, return_index=True)
        own = history.product_work[edits.commit[history.product_work] > self.first]
        own = own[edits.old_path[own] >= 0]
        return Tie(
            edits.commit[own], edits.commit[first_edits[np.searchsorted(files, history.files[own])]], np.ones(len(own))
        )

    def chance_of_bug(self, held: np.ndarray) -> np.ndarray:
        """For each commit, the chance that what it mends is on a branch, by the code alone."""
        traced, old_lines, context = (tie.share_held(held) for tie in (self.traced, self.first_forms, self.context))
        # A commit that rests on nothing, as one that only adds a file, could belong anywhere.
        by_lines = np.nan_to_num(np.where(np.isnan(old_lines), context, old_lines), nan=1)
        return np.where(np.isnan(traced), by_lines, _SHARE_OF_TRACING * traced + (1 - _SHARE_OF_TRACING) * by_lines)
