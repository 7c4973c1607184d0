"""A child process that works through batches.

multiprocessing does not fit. Its forked children keep git's pipes open. Its spawned ones run the caller's script
again, import from the current folder, which is often the repository under study, and cannot start from a daemon.
"""

import contextlib
import gc
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_interrupted = False
        with contextlib.suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

    def run(self, extract: Callable[..., Result], batch: Sequence[tuple[object, ...]]) -> list[Result]:
        """Call a module's function with each tuple. If the child could not start or has gone, the work is done here."""
        if self._process and self._process.stdin and self._process.stdout:
            try:
                pickle.dump((extract, batch), self._process.stdin)
                self._process.stdin.flush()
                return pickle.load(self._process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self.close()
        if self._is_interrupted:
            raise InterruptedError
        return [extract(*file) for file in batch]

    def interrupt(self) -> None:
        """End a `run` that another thread waits in."""
        self._is_interrupted = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:  # closes the pipes and waits
                pass


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # or the parent would take over the batch just as it is told to stop
    gc.set_threshold(200_000)  # the work makes many tuples and no cycles
    with contextlib.suppress(EOFError):  # the parent has gone
        while True:
            extract, batch = pickle.load(sys.stdin.buffer)
            pickle.dump([extract(*file) for file in batch], sys.stdout.buffer)
            sys.stdout.buffer.flush()


# A parent that changed sys.path may be running another copy of bugrank than the one found here.
if __name__ == "__main__" and sys.argv[1] == __file__:
    _serve()
