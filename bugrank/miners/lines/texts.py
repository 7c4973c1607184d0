"""The text of the ledger's lines, on both sides of an edit. The ledger itself keeps only hashes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.extractors.clauses import Clause, clauses_of, comment_clause
from bugrank.extractors.endings import UNKNOWN, Dialect, dialect_of, may_be_script, script_dialect
from bugrank.extractors.pairs import is_among
from bugrank.extractors.sources import source_text
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import NONE, column

# A longer line is generated or data, and only its start is read.
_LONGEST_LINE = 1000


class Piece(NamedTuple):
    """One clause of a line that an edit removed or added."""

    edit: int
    hunk: int  # the same on both sides: how many lines above it the edit left alone
    position: int  # in its version of the file, from 0
    line: int  # in the ledger
    clause: Clause


class Source(NamedTuple):
    texts: list[bytes]  # a line each; none for a binary file
    dialect: Dialect


def source_lines(path: str, content: bytes) -> Source:
    """Read a file as the ledger does."""
    dialect = script_dialect(content) if dialect_of(path) == UNKNOWN and may_be_script(path) else dialect_of(path)
    text = source_text(content, dialect)
    return Source(text.removesuffix(b"\n").split(b"\n") if text else [], dialect)


class FileText:
    """One side of an edit."""

    def __init__(
        self, authorship: Authorship, edit: int, lines: np.ndarray, source: Source, other_side: np.ndarray
    ) -> None:
        self.edit, self.lines = edit, lines
        self.texts, self.dialect = source
        self.is_code = authorship.lines.length[lines] > 0
        self.is_changed = ~is_among(lines, other_side)
        self.hunk = np.cumsum(~self.is_changed)

    def pieces(self, positions: Iterable[int]) -> list[Piece]:
        return [
            Piece(self.edit, int(self.hunk[position]), position, int(self.lines[position]), clause)
            for position in positions
            for clause in self.clauses(position)
        ]

    def clauses(self, position: int) -> tuple[Clause, ...]:
        text = self.texts[position][:_LONGEST_LINE]
        return clauses_of(text, self.dialect) if self.is_code[position] else comment_clause(text)

    def positions(self, lines: np.ndarray) -> list[int]:
        return np.flatnonzero(is_among(self.lines, lines)).tolist()


class EditText(NamedTuple):
    """A side is empty where the file is absent, or its version is unknown."""

    old: FileText
    new: FileText


class Texts:
    def __init__(self, authorship: Authorship) -> None:
        self._authorship, self._ledger, self._log = authorship, authorship.ledger, authorship.history.log

    def read(self, edits: Iterable[int]) -> dict[int, EditText]:
        """Read some edits with one call of git."""
        # Oldest first, since the ledger builds a version from the last one that it remembers.
        blobs = {edit: self._log.blobs(edit) for edit in sorted(set(edits))}
        wanted = {blob: None for pair in blobs.values() for blob in pair if blob}
        contents = dict(self._authorship.history.repository.read_blobs(wanted))
        return {
            edit: self._edit_text(edit, contents.get(old) or b"", contents.get(new) or b"")
            for edit, (old, new) in blobs.items()
        }

    def _edit_text(self, edit: int, old_content: bytes, new_content: bytes) -> EditText:
        path = self._log.paths[self._log.edits.path[edit]]
        old_source, new_source = (source_lines(path, content) for content in (old_content, new_content))
        old = self._lines(self._version_before(edit), old_source.texts)
        new = self._lines(self._ledger.version_after[edit], new_source.texts)
        return EditText(
            FileText(self._authorship, edit, old, old_source, new),
            FileText(self._authorship, edit, new, new_source, old),
        )

    def _lines(self, version: int, texts: list[bytes]) -> np.ndarray:
        is_known = version != NONE and self._ledger.versions.readable[version]
        lines = np.array(self._ledger.lines_of(version) if is_known else [], np.int32)
        return lines if len(lines) == len(texts) else lines[:0]

    def _version_before(self, edit: int) -> int:
        """Most versions are built on the one that the edit changed. For the others, find that by its content."""
        versions, after = self._ledger.versions, self._ledger.version_after[edit]
        if self._log.edits.old_path[edit] < 0:
            return NONE
        blob = int(blob_starts(self._log.edits.old_blob[edit : edit + 1])[0])
        if after != NONE and versions.base[after] != NONE and versions.blob[versions.base[after]] == blob:
            return versions.base[after]
        blobs, edits = self._versions
        earlier = np.flatnonzero((blobs == blob) & (edits <= edit))
        return int(earlier[-1]) if len(earlier) else NONE

    @cached_property
    def _versions(self) -> tuple[np.ndarray, np.ndarray]:
        return column(self._ledger.versions.blob).copy(), column(self._ledger.versions.edit).copy()
