"""Which files that were not read may have given lines to those that were. The text of their diffs tells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from bugrank.extractors.comments import SPACE
from bugrank.extractors.pairs import distinct
from bugrank.miners.git.hunks import parse_bare_hunks, without_signs
from bugrank.miners.git.scratch import scratch_on
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.matching.moves import may_be_a_move
from bugrank.miners.lines.patches import diff_edits

# A line that was edited on its way came with those around it.
_LINES_AROUND = 8


def donor_edits(authorship: Authorship, lines: np.ndarray) -> np.ndarray:
    """Find the edits that were left out, and that removed code which came in beside one of these lines."""
    history, edits = authorship.history, authorship.history.log.edits
    has_text = (np.minimum(edits.old_size, edits.new_size) >= 0) & (edits.old_size > 0)
    has_text &= np.maximum(edits.old_size, edits.new_size) <= MAX_FOLLOWED_BYTES
    others = np.flatnonzero(authorship.left_out & edits.edited & has_text)
    positions = _arrivals(authorship, lines, edits.commit[others])
    if not positions:
        return others[:0]
    others = others[np.isin(edits.commit[others], edits.commit[list(positions)])]
    with scratch_on(history.repository, history.revision) as scratch:
        patches = diff_edits(scratch, history, np.append(others, list(positions)))
    runs = defaultdict[int, set[bytes]](set)  # by commit
    for edit, own in positions.items():
        runs[edits.commit[edit]].update(_runs_around(patches[edit], own))

    def removes_one(edit: int) -> bool:
        removed = b"".join(_plain_lines(b"".join(hunk.removed for hunk in parse_bare_hunks(patches[edit]))))
        return any(run in removed for run in runs[edits.commit[edit]])

    return np.array(list(filter(removes_one, others.tolist())), int)


def with_earlier_forms(authorship: Authorship, lines: np.ndarray, past: np.ndarray | None = None) -> np.ndarray:
    """List lines as first written, with all that they rewrote. `past` marks the only commits to go back over."""
    found = [lines[:0]]
    while len(lines := lines[lines != NONE]):
        lines = distinct(authorship.lines.origin[lines])
        found.append(lines := lines[lines != NONE])
        lines = authorship.lines.replaced[lines if past is None else lines[past[authorship.commit_of_line[lines]]]]
    return np.concatenate(found)


def _arrivals(authorship: Authorship, lines: np.ndarray, commits: np.ndarray) -> dict[int, list[int]]:
    """Find where some commits wrote the lines, moved them or put them back: by edit, the positions in its version."""
    is_wanted = np.zeros(authorship.line_count + 1, bool)
    is_wanted[with_earlier_forms(authorship, lines, past=authorship.history.is_ignored)] = True
    added, place = authorship.additions
    chosen = is_wanted[authorship.lines.origin[added]] & np.isin(authorship.commit_of_place[place], commits)
    added, place = added[chosen], place[chosen]
    positions = authorship.place_column("position")[place] + added - authorship.place_column("first_line")[place]
    found = defaultdict(list)
    for edit, position in zip(authorship.edit_of_place[place].tolist(), positions.tolist(), strict=True):
        found[edit].append(position)
    return found


def _runs_around(patch: bytes, positions: list[int]) -> Iterator[bytes]:
    """Yield the shortest runs of added lines that could be a move, near some rising positions."""
    for hunk in parse_bare_hunks(patch):
        first, last = np.searchsorted(positions, [hunk.position, hunk.position + hunk.size])
        if first == last:
            continue
        added, done = hunk.added.split(b"\n")[1:], 0
        for at in (position - hunk.position for position in positions[first:last]):
            if at >= done:
                done = at + _LINES_AROUND
                near = added[max(at - _LINES_AROUND, 0) : done + _LINES_AROUND]
                yield from _shortest_runs(_plain_lines(b"\n".join([b"", *near])))


def _shortest_runs(lines: list[bytes]) -> Iterator[bytes]:
    for start in range(len(lines)):
        run = b""
        for count, line in enumerate(lines[start:], 1):
            run += line
            if may_be_a_move(count, len(run)):
                yield run
                break


def _plain_lines(side: bytes) -> list[bytes]:
    """Take one side of a hunk without its white space, and without blank lines."""
    return without_signs(side).translate(None, SPACE).split() if side else []
