"""What the hunks of a batch of commits took out and put in, in columns, until each line is explained."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bugrank.extractors.comments import CLOSED
from bugrank.extractors.pairs import ranges, rows_with
from bugrank.extractors.sources import source_text
from bugrank.extractors.versions import code_of
from bugrank.miners.git.hunks import without_signs
from bugrank.miners.git.repository import read_blobs
from bugrank.miners.lines.ledger import CONTEXT, NONE, column
from bugrank.miners.lines.matching.job import Job, LineTraits


class Side:
    """The removed or the added lines, hunk by hunk. An entry is a place in this list."""

    def __init__(self, traits: LineTraits, lines: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> None:
        self.lines, self.hunk = lines, np.repeat(np.arange(len(counts)), counts)
        self.bounds = np.append(0, np.cumsum(counts))
        self.key, self.length = traits.key[lines], traits.length[lines]
        self.row = ranges(starts, counts)  # in the file, from 0
        self.is_left = self.length > 0  # code that nothing has explained yet

    def left(self) -> np.ndarray:
        return np.flatnonzero(self.is_left)

    def of_hunks(self, hunks: range) -> np.ndarray:
        return np.arange(self.bounds[hunks.start], self.bounds[hunks.stop])

    def left_in(self, hunks: range) -> np.ndarray:
        entries = self.of_hunks(hunks)
        return entries[self.is_left[entries]]

    def sum_left(self, values: np.ndarray | int = 1) -> np.ndarray:
        """Add up a value of the entries that are left, for each hunk."""
        return np.bincount(self.hunk, self.is_left * values, len(self.bounds) - 1).astype(int)


class Replacements:
    """A row for each hunk. A line is known by its index in the job's lines."""

    def __init__(self, job: Job) -> None:
        self._job, self.lines, collected = job, job.lines, job.collected
        numbers = np.array(collected.numbers, int).reshape(-1, 6).T
        self.version, self.start, self.position, self.first, self.count, old_count = numbers
        self.versions = collected.versions
        of_hunk = list(map(self.versions.__getitem__, self.version.tolist()))
        self.commit, self.dialects = (
            np.array([each.commit for each in of_hunk], int),
            [each.dialect for each in of_hunk],
        )
        self.context = column(collected.context).reshape(-1, 2 * CONTEXT)
        self.has_text = np.array([text is not None for text in collected.old_texts], bool)
        self.first_new_line = len(job.numbers) - len(collected.code)
        new_lines = ranges(self.first - collected.first_line + self.first_new_line, self.count)
        self.removed = Side(job.lines, job.numbers.searchsorted(column(collected.removed)), self.start, old_count)
        self.added = Side(job.lines, new_lines, self.position, self.count)
        no_pairs = np.zeros(0, int), np.zeros(0, int)
        self.same_lines = [no_pairs]  # old lines, and the new ones that keep their authors
        self.shifts = [no_pairs]  # old and new entries of statements that were put elsewhere
        self._old_code = [b""] * len(self.removed.lines)
        self._is_unread = self.has_text.copy()

    def link(self, old: np.ndarray, new: np.ndarray) -> None:
        """Explain each new entry by an old one, whose author it keeps."""
        self.removed.is_left[old] = self.added.is_left[new] = False
        self.same_lines.append((self.removed.lines[old], self.added.lines[new]))

    def of_version(self, version: int) -> range:
        """Give a version's hunks, which stand together."""
        rows = rows_with(self.version, version)
        return range(rows.start, rows.stop)

    def files(self, version: int) -> tuple[np.ndarray, np.ndarray]:
        """Give the lines of a version's base, and its own."""
        base, own = self._job.numbers.searchsorted(column(self.versions[version].base)), self.of_version(version)
        removed, added = self.removed.of_hunks(own), self.added.of_hunks(own)
        lines = np.empty(len(base) - len(removed) + len(added), base.dtype)
        is_kept, is_old = np.ones(len(base), bool), np.ones(len(lines), bool)
        is_kept[self.removed.row[removed]] = is_old[self.added.row[added]] = False
        lines[is_old], lines[~is_old] = base[is_kept], self.added.lines[added]
        return base, lines

    def texts(self, versions: list[int]) -> Iterator[tuple[bytes, bytes]]:
        """Read the whole text of each version's base, and its own."""
        wanted = [self.versions[version] for version in versions]
        read = read_blobs(self._job.objects, (blob for each in wanted for blob in each.blobs))
        for each, (_, old), (_, new) in zip(wanted, read, read, strict=True):
            yield source_text(old or b"", each.dialect) or b"", source_text(new or b"", each.dialect) or b""

    def changes_blocks(self, hunks: range) -> bool:
        """Whether a line that is left in these hunks may open a block that only indentation closes."""
        any_line_may = self.dialects[hunks.start].layout == "columns"
        sides = ((self.added, self.new_code), (self.removed, self.old_code))  # new code is at hand, so it goes first
        return any(any_line_may or line.endswith(b":") for side, code in sides for line in code(side.left_in(hunks)))

    def old_code(self, entries: np.ndarray) -> list[bytes]:
        """Read the code of removed lines. The ledger holds no text, but their hunks do."""
        hunks = self.removed.hunk[entries]
        unread = list(set(hunks[self._is_unread[hunks]].tolist()))
        self._is_unread[unread] = False
        above = self.context[unread, CONTEXT - 1]
        states = np.where(above == NONE, CLOSED, self.lines.open_after[self._job.numbers.searchsorted(above)])
        texts = self._job.collected.old_texts
        for hunk, start, state in zip(unread, self.removed.bounds[unread].tolist(), states.tolist(), strict=True):
            code = code_of(without_signs(texts[hunk] or b""), self.dialects[hunk], state).lines
            self._old_code[start : start + len(code)] = code
        return list(map(self._old_code.__getitem__, entries.tolist()))

    def new_code(self, entries: np.ndarray) -> list[bytes]:
        places = self.added.lines[entries] - self.first_new_line
        return list(map(self._job.collected.code.__getitem__, places.tolist()))
