"""What the index and the work tree hold. `git status` and `git diff` would run the repository's filters."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.extractors.endings import is_source
from bugrank.miners.git.process import Git, GitError
from bugrank.miners.git.repository import MAX_BLOB_BYTES, Repository, decode_path, encode_path
from bugrank.miners.git.scratch import LINK, PLAIN_FILE, SUBMODULE, Entries, Scratch, c_quoted, object_id

_INDEX_ENTRY = re.compile(rb"(\w) (\d+) (\w+) (\d)\t([^\0]*)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", re.S)


class Indexed(NamedTuple):
    blob: str
    mode: bytes
    time: int  # the file's, in nanoseconds, when git last read it
    size: int  # likewise
    is_watched: bool  # not outside a sparse checkout, and not marked assume-unchanged
    in_conflict: bool

    @property
    def is_file(self) -> bool:
        return self.mode not in (LINK, SUBMODULE)


class Edits(NamedTuple):
    """How the work tree's files differ from the index."""

    changed: set[str]  # edited or deleted
    filtered: list[str]  # touched, and under a filter, without which git's version of them is unknown


def read_index(repository: Repository, pathspec: str = ".") -> dict[str, Indexed]:
    """List the index, by paths from the root."""
    listed = _with_hooks_index(repository).run(
        "ls-files", "-z", "-v", "--stage", "--debug", "--full-name", "--", pathspec
    )
    return {
        decode_path(path): Indexed(
            blob.decode(), mode, int(seconds) * 10**9 + int(rest), int(size), tag in b"HM", stage != b"0"
        )
        for tag, mode, blob, stage, path, seconds, rest, size in _INDEX_ENTRY.findall(listed)
    }


def untracked_paths(repository: Repository, pathspec: str = ".") -> list[str]:
    listed = _with_hooks_index(repository).run(
        "ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", pathspec
    )
    return [decode_path(path) for path in listed.split(b"\0") if path]


