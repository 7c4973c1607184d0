"""Which of a file's lines the tests ran, by coverage reports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.wording import count
from bugrank.coverage.formats import LinesRun, read_report, record
from bugrank.coverage.paths import PathFinder
from bugrank.extractors.comments import read_code
from bugrank.extractors.endings import dialect_of
from bugrank.extractors.statements import read_statements
from bugrank.miners.git.repository import Repository

_GO_MODULE = re.compile(rb'^[ \t]*module[ \t]+"?([^\s"]+)', re.M)
_RUNS_NOTHING = re.compile(rb"\W*+(?:else|end|try|finally|do)?\W*")


class Covered(NamedTuple):
    """How many changed lines ran, and how many did not."""

    hit: int
    missed: int


class Coverage:
    """The union of some reports: a line ran if any of them says so.

    `root` is the checkout, and `modules` gives the folder of each Go module.
    """

    def __init__(
        self,
        reports: Iterable[Path],
        paths: Collection[str],
        root: Path | None = None,
        modules: Mapping[str, str] | None = None,
    ) -> None:
        self.files: dict[str, LinesRun] = {}
        self.warnings: list[str] = []
        finder = PathFinder(paths, {**(modules or {}), **({str(root): ""} if root else {})})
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
        return cls(reports, tree, repository.work_tree, modules)

    def ran(self, path: str, lines: Iterable[int], content: bytes) -> LinesRun:
        """Say whether each of those lines ran, by its statement. Lines count from 1; unmeasured ones are left out."""
        measured = self.files.get(path)
        if not measured:
            return {}
        dialect = dialect_of(path)
        code = read_code(content, dialect).lines
        first_line, outline = read_statements(content, dialect)
        # Most tools list only a statement's first line, and JaCoCo any that has instructions.
        of_statement = {first_line[n - 1]: measured[n] for n in sorted(measured, reverse=True) if 0 < n <= len(code)}
        wanted, found, without_code = set(lines), {}, {}
        for number, (statement, line) in enumerate(zip(first_line, outline, strict=True), 1):
            if number in measured:
                of_statement[statement] = measured[number]
            if number not in wanted:
                continue
            if code[number - 1] and not _RUNS_NOTHING.fullmatch(line) and statement in of_statement:
                found[number] = of_statement[statement]
            elif number in measured:
                without_code[number] = measured[number]
        # V8 and Go measure comments and braces too, which must not outweigh the code.
        return found or without_code

    def of(self, changed: Mapping[str, Collection[int]], read: Callable[[str], bytes | None]) -> Covered:
        """Add up the changed lines of some files. One that the report lacks never ran: no test imports it."""
        ran: list[bool] = []
        for path, lines in changed.items():
            ran += self.ran(path, lines, read(path) or b"").values() if self.files.get(path) else [False] * len(lines)
        return Covered(sum(ran), len(ran) - sum(ran))


def _path_within(root: Path | None, location: Path) -> str:
    place = Path(os.path.realpath(location))
    return place.relative_to(root).as_posix() if root and place.is_relative_to(root) else ""
