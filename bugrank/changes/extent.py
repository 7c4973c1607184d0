"""The two commits between which the judged work lies. Where the repository has none, they are written to a scratch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bugrank.changes.base import Base
from bugrank.changes.unjudged import may_change_behaviour
from bugrank.common.settings import SIGN_OFF_FILE
from bugrank.miners.git.merges import without_own_work
from bugrank.miners.git.merging import Merge, merge
from bugrank.miners.git.scratch import Scratch
from bugrank.miners.git.uncommitted import commits_in_progress, staged_entries, work_tree_entries


class Extent(NamedTuple):
    start: str  # the base, with the work that is not this change's: what its target has, or what a merge brings
    tip: str  # the revision, with the uncommitted work if that is judged. It is `start` if there is none
    merge: Merge | None = None  # of a branch into a target that has moved on
    reverts: tuple[str, ...] = ()  # what `git revert` is in the middle of
    filtered: Sequence[str] = ()  # touched files that git would pass through a filter


def extent_of(scratch: Scratch, base: Base, revision: str) -> Extent:
    if base.is_uncommitted:
        return _uncommitted(scratch, revision, staged=base.scope == "staged")
    if base.scope == "branch" and base.target:
        merged = merge(scratch, base.target, revision)
        return Extent(merged.start, revision, merged)
    return Extent(base.commit, revision)


def _uncommitted(scratch: Scratch, head: str, staged: bool) -> Extent:
    repository, time = scratch.repository, scratch.repository.time_of(head)
    entries, filtered = (staged_entries(repository), []) if staged else work_tree_entries(scratch, _is_worth_reading)
    tree, start = scratch.tree(entries), head
    if merging := commits_in_progress(repository, "MERGE_HEAD"):
        parents = [head, *merging]
        automatic = without_own_work(scratch, scratch.commit(tree, parents, time))
        start = scratch.commit(automatic or tree, parents, time)
    tip = start if scratch.trees_of([start]) == [tree] else scratch.commit(tree, [start], time)
    return Extent(start, tip, reverts=tuple(commits_in_progress(repository, "REVERT_HEAD")), filtered=filtered)


def _is_worth_reading(untracked: str) -> bool:
    return untracked == SIGN_OFF_FILE or may_change_behaviour(untracked)
