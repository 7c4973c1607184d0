"""The report of `bugrank table`."""

from bugrank.common.wording import count
from bugrank.documents.table import TableDocument, TableRow
from bugrank.reports.formats import Report, Screen, Sheet


def _draw(screen: Screen, document: TableDocument) -> None:
    screen.line(("rank  score  name", "bold"))
    for row in document["rows"]:
        screen.line(f"{row['rank']:>4} {row['score']:>6.2f}  ", (row["name"], "bold"))
        screen.facts(row["reasons"], 13, "dim")
    model = document["model"]
    screen.line()
    screen.paragraph(
        f"{len(document['rows'])} of {count(document['ranked'], 'row')}, ranked on "
        f"{count(len(document['metrics']), 'metric')} from {model['buggy']:,} buggy and {model['clean']:,} clean "
        "labels. A score orders the rows; it is not a probability."
    )


REPORT = Report(_draw, lambda table: Sheet(TableRow.__annotations__, table["rows"]))
