"""What merging a branch would add to its target. Git's own `merge-tree` needs 2.38, and writes objects."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from bugrank.extractors.endings import is_source, may_be_script
from bugrank.miners.git.diffs import FileDiff, file_diffs, versions_of
from bugrank.miners.git.hunks import diff_blobs
from bugrank.miners.git.scratch import Scratch
from bugrank.miners.git.three_way import merged

# Beyond these, a branch that parted long ago keeps work as its own that its target may have too.
_MOST_FILES_COMPARED, _MOST_VERSIONS_TRIED = 100, 20
_WORD = re.compile(rb"\w")

_Blobs = dict[str, str]  # by path; empty for a file that is deleted


class Merge(NamedTuple):
    start: str  # a commit on top of the merge base, with as much of the branch's work as the target has already
    tree: str | None  # the target's, with the branch merged in. None if source conflicts
    taken: str | None  # the newest commit of the branch whose work the target has, as after a squash
    is_complete: bool  # whether the clone has every version that this took


def merge(scratch: Scratch, target: str, tip: str) -> Merge:
    return _Merger(scratch, target, tip).merge()


class _Merger:
    def __init__(self, scratch: Scratch, target: str, tip: str) -> None:
        self._scratch, self._repository, self._target, self._tip = scratch, scratch.repository, target, tip
        self._fork = self._merge_base()
        self._is_complete, self._files_compared = True, 0

    def _merge_base(self) -> str:
        """Branches that each merged a third have several. As git does, merge those into one."""
        repository = self._repository
        first, *others = repository.objects.run("merge-base", "--all", self._target, self._tip).decode().split()
        for other in others:
            if repository.merge_base(first, other) and (tree := merge(self._scratch, first, other).tree):
                first = self._scratch.commit(tree, [first, other], repository.time_of(first))
        return first

    def merge(self) -> Merge:
        by_target, by_branch = (
            {file.old_path or file.path: file for file in diff.values()}
            for diff in file_diffs(self._repository, [(self._fork, self._target), (self._fork, self._tip)])
        )
        shared: list[FileDiff] = []
        added: list[FileDiff] = []
        is_clean = True
        for name, own in by_branch.items():
            if (other := by_target.get(name)) is None:
                added.append(own)
                continue
            common, blob = self._merge_file(own, other)
            shared.append(own._replace(path=own.path if own.path == other.path else name, blob=common))
            path = other.path if own.path == name else own.path
            added.append(FileDiff(other.path, path, other.blob, own.blob if blob is None else blob))
            is_clean &= blob is not None or not _may_be_code(name)
        start, taken = self._fork, None
        if moved_on := _blobs_after([file for file in shared if not _is_unchanged(file)]):
            tree = self._scratch.tree_with(self._fork, moved_on)
            start = self._scratch.commit(tree, [self._fork], self._repository.time_of(self._fork))
            taken = self._last_commit_within(moved_on)
        result = self._scratch.tree_with(self._target, _blobs_after(added)) if is_clean else None
        return Merge(start, result, taken, self._is_complete)

    def _merge_file(self, own: FileDiff, other: FileDiff) -> tuple[str, str | None]:
        """Give the version with what both sides did to a file, and the merged one, which is None for a conflict."""
        common = own.old_blob
        if own.blob == other.blob:
            return own.blob, own.blob
        if not (own.blob and other.blob):
            return common, None
        blobs = (common, other.blob, own.blob)
        contents = {"": b""} | dict(self._repository.read_blobs(filter(None, blobs)))
        old, theirs, ours = (contents[blob] for blob in blobs)
        if old is None or theirs is None or ours is None:
            self._is_complete &= min(self._repository.blob_sizes([blob.encode() for blob in blobs if blob])) >= 0
            return common, None
        is_clean, content = merged(self._repository, old, theirs, ours)
        if _may_be_code(own.path) and self._files_compared < _MOST_FILES_COMPARED and _edit_alike(old, theirs, ours):
            self._files_compared += 1
            common = self._common_version(own, other, is_clean)
            is_clean, content = merged(self._repository, self._content(common), theirs, ours)
        return common, self._scratch.write("blob", content or b"") if is_clean else None

    def _common_version(self, own: FileDiff, other: FileDiff, is_clean: bool) -> str:
        """A branch may have edited, or removed, what the target took from it. So try its earlier versions too."""
        edits = versions_of(self._repository, own.path, self._fork, self._tip, _MOST_VERSIONS_TRIED)
        versions = [blob for _, blob in edits if blob]
        if not is_clean:  # the target may have edited it too
            had = {blob for _, blob in versions_of(self._repository, other.path, self._fork, self._target)}
            if exact := next((blob for blob in versions if blob in had), None):
                return exact
        present = [blob for blob, content in self._repository.read_blobs(versions) if content and b"\0" not in content]
        parts = (self._common_part(own.old_blob, other.blob, blob) for blob in present)
        size, content = max(parts, default=(0, b""))
        return self._scratch.write("blob", content) if size else own.old_blob

    def _common_part(self, old: str, theirs: str, ours: str) -> tuple[int, bytes]:
        """Apply to the old blob the edits that both of the others made in the same place, and count their lines."""
        repository, old = self._repository, old or self._scratch.write("blob", b"")
        their_hunks = diff_blobs(repository, old, theirs)
        near_theirs = {at for hunk in their_hunks for at in range(hunk.start, hunk.end + 1)}
        removed = {at for hunk in their_hunks for at in range(hunk.start, hunk.end)}
        only_ours = {hunk.position + at for hunk in diff_blobs(repository, theirs, ours) for at in range(hunk.size)}
        old_lines, our_lines = (re.findall(rb"[^\n]*\n|[^\n]+", self._content(blob)) for blob in (old, ours))
        lines: list[bytes] = []
        done = size = 0
        for hunk in diff_blobs(repository, old, ours):
            added = [our_lines[at] for at in range(hunk.position, hunk.position + hunk.size) if at not in only_ours]
            is_by_chance = len(added) < hunk.size and not any(map(_WORD.search, added))
            if is_by_chance or near_theirs.isdisjoint(range(hunk.start, hunk.end + 1)):
                continue
            kept = [old_lines[at] for at in range(hunk.start, hunk.end) if at not in removed]
            lines += [*old_lines[done : hunk.start], *kept, *added]
            done, size = hunk.end, size + len(added) + hunk.end - hunk.start - len(kept)
        return size, b"".join([*lines, *old_lines[done:]])

    def _last_commit_within(self, blobs: _Blobs) -> str | None:
        """Find the branch's newest commit whose source is all as in `blobs`."""
        listed = self._repository.objects.run("rev-list", "--first-parent", self._tip, f"^{self._fork}")
        commits = listed.decode().split()
        for commit, diff in zip(commits, file_diffs(self._repository, [(self._fork, c) for c in commits]), strict=True):
            if all(blobs.get(path) == file.blob for path, file in diff.items() if _may_be_code(path)):
                return commit
        return None

    def _content(self, blob: str) -> bytes:
        return (self._repository.read_blob(blob) or b"") if blob else b""


def _may_be_code(path: str) -> bool:
    return is_source(path) or may_be_script(path)


def _is_unchanged(file: FileDiff) -> bool:
    return file.blob == file.old_blob and file.old_path in ("", file.path)


def _blobs_after(files: list[FileDiff]) -> _Blobs:
    vacated = {file.old_path: "" for file in files if file.old_path}
    return vacated | {file.path: file.blob for file in files if file.path}


def _edit_alike(old: bytes, theirs: bytes, ours: bytes) -> bool:
    """Tell whether both sides added one line, or both removed one. It spares most files the closer look."""
    before, one, other = (Counter(filter(_WORD.search, text.split(b"\n"))) for text in (old, theirs, ours))
    return bool((one - before) & (other - before) or (before - one) & (before - other))
