"""The timeline of classes or functions at any main-line revision of one history."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress
from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import first_of_each
from bugrank.extractors.timeline import Changes, Timeline, Versions
from bugrank.miners.git.diffs import blob_starts
from bugrank.miners.history.file_timeline import changes_table
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import Ledger, column
from bugrank.miners.lines.window import read_window
from bugrank.miners.units.following import Step, Walk
from bugrank.miners.units.parsing import UnitParser, Units, has_grammar

YEAR = 365 * DAY
# Whole years read before the last date whose horizon has passed.
YEARS_READ = 3
# A busy repository's window is shortened by whole years until it holds no more.
MAX_EDITS_READ = 100_000
_FROM_THE_ROOT = -1
_REMEMBERED_PASSES = 2


class _Pass(NamedTuple):
    end: int  # the last commit that it read
    ledger: Ledger


class UnitMiner:
    """Each method takes `history` itself or one of its earlier views, and then sees only what that view does."""

    def __init__(self, history: History, kind: str, cache: Cache, progress: Progress) -> None:
        self.history, self.kind, self._cache, self._progress = history, kind, cache, progress
        self._parser = UnitParser(history.repository, cache, progress)
        self._passes: dict[tuple[int, bytes], _Pass] = {}  # by start and followed paths
        self._last: tuple[History, Units, Ledger] | None = None

    def timeline(self, view: History, as_check: bool) -> tuple[Timeline, Units]:
        """Follow the view's units back. Those that are gone by then have no part in it."""
        units, ledger = self._read(view, as_check)
        authorship, start = Authorship(view, ledger), self._first_row(view)
        self._progress(f"Following each {self.kind}")
        walk = Walk(authorship, units, _live_lines(authorship, units), backwards=True)
        steps = list(walk.steps(start, len(view.log)))[::-1]
        began = int(view.clock[max(start, 0)])
        return Timeline(_changes(view, steps), _versions(view, units, walk, steps, began), began, view.now), units

    def changes_after(self, commit: int) -> Changes:
        """Follow the units of that commit through the horizon after it."""
        history = self.history
        if not self._last or len(self._last[0].log) != commit + 1:
            self._read(history.until(commit), as_check=False)
        assert self._last
        view, units, ledger = self._last
        end = self._last_landing(view.now)
        later = Authorship(history.until(end), ledger)
        lines = _first_read_later(view, units, later) | _live_lines(Authorship(view, ledger), units)
        walk = Walk(later, units, lines, backwards=False)
        return _changes(history, walk.steps(commit, end))

    def _read(self, view: History, as_check: bool) -> tuple[Units, Ledger]:
        """Parse the view's files, and follow its lines from where its check starts, so that one pass serves both."""
        start, check = self._first_row(view), None if as_check else view.horizons_ago(1)
        if check is not None:
            start = min(start, self._first_row(view.until(check)))
        followed = self._followed(view)
        with view.repository.objects.meanwhile(lambda: self._parser.units(view, self.kind)) as parsing:
            ledger = self._ledger(view, start, followed)
            self._last = view, parsing.result(), ledger
        return self._last[1:]

    def is_cut_short(self, view: History) -> bool:
        usual = view.row_at(_first_years(view)[0])
        return self._first_row(view) > (_FROM_THE_ROOT if usual is None else usual)

    def _first_row(self, view: History) -> int:
        edits, years = view.log.edits, _first_years(view)
        times = view.clock[edits.commit[self._followed(view)[edits.new_path]]]
        row = view.row_at(next((time for time in years if (times > time).sum() <= MAX_EDITS_READ), years[-1]))
        return _FROM_THE_ROOT if row is None else row

    def _last_landing(self, time: int) -> int:
        """Find where the last work landed that was done within a horizon of that time."""
        history = self.history
        return int(history.landing[history.worked <= time + history.settings.horizon * DAY].max())

    def _ledger(self, view: History, start: int, followed: np.ndarray) -> Ledger:
        """Read on from the start, as far as any cut-off of the view's year will ask."""
        end = self._last_landing(_first_years(view).stop + YEAR + view.settings.horizon * DAY)
        key = start, followed.tobytes()
        if (known := self._passes.pop(key, None)) is None or known.end < end:
            history = self.history if end == len(self.history.log) - 1 else self.history.until(end)
            followed = np.append(followed[: len(history.log.paths)], False)
            known = _Pass(end, read_window(history, start, followed, self._cache, self._progress).ledger)
        self._passes = dict([*self._passes.items(), (key, known)][-_REMEMBERED_PASSES:])
        return known.ledger

    def _followed(self, view: History) -> np.ndarray:
        """For each path, and last for NO_PATH: source in a language that is parsed.

        A path's name is enough, beside the view's rules: those change, and cut-offs should share a ledger.
        """
        roles = np.concatenate([view.roles[:-1], self.history.roles[len(view.roles) - 1 :]])
        return ((roles == Role.PRODUCT) | self._is_named_as_product) & self._has_grammar

    @cached_property
    def _has_grammar(self) -> np.ndarray:
        return np.array([*map(has_grammar, self.history.log.paths), False])

    @cached_property
    def _is_named_as_product(self) -> np.ndarray:
        return np.array([*(conventional_role(path) is Role.PRODUCT for path in self.history.log.paths), False])


