"""Which tags are releases, and which of them came last before a commit."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

import numpy as np

from bugrank.miners.git.repository import Repository
from bugrank.miners.releases.series import Release, main_series, parse_version, rivals_of, words_of

_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml")
_PACKAGE_NAME = re.compile(rb"""^\s{0,4}\{?\s{0,4}"?name"?\s*[:=]\s*["']([^"'\n]+)""", re.M)


class Releases:
    """The release tags, and how much history each shares with another or with the revision.

    With `globs`, the tags that match are the releases, whatever they look like.
    """

    def __init__(
        self, repository: Repository, revision: str, globs: Sequence[str] = (), keep_reach: bool = False
    ) -> None:
        self._globs, self._repository, self._revision = globs, repository, revision
        self._reach: dict[bytes, int] | None = {} if keep_reach else None
        tags = release_tags(repository, globs)
        self._bit = {commit: bit for bit, commit in enumerate(dict.fromkeys([revision, *tags.values()]))}
        self._time: dict[str, int] = {}
        self._reached: Counter[int] = Counter()
        self._shared = cache(self._count_shared)
        if tags:
            self._walk(repository)
        self._own_names = _package_names(repository, revision, repository.folder) if tags and not globs else []
        self._all = [Release(name, commit, self._time[commit]) for name, commit in tags.items()]

    def _walk(self, repository: Repository) -> None:
        """Count the commits by the set of tags that reach them: one pass serves every pair of tags."""
        reach = {commit.encode(): 1 << bit for commit, bit in self._bit.items()}
        tips, asked = set(reach), b"".join(commit + b"\n" for commit in reach)
        command = ["rev-list", "--topo-order", "--timestamp", "--parents", "--stdin"]
        with repository.objects.stream(*command, stdin=asked) as output:
            for line in output:
                time, commit, *parents = line.split()
                tags = reach.pop(commit)
                self._reached[tags] += 1
                if commit in tips:
                    self._time[commit.decode()] = int(time)
                if self._reach is not None:
                    self._reach[commit] = tags
                for parent in parents:
                    reach[parent] = reach[parent] | tags if parent in reach else tags

    def reach(self, commit: str) -> int:
        """Give the tagged commits that reach a commit, as bits. That needs `keep_reach`."""
        assert self._reach is not None
        return self._reach.get(commit.encode(), 0)

    def bit_of(self, release: Release) -> int:
        return 1 << self._bit[release.commit]

    def _count_shared(self, commit: str) -> tuple[dict[str, int], set[str]]:
        """For each tagged commit, how many commits it has in common with `commit`; and those that are its ancestors."""
        own, size = 1 << self._bit[commit], len(self._bit)

        def bits(tags: int) -> np.ndarray:
            packed = np.frombuffer(tags.to_bytes(size // 8 + 1, "little"), np.uint8)
            return np.unpackbits(packed, count=size, bitorder="little").astype(np.int64)

        shared, elsewhere = np.zeros(size, np.int64), 0
        for tags, commits in self._reached.items():
            if tags & own:
                shared += commits * bits(tags)
            else:
                elsewhere |= tags
        ancestors = {other for other, bit in self._bit.items() if not elsewhere >> bit & 1}
        return dict(zip(self._bit, shared.tolist(), strict=True)), ancestors

    def before(self, commit: str, line: tuple[int, ...] | None = None) -> Release | None:
        """Find the release that leaves the fewest commits unreleased. `commit` is the revision, or a release.

        On a maintenance branch, `line` is its version, such as (2, 3), or empty if the branch's name has none.
        """
        series = self._main(self._behind(commit))
        if not series:
            return None
        # A branch that is merged forward is also in later lines' releases, but those are not its own.
        ancestors = self._shared(commit)[1]
        own = [_number(tag) for tag in self._all if tag.commit == commit and _family(tag) == _family(series[-1])]
        if line == ():
            line = next((_number(release)[:2] for release in reversed(series) if release.commit in ancestors), None)
        if limit := max(own, default=line):
            earlier = [each for each in series if each.commit in ancestors or _number(each)[: len(limit)] <= limit]
            series = earlier or series
        return series[-1]

    def rival_before(self, commit: str) -> Release | None:
        """Find the newest tag of another series that could have been taken for the releases before `commit`."""
        behind = self._behind(commit)
        return next(reversed(rivals_of(self._main(behind), behind, self._own_names)), None)

    def _behind(self, commit: str) -> list[Release]:
        shared, ancestors = self._shared(commit)
        behind = [release for release in self._all if 0 < shared[release.commit] < shared[commit]]
        # A tag made later on another branch must not change the verdict on this commit, unless there is no other.
        known = [release for release in behind if release.commit in ancestors or release.time <= self._time[commit]]
        return _in_order(known or behind, shared)

    def until(self, commit: str, with_later: bool = False, folder: str | None = None) -> list[Release]:
        """Oldest first, one for each tagged commit: those made by the time of `commit`, on any related branch.

        With a `folder`, they are those of the package that it belongs to.
        """
        shared, ancestors = self._shared(commit)
        names = None if folder is None else _package_names(self._repository, self._revision, folder)
        made = [
            release
            for release in self._all
            if release.commit in ancestors
            or (shared[release.commit] and (with_later or release.time <= self._time[commit]))
        ]
        distinct = {release.commit: release for release in self._main(_in_order(made, shared), names)}
        return sorted(distinct.values(), key=lambda release: release.time)

    @property
    def tagged(self) -> list[str]:
        return [release.commit for release in self._all]

    @property
    def has_several_series(self) -> bool:
        return not self._globs and len(set(map(_family, self._all))) > 1

    def _main(self, ordered: list[Release], names: list[str] | None = None) -> list[Release]:
        return ordered if self._globs else main_series(ordered, self._own_names if names is None else names)


def _number(release: Release) -> tuple[int, ...]:
    return version.number if (version := parse_version(release.name)) else ()


def _family(release: Release) -> str | None:
    return version.family if (version := parse_version(release.name)) else None


def _in_order(releases: list[Release], shared: dict[str, int]) -> list[Release]:
    """Sort by the point at which they left this history."""

    def place(release: Release) -> tuple[int, int, tuple[int, ...], str]:
        return shared[release.commit], release.time, _number(release), release.name

    return sorted(releases, key=place)


def _package_names(repository: Repository, revision: str, folder: str) -> list[str]:
    """List what the tags of a folder may be named after, the likeliest first."""
    names = []
    parts = folder.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        folder = "".join(f"{part}/" for part in parts[:depth])
        for manifest in _MANIFESTS:
            if found := _PACKAGE_NAME.search(repository.read_file(revision, folder + manifest) or b""):
                names.append(found[1].decode(errors="replace"))
        if depth:
            names += [folder, parts[depth - 1]]
    return list(filter(None, map(words_of, names)))


def release_tags(repository: Repository, globs: Sequence[str] = ()) -> dict[str, str]:
    """Give the commit of each tag that matches a glob or, without globs, looks like a version."""
    return {
        name: commit
        for name, commit in repository.tags().items()
        if (any(fnmatchcase(name, glob) for glob in globs) if globs else parse_version(name))
    }
