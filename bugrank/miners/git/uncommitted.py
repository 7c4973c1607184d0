"""What the index and the work tree hold. `git status` and `git diff` would run the repository's filters."""

import os
import re
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.extractors.endings import is_source
from bugrank.miners.git.process import Git
from bugrank.miners.git.repository import MAX_BLOB_BYTES, Repository, decode_path
from bugrank.miners.git.scratch import Entries, Scratch, object_id

_INDEX_ENTRY = re.compile(rb"(\w) (\d+) (\w+) (\d)\t([^\0]*)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", re.S)
_PLAIN_MODE = b"100644"


class Indexed(NamedTuple):
    blob: str
    stamp: tuple[int, ...]  # the file's time and size when git last read it
    is_checked_out: bool
    mode: bytes
    in_conflict: bool

    def describes(self, status: os.stat_result) -> bool:
        return self.stamp == (*divmod(status.st_mtime_ns, 10**9), status.st_size)


def read_index(repository: Repository, pathspec: str = ".") -> dict[str, Indexed]:
    """List the regular files of the index, by their paths from the root."""
    listed = _with_hooks_index(repository).run(
        "ls-files", "-z", "-t", "--stage", "--debug", "--full-name", "--", pathspec
    )
    return {
        decode_path(path): Indexed(blob.decode(), tuple(map(int, stamp)), tag != b"S", mode, stage != b"0")
        for tag, mode, blob, stage, path, *stamp in _INDEX_ENTRY.findall(listed)
        if mode.startswith(b"100")
    }


def untracked_paths(repository: Repository, pathspec: str = ".") -> list[str]:
    listed = repository.refs.run("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", pathspec)
    return [decode_path(path) for path in listed.split(b"\0") if path]


def _with_hooks_index(repository: Repository) -> Git:
    """`git commit -a` stages into another index, and names that to its hooks. One of another repository is ignored."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named or not Path(named).resolve().is_relative_to(repository.git_dir.resolve()):
        return repository.refs
    return Git(repository.refs.folder, repository.refs.environment | {"GIT_INDEX_FILE": str(Path(named).resolve())})


def uncommitted_paths(repository: Repository, revision: str, matters: Callable[[str], bool]) -> list[str]:
    """List the files of the folder under study that are staged, edited, deleted or untracked."""
    assert repository.work_tree
    tree, index = repository.tree(revision), read_index(repository)
    found = set(untracked_paths(repository))
    found |= {path for path in tree if path.startswith(repository.folder) and path not in index}
    for path, entry in index.items():
        if matters(path) and (entry.blob != tree.get(path) or _is_edited(repository.work_tree / path, entry)):
            found.add(path)
    return sorted(filter(matters, found))


def _is_edited(file: Path, entry: Indexed) -> bool:
    if not entry.is_checked_out:
        return False
    try:
        status = file.lstat()
        if entry.describes(status):
            return False
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BLOB_BYTES:
            return True
        content = file.read_bytes()
    except OSError:
        return True
    # Whether git converts line ends depends on each clone's settings.
    return all(object_id("blob", text, entry.blob) != entry.blob for text in (content, content.replace(b"\r\n", b"\n")))


def staged_entries(repository: Repository) -> Entries:
    index = read_index(repository, ":/")
    if conflict := next((path for path, entry in index.items() if entry.in_conflict), None):
        raise BugrankError(f"{valid_text(conflict)} has a merge conflict. Resolve and stage it first.")
    return {_raw(path): (entry.mode, entry.blob) for path, entry in index.items()}


def work_tree_entries(scratch: Scratch) -> Entries:
    """List the tracked files as they are now, and the untracked source. What differs is written to the scratch."""
    repository, entries = scratch.repository, {}
    assert repository.work_tree
    index: dict[str, Indexed | None] = dict.fromkeys(filter(is_source, untracked_paths(repository, ":/")))
    index |= read_index(repository, ":/")
    for path, entry in index.items():
        is_elsewhere = entry is not None and not entry.is_checked_out
        blob = entry.blob if entry and is_elsewhere else _blob_of(scratch, repository.work_tree / path, entry)
        if blob:
            entries[_raw(path)] = (entry.mode if entry else _PLAIN_MODE, blob)
    return entries


def _blob_of(scratch: Scratch, file: Path, entry: Indexed | None) -> str | None:
    try:
        status = file.lstat()
        # A link, in the path's last part or before, could lead anywhere.
        if not stat.S_ISREG(status.st_mode):
            return None
        if entry and (entry.describes(status) or (status.st_size > MAX_BLOB_BYTES and not is_source(file.name))):
            return entry.blob
        if Path(os.path.realpath(file)) != file:
            return None
        with file.open("rb") as opened:
            content = opened.read(MAX_BLOB_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise BugrankError(f"cannot read {valid_text(file.name)}: {error.strerror}. Check its permissions.") from error
    if entry and entry.blob == object_id("blob", content, like=entry.blob):
        return entry.blob
    # Git may convert line ends as it stores a file. It did, if the stored version has none of Windows's.
    if (
        entry
        and b"\r\n" in content
        and b"\r\n" not in (dict(scratch.repository.read_blobs([entry.blob]))[entry.blob] or b"")
    ):
        content = content.replace(b"\r\n", b"\n")
    return scratch.write("blob", content)


def _raw(path: str) -> bytes:
    return path.encode(errors="surrogateescape")
