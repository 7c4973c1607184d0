"""The tables that history metrics are made from. A unit is a file, a class or a function, numbered from 0."""

from dataclasses import dataclass

import numpy as np

UNKNOWN_SIZE = -1


@dataclass(frozen=True)
class Changes:
    """A row for each time that a commit changed a unit, oldest first."""

    unit: np.ndarray
    commit: np.ndarray  # its row in the log; a branch's commits can land after newer ones
    time: np.ndarray  # when the work was done
    fix: np.ndarray  # the row of the fix that this change marks the unit for, or -1; once for each unit and fix
    reported: np.ndarray  # when that fix's bug was filed
    spread: np.ndarray  # product files in the commit
    growth: np.ndarray  # bytes added less bytes removed
    author: np.ndarray
    with_test: np.ndarray


@dataclass(frozen=True)
class Versions:
    """A row for each new state of a unit, oldest first."""

    unit: np.ndarray
    time: np.ndarray
    ranked: np.ndarray  # False once it is deleted, and while it is not product source
    size: np.ndarray  # bytes, or UNKNOWN_SIZE
    path: np.ndarray  # into the log's paths
    group: np.ndarray  # a file's folder; a class's or function's file


@dataclass(frozen=True)
class Timeline:
    changes: Changes
    versions: Versions
    start: int
    now: int

    @property
    def unit_count(self) -> int:
        return 1 + int(self.versions.unit.max(initial=-1))
