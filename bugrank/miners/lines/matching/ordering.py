"""Which moves are changes. Whole definitions and imports move for free; a statement that moves is shifted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.extractors.alignment import equal_pairs
from bugrank.extractors.definitions import FILE, CodeLines, Definitions
from bugrank.extractors.kinds import Kind
from bugrank.extractors.pairs import pair_keys
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.matching.replacements import Replacements, Side

_Body = tuple[int, ...]  # what a definition's lines are compared by

_INDENT_OF_MEMBERS = 4


def shift_statements(hunks: Replacements, old: np.ndarray, new: np.ndarray) -> None:
    """Judge moved lines, given as pairs of entries, one commit at a time."""
    order = np.argsort(new)
    old, new = old[order], new[order]
    moved = (np.zeros(len(hunks.removed.lines), bool), np.zeros(len(hunks.added.lines), bool))
    moved[0][old] = moved[1][new] = True
    settled = (np.zeros_like(moved[0]), np.zeros_like(moved[1]))
    chosen = np.flatnonzero(_may_hold_definitions(hunks, moved[1])[hunks.added.hunk[new]])
    cuts = np.flatnonzero(np.diff(hunks.commit[hunks.added.hunk[new[chosen]]])) + 1
    for own in np.split(chosen, cuts) if len(chosen) else ():
        _Commit(hunks, old[own], new[own], moved, settled).settle()
    is_shifted = ~(settled[0][old] & settled[1][new])
    hunks.shifts.append((old[is_shifted], new[is_shifted]))


def _may_hold_definitions(hunks: Replacements, moved: np.ndarray) -> np.ndarray:
    """Tell for each hunk whether its version got moved lines that may be more than the statements of a function."""
    added, lines = hunks.added, hunks.lines
    kind, indent = lines.kind[added.lines], lines.indent[added.lines]
    has_methods = np.array([dialect.parser != "c" for dialect in hunks.dialects])[added.hunk]
    is_head = (kind == Kind.TYPE) | (kind == Kind.FUNCTION) | (kind == Kind.SIGNATURE)
    may_be_member = (kind == Kind.IMPORT) | (indent <= _INDENT_OF_MEMBERS)
    is_at_top = (indent == 0) & (kind < Kind.LABEL) & (added.length > 0)
    # A head that was edited on the way has not moved itself, and git may have cut it off from its body.
    telling = ((is_head & has_methods) | is_at_top) & (moved | added.is_left) | (may_be_member & has_methods & moved)
    return np.isin(hunks.version, hunks.version[added.hunk[telling]])


class _File:
    """The lines of code on one side of a version."""

    def __init__(self, hunks: Replacements, version: int, side: Side, lines: np.ndarray, with_variables: bool) -> None:
        own = hunks.of_version(version)
        table, entries, dialect = hunks.lines, side.of_hunks(own), hunks.dialects[own.start]
        self.version, self.side, self._depth_is_code = version, side, dialect.layout in ("nesting", "columns")
        self.rows = np.flatnonzero(table.length[lines])
        self.lines = lines[self.rows]
        columns = (table.key, table.kind, table.indent, table.open_after)
        code = CodeLines(*(values[self.lines] for values in columns))
        self.definitions = Definitions(code, dialect, with_variables)
        entry = np.full(len(lines), NONE)
        entry[side.row[entries]] = entries
        self.entry = entry[self.rows]  # NONE for a line outside the hunks

    @cached_property
    def parent_of(self) -> dict[int, int]:
        heads = self.definitions.heads
        return {FILE: FILE} | dict(zip(heads.tolist(), self.definitions.parents(heads).tolist(), strict=True))

    @cached_property
    def names(self) -> dict[int, tuple[int, int]]:
        """By head, the keys of its parent and of itself."""
        heads, parents = np.array(list(self.parent_of.items())).T
        keys = (self.definitions.keys(lines).tolist() for lines in (parents, heads))
        return dict(zip(heads.tolist(), zip(*keys, strict=True), strict=True)) if len(self.rows) else {}

    def key(self, line: int) -> int:
        return 0 if line == FILE else int(self.definitions.lines.key[line])

    def is_changed(self, line: int) -> bool:
        """A whole file is changed if it is new or gone."""
        if line == FILE:
            return bool((self.entry != NONE).all())
        return bool(self.entry[line] != NONE and self.side.is_left[self.entry[line]])

    def body(self, head: int) -> tuple[np.ndarray, list[int]]:
        """Give a definition's lines, without its imports and inner definitions, and what to compare them by."""
        definitions = self.definitions
        own = np.flatnonzero((definitions.owner == head) & ~definitions.is_import)
        if head == FILE:  # `_stays_under` answers for these
            own = own[(definitions.kind[own] <= Kind.LABEL) | ~self.is_beside_a_move[own]]
        indent = definitions.lines.indent
        depth = (indent[own].astype(int) - (0 if head == FILE else indent[head])) * self._depth_is_code
        return own, pair_keys(depth, definitions.lines.key[own]).tolist()

    @cached_property
    def is_beside_a_move(self) -> np.ndarray:
        """For each line, whether it is in one hunk with the head of a definition or with an import."""
        hunk = np.where(self.entry == NONE, NONE, self.side.hunk[self.entry])
        with_head = hunk[np.append(self.definitions.heads, np.flatnonzero(self.definitions.is_import))]
        return np.isin(hunk, with_head) & (hunk != NONE)


