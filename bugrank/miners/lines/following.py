"""Following files from version to version, along the main line and through its branches."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bugrank.extractors.endings import UNKNOWN, Dialect, dialect_number, dialect_of, may_be_script, script_dialect
from bugrank.extractors.sources import source_text
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.git.hunks import BareHunk, parse_bare_hunks
from bugrank.miners.history.history import History
from bugrank.miners.lines.diffing import UNREADABLE, Batch
from bugrank.miners.lines.inline_tests import mark_inline_tests
from bugrank.miners.lines.ledger import NONE, Ledger, column
from bugrank.miners.lines.matching.job import Collected, Job, Version, job_of
from bugrank.miners.lines.writing import (
    assemble,
    compare_texts,
    describe_lines,
    read_hunks,
    write_hunks,
    write_merged_hunks,
)

MAX_FOLLOWED_BYTES = 2 * 2**20
# A merged file is made of the main line's version and of this many from branches.
_BRANCH_TIPS = 5
OLD, NEW = 0, 1  # the sides of an edit


class Edit(NamedTuple):
    number: int
    commit: int
    file: int
    old_path: int
    new_path: int
    old_blob: int
    new_blob: int
    readable: bool
    by_merge: bool
    on_main_line: bool
    fork: int
    dialect: Dialect


def _edits_of(
    history: History, numbers: np.ndarray, kinds: np.ndarray, dialect: Callable[[int], Dialect]
) -> Iterator[Edit]:
    edits, commits = history.log.edits, history.log.commits
    commit = edits.commit[numbers]
    columns = [numbers, commit, history.files[numbers], edits.old_path[numbers], edits.new_path[numbers]]
    columns += (blob_starts(edits.old_blob[numbers]), blob_starts(edits.new_blob[numbers]))
    columns += (kinds[numbers] != UNREADABLE, commits.is_merge[commit], commits.on_main_line[commit])
    return map(Edit, *(values.tolist() for values in (*columns, commits.fork[commit])), map(dialect, numbers.tolist()))


class Follower:
    """Adds commits to a ledger. A version is found by its content, so no step needs a commit's parents."""

    restores_authors = True

    def __init__(self, history: History, ledger: Ledger, kinds: np.ndarray) -> None:
        self._history, self._ledger, self._kinds = history, ledger, kinds
        self._batch, self._collected = Batch(np.zeros(0, int), {}, {}), Collected(0)
        self._dialects = [dialect_of(path) for path in history.log.paths]
        self._by_blob = dict(zip(ledger.versions.blob, range(len(ledger.versions.blob)), strict=True))
        self._landed: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by file: commit and version
        self._tips: dict[int, list[int]] = defaultdict(list)  # by file: branch versions that nothing was built on
        self._recall()

    def _recall(self) -> None:
        """Work out from the ledger what a pass that had never stopped would know."""
        history, ledger = self._history, self._ledger
        commit_of, on_main_line = history.log.edits.commit, history.log.commits.on_main_line
        after = column(ledger.version_after)
        landed = np.flatnonzero((after != NONE) & on_main_line[commit_of[: len(after)]])
        for file, commit, version in zip(*(c[landed].tolist() for c in (history.files, commit_of, after)), strict=True):
            self._landed[file].append((commit, version))
        edit_of = column(ledger.versions.edit)
        aside = np.flatnonzero(~on_main_line[commit_of[edit_of]])
        for version, file in zip(aside.tolist(), history.files[edit_of[aside]].tolist(), strict=True):
            self._add_tip(file, version)

    def add(self, batch: Batch) -> Job:
        """Enter a batch's versions and lines. Matching those is left as a job, which later batches need not await."""
        ledger, first_version = self._ledger, len(self._ledger.versions.edit)
        self._batch, self._collected = batch, Collected(len(ledger.lines.key))
        for edit in _edits_of(self._history, batch.edits, self._kinds, self._dialect):
            version = self._merged(edit) if edit.by_merge else self._edited(edit)
            ledger.version_after.extend([NONE] * (edit.number - len(ledger.version_after)) + [version])
            if version != NONE and edit.on_main_line:
                self._landed[edit.file].append((edit.commit, version))
        describe_lines(ledger)
        mark_inline_tests(self._history, ledger, first_version)
        return job_of(self._collected, ledger, self._history.repository.objects)

    def _merged(self, edit: Edit) -> int:
        """A merge mostly takes one side's version as it is. Otherwise its lines are looked for on both sides."""
        if edit.new_path < 0:
            return NONE
        if (version := self._known(edit, edit.new_blob)) != NONE:
            return version
        ledger, sides = self._ledger, self._sides(edit)
        base = self._known(edit, edit.old_blob) if edit.old_path >= 0 else NONE
        if base != NONE and ledger.versions.readable[base]:
            old, hunks = ledger.lines_of(base), self._hunks(edit)
            if added := read_hunks(ledger, old, hunks, edit.dialect):
                version = self._open(edit, edit.new_blob, base)
                write_merged_hunks(ledger, old, hunks, added, list(map(ledger.lines_of, sides[1:])))
                return version
        return self._assembled(edit, NEW, sides, author_known=True)

    def _edited(self, edit: Edit) -> int:
        ledger = self._ledger
        base = self._known(edit, edit.old_blob) if edit.old_path >= 0 else NONE
        if base == NONE and edit.old_path >= 0:  # a merge on the branch made it, or it was not followed
            base = self._assembled(edit, OLD, self._sides(edit), author_known=False)
        if edit.old_blob == edit.new_blob:
            return base
        old, first = ledger.lines_of(base), len(ledger.lines.key)
        base_is_known = base == NONE or bool(ledger.versions.readable[base])
        if edit.new_path < 0:
            version = self._open(edit, 0, NONE)
            if base_is_known:
                self._collected.add(version, self._described(edit, old), [BareHunk(0, len(old), 0, 0)], first, None)
            return NONE
        if not base_is_known:
            return self._assembled(edit, NEW, [base], author_known=False)
        hunks = self._hunks(edit)
        if not (added := read_hunks(ledger, old, hunks, edit.dialect)):
            old_text, new_text = self._texts(edit, OLD, NEW)
            if old_text is None or new_text is None:
                return self._open(edit, edit.new_blob, base, readable=False)
            hunks, added = compare_texts(ledger, old, old_text, new_text, edit.dialect)
        version = self._open(edit, edit.new_blob, base)
        write_hunks(ledger, hunks, added)
        self._collected.add(version, self._described(edit, old), hunks, first, added.code.lines)
        return version

    def _described(self, edit: Edit, base: array[int]) -> Version:
        log = self._history.log
        path = log.paths[edit.new_path if edit.new_path >= 0 else edit.old_path]
        return Version(edit.commit, path, log.blobs(edit.number), edit.dialect, base)

    def _hunks(self, edit: Edit) -> list[BareHunk]:
        return parse_bare_hunks(self._batch.patches.get(edit.number, b""))

    def _known(self, edit: Edit, blob: int) -> int:
        """Find a version with this content that was read in the edit's dialect. A rename can change that."""
        version = self._with_content(edit, blob)
        return (
            version
            if version != NONE and self._ledger.versions.dialect[version] == dialect_number(edit.dialect)
            else NONE
        )

    def _with_content(self, edit: Edit, blob: int) -> int:
        """A revert makes a second version with the same content, so prefer that of an ancestor."""
        history, versions = self._history, self._ledger.versions
        newest, landed = self._by_blob.get(blob, NONE), self._on_main_line(edit)
        if landed in (NONE, newest) or versions.blob[landed] != blob:
            return newest
        if edit.on_main_line:
            return landed
        made_by = versions.edit[newest]
        same_branch = history.landing[history.log.edits.commit[made_by]] == history.landing[edit.commit]
        return newest if same_branch and history.files[made_by] == edit.file else landed

    def _on_main_line(self, edit: Edit) -> int:
        """Find the file's version on the main line, as the commit knew that."""
        landed = self._landed[edit.file]
        at = bisect_right(landed, (edit.fork + 1, NONE))
        return landed[at - 1][1] if at else NONE

    def _sides(self, edit: Edit) -> list[int]:
        return [self._on_main_line(edit), *reversed(self._tips[edit.file])]

    def _assembled(self, edit: Edit, side: int, sides: list[int], author_known: bool) -> int:
        """Enter the OLD or the NEW side of an edit from its text, with the lines that it shares with some versions."""
        ledger, blob = self._ledger, edit.new_blob if side == NEW else edit.old_blob
        (text,) = self._texts(edit, side)
        if text is None:
            return self._open(edit, blob, sides[0], readable=False)
        sources = [ledger.lines_of(each) for each in sides if each != NONE]
        version = self._open(edit, blob, NONE)
        assemble(ledger, text, edit.dialect, sources, author_known)
        return version

    def _open(self, edit: Edit, blob: int, base: int, readable: bool = True) -> int:
        version = self._by_blob[blob] = self._ledger.open_version(
            edit.number, blob, base, dialect_number(edit.dialect), readable
        )
        if not edit.on_main_line:
            self._add_tip(edit.file, version)
        return version

    def _add_tip(self, file: int, version: int) -> None:
        base = self._ledger.versions.base[version]
        self._tips[file] = [*(tip for tip in self._tips[file] if tip != base), version][-_BRANCH_TIPS:]

    def _dialect(self, edit: int) -> Dialect:
        edits = self._history.log.edits
        side, path = (NEW, edits.new_path[edit]) if edits.new_path[edit] >= 0 else (OLD, edits.old_path[edit])
        if self._dialects[path] == UNKNOWN and may_be_script(self._history.log.paths[path]):
            return script_dialect(self._contents(edit, [side])[0] or b"")
        return self._dialects[path]

    def _texts(self, edit: Edit, *sides: int) -> list[bytes | None]:
        return [content and source_text(content, edit.dialect) for content in self._contents(edit.number, sides)]

    def _contents(self, edit: int, sides: Sequence[int]) -> list[bytes | None]:
        """Give None for a version that is missing or too large. An absent one is empty."""
        log, ahead = self._history.log, self._batch.contents
        blobs, sizes = log.blobs(edit), (log.edits.old_size[edit], log.edits.new_size[edit])
        wanted = [blobs[side] if 0 <= sizes[side] <= MAX_FOLLOWED_BYTES else None for side in sides]
        read = dict(self._history.repository.read_blobs(blob for blob in wanted if blob and blob not in ahead))
        return [None if blob is None else ahead.get(blob, read.get(blob, b"")) for blob in wanted]
