"""Many files at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from ..cores import usable_cores
from .engine import measure, outline
from .records import FileMetrics, Outline

# About as much as can be measured while a process starts.
_BYTES_WITHOUT_WORKERS = 1 << 19
_BATCH_BYTES = 1 << 18
_BATCH_FILES = 64

File = tuple[str, bytes]
Result = TypeVar("Result")


def measure_many(items: Iterable[File], workers: int | None = None) -> Iterator[FileMetrics]:
    """`measure` for each (path, source), in order. Reads only a few batches ahead; uses all cores unless told."""
    return extract_many(measure, items, workers)


def outline_many(items: Iterable[File], workers: int | None = None) -> Iterator[Outline]:
    """`outline` for each (path, source), in the manner of `measure_many`."""
    return extract_many(outline, items, workers)


def extract_many(
    extract: Callable[[str, bytes], Result], items: Iterable[File], workers: int | None = None
) -> Iterator[Result]:
    """`extract` for each (path, source), in order. Child processes import it, so it must be a module's function."""
    workers = workers or usable_cores()
    files = iter(items)
    done = 0
    for path, source in files:
        yield extract(path, source)
        done += len(source)
        if workers > 1 and done > _BYTES_WITHOUT_WORKERS:
            yield from _map_in_processes(extract, files, workers)


def _map_in_processes(extract: Callable[[str, bytes], Result], files: Iterator[File], count: int) -> Iterator[Result]:
    # Imported late, as a few files need neither.
    from concurrent.futures import Future

    from .pool import Pool

    pending: deque[Future[list[Result]]] = deque()
    with closing(Pool(count)) as pool:
        for batch in _batches(files):
            pending.append(pool.submit(extract, batch))
            if len(pending) > 3 * count:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _batches(items: Iterable[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item[1])
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
