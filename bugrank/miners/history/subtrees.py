"""Histories that were merged into a folder, as by `git subtree`. Their commits spell paths without that folder."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from bugrank.miners.history.log import NO_PATH, Edits, Log

# For each tail of a path that a merge wrote: the folder before that tail, and the blob.
_Tails = dict[str, list[tuple[str, bytes]]]


def with_landed_paths(log: Log) -> Edits:
    """Give the edits with each subtree's folder before its paths. A path that the log lacks gets a number past its."""
    is_unrelated = log.commits.fork < 0
    if not is_unrelated.any():
        return log.edits
    edits = replace(log.edits, old_path=log.edits.old_path.copy(), new_path=log.edits.new_path.copy())
    numbers = {path: number for number, path in enumerate(log.paths)}
    main_line = np.flatnonzero(log.commits.on_main_line)
    # The commits of one unrelated history stand together, just before the merge that took them.
    bounds = np.flatnonzero(np.diff(is_unrelated, prepend=False, append=False)).tolist()
    tails: _Tails = {}
    last_landing = None
    for first, end in zip(bounds[::2], bounds[1::2], strict=True):
        if (landing := int(main_line[np.searchsorted(main_line, end)])) != last_landing:
            tails, last_landing = _tails(log, landing), landing
        own = log.edits_of(first, end)
        if folder := _folder(_last_blobs(log, own), tails):
            for column in (edits.old_path, edits.new_path):
                column[own] = [
                    path if path == NO_PATH else numbers.setdefault(folder + log.paths[path], len(numbers))
                    for path in column[own].tolist()
                ]
    return edits


def _last_blobs(log: Log, edits: slice) -> dict[str, bytes]:
    """Give the last blob that these edits wrote to each path. It is left empty for an empty file."""
    paths, blobs, sizes = (
        side[edits].tolist() for side in (log.edits.new_path, log.edits.new_blob, log.edits.new_size)
    )
    written = zip(paths, blobs, sizes, strict=True)
    return {log.paths[path]: blob if size else b"" for path, blob, size in written if path != NO_PATH}


def _tails(log: Log, landing: int) -> _Tails:
    tails: _Tails = defaultdict(list)
    for path, blob in _last_blobs(log, log.edits_of(landing, landing + 1)).items():
        folder = ""
        for part in path.split("/"):
            tails[path.removeprefix(folder)].append((folder, blob))
            folder += f"{part}/"
    return tails


def _folder(brought: dict[str, bytes], tails: _Tails) -> str:
    """Find the folder in which the merge wrote the same content, or else half of the same names."""
    same_name, same_content = Counter[str](), Counter[str]()
    for path, blob in brought.items():
        for folder, landed_blob in tails.get(path, ()):
            same_name[folder] += 1
            same_content[folder] += bool(blob) and blob == landed_blob
    likely = [folder for folder in same_name if same_content[folder] or 2 * same_name[folder] >= len(brought)]
    return max(likely, key=lambda folder: (same_content[folder] + same_name[folder], -len(folder)), default="")
