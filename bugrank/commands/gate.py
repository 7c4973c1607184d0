"""`bugrank gate`: the verdict, and for each change that blocks what to read and what to do."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path

from bugrank.changes import excerpts
from bugrank.changes.base import find_base
from bugrank.changes.judgement import Judgement, judging
from bugrank.changes.place_rows import place_rows
from bugrank.changes.uncommitted import uncommitted_work, work_on
from bugrank.changes.undone_fixes import undone_at_revision
from bugrank.common.errors import BugrankError
from bugrank.common.shell import shell_word
from bugrank.common.wording import valid_text
from bugrank.coverage.lines import Coverage
from bugrank.documents.gate import (
    BlockingChange,
    ChangeRow,
    ClearedChange,
    GateDocument,
    GateFindings,
    ReplayDocument,
    RiskyChange,
)
from bugrank.documents.notes import Note
from bugrank.gating import signoffs
from bugrank.gating.covering import coverage_of
from bugrank.gating.missing_fixes import MissingFixes, missing_fixes
from bugrank.gating.policy import Policy, chosen_policy, is_risky, riskiest_first
from bugrank.gating.printed_commands import accept_command, flags_for, review_command
from bugrank.gating.verdict import Ruled, rule_on
from bugrank.study.envelope import all_warnings, head, head_without_history
from bugrank.study.study import Study

DEFAULT_RELEASES = 30
_PLACES_SHOWN = 5


def gate_document(
    study: Study,
    base: str | None = None,
    *,
    staged: bool = False,
    worktree: bool = False,
    pushed: bool = False,
    policy: str | None = None,
    upstream: str | None = None,
    tags: Sequence[str] = (),
    top: int | None = None,
    percentile: float | None = None,
    coverage: Sequence[Path] = (),
    min_coverage: float | None = None,
    advisory: bool | None = None,
    diffs: bool = False,
) -> GateDocument:
    """Rule on the changes since `base`, or on uncommitted work, by the config at the base.

    `diffs` adds the code that the page shows.
    """
    if min_coverage is not None and not coverage:
        raise BugrankError("--min-coverage has no report to judge. Name one with --coverage FILE.")
    study, start = find_base(study, base, tags, staged, worktree, pushed)
    chosen = chosen_policy(study.config, policy, top=top, percentile=percentile, min_coverage=min_coverage)
    with judging(study, start) as judgement:
        found = _no_findings(judgement) if judgement.has_no_work else _findings(judgement, chosen, upstream, coverage)
        if diffs and not judgement.has_no_work:
            found["excerpts"] = excerpts.excerpts(judgement, _code_to_show(judgement, found))
        return {
            **(head_without_history(study) if judgement.has_no_work else head(study)),
            "policy": chosen.name,
            "passed": not found["blocking"],
            "base": start.commit,
            "base_name": valid_text(start.name),
            "scope": start.scope,
            "k": chosen.top,
            "percentile": chosen.percentile,
            "horizon_days": study.settings.horizon,
            "advisory": bool(study.config.get("gate.advisory", advisory, False)),
            "folder": valid_text(study.repository.folder.rstrip("/")),
            **found,
        }


def _no_findings(judgement: Judgement) -> GateFindings:
    return {
        "changed": 0,
        "risky": 0,
        "riskiest": None,
        "unread": [],
        "uncommitted": 0,
        "notes": [],
        "blocking": [],
        "cleared": [],
        "beyond_top": [],
        "fix_notes": [],
        "warnings": [*judgement.study.warnings, *judgement.warnings()],
    }


def _findings(judgement: Judgement, policy: Policy, upstream: str | None, coverage: Sequence[Path]) -> GateFindings:
    study, report = judgement.study, coverage_of(judgement, coverage)
    study.progress(f"Comparing with {judgement.base.name}")
    ruled = list(enumerate(rule_on(judgement, policy, report), 1))
    missing = missing_fixes(judgement, upstream)
    blocking, cleared = _missing_fix_rows(study, missing)
    blocking += [_blocking(judgement, rank, each, report) for rank, each in ruled if not each.ruling.cleared_by]
    cleared += [
        ClearedChange(**_row(judgement, rank, each), by=each.ruling.cleared_by)
        for rank, each in ruled
        if each.ruling.cleared_by
    ]
    judged = [change.judged for change in judgement.changes]
    uncommitted = [] if judgement.base.is_uncommitted else uncommitted_work(study)
    warnings = [
        *_warnings(judgement, uncommitted, bool(blocking)),
        *missing.warnings(),
        *(report.warnings if report else ()),
    ]
    return {
        "changed": len(judged),
        "risky": sum(is_risky(change, policy) for change in judged),
        "riskiest": judged[riskiest_first(judged)[0]] if judged else None,
        "unread": list(map(valid_text, judgement.whole.unread_paths)),
        "uncommitted": len(uncommitted),
        "notes": judgement.unjudged,
        "blocking": blocking,
        "cleared": cleared,
        "beyond_top": _beyond_top(judgement, policy, {row["sha"] for row in (*blocking, *cleared)}),
        "fix_notes": _fix_notes(judgement, policy, missing),
        "warnings": all_warnings(study, warnings),
    }


def _beyond_top(judgement: Judgement, policy: Policy, listed: set[str]) -> list[RiskyChange]:
    """List the risky changes that were never in question. Under the notes policy, no chance counts."""
    changes = judgement.changes if policy.name == "changes" else []
    ranked = enumerate((changes[at] for at in riskiest_first([change.judged for change in changes])), 1)
    return [
        RiskyChange(
            sha=change.span.sha,
            subject=change.span.subject,
            rank=rank,
            probability=change.judged["probability"],
            percentile=change.judged["percentile"],
        )
        for rank, change in ranked
        if is_risky(change.judged, policy) and change.span.sha not in listed
    ]


def _fix_notes(judgement: Judgement, policy: Policy, missing: MissingFixes) -> list[Note]:
    """Name the missing and undone fixes that have no ruling. Under the notes policy, every undone fix has one."""
    undone = undone_at_revision(judgement) if policy.name == "changes" else []
    return [*(each.note for each in missing.fixes if each.ruling is None), *(each.note for each in undone)]


def _code_to_show(judgement: Judgement, found: GateFindings) -> list[excerpts.Wanted]:
    wanted = []
    changes = {change.span.sha: change for change in judgement.changes}
    for row in found["blocking"]:
        if row["kind"] == "change":
            change = changes[row["sha"]]
            wanted += excerpts.of_places(judgement, judgement.places(change)[:_PLACES_SHOWN], [change])
        else:
            wanted.append(excerpts.Wanted(row["path"], row["line"], row["end_line"]))
    return [*wanted, *excerpts.of_notes(found["fix_notes"])]


def replay_document(
    study: Study,
    *,
    policy: str | None = None,
    tags: Sequence[str] = (),
    top: int | None = None,
    percentile: float | None = None,
    releases: int | None = None,
) -> ReplayDocument:
    """Replay the past under today's config, since that is the one that a team is about to turn on."""
    from bugrank.gating.replay import replay

    config = study.config
    chosen = chosen_policy(config, policy, top=top, percentile=percentile)
    globs = config.get("gate.tags", list(tags) or None, ())
    return replay(study, chosen, globs, config.get("gate.releases", releases, DEFAULT_RELEASES))


