"""The layout rule: which white space has a meaning. In doubt, it has one."""

import codecs
import math
import re
from collections.abc import Iterator

from .comments import SPACE, is_comment, read_code, split_literals
from .endings import Dialect, dialect_of
from .notebooks import source_of

_HERE_DOCUMENT = re.compile(rb"<<<?[-~]?['\"]?[A-Z_]{2}")
# A space before the bracket makes another kind of macro.
_TOKEN = re.compile(rb"(?<=define )\w+\(|\\?\n|[\w\x80-\xff]+|\+\+|--|\S")
_WORD = re.compile(rb"""(?:"[^"]*"?|'[^']*'?|[^\s"'])+""")
_DOCSTRING = (b'"""', b"'''")
_BREAK = b"\n"


def same_but_for_whitespace(path: str, old: bytes, new: bytes) -> bool:
    """Of a notebook, only the code cells are compared."""
    before, after = _trimmed(source_of(path, old)), _trimmed(source_of(path, new))
    if b"".join(before.split()) != b"".join(after.split()):
        return False
    dialect = dialect_of(path)
    if dialect.layout == "columns" or _HERE_DOCUMENT.search(after):
        return _lines(before) == _lines(after)
    if dialect.layout == "words":
        return list(map(_WORD.findall, _lines(before))) == list(map(_WORD.findall, _lines(after)))
    if statement_depths(before, dialect) != statement_depths(after, dialect):
        return False
    return list(_meaning(before, dialect)) == list(_meaning(after, dialect))


def same_indentation(old: bytes, new: bytes, dialect: Dialect) -> bool:
    """Whether the lines of code stand in the same columns, or in as many steps of another width."""

    def steps(text: bytes) -> list[int]:
        lines = zip(text.expandtabs().split(b"\n"), read_code(text, dialect).lines, strict=True)
        widths = [len(line) - len(line.lstrip()) for line, code in lines if code]
        step = math.gcd(*widths) or 1
        return [width // step for width in widths]

    return steps(old) == steps(new)


def without_spaces(text: bytes, dialect: Dialect) -> bytes:
    """Drop the spaces and tabs outside strings. Line feeds stay."""
    pieces = split_literals(text.replace(b"\r\n", b"\n"), dialect)
    pieces[::2] = [piece.translate(None, SPACE) for piece in pieces[::2]]
    return b"".join(pieces)


def statement_depths(text: bytes, dialect: Dialect) -> list[int]:
    """List how deep each statement stands, however wide the indentation. Empty where that is not code."""
    if dialect.layout != "nesting":
        return []
    pieces = split_literals(text, dialect)
    pieces[1::2] = [b"" if is_comment(literal, dialect) else b"s" for literal in pieces[1::2]]
    depths: list[int] = []
    widths: list[int] = []
    open_brackets = 0
    for line in b"".join(pieces).replace(b"\\\r\n", b" ").replace(b"\\\n", b" ").split(b"\n"):
        if not open_brackets and (statement := line.lstrip()):
            width = len(line[: -len(statement)].expandtabs())
            while widths and widths[-1] >= width:
                widths.pop()
            widths.append(width)
            depths.append(len(widths))
        balance = len(line.translate(None, b")]}")) - len(line.translate(None, b"([{"))
        open_brackets = max(0, open_brackets + balance)
    return depths


def _trimmed(content: bytes) -> bytes:
    lines = content.removeprefix(codecs.BOM_UTF8).split(b"\n")
    return b"\n".join(line.rstrip() for line in lines).rstrip() + b"\n"


def _lines(text: bytes) -> list[bytes]:
    return [line for line in text.split(b"\n") if line]


def _tokens(text: bytes, dialect: Dialect) -> Iterator[bytes]:
    """A string keeps its spaces. A comment loses them, as does a docstring, which is indented with its code."""
    pieces = split_literals(text, dialect)
    for at, piece in enumerate(pieces):
        if at % 2 == 0:
            yield from _TOKEN.findall(piece)
            continue
        first_on_line = not pieces[at - 1].rpartition(b"\n")[2].strip()
        is_docstring = dialect.layout == "nesting" and first_on_line and piece.startswith(_DOCSTRING)
        yield b"".join(piece.split()) if is_docstring or is_comment(piece, dialect) else piece


def _meaning(text: bytes, dialect: Dialect) -> Iterator[bytes]:
    """Yield the tokens, and the line breaks that could end a statement or a directive."""
    last, broken, in_directive = b";", False, False
    for token in _tokens(text, dialect):
        if token == _BREAK:
            broken = True
            continue
        if broken:
            goes_on = last in (b"{", b"(", b"[", b",", b";") or token in (b"}", b")", b"]", b".")
            if in_directive or (dialect.layout in ("lines", "lists") and not goes_on):
                yield _BREAK
            broken = in_directive = False
        in_directive = in_directive or token == b"#"
        last = token
        yield token
