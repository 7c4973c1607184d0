"""The earlier fixes that each change takes back, and that still stand undone at the revision."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.suite_changes import may_hold_tests
from bugrank.common.wording import shortened, valid_text
from bugrank.documents.notes import Note
from bugrank.miners.git.hunks import diff_blobs, line_after
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of
from bugrank.miners.history.roles import Role
from bugrank.miners.lines.named import named_causes
from bugrank.miners.lines.undoing import Undone, undone_fixes

_TESTS_SHOWN, _LONGEST_SUBJECT = 3, 72


class UndoneFix(NamedTuple):
    change: str  # its id
    note: Note
    is_declared: bool  # a message of the change says that it reverts the fix


def undone_at_revision(judgement: Judgement) -> list[UndoneFix]:
    """List the undoings that no later change mended, at the revision's paths and lines."""
    found = []
    for change, undone in undoings(judgement.changes):
        if where := _place_today(judgement, change, undone):
            history = change.squash.history
            is_declared = is_declared_revert(change, undone.fix, judgement.study.history)
            subject = shortened(subject_of(history.log.messages[undone.fix]), _LONGEST_SUBJECT)
            who = "This" if change.span.subject is None else change.span.sha[:10]
            text = f"{who} {'reverts' if is_declared else 'undoes lines of'} the fix {history.sha(undone.fix)[:10]}"
            text += f" ({subject})."
            if tests := _tests_of_fix(history, undone.fix):
                text += f" Its test is in {', '.join(map(valid_text, tests[:_TESTS_SHOWN]))}."
            note = Note(kind="undoes_fix", path=valid_text(where[0]), line=where[1], text=text)
            found.append(UndoneFix(change.span.sha, note, is_declared))
    return found


def undoings(changes: Sequence[Change]) -> Iterator[tuple[Change, Undone]]:
    """Yield what each change undid as it landed. To delete a file undoes no fix in it."""
    by_code = defaultdict[object, dict[int, Change]](dict)
    for change in changes:
        by_code[change.squash.code][change.squash.commit] = change
    for by_commit in by_code.values():
        code = next(iter(by_commit.values())).squash.code
        for undone in undone_fixes(code, np.array(list(by_commit))):
            if code.history.log.edits.new_path[code.authorship.edit_of_place[undone.place]] >= 0:
                yield by_commit[undone.commit], undone


def is_declared_revert(change: Change, fix: int, history: History) -> bool:
    """Tell whether a message of the change, which `history` holds, names the fix or its pull request as reverted."""
    theirs, own = change.squash.history, list(history.rows_of(change.span.commits).values())
    quoted = f'revert "{subject_of(theirs.log.messages[fix])}'.casefold()
    if any(quoted in history.log.messages[commit].casefold() for commit in own):
        return True
    named = (each for causes in named_causes(history.log, own).values() for each in causes)
    reverted = theirs.rows_of(history.sha(each.cause) for each in named if each.how == "revert").values()
    brought = theirs.log.commits.brought
    return any(row - brought[row] <= fix and fix - brought[fix] <= row for row in reverted)


def _place_today(judgement: Judgement, change: Change, undone: Undone) -> tuple[str, int] | None:
    """Follow an undoing to the revision. None if its file is gone, or the fix's lines are back."""
    squash = change.squash
    authorship, today = squash.code.authorship, judgement.whole.code.authorship
    edit = int(authorship.edit_of_place[undone.place])
    path, line = squash.path_of(edit), squash.line_of(undone.place)
    if path not in today.history.live_files:
        history = judgement.study.history
        since = history.commits_since(change.span.sha)
        path = next((new for new, old in history.names_before(since).items() if old == path), path)
    lines_then, lines_today = authorship.lines_after(edit), today.live_lines(path)
    if lines_then is None or lines_today is None:
        return None
    repository = today.history.repository
    blob_then, blob_today = squash.history.log.blobs(edit)[1], repository.tree(judgement.tip)[path]
    if blob_then == blob_today:
        return path, line
    keys_then, keys_today = (
        Counter(authorship.lines.key[lines_then].tolist()),
        Counter(today.lines.key[lines_today].tolist()),
    )
    if undone.lost:
        is_mended = all(keys_today[key] > keys_then[key] for key in undone.lost)
    else:
        is_mended = all(keys_today[key] < keys_then[key] for key in undone.restored)
    return None if is_mended else (path, line_after(diff_blobs(repository, blob_then, blob_today), line))


def _tests_of_fix(history: History, fix: int) -> list[str]:
    """List the tests that a fix changed, under today's names."""
    edits = history.log.edits
    own = history.log.edits_of(fix, fix + 1)
    files = set(history.files[own][history.roles[edits.new_path[own]] == Role.TEST].tolist())
    return sorted(path for path, file in history.live_files.items() if file in files and may_hold_tests(path))
