"""Saved issues. Each file is a consistent snapshot, replaced in one step, so processes need no lock."""

import gzip
import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bugrank.common.files import write_private
from bugrank.miners.trackers.issue import Issue
from bugrank.miners.trackers.sources import Tracker

_VERSION = 1
# The field of `Issue` for each name in the file. Rename a field here too; the stored names never change.
_FIELDS = {
    "key": "key", "title": "title", "body": "body", "type": "type", "labels": "labels", "resolution": "resolution",
    "state": "state", "created": "created", "resolved": "resolved", "updated": "updated", "url": "url",
    "is_pull_request": "is_pull_request", "project": "project", "branch": "branch", "commits": "commits",
}  # fmt: skip


@dataclass
class SavedIssues:
    """A whole list of issues, or the pages so far of a sync that stopped at `cursor`.

    A whole list has every change before `since`. A part holds changes after `since`, and was begun at `started`.
    """

    signed_in: bool
    since: int | None = None
    started: int | None = None
    cursor: str | None = None
    issues: dict[str, Issue] = field(default_factory=dict)


class Store:
    """The whole list and the unfinished part lie in separate files, so a part can never pass for the whole."""

    def __init__(self, folder: Path | None, tracker: Tracker) -> None:
        self._folder = folder
        digest = hashlib.sha256(f"{tracker.api} {tracker.project.lower()}".encode()).hexdigest()
        self._stem = f"{tracker.kind}-{digest[:20]}"
        self.warnings: list[str] = []

    def read(self, name: str) -> SavedIssues | None:
        if self._folder is None:
            return None
        path = self._folder / f"{self._stem}.{name}.json.gz"
        try:
            data = json.loads(gzip.decompress(path.read_bytes()))
            if data["version"] == _VERSION:
                issues = {issue.key: issue for issue in map(_read_issue, data["issues"])}
                return SavedIssues(data["signed_in"], data["since"], data["started"], data["cursor"], issues)
            cause = "are from another version of bugrank"
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError):
            cause = "are damaged or cannot be read"
        self.warnings.append(f"The saved issues in {path.name} {cause}, so a new sync replaces them.")
        return None

    def write(self, name: str, snapshot: SavedIssues) -> None:
        if self._folder is None:
            return
        data = {
            "version": _VERSION,
            "signed_in": snapshot.signed_in,
            "since": snapshot.since,
            "started": snapshot.started,
            "cursor": snapshot.cursor,
            "issues": [{key: getattr(issue, _FIELDS[key]) for key in _FIELDS} for issue in snapshot.issues.values()],
        }
        content = gzip.compress(json.dumps(data).encode(), compresslevel=1)
        try:
            write_private(self._folder / f"{self._stem}.{name}.json.gz", content)
        except OSError as error:
            self.warnings.append(f"The issues could not be saved ({error.strerror}). Check BUGRANK_CACHE_DIR.")

    def remove(self, name: str) -> None:
        if self._folder is not None:
            with suppress(OSError):
                (self._folder / f"{self._stem}.{name}.json.gz").unlink()


def _read_issue(stored: dict[str, Any]) -> Issue:
    stored = stored | {"labels": tuple(stored["labels"]), "commits": tuple(stored["commits"])}
    return Issue(**{name: stored[key] for key, name in _FIELDS.items()})
