"""The one pool of processes. Threads alone gain little, as most of the work holds the interpreter's lock."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .worker import Worker

Result = TypeVar("Result")


class Pool:
    """Each thread feeds one process, which starts with its first batch. A pool of size 0 works in the caller's."""

    def __init__(self, size: int) -> None:
        self._size, self._threads = size, ThreadPoolExecutor(max(size, 1))
        self._workers: dict[int, Worker] = {}

    def submit(self, work: Callable[..., Result], batch: Sequence[tuple[object, ...]]) -> Future[list[Result]]:
        """Have a module's function called with each tuple."""
        if self._size:
            return self._threads.submit(self._run, work, batch)
        done = Future[list[Result]]()
        done.set_result([work(*each) for each in batch])
        return done

    def _run(self, work: Callable[..., Result], batch: Sequence[tuple[object, ...]]) -> list[Result]:
        thread = threading.get_ident()
        if thread not in self._workers:
            self._workers[thread] = Worker()
        return self._workers[thread].run(work, batch)

    def close(self) -> None:
        """Drop the work that is left."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.interrupt()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.close()
