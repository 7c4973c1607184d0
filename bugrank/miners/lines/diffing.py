"""The text that the pass needs, fetched in batches on all cores: diffs, and the versions that no diff leads to."""

import tempfile
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.extractors.cores import usable_cores
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.history.history import History
from bugrank.miners.history.log import Log
from bugrank.miners.lines.patches import diff_edits

# What the pass makes of an edit. WHOLE: its versions are read, as a diff shows too little of a notebook or a script.
SKIPPED, READABLE, UNREADABLE, WHOLE = range(4)
# Git inflates each file's chain of versions anew for every batch. The first are small, so that reading starts early.
_EDITS_IN_BATCH = 4000
_FIRST_BATCHES = (1 / 16, 3 / 16, 1 / 2)
_BYTES_IN_BATCH = 24 * 2**20
_SHARE_IN_A_DIFF = 1 / 20  # of a file's bytes: a generous guess
_BYTES_READ_AHEAD = 2**18
MOST_WORKERS = 6  # more would only wait for the reader


class Batch(NamedTuple):
    edits: np.ndarray  # of whole commits
    patches: dict[int, bytes]  # by edit
    contents: dict[str, bytes | None]  # by blob


def batches(history: History, kinds: np.ndarray, first_edit: int) -> Generator[Batch, None, None]:
    """Yield the followed edits from `first_edit` on, in order. Git works a few batches ahead of the reader."""
    edits = history.log.edits
    followed = np.flatnonzero(kinds != SKIPPED)
    is_merge = history.log.commits.is_merge[edits.commit]
    waiting = deque(_split(history, followed[followed >= first_edit]))
    old_blob_unknown, new_blob_unknown = _not_written_before(history.log, (kinds == READABLE) & ~is_merge, first_edit)
    merged_anew = (kinds == READABLE) & is_merge & edits.edited & new_blob_unknown
    merged_whole = merged_anew & (edits.old_path != edits.new_path)
    # A merge on a branch made the old version, or it is older than the pass.
    base_needed = (kinds == READABLE) & ~is_merge & (edits.old_path >= 0) & old_blob_unknown
    delicate = edits.commit[(kinds == UNREADABLE) | (np.minimum(edits.old_size, edits.new_size) < 0)]

    def fetch(batch: np.ndarray, folder: str) -> Batch:
        blobs = [new for _, new in map(history.log.blobs, batch[merged_whole[batch]])]
        blobs += [blob for edit in batch[kinds[batch] == WHOLE] for blob in history.log.blobs(edit)]
        blobs += [old for old, _ in map(history.log.blobs, batch[base_needed[batch]])]
        read = history.repository.read_blobs(dict.fromkeys(filter(None, blobs)))
        # A notebook's outputs can be a thousand times its code, so the large ones are read again in their turn.
        contents = {blob: content for blob, content in read if len(content or b"") <= _BYTES_READ_AHEAD}
        changed, attributes = batch[edits.edited[batch] & (edits.new_path[batch] >= 0)], Path(folder, str(batch[0]))
        ordinary = changed[(kinds[changed] == READABLE) & ~is_merge[changed]]
        # Merges go apart, or git would diff their every file that an ordinary commit asks for.
        merged = changed[merged_anew[changed] & ~merged_whole[changed]]
        patches = diff_edits(history, ordinary, delicate, attributes)
        return Batch(batch, patches | diff_edits(history, merged, delicate, attributes), contents)

    workers = min(usable_cores(), MOST_WORKERS)
    ahead: deque[Future[Batch]] = deque()
    try:
        with tempfile.TemporaryDirectory(prefix="bugrank-") as folder, ThreadPoolExecutor(workers) as pool:
            try:
                while waiting or ahead:
                    while waiting and len(ahead) <= workers:
                        ahead.append(pool.submit(fetch, waiting.popleft(), folder))
                    yield ahead.popleft().result()
            except BaseException:
                history.repository.objects.stop()
                raise
    except OSError as error:
        raise BugrankError(f"cannot write a temporary file: {error.strerror}. Make room, or set TMPDIR.") from error


def _not_written_before(log: Log, writes: np.ndarray, first_edit: int) -> np.ndarray:
    """Tell for the old and the new blob of each edit from the first on whether no earlier one in `writes` made it."""
    blobs, first = np.unique(blob_starts(log.edits.new_blob[writes]), return_index=True)
    # A last entry serves the blobs that sort after all others.
    blobs, made_by = np.append(blobs, 0), np.append(np.flatnonzero(writes)[first], len(writes))
    unknown = np.zeros((2, len(writes)), bool)
    for side, ids in enumerate((log.edits.old_blob, log.edits.new_blob)):
        wanted = blob_starts(ids[first_edit:])
        at = np.searchsorted(blobs[:-1], wanted)
        unknown[side, first_edit:] = (blobs[at] != wanted) | (made_by[at] >= np.arange(first_edit, len(writes)))
    return unknown


def _split(history: History, wanted: np.ndarray) -> list[np.ndarray]:
    """Cut edits into batches of whole commits, each bounded in edits and in new text."""
    edits = history.log.edits
    commits = edits.commit[wanted]
    text = np.maximum(edits.new_size[wanted], 0) * np.where(edits.old_path[wanted] < 0, 1, _SHARE_IN_A_DIFF)
    load = np.cumsum(1 / _EDITS_IN_BATCH + text / _BYTES_IN_BATCH)
    batch = (load.astype(int) + np.searchsorted(_FIRST_BATCHES, load))[np.searchsorted(commits, commits)]
    return np.split(wanted, np.flatnonzero(np.diff(batch)) + 1) if len(wanted) else []
