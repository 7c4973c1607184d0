"""The comment rule: which text is a comment, a string or other code. It needs no parser, and can start mid-file."""

import re
from functools import cache
from typing import NamedTuple

from .endings import Dialect

SPACE = b" \t\r\f\v"

# What can be open at the end of a line. Each is known by the text that opens it again.
_OPENINGS = (b"", b"(", b"/*", b"<!--", b'"""', b"'''", b'="""', b"='''", b"=`", b'="', b"='")
CLOSED, CONTINUED = 0, 1  # CONTINUED: nothing is open, but a string that follows is no docstring
IN_COMMENT = range(2, 6)
_CONTINUES = b"([{,=+%\\"
_TRIPLE_QUOTES = (b'"""', b"'''")

_COMMENTS = {
    "/*": r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?",
    "<!--": r"<!--.*?(?:-->|\Z)",
    "//": r"//(?!go:)[^\n]*",
    "#": r"\#(?<![${]\#)(?![{\[])[^\n]*",
    "#_": r"\#[ !][^\n]*",
}
# An unclosed quote runs to the end of its line or of the text, so that nothing is searched twice.
_STRINGS = {
    '"""': r'"""(?:[^"\\]++|\\.?|"(?!""))*+(?:""")?',
    "'''": r"'''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?",
    '"': r'"(?:[^"\\\n]++|\\[^\n]?)*+"?',
    "'": r"'(?:[^'\\\n]++|\\[^\n]?)*+'?",
    '"...': r'"(?:[^"\\]++|\\.?)*+"?',
    "'...": r"'(?:[^'\\]++|\\.?)*+'?",
    "'c'": r"'(?:\\[^\n]|[^'\\\n])'",
    "`": r"`(?:[^`\\]++|\\.?)*+`?",
    "`raw": r"`[^`]*+`?",
    "/re/": r"/(?:(?<=[(=,:~!&|?]/)|(?<=[(=,:~!&|?] /)|(?<=return /)|(?<=when /)|(?<=if /))(?:[^/\\\n]|\\[^\n])*+/?",
}


class Code(NamedTuple):
    """An entry for each line."""

    lines: list[bytes]  # without comments, and without white space outside strings; empty where there is no code
    open_after: list[int]  # what `read_code` needs to go on from the next line


@cache
def _lexer(dialect: Dialect) -> tuple[re.Pattern[bytes], tuple[bytes, ...]]:
    marks = dialect.comments.split()
    patterns = [_COMMENTS.get(mark, re.escape(mark) + r"[^\n]*") for mark in marks]
    patterns += [_STRINGS[quote] for quote in dialect.strings.split()]
    return re.compile(f"({'|'.join(patterns)})".encode(), re.S), tuple(mark.rstrip("_").encode() for mark in marks)


def split_literals(text: bytes, dialect: Dialect) -> list[bytes]:
    """Split text so that its comments and strings stand at the odd indexes."""
    return _lexer(dialect)[0].split(text)


def is_comment(literal: bytes, dialect: Dialect) -> bool:
    return literal.startswith(_lexer(dialect)[1])


def read_code(text: bytes, dialect: Dialect, open_before: int = CLOSED) -> Code:
    """Reduce lines, joined by line feeds, to their code. A docstring is a comment."""
    lexer, comment_marks = _lexer(dialect)
    opening = _OPENINGS[open_before]
    # The last line feed shows whether a comment or string goes on past the text.
    pieces = lexer.split(b"%s%s\n" % (opening, text))
    has_docstrings = dialect.layout == "nesting"
    open_after = [CLOSED] * (text.count(b"\n") + 1)
    pieces[0] = pieces[0].translate(None, SPACE)
    line, counted = 0, 0
    for at in range(1, len(pieces), 2):
        literal = pieces[at]
        comment = literal.startswith(comment_marks)
        if has_docstrings and literal.startswith(_TRIPLE_QUOTES) and _starts_statement(pieces, at):
            comment = True
            pieces[at - 1] = pieces[at - 1].rstrip(b"rRuU")
        if breaks := literal.count(b"\n"):
            line += b"".join(pieces[counted:at]).count(b"\n")
            counted = at
            open_after[line : line + breaks] = [_opening_of(literal, comment)] * breaks
            pieces[at] = literal.replace(b"\r\n", b"\n")
        if comment:
            pieces[at] = b"\n" * breaks
        pieces[at + 1] = pieces[at + 1].translate(None, SPACE)
    lines = b"".join(pieces).split(b"\n")[:-1]
    lines[0] = lines[0].removeprefix(opening)
    if has_docstrings:
        _mark_continued(lines, open_after, open_before == CONTINUED)
    return Code(lines, open_after)


def is_code(line: bytes, dialect: Dialect) -> bool:
    """Judge a line by itself, where the text above it is unknown."""
    inside_block = "/*" in dialect.comments and (line.strip() + b" ").startswith((b"* ", b"*/"))
    return bool(read_code(line, dialect, _OPENINGS.index(b"/*") if inside_block else CLOSED).lines[0])


def _starts_statement(pieces: list[bytes], at: int) -> bool:
    """Whether the string at that index is first on its line, and goes on from no earlier one."""
    before = pieces[at - 1].rstrip(b"rRuU")
    if not before.endswith(b"\n") and (before or at > 1):
        return False
    while not (before := before.rstrip(b"\n")) and at > 1:
        at -= 1
        before = pieces[at - 1]
    return not before or before[-1] not in _CONTINUES


def _opening_of(literal: bytes, comment: bool) -> int:
    text = literal if comment else b"=" + literal
    return next(number for number in range(2, len(_OPENINGS)) if text.startswith(_OPENINGS[number]))


def _mark_continued(lines: list[bytes], open_after: list[int], continued: bool) -> None:
    for number, line in enumerate(lines):
        if line:
            continued = line[-1] in _CONTINUES
        if continued and not open_after[number]:
            open_after[number] = CONTINUED
