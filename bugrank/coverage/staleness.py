"""Telling that a report was written for another version of a file. No format records which version it saw."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from bugrank.common.wording import count
from bugrank.coverage.statements import Statements, statements_of

# Of the places at which measured lines start or stop. Source maps and macros put a few beside the code.
_LEAST_MISPLACED, _SHARE_MISPLACED = 2, 0.1
_TIMES_BETTER = 4
_LAST_LINES_COMPARED = 3


def contradiction(path: str, measured: Collection[int], content: bytes, earlier: Iterable[bytes]) -> str | None:
    """Say why the measured lines cannot be those of this content. `earlier` is read only where there is a doubt."""
    file, last = statements_of(path, content), max(measured)
    # Xdebug measures a return after the last line, and JaCoCo may number Kotlin's inlined code from there on.
    if last > file.line_count + 1 and not path.endswith(".kt"):
        return f"it measures line {last:,}, and the file has {count(file.line_count, 'line')}"
    misplaced = _misplaced(measured, file)
    if len(misplaced) >= max(_LEAST_MISPLACED, _SHARE_MISPLACED * len(_edges(measured))):
        return f"it measures {count(len(misplaced), 'line')} without code, such as line {min(misplaced):,}"
    # V8 measures every line, blank ones too, and so tells the length of the file that it saw.
    is_every_line = len(measured) == last and not all(file.is_measurable[:last])
    if is_every_line and any(file.is_measurable[last:]):
        earlier = list(earlier)
        if any(len(old.splitlines()) == last for old in earlier):
            return f"it measures all {count(last, 'line')} of an earlier version, and the file has {file.line_count:,}"
    if not misplaced and max(file.first_line.values(), default=0) <= last:
        return None
    # Code that was only appended shifts no line. The report then merely lacks it, and it counts as not run.
    ending = sorted(measured)[-_LAST_LINES_COMPARED:]
    moved = (old for old in earlier if _lines_at(old, ending) != _lines_at(content, ending))
    if any(_TIMES_BETTER * _misfit(measured, statements_of(path, old)) < _misfit(measured, file) for old in moved):
        return "its lines are those of an earlier version"
    return None


def _edges(measured: Collection[int]) -> list[int]:
    """Some tools measure whole blocks, comments and all. Even their blocks start and end with code."""
    return [line for line in measured if line > 1 and not (line - 1 in measured and line + 1 in measured)]


def _misplaced(measured: Collection[int], file: Statements) -> list[int]:
    return [line for line in _edges(measured) if line < file.line_count and not file.is_measurable[line - 1]]


def _misfit(measured: Collection[int], file: Statements) -> int:
    unmeasured = set(file.first_line.values()) - {file.first_line.get(line) for line in measured}
    return len(unmeasured) + len(_misplaced(measured, file)) + sum(line > file.line_count for line in measured)


def _lines_at(content: bytes, numbers: list[int]) -> list[list[bytes]]:
    lines = content.split(b"\n")
    return [lines[number - 1 : number] for number in numbers]
