"""The hunks of earlier fixes that a commit reverses: their lines go, and those that they removed come back."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from bugrank.extractors.clauses import IMPORT, differs_by_a_name
from bugrank.extractors.pairs import rows_with
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import CONTEXT, NONE
from bugrank.miners.lines.reading import with_all_of
from bugrank.miners.lines.rewording import ClauseDiff, words_of
from bugrank.miners.lines.texts import Piece

# Less code than this comes and goes by chance.
_LEAST_CHARACTERS = 10
# Of a fix's places. One hunk of many is seldom what mended the bug, so below the second share it must change logic.
_LEAST_SHARE, _MOST_OF_IT = 0.25, 0.6
_MOST_HUNKS_BESIDE = 4
_LISTED_NAME = re.compile(rb"\s+(?:type )?[\w.\"/-]+,?\s*$")  # as in an import of several lines


class Reversal(NamedTuple):
    fix: int
    hunks: dict[int, int]  # for each place of the fix that is reversed, the place that does it
    share: float  # of the fix's places


def reversals(code: ChangedCode, commits: np.ndarray) -> dict[int, list[Reversal]]:
    """Find them for each commit, by the ledger alone."""
    commit_of, hunks = code.authorship.commit_of_place, defaultdict[tuple[int, int], dict[int, int]](dict)
    for theirs, ours in _candidates(code, commits):
        if _reverses(code, ours, theirs):
            hunks[int(commit_of[theirs]), int(commit_of[ours])][theirs] = ours
    found = defaultdict(list)
    for (earlier, commit), places in hunks.items():
        commit_of = with_all_of(code.authorship, earlier).commit_of_place
        if (share := len(places) / max(len(commit_of[rows_with(commit_of, earlier)]), 1)) >= _LEAST_SHARE:
            found[commit].append(Reversal(int(code.history.marking_fix_of[earlier]), places, share))
    return dict(found)


def telling_hunk(code: ChangedCode, reversal: Reversal, diff: ClauseDiff) -> tuple[int, int] | None:
    """Read the reversed hunks, and give the first that takes back what the fix did: its place, and the commit's."""
    authorship = code.authorship
    (added, added_at), (removed, removed_at) = authorship.additions, authorship.removals
    for theirs, ours in sorted(reversal.hunks.items(), key=lambda hunk: hunk[1]):
        text = diff.texts.get(int(authorship.edit_of_place[ours]))
        if text is None or not len(text.new.lines):  # to delete a file undoes no fix in it
            continue
        lines = removed[rows_with(removed_at, ours)]
        of_fix = lines[np.isin(authorship.origins(lines), authorship.origins(added[rows_with(added_at, theirs)]))]
        restored = np.isin(
            authorship.lines.key[added[rows_with(added_at, ours)]],
            authorship.lines.key[removed[rows_with(removed_at, theirs)]],
        )
        went = text.old.pieces(text.old.positions(of_fix))
        came = text.new.pieces(text.new.positions(added[rows_with(added_at, ours)][restored]))
        texts = [side.texts[each.position] for side, pieces in zip(text, (went, came), strict=True) for each in pieces]
        only_imports = all(IMPORT.match(each) or _LISTED_NAME.match(each) for each in texts)
        elsewhere = [each for each in went if not diff.is_lost(each) and not diff.in_place(each, diff.new_form)]
        conditions = {each for each in went if each.clause.is_condition}
        if only_imports or 2 * len(elsewhere) > len(went) or (conditions and conditions.issubset(elsewhere)):
            continue
        if len(reversal.hunks) < len(diff.hunks) and _words_stand_elsewhere(diff, went, came):
            continue
        is_most, changes_logic = reversal.share >= _MOST_OF_IT, bool(came) and _changes_logic(diff, went, came)
        if 2 * len(reversal.hunks) >= len(diff.hunks):  # the commit does little else
            is_telling = is_most or changes_logic
        else:  # among other work, a hunk also turns back by a sweep, or as its file is reworked
            in_file = diff.hunks_in[text.old.edit]
            is_by_chance = _is_repeated(code, ours) or in_file - len(reversal.hunks) > _MOST_HUNKS_BESIDE
            is_plain = reversal.share == 1 or (is_most and (changes_logic or bool(conditions)))
            is_telling = is_plain and not is_by_chance
        if is_telling and (restored.all() or (reversal.share == 1 and len(reversal.hunks) == len(diff.hunks))):
            return theirs, ours
    return None


