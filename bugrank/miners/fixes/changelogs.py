"""The entries that an edit adds to a changelog, and the headings under which they stand.

A changelog can be long and have thousands of versions, so only the bytes around an edit are looked at.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bugrank.miners.fixes.entry_kinds import Kind, kind_named, marker_for, marker_of_entry, strongest
from bugrank.miners.fixes.markers import SUBJECT_CHARACTERS, Marker

# An edit that adds more is taken to write the notes of a whole release.
MOST_BYTES, _MOST_ENTRIES = 4000, 5
_NEAR, _FAR = 2**12, 2**16

_NAME = re.compile(
    r"(?:change[-_]?log|changes|news|history|release[-_ ]?notes|releases|unreleased)"
    r"(?:[-_]v?\d+\.[\dx.]*[\dx])?(?:\.(?:md|markdown|rst|txt|adoc|rdoc))?",
    re.I,
)
_ENTRY = re.compile(rb"([ \t]*)(?:(?:[-*+o]|\xe2\x80\xa2)[ \t]+\S|#\d+: |[A-Z]+-\d+[:. ])")
# A line at the margin that is no bullet, or a few words alone. Then its underline, if it has one.
_MAY_BE_HEADING = re.compile(
    rb"\n((?:[^\s*+-]|\*\*)[^\n]{0,400}+|[-*+ \t]{1,8}+[A-Za-z* ]{3,30}+:?\**\r?)(?=\n([-=~^*+#\"'`.]{3,}\s)?)"
)
_MARKED = re.compile(r"(#{1,6}|={1,6}|\*{3}) +(.+)")
_VERSION = r"(?<![\d.])(\d{1,9})\.(\d+|x)(?:\.(\d{1,9}))?"
_OPENS_WITH_VERSION = re.compile(rf"(?:(?:version|release|changes (?:in|with|for)) +(?:\S+ )?)?\[?v?{_VERSION}", re.I)
_UNRELEASED = re.compile(r"\b(?:unreleased|upcoming|next|master|main|trunk|develop(?:ment)?)\b", re.I)
_LINK = re.compile(r"\]\(\S*\)")
_DECORATION = re.compile(r"^(?::\w+:|[\W_])+|[\W_]+$")
_RELEASE_SUBJECT = re.compile(
    r"^\W*(?:\w+(?:\([\w-]+\))?: )?(?:"
    r"(?:release[sd]?|prepar\w+|bump\w*|version|cut|tag|publish)\b(?: \S+){0,3}? v?\d*\.\d"  # Prepare for 1.2
    r"|v?\d+\.\d[\w.-]*\W*(?:release\b|#\d|$)"  # v1.2.0
    r"|bump\w* (?:\S+ ){0,2}version|version bump"
    r"|(?:(?:updat\w+|write|prepar\w+|assemble|collect|cut|the|an?|for|new|next) )*"
    r"(?:release(?: notes)?|change ?log)\W*(?:$|for\b|#\d))",  # Update the changelog
    re.I,
)
_DEEPEST = 9  # the level of a heading that states none
_FIRST_YEAR = 2000


class Addition(NamedTuple):
    marker: Marker | None
    entries: int
    opened: str  # the version whose heading it adds, if any


class _Heading(NamedTuple):
    line: bytes
    text: str
    level: int
    is_release: bool = False
    version: str = ""
    is_patch: bool = False
    indent: int = -1  # of one that is a bullet, as in "* Bugfixes"


def is_changelog(path: str) -> bool:
    return bool(_NAME.fullmatch(path.rpartition("/")[2]))


def announces_release(subject: str) -> bool:
    """Tell whether a commit's subject says that it makes a release, or writes its notes."""
    return bool(_RELEASE_SUBJECT.search(subject[:SUBJECT_CHARACTERS]))


def read_addition(old: bytes, new: bytes) -> Addition:
    """Judge what a longer version of a changelog adds to the one before."""
    start = new.rfind(b"\n", 0, _first_difference(old, new)) + 1
    added, removed = _changed_lines(old, new, start)
    entries = _entries_among(added)
    # To reword an entry, or to move it, is to add none.
    if not len(_entries_among(removed)) < len(entries) <= _MOST_ENTRIES:
        return Addition(None, len(entries), "")
    places = [new.index(entry, start) for entry in entries]
    marker = strongest(_marker_of(entry, new, place) for entry, place in zip(entries, places, strict=True))
    versions = (
        each.version for each in _headings_in(b"\n" + new[start : places[-1]]) if each.line.rstrip(b"\r") in added
    )
    return Addition(marker, len(entries), next(filter(None, versions), ""))


