"""The ledger: every line that product code ever held, and every version of a file as a list of those lines.

Each table only grows, in landing order, so an earlier revision's ledger is a prefix. Nothing in it depends on which
commits are fixes or are ignored.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

NONE = -1  # no line, no version, or an author who cannot be known
CONTEXT = 4  # lines kept from each side of a place
LARGEST_BYTE = 255
LEAST_REPEATS = 5  # an edit that a commit makes so often is one decision
TELLING_CHARACTERS = 6  # with less code, a line is little more than a bracket
_REMEMBERED_LINES = 12_000_000
_NUMBERS_AHEAD = 2**16

_numbers, _hashes, _bytes, _pairs_of_bytes, _ids = (partial(array, typecode) for typecode in "iIBHq")


@dataclass
class Lines:
    """A row for each line that a diff added."""

    origin: array[int] = field(default_factory=_numbers)  # the line as first written, if it was moved or restored
    key: array[int] = field(default_factory=_hashes)  # a hash of its code
    length: array[int] = field(default_factory=_bytes)  # of its code; 0 for a blank line or a comment
    open_after: array[int] = field(default_factory=_bytes)  # see extractors/comments.py
    indent: array[int] = field(default_factory=_bytes)
    has_condition: array[int] = field(default_factory=_bytes)
    kind: array[int] = field(default_factory=_bytes)  # see extractors/kinds.py
    gist: array[int] = field(default_factory=_hashes)  # see extractors/form/gists.py
    may_open_test: array[int] = field(default_factory=_bytes)
    in_test: array[int] = field(default_factory=_bytes)  # whether it is of a test that stands among product code

    # Matching finds the rest, so during a pass these columns are a few batches behind.
    replaced: array[int] = field(default_factory=_numbers)  # the line that it rewrote
    # How much of its code is as in the replaced line, from each end.
    kept_start: array[int] = field(default_factory=_bytes)
    kept_end: array[int] = field(default_factory=_bytes)
    is_change: array[int] = field(default_factory=_bytes)  # whether it is new code, or a statement put elsewhere
    repeated_edit: array[int] = field(default_factory=_hashes)  # see matching/repeats.py
    contents: array[int] = field(default_factory=_pairs_of_bytes)  # of a change; see extractors/line_contents.py


@dataclass
class FileVersions:
    """A row for each content of a file. The last columns say where its rows in the other tables start."""

    edit: array[int] = field(default_factory=_numbers)  # the edit that made it, or that first needed it
    blob: array[int] = field(default_factory=_ids)  # the start of its id
    base: array[int] = field(default_factory=_numbers)  # the version that its splices apply to
    readable: array[int] = field(default_factory=_bytes)  # if not, its lines are its base's
    dialect: array[int] = field(default_factory=_bytes)  # in which it was read, as `dialect_number` gives that
    first_line: array[int] = field(default_factory=_numbers)
    first_splice: array[int] = field(default_factory=_numbers)


@dataclass
class Places:
    """A row for each hunk that changed code."""

    version: array[int] = field(default_factory=_numbers)
    first_line: array[int] = field(default_factory=_numbers)
    lines: array[int] = field(default_factory=_numbers)
    position: array[int] = field(default_factory=_numbers)  # in the new version, from 0
    removed_sum: array[int] = field(default_factory=_hashes)  # of the keys of its removals


@dataclass
class Removals:
    """A row for each line of code that a place removed or rewrote."""

    line: array[int] = field(default_factory=_numbers)
    place: array[int] = field(default_factory=_numbers)
    repeated_edit: array[int] = field(default_factory=_hashes)


class Ledger:
    def __init__(self) -> None:
        self.lines, self.versions, self.places, self.removals = Lines(), FileVersions(), Places(), Removals()
        self.splices = array("i")  # four numbers each: `count` lines from `first` take the place of base[start:end]
        self.context = array("i")  # for each place, the lines above it and those below it, in the file's order
        self.version_after = array("i")  # for each edit of the log
        self._remembered: OrderedDict[int, array[int]] = OrderedDict()
        self._remembered_lines = 0
        self._rising = array("i")

    def open_version(self, edit: int, blob: int, base: int, dialect: int, readable: bool = True) -> int:
        """Start a version. The lines and splices that are added next are its own."""
        versions = self.versions
        versions.edit.append(edit)
        versions.blob.append(blob)
        versions.base.append(base)
        versions.readable.append(readable)
        versions.dialect.append(dialect)
        versions.first_line.append(len(self.lines.key))
        versions.first_splice.append(len(self.splices))
        return len(versions.edit) - 1

    def skip_to(self, edit: int) -> None:
        """Note that the edits which are left before this one are not followed."""
        self.version_after += array("i", [NONE]) * (edit - len(self.version_after))

    def lines_of(self, version: int) -> array[int]:
        """List a version's lines from top to bottom. Do not change the result."""
        remembered, chain = self._remembered, []
        while version != NONE and version not in remembered:
            chain.append(version)
            version = self.versions.base[version]
        lines = array("i") if version == NONE else remembered[version]
        for step in reversed(chain):
            lines = self._spliced(lines, step)
        if chain:
            remembered[chain[0]] = lines
            self._remembered_lines += len(lines) + 50
            while self._remembered_lines > _REMEMBERED_LINES:
                self._remembered_lines -= len(remembered.popitem(last=False)[1]) + 50
        return lines

    def _spliced(self, base: array[int], version: int) -> array[int]:
        lines, done = array("i"), 0
        for start, end, first, count in self._splices_of(version):
            lines += base[done:start]
            lines += self.run(first, count)
            done = end
        lines += base[done:]
        return lines

    def run(self, first: int, count: int) -> array[int]:
        """List rising line numbers. Cutting them from a long run is far quicker than counting."""
        if (end := first + count) > len(self._rising):
            self._rising.frombytes(np.arange(len(self._rising), end + _NUMBERS_AHEAD, dtype=np.int32).tobytes())
        return self._rising[first:end]

    def _splices_of(self, version: int) -> Iterator[tuple[int, int, int, int]]:
        starts = self.versions.first_splice
        numbers = iter(self.splices[starts[version] : starts[version + 1] if version + 1 < len(starts) else None])
        return zip(numbers, numbers, numbers, numbers, strict=True)

    def lines_touched(self, edit: int) -> list[int]:
        """List the lines that an edit's diff removed, code or not, or else those beside what it added."""
        version = self.version_after[edit]
        if version == NONE or self.versions.edit[version] != edit:
            return []
        base, ranges = self.lines_of(self.versions.base[version]), [splice[:2] for splice in self._splices_of(version)]
        removed = [line for start, end in ranges for line in base[start:end]]
        return removed or [line for start, _ in ranges for line in base[max(start - 1, 0) : start + 1]]

    def cut(self, edits: int) -> None:
        """Forget all but the first `edits` edits, which must end with a landing."""
        del self.version_after[edits:]
        versions = self.versions
        kept = bisect_left(versions.edit, edits)
        if kept == len(versions.edit):
            return
        del self.splices[versions.first_splice[kept] :]
        places = bisect_left(self.places.version, kept)
        del self.context[2 * CONTEXT * places :]
        ends = (versions.first_line[kept], places, bisect_left(self.removals.place, places), kept)
        for table, end in zip((self.lines, self.places, self.removals, versions), ends, strict=True):
            for values in vars(table).values():
                del values[end:]
        self.forget_lists()

    def forget_lists(self) -> None:
        """Free the memory of the versions that `lines_of` has listed."""
        self._remembered.clear()
        self._remembered_lines = 0

    def _arrays(self) -> list[array[int]]:
        tables = (self.lines, self.versions, self.places, self.removals)
        columns = [values for table in tables for values in vars(table).values()]
        return [*columns, self.splices, self.context, self.version_after]

    def columns(self) -> list[np.ndarray]:
        """View all that the ledger holds."""
        return list(map(column, self._arrays()))

    @classmethod
    def of_columns(cls, columns: Sequence[np.ndarray]) -> Ledger:
        ledger = cls()
        for values, saved in zip(ledger._arrays(), columns, strict=True):
            values.frombytes(saved.view(np.uint8).data)
        return ledger


def column(values: array[int]) -> np.ndarray:
    """View a column through NumPy. It cannot grow or shrink while the view lives."""
    return np.frombuffer(values, values.typecode)
