"""A repository's past as it looked at one revision. Nothing later is in reach of anything built from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bugrank.common.settings import Settings
from bugrank.common.wording import count, iso_time
from bugrank.extractors.days import DAY
from bugrank.extractors.endings import is_source
from bugrank.extractors.pairs import count_distinct, distinct
from bugrank.extractors.text import decode
from bugrank.miners.fixes.plausibility import doubts
from bugrank.miners.git.blobs import ContentReader
from bugrank.miners.git.diffs import RENAME_LIMIT
from bugrank.miners.git.graph import MAX_MESSAGE_BYTES, first_parents
from bugrank.miners.git.repository import UNSHALLOW, Repository
from bugrank.miners.history.bots import AuthorKind, find_chores
from bugrank.miners.history.clock import MAX_LAST_GAP, main_line_clock, overdue_since, work_times
from bugrank.miners.history.filings import commits_with_missing_entries
from bugrank.miners.history.identity import NO_FILE, Lineage, landing_rows
from bugrank.miners.history.log import MESSAGE_CUT, RENAMES_LOST, Log
from bugrank.miners.history.people import People, identify
from bugrank.miners.history.roles import Role, Roles
from bugrank.miners.history.roles.versions import roles_in
from bugrank.miners.history.verdicts import Verdicts, credit_fixes, decide

if TYPE_CHECKING:
    from bugrank.miners.trackers import IssueLinks

# A commit that touches more product files is weak evidence about each.
MAX_FILES_IN_FIX = 10
MAX_FILES_IN_COMMIT = 100_000


@dataclass(frozen=True)
class History:
    """A "row" is a commit's place in the log. Rows and file numbers are the same in every earlier History."""

    repository: Repository
    settings: Settings
    log: Log
    lineage: Lineage
    contents: ContentReader
    links: IssueLinks | None = None
    rules_revision: str | None = None  # whose .gitattributes, .mailmap and headers hold, if not this revision's
    kept_as_product: frozenset[str] = frozenset()  # paths that are product source whatever the rules say

    def until(self, row: int) -> History:
        """What a scan of the main-line commit at `row` would see."""
        log = self.log.until(row)
        return History(self.repository, self.settings, log, self.lineage.until(log), self.contents, self.links)

    @property
    def files(self) -> np.ndarray:
        """The file of each edit."""
        return self.lineage.files

    def sha(self, row: int) -> str:
        return self.log.commits.sha[row].decode()

    @property
    def revision(self) -> str:
        return self.sha(-1)

    @property
    def now(self) -> int:
        return int(self.clock[-1])

    @cached_property
    def main_line(self) -> np.ndarray:
        return np.flatnonzero(self.log.commits.on_main_line)

    @cached_property
    def landing(self) -> np.ndarray:
        """For each commit, the row that brought it onto the main line."""
        return landing_rows(self.log)

    @cached_property
    def clock(self) -> np.ndarray:
        """For each commit, when it reached the main line."""
        times = main_line_clock(self.log.commits.time[self.main_line])
        return np.repeat(times, np.diff(self.main_line, prepend=-1))

    @cached_property
    def worked(self) -> np.ndarray:
        """For each commit, when its work was done: never after `clock`, and in no order."""
        return work_times(self.log.commits, self.clock)

    def row_at(self, time: int) -> int | None:
        """The main line's head at that time."""
        row = int(np.searchsorted(self.clock, time, side="right")) - 1
        return row if row >= 0 else None

    def horizons_ago(self, count: int) -> int | None:
        """Find the main line's head that many horizons ago, if it had a history of its own by then."""
        commit = self.row_at(self.now - count * self.settings.horizon * DAY)
        return None if commit is None or self.is_boundary[commit] else commit

    def commits_since(self, base: str) -> np.ndarray:
        """List the commits that the revision has and an ancestor lacks."""
        at = np.flatnonzero(self.log.commits.sha == base.encode())
        if len(at) and self.log.commits.on_main_line[at[0]]:
            return np.arange(at[0] + 1, len(self.log))
        since = self.repository.objects.run("rev-list", self.revision, f"^{base}").split()
        return np.flatnonzero(self.log.is_among(since))

    def rows_of(self, commits: Iterable[str]) -> dict[str, int]:
        """Find the row of each of these commits that the history holds."""
        rows = np.flatnonzero(self.log.is_among([commit.encode() for commit in commits]))
        return {self.sha(row): row for row in rows.tolist()}

    def names_before(self, commits: np.ndarray) -> dict[str, str]:
        """For each of today's files that these commits renamed, give the path that it had before."""
        edits = self.log.edits
        renames = np.flatnonzero((edits.old_path != edits.new_path) & (np.minimum(edits.old_path, edits.new_path) >= 0))
        renames = renames[np.isin(edits.commit[renames], commits)][::-1]
        old_path = dict(zip(self.files[renames].tolist(), edits.old_path[renames].tolist(), strict=True))
        return {path: self.log.paths[old_path[file]] for path, file in self.live_files.items() if file in old_path}

    def branch_point(self, commit: str) -> int | None:
        """The main-line row at which a commit's branch left it, or its own row; None for an unrelated commit."""
        return self.branch_points([commit])[0]

    def branch_points(self, commits: Sequence[str]) -> list[int | None]:
        forks, asked = self._fork_of, [commit.encode() for commit in commits]
        parent_of = first_parents(self.repository.objects, [each for each in asked if each not in forks], self.revision)
        found = []
        for commit in asked:
            while commit not in forks and commit in parent_of:
                commit = parent_of[commit]
            found.append(forks.get(commit, -1))
        return [fork if fork >= 0 else None for fork in found]

    @cached_property
    def _fork_of(self) -> dict[bytes, int]:
        return dict(zip(self.log.commits.sha.tolist(), self.log.commits.fork.tolist(), strict=True))

    @cached_property
    def landed_versions(self) -> tuple[np.ndarray, np.ndarray]:
        """The files that the main line has had, each with its last edit there."""
        edits = self.log.edits
        landed = np.flatnonzero(self.log.commits.on_main_line[edits.commit] & (edits.new_path >= 0))
        landed = landed[self.files[landed] != NO_FILE]
        versions = np.bincount(self.files[landed])
        last = np.zeros_like(versions)
        last[self.files[landed]] = landed
        files = np.flatnonzero(versions)
        return files, last[files]

    @cached_property
    def live_files(self) -> dict[str, int]:
        """The file number of each path that exists at the revision."""
        edits = self.log.edits
        files, last = self.landed_versions
        last_death = np.full(files.max(initial=0) + 1, -1)
        np.maximum.at(last_death, self.lineage.deaths[:, 1], self.lineage.deaths[:, 0])
        alive = edits.commit[last] > last_death[files]
        paths = edits.new_path[last[alive]].tolist()
        return {self.log.paths[path]: file for path, file in zip(paths, files[alive].tolist(), strict=True)}

    @cached_property
    def role_rules(self) -> Roles:
        return roles_in(self)

    @cached_property
    def roles(self) -> np.ndarray:
        """For each path of the log, with a last entry for NO_PATH."""
        return np.array([*map(self.role_rules.of, self.log.paths), Role.NOT_SOURCE], np.int8)

    @cached_property
    def people(self) -> People:
        return identify(self.log.authors, self.repository.mailmap(self.rules_revision or self.revision))

    @cached_property
    def verdicts(self) -> Verdicts:
        from_issues = {}
        if self.links:
            from bugrank.miners.trackers import BugRules

            from_issues = self.links.verdicts(self.now, BugRules(**self.settings.bug_rules), among=range(len(self.log)))
        chores = find_chores(self.log, self.people.kind)
        # A bot that carries a fix to another branch brings its changelog entry along.
        filed_fixes = self.log.filings.commit[self.log.filings.is_fix]
        chores[filed_fixes] &= self.people.kind[self.log.commits.author[filed_fixes]] != AuthorKind.UNKNOWN_BOT
        return decide(self.log, chores, self.is_ignored, self.lineage.copies, from_issues, self.settings)

    @cached_property
    def is_boundary(self) -> np.ndarray:
        """The oldest commits of a shallow clone, which seem to touch every file."""
        return self.log.is_among([sha.encode() for sha in self.repository.shallow])

    @cached_property
    def is_ignored(self) -> np.ndarray:
        """For each commit, whether .git-blame-ignore-revs lists its full id."""
        listed = self.repository.read_file(self.rules_revision or self.revision, ".git-blame-ignore-revs") or b""
        lines = decode(listed).splitlines() if listed else []
        return self.log.is_among([line.partition("#")[0].strip().lower().encode() for line in lines])

    @cached_property
    def work(self) -> np.ndarray:
        """The edits that count as somebody's work on a file's content, as rows of `log.edits`."""
        edits = self.log.edits
        ignored = self.log.commits.is_merge | self.verdicts.set_aside | self.is_boundary | self._is_huge
        is_work = edits.edited & (edits.new_path >= 0) & (self.files != NO_FILE) & ~ignored[edits.commit]
        return np.flatnonzero(is_work).astype(np.int32)

    @cached_property
    def product_work(self) -> np.ndarray:
        return self.work[self.roles[self.log.edits.new_path[self.work]] == Role.PRODUCT]

    @cached_property
    def spread(self) -> np.ndarray:
        """For each commit, how many product files it changed."""
        return np.bincount(self.log.edits.commit[self.product_work], minlength=len(self.log)).astype(np.int32)

    @cached_property
    def with_test(self) -> np.ndarray:
        """For each commit, whether it changed a test."""
        edits = self.log.edits
        tests = self.work[self.roles[edits.new_path[self.work]] == Role.TEST]
        return np.bincount(edits.commit[tests], minlength=len(self.log)) > 0

    @cached_property
    def fix_of(self) -> np.ndarray:
        """For each commit, the row of the fix that its changes belong to, or -1."""
        return credit_fixes(self.log, self.verdicts, self.spread > 0)

    @cached_property
    def marking_fix_of(self) -> np.ndarray:
        """`fix_of`, less the fixes that are too wide to mark a file."""
        fix = self.fix_of[self.log.edits.commit[self.product_work]]
        widths = count_distinct(self.files[self.product_work][fix >= 0], fix[fix >= 0], len(self.log))
        marks = (widths <= MAX_FILES_IN_FIX) | self.verdicts.confirmed
        return np.where((self.fix_of >= 0) & marks[self.fix_of], self.fix_of, -1)

    @cached_property
    def _is_huge(self) -> np.ndarray:
        return np.bincount(self.log.edits.commit, minlength=len(self.log)) > MAX_FILES_IN_COMMIT

    @cached_property
    def incomplete_sources(self) -> int:
        """How many source files have a version that the clone lacks."""
        edits = self.log.edits
        return sum(is_source(self.log.paths[path]) for path in distinct(edits.new_path[edits.new_size < 0]).tolist())

    def warnings(self) -> list[str]:
        commits = self.log.commits
        found = []
        if self.is_boundary.any():
            found.append(
                f"the clone is shallow, so history before {iso_time(self.clock[0])[:10]} is missing. {UNSHALLOW}"
            )
        if commits.time[-1] - self.now > MAX_LAST_GAP:
            found.append(f"the last commit's date, {iso_time(commits.time[-1])[:10]}, looks wrong, and was not used.")
        if merged := overdue_since(commits, self.clock, self.worked):
            found.append(
                f"most work reaches this branch in rare merges, the last on {iso_time(merged)[:10]}, so recent work "
                "may be missing and the chances too low. Name the branch where it is done with --rev."
            )
        if sources := self.incomplete_sources:
            found.append(
                f"the clone lacks versions of {count(sources, 'source file')}, so their sizes and edited renames "
                "are unknown. A clone without --filter ranks better."
            )
        if self.log.missing_blobs and (unread := commits_with_missing_entries(self.log)):
            found.append(
                f"the clone lacks what {count(unread, 'commit')} wrote in a changelog, so only the message says "
                "which of them are fixes. Use a clone made without --filter."
            )
        for rows, limit in (
            (commits.flags & RENAMES_LOST, f"more than {RENAME_LIMIT:,} files moved and changed: renames may be lost"),
            (commits.flags & MESSAGE_CUT, f"only the first {MAX_MESSAGE_BYTES // 1024} KiB of the message were read"),
            (self._is_huge, f"more than {MAX_FILES_IN_COMMIT:,} files changed, which is not counted as work on them"),
        ):
            if len(hit := np.flatnonzero(rows)):
                found.append(f"in {count(len(hit), 'commit')}, such as {self.sha(hit[-1])[:10]}, {limit}.")
        given = {"pattern": bool(self.settings.fix_pattern), "issues": self.links is not None}
        return found + doubts(self.log.messages, np.flatnonzero(self.spread), self.fix_of >= 0, **given)
