"""Merging one file's versions as git would, outside the repository."""

import tempfile
from pathlib import Path

from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository


def merged(
    repository: Repository, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bool, bytes | None]:
    """Tell whether both sides' changes go together, and give the result. None is a file that is absent."""
    if ours in (base, theirs):
        return True, theirs
    if theirs == base:
        return True, ours
    if base is None or ours is None or theirs is None:
        return False, None
    with tempfile.TemporaryDirectory(prefix="bugrank-") as folder:
        paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for path, content in zip(paths, (ours, base, theirs), strict=True):
            path.write_bytes(content)
        try:
            return True, repository.objects.run("merge-file", "-p", "-q", *map(str, paths))
        except GitError as error:
            if error.detail == "stopped":
                raise
            return False, None  # it exits with the number of conflicts, and refuses binary files
