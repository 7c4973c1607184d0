"""Finding the version that an edit starts from. That goes by content, so no step needs a commit's parents."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict

import numpy as np

from bugrank.extractors.endings import dialect_number
from bugrank.extractors.pairs import distinct, is_among
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.history.history import History
from bugrank.miners.lines.batch_texts import Edit
from bugrank.miners.lines.ledger import NONE, Ledger, column

# A merged file is made of the main line's version and of this many from branches.
_BRANCH_TIPS = 5


class VersionIndex:
    """It serves the `coming` edits only. Arrays stand in for dicts and tuples, which would outweigh the ledger."""

    def __init__(self, history: History, ledger: Ledger, coming: np.ndarray) -> None:
        self._history, self._ledger, edits = history, ledger, history.log.edits
        blobs = distinct(np.append(blob_starts(edits.old_blob[coming]), blob_starts(edits.new_blob[coming])))
        self._blobs, self._newest = array("q", blobs.tobytes()), array("i", [NONE]) * len(blobs)
        older = np.flatnonzero(is_among(column(ledger.versions.blob), blobs))
        np.maximum.at(column(self._newest), blobs.searchsorted(column(ledger.versions.blob)[older]), older)
        # By file: the main line's commits that changed it, and the version that each left.
        self._landed: dict[int, tuple[array[int], array[int]]] = defaultdict(lambda: (array("i"), array("i")))
        self._tips = defaultdict[int, list[int]](list)  # by file: branch versions that nothing was built on
        self._recall(np.isin(history.files[: len(ledger.version_after)], history.files[coming]))

    def _recall(self, is_wanted: np.ndarray) -> None:
        """Work out from the ledger's wanted edits what a pass that had never stopped would know."""
        history, ledger = self._history, self._ledger
        commit_of, on_main_line = history.log.edits.commit, history.log.commits.on_main_line
        after = column(ledger.version_after)
        landed = np.flatnonzero(is_wanted & (after != NONE) & on_main_line[commit_of[: len(after)]])
        for file, commit, version in zip(*(c[landed].tolist() for c in (history.files, commit_of, after)), strict=True):
            self.note_landing(file, commit, version)
        edit_of = column(ledger.versions.edit)
        aside = np.flatnonzero(is_wanted[edit_of] & ~on_main_line[commit_of[edit_of]])
        for version, file in zip(aside.tolist(), history.files[edit_of[aside]].tolist(), strict=True):
            self._add_tip(file, version)

    def open(self, edit: Edit, blob: int, base: int, readable: bool = True) -> int:
        """Start a version in the ledger."""
        version = self._ledger.open_version(edit.number, blob, base, dialect_number(edit.dialect), readable)
        self._newest[bisect_left(self._blobs, blob)] = version
        if not edit.on_main_line:
            self._add_tip(edit.file, version)
        return version

    def note_landing(self, file: int, commit: int, version: int) -> None:
        commits, versions = self._landed[file]
        commits.append(commit)
        versions.append(version)

    def known(self, edit: Edit, blob: int) -> int:
        """Find a version with this content that was read in the edit's dialect. A rename can change that."""
        version = self._with_content(edit, blob)
        is_usable = version != NONE and self._ledger.versions.dialect[version] == dialect_number(edit.dialect)
        return version if is_usable else NONE

    def newest_with(self, blob: int) -> int:
        return self._newest[bisect_left(self._blobs, blob)]

    def on_main_line(self, edit: Edit) -> int:
        """Find the file's version on the main line, as the commit knew that."""
        commits, versions = self._landed[edit.file]
        at = bisect_right(commits, edit.fork)
        return versions[at - 1] if at else NONE

    def sides(self, edit: Edit) -> list[int]:
        """List the versions that a merge may have made the file of. The first is the main line's, or NONE."""
        return [self.on_main_line(edit), *reversed(self._tips[edit.file])]

    def _with_content(self, edit: Edit, blob: int) -> int:
        """A revert makes a second version with the same content, so prefer that of an ancestor."""
        history, versions = self._history, self._ledger.versions
        newest, landed = self.newest_with(blob), self.on_main_line(edit)
        if landed in (NONE, newest) or versions.blob[landed] != blob:
            return newest
        if edit.on_main_line:
            return landed
        made_by = versions.edit[newest]
        same_branch = history.landing[history.log.edits.commit[made_by]] == history.landing[edit.commit]
        return newest if same_branch and history.files[made_by] == edit.file else landed

    def _add_tip(self, file: int, version: int) -> None:
        base = self._ledger.versions.base[version]
        self._tips[file] = [*(tip for tip in self._tips[file] if tip != base), version][-_BRANCH_TIPS:]
