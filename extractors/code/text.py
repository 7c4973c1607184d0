"""Source as lines. As in git, only a line feed ends a line."""

from collections.abc import Iterable

from ..notebooks import is_notebook, python_in_place
from ..text import decode

_SPACE = b" \t\r\f\v"
_AS_CODE = bytes(byte if byte in _SPACE + b"\n" else ord("x") for byte in range(256))
_AS_COMMENT = _AS_CODE.replace(b"x", b"#")


def as_utf8(source: bytes) -> bytes | None:
    """The source in UTF-8 with its lines unchanged, or None if it is binary."""
    if source.isascii() and 0 not in source:
        return source
    source = decode(source).encode()
    # A stray NUL in a string literal does not make a program binary, but it does stop most grammars.
    if source.count(0) > max(2, len(source) // 1000):
        return None
    return source.replace(b"\0", b" ")


def text_to_parse(path: str, source: bytes) -> bytes | None:
    """Give what a parser reads of a file; None if it is binary, or a notebook that is not in Python."""
    code = python_in_place(source) if is_notebook(path) else source
    return None if code is None else as_utf8(code)


def count_lines(text: bytes) -> int:
    return text.count(b"\n") + (text[-1:] not in b"\n")


def count_filled_lines(text: bytes) -> int:
    return len(text.translate(None, _SPACE).split())


class LineKinds:
    """Which lines hold code and which a comment: `code` and `comment` have a byte for each line, 1 or 0."""

    def __init__(self, text: bytes, comments: Iterable[tuple[int, int]]) -> None:
        # Whole-text byte operations, as a Python loop over the lines would cost a third of the parse.
        self._mask = mask = bytearray(text.translate(_AS_CODE))
        commented = text.translate(_AS_COMMENT)
        for start, end in comments:
            mask[start:end] = commented[start:end]
        marks = bytes(mask).translate(None, _SPACE)
        self.code = _lines_with_any(marks.translate(None, b"#"))
        self.comment = _lines_with_any(marks.translate(None, b"x"))

    def no_code_between(self, start: int, end: int) -> bool:
        return self._mask.find(b"x", start, end) < 0


def _lines_with_any(text: bytes) -> bytes:
    return bytes(map(bool, text.split(b"\n")))
