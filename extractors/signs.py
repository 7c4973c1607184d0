"""Signs in a file's content that it is not the project's own work. Every ranked file is searched, so be quick."""

import enum
import re

from .comments import read_code
from .endings import Dialect, dialect_of, ending_of, may_be_script
from .headers import read_header, says_generated
from .notebooks import is_notebook
from .text import decode
from .versions import own_prefix, without_version_numbers


class Sign(enum.StrEnum):
    GENERATED = enum.auto()  # its header says so
    MINIFIED = enum.auto()
    COMPILED = enum.auto()  # JavaScript from a compiler or a bundler
    COPIED = enum.auto()  # its header says so
    RELEASED = enum.auto()  # JavaScript under a banner with a version and a licence
    ONLY_VERSION = enum.auto()
    SCRIPT = enum.auto()  # a shebang, in a file whose ending names no language
    NO_CODE = enum.auto()  # a notebook of prose


# Enough for a long licence above the telling line.
_HEAD_BYTES = 4096
_HINTS = (b"generat", b"do not edit", b"made by", b"amalgamat", b"vendored")
_COPIED = re.compile(rb"(?:this (?:\w+ )?(?:is|was) )?(?:an? )?vendored (?:from|copy|version|code)\b")

_SHEBANG = re.compile(rb"#![ \t]*/")
_SCRIPTS = frozenset({"js", "mjs", "cjs"})
_MIN_MINIFIED_BYTES, _MINIFIED_LINE_BYTES, _MINIFIED_BYTES_PER_MARK = 500, 200, 40
_COMPILED = re.compile(
    rb'^Object\.defineProperty\(exports, "__esModule"|^/\*{6}/ |^var __(?:defProp|awaiter|importDefault|extends) = ',
    re.M,
)
_SOURCE_MAP = re.compile(rb"//[#@] sourceMappingURL=\S+\s*$")
_RELEASE = re.compile(rb"(?<![\w.-])(?:v ?\d+\.\d+|\d+\.\d+\.\d+)")
_OTHER_VERSION = re.compile(rb"(?:(?<=licen[sc]e)|(?<=gpl))[ ,-]{0,3}v.{0,12}|@since.*")
_LICENCE = re.compile(rb"licen[sc]e|copyright|\(c\)|\bmit\b")

_MAX_STAMP_BYTES = 400


def find_sign(path: str, source: bytes) -> Sign | None:
    """Search a file's source: for a notebook, that of its code cells."""
    if is_notebook(path):
        return None if source.strip() else Sign.NO_CODE
    head = source[:_HEAD_BYTES]
    if b"\0" in head:  # Visual Studio's generators write UTF-16
        head = decode(head).encode()
    head, dialect = head.removeprefix(b"\xef\xbb\xbf").lower(), dialect_of(path)
    if any(hint in head for hint in _HINTS):
        header = read_header(head, dialect)
        if says_generated(header):
            return Sign.GENERATED
        if any(map(_COPIED.match, header.top)):
            return Sign.COPIED
    if may_be_script(path):
        return Sign.SCRIPT if _SHEBANG.match(head) else None
    if len(source) <= _MAX_STAMP_BYTES and b"version" in head and _is_only_version(path, head, dialect):
        return Sign.ONLY_VERSION
    return _sign_in_script(source, head, dialect) if ending_of(path) in _SCRIPTS else None


def _is_only_version(path: str, text: bytes, dialect: Dialect) -> bool:
    lines = [line for line in read_code(text, dialect).lines if line and not line.startswith(b"package")]
    return bool(lines) and set(lines).isdisjoint(without_version_numbers(lines, own_prefix(path)))


def _sign_in_script(source: bytes, head: bytes, dialect: Dialect) -> Sign | None:
    if _is_minified(source):
        return Sign.MINIFIED
    last_line = source[-_HEAD_BYTES:].rstrip().rpartition(b"\n")[2]
    if _SOURCE_MAP.match(last_line) or _COMPILED.search(source, 0, _HEAD_BYTES):
        return Sign.COMPILED
    if _LICENCE.search(head):
        banner = _OTHER_VERSION.sub(b"", b"\n".join(read_header(head, dialect).top))
        if _LICENCE.search(banner) and _RELEASE.search(banner):
            return Sign.RELEASED
    return None


def _is_minified(source: bytes) -> bool:
    """Long lines alone may be data, such as an image: those of minified code are full of calls and statements."""
    if len(source) < max(_MIN_MINIFIED_BYTES, _MINIFIED_LINE_BYTES * source.count(b"\n")):
        return False
    return (source.count(b"(") + source.count(b";") + source.count(b"{")) * _MINIFIED_BYTES_PER_MARK > len(source)
