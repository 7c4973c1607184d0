"""Which statements hold which, by their indentation. It needs no parser."""

import re
from collections.abc import Iterator

from .endings import Dialect
from .statements import read_statements

# A directive or a label stands at the margin, whatever holds it. A lone brace holds nothing that its head does not.
_OUTSIDE_NESTING = re.compile(rb"#|[{}]$|(?!(?:else|try|finally|except|default)\b)\w+:$")
_FUNCTION = re.compile(rb"(?!(?:\w+\s+)*(?:class|object|interface|namespace|module|impl)\b)(?:def\b|.*\()")


class Nesting:
    """A statement is known by the index of its first line."""

    def __init__(self, lines: list[bytes], dialect: Dialect) -> None:
        self.first_line, self.outline = read_statements(b"\n".join(lines), dialect)
        self._indents = [len(text) - len(text.lstrip()) for text in map(bytes.expandtabs, lines)]
        self._parent: dict[int, int | None] = {}
        self._end: dict[int, int] = {}
        opened: list[tuple[int, int]] = []
        for at, code in enumerate(self.outline):
            if code and self.first_line[at] == at and not _OUTSIDE_NESTING.match(code):
                indent = self._indents[at]
                while opened and opened[-1][0] >= indent:
                    opened.pop()
                self._parent[at] = opened[-1][1] if opened else None
                opened.append((indent, at))
            if code and self.first_line[at] in self._parent:
                self._end[self.first_line[at]] = at + 1
        # A statement lasts as long as those that it holds, which all stand below it.
        for statement, holder in reversed(self._parent.items()):
            if holder is not None:
                self._end[holder] = max(self._end[holder], self._end[statement])

    def is_statement(self, line: int) -> bool:
        return line in self._parent

    def holders(self, statement: int) -> Iterator[int]:
        """Yield the statements around one, from the inside out."""
        holder = self._parent.get(statement)
        while holder is not None:
            yield holder
            holder = self._parent[holder]

    def lines_of(self, statement: int) -> range:
        """Give a statement's lines, with those of all that it holds."""
        return range(statement, self._end.get(statement, statement + 1))

    def function_around(self, statement: int) -> int | None:
        return next((each for each in [*self.holders(statement)][::-1] if _FUNCTION.match(self.outline[each])), None)

    def lines_above(self, line: int) -> Iterator[int]:
        """Yield the lines under which one is indented, from the inside out. This also sees into a literal."""
        indent = self._indents[line]
        for at in range(line - 1, -1, -1):
            if not indent:
                return
            if self.outline[at] and self._indents[at] < indent and not _OUTSIDE_NESTING.match(self.outline[at]):
                indent = self._indents[at]
                yield at
