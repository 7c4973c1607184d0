"""The conditions, guards and calls that a commit removes, while the code around them stays as it was."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from bugrank.extractors.clauses import IMPORT, Clause, differs_by_a_name, likeness
from bugrank.extractors.nesting import Nesting
from bugrank.miners.lines.rewording import ClauseDiff
from bugrank.miners.lines.texts import Piece

# In a long function, changes further away than this many lines have nothing to do with a check.
_NEAR = 30
_SAME_CHECK = 0.6  # how alike a later clause must be to bring a check back
_ONLY_TALKS = re.compile(
    rb"(?:\w*_)?(?i:log|logger|logging|debugf?|tracef?|warn|warning|warnings|infof?|f?print(?:f|ln)?|console|fmt)!?|\w+Log"
)
_CLAUSES_IN_LARGE_COMMIT = 50
_CHECKS = re.compile(rb"(?i)check|valid|ensure|require|assert|verif|guard|safe|sanit")
_GUARDS = re.compile(rb"(?i)\w*assert\w*!?|with|synchronized|defer")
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
    removed, written = defaultdict(list), defaultdict(list)  # by edit
    for piece in diff.removed:
        removed[piece.edit].append(piece)
    for piece in diff.added:
        if _is_new_work(diff, piece):
            written[piece.edit].append(piece)
    for edit, pieces in removed.items():
        if len(diff.texts[edit].new.lines):  # to delete a file undoes no fix in it
            yield from _File(diff, edit, pieces, written).lost_checks()


def _is_new_work(diff: ClauseDiff, added: Piece) -> bool:
    """A clause that only lost words, or has a variable under another name, does nothing new. Nor does a log line."""
    old, new = diff.in_place(added, diff.old_form), added.clause
    if old is None:
        return not (new.words <= _DOES_NOTHING or _only_talks(new))
    return not (set(new.tokens) <= set(old.tokens) or differs_by_a_name(old, new))


def _may_replace_a_check(diff: ClauseDiff, added: Piece) -> bool:
    old, new = diff.in_place(added, diff.old_form), added.clause
    return new.is_condition or new.is_exit or not set(new.calls) <= set(old.calls if old else ())


def _looks_like_a_check(diff: ClauseDiff, added: Piece) -> bool:
    new = added.clause
    by_its_look = new.is_condition or new.is_exit or b"=" in new.tokens or any(map(_CHECKS.search, new.calls))
    return by_its_look and _may_replace_a_check(diff, added)


class _File:
    """What a commit did to one file. A statement is known by its position in the old version."""

    def __init__(self, diff: ClauseDiff, edit: int, removed: list[Piece], written: dict[int, list[Piece]]) -> None:
        self._diff, self._removed, self._written = diff, removed, written
        self._old, self._new = diff.texts[edit]
        self._replaced_hunks = {piece.hunk for piece in written[edit] if _looks_like_a_check(diff, piece)}
        old_clauses = {(piece.hunk, piece.clause.tokens) for piece in removed}
        self._changed_in_hunk = defaultdict[int, list[Clause]](list)
        for piece in diff.added:
            if piece.edit == edit and (piece.hunk, piece.clause.tokens) not in old_clauses:
                self._changed_in_hunk[piece.hunk].append(piece.clause)
        reworded = {piece.position for piece in removed if diff.in_place(piece, diff.new_form)}
        self._deleted = {piece.position for piece in removed} - reworded

    def lost_checks(self) -> Iterator[LostCheck]:
        for piece in self._removed:
            if piece.hunk in self._replaced_hunks:
                continue
            if new := self._diff.new_form.get(piece):
                calls: list[bytes | None] = [*self._calls_dropped(piece.clause, new.clause)]
            else:
                is_lost = _may_check(piece.clause) and self._is_own_loss(piece)
                calls = [None] if is_lost and not self._may_be_said_otherwise(piece) else []
            if calls and (new_clauses := self._new_clauses_near(piece)) is not None:
                yield from (self._described(piece, call, new_clauses) for call in calls)

    def _may_be_said_otherwise(self, piece: Piece) -> bool:
        """Tell whether new code speaks of what a check did: in its place, or anywhere in a large commit."""
        names = piece.clause.words - _COMMON_WORDS
        for clause in self._changed_in_hunk[piece.hunk]:
            enough = 1 if clause.is_condition else min(len(names), 2)
            if names and len(names & clause.words) >= enough and not _only_talks(clause):
                return True
        longest = max(sorted(names), key=len, default=b"")
        return len(self._diff.added) > _CLAUSES_IN_LARGE_COMMIT and longest in self._diff.new_words

    def _calls_dropped(self, before: Clause, after: Clause) -> list[bytes]:
        """Find the calls that were taken from around a value, as `escape` is when `escape(name)` becomes `name`."""
        if not set(before.tokens) - set(before.calls) <= set(after.tokens) or not set(after.tokens) <= set(
            before.tokens
        ):
            return []
        dropped = (call for call in before.calls if before.calls.count(call) > after.calls.count(call))
        return [call for call in dict.fromkeys(dropped) if call not in self._diff.new_words]

    def _is_own_loss(self, piece: Piece) -> bool:
        """Tell whether a clause is lost, and not merely as a part of some larger statement."""
        nesting = self._nesting
        statement = nesting.first_line[piece.position]
        if not nesting.is_statement(statement) or not self._deleted.isdisjoint(nesting.holders(statement)):
            return False
        if (body := self._body(statement)) and all(IMPORT.match(self._old.texts[at]) for at in body):
            return False
        if piece.clause.is_condition or self._is_in_condition(piece):
            # A condition that only chooses a value goes when that value does.
            is_lost = not self._is_gone(statement) or self._opens_with_condition(statement)
        else:
            is_lost = statement == piece.position and self._is_gone(statement) and self._is_action(piece)
        return is_lost and self._diff.is_lost(piece)

    def _is_in_condition(self, piece: Piece) -> bool:
        """Tell a line of a long condition that has no `&&` or `or` of its own."""
        statement = self._nesting.first_line[piece.position]
        return statement < piece.position and self._opens_with_condition(statement) and not piece.clause.is_exit

    def _opens_with_condition(self, statement: int) -> bool:
        return bool(
            re.search(
                rb"\b(?:(?:els?e?)?if|unless|guard|catch|except|rescue)\b|^[^=]*&&", self._nesting.outline[statement]
            )
        )

    def _is_action(self, piece: Piece) -> bool:
        """Tell a statement that is there for its effect from a definition, or one that computes a value."""
        clause, nesting = piece.clause, self._nesting
        if _GUARDS.fullmatch(clause.tokens[0]):
            return True
        holder = next(nesting.holders(piece.position), None)
        if holder is None or self._body(piece.position):
            return False
        if clause.is_exit and (self._old.is_changed[holder] or self._follows_an_exit(piece.position, holder)):
            return False
        if b"=" in clause.tokens:  # `name = escape(name)` cleans a value
            return clause.tokens[0] in clause.tokens[clause.tokens.index(b"=") :] and clause.tokens[1] == b"="
        return nesting.function_around(piece.position) is not None

    def _follows_an_exit(self, statement: int, holder: int) -> bool:
        """Tell a statement that never runs, such as a `break` after a `return`."""
        before = next(at for at in range(statement - 1, holder - 1, -1) if at == holder or self._clauses(at))
        before = self._nesting.first_line[before]
        is_sibling = next(self._nesting.holders(before), None) == holder
        return is_sibling and [clause.is_exit for clause in self._clauses(before)] == [True]

    def _new_clauses_near(self, piece: Piece) -> int | None:
        """Count them, wherever the code near a check stands now. None if that code is gone, or may do its job."""
        own = self._nesting.lines_of(self._nesting.first_line[piece.position])
        near = [at for at in self._near(piece) if self._clauses(at)]
        edit, now = max(self._diff.places_now(self._old, near).items(), key=lambda place: len(place[1]))
        if 2 * len(now) < sum(at not in own and not self._is_in_guard(at) for at in near):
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

    def _is_in_guard(self, position: int) -> bool:
        statement = self._nesting.first_line[position]
        return any(
            self._is_gone(each) and self._is_guard(each) for each in (statement, *self._nesting.holders(statement))
        )

    def _is_gone(self, statement: int) -> bool:
        """Tell whether all of a statement is deleted, apart from the statements that it holds."""
        own = (at for at in self._nesting.lines_of(statement) if self._nesting.first_line[at] == statement)
        return statement in self._deleted and all(at in self._deleted or not self._clauses(at) for at in own)

    def _clauses(self, position: int) -> tuple[Clause, ...]:
        return self._old.clauses(position) if self._old.is_code[position] else ()

    def _near(self, piece: Piece) -> range:
        statement = self._nesting.first_line[piece.position]
        function = self._nesting.function_around(statement)
        scope = range(len(self._old.lines)) if function is None else self._nesting.lines_of(function)
        own = self._nesting.lines_of(statement)
        return range(max(scope.start, own.start - _NEAR), max(min(scope.stop, own.stop + _NEAR), own.start + 1))

    def _described(self, piece: Piece, call: bytes | None, new_clauses: int) -> LostCheck:
        nesting, lines = self._nesting, self._old.lines
        statement = nesting.first_line[piece.position]
        own = nesting.lines_of(statement)
        outermost = (
            at
            for at in self._near(piece)
            if at in self._deleted and nesting.is_statement(at) and self._deleted.isdisjoint(nesting.holders(at))
        )
        beside = [int(lines[at]) for at in outermost if at not in own and not self._is_guard(at)]
        actions = [at for at in own if any(not each.is_condition for each in self._clauses(at))]
        took_its_action = (
            piece.clause.is_condition
            and self._is_gone(statement)
            and self._deleted.issuperset(actions)
            and not self._is_guard(statement)
        )
        names = frozenset() if call else self._names_gone(piece.clause)
        users = (other for other in self._diff.removed if not names.isdisjoint(other.clause.words)) if names else ()
        uses = [
            other.line
            for other in users
            if not (other.edit == piece.edit and other.position in own) and not self._is_renamed(other)
        ]
        return LostCheck(
            piece, call, self._old.texts[piece.position].strip(), took_its_action, new_clauses, beside, uses
        )

    def _is_renamed(self, piece: Piece) -> bool:
        new = self._diff.in_place(piece, self._diff.new_form)
        return new is not None and differs_by_a_name(piece.clause, new)

    def _names_gone(self, clause: Clause) -> frozenset[bytes]:
        names = clause.words - _COMMON_WORDS
        return frozenset(name for name in names if name.decode("latin-1").isidentifier()) - self._words_left

    @cached_property
    def _words_left(self) -> set[bytes]:
        return set(re.findall(rb"\w+", b"\n".join(self._new.texts)))

    def _is_guard(self, statement: int) -> bool:
        """Tell whether a statement is a condition that leads to an exit."""
        clauses = (clause for at in self._nesting.lines_of(statement) for clause in self._clauses(at))
        return self._opens_with_condition(statement) and any(clause.is_exit for clause in clauses)

    def _body(self, statement: int) -> list[int]:
        return [at for at in self._nesting.lines_of(statement)[1:] if self._nesting.is_statement(at)]

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self._old.texts, self._old.dialect)


def _may_check(clause: Clause) -> bool:
    is_call = bool(clause.calls) and not _only_talks(clause)
    return clause.is_condition or clause.is_exit or is_call or bool(_GUARDS.fullmatch(clause.tokens[0]))


def _only_talks(clause: Clause) -> bool:
    return bool(_ONLY_TALKS.fullmatch(clause.tokens[0]))
