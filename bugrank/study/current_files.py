"""Files as the user sees them: in the work tree, unless a revision was named."""

import contextlib
import os
from collections.abc import Iterable

from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import MAX_BLOB_BYTES, Repository, decode_path
from bugrank.study.study import Study


def is_in_work_tree(study: Study, path: str) -> bool:
    """Tell whether a path from the root is a plain file there. A link could lead anywhere, so none is followed."""
    root = study.repository.work_tree
    if root is None or not study.on_work_tree or ".git" in path.lower().split("/"):
        return False
    return os.path.isfile(root / path) and os.path.realpath(root / path) == str(root / path)


def read_current(study: Study, path: str) -> bytes | None:
    """Give None for a file that is not there, or cannot be read."""
    if not study.on_work_tree or study.repository.work_tree is None:
        return study.repository.read_file(study.revision, path)
    try:
        file = study.repository.work_tree / path
        return file.read_bytes() if is_in_work_tree(study, path) and file.stat().st_size <= MAX_BLOB_BYTES else None
    except OSError:
        return None


def files_with(repository: Repository, commit: str, words: Iterable[str]) -> list[str]:
    """List a commit's files that hold all of these words."""
    patterns = [part for word in words for part in ("-e", word)]
    with contextlib.suppress(GitError):  # none does
        listed = repository.objects.run("grep", "-lzIFw", "--all-match", *patterns, commit, "--")
        return [entry.partition(":")[2] for entry in decode_path(listed).split("\0")[:-1]]
    return []
