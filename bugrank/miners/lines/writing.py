"""Entering a version's lines in the ledger: from a diff against its base, or from its text and older versions."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bugrank.extractors.alignment import differences, places_of
from bugrank.extractors.comments import CLOSED, IN_COMMENT, Code, read_code
from bugrank.extractors.endings import UNKNOWN, Dialect, script_dialect
from bugrank.extractors.form.gists import gists_of
from bugrank.extractors.inline_tests import may_open_tests
from bugrank.extractors.kinds import kinds_of
from bugrank.extractors.pairs import pair_keys
from bugrank.extractors.sources import source_text
from bugrank.extractors.versions import code_of, without_version_numbers
from bugrank.miners.git.hunks import BareHunk, without_signs
from bugrank.miners.lines.ledger import LARGEST_BYTE, NONE, Ledger, column

_CONDITION = re.compile(
    rb"[\s}]*+(?:(?:(?:els?e?\s?)?if|unless|while|until|for|foreach|case|when|switch|match|catch|except|rescue|guard)\b"
    rb"|[^&|?]*+(?:&&|\|\||\? ))"
)
_NO_LINE = array("i", [NONE])
# How many places of a repeated line are tried as the start of a run.
_STARTS_TRIED = 4


class Text(NamedTuple):
    lines: list[bytes]
    code: Code
    dialect: Dialect


def add_lines(ledger: Ledger, texts: Sequence[bytes], code: Code, dialect: Dialect, author_known: bool = True) -> int:
    """Enter lines as newly written, and give the number of the first. `describe_lines` does the rest."""
    lines, count = ledger.lines, len(texts)
    first = len(lines.key)
    # Arrays take bytes and other arrays whole, but any other numbers one by one.
    lines.origin += ledger.run(first, count) if author_known else _NO_LINE * count
    lines.key.fromlist(list(map(crc32, code.lines, code.open_after)))
    lines.length.frombytes(_lengths(code.lines).data)
    lines.open_after.frombytes(bytes(code.open_after))
    lines.indent.frombytes(_indents(texts).data)
    has_condition = [bool(kept and _CONDITION.match(text)) for text, kept in zip(texts, code.lines, strict=True)]
    lines.has_condition.frombytes(bytes(has_condition))
    ledger.undescribed.append((dialect, code.lines))
    return first


def describe_lines(ledger: Ledger) -> None:
    """Fill the columns that only a line's code decides. Lines recur, so a whole batch is quicker than its versions."""
    code = [line for _, own in ledger.undescribed for line in own]
    dialects = list(dict.fromkeys(dialect for dialect, _ in ledger.undescribed))
    numbers = [dialects.index(dialect) for dialect, _ in ledger.undescribed]
    dialect_of_line = np.repeat(numbers, [len(own) for _, own in ledger.undescribed])
    kinds, gists = np.zeros(len(code), np.uint8), np.zeros(len(code), np.uint32)
    opens_test = np.zeros(len(code), np.uint8)
    for number, dialect in enumerate(dialects):
        rows, place_of = np.flatnonzero(dialect_of_line == number), dict[bytes, int]()
        places = np.array([place_of.setdefault(code[row], len(place_of)) for row in rows.tolist()], int)
        different = list(place_of)
        kinds[rows] = np.frombuffer(kinds_of(different, dialect), np.uint8)[places]
        gists[rows] = gists_of(different, dialect)[places]
        opens_test[rows] = np.frombuffer(may_open_tests(different), np.uint8)[places]
    ledger.lines.kind.frombytes(kinds.tobytes())
    ledger.lines.gist.frombytes(gists.tobytes())
    ledger.lines.may_open_test.frombytes(opens_test.tobytes())
    ledger.lines.in_test.frombytes(bytes(len(code)))
    ledger.undescribed.clear()


def line_keys(content: bytes, dialect: Dialect) -> np.ndarray:
    """Give the key that each line of a file would get in the ledger."""
    dialect = script_dialect(content) if dialect == UNKNOWN else dialect
    return np.array(list(map(crc32, *_read_whole(source_text(content, dialect) or b"", dialect).code)), np.uint32)


