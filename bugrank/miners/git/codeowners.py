"""Who a CODEOWNERS file names for some paths, by the rules of the repository's forge."""

import contextlib
import re
import time
from collections.abc import Iterator, Sequence
from functools import partial

from bugrank.common.config import load_config
from bugrank.common.globs import Globs
from bugrank.extractors.text import decode
from bugrank.miners.git.repository import Repository
from bugrank.miners.git.web_address import find_site

# Each forge reads the first of its files that exists.
_FILES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"),
    "bitbucket": (".bitbucket/CODEOWNERS",),
}
_OWN_FILES = {"gitlab": (".gitlab-ci.yml", ".gitlab/"), "gitea": (".gitea/", ".forgejo/")}
# GitLab's heading of a section, with its usual owners.
_SECTION = re.compile(r"^\^?\[([^\]\n]+)\](?:\[\d+\])?(?=\s|$)(.*)", re.M)
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")
# Gitea's rules come from the repository. Compiling one writes its counted repeats out, and has no timeout.
_COSTLY = re.compile(r"\{[^}]*\d{3}|(?:\{.*){3}|.{1000}")
_SECONDS_FOR_PATTERNS = 2

_Owned = Iterator[tuple[str, str]]  # an owner and a path


def owners_of(repository: Repository, commit: str, paths: Sequence[str]) -> dict[str, list[str]]:
    """Give each owner's paths."""
    tree = repository.tree(commit)
    files = {forge: next((path for path in places if path in tree), None) for forge, places in _FILES.items()}
    texts = {forge: decode(repository.read_file(commit, path) or b"") for forge, path in files.items() if path}
    if not texts:
        return {}
    forge = next(forge for forge in (*_likely_forges(repository, commit, texts), *texts) if forge in texts)
    lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in texts[forge].splitlines()]
    found: dict[str, list[str]] = {}
    for owner, path in dict.fromkeys({"gitlab": _on_gitlab, "gitea": _on_gitea}.get(forge, _on_github)(lines, paths)):
        found.setdefault(owner, []).append(path)
    return found


def _likely_forges(repository: Repository, commit: str, texts: dict[str, str]) -> Iterator[str]:
    """The remote's comes first, then the config's, and then those that the files point to."""
    stated = load_config(partial(repository.read_file, commit), is_lenient=True).get("forge")
    yield (find_site(repository, commit, stated)["forge"] or stated or "").removesuffix("-server")
    tree = repository.tree(commit)
    if ".github/CODEOWNERS" not in tree:
        yield from (forge for forge, starts in _OWN_FILES.items() if any(path.startswith(starts) for path in tree))
        yield from ["gitlab"] if _SECTION.search(texts.get("gitlab", "")) else []


def _on_github(lines: list[str], paths: Sequence[str]) -> _Owned:
    """The last rule that matches wins. One with ! or a range is not valid, and is skipped."""
    valid = (rule for rule in map(_RULE.match, lines) if rule and not re.search(r"^!|(?<!\\)\[", rule[1]))
    rules = [(rule[1], _owners(rule[2])) for rule in valid]
    return _by_last_match(rules, paths)


def _on_gitlab(lines: list[str], paths: Sequence[str]) -> _Owned:
    """Each section names owners of its own. A path that it excludes stays so, whatever follows."""
    sections: dict[str, list[tuple[str, list[str]]]] = {}
    section, usual = "", list[str]()
    for line in lines:
        if heading := _SECTION.match(line):
            section, usual = heading[1].casefold(), _owners(heading[2])
        elif rule := _RULE.match(line):
            sections.setdefault(section, []).append((rule[1], _owners(rule[2]) or usual))
    for rules in sections.values():
        # The exclusions go last, so that they win.
        ordered = sorted(rules, key=lambda rule: rule[0].startswith("!"))
        yield from _by_last_match(
            [(_at_any_depth(pattern.removeprefix("!")), [] if pattern[0] == "!" else own) for pattern, own in ordered],
            paths,
        )


def _at_any_depth(pattern: str) -> str:
    return pattern if pattern.startswith(("/", "**/")) or pattern == "*" else f"**/{pattern}"


def _by_last_match(rules: list[tuple[str, list[str]]], paths: Sequence[str]) -> _Owned:
    globs = [(Globs([pattern], strict=False), pattern.endswith("/*"), owners) for pattern, owners in reversed(rules)]
    for path in paths:
        # Unlike in .gitignore, docs/* does not reach into the folders of docs.
        matching = (
            owners for glob, is_flat, owners in globs if glob.match(path) and not (is_flat and _is_deeper(glob, path))
        )
        yield from ((owner, path) for owner in next(matching, []))


def _is_deeper(glob: Globs, path: str) -> bool:
    return glob.match(path.rpartition("/")[0])


def _on_gitea(lines: list[str], paths: Sequence[str]) -> _Owned:
    """A rule is a regular expression for the whole path, and every rule that matches counts."""
    import regex  # `re` has no timeout

    deadline = time.monotonic() + _SECONDS_FOR_PATTERNS
    for rule in filter(None, map(_RULE.match, lines)):
        is_negative = rule[1].startswith("!")
        pattern = re.sub(r"\\(.)", r"\1", rule[1]).removeprefix("!").removeprefix("/")
        with contextlib.suppress(regex.error, TimeoutError, RecursionError):  # Gitea skips such a rule too
            for path in () if _COSTLY.search(pattern) else paths:
                if bool(regex.fullmatch(pattern, path, timeout=max(deadline - time.monotonic(), 0))) != is_negative:
                    yield from ((owner, path) for owner in _owners(rule[2]))


def _owners(text: str) -> list[str]:
    return [word for word in text.replace(",", " ").split() if "@" in word]
