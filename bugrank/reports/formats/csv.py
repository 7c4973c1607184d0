"""CSV: a document's rows, safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from bugrank.common.wording import one_line

_CHARACTERS_IN_A_PIECE = 2**18


class Sheet(NamedTuple):
    columns: Collection[str]  # a promise: new ones go last
    rows: Iterable[Mapping[str, object]]


def render(sheet: Sheet) -> str:
    return "".join(pieces(sheet))


def pieces(sheet: Sheet) -> Iterator[str]:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, sheet.columns))
    for row in sheet.rows:
        writer.writerow([_cell(row.get(column)) for column in sheet.columns])
        if text.tell() > _CHARACTERS_IN_A_PIECE:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    value = one_line(value)
    # A spreadsheet runs a cell that starts like a formula, and a CI runner a line that starts with "::".
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@", "::")) else value
