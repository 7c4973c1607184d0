"""`bugrank gate`: the verdict, and for each change that blocks what to read and what to do."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from bugrank.changes.base import find_base
from bugrank.changes.judgement import Change, Judgement, judging
from bugrank.changes.place_rows import place_rows
from bugrank.changes.uncommitted import uncommitted_work, work_on
from bugrank.common.errors import BugrankError
from bugrank.common.shell import shell_word
from bugrank.common.wording import valid_text
from bugrank.coverage.lines import Coverage
from bugrank.documents.gate import BlockingChange, ChangeRow, ClearedChange, GateDocument, ReplayDocument
from bugrank.gating import signoffs
from bugrank.gating.missing_fixes import MissingFixes, missing_fixes
from bugrank.gating.policy import chosen_policy, is_risky, riskiest_first
from bugrank.gating.verdict import Ruled, rule_on
from bugrank.miners.git.remote import without_credentials
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study

DEFAULT_RELEASES = 30
_PLACES_SHOWN = 5


def gate_document(
    study: Study,
    base: str | None = None,
    *,
    policy: str | None = None,
    upstream: str | None = None,
    tags: Sequence[str] = (),
    top: int | None = None,
    percentile: float | None = None,
    coverage: Sequence[Path] = (),
    min_coverage: float | None = None,
    advisory: bool | None = None,
) -> GateDocument:
    """Rule on the changes since `base`, by the config there."""
    if min_coverage is not None and not coverage:
        raise BugrankError("--min-coverage has no report to judge. Name one with --coverage FILE.")
    study, start = find_base(study, base, tags)
    chosen = chosen_policy(study.config, policy, top=top, percentile=percentile, min_coverage=min_coverage)
    report = Coverage.at(study.repository, study.revision, coverage) if coverage else None
    with judging(study, start) as judgement:
        if lacking := judgement.whole.paths_not_in_clone:
            raise BugrankError(
                f"the clone lacks a version of {valid_text(lacking[0])}, so its change cannot be judged. "
                "Clone without --filter."
            )
        judged = [change.judged for change in judgement.changes]
        study.progress(f"Comparing with {start.name}")
        ruled = list(enumerate(rule_on(judgement, chosen, report), 1))
        blocking = [_blocking(judgement, rank, each, report) for rank, each in ruled if not each.ruling.cleared_by]
        cleared = [
            ClearedChange(**_row(judgement, rank, each), by=each.ruling.cleared_by)
            for rank, each in ruled
            if each.ruling.cleared_by
        ]
        missing = missing_fixes(judgement, upstream)
        blocking_fixes, declined_fixes = _missing_fix_rows(study, missing)
        blocking, cleared = blocking_fixes + blocking, declined_fixes + cleared
        uncommitted = uncommitted_work(study)
        warnings = [
            *_warnings(judgement, uncommitted, bool(blocking)),
            *missing.warnings(),
            *(report.warnings if report else ()),
        ]
        unread = judgement.whole.unread_paths
    return {
        **head(study),
        "policy": chosen.name,
        "passed": not blocking,
        "base": start.commit,
        "base_name": valid_text(start.name),
        "scope": start.scope,
        "k": chosen.top,
        "percentile": chosen.percentile,
        "horizon_days": study.settings.horizon,
        "advisory": bool(study.config.get("gate.advisory", advisory, False)),
        "folder": valid_text(study.repository.folder.rstrip("/")),
        "changed": len(judged),
        "risky": sum(is_risky(change, chosen) for change in judged),
        "riskiest": judged[riskiest_first(judged)[0]] if judged else None,
        "unread": list(map(valid_text, unread)),
        "uncommitted": len(uncommitted),
        "blocking": blocking,
        "cleared": cleared,
        "warnings": all_warnings(study, warnings),
    }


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
        "path": valid_text(places[0].path if places else change.squash.code_paths[0]),
        "rank": rank,
        "probability": change.judged["probability"],
        "percentile": change.judged["percentile"],
        "why": ruled.ruling.why,
    }


def _blocking(judgement: Judgement, rank: int, ruled: Ruled, coverage: Coverage | None) -> BlockingChange:
    study, change, places = judgement.study, ruled.change, judgement.places(ruled.change)
    row = _row(judgement, rank, ruled)
    line, end_line = (places[0].line, places[0].end_line) if places else (1, 1)
    if ruled.notes:
        row["path"] = ruled.notes[0]["path"]
        line = end_line = ruled.notes[0]["line"] or 1
    review, accept = _commands(judgement, change)
    return {
        **row,
        "base": change.span.base,
        "reasons": [ruled.ruling.why, *change.judged["reasons"]],
        "line": line,
        "end_line": end_line,
        "place_count": len(places),
        "places": place_rows(study.repository, study.revision, places[:_PLACES_SHOWN], study.cache, coverage),
        "todo": _todo(ruled),
        "review_command": review,
        "accept_command": accept,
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


def _todo(ruled: Ruled) -> str:
    if ruled.notes:
        return "Put the fix back, or check that its bug does not return and sign the change off."
    if ruled.covered and ruled.covered.missed:
        return "Add tests that run the changed lines, or read the change and sign it off."
    return "Read the change and sign it off, or show with --coverage that tests run it."


def _commands(judgement: Judgement, change: Change) -> tuple[str, str]:
    """Write the commands that review a change and sign it off. They repeat the gate's range and its flags."""
    study, base, options = judgement.study, judgement.base, judgement.study.options
    # CI gates a merge that nobody else has, so in a work tree the revision goes unnamed.
    if base.scope == "release":
        flags = ["--base", base.name, "--only", change.span.sha[:12]]
    else:
        flags = ["--base", base.name if study.on_work_tree else base.commit[:12]]
    if not study.on_work_tree:
        flags += ["--rev", study.revision[:12]]
    for flag, globs in (("--include", options.get("include")), ("--exclude", options.get("exclude"))):
        flags += [word for glob in globs or () for word in (flag, glob)]
    labels = [
        word for source in options.get("issues") or () for word in ("--issues", without_credentials(os.fspath(source)))
    ]
    for name in ("horizon", "fix_pattern", "date_order"):
        labels += [f"--{name.replace('_', '-')}", str(options.get(name))] if options.get(name) else []
    folder = [f"./{study.repository.folder.rstrip('/')}"] if study.repository.folder else []
    review = ["bugrank", "review", *folder, *flags, *labels]
    accept = ["bugrank", "accept", "--change", *flags, *(["--repo", *folder] if folder else [])]
    accept += ["--reason", signoffs.REASON_PLACEHOLDER]
    return " ".join(map(shell_word, review)), " ".join(map(shell_word, accept))


def _warnings(judgement: Judgement, uncommitted: list[str], blocks: bool) -> list[str]:
    study, warnings = judgement.study, judgement.warnings()
    if judgement.whole.edits and not judgement.changes and not judgement.whole.unread_paths:
        warnings.append(
            f"no product code has changed since {valid_text(judgement.base.name)}, so there was nothing to check. "
            "Comments, layout, moves and version numbers do not count."
        )
    if uncommitted:
        warnings.append(f"{work_on(uncommitted)} was not judged. Commit it, and run the gate again.")
    if blocks and study.on_work_tree and study.repository.work_tree:
        committed = signoffs.entries(study.repository.read_file(study.revision, signoffs.FILE))
        with contextlib.suppress(BugrankError):  # a damaged uncommitted file of sign-offs must not fail the gate
            if any(
                each not in committed for each in signoffs.entries(signoffs.in_work_tree(study.repository.work_tree))
            ):
                warnings.append(
                    f"{signoffs.FILE} has an uncommitted sign-off. Commit it: the gate reads them from the revision."
                )
    return warnings
