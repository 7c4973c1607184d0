"""Following files from version to version, along the main line and through its branches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bugrank.extractors.endings import Dialect, dialect_of
from bugrank.extractors.layout import same_code
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.git.hunks import BareHunk, parse_bare_hunks
from bugrank.miners.history.history import History
from bugrank.miners.lines.diffing import UNREADABLE, Batch
from bugrank.miners.lines.inline_tests import mark_inline_tests
from bugrank.miners.lines.ledger import NONE, Ledger, column
from bugrank.miners.lines.matching import match_lines
from bugrank.miners.lines.replacements import Collected, Replacements
from bugrank.miners.lines.writing import assemble, hunks_between, read_hunks, write_hunks, write_merged_hunks

MAX_FOLLOWED_BYTES = 2 * 2**20
# A merged file is made of the main line's version and of this many from branches.
_BRANCH_TIPS = 5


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


def _edits_of(history: History, numbers: np.ndarray, kinds: np.ndarray) -> Iterator[Edit]:
    edits, commits = history.log.edits, history.log.commits
    commit = edits.commit[numbers]
    columns = [numbers, commit, history.files[numbers], edits.old_path[numbers], edits.new_path[numbers]]
    columns += (blob_starts(edits.old_blob[numbers]), blob_starts(edits.new_blob[numbers]))
    columns += (kinds[numbers] != UNREADABLE, commits.is_merge[commit], commits.on_main_line[commit])
    return map(Edit, *(values.tolist() for values in (*columns, commits.fork[commit])))


class Follower:
    """Adds commits to a ledger. A version is found by its content, so no step needs a commit's parents."""

    def __init__(self, history: History, ledger: Ledger, kinds: np.ndarray) -> None:
        self._history, self._ledger, self._kinds = history, ledger, kinds
        self._batch, self._collected = Batch(np.zeros(0, int), {}, {}), Collected(ledger)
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

    def add(self, batch: Batch) -> None:
        self._batch, self._collected = batch, Collected(self._ledger)
        ledger, first_version = self._ledger, len(self._ledger.versions.edit)
        for edit in _edits_of(self._history, batch.edits, self._kinds):
            version = self._merged(edit) if edit.by_merge else self._edited(edit)
            ledger.version_after.extend([NONE] * (edit.number - len(ledger.version_after)) + [version])
            if version != NONE and edit.on_main_line:
                self._landed[edit.file].append((edit.commit, version))
        if self._collected.dialects:
            match_lines(Replacements(ledger, self._collected, self._history.log.edits.commit), self._has_same_code)
        mark_inline_tests(self._history, ledger, first_version)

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
            if added := read_hunks(ledger, old, hunks, self._dialect(edit)):
                version = self._open(edit, edit.new_blob, base)
                write_merged_hunks(ledger, old, hunks, added, list(map(ledger.lines_of, sides[1:])))
                return version
        content = self._new_content(edit) if edit.readable else None
        return self._assembled(edit, edit.new_blob, content, sides, author_known=True)

    def _edited(self, edit: Edit) -> int:
        ledger, log = self._ledger, self._history.log
        base = self._known(edit, edit.old_blob) if edit.old_path >= 0 else NONE
        if base == NONE and edit.old_path >= 0:  # a merge on the branch made it, or it was not followed
            content = self._content(log.blobs(edit.number)[0], log.edits.old_size[edit.number])
            base = self._assembled(edit, edit.old_blob, content, self._sides(edit), author_known=False)
        if edit.old_blob == edit.new_blob:
            return base
        dialect, old = self._dialect(edit), ledger.lines_of(base)
        base_is_known = base == NONE or bool(ledger.versions.readable[base])
        first = len(ledger.lines.key)
        if edit.new_path < 0:
            version = self._open(edit, 0, NONE)
            if base_is_known:
                self._collected.add(version, dialect, old, [BareHunk(0, len(old), 0, 0)], first, None)
            return NONE
        hunks = self._hunks(edit) if base_is_known else []
        if added := read_hunks(ledger, old, hunks, dialect):
            version = self._open(edit, edit.new_blob, base)
            write_hunks(ledger, hunks, added)
            self._collected.add(version, dialect, old, hunks, first, added.code.lines)
            return version
        version = self._assembled(edit, edit.new_blob, self._new_content(edit), [base], author_known=base_is_known)
        if base_is_known and ledger.versions.readable[version]:
            self._collected.add(version, dialect, old, hunks_between(ledger, version, old), first, None)
        return version

    def _hunks(self, edit: Edit) -> list[BareHunk]:
        return parse_bare_hunks(self._batch.patches.get(edit.number, b""))

    def _known(self, edit: Edit, blob: int) -> int:
        """Find a version with this content. A revert makes a second one, so prefer that of an ancestor."""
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

    def _assembled(self, edit: Edit, blob: int, content: bytes | None, sides: list[int], author_known: bool) -> int:
        ledger = self._ledger
        if content is None or b"\0" in content[:8000]:  # git's own test for a binary file
            return self._open(edit, blob, sides[0], readable=False)
        sources = [ledger.lines_of(side) for side in sides if side != NONE]
        version = self._open(edit, blob, NONE)
        assemble(ledger, content, self._dialect(edit), sources, author_known)
        return version

    def _open(self, edit: Edit, blob: int, base: int, readable: bool = True) -> int:
        version = self._by_blob[blob] = self._ledger.open_version(edit.number, blob, base, readable)
        if not edit.on_main_line:
            self._add_tip(edit.file, version)
        return version

    def _add_tip(self, file: int, version: int) -> None:
        base = self._ledger.versions.base[version]
        self._tips[file] = [*(tip for tip in self._tips[file] if tip != base), version][-_BRANCH_TIPS:]

    def _dialect(self, edit: Edit) -> Dialect:
        return self._dialects[edit.new_path if edit.new_path >= 0 else edit.old_path]

    def _new_content(self, edit: Edit) -> bytes | None:
        log = self._history.log
        return self._content(log.blobs(edit.number)[1], log.edits.new_size[edit.number])

    def _content(self, blob: str, size: int) -> bytes | None:
        if not 0 < size <= MAX_FOLLOWED_BYTES:
            return None if size else b""
        if blob in self._batch.contents:
            return self._batch.contents[blob]
        return dict(self._history.repository.read_blobs([blob]))[blob]

    def _has_same_code(self, version: int) -> bool:
        log, edit = self._history.log, self._ledger.versions.edit[version]
        old, new = (content or b"" for _, content in self._history.repository.read_blobs(log.blobs(edit)))
        return same_code(log.paths[log.edits.new_path[edit]], old, new)
