"""The gate's ruling on fixes that a maintenance branch lacks for commits that it took."""

from collections.abc import Container
from typing import NamedTuple

from bugrank.backporting.follow_ups import FollowUp, missing_follow_ups
from bugrank.backporting.upstream import FETCH_UPSTREAM, Upstream, find_upstream
from bugrank.changes.judgement import Judgement
from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, shortened
from bugrank.documents.notes import Note
from bugrank.gating import signoffs
from bugrank.gating.policy import Ruling, rule_on_missing_fix
from bugrank.miners.releases.branches import is_maintenance_branch, maintained_line

_LONGEST_SUBJECT = 72


class RuledFix(NamedTuple):
    fix: FollowUp
    ruling: Ruling | None  # None where it is not in question

    @property
    def note(self) -> Note:
        return {"kind": "missing_fix", "path": self.fix.path, "line": self.fix.line, "text": described(self.fix)}


class MissingFixes(NamedTuple):
    upstream: Upstream | None
    fixes: list[RuledFix]

    def warnings(self) -> list[str]:
        overdue = [each.fix.sha[:10] for each in self.fixes if each.ruling is None and each.fix.source != "traced"]
        if not overdue:
            return []
        return [
            f"the branch still lacks {count(len(overdue), 'fix')} of its backports that an earlier release could have "
            f"had: {', '.join(overdue)}. Those do not block again. `bugrank backports` lists them."
        ]


def missing_fixes(judgement: Judgement, given: str | None = None) -> MissingFixes:
    """Look upstream, where the range is a release or goes into a maintenance branch. `given` names upstream."""
    study, base, repository = judgement.study, judgement.base, judgement.study.repository
    if judgement.tip != study.revision or not (given or _may_be_backports(judgement)):
        return MissingFixes(None, [])
    given = study.config.get("backports.from", given)
    if (upstream := find_upstream(repository, study.revision, given)) is None:
        if maintained_line(repository, study.revision) is None:
            return MissingFixes(None, [])
        raise BugrankError(f"the clone has no default branch in which to look for missing fixes. {FETCH_UPSTREAM}")
    found = missing_follow_ups(study, upstream, judgement.squasher.reader)
    own = {sha for span in judgement.spans for sha in span.commits}
    if base.scope != "release":  # a pull request answers only for what it takes itself
        found = [fix for fix in found if fix.copy in own]
    if not found:
        return MissingFixes(upstream, [])
    last_release = repository.time_of(repository.resolve_here_or_at_origin(base.name))
    declined, fixes = signoffs.declined_fixes(repository, study.revision), []
    for fix in found:
        is_due = is_first_chance(fix, own, last_release)
        reason = signoffs.described(declined[fix.sha]) if fix.sha in declined else None
        fixes.append(RuledFix(fix, rule_on_missing_fix(described(fix), fix.source != "traced", is_due, reason)))
    return MissingFixes(upstream, fixes)


def is_first_chance(fix: FollowUp, new_commits: Container[str], last_release: int) -> bool:
    """Tell whether the last release could not have had a fix: it lacked the cause, or upstream had no fix yet."""
    return fix.copy in new_commits or fix.landed > last_release


def _may_be_backports(judgement: Judgement) -> bool:
    """A topic that goes into the default branch gets upstream's fixes by being merged."""
    study, base = judgement.study, judgement.base
    return base.scope == "release" or is_maintenance_branch(study.repository, base.name, base.commit)


def described(fix: FollowUp) -> str:
    subject, taken = (shortened(text, _LONGEST_SUBJECT) for text in (fix.subject, fix.taken_subject))
    verb = {"revert": "reverts", "traced": "seems to fix"}.get(fix.source, "fixes")
    how = "which was made on this branch" if fix.copy == fix.taken else f"which this branch took as {fix.copy[:10]}"
    return f"Upstream's {fix.sha[:10]} ({subject}) is missing. It {verb} {fix.taken[:10]} ({taken}), {how}."
