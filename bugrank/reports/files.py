"""The report of `bugrank files`."""

from itertools import groupby

from bugrank.common.wording import count
from bugrank.documents.files import FileRow, FilesDocument
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View


def _group_of(file: FileRow) -> tuple[bool, str, str]:
    return not file["ranked"], file["role"], file["reason"]


def _draw(screen: Screen, document: FilesDocument) -> None:
    files = document["files"]
    for (is_left_out, role, reason), group in groupby(sorted(files, key=_group_of), _group_of):
        screen.paragraph(f"{role}, {'left out' if is_left_out else 'ranked'}: {reason}", style="bold")
        for file in group:
            screen.line(f"  {file['path']}")
        screen.line()
    screen.line(_tally(files))


def _tally(files: list[FileRow]) -> str:
    ranked = sum(file["ranked"] for file in files)
    return f"{count(ranked, 'file')} ranked, {len(files) - ranked:,} left out."


def view(document: FilesDocument) -> View:
    return View([_tally(document["files"])], [Excerpt("files", document["files"], list(FileRow.__annotations__))])


REPORT = Report(_draw, lambda document: Sheet(FileRow.__annotations__, document["files"]))
