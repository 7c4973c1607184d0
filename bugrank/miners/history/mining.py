"""Mining a revision's log: only the commits that an earlier log lacks, on all cores."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import compress

import numpy as np

from bugrank.common.allocator import give_back_memory
from bugrank.common.progress import Progress, silent
from bugrank.extractors.cores import usable_cores
from bugrank.miners.git.diffs import Diffs, Pair, read_diffs
from bugrank.miners.git.graph import LARGEST_BATCH, CommitBatch, newest_on_main_line, read_commits
from bugrank.miners.git.repository import Repository
from bugrank.miners.history.filings import with_filings
from bugrank.miners.history.log import Log
from bugrank.miners.history.log_builder import LogBuilder

_MOST_WORKERS = 8
# Batches. Listing is quicker than diffing, and the ids of those that wait take memory.
_MOST_WAITING = 12


def mine(
    repository: Repository,
    head: str,
    fix_pattern: str | None = None,
    earlier: Log | None = None,
    progress: Progress = silent,
    meanwhile: Callable[[], object] = lambda: None,
) -> Log:
    """The log of `head`. The part of `earlier` that is still on its main line is kept.

    Git diffs the commits while it still lists them. If it has any to diff, `meanwhile` is called during that wait.
    """
    progress("Reading commits")
    kept = _still_valid(repository, head, earlier) if earlier else None
    known = kept.commits.sha[-1].decode() if kept else None
    if kept and known == head:
        return kept
    builder = LogBuilder(head, kept, fix_pattern)
    with (
        ThreadPoolExecutor(min(usable_cores(), _MOST_WORKERS)) as pool,
        closing(read_commits(repository.objects, [head], known)) as batches,
    ):
        try:
            diffing = _Diffing(repository, head, builder, pool)
            for batch in filter(None, map(builder.unknown_among, batches)):
                diffing.start_on(batch, first=builder.listed)
                builder.add_commits(batch)
                while diffing.has_result() or len(diffing.waiting) > _MOST_WAITING:
                    diffing.collect()
                progress(f"Reading commits: {builder.listed:,}")
            diffing.start_on_missed(builder.put_in_order())
            meanwhile()
            while diffing.waiting:
                progress(f"Reading commits: {diffing.collect():,} of {builder.listed:,}")
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            repository.objects.stop()
            raise
    give_back_memory()
    progress("Reading changelogs")
    return with_filings(repository, builder.finish(), first=len(kept) if kept else 0)


def _still_valid(repository: Repository, head: str, earlier: Log) -> Log | None:
    if any(size >= 0 for size in repository.blob_sizes([blob.encode() for blob in earlier.missing_blobs])):
        return None
    if earlier.commits.sha[-1] == head.encode():
        return earlier
    shared = newest_on_main_line(repository.objects, head, set(earlier.main_line_ids.tolist()))
    return earlier.until(int(np.argmax(earlier.commits.sha == shared))) if shared else None


class _Diffing:
    """Has git diff every commit but the merges off the main line, and hands the results to the builder."""

    def __init__(self, repository: Repository, head: str, builder: LogBuilder, pool: ThreadPoolExecutor) -> None:
        self._repository, self._builder, self._pool = repository, builder, pool
        self._next_on_main_line = head.encode()
        self._merges_passed_over: dict[int, Pair] = {}
        self._done = 0
        self.waiting: deque[tuple[np.ndarray, Future[Diffs]]] = deque()

    def start_on(self, batch: CommitBatch, first: int) -> None:
        """`first` is the builder's number for the first of these commits."""
        pairs = [(ids[0], ids[1] if len(ids) > 1 else b"") for ids in batch.ids]
        parent_of = dict(pairs)
        while self._next_on_main_line in parent_of:
            self._next_on_main_line = parent_of.pop(self._next_on_main_line)
        is_wanted = [len(ids) <= 2 or ids[0] not in parent_of for ids in batch.ids]
        self._merges_passed_over |= {first + at: pairs[at] for at, wanted in enumerate(is_wanted) if not wanted}
        self._start(first + np.flatnonzero(is_wanted), list(compress(pairs, is_wanted)))

    def start_on_missed(self, main_line: Sequence[int]) -> None:
        """Wrong dates can list a commit before its child on the main line, which hides the rest of that line."""
        missed = [commit for commit in main_line if commit in self._merges_passed_over]
        for first in range(0, len(missed), LARGEST_BATCH):
            batch = missed[first : first + LARGEST_BATCH]
            self._start(np.array(batch), [self._merges_passed_over[commit] for commit in batch])

    def _start(self, commits: np.ndarray, pairs: list[Pair]) -> None:
        if pairs:
            self.waiting.append((commits, self._pool.submit(read_diffs, self._repository, pairs)))

    def has_result(self) -> bool:
        return bool(self.waiting) and self.waiting[0][1].done()

    def collect(self) -> int:
        """Wait for the oldest batch, and give how many commits are done."""
        commits, future = self.waiting.popleft()
        self._builder.add_diffs(commits, future.result())
        self._done = max(self._done, int(commits[-1]) + 1)
        return self._done
