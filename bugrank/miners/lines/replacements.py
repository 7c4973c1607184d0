"""What the hunks of a batch of commits took out and put in, in columns, until each line is explained."""

from __future__ import annotations

from array import array

import numpy as np

from bugrank.extractors.comments import CLOSED, Code, read_code
from bugrank.extractors.endings import Dialect
from bugrank.extractors.pairs import ranges, rows_with
from bugrank.extractors.versions import without_version_numbers
from bugrank.miners.git.hunks import BareHunk, without_signs
from bugrank.miners.lines.ledger import CONTEXT, NONE, Ledger, column

_NO_CONTEXT = array("i", [NONE] * CONTEXT)


def code_of(text: bytes, dialect: Dialect, open_before: int = CLOSED) -> Code:
    code = read_code(text, dialect, open_before)
    return Code(without_version_numbers(code.lines), code.open_after)


class Collected:
    """Hunks as the pass meets them."""

    def __init__(self, ledger: Ledger) -> None:
        self.first_line = len(ledger.lines.key)
        self.numbers: list[int] = []  # six for each hunk
        self.removed, self.context = array("i"), array("i")
        self.dialects: list[Dialect] = []
        self.bases: dict[int, array[int]] = {}  # by version, the lines that it started from
        self.old_texts: list[bytes | None] = []
        self.code: list[bytes] = []  # of each line from `first_line` on; empty where no hunk showed it

    def add(
        self,
        version: int,
        dialect: Dialect,
        base: array[int],
        hunks: list[BareHunk],
        first: int,
        code: list[bytes] | None,
    ) -> None:
        """Note a version's hunks. Their new lines are numbered from `first`. Without `code` they have no text."""
        self.code += [b""] * (first - self.first_line - len(self.code))
        self.code += code or []
        self.bases[version] = base
        for start, end, position, size, old_text, _ in hunks:
            self.numbers += version, start, position, first, size, end - start
            self.removed += base[start:end]
            self.context += base[start - CONTEXT : start] if start >= CONTEXT else _NO_CONTEXT[start:] + base[:start]
            self.context += base[end : end + CONTEXT]
            if end + CONTEXT > len(base):
                self.context += _NO_CONTEXT[len(base) - end :]
            self.old_texts.append(None if code is None else old_text)
            first += size
        self.dialects += [dialect] * len(hunks)


class Side:
    """The removed or the added lines, hunk by hunk. An entry is a place in this list."""

    def __init__(self, ledger: Ledger, lines: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> None:
        self.lines, self.hunk = lines, np.repeat(np.arange(len(counts)), counts)
        self.bounds = np.append(0, np.cumsum(counts))
        self.key, self.length = column(ledger.lines.key)[lines], column(ledger.lines.length)[lines]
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
    """A row for each hunk."""

    def __init__(self, ledger: Ledger, collected: Collected, commit_of_edit: np.ndarray) -> None:
        self.ledger, self.dialects, self._collected = ledger, collected.dialects, collected
        numbers = np.array(collected.numbers).reshape(-1, 6).T
        self.version, self.start, self.position, self.first, self.count, old_count = numbers
        self.commit = commit_of_edit[column(ledger.versions.edit)[self.version]]
        self.context = column(collected.context).reshape(-1, 2 * CONTEXT)
        self.has_text = np.array([text is not None for text in collected.old_texts], bool)
        self.removed = Side(ledger, column(collected.removed), self.start, old_count)
        self.added = Side(ledger, ranges(self.first, self.count), self.position, self.count)
        self.same_lines: list[tuple[np.ndarray, np.ndarray]] = []  # old lines, and the new ones that keep their authors
        # Old and new entries of statements that were put elsewhere.
        self.shifts: list[tuple[np.ndarray, np.ndarray]] = [(np.zeros(0, int), np.zeros(0, int))]
        collected.code += [b""] * (len(ledger.lines.key) - collected.first_line - len(collected.code))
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
        return column(self._collected.bases[version]), column(self.ledger.lines_of(version))

    def changes_blocks(self, hunks: range) -> bool:
        """Whether a line that is left in these hunks may open a block that only indentation closes."""
        code = self.old_code(self.removed.left_in(hunks)) + self.new_code(self.added.left_in(hunks))
        return any(line.endswith(b":") or self.dialects[hunks.start].layout == "columns" for line in code)

    def old_code(self, entries: np.ndarray) -> list[bytes]:
        """Read the code of removed lines. The ledger holds no text, but their hunks do."""
        hunks = self.removed.hunk[entries]
        unread = list(set(hunks[self._is_unread[hunks]].tolist()))
        self._is_unread[unread] = False
        open_after, texts = self.ledger.lines.open_after, self._collected.old_texts
        starts, lines_above = self.removed.bounds[unread].tolist(), self.context[unread, CONTEXT - 1].tolist()
        for hunk, start, above in zip(unread, starts, lines_above, strict=True):
            state = CLOSED if above == NONE else open_after[above]
            code = code_of(without_signs(texts[hunk] or b""), self.dialects[hunk], state).lines
            self._old_code[start : start + len(code)] = code
        return list(map(self._old_code.__getitem__, entries.tolist()))

    def new_code(self, entries: np.ndarray) -> list[bytes]:
        places = self.added.lines[entries] - self._collected.first_line
        return list(map(self._collected.code.__getitem__, places.tolist()))
