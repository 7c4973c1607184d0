"""The report of `bugrank dataset`."""

from collections import Counter

from bugrank.common.wording import count
from bugrank.documents.dataset import DatasetDocument
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View


def _draw(screen: Screen, document: DatasetDocument) -> None:
    tally = Counter((sample["date"][:10], sample["version"]) for sample in document["samples"])
    dates = dict.fromkeys(date for date, _ in tally)
    screen.table(
        ["date", "buggy (a)\nnot reported", "buggy (b)\nreported", "fixed (c)", "unlabeled"],
        [[date, *(tally[date, version] for version in ("a", "b", "c", None))] for date in dates],
    )
    screen.line()
    screen.paragraph(f"{count(tally.total(), 'file version')}. --format csv or json gives each one, with its metrics.")


def view(dataset: DatasetDocument) -> View:
    samples = dataset["samples"]
    labels = [f"{number:,} {label}" for label, number in sorted(Counter(row["label"] for row in samples).items())]
    headline = ", ".join([count(len(samples), "file version"), *labels])
    # A path is as it was at its date, so it gets no link at today's revision.
    rows = [{**row, "date": row["date"][:10], "file": row["path"]} for row in samples]
    return View([headline], [Excerpt("samples", rows, ["date", "file", "label", "version", "weight"])])


REPORT = Report(_draw, lambda dataset: Sheet(dataset["columns"], dataset["samples"]))