def _row(judgement: Judgement, rank: int, ruled: Ruled) -> ChangeRow:
    change, places = ruled.change, judgement.places(ruled.change)
    return {
        "kind": "change",
        "sha": change.span.sha,
        "subject": change.span.subject,
        "path": valid_text(
            next(iter([*change.squash.unread_paths, *(place.path for place in places), *change.squash.code_paths]))
        ),
        "rank": rank,
        "probability": change.judged["probability"],
        "percentile": change.judged["percentile"],
        "why": ruled.ruling.why,
    }


def _blocking(judgement: Judgement, rank: int, ruled: Ruled, coverage: Coverage | None) -> BlockingChange:
    study, change, places = judgement.study, ruled.change, judgement.places(ruled.change)
    row = _row(judgement, rank, ruled)
    line, end_line = (places[0].line, places[0].end_line) if places and not change.squash.unread_paths else (1, 1)
    if ruled.notes:
        row["path"] = ruled.notes[0]["path"]
        line = end_line = ruled.notes[0]["line"] or 1
    flags = flags_for(judgement, change.span)
    return {
        **row,
        "base": change.span.base,
        "reasons": [ruled.ruling.why, *change.judged["reasons"]],
        "line": line,
        "end_line": end_line,
        "place_count": len(places),
        "places": place_rows(judgement, places[:_PLACES_SHOWN], coverage),
        "todo": _todo(judgement, ruled),
        "review_command": review_command(study, flags),
        "accept_command": accept_command(study, flags),
    }


