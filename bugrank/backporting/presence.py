"""Which of the lines that upstream's commits added and removed stand on a branch."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from bugrank.backporting.branch_files import BranchFiles
from bugrank.backporting.ties import Ties
from bugrank.common.wording import valid_text
from bugrank.documents.causes import FixedLines
from bugrank.extractors.pairs import pair_keys, rows_with
from bugrank.miners.lines.ledger import CONTEXT, NONE

# A commit is on the branch if the branch gained this share of its new lines, and lost this share of its old ones.
_GAINED, _LOST = 0.85, 0.6
_PLACES_LISTED = 5
_ODD_NUMBER = np.int64(0x2545F4914F6CDD1D)


class Presence:
    """Arrays have a row for each upstream commit. A share is NaN for a commit that has no such lines."""

    def __init__(self, ties: Ties, files: BranchFiles) -> None:
        self._ties, self._files, self._code = ties, files, ties.code
        self._key = ties.authorship.lines.key
        self._file_of_place = ties.code.file_of_place
        changed = np.union1d(self._code.added_at, self._code.removed_at)
        self._numbers = np.union1d(self._file_of_place[changed], self._homes(self._code.removed)).tolist()
        files.read(self._numbers)
        self._here, self._at_fork = (self._all_lines(keys_of) for keys_of in (files.keys, files.keys_at_fork))

    @cached_property
    def old_lines_here(self) -> np.ndarray:
        """Of the lines that a commit changed or removed. One that upstream moved is looked for where it came from."""
        code = self._code
        in_file = self._count(self._here, self._file_of_place[code.removed_at], code.removed)
        in_home = self._count(self._here, self._homes(code.removed), code.removed)
        return self._share(code.removed_by, code.removed, in_file + in_home > 0)

    @cached_property
    def new_lines_here(self) -> np.ndarray:
        code = self._code
        return self._share(
            code.added_by, code.added, self._count(self._here, self._file_of_place[code.added_at], code.added) > 0
        )

    @cached_property
    def context_here(self) -> np.ndarray:
        lines, places = self._ties.context_lines
        is_here = self._count(self._here, self._file_of_place[places], lines) > 0
        return self._share(self._ties.authorship.commit_of_place[places], lines, is_here)

    @cached_property
    def code_here(self) -> np.ndarray:
        """Whether most of what a commit changed is there or, if it only added, most of what it added to."""
        return np.where(np.isnan(self.old_lines_here), self.context_here, self.old_lines_here) >= 0.5

    @cached_property
    def has_effect(self) -> np.ndarray:
        """Whether the branch's own commits made a commit's change, as a squash of several backports does."""
        code = self._code
        gained = self._share(code.added_by, code.added, self._is_gained())
        files = self._file_of_place[code.removed_at]
        here, at_fork = (self._count(lines, files, code.removed) for lines in (self._here, self._at_fork))
        is_absent_or_lost = self._share(code.removed_by, code.removed, (here == 0) | (here < at_fork))
        is_lost = self._share(code.removed_by, code.removed, here < at_fork)
        only_removes = np.isnan(gained) & (is_lost >= _GAINED) & (self.context_here >= 0.5)
        return only_removes | ((gained >= _GAINED) & ~(is_absent_or_lost < _LOST))

    def places_here(self, commit: int, of_new_lines: bool = False) -> list[FixedLines]:
        """Find on the branch the lines that a commit changed, or else those beside which it added."""
        code, authorship = self._code, self._ties.authorship
        added, removed = rows_with(code.added_by, commit), rows_with(code.removed_by, commit)
        lines, places = (
            (code.added[added], code.added_at[added])
            if of_new_lines
            else (code.removed[removed], code.removed_at[removed])
        )
        hunks = np.union1d(code.added_at[added], code.removed_at[removed]).tolist()
        found: list[FixedLines] = []
        # Lines that were changed tell more than the neighbours of new ones.
        for place in sorted(hunks, key=lambda hunk: hunk not in places)[: 4 * _PLACES_LISTED]:
            context = authorship.context[place, CONTEXT - 2 : CONTEXT + 2]
            where = self._find(place, lines[places == place]) or self._find(
                place, context[context != NONE], only_one=True
            )
            if where and where not in found:
                found.append(where)
        return found[:_PLACES_LISTED]

    def _find(self, place: int, lines: np.ndarray, only_one: bool = False) -> FixedLines | None:
        """Look for the longest of the lines. Of several matches, take the one nearest to where upstream has it."""
        length, position = self._ties.authorship.lines.length, self._ties.authorship.ledger.places.position[place]
        for at in np.argsort(-length[lines].astype(int), kind="stable")[:3].tolist():
            for file in (int(self._file_of_place[place]), int(self._homes(lines[at : at + 1])[0])):
                keys = self._files.keys(file)
                if length[lines[at]] and len(matches := np.flatnonzero(keys == self._key[lines[at]])):
                    anchor = int(matches[abs(matches - position).argmin()])
                    near = np.arange(max(anchor - at, 0), min(anchor - at + len(lines), len(keys)))
                    span = [anchor] if only_one else near[np.isin(keys[near], self._key[lines])].tolist()
                    return {
                        "path": valid_text(self._files.path_of(file) or ""),
                        "line": span[0] + 1,
                        "end_line": span[-1] + 1,
                    }
        return None

    def _homes(self, lines: np.ndarray) -> np.ndarray:
        """Give the file in which each line was first written."""
        authorship = self._ties.authorship
        origins = authorship.origins(lines)
        return authorship.history.files[authorship.edit_of_line[np.where(origins == NONE, lines, origins)]]

    def _all_lines(self, keys_of: Callable[[int], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Give two sorted tables: each line with its file, and each pair of neighbours with its file."""
        lines, pairs = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for file in self._numbers:
            keys = np.concatenate([[0], keys_of(file), [0]]).astype(np.int64)
            lines.append(pair_keys(np.full(len(keys), file), keys))
            pairs.append(_mixed(lines[-1][:-1], keys[1:]))
        return np.sort(np.concatenate(lines)), np.sort(np.concatenate(pairs))

    def _count(self, tables: tuple[np.ndarray, np.ndarray], files: np.ndarray, lines: np.ndarray) -> np.ndarray:
        return _occurrences(tables[0], pair_keys(files, self._key[lines]))

    def _is_gained(self) -> np.ndarray:
        """For each added line, whether the branch has it beside one of its neighbours more often than the fork did."""
        code, authorship = self._code, self._ties.authorship
        lines, places = code.added, code.added_at
        first, count = (authorship.place_column(name)[places] for name in ("first_line", "lines"))
        above = np.where(lines > first, lines - 1, authorship.context[places, CONTEXT - 1])
        below = np.where(lines < first + count - 1, lines + 1, authorship.context[places, CONTEXT])
        files, gained = self._file_of_place[places], np.zeros(len(lines), bool)
        for upper, lower in ((above, lines), (lines, below)):
            upper_key, lower_key = (np.where(each == NONE, 0, self._key[each]) for each in (upper, lower))
            pairs = _mixed(pair_keys(files, upper_key), lower_key.astype(np.int64))
            gained |= _occurrences(self._here[1], pairs) > _occurrences(self._at_fork[1], pairs)
        # Where the branch has neither neighbour, it is enough that the line is new to the file.
        has_neighbour = sum(self._count(self._here, files, each) for each in (above, below)) > 0
        is_new = (self._count(self._here, files, lines) > 0) & (self._count(self._at_fork, files, lines) == 0)
        return gained | (is_new & ~has_neighbour)

    def _share(self, commits: np.ndarray, lines: np.ndarray, is_so: np.ndarray) -> np.ndarray:
        size, weights = len(self._ties.history.log), self._ties.telling(lines)
        total = np.bincount(commits, weights, size)
        return np.divide(np.bincount(commits, weights * is_so, size), total, out=np.full(size, np.nan), where=total > 0)


def _mixed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return one * _ODD_NUMBER + other


def _occurrences(table: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.searchsorted(table, values, side="right") - np.searchsorted(table, values)
