"""Upstream's files as they stand on a branch, under whatever name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from bugrank.backporting.branches import Branch
from bugrank.common.cache import Cache
from bugrank.extractors.endings import dialect_of
from bugrank.miners.git.blobs import BlobMemo, Sources
from bugrank.miners.git.diffs import read_diffs
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.traits import line_keys

_NO_KEYS = np.zeros(0, np.uint32)
_FILES_SAVED = 1000


def _keys_as_hex(sources: Sources) -> Iterator[str]:
    return (line_keys(content, dialect_of(path)).tobytes().hex() for path, content in sources)


class BranchFiles:
    """A file is known by its number in upstream's history."""

    def __init__(self, authorship: Authorship, branch: Branch, cache: Cache) -> None:
        self._history, self._branch = authorship.history, branch
        self._at_fork = authorship.until(branch.fork)
        self._fork_paths = {file: path for path, file in self._at_fork.history.live_files.items()}
        self.tree = self._history.repository.tree(branch.tip)
        self._keys: dict[int, np.ndarray] = {}
        self._saved_keys = BlobMemo(self._history.repository, cache, "line keys", _FILES_SAVED)

    def path_of(self, file: int) -> str | None:
        if (path := self._fork_paths.get(file)) is not None:
            return self._renamed_here.get(path) or (path if path in self.tree else None)
        later_names = (name for name in self._names[file] if name not in self._at_fork.history.live_files)
        return next((name for name in later_names if name in self.tree), None)

    def keys_at_fork(self, file: int) -> np.ndarray:
        lines = self._at_fork.live_lines(self._fork_paths[file]) if file in self._fork_paths else None
        return _NO_KEYS if lines is None else self._at_fork.lines.key[lines]

    def keys(self, file: int) -> np.ndarray:
        """Give the key of each of a file's lines on the branch."""
        self.read([file])
        return self._keys[file]

    def read(self, files: Iterable[int]) -> None:
        """Read files ahead, in one run of git. Those that the branch never changed are in the ledger."""
        changed = {}
        for file in set(files) - self._keys.keys():
            path = self.path_of(file)
            if path in self._changed_here:
                changed[file] = path
            else:
                self._keys[file] = self.keys_at_fork(file) if path else _NO_KEYS
        if changed:
            found = self._saved_keys.results({path: self.tree[path] for path in changed.values()}, _keys_as_hex)
            for file, path in changed.items():
                self._keys[file] = np.frombuffer(bytes.fromhex(found.get(path, "")), np.uint32)

    @cached_property
    def _changed_here(self) -> dict[str, str]:
        """The files that differ from the fork's, each with its path there, if it had one."""
        pair = self._branch.tip.encode(), self._history.sha(self._branch.fork).encode()
        return {path: old for old, path, _, _ in read_diffs(self._history.repository, [pair]).spelled_out() if path}

    @cached_property
    def _renamed_here(self) -> dict[str, str]:
        return {old: path for path, old in self._changed_here.items() if old and old != path}

    @cached_property
    def _names(self) -> dict[int, dict[str, None]]:
        """The paths that each file has had upstream since the fork."""
        log, names = self._history.log, defaultdict[int, dict[str, None]](dict)
        later = log.edits_of(self._branch.fork + 1, len(log))
        for file, path in zip(self._history.files[later].tolist(), log.edits.path[later].tolist(), strict=True):
            if file != NO_FILE:
                names[file][log.paths[path]] = None
        return names
