"""What a tag's name says, and which series of tags is a repository's releases."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bugrank.extractors.days import DAY

_VERSION = re.compile(
    r"(?:(?P<name>.*?)(?<!\d)(?P<number>\d+(?:[._]\d+)+|20\d\d-\d\d-\d\d)|(?:v|r|rel(?:ease)?[-_/]v?)(?P<whole>\d+))"
    r"(?:[-._]?(?:final|release|ga|stable|lts|post\d*|p\d+))?(?:\+[\w.-]+)?",
    re.I | re.A,
)
# Before the number, these mark a pre-release, or a tag that only mentions a version.
_NOT_A_NAME = re.compile(
    r"\d\.\d|(?<![a-z])(alpha|beta|rc|pre|prerelease|preview|dev|nightly|snapshot|canary|before|after)(?![a-z-])"
    r"|^(alpha|beta|rc|pre|preview|dev|nightly|snapshot|canary|before|after|backup|wip)-"
    r"|-(alpha|beta|rc|pre|preview|nightly|snapshot|canary)-v?$",
    re.I,
)
_FILLER = frozenset(["", "v", "r", "ver", "version", "rel", "release", "releases", "tag", "tags"])
_LONGEST_TAG = 200
# These name a step or a place in a pipeline, and not a thing that is released.
_PIPELINE = re.compile(
    r"(^|-)(deploy(ed|ment|ments|s)?|stag(e|ing)|prod(uction)?|preprod|live|uat|qa|sandbox|env|builds?|ci|cd|jenkins"
    r"|pipeline|daily|weekly|sprint|rollout|rollback|hotfix|archive|tested|test|demo)(-|$)"
)
# A series has ended once another has gone on without it for this long, and for this many tags.
_ENDED_AFTER_DAYS, _ENDED_AFTER_TAGS = 180, 3


class Version(NamedTuple):
    family: str  # what was released: "tokio-util" for tokio-util-0.7.0, "" for v1.2.3
    number: tuple[int, ...]


class Release(NamedTuple):
    name: str
    commit: str
    time: int


@lru_cache(maxsize=2**14)
def parse_version(tag: str) -> Version | None:
    """None for a pre-release, and for a tag that does not look like a version."""
    found = len(tag) <= _LONGEST_TAG and _VERSION.fullmatch(tag)
    if not found or _NOT_A_NAME.search(found["name"] or ""):
        return None
    return Version(
        words_of(found["name"] or ""), tuple(map(int, re.findall(r"\d+", found["number"] or found["whole"])))
    )


def words_of(name: str) -> str:
    """Spell a package's name as a version's `family` does."""
    return "-".join(word for word in re.split(r"[\W_]+", name.lower()) if word not in _FILLER)


class _Series(NamedTuple):
    family: str
    is_dated: bool
    tags: tuple[Release, ...]  # oldest first

    @property
    def is_pipeline(self) -> bool:
        return bool(_PIPELINE.search(self.family))

    def is_named(self, name: str) -> bool:
        """@tanstack/vue-query@5.0.0 and packages/vue-query/v5.0.0 are named vue-query too."""
        return name in (self.family, words_of(_prefix(self.tags[-1]).rstrip("/v").rpartition("/")[2]))


def main_series(ordered: Sequence[Release], own_names: Sequence[str]) -> list[Release]:
    """Keep the version tags that are the releases. `own_names` are those of the package in question."""
    found = _all_series(ordered)
    if not found:
        return []
    chain = [_main(found, own_names)]
    place = {release: at for at, release in enumerate(ordered)}
    # Projects change how they spell their tags.
    others = [series for series in _wholes(found) if not series.is_pipeline]
    if any(map(chain[0].is_named, own_names)):
        others = [series for series in others if not series.family or _has_ended(series, chain)]
    for series in others:
        if place[series.tags[0]] > place[chain[-1].tags[-1]] and _goes_on(chain[-1], series):
            chain.append(series)
    for series in reversed(others):
        if place[series.tags[-1]] < place[chain[0].tags[0]] and _goes_on(series, chain[0]):
            chain.insert(0, series)
    return [release for series in chain for release in series.tags]


def rivals_of(main: Sequence[Release], ordered: Sequence[Release], own_names: Sequence[str]) -> list[Release]:
    """List the tags of other series that are no older than the last release but one."""
    taken = _all_series(main[-1:])
    if not taken or any(map(taken[0].is_named, own_names)):
        return []
    since = ordered.index(main[-2]) if len(main) > 1 else 0
    others = {tag for series in _wholes(_all_series(ordered)) for tag in series.tags} - set(main)
    return [tag for tag in ordered[since:] if tag in others and tag.commit != main[-1].commit]


def _all_series(ordered: Sequence[Release]) -> list[_Series]:
    """Group the tags. One that floats, as v1 does when it follows v1.7.0, is in no series."""
    groups: dict[tuple[str, bool], list[Release]] = {}
    shortened: set[Version] = set()
    for release in ordered:
        version = parse_version(release.name)
        if version is None or version in shortened:
            continue
        shortened.update(version._replace(number=version.number[:size]) for size in range(1, len(version.number)))
        groups.setdefault((version.family, _is_date(version.number[0])), []).append(release)
    return [_Series(*key, tuple(tags)) for key, tags in groups.items()]


def _is_date(number: int) -> bool:
    return bool(re.fullmatch(r"(199\d|20\d\d)(\d\d|\d{4,10})?", str(number)))


def _main(found: list[_Series], own_names: Sequence[str]) -> _Series:
    real = [series for series in found if not series.is_pipeline]
    plain = [series for series in real if not series.family and not series.is_dated]
    for name in own_names:
        own = [series for series in found if series.is_named(name) and not _has_ended(series, plain)]
        if own:
            return max(own, key=lambda series: series.tags[-1].time)
    wholes = _wholes(real or found)
    alive = [series for series in wholes if not _has_ended(series, wholes)]
    return max(alive, key=lambda s: (s in plain, not s.is_dated, not s.family, len(s.tags), -len(s.family)))


def _wholes(found: list[_Series]) -> list[_Series]:
    """Drop the parts: tokio-util is one of tokio, however often it is released."""
    families = {series.family for series in found} - {""}
    return [series for series in found if not any(series.family.startswith(f"{other}-") for other in families)]


def _has_ended(series: _Series, others: list[_Series]) -> bool:
    last = max(tag.time for tag in series.tags)
    for other in others:
        since = [tag.time for tag in other.tags if tag.time > last]
        if len(since) >= _ENDED_AFTER_TAGS and max(since) - last > _ENDED_AFTER_DAYS * DAY:
            return True
    return False


def _goes_on(earlier: _Series, later: _Series) -> bool:
    """Tell whether the later series is the earlier one under another name."""
    if earlier.is_dated != later.is_dated:
        return _prefix(earlier.tags[-1]) == _prefix(later.tags[0]) != "" or _has_ended(earlier, [later])
    reached, number = _number(earlier.tags[-1]), _number(later.tags[0])
    is_next = number[: len(reached)] > reached and number[0] <= reached[0] + 1
    # One tag with a new name is as likely to be a chart's or an image's.
    is_akin = not later.family or bool(set(earlier.family.split("-")) & set(later.family.split("-")))
    return is_next and (is_akin or len(later.tags) >= _ENDED_AFTER_TAGS)


def _number(release: Release) -> tuple[int, ...]:
    version = parse_version(release.name)
    assert version
    return version.number


def _prefix(release: Release) -> str:
    """Give what stands before the number."""
    found = _VERSION.fullmatch(release.name)
    assert found
    return release.name[: found.start("number" if found["number"] else "whole")]
