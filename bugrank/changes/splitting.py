"""Splitting a range of commits into changes: the pieces that somebody reviewed as one."""

from __future__ import annotations

import re
from typing import NamedTuple

from bugrank.miners.git.repository import Repository

# A pull request that landed as one commit, on GitHub or on Bitbucket.
_SQUASHED = re.compile(r"\((?:pull request )?[#!]\d+\)$")
# What `git pull` writes when it joins two copies of one branch.
_PULLED = re.compile(r"Merge (?:remote-tracking )?branch '(?:origin/)?([^']+)'(?: of \S+(?: into \1)?| into \1)$")
# A merged branch is split if at least so many of its commits are landings, and at least this share of them.
_LEAST_LANDINGS, _LEAST_SHARE = 2, 1 / 3
_MOST_DEPTH = 20


class Span(NamedTuple):
    """The commits of one change."""

    sha: str  # the last of them, which is the change's id
    base: str  # the commit that it starts from
    subject: str | None  # None for a whole branch
    commits: list[str]  # with the merges
    is_merge: bool = False
    is_landing: bool = False  # it looks like a pull request, and not like a commit that was pushed
    is_split: bool = False  # a merge whose branch makes other changes. Its own is only what it wrote itself
    within: tuple[tuple[str, str], ...] = ()  # the base and the id of each split merge that brought it in
    reverts: tuple[str, ...] = ()  # of uncommitted work: what `git revert` is in the middle of


def whole_range(repository: Repository, base: str, revision: str, *without: str) -> Span:
    """Take the commits since the base as one change, but for those that the commits `without` hold."""
    listed = repository.objects.run("rev-list", "--reverse", revision, *(f"^{each}" for each in (base, *without)))
    return Span(revision, base, None, listed.decode().split())


def landings(repository: Repository, base: str, revision: str) -> list[Span]:
    """Give each landing on the revision's line since the base, oldest first. One that holds many is split."""
    return _Graph(repository, base, revision).spans_up_to(revision, depth=0)


class _Graph:
    """The commits of a range. Each belongs to the first change that reaches it."""

    def __init__(self, repository: Repository, base: str, revision: str) -> None:
        self._git, self._base = repository.objects, base
        listed = self._git.run("rev-list", "--encoding=UTF-8", "--format=%P%x00%s%x00", revision, f"^{base}")
        fields = listed.decode(errors="replace").split("\0")
        self._parents: dict[str, list[str]] = {}
        self._subjects: dict[str, str] = {}
        for header, subject in zip(fields[:-1:2], fields[1::2], strict=True):
            _, sha, *parents = header.split()
            self._parents[sha], self._subjects[sha] = parents, subject
        self._free = set(self._parents)

    def spans_up_to(self, tip: str, depth: int) -> list[Span]:
        """Take the free commits that `tip` reaches, as a span or more for each on its line of first parents."""
        line = []
        while tip in self._free:
            self._free.remove(tip)
            line.append(tip)
            tip = next(iter(self._parents[tip]), "")
        # Where the line starts from the base, no merge on it can bring in what the base has.
        may_repeat = depth > 0 or tip != self._base
        return [span for sha in reversed(line) for span in self._landing(sha, depth, may_repeat)]

    def _landing(self, sha: str, depth: int, may_repeat: bool) -> list[Span]:
        first, *merged = self._parents[sha] or [self._base]
        subject = self._subjects[sha]
        if not merged:
            return [Span(sha, first, subject, [sha], is_landing=bool(_SQUASHED.search(subject)))]
        if depth >= _MOST_DEPTH:
            return [Span(sha, first, subject, [*self._take_all(merged), sha], is_merge=True)]
        inner = [span for tip in merged for span in self.spans_up_to(tip, depth + 1)]
        brought = [commit for span in inner for commit in span.commits]
        is_import = any(not self._parents[commit] for commit in brought)
        # Its diff would show work that is released or judged already, as when main is merged into `next`.
        repeats_work = may_repeat and self._count(merged, first) > len(brought)
        if is_import or not (repeats_work or _are_many_landings(inner)):
            is_landing = bool(brought) and not _PULLED.match(subject)
            return [Span(sha, first, subject, [*brought, sha], is_merge=True, is_landing=is_landing)]
        parts = [span._replace(within=(*span.within, (first, sha))) for span in inner]
        return [*parts, Span(sha, first, subject, [sha], is_merge=True, is_split=True)]

    def _take_all(self, tips: list[str]) -> list[str]:
        taken, waiting = [], list(tips)
        while waiting:
            if (commit := waiting.pop()) in self._free:
                self._free.remove(commit)
                taken.append(commit)
                waiting += self._parents[commit]
        return taken[::-1]

    def _count(self, tips: list[str], without: str) -> int:
        return int(self._git.run("rev-list", "--count", *tips, f"^{without}"))


def _are_many_landings(spans: list[Span]) -> bool:
    pieces = [span for span in spans if not span.is_split]
    return sum(span.is_landing for span in pieces) >= max(_LEAST_LANDINGS, _LEAST_SHARE * len(pieces))
