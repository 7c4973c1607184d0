"""Starting git so that no setting or variable of the user's or the repository's reaches it."""

from __future__ import annotations

import contextlib
import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from bugrank.common.errors import BugrankError

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")

# These choose config or credentials, never a repository or a result. safe.directory lives in that config.
_KEPT_VARIABLES = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_EXEC_PATH", "GIT_TERMINAL_PROMPT")
_ALWAYS = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0"}
_COMMAND = (b"git", b"-c", b"core.fsmonitor=false", b"-c", b"protocol.allow=never")
# For safe.bareRepository=explicit. Without --bare, a git folder that has no config would be its own work tree.
THIS_BARE_REPOSITORY = ("--git-dir=.", "--bare")
# Bytes. `communicate` writes a few at a time, so longer input is worth a thread of its own.
_SHORT_INPUT = 2**14
# Git left early, and its exit code tells why; or a signal closed the pipes before their threads first ran.
_PIPE_GONE = (OSError, ValueError)
_BLANK = Path(__file__).with_name("blank")


class GitError(BugrankError):
    """Git refused; `detail` is what it said."""

    def __init__(self, command: str, detail: str) -> None:
        super().__init__(command, detail)
        self.command, self.detail = command, detail

    def __str__(self) -> str:
        said = self.detail.strip().splitlines()[-1] if self.detail.strip() else "no reason given"
        return (
            f"git {self.command} failed ({said}). The repository lacks objects or is damaged: "
            "run `git fsck`, or clone it again without a tree filter."
        )


def users_environment() -> dict[str, str]:
    """The user's variables, less those that point git elsewhere, as a hook's GIT_DIR does."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT_VARIABLES)}
    return kept | _ALWAYS


def blank_environment(objects: Path, shallow_file: Path, object_format: str) -> dict[str, str]:
    """Lend a repository's objects to an empty git folder.

    That folder has no config, attributes, grafts, replace refs, mailmap or remote, so nothing
    can change a result, start a program or fetch. It has no refs either: pass object ids.
    """
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k == "GIT_EXEC_PATH"}
    return (
        environment
        | _ALWAYS
        | {
            "GIT_DIR": str(_BLANK / object_format),
            "GIT_OBJECT_DIRECTORY": str(objects),
            "GIT_SHALLOW_FILE": str(shallow_file),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_ATTR_NOSYSTEM": "1",
            "HOME": str(_BLANK),
            "XDG_CONFIG_HOME": str(_BLANK),
            "GIT_FLUSH": "0",
            # Or glibc grows and shrinks git's heap for nearly every object that it inflates.
            "MALLOC_TOP_PAD_": str(16 * 2**20),
            "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20),
        }
    )


@contextlib.contextmanager
def process_environment(environment: Mapping[str, str]) -> Iterator[None]:
    """Swap os.environ for a while: GitPython and PyDriller can add variables, but not remove any."""
    before = dict(os.environ)
    try:
        for name in before.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


class Git:
    """Runs git commands, from any thread, and can stop them all."""

    def __init__(self, folder: Path, environment: Mapping[str, str], *options: str) -> None:
        self.folder, self.environment, self._options = folder, dict(environment), options
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def __reduce__(self) -> tuple[object, ...]:
        """A copy in another process runs commands of its own."""
        return Git, (self.folder, self.environment, *self._options)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        if len(stdin) > _SHORT_INPUT:
            with self.stream(*args, stdin=stdin) as whole:
                return whole.read()
        with self._start(args) as process:
            output, errors = process.communicate(stdin)
        if process.returncode:
            raise GitError(_name_of(args), errors.decode(errors="replace"))
        return output

    @contextlib.contextmanager
    def stream(self, *args: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        """The command's output as a file. A reader may leave early; one who reaches the end learns of failure."""
        errors: list[bytes] = []
        with self._start(args) as process:
            assert process.stdout
            pumps = [
                threading.Thread(target=_feed, args=(process, stdin), daemon=True),
                threading.Thread(target=_drain, args=(process, errors), daemon=True),
            ]
            for pump in pumps:
                pump.start()
            finished = False
            try:
                yield process.stdout
                finished = not process.stdout.read(2).strip()
            finally:
                if not finished:
                    process.kill()
                process.wait()
                for pump in pumps:
                    pump.join()
        if finished and process.returncode:
            raise GitError(_name_of(args), b"".join(errors).decode(errors="replace"))

    @contextlib.contextmanager
    def meanwhile(self, work: Callable[[], Result]) -> Iterator[Future[Result]]:
        """Do work that mostly waits for other processes in a thread. An interrupt does not wait for its git."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            try:
                yield pool.submit(work)
            except (KeyboardInterrupt, SystemExit):
                self.stop()
                raise

    def stop(self) -> None:
        """End every running command and refuse new ones."""
        with self._lock:
            self._stopped = True
            running = list(self._running)
        for process in running:
            process.kill()

    @contextlib.contextmanager
    def _start(self, args: tuple[str, ...]) -> Iterator[subprocess.Popen[bytes]]:
        command = [*_COMMAND, *map(_argument, (*self._options, *args))]
        pipe = subprocess.PIPE
        with self._lock:
            if self._stopped:
                raise GitError(_name_of(args), "stopped")
            try:
                process = subprocess.Popen(
                    command, cwd=self.folder, env=self.environment, stdin=pipe, stdout=pipe, stderr=pipe
                )
            except OSError as error:
                raise BugrankError(
                    f"cannot start git in {self.folder}: {error.strerror}. "
                    "Check that you may read that folder, and that git 2.32 or later is on PATH."
                ) from error
            self._running.add(process)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
            for end in (process.stdin, process.stdout, process.stderr):
                with contextlib.suppress(OSError):
                    assert end
                    end.close()
            with self._lock:
                self._running.discard(process)


def _name_of(args: tuple[str, ...]) -> str:
    """Find the command, after any settings."""
    return _name_of(args[2:]) if args[0] == "-c" else args[0]


def _argument(text: str) -> bytes:
    """Encode an argument: as UTF-8 for a path from the history, and in the locale's way for what the user typed."""
    if not text.startswith(":("):
        with contextlib.suppress(UnicodeEncodeError):
            return os.fsencode(text)
    return text.encode(errors="surrogateescape")


def _feed(process: subprocess.Popen[bytes], data: bytes) -> None:
    assert process.stdin
    with contextlib.suppress(*_PIPE_GONE):
        process.stdin.write(data)
        process.stdin.close()


def _drain(process: subprocess.Popen[bytes], errors: list[bytes]) -> None:
    assert process.stderr
    with contextlib.suppress(*_PIPE_GONE):
        errors.append(process.stderr.read())
