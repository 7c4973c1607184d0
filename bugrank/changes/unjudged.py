"""The changed files that are no product code, and yet can change what the product does."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from bugrank.common.wording import first_few, valid_text
from bugrank.documents.notes import Note
from bugrank.extractors.endings import ending_of, is_source
from bugrank.miners.git.repository import Repository, decode_path
from bugrank.miners.git.scratch import LINK, SUBMODULE
from bugrank.miners.history.roles import Role, Roles, conventional_role

_NAMES_SHOWN = 10  # of each kind
_DEPENDENCIES = re.compile(
    r"(.*[-_.])?(requirements|constraints)([-_.].*)?\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|.*\.lock(b|file)?"
    r"|environment\.ya?ml|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(mod|sum|work)|Cargo\.toml"
    r"|pom\.xml|.*\.gradle(\.kts)?|.*\.versions\.toml|build\.sbt|Gemfile|.*\.gemspec|composer\.json|.*\.(cs|fs|vb)proj"
    r"|packages\.config|Package\.(swift|resolved)|Podfile|pubspec\.yaml|mix\.exs|conanfile\.(txt|py)|vcpkg\.json"
    r"|\.gitmodules"
)
_NOT_RUN = frozenset(
    [
        "md",
        "markdown",
        "mdx",
        "rst",
        "adoc",
        "txt",
        "text",
        "rtf",
        "tex",
        "pdf",
        "cff",
        "po",
        "pot",
        "patch",
        "diff",
        "log",
        "1",
        "3",
        "5",
        "7",
        "8",
        "png",
        "jpg",
        "jpeg",
        "gif",
        "svg",
        "ico",
        "icns",
        "webp",
        "avif",
        "bmp",
        "mp3",
        "mp4",
        "mov",
        "wav",
        "ogg",
        "webm",
        "ttf",
        "otf",
        "woff",
        "woff2",
        "eot",
    ]
)
_PAPERWORK = re.compile(
    r"(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT|CHANGE|NEWS|HISTORY|RELEASE.NOTES|THANKS|TODO|CREDITS"
    r"|MAINTAINERS|CODEOWNERS)[^/]*|(.*/)?(change(log|s)?|news(fragments)?)(\.d)?/.*",
    re.I,
)
# These folders hold what their names say. The others' names, such as ab_tests or src/examples, may mislead.
_PLAINLY_APART = re.compile(
    r"(.*/)?(_*(unit|integration)?[-_]?tests?_*|specs?|e2e|cypress|testdata|_*fixtures_*|__(mocks|snapshots|stories)__"
    r"|[^/]+\.tests|src/[^/]+test|\.[^/]+)/"
    r"|(testing|fuzz|bench(es|marks?)?|docs?|documentation|examples?|samples?|demos?|tutorials?)/",
    re.I,
)


def may_change_behaviour(path: str) -> bool:
    """Tell by the path alone whether a file is worth a look."""
    return is_source(path) or _kind_of(path, conventional_role(path)) is not None


def not_judged(repository: Repository, roles: Roles, start: str, tip: str) -> list[Note]:
    """Name them all in one note, or give none."""
    found = defaultdict[str, list[str]](list)
    for path, modes in _changed_paths(repository, start, tip):
        role = roles.of(path)
        if not path.startswith(repository.folder) or role is Role.EXCLUDED:
            continue
        if kind := "submodules" if SUBMODULE in modes else _kind_of(path, role, is_link=LINK in modes):
            found[kind].append(valid_text(path))
    if not found:
        return []
    lists = "; ".join(f"{kind}: {first_few(paths, _NAMES_SHOWN)}" for kind, paths in found.items())
    text = f"Not judged, though they can change behaviour. {lists[0].upper()}{lists[1:]}."
    return [Note(kind="not_judged", path=next(iter(found.values()))[0], line=None, text=text)]


def _changed_paths(repository: Repository, start: str, tip: str) -> Iterator[tuple[str, list[bytes]]]:
    """Yield each path whose content differs, with its old and new mode. The log has neither links nor submodules."""
    fields = repository.objects.run("diff-tree", "-r", "-z", "--no-renames", start, tip).split(b"\0")
    for description, path in zip(fields[:-1:2], fields[1::2], strict=True):
        *modes, old, new, _ = description.lstrip(b":").split()
        if old != new:
            yield decode_path(path), modes


def _kind_of(path: str, role: Role, is_link: bool = False) -> str | None:
    name = path.rpartition("/")[2]
    if role is Role.PRODUCT:
        return "links" if is_link else None
    if _PLAINLY_APART.match(path):
        return None
    if _DEPENDENCIES.fullmatch(name) or re.search(r"(^|/)requirements/", path):
        return "dependencies"
    if is_source(path):
        if role in (Role.VENDORED, Role.GENERATED):
            return "vendored or generated code"
        is_by_folder = conventional_role(path) is role and conventional_role(name) is Role.PRODUCT
        return "code left out by its folder's name" if is_by_folder and role is not Role.TRANSLATION else None
    is_text_only = name != "CMakeLists.txt" and ending_of(name) in _NOT_RUN
    is_paperwork = _PAPERWORK.fullmatch(path) or (not ending_of(name) and _PAPERWORK.fullmatch(name))
    return None if is_text_only or is_paperwork or name.startswith(".") else "other languages and settings"
