"""Which file held each path on the main line, from which landing."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping

import numpy as np

from bugrank.extractors.pairs import pair_keys
from bugrank.miners.history.log import NO_PATH

NO_FILE = -1


class PathHolders:
    def __init__(self) -> None:
        self.current: dict[int, int] = {}  # the file at each path
        self.path_of: dict[int, int] = {}  # for each file that is alive
        self.deaths: list[tuple[int, int]] = []  # landing, file
        self._arrivals: dict[int, list[tuple[int, int]]] = {}  # by path: landing, file
        self._last_deleted: dict[int, int] = {}  # by path
        self._files = 0

    def land(self, landing: int, vacated: Iterable[int], arrivals: Mapping[int, int]) -> None:
        """Apply a main-line commit. `arrivals` has the file that comes to each path: NO_FILE for a new one."""
        leaving = {path: self.current.pop(path) for path in vacated if path in self.current}
        for file in leaving.values():
            del self.path_of[file]
        for path, file in arrivals.items():
            if file == NO_FILE or file in self.path_of:
                file = self._files
                self._files += 1
            self.current[path], self.path_of[file] = file, path
            self._arrivals.setdefault(path, []).append((landing, file))
        for path, file in leaving.items():
            if file not in self.path_of:
                self.deaths.append((landing, file))
                self._last_deleted[path] = file

    def deleted_from(self, path: int) -> int:
        """Find the last file that was deleted from a path, unless it has come back."""
        file = self._last_deleted.get(path, NO_FILE)
        return NO_FILE if file in self.path_of else file

    def was_held(self, path: int) -> bool:
        return path in self._arrivals

    def at(self, path: int, landing: int) -> int:
        """Find the file that last arrived at a path, by a landing."""
        arrivals = self._arrivals.get(path, [])
        count = bisect_right(arrivals, (landing, self._files))
        return arrivals[count - 1][1] if count else NO_FILE

    def look_up(self, paths: np.ndarray, landings: np.ndarray) -> np.ndarray:
        """Do as `at` does, for many paths."""
        arrivals = [(path, *arrival) for path in sorted(self._arrivals) for arrival in self._arrivals[path]]
        path, landing, file = np.array([(NO_PATH, 0, NO_FILE), *arrivals], np.int64).T
        found = np.searchsorted(pair_keys(path, landing), pair_keys(paths, landings), side="right") - 1
        return np.where(path[found] == paths, file[found], NO_FILE).astype(np.int32)
