"""A cache entry for each of several branches, so that going from one to another redoes nothing."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from bugrank.common.cache import Cache

_MOST_BRANCHES = 6
# Each mark lies a tenth further from the tip than the one before, so a million commits need about 130.
_SPACING = 1.1

NewestShared = Callable[[Collection[bytes]], bytes | None]  # of some commits, the newest on the wanted main line


class SavedBranches:
    """An index lists some commits of each entry's main line, its marks.

    The index only guides the choice. Another process may have replaced an entry since, so check what you read.
    """

    def __init__(self, cache: Cache, key: Sequence[object]) -> None:
        self._cache, self._key = cache, list(key)

    def read(self, newest_shared: NewestShared) -> bytes | None:
        """Give the entry that shares the most with the wanted main line."""
        marks, slot = self._marks_by_slot(), 0
        if len(marks) > 1:
            shared = newest_shared({mark for own in marks.values() for mark in own})
            holding = [each for each in marks if shared in marks[each]]
            # One that ends there holds nothing that must be cut off.
            slot = min(holding, key=lambda each: marks[each].index(shared or b""), default=next(iter(marks)))
        elif marks:
            (slot,) = marks
        return self._cache.read("history", [*self._key, slot])

    def write(self, main_line: np.ndarray, *parts: bytes | memoryview) -> None:
        """Save an entry, with its main line's ids. It replaces one that it continues, or else the longest unused."""
        if not len(main_line):
            return
        marks = self._marks_by_slot()
        continued = [slot for slot, own in marks.items() if own[0] in main_line]
        slot = continued[0] if continued else min(range(_MOST_BRANCHES), key=self._last_used)
        self._cache.write("history", [*self._key, slot], *parts)
        if not self._last_used(slot):  # it found no room
            return
        marks[slot] = _marks_of(main_line)
        index = [[each, b" ".join(own).decode()] for each, own in marks.items()]
        self._cache.write_json("history", [*self._key, "index"], index)

    def _marks_by_slot(self) -> dict[int, list[bytes]]:
        """Leave out the entries that were pruned."""
        index = self._cache.read_json("history", [*self._key, "index"]) or []
        return {slot: marks.encode().split() for slot, marks in index if self._last_used(slot)}

    def _last_used(self, slot: int) -> float:
        return self._cache.last_used("history", [*self._key, slot])


def _marks_of(main_line: np.ndarray) -> list[bytes]:
    """Choose commits, newest first: all near the tip, and ever fewer further back."""
    marks, distance = [], 1
    while distance <= len(main_line):
        marks.append(bytes(main_line[-distance]))
        distance = int(distance * _SPACING) + 1
    return marks
