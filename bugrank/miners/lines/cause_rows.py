"""Traced causes in words, for `causes` and `explain`."""

from collections import Counter

import numpy as np

from bugrank.common.wording import count
from bugrank.documents.causes import TracedCause
from bugrank.documents.explain import OriginCommit, TracedFix
from bugrank.miners.git.repository import UNSHALLOW
from bugrank.miners.history.file_past import describe_commits
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.following import MAX_FOLLOWED_BYTES
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.suspects import TIES

_MOST_LISTED, _LEAST_CONFIDENCE = 5, 0.02
# Each is said only of a commit that has none of the ties above it.
_WHY = {
    "wrote_part": "it wrote the part of a line that the fix changed",
    "restored": "it removed a line that the fix put back",
    "around": "it wrote the code on both sides of what the fix added",
    "beside_added": "it wrote the code beside what the fix added",
    "moved": "it moved or indented a line that the fix changed",
    "removed_there": "it removed code where the fix worked",
    "behind": "it wrote an earlier form of a line that the fix changed",
    "beside_rewritten": "it wrote the code beside what the fix changed",
    "before_sweeps": "it wrote a line that the fix changed, before a sweeping commit reworded that",
    "beside_before_sweeps": "it wrote the code beside the fix, before a sweeping commit reworded that",
    "tidied": "it last touched the lines that the fix moved, or whose comment or layout it mended",
    "near": "it wrote a comment or a blank line beside the fix",
    "last_in_file": "it was the last to change the file",
}
_NO_CODE = "it changed no code, unless by moving it"
_NO_CODE_REMOVED = "no line of code was changed or removed"
_LACKING = "the clone lacks earlier versions of the file"
_UNREADABLE = f"a version of the file is binary, a notebook, or larger than {MAX_FOLLOWED_BYTES // 2**20} MiB"
_SHALLOW = "the clone is shallow"
_REMEDIES = {_LACKING: " Use a clone made without --filter.", _SHALLOW: f" {UNSHALLOW}", _UNREADABLE: ""}


def traced_causes(causes: Causes, fixes: list[int]) -> dict[int, list[tuple[int, TracedCause]]]:
    """List each fix's likeliest causes, as commits with their rows."""
    suspects, history, order = causes.suspects, causes.authorship.history, causes.likeliest_first
    order = order[np.isin(suspects.fix[order], fixes)]
    place = np.arange(len(order)) - np.searchsorted(suspects.fix[order], suspects.fix[order])
    order = order[(place == 0) | ((place < _MOST_LISTED) & (causes.confidence[order] >= _LEAST_CONFIDENCE))]
    first_tie = (suspects.strength[order][:, [TIES.index(tie) for tie in _WHY]] > 0).argmax(axis=1)
    columns = (suspects.fix[order], suspects.commit[order], causes.confidence[order], suspects.lines[order], first_tie)
    found: dict[int, list[tuple[int, TracedCause]]] = {fix: [] for fix in fixes}
    whys = list(_WHY.values())
    for fix, commit, confidence, lines, tie in zip(*(values.tolist() for values in columns), strict=True):
        why = f"it wrote {count(lines, 'line')} that the fix changed" if lines else whys[tie]
        row = TracedCause(sha=history.sha(commit), confidence=round(confidence, 3), lines=lines, why=why)
        found[fix].append((commit, row))
    return found


def notes_on(causes: Causes, fixes: list[int], file: int | None = None) -> dict[int, str]:
    """Say why the tracing of some fixes, in all files or in one, is empty or not whole."""
    authorship, fix_of = causes.authorship, causes.fixes.fix_of
    history, edits = authorship.history, authorship.history.log.edits
    counted = authorship.in_product if file is None else history.files == file
    fix_of_place = np.where(counted[authorship.edit_of_place], fix_of[authorship.commit_of_place], NONE)
    notes = dict.fromkeys(np.setdiff1d(np.array(fixes, int), fix_of_place).tolist(), _NO_CODE)
    lacking = _LACKING if history.incomplete_sources else None
    if why := _SHALLOW if history.is_boundary.any() else lacking:
        removed, place = authorship.removals
        notes |= dict.fromkeys(fix_of_place[place[authorship.authors(removed) == NONE]].tolist(), why)
    for edit in authorship.unread_edits[counted[authorship.unread_edits]].tolist():
        is_missing = min(edits.old_size[edit], edits.new_size[edit]) < 0
        notes[int(fix_of[edits.commit[edit]])] = _LACKING if is_missing else _UNREADABLE
    return {fix: notes[fix] for fix in fixes if fix in notes}


def unread_warnings(notes: dict[int, str]) -> list[str]:
    return [
        f"{count(fixes, 'fix')} could not be traced in full, as {why}.{_REMEDIES[why]}"
        for why, fixes in Counter(notes.values()).items()
        if why in _REMEDIES
    ]


def origins_in_file(causes: Causes, file: int, fixes: list[int]) -> tuple[list[TracedFix], list[str]]:
    """Say who had written the lines that each fix rewrote in one file, and what most likely caused its bug."""
    authorship, history = causes.authorship, causes.authorship.history
    removed, place = authorship.removals
    in_file = history.files[authorship.edit_of_place[place]] == file
    fix_of_line = causes.fixes.fix_of[authorship.commit_of_place[place[in_file]]]
    authors = authorship.authors(removed[in_file])
    # What a branch wrote and rewrote never reached the main line.
    landed = (authors == NONE) | (causes.fixes.fix_of[authors] != fix_of_line)
    notes, (cause, confidence) = notes_on(causes, fixes, file), causes.best
    rows: list[TracedFix] = []
    for fix in fixes:
        own = authors[landed & (fix_of_line == fix)].tolist()
        wrote = Counter(author for author in own if author != NONE)
        commits = sorted(wrote, key=lambda commit: (wrote[commit], commit), reverse=True)
        note = notes.get(fix, None if own else _NO_CODE)
        rows.append(
            {
                "fix": history.sha(fix),
                "lines": len(own),
                "introduced_by": [
                    OriginCommit(**described, lines=wrote[commit])
                    for commit, described in zip(commits, describe_commits(history, commits), strict=True)
                ],
                "note": _NO_CODE_REMOVED if note == _NO_CODE else note,
                "cause": None if cause[fix] == NONE else describe_commits(history, [int(cause[fix])])[0],
                "confidence": None if cause[fix] == NONE else round(float(confidence[fix]), 3),
            }
        )
    return rows, unread_warnings(notes)
