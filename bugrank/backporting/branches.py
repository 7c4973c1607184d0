"""Branches as upstream's history sees them: where each left it, and which of its later commits each took."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import UNSHALLOW
from bugrank.miners.history.history import History
from bugrank.miners.releases.branches import lasting_branches
from bugrank.miners.releases.picks import Pick, Picks
from bugrank.miners.releases.series import parse_version
from bugrank.miners.releases.side_commits import SideCommit, side_commits
from bugrank.miners.releases.tags import release_tags

_OLDER_BRANCHES = 4
# A clone that leaves out only huge files can still be compared, and a warning names the gap.
_SHARE_LACKING = 0.02


@dataclass(frozen=True)
class Branch:
    history: History  # upstream's
    name: str
    tip: str
    fork: int  # the newest commit of upstream's main line that it holds
    commits: list[SideCommit]  # its own, parents first
    picks: Picks

    def until(self, time: int) -> Branch:
        """Rewind it to a time."""
        commits = [commit for commit in self.commits if commit.time <= time]
        return replace(self, commits=commits, tip=commits[-1].sha if commits else self.history.sha(self.fork))

    @cached_property
    def _own(self) -> set[str]:
        return {commit.sha for commit in self.commits}

    @cached_property
    def merged_upstream(self) -> list[int]:
        """Its own commits that upstream holds too, as where a project merges its stable branch forward."""
        return sorted(self.history.rows_of(self._own).values())

    @cached_property
    def inherited(self) -> np.ndarray:
        """For each upstream commit, whether it is an ancestor of the branch."""
        held = np.arange(len(self.history.log)) <= self.fork
        held[self.merged_upstream] = True
        return held

    @cached_property
    def ever_taken(self) -> dict[int, Pick]:
        """The newest copy of each upstream commit, by its row."""
        copies = (pick for commit in self.commits for pick in self.picks.of_copy.get(commit.sha, ()))
        return {pick.original: pick for pick in copies if not self.inherited[pick.original]}

    @cached_property
    def taken(self) -> dict[int, Pick]:
        """The same for the copies that it has not reverted."""
        copies = (pick for row in self.ever_taken for pick in self.picks.of_original[row] if pick.copy in self._own)
        return {pick.original: pick for pick in copies if not self.revert_of(pick.copy)}

    def revert_of(self, sha: str) -> str | None:
        """Name the commit by which it took back a commit that it held."""
        reverts = self.picks.reverts_of.get(sha, ())
        return next((each for each in reverts if self.picks.standing(each, self._own.__contains__)), None)

    @cached_property
    def holds(self) -> np.ndarray:
        """For each upstream commit, whether the branch has it or a copy of it, and has not reverted that."""
        held = self.inherited.copy()
        reverted = self.history.rows_of(sha for sha in self.picks.reverts_of if self.revert_of(sha))
        held[list(reverted.values())] = False
        held[list(self.taken)] = True
        held[list(self.twins)] |= held[list(self.twins.values())]
        return held

    @cached_property
    def twins(self) -> dict[int, int]:
        """The commits that landed upstream twice, as a pick and again with their branch, each with the other."""
        copies = self.history.lineage.copies
        return copies | {first: copy for copy, first in copies.items()}


def fork_of(history: History, tip: str) -> int | None:
    """Find the newest main-line commit that a tip holds. None if it shares no history."""
    try:
        shared = history.repository.objects.run("merge-base", "--all", tip, history.revision).decode().split()
    except GitError:
        return None
    fork = max((int(history.log.commits.fork[row]) for row in history.rows_of(shared).values()), default=-1)
    return fork if fork >= 0 else None


def checked_fork(history: History, tip: str, upstream: str) -> int:
    """Find the fork, and refuse a clone that cannot show what upstream has done since."""
    repository, edits = history.repository, history.log.edits
    if (fork := fork_of(history, tip)) is None:
        if repository.shallow:
            raise BugrankError(
                f"the clone is shallow, and does not reach back to where the branch left {upstream}. {UNSHALLOW}"
            )
        raise BugrankError(f"{upstream} shares no history with the revision. Give --from the branch that it grew from.")
    later = history.product_work[edits.commit[history.product_work] > fork]
    if len(lacking := later[np.minimum(edits.old_size, edits.new_size)[later] < 0]) > _SHARE_LACKING * len(later):
        path = valid_text(history.log.paths[edits.path[lacking[0]]])
        raise BugrankError(
            f"the clone lacks many of {upstream}'s versions, such as one of {path}. Clone without --filter."
        )
    return fork


def read_branches(history: History, tips: Sequence[tuple[str, str, int]]) -> list[Branch]:
    """Read branches, each given by its name, its tip and its fork."""
    own = [side_commits(history.repository, [tip], history.sha(fork)) for _, tip, fork in tips]
    picks = Picks(history, list({commit.sha: commit for commits in own[::-1] for commit in commits}.values()))
    return [Branch(history, *tip, commits, picks) for tip, commits in zip(tips, own, strict=True)]


def older_branches(history: History, fork: int, globs: Sequence[str]) -> list[tuple[str, str, int]]:
    """Find the last maintenance branches that left upstream before a fork. A deleted one lives on in its tags."""
    repository = history.repository
    tags = release_tags(repository, globs)
    versions = sorted((version.number, name) for name in tags if (version := parse_version(name)))
    newest_of_line = {number[:2]: name for number, name in versions}
    tips = {tags[name]: name for name in newest_of_line.values()}
    tips |= {branch.commit: branch.name for branch in lasting_branches(repository) if not branch.is_default}
    merged = history.rows_of(tips)
    tips = {tip: name for tip, name in tips.items() if tip not in merged}
    # Of several tips with one fork, the branch comes after its tags, and so wins.
    by_fork = {
        point: (tips[tip], tip, point)
        for tip, point in zip(tips, history.branch_points(list(tips)), strict=True)
        if point is not None
    }
    return [by_fork[point] for point in sorted(by_fork, reverse=True) if point < fork][:_OLDER_BRANCHES]
