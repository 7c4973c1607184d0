"""Bare clones of the URLs that a user names."""

import contextlib
import json
import os
import re
import shutil
import signal
import zlib
from collections.abc import Iterator
from pathlib import Path

from bugrank.common.cache import Cache
from bugrank.common.errors import BugrankError
from bugrank.common.locks import locked
from bugrank.miners.git.process import THIS_BARE_REPOSITORY, Git, GitError, users_environment

_URL = re.compile(r"(https?|ssh|git|file)://|[\w.][\w.-]*@[\w.-]+:", re.I)
# The first form is for a password with a slash in it, which people forget to escape.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s:@\[]*:(?!\d+/)[^\s@]*@(?:[^/\s]*@)?|[^/\s]*@)")
_NO_ROOM = re.compile("no space left|quota exceeded|read-only file system|out of diskspace", re.I)
_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_FETCH = ("-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--prune", "--no-write-fetch-head")
_CLONE = ("-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", "--template=")
_CHECKSUMS = "checksums.json"


def is_url(location: str) -> bool:
    return bool(_URL.match(location)) and not os.path.exists(location)


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


@contextlib.contextmanager
def cloned(url: str, cache: Cache, may_be_stale: bool = True) -> Iterator[tuple[Path, list[str]]]:
    """A clone and warnings: in the cache if it can hold one, else in a temporary folder."""
    import tempfile  # a cached answer for a path is spared its import

    with contextlib.ExitStack() as cleanup:
        warnings = None
        if folder := cleanup.enter_context(cache.clone_folder(without_credentials(url))):
            with contextlib.suppress(OSError), locked(folder / "syncing"):
                warnings = _sync(url, folder / "clone", may_be_stale)
        if folder is None or warnings is None:
            try:
                folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
                _clone(url, folder / "clone")
            except OSError as error:
                raise BugrankError(
                    f"cannot store a clone of {without_credentials(url)} ({error}). Make room, or set TMPDIR."
                ) from error
        yield folder / "clone", warnings or []


def _sync(url: str, clone: Path, may_be_stale: bool) -> list[str]:
    """Update the clone, or make it anew if that fails. Returns warnings."""
    if checksums := _verified_checksums(clone):
        try:
            head = _download(clone, *THIS_BARE_REPOSITORY, "ls-remote", "--symref", "--", url, "HEAD")
        except GitError as error:
            problem = f"could not update {without_credentials(url)} ({error.detail})"
            if may_be_stale:
                return [f"{problem}; using the clone from an earlier run."]
            raise BugrankError(
                f"{problem}, so its newest commits cannot be judged. Check the address and your access to it."
            ) from error
        # A fetch leaves HEAD alone, though the default branch may have changed.
        if branch := re.match(r"ref: (refs/heads/\S+)\tHEAD", head):
            with contextlib.suppress(GitError):
                _download(clone, *THIS_BARE_REPOSITORY, *_FETCH, "--", url, *_REFS)
                _run_in(clone, "symbolic-ref", "HEAD", branch[1])
                _run_in(clone, "cat-file", "-e", "HEAD^{tree}")
                _record_checksums(clone, checksums)
                return []
    _clone(url, clone)
    _record_checksums(clone, {})
    return []


def _clone(url: str, clone: Path) -> None:
    """Clone aside and move it in whole, so that a kill never leaves half a clone."""
    fresh = clone.with_name("unfinished")
    shutil.rmtree(fresh, ignore_errors=True)
    try:
        _download(clone.parent, *_CLONE, "--", url, fresh.name)
        # The URL is passed anew each time, so that no password is kept.
        _run_in(fresh, "config", "--file=config", "--remove-section", "remote.origin")
        shutil.rmtree(clone, ignore_errors=True)
        fresh.rename(clone)
    except GitError as error:
        if _NO_ROOM.search(error.detail):
            raise OSError(error.detail) from error
        raise BugrankError(
            f"cannot clone {without_credentials(url)} ({error.detail}). Check the address and your access to it."
        ) from error
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def _verified_checksums(clone: Path) -> dict[str, int] | None:
    """The checksums of a clone's objects, if they hold. A fetch does not notice damage, but every scan would."""
    try:
        checksums = dict(json.loads((clone / _CHECKSUMS).read_bytes()))
        _run_in(clone, "cat-file", "-e", "HEAD^{tree}")
        return checksums if all(_checksum(clone / name) == value for name, value in checksums.items()) else None
    except (OSError, ValueError, TypeError, GitError):
        return None


def _record_checksums(clone: Path, known: dict[str, int]) -> None:
    files = {path.relative_to(clone).as_posix(): path for path in clone.glob("objects/*/*") if path.is_file()}
    new = {name: _checksum(path) for name, path in files.items() if name not in known}
    if new:
        (clone / _CHECKSUMS).write_text(json.dumps(known | new))


def _checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            value = zlib.crc32(block, value)
    return value


def _run_in(clone: Path, *args: str) -> None:
    Git(clone, users_environment(), *THIS_BARE_REPOSITORY).run(*args)


def _download(folder: Path, *args: str) -> str:
    """Run a git command that reaches the URL. The user's config applies, since it holds their credentials."""
    try:
        import git
    except ImportError as error:
        raise BugrankError("cannot start git. Check that git 2.32 or later is on PATH.") from error

    environment = {"GIT_TERMINAL_PROMPT": "0"} | users_environment()
    command = ["git", *args]
    # GitPython can only add variables, so `env` drops those such as a hook's GIT_DIR. Windows has it in hooks.
    if (unwanted := os.environ.keys() - environment.keys()) and shutil.which("env"):
        command = ["env", *(f"-u{name}" for name in unwanted), *command]
    # Git's HTTP helper outlives git while a server is silent, so it gets a group that can be ended whole.
    # ssh does not, as it needs the terminal to ask for a passphrase.
    own_group = any(arg.lower().startswith(("http://", "https://")) for arg in args)
    options = {"as_process": True, "env": environment, "start_new_session": own_group}
    handle = git.Git(folder).execute(command, **options)  # type: ignore[call-overload]
    try:
        output, errors = handle.communicate()
    except BaseException:
        with contextlib.suppress(OSError):
            (os.killpg if own_group and hasattr(os, "killpg") else os.kill)(handle.pid, signal.SIGTERM)
        handle.proc.wait()
        raise
    if not handle.returncode:
        return output.decode(errors="surrogateescape")
    lines = errors.decode(errors="replace").strip().splitlines() or ["no reason given"]
    telling = [*filter(_NO_ROOM.search, lines), *(line for line in lines if line.startswith("fatal:")), lines[-1]]
    raise GitError("fetch", without_credentials(telling[0]))
