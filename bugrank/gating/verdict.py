"""Gathering the evidence on each change that is in question, for the policy to rule on."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.undone_fixes import undone_at_revision
from bugrank.common.errors import BugrankError
from bugrank.coverage.lines import Coverage, Covered
from bugrank.documents.notes import Note
from bugrank.gating import signoffs
from bugrank.gating.policy import Evidence, Policy, Ruling, in_question, rule
from bugrank.gating.signed_changes import SignedChanges
from bugrank.gating.signoffs import SignOff


class Ruled(NamedTuple):
    change: Change
    ruling: Ruling
    covered: Covered | None
    notes: list[Note]  # those that it blocks on


def rule_on(judgement: Judgement, policy: Policy, coverage: Coverage | None) -> list[Ruled]:
    """Clear or block each change that is in question, riskiest first."""
    changes, entries = judgement.changes, signoffs.at_commit(judgement.study.repository, judgement.study.revision)
    undone = undone_at_revision(judgement) if policy.name == "notes" else []
    undoes_fix = [any(each.change == change.span.sha for each in undone) for change in changes]
    signed, ruled = SignedChanges(judgement, entries), []
    for at in in_question([change.judged for change in changes], undoes_fix, policy):
        change = changes[at]
        notes = [each.note for each in undone if each.change == change.span.sha and not each.is_declared]
        entry = signed.entry_for(change)
        evidence = Evidence(
            signed_off=signoffs.described(entry) if entry else None,
            lapsed=_has_lapsed(judgement, change, entries),
            is_gone=judgement.remains.is_gone(change.span.sha),
            covered=_covered(judgement, change, coverage) if coverage else None,
            undone=[note["text"] for note in notes],
        )
        ruled.append(Ruled(change, rule(evidence, policy), evidence.covered, notes))
    return ruled


def _has_lapsed(judgement: Judgement, change: Change, entries: list[SignOff]) -> bool:
    """Tell whether a branch added a sign-off for its files. In a release, other changes' name them all the time."""
    naming = [entry for entry in entries if not entry.change.keys().isdisjoint(change.squash.code_paths)]
    if judgement.base.scope == "release" or not naming:
        return False
    earlier: list[SignOff] = []
    with contextlib.suppress(BugrankError):  # the base's entries only choose the wording
        earlier = signoffs.at_commit(judgement.study.repository, judgement.base.commit)
    return any(entry not in earlier for entry in naming)


def _covered(judgement: Judgement, change: Change, coverage: Coverage) -> Covered:
    changed = defaultdict[str, set[int]](set)
    for spot in judgement.remains.spots_of(change.span.sha):
        changed[spot.path].add(spot.line)
    return coverage.of(changed, partial(judgement.squasher.scratch.repository.read_file, judgement.tip))
