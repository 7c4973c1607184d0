"""What to read in a change: its places, in the order that finds most bugs for each line read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugrank.common.weights import read_weights
from bugrank.common.wording import count, shortened
from bugrank.extractors.pairs import rows_with
from bugrank.miners.history.file_past import dated_commit
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import LEAST_REPEATS, NONE

WEIGHTS = Path(__file__).with_name("line_weights.tsv")
# Finding one's way at a new place takes about as long as reading this many lines.
CONTEXT_LINES = 6
_LONGEST_PLACE = 24
_LONGEST_SUBJECT = 72


class Spot(NamedTuple):
    """A line that a change added, or a gap where it only removed some."""

    path: str
    line: int  # from 1, in the change's last version of the file. For a gap, the line before
    bugs: float  # expected, on a scale that serves only to compare places
    added: int  # into the change's added lines; NONE for a gap
    removed: int  # how many lines the gap lost
    key: int  # of the line, or of the longest that the gap lost
    hunk: int  # the ledger's place
    repeated_edit: int  # as in the ledger


class PlaceToRead(NamedTuple):
    """Spots that stand together."""

    path: str
    line: int
    end_line: int
    spots: list[Spot]
    reasons: list[str]
    file_fixes: int  # in the two years before
    repeats: int = 0  # if it is the example of a repeated edit, how many places have that

    @property
    def changed(self) -> list[int]:
        return sorted({spot.line for spot in self.spots})

    @property
    def cost(self) -> int:
        return self.end_line - self.line + 1 + CONTEXT_LINES


def line_features(code: ChangedCode) -> dict[str, np.ndarray]:
    return {name: np.log1p(values.astype(float)) for name, values in code.line_facts().items()}


def expected_bugs(code: ChangedCode) -> np.ndarray:
    """For each added line, how many fixes to expect there."""
    weights = read_weights(WEIGHTS)
    return np.exp(weights["constant"] + sum(weights[name] * values for name, values in line_features(code).items()))


def changed_spots(code: ChangedCode, as_written: ChangedCode | None = None) -> list[Spot]:
    """List the spots of one commit's code. If it is a squash, `as_written` has the real commits, which tell more."""
    authorship, log = code.authorship, code.history.log
    bugs = expected_bugs(code)
    written_bugs = expected_bugs(as_written) if as_written else bugs
    edit_of = authorship.edit_of_place[code.added_at]
    spots = []
    for edit in np.unique(edit_of).tolist():
        if (lines := authorship.lines_after(edit)) is None:
            continue
        path, added = log.paths[log.edits.new_path[edit]], np.flatnonzero(edit_of == edit)
        order = np.argsort(lines)
        positions = order[np.searchsorted(lines, code.added[added], sorter=order)]
        expected = _as_written(as_written, written_bugs, path, positions, bugs[added]) if as_written else bugs[added]
        keys, repeated = (
            values[code.added[added]] for values in (authorship.lines.key, authorship.lines.repeated_edit)
        )
        columns = (positions + 1, expected, added, np.zeros_like(added), keys, code.added_at[added], repeated)
        spots += [Spot(path, *row) for row in zip(*(values.tolist() for values in columns), strict=True)]
    return sorted([*spots, *_gaps(code, usual_bugs=float(np.median(bugs)) if len(bugs) else 1)])


def _gaps(code: ChangedCode, usual_bugs: float) -> Iterator[Spot]:
    """No line is left to learn from where code was only removed, so that counts as an ordinary line or a few."""
    authorship, log = code.authorship, code.history.log
    hunks, starts, sizes = np.unique(code.removed_at, return_index=True, return_counts=True)
    is_bare = ~np.isin(hunks, code.added_at)
    for hunk, start, size in zip(
        hunks[is_bare].tolist(), starts[is_bare].tolist(), sizes[is_bare].tolist(), strict=True
    ):
        path = log.edits.new_path[authorship.edit_of_place[hunk]]
        if path >= 0:
            lost = code.removed[start : start + size]
            key = int(authorship.lines.key[lost[authorship.lines.length[lost].argmax()]])
            line = max(authorship.ledger.places.position[hunk], 1)
            repeated = int(code.repeated_edit_of_removed[start])
            yield Spot(log.paths[path], line, usual_bugs * np.log2(1 + size), NONE, size, key, hunk, repeated)


