"""Edits that add a file by bringing a deleted one back."""

import numpy as np

from bugrank.extractors.endings import is_source
from bugrank.miners.git.repository import Repository
from bugrank.miners.history.log import NO_PATH, Edits, Log

# Stricter than git's 50% for a rename, since a licence and the imports can be half of a short file.
_SHARE_OF_LINES = 0.8
# Shorter files are often equal by chance.
_MIN_BYTES_UNDER_ANOTHER_NAME = 100


def find_restorations(repository: Repository, log: Log, edits: Edits) -> dict[int, int]:
    """Give each restoring edit the path that its file was deleted from.

    A file is restored if nearly the same lines return to its path, or the very same bytes to another.
    `edits` are the log's, with the paths under which they landed.
    """
    chosen = np.flatnonzero((edits.old_path == NO_PATH) | (edits.new_path == NO_PATH))
    columns = (edits.old_path, edits.new_path, edits.old_blob, edits.new_blob)
    deleted_blob: dict[int, bytes] = {}
    deleted_path: dict[bytes, int] = {}
    restored: dict[int, int] = {}
    to_compare: dict[int, tuple[bytes, bytes]] = {}
    for edit, old, new, old_blob, blob in zip(chosen.tolist(), *(c[chosen].tolist() for c in columns), strict=True):
        if new == NO_PATH:
            deleted_blob[old], deleted_path[old_blob] = old_blob, old
        elif deleted_blob.get(new) == blob:
            restored[edit] = new
        elif blob in deleted_path and deleted_blob[deleted_path[blob]] == blob:
            if edits.new_size[edit] >= _MIN_BYTES_UNDER_ANOTHER_NAME:
                restored[edit] = deleted_path[blob]
        elif new in deleted_blob and is_source(log.paths[log.edits.new_path[edit]]):
            to_compare[edit] = deleted_blob[new], blob
    contents = repository.read_blobs(blob.hex() for pair in to_compare.values() for blob in pair)
    lines = (_distinct_lines(content or b"") for _, content in contents)
    for before, after, edit in zip(lines, lines, to_compare, strict=True):
        if len(before & after) > _SHARE_OF_LINES * max(len(before), len(after)):
            restored[edit] = int(edits.new_path[edit])
    return restored


def _distinct_lines(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.splitlines()))
