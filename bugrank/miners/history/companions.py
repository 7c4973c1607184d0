"""The files that change together with a file, and the tests to run after changing it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import ranges
from bugrank.miners.history.history import MAX_FILES_IN_FIX, History
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.history.suite_index import SuiteIndex

# With MAX_FILES_IN_FIX product files, this makes a commit sweeping: it pairs files that have nothing in common.
MAX_FILES_TOGETHER = 30
# Shared commits over the geometric mean of the two files' commits.
_CLOSE_FILE = 0.1
# A test's score is its share of the file's commits that changed any test, and these for the other evidence.
_BY_NAME, _BY_LONGER_NAME, _BY_IMPORT = 1.0, 0.15, 0.3
_LEAST_SCORE = 0.06
_HALF_LIFE = 3 * 365 * DAY
# Reading every test's imports takes a while, so it is done only where the rest finds fewer tests than this.
_ENOUGH_TESTS = 3


class Partner(NamedTuple):
    path: str
    together: int  # commits that changed both
    commits: int  # commits that changed the file asked about


class RelatedTest(NamedTuple):
    path: str
    why: str
    together: int


class Companions:
    """Only files that exist at the history's revision are named. A path that does not exist there has no past."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._file_of = history.live_files
        self._path_of = {file: path for path, file in self._file_of.items()}
        self._role_of = dict(zip(history.log.paths, history.roles.tolist(), strict=False))
        commit = history.log.edits.commit[history.work]
        changed = np.bincount(commit, minlength=len(history.log))
        self.is_focused = (history.spread <= MAX_FILES_IN_FIX) & (changed <= MAX_FILES_TOGETHER)
        focused = self.is_focused[commit]
        self._commit, self._file = commit[focused], history.files[history.work][focused]
        self._by_file = np.argsort(self._file, kind="stable")
        self._commits = np.bincount(self._file, minlength=1 + max(self._path_of, default=0))
        self._starts = np.concatenate([[0], np.cumsum(self._commits)])

    def changes_with(self, path: str, limit: int = 5) -> list[Partner]:
        """Most shared commits first. Tests are left to `tests_for`."""
        found = []
        for other, together in self._together(path).items():
            role = self._role_of[other]
            # A change log or lock file changes with everything, which says nothing about this file.
            telling = role == Role.PRODUCT or together >= max(3, self._count(other) / 2)
            close = together >= 2 and self._closeness(path, other, together) >= _CLOSE_FILE
            if close and telling and not self._is_test(other):
                found.append(Partner(other, together, self._count(path)))
        return sorted(found, key=lambda partner: (-partner.together, partner.path))[:limit]

    def tests_for(self, path: str, limit: int = 5) -> list[RelatedTest]:
        """List the tests named after the file, then those that change with it or import it. It may be a new file."""
        shared, shares = self._together(path), self._shares_of_tests(path)
        named = set(self.suite.named_after(path, shared))
        longer = set(self.suite.named_like(path)) - named
        # Once together may be chance, unless a name agrees.
        scores = {test: share for test, share in shares.items() if shared[test] > 1 or test in named | longer}
        for test in named | longer:
            scores[test] = scores.get(test, 0) + (_BY_NAME if test in named else _BY_LONGER_NAME)
        importing = self.suite.importing(path) if len(self._best(path, scores)) < _ENOUGH_TESTS else []
        for test in importing:
            # An import says little about a module that many tests need.
            scores[test] = scores.get(test, shares.get(test, 0)) + _BY_IMPORT / len(importing)
        found = []
        for test in self._best(path, scores)[:limit]:
            together = shared.get(test, 0)
            why = ["named after it"] if test in named | longer else []
            if together >= 2:
                why.append(f"changed in {together:,} of its {self._count(path):,} commits")
            if test in importing:
                why.append("imports it")
            found.append(RelatedTest(test, "; ".join(why), together))
        return found

    @cached_property
    def suite(self) -> SuiteIndex:
        return SuiteIndex(self._history, self._role_of)

    def _best(self, path: str, scores: dict[str, float]) -> list[str]:
        likely = [test for test, score in scores.items() if score >= _LEAST_SCORE and test != path]
        return sorted(self.suite.real_tests(likely), key=lambda test: (-scores[test], test))

    def _shares_of_tests(self, path: str) -> dict[str, float]:
        """Give each test its share of the file's commits that changed a test. Older commits count less."""
        edits = self._edits_beside(path)
        files, inverse = np.unique(self._file[edits], return_inverse=True)
        paths = [self._path_of.get(file, "") for file in files.tolist()]
        is_test = np.array([other != path and self.suite.may_be_test(other) for other in paths], bool)[inverse]
        commits, of_commit, tests_in = np.unique(self._commit[edits[is_test]], return_inverse=True, return_counts=True)
        if not len(commits):
            return {}
        clock = self._history.clock[commits]
        weights = 0.5 ** ((clock.max() - clock) / _HALF_LIFE)
        # A commit that changes many tests says less about each.
        sums = np.bincount(inverse[is_test], (weights / np.sqrt(tests_in))[of_commit], len(paths))
        total = weights.sum() + 1
        return {other: float(share / total) for other, share in zip(paths, sums.tolist(), strict=True) if share}

    def _count(self, path: str) -> int:
        return int(self._commits[self._file_of[path]])

    def _closeness(self, path: str, other: str, together: int) -> float:
        return together / (self._count(path) * self._count(other)) ** 0.5

    def _edits_beside(self, path: str) -> np.ndarray:
        """List every edit of the focused commits that changed the file."""
        if (file := self._file_of.get(path)) is None:
            return np.zeros(0, int)
        commits = self._commit[self._by_file[self._starts[file] : self._starts[file + 1]]]
        first, end = (np.searchsorted(self._commit, commits, side=side) for side in ("left", "right"))
        return ranges(first, end - first)

    def _together(self, path: str) -> dict[str, int]:
        others, counts = np.unique(self._file[self._edits_beside(path)], return_counts=True)
        pairs = zip(map(self._path_of.get, others.tolist()), counts.tolist(), strict=True)
        return {other: count for other, count in pairs if other and other != path}

    def _is_test(self, path: str) -> bool:
        """Excluding the tests from the ranking, or including them, leaves them tests."""
        return self._role_of[path] != Role.VENDORED and conventional_role(path) is Role.TEST
