"""Having git diff chosen edits, and read no other file of their commits."""

import re
from pathlib import Path

import numpy as np

from bugrank.extractors.pairs import distinct, is_among
from bugrank.miners.git.diffs import RENAME_LIMIT
from bugrank.miners.git.hunks import split_patches
from bugrank.miners.git.process import GitError
from bugrank.miners.history.history import History
from bugrank.miners.history.log import Log

_GLOB_SIGN, _UNUSUAL_BYTE = re.compile(r"[][*?\\]"), re.compile(rb'[^ -~]|["\\]')


def diff_edits(history: History, wanted: np.ndarray, delicate: np.ndarray, attributes: Path) -> dict[int, bytes]:
    """Diff edits. A `delicate` commit has a missing or huge blob, and goes alone so that git does not read that."""
    edits = history.log.edits
    commits = edits.commit[wanted]
    alone = is_among(commits, delicate)
    renamed = (edits.old_path[wanted] != edits.new_path[wanted]) & (edits.old_path[wanted] >= 0)
    renaming = is_among(commits, commits[renamed])
    runs = [(wanted[~alone & ~renaming], "-M100%"), (wanted[~alone & renaming], "-M")]
    runs += [(wanted[commits == commit], "-M100%") for commit in distinct(commits[alone])]
    patches: dict[int, bytes] = {}
    for chosen, renames in runs:
        try:
            patches |= _diff(history, chosen, renames, attributes) if len(chosen) else {}
        except GitError as error:
            # The clone may lack a link's blob too, which the log does not list. An edit without a patch is read whole.
            if error.detail == "stopped" or not history.log.missing_blobs:
                raise
    return patches


def _diff(history: History, chosen: np.ndarray, renames: str, attributes: Path) -> dict[int, bytes]:
    """Every other file is declared binary, so git does not read it. That is far quicker than a list of paths."""
    log, objects = history.log, history.repository.objects
    commits = distinct(log.edits.commit[chosen])
    span = log.edits_of(commits[0], commits[-1] + 1)
    every = span.start + np.flatnonzero(np.isin(log.edits.commit[span], commits))
    rules = [b"%s !diff\n" % _quoted(glob) for glob in _globs(_paths_of(log, chosen), _paths_of(log, every))]
    attributes.write_bytes(b"".join([b"* -diff\n", *rules]))
    asked = b"".join(_with_first_parent(history, commit) for commit in commits[::-1].tolist())
    options = ["-r", "-p", "-U0", "-D", "--full-index", "--no-commit-id", renames, f"-l{RENAME_LIMIT}"]
    command = ["-c", f"core.attributesFile={attributes}", "diff-tree", "--stdin", "--root", *options]
    patches = split_patches(objects.run(*command, stdin=asked))
    return {edit: patches.get(log.blobs(edit), b"") for edit in chosen.tolist()}


def _with_first_parent(history: History, commit: int) -> bytes:
    """Write a line for `git diff-tree`, which knows what to compare any commit with but a merge."""
    commits = history.log.commits
    if not commits.is_merge[commit]:
        return b"%s\n" % commits.sha[commit]
    return b"%s %s\n" % (commits.sha[commit], commits.sha[commit - commits.brought[commit] - 1])


def _paths_of(log: Log, edits: np.ndarray) -> set[str]:
    paths = distinct(np.append(log.edits.old_path[edits], log.edits.new_path[edits]))
    return {log.paths[path] for path in paths[paths >= 0].tolist()}


def _globs(wanted: set[str], every: set[str]) -> list[str]:
    """Match the wanted paths and none of the others. Git tries each rule on each path, so name whole folders."""
    mixed = {""}
    for path in every - wanted:
        while (path := path.rpartition("/")[0]) not in mixed:
            mixed.add(path)
    widest = set()
    for path in wanted:
        ending = ""
        while (folder := path.rpartition("/")[0]) not in mixed:
            path, ending = folder, "/**"
        widest.add((path, ending))
    return ["/" + _GLOB_SIGN.sub(r"\\\g<0>", path) + ending for path, ending in widest]


def _quoted(glob: str) -> bytes:
    """Write a glob as a line of .gitattributes holds it."""
    return b'"%s"' % _UNUSUAL_BYTE.sub(lambda found: b"\\%03o" % found[0][0], glob.encode(errors="surrogateescape"))
