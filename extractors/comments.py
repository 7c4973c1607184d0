"""The comment rule: which text is documentation, a string or other code. It needs no parser, and can start mid-file."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .endings import UNKNOWN, Dialect
from .literals import OPEN_COMMENTS, OPEN_STRINGS, lexer_of

SPACE = b" \t\r\f\v"

# A line ends in one of these states. In the first four nothing is open, and they tell whether a docstring may follow.
CLOSED, CONTINUED, JOINED, AFTER_HEAD = range(4)  # JOINED: by a backslash
IN_COMMENT = range(AFTER_HEAD + 1, AFTER_HEAD + 1 + len(OPEN_COMMENTS))
_OPENINGS = (b"", b"(", b"\\", b"def f():", *OPEN_COMMENTS, *OPEN_STRINGS)
_COMMENT_KINDS, _STRING_KINDS = (
    re.compile(b"(%s)" % b")|(".join(each.values())) for each in (OPEN_COMMENTS, OPEN_STRINGS)
)

# Bytes that source code does not have, to stand for a literal, a space with a meaning, and a docstring's last line.
LITERAL, _GAP, _DOCUMENTED = b"\0", b"\1", b"\2"
_GAP_AS_SPACE = bytes.maketrans(_GAP, b" ")
_WORD = rb"[\w$\x80-\xff]"
_BETWEEN_WORDS = rb"(?<=%s[ \t])[ \t]*+(?=%s)|(?<=([-+&|])[ \t])[ \t]*+(?=\1)" % (_WORD, _WORD)
_BEFORE_AN_ARGUMENT = rb"(?<=\w[ \t])[ \t]*+(?=[-*&\[:][^\s=])"  # in Ruby, `a -1` is a call
_BETWEEN_ANY = rb"(?<=[^\s%s][ \t])[ \t]*+(?=[^\s%s])"
_MACRO_WITHOUT_PARAMETERS = re.compile(rb"(define\s+\w+)[ \t]+(?=\()")

_TRIPLE_QUOTES = (b'"""', b"'''")
_STATE_BY_LAST_BYTE = {**dict.fromkeys(b"([{,=+%", CONTINUED), ord("\\"): JOINED}
_HEAD = re.compile(rb"(?:(?:async )?def |class |\)).*:\Z")
_STARTS_WITH_STRING = re.compile(rb"[a-zA-Z]{0,2}[\"']")
_HEAD_IN_LISP = re.compile(
    rb"\((?:defn-?|defmulti|defprotocol|ns|defmacro) [^ ()]+\Z|\((?:cl-)?def(?:un|macro|subst) .*\)\Z"
)


class Code(NamedTuple):
    """An entry for each line."""

    lines: list[bytes]  # without comments, and without white space that means nothing; empty where there is no code
    open_after: list[int]  # what `read_code` needs to go on from the next line


class Pieces(NamedTuple):
    """A text, below one more line that stands for what was open before it."""

    code: list[bytes]  # between the literals
    literals: list[bytes]
    is_comment: list[bool]  # documentation too


def split_literals(text: bytes, dialect: Dialect) -> list[bytes]:
    """Split text so that its comments and strings stand at the odd indexes."""
    return lexer_of(dialect).literal.split(text)


def is_comment(literal: bytes, dialect: Dialect) -> bool:
    return literal.startswith(lexer_of(dialect).comment_marks)


def read_pieces(text: bytes, dialect: Dialect, open_before: int = CLOSED) -> Pieces:
    """Split lines, joined by line feeds, into code and literals. Of the code's white space, keep what has a meaning."""
    lexer, comment_marks = lexer_of(dialect)
    text = text.removeprefix(b"\xef\xbb\xbf").replace(LITERAL, b"?")
    # The last line feed shows whether a comment or string goes on past the text.
    pieces = lexer.split(b"\n%s\n%s\n" % (_opening(open_before, dialect), text))
    written, literals = pieces[::2], pieces[1::2]
    code = LITERAL.join(written)
    if dialect.family == "c" and b"define" in code:
        code = _MACRO_WITHOUT_PARAMETERS.sub(rb"\1" + _GAP, code)
    code = _gaps_of(dialect).sub(_GAP, code).translate(_GAP_AS_SPACE, SPACE)[1:]
    found = Pieces(code.split(LITERAL), literals, [literal.startswith(comment_marks) for literal in literals])
    if literals and _has_docstrings(dialect):
        _find_docstrings(found, written, dialect, open_before)
    return found


def read_code(text: bytes, dialect: Dialect, open_before: int = CLOSED) -> Code:
    """Reduce lines, joined by line feeds, to their code. A docstring is a comment."""
    between, literals, comments = read_pieces(text, dialect, open_before)
    open_after = [CLOSED] * (text.count(b"\n") + 2)
    code, line = [between[0]], 0
    for literal, comment, before, after in zip(literals, comments, between, between[1:], strict=False):
        line += before.count(b"\n")
        if breaks := literal.count(b"\n"):
            open_after[line : line + breaks] = [_state_inside(literal, comment)] * breaks
            line += breaks
            literal = literal.replace(b"\r\n", b"\n")
        code += (_trace_of(literal) if comment else literal, after)
    whole = b"".join(code)
    if _has_docstrings(dialect):
        _mark_states(whole.split(b"\n")[:-1], open_after, dialect)
    lines = whole.replace(_DOCUMENTED, b"").split(b"\n")[1:-1]
    if _keeps_every_space(dialect):  # one may stand before a comment
        lines = [
            kept.rstrip(b" ") if state == CLOSED else kept for kept, state in zip(lines, open_after[1:], strict=True)
        ]
    return Code(lines, open_after[1:])


