"""Which of a history's commits other branches hold a copy of. This is the one rule for copies across branches."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.miners.git.diffs import ABSENT, NEW, OLD, read_diffs
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of
from bugrank.miners.history.requests import request_number
from bugrank.miners.history.roles import Role
from bugrank.miners.releases.side_commits import SideCommit, changed_lines

_ID = r"`?(?:\S*/commit/)?([0-9a-f]{7,64})\b"
_NAMES_ORIGINAL = re.compile(
    rf"(?:cherry[- ]?pick(?:ed)?|back-?port(?:ed)?|picked) +(?:from|of)(?: upstream)?(?: commit)?:? +{_ID}"
    rf"|^\W*(?:upstream[- ]commit|original[- ]commit|backport-of|backported-from):? +{_ID}|^commit {_ID} upstream",
    re.I | re.M,
)
_NAMES_REQUEST = re.compile(
    r"(?:back-?port(?:ed|s)?|cherry[- ]?pick(?:ed)?)(?: +(?:of|from))?(?: +(?:PR|pull request))?"
    r":? +(?:#|gh-|\S+/pull/)(\d+)",
    re.I,
)
# A message without one of these names nothing, and is spared the slower patterns.
_HINT = re.compile("pick|backport|back-port|upstream|original")
_CHANGE_ID = re.compile(r"^Change-Id: (I\w{8,})", re.M)
_REVERTS = re.compile(r"reverts commit ([0-9a-f]{7,64})\b")
_REVERTS_SUBJECT = re.compile(r'Revert "(.*)"')
# What a backport's subject gains: "[1.2]", "v1.2:", "Backport:", "(#12)", "(backport #12)".
_PREFIX = re.compile(r"^(?:\[[^\]]*\] *|(?:back-?port|v?\d+\.[\d.x]+):? +)+", re.I)
_SUFFIX = re.compile(r"(?: *\((?:\w+ )?(?:#|gh-)\d+\)){1,4}$", re.I)
# Commits that are akin in some other way are one if they share this much of the smaller one's new lines.
_LEAST_OVERLAP = 0.5
_MOST_COMPARED = 12

# The name of each product file that a commit changes, and by how many bytes it grows. A clean pick keeps both.
_Shape = frozenset[tuple[str, int]]


class Pick(NamedTuple):
    copy: str
    original: int  # its row
    time: int  # of the copy
    why: str


class Picks:
    """The originals of some side commits, and which of those commits revert which."""

    def __init__(self, history: History, commits: Sequence[SideCommit]) -> None:
        self._history, self._log = history, history.log
        self._side = {commit.sha: commit for commit in commits}
        self._forks = self._forks_of(commits)
        self._first = min(self._forks.values(), default=len(history.log) - 1) + 1
        self.of_copy: dict[str, list[Pick]] = {}
        self.reverts_of: dict[str, list[str]] = defaultdict(list)  # by the id of a side commit, or of the history's
        plain = [commit for commit in commits if len(commit.parents) == 1]
        for commit in plain:
            self._add(commit, *self._by_message(commit))
        self._add_by_lines([commit for commit in plain if commit.sha not in self.of_copy])
        self._add_picked_the_other_way()
        self._add_reverts(plain)
        self.of_original: dict[int, list[Pick]] = defaultdict(list)
        for commit in plain:
            for pick in self.of_copy.get(commit.sha, ()):
                self.of_original[pick.original].append(pick)

    def standing(self, sha: str, reach: Callable[[str], int]) -> int:
        """Give the tips that hold a commit and have not reverted it. `reach` gives those that reach one, as bits."""
        tips = reach(sha)
        for revert in self.reverts_of.get(sha, ()):
            tips &= ~self.standing(revert, reach)
        return tips

    def _forks_of(self, commits: Sequence[SideCommit]) -> dict[str, int]:
        """Find each commit's newest main-line ancestor. What it copied must have landed after that."""
        rows = self._history.rows_of({parent for commit in commits for parent in commit.parents} - self._side.keys())
        forks = {sha: int(self._log.commits.fork[row]) for sha, row in rows.items()}
        for commit in commits:
            forks[commit.sha] = max((forks.get(parent, -1) for parent in commit.parents), default=-1)
        return {commit.sha: forks[commit.sha] for commit in commits}

    def _add(self, commit: SideCommit, rows: Sequence[int], why: str) -> None:
        """A merge stands for all that it brought in."""
        commits, fork = self._log.commits, self._forks[commit.sha]
        brought = {row for landed in rows for row in range(landed - commits.brought[landed], landed + 1)}
        originals = (row for row in sorted(brought) if row > fork and self._history.sha(row) not in self._side)
        if picks := [Pick(commit.sha, row, commit.time, why) for row in originals if not commits.is_merge[row]]:
            self.of_copy.setdefault(commit.sha, []).extend(picks)

    def _by_message(self, commit: SideCommit) -> tuple[list[int], str]:
        message = commit.message
        is_hinted = _HINT.search(message.lower()) is not None
        # A revert's subject may quote that of the backport which it takes back.
        is_revert = _REVERTS_SUBJECT.match(message) is not None
        named = _NAMES_ORIGINAL.finditer(message, len(subject_of(message)) if is_revert else 0) if is_hinted else ()
        requests = _NAMES_REQUEST.findall(message) if is_hinted and not is_revert else []
        if rows := [row for found in named for row in self._rows_named(found[found.lastindex or 0].lower())]:
            return rows, "its message names the commit"
        if rows := self._index.get((commit.author, commit.authored, _plain_subject(message)), []):
            return rows, "it has the same author, date and subject"
        if rows := [row for id_ in _CHANGE_ID.findall(message) for row in self._index.get(id_, [])]:
            return rows, "it has the same Change-Id"
        return [row for number in requests for row in self._index.get(int(number), [])], "it names the pull request"

    def _rows_named(self, start: str) -> list[int]:
        """A copy may be picked from another branch's copy."""
        if (sha := self._whole_id(start)) in self._side:
            return [pick.original for pick in self.of_copy.get(sha, ())]
        return [self._row_of[sha]] if sha in self._row_of else []

    def _whole_id(self, start: str) -> str:
        at = bisect_left(self._ids, start)
        return self._ids[at] if at < len(self._ids) and self._ids[at].startswith(start) else ""

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {sha.decode(): row for row, sha in enumerate(self._log.commits.sha.tolist())}

    @cached_property
    def _ids(self) -> list[str]:
        return sorted([*self._row_of, *self._side])

    @cached_property
    def _index(self) -> dict[Hashable, list[int]]:
        """The history's later commits by all that a copy may keep, and its landings by their pull request's number."""
        log, index = self._log, defaultdict(list)
        columns = (log.commits.author[self._first :].tolist(), log.commits.authored[self._first :].tolist())
        for row, (author, authored) in enumerate(zip(*columns, strict=True), self._first):
            message, name = log.messages[row], log.authors[author]
            subject = _plain_subject(message)
            keys: list[Hashable] = [(name, authored, subject), (name, authored), (subject,)]
            if "Change-Id" in message:
                keys += _CHANGE_ID.findall(message)
            if (number := request_number(message)) is not None:
                keys.append(number)
            for key in keys:
                index[key].append(row)
        return dict(index)

    def _add_by_lines(self, commits: list[SideCommit]) -> None:
        """Compare the lines of commits that have a subject, a date, a number or each file's growth in common."""
        if not commits:
            return
        akin, alike = {}, {}
        shapes = self._shapes_of(commits)
        commits = [commits[at] for at in shapes]
        for commit, shape in zip(commits, shapes.values(), strict=True):
            numbers = map(int, re.findall(r"#(\d{1,9})\b", subject_of(commit.message)))
            keys = [(_plain_subject(commit.message),), (commit.author, commit.authored), *numbers]
            akin[commit.sha] = self._nearest(commit, [row for key in keys for row in self._index.get(key, ())])
            alike[commit.sha] = self._nearest(commit, self._by_shape.get(shape, []))
        compared = [commit for commit in commits if akin[commit.sha] or alike[commit.sha]]
        rows = {row for commit in compared for row in (*akin[commit.sha], *alike[commit.sha])}
        lines = changed_lines(self._history.repository, [*(c.sha for c in compared), *map(self._history.sha, rows)])
        for commit in compared:
            ours, theirs = lines[commit.sha], {row: lines[self._history.sha(row)] for row in akin[commit.sha]}
            if same := [row for row in alike[commit.sha] if ours and lines[self._history.sha(row)] == ours]:
                self._add(commit, same[:1], "it makes the same change")
            elif similar := [row for row in theirs if _overlap(ours, theirs[row]) >= _LEAST_OVERLAP]:
                self._add(
                    commit,
                    [max(similar, key=lambda row: _overlap(ours, theirs[row]))],
                    "it makes nearly the same change",
                )

    def _nearest(self, commit: SideCommit, rows: list[int]) -> list[int]:
        commits, fork = self._log.commits, self._forks[commit.sha]
        later = {row for row in rows if row > fork and not commits.is_merge[row]}
        others = (row for row in later if self._history.sha(row) not in self._side)
        return sorted(others, key=lambda row: (abs(int(commits.time[row]) - commit.time), row))[:_MOST_COMPARED]

    def _shapes_of(self, commits: list[SideCommit]) -> dict[int, _Shape]:
        """Give the shape of each commit that changes product source, by its place in the list."""
        pairs = [(commit.sha.encode(), commit.parents[0].encode()) for commit in commits]
        diffs = read_diffs(self._history.repository, pairs)
        paths, sizes, names = diffs.changes["path"], diffs.changes["size"], list(map(decode_path, diffs.paths))
        path = np.where(paths[:, NEW] == ABSENT, paths[:, OLD], paths[:, NEW])
        counted = np.array([self._history.role_rules.of(name) is Role.PRODUCT for name in names])[path]
        growths = sizes[:, NEW] - sizes[:, OLD]
        return _shapes(diffs.changes["commit"][counted], path[counted], growths[counted], names)

    @cached_property
    def _by_shape(self) -> dict[_Shape, list[int]]:
        edits, found = self._log.edits, defaultdict(list)
        counted = (edits.commit >= self._first) & (self._history.roles[edits.path] == Role.PRODUCT)
        growths = edits.new_size - edits.old_size
        for row, shape in _shapes(
            edits.commit[counted], edits.path[counted], growths[counted], self._log.paths
        ).items():
            found[shape].append(row)
        return dict(found)

    def _add_picked_the_other_way(self) -> None:
        """Some projects mend the branch first, and pick the commit from there."""
        for row in range(self._first, len(self._log)):
            if "picked from" in (message := self._log.messages[row]):
                for found in _NAMES_ORIGINAL.finditer(message):
                    commit = self._side.get(self._whole_id(found[found.lastindex or 0].lower()))
                    if commit and all(pick.original != row for pick in self.of_copy.get(commit.sha, ())):
                        self._add(commit, [row], "the commit was picked from it")

    def _add_reverts(self, commits: list[SideCommit]) -> None:
        """A revert that was itself picked names the original, and so takes back the copies before it too."""
        by_subject: dict[str, list[str]] = defaultdict(list)
        copies_of: dict[int, list[str]] = defaultdict(list)
        for commit in commits:
            targets = list(map(self._whole_id, _REVERTS.findall(commit.message.lower())))
            for sha in list(filter(None, targets)):
                targets += self._brought_by(sha, copies_of)
            if not any(targets) and (quoted := _REVERTS_SUBJECT.match(commit.message)):
                targets = by_subject[_plain_subject(quoted[1])]
            for sha in set(targets) - {"", commit.sha}:
                self.reverts_of[sha].append(commit.sha)
            by_subject[_plain_subject(commit.message)].append(commit.sha)
            for pick in self.of_copy.get(commit.sha, ()):
                copies_of[pick.original].append(commit.sha)

    def _brought_by(self, sha: str, copies_of: dict[int, list[str]]) -> list[str]:
        """List what else goes when a commit is reverted: its copies so far and, for a merge, its branch."""
        if (commit := self._side.get(sha)) is None:
            row = self._row_of[sha]
            rows = range(row - self._log.commits.brought[row], row + 1)
            return [each for row in rows for each in (self._history.sha(row), *copies_of[row])]
        if len(commit.parents) < 2:
            return []
        return self._history.repository.objects.run("rev-list", sha, f"^{commit.parents[0]}").decode().split()


def _plain_subject(message: str) -> str:
    subject = _PREFIX.sub("", subject_of(message))
    return (_SUFFIX.sub("", subject) if subject.endswith(")") else subject).casefold()


def _shapes(commits: np.ndarray, paths: np.ndarray, growths: np.ndarray, names: list[str]) -> dict[int, _Shape]:
    found = defaultdict(set)
    for commit, path, growth in zip(commits.tolist(), paths.tolist(), growths.tolist(), strict=True):
        found[commit].add((names[path].rpartition("/")[2], growth))
    return {commit: frozenset(own) for commit, own in found.items()}


def _overlap(ours: Counter[bytes], theirs: Counter[bytes]) -> float:
    """Two different fixes of one line remove the same text, so the added lines decide where both have some."""
    added = [Counter({line: n for line, n in side.items() if line.startswith(b"+")}) for side in (ours, theirs)]
    one, other = added if all(added) else (ours, theirs)
    return (one & other).total() / max(min(one.total(), other.total()), 1)
