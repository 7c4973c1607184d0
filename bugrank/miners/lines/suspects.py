"""The commits that could have caused a fix's bug, and the evidence on each. No message is read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import count_distinct, distinct, is_among, pair_keys
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.bystanders import find_bystanders
from bugrank.miners.lines.ledger import CONTEXT, NONE

# How a commit is tied to a place that the fix changed.
TIES = (
    "rewritten",  # it wrote a line that the fix rewrote or removed
    "wrote_part",  # it wrote the very part of that line, which later commits left alone
    "before_sweeps",  # it wrote that line, if sweeping commits are passed over
    "behind",  # it wrote what stood there before
    "moved",  # it moved or indented that line
    "beside_added",  # it wrote a line beside what the fix only added
    "beside_rewritten",  # it wrote a line beside what the fix rewrote
    "beside_before_sweeps",  # it wrote a line beside what the fix only added, if those are passed over
    "around",  # it wrote the nearest code both above and below what the fix only added
    "near",  # it wrote any line near a place, be that a comment, a bracket or a blank line
    "removed_there",  # it removed code between the lines at which the fix worked
    "restored",  # it removed the very line that the fix put back
    "tidied",  # the fix changed no code, but moved a line of its, or mended its comment or layout
    "last_in_file",  # it was the last to change the file's code
)
# A commit can have these ties without having written or removed any code at the place.
_TIES_WITHOUT_LOGIC = ("moved", "near", "tidied", "last_in_file")
_NEARNESS = 0.55 ** np.array([*range(CONTEXT - 1, -1, -1), *range(CONTEXT)])
_TELLING_LENGTH = 12
_STEPS_BEHIND = 8
_SWEEP_LINES, _SWEEP_SHARE = 15, 0.5


class Suspects(NamedTuple):
    """A row for each pair of a fix and an earlier commit, in the order of both."""

    fix: np.ndarray
    commit: np.ndarray
    lines: np.ndarray  # how many of the lines that the fix rewrote it had written
    strength: np.ndarray  # (rows, TIES)
    features: dict[str, np.ndarray]


class _Ties(NamedTuple):
    tie: str
    place: np.ndarray
    commit: np.ndarray
    weight: np.ndarray


def find_suspects(authorship: Authorship, fix_of: np.ndarray) -> Suspects:
    """`fix_of` gives each commit the fix that its changes belong to, or -1."""
    fix_of_place = np.where(authorship.in_product[authorship.edit_of_place], fix_of[authorship.commit_of_place], -1)
    found = list(_ties(authorship, fix_of_place >= 0))
    # Each edit of a fix without places stands for one.
    edits = _edits_without_places(authorship, fix_of, fix_of_place)
    found.append(_tidied(authorship, edits, first_place=len(fix_of_place)))
    fix_of_place = np.append(fix_of_place, fix_of[authorship.history.log.edits.commit[edits]])
    tie = np.concatenate([np.full(len(each.place), TIES.index(each.tie)) for each in found])
    place, commit, weight = (np.concatenate([each[at] for each in found]) for at in (1, 2, 3))
    fix = fix_of_place[place]
    # A fix that is a whole branch does not cause its own bug.
    known = (commit != NONE) & (commit < fix) & (fix_of[commit] != fix) & (weight > 0)
    tie, place, commit, weight, fix = (values[known] for values in (tie, place, commit, weight, fix))
    wrote_logic = ~np.isin(tie, [TIES.index(name) for name in _TIES_WITHOUT_LOGIC])
    kept = ~find_bystanders(authorship, fix_of_place, fix, commit, wrote_logic)
    tie, place, commit, weight, fix = (values[kept] for values in (tie, place, commit, weight, fix))
    _, first, pair = np.unique(pair_keys(fix, commit), return_index=True, return_inverse=True)
    strength = np.bincount(pair * len(TIES) + tie, weight, len(first) * len(TIES)).reshape(-1, len(TIES))
    lines = np.bincount(pair[tie == 0], minlength=len(first))
    fix, commit, local = fix[first], commit[first], tie != TIES.index("last_in_file")
    commits = len(fix_of)
    own_places = np.flatnonzero(fix_of_place >= 0)
    file_of_place = authorship.history.files[np.append(authorship.edit_of_place, edits)]
    places = np.bincount(fix_of_place[own_places], minlength=commits)[fix]
    files = count_distinct(file_of_place[own_places], fix_of_place[own_places], commits)[fix]
    features = _of_ties(fix, strength) | _of_commits(authorship, fix, commit, strength)
    features["share_of_places"] = count_distinct(place[local], pair[local], len(fix)) / places
    features["share_of_files"] = count_distinct(file_of_place[place[local]], pair[local], len(fix)) / files
    features["share_of_many_places"] = features["share_of_places"] * np.log(places)
    return Suspects(fix, commit, lines, strength, features | _where_code_is_young(fix, strength, features))


def _ties(authorship: Authorship, in_fix: np.ndarray) -> Iterator[_Ties]:
    length, replaced = authorship.lines.length, authorship.lines.replaced

    def telling(lines: np.ndarray) -> np.ndarray:
        return np.minimum(length[lines] / _TELLING_LENGTH, 1) * (lines != NONE)

    removed, removed_at = (values[in_fix[authorship.removals[1]]] for values in authorship.removals)
    yield _Ties("rewritten", removed_at, authorship.authors(removed), telling(removed))
    added, added_at = (values[in_fix[authorship.additions[1]]] for values in authorship.additions)
    rewrites = replaced[added] != NONE
    parts = _writers_of_parts(authorship, added[rewrites])
    yield _Ties("wrote_part", added_at[rewrites], authorship.authors(parts), telling(parts))
    yield _Ties("before_sweeps", removed_at, authorship.authors(_before_sweeps(authorship, removed)), telling(removed))
    origins = authorship.origins(removed)
    before = np.where(origins == NONE, NONE, replaced[origins])
    # If the fix changed the very words that the line's last writer put in, the earlier form is not at fault.
    is_new_part = is_among(removed, parts[parts == replaced[added[rewrites]]]) & authorship.is_reworded(origins)
    yield _Ties("behind", removed_at, authorship.authors(before), telling(before) * ~is_new_part)
    movers = authorship.commit_of_line[removed]
    really_moved = (origins != removed) & (origins != NONE) & ~authorship.history.is_ignored[movers]
    yield _Ties("moved", removed_at, movers, telling(removed) * really_moved)

    places = np.flatnonzero(in_fix)
    only_adds = ~np.isin(places, removed_at)
    for tie, chosen in (("beside_added", places[only_adds]), ("beside_rewritten", places[~only_adds])):
        context = authorship.context[chosen]
        weight = np.sqrt(telling(context)) * _NEARNESS
        yield _Ties(tie, np.repeat(chosen, 2 * CONTEXT), authorship.authors(context.ravel()), weight.ravel())
    context = authorship.context[places[only_adds]]
    writers = authorship.authors(_before_sweeps(authorship, context.ravel()))
    weight = np.sqrt(telling(context)) * _NEARNESS
    yield _Ties("beside_before_sweeps", np.repeat(places[only_adds], 2 * CONTEXT), writers, weight.ravel())
    sides = (context[:, CONTEXT - 1 :: -1], context[:, CONTEXT:])
    above, below = (authorship.authors(_first_with_code(side, length)) for side in sides)
    yield _Ties("around", places[only_adds], above, 1.0 * (above == below))
    near = authorship.context[places].ravel()
    yield _Ties("near", np.repeat(places, 2 * CONTEXT), authorship.authors(near), 0.5 * (near != NONE))
    is_telling = length[added] >= _TELLING_LENGTH
    yield from _removers(authorship, places, added[is_telling], added_at[is_telling])


def _first_with_code(lines: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Find each row's first line of code, or NONE."""
    code = np.where(length[lines] > 0, lines, NONE)
    return code[np.arange(len(code)), (code != NONE).argmax(axis=1)]