def lines_with(mention: re.Pattern[bytes], text: bytes) -> Iterator[int]:
    """Yield the line of each match, from 0. Where few lines have one, that is far quicker than a search of each."""
    line = counted = 0
    for found in mention.finditer(text):
        line += text.count(b"\n", counted, found.start())
        counted = found.start()
        yield line


def is_code(line: bytes, dialect: Dialect) -> bool:
    """Judge a line by itself, where the text above it is unknown."""
    inside_block = "/*" in dialect.comments and (line.strip() + b" ").startswith((b"* ", b"*/"))
    return bool(read_code(line, dialect, _OPENINGS.index(b"/*") if inside_block else CLOSED).lines[0])


def _keeps_every_space(dialect: Dialect) -> bool:
    return dialect.layout in ("words", "lists") or dialect == UNKNOWN


@cache
def _gaps_of(dialect: Dialect) -> re.Pattern[bytes]:
    if _keeps_every_space(dialect):
        ends = (rb"(\[{)\]}", rb"(\[{)\]}") if dialect.layout == "lists" else (b";|", b";|")
        return re.compile(rb"[ \t]" + _BETWEEN_ANY % ends)
    has_bare_calls = dialect.parser == "ruby" or dialect.family == "ex"
    return re.compile(rb"[ \t](?<=\S.)(?:%s)" % (_BETWEEN_WORDS + (b"|" + _BEFORE_AN_ARGUMENT) * has_bare_calls))


def _opening(state: int, dialect: Dialect) -> bytes:
    if state == AFTER_HEAD and dialect.layout == "lists":
        return b"(defn f"
    opening = _OPENINGS[state]
    return b"=pod" if opening == b"=begin" and "perl" in dialect.extras else opening


def _state_inside(literal: bytes, comment: bool) -> int:
    kinds, first = (_COMMENT_KINDS, IN_COMMENT.start) if comment else (_STRING_KINDS, IN_COMMENT.stop)
    found = kinds.match(literal)
    assert found and found.lastindex
    return first + found.lastindex - 1


def _trace_of(comment: bytes) -> bytes:
    """Keep a comment's line feeds. After a long one or a docstring, what stood before it no longer matters."""
    breaks = comment.count(b"\n")
    return b"\n" * breaks + _DOCUMENTED if breaks or comment[0] in b"\"'" else b""


def _has_docstrings(dialect: Dialect) -> bool:
    return dialect.layout in ("nesting", "lists") or "julia" in dialect.extras


def _find_docstrings(pieces: Pieces, written: list[bytes], dialect: Dialect, open_before: int) -> None:
    """Take for comments the strings that are a statement by themselves, where the language keeps documentation."""
    code, literals, comments = pieces
    if open_before in IN_COMMENT:
        comments[0] = True
    for at, literal in enumerate(literals):
        before, after = code[at].rstrip(b"rRuU"), code[at + 1]
        if not before.endswith(b"\n") or comments[at] or literal[0] not in b"\"'":
            continue
        ends_its_line = after.startswith(b"\n") or (not after and any(comments[at + 1 : at + 2]))
        if not ends_its_line and b"\n" not in literal:
            continue
        state, is_triple = _state_after(_code_line_above(pieces, at), dialect), literal.startswith(_TRIPLE_QUOTES)
        is_at_margin = written[at].endswith(b"\n")
        is_usual_form = {"nesting": is_triple or is_at_margin, "lists": False}.get(
            dialect.layout, is_triple and is_at_margin
        )
        if state == AFTER_HEAD or (state == CLOSED and is_usual_form):
            code[at], comments[at] = before, True


def _code_line_above(pieces: Pieces, at: int) -> bytes:
    """Find the last line of code above a literal that starts its line."""
    text = pieces.code[at].rstrip(b"rRuU").rstrip(b"\n")
    while b"\n" not in text and at:
        at -= 1
        literal = _trace_of(pieces.literals[at]) if pieces.is_comment[at] else pieces.literals[at]
        text = (pieces.code[at] + literal + text).rstrip(b"\n")
    return text.rpartition(b"\n")[2].rstrip(b" ")


def _state_after(line: bytes, dialect: Dialect) -> int:
    if not line:
        return CLOSED
    if dialect.layout == "lists":
        return AFTER_HEAD if _HEAD_IN_LISP.match(line) else CLOSED
    if line[-1] not in b"\"':":
        return _STATE_BY_LAST_BYTE.get(line[-1], CLOSED)
    if dialect.layout == "nesting" and _HEAD.match(line):
        return AFTER_HEAD
    # A part of a long string, or a key whose value is on the next line.
    still_open = sum(map(line.count, b"([{")) > sum(map(line.count, b")]}"))
    return CONTINUED if still_open or _STARTS_WITH_STRING.match(line) else CLOSED


def _mark_states(lines: list[bytes], open_after: list[int], dialect: Dialect) -> None:
    """A line without code ends as the one before it did."""
    state = CLOSED
    for number, line in enumerate(lines):
        if line:
            state = _state_after(line.rstrip(b" "), dialect)
        if state and not open_after[number]:
            open_after[number] = state
