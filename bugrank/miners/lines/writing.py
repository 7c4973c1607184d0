"""Entering a version's lines in the ledger: from a diff against its base, or from its text and older versions."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bugrank.extractors.comments import CLOSED, CONTINUED, Code, read_code
from bugrank.extractors.endings import Dialect
from bugrank.extractors.inline_tests import may_open_tests
from bugrank.extractors.versions import without_version_numbers
from bugrank.miners.git.hunks import BareHunk, without_signs
from bugrank.miners.lines.ledger import LARGEST_BYTE, NONE, Ledger, column
from bugrank.miners.lines.replacements import code_of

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


def add_lines(ledger: Ledger, texts: Sequence[bytes], code: Code, author_known: bool = True) -> int:
    """Enter lines as newly written, and give the number of the first."""
    lines, count = ledger.lines, len(texts)
    first, nothing, zeros = len(lines.key), _NO_LINE * count, bytes(count)
    # Arrays take bytes and other arrays whole, but any other numbers one by one.
    lines.origin += ledger.run(first, count) if author_known else nothing
    lines.replaced += nothing
    lines.key.fromlist(list(map(crc32, code.lines, code.open_after)))
    lines.length.frombytes(_as_bytes(list(map(len, code.lines))))
    lines.open_after.frombytes(bytes(code.open_after))
    lines.indent.frombytes(_as_bytes([len(text) - len(text.lstrip()) for text in texts]))
    has_condition = [bool(kept and _CONDITION.match(text)) for text, kept in zip(texts, code.lines, strict=True)]
    lines.has_condition.frombytes(bytes(has_condition))
    lines.may_open_test.frombytes(may_open_tests(code.lines))
    for values in (lines.kept_start, lines.kept_end, lines.in_test, lines.is_change):
        values.frombytes(zeros)
    return first


def line_keys(content: bytes, dialect: Dialect) -> np.ndarray:
    """Give the key that each line of a file would get in the ledger."""
    return np.array(list(map(crc32, *code_of(content.removesuffix(b"\n"), dialect))), np.uint32)


def _as_bytes(numbers: list[int]) -> bytes:
    try:
        return bytes(numbers)
    except ValueError:
        return bytes(min(number, LARGEST_BYTE) for number in numbers)


def read_hunks(ledger: Ledger, base: array[int], hunks: list[BareHunk], dialect: Dialect) -> Text | None:
    """Read the lines that the hunks add. None if one opens or closes a comment or string around other lines."""
    if not hunks or hunks[-1].end > len(base):
        return None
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
        if state != before and max(state, before) > CONTINUED and end < len(base):
            return None
    return Text(b"\n".join(texts).split(b"\n") if texts else [], Code(without_version_numbers(code), states))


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


def assemble(ledger: Ledger, content: bytes, dialect: Dialect, sources: list[array[int]], author_known: bool) -> None:
    """Make the open version of the longest runs that it shares with the sources. Other lines are new."""
    if content:
        text = content.removesuffix(b"\n")
        whole = Text(text.split(b"\n"), code_of(text, dialect))
        _splice(ledger, 0, 0, _find_lines(ledger, whole, list(map(column, sources)), author_known))


def _splice(ledger: Ledger, start: int, end: int, lines: list[int]) -> None:
    """Put lines in the place of base[start:end], as runs of rising numbers."""
    runs = [0, *(at for at in range(1, len(lines)) if lines[at] != lines[at - 1] + 1), len(lines)]
    for first, after in pairwise(runs):
        ledger.splices.extend((start, end, lines[first] if lines else 0, after - first))
        start = end


def _find_lines(ledger: Ledger, text: Text, sources: list[np.ndarray], author_known: bool) -> list[int]:
    """Number each line of a text: as in the source that shares the longest run with it, or else as a new line."""
    code, open_after = text.code
    keys = list(map(crc32, code, open_after))
    source_keys = [column(ledger.lines.key)[source].tolist() for source in sources]
    known = set().union(*source_keys)
    cursors = [0] * len(sources)
    lines: list[int] = []
    while (at := len(lines)) < len(keys):
        if keys[at] in known:
            runs = [_longest_run(keys, at, theirs, cursor) for theirs, cursor in zip(source_keys, cursors, strict=True)]
            source = max(range(len(runs)), key=lambda number: runs[number][0])
            count, start = runs[source]
            lines += sources[source][start : start + count].tolist()
            if count > 1:
                cursors[source] = start + count
        else:
            end = next((later for later in range(at, len(keys)) if keys[later] in known), len(keys))
            first = add_lines(ledger, text.lines[at:end], Code(code[at:end], open_after[at:end]), author_known)
            lines += range(first, first + end - at)
    return lines


def _longest_run(keys: list[int], at: int, theirs: list[int], cursor: int) -> tuple[int, int]:
    """Find the length and the start of a run in `theirs` that equals keys[at:], looking from the cursor on."""
    best = (0, 0)
    for start in (cursor, 0):
        for _ in range(_STARTS_TRIED):
            try:
                start = theirs.index(keys[at], start)
            except ValueError:
                break
            count, limit = 1, min(len(keys) - at, len(theirs) - start)
            while (
                count + 32 <= limit and keys[at + count : at + count + 32] == theirs[start + count : start + count + 32]
            ):
                count += 32
            while count < limit and keys[at + count] == theirs[start + count]:
                count += 1
            if count > best[0]:
                best = (count, start)
            start += count
        if best[0] > 1:
            break
    return best


def hunks_between(ledger: Ledger, version: int, base: array[int]) -> list[BareHunk]:
    """Describe an assembled version as a diff would: each run of new lines, and each run of lost ones."""
    lines, old = column(ledger.lines_of(version)), column(base)
    kept = np.flatnonzero(lines < ledger.versions.first_line[version])
    order = np.argsort(old, kind="stable")
    starts = np.append(0, order[np.searchsorted(old, lines[kept], side="right", sorter=order) - 1] + 1)
    positions, afters = np.append(0, kept + 1), np.append(kept, len(lines))
    is_lost = np.append(~np.isin(old, lines), False)
    differs = is_lost[starts] | (afters > positions)
    lost, hunks = set(old[is_lost[:-1]].tolist()), []
    for start, position, after in np.column_stack([starts, positions, afters])[differs].tolist():
        end = start
        while end < len(base) and base[end] in lost:
            end += 1
        lost.difference_update(base[start:end])
        hunks.append(BareHunk(start, end, position, after - position))
    return hunks
