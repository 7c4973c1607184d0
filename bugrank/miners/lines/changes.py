"""What commits did to product code, line by line. This is the one rule for changed code.

Comments, form, moved definitions, the project's version and tests inside product files are not in it. An edit that is
repeated is changed code everywhere, but counts once for a change's chance.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.extractors.days import DAY
from bugrank.extractors.kinds import Kind
from bugrank.extractors.line_contents import unpacked
from bugrank.extractors.pairs import count_distinct, first_of_each, pair_keys
from bugrank.miners.history.history import History
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import NONE

RECENT_FIXES = 730 * DAY
NEVER = np.iinfo(np.int32).max


class Grouping(NamedTuple):
    """Which commits make up each change, and when it is judged."""

    change_of: np.ndarray  # for each commit, or -1
    judged_at: np.ndarray  # for each change, a main-line commit


def landing_bases(history: History) -> np.ndarray:
    """For each commit, the main-line commit that its landing came after, or -1."""
    return history.landing - history.log.commits.brought[history.landing] - 1


class ChangedCode:
    """The lines that the commits from `first` on added and removed.

    `base_of` gives each commit the last one before its change. Only the fixes up to there count as earlier ones.
    """

    def __init__(self, authorship: Authorship, first: int = 0, base_of: np.ndarray | None = None) -> None:
        self.authorship, self.history = authorship, authorship.history
        history, commit_of = self.history, authorship.commit_of_place
        self.base_of = landing_bases(history) if base_of is None else base_of
        no_work = history.is_ignored | history.is_boundary | history.log.commits.is_merge
        counted = (commit_of >= first) & ~no_work[commit_of] & authorship.in_product[authorship.edit_of_place]
        counted &= self._in_folder(authorship)

        def product_code(lines: np.ndarray, places: np.ndarray, *more: np.ndarray) -> Iterator[np.ndarray]:
            chosen = np.flatnonzero(counted[places])
            chosen = chosen[authorship.lines.in_test[lines[chosen]] == 0]
            return (values[chosen] for values in (lines, places, *more))

        self.added, self.added_at = product_code(*authorship.additions)
        self.removed, self.removed_at, self.repeated_edit_of_removed = product_code(
            *authorship.removals, authorship.repeated_edit_of_removal
        )
        self.added_by, self.removed_by = commit_of[self.added_at], commit_of[self.removed_at]
        self._counted_places = np.flatnonzero(counted)

    def _in_folder(self, authorship: Authorship) -> np.ndarray:
        """A folder's changes are judged, and compared, as if the rest of the repository were not there."""
        log, folder = self.history.log, self.history.repository.folder
        inside = np.array([path.startswith(folder) for path in log.paths], bool)
        return inside[log.edits.path[authorship.edit_of_place]]

    @cached_property
    def commits(self) -> np.ndarray:
        """The commits that changed code."""
        return np.union1d(self.added_by, self.removed_by)

    def each_commit(self, commits: np.ndarray, judged_at: np.ndarray) -> Grouping:
        change_of = np.full(len(self.history.log), -1)
        change_of[commits] = np.arange(len(commits))
        return Grouping(change_of, judged_at)

    def each_landing(self, commits: np.ndarray) -> Grouping:
        """Take the commits that reached the main line together for one change, judged as it landed."""
        landings, change = np.unique(self.history.landing[commits], return_inverse=True)
        change_of = np.full(len(self.history.log), -1)
        change_of[commits] = change
        return Grouping(change_of, landings)

    @cached_property
    def added_until(self) -> np.ndarray:
        """For each added line, the commit that next removed or rewrote it, or NEVER."""
        removals = np.sort(pair_keys(self.authorship.origins(self.removed), self.removed_by))
        origins = self.authorship.origins(self.added)
        following = np.searchsorted(removals, pair_keys(origins, self.added_by), side="right")
        origin, commit = np.divmod(np.append(removals, -(2**40))[following], 2**32)
        return np.where((origin == origins) & (origins != NONE), commit, NEVER)

    @cached_property
    def file_of_place(self) -> np.ndarray:
        return self.history.files[self.authorship.edit_of_place]

    @cached_property
    def fixes_before_place(self) -> np.ndarray:
        """For each counted place, how many fixes its file had in the two years before its change."""
        history, places = self.history, self._counted_places
        commits = history.log.edits.commit[history.product_work]
        marks = history.marking_fix_of[commits] >= 0
        known = np.sort(pair_keys(history.files[history.product_work][marks], commits[marks]))
        base = self.base_of[self.authorship.commit_of_place[places]]
        start = np.searchsorted(history.clock, history.clock[np.maximum(base, 0)] - RECENT_FIXES)
        files = self.file_of_place[places]
        first, last = (np.searchsorted(known, pair_keys(files, edge)) for edge in (start, base + 1))
        fixes = np.zeros(len(self.file_of_place), int)
        fixes[places] = np.maximum(last - first, 0)
        return fixes

    def written_by_fix(self, lines: np.ndarray, seen_from: np.ndarray) -> np.ndarray:
        """Tell for each line whether a fix wrote it before the change of the commit beside it in `seen_from`."""
        authors = self.authorship.authors(lines)
        return (authors != NONE) & (authors <= self.base_of[seen_from]) & (self.history.marking_fix_of[authors] >= 0)

    def facts(self, grouping: Grouping) -> dict[str, np.ndarray]:
        """Count, for each change, what of it is still there when it is judged."""
        authorship, size = self.authorship, len(grouping.judged_at)
        of_added, of_removed = grouping.change_of[self.added_by], grouping.change_of[self.removed_by]
        live = (of_added >= 0) & (self.added_until > np.append(grouping.judged_at, 0)[of_added])
        authors = authorship.authors(self.removed)
        own = (authors != NONE) & (grouping.change_of[authors] == of_removed)
        is_lost = (of_removed >= 0) & ~own
        added_again = _repeats(of_added, authorship.lines.repeated_edit[self.added] * live)
        removed_again = _repeats(of_removed, self.repeated_edit_of_removed * is_lost)
        is_rewritten, live, is_lost = (of_added >= 0) & ~live, live & ~added_again, is_lost & ~removed_again
        added, added_at, change = self.added[live], self.added_at[live], of_added[live]
        removed, removed_at, removing = self.removed[is_lost], self.removed_at[is_lost], of_removed[is_lost]

        def total(changes: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(changes, values, size)

        # A condition that stands all over a change is one decision.
        distinct = np.zeros(len(added), bool)
        distinct[first_of_each(change, authorship.lines.key[added] >> 1)] = True
        places, changes = np.concatenate([added_at, removed_at]), np.concatenate([change, removing])
        files = first_of_each(changes, self.file_of_place[places])
        most_fixes = np.zeros(size)
        np.maximum.at(most_fixes, changes[files], self.fixes_before_place[places[files]])
        return {
            "added": total(change),
            "conditions": total(change, authorship.lines.has_condition[added] * distinct),
            "reworded": total(change, authorship.is_reworded(added)),
            "removed": total(removing),
            "removed_from_fixes": total(removing, self.written_by_fix(removed, self.removed_by[is_lost])),
            "places": count_distinct(places, changes, size),
            "files": total(changes[files]),
            "file_fixes": most_fixes,
            "already_rewritten": total(of_added[is_rewritten]),
            "repeats": np.maximum(total(of_added[added_again]), total(of_removed[removed_again])),
        }

    def all_lines_added(self, grouping: Grouping) -> np.ndarray:
        """Count each change's added lines of product source as a plain diff does: comments and moves too."""
        authorship, size = self.authorship, len(grouping.judged_at)
        counted = authorship.in_product[authorship.edit_of_line]
        change = grouping.change_of[authorship.commit_of_line[:-1][counted]]
        return np.bincount(change[change >= 0], minlength=size)

    def line_facts(self) -> dict[str, np.ndarray]:
        """Describe each added line as it was written."""
        authorship, added = self.authorship, self.added
        length, replaced = authorship.lines.length[added], authorship.lines.replaced[added]
        edit = authorship.edit_of_place[self.added_at]
        edits, kind, indent = self.history.log.edits, authorship.lines.kind[added], authorship.lines.indent[added]
        _, twin, twins = np.unique(
            pair_keys(self.added_by, authorship.lines.key[added] >> 1), return_inverse=True, return_counts=True
        )
        removed_in_place = np.bincount(self.removed_at, minlength=len(self.file_of_place))
        return {
            "length": length,
            "has_condition": authorship.lines.has_condition[added],
            "indent": indent,
            "rewrites": replaced != NONE,
            "reworded": authorship.is_reworded(added),
            "rewrites_fix": self.written_by_fix(replaced, self.added_by),
            "twins": twins[twin],
            "in_place": np.bincount(self.added_at)[self.added_at],
            "removed_in_place": removed_in_place[self.added_at],
            "in_file": np.bincount(edit)[edit],
            "in_commit": np.bincount(self.added_by)[self.added_by],
            "conditions_in_place": np.bincount(self.added_at, authorship.lines.has_condition[added])[self.added_at],
            "file_bytes": np.maximum(edits.new_size[edit], 0),
            "file_fixes": self.fixes_before_place[self.added_at],
            **unpacked(authorship.lines.contents[added]),
            "is_import": kind == Kind.IMPORT,
            "is_annotation": kind == Kind.ANNOTATION,
            "is_declaration": (kind == Kind.DECLARATION) & (indent == 0),
            "is_signature": np.isin(kind, (Kind.TYPE, Kind.FUNCTION)) | ((kind == Kind.SIGNATURE) & (indent == 0)),
        }


def _repeats(changes: np.ndarray, repeated_edit: np.ndarray) -> np.ndarray:
    """Mark the lines whose edit an earlier line of the same change has too."""
    is_repeat = repeated_edit != 0
    rows = np.flatnonzero(is_repeat)
    is_repeat[rows[first_of_each(changes[rows], repeated_edit[rows])]] = False
    return is_repeat
