"""Lining up two sequences, as a patience diff does. difflib would take quadratic time on a file that is reordered."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple


class Difference(NamedTuple):
    """new[new_start:new_end] stands where old[old_start:old_end] stood."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Difference]:
    """List the stretches that differ, in order."""
    found, waiting = [], [(0, len(old), 0, len(new))]
    while waiting:
        stretch = _without_equal_ends(old, new, *waiting.pop())
        old_start, old_end, new_start, new_end = stretch
        if old_start == old_end and new_start == new_end:
            continue
        anchors = _anchors(old[old_start:old_end], new[new_start:new_end])
        if not anchors:
            found.append(stretch)
            continue
        for old_at, new_at in reversed(anchors):
            old_at, new_at = old_start + old_at, new_start + new_at
            if old_at + 1 < old_end or new_at + 1 < new_end:
                waiting.append((old_at + 1, old_end, new_at + 1, new_end))
            old_end, new_end = old_at, new_at
        waiting.append((old_start, old_end, new_start, new_end))
    return found


def equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Yield the old and the new index of each item that stays, in order."""
    return pairs_between(differences(old, new), len(old))


def pairs_between(found: Sequence[Difference], old_length: int) -> Iterator[tuple[int, int]]:
    """Yield the old and the new index of each item outside these differences."""
    old_at = new_at = 0
    for each in (*found, Difference(old_length, 0, 0, 0)):
        yield from zip(range(old_at, each.old_start), range(new_at, new_at + each.old_start - old_at), strict=True)
        old_at, new_at = each.old_end, each.new_end


def _without_equal_ends(
    old: Sequence[Hashable], new: Sequence[Hashable], old_start: int, old_end: int, new_start: int, new_end: int
) -> Difference:
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Difference(old_start, old_end, new_start, new_end)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Pair the items that each side has once. If there are none, pair the repeats of each item in turn."""
    if set(old).isdisjoint(new):
        return []
    old_single, new_single = _places_of_singles(old), _places_of_singles(new)
    pairs = [(at, new_single[item]) for item, at in old_single.items() if item in new_single]
    if not pairs:
        old_places, new_places = places_of(old), places_of(new)
        shared = [(places, new_places[item]) for item, places in old_places.items() if item in new_places]
        pairs = sorted(pair for places in shared for pair in zip(*places, strict=False))
    return _longest_rising(pairs)


def _places_of_singles(items: Sequence[Hashable]) -> dict[Hashable, int]:
    """Give the place of each item that stands only once, in their order."""
    last = dict(zip(items, range(len(items)), strict=True))
    if len(last) < len(items):
        for item in [item for at, item in enumerate(items) if last[item] != at]:
            last.pop(item, None)
    return last


def places_of(items: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    """List where each item stands."""
    places = defaultdict(list)
    for at, item in enumerate(items):
        places[item].append(at)
    return places


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keep as many of the sorted pairs as rise in their second number too."""
    values = [value for _, value in pairs]
    if values == sorted(values):
        return pairs
    lowest_ends: list[int] = []  # for each length of a rising chain
    lengths = []
    for value in values:
        length = bisect_left(lowest_ends, value)
        lowest_ends[length : length + 1] = [value]
        lengths.append(length)
    chain, wanted = [], len(lowest_ends) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            chain.append(pair)
            wanted -= 1
    return chain[::-1]
