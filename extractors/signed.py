"""Code as sign-offs know it. They store a hash of this, so nothing here may ever change for the same bytes."""

import re

from .comments import SPACE, is_comment, split_literals
from .endings import Dialect, dialect_of, may_be_script
from .layout import statement_depths
from .versions import without_version_numbers

_CONTINUES = b"([{,=+%\\"
_TEST_MODULE = re.compile(r"/test\.\w+$")


def signed_lines(content: bytes, dialect: Dialect) -> bytes:
    """Drop the lines without code."""
    return b"\n".join(line for line, code in zip(content.split(b"\n"), _code(content, dialect), strict=True) if code)


def unseen_by_old_sign_offs(path: str, old: bytes, new: bytes) -> bool:
    """Whether a sign-off from before scripts and spaces were judged would have left this file's change out."""
    if may_be_script(path) or _TEST_MODULE.search(path):
        return True
    dialect = dialect_of(path)
    before, after = (without_version_numbers(list(filter(None, _code(text, dialect)))) for text in (old, new))
    return before == after and statement_depths(old, dialect) == statement_depths(new, dialect)


def _code(content: bytes, dialect: Dialect) -> list[bytes]:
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