def _missing_fix_rows(study: Study, missing: MissingFixes) -> tuple[list[BlockingChange], list[ClearedChange]]:
    blocking: list[BlockingChange] = []
    cleared: list[ClearedChange] = []
    listing = ["bugrank", "backports", "--from", missing.upstream.name if missing.upstream else ""]
    listing += [] if study.on_work_tree else ["--rev", study.revision[:12]]
    for rank, (fix, ruling) in enumerate(((fix, ruling) for fix, ruling in missing.fixes if ruling), 1):
        row = ChangeRow(
            kind="missing_fix",
            sha=fix.sha,
            subject=fix.subject,
            path=fix.path,
            rank=rank,
            probability=1.0,
            percentile=100.0,
            why=ruling.why,
        )
        if ruling.cleared_by:
            cleared.append({**row, "by": ruling.cleared_by})
            continue
        blocking.append(
            {
                **row,
                "base": fix.copy,
                "reasons": [ruling.why],
                "line": fix.line,
                "end_line": fix.end_line,
                "place_count": 0,
                "places": [],
                "todo": f"Pick it with `git cherry-pick -x {fix.sha[:12]}`, or say why this branch does without it.",
                "review_command": " ".join(map(shell_word, listing)),
                "accept_command": f"bugrank accept --fix {fix.sha[:12]} --reason '{signoffs.REASON_PLACEHOLDER}'",
            }
        )
    return blocking, cleared


def _todo(judgement: Judgement, ruled: Ruled) -> str:
    if ruled.notes:
        todo = "Put the fix back, or check that its bug does not return and sign the change off."
    elif ruled.change.squash.unread_paths:
        todo = "Read the change and sign it off. If such a file is generated, say so in .gitattributes."
    elif ruled.covered and ruled.covered.missed:
        todo = "Add tests that run the changed lines, or read the change and sign it off."
    else:
        todo = "Read the change and sign it off, or show with --coverage that tests run it."
    return todo


def _warnings(judgement: Judgement, uncommitted: list[str], blocks: bool) -> list[str]:
    warnings = judgement.warnings()
    if judgement.whole.edits and not judgement.changes and not judgement.unjudged:
        warnings.append(
            f"no product code has changed since {valid_text(judgement.base.name)}, so there was nothing to check. "
            "Comments, formatting, moved definitions and the project's version do not count."
        )
    if uncommitted:
        warnings.append(f"{work_on(uncommitted)} was not judged. Commit it, or judge it with --worktree.")
    if blocks and _has_unrecorded_sign_off(judgement):
        if judgement.base.scope == "staged":
            warnings.append(f"{signoffs.FILE} has a sign-off that is not staged. Stage it with `git add`.")
        else:
            warnings.append(
                f"{signoffs.FILE} has an uncommitted sign-off. Commit it: the gate reads them from the revision."
            )
    return warnings


def _has_unrecorded_sign_off(judgement: Judgement) -> bool:
    repository = judgement.squasher.scratch.repository
    if judgement.study.on_work_tree and repository.work_tree:
        with contextlib.suppress(BugrankError):  # a damaged uncommitted file of sign-offs must not fail the gate
            counted = repository.read_file(judgement.tip, signoffs.FILE)
            return bool(signoffs.entries_added(counted, signoffs.in_work_tree(repository.work_tree)))
    return False
