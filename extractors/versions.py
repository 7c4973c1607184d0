"""Lines that only state the project's own version. Changing their number is no change of code."""

import re
from functools import lru_cache

from .comments import CLOSED, Code, lines_with, read_code
from .endings import Dialect

_DOTTED = rb"""["']v?\d+\.\d+\.\d[\w.+-]*["'](?:\.freeze)?|\(\d+,\d+,\d+[\w,"']*\)"""
_DECLARED = rb"(?::[\w&'\[\],. ]+)?(?::?=| )?"
_KEYWORDS = rb"(?:\#define |(?:\w+[ *]+)+)?[$_]*"
# Any other word before "version" names something else, as in OPENSSL_VERSION.
_OWN = rb"app|application|package|pkg|project|program|lib|library|release|current|self|my"
_MENTION = re.compile(rb"version.*")
_VERSION_FILE = re.compile(r"(?:^|/)(?:([a-z\d]+)/_*version_*|([a-z\d]+?)[_-]?ver(?:sion)?)\.\w+$")
_LONGEST = 120


def code_of(text: bytes, dialect: Dialect, open_before: int = CLOSED) -> Code:
    """Do as `read_code` does, but leave out the project's version."""
    code = read_code(text, dialect, open_before)
    return Code(without_version_numbers(code.lines), code.open_after)


def without_version_numbers(code_lines: list[bytes], prefix: str = "") -> list[bytes]:
    """Cut the number from each line that stamps a version. The lines are those of `read_code`."""
    text = b"\n".join(code_lines).lower()
    if b"version" not in text:
        return code_lines
    lines = list(code_lines)
    for line in lines_with(_MENTION, text):
        if len(lines[line]) <= _LONGEST and (stamp := _stamp(prefix).fullmatch(lines[line])):
            lines[line] = stamp[stamp.lastindex or 0]
    return lines


@lru_cache(maxsize=4096)
def own_prefix(path: str) -> str:
    """Give the project's name if a version file's path has it, as curlver.h and uv/version.h do."""
    found = _VERSION_FILE.search(path.lower())
    return (found[1] or found[2]) if found else ""


@lru_cache(maxsize=64)
def _stamp(prefix: str) -> re.Pattern[bytes]:
    own = rb"%s(?:(?:%s|(?:lib)?%s)_?)?" % (_KEYWORDS, _OWN, prefix.encode())
    stamps = (
        rb"(__version__%s)[\"']\d[\w.+-]*[\"']" % _DECLARED,
        rb"(%sversion(?:_?(?:info|string|str|name|tuple))?_*%s)(?:%s)" % (own, _DECLARED, _DOTTED),
        rb"(%s(?:version_?(?:major|minor|patch|micro|num)|(?:major|minor|patch)_?version)%s)\d\w*" % (own, _DECLARED),
    )
    return re.compile(b"(?:%s);?" % b"|".join(stamps), re.I)
