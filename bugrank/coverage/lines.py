"""Which of a file's lines the tests ran, by coverage reports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text
from bugrank.coverage.formats import LinesRun, read_report, record
from bugrank.coverage.paths import PathFinder, Reader
from bugrank.coverage.staleness import contradiction
from bugrank.coverage.statements import Statements, statements_of
from bugrank.miners.git.repository import Repository

_GO_MODULE = re.compile(rb'^[ \t]*module[ \t]+"?([^\s"]+)', re.M)
# Without a parser, up to so many unmeasured lines in a row are taken for declarations.
_LONGEST_GAP = 10


class Covered(NamedTuple):
    """How many changed lines ran, and how many did not."""

    hit: int
    missed: int
    only_declares: bool = False  # all of them are declarations, which no test can run


class Coverage:
    """The union of some reports: a line ran if any of them says so.

    `root` is the checkout, and `modules` gives the folder of each Go module. `read` gives a path's content.
    """

    def __init__(
        self,
        reports: Iterable[Path],
        paths: Collection[str],
        root: Path | None = None,
        modules: Mapping[str, str] | None = None,
        read: Reader = lambda paths: (),
    ) -> None:
        self.files: dict[str, LinesRun] = {}
        self.warnings: list[str] = []
        self._reports: dict[Path, dict[str, LinesRun]] = {}
        finder = PathFinder(paths, {**(modules or {}), **({str(root): ""} if root else {})}, read)
        for location in reports:
            report = read_report(location)
            placed, unclear = finder.place(report, _path_within(root, location))
            if unclear:
                self.warnings.append(
                    f"{location.name} has {count(len(unclear), 'name')}, such as {unclear[0].text}, that could mean "
                    "more than one file, and those are left out. Write its paths from the repository's root."
                )
            if not placed and not unclear:
                example = f"; its first is {next(iter(report.files)).text}" if report.files else ""
                raise BugrankError(
                    f"{location} names none of the repository's files{example}. Give the report of this "
                    "repository's tests, with paths that end as the repository's do."
                )
            self._reports[location] = {path: report.files[name] for name, path in placed.items()}
            for name, path in placed.items():
                lines = self.files.setdefault(path, {})
                for line, ran in report.files[name].items():
                    record(lines, line, ran)

    @classmethod
    def at(cls, repository: Repository, revision: str, reports: Iterable[Path]) -> Coverage:
        """Read reports about a revision's files."""
        tree = repository.tree(revision)
        manifests = [path for path in tree if path.rpartition("/")[2] == "go.mod"]
        modules: dict[str, str] = {}
        for path, content in repository.read_files(revision, manifests):
            found = _GO_MODULE.search(content)
            module, folder = found[1].decode(errors="replace") if found else "", path.removesuffix("go.mod")
            # Test data can repeat a module's name, further down.
            if module and len(folder) <= len(modules.get(module, folder)):
                modules[module] = folder
        return cls(reports, tree, repository.work_tree, modules, partial(repository.read_files, revision))

    def require_current(self, path: str, content: bytes, earlier: Callable[[], Iterable[bytes]]) -> None:
        """Refuse a report that cannot be of this version of a file. `earlier` gives those that it may be of."""
        for location, files in self._reports.items():
            if files.get(path) and (why := contradiction(path, files[path], content, earlier())):
                raise BugrankError(
                    f"{location} is of another version of {valid_text(path)}: {why}. Run the tests on the code that "
                    "is judged, and give that report."
                )

    def ran(self, path: str, lines: Iterable[int], content: bytes) -> LinesRun:
        """Say whether each of those lines ran. Lines count from 1, and those that cannot run are left out.

        A file that no report names is left out too, as the report may be of another part of the project.
        """
        return self._ran(path, lines, statements_of(path, content)) if self.files.get(path) else {}

    def of(self, changed: Mapping[str, Collection[int]], read: Callable[[str], bytes | None]) -> Covered:
        """Add up the changed lines of some files. One that the report lacks never ran: no test imports it."""
        ran: list[bool] = []
        only_declares = bool(changed)
        for path, lines in changed.items():
            file = statements_of(path, read(path) or b"")
            ran += self._ran(path, lines, file).values()
            only_declares &= not any(line in file.first_line or line in file.unsure for line in lines)
            only_declares &= not file.declarations.isdisjoint(lines)
        return Covered(sum(ran), len(ran) - sum(ran), only_declares and not ran)

    def _ran(self, path: str, lines: Iterable[int], file: Statements) -> LinesRun:
        measured, first_line = self.files.get(path, {}), file.unsure | file.first_line
        # Most tools list only a statement's first line, and JaCoCo any that has instructions.
        state = {first_line[line]: measured[line] for line in sorted(measured, reverse=True) if line in first_line}
        of_line: LinesRun = {}
        for line, statement in sorted(first_line.items()):
            if line in measured:
                state[statement] = measured[line]
            if statement in state:
                of_line[line] = state[statement]
        unmeasured = dict.fromkeys([*file.first_line, *_in_long_gaps(file, of_line, measured)], False)
        of_line = unmeasured | {line: measured[line] for line in file.declarations if line in measured} | of_line
        wanted = sorted(set(lines))
        # V8 and Go measure comments and braces too, which must not outweigh the code.
        return {line: of_line[line] for line in wanted if line in of_line} or {
            line: measured[line] for line in wanted if line in measured
        }


def _in_long_gaps(file: Statements, known: LinesRun, measured: LinesRun) -> list[int]:
    """List the unsure lines that the report passes over for longer than declarations would explain."""
    runs = (list(run) for is_known, run in groupby(sorted({*file.unsure, *known}), known.__contains__) if not is_known)
    return [line for run in runs if len(run) > _LONGEST_GAP or not measured for line in run]


def _path_within(root: Path | None, location: Path) -> str:
    place = Path(os.path.realpath(location))
    return place.relative_to(root).as_posix() if root and place.is_relative_to(root) else ""
