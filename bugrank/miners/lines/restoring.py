"""Which new lines are ones that an earlier commit removed from the same file. They keep their author."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from bugrank.extractors.alignment import equal_pairs
from bugrank.extractors.pairs import is_among, pair_keys, ranges, rows_with
from bugrank.miners.history.history import History
from bugrank.miners.lines.ledger import CONTEXT, NONE, Ledger, column

# Less code than this recurs by chance, so it must come back between the same neighbours.
_TELLING_CHARACTERS = 100
_NEIGHBOURS = 3
_REMOVALS_TRIED = 4


def restored_lines(history: History, ledger: Ledger, first_place: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair removed lines with those that the places from one on put back. They remain changes."""
    search = _Search(history, ledger, first_place)
    origin_of: dict[int, int] = {}
    for removing, adding in (*search.files(), *search.hunks(), *search.whole_edits()):
        old, new = search.removed_by(removing), search.added_by(adding)
        pairs = list(equal_pairs(*(column(ledger.lines.key)[lines].tolist() for lines in (old, new))))
        if 2 * len(pairs) > len(new):
            origin_of |= {int(new[new_at]): int(old[old_at]) for old_at, new_at in pairs}
    return np.array(list(origin_of.values()), int), np.array(list(origin_of), int)


class _Search:
    """Each search yields earlier places with later ones that undo them. Equal sums of keys show the same lines."""

    def __init__(self, history: History, ledger: Ledger, first_place: int) -> None:
        self._history, self._ledger = history, ledger
        self._version, self._edit = column(ledger.places.version), column(ledger.versions.edit)
        self._new = np.arange(first_place, len(self._version))
        file_of_version = history.files[self._edit]
        is_of_new_file = np.isin(file_of_version, file_of_version[self._version[first_place:]], kind="table")
        self._related = np.flatnonzero(is_of_new_file[self._version])  # the places of the batch's files
        self._removed_sum = column(ledger.places.removed_sum)[self._related]
        lines, places = self._changed_lines(self._new)
        self._added_sum = key_sums(ledger, lines, places - first_place, len(self._new))
        self._characters = np.bincount(places - first_place, column(ledger.lines.length)[lines], len(self._new))

    def removed_by(self, places: np.ndarray) -> np.ndarray:
        removals = self._ledger.removals
        first, last = (rows_with(column(removals.place), place) for place in (places[0], places[-1]))
        return column(removals.line)[first.start : last.stop]

    def added_by(self, places: np.ndarray) -> np.ndarray:
        return self._changed_lines(places)[0]

    def files(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A deleted file that comes back may have been edited on the way. The history knows it for the same one."""
        edits = self._history.log.edits
        deletions = self._related[edits.new_path[self._edit_of(self._related)] < 0]
        creations = self._new[edits.old_path[self._edit_of(self._new)] < 0]
        for place, earlier in self._earlier(deletions, np.zeros_like(deletions), creations, np.zeros_like(creations)):
            yield np.array(earlier[:1]), np.array([place])

    def hunks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        adding = self._added_sum != 0
        new, marks = self._new[adding], self._added_sum[adding]
        for place, earlier in self._earlier(self._related, self._removed_sum, new, marks):
            is_telling = self._characters[place - self._new[0]] >= _TELLING_CHARACTERS
            if found := [each for each in earlier if is_telling or self._same_neighbours(each, place)]:
                yield np.array(found[:1]), np.array([place])

    def whole_edits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Git may cut a revert into other hunks than the edit that it reverts."""
        starts, new_starts = (
            np.flatnonzero(np.diff(self._version[each], prepend=NONE)) for each in (self._related, self._new)
        )
        removed = np.add.reduceat(self._removed_sum, starts, dtype=np.uint32)
        added = np.add.reduceat(self._added_sum, new_starts, dtype=np.uint32)
        is_telling = np.add.reduceat(self._characters, new_starts) >= _TELLING_CHARACTERS
        new = self._new[new_starts[is_telling]]
        for place, earlier in self._earlier(self._related[starts], removed, new, added[is_telling]):
            yield self._of_same_version(earlier[0]), self._of_same_version(place)

    def _earlier(
        self, places: np.ndarray, marks: np.ndarray, new_places: np.ndarray, new_marks: np.ndarray
    ) -> Iterator[tuple[int, list[int]]]:
        """Yield new places, each with the last few of its file's from earlier commits that have its mark."""
        keys = pair_keys(self._history.files[self._edit_of(places)], marks)
        new_keys = pair_keys(self._history.files[self._edit_of(new_places)], new_marks)
        is_needed = is_among(keys, new_keys)
        is_wanted = is_among(new_keys, keys[is_needed])
        known = defaultdict(list)
        for place, key, commit in self._rows(places[is_needed], keys[is_needed]):
            known[key].append((commit, place))
        for place, key, commit in self._rows(new_places[is_wanted], new_keys[is_wanted]):
            if earlier := list(islice((each for by, each in reversed(known[key]) if by < commit), _REMOVALS_TRIED)):
                yield place, earlier

    def _edit_of(self, places: np.ndarray) -> np.ndarray:
        return self._edit[self._version[places]]

    def _rows(self, places: np.ndarray, keys: np.ndarray) -> Iterator[tuple[int, int, int]]:
        commits = self._history.log.edits.commit[self._edit_of(places)]
        return zip(places.tolist(), keys.tolist(), commits.tolist(), strict=True)

    def _same_neighbours(self, one: int, other: int) -> bool:
        context = column(self._ledger.context).reshape(-1, 2 * CONTEXT)[[one, other]]
        ours, theirs = np.where(context == NONE, 0, column(self._ledger.lines.key)[context])
        is_same = ours == theirs
        return bool(is_same[CONTEXT - _NEIGHBOURS : CONTEXT].all() or is_same[CONTEXT : CONTEXT + _NEIGHBOURS].all())

    def _of_same_version(self, place: int) -> np.ndarray:
        rows = rows_with(self._version, self._version[place])
        return np.arange(rows.start, rows.stop)

    def _changed_lines(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, count = (column(each)[places] for each in (self._ledger.places.first_line, self._ledger.places.lines))
        lines = ranges(first, count)
        is_change = column(self._ledger.lines.is_change)[lines] > 0
        return lines[is_change], np.repeat(places, count)[is_change]


def key_sums(ledger: Ledger, lines: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """Add up the keys of each group's lines, which gives a hash of them that their order does not change."""
    sums = np.zeros(size, np.uint32)
    np.add.at(sums, groups, column(ledger.lines.key)[lines])
    return sums
