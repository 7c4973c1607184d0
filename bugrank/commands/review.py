"""`bugrank review`: how likely a change is to hold a bug, and what to read in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bugrank.changes import excerpts
from bugrank.changes.base import Base, find_base
from bugrank.changes.chain_rows import chain_notes
from bugrank.changes.judgement import Change, Judgement, judging, size_of
from bugrank.changes.notes import notes_on_whole
from bugrank.changes.place_rows import place_rows
from bugrank.changes.place_texts import repeated_edits
from bugrank.changes.related_tests import tests_to_run
from bugrank.changes.reviewers import reviewers_of
from bugrank.changes.uncommitted import uncommitted_work, work_on
from bugrank.changes.undone_fixes import undone_at_revision
from bugrank.common.errors import BugrankError
from bugrank.common.settings import BUILT_IN_MODEL, DEFAULT_BUDGET
from bugrank.common.wording import valid_text
from bugrank.coverage.lines import Coverage
from bugrank.documents.backtest import ModelSummary
from bugrank.documents.review import (
    ChangeSize,
    Judged,
    ReadingSize,
    ReviewDocument,
    ReviewedChange,
    ReviewedCommit,
    ReviewedPlace,
    ReviewSubject,
)
from bugrank.gating.covering import coverage_of
from bugrank.gating.missing_fixes import RuledFix, missing_fixes
from bugrank.gating.policy import Ruling, chosen_policy, riskiest_first
from bugrank.gating.printed_commands import accept_command, flags_for
from bugrank.gating.verdict import rule_on
from bugrank.gating.whole_clone import require_changed_files
from bugrank.miners.history.companions import Companions
from bugrank.miners.history.log import subject_of
from bugrank.ranking.change_reasons import change_reasons
from bugrank.ranking.places import within_budget
from bugrank.study.envelope import all_warnings, head, head_without_history
from bugrank.study.study import Study

# Tests and reviewers are those of the files that come first in the reading.
_FILES_CONSIDERED = 10
_NO_CODE = Judged(probability=0.0, percentile=0.0, reasons=["no code changed"])


def review_document(
    study: Study,
    base: str | None = None,
    *,
    only: str | None = None,
    upstream: str | None = None,
    tags: Sequence[str] = (),
    staged: bool = False,
    worktree: bool = False,
    budget: int | None = None,
    all_places: bool = False,
    coverage: Sequence[Path] = (),
    diffs: bool = False,
) -> ReviewDocument:
    """Judge the changes since `base`, or `only` one of its landings. `diffs` adds the code that the page shows."""
    budget = study.config.limit("review.budget", budget, all_places, DEFAULT_BUDGET)
    study, start = find_base(study, base, tags, staged, worktree)
    with judging(study, start) as judgement:
        if judgement.has_no_work and only is None:
            return _document_of_no_work(judgement, budget)
        require_changed_files(judgement)
        return _document(judgement, only, upstream, budget, coverage_of(judgement, coverage), diffs)


def _document_of_no_work(judgement: Judgement, budget: int | None) -> ReviewDocument:
    """It reads no history, since a hook that CI runs with nothing staged may have none."""
    study, base = judgement.study, judgement.base
    return {
        **head_without_history(study),
        **_subject(study, base),
        **_NO_CODE,
        "compared": 0,
        "expected_bugs": None,
        "size": ReadingSize(files=0, added=0, removed=0, places=0, lines_to_read=0),
        "unread": [],
        "uncommitted": 0,
        "gate_passes": True,
        "budget": budget,
        "model": ModelSummary(name=BUILT_IN_MODEL, gamma=None, buggy=0, fixed=0, unlabeled=0),
        "changes": [],
        "commits": [],
        "places": [],
        "repeated_edits": [],
        "notes": [],
        "tests": [],
        "test_commands": [],
        "reviewers": [],
        "check": None,
        "warnings": [*study.warnings, *judgement.warnings()],
    }


def _subject(study: Study, base: Base) -> ReviewSubject:
    return {
        "scope": base.scope,
        "base": base.commit,
        "base_name": valid_text(base.name),
        "folder": valid_text(study.repository.folder.rstrip("/")),
        "horizon_days": study.settings.horizon,
    }


def _document(
    gated: Judgement, only: str | None, upstream: str | None, budget: int | None, report: Coverage | None, diffs: bool
) -> ReviewDocument:
    judgement = gated if only is None else gated.by_landing()
    study, base = judgement.study, judgement.base
    changes, whole = judgement.changes, judgement.whole
    study.progress("Judging the changes")
    notes = [(each.change, each.note) for each in undone_at_revision(judgement)]
    missing, unseen = _missing_fixes(judgement, upstream)
    companions = Companions(whole.history)
    if only is None:
        places, paths = judgement.places(), whole.code_paths
        undone = [note for _, note in notes]
        shown_notes = [
            *(each.note for each in missing),
            *undone,
            *notes_on_whole(whole, companions),
            *chain_notes(whole, undone, study.cache),
            *judgement.unjudged,
        ]
    else:
        span = judgement.span_named(only)
        base, changes = Base(span.base[:10], span.base, "change"), [each for each in changes if each.span is span]
        places, paths = (judgement.places(changes[0]), changes[0].squash.code_paths) if changes else ([], [])
        touched = {valid_text(each.squash.path_of(edit)) for each in changes for edit in each.squash.edits}
        shown_notes = [each.note for each in missing if each.fix.copy in span.commits]
        undone = [note for change, note in notes if change == span.sha]
        on_whole = [*notes_on_whole(whole, companions), *chain_notes(whole, undone, study.cache)]
        shown_notes += [*undone, *(note for note in on_whole if note["path"] in touched)]
        shown_notes += judgement.unjudged_between(judgement.squasher.start_of(span), span.sha)
    listed = places if budget is None else within_budget(places, budget)
    paths = list(dict.fromkeys([*(place.path for place in places), *paths]))[:_FILES_CONSIDERED]
    rulings, unruled = _rulings(gated, report)
    is_blocked = any(each.ruling for each in missing) or not all(each.cleared_by for each in rulings.values())
    if gated is not judgement:  # the gate judges a branch whole, so its ruling is that of each landing
        rulings = {change.span.sha: ruling for change in changes for ruling in rulings.values()}
    uncommitted = [] if base.is_uncommitted or only is not None else uncommitted_work(study)
    left_out = [f"{work_on(uncommitted)} was not judged. Review it with --worktree."] if uncommitted else []
    commits = _commit_rows(judgement, changes)
    is_release = base.scope == "release"
    left = [change for change in changes if not judgement.remains.is_gone(change.span.sha)]
    # A release is compared, and its model named, as its newest change is.
    newest = changes[-1].squash if changes else whole
    judge = judgement.judges.at(newest.code.authorship, newest.base)
    judged, size = _of_release(judgement, left) if is_release else _of_one(changes)
    # Everybody is an author of a release.
    own = [] if is_release else [sha for change in changes for sha in change.span.commits]
    document: ReviewDocument = {
        **head(study),
        **_subject(study, base),
        **judged,
        "compared": len(judge.past_chances) if judge.usual else 0,
        "expected_bugs": round(sum(each.judged["probability"] for each in left), 1) if is_release else None,
        "size": ReadingSize(**size, places=len(places), lines_to_read=sum(p.end_line - p.line + 1 for p in places)),
        "unread": list(map(valid_text, whole.unread_paths)),
        "uncommitted": len(uncommitted),
        "gate_passes": False if is_blocked else None if unruled or unseen else True,
        "budget": budget,
        "model": judge.model.summary,
        "changes": _change_rows(judgement, gated, changes, commits, rulings),
        "commits": commits,
        "places": [
            ReviewedPlace(**row, commits=judgement.remains.writers(place))
            for row, place in zip(place_rows(judgement, listed, report), listed, strict=True)
        ],
        "repeated_edits": repeated_edits(whole, places),
        "notes": shown_notes,
        **tests_to_run(whole, companions, paths, undone),
        "reviewers": reviewers_of(whole, study.history, own, paths, uncommitted=judgement.tip != study.revision),
        "check": judgement.judges.track_record(newest.code.authorship, newest.base),
        "warnings": all_warnings(
            study, [*judgement.warnings(), *left_out, *unruled, *unseen, *(report.warnings if report else ())]
        ),
    }
    if diffs:
        wanted = [*excerpts.of_notes(shown_notes), *excerpts.of_places(judgement, listed, changes)]
        document["excerpts"] = excerpts.excerpts(judgement, wanted)
    return document


def _rulings(judgement: Judgement, coverage: Coverage | None) -> tuple[dict[str, Ruling], list[str]]:
    """Ask the gate about each change that is in question. A damaged file of sign-offs must not stop a review."""
    try:
        ruled = rule_on(judgement, chosen_policy(judgement.study.config), coverage)
    except BugrankError as error:
        return {}, [f"cannot tell what the gate would block: {error}"]
    return {each.change.span.sha: each.ruling for each in ruled}, []


def _missing_fixes(judgement: Judgement, upstream: str | None) -> tuple[list[RuledFix], list[str]]:
    """List those that the branch has not declined. Only the gate must fail where upstream cannot be seen."""
    try:
        found = missing_fixes(judgement, upstream).fixes
    except BugrankError as error:
        if upstream is not None:
            raise
        return [], [f"cannot look for missing fixes: {error}"]
    return [each for each in found if not (each.ruling and each.ruling.cleared_by)], []


def _of_one(changes: list[Change]) -> tuple[Judged, ChangeSize]:
    return (changes[0].judged, changes[0].size) if changes else (_NO_CODE, ChangeSize(files=0, added=0, removed=0))


def _of_release(judgement: Judgement, left: list[Change]) -> tuple[Judged, ChangeSize]:
    """A release is far larger than any change that the model has seen, so its chance comes from its changes'."""
    if not left:
        return _of_one([])
    whole, row = judgement.whole, np.array([judgement.whole.commit])
    facts = whole.code.facts(whole.code.each_commit(row, row))
    chance = min(1 - math.prod(1 - change.judged["probability"] for change in left), 0.9999)
    # Each change says how many fixes its files had had, and those counts grow during a release.
    reasons = change_reasons(facts | {"file_fixes": np.zeros(1)}, 0, usual={})
    percentile = left[0].judged["percentile"] if len(left) == 1 else left[-1].judge.percentile(chance)
    return Judged(probability=round(chance, 4), percentile=percentile, reasons=reasons), size_of(facts, 0)


