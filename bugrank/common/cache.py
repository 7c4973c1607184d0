"""The disposable cache: checksummed files, written whole, bounded in size. No fault in it may fail a command."""

import contextlib
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bugrank import extractors
from bugrank._version import __version__
from bugrank.common.errors import BugrankError
from bugrank.common.files import write_private
from bugrank.common.locks import locked

DEFAULT_LIMIT_MB = 2048
KINDS = ("history", "blobs", "results", "clones")
_RECENT_SECONDS = 3600
# BUGRANK_CACHE_DIR may name a folder that holds other things: touch only names that we would give.
_OWN_NAME = re.compile("[0-9a-f]{32}|tmp[a-z0-9_]{8}")
# The libraries whose version can change a result. Each grammar is a package named tree_sitter_LANGUAGE.
_LIBRARIES = ("numpy-", "tree_sitter", "scikit_learn-", "scipy-", "charset_normalizer-", "pathspec-", "pydriller-")


def cache_folder() -> Path:
    if chosen := os.environ.get("BUGRANK_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("bugrank")


def size_limit() -> int:
    text = os.environ.get("BUGRANK_CACHE_MB") or str(DEFAULT_LIMIT_MB)
    if not text.isdecimal():
        raise BugrankError(f"BUGRANK_CACHE_MB is {text!r}. Set it to a whole number of megabytes, or unset it.")
    return int(text) * 2**20


@cache
def code_fingerprint() -> str:
    """Changes with bugrank's files, its libraries and git, so that no entry outlives the code that wrote it."""
    digest = hashlib.sha256(repr([__version__, _git_version(), _library_versions()]).encode())
    package, of_extractors = Path(__file__).parents[1], Path(extractors.__file__).parent
    # Only in an editable install do the extractors lie apart.
    for root in [package] if of_extractors.parent == package else [package, of_extractors]:
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            for name in sorted(names):
                # An editor's lock file cannot be read.
                with contextlib.suppress(OSError), io.FileIO(f"{folder}/{name}") as file:
                    digest.update(file.readall())
    return digest.hexdigest()


def _git_version() -> bytes:
    try:
        return subprocess.run(["git", "--version"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    except OSError:
        return b""


def _library_versions() -> list[str]:
    """Read them off the names of their metadata folders: importlib.metadata would add a third to a cached answer."""
    found = []
    for folder in dict.fromkeys(sys.path):
        with contextlib.suppress(OSError):
            metadata = (name.lower() for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info")))
            found += sorted(name for name in metadata if name.startswith(_LIBRARIES))
    return found


def digest_of(key: Any) -> str:
    return hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Entry:
    kind: str
    path: Path
    size: int
    used: float

    def remove(self) -> bool:
        """False if it stays, as a clone does while another process reads it."""
        try:
            if self.path.is_symlink() or not self.path.is_dir():
                self.path.unlink(missing_ok=True)
                return True
            with locked(_in_use(self.path), wait=False):
                # Moved aside first, so that nobody finds half of it.
                doomed = self.path.rename(self.path.with_name(f"tmp{os.urandom(4).hex()}"))
                shutil.rmtree(doomed)
                with contextlib.suppress(OSError):  # Windows cannot while it is open
                    _in_use(self.path).unlink()
        except OSError:
            return False
        return True


class Cache:
    """A key is anything that JSON can spell. With no folder, nothing is read or kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._limit = size_limit()
        self._written = False

    def read(self, kind: str, key: Any) -> bytes | None:
        if self.folder is None:
            return None
        path = self._path(kind, key)
        try:
            # Unbuffered, or the data would be copied to join it to the buffer's.
            with io.FileIO(path) as file:
                checksum, data = file.read(4), file.readall()
        except OSError:
            return None
        if checksum != _checksum(path, data):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data

    def write(self, kind: str, key: Any, *parts: bytes | memoryview) -> None:
        """Store the parts, one after the other, as one entry."""
        if self.folder is None or sum(map(len, parts)) > self._limit:
            return
        path = self._path(kind, key)
        with contextlib.suppress(OSError):
            write_private(path, _checksum(path, *parts), *parts)
            self._written = True

    def last_used(self, kind: str, key: Any) -> float:
        """Tell when an entry was last read or written. 0 if there is none."""
        try:
            return self._path(kind, key).stat().st_mtime if self.folder else 0
        except OSError:
            return 0

    def read_json(self, kind: str, key: Any) -> Any:
        data = self.read(kind, key)
        return None if data is None else json.loads(data)

    def write_json(self, kind: str, key: Any, value: Any) -> None:
        if self.folder is not None:
            self.write(kind, key, json.dumps(value, separators=(",", ":")).encode())

    @contextlib.contextmanager
    def clone_folder(self, url: str) -> Iterator[Path | None]:
        """A folder for a URL's clone, safe from pruning meanwhile; None if the cache cannot hold one."""
        with contextlib.ExitStack() as held:
            folder = self.folder and self.folder / "clones" / digest_of(url)
            try:
                if folder:
                    held.enter_context(locked(_in_use(folder), shared=True))
                    folder.mkdir(mode=0o700, exist_ok=True)
                    os.utime(folder)
                    self._written = True
            except OSError:
                folder = None
            yield folder

    def entries(self) -> list[Entry]:
        found = []
        for kind in KINDS:
            for item in _own_files(self.folder / kind) if self.folder else ():
                with contextlib.suppress(OSError):  # another process is pruning too
                    found.append(Entry(kind, Path(item), _size_of(item), item.stat(follow_symlinks=False).st_mtime))
        return found

    def prune(self) -> None:
        """Keep what was used last, as far as it fits, and drop what a killed process left behind."""
        if not self._written:
            return
        total, now = 0, time.time()
        for entry in sorted(self.entries(), key=lambda entry: -entry.used):
            if entry.path.name.startswith("tmp"):
                unwanted = now - entry.used > _RECENT_SECONDS  # before that, a process may still be writing it
            else:
                unwanted = total + entry.size > self._limit
            if not (unwanted and entry.remove()):
                total += entry.size

    def _path(self, kind: str, key: Any) -> Path:
        assert self.folder and kind in KINDS
        return self.folder / kind / digest_of([code_fingerprint(), key])


def _in_use(clone: Path) -> Path:
    """The lock that a clone's readers share. It lies outside, as Windows moves no folder with an open file."""
    return clone.with_suffix(".in-use")


def _checksum(path: Path, *parts: bytes | memoryview) -> bytes:
    checksum = zlib.crc32(path.name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(4)


def _own_files(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as items:
            return [item for item in items if _OWN_NAME.fullmatch(item.name)]
    except OSError:
        return []


def _size_of(item: os.DirEntry[str]) -> int:
    if not item.is_dir(follow_symlinks=False):
        return item.stat(follow_symlinks=False).st_size
    with os.scandir(item) as items:
        return sum(map(_size_of, items))