class _Definition(NamedTuple):
    file: _File
    head: int


class _Commit:
    """A moved line is settled if it has its old place in its definition, wherever that now stands."""

    def __init__(
        self,
        hunks: Replacements,
        old: np.ndarray,
        new: np.ndarray,
        moved: tuple[np.ndarray, np.ndarray],
        settled: tuple[np.ndarray, np.ndarray],
    ) -> None:
        self._hunks, self._old, self._new, self._moved, self._settled = hunks, old, new, moved, settled
        self._from, self._to = hunks.version[hunks.removed.hunk[old]], hunks.version[hunks.added.hunk[new]]
        # In a script, variables are set in order. One that goes to another file is a definition all the same.
        crosses = self._from != self._to
        abroad = {*self._from[crosses].tolist(), *self._to[crosses].tolist()}
        at_home = set(self._to[~crosses].tolist())
        self._files = {
            version: [
                _File(hunks, version, side, lines, version not in at_home)
                for side, lines in zip((hunks.removed, hunks.added), hunks.files(version), strict=True)
            ]
            for version in sorted(abroad | at_home)
        }

    def settle(self) -> None:
        linked: dict[tuple[_Definition, _Definition], None] = {}
        for source, target in dict.fromkeys(zip(self._from.tolist(), self._to.tolist(), strict=True)):
            chosen = (self._from == source) & (self._to == target)
            old, new = self._files[source][0], self._files[target][1]
            old_lines, new_lines = (
                file.rows.searchsorted(file.side.row[entries[chosen]])
                for file, entries in ((old, self._old), (new, self._new))
            )
            self._settle_imports(old, new, old_lines, new_lines)
            owners = zip(
                old.definitions.owner[old_lines].tolist(), new.definitions.owner[new_lines].tolist(), strict=True
            )
            linked |= dict.fromkeys(
                (_Definition(old, one), _Definition(new, other)) for one, other in dict.fromkeys(owners)
            )
        touched = {definition for pair in linked for definition in pair}
        for before, after in list(self._counterparts(list(linked))):
            if before in touched or after in touched:
                self._settle_definition(before, after)

    def _settle_imports(self, old: _File, new: _File, old_lines: np.ndarray, new_lines: np.ndarray) -> None:
        """An import must stay in its block. The directives around what moved go with it."""
        before, after = old.definitions, new.definitions
        is_free = before.is_import[old_lines] & after.is_import[new_lines]
        if is_free.any():
            is_free &= before.keys(before.parents(old_lines)) == after.keys(after.parents(new_lines))
            is_free &= (old.version != new.version) | (before.conditions[old_lines] == after.conditions[new_lines])
        is_directive = (
            (before.kind[old_lines] > Kind.LABEL) & (before.owner[old_lines] == FILE) & (after.owner[new_lines] == FILE)
        )
        if is_directive.any():
            is_free |= is_directive & old.is_beside_a_move[old_lines] & new.is_beside_a_move[new_lines]
        self._settled[0][old.entry[old_lines[is_free]]] = self._settled[1][new.entry[new_lines[is_free]]] = True

    def _counterparts(self, linked: list[tuple[_Definition, _Definition]]) -> Iterator[tuple[_Definition, _Definition]]:
        """Pair old and new definitions: by their heads within a file, then across files, and then by moved lines."""
        paired: set[_Definition] = set()
        wanted = {file.key(head) for pair in linked for file, head in pair}
        everywhere: dict[int, tuple[list[_Definition], list[_Definition]]] = defaultdict(lambda: ([], []))
        for files in self._files.values():
            named: dict[tuple[int, int], tuple[list[_Definition], list[_Definition]]] = defaultdict(lambda: ([], []))
            for side, file in enumerate(files):
                for head, name in file.names.items():
                    if name[1] in wanted:
                        named[name][side].append(_Definition(file, head))
            for (_, key), namesakes in named.items():
                yield from _in_pairs(*namesakes, paired)
                for side in (0, 1) if key else ():
                    everywhere[key][side].extend(each for each in namesakes[side] if each not in paired)
        for namesakes in everywhere.values():
            yield from _in_pairs(*namesakes, paired)
        for pair in linked:
            if paired.isdisjoint(pair) and all(file.is_changed(head) for file, head in pair):
                paired.update(pair)
                yield pair

    def _settle_definition(self, before: _Definition, after: _Definition) -> None:
        (old_lines, old_marks), (new_lines, new_marks) = before.file.body(before.head), after.file.body(after.head)
        old, new = before.file.entry[old_lines], after.file.entry[new_lines]
        if old_marks == new_marks:
            kept = [np.ones(len(old), bool)] * 2
            self._explain_rest(before.file.lines[old_lines], old, after.file.lines[new_lines], new)
        else:
            pairs = np.array(list(equal_pairs(old_marks, new_marks)), int).reshape(-1, 2).T
            kept = [np.bincount(each, minlength=len(lines)) > 0 for each, lines in zip(pairs, (old, new), strict=True)]
        # If lines differ that are neither new nor moved, it is those that the moved ones have passed.
        for entries, is_kept, file, moved in zip((old, new), kept, (before.file, after.file), self._moved, strict=True):
            others = entries[~is_kept]
            if (others == NONE).any() or not (file.side.is_left[others] | moved[others]).all():
                return
        for entries, is_kept, settled in zip((old, new), kept, self._settled, strict=True):
            settled[entries[is_kept & (entries != NONE)]] = True
        if after.head != FILE and not _stays_under(before, after):
            for (file, head), settled in zip((before, after), self._settled, strict=True):
                settled[file.entry[head : head + 1][file.entry[head : head + 1] != NONE]] = False

    def _explain_rest(self, old_lines: np.ndarray, old: np.ndarray, new_lines: np.ndarray, new: np.ndarray) -> None:
        """Git pairs the brackets of different definitions, which leaves scraps of an unchanged one in its hunks."""
        hunks = self._hunks
        in_hunk = np.flatnonzero(new != NONE)
        scraps = in_hunk[hunks.added.is_left[new[in_hunk]]]
        hunks.same_lines.append((old_lines[scraps], new_lines[scraps]))
        hunks.removed.is_left[old[old != NONE]] = hunks.added.is_left[new[scraps]] = False


