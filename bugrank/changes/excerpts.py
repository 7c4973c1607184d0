"""The diff around each place and note, for the pages."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial
from textwrap import dedent
from typing import NamedTuple

from bugrank.changes.judgement import Change, Judgement
from bugrank.common.wording import path_bytes, shortened, valid_text
from bugrank.documents.excerpts import MOST_EXCERPTS, DiffLine, Excerpt
from bugrank.documents.notes import NOTES_ON_FIXES, Note
from bugrank.extractors.notebooks import code_in_place, is_notebook
from bugrank.extractors.text import decode
from bugrank.miners.git.hunks import BareHunk, diff_blobs
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.file_past import dated_commit
from bugrank.ranking.places import PlaceToRead

_CONTEXT_LINES = 3
# The limits of one diff: lines of the revision, removed lines, and characters in a line.
_MOST_LINES, _MOST_REMOVED, _LONGEST_LINE = 40, 40, 300


class Wanted(NamedTuple):
    """Lines of the revision that a page is to show."""

    path: str  # as a document spells it
    line: int
    end_line: int
    commits: Sequence[str] = ()


class _Versions(NamedTuple):
    old: list[str]
    new: list[str]
    hunks: list[BareHunk]


def of_notes(notes: Iterable[Note]) -> list[Wanted]:
    on_fixes = (note for note in notes if note["kind"] in NOTES_ON_FIXES)
    return [Wanted(note["path"], line, line) for note in on_fixes if (line := note["line"])]


def of_places(judgement: Judgement, places: Sequence[PlaceToRead], changes: Sequence[Change]) -> list[Wanted]:
    """`changes` are those that the places come from."""
    return [
        Wanted(valid_text(place.path), place.line, place.end_line, _commits_of(judgement, place, changes))
        for place in places[:MOST_EXCERPTS]
    ]


def excerpts(judgement: Judgement, wanted: Sequence[Wanted]) -> list[Excerpt]:
    """Cut out the first `MOST_EXCERPTS`. Lines of a file that cannot be read get none."""
    whole, history = judgement.whole, judgement.study.history
    changed = {valid_text(whole.path_of(edit)): whole.history.log.blobs(edit) for edit in whole.edits}
    versions_of = cache(partial(_versions, judgement, changed))
    wanted = wanted[:MOST_EXCERPTS]
    row_of = history.rows_of(sha for each in wanted for sha in each.commits)
    found: list[Excerpt] = []
    for path, line, end_line, shas in wanted:
        if versions := versions_of(path):
            diff, left_out = _around(versions, line, end_line)
            commits = [dated_commit(history, row_of[sha]) for sha in shas if sha in row_of]
            found.append(
                Excerpt(path=path, line=line, end_line=end_line, commits=commits, diff=diff, left_out=left_out)
            )
    return found


def _commits_of(judgement: Judgement, place: PlaceToRead, changes: Sequence[Change]) -> list[str]:
    """A removed line has no writer, so a place of those alone is credited to its change, if that is one landing."""
    if writers := judgement.remains.writers(place):
        return writers
    spans = (change.span for change in changes if place.spots[0] in judgement.remains.spots_of(change.span.sha))
    is_release = judgement.base.scope == "release"
    return [span.sha for span in spans if is_release or (list(span.commits) == [span.sha] == [judgement.tip])]


def _versions(judgement: Judgement, changed: dict[str, tuple[str, str]], path: str) -> _Versions | None:
    scratch = judgement.squasher.scratch
    if path in changed:
        blobs = changed[path]
    elif blob := scratch.repository.tree(judgement.tip).get(decode_path(path_bytes(path))):
        blobs = blob, blob
    else:
        return None
    old, new = (scratch.repository.read_blob(blob) if blob else b"" for blob in blobs)
    if old is None or new is None:
        return None
    sides = _lines(path, old), _lines(path, new)
    # Git compares the lines as they are shown, whatever their encoding and line ends were.
    ids = (scratch.write("blob", "".join(f"{line}\n" for line in side).encode(errors="replace")) for side in sides)
    return _Versions(*sides, diff_blobs(scratch.repository, *ids))


def _lines(path: str, content: bytes) -> list[str]:
    code = (code_in_place(content) if is_notebook(path) else None) or content
    return [line.removesuffix("\r") for line in decode(code).removesuffix("\n").split("\n")] if code else []


def _around(versions: _Versions, line: int, end_line: int) -> tuple[list[DiffLine], int]:
    """Give the diff of some lines with their context, and how many removed lines it has no room for."""
    old, new, hunks = versions
    first = max(min(line, len(new)) - 1 - _CONTEXT_LINES, 0)
    last = min(end_line + _CONTEXT_LINES, first + _MOST_LINES, len(new))
    removed_before: dict[int, range] = {}
    added: set[int] = set()
    for hunk in hunks:
        shown = range(max(hunk.position, first), min(hunk.position + hunk.size, last))
        added.update(shown)
        # Of a long rewrite that starts further up, the old lines that stood about here.
        if shown or (not hunk.size and first <= hunk.position <= last):
            removed_before[shown.start] = range(hunk.start + shown.start - hunk.position, hunk.end)
    # The room goes first to what the place itself lost, and then to its context.
    room, left_out = _MOST_REMOVED, 0
    for at in sorted(removed_before, key=lambda at: (not line - 1 <= at <= end_line, at)):
        kept = removed_before[at][:room]
        room, left_out = room - len(kept), left_out + len(removed_before[at]) - len(kept)
        removed_before[at] = kept
    diff = []
    for at in range(first, last + 1):
        diff += [_diff_line("-", old, index) for index in removed_before.get(at, ())]
        if at < last:
            diff.append(_diff_line("+" if at in added else " ", new, at))
    # The indentation that all the lines share would only take room.
    for row, text in zip(diff, dedent("\n".join(row["text"] for row in diff)).split("\n"), strict=False):
        row["text"] = text
    return diff, left_out


def _diff_line(sign: str, lines: list[str], index: int) -> DiffLine:
    return {"sign": sign, "number": index + 1, "text": shortened(lines[index].expandtabs(4), _LONGEST_LINE)}
