"""Which releases hold a commit or a copy of it, on any branch."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from bugrank.common.wording import valid_text
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.releases.picks import Picks
from bugrank.miners.releases.side_commits import side_commits
from bugrank.miners.releases.tags import Releases


class Shipped(NamedTuple):
    """Names of releases, oldest first."""

    affected: list[str]
    fixed_in: list[str]  # for each line of releases, the first that has the fix


class Shipping:
    """Sets of releases are bits of a number. `with_later` counts those that are newer than the history's revision."""

    def __init__(self, history: History, globs: Sequence[str] = (), with_later: bool = False) -> None:
        self._history, self._with_later = history, with_later
        self._releases = Releases(history.repository, history.revision, globs, keep_reach=True)
        self._picks = Picks(history, side_commits(history.repository, self._releases.tagged, history.revision))
        self._twins: dict[int, list[int]] = defaultdict(list)
        for copy, first in history.lineage.copies.items():
            self._twins[first].append(copy)
            self._twins[copy].append(first)
        self._by_package = self._releases.has_several_series
        self._series_of = cache(self._read_series)
        self._names = cache(self._names_among)

    def of_bug(self, cause: int, fix: int) -> Shipped:
        folders = self._folders_of(fix) if self._by_package else (None,)
        holding_fix = self._holders(fix)
        affected = self._names(reduce(or_, self._holders(cause)) & ~reduce(or_, holding_fix), folders)
        if not affected:
            return Shipped([], [])
        firsts = {name for bits in holding_fix for folder in folders for name in self._names(bits, (folder,))[:1]}
        return Shipped(affected, [name for name in self._names(-1, folders) if name in firsts])

    def _holders(self, commit: int) -> list[int]:
        """Give the releases that hold a commit, and then those that hold each copy of it."""
        history, reach = self._history, self._releases.reach
        shas = [history.sha(row) for row in (commit, *self._twins.get(commit, ()))]
        shas += [pick.copy for pick in self._picks.of_original.get(commit, ())]
        found = [self._picks.standing(sha, reach) for sha in shas]
        # A pull request is held where all its commits to product code are.
        first = commit - history.log.commits.brought[commit]
        if parts := [self._holders(row) for row in range(first, commit) if history.spread[row]]:
            whole = reduce(and_, (reduce(or_, part) for part in parts))
            found += [bits & whole for bits in parts[-1]]
        return found

    def _folders_of(self, fix: int) -> tuple[str, ...]:
        log = self._history.log
        paths = log.edits.path[log.edits_of(fix - log.commits.brought[fix], fix + 1)]
        product = np.unique(paths[self._history.roles[paths] == Role.PRODUCT]).tolist()
        folders = {posixpath.join(posixpath.dirname(log.paths[path]), "") for path in product}
        return tuple(sorted(folder for folder in folders if folder.startswith(self._history.repository.folder))) or (
            "",
        )

    def _read_series(self, folder: str | None) -> list[tuple[int, str, int]]:
        releases = self._releases.until(self._history.revision, self._with_later, folder)
        return [(each.time, valid_text(each.name), self._releases.bit_of(each)) for each in releases]

    def _names_among(self, bits: int, folders: tuple[str | None, ...]) -> list[str]:
        releases = dict.fromkeys(each for folder in folders for each in self._series_of(folder))
        return [name for _, name, bit in sorted(releases, key=lambda each: each[0]) if bits & bit]
