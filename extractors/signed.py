"""Code as sign-offs know it. They store a hash of this, so nothing here may ever change for the same bytes."""

from .comments import SPACE, is_comment, split_literals
from .endings import Dialect

_CONTINUES = b"([{,=+%\\"


def signed_lines(content: bytes, dialect: Dialect) -> bytes:
    """Drop the lines without code."""
    return b"\n".join(line for line, code in zip(content.split(b"\n"), _code(content, dialect), strict=True) if code)


def _code(content: bytes, dialect: Dialect) -> list[bytes]:
    dialect = dialect._replace(extras="")
    pieces = split_literals(content + b"\n", dialect)
    pieces[::2] = [piece.translate(None, SPACE) for piece in pieces[::2]]
    for at in range(1, len(pieces), 2):
        literal = pieces[at].replace(b"\r\n", b"\n")
        is_docstring = (
            dialect.layout == "nesting" and literal.startswith((b'"""', b"'''")) and _starts_statement(pieces, at)
        )
        if is_docstring:
            pieces[at - 1] = pieces[at - 1].rstrip(b"rRuU")
        pieces[at] = b"\n" * literal.count(b"\n") if is_docstring or is_comment(literal, dialect) else literal
    return b"".join(pieces).split(b"\n")[:-1]


def _starts_statement(pieces: list[bytes], at: int) -> bool:
    """Whether the string at that index is first on its line, and goes on from no earlier one."""
    before = pieces[at - 1].rstrip(b"rRuU")
    if not before.endswith(b"\n") and (before or at > 1):
        return False
    while not (before := before.rstrip(b"\n")) and at > 1:
        at -= 1
        before = pieces[at - 1]
    return not before or before[-1] not in _CONTINUES
