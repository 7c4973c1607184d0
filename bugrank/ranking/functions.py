"""Where to look inside a file: its riskiest functions, from today's text and the file's latest changes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, starmap

import numpy as np

from bugrank.common.cache import Cache
from bugrank.common.wording import count, plural_of
from bugrank.documents.scan import RiskyFunction
from bugrank.extractors.code import Unit
from bugrank.extractors.code.owners import NO_UNIT, is_test
from bugrank.extractors.days import DAY
from bugrank.miners.git.hunks import changes_nesting
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.units.locating import Located, locate
from bugrank.miners.units.outlining import EarlyChild, outline_blobs
from bugrank.miners.units.patches import read_patches

# Reading more changes, or weighing complexity as well as length, picked no better.
_FIXES_READ, _OTHER_CHANGES_READ = 6, 3
# Of a larger file, fewer changes are read in proportion, down to a third.
_LARGE_BYTES = 80_000
# Where functions hold less of a file, as in a header, none of them explains its risk.
_MIN_SHARE_IN_FUNCTIONS = 0.02
_HALF_LIFE = 365 * DAY
# With these, the order is close to that of the function level.
_SIZE_WEIGHT, _OTHER_CHANGE_WEIGHT = 0.9, 0.5
# As much as one fix two years ago, or one other change a year ago.
_LEAST_HEAT = 0.25
_COMMITS_NAMED = 3


@dataclass
class _Function:
    unit: Unit
    lines: int  # without those of the functions inside it
    size: int  # bytes of code in those
    heat: float = 0
    fixes: list[int] = field(default_factory=list)  # rows of the log, newest first
    other_changes: list[int] = field(default_factory=list)

    @property
    def score(self) -> float:
        return _SIZE_WEIGHT * math.log1p(self.size) + math.log1p(2 * self.heat)


def riskiest_functions(history: History, paths: Sequence[str], limit: int) -> dict[str, list[RiskyFunction]]:
    """List up to `limit` functions of each file, riskiest first.

    A file that is absent, has no functions or cannot be parsed has an empty list.
    """
    return {
        path: [_described(history, function, functions) for function in functions[:limit]]
        for path, functions in _ranked(history, paths, Cache(None)).items()
    }


def worth_a_look(
    history: History, paths: Sequence[str], cache: Cache, early: EarlyChild | None = None
) -> dict[str, RiskyFunction]:
    """Name each file's riskiest function, unless nothing but its size speaks against it."""
    return {
        path: _described(history, functions[0], functions)
        for path, functions in _ranked(history, paths, cache, early).items()
        if functions and functions[0].heat >= _LEAST_HEAT
    }


def busiest_files(history: History, limit: int) -> list[str]:
    """Guess at the top of a ranking from the log alone: large source files with many recent edits."""
    edits, commit = history.log.edits, history.row_at(history.now - 2 * _HALF_LIFE)
    recent = history.log.edits_of(commit or 0, len(history.log))
    weights = np.bincount(edits.path[recent], np.sqrt(np.maximum(edits.new_size[recent], 0)))
    tree, paths = history.repository.tree(history.revision), map(history.log.paths.__getitem__, np.argsort(-weights))
    return list(islice((path for path in paths if path in tree and conventional_role(path) is Role.PRODUCT), limit))


