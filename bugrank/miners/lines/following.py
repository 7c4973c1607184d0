"""Following files from version to version, along the main line and through its branches."""

from __future__ import annotations

from array import array
from collections import defaultdict

import numpy as np

from bugrank.extractors.endings import Dialect
from bugrank.miners.git.diffs import NEW, OLD
from bugrank.miners.history.history import History
from bugrank.miners.lines.batch_texts import BatchTexts, Edit
from bugrank.miners.lines.diffing import READABLE
from bugrank.miners.lines.inline_tests import mark_inline_tests
from bugrank.miners.lines.ledger import NONE, Ledger, column
from bugrank.miners.lines.lexing_ahead import Diffs
from bugrank.miners.lines.matching.job import Collected, Job, Version, job_of
from bugrank.miners.lines.version_index import VersionIndex
from bugrank.miners.lines.writing import assemble, write_hunks, write_merged_hunks


class Follower:
    """Adds the `coming` edits to a ledger, batch by batch. This is the part of the pass that must run in order."""

    restores_authors = True
    _texts: BatchTexts
    _collected: Collected

    def __init__(self, history: History, ledger: Ledger, coming: np.ndarray) -> None:
        self._history, self._ledger, self._index = history, ledger, VersionIndex(history, ledger, coming)

    def to_lex(self, texts: BatchTexts, parts: int) -> list[Diffs]:
        """Share out the next batch by file, into so many parts for each dialect."""
        shares = defaultdict[tuple[Dialect, int], list[Edit]](list)
        for edit in texts.edits:
            if edit.kind == READABLE and (not edit.by_merge or edit.number in texts.patches):
                shares[edit.dialect, edit.file % parts].append(edit)
        return [
            Diffs(
                dialect,
                [(edit.number, edit.blobs, texts.patches.get(edit.number)) for edit in edits],
                self._known_states(edits),
                self._history.repository.objects,
            )
            for (dialect, _), edits in shares.items()
        ]

    def _known_states(self, edits: list[Edit]) -> dict[str, bytes]:
        found, seen = {}, {""}
        for edit in edits:
            if edit.blobs[OLD] not in seen and self._is_readable(base := self._index.known(edit, edit.old_blob)):
                found[edit.blobs[OLD]] = self._states(self._ledger.lines_of(base))
            seen.update(edit.blobs)
        return found

    def add(self, texts: BatchTexts) -> Job:
        """Enter a batch's versions and lines. Matching those is left as a job, which later batches need not await."""
        ledger, first_version = self._ledger, len(self._ledger.versions.edit)
        self._texts, self._collected = texts, Collected(len(ledger.lines.key))
        for edit in texts.edits:
            version = self._merged(edit) if edit.by_merge else self._edited(edit)
            ledger.skip_to(edit.number)
            ledger.version_after.append(version)
            if version != NONE and edit.on_main_line:
                self._index.note_landing(edit.file, edit.commit, version)
        mark_inline_tests(self._history, ledger, first_version)
        return job_of(self._collected, ledger, self._history.repository.objects)

    def _merged(self, edit: Edit) -> int:
        """A merge mostly takes one side's version as it is. Otherwise its lines are looked for on both sides."""
        if edit.new_path < 0:
            return NONE
        if (version := self._index.known(edit, edit.new_blob)) != NONE:
            return version
        ledger, sides, base = self._ledger, self._index.sides(edit), self._base_of(edit)
        if edit.on_main_line and edit.old_path >= 0 and sides[0] == base == NONE:
            # The main line's version is older than what is read. Without it, its lines would pass for the merge's own.
            sides[0] = base = self._assembled(edit, OLD, sides, author_known=False)
        if edit.number in self._texts.patches and self._is_readable(base):
            old = ledger.lines_of(base)
            if diff := self._texts.diff(edit, self._states(old)):
                version = self._index.open(edit, edit.new_blob, base)
                write_merged_hunks(ledger, old, *diff, list(map(ledger.lines_of, sides[1:])))
                return version
        return self._assembled(edit, NEW, sides, author_known=True)

    def _edited(self, edit: Edit) -> int:
        ledger, index, base = self._ledger, self._index, self._base_of(edit)
        if base == NONE and edit.old_path >= 0:  # a merge on the branch made it, or it was not followed
            base = self._assembled(edit, OLD, index.sides(edit), author_known=False)
        if edit.old_blob == edit.new_blob:
            return base
        old, first = ledger.lines_of(base), len(ledger.lines.key)
        base_is_known = base == NONE or self._is_readable(base)
        if edit.new_path < 0:
            version = index.open(edit, 0, NONE)
            if base_is_known:
                self._collected.add(version, self._described(edit, old), [(0, len(old), 0, 0, b"")], first, None)
            return NONE
        if not base_is_known:
            return self._assembled(edit, NEW, [base], author_known=False)
        if not (diff := self._texts.diff(edit, self._states(old))):
            return index.open(edit, edit.new_blob, base, readable=False)
        version, (hunks, added) = index.open(edit, edit.new_blob, base), diff
        write_hunks(ledger, hunks, added)
        self._collected.add(version, self._described(edit, old), hunks, first, added.code)
        return version

    def _assembled(self, edit: Edit, side: int, sides: list[int], author_known: bool) -> int:
        """Enter the OLD or the NEW side of an edit from its text, with the lines that it shares with some versions."""
        ledger, blob = self._ledger, edit.new_blob if side == NEW else edit.old_blob
        if (lines := self._texts.whole(edit, side)) is None:
            return self._index.open(edit, blob, sides[0], readable=False)
        sources = [ledger.lines_of(each) for each in sides if each != NONE]
        version = self._index.open(edit, blob, NONE)
        assemble(ledger, lines, sources, author_known)
        return version

    def _base_of(self, edit: Edit) -> int:
        return self._index.known(edit, edit.old_blob) if edit.old_path >= 0 else NONE

    def _is_readable(self, version: int) -> bool:
        return version != NONE and bool(self._ledger.versions.readable[version])

    def _states(self, lines: array[int]) -> bytes:
        return column(self._ledger.lines.open_after).take(column(lines)).tobytes()

    def _described(self, edit: Edit, base: array[int]) -> Version:
        path = self._history.log.paths[edit.new_path if edit.new_path >= 0 else edit.old_path]
        return Version(edit.commit, path, edit.blobs, edit.dialect, base)
