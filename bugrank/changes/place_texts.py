"""What only the text at a place can tell: which edit is repeated there, and which definitions went."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bugrank.changes.squashing import Squash
from bugrank.common.cache import Cache
from bugrank.common.wording import shortened, valid_text
from bugrank.documents.review import RepeatedEdit
from bugrank.extractors.code import Outline
from bugrank.extractors.edits import replaced_parts
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.matching.repeats import STRINGS_FILLED_ANOTHER_WAY
from bugrank.miners.lines.texts import EditText, FileText, Texts
from bugrank.miners.units.outlining import outline_blobs
from bugrank.ranking.places import PlaceToRead

_MOST_EDITS_NAMED, _MOST_PARTS_NAMED, _LONGEST_PART = 10, 2, 50


def repeated_edits(whole: Squash, places: Sequence[PlaceToRead]) -> list[RepeatedEdit]:
    """Name the edits that are repeated most often, each with its example."""
    examples = [place for place in places if place.repeats][:_MOST_EDITS_NAMED]
    texts = Texts(whole.code.authorship).read(_edit_of(whole, place) for place in examples)
    return [
        RepeatedEdit(
            path=valid_text(place.path),
            line=place.line,
            places=place.repeats,
            text=f"{_what_happened(whole, place, texts[_edit_of(whole, place)])} in {place.repeats:,} places",
        )
        for place in examples
    ]


def _what_happened(whole: Squash, place: PlaceToRead, text: EditText) -> str:
    code, first = whole.code, place.spots[0]
    if first.repeated_edit == STRINGS_FILLED_ANOTHER_WAY:
        return "A string is filled in another way"
    if first.added == NONE:
        parts = [(_text_of(text.old, code.removed[code.removed_at == first.hunk]), b"")]
    else:
        added = code.added[[spot.added for spot in place.spots]]
        replaced = np.unique(code.authorship.lines.replaced[added])
        old, new = _text_of(text.old, replaced), _text_of(text.new, added)
        parts = replaced_parts(old, new) if old and len(added) == 1 else [(old, new)]
    said = [_part(old.strip(), new.strip()) for old, new in parts if old.strip() or new.strip()]
    return " and ".join(said) if 0 < len(said) <= _MOST_PARTS_NAMED else "The same edit was made"


def _part(old: bytes, new: bytes) -> str:
    before, after = (shortened(part.decode(errors="replace").replace("`", "'"), _LONGEST_PART) for part in (old, new))
    if before and after:
        return f"`{before}` became `{after}`"
    return f"`{after}` was added" if after else f"`{before}` was removed"


def _text_of(file: FileText, lines: np.ndarray) -> bytes:
    return b" ".join(file.texts[position].strip() for position in file.positions(lines))


def removed_definitions(
    whole: Squash, places: Sequence[PlaceToRead], outlines: dict[str, Outline], cache: Cache
) -> list[list[str]]:
    """Name, for each place, the outermost classes and functions that went there. `outlines` are the new versions'."""
    code, log = whole.code, whole.history.log
    removed = [code.removed[np.isin(code.removed_at, [spot.hunk for spot in place.spots])] for place in places]
    edits = {place.path: _edit_of(whole, place) for place, lines in zip(places, removed, strict=True) if len(lines)}
    before = outline_blobs(whole.history.repository, {path: log.blobs(edit)[0] for path, edit in edits.items()}, cache)
    gone = {path: _units_gone(before[path], outlines[path]) for path in edits}
    texts = Texts(code.authorship).read(edit for path, edit in edits.items() if gone[path])
    found = []
    for place, lines in zip(places, removed, strict=True):
        units = gone.get(place.path, {})
        positions = texts[edits[place.path]].old.positions(lines) if units else []
        # A long hunk is cut into several places, and its first one names what went.
        found.append([units.pop(position + 1) for position in positions if position + 1 in units])
    return found


def _units_gone(before: Outline, after: Outline) -> dict[int, str]:
    """Give their names by the line on which they started."""
    still_there = {unit.name for unit in (*after.classes, *after.functions)}
    lost = [unit for unit in (*before.classes, *before.functions) if unit.name not in still_there]
    names, end = {}, 0
    for unit in sorted(lost, key=lambda unit: (unit.line, -unit.end_line)):
        if unit.line > end:
            names[unit.line], end = unit.name, unit.end_line
    return names


def _edit_of(whole: Squash, place: PlaceToRead) -> int:
    return int(whole.code.authorship.edit_of_place[place.spots[0].hunk])
