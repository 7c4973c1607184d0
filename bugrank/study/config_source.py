"""Where a command reads its config, and the files that the config names."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from bugrank.common.config import Config, load_config
from bugrank.common.errors import BugrankError
from bugrank.common.text import within_memory
from bugrank.miners.git.remote import without_credentials
from bugrank.miners.git.repository import Repository


@dataclass(frozen=True)
class ConfigSource:
    repository: Repository
    revision: str | None  # None is the work tree, so that an option can be tried before it is committed
    is_lenient: bool = False  # whether mistakes are passed over

    def config(self) -> Config:
        with within_memory("The config"):
            return load_config(self.read, self.is_lenient)

    def issue_file(self, name: str) -> tuple[str, bytes]:
        """Read an export that the config names. A config is untrusted, so it may not name a tracker."""
        from bugrank.miners.trackers import is_live

        if is_live(name):
            raise BugrankError(
                f"the config names the tracker {without_credentials(name)}, but only you may choose the host "
                "that gets your token. Remove it there, and pass it with --issues."
            )
        content = self.read(name)
        if content is None:
            raise BugrankError(f"the config names the issue file {name}, which the repository lacks. Add it.")
        return name, content

    def read(self, name: str) -> bytes | None:
        """Read a file by its path from the root. It cannot lie outside the repository."""
        outside = BugrankError(f"{name} leads outside the repository, which its config may not do. Move the file in.")
        path = posixpath.normpath(name)
        if os.path.isabs(path) or {"..", ".git"} & set(path.lower().split("/")):
            raise outside
        if self.revision:
            return self.repository.read_file(self.revision, path)
        root = self.repository.work_tree
        assert root
        target = Path(os.path.realpath(root / path))
        if not target.is_relative_to(root) or target.is_relative_to(self.repository.git_dir):
            raise outside
        try:
            return target.read_bytes() if target.is_file() else None
        except OSError as error:
            raise BugrankError(f"cannot read {name}: {error.strerror}. Check its permissions.") from error
