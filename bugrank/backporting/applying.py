"""Whether upstream's commits can be picked onto a branch, and after which others. This writes nothing."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bugrank.backporting.branch_files import BranchFiles
from bugrank.backporting.overlaps import Overlaps
from bugrank.common.progress import Progress
from bugrank.extractors.cores import usable_cores
from bugrank.extractors.endings import is_source
from bugrank.miners.git.three_way import merged
from bugrank.miners.history.history import History

MOST_NEEDS = 5
_Files = dict[str, bytes | None]  # by path on the branch, what picks have made of it; None for a deleted file


class Fit(NamedTuple):
    conflicts: list[str]  # the paths at which it does not apply as it is
    needs: list[int]  # commits to pick first, oldest first
    needs_suffice: bool  # it was tried after those, and applied

    @property
    def applies(self) -> bool:
        return not self.conflicts


class Applier:
    """`held` says for each upstream commit whether the branch has it."""

    def __init__(self, history: History, files: BranchFiles, fork: int, held: np.ndarray) -> None:
        self._history, self._files, self._held = history, files, held
        self._overlaps = Overlaps(history, fork)

    def fits(self, commits: Sequence[int], tried_with_needs: Collection[int], progress: Progress) -> list[Fit]:
        """Try each commit on the branch. For some, also look for all that they need; for the others, one step back."""
        conflicts = []
        with ThreadPoolExecutor(usable_cores()) as pool:
            for found in pool.map(lambda commit: self._pick(commit, {}), commits):
                conflicts.append(found)
                progress(f"Trying the commits on the branch: {len(conflicts):,} of {len(commits):,}")
        self._overlaps.follow(edit for edits in conflicts for edit in self._of_source(edits))
        fits = []
        for commit, edits in zip(commits, conflicts, strict=True):
            all_needs = self._all_needs(commit, edits) if edits and commit in tried_with_needs else None
            fits.append(
                Fit([self._upstream_path(edit) for edit in edits], all_needs or self._lacking(edits), bool(all_needs))
            )
        return fits

    def in_order(self, wanted: Sequence[tuple[int, Fit]]) -> tuple[list[int], list[int]]:
        """Give the commits that apply one after another, with their needs, and the wanted ones that do not."""
        groups = {commit: {*fit.needs, commit} for commit, fit in wanted if fit.applies or fit.needs_suffice}
        while True:
            sequence = sorted(set().union(*groups.values()))
            if (failure := self._first_failure(sequence)) is None:
                return sequence, [commit for commit, _ in wanted if commit not in sequence]
            groups = {commit: group for commit, group in groups.items() if failure[0] not in group}

    def _all_needs(self, commit: int, conflicts: list[int]) -> list[int] | None:
        """Add what each conflict rests on until none is left. None if that takes too many, or does not help."""
        needs: set[int] = set()
        while len(self._of_source(conflicts)) == len(conflicts) and (more := set(self._lacking(conflicts)) - needs):
            needs |= more
            if len(needs) > MOST_NEEDS:
                return None
            if (failure := self._first_failure([*sorted(needs), commit])) is None:
                return sorted(needs)
            conflicts = failure[1]
        return None

    def _of_source(self, edits: list[int]) -> list[int]:
        """A conflict in a changelog or a doc is no reason to pick other commits."""
        return [edit for edit in edits if is_source(self._upstream_path(edit))]

    def _lacking(self, conflicts: list[int]) -> list[int]:
        earlier = {commit for edit in self._of_source(conflicts) for commit in self._overlaps.before(edit)}
        return sorted(commit for commit in earlier if not self._held[commit])

    def _first_failure(self, commits: list[int]) -> tuple[int, list[int]] | None:
        files: _Files = {}
        return next(((commit, conflicts) for commit in commits if (conflicts := self._pick(commit, files))), None)

    def _upstream_path(self, edit: int) -> str:
        return self._history.log.paths[self._history.log.edits.path[edit]]

    def _pick(self, commit: int, files: _Files) -> list[int]:
        """Apply a commit to `files`, and give its edits that conflict."""
        log, repository, tree = self._history.log, self._history.repository, self._files.tree
        own = log.edits_of(commit, commit + 1)
        steps = [(edit, *self._paths(edit, files), *log.blobs(edit)) for edit in range(own.start, own.stop)]
        blobs = {blob for _, path, _, old, new in steps for blob in (old, new, tree.get(path))}
        contents = dict(repository.read_blobs(filter(None, blobs)))
        conflicts = []
        for edit, path, new_path, old_blob, new_blob in steps:
            ours = files[path] if path in files else contents.get(tree.get(path, ""))
            is_unread = any(contents[blob] is None for blob in (old_blob, new_blob) if blob)
            is_clean, result = merged(repository, contents.get(old_blob), ours, contents.get(new_blob))
            if is_unread or not is_clean:
                conflicts.append(edit)
            files[path], files[new_path] = None, result
        return conflicts

    def _paths(self, edit: int, files: _Files) -> tuple[str, str]:
        """Give the path on the branch that an edit starts from, and the one that it leads to."""
        log, new = self._history.log, self._upstream_path(edit)
        old = log.paths[log.edits.old_path[edit]] if log.edits.old_path[edit] >= 0 else None
        if old is None or old in files or old in self._files.tree:
            return old or new, new
        here = self._files.path_of(int(self._history.files[edit])) or old
        return here, here if old == new else new
