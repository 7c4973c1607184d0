"""Following the units of one revision by their lines, back into the past or on into the future.

A walk crosses one commit at a time. On the near side of each hunk it knows the unit of every line, and from those and
the lines around the hunk it works out the units on the far side. No other version is parsed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bugrank.extractors.code.owners import NO_UNIT, owners_of_lines
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import CONTEXT, NONE, Lines
from bugrank.miners.units.parsing import Units

_UNSEEN = -2
# Lines such as "}", "});" and "end". A diff pairs them at will.
_LONGEST_CLOSER = 3
# A unit is the same one across a commit if this share of its code stays while its name goes,
_SHARE_KEPT_IF_RENAMED = 0.3
# and in no case if it has less than this many bytes of code on the far side.
_LEAST_SIZE = 5


class Step(NamedTuple):
    """What one commit did to one unit."""

    commit: int
    unit: int
    size: int  # on the near side
    growth: int
    on_both_sides: bool
    edits: Iterable[int]  # those that changed its code; none if it was only moved or renamed


class _Hunk(NamedTuple):
    edit: int
    gone: list[int]
    come: list[int]
    context: list[int]


@dataclass(slots=True)
class _Touch:
    """What a commit has done to a unit so far."""

    near: int = 0  # bytes that stand only on that side
    far: int = 0
    edits: set[int] = field(default_factory=set)
    head: tuple[int, int] | None = None  # its old and its new line, if it changed
    moved: bool = False


class Walk:
    def __init__(self, authorship: Authorship, units: Units, lines: dict[str, np.ndarray], backwards: bool) -> None:
        """`lines` holds the ledger's lines of the units' files, where it has them."""
        self._authorship, self._shapes, self._backwards = authorship, units.shapes, backwards
        self._lines: Lines = authorship.ledger.lines
        self.sizes = [shape.size for shape in units.shapes]  # as far as the walk has come
        self.ended = [False] * len(units.shapes)
        # Both go by a line's origin, which a move or a new layout leaves as it is.
        self._headed_by: dict[int, int] = {}
        origins, owners = authorship.lines.origin, np.full(authorship.line_count, _UNSEEN, np.int32)
        for path, numbers in units.in_file.items():
            if path in lines:
                own, shapes = origins[lines[path]], units.shapes[numbers.start : numbers.stop]
                found = np.array(owners_of_lines([shape.spans for shape in shapes], len(own)), np.int32)
                owners[own] = np.where(found == NO_UNIT, NO_UNIT, found + numbers.start)
                heads = ((shape.head, unit) for unit, shape in zip(numbers, shapes, strict=True))
                self._headed_by |= {int(own[head]): unit for head, unit in heads if head < len(own)}
        self._owners: list[int] = owners.tolist()

    def steps(self, after: int, until: int) -> Iterator[Step]:
        """Cross the commits in that range."""
        for commit, hunks in _hunks_by_commit(self._authorship, after, until, self._backwards):
            yield from self._cross(commit, hunks)

    def _cross(self, commit: int, hunks: list[_Hunk]) -> Iterator[Step]:
        origin = self._lines.origin
        shifted = {origin[line] for hunk in hunks for line in hunk.come if origin[line] != line}
        touches: dict[int, _Touch] = defaultdict(_Touch)
        for hunk in hunks:
            self._cross_hunk(hunk, shifted, touches)
        for unit, touch in touches.items():
            if unit >= 0 and (touch.near or touch.far or not touch.moved):
                yield self._step(commit, unit, touch)

    def _cross_hunk(self, hunk: _Hunk, shifted: set[int], touches: dict[int, _Touch]) -> None:
        """`shifted` holds the origins of the lines that the commit only put elsewhere."""
        origin, length, owners = self._lines.origin, self._lines.length, self._owners
        near, far = (hunk.come, hunk.gone) if self._backwards else (hunk.gone, hunk.come)
        near_units, pairs = list(map(self._unit_of, near)), self._rewritten(hunk)
        for line, unit in zip(near, near_units, strict=True):
            headed = self._headed_by.get(origin[line], NO_UNIT)
            if origin[line] in shifted:
                touches[headed].moved = True
                continue
            touches[unit].near += length[line]
            if headed == unit != NO_UNIT:
                touches[unit].head = self._follow_head(line, pairs.get(line, NONE))
        for line, unit in zip(far, self._far_units(far, near_units, pairs, hunk.context), strict=True):
            if owners[origin[line]] == _UNSEEN:
                owners[origin[line]] = unit
                touches[unit].far += length[line]

        lines, units = near + far, [*near_units, *map(self._unit_of, far)]
        if len(changed := set(units)) > 1:
            changed = {unit for line, unit in zip(lines, units, strict=True) if length[line] > _LONGEST_CLOSER}
        for unit in changed:
            touches[unit].edits.add(hunk.edit)

    def _unit_of(self, line: int) -> int:
        unit = self._owners[self._lines.origin[line]]
        while unit >= 0 and self.ended[unit]:
            unit = self._shapes[unit].parent
        return unit

    def _rewritten(self, hunk: _Hunk) -> dict[int, int]:
        """Pair lines of the near side with the far ones that they resemble; a head, failing that, by its place."""
        lines = self._lines
        pairs: dict[int, int] = {}
        if not hunk.gone:
            return pairs
        for new in sorted(hunk.come, key=lambda line: -lines.kept_start[line] - lines.kept_end[line]):
            if (old := lines.replaced[new]) != NONE:
                near, far = (new, old) if self._backwards else (old, new)
                is_alike = 3 * (lines.kept_start[new] + lines.kept_end[new]) > lines.length[new] > _LONGEST_CLOSER
                if is_alike or lines.origin[near] in self._headed_by:
                    pairs.setdefault(near, far)
        return pairs

    def _follow_head(self, near: int, far: int) -> tuple[int, int]:
        origin = self._lines.origin
        if far != NONE:
            self._headed_by.setdefault(origin[far], self._headed_by[origin[near]])
        return (far, near) if self._backwards else (near, far)

    def _far_units(self, far: list[int], near_units: list[int], pairs: dict[int, int], context: list[int]) -> list[int]:
        """Work out the unit of each line on a hunk's far side."""
        if not far:
            return []
        above, below = self._neighbour(context[CONTEXT - 1 :: -1]), self._neighbour(context[CONTEXT:])
        if {below, *near_units} == {above}:
            return [above] * len(far)
        known = {far_line: self._unit_of(near_line) for near_line, far_line in pairs.items()}
        unit, units = near_units[0] if above == _UNSEEN and near_units else above, []
        for line in far:
            unit = known[line] if line in known else self._holder(line, unit, below)
            units.append(unit)
        return units

    def _neighbour(self, lines: Sequence[int]) -> int:
        """Find the unit of the nearest line of code, or else of the nearest comment or blank line."""
        found = _UNSEEN
        for line in lines:
            if line != NONE and (unit := self._unit_of(line)) != _UNSEEN:
                if self._lines.length[line]:
                    return unit
                found = unit if found == _UNSEEN else found
        return found

    def _holder(self, line: int, unit: int, below: int) -> int:
        """Leave the unit of the line before for those around it, as far as the indentation says."""
        indent, is_closer = self._lines.indent[line], self._lines.length[line] <= _LONGEST_CLOSER
        while unit >= 0 and unit != below and indent + is_closer <= self._shapes[unit].indent:
            unit = self._shapes[unit].parent
        return unit

    def _step(self, commit: int, unit: int, touch: _Touch) -> Step:
        size = max(self.sizes[unit], 1)
        self.sizes[unit] = size - touch.near + touch.far
        ended = self.sizes[unit] < _LEAST_SIZE
        edits, head, has_other_head = touch.edits, touch.head, True
        if head is not None and not self._keeps_name(unit, *head):
            ended |= size - touch.near < _SHARE_KEPT_IF_RENAMED * size
            has_other_head = NONE not in head
            if has_other_head and not ended and self._is_only_renamed(unit, touch, *head):
                edits = set()
        self.ended[unit] = ended
        growth = size if ended else touch.near - touch.far
        return Step(commit, unit, size, growth if self._backwards else -growth, has_other_head and not ended, edits)

    def _keeps_name(self, unit: int, old: int, new: int) -> bool:
        if NONE in (old, new):
            return False
        lines, shape = self._lines, self._shapes[unit]
        near = new if self._backwards else old
        return lines.kept_start[new] > shape.name_end or lines.length[near] - lines.kept_end[new] <= shape.name_start

    def _is_only_renamed(self, unit: int, touch: _Touch, old: int, new: int) -> bool:
        lines, shape = self._lines, self._shapes[unit]
        after_name = lines.length[new if self._backwards else old] - shape.name_end
        only_head = touch.near + touch.far == lines.length[old] + lines.length[new]
        return only_head and lines.kept_start[new] >= shape.name_start and lines.kept_end[new] >= after_name


def _hunks_by_commit(
    authorship: Authorship, after: int, until: int, backwards: bool
) -> Iterator[tuple[int, list[_Hunk]]]:
    commits, edits = authorship.commit_of_place, authorship.edit_of_place.tolist()
    first, end = np.searchsorted(commits, [after, until], side="right").tolist()
    (gone, gone_from), (come, come_from) = (
        (lines, np.searchsorted(places, np.arange(len(commits) + 1)).tolist())
        for lines, places in (authorship.removals, authorship.additions)
    )
    places, context = range(first, end), authorship.context

    def hunk(at: int) -> _Hunk:
        removed, added = gone[gone_from[at] : gone_from[at + 1]], come[come_from[at] : come_from[at + 1]]
        return _Hunk(edits[at], removed.tolist(), added.tolist(), context[at].tolist())

    for commit, group in groupby(reversed(places) if backwards else places, commits.tolist().__getitem__):
        yield commit, list(map(hunk, group))
