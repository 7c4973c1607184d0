"""A result as a notebook shows it: a few sentences and the first rows of its tables, with links to the code."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bugrank.common.wording import percent
from bugrank.reports.links import SHORT_ID, Links, Piece

ROWS_SHOWN = 10
_TITLES = {"probability": "chance", "sha": "commit"}


class Excerpt(NamedTuple):
    """Some columns of a document's list. Those named path, line, sha, subject and key become links."""

    name: str  # of the result's attribute that has all of it
    rows: Sequence[Mapping[str, Any]]
    columns: Sequence[str]
    path: str | None = None  # for rows that have lines but no path


class View(NamedTuple):
    sentences: Sequence[str]  # the first is the headline
    tables: Sequence[Excerpt]


def render(view: View, links: Links, warnings: Sequence[str]) -> str:
    from bugrank.reports.formats import html

    tables = [
        {
            "name": table.name,
            "total": len(table.rows),
            "titles": [_TITLES.get(column, column).replace("_", " ") for column in table.columns],
            "rows": [[_cell(table, row, column, links) for column in table.columns] for row in table.rows[:ROWS_SHOWN]],
        }
        for table in view.tables
        if table.rows
    ]
    return html.fragment("notebook.html", links=links, sentences=view.sentences, warnings=warnings, tables=tables)


def _cell(table: Excerpt, row: Mapping[str, Any], column: str, links: Links) -> list[Piece]:
    value = row.get(column)
    if value is None:
        return []
    if column == "subject":
        return links.in_subject(value)
    if column == "sha":
        return [Piece(value[:SHORT_ID], links.commit(value))]
    if column == "key":
        return [Piece(value, links.issue(value, row.get("url", "")))]
    if column in ("path", "line"):
        return [Piece(str(value), links.file(table.path or row["path"], row.get("line"), row.get("end_line")))]
    if column == "probability":
        return [Piece(percent(value), None)]
    if column in ("landed", "last_change"):
        return [Piece(value[:10], None)]
    return [Piece("; ".join(value) if isinstance(value, list) else str(value), None)]
