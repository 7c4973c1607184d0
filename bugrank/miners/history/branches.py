"""Following files along a merged branch, to the paths under which they landed.

The merge's own diff is not enough. It misses a rename that was followed by a rewrite, and it takes two files that had
one name for one file.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bugrank.miners.history.holders import NO_FILE, PathHolders
from bugrank.miners.history.log import NO_PATH


class BranchEdit(NamedTuple):
    number: int
    base: int  # the newest landing that its commit knows of
    old_path: int
    new_path: int
    new_blob: bytes


@dataclass(eq=False)
class _Strand:
    """A file that the branch added, moved or deleted."""

    origin: int  # the main line's file; NO_FILE for one that the branch made
    is_unrelated: bool = False  # made in a history that shares no commit with the main line
    path: int = NO_PATH  # NO_PATH once it is deleted
    blob: bytes = b""
    edits: list[int] = field(default_factory=list)


class Branch:
    """The commits that one merge brought in. They are read as if each followed the one before."""

    def __init__(self, holders: PathHolders, landing: int, restored: Mapping[int, int]) -> None:
        self._holders, self._landing, self._restored = holders, landing, restored
        self._strands: list[_Strand] = []
        self._at: dict[int, _Strand] = {}
        self._left: dict[int, _Strand] = {}  # the last to leave each path

    def follow(self, edits: Iterable[BranchEdit]) -> None:
        at, left = self._at, self._left
        for edit in edits:
            _, _, old, new, blob = edit
            if old == new and old not in at and old not in left:
                continue
            strand = self._added(edit) if old == NO_PATH else self._changed(edit)
            strand.edits.append(edit.number)
            is_beside_a_move = strand.path not in (old, new, NO_PATH)
            is_beside_a_deletion = strand.path == NO_PATH and old == new
            if is_beside_a_move or is_beside_a_deletion:
                continue
            if old not in (new, NO_PATH):
                left[old] = strand
                at.pop(old, None)
            strand.path, strand.blob = new, blob
            if new != NO_PATH:
                at[new] = strand

    def _added(self, edit: BranchEdit) -> _Strand:
        if edit.new_path in self._at:
            return self._at[edit.new_path]
        deleted_from = self._restored.get(edit.number, NO_PATH)
        if deleted_from in self._left and self._left[deleted_from].path == NO_PATH:
            return self._left[deleted_from]
        return self._start(_Strand(self._holders.deleted_from(deleted_from), is_unrelated=edit.base < 0))

    def _changed(self, edit: BranchEdit) -> _Strand:
        path, holders = edit.old_path, self._holders
        if path in self._at:
            return self._at[path]
        origin = holders.at(path, edit.base)
        # A commit on a parallel line still uses the name that another has given up.
        if path in self._left and origin in (NO_FILE, self._left[path].origin):
            return self._left[path]
        return self._start(_Strand(holders.at(path, self._landing) if origin == NO_FILE else origin, path=path))

    def _start(self, strand: _Strand) -> _Strand:
        self._strands.append(strand)
        return strand

    def land(self, vacated: set[int], arrivals: dict[int, int], written: Mapping[int, list[bytes]]) -> dict[int, int]:
        """Correct what the merge's diff says, land it, and give the file of each edit that was followed.

        `written` has the old and the new blob of each path that the merge added or changed.
        """
        self._follow_moves_in_merge(arrivals, written)
        replaced = self._replaced_paths(vacated, arrivals, written)
        vacated, arrivals = vacated | replaced, arrivals | dict.fromkeys(sorted(replaced), NO_FILE)
        self._claim(vacated, arrivals)
        # The file that lost its path may have been moved aside.
        ousted = {written[path][0]: self._holders.current[path] for path in sorted(replaced)}
        placed = set(arrivals.values())
        for path in arrivals:
            if arrivals[path] == NO_FILE and (file := ousted.get(written[path][1], NO_FILE)) not in placed:
                arrivals[path] = file
        self._holders.land(self._landing, vacated, arrivals)
        files: dict[int, int] = {}
        for strand in self._strands:
            files |= dict.fromkeys(strand.edits, self._landed_as(strand, written))
        return files

    def _follow_moves_in_merge(self, arrivals: Mapping[int, int], written: Mapping[int, list[bytes]]) -> None:
        """Find files that the merge itself put elsewhere, as it does when the main line has renamed their folder."""
        unexplained = {written[path][1]: path for path in arrivals if path not in self._at}
        for path, strand in self._at.items():
            if path not in written or written[path][1] != strand.blob:
                strand.path = unexplained.pop(strand.blob, path)

    def _replaced_paths(
        self, vacated: set[int], arrivals: Mapping[int, int], written: Mapping[int, list[bytes]]
    ) -> set[int]:
        """Find the paths at which the merge seems to edit a file, but puts another in its place."""
        current, home = self._holders.current, self._holders.path_of
        taken_away = {strand.origin for strand in self._strands if strand.path != home.get(strand.origin)}
        replaced = set()
        for strand in self._at.values():
            path = strand.path
            if path in written and path not in arrivals and current[path] != strand.origin:
                moved_over_it = home.get(strand.origin) in vacated and written[path][1] == strand.blob
                if moved_over_it or current[path] in taken_away:
                    replaced.add(path)
        return replaced

    def _claim(self, vacated: set[int], arrivals: dict[int, int]) -> None:
        """Send each file that the main line lets go of to where the branch took it."""
        target = {file: path for path, file in arrivals.items()}
        for strand in self._at.values():
            file, home = strand.origin, self._holders.path_of.get(strand.origin)
            if file != NO_FILE and strand.path in arrivals and (home is None or home in vacated):
                if file in target and arrivals[target[file]] == file:
                    arrivals[target[file]] = NO_FILE
                arrivals[strand.path], target[file] = file, strand.path

    def _landed_as(self, strand: _Strand, written: Mapping[int, list[bytes]]) -> int:
        if strand.path in written:
            return self._holders.current[strand.path]
        # An unrelated history's file lost to a namesake. But a merge that changes nothing ties on an older past.
        if strand.origin != NO_FILE or (strand.is_unrelated and written):
            return strand.origin
        return self._holders.current.get(strand.path, NO_FILE)
