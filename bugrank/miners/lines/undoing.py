"""The earlier fixes that commits take back."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from bugrank.extractors.pairs import rows_with
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import CONTEXT, NONE

# Less code than this comes and goes by chance.
_LEAST_CHARACTERS = 10
# Of a fix's places. One hunk of many is seldom what mended the bug.
_LEAST_SHARE = 0.25


class Undone(NamedTuple):
    fix: int
    commit: int  # that undoes it
    place: int  # the first at which it does
    lost: list[int]  # the keys of the fix's lines that went there
    restored: list[int]  # the keys of the lines that the fix had removed, and that came back


def undone_fixes(code: ChangedCode, commits: np.ndarray) -> list[Undone]:
    """Find the fixes whose hunks are reversed: their lines go, and those that they removed come back."""
    authorship = code.authorship
    commit_of, reversals = authorship.commit_of_place, dict[tuple[int, int], dict[int, int]]()
    for theirs, ours in _candidates(code, commits):
        if _reverses(code, int(commit_of[ours]), ours, theirs):
            reversals.setdefault((int(commit_of[theirs]), int(commit_of[ours])), {})[theirs] = ours
    found = {}
    for (earlier, commit), places in reversals.items():
        if len(places) >= _LEAST_SHARE * len(commit_of[rows_with(commit_of, earlier)]):
            fix = int(code.history.marking_fix_of[earlier])
            theirs = min(places, key=places.__getitem__)
            lost, restored = (
                authorship.lines.key[lines[rows_with(at, theirs)]].tolist()
                for lines, at in (authorship.additions, authorship.removals)
            )
            found[fix, commit] = Undone(fix, commit, places[theirs], lost, restored)
    return list(found.values())


def _candidates(code: ChangedCode, commits: np.ndarray) -> list[tuple[int, int]]:
    """Pair the places of earlier fixes with ours that remove a line of theirs, or add one where they only removed."""
    authorship, commit_of = code.authorship, code.authorship.commit_of_place
    is_of_fix = code.history.marking_fix_of[commit_of] >= 0
    removing = np.isin(code.removed_by, commits)
    added, added_at = authorship.additions
    origins = authorship.origins(code.removed[removing])
    at = np.minimum(np.searchsorted(added, origins), len(added) - 1)
    known = added[at] == origins if len(added) else np.zeros(len(at), bool)
    pairs = set(zip(added_at[at[known]].tolist(), code.removed_at[removing][known].tolist(), strict=True))
    adding = np.unique(code.added_at[np.isin(code.added_by, commits)])
    for side in (CONTEXT - 1, CONTEXT):
        neighbour, ours_beside = authorship.context[:, side], defaultdict(list)
        for place in adding[neighbour[adding] != NONE].tolist():
            ours_beside[neighbour[place]].append(place)
        for theirs in np.flatnonzero(is_of_fix & np.isin(neighbour, list(ours_beside))).tolist():
            pairs.update((theirs, ours) for ours in ours_beside[neighbour[theirs]])
    earlier = (pair for pair in pairs if is_of_fix[pair[0]] and commit_of[pair[0]] <= code.base_of[commit_of[pair[1]]])
    return sorted(earlier, reverse=True)


def _reverses(code: ChangedCode, commit: int, ours: int, theirs: int) -> bool:
    authorship = code.authorship
    key, length = authorship.lines.key, authorship.lines.length
    (added, added_at), (removed, removed_at) = authorship.additions, authorship.removals
    they_added, they_removed = added[rows_with(added_at, theirs)], removed[rows_with(removed_at, theirs)]
    we_added, we_removed = added[rows_with(added_at, ours)], removed[rows_with(removed_at, ours)]
    if length[they_added].sum() + length[they_removed].sum() < _LEAST_CHARACTERS:
        return False
    if not np.isin(they_added, authorship.origins(we_removed)).all():
        return False
    if len(they_removed):
        return bool(np.isin(key[they_removed], key[we_added]).all())
    # The fix only added. Its lines may go with much else, or stand elsewhere now, and that is no undoing.
    put_elsewhere = np.isin(key[they_added], key[code.added[rows_with(code.added_by, commit)]]).all()
    # An import or a declaration that the fix needed can go once it is unused.
    is_statement = bool(authorship.lines.indent[they_added].any() or authorship.lines.has_condition[they_added].any())
    return is_statement and not len(we_added) and len(we_removed) <= len(they_added) + 1 and not put_elsewhere
