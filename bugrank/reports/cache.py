"""The report of `bugrank cache`."""

from bugrank.documents.cache import CacheDocument, KindRow
from bugrank.reports.formats import Report, Screen, Sheet


def _draw(screen: Screen, cache: CacheDocument) -> None:
    screen.line(f"{cache['folder']}, at most {cache['limit'] // 2**20:,} MB")
    rows = [[row["kind"], row["entries"], f"{row['bytes'] / 2**20:.1f}"] for row in cache["kinds"]]
    screen.table(["kind", "entries", "MB"], rows)


REPORT = Report(_draw, lambda cache: Sheet(KindRow.__annotations__, cache["kinds"]))
