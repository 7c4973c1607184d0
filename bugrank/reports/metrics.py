"""The report of `bugrank metrics`. Its table has the main columns of the most complex units."""

from rich.cells import cell_len

from bugrank.common.wording import count, one_line, without_parameters
from bugrank.documents import rows_of
from bugrank.documents.metrics import COLUMNS, MetricsDocument, MetricsRow
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View

_OF_CODE = {"complexity": "cyclo-\nmatic", "cognitive": "cogni-\ntive", "code_lines": "code\nlines"}
_TITLES = {
    "file": _OF_CODE | {"commits": "commits", "fixes": "fixes"},
    "class": _OF_CODE | {"methods": "methods"},
    "function": _OF_CODE | {"nesting": "nesting"},
}
_CUT = "..."


def _draw(screen: Screen, metrics: MetricsDocument) -> None:
    level = metrics["level"]
    rows, titles = rows_of(metrics), _TITLES[level]
    screen.paragraph(_headline(metrics), style="bold")
    if not rows:
        return
    numbers = [["-" if row.get(column) is None else str(row.get(column)) for column in titles] for row in rows]
    heads = [max(title.split("\n"), key=len) for title in titles.values()]
    room = max(screen.width - sum(max(map(len, column)) + 2 for column in zip(heads, *numbers, strict=True)), 20)
    screen.line()
    labels = [[_label(row)] for row in rows]
    if level != "file" and any(cell_len(label) > room for [label] in labels):
        labels = [[_short_name(row["name"], room), f"  {_tail(_place(row), room - 2)}"] for row in rows]
    lines = [
        [*([""] * len(titles) if below else cells), _tail(text, room)]
        for cells, label in zip(numbers, labels, strict=True)
        for below, text in enumerate(label)
    ]
    screen.table([*titles.values(), level], lines, left=[len(titles)])
    screen.line()
    more = "--all lists every row. " if len(rows) < metrics["measured"] else ""
    screen.paragraph(f"{more}--format csv or json has every metric, and whole paths.")


def _headline(metrics: MetricsDocument) -> str:
    return (
        f"{len(rows_of(metrics)):,} of {count(metrics['measured'], metrics['level'])} at {metrics['revision'][:10]} "
        f"({metrics['as_of'][:10]}), most complex first"
    )


def _place(row: MetricsRow) -> str:
    return f"{row['path']}:{row['line']}"


def _label(row: MetricsRow) -> str:
    return one_line(f"{row['name']}  {_place(row)}" if "name" in row else row["path"])


def _short_name(name: str, room: int) -> str:
    """Drop an overload's parameters if they do not fit: its line tells it apart as well."""
    return name if cell_len(name) <= room else without_parameters(name)


def _tail(text: str, room: int) -> str:
    """Keep the end of a path or name, from a slash if there is one to start at."""
    text = one_line(text)
    if cell_len(text) <= room:
        return text
    text = text[-room:]
    while cell_len(text) + len(_CUT) > room:
        text = text[1:]
    return _CUT + text[max(text.find("/"), 0) :]


def view(metrics: MetricsDocument) -> View:
    name = [] if metrics["level"] == "file" else ["name"]
    return View([_headline(metrics)], [Excerpt("files", rows_of(metrics), [*name, "path", *_TITLES[metrics["level"]]])])


REPORT = Report(_draw, lambda metrics: Sheet(COLUMNS[metrics["level"]], rows_of(metrics)))
