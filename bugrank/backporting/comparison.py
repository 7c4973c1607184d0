"""What each of upstream's commits is to a branch: present, of no concern, or missing."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.backporting.branch_files import BranchFiles
from bugrank.backporting.branches import Branch
from bugrank.backporting.presence import Presence
from bugrank.backporting.ties import Ties
from bugrank.common.cache import Cache
from bugrank.common.wording import path_bytes
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.causes import Origin
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.releases.side_commits import changed_lines, reverses

# Below this chance that its bug is on the branch, a commit is of no concern.
LEAST_CHANCE_OF_BUG = 0.25
_SURE_ENOUGH_TO_FOLLOW = 0.5
_WHOLE_REVERT = re.compile(r"(?!.*partial).*\brevert", re.I)


class Copy(NamedTuple):
    sha: str  # on the branch
    why: str


class Comparison:
    """A commit is a row of upstream's history."""

    def __init__(self, ties: Ties, branch: Branch, cache: Cache) -> None:
        self.ties, self.branch, self.history = ties, branch, ties.history
        self.files = BranchFiles(ties.authorship, branch, cache)
        self.presence = Presence(ties, self.files)

    @cached_property
    def copies(self) -> dict[int, Copy]:
        """The upstream commits that the branch has under another id."""
        branch = self.branch
        found = {row: Copy(pick.copy, pick.why) for row, pick in branch.taken.items() if row not in self.taken_back}
        for row in np.flatnonzero(self.presence.has_effect & ~branch.holds).tolist():
            if sha := self._writer_here(row):
                found[row] = Copy(sha, "the branch has its lines")
        for row, twin in branch.twins.items():
            if not branch.inherited[row] and row not in found and (branch.inherited[twin] or twin in found):
                found[row] = found.get(twin) or Copy(self.history.sha(twin), "upstream has the same commit twice")
        return found

    @cached_property
    def taken_back(self) -> dict[int, str]:
        """The commits whose copy the branch reverted, in so many words or not, each with that revert."""
        branch, presence = self.branch, self.presence
        found = {row: branch.revert_of(pick.copy) for row, pick in branch.ever_taken.items() if row not in branch.taken}
        looks_undone = ~(presence.new_lines_here >= 1) & presence.code_here & ~presence.has_effect
        doubtful = {row: pick.copy for row, pick in branch.taken.items() if looks_undone[row]}
        if doubtful:
            unexplained = [
                each for each in branch.commits if len(each.parents) == 1 and each.sha not in branch.picks.of_copy
            ]
            lines = changed_lines(self.history.repository, [*doubtful.values(), *(each.sha for each in unexplained)])
            for row, copy in doubtful.items():
                later = (each.sha for each in unexplained if each.time >= branch.taken[row].time)
                found[row] = next((sha for sha in later if reverses(lines[sha], lines[copy])), None)
        return {row: revert for row, revert in found.items() if revert}

    @cached_property
    def holds(self) -> np.ndarray:
        held = self.branch.holds.copy()
        held[list(self.taken_back)] = False
        held[list(self.copies)] = True
        return held

    @cached_property
    def reverted_upstream(self) -> dict[int, int]:
        """The commits that upstream took back for good, each with its revert."""
        found, log = dict[int, int](), self.history.log
        for revert in sorted(self.ties.named, reverse=True):
            if (
                revert > self.branch.fork
                and revert not in found
                and _WHOLE_REVERT.match(subject_of(log.messages[revert]))
            ):
                for cause in (named.cause for named in self.ties.named[revert] if named.how == "revert"):
                    found |= dict.fromkeys(range(cause - log.commits.brought[cause], cause + 1), revert)
        return found

    @cached_property
    def is_affected(self) -> np.ndarray:
        return self.affected_with(self.holds)

    def affected_with(self, held: np.ndarray) -> np.ndarray:
        """Tell for each commit whether what it mends is on a branch that holds these commits."""
        by_name = self.ties.named_causes.share_held(held)
        return np.where(np.isnan(by_name), self.ties.chance_of_bug(held) >= LEAST_CHANCE_OF_BUG, by_name > 0)

    def code_is_gone(self, commit: int) -> bool:
        """Tell whether the branch had what a commit changes, and removed or rewrote it on its own."""
        presence = self.presence
        return bool(
            self._had_code[commit]
            and not presence.old_lines_here[commit] > 0
            and not presence.context_here[commit] >= 0.5
        )

    @cached_property
    def _had_code(self) -> np.ndarray:
        inherited = self.branch.inherited.astype(float)
        return (self.ties.context.share_held(inherited) == 1) & ~(self.ties.old_lines.share_held(inherited) < 1)

    def origin(self, commit: int) -> Origin | None:
        """Of the causes that a message names, prefer one that the branch took, and then one that it has."""
        brought, inherited = self.history.log.commits.brought, self.branch.inherited
        named = [
            Origin(cause, each.how, 1.0)
            for each in self.ties.named.get(commit, ())
            for cause in range(each.cause - brought[each.cause], each.cause) or [each.cause]
        ]
        if named:
            return max(named, key=lambda origin: (self.holds[origin.commit], not inherited[origin.commit]))
        causes, confidences = self.ties.causes.best_traced
        return None if causes[commit] == NONE else Origin(int(causes[commit]), "traced", float(confidences[commit]))

    def copy_here(self, commit: int) -> str | None:
        """Name the branch's own commit that is this one, or its copy. None for one from before the fork."""
        if commit in self.copies:
            return self.copies[commit].sha
        is_own = commit > self.branch.fork and self.branch.inherited[commit] and self.holds[commit]
        return self.history.sha(commit) if is_own else None

    def follows(self, commit: int) -> Origin | None:
        """Find the commit that the branch took, and that this one mends or reverts."""
        origin = self.origin(commit)
        if origin is None or self.copy_here(origin.commit) is None:
            return None
        is_likely = self.history.fix_of[commit] >= 0 and origin.confidence >= _SURE_ENOUGH_TO_FOLLOW
        return origin if origin.source != "traced" or (is_likely and self.presence.code_here[commit]) else None

    def fault_is_here(self, commit: int, origin: Origin) -> bool:
        """Check the code: the branch still has what the fix changes, and some of what its cause wrote."""
        return bool(self.presence.code_here[commit] and self.presence.new_lines_here[origin.commit] != 0)

    def _writer_here(self, commit: int) -> str | None:
        """Name the branch's commit that wrote a commit's lines or, if that only removed, last changed their file."""
        places, git = self.presence.places_here(commit, of_new_lines=True), self.history.repository.objects
        if not places:
            return None
        path, line = decode_path(path_bytes(places[0]["path"])), places[0]["line"]
        span = f"{self.history.sha(self.branch.fork)}..{self.branch.tip}"
        if np.isnan(self.presence.new_lines_here[commit]):
            return git.run("rev-list", "-1", "--no-merges", span, "--", f":(literal){path}").decode().strip() or None
        return git.run("blame", "--porcelain", f"-L{line},{line}", span, "--", path).split()[0].decode()
