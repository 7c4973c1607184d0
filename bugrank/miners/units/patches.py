"""The diffs of a few past edits, with context."""

import numpy as np

from bugrank.common.cache import Cache
from bugrank.extractors.code import MAX_PARSED_BYTES
from bugrank.extractors.pairs import distinct, is_among
from bugrank.miners.git.hunks import BlobPair, split_patches
from bugrank.miners.history.history import History


def read_patches(history: History, edits: list[int], cache: Cache) -> dict[int, bytes]:
    """Diff some edits. The cache keeps the last call's diffs, most of which the next scan needs too."""
    key, wanted = ["patches", history.repository.identity()], _cheap_to_diff(history, np.array(edits, int))
    names = {edit: "..".join(history.log.blobs(edit)) for edit in wanted.tolist()}
    known = cache.read_json("blobs", key) or {}
    if lacking := [edit for edit, name in names.items() if name not in known]:
        found = _diff(history, np.array(lacking))
        known |= {names[edit]: found.get(history.log.blobs(edit), b"").decode("latin-1") for edit in lacking}
        cache.write_json("blobs", key, {name: known[name] for name in names.values()})
    return {edit: known[name].encode("latin-1") for edit, name in names.items()}


def _cheap_to_diff(history: History, wanted: np.ndarray) -> np.ndarray:
    """Leave out each commit in which git would meet a missing or huge version of one of these files."""
    edits = history.log.edits
    paths = distinct(np.append(edits.old_path[wanted], edits.new_path[wanted]))
    missing = np.minimum(edits.old_size, edits.new_size) < 0
    unreadable = np.flatnonzero(missing | (np.maximum(edits.old_size, edits.new_size) > MAX_PARSED_BYTES))
    unreadable = unreadable[is_among(edits.old_path[unreadable], paths) | is_among(edits.new_path[unreadable], paths)]
    return wanted[~is_among(edits.commit[wanted], edits.commit[unreadable])]


def _diff(history: History, wanted: np.ndarray) -> dict[BlobPair, bytes]:
    log, edits = history.log, history.log.edits
    paths = distinct(np.append(edits.old_path[wanted], edits.new_path[wanted]))
    output = history.repository.objects.run(
        *["diff-tree", "--stdin", "-r", "-p", "-U2", "-M", "--diff-filter=MR", "--no-indent-heuristic", "--full-index"],
        *["--", *(f":(literal){log.paths[path]}" for path in paths.tolist())],
        stdin="".join(f"{history.sha(commit)}\n" for commit in distinct(edits.commit[wanted])[::-1]).encode(),
    )
    return split_patches(output)
