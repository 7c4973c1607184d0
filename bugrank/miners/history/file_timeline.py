"""From a History to the tables that the extractors read."""

import numpy as np

from bugrank.extractors.pairs import first_of_each
from bugrank.extractors.timeline import Changes, Timeline, Versions
from bugrank.miners.history.history import History
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.log import NO_PATH
from bugrank.miners.history.roles import Role


def changes_table(
    history: History, unit: np.ndarray, commit: np.ndarray, growth: np.ndarray, existed: np.ndarray
) -> Changes:
    """Add what is known of each commit, and sort by time. A fix does not mark a unit that it creates: see `existed`."""
    order = np.argsort(history.worked[commit], kind="stable")
    unit, commit, growth, existed = unit[order], commit[order], growth[order], existed[order]
    fix = np.where(existed, history.marking_fix_of[commit], -1)
    # Where a merge makes a whole branch one fix, the branch's last change to the unit carries it.
    marked = np.flatnonzero(fix >= 0)[::-1]
    last = marked[first_of_each(fix[marked], unit[marked])]
    once = np.full(len(fix), -1, np.int32)
    once[last] = fix[last]
    verdicts = history.verdicts
    return Changes(
        unit=unit,
        commit=commit,
        time=history.worked[commit],
        fix=once,
        reported=verdicts.reported[np.where(once >= 0, once, commit)],
        spread=history.spread[commit],
        growth=growth,
        author=history.people.person[history.log.commits.author[commit]],
        with_test=history.with_test[commit],
    )


def file_timeline(history: History) -> Timeline:
    edits, work = history.log.edits, history.product_work
    sizes_known = (edits.old_size[work] >= 0) & (edits.new_size[work] >= 0)
    growth = np.where(sizes_known, edits.new_size[work] - edits.old_size[work], 0)
    changes = changes_table(history, history.files[work], edits.commit[work], growth, edits.old_path[work] >= 0)
    return Timeline(changes, _file_versions(history), int(history.worked.min()), history.now)


def _paths_on_landing(history: History, landed: np.ndarray) -> np.ndarray:
    """Give each edit that makes a version its path on the main line, and the others NO_PATH.

    A file that a branch made has its versions from there, under the name that it landed with.
    """
    edits, files = history.log.edits, history.files
    paths = np.where(landed, edits.new_path, NO_PATH)
    aside = np.flatnonzero(~landed & (edits.new_path != NO_PATH) & (files != NO_FILE))
    first_landed = np.zeros(files.max(initial=0) + 1, np.int64)
    first_landed[files[landed][::-1]] = np.flatnonzero(landed)[::-1]
    arrival = first_landed[files[aside]]
    paths[aside[aside < arrival]] = edits.new_path[arrival[aside < arrival]]
    return paths


def _file_versions(history: History) -> Versions:
    edits, (died_at, dead) = history.log.edits, history.lineage.deaths.T
    is_product = history.roles == Role.PRODUCT
    landed = history.log.commits.on_main_line[edits.commit] & (edits.new_path != NO_PATH)
    path = _paths_on_landing(history, landed)
    shown = path != NO_PATH
    commit = np.concatenate([edits.commit[shown], died_at])
    order = np.lexsort((commit, history.worked[commit]))
    path = np.concatenate([path[shown], np.full_like(dead, NO_PATH)])[order]
    folders: dict[str, int] = {}
    folder_of = [folders.setdefault(name.rpartition("/")[0], len(folders)) for name in [*history.log.paths, ""]]
    return Versions(
        unit=np.concatenate([history.files[shown], dead])[order],
        time=history.worked[commit[order]],
        ranked=is_product[path],
        size=np.concatenate([edits.new_size[shown], np.zeros_like(dead)])[order],
        path=path,
        group=np.array(folder_of, np.int32)[path],
    )
