"""The document of `bugrank table`."""

from typing import TypedDict

from bugrank.documents import Document


class TableModel(TypedDict):
    name: str
    gamma: float | None
    prior: float
    buggy: int
    clean: int
    unlabeled: int


class TableRow(TypedDict):
    rank: int
    name: str
    line: int  # in the file
    score: float
    reasons: list[str]


class TableDocument(Document):
    model: TableModel
    metrics: list[str]
    ranked: int
    rows: list[TableRow]
