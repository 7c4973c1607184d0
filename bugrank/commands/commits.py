"""`bugrank commits`: every commit with its verdict."""

import numpy as np

from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.commits import CommitRow, CommitsDocument
from bugrank.miners import fixes
from bugrank.miners.history.filings import reasons_for_filings
from bugrank.miners.history.history import MAX_FILES_IN_FIX, History
from bugrank.miners.history.log import subject_of
from bugrank.study.envelope import all_warnings, head
from bugrank.study.idle_options import idle_corrections
from bugrank.study.study import Study


def commits_document(study: Study) -> CommitsDocument:
    warnings = all_warnings(study, idle_corrections(study))
    return {**head(study), "commits": commit_rows(study.history), "warnings": warnings}


def commit_rows(history: History) -> list[CommitRow]:
    """Describe the commits, newest first."""
    log, verdicts, folder = history.log, history.verdicts, history.repository.folder
    edits, messages = log.edits, log.messages
    files, marked = _by_commit(history, edits.commit, edits.path), _marked(history)
    reasons = fixes.explain_all(messages, history.settings.fix_pattern)
    for commit, reason in reasons_for_filings(log).items():
        if verdicts.filed[commit]:
            reasons[commit] = valid_text(reason)
    is_fix = verdicts.is_fix.tolist()
    rows: list[CommitRow] = []
    for commit in reversed(range(len(log))):
        if folder and commit not in files:
            continue
        reason = verdicts.reasons.get(commit, reasons[commit])
        if history.is_boundary[commit]:
            reason += "; its changes are unknown, as the clone is shallow"
        elif history.fix_of[commit] == commit and history.marking_fix_of[commit] < 0:
            reason += f"; marks no file, as it changed more than {MAX_FILES_IN_FIX}"
        rows.append(
            {
                "sha": history.sha(commit),
                "landed": iso_time(history.clock[commit]),
                "subject": subject_of(messages[commit]),
                "fix": is_fix[commit],
                "reason": reason,
                "files": [] if history.is_boundary[commit] else files.get(commit, []),
                "marked": marked.get(commit, []),
                "issues": list(history.links.keys_at(commit, history.now)) if history.links else [],
            }
        )
    return rows


def _marked(history: History) -> dict[int, list[str]]:
    edits, work = history.log.edits, history.product_work
    fix = history.marking_fix_of[edits.commit[work]]
    marks = (fix >= 0) & (edits.old_path[work] >= 0)
    return _by_commit(history, fix[marks], edits.new_path[work][marks])


def _by_commit(history: History, commits: np.ndarray, paths: np.ndarray) -> dict[int, list[str]]:
    names, found = [valid_text(path) for path in history.log.paths], dict[int, set[str]]()
    inside = [path.startswith(history.repository.folder) for path in history.log.paths]
    for commit, path in zip(commits.tolist(), paths.tolist(), strict=True):
        if inside[path]:
            found.setdefault(commit, set()).add(names[path])
    return {commit: sorted(paths) for commit, paths in found.items()}