def _ranked(
    history: History, paths: Sequence[str], cache: Cache, early: EarlyChild | None = None
) -> dict[str, list[_Function]]:
    tree = history.repository.tree(history.revision)
    present = [path for path in dict.fromkeys(paths) if path in tree]
    blobs, latest = {path: tree[path] for path in present}, _latest_edits(history, present)
    edits = [edit for own in latest.values() for edit in own]
    with history.repository.objects.meanwhile(lambda: read_patches(history, edits, cache)) as diffing:
        contents = dict(history.repository.read_blobs(blobs.values()))
        child = early.take(present) if early else None
        outlines = outline_blobs(history.repository, blobs, cache, child)
        patches = diffing.result()
    units = {path: [unit for unit in outlines[path].functions if not is_test(path, unit.name)] for path in present}
    blobs = {path: blob for path, blob in blobs.items() if units[path]}
    jobs = [
        (path, contents[blob] or b"", units[path], [patches.get(edit, b"") for edit in latest[path]])
        for path, blob in blobs.items()
    ]
    found: dict[str, list[_Function]] = {path: [] for path in paths}
    for path, located in zip(blobs, child.run(locate, jobs) if child else starmap(locate, jobs), strict=True):
        functions = _functions(history, path, units[path], located, latest[path])
        found[path] = sorted(functions, key=lambda function: -function.score)
    return found


def _described(history: History, function: _Function, functions: list[_Function]) -> RiskyFunction:
    reasons = _reasons(history, function, [other.lines for other in functions])
    unit = function.unit
    return {"name": unit.name, "line": unit.line, "end_line": unit.end_line, "reasons": reasons}


def _latest_edits(history: History, paths: list[str]) -> dict[str, list[int]]:
    """Each file's latest fixes and other changes, under any of its names, as rows of `log.edits`, newest first."""
    edits, work = history.log.edits, history.work[::-1]
    work = work[edits.old_path[work] >= 0]
    work_files = history.files[work]
    latest = {}
    for path in paths:
        own = work[work_files == history.live_files[path]]
        is_fix = history.marking_fix_of[edits.commit[own]] >= 0
        share = np.clip(_LARGE_BYTES / edits.new_size[own[:1]].max(initial=1), 1 / 3, 1)
        fixes, others = own[is_fix][: round(share * _FIXES_READ)], own[~is_fix][: round(share * _OTHER_CHANGES_READ)]
        latest[path] = sorted([*fixes.tolist(), *others.tolist()], reverse=True)
    return latest


def _functions(history: History, path: str, units: list[Unit], located: Located, edits: list[int]) -> list[_Function]:
    if located.lines[NO_UNIT] > (1 - _MIN_SHARE_IN_FUNCTIONS) * sum(located.lines):
        return []
    functions = [_Function(unit, max(located.lines[at], 1), located.sizes[at]) for at, unit in enumerate(units)]
    for edit, changed, indented in zip(edits, located.changed, located.indented, strict=True):
        commit = int(history.log.edits.commit[edit])
        fix = int(history.marking_fix_of[commit])
        if indented and changes_nesting(history.repository, path, history.log.blobs(edit)):
            changed = indented
        for function in (functions[index] for index in changed):
            if fix in function.fixes:
                continue
            (function.other_changes if fix < 0 else function.fixes).append(commit if fix < 0 else fix)
            recency = 0.5 ** ((history.now - int(history.worked[commit])) / _HALF_LIFE)
            function.heat += recency * (_OTHER_CHANGE_WEIGHT if fix < 0 else 1) / math.sqrt(len(changed))
    return functions


def _reasons(history: History, function: _Function, lengths: list[int]) -> list[str]:
    reasons: list[str] = []
    for rows, noun in ((function.fixes, "fix"), (function.other_changes, "commit")):
        if rows and not reasons:
            named = ", ".join(history.sha(row)[:10] for row in rows[:_COMMITS_NAMED])
            more = ", ..." if len(rows) > _COMMITS_NAMED else ""
            reasons.append(f"changed by {len(rows)} of the file's latest {plural_of(noun)} ({named}{more})")
    size = count(function.lines, "line")
    if function.lines <= function.unit.end_line - function.unit.line:
        size += " of its own"
    if len(lengths) == 1:
        return [*reasons, f"{size}, the file's only function"]
    shorter = sum(length < function.lines for length in lengths)
    if shorter == len(lengths) - 1:
        return [*reasons, f"{size}, the longest of {len(lengths):,} functions"]
    return [*reasons, f"{size}, longer than {shorter:,} of {len(lengths):,} functions" if shorter else size]
