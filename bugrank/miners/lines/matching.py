"""Matching the lines of a batch of hunks: each new one's origin, the one that it rewrote, and the places."""

from __future__ import annotations

from array import array

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bugrank.extractors.pairs import distinct, ranges
from bugrank.miners.lines.ledger import LARGEST_BYTE, column
from bugrank.miners.lines.moves import match_moves
from bugrank.miners.lines.reformatting import Sources, match_layout
from bugrank.miners.lines.replacements import Replacements
from bugrank.miners.lines.restoring import key_sums

_PAIRS_COMPARED = 64
_LINES_COMPARED = 200
_BYTES_AT_ONCE, _BYTES_COMPARED = 32, 4096


def match_lines(hunks: Replacements, sources: Sources) -> None:
    match_layout(hunks, sources)
    match_moves(hunks)
    _pair_rewritten(hunks)
    _enter_places(hunks)


def pass_on_origins(hunks: Replacements) -> None:
    """A line may be moved several times in one batch, so its origin takes as many rounds to arrive."""
    old, new = map(np.concatenate, zip(*hunks.same_lines, strict=True))
    # A line that was put elsewhere may also look restored. It can have only one origin, and the first match is surer.
    new, first = np.unique(new, return_index=True)
    old, origin = old[first], column(hunks.ledger.lines.origin)
    while not np.array_equal(origin[new], origin[old]):
        origin[new] = origin[old]


def _pair_rewritten(hunks: Replacements) -> None:
    """Say which old line each new one rewrote: in a small hunk the one most like it, else the one in its place."""
    lines, removed, added = hunks.ledger.lines, hunks.removed.left(), hunks.added.left()
    removed_in_hunk = hunks.removed.sum_left()
    added = added[removed_in_hunk[hunks.added.hunk[added]] > 0]
    hunk = hunks.added.hunk[added]
    olds, news = removed_in_hunk[hunk], hunks.added.sum_left()[hunk]
    first_old = np.searchsorted(hunks.removed.hunk[removed], hunk)
    in_its_place = first_old + (np.arange(len(added)) - np.searchsorted(hunk, hunk)) * olds // news
    column(lines.replaced)[hunks.added.lines[added]] = hunks.removed.lines[removed[in_its_place]]

    tried = np.where(olds == news, olds <= _LINES_COMPARED, olds * (olds * news <= _PAIRS_COMPARED))
    old = removed[ranges(np.where(olds == news, in_its_place, first_old), tried)]
    new = np.repeat(added, tried)
    start, end = _common_ends(hunks.old_code(old), hunks.new_code(new))
    likest = np.lexsort((-(start + end), new))[(np.cumsum(tried) - tried)[tried > 0]]
    rewrites = hunks.added.lines[new[likest]]
    column(lines.replaced)[rewrites] = hunks.removed.lines[old[likest]]
    column(lines.kept_start)[rewrites] = np.minimum(start[likest], LARGEST_BYTE)
    column(lines.kept_end)[rewrites] = np.minimum(end[likest], LARGEST_BYTE)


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


def _enter_places(hunks: Replacements) -> None:
    """A shifted line is removed and added at the place where it now stands."""
    ledger, removed, added = hunks.ledger, hunks.removed.left(), hunks.added.left()
    shifted_from, shifted_to = map(np.concatenate, zip(*hunks.shifts, strict=True))
    new_code = np.append(added, shifted_to)
    removed_in = np.append(hunks.removed.hunk[removed], hunks.added.hunk[shifted_to])
    order = np.argsort(removed_in, kind="stable")
    changed = distinct(np.append(removed_in, hunks.added.hunk[new_code]))
    column(ledger.lines.is_change)[hunks.added.lines[new_code]] = True
    old_lines, places = (
        hunks.removed.lines[np.append(removed, shifted_from)[order]],
        np.searchsorted(changed, removed_in[order]),
    )
    _extend(ledger.removals.line, old_lines)
    _extend(ledger.removals.place, len(ledger.places.version) + places)
    _extend(ledger.places.removed_sum, key_sums(ledger, old_lines, places, len(changed)))
    _extend(ledger.places.version, hunks.version[changed])
    _extend(ledger.places.first_line, hunks.first[changed])
    _extend(ledger.places.lines, hunks.count[changed])
    _extend(ledger.places.position, hunks.position[changed])
    _extend(ledger.context, hunks.context[changed])


def _extend(values: array[int], more: np.ndarray) -> None:
    values.frombytes(more.astype(values.typecode).tobytes())
