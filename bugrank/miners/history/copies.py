"""Commits that landed twice: a cherry-pick and its original, or a commit and its rebased self."""

import re
from collections.abc import Hashable, Iterator

import numpy as np

from bugrank.miners.history.log import Log, subject_of

_PICKED = re.compile(rb"\(cherry picked from commit ([0-9a-f]{40,64})\)")


def find_copies(log: Log) -> dict[int, int]:
    """Give each copy the commit that landed first. Which of the two was written first does not matter."""
    commits = log.commits
    if commits.on_main_line.all():
        return {}
    # A commit can repeat only what it did not have: what landed after all that it knew, and before its own branch.
    branch_start = np.zeros(len(log), np.int32)
    for merge in np.flatnonzero(commits.brought)[::-1].tolist():
        branch_start[merge - commits.brought[merge] : merge] = merge - commits.brought[merge]
    first_with: dict[Hashable, int] = {}
    copies: dict[int, int] = {}
    for commit, key in sorted([*_by_trailer(log), *_by_authorship(log)], key=lambda pair: pair[0]):
        first = first_with.setdefault(key, commit)
        known = commits.fork[commit] if commits.on_main_line[first] else commits.base[commit]
        if known < first < branch_start[commit]:
            copies[commit] = copies.get(first, first)
    return copies


def _by_trailer(log: Log) -> Iterator[tuple[int, Hashable]]:
    """Find the commits that `git cherry-pick -x` made, and those that they name, each with the named id."""
    found = list(_PICKED.finditer(log.message_text.data))
    picks = log.commits_at([match.start() for match in found])
    # A squashed series of picks is more than any one of them.
    is_single = np.bincount(picks)[picks] == 1
    named = [match[1] for match, single in zip(found, is_single.tolist(), strict=True) if single]
    yield from zip(picks[is_single].tolist(), named, strict=True)
    if named:
        originals = np.flatnonzero(log.is_among(named))
        yield from zip(originals.tolist(), log.commits.sha[originals].tolist(), strict=True)


def _by_authorship(log: Log) -> Iterator[tuple[int, Hashable]]:
    """Git keeps a copy's author, author's date and subject."""
    commits, messages = log.commits, log.messages
    _, date, uses = np.unique(commits.authored, return_inverse=True, return_counts=True)
    used_on_a_branch = np.bincount(date, ~commits.on_main_line) > 0
    for commit in np.flatnonzero(((uses > 1) & used_on_a_branch)[date] & ~commits.is_merge).tolist():
        yield commit, (commits.author[commit], commits.authored[commit], subject_of(messages[commit]))