def _in_pairs(
    olds: list[_Definition], news: list[_Definition], paired: set[_Definition]
) -> Iterator[tuple[_Definition, _Definition]]:
    if olds and news and len(olds) + len(news) > 2:  # namesakes with equal bodies go together, the others in turn
        old_bodies, new_bodies = ([tuple(file.body(head)[1]) for file, head in each] for each in (olds, news))
        shared = set(old_bodies) & set(new_bodies)
        olds, news = _shared_first(olds, old_bodies, shared), _shared_first(news, new_bodies, shared)
    for pair in zip(olds, news, strict=False):
        paired.update(pair)
        yield pair


def _shared_first(definitions: list[_Definition], bodies: list[_Body], shared: set[_Body]) -> list[_Definition]:
    """Put those with a shared body first, sorted by it. The others keep their order."""
    with_shared = sorted((body, at) for at, body in enumerate(bodies) if body in shared)
    others = [each for each, body in zip(definitions, bodies, strict=True) if body not in shared]
    return [definitions[at] for _, at in with_shared] + others


def _stays_under(before: _Definition, after: _Definition) -> bool:
    """Whether a definition is in the same class or block as before, and under the same directives."""
    if before.head == FILE:
        return False
    (old, old_parent), (new, new_parent) = ((file, file.parent_of[head]) for file, head in (before, after))
    is_renamed = FILE not in (old_parent, new_parent) and old.is_changed(old_parent) and new.is_changed(new_parent)
    if old.key(old_parent) != new.key(new_parent) and not is_renamed:
        return False
    was_under, is_under = old.definitions.conditions[before.head], new.definitions.conditions[after.head]
    return bool(old.version != new.version or was_under == is_under)
