"""One version of a file, reduced to what is needed to follow its units by their lines."""

import re
from itertools import groupby
from typing import NamedTuple

from ..comments import read_code
from ..endings import dialect_of
from .languages import language_of
from .owners import NO_UNIT, is_test, owners_of_lines
from .records import Spans
from .syntax import read_syntax
from .text import text_to_parse
from .units import Group, find_definitions, group_units

KINDS = ("class", "function")
_LINES_ABOVE_NAME = 30  # of annotations and the like
_WORD = re.compile(r"[\w$]+")


class Shape(NamedTuple):
    """A unit. Its own lines are those that no other unit of its kind holds inside it."""

    name: str
    spans: Spans
    lines: int  # its own
    size: int  # bytes of code in those
    parent: int  # the index of the unit around it, or NO_UNIT
    head: int  # the line that names it, counted from 0
    indent: int  # of that line
    name_start: int  # where the name stands in that line's code
    name_end: int


def read_shapes(path: str, source: bytes) -> list[list[Shape]] | None:
    """List the units of each of KINDS; None for a file that cannot be parsed."""
    text = text_to_parse(path, source)
    language = None if text is None else language_of(path, text)
    syntax = read_syntax(language, text, units_only=True) if language and text is not None else None
    if text is None or syntax is None:
        return None
    texts, code = text.split(b"\n"), read_code(text, dialect_of(path)).lines
    return [
        _shapes([group for group in groups if not is_test(path, group.name)], texts, code)
        for groups in group_units(find_definitions(syntax), syntax.language, syntax.text)
    ]


def _shapes(groups: list[Group], texts: list[bytes], code: list[bytes]) -> list[Shape]:
    spans = [group.spans() for group in groups]
    lines, sizes = [0] * len(groups), [0] * len(groups)
    end = 0
    for owner, run in groupby(owners_of_lines(spans, len(code))):
        start, end = end, end + len(list(run))
        if owner != NO_UNIT:
            lines[owner] += end - start
            sizes[owner] += sum(map(len, code[start:end]))
    shapes, around = [], [NO_UNIT]
    for index, (group, own) in enumerate(zip(groups, spans, strict=True)):
        first, last = own[0]
        while around[-1] != NO_UNIT and spans[around[-1]][0][1] < last:
            around.pop()
        head, name_start, name_end = _find_name(group.base_name, code, first - 1, last)
        indent = len(texts[head]) - len(texts[head].lstrip())
        measures = (max(lines[index], 1), sizes[index], around[-1], head, indent, name_start, name_end)
        shapes.append(Shape(group.name, own, *measures))
        around.append(index)
    return shapes


def _find_name(name: str, code: list[bytes], start: int, end: int) -> tuple[int, int, int]:
    """Find the line that holds a name's last word, and the word's place in it. Else the first line stands for it."""
    word = "".join(_WORD.findall(name)[-1:]).encode()
    for line in range(start, min(end, start + _LINES_ABOVE_NAME, len(code))):
        is_annotation = code[line].startswith(b"@") and line + 1 < end
        if word and not is_annotation and (at := code[line].find(word)) >= 0:
            return line, at, at + len(word)
    start = min(start, len(code) - 1)
    return start, 0, len(code[start])
