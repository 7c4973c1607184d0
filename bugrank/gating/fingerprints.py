"""A name for one file's change that stays the same through a rebase, a squash and a merge."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path

from bugrank.miners.git.hunks import Hunk, parse_hunks
from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository

_DIGITS = 20
# Git merges two changes cleanly only if a line lies between them, so one line of context survives any clean merge.
# It still ties the change to its place. The indent heuristic would look further than that.
_OPTIONS = ("--text", "-U1", "--patience", "--no-indent-heuristic")


def fingerprint(repository: Repository, old: bytes, new: bytes) -> str:
    """Hash the removed and added lines with their neighbours. An absent version is empty.

    Sign-offs store the result, so it must never change for the same bytes.
    """
    hunks = _diff(repository, _trimmed(old), _trimmed(new))
    return hashlib.sha256(b"\n".join(line for hunk in hunks for line in hunk.signed_lines())).hexdigest()[:_DIGITS]


def _trimmed(content: bytes) -> bytes:
    """Line ends differ between a work tree and what git stores."""
    return b"".join(line.rstrip() + b"\n" for line in content.splitlines())


def _diff(repository: Repository, old: bytes, new: bytes) -> list[Hunk]:
    """Compare outside the repository, since a version may be uncommitted."""
    with tempfile.TemporaryDirectory(prefix="bugrank-") as folder:
        before, after, patch = (Path(folder, name) for name in ("old", "new", "patch"))
        before.write_bytes(old)
        after.write_bytes(new)
        try:
            repository.objects.run("diff", "--no-index", *_OPTIONS, f"--output={patch}", str(before), str(after))
        except GitError as error:
            # Git exits with 1, and says nothing, where the files differ.
            if error.detail.strip() or not patch.exists() or not patch.stat().st_size:
                raise
        return parse_hunks(patch.read_bytes())