def _with_hooks_index(repository: Repository) -> Git:
    """`git commit -a` stages into another index, and names that to its hooks. One of another repository is ignored."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named or not Path(named).resolve().is_relative_to(repository.git_dir.resolve()):
        return repository.refs
    return Git(repository.refs.folder, repository.refs.environment | {"GIT_INDEX_FILE": str(Path(named).resolve())})


def commits_in_progress(repository: Repository, name: str) -> list[str]:
    """Read MERGE_HEAD or REVERT_HEAD: the commits that git is in the middle of merging or reverting."""
    location = repository.refs.run("rev-parse", "--path-format=absolute", "--git-path", name).removesuffix(b"\n")
    with contextlib.suppress(OSError):
        return re.findall(r"(?m)^[0-9a-f]{40,64}", Path(os.fsdecode(location)).read_text(errors="replace"))
    with contextlib.suppress(BugrankError):  # with a reftable, REVERT_HEAD is no file
        return [repository.resolve(name)]
    return []


def uncommitted_paths(repository: Repository, revision: str, matters: Callable[[str], bool]) -> list[str]:
    """List the files of the folder under study that are staged, edited, deleted or untracked."""
    tree = repository.tree(revision)
    index = {path: entry for path, entry in read_index(repository).items() if entry.is_file}
    found = {*untracked_paths(repository), *(path for path, entry in index.items() if entry.blob != tree.get(path))}
    found |= {path for path in tree if path.startswith(repository.folder) and path not in index}
    found |= _edits(repository, {path: entry for path, entry in index.items() if matters(path)}).changed
    return sorted(filter(matters, found))


def starts_with_shebang(repository: Repository, path: str) -> bool:
    assert repository.work_tree
    file = repository.work_tree / path
    if not (_status_of_plain_file(file) and _is_safe_to_read(file)):
        return False
    with file.open("rb") as opened:
        return opened.read(2) == b"#!"


def staged_entries(repository: Repository) -> Entries:
    index = read_index(repository, ":/")
    if conflict := next((path for path, entry in index.items() if entry.in_conflict), None):
        raise BugrankError(f"{valid_text(conflict)} has a merge conflict. Resolve and stage it first.")
    return {encode_path(path): (entry.mode, entry.blob) for path, entry in index.items()}


def work_tree_entries(scratch: Scratch, matters: Callable[[str], bool]) -> tuple[Entries, list[str]]:
    """List the tracked files as they are now, and the untracked ones that matter. Also give `Edits.filtered`.

    What differs from the index is written to the scratch.
    """
    repository, index = scratch.repository, read_index(scratch.repository, ":/")
    assert repository.work_tree
    edits = _edits(repository, {path: entry for path, entry in index.items() if entry.is_file})
    entries = {path: (entry.mode, entry.blob) for path, entry in index.items()}
    for path in [*edits.changed, *filter(matters, untracked_paths(repository, ":/"))]:
        mode, stored = entries.pop(path, (PLAIN_FILE, ""))
        if blob := _written(scratch, repository.work_tree / path, stored):
            entries[path] = mode, blob
    for path, entry in index.items():
        if entry.mode == SUBMODULE:
            entries[path] = SUBMODULE, _checked_out_commit(repository.work_tree / path) or entry.blob
    return {encode_path(path): entry for path, entry in entries.items()}, edits.filtered


def _edits(repository: Repository, files: Mapping[str, Indexed]) -> Edits:
    assert repository.work_tree
    changed, touched = set[str](), dict[str, int]()
    for path, entry in files.items():
        if not entry.is_watched:
            continue
        file = repository.work_tree / path
        status = _status_of_plain_file(file)
        if status and (status.st_mtime_ns, status.st_size) == (entry.time, entry.size):
            continue
        if status and _is_safe_to_read(file):
            touched[path] = status.st_size
        else:
            changed.add(path)
    git = Git(repository.work_tree, repository.refs.environment)
    as_they_are = _blob_ids(git, touched, "--no-filters")
    differing = [path for path in touched if as_they_are[path] != files[path].blob]
    filtered = _under_filter(git, differing)
    # Git's own conversions run no program: line ends, $Id$ and working-tree-encoding.
    converted = _blob_ids(git, sorted(set(differing) - set(filtered)))
    changed |= {path for path, blob in converted.items() if blob != files[path].blob}
    # To git, too, another size proves an edit.
    changed |= {path for path in filtered if touched[path] != files[path].size}
    return Edits(changed, filtered)


def _status_of_plain_file(file: Path) -> os.stat_result | None:
    with contextlib.suppress(OSError):
        status = file.lstat()
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def _is_safe_to_read(file: Path) -> bool:
    """A link in an earlier part of the path could lead anywhere."""
    return Path(os.path.realpath(file)) == file and os.access(file, os.R_OK)


def _blob_ids(git: Git, paths: Collection[str], *options: str) -> dict[str, str]:
    if not paths:
        return {}
    asked = "".join(f"{c_quoted(encode_path(path))}\n" for path in paths).encode()
    return dict(
        zip(paths, git.run("hash-object", *options, "--stdin-paths", stdin=asked).decode().split(), strict=True)
    )


def _under_filter(git: Git, paths: list[str]) -> list[str]:
    """Pick the paths that git would pass through a program before it stores them."""
    if not paths:
        return []
    try:
        keys = git.run("config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$")
    except GitError as error:
        if error.detail.strip():
            raise
        return []  # there is no such key
    filters = {key.removeprefix(b"filter.").rpartition(b".")[0] for key in keys.split(b"\0")}
    answers = git.run("check-attr", "-z", "--stdin", "filter", stdin=b"\0".join(map(encode_path, paths))).split(b"\0")
    return [path for path, name in zip(paths, answers[2::3], strict=True) if name in filters]


def _written(scratch: Scratch, file: Path, stored: str) -> str | None:
    """Give the blob of a file as it is now, or None if no plain file is there. `stored` is the index's blob."""
    status = _status_of_plain_file(file)
    if status is None or Path(os.path.realpath(file)) != file:
        return None
    if status.st_size > MAX_BLOB_BYTES and not is_source(file.name):
        return scratch.write("blob", b"\0%d" % status.st_size)  # nothing reads it, so it only has to differ
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_BLOB_BYTES + 1)
    except OSError as error:
        raise BugrankError(f"cannot read {valid_text(file.name)}: {error.strerror}. Check its permissions.") from error
    # Git may convert line ends as it stores a file. It did, if the stored version has none of Windows's.
    if stored and b"\r\n" in content and b"\r\n" not in (scratch.repository.read_blob(stored) or b""):
        content = content.replace(b"\r\n", b"\n")
    return stored if stored and object_id("blob", content, like=stored) == stored else scratch.write("blob", content)


def _checked_out_commit(submodule: Path) -> str | None:
    with contextlib.suppress(BugrankError):
        if os.path.lexists(submodule / ".git") and _is_safe_to_read(submodule):
            return Repository(submodule).resolve(None)
    return None
