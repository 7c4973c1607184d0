"""Commits that exist only while a command runs. Git never writes them: it would touch the repository's own objects."""

import contextlib
import copy
import hashlib
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.miners.git.process import Git
from bugrank.miners.git.repository import Repository, encode_path

Entries = Mapping[bytes, tuple[bytes, str]]  # by path: the mode, and the object's id
PLAIN_FILE, LINK, SUBMODULE, _FOLDER = b"100644", b"120000", b"160000", b"040000"
_MORE_OBJECTS = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


def c_quoted(path: bytes) -> str:
    """Write a path as git reads it from a list, whatever bytes it holds."""
    return '"' + "".join(f"\\{byte:03o}" for byte in path) + '"'


def object_id(kind: str, content: bytes, like: str) -> str:
    """Work out git's id for an object, in the hash of the id `like`."""
    return hashlib.new("sha1" if len(like) == 40 else "sha256", _stored(kind, content)).hexdigest()


def _stored(kind: str, content: bytes) -> bytes:
    return b"%s %d\0%s" % (kind.encode(), len(content), content)


class Scratch:
    """`repository` sees the real objects and those written here."""

    AUTHOR = "nobody <>"

    def __init__(self, repository: Repository, folder: Path, any_id: str) -> None:
        self._folder, self._any_id = folder, any_id
        self.repository = copy.copy(repository)
        environment = repository.objects.environment
        # The repository may be that of another scratch.
        folders = os.pathsep.join(filter(None, [c_quoted(bytes(folder)), environment.get(_MORE_OBJECTS)]))
        self.repository.objects = Git(repository.objects.folder, environment | {_MORE_OBJECTS: folders})

    def write(self, kind: str, content: bytes) -> str:
        name = object_id(kind, content, like=self._any_id)
        path = self._folder / name[:2] / name[2:]
        try:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(_stored(kind, content), 1))
        except OSError as error:
            raise _no_room(error) from error
        return name

    def tree(self, entries: Entries) -> str:
        own: dict[bytes, bytes] = {}
        folders: dict[bytes, dict[bytes, tuple[bytes, str]]] = {}
        for path, (mode, blob) in entries.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                folders.setdefault(name, {})[rest] = (mode, blob)
            elif mode == _FOLDER:
                own[name + b"/"] = b"40000 %s\0%s" % (name, bytes.fromhex(blob))
            else:
                own[name] = b"%s %s\0%s" % (mode, name, bytes.fromhex(blob))
        for name, inside in folders.items():
            own.pop(name, None)
            own[name + b"/"] = b"40000 %s\0%s" % (name, bytes.fromhex(self.tree(inside)))
        return self.write("tree", b"".join(own[name] for name in sorted(own)))

    def numbered_tree(self, blobs: Sequence[bytes]) -> str:
        """Write a tree that names each raw id by its place, so that one run of git can compare many pairs of blobs.

        An id of zeros is left out.
        """
        entries = (b"%s %09d\0%s" % (PLAIN_FILE, at, blob) for at, blob in enumerate(blobs) if any(blob))
        return self.write("tree", b"".join(entries))

    def tree_with(self, commit: str, blobs: Mapping[str, str]) -> str:
        """Write a commit's tree with other blobs at some paths. An empty id deletes the file."""
        changed = {encode_path(path): blob for path, blob in blobs.items()}
        opened = {b"", *(path[:at] for path in changed for at, byte in enumerate(path) if byte == ord("/"))}
        entries = {}
        for entry in self.repository.objects.run("ls-tree", "-r", "-t", "-z", commit).split(b"\0")[:-1]:
            description, _, path = entry.partition(b"\t")
            if path.rpartition(b"/")[0] in opened and path not in opened:
                mode, _, name = description.split()
                entries[path] = mode, name.decode()
        for path, blob in changed.items():
            mode = entries.pop(path, (PLAIN_FILE, ""))[0]
            if blob:
                entries[path] = mode if mode.startswith(b"100") else PLAIN_FILE, blob
        return self.tree(entries)

    def trees_of(self, commits: Iterable[str]) -> list[str]:
        asked = "".join(f"{commit}^{{tree}}\n" for commit in commits).encode()
        return self.repository.objects.run("cat-file", "--batch-check=%(objectname)", stdin=asked).decode().split()

    def commit(self, tree: str, parents: Sequence[str], time: int) -> str:
        """Write a commit. It has no message, so that no wording can sway how it is judged."""
        signature = f"{self.AUTHOR} {time} +0000"
        lines = [
            f"tree {tree}",
            *(f"parent {each}" for each in parents),
            f"author {signature}",
            f"committer {signature}",
        ]
        return self.write("commit", "".join(f"{line}\n" for line in [*lines, ""]).encode())


@contextlib.contextmanager
def scratch_on(repository: Repository, any_id: str) -> Iterator[Scratch]:
    """`any_id` shows which hash the repository uses."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="bugrank-")
    except OSError as error:
        raise _no_room(error) from error
    with folder:
        scratch = Scratch(repository, Path(folder.name), any_id)
        try:
            yield scratch
        finally:
            scratch.repository.objects.stop()


def _no_room(error: OSError) -> BugrankError:
    return BugrankError(f"cannot write a temporary file: {error.strerror}. Make room, or set TMPDIR.")
