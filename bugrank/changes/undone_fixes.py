"""The earlier fixes that each change takes back, and that still stand undone at the revision."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bugrank.changes.fix_tests import Suite, tests_of_fixes
from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.squashing import Squash
from bugrank.common.wording import first_few, shortened, valid_text
from bugrank.documents.notes import Note, UndoneTest
from bugrank.extractors.clauses import clauses_of
from bugrank.extractors.comments import is_code
from bugrank.extractors.endings import Dialect, dialect_of
from bugrank.miners.git.hunks import BareHunk, diff_blobs, line_after, without_signs
from bugrank.miners.history.file_past import dated_commit
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.lost_checks import LostCheck
from bugrank.miners.lines.named import named_causes
from bugrank.miners.lines.undoing import Undone, undone_fixes

_TESTS_SHOWN, _LONGEST_SUBJECT, _LONGEST_CHECK = 3, 72, 60


class UndoneFix(NamedTuple):
    change: str  # its id
    note: Note
    is_declared: bool  # a message of the change says that it reverts the fix


def undone_at_revision(judgement: Judgement) -> list[UndoneFix]:
    """List the undoings that no later change mended, at the revision's paths and lines."""
    found = []
    for change, undone in undoings(judgement.changes):
        if where := _place_today(judgement, change, undone):
            is_declared = is_declared_revert(change, undone.fix, judgement.study.history)
            found.append(UndoneFix(change.span.sha, _note(change, undone, is_declared, *where), is_declared))
    return found


def undoings(changes: Sequence[Change]) -> Iterator[tuple[Change, Undone]]:
    """Yield what each change undid as it landed. To delete a file undoes no fix in it."""
    by_code = defaultdict[object, dict[int, Change]](dict)
    for change in changes:
        by_code[change.squash.code][change.squash.commit] = change
    for by_commit in by_code.values():
        code = next(iter(by_commit.values())).squash.code
        for undone in undone_fixes(code, np.array(list(by_commit))):
            yield by_commit[undone.commit], undone


def is_declared_revert(change: Change, fix: int, history: History) -> bool:
    """Tell whether a message of the change, which `history` holds, names the fix or its pull request as reverted."""
    theirs, own = change.squash.history, list(history.rows_of(change.span.commits).values())
    quoted = f'revert "{subject_of(theirs.log.messages[fix])}'.casefold()
    if any(quoted in history.log.messages[commit].casefold() for commit in own):
        return True
    named = (each for causes in named_causes(history.log, own).values() for each in causes)
    by_message = (history.sha(each.cause) for each in named if each.how == "revert")
    reverted = theirs.rows_of([*change.span.reverts, *by_message]).values()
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
    hunks = diff_blobs(repository, blob_then, blob_today)
    if is_mended or (undone.check and _is_back(undone.check, hunks, dialect_of(path))):
        return None
    return path, line_after(hunks, line)


def _is_back(check: LostCheck, hunks: list[BareHunk], dialect: Dialect) -> bool:
    """Tell whether later changes brought a lost check back, in whatever words."""

    def times_in(sides: Iterable[bytes]) -> int:
        lines = (line for side in sides for line in without_signs(side).split(b"\n") if is_code(line, dialect))
        return sum(check.is_like(clause) for line in lines for clause in clauses_of(line, dialect))

    return times_in(hunk.added for hunk in hunks) > times_in(hunk.removed for hunk in hunks)


def _note(change: Change, undone: Undone, is_declared: bool, path: str, line: int) -> Note:
    history = change.squash.history
    commit = dated_commit(history, undone.fix)
    fix = f"the fix {commit['sha'][:10]} ({shortened(commit['subject'], _LONGEST_SUBJECT)})"
    check = shortened(undone.check.text.decode(errors="replace"), _LONGEST_CHECK) if undone.check else None
    if is_declared or check is None:
        deed = f"{'reverts' if is_declared else 'undoes lines of'} {fix}."
    else:
        call = undone.check and undone.check.call
        lost = f"the use of {call.decode(errors='replace')} from `{check}`" if call else f"the check `{check}`"
        deed = f"removes {lost}, which {fix} {'added' if undone.how == 'added' else 'rewrote'}."
    tests = _tests(change.squash, undone.fix)
    text = f"{'This' if change.span.subject is None else change.span.sha[:10]} {deed} {_about(tests)}"
    return Note(kind="undoes_fix", path=valid_text(path), line=line, text=text, fix=commit, check=check, tests=tests)


def _tests(change: Squash, fix: int) -> list[UndoneTest]:
    """Find the fix's tests after the change, and whether each went with it."""
    before, after = (
        Suite(history, partial(history.repository.read_file, history.revision))
        for history in (change.history.until(change.base), change.history)
    )
    return [
        UndoneTest(**after.row(test), went_too=not after.still_checks(test) and before.still_checks(test))
        for test in tests_of_fixes(change.history, [fix])[fix]
    ]


def _about(tests: list[UndoneTest]) -> str:
    if went := [test["name"] for test in tests if test["went_too"]]:
        return f"The fix's test went too: {first_few(went, _TESTS_SHOWN)}."
    places = [
        f"{test['name']} in {test['path']}" if test["line"] else test["path"] or ""
        for test in tests
        if test["state"] == "runs"
    ]
    if places:
        return f"The fix's test is still there: {first_few(places, _TESTS_SHOWN)}."
    return "The fix's test was already gone or switched off." if tests else "The fix came with no test."
