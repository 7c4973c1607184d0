"""The document of `bugrank files`."""

from typing import TypedDict

from bugrank.documents import StudyDocument


class FileRow(TypedDict):
    path: str
    role: str
    ranked: bool
    reason: str


class FilesDocument(StudyDocument):
    files: list[FileRow]
