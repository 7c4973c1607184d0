"""The textbook SZZ, by PyDriller as it is, for comparing with published work."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.miners.git.process import process_environment
from bugrank.miners.git.repository import Repository

# From a fix to the commits that last wrote the lines that it removed, by path. None if git could not tell.
Szz = Callable[[str], dict[str, set[str]] | None]


@contextlib.contextmanager
def textbook_szz(repository: Repository, revision: str) -> Iterator[Szz]:
    """PyDriller writes to what it opens, so it gets an empty repository that borrows the objects."""
    if len(revision) != 40:
        raise BugrankError("PyDriller cannot read a SHA-256 repository. Use --method lines.")
    environment = dict(repository.objects.environment)
    blank, objects = Path(environment.pop("GIT_DIR")), Path(environment.pop("GIT_OBJECT_DIRECTORY"))
    with contextlib.ExitStack() as cleanup:
        try:
            clone = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bugrank-")), "clone.git")
            shutil.copytree(blank, clone, copy_function=shutil.copyfile)
            (clone / "objects/info").mkdir(parents=True)
            quoted = b"".join(b"\\%03o" % byte for byte in bytes(objects))
            (clone / "objects/info/alternates").write_bytes(b'"%s"\n' % quoted)
            (clone / "HEAD").write_text(f"{revision}\n")
        except OSError as error:
            raise BugrankError(f"cannot make a scratch clone: {error.strerror}. Make room, or set TMPDIR.") from error
        # GitPython can add variables to git's environment but remove none, and starts git as it is imported.
        cleanup.enter_context(process_environment(environment))
        from git import GitError
        from pydriller import Git

        driller = Git(str(clone))
        cleanup.callback(driller.clear)

        def szz(fix: str) -> dict[str, set[str]] | None:
            try:
                return driller.get_commits_last_modified_lines(driller.get_commit(fix))
            except (GitError, ValueError, IndexError):  # a missing blob, or a line that blame counts otherwise
                return None

        yield szz
