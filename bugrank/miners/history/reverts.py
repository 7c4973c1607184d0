"""Commits that put a change back, by reverting its revert. They mend nothing."""

import re

import numpy as np

from bugrank.miners.fixes.markers import PUT_BACK, REVERT, normalise, revert_marker
from bugrank.miners.history.log import Log

_REVERTS = re.compile(rb"This reverts commit ([0-9a-f]{40,64})")


def find_put_back(log: Log) -> list[int]:
    """Go by the ids that git wrote, since the subject may have been reworded."""
    found = list(_REVERTS.finditer(log.message_text.data))
    if not found:
        return []
    rows = np.flatnonzero(log.is_among([match[1] for match in found]))
    row_of = dict(zip(log.commits.sha[rows].tolist(), rows.tolist(), strict=True))
    reverted: dict[int, list[int | None]] = {}
    for commit, match in zip(log.commits_at([match.start() for match in found]).tolist(), found, strict=True):
        reverted.setdefault(commit, []).append(row_of.get(match[1]))
    put_back: set[int] = set()

    def is_revert(commit: int) -> bool:
        return commit not in put_back and revert_marker(normalise(log.messages[commit])) is REVERT

    for commit, targets in reverted.items():
        of_reverts = all(target is not None and target < commit and is_revert(target) for target in targets)
        if of_reverts or revert_marker(normalise(log.messages[commit])) is PUT_BACK:
            put_back.add(commit)
    return sorted(put_back)
