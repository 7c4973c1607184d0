"""What is left of each change at the revision: which of the changed lines are whose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from bugrank.changes.splitting import Span
from bugrank.changes.squashing import Line, Squash
from bugrank.miners.lines.ledger import NONE, TELLING_CHARACTERS
from bugrank.ranking.places import PlaceToRead, Spot


class Remains:
    """`spots` are those of `whole`, the range as one commit. `line` has the real commits."""

    def __init__(self, spots: list[Spot], whole: Squash, line: Line, changes: Sequence[tuple[Span, Squash]]) -> None:
        self.spots, self._whole, self._line = spots, whole, line
        self._squashes = {span.sha: squash for span, squash in changes}
        self._change_of_commit = {line.row_of[sha]: span.sha for span, _ in changes for sha in span.commits}

    def spots_of(self, change: str) -> list[Spot]:
        return self._spots_by_change.get(change, [])

    def is_gone(self, change: str) -> bool:
        """Tell whether later changes left nothing of one."""
        squash = self._squashes[change]
        if len(self._squashes) == 1 and self._whole.paths_to_sign:
            return False
        if any(spot.added != NONE for spot in self.spots_of(change)) or self._leaves_unread(squash):
            return False
        lost = (self._hunks_removing.get(key) for key in _telling_removed_keys(squash) if not self._adders[key])
        hunks = set[int]().union(*filter(None, lost))
        if squash.code.added[squash.added].size < squash.code.removed[squash.removed].size:
            return not hunks
        # What it replaced may stay away, if whoever rewrote its lines has code of their own there now.
        rewriters = {other for key in _added_keys(squash) for other in self._removers[key]}
        return hunks <= {spot.hunk for other in rewriters for spot in self.spots_of(other) if spot.added != NONE}

    def _leaves_unread(self, squash: Squash) -> bool:
        """A file that is not at the revision may have been renamed."""
        changed, live = set(map(self._whole.path_of, self._whole.edits)), self._whole.history.live_files
        return any(path in changed if path in live else self._whole.unread_paths for path in squash.unread_paths)

    def file_fixes(self, place: PlaceToRead) -> int:
        """Count the fixes of a place's file before the change that wrote it, as that change's reasons do."""
        change = self._change_of_spot.get(place.spots[0][:2])
        return self._squashes[change].file_fixes.get(place.path, place.file_fixes) if change else place.file_fixes

    def writers(self, place: PlaceToRead) -> list[str]:
        """Name the commits of the range that wrote a place's lines, oldest first."""
        rows = {row for spot in place.spots for row in self._commits_at.get(spot[:2], ())}
        return [self._line.code.history.sha(row) for row in sorted(rows) if row in self._change_of_commit]

    @cached_property
    def _hunks_removing(self) -> dict[int, set[int]]:
        """By a line's key, where the range as a whole removes such a line."""
        code, found = self._whole.code, defaultdict(set)
        for key, hunk in zip(code.authorship.lines.key[code.removed].tolist(), code.removed_at.tolist(), strict=True):
            found[key].add(hunk)
        return dict(found)

    @cached_property
    def _adders(self) -> dict[int, list[str]]:
        return self._changes_by_key(_added_keys)

    @cached_property
    def _removers(self) -> dict[int, list[str]]:
        return self._changes_by_key(_removed_keys)

    def _changes_by_key(self, keys_of: Callable[[Squash], set[int]]) -> dict[int, list[str]]:
        found = defaultdict(list)
        for change, squash in self._squashes.items():
            for key in keys_of(squash):
                found[key].append(change)
        return found

    @cached_property
    def _commits_at(self) -> dict[tuple[str, int], tuple[int, int]]:
        """By path and line: the commit that wrote an added line, and the one that put it there as a change."""
        authorship = self._line.code.authorship
        found: dict[tuple[str, int], tuple[int, int]] = {}
        added = (spot for spot in self.spots if spot.added != NONE and self._change_of_commit)
        for path, spots in groupby(added, key=lambda spot: spot.path):
            if (live := authorship.live_lines(path)) is None:
                continue
            numbers = [spot.line for spot in spots if spot.line <= len(live)]
            lines = live[np.array(numbers, int) - 1]
            authors = authorship.authors(lines)
            # A statement that was put elsewhere keeps its author, yet is a change by whoever moved it.
            movers = np.where(authorship.lines.is_change[lines], authorship.commit_of_line[lines], authors)
            pairs = zip(authors.tolist(), movers.tolist(), strict=True)
            found |= {(path, number): pair for number, pair in zip(numbers, pairs, strict=True)}
        return found

    @cached_property
    def _change_of_spot(self) -> dict[tuple[str, int], str]:
        return {spot[:2]: change for change, spots in self._spots_by_change.items() for spot in spots}

    @cached_property
    def _spots_by_change(self) -> dict[str, list[Spot]]:
        """A line is its writer's. Where that is not known, as for a merge's, it is the last change's that added it."""
        if len(self._squashes) == 1:
            return dict.fromkeys(self._squashes, self.spots)
        found = defaultdict(list)
        for spot in self.spots:
            candidates = (self._removers if spot.added == NONE else self._adders)[spot.key]
            rows = self._commits_at.get(spot[:2], ()) if spot.added != NONE else ()
            writers = [self._change_of_commit[row] for row in rows if row in self._change_of_commit]
            in_both = [change for change in writers if change in candidates]
            # A line that was only laid out anew since has another key, but still its writer.
            for change in set(in_both or candidates[-1:] or writers):
                found[change].append(spot)
        return found


def _added_keys(squash: Squash) -> set[int]:
    return set(squash.code.authorship.lines.key[squash.code.added[squash.added]].tolist())


def _removed_keys(squash: Squash) -> set[int]:
    return set(squash.code.authorship.lines.key[squash.code.removed[squash.removed]].tolist())


def _telling_removed_keys(squash: Squash) -> set[int]:
    """Leave out the short lines, which any change may remove."""
    lines, removed = squash.code.authorship.lines, squash.code.removed[squash.removed]
    length = lines.length[removed]
    return set(lines.key[removed[length >= min(TELLING_CHARACTERS, length.max(initial=0))]].tolist())
