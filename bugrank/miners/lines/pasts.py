"""The earlier forms of a clause, back to the commit that first wrote it.

The ledger knows who wrote each line, past moves and layout. Where a commit rewrote lines, their text tells which
clause became which.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.extractors.clauses import Clause, likeness
from bugrank.extractors.pairs import pair_keys, rows_with
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import CONTEXT, NONE
from bugrank.miners.lines.rewording import pair_up
from bugrank.miners.lines.texts import EditText, FileText, Piece, Texts

# In a hunk of at most this many lines, a new line takes over from the old one in its place, however unlike they are.
_SMALL_HUNK = 3
_MOST_FILES_SEARCHED = 20
_EDITS_AT_ONCE = 500


class Form(NamedTuple):
    """A clause as one commit left it."""

    commit: int
    line: int
    clause: Clause
    wrote_action: bool  # for a condition: the same commit wrote what it runs, on its line or on the next


Start = tuple[int, Clause]  # a line of the ledger, and one of its clauses


def earlier_forms(authorship: Authorship, starts: Sequence[Start], by_place: bool = False) -> list[list[Form]]:
    """List each clause's forms, newest first. `by_place` goes on past a rewrite that left nothing of the words."""
    pasts: list[list[Form]] = [[] for _ in starts]
    going = dict(enumerate(starts))
    while going:
        by_edit = defaultdict[int, dict[int, Start]](dict)
        for at, (line, clause) in going.items():
            if (line := _before_moves(authorship, line)) != NONE:
                by_edit[int(authorship.edit_of_line[line])][at] = line, clause
        going, edits = {}, sorted(by_edit)
        for first in range(0, len(edits), _EDITS_AT_ONCE):
            for edit, text in Texts(authorship).read(edits[first : first + _EDITS_AT_ONCE]).items():
                step = _Step(authorship, text)
                for at, start in by_edit[edit].items():
                    form, earlier = step.back(*start, by_place)
                    pasts[at].append(form)
                    if earlier and earlier.line < form.line:
                        going[at] = earlier.line, earlier.clause
    return pasts


def changes_to(authorship: Authorship, origins: Sequence[int]) -> list[tuple[int, int]]:
    """Pair lines as first written with each later commit that put them elsewhere, or back."""
    is_wanted = np.zeros(authorship.line_count + 1, bool)
    is_wanted[list(origins)] = True
    added, origin = authorship.additions[0], authorship.lines.origin
    added = added[is_wanted[origin[added]] & (origin[added] != added)]
    return list(zip(origin[added].tolist(), authorship.commit_of_line[added].tolist(), strict=True))


def restorations(authorship: Authorship, origins: Sequence[int]) -> dict[int, list[int]]:
    """For lines as first written, list the commits that brought them back after another had removed them."""
    (removed, removed_at), found = authorship.removals, defaultdict(list)
    for line, commit in changes_to(authorship, origins) if origins else ():
        places = rows_with(authorship.commit_of_place, commit)
        own = slice(*np.searchsorted(removed_at, np.array([places.start, places.stop], removed_at.dtype)))
        if line not in authorship.lines.origin[removed[own]]:
            found[line].append(commit)
    return found


def _before_moves(authorship: Authorship, line: int) -> int:
    """Skip to a line's origin, unless it was wrapped anew: then the clause may have come from another line."""
    origin, key = int(authorship.lines.origin[line]), authorship.lines.key
    return origin if origin == NONE or key[origin] == key[line] else line


