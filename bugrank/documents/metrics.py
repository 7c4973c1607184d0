"""The document of `bugrank metrics`."""

from typing import TypedDict

from bugrank.documents import LevelDocument
from bugrank.documents.scan import UnitPlace


class CodeMetrics(TypedDict):
    """None is what could not be measured."""

    lines: int | None
    code_lines: int | None
    comment_lines: int | None
    complexity: int | None
    cognitive: int | None
    nesting: int | None
    parameters: int | None
    methods: int | None
    fields: int | None
    imports: int | None


class HistoryMetrics(TypedDict, total=False):
    commits: int | None
    fixes: int | None
    authors: int | None
    age_days: int | None
    days_since_change: int | None
    days_since_fix: int | None


class FileFacts(HistoryMetrics, total=False):
    """Only a file has these."""

    language: str | None
    parsed: bool | None
    bytes: int | None


class MetricsRow(UnitPlace, CodeMetrics, FileFacts):
    path: str


class MetricsDocument(LevelDocument[MetricsRow]):
    measured: int


_UNIT_COLUMNS = ("path", *UnitPlace.__annotations__, *CodeMetrics.__annotations__)
COLUMNS = {
    "file": ("path", "language", "parsed", *CodeMetrics.__annotations__, "bytes", *HistoryMetrics.__annotations__),
    "class": _UNIT_COLUMNS,
    "function": _UNIT_COLUMNS,
}