def _first_years(view: History) -> range:
    """List when reading may start, best first. Whole years, so that cut-offs share them."""
    last_labelled = (view.now - view.settings.horizon * DAY) // YEAR * YEAR
    return range(last_labelled - YEARS_READ * YEAR, last_labelled, YEAR)


def _live_lines(authorship: Authorship, units: Units) -> dict[str, np.ndarray]:
    found = ((path, authorship.live_lines(path)) for path, numbers in units.in_file.items() if numbers)
    return {path: lines for path, lines in found if lines is not None}


def _first_read_later(view: History, units: Units, later: Authorship) -> dict[str, np.ndarray]:
    """Find files by their content. One that lay unchanged until the cut-off enters the ledger with its next edit."""
    ledger, tree = later.ledger, view.repository.tree(view.revision)
    first, end = np.searchsorted(column(ledger.versions.edit), [len(view.files), len(later.history.files)]).tolist()
    first_with = {ledger.versions.blob[at]: at for at in reversed(range(first, end)) if ledger.versions.readable[at]}
    starts = blob_starts(np.array([bytes.fromhex(tree[path]) for path in units.in_file], "S8")).tolist()
    found = zip(units.in_file, starts, strict=True)
    return {path: column(ledger.lines_of(first_with[blob])) for path, blob in found if blob in first_with}


def _changes(history: History, steps: Iterable[Step]) -> Changes:
    """Only somebody's work counts, as for files: no merge, bot or shallow boundary."""
    listed = [(edit, step.unit, step.growth, step.on_both_sides) for step in steps for edit in step.edits]
    table = np.array(listed, np.int32).reshape(-1, 4)
    edit, unit, growth, existed = table[np.isin(table[:, 0], history.product_work)].T
    commit = history.log.edits.commit[edit]
    once = np.sort(first_of_each(commit, unit))
    return changes_table(history, unit[once], commit[once], growth[once], existed[once].astype(bool))


def _versions(view: History, units: Units, walk: Walk, steps: list[Step], began: int) -> Versions:
    """Give each unit a version for every landing that changed it. Its path is today's throughout."""
    number_of = {path: number for number, path in enumerate(view.log.paths)}
    paths = np.array([number_of[path] for path in units.paths], np.int32)
    files = np.array([view.live_files[path] for path in units.paths], np.int32)
    commit, unit, size = np.array([step[:3] for step in steps], np.int32).reshape(-1, 3).T
    last = np.sort(len(steps) - 1 - first_of_each(view.landing[commit][::-1], unit[::-1]))
    time, unit, size = view.clock[commit[last]], unit[last], size[last]

    # A unit that no commit was seen to make is as old as its file, or as the window.
    born = np.full(view.files.max(initial=0) + 1, view.now)
    np.minimum.at(born, view.files[view.files >= 0], view.clock[view.log.edits.commit[view.files >= 0]])
    born = np.maximum(born[files], began)
    np.minimum.at(born, unit, time)
    older = np.flatnonzero(~np.array(walk.ended, bool))
    time, unit = np.concatenate([born[older], time]), np.concatenate([older, unit])
    size = np.concatenate([np.array(walk.sizes, np.int32)[older], size])

    order = np.argsort(time, kind="stable")
    time, unit, size = time[order], unit[order], size[order]
    return Versions(unit, time, np.ones(len(unit), bool), size, paths[unit], files[unit])
