"""Reading only the files that a question is about, and the files from which its lines came.

What is read follows from the question alone, never from what the cache holds, so neither does the answer.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress
from bugrank.extractors.pairs import is_among
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.history.history import History
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.diffing import SKIPPED
from bugrank.miners.lines.donors import donor_edits
from bugrank.miners.lines.reading import Saved, continue_authorship, edit_kinds, read_authorship, read_edits

# All is read if it has no more edits, or if a larger share of them is needed: that ledger serves every later question.
_FEW_EDITS, _LARGEST_SHARE = 6000, 0.15
_TO_THE_END = np.iinfo(np.int32).max

Kept = Callable[[str, Callable[[], Authorship]], Authorship]  # gives what a session holds by that name, or reads it


class LineReader:
    """Reads one command's histories, which start alike. The first goes through the cache; the others go on from it.

    It reads parts until one question needs the whole, and from then on always the whole.
    """

    def __init__(self, cache: Cache, progress: Progress, reads_all: bool = False, kept: Kept | None = None) -> None:
        self._cache, self._progress, self._reads_all = cache, progress, reads_all
        self._kept: Kept = kept or (lambda _, read: read())
        self._last_commit_of: dict[int, int] = {}  # by file: how far it is followed
        self._first: Authorship | None = None  # what later reads go on from

    def read(self, history: History, files: np.ndarray, lines_in: Callable[[Authorship], np.ndarray]) -> Authorship:
        """Read the whole past of some files. `lines_in` picks the lines whose authors must be right."""
        if not self._reads_all:
            if part := self.read_part(history, files, lines_in):
                self._first = self._first or part
                return part
            self._reads_all, self._first = True, None  # a whole cannot go on from a part
        whole = self.read_all(history)
        self._first = self._first or whole
        return whole

    def read_all(self, history: History) -> Authorship:
        """Read every file. Later calls of `read` may still read parts."""
        if self._first is None or not self._first.is_whole:
            return self._kept("authorship", partial(read_authorship, history, self._cache, self._progress))
        if self._first.history.revision == history.revision:
            return self._first
        return continue_authorship(self._first, history, self._progress)

    def read_part(
        self, history: History, files: np.ndarray, lines_in: Callable[[Authorship], np.ndarray]
    ) -> Authorship | None:
        """None if it is better to read all."""
        all_kinds = edit_kinds(history)
        if (edits := np.count_nonzero(all_kinds)) <= _FEW_EDITS:
            return None
        self._last_commit_of |= dict.fromkeys(files.tolist(), _TO_THE_END)
        while np.count_nonzero(kinds := self._kinds(history, all_kinds)) <= _LARGEST_SHARE * edits:
            name = f"lines of {sorted(self._last_commit_of.items())}"
            authorship = self._kept(name, partial(self._read, history, kinds, left_out=kinds != all_kinds))
            if not len(donors := donor_edits(authorship, lines_in(authorship))):
                return authorship
            self._follow_until(history, donors)
        return None

    def _read(self, history: History, kinds: np.ndarray, left_out: np.ndarray) -> Authorship:
        repository, cache, first = history.repository, self._cache, self._first
        if first:
            saved = Saved.of(first.history, edit_kinds(first.history) * ~first.left_out, first.ledger)
            return Authorship(history, read_edits(history, kinds, saved, self._progress, None).ledger, left_out)
        key = ["lines", repository.identity(), sorted(repository.shallow), sorted(self._last_commit_of.items())]
        cached = Saved.from_bytes(cache.read("history", key))
        read = read_edits(history, kinds, cached, self._progress, partial(cache.write, "history", key))
        return Authorship(history, read.ledger, left_out)

    def _kinds(self, history: History, all_kinds: np.ndarray) -> np.ndarray:
        while True:
            # The last entry is for NO_FILE.
            last_commit_of = np.full(max([history.files.max(), *self._last_commit_of]) + 2, -1, np.int32)
            last_commit_of[list(self._last_commit_of)] = list(self._last_commit_of.values())
            is_followed = (all_kinds != SKIPPED) & (history.log.edits.commit <= last_commit_of[history.files])
            if not len(makers := _makers_of_versions(history, is_followed, (all_kinds != SKIPPED) & ~is_followed)):
                return all_kinds * is_followed
            self._follow_until(history, makers)

    def _follow_until(self, history: History, edits: np.ndarray) -> None:
        for file, commit in zip(history.files[edits].tolist(), history.log.edits.commit[edits].tolist(), strict=True):
            self._last_commit_of[file] = max(commit, self._last_commit_of.get(file, 0))


def _makers_of_versions(history: History, is_followed: np.ndarray, is_left_out: np.ndarray) -> np.ndarray:
    """Find the edits that made, as another file, a version that a followed edit starts from or that a merge takes."""
    edits, followed = history.log.edits, np.flatnonzero(is_followed)
    is_taken = history.log.commits.is_merge[edits.commit[followed]] | ~edits.edited[followed]
    old, new = blob_starts(edits.old_blob[followed]), blob_starts(edits.new_blob[followed])
    needed = np.setdiff1d(np.append(old, new[is_taken]), np.append(new[~is_taken], 0))
    others = np.flatnonzero(is_left_out & edits.edited) if len(needed) else followed[:0]
    return others[is_among(blob_starts(edits.new_blob[others]), needed)]
