"""One file's past, under all its names."""

from typing import NamedTuple

from bugrank.common.citations import CLOSED_NUMBER
from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.causes import DatedCommit
from bugrank.documents.explain import Commit
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of


class Fix(NamedTuple):
    row: int  # in the log
    counted: bool  # False if it changed too many files to mark one


def fixes_of(history: History, file: int) -> list[Fix]:
    """List the file's fixes, newest first. A fix that created the file did not mend it."""
    edits, work = history.log.edits, history.work
    own = work[(history.files[work] == file) & (edits.old_path[work] >= 0)]
    found: dict[int, Fix] = {}
    for commit in edits.commit[own].tolist():
        if (row := int(history.fix_of[commit])) >= 0 and row not in found:
            found[row] = Fix(row, bool(history.marking_fix_of[commit] >= 0))
    return sorted(found.values(), reverse=True)


def describe_commits(history: History, rows: list[int]) -> list[Commit]:
    """Describe commits. With no tracker, `issues` are the numbers that the message says it closes."""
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
