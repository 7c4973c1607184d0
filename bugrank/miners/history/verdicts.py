"""Which commits are fixes. The user's corrections beat the tracker, which beats the message."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bugrank.common.settings import Settings
from bugrank.miners.history.log import Log

if TYPE_CHECKING:
    from bugrank.miners.trackers import IssueVerdict

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Verdicts:
    """A row for each commit."""

    chance: np.ndarray
    confirmed: np.ndarray  # settled by the tracker or the user, either way
    reported: np.ndarray  # when its bug was filed, or NEVER
    set_aside: np.ndarray  # nobody's work: a chore, an ignored revision, or a copy of a commit that landed earlier
    repeats_fix: np.ndarray  # a copy of a fix
    reasons: dict[int, str]  # where something other than the message decided

    @property
    def is_fix(self) -> np.ndarray:
        return self.chance >= 0.5


def decide(
    log: Log,
    by_bot: np.ndarray,
    is_ignored: np.ndarray,
    copies: Mapping[int, int],
    from_issues: Mapping[int, IssueVerdict],
    settings: Settings,
) -> Verdicts:
    chance = log.commits.fix_chance.copy()
    confirmed, reported = np.zeros(len(log), bool), np.full(len(log), NEVER)
    reasons = {}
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
    return Verdicts(chance, confirmed, reported, set_aside, repeats_fix, reasons)


def _rows_of(log: Log, ids: Sequence[str]) -> list[int]:
    rows = []
    for length in {len(id_) for id_ in ids}:
        wanted = [id_.lower().encode() for id_ in ids if len(id_) == length]
        rows += np.flatnonzero(np.isin(log.commits.sha.astype(f"S{length}"), wanted)).tolist()
    return rows


def credit_fixes(log: Log, verdicts: Verdicts, changes_product: np.ndarray) -> np.ndarray:
    """For each commit, the fix that its changes belong to, or -1.

    That is the commit itself, or a merge that says "fix" over a branch in which no commit does. A merge that
    is confirmed to be no fix takes back its branch's own: those mended work that had not landed yet.
    """
    commits, is_fix = log.commits, verdicts.is_fix
    fix_of = np.where(is_fix & ~commits.is_merge, np.arange(len(log), dtype=np.int32), -1)
    open_to_credit = ~verdicts.confirmed & ~commits.is_merge & ~verdicts.set_aside
    merges = np.flatnonzero(commits.is_merge & (is_fix | verdicts.confirmed))
    for merge in merges.tolist():
        branch = slice(merge - commits.brought[merge], merge)
        has_own_fix = (changes_product[branch] & (fix_of[branch] >= 0) | verdicts.repeats_fix[branch]).any()
        if not is_fix[merge]:
            fix_of[branch][open_to_credit[branch]] = -1
        elif verdicts.confirmed[merge] or not has_own_fix:
            fix_of[branch][open_to_credit[branch]] = merge
    return fix_of
