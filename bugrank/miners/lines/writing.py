"""Entering a version's lines in the ledger: from a diff against its base, or from its text and older versions."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from itertools import pairwise
from operator import itemgetter

import numpy as np

from bugrank.extractors.alignment import places_of
from bugrank.extractors.pairs import is_among, pair_keys
from bugrank.miners.lines.ledger import NONE, Ledger, column
from bugrank.miners.lines.lexing import Hunk
from bugrank.miners.lines.traits import Traits

_NO_LINE = array("i", [NONE])
# How many places of a repeated line are tried as the start of a run.
_STARTS_TRIED = 4


def write_hunks(ledger: Ledger, hunks: list[Hunk], added: Traits) -> None:
    """Make the open version of its base and these hunks, all of whose lines are new."""
    first = _add_lines(ledger, added, author_known=True)
    for start, end, _, size, _ in hunks:
        ledger.splices.extend((start, end, first, size))
        first += size


def write_merged_hunks(
    ledger: Ledger, base: array[int], hunks: list[Hunk], added: Traits, branches: list[array[int]]
) -> None:
    """Make the open version of its base and a merge's hunks. Their lines are a branch's, where one has them."""
    is_kept = np.ones(len(base), bool)
    for start, end, *_ in hunks:
        is_kept[start:end] = False
    candidates = np.concatenate([column(lines) for lines in (*branches, base)])
    is_free, cuts = (
        ~is_among(candidates, column(base)[is_kept]),
        np.cumsum([len(lines) for lines in branches], dtype=int),
    )
    sources = [lines[free] for lines, free in zip(np.split(candidates, cuts), np.split(is_free, cuts), strict=True)]
    lines, done = _find_lines(ledger, added, sources, author_known=True), 0
    for start, end, _, size, _ in hunks:
        _splice(ledger, start, end, lines[done : done + size])
        done += size


def assemble(ledger: Ledger, lines: Traits, sources: list[array[int]], author_known: bool) -> None:
    """Make the open version of the longest runs that it shares with the sources. Other lines are new."""
    if lines.code and sources:
        _splice(ledger, 0, 0, _find_lines(ledger, lines, list(map(column, sources)), author_known))
    elif lines.code:
        ledger.splices.extend((0, 0, _add_lines(ledger, lines, author_known), len(lines.code)))


def _add_lines(ledger: Ledger, traits: Traits, author_known: bool) -> int:
    """Enter lines as newly written, and give the number of the first."""
    lines, first, count = ledger.lines, len(ledger.lines.key), len(traits.code)
    lines.origin += ledger.run(first, count) if author_known else _NO_LINE * count
    lines.key += traits.key
    lines.length += traits.length
    lines.open_after += traits.open_after
    lines.indent += traits.indent
    lines.has_condition += traits.has_condition
    lines.kind += traits.kind
    lines.gist += traits.gist
    lines.may_open_test += traits.may_open_test
    lines.in_test.frombytes(bytes(count))
    return first


def _splice(ledger: Ledger, start: int, end: int, lines: list[int]) -> None:
    """Put lines in the place of base[start:end], as runs of rising numbers."""
    runs = [0, *(at for at in range(1, len(lines)) if lines[at] != lines[at - 1] + 1), len(lines)]
    for first, after in pairwise(runs):
        ledger.splices.extend((start, end, lines[first] if lines else 0, after - first))
        start = end


def _find_lines(ledger: Ledger, text: Traits, sources: list[np.ndarray], author_known: bool) -> list[int]:
    """Number each line of a text: as in the source that shares the longest run with it, or else as a new line."""
    marks = _marks(*map(column, (text.key, text.indent, text.length)))
    columns = (ledger.lines.key, ledger.lines.indent, ledger.lines.length)
    theirs = [_Source(lines, _marks(*(column(values)[lines] for values in columns))) for lines in sources]
    known = set().union(*(source.places for source in theirs))
    lines: list[int] = []
    while (at := len(lines)) < len(marks):
        if marks[at] in known:
            (count, start), source = max(
                ((each.longest_run(marks, at), each) for each in theirs), key=lambda run: run[0][0]
            )
            lines += source.take(start, count)
        else:
            end = next((later for later in range(at, len(marks)) if marks[later] in known), len(marks))
            first = _add_lines(ledger, text.part(at, end), author_known)
            lines += range(first, first + end - at)
    return lines


def _marks(keys: np.ndarray, indents: np.ndarray, lengths: np.ndarray) -> list[int]:
    """A line can stand for another only at the same indentation, since that may be code."""
    return pair_keys(indents * (lengths > 0), keys).tolist()


class _Source:
    """An older version, from which runs of lines are taken."""

    def __init__(self, lines: np.ndarray, marks: list[int]) -> None:
        self._lines, self._marks, self._cursor = lines, marks, 0
        self.places = places_of(marks)

    def longest_run(self, marks: list[int], at: int) -> tuple[int, int]:
        """Find the length and the start of a run that equals marks[at:]. Look first after the last that was taken."""
        places, best = self.places.get(marks[at], []), (0, 0)
        for first in (bisect_left(places, self._cursor), 0):
            end = 0
            for _ in range(_STARTS_TRIED):
                if (first := bisect_left(places, end, first)) == len(places):
                    break
                count = self._equal_length(marks, at, start := places[first])
                best, end = max(best, (count, start), key=itemgetter(0)), start + count
            if best[0] > 1:
                break
        return best

    def _equal_length(self, marks: list[int], at: int, start: int) -> int:
        own, count, limit = self._marks, 1, min(len(marks) - at, len(self._marks) - start)
        while count + 32 <= limit and marks[at + count : at + count + 32] == own[start + count : start + count + 32]:
            count += 32
        while count < limit and marks[at + count] == own[start + count]:
            count += 1
        return count

    def take(self, start: int, count: int) -> list[int]:
        if count > 1:
            self._cursor = start + count
        return self._lines[start : start + count].tolist()
