"""Questions to a ledger: who wrote a line, what a commit changed, and which lines a file has."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.miners.history.history import History
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.roles import Role
from bugrank.miners.lines.ledger import CONTEXT, NONE, Ledger, column


class LineColumns(NamedTuple):
    """The columns of `ledger.Lines`, through NumPy. They have no entry for NONE."""

    origin: np.ndarray
    replaced: np.ndarray
    key: np.ndarray
    length: np.ndarray
    kept_start: np.ndarray
    kept_end: np.ndarray
    open_after: np.ndarray
    indent: np.ndarray
    kind: np.ndarray
    gist: np.ndarray
    has_condition: np.ndarray
    may_open_test: np.ndarray
    in_test: np.ndarray
    is_change: np.ndarray
    repeated_edit: np.ndarray
    contents: np.ndarray


class Authorship:
    """Arrays by line have a last entry for NONE. The history may be an earlier view than the ledger's.

    `left_out` marks the edits of product source that were not read, if there are any. Where those are all up to some
    commit, that is `last_unread`, and it stands for the author of every older line.
    """

    def __init__(
        self, history: History, ledger: Ledger, left_out: np.ndarray | None = None, last_unread: int = NONE
    ) -> None:
        self.history, self.ledger, self.last_unread = history, ledger, last_unread
        self.is_whole, edits = left_out is None, len(history.log.edits.commit)
        self.left_out = np.zeros(edits, bool) if left_out is None else left_out[:edits]
        versions = ledger.versions
        self._versions = int(np.searchsorted(column(versions.edit), len(history.log.edits.commit)))
        has_all = self._versions == len(versions.edit)
        self.line_count = len(ledger.lines.key) if has_all else versions.first_line[self._versions]
        self._places = int(np.searchsorted(column(ledger.places.version), self._versions))
        self._removals = int(np.searchsorted(column(ledger.removals.place), self._places))

    def until(self, commit: int) -> Authorship:
        return self.seen_from(self.history.until(commit))

    def seen_from(self, history: History) -> Authorship:
        """Take a history with which this one starts."""
        return Authorship(history, self.ledger, None if self.is_whole else self.left_out, self.last_unread)

    @cached_property
    def lines(self) -> LineColumns:
        return LineColumns(
            **{name: column(values)[: self.line_count] for name, values in vars(self.ledger.lines).items()}
        )

    @cached_property
    def edit_of_line(self) -> np.ndarray:
        versions = self.ledger.versions
        counts = np.diff(column(versions.first_line)[: self._versions], append=self.line_count)
        return np.repeat(column(versions.edit)[: self._versions], counts)

    @cached_property
    def commit_of_line(self) -> np.ndarray:
        """For each line, the commit whose diff added it, be that only by a move."""
        return np.append(self.history.log.edits.commit[self.edit_of_line], np.int32(NONE))

    def origins(self, lines: np.ndarray) -> np.ndarray:
        """Trace lines to where they were first written, past moves, layout and ignored commits."""
        origin, replaced = self.lines.origin, self.lines.replaced
        found = np.where(lines == NONE, NONE, origin[lines])
        ignored = np.append(self.history.is_ignored, False)
        while len(passed := np.flatnonzero(ignored[self.commit_of_line[found]])):
            earlier = replaced[found[passed]]
            found[passed] = np.where(earlier == NONE, NONE, origin[earlier])
        return found

    def authors(self, lines: np.ndarray) -> np.ndarray:
        """Name the commit that wrote each line; NONE where that lies beyond what the clone holds."""
        commits = self.commit_of_line[self.origins(lines)]
        if self.last_unread != NONE:
            return np.where((commits == NONE) & (lines != NONE), self.last_unread, commits)
        return np.where(self.history.is_boundary[commits], NONE, commits)

    def is_reworded(self, lines: np.ndarray) -> np.ndarray:
        """Tell for each line whether a third or more of it is as in the line that it replaced."""
        kept = self.lines.kept_start[lines].astype(np.int16) + self.lines.kept_end[lines]
        return 3 * kept > self.lines.length[lines]

    def lines_after(self, edit: int) -> np.ndarray | None:
        """List the file's lines as an edit left them, or None if they were not followed or could not be read."""
        version = self.ledger.version_after[edit]
        if version == NONE or not self.ledger.versions.readable[version]:
            return None
        return column(self.ledger.lines_of(version))

    def live_lines(self, path: str) -> np.ndarray | None:
        """List a file's lines at the history's revision."""
        file = self.history.live_files.get(path)
        return None if file is None else self.lines_after(self._last_edits[file])

    @cached_property
    def _last_edits(self) -> dict[int, int]:
        files, last_edits = self.history.landed_versions
        return dict(zip(files.tolist(), last_edits.tolist(), strict=True))

    @cached_property
    def edit_of_place(self) -> np.ndarray:
        return column(self.ledger.versions.edit)[column(self.ledger.places.version)[: self._places]]

    @cached_property
    def commit_of_place(self) -> np.ndarray:
        return self.history.log.edits.commit[self.edit_of_place]

    @cached_property
    def in_product(self) -> np.ndarray:
        """For each edit, whether it is of product source by the revision's rules."""
        return self.history.roles[self.history.log.edits.path] == Role.PRODUCT

    def place_column(self, name: str) -> np.ndarray:
        return column(getattr(self.ledger.places, name))[: self._places]

    @property
    def context(self) -> np.ndarray:
        """For each place, the lines above it and those below it."""
        return column(self.ledger.context).reshape(-1, 2 * CONTEXT)[: self._places]

    @property
    def removals(self) -> tuple[np.ndarray, np.ndarray]:
        """Each line of code that was removed or rewritten, and its place."""
        return column(self.ledger.removals.line)[: self._removals], column(self.ledger.removals.place)[: self._removals]

    @property
    def repeated_edit_of_removal(self) -> np.ndarray:
        return column(self.ledger.removals.repeated_edit)[: self._removals]

    @cached_property
    def additions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each line that is a change of code, and its place."""
        lines = np.flatnonzero(self.lines.is_change).astype(np.int32)
        filled = np.flatnonzero(self.place_column("lines")).astype(np.int32)
        return lines, filled[np.searchsorted(self.place_column("first_line")[filled], lines, side="right") - 1]

    @cached_property
    def added_and_reworded(self) -> tuple[np.ndarray, np.ndarray]:
        """For each commit, how many lines of code it changed, and how many of those it only reworded."""
        added, place = self.additions
        commit, commits = self.commit_of_place[place], len(self.history.log)
        return np.bincount(commit, minlength=commits), np.bincount(commit[self.is_reworded(added)], minlength=commits)

    @cached_property
    def unread_edits(self) -> np.ndarray:
        """The edits of product source whose lines are unknown: a version is missing, binary or too large."""
        versions, edits = self.ledger.versions, self.history.log.edits
        unreadable = column(versions.readable)[: self._versions] == 0
        unread = np.zeros(len(edits.commit), bool)
        unread[column(versions.edit)[: self._versions][unreadable]] = True
        unread |= (np.minimum(edits.old_size, edits.new_size) < 0) & edits.edited
        unread |= (column(self.ledger.version_after)[: len(unread)] == NONE) & (edits.new_path >= 0)
        by_merge = self.history.log.commits.is_merge[edits.commit]
        changed = edits.edited & (edits.new_path >= 0) & (self.history.files != NO_FILE) & ~by_merge
        return np.flatnonzero(unread & changed & self.in_product & ~self.left_out)
