"""Which tags are releases, and which of them came last before a commit."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from bugrank.miners.git.repository import Repository
from bugrank.miners.releases.series import Release, main_series, parse_version, rivals_of, words_of

_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml")
_PACKAGE_NAME = re.compile(rb"""^\s{0,4}\{?\s{0,4}"?name"?\s*[:=]\s*["']([^"'\n]+)""", re.M)


class Releases:
    """The release tags, and how much history each shares with another or with the revision.

    With `globs`, the tags that match are the releases, whatever they look like.
    """

    def __init__(self, repository: Repository, revision: str, globs: Sequence[str] = ()) -> None:
        self._globs = globs
        tags = release_tags(repository, globs)
        self._bit = {commit: bit for bit, commit in enumerate(dict.fromkeys([revision, *tags.values()]))}
        self._time: dict[str, int] = {}
        self._reached: Counter[int] = Counter()
        if tags:
            self._walk(repository)
        self._own_names = _package_names(repository, revision) if tags and not globs else []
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
                for parent in parents:
                    reach[parent] = reach.get(parent, 0) | tags

    def _shared(self, commit: str) -> tuple[dict[str, int], set[str]]:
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

    def before(self, commit: str) -> Release | None:
        """Find the release that leaves the fewest commits unreleased. `commit` is the revision, or a release."""
        return next(reversed(self._main(self._behind(commit))), None)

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

    def until(self, commit: str) -> list[Release]:
        """Oldest first, one for each tagged commit: those made by the time of `commit`, on any related branch."""
        shared, ancestors = self._shared(commit)
        made = [
            release
            for release in self._all
            if release.commit in ancestors or (shared[release.commit] and release.time <= self._time[commit])
        ]
        distinct = {release.commit: release for release in self._main(_in_order(made, shared))}
        return sorted(distinct.values(), key=lambda release: release.time)

    def _main(self, ordered: list[Release]) -> list[Release]:
        return ordered if self._globs else main_series(ordered, self._own_names)


def _in_order(releases: list[Release], shared: dict[str, int]) -> list[Release]:
    """Sort by the point at which they left this history."""

    def place(release: Release) -> tuple[int, int, tuple[int, ...], str]:
        version = parse_version(release.name)
        return shared[release.commit], release.time, version.number if version else (), release.name

    return sorted(releases, key=place)


def _package_names(repository: Repository, revision: str) -> list[str]:
    """List what the tags of the folder under study may be named after, the likeliest first."""
    names = []
    parts = repository.folder.split("/")[:-1]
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
