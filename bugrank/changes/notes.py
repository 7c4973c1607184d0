"""The notes on a range as a whole: forgotten files and removed tests. Undone fixes belong to single changes."""

from __future__ import annotations

from collections.abc import Iterator

from bugrank.changes.squashing import Squash
from bugrank.changes.suite_changes import may_hold_tests, suite_changes
from bugrank.common.wording import count, valid_text
from bugrank.documents.notes import Note
from bugrank.miners.history.companions import Companions

_NEARLY_ALWAYS, _LEAST_TOGETHER = 0.8, 8
_NAMES_SHOWN = 3


def notes_on_whole(whole: Squash, companions: Companions) -> list[Note]:
    notes = [*_missing_companions(whole, companions), *_removed_tests(whole)]
    return [note for note in notes if note["path"].startswith(whole.history.repository.folder)]


def _missing_companions(change: Squash, companions: Companions) -> Iterator[Note]:
    changed, told = set(map(change.path_of, change.edits)), set()
    is_counted = companions.is_focused[change.commit]
    edit_of_place = change.code.authorship.edit_of_place
    first_hunks = {int(edit_of_place[hunk]): hunk for hunk in change.hunks[::-1].tolist()}
    for edit, hunk in sorted(first_hunks.items()):
        path = change.path_of(edit)
        for partner in companions.changes_with(path):
            # The change itself is one of the file's commits, unless it is too wide to count.
            before = partner.commits - int(is_counted)
            nearly_always = partner.together >= max(_LEAST_TOGETHER, _NEARLY_ALWAYS * before)
            if nearly_always and partner.path not in changed and partner.path not in told:
                told.add(partner.path)
                share = f"{partner.together:,} of this file's {before:,} commits"
                text = f"{valid_text(partner.path)} did not change. It changed in {share}."
                line = change.line_of(hunk) if change.history.log.edits.new_path[edit] >= 0 else None
                yield {"kind": "missing_companion", "path": valid_text(path), "line": line, "text": text}


def _removed_tests(change: Squash) -> Iterator[Note]:
    history, log = change.history, change.history.log
    versions = {change.path_of(edit): log.blobs(edit) for edit in change.edits if log.edits.edited[edit]}
    versions = {path: blobs for path, blobs in versions.items() if may_hold_tests(path)}
    if not any(old for old, _ in versions.values()):
        return
    contents = dict(history.repository.read_blobs({blob: None for pair in versions.values() for blob in pair if blob}))
    # A version that cannot be read must not pass for an empty one.
    files = [(path, contents.get(old, b""), contents.get(new, b"")) for path, (old, new) in versions.items()]
    for path, found in suite_changes(file for file in files if None not in file).items():
        if len(found.removed) > len(found.added):
            names = ", ".join(found.removed[:_NAMES_SHOWN]) + (", ..." if len(found.removed) > _NAMES_SHOWN else "")
            is_deleted = not versions[path][1]
            what = "The file is deleted, with" if is_deleted else "This removes or switches off"
            text = f"{what} {count(len(found.removed), 'test')} ({valid_text(names)})."
            old, new = (contents.get(blob) or b"" for blob in versions[path])
            line = None if is_deleted else _first_changed_line(old, new)
            yield {"kind": "tests_removed", "path": valid_text(path), "line": line, "text": text}


def _first_changed_line(old: bytes, new: bytes) -> int:
    """Where only the end is cut off, give the last line that is left."""
    before, after = old.split(b"\n"), new.removesuffix(b"\n").split(b"\n")
    differing = (line for line, (was, now) in enumerate(zip(before, after, strict=False), 1) if was != now)
    return next(differing, min(len(before), len(after)))
