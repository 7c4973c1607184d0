"""A pass over the last years only. Classes and functions are followed by it."""

from functools import partial

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress
from bugrank.miners.git.diffs import NEW
from bugrank.miners.history.history import History
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.batch_texts import Edit
from bugrank.miners.lines.diffing import SKIPPED, UNREADABLE
from bugrank.miners.lines.following import Follower
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.reading import Saved, kinds_of_edits, read_edits


class _WindowFollower(Follower):
    # To a unit, code that comes back is new code.
    restores_authors = False

    def _edited(self, edit: Edit) -> int:
        """A file that comes back after its deletion gets its old lines again."""
        if edit.old_path < 0 and edit.kind != UNREADABLE:
            same, versions = self._index.newest_with(edit.new_blob), self._ledger.versions
            was_its_own = same != NONE and self._history.files[versions.edit[same]] == edit.file
            if (earlier := same if was_its_own else self._index.on_main_line(edit)) != NONE:
                return self._assembled(edit, NEW, [earlier], author_known=True)
        return super()._edited(edit)

    def _assembled(self, edit: Edit, side: int, sides: list[int], author_known: bool) -> int:
        """Lines from before the window are their own origin, so that they too can be followed when they move."""
        return super()._assembled(edit, side, sides, author_known=True)


def read_window(history: History, after: int, followed: np.ndarray, cache: Cache, progress: Progress) -> Authorship:
    """Follow the paths marked in `followed` through the commits after one. It cannot tell who wrote older lines."""
    edits = history.log.edits
    kinds = kinds_of_edits(history, followed)
    kinds[edits.commit <= after] = SKIPPED
    start = history.sha(after) if after >= 0 else None
    key = ["window", start, history.repository.identity(), sorted(history.repository.shallow)]
    save = partial(cache.write, "history", key) if cache.folder else None
    return read_edits(history, kinds, Saved.from_bytes(cache.read("history", key)), progress, save, _WindowFollower)
