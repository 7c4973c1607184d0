"""Writing a file so that a fault leaves the old one whole."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from bugrank.common.errors import BugrankError


def write_private(path: Path, *parts: bytes | memoryview) -> None:
    """For bugrank's own stores: replaced in one step, and readable by the owner alone. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _replace(path, parts, private=True)


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """For a file that the user names: a link is followed, and the file keeps its permissions."""
    parts = [content] if isinstance(content, bytes) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as file:
                file.writelines(parts)
        else:
            _replace(Path(os.path.realpath(path)), parts, private=False)
    except OSError as error:
        raise BugrankError(f"cannot write {path}: {error.strerror}. Choose another place, or make room.") from error


def _replace(path: Path, parts: Iterable[bytes | memoryview], private: bool) -> None:
    scratch = path.with_name(f"tmp{os.urandom(4).hex()}")
    scratch.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        with scratch.open("wb") as file:
            file.writelines(parts)
        if path.exists() and not private:
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
