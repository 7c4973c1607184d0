"""History metrics of every live unit at a series of dates, each from the past up to that date alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .days import DAY
from .timeline import UNKNOWN_SIZE, Changes, Timeline, Versions

HALF_LIVES = {"14d": 14.0, "60d": 60.0, "240d": 240.0, "960d": 960.0, "ever": np.inf}
SPELL = 14 * DAY
# A unit cut to less than this share of its size loses its past in proportion: that code is gone.
CUT = 0.25

# Each is summed over a unit's changes, at every half-life.
_SIGNALS = ("fixes", "fix_spells", "commits", "spells", "focus", "log_bytes", "growth", "with_test", "new_authors")
_DECAYED = [f"{signal}_{life}" for signal in _SIGNALS for life in HALF_LIVES]
_OF_GROUP = ("fixes_60d", "fixes_960d", "focus_60d", "focus_960d")
_SPANS = ("age_days", "days_since_change", "days_since_fix")
METRICS = (*_DECAYED, *(f"group_{name}" for name in _OF_GROUP), *_SPANS, "bytes")


@dataclass(frozen=True)
class Snapshot:
    """The ranked units at one date."""

    date: int
    units: np.ndarray
    versions: np.ndarray  # each one's row in the timeline's versions
    metrics: np.ndarray  # (units, METRICS); NaN for an unknown size
    just_fixed: np.ndarray  # whether its last change was a fix


def snapshots(timeline: Timeline, dates: Iterable[int]) -> Iterator[Snapshot]:
    """One sweep through time: `dates` must rise."""
    changes, versions, count = timeline.changes, timeline.versions, timeline.unit_count
    signals, surviving = _signals(changes), _surviving_shares(versions)
    rates = np.log(2) / (DAY * np.array([*HALF_LIVES.values()]))
    sums = np.zeros((len(signals), len(rates), count))
    version, last_change, last_fix = (np.full(count, -1) for _ in range(3))
    born = np.zeros(count, np.int64)
    born[versions.unit[::-1]] = versions.time[::-1]
    np.minimum.at(born, changes.unit, changes.time)  # on a branch
    # A last entry serves the row -1.
    change_time, is_fix = np.append(changes.time, 0), np.append(changes.fix >= 0, False)
    seen_changes = seen_versions = 0
    previous = None
    for date in dates:
        rows = np.arange(seen_changes, seen_changes := int(np.searchsorted(changes.time, date, side="right")))
        arrived = np.arange(seen_versions, seen_versions := int(np.searchsorted(versions.time, date, side="right")))
        cuts = arrived[surviving[arrived] < 1]
        np.multiply.at(sums.T, versions.unit[cuts], surviving[cuts, None, None])
        kept = _after_cuts(changes.unit[rows], changes.time[rows], versions, cuts, surviving[cuts])
        if previous is not None:
            sums *= np.exp(-rates * (date - previous))[:, None]
        previous, changed = date, changes.unit[rows].astype(np.intp)
        values = [signal[rows] for signal in signals]
        for life, rate in enumerate(rates):
            decay = kept * np.exp(-rate * (date - changes.time[rows]))
            for total, of_signal in zip(sums[:, life], values, strict=True):
                total += np.bincount(changed, of_signal * decay, count)
        last_change[changed] = rows
        last_fix[changed[is_fix[rows]]] = rows[is_fix[rows]]
        version[versions.unit[arrived]] = arrived

        units = np.flatnonzero(version >= 0)
        units = units[versions.ranked[version[units]]]
        current = version[units]
        decayed = sums.reshape(len(_DECAYED), count)[:, units]
        of_group = [_group_mean(decayed[_DECAYED.index(name)], versions.group[current]) for name in _OF_GROUP]
        # A unit that was never changed, or never fixed, has been so for its whole life.
        since = [born[units], *(np.maximum(change_time[last[units]], born[units]) for last in (last_change, last_fix))]
        size = np.where(versions.size[current] == UNKNOWN_SIZE, np.nan, versions.size[current])
        metrics = np.vstack([decayed, *of_group, *((date - time) / DAY for time in since), size], dtype=np.float32)
        yield Snapshot(date, units, current, metrics.T, is_fix[last_change[units]])


def relative(metrics: np.ndarray) -> np.ndarray:
    """One date's metrics against that date's typical unit, so that dates and repositories compare."""
    if not len(metrics):
        return metrics
    scaled = np.log1p(metrics / np.maximum(metrics.mean(axis=0), np.float32(1e-3)))
    size = np.log1p(metrics[:, -1])
    known = ~np.isnan(size)
    scaled[:, -1] = np.where(known, size, size[known].mean() if known.any() else 0)
    return scaled - scaled.mean(axis=0)


def _signals(changes: Changes) -> list[np.ndarray]:
    every, is_fix = np.ones(len(changes.unit), bool), changes.fix >= 0

    def first_with_each(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        rows, first = np.flatnonzero(among), np.zeros_like(among)
        first[rows[np.unique(_keys(changes.unit[rows], values[rows]), return_index=True)[1]]] = True
        return first

    focus = 1 / np.maximum(changes.spread, 1).astype(np.float32)
    named = {
        "fixes": is_fix,
        # A burst of commits is one spell of work: it says less than as many commits spread over a year.
        "fix_spells": first_with_each(changes.time // (2 * SPELL), is_fix),
        "commits": every,
        "spells": first_with_each(changes.time // SPELL, every),
        "focus": focus,
        "log_bytes": np.log1p(np.abs(changes.growth), dtype=np.float32),
        "growth": np.sqrt(np.maximum(changes.growth, 0), dtype=np.float32),
        "with_test": changes.with_test * focus,
        "new_authors": first_with_each(changes.author, every) * focus,
    }
    return [named[name] for name in _SIGNALS]


def _keys(units: np.ndarray, values: np.ndarray | int) -> np.ndarray:
    """One sortable number for a unit and a time, or anything smaller."""
    return (units.astype(np.int64) << 38) + values


def _surviving_shares(versions: Versions) -> np.ndarray:
    """For each version, how much of its unit's past still counts."""
    order = np.argsort(versions.unit, kind="stable")
    before, after = order[:-1], order[1:]
    comparable = (versions.unit[before] == versions.unit[after]) & (versions.size[before] > 0)
    comparable &= versions.ranked[after] & (versions.size[after] != UNKNOWN_SIZE)
    before, after = before[comparable], after[comparable]
    shares = np.ones(len(order), np.float32)
    shares[after] = np.minimum((versions.size[after] + 1.0) / versions.size[before] / CUT, 1)
    return shares


def _after_cuts(
    units: np.ndarray, times: np.ndarray, versions: Versions, cuts: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """For each change, the product of the shares of its unit's cuts from then on."""
    if not len(cuts):
        return np.ones(len(units))
    keys = _keys(versions.unit[cuts], versions.time[cuts])
    order = np.argsort(keys)
    total = np.concatenate([[0], np.cumsum(np.log(shares[order], dtype=float))])
    first, end = (np.searchsorted(keys[order], edge) for edge in (_keys(units, times), _keys(units + 1, 0)))
    return np.exp(total[end] - total[first])


def _group_mean(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]
