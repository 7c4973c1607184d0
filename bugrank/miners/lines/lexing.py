"""Reading the lines that one diff adds.

A hunk may start inside a comment or a string. So this takes the old version's states: a byte for each of its lines,
which says what is open after that line. See extractors/comments.py.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bugrank.extractors.alignment import differences
from bugrank.extractors.comments import CLOSED, IN_COMMENT, Code, read_code
from bugrank.extractors.endings import Dialect
from bugrank.extractors.pairs import ranges
from bugrank.extractors.versions import code_of, without_version_numbers
from bugrank.miners.git.hunks import BareHunk, parse_bare_hunks, without_signs
from bugrank.miners.lines.traits import Text, lines_of, read_whole

# The first five fields of a `BareHunk`. A plain tuple is several times quicker to send to another process.
Hunk = tuple[int, int, int, int, bytes]


class ReadDiff(NamedTuple):
    hunks: list[Hunk]
    added: Text


def read_diff(
    patch: bytes, states: bytes, dialect: Dialect, read_texts: Callable[[], Sequence[bytes | None]]
) -> ReadDiff | None:
    """`read_texts` gives the old and the new text, where the patch is not enough. None if one cannot be read."""
    hunks = parse_bare_hunks(patch)
    if added := _read_hunks(hunks, states, dialect):
        return ReadDiff([hunk[:5] for hunk in hunks], added)
    old_text, new_text = read_texts()
    if old_text is None or new_text is None:
        return None
    return _compare_texts(lines_of(old_text), read_whole(new_text, dialect), hunks, states)


def states_after(diff: ReadDiff, states: bytes) -> bytes:
    """Give the new version's states."""
    added, pieces, old_done, added_done = bytes(diff.added.code.open_after), list[bytes](), 0, 0
    for start, end, _, size, _ in diff.hunks:
        pieces += states[old_done:start], added[added_done : added_done + size]
        old_done, added_done = end, added_done + size
    return b"".join([*pieces, states[old_done:]])


def _read_hunks(hunks: list[BareHunk], states: bytes, dialect: Dialect) -> Text | None:
    """Read the lines that the hunks add. None if one opens or closes a comment or string around other lines."""
    if not hunks or hunks[-1].end > len(states):
        return None
    open_before = bytes([CLOSED]) + states
    if len(hunks) > 1 and (together := _read_together(hunks, open_before, dialect)):
        return together
    texts, code, open_after = [], [], []
    for start, end, _, _, _, added in hunks:
        state = open_before[start]
        if added:
            texts.append(without_signs(added))
            own_code, own_states = read_code(texts[-1], dialect, state)
            code += own_code
            open_after += own_states
            state = open_after[-1]
        was_open = open_before[end]
        if state != was_open and max(state, was_open) >= IN_COMMENT.start and end < len(states):
            return None
    return Text(b"\n".join(texts).split(b"\n") if texts else [], Code(without_version_numbers(code), open_after))


def _read_together(hunks: list[BareHunk], open_before: bytes, dialect: Dialect) -> Text | None:
    """Read the hunks as one text, which is quicker. That works if nothing is open at any edge of one."""
    text = b"".join([hunk.added for hunk in hunks])
    if not text or any(open_before[edge] != CLOSED for hunk in hunks for edge in hunk[:2]):
        return None
    text = without_signs(text)
    code = code_of(text, dialect)
    if any(code.open_after[end - 1] != CLOSED for end in accumulate(hunk.size for hunk in hunks) if end):
        return None
    return Text(text.split(b"\n"), code)


def _compare_texts(old: list[bytes], new: Text, by_git: list[BareHunk], states: bytes) -> ReadDiff:
    """Make the hunks where git's will not do. A line also differs if it now reads otherwise, as inside a comment."""
    stretches = [(hunk.start, hunk.end, hunk.position, hunk.position + hunk.size) for hunk in by_git]
    growth = sum(hunk.size - (hunk.end - hunk.start) for hunk in by_git)
    # Git sees no lines in a file of wide characters, and other ones in a notebook.
    if not by_git or len(old) + growth != len(new.lines):
        stretches = list(differences(old, new.lines))
    old_start, old_end, new_start, new_end = np.array(stretches, int).reshape(-1, 4).T
    kept_old = np.delete(np.arange(len(old)), ranges(old_start, old_end - old_start))
    kept_new = np.delete(np.arange(len(new.lines)), ranges(new_start, new_end - new_start))
    was_open, is_open = _open_literals(states), _open_literals(bytes(new.code.open_after))
    reads_the_same = (was_open[kept_old] == is_open[kept_new]) & (was_open[kept_old + 1] == is_open[kept_new + 1])
    old_edges = np.concatenate([[-1], kept_old[reads_the_same], [len(old)]])
    new_edges = np.concatenate([[-1], kept_new[reads_the_same], [len(new.lines)]])

    hunks, added = [], Text([], Code([], []))
    for gap in np.flatnonzero((np.diff(old_edges) > 1) | (np.diff(new_edges) > 1)).tolist():
        start, end = int(old_edges[gap]) + 1, int(old_edges[gap + 1])
        position, after = int(new_edges[gap]) + 1, int(new_edges[gap + 1])
        hunks.append((start, end, position, after - position, b"".join(b"\n-" + line for line in old[start:end])))
        added.lines.extend(new.lines[position:after])
        added.code.lines.extend(new.code.lines[position:after])
        added.code.open_after.extend(new.code.open_after[position:after])
    return ReadDiff(hunks, added)


def _open_literals(states: bytes) -> np.ndarray:
    """Give the comment or string that is open before each line, and after the last."""
    found = np.frombuffer(bytes([CLOSED]) + states, np.uint8)
    return np.where(found >= IN_COMMENT.start, found, CLOSED)
