"""Which earlier upstream commits changed the lines that an edit touches. Git cannot pick the edit without those."""

from collections.abc import Iterable

import numpy as np

from bugrank.miners.git.hunks import BareHunk, parse_bare_hunks
from bugrank.miners.git.scratch import scratch_on
from bugrank.miners.history.history import History
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.patches import diff_edits


class Overlaps:
    """Follows files of any kind, tests too, through the commits after a fork."""

    def __init__(self, history: History, fork: int) -> None:
        self._history, self._edits = history, history.log.edits
        later = history.log.edits_of(fork + 1, len(history.log))
        self._later = np.arange(later.start, later.stop)
        self._earlier_commits: dict[int, list[int]] = {}  # by edit
        self._followed: set[int] = set()

    def before(self, edit: int) -> list[int]:
        self.follow([edit])
        return self._earlier_commits.get(edit, [])

    def follow(self, edits: Iterable[int]) -> None:
        """Read ahead the files of some edits, in one run of git."""
        history, all_edits = self._history, self._edits
        files = set(history.files[list(edits)].tolist()) - self._followed
        if not files:
            return
        self._followed |= files
        own = self._later[np.isin(history.files[self._later], list(files)) & all_edits.edited[self._later]]
        sizes = np.stack([all_edits.old_size[own], all_edits.new_size[own]])
        is_readable = (sizes.min(axis=0) >= 0) & (sizes.max(axis=0) <= MAX_FOLLOWED_BYTES)
        is_merge = history.log.commits.is_merge[all_edits.commit[own]]
        is_new_version = ~np.isin(all_edits.new_blob[own], all_edits.new_blob[own[~is_merge]])
        with scratch_on(history.repository, history.revision) as scratch:
            patches = diff_edits(scratch, history, own[is_readable & (~is_merge | is_new_version)])
        for file in files:
            self._follow_file([edit for edit in own[history.files[own] == file].tolist() if edit in patches], patches)

    def _follow_file(self, edits: list[int], patches: dict[int, bytes]) -> None:
        """Each version has an owner for each gap between lines, as git also refuses changes that only touch."""
        owners_in: dict[str, np.ndarray] = {}
        for edit in edits:
            old_blob, new_blob = self._history.log.blobs(edit)
            old, hunks = owners_in.get(old_blob, np.zeros(0, np.int32)), parse_bare_hunks(patches[edit])
            touched = [old[hunk.start : hunk.end + 1] for hunk in hunks] if hunks else [old]
            owners = np.setdiff1d(np.concatenate(touched), [NONE]).tolist()
            self._earlier_commits[edit] = sorted({commit for owner in owners for commit in self._commits_of(owner)})
            owners_in.setdefault(new_blob, _after(old, hunks, edit))

    def _commits_of(self, edit: int) -> list[int]:
        """A merge stands for the commits of its branch that changed the file."""
        log, commit = self._history.log, int(self._edits.commit[edit])
        if not log.commits.is_merge[commit]:
            return [commit]
        brought = log.edits_of(commit - log.commits.brought[commit], commit)
        return self._edits.commit[brought][self._history.files[brought] == self._history.files[edit]].tolist()


def _after(old: np.ndarray, hunks: list[BareHunk], edit: int) -> np.ndarray:
    """The length of a file at the fork is not known, so gaps beyond the end belong to nobody."""
    old = np.pad(old, (0, max(hunks[-1].end + 1 - len(old), 0) if hunks else 0), constant_values=NONE)
    pieces, done = [], 0
    for hunk in hunks:
        pieces += [old[done : hunk.start], np.full(hunk.size + 1, edit, np.int32)]
        done = hunk.end + 1
    return np.concatenate([*pieces, old[done:]])