def _read_whole(text: bytes, dialect: Dialect) -> Text:
    return Text(_lines_of(text), code_of(text.removesuffix(b"\n"), dialect) if text else Code([], []), dialect)


def _lines_of(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _lengths(code: list[bytes]) -> np.ndarray:
    return _as_bytes(list(map(len, code)))


def _indents(texts: Sequence[bytes]) -> np.ndarray:
    return _as_bytes([len(text) - len(text.lstrip()) for text in texts])


def _as_bytes(numbers: list[int]) -> np.ndarray:
    try:
        return np.frombuffer(bytes(numbers), np.uint8)
    except ValueError:
        return np.minimum(numbers, LARGEST_BYTE).astype(np.uint8)


def read_hunks(ledger: Ledger, base: array[int], hunks: list[BareHunk], dialect: Dialect) -> Text | None:
    """Read the lines that the hunks add. None if one opens or closes a comment or string around other lines."""
    if not hunks or hunks[-1].end > len(base):
        return None
    if len(hunks) > 1 and (together := _read_together(ledger, base, hunks, dialect)):
        return together
    open_after, texts, code, states = ledger.lines.open_after, [], [], []
    for start, end, _, _, _, added in hunks:
        state = open_after[base[start - 1]] if start else CLOSED
        if added:
            texts.append(without_signs(added))
            own_code, own_states = read_code(texts[-1], dialect, state)
            code += own_code
            states += own_states
            state = states[-1]
        before = open_after[base[end - 1]] if end else CLOSED
        if state != before and max(state, before) >= IN_COMMENT.start and end < len(base):
            return None
    return Text(b"\n".join(texts).split(b"\n") if texts else [], Code(without_version_numbers(code), states), dialect)


def _read_together(ledger: Ledger, base: array[int], hunks: list[BareHunk], dialect: Dialect) -> Text | None:
    """Read the hunks as one text, which is quicker. That works if nothing is open at any edge of one."""
    open_after, text = ledger.lines.open_after, b"".join([hunk.added for hunk in hunks])
    if not text or any(open_after[base[edge - 1]] != CLOSED for hunk in hunks for edge in hunk[:2] if edge):
        return None
    text = without_signs(text)
    code = code_of(text, dialect)
    if any(code.open_after[end - 1] != CLOSED for end in accumulate(hunk.size for hunk in hunks) if end):
        return None
    return Text(text.split(b"\n"), code, dialect)


def compare_texts(
    ledger: Ledger, base: array[int], old_text: bytes, new_text: bytes, dialect: Dialect
) -> tuple[list[BareHunk], Text]:
    """Make the hunks where git's will not do. A line also differs if it now reads otherwise, as inside a comment."""
    old_lines, (new_lines, (code, open_after), _) = _lines_of(old_text), _read_whole(new_text, dialect)
    old = zip(old_lines, column(ledger.lines.key)[column(base)].tolist(), strict=True)
    new = zip(new_lines, map(crc32, code, open_after), strict=True)
    hunks, added = [], Text([], Code([], []), dialect)
    for start, end, position, after in differences(list(old), list(new)):
        removed = b"".join(b"\n-" + line for line in old_lines[start:end])
        hunks.append(BareHunk(start, end, position, after - position, removed))
        added.lines.extend(new_lines[position:after])
        added.code.lines.extend(code[position:after])
        added.code.open_after.extend(open_after[position:after])
    return hunks, added


def write_hunks(ledger: Ledger, hunks: list[BareHunk], added: Text) -> None:
    """Make the open version of its base and these hunks, all of whose lines are new."""
    first = add_lines(ledger, *added)
    for start, end, _, size, _, _ in hunks:
        ledger.splices.extend((start, end, first, size))
        first += size


def write_merged_hunks(
    ledger: Ledger, base: array[int], hunks: list[BareHunk], added: Text, branches: list[array[int]]
) -> None:
    """Make the open version of its base and a merge's hunks. Their lines are a branch's, where one has them."""
    is_kept = np.ones(len(base), bool)
    for hunk in hunks:
        is_kept[hunk.start : hunk.end] = False
    kept = column(base)[is_kept]
    sources = [lines[~np.isin(lines, kept, kind="table")] for lines in map(column, [*branches, base])]
    lines, done = _find_lines(ledger, added, sources, author_known=True), 0
    for hunk in hunks:
        _splice(ledger, hunk.start, hunk.end, lines[done : done + hunk.size])
        done += hunk.size


def assemble(ledger: Ledger, text: bytes, dialect: Dialect, sources: list[array[int]], author_known: bool) -> None:
    """Make the open version of the longest runs that it shares with the sources. Other lines are new."""
    if text:
        _splice(ledger, 0, 0, _find_lines(ledger, _read_whole(text, dialect), list(map(column, sources)), author_known))


def _splice(ledger: Ledger, start: int, end: int, lines: list[int]) -> None:
    """Put lines in the place of base[start:end], as runs of rising numbers."""
    runs = [0, *(at for at in range(1, len(lines)) if lines[at] != lines[at - 1] + 1), len(lines)]
    for first, after in pairwise(runs):
        ledger.splices.extend((start, end, lines[first] if lines else 0, after - first))
        start = end


def _find_lines(ledger: Ledger, text: Text, sources: list[np.ndarray], author_known: bool) -> list[int]:
    """Number each line of a text: as in the source that shares the longest run with it, or else as a new line."""
    code, open_after = text.code
    marks = _marks(np.array(list(map(crc32, code, open_after))), _indents(text.lines), _lengths(code))
    columns = (ledger.lines.key, ledger.lines.indent, ledger.lines.length)
    theirs = [_Source(lines, _marks(*(column(values)[lines] for values in columns))) for lines in sources]
    known = set().union(*(source.places for source in theirs))
    lines: list[int] = []
    while (at := len(lines)) < len(marks):
        if marks[at] in known:
            (count, start), source = max(
                ((each.longest_run(marks, at), each) for each in theirs), key=lambda run: run[0][0]
            )
            lines += source.take(start, count)
        else:
            end = next((later for later in range(at, len(marks)) if marks[later] in known), len(marks))
            first = add_lines(
                ledger, text.lines[at:end], Code(code[at:end], open_after[at:end]), text.dialect, author_known
            )
            lines += range(first, first + end - at)
    return lines


def _marks(keys: np.ndarray, indents: np.ndarray, lengths: np.ndarray) -> list[int]:
    """A line can stand for another only at the same indentation, since that may be code."""
    return pair_keys(indents * (lengths > 0), keys).tolist()


class _Source:
    """An older version, from which runs of lines are taken."""

    def __init__(self, lines: np.ndarray, marks: list[int]) -> None:
        self._lines, self._marks, self._cursor = lines, marks, 0
        self.places = places_of(marks)

    def longest_run(self, marks: list[int], at: int) -> tuple[int, int]:
        """Find the length and the start of a run that equals marks[at:]. Look first after the last that was taken."""
        places, best = self.places.get(marks[at], []), (0, 0)
        for first in (bisect_left(places, self._cursor), 0):
            end = 0
            for _ in range(_STARTS_TRIED):
                if (first := bisect_left(places, end, first)) == len(places):
                    break
                count = self._equal_length(marks, at, start := places[first])
                best, end = max(best, (count, start), key=itemgetter(0)), start + count
            if best[0] > 1:
                break
        return best

    def _equal_length(self, marks: list[int], at: int, start: int) -> int:
        own, count, limit = self._marks, 1, min(len(marks) - at, len(self._marks) - start)
        while count + 32 <= limit and marks[at + count : at + count + 32] == own[start + count : start + count + 32]:
            count += 32
        while count < limit and marks[at + count] == own[start + count]:
            count += 1
        return count

    def take(self, start: int, count: int) -> list[int]:
        if count > 1:
            self._cursor = start + count
        return self._lines[start : start + count].tolist()
