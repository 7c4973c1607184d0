"""Which commits are fixes. From the strongest: the user's corrections, the tracker, the user's pattern, the
changelog, the message.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bugrank.common.settings import Settings
from bugrank.miners.fixes.markers import PUT_BACK
from bugrank.miners.fixes.pattern import find_matches
from bugrank.miners.history.log import Log
from bugrank.miners.history.reverts import find_put_back

if TYPE_CHECKING:
    from bugrank.miners.trackers import IssueVerdict

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Verdicts:
    """A row for each commit."""

    chance: np.ndarray
    confirmed: np.ndarray  # settled by the tracker or the user, either way
    filed: np.ndarray  # settled by the changelog, either way
    puts_back: np.ndarray  # it reverts a revert
    reported: np.ndarray  # when its bug was filed, or NEVER
    set_aside: np.ndarray  # nobody's work: a chore, an ignored revision, or a copy of a commit that landed earlier
    repeats_fix: np.ndarray  # a copy of a fix
    reasons: dict[int, str]  # where neither the message nor the changelog decided

    @property
    def is_fix(self) -> np.ndarray:
        return self.chance >= 0.5

    @property
    def is_settled(self) -> np.ndarray:
        """Whether the verdict stands, whatever else the message says."""
        return self.confirmed | self.filed | self.puts_back | self.set_aside


def decide(
    log: Log,
    by_bot: np.ndarray,
    is_ignored: np.ndarray,
    copies: Mapping[int, int],
    from_issues: Mapping[int, IssueVerdict],
    settings: Settings,
) -> Verdicts:
    chance, filed, puts_back = _without_issues(log, settings.fix_pattern)
    confirmed, reported = np.zeros(len(log), bool), np.full(len(log), NEVER)
    reasons = dict.fromkeys(np.flatnonzero(puts_back & ~filed).tolist(), PUT_BACK.reason)
    for row, verdict in from_issues.items():
        chance[row], confirmed[row], reasons[row] = verdict.fix, True, verdict.reason
        if verdict.reported is not None:
            reported[row] = verdict.reported
    set_aside = by_bot | is_ignored
    chance[set_aside] = 0
    reasons |= dict.fromkeys(np.flatnonzero(is_ignored).tolist(), "listed in .git-blame-ignore-revs")
    reasons |= dict.fromkeys(np.flatnonzero(by_bot).tolist(), "written by a bot")
    corrected = np.zeros(len(log), bool)
    for ids, is_fix, key in ((settings.fix_commits, True, "fix"), (settings.not_fix_commits, False, "not_fix")):
        for row in _rows_of(log, ids):
            chance[row], confirmed[row], corrected[row] = is_fix, True, True
            reasons[row] = f"listed under fixes.{key} in the config"
    set_aside &= ~corrected
    repeats_fix = np.zeros(len(log), bool)
    for copy, first in copies.items():
        only_copy_is_fix = chance[first] < 0.5 <= chance[copy] and not corrected[first]
        if not (only_copy_is_fix or corrected[copy] or by_bot[first]):
            chance[copy], set_aside[copy], repeats_fix[copy] = 0, True, chance[first] >= 0.5
            reasons[copy] = f"a copy of {log.commits.sha[first].decode()[:10]}, which is counted"
    filed &= ~(confirmed | set_aside)
    return Verdicts(chance, confirmed, filed, puts_back, reported, set_aside, repeats_fix, reasons)


def _without_issues(log: Log, pattern: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each commit's chance, whether the changelog decided that, and whether the commit puts a change back."""
    chance = log.commits.fix_chance.copy()
    filed, puts_back = np.zeros(len(log), bool), np.zeros(len(log), bool)
    puts_back[find_put_back(log)], filed[log.filings.commit] = True, True
    chance[puts_back] = 0
    chance[log.filings.commit] = log.filings.is_fix
    if pattern:
        overruled = np.flatnonzero((log.commits.fix_chance == 1) & (chance == 0))
        matching = overruled[list(find_matches(pattern, [log.messages[row] for row in overruled.tolist()]))]
        chance[matching], filed[matching], puts_back[matching] = 1, False, False
    return chance, filed, puts_back


def _rows_of(log: Log, ids: Sequence[str]) -> list[int]:
    rows = []
    for length in {len(id_) for id_ in ids}:
        wanted = [id_.lower().encode() for id_ in ids if len(id_) == length]
        rows += np.flatnonzero(np.isin(log.commits.sha.astype(f"S{length}"), wanted)).tolist()
    return rows


def credit_fixes(log: Log, verdicts: Verdicts, changes_product: np.ndarray) -> np.ndarray:
    """For each commit, the fix that its changes belong to, or -1.

    That is the commit itself, or a merge that says "fix" over a branch in which no commit does. The commits of a
    branch that shares one changelog entry are one fix too. A merge that is confirmed to be no fix takes back its
    branch's own: those mended work that had not landed yet.
    """
    commits, is_fix = log.commits, verdicts.is_fix
    fix_of = np.where(is_fix & ~commits.is_merge, np.arange(len(log), dtype=np.int32), -1)
    open_to_credit = ~(verdicts.confirmed | commits.is_merge | verdicts.set_aside)
    # A merge's message does not beat the changelog.
    open_to_message = open_to_credit & (is_fix | ~verdicts.is_settled)
    work_before = np.append(0, np.cumsum(changes_product))
    has_many_commits = work_before[:-1] - work_before[np.arange(len(log)) - commits.brought] > 1
    merges = commits.is_merge & np.where(verdicts.filed, is_fix & has_many_commits, is_fix | verdicts.confirmed)
    for merge in np.flatnonzero(merges).tolist():
        branch = slice(merge - commits.brought[merge], merge)
        if verdicts.confirmed[merge] or verdicts.filed[merge]:
            fix_of[branch][open_to_credit[branch]] = merge if is_fix[merge] else -1
        elif not (changes_product[branch] & (fix_of[branch] >= 0) | verdicts.repeats_fix[branch]).any():
            fix_of[branch][open_to_message[branch]] = merge
    return fix_of
