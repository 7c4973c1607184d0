"""Versions of units on a calendar, each labelled buggy, fixed or unlabeled."""

from dataclasses import dataclass

import numpy as np

from bugrank.common.settings import DATES, STEP
from bugrank.extractors.history import Snapshot
from bugrank.extractors.timeline import Timeline

BUGGY, FIXED, UNLABELED = 1, 0, -1
NAMES = {BUGGY: "buggy", FIXED: "fixed", UNLABELED: "unlabeled"}


@dataclass(frozen=True)
class Labels:
    label: np.ndarray
    reported: np.ndarray  # buggy, and the bug had been filed by that date: the paper's version (b)


def calendar(timeline: Timeline, horizon: int) -> list[int]:
    """The dates whose horizon, in seconds, has passed. They count from the epoch, so a new commit moves none."""
    newest = (timeline.now - horizon) // STEP * STEP
    return [date for date in range(newest - (DATES - 1) * STEP, newest + 1, STEP) if date >= timeline.start]


def label(timeline: Timeline, snapshot: Snapshot, horizon: int) -> Labels:
    changes = timeline.changes
    first, end = np.searchsorted(changes.time, [snapshot.date, snapshot.date + horizon], side="right")
    fixes = first + np.flatnonzero(changes.fix[first:end] >= 0)
    buggy = np.isin(snapshot.units, changes.unit[fixes], kind="table")
    reported = np.isin(snapshot.units, changes.unit[fixes[changes.reported[fixes] <= snapshot.date]], kind="table")
    return Labels(np.select([buggy, snapshot.just_fixed], [BUGGY, FIXED], UNLABELED).astype(np.int8), reported)
