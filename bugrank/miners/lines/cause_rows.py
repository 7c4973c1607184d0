"""Traced causes in words, for `causes` and `explain`."""

from collections import Counter

import numpy as np

from bugrank.common.wording import count, valid_text
from bugrank.documents.causes import FixedLines, TracedCause
from bugrank.documents.explain import OriginCommit, TracedFix
from bugrank.miners.git.repository import UNSHALLOW
from bugrank.miners.history.file_past import describe_commits
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.suspects import TIES

_MOST_LISTED, _LEAST_CONFIDENCE = 5, 0.02
_PLACES_LISTED = 20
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
_WHYS = list(_WHY.values())
_NO_CODE = "it changed no code, unless by moving it"
_NO_CODE_REMOVED = "no line of code was changed or removed"
_LACKING = "the clone lacks earlier versions of the file"
_UNREADABLE = f"a version of the file is binary, a notebook, or larger than {MAX_FOLLOWED_BYTES // 2**20} MiB"
_SHALLOW = "the clone is shallow"
_REMEDIES = {_LACKING: " Use a clone made without --filter.", _SHALLOW: f" {UNSHALLOW}", _UNREADABLE: ""}


class LikeliestCauses:
    """Each fix's likeliest causes. They stay in columns until a fix is asked for."""

    def __init__(self, causes: Causes) -> None:
        suspects, order = causes.suspects, causes.likeliest_first
        place = np.arange(len(order)) - np.searchsorted(suspects.fix[order], suspects.fix[order])
        order = order[(place == 0) | ((place < _MOST_LISTED) & (causes.confidence[order] >= _LEAST_CONFIDENCE))]
        first_tie = (suspects.strength > 0)[order][:, [TIES.index(tie) for tie in _WHY]].argmax(axis=1)
        self._history = causes.authorship.history
        self._starts = np.searchsorted(suspects.fix[order], np.arange(len(self._history.log) + 1))
        self._columns = (suspects.commit[order], causes.confidence[order], suspects.lines[order], first_tie)

    def __getitem__(self, fix: int) -> list[tuple[int, TracedCause]]:
        """List a fix's causes, as commits with their rows."""
        own, found = slice(*self._starts[fix : fix + 2].tolist()), []
        for commit, confidence, lines, tie in zip(*(values[own].tolist() for values in self._columns), strict=True):
            why = f"it wrote {count(lines, 'line')} that the fix changed" if lines else _WHYS[tie]
            row = TracedCause(sha=self._history.sha(commit), confidence=round(confidence, 3), lines=lines, why=why)
            found.append((commit, row))
        return found


class LinesOfFixes:
    """Where each fix changed product code. This too stays in columns."""

    def __init__(self, authorship: Authorship, fix_of: np.ndarray) -> None:
        self._paths, edit_of = authorship.history.log.paths, authorship.edit_of_place
        fix_of_place = fix_of[authorship.commit_of_place]
        places = np.flatnonzero((fix_of_place >= 0) & authorship.in_product[edit_of])
        places = places[np.argsort(fix_of_place[places], kind="stable")]
        self._starts = np.searchsorted(fix_of_place[places], np.arange(len(fix_of) + 1))
        paths = authorship.history.log.edits.path[edit_of[places]]
        self._columns = (paths, authorship.place_column("position")[places], authorship.place_column("lines")[places])

    def __getitem__(self, fix: int) -> list[FixedLines]:
        start, end = self._starts[fix : fix + 2].tolist()
        own, found = slice(start, min(end, start + _PLACES_LISTED)), []
        for path, position, lines in zip(*(values[own].tolist() for values in self._columns), strict=True):
            line = position + 1 if lines else max(position, 1)
            end_line = max(position + lines, line)
            found.append(FixedLines(path=valid_text(self._paths[path]), line=line, end_line=end_line))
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