def _first_difference(old: bytes, new: bytes) -> int:
    for end in (_NEAR, _FAR, len(old)):  # it is nearly always near the top
        if not new.startswith(head := old[:end]):
            return int((np.frombuffer(head, np.uint8) != np.frombuffer(new, np.uint8, len(head))).argmax())
    return len(old)


def _changed_lines(old: bytes, new: bytes, start: int) -> tuple[list[bytes], list[bytes]]:
    """List the lines that were added and those that were removed, in the stretch from `start` on."""
    if new.endswith(memoryview(old)[start:]):
        return new[start : start + len(new) - len(old)].splitlines(), []

    def lacking(text: bytes, other: bytes) -> list[bytes]:
        known = set(other[start : start + 4 * MOST_BYTES].splitlines())
        end = text.find(b"\n", start + 2 * MOST_BYTES)
        return [line for line in text[start : end if end > 0 else None].splitlines() if line not in known]

    return lacking(new, old), lacking(old, new)


def _entries_among(lines: list[bytes]) -> list[bytes]:
    """Find the lines that start an entry. Those that are indented further belong to one."""
    bullets = [(len(found[1]), line) for line in lines if (found := _ENTRY.match(line)) and not _is_group(line)]
    least = min(bullets)[0] if bullets else 0
    return [line for indent, line in bullets if indent == least]


def _is_group(bullet: bytes) -> bool:
    return len(bullet) < 40 and _heading(bullet, b"") is not None


def _marker_of(entry: bytes, text: bytes, start: int) -> Marker | None:
    """The nearest heading of a plain kind decides. Without one, a patch release's entries are fixes."""
    section, is_vague = None, False
    for heading in _headings_over(entry, text, start):
        if is_vague:
            break
        if heading.is_patch:
            section = Marker(True, f"the patch release {heading.version}")
        elif marker := marker_for(heading.text):
            return marker
        is_vague = kind_named(heading.text) is Kind.VAGUE
    return marker_of_entry(_text_of(entry), section)


def _headings_over(entry: bytes, text: bytes, start: int) -> Iterator[_Heading]:
    """Yield those that hold an entry, from the innermost to its release's."""
    level, indent = _DEEPEST + 1, len(entry) - len(entry.lstrip())
    for heading in _headings_before(text, start):
        if heading.is_release:
            yield heading
            return
        if heading.level < level and heading.indent < indent:
            level = heading.level
            yield heading


def _headings_before(text: bytes, end: int) -> Iterator[_Heading]:
    """Go upwards, in stretches that end at a blank line, so that no heading is parted from its underline."""
    limit = max(end - _FAR, 0)
    while end > limit:
        start = max(text.rfind(b"\n\n", limit, max(end - _NEAR, 0)), limit)
        yield from reversed(_headings_in(b"\n" * (start == 0) + text[start:end] + b"\n"))
        end = start


def _headings_in(text: bytes) -> list[_Heading]:
    return [heading for line, underline in _MAY_BE_HEADING.findall(text) if (heading := _heading(line, underline))]


@lru_cache(maxsize=2**12)
def _heading(line: bytes, underline: bytes) -> _Heading | None:
    text, is_bullet = _LINK.sub("]", _text_of(line)), bool(_ENTRY.match(line))
    if marked := _MARKED.fullmatch(text):
        return _titled(line, marked[2], len(marked[1]))
    is_at_margin = not line[:1].isspace()
    if is_at_margin and not is_bullet and (underline or _OPENS_WITH_VERSION.match(text)):
        return _titled(line, text, _DEEPEST)
    # Without markup only its words show a heading, as in "**Fixed**", "Bug fixes:" and "* Features".
    if (is_at_margin or is_bullet or text.endswith(":")) and kind_named(text) and not text.endswith("."):
        indent = len(line) - len(line.lstrip()) if is_bullet else -1
        return _Heading(line, _DECORATION.sub("", text), _DEEPEST, indent=indent)
    return None


def _titled(line: bytes, text: str, level: int) -> _Heading:
    if not (version := re.search(_VERSION, text)):
        return _Heading(line, _DECORATION.sub("", text), level, is_release=bool(_UNRELEASED.search(text)))
    major, minor, patch = version.groups("0")
    # Before 0.1, and in versions that are dates, the last number rises with every release.
    is_patch = int(patch) > 0 and (major, minor) != ("0", "0") and int(major) < _FIRST_YEAR
    return _Heading(line, text, level, True, version[0], is_patch)


def _text_of(line: bytes) -> str:
    return line.decode(errors="replace").strip().removeprefix("\ufeff")
