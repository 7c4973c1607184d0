"""Which old line each new one rewrote: in a small hunk the one most like it, else the one in its place."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bugrank.extractors.pairs import ranges
from bugrank.miners.lines.ledger import LARGEST_BYTE
from bugrank.miners.lines.matching.replacements import Replacements

_PAIRS_COMPARED = 64
_LINES_COMPARED = 200
_BYTES_AT_ONCE, _BYTES_COMPARED = 32, 4096


class Rewrites(NamedTuple):
    """A row for each new entry that rewrote an old one."""

    old: np.ndarray
    new: np.ndarray
    # How much of its code is the same, from each end. In a hunk that is too large to compare, that is 0.
    kept_start: np.ndarray
    kept_end: np.ndarray


def pair_rewritten(hunks: Replacements) -> Rewrites:
    removed, added = hunks.removed.left(), hunks.added.left()
    removed_in_hunk = hunks.removed.sum_left()
    added = added[removed_in_hunk[hunks.added.hunk[added]] > 0]
    hunk = hunks.added.hunk[added]
    olds, news = removed_in_hunk[hunk], hunks.added.sum_left()[hunk]
    first_old = np.searchsorted(hunks.removed.hunk[removed], hunk)
    in_its_place = first_old + (np.arange(len(added)) - np.searchsorted(hunk, hunk)) * olds // news
    found = Rewrites(removed[in_its_place], added, np.zeros(len(added), int), np.zeros(len(added), int))

    tried = np.where(olds == news, olds <= _LINES_COMPARED, olds * (olds * news <= _PAIRS_COMPARED))
    old = removed[ranges(np.where(olds == news, in_its_place, first_old), tried)]
    new = np.repeat(added, tried)
    start, end = _common_ends(hunks.old_code(old), hunks.new_code(new))
    likest = np.lexsort((-(start + end), new))[(np.cumsum(tried) - tried)[tried > 0]]
    found.old[tried > 0] = old[likest]
    found.kept_start[tried > 0] = np.minimum(start[likest], LARGEST_BYTE)
    found.kept_end[tried > 0] = np.minimum(end[likest], LARGEST_BYTE)
    return found


def _common_ends(ones: list[bytes], others: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """Count the bytes that each pair of texts shares at its start, and beyond those at its end."""
    margin = bytes(_BYTES_AT_ONCE)
    text = np.frombuffer(b"".join([margin, *ones, *others, margin]), np.uint8)
    lengths = np.fromiter(map(len, ones + others), int)
    ends, lengths = (len(margin) + np.cumsum(lengths)).reshape(2, -1), lengths.reshape(2, -1)
    start = _equal_bytes(text, ends - lengths, lengths.min(axis=0))
    return start, _equal_bytes(text[::-1].copy(), len(text) - ends, lengths.min(axis=0) - start)


def _equal_bytes(text: np.ndarray, starts: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Count how far the text reads the same from each pair of starts, up to a limit."""
    windows, limits = sliding_window_view(text, _BYTES_AT_ONCE), np.minimum(limits, _BYTES_COMPARED)
    counts, going = np.zeros(len(limits), int), np.flatnonzero(limits)
    while len(going):
        one, other = windows[starts[:, going] + counts[going]]
        differs = one != other
        is_over = differs.any(axis=1)
        counts[going] += np.where(is_over, differs.argmax(axis=1), _BYTES_AT_ONCE)
        going = going[~is_over & (counts[going] < limits[going])]
    return np.minimum(counts, limits)
