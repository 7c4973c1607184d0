"""Gathering the evidence on each change that is in question, for the policy to rule on."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.undone_fixes import undone_at_revision
from bugrank.common.wording import valid_text
from bugrank.coverage.lines import Coverage, Covered
from bugrank.documents.notes import Note
from bugrank.gating import signoffs
from bugrank.gating.covering import covered
from bugrank.gating.policy import Evidence, Policy, Ruling, in_question, rule
from bugrank.gating.signed_changes import SignedChanges
from bugrank.gating.whole_clone import require_whole_clone

# The branches on which GitHub, GitLab and Mergify try several pull requests together.
_QUEUES = ("**/gh-readonly-queue/**", "**/merge-requests/*/train", "**/mergify/merge-queue/**")


class Ruled(NamedTuple):
    change: Change
    ruling: Ruling
    covered: Covered | None
    notes: list[Note]  # those that it blocks on


def rule_on(judgement: Judgement, policy: Policy, coverage: Coverage | None) -> list[Ruled]:
    """Clear or block each change that is in question, riskiest first."""
    require_whole_clone(judgement)
    signed = SignedChanges(judgement)
    ruled = _rule_on_each(judgement, signed, policy, coverage)
    if judgement.base.scope == "branch" and ruled and not ruled[0].ruling.cleared_by:
        return [ruled[0]._replace(ruling=_by_its_parts(judgement, signed, policy, coverage) or ruled[0].ruling)]
    return ruled


def _rule_on_each(
    judgement: Judgement, signed: SignedChanges, policy: Policy, coverage: Coverage | None
) -> list[Ruled]:
    changes, by_notes = judgement.changes, policy.name == "notes"
    undone = undone_at_revision(judgement) if by_notes else []
    undoing = {each.change for each in undone}
    by_fact = [change.span.sha in undoing if by_notes else bool(change.squash.unread_paths) for change in changes]
    ruled = []
    for at in in_question([change.judged for change in changes], by_fact, policy):
        change = changes[at]
        notes = [each.note for each in undone if each.change == change.span.sha and not each.is_declared]
        found = signed.sign_off_of(change)
        evidence = Evidence(
            signed_off=signoffs.described(found.entry) if found and not found.is_spent else None,
            is_spent=found is not None and found.is_spent,
            has_lapsed=found is None and _has_lapsed(judgement, change, signed),
            is_gone=judgement.remains.is_gone(change.span.sha),
            unread=list(map(valid_text, change.squash.unread_paths)),
            covered=covered(judgement, change, coverage) if coverage else None,
            undone=[note["text"] for note in notes],
        )
        ruled.append(Ruled(change, rule(evidence, policy), evidence.covered, notes))
    return ruled


def _by_its_parts(
    judgement: Judgement, signed: SignedChanges, policy: Policy, coverage: Coverage | None
) -> Ruling | None:
    """Clear a branch that only joins changes which pass alone, as a merge queue's group or a stack of branches does."""
    if len(judgement.spans[0].commits) < 2 or not ((is_queue := _is_in_queue(judgement)) or signed.new_entries):
        return None
    parts = judgement.by_landing()
    if len(parts.spans) < 2:
        return None
    signed = SignedChanges(parts)
    found = [signed.sign_off_of(change) for change in parts.changes]
    reasons = [signoffs.described(each.entry) for each in found if each and not each.is_spent]
    why = f"its parts are signed off: {'; '.join(dict.fromkeys(reasons))}"
    if reasons and len(reasons) == len(found):
        return Ruling("sign-off", why)
    # Elsewhere, a commit on top of signed work alters that work.
    if not (is_queue or (reasons and all(change.span.is_landing for change in parts.changes))):
        return None
    each_alone = dataclasses.replace(policy, top=len(found))
    if not all(each.ruling.cleared_by for each in _rule_on_each(parts, signed, each_alone, coverage)):
        return None
    return Ruling("sign-off", f"{why}. The others pass alone") if reasons else Ruling("parts", "each part passes alone")


def _is_in_queue(judgement: Judgement) -> bool:
    study = judgement.study
    return bool(study.repository.refs.run("for-each-ref", f"--points-at={study.revision}", *_QUEUES))


def _has_lapsed(judgement: Judgement, change: Change, signed: SignedChanges) -> bool:
    """Tell whether a branch added a sign-off for its files. In a release, other changes' name them all the time."""
    paths = change.squash.paths_to_sign
    return judgement.base.scope != "release" and any(
        not entry.change.keys().isdisjoint(paths) for entry in signed.new_entries
    )
