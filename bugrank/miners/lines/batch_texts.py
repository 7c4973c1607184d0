"""A batch's lines as the ledger asks for them: from what was lexed ahead, or else lexed now."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bugrank.extractors.endings import UNKNOWN, Dialect, dialect_of, may_be_script, script_dialect
from bugrank.extractors.sources import source_text
from bugrank.miners.git.diffs import NEW, OLD, blob_starts
from bugrank.miners.git.hunks import BlobPair
from bugrank.miners.history.history import History
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES, Batch
from bugrank.miners.lines.lexing import Hunk, read_diff
from bugrank.miners.lines.lexing_ahead import Lexed
from bugrank.miners.lines.traits import Traits, read_whole, traits_of


class Edit(NamedTuple):
    number: int
    commit: int
    file: int
    old_path: int
    new_path: int
    old_blob: int  # the start of its id
    new_blob: int
    kind: int  # see diffing.py
    by_merge: bool
    on_main_line: bool
    fork: int
    blobs: BlobPair
    dialect: Dialect


class BatchTexts:
    def __init__(self, history: History, batch: Batch, kinds: np.ndarray) -> None:
        self._history, self._contents, self.patches = history, batch.contents, batch.patches
        self._lexed_of: dict[int, Lexed] = {}  # by edit
        self.edits = self._edits_of(batch.edits, kinds)

    def take(self, lexed: Lexed) -> None:
        self._lexed_of |= dict.fromkeys([*lexed.diffs, *lexed.wholes], lexed)

    def diff(self, edit: Edit, states: bytes) -> tuple[list[Hunk], Traits] | None:
        """Give an edit's hunks and the lines that they add, or None if it cannot be read."""
        if (lexed := self._lexed_of.get(edit.number)) and edit.number in lexed.diffs:
            checksum, hunks, start, stop = lexed.diffs[edit.number]
            # Two versions with one content can differ in a state, and the answer must not depend on the batches.
            if checksum == crc32(states):
                return hunks, lexed.traits.part(start, stop)
        patch = self.patches.get(edit.number, b"")
        diff = read_diff(patch, states, edit.dialect, partial(self._texts, edit, OLD, NEW))
        return diff and (diff.hunks, traits_of([diff.added], edit.dialect))

    def whole(self, edit: Edit, side: int) -> Traits | None:
        """Give all lines of an edit's OLD or NEW side, or None if it cannot be read."""
        if side == OLD and (lexed := self._lexed_of.get(edit.number)) and edit.number in lexed.wholes:
            return lexed.traits.part(*lexed.wholes[edit.number])
        (text,) = self._texts(edit, side)
        return None if text is None else traits_of([read_whole(text, edit.dialect)], edit.dialect)

    def _edits_of(self, numbers: np.ndarray, kinds: np.ndarray) -> list[Edit]:
        log, edits, commits = self._history.log, self._history.log.edits, self._history.log.commits
        commit, paths = edits.commit[numbers], edits.path[numbers].tolist()
        columns = [numbers, commit, self._history.files[numbers], edits.old_path[numbers], edits.new_path[numbers]]
        columns += (blob_starts(edits.old_blob[numbers]), blob_starts(edits.new_blob[numbers]))
        columns += (kinds[numbers], commits.is_merge[commit], commits.on_main_line[commit], commits.fork[commit])
        by_path = {path: dialect_of(log.paths[path]) for path in set(paths)}
        dialects = [
            self._script_dialect(edit) if by_path[path] == UNKNOWN and may_be_script(log.paths[path]) else by_path[path]
            for edit, path in zip(numbers.tolist(), paths, strict=True)
        ]
        return list(map(Edit, *(values.tolist() for values in columns), log.blobs_of(numbers), dialects))

    def _script_dialect(self, edit: int) -> Dialect:
        side = NEW if self._history.log.edits.new_path[edit] >= 0 else OLD
        return script_dialect(self._read(edit, [side])[0] or b"")

    def _texts(self, edit: Edit, *sides: int) -> list[bytes | None]:
        return [content and source_text(content, edit.dialect) for content in self._read(edit.number, sides)]

    def _read(self, edit: int, sides: Sequence[int]) -> list[bytes | None]:
        """Give None for a version that is missing or too large. An absent one is empty."""
        log, ahead = self._history.log, self._contents
        blobs, sizes = log.blobs(edit), (log.edits.old_size[edit], log.edits.new_size[edit])
        wanted = [blobs[side] if 0 <= sizes[side] <= MAX_FOLLOWED_BYTES else None for side in sides]
        read = dict(self._history.repository.read_blobs(blob for blob in wanted if blob and blob not in ahead))
        return [None if blob is None else ahead.get(blob, read.get(blob, b"")) for blob in wanted]
