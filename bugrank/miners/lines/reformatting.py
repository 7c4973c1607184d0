"""Which new lines are old ones, laid out anew in their place."""

from collections.abc import Callable, Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from bugrank.extractors.layout import unwrapped
from bugrank.extractors.pairs import is_among, pair_keys
from bugrank.miners.lines.ledger import column
from bugrank.miners.lines.replacements import Replacements

# With less code, a line is little more than a bracket.
TELLING_CHARACTERS = 6
_LINES_SEARCHED = 200

SameCode = Callable[[int], bool]  # whether a version, read whole, has its base's code


class _Rest(NamedTuple):
    """The entries of some hunks that nothing has explained yet."""

    removed: np.ndarray
    added: np.ndarray
    old_code: list[bytes]
    new_code: list[bytes]


def match_layout(hunks: Replacements, same_code: SameCode) -> None:
    # The hunks of one version stand together.
    starts = np.flatnonzero(np.diff(hunks.version, prepend=-1))
    hunks_with_code = np.add.reduceat(hunks.removed.sum_left() + hunks.added.sum_left() > 0, starts)
    old, new = _equal_lines(hunks)
    hunks.link(old, new)
    for each in _of_equal_length(hunks, np.arange(len(hunks.version))):
        if unwrapped(each.old_code) == unwrapped(each.new_code):
            _link_in_order(hunks, each.removed, each.added)
    # Git cuts a reformatted file into hunks at any bracket or blank line, so that no single hunk adds up.
    for each in _of_equal_length(hunks, starts, among=hunks_with_code > 1):
        if _is_only_layout(hunks, each, same_code):
            _link_in_order(hunks, each.removed, each.added)
    _shift_indented(hunks, old, new, same_code)


def _equal_lines(hunks: Replacements) -> tuple[np.ndarray, np.ndarray]:
    """Pair the lines of a hunk whose code is the same, as long as they keep their order."""
    removed, added = hunks.removed.left(), hunks.added.left()
    old_keys, new_keys = (
        pair_keys(side.hunk[left], side.key[left]) for side, left in ((hunks.removed, removed), (hunks.added, added))
    )
    shared = is_among(new_keys, old_keys)
    added, new_keys = added[shared], new_keys[shared]
    firsts = np.searchsorted(hunks.removed.hunk[removed], hunks.added.hunk[added])
    # A lone bracket must not leap ahead, past the lines that say more.
    reaches = np.where(hunks.added.length[added] < TELLING_CHARACTERS, 2, _LINES_SEARCHED)
    keys, cursor, old, new = old_keys.tolist(), 0, [], []
    for at, (key, first, reach) in enumerate(zip(new_keys.tolist(), firsts.tolist(), reaches.tolist(), strict=True)):
        cursor = max(cursor, first)
        try:
            cursor = keys.index(key, cursor, cursor + reach) + 1
        except ValueError:
            continue
        old.append(cursor - 1)
        new.append(at)
    return removed[old], added[new]


def _of_equal_length(hunks: Replacements, starts: np.ndarray, among: np.ndarray | bool = True) -> Iterator[_Rest]:
    """Yield the runs of hunks that could be only rewrapped. A formatter may add or drop a comma at a line's end."""
    (old_lines, old_length), (new_lines, new_length) = (
        (np.add.reduceat(side.sum_left(), starts), np.add.reduceat(side.sum_left(side.length), starts))
        for side in (hunks.removed, hunks.added)
    )
    chosen = (abs(old_length - new_length) <= abs(old_lines - new_lines)) & (old_lines > 0) & (new_lines > 0)
    chosen &= among & np.logical_and.reduceat(hunks.has_text, starts)
    in_chosen = np.repeat(chosen, np.diff(starts, append=len(hunks.version)))
    removed, added = (np.flatnonzero(side.is_left & in_chosen[side.hunk]) for side in (hunks.removed, hunks.added))
    old_code, new_code = hunks.old_code(removed), hunks.new_code(added)
    for old, new in zip(_slices(old_lines[chosen]), _slices(new_lines[chosen]), strict=True):
        yield _Rest(removed[old], added[new], old_code[old], new_code[new])


def _slices(counts: np.ndarray) -> Iterator[slice]:
    return starmap(slice, pairwise([0, *np.cumsum(counts).tolist()]))


def _is_only_layout(hunks: Replacements, rest: _Rest, same_code: SameCode) -> bool:
    old_bytes, new_bytes = (sorted(b"".join(code).replace(b",", b"")) for code in (rest.old_code, rest.new_code))
    if old_bytes != new_bytes:
        return False
    ledger, version = hunks.ledger, int(hunks.version[hunks.removed.hunk[rest.removed[0]]])
    if sorted(rest.old_code) != sorted(rest.new_code):
        return same_code(version)
    key, length = column(ledger.lines.key), column(ledger.lines.length)
    old, new = (column(ledger.lines_of(each)) for each in (ledger.versions.base[version], version))
    return np.array_equal(key[old[length[old] > 0]], key[new[length[new] > 0]])


def _link_in_order(hunks: Replacements, removed: np.ndarray, added: np.ndarray) -> None:
    """The same code in other lines: each new line takes the author of the old line in which it starts."""
    old_ends, new_lengths = hunks.removed.length[removed[:-1]].cumsum(), hunks.added.length[added]
    hunks.link(removed[old_ends.searchsorted(new_lengths.cumsum() - new_lengths, side="right")], added)
    hunks.removed.is_left[removed] = False


def _shift_indented(hunks: Replacements, old: np.ndarray, new: np.ndarray, same_code: SameCode) -> None:
    """Beside other changes, a new indentation follows from them. Alone, it may be the change."""
    indent, hunk = column(hunks.ledger.lines.indent), hunks.added.hunk[new]
    has_meaning = np.array([dialect.layout in ("nesting", "columns") for dialect in hunks.dialects])
    indented = has_meaning[hunk] & (indent[hunks.removed.lines[old]] != indent[hunks.added.lines[new]])
    changed = hunks.version[hunks.removed.sum_left() + hunks.added.sum_left() > 0]
    only_indented = np.setdiff1d(hunks.version[hunk[indented]], changed).tolist()
    shifted = indented & np.isin(hunks.version[hunk], [each for each in only_indented if not same_code(each)])
    hunks.shifts.append((old[shifted], new[shifted]))
