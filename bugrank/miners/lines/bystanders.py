"""Commits that touched the code at a fix and left its logic alone: they reformatted it, moved it or put it back."""

import numpy as np

from bugrank.extractors.pairs import is_among, pair_keys
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import CONTEXT, NONE


def find_bystanders(
    authorship: Authorship, fix_of_place: np.ndarray, fix: np.ndarray, commit: np.ndarray, wrote_logic: np.ndarray
) -> np.ndarray:
    """Mark the ties to drop, because their commit is a bystander and another commit wrote the logic.

    `fix`, `commit` and `wrote_logic` have a row for each tie between a fix and an earlier commit.
    """
    pair = pair_keys(fix, commit)
    carried, reordered = _carriers(authorship, fix_of_place)
    changed_no_code = ~is_among(commit, authorship.commit_of_place)
    changed_logic = is_among(pair, np.append(pair[wrote_logic], reordered))
    is_bystander = (changed_no_code | is_among(pair, carried)) & ~changed_logic
    return is_bystander & is_among(fix, fix[wrote_logic])


def _carriers(authorship: Authorship, fix_of_place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each fix with the commits that last touched a line at it, or beside it, which another had written.

    The second list has the pairs in which that was a change, as when a statement runs at another point than before.
    """
    removed, removed_at = authorship.removals
    places = np.flatnonzero(fix_of_place[: len(authorship.context)] >= 0)
    of_fixes = fix_of_place[removed_at] >= 0
    lines = np.append(removed[of_fixes], authorship.context[places].ravel())
    fixes = fix_of_place[np.append(removed_at[of_fixes], np.repeat(places, 2 * CONTEXT))]
    origin = authorship.lines.origin
    is_carried = (lines != NONE) & (origin[lines] != lines)
    lines, fixes = lines[is_carried], fixes[is_carried]
    carriers = authorship.commit_of_line[lines]
    # The ledger enters a reordered statement as removed and added by one commit.
    taken_out = pair_keys(authorship.commit_of_place[removed_at], origin[removed])
    is_reordered = is_among(pair_keys(carriers, origin[lines]), taken_out)
    pairs = pair_keys(fixes, carriers)
    return pairs, pairs[is_reordered]
