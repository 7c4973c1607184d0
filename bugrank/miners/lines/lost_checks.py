"""The conditions, guards and calls that a commit removes, while the code around them stays as it was."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from bugrank.extractors.clauses import Clause, differs_by_a_name, likeness, only_talks
from bugrank.miners.lines.old_statements import OldStatements
from bugrank.miners.lines.rewording import ClauseDiff, grouped, words_of
from bugrank.miners.lines.texts import Piece

# Where a file gains code and loses more lines beside a check, the check's job mostly lives on in the new code.
_MOST_LINES_REWRITTEN_BESIDE = 4
# A commit that writes more code is mostly a feature, whatever its message says, and so are its checks.
MOST_LINES_IN_FIX = 250
_SAME_CHECK = 0.6  # how alike a later clause must be to bring a check back
_CHECKS = re.compile(rb"(?i)check|valid|ensure|require|assert|verif|guard|safe|sanit")
_DOES_NOTHING = frozenset(b"0 1 true false True False pass nil null None".split())
_COMMON_WORDS = _DOES_NOTHING | frozenset(b"self this not is in return NULL undefined".split())


class LostCheck(NamedTuple):
    piece: Piece
    call: bytes | None  # where its clause stays, and only no longer makes this call
    text: bytes  # its line
    took_its_action: bool  # it is a condition that went with what it ran, and that was no exit
    new_clauses: int  # near it
    beside: list[int]  # the ledger's first line of each other statement that was deleted near it
    uses_of_its_names: list[int]  # the other removed lines that hold a name of it which its file no longer has

    def is_like(self, clause: Clause) -> bool:
        if self.call:
            return self.call in clause.calls
        return likeness(self.piece.clause, clause) >= _SAME_CHECK or differs_by_a_name(self.piece.clause, clause)


def lost_checks(diff: ClauseDiff) -> Iterator[LostCheck]:
    written = grouped((piece for piece in diff.added if _is_new_work(diff, piece)), lambda piece: piece.edit)
    for edit, pieces in grouped(diff.removed, lambda piece: piece.edit).items():
        if len(diff.texts[edit].new.lines):  # to delete a file undoes no fix in it
            yield from _File(diff, edit, pieces, written).lost_checks()


def _is_new_work(diff: ClauseDiff, added: Piece) -> bool:
    """A clause that only lost words, or has a variable under another name, does nothing new. Nor does a log line."""
    old, new = diff.in_place(added, diff.old_form), added.clause
    if old is None:
        return not (new.words <= _DOES_NOTHING or only_talks(new))
    becomes_condition = new.is_condition and not old.is_condition
    return becomes_condition or not (set(new.tokens) <= set(old.tokens) or differs_by_a_name(old, new))


def _may_replace_a_check(diff: ClauseDiff, added: Piece) -> bool:
    old, new = diff.in_place(added, diff.old_form), added.clause
    return new.is_condition or new.is_exit or not set(new.calls) <= set(old.calls if old else ())


def _looks_like_a_check(diff: ClauseDiff, added: Piece) -> bool:
    new = added.clause
    by_its_look = new.is_condition or new.is_exit or b"=" in new.tokens or any(map(_CHECKS.search, new.calls))
    return by_its_look and _may_replace_a_check(diff, added)


class _File:
    """What a commit did to one file."""

    def __init__(self, diff: ClauseDiff, edit: int, removed: list[Piece], written: dict[int, list[Piece]]) -> None:
        self._diff, self._removed, self._written = diff, removed, written
        self._old, self._new = diff.texts[edit]
        self._removed_at = grouped(removed, lambda piece: piece.position)
        self._removed_in_hunk = grouped(removed, lambda piece: piece.hunk)
        self._replaced_hunks = {piece.hunk for piece in written[edit] if _looks_like_a_check(diff, piece)}
        old_clauses = {(piece.hunk, piece.clause.tokens) for piece in removed}
        self._changed_in_hunk = defaultdict[int, list[Clause]](list)
        for piece in diff.added_in[edit]:
            if (piece.hunk, piece.clause.tokens) not in old_clauses:
                self._changed_in_hunk[piece.hunk].append(piece.clause)
        with_a_trace = {piece.position for piece in removed if self._now(piece)}
        self._statements = OldStatements(self._old, deleted={piece.position for piece in removed} - with_a_trace)
        self._rewritten = {piece.position for piece in removed if not self._is_renamed(piece)}
        self._rewritten -= {piece.position for piece in removed if self._now(piece) == piece.clause}
        self._gains_code = diff.writes_in(edit)

    def lost_checks(self) -> Iterator[LostCheck]:
        for piece in self._removed:
            if piece.hunk in self._replaced_hunks:
                continue
            calls: list[bytes | None] = []
            if new := self._diff.new_form.get(piece):
                calls += self._calls_dropped(piece.clause, new.clause)
            elif self._went_whole(piece):
                calls.append(None)
            if not calls or self._is_reworked_beside(piece):
                continue
            if (new_clauses := self._new_clauses_near(piece)) is not None:
                yield from (self._described(piece, call, new_clauses) for call in calls)

    def _went_whole(self, piece: Piece) -> bool:
        # The first test spares most files the reading of their statements.
        if not (self._diff.is_lost(piece) and self._statements.is_check_that_went(piece)):
            return False
        return not (self._is_said_in_its_place(piece) or self._is_said_elsewhere(piece))

    def _is_reworked_beside(self, piece: Piece) -> bool:
        if not self._gains_code or len(self._rewritten) <= _MOST_LINES_REWRITTEN_BESIDE:
            return False
        own = self._rewritten.intersection(self._statements.lines_with(piece))
        return len(self._rewritten) - len(own) > _MOST_LINES_REWRITTEN_BESIDE

    def _is_said_in_its_place(self, piece: Piece) -> bool:
        """Tell whether a check's hunk has its names in new code, or the rest of its condition in other words."""
        names = piece.clause.words - _COMMON_WORDS
        for clause in self._changed_in_hunk[piece.hunk]:
            enough = 1 if clause.is_condition else min(len(names), 2)
            if names and len(names & clause.words) >= enough and not only_talks(clause):
                return True
        conditions = (each for each in self._of_statement(piece) if each.clause.is_condition)
        return any(map(self._is_reworded, conditions)) or self._is_inlined(piece)

    def _is_inlined(self, piece: Piece) -> bool:
        """Tell a condition that only names a variable, which the commit no longer sets."""
        settings = (each.clause.tokens for each in self._removed_in_hunk[piece.hunk])
        names = piece.clause.words - _COMMON_WORDS
        return bool(self._diff.added) and len(names) == 1 and any(tokens[:2] == (*names, b"=") for tokens in settings)

    def _is_said_elsewhere(self, piece: Piece) -> bool:
        """Tell whether new code, anywhere in the commit, speaks of a check or of what that ran."""
        diff, gone = self._diff, [each for each in self._of_statement(piece) if not self._now(each)]
        if diff.speaks_of(piece.clause.words) or diff.speaks_of(words_of(gone)) or diff.makes_calls_of(gone):
            return True
        longest = max(sorted(piece.clause.words - _COMMON_WORDS), key=len, default=b"")
        return diff.is_large and longest in diff.new_words

    def _calls_dropped(self, before: Clause, after: Clause) -> list[bytes]:
        """Find the calls that were taken from around a value, as `escape` is when `escape(name)` becomes `name`."""
        old, new = set(before.tokens), set(after.tokens)
        if not old - set(before.calls) <= new <= old:
            return []
        dropped = (call for call in before.calls if before.tokens.count(call) > after.tokens.count(call))
        return [call for call in dict.fromkeys(dropped) if call not in self._diff.new_words]

    def _new_clauses_near(self, piece: Piece) -> int | None:
        """Count them, wherever the code near a check stands now. None if that code is gone, or may do its job."""
        statements, own = self._statements, self._statements.lines_with(piece)
        near = [at for at in statements.near(piece) if statements.clauses(at)]
        edit, now = max(self._diff.places_now(self._old, near).items(), key=lambda place: len(place[1]))
        if 2 * len(now) < sum(at not in own and not statements.is_in_deleted_guard(at) for at in near):
            return None
        first, last = min(now, default=0), max(now, default=0)
        written = [
            each
            for each in self._written[edit]
            if first <= each.position <= last or (each.edit, each.hunk) == (piece.edit, piece.hunk)
        ]
        names = piece.clause.words - _COMMON_WORDS
        was_moved = edit != piece.edit
        for each in written:
            if _may_replace_a_check(self._diff, each) and (was_moved or not names.isdisjoint(each.clause.words)):
                return None
        return len(written)

    def _described(self, piece: Piece, call: bytes | None, new_clauses: int) -> LostCheck:
        return LostCheck(
            piece,
            call,
            text=self._old.texts[piece.position].strip(),
            took_its_action=self._statements.took_its_action(piece),
            new_clauses=new_clauses,
            beside=self._old.lines[self._statements.deleted_beside(piece)].tolist(),
            uses_of_its_names=[] if call else list(self._uses_of_its_names(piece)),
        )

    def _uses_of_its_names(self, piece: Piece) -> set[int]:
        """Stop at more lines than one fix can have written. In a sweep, to list all would take quadratic time."""
        own, lines = self._statements.lines_with(piece), set()
        for name in sorted(self._names_gone(piece.clause)):
            for other in self._diff.removed_with_word[name]:
                if not (other.edit == piece.edit and other.position in own) and not self._is_renamed(other):
                    lines.add(other.line)
                if len(lines) > MOST_LINES_IN_FIX:
                    return lines
        return lines

    def _of_statement(self, piece: Piece) -> list[Piece]:
        return [each for position in self._statements.lines_with(piece) for each in self._removed_at[position]]

    def _now(self, removed: Piece) -> Clause | None:
        """Give what a clause became, if that stands in its own hunk."""
        return self._diff.in_place(removed, self._diff.new_form)

    def _is_renamed(self, removed: Piece) -> bool:
        return (new := self._now(removed)) is not None and differs_by_a_name(removed.clause, new)

    def _is_reworded(self, removed: Piece) -> bool:
        new = self._now(removed)
        return new is not None and new.tokens != removed.clause.tokens and not self._is_renamed(removed)

    def _names_gone(self, clause: Clause) -> frozenset[bytes]:
        names = clause.words - _COMMON_WORDS
        return frozenset(name for name in names if name.decode("latin-1").isidentifier()) - self._words_left

    @cached_property
    def _words_left(self) -> set[bytes]:
        return set(re.findall(rb"\w+", b"\n".join(self._new.texts)))
