"""The layout rule: which white space has a meaning. In doubt, it has one."""

import math

from .comments import SPACE, is_comment, read_code, split_literals
from .endings import Dialect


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
