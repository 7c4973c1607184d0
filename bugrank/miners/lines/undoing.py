"""The earlier fixes that commits take back: by losing a check that a fix added, or by reversing its hunks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from bugrank.extractors.pairs import rows_with
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.lost_checks import MOST_LINES_IN_FIX, LostCheck, lost_checks
from bugrank.miners.lines.pasts import Form, earlier_forms, restorations
from bugrank.miners.lines.reading import with_all_of
from bugrank.miners.lines.reversals import Reversal, reversals, telling_hunk
from bugrank.miners.lines.rewording import clause_diffs

# With more new clauses or deleted statements near it, a check went in a rewrite, or because its reason did.
_MOST_NEW_CLAUSES, _MOST_DELETED_BESIDE = 2, 1
# In a longer fix, any one check is seldom what mended the bug, and one that it only reworded hardly ever.
_LINES_IN_PLAIN_FIX = {"added": 60, "reworded": 30}
_SURE_FIX = 0.85
# Such a commit says "fix", but only quiets a tool.
_QUIETS_A_TOOL = re.compile(
    r"(?i:\b(?:mypy|typing|type(?: error|: ?ignore| annotation| hint)s?|(?:compiler?|build|clang|gcc) warnings?"
    r"|lint(?:er|ing)?|clang-tidy|scan-build)\b)|-W[a-z]|[\"'`] warnings?\b"
)
_CONVERSIONS = frozenset(b"keys list set tuple dict str String toString".split())

How = Literal["reversed", "added", "reworded"]


class Undone(NamedTuple):
    fix: int
    commit: int  # that undoes it
    place: int  # the first at which it does
    lost: list[int]  # the keys of the fix's lines that went there
    restored: list[int]  # the keys of the lines that the fix had removed, and that came back
    how: How = "reversed"  # or else a check is lost, which the fix had added or reworded
    check: LostCheck | None = None


def undone_fixes(code: ChangedCode, commits: np.ndarray) -> list[Undone]:
    """Find what each commit undoes, once for each fix. A commit's newest fix comes first."""
    reversed_by = reversals(code, commits)
    by_reversal: dict[tuple[int, int], Undone] = {}
    by_check: dict[tuple[int, int], Undone] = {}
    losses: list[tuple[int, LostCheck]] = []
    for diff in clause_diffs(code, sorted({*np.intersect1d(commits, code.removed_by).tolist(), *reversed_by})):
        losses += [(diff.commit, check) for check in lost_checks(diff)]
        for each in reversed_by.get(diff.commit, ()):
            if _is_sure_fix(code, each.fix) and (hunk := telling_hunk(code, each, diff)):
                by_reversal[diff.commit, each.fix] = _by_reversal(code, each, diff.commit, *hunk)
    pasts = earlier_forms(code.authorship, [(check.piece.line, check.piece.clause) for _, check in losses])
    restored = restorations(code.authorship, [form.line for forms in pasts for form in forms])
    for (commit, check), forms in zip(losses, pasts, strict=True):
        for form, how in _shaping(check, forms, restored):
            if undone := _by_lost_check(code, commit, check, form, how):
                by_check.setdefault((commit, undone.fix), undone)
    # Where both are found, the lost check tells the reader more.
    return sorted((by_reversal | by_check).values(), key=lambda undone: (undone.commit, -undone.fix))


def lines_at_stake(commits: np.ndarray, authorship: Authorship) -> np.ndarray:
    """List the lines whose authors a review of some commits asks for: what they remove, and a lost check's past."""
    code = ChangedCode(authorship, int(commits.min(initial=len(authorship.history.log))))
    diffs = clause_diffs(code, np.intersect1d(commits, code.removed_by).tolist())
    checks = [(check.piece.line, check.piece.clause) for diff in diffs for check in lost_checks(diff)]
    forms = [form.line for past in earlier_forms(authorship, checks) for form in past]
    return np.append(code.removed[np.isin(code.removed_by, commits)], np.array(forms, np.int32))


def _is_sure_fix(code: ChangedCode, fix: int) -> bool:
    return bool(code.history.verdicts.chance[fix] >= _SURE_FIX) and not _quiets_a_tool(code, fix)


