"""Which regular files each commit changed, from git's raw diff. No line is ever counted."""

import re
from binascii import hexlify, unhexlify
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bugrank.extractors.endings import is_source
from bugrank.miners.git.repository import Repository, decode_path

# Git compares at most RENAME_LIMIT² pairs of files in a commit, after matching by content id and by base name.
RENAME_LIMIT = 1500
OLD, NEW = 0, 1
ABSENT = 0  # the number of the empty path
_MAX_EXCLUDED_PATHS = 50
_MAX_BYTES_WITHOUT_SOURCE = 256 * 2**10
_LARGEST_SIZE = 2**31 - 1
# Trees are small, and filling a larger cache takes longer than it saves.
_CACHE_FOR_TREES = ("-c", "core.deltaBaseCacheLimit=32m")
_MODES = len(":100644 100644 ")

Pair = tuple[bytes, bytes]  # a commit and its parent, which is empty for a root


def change_type(id_length: int) -> np.dtype:
    """Lay out a changed file's record. A side on which it does not exist has the path ABSENT, and else zeros."""
    # The size is -1 where the clone lacks the blob.
    return np.dtype([("commit", "i4"), ("path", "i4", 2), ("size", "i4", 2), ("blob", f"V{id_length // 2}", 2)])


def blob_starts(ids: np.ndarray) -> np.ndarray:
    """Take the first eight bytes of each blob id as a number."""
    return np.ascontiguousarray(ids).view(np.uint8).reshape(-1, ids.itemsize)[:, :8].copy().view(np.int64).ravel()


class Numbering(defaultdict[bytes, int]):
    """Numbers texts from 0, as they come."""

    def __init__(self, texts: Iterable[bytes] = ()) -> None:
        super().__init__(count().__next__)
        self.of(texts)

    def of(self, texts: Iterable[bytes]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, texts), np.int32)


class FileDiff(NamedTuple):
    """A side on which the file is absent has an empty path and blob."""

    old_path: str
    path: str
    old_blob: str
    blob: str


class Diffs(NamedTuple):
    changes: np.ndarray  # of `change_type`. A commit is its place among those asked for; its changes are in git's order
    paths: list[bytes]
    renames_lost: list[int]  # commits

    def spelled_out(self) -> Iterator[FileDiff]:
        for (old, new), (old_blob, blob) in zip(self.changes["path"], self.changes["blob"].tolist(), strict=True):
            old_path, path = decode_path(self.paths[old]), decode_path(self.paths[new])
            yield FileDiff(old_path, path, old_blob.hex() if old_path else "", blob.hex() if path else "")


def file_diffs(repository: Repository, ranges: Sequence[tuple[str, str]]) -> list[dict[str, FileDiff]]:
    """Compare each pair of an earlier and a later commit. A file stands under its new path, if it has one."""
    found: list[dict[str, FileDiff]] = [{} for _ in ranges]
    if ranges:
        diffs = read_diffs(repository, [(tip.encode(), base.encode()) for base, tip in ranges])
        for at, file in zip(diffs.changes["commit"].tolist(), diffs.spelled_out(), strict=True):
            found[at][file.path or file.old_path] = file
    return found


def versions_of(repository: Repository, path: str, since: str, tip: str, most: int = -1) -> list[tuple[str, str]]:
    """List a path's old and new blob at each edit on a line of first parents, newest first. Absence is empty.

    If `since` is empty or not in the clone, the list goes back to the first commit.
    """
    span = ["--ignore-missing", "--first-parent", f"--max-count={most}", tip, *([f"^{since}"] if since else [])]
    command = ["log", "--format=", "--raw", "--no-abbrev", "--no-renames", *span, "--", f":(literal){path}"]
    return re.findall(r"(?m)^:\d+ \d+ (?:0+|(\w+)) (?:0+|(\w+)) ", repository.objects.run(*command).decode())


def read_diffs(repository: Repository, commits: Sequence[Pair]) -> Diffs:
    """Diff each commit against its parent.

    Exact renames need no blob. Edited ones are looked for in a second run, over the few commits
    that both add and delete, so that a missing blob costs one commit's renames and not the scan.
    """
    reader = _Reader(repository, commits)
    changes = reader.diff(range(len(commits)), "-M100%")
    reader.look_up_sizes(changes)
    with_all_blobs, with_some, found_again = [], [], []
    for commit, added, deleted in _unpaired(changes, reader.paths):
        if not _worth_comparing(added, deleted):
            continue
        lacking = [file for file in added + deleted if file.size < 0]
        if not lacking:
            with_all_blobs.append(commit)
        elif len(lacking) <= _MAX_EXCLUDED_PATHS and set(added) - set(lacking) and set(deleted) - set(lacking):
            with_some.append(commit)
            exclusions = [f":(exclude,literal){decode_path(file.path)}" for file in lacking]
            found_again += [reader.diff([commit], "-M", "--", *exclusions), changes[[file.change for file in lacking]]]
    renames_lost = []
    if with_all_blobs:
        found_again.append(compared := reader.diff(with_all_blobs, "-M"))
        unpaired = _unpaired(compared, reader.paths)
        renames_lost = [commit for commit, added, deleted in unpaired if len(added) * len(deleted) > RENAME_LIMIT**2]
    if found_again:
        reader.fill_in_sizes(better := np.concatenate(found_again))
        changes = np.concatenate([changes[~np.isin(changes["commit"], with_all_blobs + with_some)], better])
    return Diffs(changes, reader.paths, renames_lost)


