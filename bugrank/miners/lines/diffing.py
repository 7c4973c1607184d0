"""The text that the pass needs, fetched in batches on all cores: diffs, and the versions that no diff leads to."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bugrank.extractors.cores import usable_cores
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.git.scratch import Scratch, scratch_on
from bugrank.miners.history.history import History
from bugrank.miners.history.log import Log
from bugrank.miners.lines.patches import diff_edits

MAX_FOLLOWED_BYTES = 2 * 2**20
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
    log, edits = history.log, history.log.edits
    followed = first_edit + np.flatnonzero(kinds[first_edit:] != SKIPPED)
    waiting = deque(_split(history, followed))
    is_merge = log.commits.is_merge[edits.commit]
    writes = (kinds == READABLE) & edits.edited & (edits.new_path >= 0)
    merged_anew = _not_written_before(log, followed[(writes & is_merge)[followed]], writes & ~is_merge)
    is_read_whole = merged_anew & (edits.old_path != edits.new_path)
    is_diffed = writes & (~is_merge | merged_anew) & ~is_read_whole

    def fetch(scratch: Scratch, batch: np.ndarray) -> Batch:
        blobs = [new for _, new in map(log.blobs, batch[is_read_whole[batch]])]
        blobs += [blob for edit in batch[kinds[batch] == WHOLE] for blob in log.blobs(edit)]
        read = scratch.repository.read_blobs(dict.fromkeys(filter(None, blobs)))
        # A notebook's outputs can be a thousand times its code, so the large ones are read again in their turn.
        contents = {blob: content for blob, content in read if len(content or b"") <= _BYTES_READ_AHEAD}
        return Batch(batch, diff_edits(scratch, history, batch[is_diffed[batch]]), contents)

    workers = min(usable_cores(), MOST_WORKERS)
    ahead: deque[Future[Batch]] = deque()
    with scratch_on(history.repository, history.revision) as scratch, ThreadPoolExecutor(workers) as pool:
        try:
            while waiting or ahead:
                while waiting and len(ahead) <= workers:
                    ahead.append(pool.submit(fetch, scratch, waiting.popleft()))
                yield ahead.popleft().result()
        finally:
            scratch.repository.objects.stop()


def _not_written_before(log: Log, asked: np.ndarray, writes: np.ndarray) -> np.ndarray:
    """Mark those of the `asked` edits whose new blob no earlier edit among `writes` made."""
    unknown = np.zeros(len(writes), bool)
    if len(asked):
        blobs, first = np.unique(blob_starts(log.edits.new_blob[writes]), return_index=True)
        # A last entry serves the blobs that sort after all others.
        blobs, made_by = np.append(blobs, 0), np.append(np.flatnonzero(writes)[first], len(writes))
        wanted = blob_starts(log.edits.new_blob[asked])
        at = np.searchsorted(blobs[:-1], wanted)
        unknown[asked] = (blobs[at] != wanted) | (made_by[at] >= asked)
    return unknown


def _split(history: History, wanted: np.ndarray) -> list[np.ndarray]:
    """Cut edits into batches of whole commits, each bounded in edits and in new text."""
    edits = history.log.edits
    commits = edits.commit[wanted]
    text = np.maximum(edits.new_size[wanted], 0) * np.where(edits.old_path[wanted] < 0, 1, _SHARE_IN_A_DIFF)
    load = np.cumsum(1 / _EDITS_IN_BATCH + text / _BYTES_IN_BATCH)
    batch = (load.astype(int) + np.searchsorted(_FIRST_BATCHES, load))[np.searchsorted(commits, commits)]
    return np.split(wanted, np.flatnonzero(np.diff(batch)) + 1) if len(wanted) else []
