"""What is ranked: files, classes or functions. Everything downstream sees only a Level."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress
from bugrank.common.wording import count, iso_time, plural_of, valid_text
from bugrank.extractors.timeline import Changes, Timeline
from bugrank.miners.history.file_timeline import file_timeline
from bugrank.miners.history.history import History

if TYPE_CHECKING:
    from bugrank.miners.units.miner import UnitMiner
    from bugrank.miners.units.parsing import Units


class Place(NamedTuple):
    """Where a unit is. Only classes and functions have a name and a range."""

    path: str
    lines: int
    name: str | None = None
    line: int = 1
    end_line: int = 1


class FileLevel:
    """Files. UnitLevel has the same methods."""

    name = "file"

    def __init__(self, history: History) -> None:
        self.history = history

    @cached_property
    def timeline(self) -> Timeline:
        return file_timeline(self.history)

    def places(self, versions: np.ndarray) -> list[Place]:
        """Find where these versions of the timeline are. They must be current at this revision."""
        tree = self.history.repository.tree(self.history.revision)
        paths = [self.history.log.paths[path] for path in self.timeline.versions.path[versions].tolist()]
        lines = self.history.contents.count_lines({path: tree[path] for path in paths})
        return [Place(path, lines[path]) for path in paths]

    def until(self, commit: int, as_check: bool = False) -> FileLevel:
        """Give this level as a scan of an earlier main-line commit would see it."""
        return FileLevel(self.history.until(commit))

    def changes_after(self, commit: int) -> Changes:
        """Give at least the changes of the horizon after that commit, with the unit numbers of `until(commit)`."""
        return self.timeline.changes

    def warnings(self) -> list[str]:
        return []


class UnitLevel:
    """Classes or functions. A unit's lines are its own: those of a unit of its kind inside it are left out."""

    def __init__(self, history: History, miner: UnitMiner, as_check: bool = False) -> None:
        self.name, self.history, self._miner, self._as_check = miner.kind, history, miner, as_check

    @cached_property
    def _mined(self) -> tuple[Timeline, Units]:
        return self._miner.timeline(self.history, self._as_check)

    @property
    def timeline(self) -> Timeline:
        return self._mined[0]

    def places(self, versions: np.ndarray) -> list[Place]:
        timeline, units = self._mined
        found = ((units.paths[unit], units.shapes[unit]) for unit in timeline.versions.unit[versions].tolist())
        return [Place(path, shape.lines, shape.name, shape.spans[0][0], shape.spans[-1][1]) for path, shape in found]

    def until(self, commit: int, as_check: bool = False) -> UnitLevel:
        """`as_check` leaves out the older diffs that a scan of that commit would read only for a check of its own."""
        return UnitLevel(self.history.until(commit), self._miner, as_check)

    def changes_after(self, commit: int) -> Changes:
        return self._miner.changes_after(commit)

    def warnings(self) -> list[str]:
        history, found = self.history, []
        start, units = self.timeline.start, plural_of(self.name)
        if self._miner.is_cut_short(history):
            found.append(f"the history is too large to read, so {units} were followed from {iso_time(start)[:10]}.")
        if unparsed := [path for path in self._mined[1].unparsed if path.startswith(history.repository.folder)]:
            found.append(
                f"the {units} of {count(len(unparsed), 'file')}, such as {valid_text(unparsed[0])}, are not ranked: "
                "the language is not supported, or the file is missing, too large or broken. --level file ranks them."
            )
        return found


Level = FileLevel | UnitLevel


def open_level(history: History, name: str, cache: Cache, progress: Progress) -> Level:
    if name == "file":
        return FileLevel(history)
    from bugrank.miners.units.miner import UnitMiner

    return UnitLevel(history, UnitMiner(history, name, cache, progress))
