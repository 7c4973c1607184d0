"""The statements of a file before a commit: which of them went, and which of those were checks in their own right."""

from __future__ import annotations

import re
from functools import cached_property

from bugrank.extractors.clauses import IMPORT, Clause, only_talks
from bugrank.extractors.nesting import Nesting
from bugrank.miners.lines.texts import FileText, Piece

# In a long function, changes further away than this many lines have nothing to do with a check.
_NEAR = 30
_GUARDS = re.compile(rb"(?i)\w*assert\w*!?|with|synchronized|defer")
_CONDITION = re.compile(rb"\b(?:(?:els?e?)?if|unless|guard|catch|except|rescue)\b|^[^=]*&&")
_METHOD_OR_CALLBACK = re.compile(rb"^(?!(?:for|while|switch)\b)(?:async )?\w+\(.*\)|=> \{|\bfunction\b")


class OldStatements:
    """A statement is known by its position in the old version. `deleted` are the lines that left no trace in place."""

    def __init__(self, old: FileText, deleted: set[int]) -> None:
        self._old, self._deleted = old, deleted

    def lines_with(self, piece: Piece) -> range:
        """Give the lines of a clause's statement, with those of all that it holds."""
        return self._nesting.lines_of(self._nesting.first_line[piece.position])

    def near(self, piece: Piece) -> range:
        function, own = self._nesting.function_around(self._nesting.first_line[piece.position]), self.lines_with(piece)
        scope = range(len(self._old.lines)) if function is None else self._nesting.lines_of(function)
        return range(max(scope.start, own.start - _NEAR), max(min(scope.stop, own.stop + _NEAR), own.start + 1))

    def clauses(self, position: int) -> tuple[Clause, ...]:
        return self._old.clauses(position) if self._old.is_code[position] else ()

    def is_check_that_went(self, piece: Piece) -> bool:
        """Tell whether a removed clause was a check, and went by itself rather than with some larger statement."""
        if not _may_check(piece.clause):
            return False
        statement = self._nesting.first_line[piece.position]
        if not self._is_outermost(statement) or self._went_with_a_method(piece) or self._guards_nothing(statement):
            return False
        if piece.clause.is_condition or self._is_in_condition(piece):
            # A condition that only chooses a value goes when that value does.
            has_gone = not self._is_gone(statement) or self._opens_with_condition(statement)
        else:
            has_gone = statement == piece.position and self._is_gone(statement) and self._is_action(piece)
        return has_gone and not self._has_twin(piece)

    def took_its_action(self, piece: Piece) -> bool:
        """Tell a condition that went with what it ran, where that was no exit."""
        statement = self._nesting.first_line[piece.position]
        actions = (at for at in self.lines_with(piece) if not all(each.is_condition for each in self.clauses(at)))
        went_whole = self._is_gone(statement) and self._deleted.issuperset(actions)
        return piece.clause.is_condition and went_whole and not self._is_guard(statement)

    def deleted_beside(self, piece: Piece) -> list[int]:
        """List the other statements that were deleted near a check, but for guards."""
        own = self.lines_with(piece)
        deleted = (at for at in self.near(piece) if at in self._deleted and at not in own)
        return [at for at in deleted if self._is_outermost(at) and not self._is_guard(at)]

    def is_in_deleted_guard(self, position: int) -> bool:
        statement = self._nesting.first_line[position]
        around = (statement, *self._nesting.holders(statement))
        return any(self._is_gone(each) and self._is_guard(each) for each in around)

    def _is_outermost(self, position: int) -> bool:
        """Tell a statement that no deleted one holds."""
        return self._nesting.is_statement(position) and self._deleted.isdisjoint(self._nesting.holders(position))

    def _went_with_a_method(self, piece: Piece) -> bool:
        """A method of an object literal, or a callback, is no statement of its own."""
        outline = self._nesting.outline
        heads = (at for at in self._nesting.lines_above(piece.position) if at in self._deleted)
        return any(
            outline[at].endswith(b"{") and _METHOD_OR_CALLBACK.search(outline[at])
            for at in heads
            if not self._opens_with_condition(at)
        )

    def _guards_nothing(self, statement: int) -> bool:
        """Tell a condition around imports, or around log lines that go with it."""
        if (body := self._body(statement)) and all(IMPORT.match(self._old.texts[at]) for at in body):
            return True
        on_its_line = [each for each in self.clauses(statement)[1:] if not each.is_condition]
        actions = [each for at in body for each in self.clauses(at)[:1]] if body else on_its_line
        return bool(actions) and self._deleted.issuperset(body) and all(map(only_talks, actions))

    def _has_twin(self, piece: Piece) -> bool:
        """Tell whether the same call stays above a check, on the way to it, so that the check only repeated that."""
        nesting = self._nesting
        around = set(nesting.holders(nesting.first_line[piece.position]))
        above = (at for at in range(self.near(piece).start, piece.position) if not self._old.is_changed[at])
        return bool(piece.clause.calls) and any(
            next(nesting.holders(nesting.first_line[at]), None) in around and piece.clause in self.clauses(at)
            for at in above
        )

    def _is_in_condition(self, piece: Piece) -> bool:
        """Tell a line of a long condition that has no `&&` or `or` of its own."""
        statement = self._nesting.first_line[piece.position]
        return statement < piece.position and self._opens_with_condition(statement) and not piece.clause.is_exit

    def _is_action(self, piece: Piece) -> bool:
        """Tell a statement that is there for its effect from a definition, or one that computes a value."""
        clause, nesting = piece.clause, self._nesting
        if _GUARDS.fullmatch(clause.tokens[0]):
            return True
        holder = next(nesting.holders(piece.position), None)
        if holder is None or self._body(piece.position) or (clause.is_exit and self._is_idle_exit(piece, holder)):
            return False
        if b"=" in clause.tokens:  # `name = escape(name)` cleans a value
            return clause.tokens[0] in clause.tokens[clause.tokens.index(b"=") :] and clause.tokens[1] == b"="
        return nesting.function_around(piece.position) is not None

    def _is_idle_exit(self, piece: Piece, holder: int) -> bool:
        """Tell an exit whose branch changes too, one that ends its function anyway, and one that never runs."""
        nesting, position = self._nesting, piece.position
        if self._old.is_changed[next(nesting.lines_above(position), holder)]:
            return True
        ends_function = holder == nesting.function_around(position) and position == self._body(holder)[-1]
        if ends_function and piece.clause.tokens == (b"return",):
            return True
        before = next(at for at in range(position - 1, holder - 1, -1) if at == holder or self.clauses(at))
        before = nesting.first_line[before]
        is_sibling = next(nesting.holders(before), None) == holder
        return is_sibling and [clause.is_exit for clause in self.clauses(before)] == [True]

    def _is_gone(self, statement: int) -> bool:
        """Tell whether all of a statement is deleted, apart from the statements that it holds."""
        own = (at for at in self._nesting.lines_of(statement) if self._nesting.first_line[at] == statement)
        return statement in self._deleted and all(at in self._deleted or not self.clauses(at) for at in own)

    def _is_guard(self, statement: int) -> bool:
        """Tell whether a statement is a condition that leads to an exit."""
        clauses = (clause for at in self._nesting.lines_of(statement) for clause in self.clauses(at))
        return self._opens_with_condition(statement) and any(clause.is_exit for clause in clauses)

    def _opens_with_condition(self, statement: int) -> bool:
        return bool(_CONDITION.search(self._nesting.outline[statement]))

    def _body(self, statement: int) -> list[int]:
        return [at for at in self._nesting.lines_of(statement)[1:] if self._nesting.is_statement(at)]

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self._old.texts, self._old.dialect)


def _may_check(clause: Clause) -> bool:
    is_call = bool(clause.calls) and not only_talks(clause)
    return clause.is_condition or clause.is_exit or is_call or bool(_GUARDS.fullmatch(clause.tokens[0]))