class _Step:
    """Goes back over one edit."""

    def __init__(self, authorship: Authorship, text: EditText) -> None:
        self._authorship, self._old, self._new = authorship, text.old, text.new
        self._commit = int(authorship.history.log.edits.commit[text.new.edit])
        self._position_of = dict(zip(text.new.lines.tolist(), range(len(text.new.lines)), strict=True))
        self._pairs: dict[tuple[bool, bool], dict[Piece, Piece]] = {}

    def back(self, line: int, clause: Clause, by_place: bool) -> tuple[Form, Piece | None]:
        """Give the clause as this edit left it, and as it found it."""
        position = self._position_of.get(line)
        if position is None or not (piece := _likest(self._new.pieces([position]), clause)):
            return Form(self._commit, line, clause, False), None
        is_code = bool(self._new.is_code[position])
        earlier = self._earlier(is_code, everywhere=False).get(piece)
        if not earlier and self._came_with_moved_code(position):
            earlier = self._earlier(is_code, everywhere=True).get(piece)
        if not earlier and (by_place or self._authorship.history.is_ignored[self._commit]):
            earlier = self._in_its_place(piece)
        return Form(
            self._commit, line, piece.clause, piece.clause.is_condition and self._wrote_action(position)
        ), earlier

    def _earlier(self, is_code: bool, everywhere: bool) -> dict[Piece, Piece]:
        """Give the edit's new clauses, or its new comments, their old forms: in its file, or in any of the commit's."""
        if (is_code, everywhere) not in self._pairs:
            sides = [self._old, *(self._other_files if everywhere else ())]
            removed = [piece for side in sides for piece in side.pieces(self._rewritten(side, is_code))]
            added = self._new.pieces(self._written(is_code)) if removed else []
            self._pairs[is_code, everywhere] = {new: old for old, new in pair_up(removed, added).items()}
        return self._pairs[is_code, everywhere]

    def _rewritten(self, old: FileText, is_code: bool) -> list[int]:
        """List the positions of the lines that went, less those that the ledger saw move."""
        lines = self._authorship.lines
        moved = np.isin(pair_keys(lines.origin[old.lines], lines.key[old.lines]), self._added_by_commit)
        return np.flatnonzero(old.is_changed & ~moved & (old.is_code == is_code)).tolist()

    def _written(self, is_code: bool) -> list[int]:
        lines, new = self._authorship.lines, self._new
        origins = lines.origin[new.lines]
        moved = (origins != new.lines) & (lines.key[origins] == lines.key[new.lines])
        return np.flatnonzero(new.is_changed & ~moved & (new.is_code == is_code)).tolist()

    @cached_property
    def _added_by_commit(self) -> np.ndarray:
        own = rows_with(self._authorship.commit_of_line[:-1], self._commit)
        return pair_keys(self._authorship.lines.origin[own], self._authorship.lines.key[own])

    def _came_with_moved_code(self, position: int) -> bool:
        """Tell whether the nearest lines of code include one that the commit took from elsewhere."""
        code = np.flatnonzero(self._new.is_code)
        at = int(np.searchsorted(code, position))
        near = code[max(at - CONTEXT, 0) : at + CONTEXT + 1]
        lines = self._new.lines[near[self._new.is_changed[near]]]
        return bool((self._authorship.lines.origin[lines] != lines).any())

    @cached_property
    def _other_files(self) -> list[FileText]:
        """The files that lost most bytes in this commit, as they were."""
        log = self._authorship.history.log
        own = log.edits_of(self._commit, self._commit + 1)
        edits = np.arange(own.start, own.stop)
        edits = edits[self._authorship.in_product[own] & log.edits.edited[own] & (log.edits.old_path[own] >= 0)]
        edits = edits[edits != self._new.edit]
        shrunk = edits[np.argsort(log.edits.new_size[edits] - log.edits.old_size[edits], kind="stable")]
        return [text.old for text in Texts(self._authorship).read(shrunk[:_MOST_FILES_SEARCHED].tolist()).values()]

    def _in_its_place(self, piece: Piece) -> Piece | None:
        """Find the likest clause of the line that the ledger says it replaced."""
        sizes = [
            np.count_nonzero(side.is_changed & side.is_code & (side.hunk == piece.hunk))
            for side in (self._old, self._new)
        ]
        replaced = self._authorship.lines.replaced[piece.line]
        if replaced == NONE or max(sizes) > _SMALL_HUNK:
            return None
        still_there = {old.line for new, old in self._earlier(True, False).items() if new.line != piece.line}
        if replaced in still_there:
            return None
        return _likest(self._old.pieces(self._old.positions(np.array([replaced]))), piece.clause)

    def _wrote_action(self, position: int) -> bool:
        """Look for the first clause from a line on that is no condition, and tell whether it is new."""
        code = (at for at in range(position, len(self._new.lines)) if self._new.is_code[at])
        pieces = (piece for at in code for piece in self._new.pieces([at]))
        action = next((piece for piece in pieces if not piece.clause.is_condition), None)
        if action is None or action.position not in self._written(True):
            return False
        return action not in self._earlier(True, everywhere=False)


def _likest(pieces: list[Piece], clause: Clause) -> Piece | None:
    return max(pieces, key=lambda piece: likeness(piece.clause, clause), default=None)
