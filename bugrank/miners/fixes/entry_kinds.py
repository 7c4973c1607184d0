"""The words by which changelogs sort their entries: in a heading, a file's name, a field, or an entry's opening."""

import enum
import re
from collections.abc import Iterable
from functools import lru_cache

from bugrank.miners.fixes.commit_types import find_type
from bugrank.miners.fixes.markers import COSMETIC, Marker


class Kind(enum.Enum):
    FIX = enum.auto()
    OTHER = enum.auto()
    VAGUE = enum.auto()  # projects file fixes there too


_WORDS = {
    Kind.FIX: """fix fixes fixed bug bugs bugfix bugfixes hotfix hotfixes security vulnerabilities regression
        regressions crash crashes false""",
    Kind.OTHER: """add added additions new feat feature features usecase enhancement enhancements improvement
        improvements improved performance perf optimizations deprecation deprecations deprecated removal removals
        removed expired breaking incompatible doc docs documentation dependency dependencies deps packaging contrib
        internal internals hood refactor refactoring refactorings refactors chore chores maintenance tests testing
        build ci""",
    Kind.VAGUE: """change changes changed misc miscellaneous other others trivial highlights notes known upgrade
        updated""",
}
_KIND_OF = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# They stand beside the words above, as in "False positives", "New checks" and "Under the Hood".
_FILLERS = frozenset(
    [
        "and",
        "the",
        "under",
        "this",
        "release",
        "includes",
        "following",
        "notable",
        "minor",
        "major",
        "important",
        "general",
        "backward",
        "backwards",
        "issues",
        "positive",
        "positives",
        "negative",
        "negatives",
        "check",
        "checks",
        "function",
        "api",
        "updates",
    ]
)
_LONGEST_NAME = 60
_OPENS_AS_FIX = re.compile(r"(?:bug ?)?fix(?:e[sd])?\b")
_OPENS_AS_NEW_WORK = re.compile(r"(?:add(?:s|ed)? (?!missing)|new |deprecate[sd]? |drop(?:s|ped)? support|bump)")
# A bullet, and the links or numbers that some projects put first.
_BEFORE_WORDS = re.compile(r"\W*?(?:(?:\[#\d+\](?:\(\S+\))?|#\d+):? +)*(?=[\w\[])")


@lru_cache(maxsize=2**12)
def kind_named(name: str) -> Kind | None:
    """Read a heading or a type. It is None if a word of it is unknown, as in "Build system" or "Parser"."""
    words = [word for word in re.findall(r"[^\W_]+", name.lower()) if word not in _FILLERS]
    if not words or len(name) > _LONGEST_NAME or any(word not in _KIND_OF for word in words):
        return None
    plain = {_KIND_OF[word] for word in words} - {Kind.VAGUE}
    return plain.pop() if len(plain) == 1 else Kind.VAGUE


def marker_for(name: str) -> Marker | None:
    """Give the verdict of a heading or a type, if it is a plain one."""
    kind = kind_named(name)
    return None if kind in (None, Kind.VAGUE) else Marker(kind is Kind.FIX, f'"{name}"')


def marker_of_entry(entry: str, section: Marker | None = None) -> Marker | None:
    """Judge an entry that is filed under no plain kind. `section` is the verdict that its release suggests."""
    start = _BEFORE_WORDS.match(entry)
    text = entry[start.end() if start else 0 :].lower()
    if (typed := find_type(text)) and typed.kind != "fix":
        return Marker(False, f'type "{typed.name}"')
    if typed or _OPENS_AS_FIX.match(text):
        return None if COSMETIC.search(text) else section or Marker(True, f'"{text.split()[0].strip(":")}"')
    return None if _OPENS_AS_NEW_WORK.match(text) else section


def strongest(markers: Iterable[Marker | None]) -> Marker | None:
    """What fixes a bug is a fix, whatever else it does."""
    return max(filter(None, markers), key=lambda marker: marker.fix, default=None)
