"""Who a CODEOWNERS file names for some paths."""

import re
from collections.abc import Iterable

from bugrank.common.globs import Globs
from bugrank.extractors.text import decode
from bugrank.miners.git.repository import Repository

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS")
# GitLab's heading of a section, with its usual owners.
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)(.*)")
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")


def owners_of(repository: Repository, commit: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """Give each owner's paths. Within a section, the last rule that matches wins."""
    place = next((path for path in _PLACES if path in repository.tree(commit)), None)
    sections = _sections(decode(repository.read_file(commit, place) or b"")) if place else []
    found: dict[str, list[str]] = {}
    for path in paths:
        for rules in sections:
            matching = (owners for pattern, glob, owners in reversed(rules) if _matches(pattern, glob, path))
            for owner in next(matching, []):
                found.setdefault(owner, []).append(path)
    return found


def _matches(pattern: str, glob: Globs, path: str) -> bool:
    # Unlike in .gitignore, docs/* does not reach into the folders of docs.
    return glob.match_whole(path) if pattern.endswith("/*") else glob.match(path)


def _sections(text: str) -> list[list[tuple[str, Globs, list[str]]]]:
    sections: list[list[tuple[str, Globs, list[str]]]] = [[]]
    usual: list[str] = []
    for line in text.splitlines():
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if heading := _SECTION.match(line):
            sections.append([])
            usual = _owners(heading[1])
        elif rule := _RULE.match(line):
            sections[-1].append((rule[1], Globs([rule[1]], strict=False), _owners(rule[2]) or usual))
    return sections


def _owners(text: str) -> list[str]:
    return [word for word in text.replace(",", " ").split() if "@" in word]
