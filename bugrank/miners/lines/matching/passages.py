"""The closer look at a version: its passages are compared as tokens, without what a formatter may change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from bugrank.extractors.comments import AFTER_HEAD, CLOSED, IN_COMMENT
from bugrank.extractors.form.canonical import Comparison, canonical_tokens, compare_form
from bugrank.extractors.kinds import Kind
from bugrank.extractors.layout import same_indentation
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.matching.replacements import Replacements

# If one hunk in so many looks like a formatter's work, the file's other hunks may hold some too.
_HUNKS_FOR_A_SUSPECT = 3
_ROWS_SEARCHED = 40
# No line inside brackets looks like this, unless it follows a comma or an opening bracket.
_PYTHON_STATEMENT = re.compile(
    rb"\s*(?:(?:return|raise|assert|try|with|while|del|pass|except|elif|finally|break|continue)\b"
    rb"|(?:if|for|else)\b[^#\"']*:\s*$|[\w.]+ [-+|]?= )"
)


class Suspects(NamedTuple):
    of_form: np.ndarray  # for each hunk, whether it may change only the form
    of_depth: np.ndarray  # for each hunk, whether it may put a statement into another block
    was_entry: np.ndarray  # for each added line that is only indented anew, the removed one; else NONE


class _Passage(NamedTuple):
    """Some hunks with the rows around them, from the start of one definition or statement to that of another."""

    hunks: range
    old_rows: range
    new_rows: range


def compare_passages(hunks: Replacements, version: int, texts: tuple[bytes, bytes], suspects: Suspects) -> None:
    own = hunks.of_version(version)
    dialect, files = hunks.dialects[own.start], hunks.files(version)
    rows_of_text = [text.split(b"\n") for text in texts]
    if any(len(rows) < len(lines) for rows, lines in zip(rows_of_text, files, strict=True)):
        return  # the clone lacks a version
    is_formatted = _HUNKS_FOR_A_SUSPECT * suspects.of_form[own].sum() >= len(own)
    for passage in _passages(hunks, own, files[1], rows_of_text[1]):
        old, new = (side.left_in(passage.hunks) for side in (hunks.removed, hunks.added))
        of_form = suspects.of_form[passage.hunks].any() or (is_formatted and len(old) and len(new))
        of_depth = suspects.of_depth[passage.hunks].any() and not hunks.changes_blocks(passage.hunks)
        if not of_form and not of_depth:
            continue
        before, after = (
            b"\n".join(text[rows.start : rows.stop]) for text, rows in zip(rows_of_text, passage[1:], strict=True)
        )
        if of_depth and dialect.layout == "columns" and not same_indentation(before, after, dialect):
            _shift(hunks, hunks.added.of_hunks(passage.hunks), suspects)
        comparison = compare_form(canonical_tokens(before, dialect), canonical_tokens(after, dialect))
        if of_form:
            _link_unchanged(hunks, passage, comparison, files[0])
        if not hunks.changes_blocks(passage.hunks):
            nested = [row for each in comparison.differences if each.is_nesting for row in (each.near, *each.new_rows)]
            entries = hunks.added.of_hunks(passage.hunks)
            _shift(hunks, entries[np.isin(hunks.added.row[entries] - passage.new_rows.start, nested)], suspects)


def _passages(hunks: Replacements, own: range, new: np.ndarray, texts: list[bytes]) -> Iterator[_Passage]:
    """Cut a file at the heads that no hunk touches. A head is in the passages on both sides of it."""
    lines = hunks.lines
    kind, states = lines.kind[new], np.append(CLOSED, lines.open_after[new][:-1])
    is_head = (kind == Kind.TYPE) | (kind == Kind.FUNCTION) | ((kind == Kind.SIGNATURE) & (lines.indent[new] == 0))
    is_head &= states < IN_COMMENT.start
    is_kept = np.ones(len(new), bool)
    is_kept[hunks.added.row[hunks.added.of_hunks(own)]] = False
    is_head &= is_kept
    if hunks.dialects[own.start].layout == "nesting":
        may_cut = is_kept & ((states == CLOSED) | (states == AFTER_HEAD))
        is_head[list(_statements_beside(hunks, own, texts, may_cut.tolist()))] = True
    for hunk in _unfinished(hunks, own):
        is_head[hunks.position[hunk] : hunks.position[hunk + 1]] = False
    heads = np.flatnonzero(is_head)
    cuts = [0, *heads.tolist(), len(new) - 1]
    between = heads.searchsorted(hunks.position[own]).tolist()
    for cut, group in groupby(own, key=lambda hunk: between[hunk - own.start]):
        first, *_, last = list(group) * 2
        start, stop = cuts[cut], cuts[cut + 1] + 1
        old_end = hunks.start[last] + hunks.removed.bounds[last + 1] - hunks.removed.bounds[last]
        old_rows = range(
            start + hunks.start[first] - hunks.position[first],
            stop + old_end - hunks.position[last] - hunks.count[last],
        )
        yield _Passage(range(first, last + 1), old_rows, range(start, stop))


def _unfinished(hunks: Replacements, own: range) -> list[int]:
    """In a file that is only reformatted, find the hunks after which git has paired a line with the wrong twin."""
    balance = np.zeros(len(own), int)
    for sign, side in ((-1, hunks.removed), (1, hunks.added)):
        entries = side.of_hunks(own)
        np.add.at(balance, side.hunk[entries] - own.start, sign * hunks.lines.gist[side.lines[entries]].astype(int))
    return [] if balance.sum() else (own.start + np.flatnonzero(balance.cumsum())).tolist()


def _statements_beside(hunks: Replacements, own: range, texts: list[bytes], may_cut: list[bool]) -> Iterator[int]:
    """Find the nearest rows above and below each hunk that surely start a statement, so that less is compared."""
    for position, count in zip(hunks.position[own].tolist(), hunks.count[own].tolist(), strict=True):
        above, below = range(position - 1, -1, -1), range(position + count, len(may_cut))
        for rows in (above[:_ROWS_SEARCHED], below[:_ROWS_SEARCHED]):
            yield from islice((row for row in rows if may_cut[row] and _PYTHON_STATEMENT.match(texts[row])), 1)


def _link_unchanged(hunks: Replacements, passage: _Passage, comparison: Comparison, base: np.ndarray) -> None:
    """Explain the lines that no difference touches. Each difference keeps at least one line as a change."""
    old, new = (side.left_in(passage.hunks) for side in (hunks.removed, hunks.added))
    old_rows = (hunks.removed.row[old] - passage.old_rows.start).tolist()
    new_rows = (hunks.added.row[new] - passage.new_rows.start).tolist()
    if comparison.differences and sorted(hunks.removed.key[old]) == sorted(hunks.added.key[new]):
        return  # the lines are only in another order, which is for moves.py to judge
    old_left, new_left, old_changed, new_changed = set(old_rows), set(new_rows), set[int](), set[int]()
    for each in comparison.differences:
        old_changed |= each.old_rows
        new_changed |= each.new_rows
        if old_left.isdisjoint(each.old_rows) and new_left.isdisjoint(each.new_rows):
            rows, changed = (new_rows, new_changed) if new_rows else (old_rows, old_changed)
            changed.update(rows[max(int(np.searchsorted(rows, each.near)) - 1, 0) :][:1])
    source, sources = 0, []
    for row in range(len(passage.new_rows)):
        source = comparison.old_row_of.get(row, source)
        sources.append(passage.old_rows.start + source)
    same = [at for at, row in enumerate(new_rows) if row not in new_changed]
    hunks.same_lines.append(
        (base[[min(sources[new_rows[at]], len(base) - 1) for at in same]], hunks.added.lines[new[same]])
    )
    hunks.added.is_left[new[same]] = False
    hunks.removed.is_left[old] = [row in old_changed for row in old_rows]


def _shift(hunks: Replacements, entries: np.ndarray, suspects: Suspects) -> None:
    """Count as changes those of these added lines that are indented anew."""
    indented = entries[suspects.was_entry[entries] != NONE]
    hunks.shifts.append((suspects.was_entry[indented], indented))
    suspects.was_entry[indented] = NONE
