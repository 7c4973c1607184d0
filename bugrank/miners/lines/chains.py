"""Fixes that did not hold: one that needed another fix, or was reverted and then tried again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.documents.causes import ChainRole, ChainStep
from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import pair_keys, rows_with
from bugrank.miners.history.file_past import dated_commit
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.causes import Fixes
from bugrank.miners.lines.ledger import CONTEXT, NONE

# A shorter line comes back by chance.
_LEAST_CHARACTERS = 10


class Step(NamedTuple):
    commit: int
    role: ChainRole
    follows: int = NONE  # the commit of the step before


class Chains:
    """A commit follows at most one other, so the steps form trees, and a chain is a path through one."""

    def __init__(self, authorship: Authorship, fixes: Fixes) -> None:
        self._authorship, self._history, self._fixes = authorship, authorship.history, fixes

    def through(self, commit: int) -> list[Step]:
        """Give the longest chain that holds a commit, oldest first. It is empty if there is none."""
        return self.up_to(self._last_of.get(commit, commit))

    def up_to(self, commit: int, since: frozenset[int] | None = None) -> list[Step]:
        """Give the chain that ends with a commit. With `since`, only steps by those commits are followed back."""
        chain = []
        while commit in self.steps and (since is None or commit in since):
            chain.append(self.steps[commit])
            commit = chain[-1].follows
        return [Step(commit, "fix"), *reversed(chain)] if chain else []

    def rows(self, chain: list[Step]) -> list[ChainStep]:
        return [ChainStep(**dated_commit(self._history, step.commit), role=step.role) for step in chain]

    def place_of(self, step: Step) -> int:
        """Choose the place at which a step rewrote most lines of the one before, or else its largest there."""
        authorship, own = self._authorship, self.places_of(step.commit)
        removed, removed_at = authorship.removals
        files = self._history.files[authorship.edit_of_place[self.places_of(step.follows)]]

        def tie(place: int) -> tuple[int, bool, int]:
            rewritten = self._fix_that_wrote(removed[rows_with(removed_at, place)]).tolist().count(step.follows)
            return (
                rewritten,
                self._history.files[authorship.edit_of_place[place]] in files,
                authorship.ledger.places.lines[place],
            )

        return max(own.tolist(), key=tie)

    def places_of(self, commit: int) -> np.ndarray:
        """List the places in product code of a commit, or of the branch that a merge brought."""
        first = commit - self._history.log.commits.brought[commit]
        places = np.arange(*np.searchsorted(self._authorship.commit_of_place, np.array([first, commit + 1], np.int32)))
        return places[self._authorship.in_product[self._authorship.edit_of_place[places]]]

    @cached_property
    def steps(self) -> dict[int, Step]:
        """By commit. A message that names a commit beats what the lines suggest."""
        steps = {step.commit: step for step in (*self._by_lines(), *self._by_name())}
        for step in list(steps.values()):
            if _is_revert(self._history.log.messages[step.commit]):
                steps[step.commit] = step._replace(role="revert")
        for step in sorted(steps.values()):
            if steps[step.commit].role == "revert" and (retry := self._retry_after(step.commit)) is not None:
                steps[retry] = Step(retry, "retry", step.commit)
        # Lines that came back keep their first author, yet it is the retry that a later fix mends.
        retry_of = {steps[step.follows].follows: step.commit for step in steps.values() if step.role == "retry"}
        for step in list(steps.values()):
            if retry_of.get(step.follows, step.commit) < step.commit:
                steps[step.commit] = step._replace(follows=retry_of[step.follows])
        return steps

    @cached_property
    def _last_of(self) -> dict[int, int]:
        """For each commit that was followed, the end of the longest chain from it."""
        longest = defaultdict[int, tuple[int, int]](lambda: (0, NONE))
        for commit, _, follows in sorted(self.steps.values(), reverse=True):
            length, last = longest.get(commit, (0, commit))
            longest[follows] = max(longest[follows], (length + 1, last))
        return {commit: last for commit, (_, last) in longest.items()}

    def _by_name(self) -> Iterator[Step]:
        fix_of, landing = self._fixes.fix_of, self._history.landing
        for commit, (named, *_) in self._fixes.named.items():
            earlier = int(fix_of[named.cause])
            if earlier >= 0 and landing[earlier] < landing[commit] and self._may_change_code(commit):
                yield Step(commit, "revert" if named.how == "revert" else "follow-up", earlier)

    def _may_change_code(self, commit: int) -> bool:
        authorship, log = self._authorship, self._history.log
        own = log.edits_of(commit - log.commits.brought[commit], commit + 1)
        return bool(len(self.places_of(commit)) or (authorship.left_out[own] & authorship.in_product[own]).any())

    def _by_lines(self) -> Iterator[Step]:
        """A fix follows one of the last horizon that wrote most of the lines that it changed, or wrote between."""
        authorship, history = self._authorship, self._history
        fix_of = np.append(history.marking_fix_of, NONE)
        fix_of_place = np.where(
            authorship.in_product[authorship.edit_of_place], fix_of[authorship.commit_of_place], NONE
        )
        removed, removed_at = authorship.removals
        is_of_fix = fix_of_place[removed_at] >= 0
        only_adds = np.setdiff1d(np.flatnonzero(fix_of_place >= 0), removed_at[is_of_fix])
        above, below = (self._fix_that_wrote(authorship.context[only_adds, side]) for side in (CONTEXT - 1, CONTEXT))
        later = fix_of_place[np.append(removed_at[is_of_fix], only_adds)]
        earlier = np.append(self._fix_that_wrote(removed[is_of_fix]), np.where(above == below, above, NONE))
        pairs, shared = np.unique(pair_keys(later[earlier >= 0], earlier[earlier >= 0]), return_counts=True)
        totals = np.bincount(later)
        later, earlier = np.divmod(pairs, 2**32)
        is_soon = history.clock[later] - history.clock[earlier] <= history.settings.horizon * DAY
        follows = is_soon & (history.landing[earlier] < history.landing[later]) & (2 * shared >= totals[later])
        for commit, before in zip(later[follows].tolist(), earlier[follows].tolist(), strict=True):
            yield Step(commit, "follow-up", before)

    def _fix_that_wrote(self, lines: np.ndarray) -> np.ndarray:
        """Name the last fix that wrote each line, past the commits that only reworded it since."""
        authorship, fix_of = self._authorship, np.append(self._history.marking_fix_of, NONE)
        lines = authorship.origins(lines)
        going = np.flatnonzero(lines != NONE)
        while len(going):
            is_reworded = authorship.is_reworded(lines[going]) & (fix_of[authorship.commit_of_line[lines[going]]] < 0)
            going = going[is_reworded]
            lines[going] = authorship.origins(authorship.lines.replaced[lines[going]])
            going = going[lines[going] != NONE]
        return fix_of[authorship.commit_of_line[lines]]

    def _retry_after(self, revert: int) -> int | None:
        """Find the first commit that brings back most of what a revert removed, or the first fix in the same spot."""
        authorship, history, own = self._authorship, self._history, self.places_of(revert)
        end = np.searchsorted(history.clock, history.clock[revert] + history.settings.horizon * DAY, side="right")
        later = np.arange(*np.searchsorted(authorship.commit_of_place, np.array([revert + 1, end], np.int32)))
        later = later[
            np.isin(history.files[authorship.edit_of_place[later]], history.files[authorship.edit_of_place[own]])
        ]
        beside = authorship.context[own, CONTEXT - 1 : CONTEXT + 1]
        lost = self._keys(authorship.removals, own)
        for commit in np.unique(authorship.commit_of_place[later]).tolist():
            places = later[authorship.commit_of_place[later] == commit]
            is_back = 2 * len(lost & self._keys(authorship.additions, places)) > len(lost)
            is_in_spot = np.isin(authorship.context[places, CONTEXT - 1 : CONTEXT + 1], beside[beside != NONE]).any()
            if is_back or (is_in_spot and self._fixes.fix_of[commit] >= 0):
                return commit if self._fixes.fix_of[commit] < 0 else int(self._fixes.fix_of[commit])
        return None

    def _keys(self, lines_and_places: tuple[np.ndarray, np.ndarray], places: np.ndarray) -> set[int]:
        (lines, at), columns = lines_and_places, self._authorship.lines
        own = np.concatenate([lines[:0], *(lines[rows_with(at, place)] for place in places.tolist())])
        return set(columns.key[own[columns.length[own] >= _LEAST_CHARACTERS]].tolist())


def _is_revert(message: str) -> bool:
    return "revert" in subject_of(message).lower().replace(":", " ").split()[:2]
