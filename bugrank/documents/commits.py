"""The document of `bugrank commits`."""

from typing import TypedDict

from bugrank.documents import StudyDocument


class CommitRow(TypedDict):
    sha: str
    landed: str
    subject: str
    fix: bool
    reason: str
    files: list[str]  # all that it changed
    marked: list[str]  # those that it labels buggy
    issues: list[str]


class CommitsDocument(StudyDocument):
    commits: list[CommitRow]
