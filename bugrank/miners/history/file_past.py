"""One file's past, under all its names."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bugrank.common.citations import CLOSED_NUMBER
from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.causes import DatedCommit
from bugrank.documents.explain import Commit
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of


class Fix(NamedTuple):
    row: int  # in the log
    edit: int  # the row of `log.edits` that shows what it did to the file
    counted: bool  # False if it changed too many files to mark one


def fixes_of(history: History, file: int) -> list[Fix]:
    """Newest first. A fix that created the file did not mend it."""
    edits, work = history.log.edits, history.work
    own = work[(history.files[work] == file) & (edits.old_path[work] >= 0)]
    # Where a merge makes a whole branch one fix, the merge's own diff holds all of it.
    changed = np.flatnonzero((history.files == file) & (edits.old_path >= 0) & (edits.new_path >= 0))
    edit_in = dict(zip(edits.commit[changed].tolist(), changed.tolist(), strict=True))
    found: dict[int, Fix] = {}
    for edit, commit in zip(own.tolist(), edits.commit[own].tolist(), strict=True):
        if (row := int(history.fix_of[commit])) >= 0 and row not in found:
            found[row] = Fix(row, edit_in.get(row, edit), bool(history.marking_fix_of[commit] >= 0))
    return sorted(found.values(), reverse=True)


def describe_commits(history: History, rows: list[int]) -> list[Commit]:
    """With no tracker, `issues` are the numbers that the message says it closes."""
    messages, people, links = history.log.messages, history.people, history.links
    return [
        {
            "sha": history.sha(row),
            "landed": iso_time(history.clock[row]),
            "author": valid_text(people.names[people.person[history.log.commits.author[row]]]),
            "subject": subject_of(messages[row]),
            "issues": [
                *(links.keys_at(row, history.now) if links else dict.fromkeys(CLOSED_NUMBER.findall(messages[row])))
            ],
        }
        for row in rows
    ]


def dated_commit(history: History, commit: int) -> DatedCommit:
    subject = subject_of(history.log.messages[commit])
    return {"sha": history.sha(commit), "landed": iso_time(history.clock[commit]), "subject": subject}
