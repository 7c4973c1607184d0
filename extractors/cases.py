"""The test cases that a file declares, by the marks of the common test frameworks."""

import re
from functools import cache
from typing import NamedTuple

from .comments import read_code
from .endings import dialect_of, family_of
from .statements import read_statements

_TITLE = rb"""(?:"([^"]*)"|'([^']*)'|`([^`]*)`)"""
# Each pattern matches the start of a declaration, and the group that takes part is the test's name.
_BY_TITLE = rb"(?:[fx]?it|x?test|specify|scenario|testWidgets|test_that|@testset)(?:\.\w+)*[\s(]+" + _TITLE
_BY_TABLE = rb"(?:it|test)(?:\.\w+)*\.(?:each|for|skipIf|runIf)\b.{0,4000}?[)`]\(\s*" + _TITLE
_BY_MACRO = (
    rb"(?:\w*_)?(?:TEST|SCENARIO)(?:_(?:F|P|T|CASE\w*|METHOD))?\s*\(\s*(?:" + _TITLE + rb"|(\w+(?:\s*,\s*\w+)?))"
)
_BY_NAME = rb"(?:\w+\s+){0,3}(?:void|function|func|fun|def|sub)\s+(test\w*)"
_DECLARATIONS = {
    "py": [rb"(?:async\s+)?def\s+(test\w*)"],
    "go": [rb"func\s+(?:\([^)]*\)\s*)?((?:Test(?!Main\b)|Fuzz|Example|Benchmark)\w*)", rb"It\(" + _TITLE],
    "js": [_BY_TITLE, _BY_TABLE, rb"(?:Deno|QUnit)\.test\(\s*" + _TITLE],
    "c": [_BY_MACRO, _BY_NAME, rb"(?:static\s+)?\w+\s+(test_\w+)\s*\([^;]*$"],
    "rs": [],
    "zig": [rb"test\s+(?:" + _TITLE + rb"|(\w+))", rb"(test)\s*\{"],
    "d": [rb"(?:@?\w+\s+)*(unittest)\b"],
    "erl": [rb"(\w+_test_?)\(\)\s*->"],
    "clj": [rb"\(deftest\s+(\S+)"],
    "tcl": [rb"test\s+(?:\{([^}]*)\}|" + _TITLE + rb")"],
    "sh": [rb"test_expect_\w+\s[^'\"]*" + _TITLE, rb"(?:function\s+)?(test\w*)\s*\(\)"],
}
_ELSEWHERE = [_BY_TITLE, _BY_NAME, rb"(it|specify)\s*(?:\{|do\b)"]
# These mark the function that follows them.
_TEST_MARK = re.compile(
    rb"#\[(?:\w+::)*(?:\w*_)?(?:test|rstest|test_case|quickcheck|Test)\b"
    rb"|@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test(?:Factory|Template)?\b"
    rb"|\[(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod|DataTestMethod)\b"
)
_MARKS = re.compile(rb"(?:(?:@(?!testset)[\w.]+(?:\(.*?\)(?=\s|$))?|#?\[.*?\](?=\s|$))\s*)++")
_FUNCTION_NAME = re.compile(rb"`([^`]+)`|\b(?!pub\b)(\w+)\s*[(<]")
_ENDS_A_BLOCK = re.compile(rb"[{}]|end\b")
_LONGEST_HEAD = 5000


class Case(NamedTuple):
    name: str
    lines: range  # indexes, with the decorators or attributes above it


class Statement(NamedTuple):
    line: int
    indent: int
    text: bytes  # as written, on one line


class Cases:
    """One version of one file."""

    def __init__(self, path: str, content: bytes) -> None:
        content = content.removeprefix(b"\xef\xbb\xbf")
        dialect = dialect_of(path)
        self.code = read_code(content, dialect).lines
        self.first_line = read_statements(content, dialect).first_line
        self.statements = self._statements(content.split(b"\n"))
        self.statement_at = {statement.line: statement for statement in self.statements}
        self.declared = self._declared(_declaration(family_of(path)))

    def _statements(self, lines: list[bytes]) -> list[Statement]:
        parts: dict[int, list[bytes]] = {}
        for number, code in enumerate(self.code):
            if code:
                parts.setdefault(self.first_line[number], []).append(lines[number].strip())
        return [
            Statement(first, len(lines[first]) - len(lines[first].lstrip()), b" ".join(text)[:_LONGEST_HEAD])
            for first, text in sorted(parts.items())
        ]

    def _declared(self, declaration: re.Pattern[bytes]) -> list[Case]:
        """A test inside another is a part of it."""
        found: list[Case] = []
        at = 0
        while at < len(self.statements):
            head = self._after_marks(at)
            first = self.statements[at].line
            inside_last = bool(found) and first in found[-1].lines
            if not inside_last and (name := self._name(at, head, declaration)) is not None:
                found.append(Case(name.decode(errors="replace"), range(first, self._end_of(head))))
            at = head + 1
        return found

    def _after_marks(self, at: int) -> int:
        """Pass over the statements that are only decorators or attributes."""
        while at + 1 < len(self.statements) and _is_only_marks(self.statements[at]):
            at += 1
        return at

    def _name(self, at: int, head: int, declaration: re.Pattern[bytes]) -> bytes | None:
        text = self.statements[head].text
        marks = _MARKS.match(text)
        bare = text[marks.end() :] if marks else text
        is_marked = any(_TEST_MARK.match(statement.text) for statement in self.statements[at : head + 1])
        found = _FUNCTION_NAME.search(bare) if is_marked else declaration.match(bare)
        return found[found.lastindex or 0] if found else None

    def _end_of(self, head: int) -> int:
        """Find the index after a block's last line, by indentation."""
        first, indent, _ = self.statements[head]
        for number in range(first + 1, len(self.code)):
            if self.code[number] and self.first_line[number] < first:
                return number  # it closes the block around this one
            statement = self.statement_at.get(number)
            if statement is None or statement.indent > indent:
                continue
            if statement.indent < indent or not _ENDS_A_BLOCK.match(statement.text):
                return number
        return len(self.code)


def _is_only_marks(statement: Statement) -> bool:
    marks = _MARKS.match(statement.text)
    if marks is None:
        return False
    # Brackets inside a mark's arguments, or a comment after it, leave a rest that declares nothing.
    return not re.match(rb"(?:\w+[\s<>\[\]]+)+[\w`][^(=]*\(", statement.text[marks.end() : marks.end() + 200])


@cache
def _declaration(family: str) -> re.Pattern[bytes]:
    return re.compile(b"|".join(_DECLARATIONS.get(family, _ELSEWHERE)) or b"(?!)")
