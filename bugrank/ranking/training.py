"""The training set: labelled snapshots, weighted by age, and today's unlabelled one."""

from dataclasses import dataclass

import numpy as np

from bugrank.extractors.days import DAY
from bugrank.extractors.history import METRICS, Snapshot, relative, snapshots
from bugrank.extractors.timeline import Timeline
from bugrank.ranking import labels

WEIGHT_HALF_LIFE = 548 * DAY
# More rows of one label at one date are thinned, and the rest weigh more. It bounds time and memory.
MAX_ROWS = 4000


@dataclass(frozen=True)
class Samples:
    date: np.ndarray
    version: np.ndarray  # the row in the timeline's versions
    label: np.ndarray
    reported: np.ndarray
    weight: np.ndarray
    features: np.ndarray  # (samples, METRICS), relative to their date
    metrics: np.ndarray  # the same as measured; empty unless asked for

    def count(self, label: int) -> int:
        return int((self.label == label).sum())


_NO_NUMBERS = np.zeros(0, np.int64)
_NO_METRICS = np.zeros((0, len(METRICS)), np.float32)
_NO_SAMPLES = Samples(
    date=_NO_NUMBERS,
    version=_NO_NUMBERS,
    label=_NO_NUMBERS,
    reported=np.zeros(0, bool),
    weight=np.zeros(0),
    features=_NO_METRICS,
    metrics=_NO_METRICS,
)


def build_samples(timeline: Timeline, horizon: int, keep_metrics: bool = False) -> tuple[Samples, Snapshot]:
    """Label the units at each date of the calendar, and take today's snapshot."""
    dates = labels.calendar(timeline, horizon)
    parts = [_NO_SAMPLES]
    sweep = snapshots(timeline, [*dates, timeline.now])
    for date, snapshot in zip(dates, sweep, strict=False):
        found = labels.label(timeline, snapshot, horizon)
        share_kept = np.minimum(1, MAX_ROWS / np.bincount(found.label + 1, minlength=3).clip(1))[found.label + 1]
        kept = np.flatnonzero(_fixed_draw(snapshot.units, date) < share_kept)
        part = Samples(
            date=np.full(len(kept), date),
            version=snapshot.versions[kept],
            label=found.label[kept],
            reported=found.reported[kept],
            weight=0.5 ** ((dates[-1] - date) / WEIGHT_HALF_LIFE) / share_kept[kept],
            features=relative(snapshot.metrics)[kept],
            metrics=snapshot.metrics[kept] if keep_metrics else _NO_METRICS,
        )
        parts.append(part)
    (today,) = sweep  # which ends it, and frees its arrays before the samples are copied
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(_NO_SAMPLES)}
    return Samples(**columns), today


def _fixed_draw(units: np.ndarray, date: int) -> np.ndarray:
    """An evenly spread number below 1 that depends on the unit and the date alone."""
    return (units * 0.6180339887498949 + date // labels.STEP * 0.7548776662466927) % 1
