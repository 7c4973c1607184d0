"""Having git diff chosen edits, and read nothing else of their commits."""

import numpy as np

from bugrank.miners.git.hunks import split_patches
from bugrank.miners.git.scratch import Scratch
from bugrank.miners.history.history import History


def diff_edits(scratch: Scratch, history: History, wanted: np.ndarray) -> dict[int, bytes]:
    """Diff edits without lines of context. The clone must have their blobs."""
    if not len(wanted):
        return {}
    log = history.log
    # Git stores a version as a change to a later one, so it is quickest at one file's versions, newest first.
    wanted = wanted[np.lexsort((-wanted, history.files[wanted]))]
    trees = [scratch.numbered_tree(blobs[wanted].tolist()) for blobs in (log.edits.old_blob, log.edits.new_blob)]
    output = scratch.repository.objects.run("diff-tree", "-p", "-U0", "--full-index", "--no-renames", *trees)
    patches = split_patches(output)
    return {edit: patches.get(blobs, b"") for edit, blobs in zip(wanted.tolist(), log.blobs_of(wanted), strict=True)}
