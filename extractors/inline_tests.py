"""Tests that stand among product code, as in Rust's `#[cfg(test)]`. They are no product code."""

import re

from .comments import lines_with, split_literals
from .endings import dialect_of, family_of

# By family, the start of a test, or of a part that is built only for tests.
_OPENERS = {
    "rs": rb"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|rstest|bench)\b)",
    "zig": rb"test\s*(?:\"[^\n]*\"|\w*)\s*\{",
    "d": rb"(?:@\w+\s*|pure\s*|nothrow\s*)*unittest\s*(?:\{|$)",
    "js": rb"if\s*\(\s*import\.meta\.vitest\s*\)",
    "erl": rb"-ifdef\((?:TEST|EUNIT)\)|\w+_test_?\(\)\s*->",
}
FAMILIES = frozenset(_OPENERS)
_OPENER_OF = {family: re.compile(rb"^[ \t]*+(?:%s)" % opener, re.M) for family, opener in _OPENERS.items()}
_ANY_OPENER = re.compile(b"|".join(_OPENERS.values()))
_MENTION = re.compile(rb"(?:test|bench|-ifdef\().*")  # every opener has one
_BRACKET_OR_END = re.compile(rb"[][(){};]|,(?=[ \t\r]*\n)")
_ERLANG_BLOCK_END = re.compile(rb"^-(?:else|endif)\.", re.M)
_ERLANG_FUNCTION_END = re.compile(rb"\.(?=\s)")
_REST_OF_LINE = re.compile(rb"[\s;,]*?(?:\n|\Z)")


def may_open_tests(code_lines: list[bytes]) -> bytes:
    """Give 1 for each line of `read_code` that looks like the start of a test in some language, and else 0."""
    found = bytearray(len(code_lines))
    for line in lines_with(_MENTION, b"\n".join(code_lines)):
        found[line] = _ANY_OPENER.match(code_lines[line]) is not None
    return bytes(found)


def inline_tests(path: str, text: bytes) -> list[range]:
    """Find the lines of each test, counted from 0. The text must start outside any comment or string."""
    opener = _OPENER_OF.get(family_of(path))
    if opener is None:
        return []
    pieces = split_literals(text, dialect_of(path))
    # A bracket in a string or a comment closes nothing. Zig names a test by a string, so the quotes stay.
    pieces[1::2] = [b'""' * literal.startswith(b'"') + b"\n" * literal.count(b"\n") for literal in pieces[1::2]]
    code, found, position, line = b"".join(pieces), [], 0, 0
    while opening := opener.search(code, position):
        end = _end_in_erlang(code, opening) if family_of(path) == "erl" else _end_of_item(code, opening.start())
        if end is None:
            break
        first = line + code.count(b"\n", position, opening.start())
        line, position = first + code.count(b"\n", opening.start(), end), end
        shares_last_line = _REST_OF_LINE.match(code, end) is None
        found.append(range(first, line if shares_last_line else line + 1))
    return found


def _end_of_item(code: bytes, start: int) -> int | None:
    """Find the end of a block, or of a declaration that has none."""
    depth = 0
    for mark in _BRACKET_OR_END.finditer(code, start):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth < 0:
            return mark.start()
        if depth == 0 and mark[0] in b"};,":
            return mark.end()
    return None


def _end_in_erlang(code: bytes, opening: re.Match[bytes]) -> int | None:
    ending = _ERLANG_BLOCK_END if b"-ifdef" in opening[0] else _ERLANG_FUNCTION_END
    found = ending.search(code, opening.end() + 1)
    return found.end() if found else None
