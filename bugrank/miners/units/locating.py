"""Where the lines of past changes stand today, found by their text. No old version of a file is parsed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bugrank.extractors.code import Unit
from bugrank.extractors.code.owners import NO_UNIT, owners_of_lines
from bugrank.extractors.comments import is_code, read_code
from bugrank.extractors.endings import Dialect, dialect_of
from bugrank.extractors.layout import without_spaces
from bugrank.miners.git.hunks import Hunk, parse_hunks

# A shorter line, such as "} else {", says nothing about where it came from.
_MIN_ANCHOR_BYTES = 10


class Located(NamedTuple):
    """A unit is its index among those given."""

    lines: list[int]  # for each unit, and last for NO_UNIT: those that no unit inside it holds
    sizes: list[int]  # bytes of code in those
    changed: list[set[int]]  # for each patch
    indented: list[set[int]]  # for each patch that changes nothing but indentation, where that can be code


def locate(path: str, content: bytes, units: list[Unit], patches: list[bytes]) -> Located:
    """Find the units of a file that each of its past patches changed. It needs no git, so any process can run it."""
    lines, dialect = content.split(b"\n"), dialect_of(path)
    owners = owners_of_lines([unit.spans for unit in units], len(lines))
    lengths = list(map(len, read_code(content, dialect).lines))
    found = Located([0] * (len(units) + 1), [0] * (len(units) + 1), [], [])
    for owner, length in zip(owners, lengths, strict=True):
        found.lines[owner] += 1
        found.sizes[owner] += length
    locator = _Locator(lines, owners, lengths, dialect)
    for hunks in map(parse_hunks, patches):
        only_indented = dialect.layout == "nesting" and not _changes_code(hunks, dialect)
        found.changed.append({unit for hunk in hunks for unit in locator.units(hunk, False)})
        found.indented.append({unit for hunk in hunks if only_indented for unit in locator.units(hunk, True)})
    return found


class _Locator:
    """Finds the units of today's file that a hunk changed, by the lines that the file holds exactly once."""

    def __init__(self, lines: list[bytes], owners: list[int], lengths: list[int], dialect: Dialect) -> None:
        """`owners` and `lengths` give each line's unit and its bytes of code."""
        stripped = [line.strip() for line in lines]
        times = Counter(stripped)
        self._at = {line: at for at, line in enumerate(stripped) if times[line] == 1 and len(line) >= _MIN_ANCHOR_BYTES}
        self._owners, self._lengths = owners, lengths
        self._dialect = dialect

    def units(self, hunk: Hunk, indentation_is_code: bool) -> set[int]:
        kept = [line[1:].strip() for line in hunk.signed_lines() if line[:1] in b" +"]
        anchors = [(index, self._at[line]) for index, line in enumerate(kept) if line in self._at]
        found = set()
        for first, last in _changed_places(hunk, self._dialect, indentation_is_code) if anchors else ():
            index, at = min(anchors, key=lambda anchor: abs(anchor[0] - first))
            above, below = at + first - index, at + last - index
            # By itself, a line of a docstring looks like code.
            is_comment = above == below and 0 <= above < len(self._lengths) and not self._lengths[above]
            if abs(index - first) <= 3 and not is_comment and (owner := self._owner(above)) == self._owner(below):
                found.add(owner)
        return found - {NO_UNIT}

    def _owner(self, line: int) -> int:
        return self._owners[line] if 0 <= line < len(self._owners) else NO_UNIT


def _changes_code(hunks: list[Hunk], dialect: Dialect) -> bool:
    """Whether the hunks add or remove code, whatever its indentation."""
    return any(any(_changed_places(hunk, dialect, False)) for hunk in hunks)


def _changed_places(hunk: Hunk, dialect: Dialect, indentation_is_code: bool) -> Iterator[tuple[int, int]]:
    """Among the lines that the hunk left: each added line of code, and the two on either side of a removed one."""
    lines = [
        (line[:1], line[1:] if indentation_is_code else without_spaces(line[1:], dialect), line[1:])
        for line in hunk.signed_lines()
    ]
    times = Counter((sign, bare) for sign, bare, _ in lines)
    index = 0
    for sign, bare, text in lines:
        if sign != b" " and times[b"+", bare] != times[b"-", bare] and is_code(text, dialect):
            yield (index if sign == b"+" else index - 1), index
        index += sign != b"-"