def _edits_without_places(authorship: Authorship, fix_of: np.ndarray, fix_of_place: np.ndarray) -> np.ndarray:
    work = authorship.history.product_work
    fix = fix_of[authorship.history.log.edits.commit[work]]
    return work[(fix >= 0) & ~np.isin(fix, fix_of_place)]


def _tidied(authorship: Authorship, edits: np.ndarray, first_place: int) -> _Ties:
    """Blame the lines that these edits touched, code or not, on whoever touched them last."""
    touched = [authorship.ledger.lines_touched(edit) for edit in edits.tolist()]
    place = first_place + np.repeat(np.arange(len(edits)), np.array(list(map(len, touched)), int))
    lines = np.array([line for own in touched for line in own], int)
    commit = authorship.commit_of_line[lines]
    if authorship.last_unread != NONE:  # an older line bears the commit that first needed its version
        commit[authorship.lines.origin[lines] == NONE] = authorship.last_unread
    return _Ties("tidied", place, np.where(authorship.history.is_boundary[commit], NONE, commit), np.ones(len(place)))


def _before_sweeps(authorship: Authorship, lines: np.ndarray) -> np.ndarray:
    """Go back past commits that reworded many lines and wrote few, as a renaming does."""
    replaced = authorship.lines.replaced
    added, reworded = authorship.added_and_reworded
    is_sweep = np.append((reworded >= _SWEEP_LINES) & (reworded >= _SWEEP_SHARE * added), False)
    for _ in range(_STEPS_BEHIND):
        written = authorship.origins(lines)
        goes_back = is_sweep[authorship.commit_of_line[written]] & (replaced[written] != NONE)
        lines = np.where(goes_back, replaced[written], lines)
    return lines


