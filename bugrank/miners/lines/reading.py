"""The pass over a history's lines. It goes on from where the cached ledger stops being true."""

import io
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from functools import partial

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress, silent
from bugrank.extractors.code.pool import Pool
from bugrank.extractors.cores import usable_cores
from bugrank.extractors.endings import may_be_script
from bugrank.extractors.notebooks import is_notebook
from bugrank.miners.history.history import History
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.history.saved_branches import SavedBranches
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.diffing import MOST_WORKERS, READABLE, SKIPPED, UNREADABLE, WHOLE, batches
from bugrank.miners.lines.entering import enter_matches
from bugrank.miners.lines.following import MAX_FOLLOWED_BYTES, Follower
from bugrank.miners.lines.ledger import NONE, Ledger
from bugrank.miners.lines.matching.job import Job, Matches

# Fewer new edits are quicker to read again than a large ledger is to save.
_LINES_SAVED_FOR_AN_EDIT = 20_000
_EDITS_WORTH_WORKERS = 3000  # fewer are matched before a process could start


def read_authorship(history: History, cache: Cache, progress: Progress = silent) -> Authorship:
    repository, log = history.repository, history.log
    branches = SavedBranches(cache, ["lines", repository.identity(), sorted(repository.shallow)])
    main_line = log.main_line_ids
    save = partial(branches.write, main_line) if cache.folder else None

    def newest_shared(marks: Collection[bytes]) -> bytes | None:
        shared = log.commits.sha[log.is_among(marks) & log.commits.on_main_line]
        return bytes(shared[-1]) if len(shared) else None

    return read_edits(history, _edit_kinds(history), branches.read(newest_shared), progress, save)


def continue_authorship(earlier: Authorship, history: History, progress: Progress = silent) -> Authorship:
    """Read a history that starts as another does, and keep it out of the cache."""
    saved = _to_bytes(earlier.history, _edit_kinds(earlier.history), earlier.ledger)
    return read_edits(history, _edit_kinds(history), saved, progress, None)


def read_last_commit(history: History) -> Authorship:
    """Read only what the last commit changed. That is quick, but cannot tell who wrote the older lines."""
    kinds = _edit_kinds(history)
    kinds[history.log.edits.commit < len(history.log) - 1] = SKIPPED
    return read_edits(history, kinds, None, silent, None)


def read_edits(
    history: History,
    kinds: np.ndarray,
    saved: bytes | None,
    progress: Progress,
    save: Callable[[bytes], None] | None,
    follower_type: type[Follower] = Follower,
) -> Authorship:
    ledger = _still_true(history, kinds, saved)
    del saved
    start = done = len(ledger.version_after)
    try:
        if kinds[start:].any():
            follower = follower_type(history, ledger, kinds)
            with (
                closing(batches(history, kinds, start)) as read,
                closing(_matched(map(follower.add, read), int(np.count_nonzero(kinds[start:])), ledger)) as matched,
            ):
                for end, matches in matched:
                    progress(f"Following lines: {history.log.edits.commit[done]:,} of {len(history.log):,} commits")
                    enter_matches(history, ledger, matches, follower.restores_authors)
                    done = end
        ledger.version_after.extend([NONE] * (len(kinds) - len(ledger.version_after)))
        done = len(kinds)
    finally:  # what an interrupted run has read is kept
        if save and np.count_nonzero(kinds[start:done]) * _LINES_SAVED_FOR_AN_EDIT > len(ledger.lines.key):
            save(_to_bytes(history, kinds[:done], ledger))
    return Authorship(history, ledger)


def _matched(jobs: Iterator[Job], edits: int, ledger: Ledger) -> Generator[tuple[int, Matches], None, None]:
    """Yield each job's matches in order, with the number of edits that the ledger had once the job was made."""
    from bugrank.miners.lines.matching.matches import match_lines  # a run that finds all in the cache can spare it

    workers = min(usable_cores(), MOST_WORKERS)
    if workers == 1 or edits < _EDITS_WORTH_WORKERS:
        for job in jobs:
            yield len(ledger.version_after), match_lines(job)
        return
    pending: deque[tuple[int, Future[list[Matches]]]] = deque()
    with closing(Pool(workers)) as pool:
        for job in jobs:
            pending.append((len(ledger.version_after), pool.submit(match_lines, [(job,)])))
            while pending and (len(pending) > workers + 1 or pending[0][1].done()):
                end, matching = pending.popleft()
                yield end, matching.result()[0]
        for end, matching in pending:
            yield end, matching.result()[0]


def _edit_kinds(history: History) -> np.ndarray:
    """Source is followed by its path, not by today's roles alone: those change, and the ledger should last."""
    by_path = np.array([*(conventional_role(path) is Role.PRODUCT for path in history.log.paths), False])
    return kinds_of_edits(history, by_path | (history.roles == Role.PRODUCT))


def kinds_of_edits(history: History, followed: np.ndarray) -> np.ndarray:
    """Say what a pass makes of each edit. `followed` has an entry for each path, and a last one for NO_PATH."""
    edits = history.log.edits
    missing = np.minimum(edits.old_size, edits.new_size) < 0
    unreadable = missing | (np.maximum(edits.old_size, edits.new_size) > MAX_FOLLOWED_BYTES)
    wanted = followed[edits.path] & (history.files != NO_FILE)
    is_special = np.array([*(is_notebook(path) or may_be_script(path) for path in history.log.paths), False])
    whole = is_special[edits.old_path] | is_special[edits.new_path]
    return np.select([~wanted, unreadable, whole], [SKIPPED, UNREADABLE, WHOLE], READABLE).astype(np.int8)


def _to_bytes(history: History, kinds: np.ndarray, ledger: Ledger) -> bytes:
    """An interrupted ledger may end within a commit. `kinds` ends before that, and a reader cuts it there."""
    edit_commits, buffer = history.log.edits.commit, io.BytesIO()
    finished = edit_commits[len(kinds)] if len(kinds) < len(edit_commits) else len(history.log)
    np.save(buffer, history.log.commits.sha[:finished].astype("S16"))
    np.save(buffer, kinds)
    ledger.write(buffer)
    return buffer.getvalue()


def _still_true(history: History, kinds: np.ndarray, saved: bytes | None) -> Ledger:
    if saved is None:
        return Ledger()
    buffer, edit_commits = io.BytesIO(saved), history.log.edits.commit
    commits = _common_start(np.load(buffer), history.log.commits.sha.astype("S16"))
    edits = _common_start(np.load(buffer), kinds)
    if edits < len(kinds):
        commits = min(commits, int(edit_commits[edits]))
    landings = history.main_line[history.main_line < commits]
    ledger = Ledger.read(buffer)
    ledger.cut(int(np.searchsorted(edit_commits, landings[-1], side="right")) if len(landings) else 0)
    return ledger


def _common_start(one: np.ndarray, other: np.ndarray) -> int:
    size = min(len(one), len(other))
    differing = np.flatnonzero(one[:size] != other[:size])
    return int(differing[0]) if len(differing) else size
