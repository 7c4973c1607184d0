"""Which version of a file decides its role, for every path that a history has had."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.roles.contents import is_worth_reading, read_contents
from bugrank.miners.history.roles.rules import Roles

if TYPE_CHECKING:
    from bugrank.miners.history.history import History


def roles_in(history: History) -> Roles:
    """Judge each file, under all its names, by its content at the revision, and a deleted one by its last content.

    With a `rules_revision`, content leaves a file out only if it did so there too.
    """
    repository, settings, reader = history.repository, history.settings, history.contents
    file_of = _file_of_each_path(history)
    tree = repository.tree(history.revision)
    deleted = _last_blobs_of_deleted(history)
    contents = read_contents(reader, _blobs_by_path(file_of, tree, deleted))
    earlier = None
    if history.rules_revision:
        earlier = read_contents(reader, _blobs_by_path(file_of, repository.tree(history.rules_revision), deleted))
    attributes = repository.attribute_files(history.rules_revision or history.revision)
    return Roles(attributes, settings.include, settings.exclude, history.kept_as_product, contents, earlier)


def _file_of_each_path(history: History) -> dict[str, int]:
    """Find the file that last had each path, for the paths whose content matters."""
    edits, paths = history.log.edits, history.log.paths
    named = (edits.new_path >= 0) & (history.files != NO_FILE)
    files = np.full(len(paths), NO_FILE)
    files[edits.new_path[named]] = history.files[named]
    last = dict(zip(paths, files.tolist(), strict=True)) | history.live_files
    return {path: file for path, file in last.items() if file != NO_FILE and is_worth_reading(path)}


def _last_blobs_of_deleted(history: History) -> dict[int, str]:
    files, last = history.landed_versions
    is_deleted = ~np.isin(files, list(history.live_files.values()))
    blobs = (new for _, new in history.log.blobs_of(last[is_deleted]))
    return dict(zip(files[is_deleted].tolist(), blobs, strict=True))


def _blobs_by_path(file_of: Mapping[str, int], tree: Mapping[str, str], deleted: Mapping[int, str]) -> dict[str, str]:
    by_file = {**deleted, **{file: tree[path] for path, file in file_of.items() if path in tree}}
    return {path: tree.get(path, by_file[file]) for path, file in file_of.items() if file in by_file}
