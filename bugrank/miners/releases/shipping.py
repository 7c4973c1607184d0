"""Which release first shipped a commit."""

from bisect import bisect_left
from collections.abc import Sequence

from bugrank.miners.history.history import History
from bugrank.miners.releases.tags import Releases


class Shipping:
    """A release on a branch holds what the main line had when that branch left it. Cherry-picks are not seen."""

    def __init__(self, history: History, tag_globs: Sequence[str] = ()) -> None:
        self._history = history
        self._names: list[str] = []
        self._reaches: list[int] = []  # the newest main-line commit in each release that went further than any before
        releases = Releases(history.repository, history.revision, tag_globs).until(history.revision)
        for release, reach in zip(releases, history.branch_points([each.commit for each in releases]), strict=True):
            if reach is not None and reach > max(self._reaches[-1:], default=-1):
                self._names.append(release.name)
                self._reaches.append(reach)

    def first_with_bug(self, cause: int, fix: int) -> str | None:
        """Name the first release that has the cause, unless it has the fix too."""
        first, mended = (bisect_left(self._reaches, self._history.landing[commit]) for commit in (cause, fix))
        return self._names[first] if first < mended else None