def parse_diffs(output: bytes, id_length: int, paths: Numbering) -> np.ndarray:
    """Read lines of commits and their changes, with no sizes yet. `paths` numbers them as git quotes them.

    Links and submodules count as absent, so a file that turns into one is deleted.
    """
    text = np.frombuffer(output, np.uint8)
    line_ends = np.flatnonzero(text == ord("\n"))
    line_starts = np.concatenate([[0], line_ends + 1])[:-1]
    is_change = text[line_starts] == ord(":")
    changes = np.zeros(is_change.sum(), change_type(id_length))
    if not len(changes):
        return changes
    changes["commit"] = np.cumsum(~is_change)[is_change] - 1
    # Up to its status letter, a change's line has a fixed width.
    width = _MODES + 2 * (id_length + 1) + 1
    heads = sliding_window_view(text, width)[line_starts[is_change]]
    is_file = (heads[:, 1:_MODES].reshape(-1, 2, 7)[:, :, :3] == list(b"100")).all(axis=2)
    ids = heads[:, _MODES:-1].reshape(-1, 2, id_length + 1)[:, :, :-1]
    changes["blob"] = np.frombuffer(unhexlify(ids.tobytes()), f"V{id_length // 2}").reshape(-1, 2)

    spans = zip((line_starts[is_change] + width + 1).tolist(), line_ends[is_change].tolist(), strict=True)
    names = [output[start:end] for start, end in spans]
    renames, sources = np.flatnonzero(heads[:, -1] == ord("R")), []
    for rename in renames.tolist():
        _, source, names[rename] = names[rename].split(b"\t")
        sources.append(source)
    changes["path"] = paths.of(names)[:, None]
    changes["path"][renames, OLD] = paths.of(sources)
    changes["path"][~is_file], changes["blob"][~is_file] = ABSENT, bytes(id_length // 2)
    return changes if is_file.any(axis=1).all() else changes[is_file.any(axis=1)]


class _Unpaired(NamedTuple):
    change: int
    path: bytes
    size: int


def _unpaired(changes: np.ndarray, paths: list[bytes]) -> Iterator[tuple[int, list[_Unpaired], list[_Unpaired]]]:
    """Yield each commit that both adds and deletes files, with its additions and its deletions."""
    commit, is_alone = changes["commit"], changes["path"][:, ::-1] == ABSENT
    adds, deletes = (np.bincount(commit, is_alone[:, side]) > 0 for side in (NEW, OLD))
    change, side = np.nonzero(is_alone & (adds & deletes)[commit, None])
    names = [paths[path] for path in changes["path"][change, side].tolist()]
    files = map(_Unpaired, change.tolist(), names, changes["size"][change, side].tolist())
    found: dict[int, tuple[list[_Unpaired], list[_Unpaired]]] = defaultdict(lambda: ([], []))
    for owner, own_side, file in zip(commit[change].tolist(), side.tolist(), files, strict=True):
        found[owner][own_side].append(file)
    return ((owner, sides[NEW], sides[OLD]) for owner, sides in found.items())


def _worth_comparing(added: list[_Unpaired], deleted: list[_Unpaired]) -> bool:
    """Comparing images and pages of docs can take longer than all the rest of a history."""
    if sum(file.size for file in added + deleted) <= _MAX_BYTES_WITHOUT_SOURCE:
        return True
    return all(any(is_source(decode_path(file.path)) for file in side) for side in (added, deleted))


class _Reader:
    def __init__(self, repository: Repository, commits: Sequence[Pair]) -> None:
        self._repository, self._commits = repository, commits
        self._id_length = len(commits[0][0])
        self._quoted_paths = Numbering([b""])
        self.paths: list[bytes] = []

    def diff(self, chosen: Sequence[int], *options: str) -> np.ndarray:
        asked = b"".join([b" ".join(self._commits[at]).rstrip() + b"\n" for at in chosen])
        command = [*_CACHE_FOR_TREES, "diff-tree", "--stdin", "--root", "-r", "--always", f"-l{RENAME_LIMIT}", *options]
        changes = parse_diffs(self._repository.objects.run(*command, stdin=asked), self._id_length, self._quoted_paths)
        changes["commit"] = np.array(chosen)[changes["commit"]]
        self.paths += map(unquoted, list(self._quoted_paths)[len(self.paths) :])
        return changes

    def look_up_sizes(self, changes: np.ndarray) -> None:
        """Ask git for the size of each blob, and remember them."""
        exists = changes["path"] != ABSENT
        blobs = changes["blob"][exists]
        self._starts, first, numbers = np.unique(blob_starts(blobs), return_index=True, return_inverse=True)
        ids = hexlify(blobs[first].tobytes(), b" ", self._id_length // 2).split()
        self._sizes = np.minimum(self._repository.blob_sizes(ids), _LARGEST_SIZE)
        changes["size"][exists] = self._sizes[numbers]

    def fill_in_sizes(self, changes: np.ndarray) -> None:
        """Give the sizes of blobs that were looked up before."""
        exists = changes["path"] != ABSENT
        changes["size"][exists] = self._sizes[np.searchsorted(self._starts, blob_starts(changes["blob"][exists]))]


def unquoted(path: bytes) -> bytes:
    """Git writes a path that has unusual bytes as a C string."""
    return path[1:-1].decode("unicode_escape").encode("latin-1") if path.startswith(b'"') else path