def _commit_rows(judgement: Judgement, changes: list[Change]) -> list[ReviewedCommit]:
    """Judge each commit by what was left of it when its change landed, riskiest first."""
    code, row_of = judgement.line.code, judgement.line.row_of
    with_code = set(code.commits.tolist())
    own = {
        change.span.sha: [row for row in map(row_of.__getitem__, change.span.commits) if row in with_code]
        for change in changes
    }
    pairs = [(commit, change) for change in changes for commit in own[change.span.sha]]
    ends = np.array([row_of[change.span.sha] for _, change in pairs], int)
    facts = code.facts(code.each_commit(np.array([commit for commit, _ in pairs], int), ends))
    rows = []
    for at, (commit, change) in enumerate(pairs):
        is_whole_change = len(own[change.span.sha]) == 1
        judged = change.judged if is_whole_change else change.judge.judge(facts, at)
        subject = subject_of(code.history.log.messages[commit])
        rows.append(ReviewedCommit(sha=code.history.sha(commit), subject=subject, **judged))
    return [rows[at] for at in riskiest_first(rows)]


def _change_rows(
    judgement: Judgement,
    gated: Judgement,
    changes: list[Change],
    commits: list[ReviewedCommit],
    rulings: dict[str, Ruling],
) -> list[ReviewedChange]:
    rank_of = {commit["sha"]: rank for rank, commit in enumerate(commits)}
    rows = []
    for change in changes:
        span, ruling = change.span, rulings.get(change.span.sha)
        cleared_by = "gone" if judgement.remains.is_gone(span.sha) else None
        blocks = ruling is not None and ruling.cleared_by is None
        rows.append(
            ReviewedChange(
                sha=span.sha,
                subject=span.subject,
                **change.judged,
                commits=sorted((sha for sha in span.commits if sha in rank_of), key=rank_of.__getitem__),
                blocks=blocks,
                cleared_by=ruling.cleared_by if ruling else cleared_by,
                accept_command=accept_command(gated.study, flags_for(gated, span)) if blocks else None,
            )
        )
    return [rows[at] for at in riskiest_first(rows)]
