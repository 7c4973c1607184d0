"""Which of a commit's new lines are old ones that it took from elsewhere."""

from collections import defaultdict

import numpy as np

from bugrank.extractors.pairs import is_among, pair_keys
from bugrank.miners.lines.ledger import TELLING_CHARACTERS
from bugrank.miners.lines.matching.ordering import shift_statements
from bugrank.miners.lines.matching.replacements import Replacements

# A run of lines is a move if it has this many characters of code: a shorter one recurs by chance.
_MOVED_CHARACTERS = {1: 200, 2: 60}
_MOVED_CHARACTERS_IN_MORE_LINES = 24
_STARTS_TRIED = 8


def may_be_a_move(lines: int, characters: int) -> bool:
    return characters >= _MOVED_CHARACTERS.get(lines, _MOVED_CHARACTERS_IN_MORE_LINES)


def match_moves(hunks: Replacements) -> None:
    """A moved line keeps its author. Whether the move is a change, ordering.py says."""
    search = _Search(hunks)
    search.take_single_lines(*search.take_runs())
    shift_statements(hunks, *map(np.concatenate, zip(*search.moved, strict=True)))


class _Search:
    """Indexes refer to unmatched lines. A line matches only within its own commit."""

    def __init__(self, hunks: Replacements) -> None:
        self._hunks, self._removed, self._added = hunks, hunks.removed.left(), hunks.added.left()
        self._old_hunk, self._new_hunk = hunks.removed.hunk[self._removed], hunks.added.hunk[self._added]
        old_keys = pair_keys(hunks.commit[self._old_hunk], hunks.removed.key[self._removed])
        new_keys = pair_keys(hunks.commit[self._new_hunk], hunks.added.key[self._added])
        self._wanted = np.flatnonzero(is_among(new_keys, old_keys))
        self._old_keys, self._new_keys = old_keys.tolist(), new_keys.tolist()
        self._starts: dict[int, list[int]] = defaultdict(list)
        for at in np.flatnonzero(is_among(old_keys, new_keys[self._wanted])).tolist():
            self._starts[self._old_keys[at]].append(at)
        self._is_free = bytearray(b"\1") * len(old_keys)
        self.moved: list[tuple[np.ndarray, np.ndarray]] = []  # old and new entries

    def _link(self, old: list[int], new: list[int]) -> None:
        self.moved.append((self._removed[old], self._added[new]))
        self._hunks.link(*self.moved[-1])

    def take_runs(self) -> tuple[set[int], set[int]]:
        """Link the runs of new lines that were removed elsewhere. Give the hunks that they left, and entered."""
        characters = np.append(0, self._hunks.added.length[self._added].cumsum(dtype=int)).tolist()
        hunk_ends = np.searchsorted(self._new_hunk, self._new_hunk[self._wanted], side="right")
        old: list[int] = []
        new: list[int] = []
        for at, hunk_end in zip(self._wanted.tolist(), hunk_ends.tolist(), strict=True):
            if new and at <= new[-1]:
                continue
            count, start = self._longest_run(at, hunk_end)
            if may_be_a_move(count, characters[at + count] - characters[at]):
                old += range(start, start + count)
                new += range(at, at + count)
                self._is_free[start : start + count] = bytes(count)
        self._link(old, new)
        return set(self._old_hunk[old].tolist()), set(self._new_hunk[new].tolist())

    def _longest_run(self, at: int, hunk_end: int) -> tuple[int, int]:
        """Find the length and the start of the longest free run of old lines that the new ones from `at` repeat."""
        old_keys, new_keys, is_free = self._old_keys, self._new_keys, self._is_free
        starts, best = self._starts[new_keys[at]], (0, 0)
        while starts and not is_free[starts[0]]:
            del starts[0]
        for start in starts[:_STARTS_TRIED]:
            run, limit = 0, min(hunk_end - at, len(old_keys) - start)
            while run < limit and old_keys[start + run] == new_keys[at + run] and is_free[start + run]:
                run += 1
            if run > best[0]:
                best = run, start
        return best

    def take_single_lines(self, moved_out: set[int], moved_in: set[int]) -> None:
        """Link a line that went with its block, or that says enough and stayed in its file."""
        hunks, is_free = self._hunks, self._is_free
        wanted = self._wanted[hunks.added.is_left[self._added[self._wanted]]]
        is_telling = hunks.added.length[self._added[wanted]] >= TELLING_CHARACTERS
        old_hunk, version = self._old_hunk.tolist(), hunks.version.tolist()
        old, new = [], []
        for at, hunk, telling in zip(
            wanted.tolist(), self._new_hunk[wanted].tolist(), is_telling.tolist(), strict=True
        ):
            if not telling and hunk not in moved_in:
                continue
            for start in self._starts[self._new_keys[at]][:_STARTS_TRIED]:
                with_its_block = hunk in moved_in and old_hunk[start] in moved_out
                if is_free[start] and (with_its_block or (telling and version[old_hunk[start]] == version[hunk])):
                    is_free[start] = False
                    old.append(start)
                    new.append(at)
                    break
        self._link(old, new)