def places_to_read(code: ChangedCode, spots: list[Spot]) -> list[PlaceToRead]:
    """Join some of the code's spots into places, in reading order. A repeated edit has one, after all the others."""
    counts = Counter(spot.repeated_edit for spot in spots if spot.repeated_edit)
    repeated = [spot for spot in spots if counts[spot.repeated_edit] >= LEAST_REPEATS]
    examples = [_place(code, piece)._replace(repeats=counts[piece[0].repeated_edit]) for piece in _examples(repeated)]
    others = (spot for spot in spots if counts[spot.repeated_edit] < LEAST_REPEATS)
    files = (list(own) for _, own in groupby(others, key=lambda spot: spot.path))
    places = [_place(code, piece) for own in files for piece in _pieces(own)]

    def order(place: PlaceToRead) -> tuple[float, str, int]:
        return -round(sum(spot.bugs for spot in place.spots) / place.cost, 12), place.path, place.line

    return [*sorted(places, key=order), *sorted(examples, key=lambda place: -place.repeats)]


def _examples(spots: list[Spot]) -> list[list[Spot]]:
    """Take the first copy of each repeated edit. The lines of a repeated hunk have numbers that rise by one."""
    firsts = sorted({spot.repeated_edit: spot for spot in reversed(spots)}.values())
    runs = groupby(enumerate(firsts), key=lambda row: (row[1].hunk, row[1].repeated_edit - row[0]))
    return [[spot for _, spot in run] for _, run in runs]


def within_budget(places: list[PlaceToRead], budget: int) -> list[PlaceToRead]:
    """Take places in order while their lines, with those around them, fit. The first is cut to fit."""
    fitting = int(np.searchsorted(np.cumsum([place.cost for place in places]), budget, side="right"))
    if fitting or not places:
        return places[:fitting]
    return [places[0]._replace(end_line=min(places[0].end_line, places[0].line + budget - 1))]


def _as_written(
    code: ChangedCode, bugs: np.ndarray, path: str, positions: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Look lines up by their position in the file. Those that the commits do not explain keep their other value."""
    lines = code.authorship.live_lines(path)
    if lines is None or not len(code.added) or positions.max(initial=0) >= len(lines):
        return others
    origins = code.authorship.origins(lines[positions])
    at = np.minimum(np.searchsorted(code.added, origins), len(code.added) - 1)
    return np.where(code.added[at] == origins, bugs[at], others)


def _pieces(spots: list[Spot]) -> Iterator[list[Spot]]:
    """Join spots where reading on is cheaper than starting anew, and cut a long run into even parts."""
    starts = [at for at, spot in enumerate(spots) if not at or spot.line - spots[at - 1].line > CONTEXT_LINES]
    for start, end in zip(starts, [*starts[1:], len(spots)], strict=True):
        first, length = spots[start].line, spots[end - 1].line - spots[start].line + 1
        parts: dict[int, list[Spot]] = {}
        for spot in spots[start:end]:
            parts.setdefault((spot.line - first) * -(-length // _LONGEST_PLACE) // length, []).append(spot)
        yield from parts.values()


def _place(code: ChangedCode, spots: list[Spot]) -> PlaceToRead:
    first, file_fixes = spots[0], int(code.fixes_before_place[spots[0].hunk])
    return PlaceToRead(first.path, first.line, spots[-1].line, spots, _reasons(code, spots), file_fixes)


def _reasons(code: ChangedCode, spots: list[Spot]) -> list[str]:
    authorship, history = code.authorship, code.history
    added = np.array([spot.added for spot in spots if spot.added != NONE], int)
    lines, reasons = code.added[added], []
    replaced = authorship.lines.replaced[lines]
    if len(lines):
        in_new_file = history.log.edits.old_path[authorship.edit_of_place[spots[0].hunk]] < 0
        how = "in a new file" if in_new_file else "added" if (replaced == NONE).all() else "changed"
        reasons.append(f"{count(len(lines), 'line')} of code {how}")
    if removed := sum(spot.removed for spot in spots):
        reasons.append(f"{removed:,} removed" if len(lines) else f"{count(removed, 'line')} of code removed")
    if conditions := int(authorship.lines.has_condition[lines].sum()):
        reasons.append(count(conditions, "condition"))
    if named := _newest_fix(code, replaced, code.added_by[added]):
        reasons.append(f"rewrites code of {named}")
    else:
        gaps = [rows_with(code.removed_at, spot.hunk) for spot in spots if spot.removed]
        lost = np.array([row for gap in gaps for row in range(gap.start, gap.stop)], int)
        if named := _newest_fix(code, code.removed[lost], code.removed_by[lost]):
            reasons.append(f"removes code of {named}")
    return reasons


def _newest_fix(code: ChangedCode, lines: np.ndarray, changed_by: np.ndarray) -> str | None:
    """Name the last fix that wrote one of some lines."""
    if not len(of_fixes := lines[code.written_by_fix(lines, changed_by)]):
        return None
    fix = dated_commit(code.history, int(code.history.marking_fix_of[code.authorship.authors(of_fixes).max()]))
    return f"the fix {fix['sha'][:10]} of {fix['landed'][:10]} ({shortened(fix['subject'], _LONGEST_SUBJECT)})"
