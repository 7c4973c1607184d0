"""A pass over the recent commits only, from which the model of changes learns."""

import numpy as np

from bugrank.common.progress import Progress, silent
from bugrank.miners.history.history import History
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.diffing import SKIPPED
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.reading import edit_kinds, read_edits

# The track record takes the last two horizons. Its model learns from two more, or from so many edits if that is more.
_HORIZONS_CHECKED, _HORIZONS_READ = 2, 4
_LEAST_EDITS = 2000


def recent_causes(at_hand: Authorship, cutoff: int, progress: Progress = silent) -> Causes:
    """Trace the fixes before a main-line commit, as far back as a model made then reads."""
    return Causes.of(_read_recent(at_hand.history.until(cutoff), at_hand, progress))


def _read_recent(history: History, at_hand: Authorship, progress: Progress) -> Authorship:
    kinds = edit_kinds(history)
    last_unread = _last_unread(history, kinds)
    if last_unread == NONE and at_hand.is_whole:
        return at_hand.seen_from(history)
    left_out = (kinds != SKIPPED) & (history.log.edits.commit <= last_unread)
    kinds[left_out] = SKIPPED
    return Authorship(history, read_edits(history, kinds, None, progress, None).ledger, left_out, last_unread)


def _last_unread(history: History, kinds: np.ndarray) -> int:
    """Choose a main-line commit, or NONE."""
    checked_after, by_time = history.horizons_ago(_HORIZONS_CHECKED), history.horizons_ago(_HORIZONS_READ)
    if checked_after is None or by_time is None:
        return NONE
    commits = history.log.edits.commit[kinds != SKIPPED]
    commits = commits[commits <= checked_after]
    # With few commits left over, to skip them would save less than it takes to read their files whole.
    if len(commits) < 2 * _LEAST_EDITS:
        return NONE
    return min(by_time, int(history.landing[commits[-_LEAST_EDITS]]))
