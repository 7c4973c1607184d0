"""The document of `bugrank dataset`."""

from typing import TypedDict

from bugrank.documents import StudyDocument


class SampleRow(TypedDict):
    """A row also has a number, or None, for each of `extractors.history.METRICS`."""

    date: str
    path: str
    label: str
    version: str | None  # the paper's: (a) before the report, (b) reported but not fixed, (c) fixed
    weight: float


class DatasetDocument(StudyDocument):
    horizon_days: int
    columns: list[str]
    samples: list[SampleRow]
