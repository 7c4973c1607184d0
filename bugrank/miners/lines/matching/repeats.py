"""The edits that a commit makes in many places, as a rename or a codemod does.

Each such edit has a number. A line that has it was changed by that edit and by nothing else. Other lines have 0.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from zlib import crc32

import numpy as np

from bugrank.extractors.edits import FILLS_A_STRING, only_fills_strings_another_way, replaced_parts
from bugrank.extractors.pairs import distinct, is_among, pair_keys
from bugrank.miners.lines.ledger import LEAST_REPEATS
from bugrank.miners.lines.matching.replacements import Replacements, Side
from bugrank.miners.lines.matching.rewrites import Rewrites

# The same edit changes a line's gist by the same amount, for each time that it occurs on that line.
_LEAST_WITH_EQUAL_GISTS = 3
_MOST_TIMES_IN_LINE = 8
_MOST_LINES_IN_HUNK = 10  # more is copied code, and each copy can go wrong in its own place
STRINGS_FILLED_ANOTHER_WAY = 1  # the number of that edit, whose text is another in each place
_NAME = re.compile(rb"\b[A-Za-z_]|[\x80-\xff]")
_SPREAD = 2654435761  # an odd number that scatters small ones


def repeated_edits(hunks: Replacements, rewrites: Rewrites) -> tuple[np.ndarray, np.ndarray]:
    """Give a number for each removed entry, and for each added one."""
    of_removed, of_added = (np.zeros(len(side.lines), np.uint32) for side in (hunks.removed, hunks.added))
    old, new, numbers = _within_lines(hunks, rewrites)
    of_removed[old], of_added[new] = numbers, numbers
    of_hunk = _whole_hunks(hunks)
    for side, found in ((hunks.removed, of_removed), (hunks.added, of_added)):
        left = side.left()
        hunk = side.hunk[left]
        # Each line of a hunk gets its own number, so that one whole copy of the hunk counts.
        place_in_hunk = np.arange(len(left)) - np.searchsorted(hunk, hunk)
        found[left] = np.where(of_hunk[hunk] != 0, of_hunk[hunk] + place_in_hunk, found[left])
    for old, new in _with_strings_filled_another_way(hunks):
        of_removed[old] = of_added[new] = STRINGS_FILLED_ANOTHER_WAY
    return of_removed, of_added


def _with_strings_filled_another_way(hunks: Replacements) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield old and new entries: a line of each where the hunk keeps its length, and else all that it has."""
    added = hunks.added.left()
    added = added[hunks.removed.sum_left()[hunks.added.hunk[added]] > 0]
    fills = added[[bool(FILLS_A_STRING.search(code)) for code in hunks.new_code(added)]]
    commits = hunks.commit[hunks.added.hunk[fills]]
    found = defaultdict(list)
    for hunk in distinct(hunks.added.hunk[fills[np.bincount(commits)[commits] >= LEAST_REPEATS]]).tolist():
        old, new = (side.left_in(range(hunk, hunk + 1)) for side in (hunks.removed, hunks.added))
        for before, after in zip(old[:, None], new[:, None], strict=True) if len(old) == len(new) else [(old, new)]:
            if only_fills_strings_another_way(b"\n".join(hunks.old_code(before)), b"\n".join(hunks.new_code(after))):
                found[hunks.commit[hunk]].append((before, after))
    yield from (pair for own in found.values() if len(own) >= LEAST_REPEATS for pair in own)


def _within_lines(hunks: Replacements, rewrites: Rewrites) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the old and new entries that differ only by a repeated edit, with its number."""
    old, new, gist = rewrites.old, rewrites.new, hunks.lines.gist
    commit = hunks.commit[hunks.added.hunk[new]]
    shift = gist[hunks.added.lines[new]] - gist[hunks.removed.lines[old]]
    is_common = _counts(commit, shift) >= _LEAST_WITH_EQUAL_GISTS
    multiples = [pair_keys(commit[is_common], shift[is_common] * times) for times in range(1, _MOST_TIMES_IN_LINE + 1)]
    tried = is_among(pair_keys(commit, shift), np.concatenate(multiples))
    tried &= np.bincount(commit, tried)[commit] >= LEAST_REPEATS
    old, new, commit = old[tried], new[tried], commit[tried]
    edits = list(zip(hunks.old_code(old), hunks.new_code(new), strict=True))
    number_of = {edit: _number_of(replaced_parts(*edit)) for edit in set(edits)}
    numbers = np.array([number_of[edit] for edit in edits], np.uint32)
    is_repeated = (numbers != 0) & (_counts(commit, numbers) >= LEAST_REPEATS)
    return old[is_repeated], new[is_repeated], numbers[is_repeated]


def _number_of(parts: list[tuple[bytes, bytes]]) -> int:
    """Another operator or constant is a decision of its own in each place, so an edit must involve a name."""
    text = b"\n".join(map(b"\0".join, sorted(parts)))
    return crc32(text) if _NAME.search(text) else 0


def _whole_hunks(hunks: Replacements) -> np.ndarray:
    """Number the hunks that add or remove lines, and of which the commit has many copies."""
    removed, added = hunks.removed.sum_left(), hunks.added.sum_left()
    may_repeat = (removed != added) & (np.maximum(removed, added) <= _MOST_LINES_IN_HUNK)
    numbers = (_hashes(hunks.removed) * _SPREAD + _hashes(hunks.added)) * may_repeat
    return numbers * (_counts(hunks.commit, numbers) >= LEAST_REPEATS)


def _hashes(side: Side) -> np.ndarray:
    """Hash the lines that are left in each hunk, in their order."""
    left, hashes = side.left(), np.zeros(len(side.bounds) - 1, np.uint32)
    hunk = side.hunk[left]
    odd_factors = 2 * (np.arange(len(left)) - np.searchsorted(hunk, hunk)).astype(np.uint32) + 1
    np.add.at(hashes, hunk, side.key[left] * odd_factors)
    return hashes


def _counts(commits: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Count for each row how many have its commit and its value."""
    _, group, counts = np.unique(pair_keys(commits, values), return_inverse=True, return_counts=True)
    return counts[group]
