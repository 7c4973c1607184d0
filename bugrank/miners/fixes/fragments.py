"""Changelog fragments: a small file for each change, which a tool joins into the notes of a release."""

import re

from bugrank.extractors.endings import is_source
from bugrank.miners.fixes.entry_kinds import Kind, kind_named, marker_for, marker_of_entry, strongest
from bugrank.miners.fixes.markers import Marker

# Where towncrier's are kept. Projects choose the name.
_FOLDER = re.compile(r"(?<![a-z])(?:change|news|whatsnew|fragments|release|unreleased|upcoming)", re.I)
# Where every file is one change's, and not a whole release's. Only those are opened.
_READ_PATH = re.compile(
    r"(?:^|/)(?:(?:\.changeset|\.changelog|changelog\.d|fragments|unreleased[^/]*)/[^/]+\.(?:md|rst|txt|ya?ml)"
    r"|releasenotes/notes/.+\.ya?ml)$"
)
_NO_FRAGMENT = re.compile(r"readme|[._]|template|config", re.I)
_TOWNCRIER = re.compile(r"[^.]+(?:\.[^.]+)*?\.([a-z_-]+)(?:\.\d+)?(?:\.(?:rst|md|txt))?")
_RUBOCOP = re.compile(r"(?:^|/)changelog/(fix|new|change)_[^/]+\.md$")

# changie and GitLab; SQLAlchemy; HashiCorp; reno and Ansible; scriv in Markdown, and in reStructuredText.
_KIND_FIELD = re.compile(
    r"""^(?:(?:kind|type): *["']?([\w ]+)| +:tags: *(.+)|```release-note:([\w-]+)|(\w+): *\|?$"""
    r"|#+ +(.+)|(.+)\n[-=~^.]{3,}$)",
    re.M,
)
_CHANGESET = re.compile(r"\s*---\n(.*?)\n---\s*(.*)", re.S)
_BUMP = re.compile(r""": *["']?(patch|minor|major)\b""")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


def may_be_fragment(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return bool(_FOLDER.search(folder)) and not _NO_FRAGMENT.match(name) and not is_source(path)


def marker_by_name(path: str) -> Marker | None:
    """Read the kind in `changelog/123.bugfix.rst` and in `changelog/fix_a_crash.md`."""
    if found := _RUBOCOP.search(path):
        return Marker(found[1] == "fix", f'"{found[1]}"')
    found = _TOWNCRIER.fullmatch(path.rpartition("/")[2])
    return marker_for(found[1]) if found else None


def has_kind_inside(path: str) -> bool:
    return bool(_READ_PATH.search(path))


def marker_by_content(text: str) -> Marker | None:
    text = _COMMENT.sub("", "\n".join(map(str.rstrip, text.splitlines())))
    if (changeset := _CHANGESET.match(text)) and (bumps := _BUMP.findall(changeset[1])):
        return _changeset_marker(bumps, changeset[2])
    names = [name.strip() for found in _KIND_FIELD.finditer(text) for name in found[found.lastindex or 0].split(",")]
    if "prelude" in names:  # reno's introduction to a release
        return None
    return strongest(marker_for(_without_topic(name)) for name in names)


def _changeset_marker(bumps: list[str], summary: str) -> Marker | None:
    """A changeset says only which number of the version rises, so its summary's own word comes first."""
    largest = min(bumps)  # major, minor, patch
    if largest == "patch":
        return marker_of_entry(summary, Marker(True, '"patch"'))
    return marker_of_entry(summary) or Marker(False, f'"{largest}"')


def _without_topic(name: str) -> str:
    """reno has subsections, such as `features_circuits`."""
    kind = name.partition("_")[0]
    return kind if kind_named(name) is None and kind_named(kind) in (Kind.FIX, Kind.OTHER) else name
