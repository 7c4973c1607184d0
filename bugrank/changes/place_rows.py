"""Places to read, named by function, with what coverage says of them."""

from __future__ import annotations

from collections import Counter

from bugrank.changes.judgement import Judgement
from bugrank.changes.place_texts import removed_definitions
from bugrank.common.wording import first_few, valid_text, without_parameters
from bugrank.coverage.lines import Coverage
from bugrank.documents.review import PlaceRow
from bugrank.extractors.code import Outline
from bugrank.miners.units.outlining import outline_blobs
from bugrank.ranking.change_reasons import FIXES_WORTH_SAYING, earlier_fixes
from bugrank.ranking.places import PlaceToRead

_OTHER_NAMES_SHOWN, _REMOVED_NAMES_SHOWN = 2, 6


def place_rows(judgement: Judgement, places: list[PlaceToRead], coverage: Coverage | None = None) -> list[PlaceRow]:
    repository, revision, cache = judgement.squasher.scratch.repository, judgement.tip, judgement.study.cache
    blobs = {place.path: repository.tree(revision)[place.path] for place in places}
    outlines = outline_blobs(repository, blobs, cache)
    ran: dict[str, dict[int, bool]] = {}
    if coverage:
        for path, (_, content) in zip(blobs, repository.read_blobs(blobs.values()), strict=True):
            changed = [line for place in places if place.path == path for line in place.changed]
            ran[path] = coverage.ran(path, changed, content or b"")
    rows: list[PlaceRow] = []
    seen: set[str] = set()
    removed = removed_definitions(judgement.whole, places, outlines, cache)
    for rank, (place, gone) in enumerate(zip(places, removed, strict=True), 1):
        measured = [line for line in place.changed if line in ran.get(place.path, {})]
        names, reasons = _functions_of(place, outlines[place.path]), list(place.reasons)
        if gone:
            reasons.append(f"removes {_some(gone, _REMOVED_NAMES_SHOWN)}")
            if all(spot.removed for spot in place.spots):  # its line is only the one before the gap
                names = gone[:1]
        if others := names[1:]:
            reasons.append(f"also in {_some(others, _OTHER_NAMES_SHOWN)}")
        if place.repeats:
            reasons.append(f"an example of an edit that is made in {place.repeats:,} places")
        # What holds for a whole file is said once.
        if place.file_fixes >= FIXES_WORTH_SAYING and place.path not in seen:
            reasons.append(f"the file {earlier_fixes(place.file_fixes)}")
        seen.add(place.path)
        rows.append(
            {
                "rank": rank,
                "path": valid_text(place.path),
                "line": place.line,
                "end_line": place.end_line,
                "name": names[0] if names else None,
                "reasons": reasons,
                "never_ran": [line for line in measured if not ran[place.path][line]] if measured else None,
            }
        )
    return rows


def _some(names: list[str], most: int) -> str:
    return first_few([without_parameters(name) for name in names], most)


def _functions_of(place: PlaceToRead, outline: Outline) -> list[str]:
    """Name the innermost functions that hold the changed lines, or else the classes. The first holds the most."""
    for units in (outline.functions, outline.classes):
        near = [unit for unit in units if unit.line <= place.end_line and place.line <= unit.end_line]
        near.sort(key=lambda unit: unit.end_line - unit.line)
        holders = (next((unit.name for unit in near if unit.line <= at <= unit.end_line), None) for at in place.changed)
        if names := Counter(filter(None, holders)):
            return [name for name, _ in names.most_common()]
    return []
