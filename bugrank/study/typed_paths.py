"""From a path as the user typed it to a file of the studied revision."""

from __future__ import annotations

import difflib
import os
import posixpath
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from bugrank.common.errors import BugrankError
from bugrank.common.wording import iso_time, valid_text
from bugrank.miners.git.repository import Repository
from bugrank.study.current_files import is_in_work_tree
from bugrank.study.study import Study

if TYPE_CHECKING:
    from bugrank.miners.history.history import History

_OFFERED = 3
_ALIKE = 0.7


def resolve_path(study: Study, text: str) -> str:
    """The file's path from the root. It is tried from the current folder, from the folder studied, then the root."""
    if (path := find_path(study, text)) is None:
        raise BugrankError(_why_not(study, text, _readings(study.repository, text)))
    return path


def find_path(study: Study, text: str, or_new: bool = False) -> str | None:
    """Do the same, but give None where there is no such file. `or_new` takes one that is not yet committed too."""
    tree, readings = study.repository.tree(study.revision), _readings(study.repository, text)
    for path in readings:
        if path in tree or (or_new and is_in_work_tree(study, path)):
            return path
    if not text.isascii() or "\\x" in text:
        # Reports spell stray bytes as \xNN, and macOS types accents as two characters.
        spelled = {_spelling(path): path for path in tree}
        for path in readings:
            if _spelling(path) in spelled:
                return spelled[_spelling(path)]
    return None


def is_or_was_a_path(study: Study, text: str) -> bool:
    """Tell whether the text names a folder, or a file that the history once had."""
    starts = tuple(f"{path}/" for path in _readings(study.repository, text))
    return any(f"{path}/".startswith(starts) for path in study.history.log.paths)


def _spelling(path: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFC", valid_text(path))


def _readings(repository: Repository, text: str) -> list[str]:
    """Every path from the root that the text could mean, likeliest first. The root itself is "."."""
    if "\0" in text:
        return []
    root, found = repository.work_tree, []
    # A backslash can be part of a name, so it is a separator only on the second try.
    for typed in dict.fromkeys([text, text.replace("\\", "/")]):
        if not os.path.isabs(typed):
            starts = [_inside(root, os.curdir), repository.folder, ""]
            found += [posixpath.normpath(posixpath.join(start, typed)) for start in starts if start is not None]
        # The file may be a link, or be gone from the work tree: follow only the folders above it.
        folder, name = os.path.split(typed)
        if (inner := _inside(root, folder or os.curdir)) is not None:
            found.append(posixpath.normpath(posixpath.join(inner, name)))
        elif (inner := _inside(root, typed)) is not None:
            found.append(inner)
    return [path for path in dict.fromkeys(found) if path.partition("/")[0] != ".."]


def _inside(root: Path | None, folder: str) -> str | None:
    try:
        return Path(os.path.realpath(folder)).relative_to(root).as_posix() if root else None
    except (ValueError, OSError):
        return None


def _why_not(study: Study, text: str, readings: list[str]) -> str:
    repository, shown = study.repository, valid_text(text)
    tree = repository.tree(study.revision)
    if not text:
        return "the path is empty. Give a file of the repository."
    if not readings:
        return f"{shown} lies outside the repository. Give a path from its root, or name its repository with --repo."
    for path in readings:
        if inside := [file for file in tree if path == "." or file.startswith(f"{path}/")]:
            from bugrank.miners.history.roles import Role, conventional_role

            example = min(inside, key=lambda file: conventional_role(file) is not Role.PRODUCT)
            return f"{shown} is a folder. Give a file, such as {valid_text(example)}; `bugrank scan` ranks a folder."
    for path in readings:
        entry = repository.objects.run("ls-tree", "-z", study.revision, "--", f":(literal){path}")
        if entry.startswith(b"120"):
            return f"{shown} is a symbolic link. Give the file that it points to."
        if entry.startswith(b"160"):
            return f"{shown} is a submodule. Name it with --repo, and give a file in it."
    if study.revision not in repository.shallow:
        for path in readings:
            if fate := _fate(study.history, path):
                return f"{valid_text(path)} {fate}"
    missing = f"{shown} is not in the repository at {study.revision[:10]}"
    if repository.work_tree and any(os.path.isfile(repository.work_tree / path) for path in readings):
        return f"{missing}. Commit it first, or name a revision that has it with --rev."
    if nearest := _nearest(readings, tree):
        return f"{missing}. Did you mean {' or '.join(map(valid_text, nearest))}?"
    return f"{missing}. `bugrank scan --all` lists the ranked files."


def _fate(history: History, path: str) -> str | None:
    """What became of the last file that had this path on the main line."""
    log, edits = history.log, history.log.edits
    if path not in log.paths:
        return None
    number, landed = log.paths.index(path), log.commits.on_main_line[edits.commit]
    arrivals = (landed & (edits.new_path == number)).nonzero()[0]
    departures = (landed & (edits.old_path == number)).nonzero()[0]
    if not len(arrivals) or not len(departures):
        return None
    file, row = int(history.files[arrivals[-1]]), int(edits.commit[departures[-1]])
    when = f"in {history.sha(row)[:10]} ({iso_time(history.clock[row])[:10]})"
    for today, live in history.live_files.items():
        if live == file:
            return f"was renamed {when}, and is now {valid_text(today)}. Give that path."
    gone = "deleted" if edits.new_path[departures[-1]] < 0 else "renamed"
    later = "" if gone == "deleted" else ", and later deleted"
    return f"was {gone} {when}{later}. To see it as it was, pass --rev {history.sha(row)[:10]}~1."


def _nearest(readings: list[str], tree: Collection[str]) -> list[str]:
    """The paths most like the one typed. Names come first, as a long shared folder makes any two paths look alike."""
    by_name: dict[str, list[str]] = {}
    for path in tree:
        name = path.rpartition("/")[2].lower()
        for key in {name, name.rpartition(".")[0] or name}:
            by_name.setdefault(key, []).append(path)
    names = difflib.get_close_matches(readings[-1].rpartition("/")[2].lower(), by_name, 1, _ALIKE)
    return difflib.get_close_matches(readings[0], by_name[names[0]], _OFFERED, 0) if names else []
