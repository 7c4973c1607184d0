"""The lists of `bugrank backports`: what is missing, present, of no concern, or declined."""

from collections.abc import Mapping, Sequence

from bugrank.backporting import reasons
from bugrank.backporting.applying import Applier, Fit
from bugrank.backporting.branches import Branch, checked_fork, older_branches, read_branches
from bugrank.backporting.check import check
from bugrank.backporting.comparison import Comparison
from bugrank.backporting.features import Features
from bugrank.backporting.ranker import BackportRanking, Ranker
from bugrank.backporting.ties import Ties
from bugrank.backporting.upstream import Upstream
from bugrank.common.settings import BUILT_IN_MODEL, DEFAULT_TOP, LIKELY
from bugrank.common.wording import valid_text
from bugrank.documents.backports import BackportsDocument, BugsCause, CherryPicks, MissingFix
from bugrank.miners.history.file_past import dated_commit
from bugrank.miners.history.log import subject_of
from bugrank.study.envelope import all_warnings, head_without_history
from bugrank.study.study import Study

_TOO_FEW = "there are too few backports here to learn from, so the chances rest on other repositories'."


def listing(
    study: Study,
    upstream_study: Study,
    name: str,
    upstream: Upstream,
    declined: Mapping[str, tuple[str, str, str]],
    globs: Sequence[str],
    top: int | None,
) -> BackportsDocument:
    """`declined` has the reason, the signer and the time of each fix that the branch does without."""
    history = upstream_study.history
    fork = checked_fork(history, study.revision, upstream.name)

    def branches() -> list[Branch]:
        return read_branches(history, [(name, study.revision, fork), *older_branches(history, fork, globs)])

    assert history.role_rules  # both threads need it
    with study.repository.objects.meanwhile(branches) as reading:
        authorship = upstream_study.authorship
        branch, *older = reading.result()
    ties = Ties(authorship, min(each.fork for each in (branch, *older)))
    study.progress("Looking for upstream's commits on the branch")
    comparison, features = Comparison(ties, branch, study.cache), Features(ties)
    study.progress("Learning from earlier backports")
    ranking = Ranker(features, branch, older).rank()
    lists = _Lists(comparison, features, ranking, history.rows_of(declined))
    wanted = lists.wanted()
    shown = lists.missing if top is None else wanted[:top]
    chosen = set(wanted[: top or DEFAULT_TOP])
    applier = Applier(history, comparison.files, fork, comparison.holds)
    fits = applier.fits(shown, chosen, study.progress)
    study.progress("Checking the ranking against earlier backports")

    def brief(commit: int) -> tuple[str, str]:
        return history.sha(commit), subject_of(history.log.messages[commit])

    is_built_in = ranking.summary["name"] == BUILT_IN_MODEL
    return {
        **head_without_history(study),
        "branch": name,
        "from": valid_text(upstream.name),
        "from_revision": upstream.commit,
        "fork": history.sha(fork),
        "folder": valid_text(study.repository.folder.rstrip("/")),
        "model": ranking.summary,
        "check": check(features, branch, older),
        "missing_commits": len(lists.missing),
        "missing_fixes": len(wanted),
        "follow_ups": len(lists.follows),
        "missing": [
            lists.row(rank, commit, fit, older) for rank, (commit, fit) in enumerate(zip(shown, fits, strict=True), 1)
        ],
        "cherry_picks": _cherry_picks(
            comparison, applier, [pair for pair in zip(shown, fits, strict=True) if pair[0] in chosen]
        ),
        "present": [
            {"sha": sha, "subject": subject, "as": comparison.copies[commit].sha, "why": comparison.copies[commit].why}
            for commit in lists.present
            for sha, subject in [brief(commit)]
        ],
        "not_affected": [
            {"sha": sha, "subject": subject, "why": reasons.why_not_affected(comparison, commit)}
            for commit in lists.not_affected
            for sha, subject in [brief(commit)]
        ],
        "declined": [
            {"sha": sha, "subject": subject, "reason": declined[sha][0], "by": declined[sha][1], "at": declined[sha][2]}
            for sha, subject in map(brief, lists.declined)
        ],
        "warnings": all_warnings(upstream_study, [_TOO_FEW] if is_built_in and shown else []),
    }


class _Lists:
    """Each upstream commit to product code that the branch did not inherit is in one list. Those are newest first."""

    def __init__(
        self, comparison: Comparison, features: Features, ranking: BackportRanking, declined: Mapping[str, int]
    ) -> None:
        self._comparison, commits = comparison, features.commits
        self._chance = dict(zip(commits.tolist(), ranking.chances.round(4).tolist(), strict=True))
        self._fixes = set(commits[features.is_fix].tolist())
        # Built-in weights know too little of a project to call for anything but fixes.
        is_wanted = features.is_fix | ((ranking.chances >= LIKELY) & (ranking.summary["name"] != BUILT_IN_MODEL))
        self._wanted = set(commits[is_wanted].tolist())
        # Whoever takes a missing fix needs the fixes of that one too.
        may_hold = comparison.holds.copy()
        may_hold[commits[comparison.is_affected[commits] & is_wanted]] = True
        may_hold[[commit for commit in comparison.reverted_upstream if not comparison.holds[commit]]] = False
        is_declined = set(declined.values())
        is_of_concern = comparison.is_affected | comparison.affected_with(may_hold)
        self.present, self.declined, self.not_affected, missing = [], [], [], []
        for commit in commits[~comparison.branch.inherited[commits]][::-1].tolist():
            if commit in comparison.copies:
                self.present.append(commit)
            elif commit in is_declined:
                self.declined.append(commit)
            elif not is_of_concern[commit] or commit in comparison.reverted_upstream or comparison.code_is_gone(commit):
                self.not_affected.append(commit)
            else:
                missing.append(commit)
        self.follows = {commit: origin.commit for commit in missing if (origin := comparison.follows(commit))}
        self.missing = sorted(missing, key=lambda commit: (commit not in self.follows, -self._chance[commit]))

    def wanted(self) -> list[int]:
        """The missing commits that are fixes, or that this project would likely take all the same."""
        return [commit for commit in self.missing if commit in self._wanted]

    def row(self, rank: int, commit: int, fit: Fit, older: Sequence[Branch]) -> MissingFix:
        comparison, history, cause = self._comparison, self._comparison.history, None
        if commit in self._fixes and (origin := comparison.origin(commit)):
            cause = BugsCause(
                **dated_commit(history, origin.commit), source=origin.source, confidence=round(origin.confidence, 3)
            )
        return {
            "rank": rank,
            **dated_commit(history, commit),
            "probability": self._chance[commit],
            "follows": history.sha(self.follows[commit]) if commit in self.follows else None,
            "cause": cause,
            "lines": comparison.presence.places_here(commit),
            "applies": fit.applies,
            "needs": list(map(history.sha, fit.needs)),
            "reasons": [
                *reasons.why_missing(comparison, commit, commit in self._fixes, older),
                reasons.how_it_fits(history, fit),
            ],
        }


def _cherry_picks(comparison: Comparison, applier: Applier, wanted: list[tuple[int, Fit]]) -> CherryPicks:
    commits, left_out = (list(map(comparison.history.sha, rows)) for rows in applier.in_order(wanted))
    command = f"git cherry-pick -x {' '.join(sha[:12] for sha in commits)}" if commits else None
    return {"command": command, "commits": commits, "left_out": left_out}