def _is_repeated(code: ChangedCode, place: int) -> bool:
    return bool(code.repeated_edit_of_removed[rows_with(code.removed_at, place)].any())


def _words_stand_elsewhere(diff: ClauseDiff, went: list[Piece], came: list[Piece]) -> bool:
    """Tell whether the commit writes again the names that the fix brought to a hunk, as if it did that job anew."""
    brought = {word for word in words_of(went) - words_of(came) if not word.isdigit()}
    return bool(brought) and (brought <= diff.added_words or diff.speaks_of(brought))


def _changes_logic(diff: ClauseDiff, went: list[Piece], came: list[Piece]) -> bool:
    """Tell whether a hunk changes a statement of a function, by more than a name."""
    new = diff.texts[came[0].edit].new
    renamed = [
        each for each in came if (old := diff.in_place(each, diff.old_form)) and differs_by_a_name(old, each.clause)
    ]
    statements = [each for each in came if each not in renamed and new.texts[each.position][:1].isspace()]
    return bool(went and statements) or any(each.clause.is_condition for each in statements)


def _candidates(code: ChangedCode, commits: np.ndarray) -> list[tuple[int, int]]:
    """Pair the places of earlier fixes with ours that remove a line of theirs, or add one where they only removed."""
    authorship, commit_of = code.authorship, code.authorship.commit_of_place
    is_of_fix = code.history.marking_fix_of[commit_of] >= 0
    removing = np.isin(code.removed_by, commits)
    added, added_at = authorship.additions
    origins = authorship.origins(code.removed[removing])
    at = np.minimum(np.searchsorted(added, origins), len(added) - 1)
    known = added[at] == origins if len(added) else np.zeros(len(at), bool)
    pairs = set(zip(added_at[at[known]].tolist(), code.removed_at[removing][known].tolist(), strict=True))
    adding = np.unique(code.added_at[np.isin(code.added_by, commits)])
    for side in (CONTEXT - 1, CONTEXT):
        neighbour, ours_beside = authorship.context[:, side], defaultdict(list)
        for place in adding[neighbour[adding] != NONE].tolist():
            ours_beside[neighbour[place]].append(place)
        for theirs in np.flatnonzero(is_of_fix & np.isin(neighbour, list(ours_beside))).tolist():
            pairs.update((theirs, ours) for ours in ours_beside[neighbour[theirs]])
    earlier = (pair for pair in pairs if is_of_fix[pair[0]] and commit_of[pair[0]] <= code.base_of[commit_of[pair[1]]])
    return sorted(earlier, reverse=True)


def _reverses(code: ChangedCode, ours: int, theirs: int) -> bool:
    authorship = code.authorship
    key, length = authorship.lines.key, authorship.lines.length
    (added, added_at), (removed, removed_at) = authorship.additions, authorship.removals
    they_added, they_removed = added[rows_with(added_at, theirs)], removed[rows_with(removed_at, theirs)]
    we_added, we_removed = added[rows_with(added_at, ours)], removed[rows_with(removed_at, ours)]
    if length[they_added].sum() + length[they_removed].sum() < _LEAST_CHARACTERS:
        return False
    if not np.isin(authorship.origins(they_added), authorship.origins(we_removed)).all():
        return False
    if len(they_removed):
        return bool(np.isin(key[they_removed], key[we_added]).all())
    # The fix only added. Its lines may go with much else, and that is no undoing.
    # An import or a declaration that the fix needed can go once it is unused.
    is_statement = bool(authorship.lines.indent[they_added].any() or authorship.lines.has_condition[they_added].any())
    return is_statement and not len(we_added) and len(we_removed) <= len(they_added) + 1
