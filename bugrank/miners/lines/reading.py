"""The pass over a history's lines. It goes on from where the cached ledger stops being true."""

from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from bugrank.common.arrays import as_parts, from_parts
from bugrank.common.cache import Cache
from bugrank.common.progress import Progress, silent
from bugrank.extractors.endings import may_be_script
from bugrank.extractors.notebooks import is_notebook
from bugrank.extractors.pairs import distinct
from bugrank.miners.history.history import History
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.history.saved_branches import SavedBranches
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES, READABLE, SKIPPED, UNREADABLE, WHOLE
from bugrank.miners.lines.following import Follower
from bugrank.miners.lines.ledger import Ledger

# Fewer new edits are quicker to read again than a large ledger is to save.
_LINES_SAVED_FOR_AN_EDIT = 20_000


class Saved(NamedTuple):
    """A ledger, with what it was read from. An interrupted one may hold more, which a reader cuts off."""

    commits: np.ndarray  # the starts of their ids
    kinds: np.ndarray
    columns: list[np.ndarray]

    @classmethod
    def of(cls, history: History, kinds: np.ndarray, ledger: Ledger) -> "Saved":
        edit_commits = history.log.edits.commit
        finished = edit_commits[len(kinds)] if len(kinds) < len(edit_commits) else len(history.log)
        return cls(history.log.commits.sha[:finished].astype("S16"), kinds, ledger.columns())

    @classmethod
    def from_bytes(cls, data: bytes | None) -> "Saved | None":
        if data is None:
            return None
        commits, kinds, *columns = from_parts(data)
        return cls(commits, kinds, columns)


def read_authorship(history: History, cache: Cache, progress: Progress = silent) -> Authorship:
    repository, log = history.repository, history.log
    branches = SavedBranches(cache, ["lines", repository.identity(), sorted(repository.shallow)])
    save = partial(branches.write, log.main_line_ids) if cache.folder else None

    def newest_shared(marks: Collection[bytes]) -> bytes | None:
        shared = log.commits.sha[log.is_among(marks) & log.commits.on_main_line]
        return bytes(shared[-1]) if len(shared) else None

    return read_edits(history, edit_kinds(history), Saved.from_bytes(branches.read(newest_shared)), progress, save)


def continue_authorship(earlier: Authorship, history: History, progress: Progress = silent) -> Authorship:
    """Read all of a history that starts as that of a whole ledger does, and keep it out of the cache."""
    saved = Saved.of(earlier.history, edit_kinds(earlier.history), earlier.ledger)
    return read_edits(history, edit_kinds(history), saved, progress, None)


def read_commit(history: History, commit: int) -> Authorship:
    """Read only what one commit changed. That is quick, but cannot tell who wrote the older lines."""
    kinds = edit_kinds(history)
    kinds[history.log.edits.commit != commit] = SKIPPED
    return read_edits(history, kinds, None, silent, None)


def with_all_of(authorship: Authorship, commit: int) -> Authorship:
    """Give a ledger that has all of a commit's changes: this one, if it does."""
    is_partial = authorship.left_out[authorship.history.log.edits_of(commit, commit + 1)].any()
    return read_commit(authorship.history, commit) if is_partial else authorship


def read_edits(
    history: History,
    kinds: np.ndarray,
    saved: Saved | None,
    progress: Progress,
    save: Callable[..., None] | None,
    follower_type: type[Follower] = Follower,
) -> Authorship:
    """`save` takes the parts of a cache entry."""
    ledger = _still_true(history, kinds, saved) if saved else Ledger()
    del saved
    start = done = len(ledger.version_after)
    try:
        if kinds[start:].any():
            from bugrank.miners.lines.passing import follow_edits  # a run that finds all in the cache can spare it

            with closing(follow_edits(history, kinds, ledger, follower_type)) as steps:
                for done in steps:
                    progress(f"Following lines: {history.log.edits.commit[done - 1]:,} of {len(history.log):,} commits")
        ledger.skip_to(done := len(kinds))
    finally:  # what an interrupted run has read is kept
        if save and np.count_nonzero(kinds[start:done]) * _LINES_SAVED_FOR_AN_EDIT > len(ledger.lines.key):
            commits, kinds_done, columns = Saved.of(history, kinds[:done], ledger)
            save(*as_parts([commits, kinds_done, *columns]))
    return Authorship(history, ledger)


def edit_kinds(history: History) -> np.ndarray:
    """Source is followed by its path, not by today's roles alone: those change, and the ledger should last."""
    by_path = np.array([*(conventional_role(path) is Role.PRODUCT for path in history.log.paths), False])
    return kinds_of_edits(history, by_path | (history.roles == Role.PRODUCT))


def kinds_of_edits(history: History, followed: np.ndarray) -> np.ndarray:
    """Say what a pass makes of each edit. `followed` has an entry for each path, and a last one for NO_PATH."""
    edits = history.log.edits
    missing = np.minimum(edits.old_size, edits.new_size) < 0
    unreadable = missing | (np.maximum(edits.old_size, edits.new_size) > MAX_FOLLOWED_BYTES)
    wanted = followed[edits.path] & (history.files != NO_FILE)
    paths, is_special = history.log.paths, np.zeros(len(followed), bool)
    for path in distinct(np.append(edits.old_path[wanted], edits.new_path[wanted])).tolist():
        is_special[path] = path >= 0 and (is_notebook(paths[path]) or may_be_script(paths[path]))
    whole = is_special[edits.old_path] | is_special[edits.new_path]
    return np.select([~wanted, unreadable, whole], [SKIPPED, UNREADABLE, WHOLE], READABLE).astype(np.int8)


def _still_true(history: History, kinds: np.ndarray, saved: Saved) -> Ledger:
    edit_commits = history.log.edits.commit
    commits = _common_start(saved.commits, history.log.commits.sha.astype("S16"))
    edits = _common_start(saved.kinds, kinds)
    if edits < len(kinds):
        commits = min(commits, int(edit_commits[edits]))
    landings = history.main_line[history.main_line < commits]
    ledger = Ledger.of_columns(saved.columns)
    ledger.cut(int(np.searchsorted(edit_commits, landings[-1], side="right")) if len(landings) else 0)
    return ledger


def _common_start(one: np.ndarray, other: np.ndarray) -> int:
    size = min(len(one), len(other))
    differing = np.flatnonzero(one[:size] != other[:size])
    return int(differing[0]) if len(differing) else size