def _writers_of_parts(authorship: Authorship, rewrites: np.ndarray) -> np.ndarray:
    """Go back through each rewritten line's past while its authors changed other parts than the fix did."""
    length, replaced = authorship.lines.length.astype(np.int16), authorship.lines.replaced
    kept_start, kept_end = authorship.lines.kept_start, authorship.lines.kept_end
    lines = replaced[rewrites]
    start, from_end = kept_start[rewrites].astype(int), kept_end[rewrites].astype(int)
    for _ in range(_STEPS_BEHIND):
        written = authorship.origins(lines)
        earlier = np.where(written == NONE, NONE, replaced[written])
        in_start = length[lines] - from_end < kept_start[written]
        in_end = length[lines] - start < kept_end[written]
        goes_back = (earlier != NONE) & (in_start | in_end)
        growth = length[lines] - length[earlier]
        start, from_end = start - growth * (goes_back & ~in_start), from_end - growth * (goes_back & in_start)
        lines = np.where(goes_back, earlier, lines)
    return lines


def _removers(authorship: Authorship, places: np.ndarray, added: np.ndarray, added_at: np.ndarray) -> Iterator[_Ties]:
    """A bug can be a line that is missing, and blame has nothing to say of those."""
    removed, removed_at = authorship.removals
    commit_of = np.where(authorship.history.is_ignored[authorship.commit_of_place], NONE, authorship.commit_of_place)
    commit_of = np.append(commit_of, NONE)
    file_of = authorship.history.files[authorship.edit_of_place]

    def first_of_commit(own: np.ndarray) -> np.ndarray:
        return np.searchsorted(authorship.commit_of_place, authorship.commit_of_place[own])

    removing = distinct(removed_at)
    for side in (CONTEXT - 1, CONTEXT):
        neighbour = authorship.context[:, side]
        last = _last_before(neighbour[removing], removing, neighbour[places], first_of_commit(places))
        yield _Ties("removed_there", places, commit_of[last], 0.5 * (neighbour[places] != NONE))
    key = authorship.lines.key
    in_file, wanted = pair_keys(file_of[removed_at], key[removed]), pair_keys(file_of[added_at], key[added])
    last = _last_before(in_file, removed_at, wanted, first_of_commit(added_at))
    yield _Ties("restored", added_at, commit_of[last], np.ones(len(added)))
    last = _last_before(file_of, np.arange(len(file_of)), file_of[places], first_of_commit(places))
    yield _Ties("last_in_file", places, commit_of[last], np.ones(len(places)))


def _last_before(keys: np.ndarray, places: np.ndarray, wanted: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """For each wanted key, find the last place before its limit that has that key, or NONE. `places` must rise."""
    relevant = is_among(keys, wanted)
    groups, group = np.unique(keys[relevant], return_inverse=True)
    if not len(groups):
        return np.full(len(wanted), NONE)
    known = np.sort(pair_keys(group, places[relevant]))
    wanted_group = np.minimum(np.searchsorted(groups, wanted), len(groups) - 1)
    found = np.searchsorted(known, pair_keys(wanted_group, limits)) - 1
    found_group, place = np.divmod(known[found], 2**32)
    return np.where((found >= 0) & (found_group == wanted_group) & (groups[wanted_group] == wanted), place, NONE)


def _of_ties(fix: np.ndarray, strength: np.ndarray) -> dict[str, np.ndarray]:
    features = {}
    for tie, values in zip(TIES, strength.T, strict=True):
        total = np.bincount(fix, values)[fix]
        features[tie] = np.log1p(2 * values)
        features[f"share_{tie}"] = values / np.maximum(total, 1e-9)
    features["fix_rewrites"] = np.bincount(fix, strength[:, 0])[fix] > 0
    return features


def _of_commits(
    authorship: Authorship, fix: np.ndarray, commit: np.ndarray, strength: np.ndarray
) -> dict[str, np.ndarray]:
    history = authorship.history
    size, reworded = authorship.added_and_reworded
    last_of_fix = np.searchsorted(fix, fix, side="right") - 1

    def newer(chosen: np.ndarray) -> np.ndarray:
        return np.cumsum(chosen)[last_of_fix] - np.cumsum(chosen)

    rewritten = strength[:, 0] > 0
    beside = strength[:, [TIES.index("beside_added"), TIES.index("beside_rewritten")]].sum(axis=1) > 0
    return {
        "age": np.log1p((np.maximum(history.worked[fix] - history.worked[commit], 0)) / DAY),
        "size": np.log1p(size[commit]),
        "reworded": reworded[commit] / np.maximum(size[commit], 1),
        "files": np.log1p(history.spread[commit]),
        "newer_rewritten": np.log1p(newer(rewritten)),
        "newest_rewritten": rewritten & (newer(rewritten) == 0),
        "newer_near": np.log1p(newer(rewritten | beside)),
        "suspects": np.log(np.bincount(fix)[fix]),
    }


def _where_code_is_young(
    fix: np.ndarray, strength: np.ndarray, features: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """To be the newest suspect says much if that was last month, and little if all of them are years old."""
    youth = 1 / (1 + np.expm1(features["age"]) / 365)
    wrote_there = strength[:, : TIES.index("beside_rewritten") + 1].any(axis=1)
    youngest = np.zeros(fix.max(initial=0) + 1)
    np.maximum.at(youngest, fix, youth * wrote_there)
    depends = ("newest_rewritten", "newer_near", "share_rewritten", "age", "size", "reworded")
    return {"youth": youth} | {f"young_{name}": features[name] * youngest[fix] for name in depends}