def _quiets_a_tool(code: ChangedCode, fix: int) -> bool:
    history = code.history
    return not history.verdicts.confirmed[fix] and bool(_QUIETS_A_TOOL.search(subject_of(history.log.messages[fix])))


def _by_reversal(code: ChangedCode, reversal: Reversal, commit: int, theirs: int, ours: int) -> Undone:
    authorship = code.authorship
    lost, restored = (
        authorship.lines.key[lines[rows_with(at, theirs)]].tolist()
        for lines, at in (authorship.additions, authorship.removals)
    )
    return Undone(reversal.fix, commit, ours, lost, restored)


def _by_lost_check(code: ChangedCode, commit: int, check: LostCheck, form: Form, how: How) -> Undone | None:
    authorship, line, fix = code.authorship, check.piece.line, int(code.history.fix_of[form.commit])
    if (
        fix < 0
        or _quiets_a_tool(code, fix)
        or form.commit > code.base_of[commit]
        or not _stood_alone(code, check, form, how)
    ):
        return None
    of_fix = with_all_of(authorship, form.commit)
    written = of_fix.lines.is_change[rows_with(of_fix.commit_of_line[:-1], form.commit)]
    is_plain = _is_sure_fix(code, fix) and np.count_nonzero(written) <= _LINES_IN_PLAIN_FIX[how]
    # Where the fix is in doubt, it must have added a check, and the commit must do nothing but remove from one file.
    own = rows_with(code.removed_by, commit)
    edits = np.unique(authorship.edit_of_place[code.removed_at[own]])
    only_removes = not code.added[rows_with(code.added_by, commit)].size and len(edits) == 1
    is_plain_loss = only_removes and how == "added" and not check.piece.clause.is_exit
    if np.count_nonzero(written) > MOST_LINES_IN_FIX or not (is_plain or is_plain_loss):
        return None
    place = int(code.removed_at[own][code.removed[own] == line][0])
    return Undone(fix, commit, place, [int(authorship.lines.key[line])], [], how, check)


def _shaping(check: LostCheck, forms: list[Form], restored: dict[int, list[int]]) -> Iterator[tuple[Form, How]]:
    """Yield the forms in which a check came, came back or changed."""
    call = check.call
    for form, before in zip(forms, [*forms[1:], None], strict=False):
        if call is None:
            yield from ((form._replace(commit=commit), "added") for commit in restored.get(form.line, ()))
        if before is None:
            if call not in _CONVERSIONS:  # that is a check only where a fix put it around an older value
                yield form, "added"
        elif call is not None:
            if form.clause.calls.count(call) > before.clause.calls.count(call):
                replaced = [each for each in before.clause.calls if each not in form.clause.calls]
                yield form, "reworded" if replaced else "added"
                if not replaced:
                    return
                call = replaced[0]
        elif form.clause.tokens != before.clause.tokens:
            yield form, "reworded"


def _stood_alone(code: ChangedCode, check: LostCheck, form: Form, how: How) -> bool:
    """Tell whether what a check guarded is still there. What the same commit wrote may go with the check."""

    def by_others(lines: list[int]) -> int:
        return sum(not _was_written_by(code.authorship, line, form.commit) for line in lines)

    if check.took_its_action and not (how == "added" and form.wrote_action):
        return False
    uses = check.uses_of_its_names
    if len(uses) > MOST_LINES_IN_FIX or not all(_was_written_by(code.authorship, line, form.commit) for line in uses):
        return False
    # A call says less than a condition, a rewording less than an addition, and a sweeping fix less than a narrow one.
    if check.piece.clause.is_condition and how == "added" and code.history.marking_fix_of[form.commit] >= 0:
        return check.new_clauses <= _MOST_NEW_CLAUSES and by_others(check.beside) <= _MOST_DELETED_BESIDE
    return not check.new_clauses and not by_others(check.beside)


def _was_written_by(authorship: Authorship, line: int, commit: int) -> bool:
    """Tell whether a commit wrote a line, as it stands or before others reworded it."""
    lines = authorship.origins(np.array([line]))
    while lines[0] != NONE and authorship.commit_of_line[lines[0]] > commit and authorship.is_reworded(lines)[0]:
        lines = authorship.origins(authorship.lines.replaced[lines])
    return bool(authorship.commit_of_line[lines[0]] == commit)
